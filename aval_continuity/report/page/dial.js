/** A ring's card: its face, with the character in the middle, turning as a player would turn it. */
class Dial {
  constructor(ring) {
    this.ring = ring;
    this.states = ring.states.map(({ id }) => id);
    this.turn = new Turn(ring.start);
    this.clock = new Clock(() => this.advance());
    this.canvas = html("canvas", { role: "img", "aria-label": `What a player shows on ring ${ring.id}` });
    this.face = new DialFace(ring, this.canvas, (state) => this.request(state));
    this.progress = html("p", { class: "progress", role: "status" });
    this.toggle = html("button", { type: "button", click: () => this.setIdling(!this.clock.running) });
    this.reset = html("button", { type: "button", click: () => this.startOver() }, "Back to the ring");
    this.element = html(
      "section",
      { class: "card ring", "aria-label": `Ring ${ring.id}` },
      html("div", { class: "heading" }, html("h2", {}, ring.id), html("div", { class: "tools" }, this.reset, this.toggle)),
      this.face.element,
      this.progress,
      html("p", { class: "muted" }, "Dashed arrow, round badge: cut. Solid, square: pivot."),
    );
    this.setIdling(false);
  }

  /** Put the keyboard on the state that is showing. */
  focus() {
    this.face.buttons[Math.max(this.states.indexOf(this.turn.state), 0)].focus();
  }

  /** Move the keyboard round the ring. */
  focusNext(by) {
    const { buttons } = this.face;
    const index = buttons.indexOf(document.activeElement);
    if (index < 0) this.focus();
    else buttons[(index + by + buttons.length) % buttons.length].focus();
  }

  /** While idling, the body plays on between turns. Otherwise the dial stops once no edge is left to take. */
  async setIdling(idling) {
    this.idling = idling;
    this.clock.stop();
    if (idling) await this.run();
    else await pictures.load([this.picture()]);
    this.draw();
  }

  async request(target) {
    const origin = this.turn.origin;
    this.refusal = this.turn.request(target) ? "" : `There is no route from ${origin} to ${target}. `;
    this.idling ||= !stillness.matches;
    if (!this.clock.running) await this.run();
    this.draw();
  }

  startOver() {
    this.turn = new Turn(this.ring.start);
    this.refusal = "";
    this.setIdling(this.idling);
    this.focus();
  }

  async run() {
    await pictures.load(unitsReached(this.states).flatMap((unit) => Object.values(data.units[unit].frames)));
    if (this.idling || this.turn.edge) this.clock.start(1000 / data.fps);
  }

  advance() {
    this.turn.tick();
    if (!this.idling && !this.turn.edge) this.clock.stop();
    this.draw();
    return 1000 / data.fps;
  }

  /** The frame on screen, or the latest before it that the page holds. */
  picture() {
    const { frames } = data.units[this.turn.unit];
    let frame = this.turn.frame;
    while (frames[frame] === undefined) frame--;
    return frames[frame];
  }

  draw() {
    const { state, target, unit, frame } = this.turn;
    const image = pictures.loaded.get(this.picture());
    if (image) prepare(this.canvas, image).paint(image);
    Object.assign(this.element.dataset, { state, unit, frame });
    this.face.buttons.forEach((button, index) => {
      button.setAttribute("aria-current", this.states[index] === state);
      button.classList.toggle("target", this.states[index] === target);
    });
    this.reset.hidden = this.states.includes(state);
    this.toggle.textContent = this.clock.running ? "Pause" : "Play";
    const text = (this.refusal ?? "") + this.describe();
    if (this.progress.textContent !== text) this.progress.textContent = text;
  }

  describe() {
    const { state, target, unit, crossing, edge } = this.turn;
    if (!edge) return this.states.includes(state) ? `In ${state}. Click a state to turn to it.` : `In ${state}, outside this ring.`;
    if (!target) return `In ${state}, which goes on to ${edge.to} when it ends.`;
    const doing = crossing ? `playing ${unit}` : edge.exits ? `waiting for a portal of ${state}` : `cutting from ${state}`;
    const { frames, length } = data.units[unit];
    const held = Object.keys(frames).length;
    const gaps = held < length ? ` This page holds only ${held} of its ${length} frames, so the wait is right but jerky.` : "";
    return `Turning to ${target}: ${doing}.${gaps}`;
  }
}
