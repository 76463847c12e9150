import { linkToWorst } from "./badge.js";
import { data, faultsOfState, seamsOfEdge } from "./data.js";
import { svg } from "./dom.js";

/** @import { Turn } from "./turn.js" */

const LETTER = 2.3; // the most that one takes across, in the drawing's units
const HALF_HEIGHT = 3.6; // of a state
const BEND = 5; // of an edge, so that it and the way back are apart

/** In the order in which playback first comes to them, so that most edges join neighbours. */
function statesInOrder() {
  const found = new Set();
  /** @param {string} state */
  const visit = (state) => {
    if (found.has(state)) return;
    found.add(state);
    for (const { from, to } of Object.values(data.edges)) if (from === state) visit(to);
  };
  [data.initial, ...Object.keys(data.states)].forEach(visit);
  return /** @type {string[]} */ ([...found]);
}

/** Every state on an oval, and every edge with the status of its worst seam. */
export class Graph {
  constructor() {
    const names = statesInOrder();
    const widest = Math.max(...names.map(({ length }) => length)) * LETTER + 4;
    const down = Math.max(28, names.length * 3.4);
    const across = Math.max(down * 1.15, (widest * names.length) / 5);
    this.places = Object.fromEntries(
      names.map((name, index) => {
        const angle = (2 * Math.PI * index) / names.length;
        return [
          name,
          { x: across * Math.sin(angle), y: -down * Math.cos(angle), half: (name.length * LETTER) / 2 + 2 },
        ];
      }),
    );
    this.edges = new Map(Object.entries(data.edges).map(([id, edge]) => [edge, this.arrow(id, edge)]));
    this.states = new Map(names.map((name) => [name, this.node(name)]));
    const [x, y] = [across + widest / 2 + 4, down + HALF_HEIGHT + 4];
    const attributes = {
      class: "graph",
      viewBox: `${-x} ${-y} ${2 * x} ${2 * y}`,
      role: "group",
      "aria-label": "States",
    };
    this.element = svg("svg", attributes, ...this.edges.values(), ...this.states.values());
  }

  /** @param {string} name */
  node(name) {
    const { x, y, half } = this.places[name];
    const faults = faultsOfState(name);
    return svg(
      "g",
      { class: "node", "data-state": name },
      svg("rect", { x: x - half, y: y - HALF_HEIGHT, width: 2 * half, height: 2 * HALF_HEIGHT, rx: 2 }),
      svg("text", { x, y }, name),
      faults.length > 0 && linkToWorst(faults, `Within ${name}`, { x: x + half, y: y - HALF_HEIGHT, scale: 1 }),
    );
  }

  /**
   * @param {string} id
   * @param {Edge} edge
   */
  arrow(id, { from, to, event }) {
    const [a, b] = [this.places[from], this.places[to]];
    const length = Math.hypot(b.x - a.x, b.y - a.y);
    /** @param {number} share */
    const at = (share) => {
      const aside = (4 * share * (1 - share) * BEND) / length;
      return [a.x + (b.x - a.x) * share + (b.y - a.y) * aside, a.y + (b.y - a.y) * share - (b.x - a.x) * aside];
    };
    /** @param {number[]} point */
    const isClear = ([x, y]) =>
      [a, b].every((end) => Math.abs(x - end.x) > end.half + 1 || Math.abs(y - end.y) > HALF_HEIGHT + 1);
    const points = Array.from({ length: 81 }, (_, step) => at(step / 80)).filter(isClear);
    const [[lastX, lastY], [tipX, tipY]] = points.length > 1 ? points.slice(-2) : [at(0.5), at(0.6)];
    const heading = Math.atan2(tipY - lastY, tipX - lastX);
    const barb = (/** @type {number} */ turn) => [
      tipX - 2.4 * Math.cos(heading + turn),
      tipY - 2.4 * Math.sin(heading + turn),
    ];
    const [x, y] = at(0.5);
    const trigger = event ?? (data.states[from].completion === id ? "completion" : "request");
    const link = linkToWorst(
      seamsOfEdge(id),
      `${from} to ${to}, on ${trigger}`,
      { x, y, scale: 1 },
      svg("path", { class: event ? "" : "dotted", d: `M${[...points, [tipX, tipY]].join(" ")}` }),
      svg("path", { d: `M${barb(0.5)} ${tipX},${tipY} ${barb(-0.5)}` }),
    );
    link.dataset.edge = id;
    return link;
  }

  /** @param {Turn} turn */
  mark({ state, target, underWay }) {
    for (const [name, node] of this.states) {
      node.setAttribute("aria-current", String(name === state));
      node.classList.toggle("target", name === target);
    }
    for (const [edge, arrow] of this.edges) arrow.classList.toggle("under-way", edge === underWay);
  }
}
