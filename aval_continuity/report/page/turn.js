/** Plays turns as `Player` does. Which edge to take is looked up in a state's `next`, never worked out here. */
class Turn {
  constructor(start) {
    this.target = null;
    this.land(start);
  }

  /** Where a request is routed from. */
  get origin() {
    return this.crossing ? this.crossing.to : this.state;
  }

  /** The edge that is being played or waited for. With no turn asked for, that is a completion edge, if any. */
  get edge() {
    const { next, completion } = data.states[this.state];
    const id = this.target ? next[this.target] : !data.units[this.unit].loops && completion;
    return this.crossing ?? (id ? data.edges[id] : null);
  }

  /** False if there is no route, in which case the turn goes on. */
  request(target) {
    if (target !== this.origin && !Object.hasOwn(data.states[this.origin].next, target)) return false;
    if (this.crossing?.back && target === this.crossing.from) this.crossing = data.edges[this.crossing.back];
    this.target = target === this.state && !this.crossing ? null : target;
    return true;
  }

  tick() {
    const { edge } = this;
    const { length, loops } = data.units[this.unit];
    const due = edge && (this.target || this.frame === length - 1) && (!edge.exits || edge.exits.includes(this.frame));
    if (this.crossing) {
      this.frame += edge.pivot.reverse ? -1 : 1;
      if (this.frame < 0 || this.frame >= length) this.land(edge.to);
    } else if (!due) {
      this.frame = loops ? (this.frame + 1) % length : Math.min(this.frame + 1, length - 1);
    } else if (edge.pivot) {
      this.crossing = edge;
      this.unit = edge.pivot.unit;
      this.frame = edge.pivot.reverse ? data.units[this.unit].length - 1 : 0;
    } else {
      this.land(edge.to);
    }
  }

  land(state) {
    Object.assign(this, { state, unit: data.states[state].body, frame: 0, crossing: null });
    if (this.target === state) this.target = null;
  }
}

/** Every unit that a turn can show from these states: their own, and all that completion edges lead on to. */
function unitsReached(states) {
  const reached = new Set(states);
  for (const state of reached) {
    const { completion } = data.states[state];
    if (completion) reached.add(data.edges[completion].to);
  }
  const edges = Object.values(data.edges).filter(({ from, to, pivot }) => pivot && reached.has(from) && reached.has(to));
  return [...[...reached].map((state) => data.states[state].body), ...edges.map(({ pivot }) => pivot.unit)];
}
