import { DialFace } from "./dial-face.js";
import { count, html, say } from "./dom.js";
import { Playback } from "./playback.js";
import { Turn, unitsReached } from "./turn.js";

/** A ring's card: its face, with the character in the middle, turning as a player would turn it. */
export class Dial {
  refusal = "";

  /** @param {Ring} ring */
  constructor(ring) {
    this.ring = ring;
    this.states = ring.states.map(({ id }) => id);
    const label = `What a player shows on ring ${ring.id}`;
    this.playback = new Playback(new Turn(ring.start), unitsReached(this.states), label, () => this.draw());
    this.face = new DialFace(ring, this.playback.canvas, (state) => this.request(state));
    this.progress = html("p", { class: "progress", role: "status" });
    this.reset = html("button", { type: "button", click: () => this.startOver() }, "Back to the ring");
    const tools = html("div", { class: "tools" }, this.reset, this.playback.toggle);
    this.element = html(
      "section",
      { class: "card ring", "aria-label": `Ring ${ring.id}` },
      html("div", { class: "heading" }, html("h2", {}, ring.id), tools),
      this.face.element,
      this.progress,
      this.face.key && html("p", { class: "names" }, this.face.key),
      html("p", { class: "muted" }, "Dashed arrow, round badge: cut. Solid, square: pivot. On a state: its own fault."),
    );
    this.playback.setIdling(false);
  }

  /** Put the keyboard on the state that is showing. */
  focus() {
    this.face.buttons[Math.max(this.states.indexOf(this.playback.turn.state), 0)].focus();
  }

  /**
   * Move the keyboard round the ring.
   * @param {number} by Clockwise.
   */
  focusNext(by) {
    const { buttons, way } = this.face;
    const index = buttons.findIndex((button) => button.matches(":focus"));
    if (index < 0) this.focus();
    else buttons[(index + by * way + buttons.length) % buttons.length].focus();
  }

  /** @param {string} target */
  request(target) {
    const { turn } = this.playback;
    const { origin } = turn;
    this.refusal = turn.request(target)
      ? ""
      : `There is no route from ${origin} to ${target}: ${this.why(origin, target)}. `;
    this.playback.follow();
  }

  /**
   * @param {string} origin
   * @param {string} target
   */
  why(origin, target) {
    const { states, ring } = this;
    if (!states.includes(origin)) return `${origin} is outside this ring, and no edge joins them`;
    const apart = Math.abs(states.indexOf(origin) - states.indexOf(target));
    const steps = ring.cyclic ? Math.min(apart, states.length - apart) : apart;
    return `it takes ${count(steps, "step")}, and this ring's maxChainedSteps is ${ring.mostSteps}`;
  }

  startOver() {
    this.playback.turn = new Turn(this.ring.start);
    this.refusal = "";
    this.playback.setIdling(this.playback.idling);
    this.focus();
  }

  draw() {
    const { state, target, unit, frame } = this.playback.turn;
    Object.assign(this.element.dataset, { state, unit, frame });
    this.face.buttons.forEach((button, index) => {
      button.setAttribute("aria-current", String(this.states[index] === state));
      button.classList.toggle("target", this.states[index] === target);
    });
    this.reset.hidden = this.states.includes(state);
    say(this.progress, this.refusal + this.describe());
  }

  describe() {
    const { state, target, edge } = this.playback.turn;
    if (target) return `Turning to ${target}: ${this.playback.progress}`;
    if (edge) return `In ${state}, which goes on to ${edge.to} when it ends.`;
    return this.states.includes(state)
      ? `In ${state}. Click a state to turn to it.`
      : `In ${state}, outside this ring.`;
  }
}
