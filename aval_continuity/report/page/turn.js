/** Plays turns on one ring. Which edge to take is looked up in `ring.next`, never worked out here. */
class Turn {
  constructor(ring) {
    this.ring = ring;
    this.target = null;
    this.land(ring.start);
  }

  /** Where a request is routed from. */
  get origin() {
    return this.crossing ? this.crossing.to : this.state;
  }

  /** The edge that is being played, or waited for. */
  get edge() {
    return this.crossing ?? (this.target && this.ring.edges[this.ring.next[this.state][this.target]]);
  }

  /** False if there is no route, in which case the turn goes on. */
  request(target) {
    if (target !== this.origin && !Object.hasOwn(this.ring.next[this.origin], target)) return false;
    if (this.crossing?.back && target === this.crossing.from) this.crossing = this.ring.edges[this.crossing.back];
    this.target = target === this.state && !this.crossing ? null : target;
    return true;
  }

  tick() {
    const { edge } = this;
    const { length, loops } = data.units[this.unit];
    if (this.crossing) {
      this.frame += edge.pivot.reverse ? -1 : 1;
      if (this.frame < 0 || this.frame >= length) this.land(edge.to);
    } else if (!edge || (edge.exits && !edge.exits.includes(this.frame))) {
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
    const unit = this.ring.states.find(({ id }) => id === state).body;
    Object.assign(this, { state, unit, frame: 0, crossing: null });
    if (this.target === state) this.target = null;
  }
}
