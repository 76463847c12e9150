import { Clock, stillness } from "./controls.js";
import { data } from "./data.js";
import { html } from "./dom.js";
import { paint, pictures, prepare } from "./pictures.js";

/** @import { Turn } from "./turn.js" */

/** A turn on a canvas, at the project's own rate, and a button to pause it. */
export class Playback {
  idling = false;

  /**
   * @param {Turn} turn
   * @param {string[]} units All that it may show.
   * @param {string} label
   * @param {() => void} drawn
   */
  constructor(turn, units, label, drawn) {
    this.turn = turn;
    this.units = units;
    this.drawn = drawn;
    this.clock = new Clock(() => this.advance());
    this.canvas = html("canvas", { role: "img", "aria-label": label });
    this.toggle = html("button", { type: "button", click: () => this.setIdling(!this.clock.running) });
  }

  /**
   * While idling, the body plays on between turns. Otherwise it stops once no edge is left to take.
   * @param {boolean} idling
   */
  async setIdling(idling) {
    this.idling = idling;
    this.clock.stop();
    if (idling) await this.run();
    else await pictures.load([this.picture()]);
    this.draw();
  }

  /** Play what has just been asked of the turn. */
  async follow() {
    this.idling ||= !stillness.matches;
    if (!this.clock.running) await this.run();
    this.draw();
  }

  async run() {
    await pictures.load(this.units.flatMap((unit) => Object.values(data.units[unit].frames)));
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
    const image = pictures.loaded.get(this.picture());
    if (image) paint(prepare(this.canvas, image), image);
    this.toggle.textContent = this.clock.running ? "Pause" : "Play";
    this.drawn();
  }

  /** What it is doing on the way to its target. */
  get progress() {
    const { state, unit, crossing, edge, inIntro } = this.turn;
    const leaving = edge?.exits ? `waiting for a portal of ${state}` : `cutting from ${state}`;
    const { frames, length } = data.units[unit];
    const held = Object.keys(frames).length;
    const gaps = ` This page holds only ${held} of its ${length} frames, so the wait is right but jerky.`;
    return `${crossing || inIntro ? `playing ${unit}` : leaving}.${held < length ? gaps : ""}`;
  }
}
