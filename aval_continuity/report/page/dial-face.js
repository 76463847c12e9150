import { linkToWorst } from "./badge.js";
import { data, faultsOfState, seamsOfEdge } from "./data.js";
import { html, styled, svg } from "./dom.js";
import { pictures } from "./pictures.js";

const MODES = { cut: "cut", "hard-cut": "hard cut", unit: "pivot" };
const RADIUS = 39; // of the circle of states, in hundredths of the dial
const LETTER = 2; // the most that one takes of those, in a label

/**
 * A label lies within its state's picture, clear of the arrows. Names break between their words, and are never
 * cut short. If one does not fit, all are initials, or else numbers.
 * @param {string[]} names
 * @param {number} size
 */
function labelsOf(names, size) {
  const letters = Math.max(Math.floor(size / LETTER), 2);
  const words = names.map((name) => name.split(/(?<=[_.-])/));
  /** @type {(parts: string[], index: number) => boolean} */
  const fits = (parts, index) =>
    names[index].length <= letters || (size > 12 && parts.length < 3 && parts.every((part) => part.length <= letters));
  if (words.every(fits)) return words.map((parts) => parts.join("\u200b"));
  const initials = words.map((parts) => parts.map((part) => part.match(/\d+/)?.[0] ?? part[0]).join(""));
  const isClear = new Set(initials).size === names.length && initials.every(({ length }) => length <= letters);
  return isClear ? initials : names.map((_, index) => String(index + 1));
}

/** A ring, drawn: a button for each state, and an arrow for each step. */
export class DialFace {
  /**
   * @param {Ring} ring
   * @param {HTMLElement} middle
   * @param {(state: string) => void} request
   */
  constructor(ring, middle, request) {
    const { states } = ring;
    this.ring = ring;
    this.pitch = (2 * Math.PI) / (states.length + Number(!ring.cyclic && states.length > 2));
    this.size = Math.min(16, RADIUS * this.pitch * 0.52);
    const [way, first] = this.orientation();
    this.way = way;
    this.first = first;
    const labels = labelsOf(
      states.map(({ label }) => label),
      this.size,
    );
    this.buttons = labels.map((label, index) => this.stateButton(label, index, request));
    const links = [...ring.steps.map((step) => this.arrow(step)), ...states.map((_, index) => this.fault(index))];
    const drawing = svg("svg", { viewBox: "0 0 100 100" }, ...links);
    this.element = html("div", { class: "dial" }, html("div", { class: "screen" }, middle), ...this.buttons, drawing);
    const isSpelt = labels.every((label, index) => label.replaceAll("\u200b", "") === states[index].label);
    this.key = isSpelt ? "" : labels.map((label, index) => `${label}: ${states[index].label}`).join(" · ");
  }

  /** Clockwise (1) or not (-1), and the first state's angle. North is at the top, and east on the right. */
  orientation() {
    const { states, cyclic } = this.ring;
    const known = states.flatMap(({ bearing }, index) =>
      bearing === null ? [] : { index, angle: (bearing * Math.PI) / 180 },
    );
    if (known.length < 2) return [1, cyclic ? 0 : (-this.pitch * (states.length - 1)) / 2];
    const [top] = known.toSorted((a, b) => Math.cos(b.angle) - Math.cos(a.angle));
    const agreement = known.reduce(
      (sum, { index, angle }) => sum + Math.sin(angle - top.angle) * Math.sin((index - top.index) * this.pitch),
      0,
    );
    const way = agreement < -0.01 ? -1 : 1;
    return [way, top.angle - way * top.index * this.pitch];
  }

  /**
   * @param {number} index Of a state, or between two.
   * @param {number} radius
   */
  place(index, radius) {
    const angle = this.first + this.way * this.pitch * index;
    return [50 + radius * Math.sin(angle), 50 - radius * Math.cos(angle)];
  }

  /**
   * @param {string} label
   * @param {number} index
   * @param {(state: string) => void} request
   */
  stateButton(label, index, request) {
    const { id } = this.ring.states[index];
    const button = html(
      "button",
      { type: "button", class: "state", title: id, "aria-label": `Turn to ${id}`, click: () => request(id) },
      html("img", { alt: "", src: pictures.url(data.units[data.states[id].body].frames[0]) }),
      html("span", {}, label),
    );
    const [x, y] = this.place(index, RADIUS);
    return styled(button, { left: `${x}%`, top: `${y}%`, width: `${this.size}%`, height: `${this.size}%` });
  }

  /**
   * A badge on a state's corner, if it has a fault of its own.
   * @param {number} index
   */
  fault(index) {
    const { id } = this.ring.states[index];
    const seams = faultsOfState(id);
    if (!seams.length) return null;
    const [x, y] = this.place(index, RADIUS);
    const [inset, scale] = [this.size / 2 - 1.2, Math.min(this.size / 14, 1)];
    const link = linkToWorst(seams, `Within ${id}`, { x: x + inset, y: y - inset, scale });
    link.dataset.state = id;
    return link;
  }

  /**
   * Forward steps run outside the states, and backward steps inside.
   * @param {Step} step
   */
  arrow({ edge, from, to, step, mode }) {
    const radius = RADIUS + (step > 0 ? 6 : -(this.size * 0.65 + 2.5));
    const start = this.ring.states.findIndex(({ id }) => id === from);
    const gap = step < 0 ? 0.16 : (this.size * (this.size < 12 ? 0.3 : 0.64)) / radius / this.pitch;
    const at = (/** @type {number} */ share, r = radius) => this.place(start + step * (gap + (1 - 2 * gap) * share), r);
    const behind = 1 - 1.6 / radius / this.pitch / (1 - 2 * gap);
    const [x, y] = at(0.42);
    const link = linkToWorst(
      seamsOfEdge(edge),
      `${from} to ${to}: ${MODES[mode]}`,
      { x, y, scale: Math.min((radius * this.pitch) / 15, 1), isSquare: mode === "unit" },
      svg("path", { class: "shaft", d: `M${at(0)} A${radius} ${radius} 0 0 ${Number(step * this.way > 0)} ${at(1)}` }),
      svg("path", { d: `M${at(behind, radius - 1.3)} L${at(1)} L${at(behind, radius + 1.3)}` }),
    );
    link.classList.add("step");
    Object.assign(link.dataset, { mode, edge });
    return link;
  }
}
