import { COMPARISONS } from "./compare.js";
import { Choice, Clock, stillness } from "./controls.js";
import { data, isServed } from "./data.js";
import { $, all, field, find } from "./dom.js";
import { Pane } from "./pane.js";
import { paint, prepare } from "./pictures.js";
import { drawPlot } from "./plot.js";
import { caveatsOf, cropOf, makeReel } from "./reel.js";

/** @import { Reel, Showing } from "./reel.js" */

const REST = 450; // milliseconds on the last frame, so that starting over is not mistaken for the seam
const FLIP = 400; // milliseconds on each frame of a flip
const WHEN = { now: "", baseline: "In the baseline", mended: "With the fix" };
const FULL_SIZES = isServed ? ["1", "2", "4"] : [];

/**
 * The source, or the encoding in which a finding is largest.
 * @param {Seam} seam
 * @param {Finding} finding
 */
function worstVersion(seam, { code, encodings }) {
  /** @param {string} name */
  const size = (name) => {
    const measured = seam.encodings.find(({ codec, rendition }) => `${codec}/${rendition}` === name)?.sizes[code];
    const [{ colour, alpha, entry }] = seam.versions[name];
    return measured?.value ?? Math.max(colour[entry - 1], alpha[entry - 1]);
  };
  return encodings.toSorted((a, b) => size(b) - size(a))[0] ?? "Source";
}

/** Shows one seam: played across the join, or its two frames compared. */
export class Viewer {
  /** @type {Seam | null} */
  seam = null;
  /** @type {Showing | undefined} */
  showing;
  /** @type {Reel | undefined} */
  reel;
  /** @type {((frame: number) => void) | undefined} */
  markFrame;
  /** @type {Promise<void> | undefined} Settles once the pictures that were last asked for are on the screen. */
  drawn;
  frame = 0;
  hasFailed = false;

  /** @param {(seam: Seam, showing: Showing) => void} changed */
  constructor(changed) {
    this.changed = changed;
    this.canvas = find("#screen", HTMLCanvasElement);
    this.pane = new Pane(this.canvas, () => this.view.value !== "wipe");
    this.clock = new Clock(() => this.advance());
    this.playing = !stillness.matches;
    this.view = new Choice("view", () => this.restart());
    this.speed = new Choice("speed", () => this.resume());
    this.exit = new Choice("take", () => this.show());
    this.version = new Choice("version", () => this.show(true));
    this.when = new Choice("when", () => this.show(true));
    this.zoom = new Choice("zoom", () => this.show(true));
    this.ground = new Choice("ground", () => document.body.setAttribute("data-ground", this.ground.value));
    $("toggle").addEventListener("click", () => this.toggle());
    $("back").addEventListener("click", () => this.nudge(-1));
    $("forward").addEventListener("click", () => this.nudge(1));
    $("scrub").addEventListener("input", () => this.hold(field("scrub").valueAsNumber));
    for (const slider of ["wipe", "onion"]) $(slider).addEventListener("input", () => this.draw());
    this.canvas.addEventListener("pointerdown", (event) => this.drag(event));
    this.canvas.addEventListener("pointermove", (event) => this.drag(event));
  }

  get animated() {
    return ["play", "flip"].includes(this.view.value);
  }

  /** The first and last frame that this view steps through. */
  get range() {
    const { entry = 1, images = [] } = this.reel ?? {};
    return this.view.value === "play" ? [0, images.length - 1] : [entry - 1, entry];
  }

  /** The findings of the pictures on show. */
  get findings() {
    return this.showing?.take.findings ?? this.seam?.findings ?? [];
  }

  /** Why these are not the pictures to approve the seam by, if they are not. */
  get objection() {
    if (this.hasFailed) return "There are no pictures to approve";
    if (this.when.value !== "now") return "Go back to Now to approve";
    if (this.exit.value !== "0") return "Go back to the worst exit to approve";
    return this.seam?.findings.length && !this.findings.length ? "Choose an encoding with the fault to approve" : "";
  }

  /**
   * A seam opens at its worst and as it is now, since that is what a tick approves.
   * @param {Seam | null} seam
   * @param {Finding} [finding]
   */
  open(seam, finding) {
    this.seam = seam;
    if (!seam) return this.clock.stop();
    if (finding) this.version.value = worstVersion(seam, finding);
    this.when.value = "now";
    this.exit.value = "0";
    if (!Number(this.zoom.value)) this.zoom.value = finding?.code === "pulse" ? "close" : "whole";
    this.show();
  }

  /** To `compare` two versions, playback goes on from as far from the seam as it was. */
  show(compare = false) {
    const { seam } = this;
    if (!seam) return;
    this.clock.stop();
    this.version.offer(Object.keys(seam.versions));
    const version = this.version.value;
    this.exit.offer(seam.versions[version].map((_, index) => String(index)));
    const now = seam.versions[version][Number(this.exit.value)];
    const earlier = seam.baseline[version] ?? [];
    const baseline = earlier[Number(this.exit.value)] ?? earlier[0];
    this.when.offer(["now", ...(baseline ? ["baseline"] : []), ...(now.mended ? ["mended"] : [])]);
    const when = /** @type {When} */ (this.when.value);
    const take = when === "baseline" ? baseline : now;
    const isCropped = cropOf(now, data.view) || (baseline && cropOf(baseline, data.baselineView ?? data.view));
    this.zoom.offer(["whole", ...(isCropped ? ["close"] : []), ...FULL_SIZES]);

    const showing = { when, take, now, version, zoom: this.zoom.value };
    this.showing = showing;
    this.hasFailed = false;
    $("caveat").textContent = when === "mended" && now.mended ? caveatsOf(now.mended).join(" ") : "";
    $("figures").hidden = take.colour.length < take.entry;
    $("figures").classList.toggle("other", when === "mended");
    this.markFrame = $("figures").hidden ? undefined : drawPlot($("plot"), take, seam.kind !== "inside");
    this.changed(seam, showing);
    this.drawn = this.load(showing, compare && this.reel ? this.frame - this.reel.entry : null);
  }

