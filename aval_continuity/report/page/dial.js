const MARKS = { review: "✕", "cut-review": "?", approved: "◆", pass: "✓" };
const MODES = { cut: "cut", "hard-cut": "hard cut", unit: "pivot" };
const RADIUS = 39; // of the circle of states, in hundredths of the dial

/** A ring: a thumbnail for each state, an arrow for each step, and the character in the middle. */
class Dial {
  constructor(ring) {
    this.ring = ring;
    this.turn = new Turn(ring);
    this.clock = new Clock(() => this.advance());
    this.pitch = (2 * Math.PI) / (ring.cyclic ? ring.states.length : ring.states.length + (ring.states.length > 2));
    this.size = Math.min(16, RADIUS * this.pitch * 0.52);
    this.canvas = html("canvas", { role: "img", "aria-label": `What a player shows on ring ${ring.id}` });
    this.progress = html("p", { class: "progress", role: "status" });
    this.toggle = html("button", { type: "button", click: () => this.setIdling(!this.clock.running) });
    this.buttons = ring.states.map((state, index) => this.stateButton(state, index));
    const arrows = svg("svg", { viewBox: "0 0 100 100" }, ...ring.steps.map((step) => this.arrow(step)));
    this.element = html(
      "section",
      { class: "card ring", "aria-label": `Ring ${ring.id}` },
      html("div", { class: "heading" }, html("h2", {}, ring.id), this.toggle),
      html("div", { class: "dial" }, arrows, html("div", { class: "screen" }, this.canvas), ...this.buttons),
      this.progress,
      html("p", { class: "muted" }, "Dashed arrow, round badge: cut. Solid, square: pivot."),
    );
    this.setIdling(false);
  }

  angle(index) {
    return this.pitch * (this.ring.cyclic ? index : index - (this.ring.states.length - 1) / 2);
  }

  place(angle, radius) {
    return [50 + radius * Math.sin(angle), 50 - radius * Math.cos(angle)];
  }

  stateButton(state, index) {
    const button = html(
      "button",
      { type: "button", class: "state", "aria-label": `Turn to ${state.id}`, click: () => this.request(state.id) },
      html("img", { alt: "", src: pictures.url(data.units[state.body].frames[0]) }),
      html("span", {}, state.label),
    );
    const [x, y] = this.place(this.angle(index), RADIUS);
    Object.assign(button.style, { left: `${x}%`, top: `${y}%`, width: `${this.size}%`, height: `${this.size}%` });
    return button;
  }

  /** Forward steps run outside the states, and backward steps inside. */
  arrow(step) {
    const radius = RADIUS + (step.step > 0 ? 6 : -(this.size / 2 + 4));
    const from = this.angle(this.ring.states.findIndex(({ id }) => id === step.from));
    const gap = step.step < 0 ? this.pitch * 0.16 : (this.size * (this.size < 12 ? 0.3 : 0.64)) / radius;
    const at = (share, r = radius) => this.place(from + step.step * (gap + (this.pitch - 2 * gap) * share), r);
    const behind = 1 - 1.6 / radius / (this.pitch - 2 * gap);
    const [x, y] = at(0.42);
    const scale = Math.min((radius * this.pitch) / 15, 1);
    const worst = data.seams.find((seam) => seam.edge === step.edge);
    const label = `${step.from} to ${step.to}: ${MODES[step.mode]}, ${step.status}`;
    return svg(
      "a",
      { class: "step", href: `#${worst.id}`, "aria-label": label, "data-status": step.status, "data-mode": step.mode, "data-edge": step.edge },
      svg("title", {}, label),
      svg("circle", { class: "halo", cx: x, cy: y, r: 3.8 }),
      svg("path", { class: "shaft", d: `M${at(0)} A${radius} ${radius} 0 0 ${step.step > 0 ? 1 : 0} ${at(1)}` }),
      svg("path", { d: `M${at(behind, radius - 1.3)} L${at(1)} L${at(behind, radius + 1.3)}` }),
      svg(
        "g",
        { transform: `translate(${x} ${y}) scale(${scale})` },
        svg("rect", { class: "badge", x: -2.1, y: -2.1, width: 4.2, height: 4.2, rx: step.mode === "unit" ? 0.4 : 2.1 }),
        svg("text", {}, MARKS[step.status]),
      ),
    );
  }

  /** While idling, the body plays on between turns. Otherwise the dial stops when a turn lands. */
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
    if (this.turn.target && !this.clock.running) await this.run();
    this.draw();
  }

  async run() {
    const pivots = Object.values(this.ring.edges).flatMap(({ pivot }) => (pivot ? [pivot.unit] : []));
    const units = [...this.ring.states.map(({ body }) => body), ...pivots];
    await pictures.load(units.flatMap((unit) => Object.values(data.units[unit].frames)));
    if (this.idling || this.turn.target) this.clock.start(1000 / data.fps);
  }

  advance() {
    this.turn.tick();
    if (!this.idling && !this.turn.target) this.clock.stop();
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
    this.buttons.forEach((button, index) => {
      button.setAttribute("aria-current", this.ring.states[index].id === state);
      button.classList.toggle("target", this.ring.states[index].id === target);
    });
    this.toggle.textContent = this.clock.running ? "Pause" : "Play";
    const text = (this.refusal ?? "") + this.describe();
    if (this.progress.textContent !== text) this.progress.textContent = text;
  }

  describe() {
    const { state, target, unit, crossing, edge } = this.turn;
    if (!target) return `In ${state}. Click a state to turn to it.`;
    const doing = crossing ? `playing ${unit}` : edge.exits ? `waiting for a portal of ${state}` : `cutting from ${state}`;
    const { frames, length } = data.units[unit];
    const held = Object.keys(frames).length;
    const gaps = held < length ? ` This page holds only ${held} of its ${length} frames, so the wait is right but jerky.` : "";
    return `Turning to ${target}: ${doing}.${gaps}`;
  }
}
