import { data } from "./data.js";

/** Plays as `Player` does. Which edge leads to a state is looked up in `next`, never worked out here. */
export class Turn {
  /** @type {string | null} */
  target = null;
  /** @type {Edge | null} */
  crossing = null;
  frame = 0;

  /**
   * @param {string} start
   * @param {string | null} intro A unit to play first.
   */
  constructor(start, intro = null) {
    this.state = start;
    this.unit = intro ?? data.states[start].body;
  }

  get inIntro() {
    return !this.crossing && this.unit !== data.states[this.state].body;
  }

  /** Where a request is routed from. */
  get origin() {
    return this.crossing ? this.crossing.to : this.state;
  }

  /** The edge that is being played, or that a request waits for. */
  get underWay() {
    return this.crossing ?? (this.target ? data.edges[data.states[this.state].next[this.target]] : null);
  }

  /** With nothing under way, that is a completion edge, if any. */
  get edge() {
    const { completion, body } = data.states[this.state];
    return this.underWay ?? (completion && !data.units[body].loops ? data.edges[completion] : null);
  }

  /**
   * False if there is no route, in which case the turn goes on.
   * @param {string} target
   */
  request(target) {
    if (target !== this.origin && !Object.hasOwn(data.states[this.origin].next, target)) return false;
    if (this.crossing?.back && target === this.crossing.from) this.crossing = data.edges[this.crossing.back];
    this.target = target === this.state && !this.crossing ? null : target;
    return true;
  }

  /**
   * Returns the edge that it fires, if any.
   * @param {string} event
   */
  send(event) {
    const back = this.underWay?.back;
    const onward = Object.values(data.edges).filter(({ from }) => from === this.origin);
    const fired = [back ? data.edges[back] : null, this.crossing, ...onward].find((edge) => edge?.event === event);
    if (fired) this.request(fired.to);
    return fired ?? null;
  }

  tick() {
    const { edge, crossing, inIntro } = this;
    const { length, loops } = data.units[this.unit];
    const isLast = this.frame === length - 1;
    if (crossing) {
      this.frame += crossing.pivot?.reverse ? -1 : 1;
      if (this.frame < 0 || this.frame >= length) this.land(crossing.to);
    } else if (inIntro && isLast) {
      this.land(this.state);
    } else if (inIntro || !edge || !(this.target || isLast) || edge.exits?.includes(this.frame) === false) {
      this.frame = loops ? (this.frame + 1) % length : Math.min(this.frame + 1, length - 1);
    } else if (edge.pivot) {
      this.crossing = edge;
      this.unit = edge.pivot.unit;
      this.frame = edge.pivot.reverse ? data.units[this.unit].length - 1 : 0;
    } else {
      this.land(edge.to);
    }
  }

  /** @param {string} state */
  land(state) {
    Object.assign(this, { state, unit: data.states[state].body, frame: 0, crossing: null });
    if (this.target === state) this.target = null;
  }
}

/**
 * Every unit that a turn can show from these states: their own, and all that completion edges lead on to.
 * @param {string[]} states
 */
export function unitsReached(states) {
  const reached = new Set(states);
  for (const state of reached) {
    const { completion } = data.states[state];
    if (completion) reached.add(data.edges[completion].to);
  }
  const edges = Object.values(data.edges).filter(({ from, to }) => reached.has(from) && reached.has(to));
  return [...[...reached].map((state) => data.states[state].body), ...edges.flatMap(({ pivot }) => pivot?.unit ?? [])];
}