  /**
   * Until they come, the screen is hidden: it still has another seam's pictures, or other pictures of this one.
   * @param {Showing} showing
   * @param {number | null} offset From the seam, of the frame to go on from.
   */
  async load(showing, offset) {
    this.reel = undefined;
    $("stage").dataset.trouble = Number(showing.zoom) ? "Fetching the full-size frames…" : " ";
    const reel = await makeReel(showing).catch((/** @type {Error} */ error) => error);
    if (this.showing !== showing) return;
    $("stage").dataset.trouble = reel instanceof Error ? reel.message : "";
    if (reel instanceof Error) {
      this.hasFailed = true;
      if (this.seam) this.changed(this.seam, showing);
      return;
    }
    this.reel = reel;
    this.pane.fit(reel.stage, Number(showing.zoom), this.findings.find(({ region }) => region)?.region);
    if (offset === null) return this.restart();
    this.frame = Math.max(this.range[0], Math.min(reel.entry + offset, this.range[1]));
    this.resume();
  }

  restart() {
    if (!this.reel) return;
    this.frame = this.playing && this.view.value === "play" ? 0 : this.reel.entry - 1;
    this.resume();
  }

  resume() {
    if (!this.reel) return;
    if (this.playing && this.animated) this.clock.start(this.interval());
    else this.clock.stop();
    this.draw();
  }

  toggle() {
    this.playing = !this.playing;
    this.resume();
  }

  /** @param {number} frame */
  hold(frame) {
    const [first, last] = this.range;
    this.frame = frame > last ? first : frame < first ? last : frame;
    this.playing = false;
    this.resume();
  }

  /** @param {number} by */
  nudge(by) {
    if (!this.reel || this.view.value === "heat") return;
    if (this.animated) return this.hold(this.frame + by);
    field(this.view.value).valueAsNumber += by * 10;
    this.draw();
  }

  advance() {
    const [first, last] = this.range;
    this.frame = this.frame >= last ? first : this.frame + 1;
    this.draw();
    return this.interval();
  }

  interval() {
    const speed = Number(this.speed.value);
    if (this.view.value === "flip") return FLIP / Math.sqrt(speed);
    return 1000 / data.fps / speed + (this.frame === this.range[1] ? REST : 0);
  }

  /** @param {PointerEvent} event */
  drag(event) {
    if (this.view.value !== "wipe" || !event.buttons) return;
    const box = this.canvas.getBoundingClientRect();
    const width = Math.min(box.width, (box.height * this.canvas.width) / this.canvas.height);
    field("wipe").valueAsNumber = 50 + (100 * (event.clientX - box.left - box.width / 2)) / width;
    this.draw();
  }

  draw() {
    if (!this.reel || !this.showing) return;
    const [{ entry, images, names, quality }, { when }, view] = [this.reel, this.showing, this.view.value];
    const context = prepare(this.canvas, images[0]);
    const mix = field(view === "wipe" ? "wipe" : "onion").valueAsNumber / 100;
    if (this.animated) paint(context, images[this.frame]);
    else COMPARISONS[view](context, images[entry - 1], images[entry], mix);
    if (when !== "mended") markRegions(context, this.reel, this.findings);

    const shown = this.animated ? [this.frame] : [entry - 1, entry];
    const lines = shown.map((frame) => `${frame < entry ? "Before" : "After"}: ${names[frame]}`);
    $("caption").textContent = lines.join("\n");
    $("when-label").textContent = WHEN[when];
    $("quality").textContent = quality;
    this.canvas.setAttribute("aria-label", [WHEN[when], ...lines].filter(Boolean).join(". "));
    $("stage").dataset.view = view;
    $("toggle").textContent = this.playing ? "Pause" : "Play";
    for (const control of all("[data-views]")) control.hidden = !control.dataset.views?.includes(view);
    const [min, max] = this.range;
    Object.assign(field("scrub"), { min, max, value: this.frame });
    this.markFrame?.(this.animated ? this.frame : entry - 0.5);
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Reel} reel
 * @param {Finding[]} findings
 */
function markRegions(context, { stage }, findings) {
  const zoom = context.canvas.width / stage.width;
  context.lineWidth = Math.max(context.canvas.height / 250, 1);
  context.strokeStyle = "#ff2d55";
  context.setLineDash([5, 3]);
  for (const { region } of findings) {
    if (!region) continue;
    const [x, y, width, height] = stage.place(region);
    context.strokeRect(x * zoom, y * zoom, width * zoom, height * zoom);
  }
}
