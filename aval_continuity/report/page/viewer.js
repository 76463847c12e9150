const REST = 450; // milliseconds on the last frame, so that starting over is not mistaken for the seam
const FLIP = 400; // milliseconds on each frame of a flip
const WHEN = { baseline: "In the baseline", mended: "With the fix" };

/** Shows one seam: played across the join, or its two frames compared. */
class Viewer {
  constructor() {
    this.clock = new Clock(() => this.advance());
    this.playing = !stillness.matches;
    this.view = new Choice("view", () => this.restart());
    this.speed = new Choice("speed", () => this.resume());
    this.exit = new Choice("take", () => this.show());
    this.version = new Choice("version", () => this.show(true));
    this.when = new Choice("when", () => this.show(true));
    this.ground = new Choice("ground", () => (document.body.dataset.ground = this.ground.value));
    $("toggle").addEventListener("click", () => this.toggle());
    $("back").addEventListener("click", () => this.nudge(-1));
    $("forward").addEventListener("click", () => this.nudge(1));
    $("scrub").addEventListener("input", () => this.hold($("scrub").valueAsNumber));
    for (const slider of ["wipe", "onion"]) $(slider).addEventListener("input", () => this.draw());
    for (const type of ["pointerdown", "pointermove"]) $("screen").addEventListener(type, (event) => this.drag(event));
  }

  get animated() {
    return ["play", "flip"].includes(this.view.value);
  }

  /** The first and last frame that this view steps through. */
  get range() {
    const { entry, images } = this.reel;
    return this.view.value === "play" ? [0, images.length - 1] : [entry - 1, entry];
  }

  /** A seam opens as it is now, since that is what a tick approves; and on a version that shows the `finding`. */
  open(seam, finding) {
    const shownIn = finding?.encodings ?? [];
    if (finding && !shownIn.includes(this.version.value)) this.version.value = shownIn[0] ?? "Source";
    this.when.value = "now";
    this.seam = seam;
    this.show();
  }

  /** To `compare` two versions, playback goes on from as far from the seam as it was. */
  async show(compare = false) {
    this.clock.stop();
    const [own, earlier] = [this.seam.versions, this.seam.baseline].map((versions) => versions[this.version.value] ?? []);
    const [now, baseline] = [own, earlier].map((list) => list[Number(this.exit.value)] ?? list[0]);
    const takes = (this.takes = { baseline, now, mended: now.mended });
    if (!takes[this.when.value]) this.when.value = "now";
    const when = this.when.value;
    this.when.offer(Object.keys(takes).filter((name) => takes[name]));
    this.exit.element.hidden = own.length < 2;
    $("caveat").textContent = when === "mended" ? caveatsOf(now.mended).join(" ") : "";
    const plotted = when === "baseline" && baseline.colour.length >= baseline.entry ? baseline : now;
    $("figures").classList.toggle("other", plotted !== takes[when]);
    $("seam-tick").firstChild.disabled = when !== "now"; // these are not the pixels that a tick would approve
    this.markFrame = drawPlot($("plot"), plotted, this.seam.kind !== "inside");
    const reel = await makeReel(when, takes);
    if (this.takes !== takes) return;
    const offset = compare && this.reel ? this.frame - this.reel.entry : null;
    this.reel = reel;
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

  hold(frame) {
    const [first, last] = this.range;
    this.frame = frame > last ? first : frame < first ? last : frame;
    this.playing = false;
    this.resume();
  }

  nudge(by) {
    if (!this.reel || this.view.value === "heat") return;
    if (this.animated) return this.hold(this.frame + by);
    $(this.view.value).valueAsNumber += by * 10;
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

  drag(event) {
    if (this.view.value !== "wipe" || !event.buttons) return;
    const canvas = $("screen");
    const box = canvas.getBoundingClientRect();
    const width = Math.min(box.width, (box.height * canvas.width) / canvas.height);
    $("wipe").value = 50 + (100 * (event.clientX - box.left - box.width / 2)) / width;
    this.draw();
  }

  draw() {
    const { entry, images, names, when } = this.reel;
    const view = this.view.value;
    const context = prepare($("screen"), images[0]);
    if (this.animated) context.paint(images[this.frame]);
    else COMPARISONS[view](context, images[entry - 1], images[entry], $(view)?.valueAsNumber / 100);
    if (when === "now") this.markRegions(context);

    const shown = this.animated ? [this.frame] : [entry - 1, entry];
    const lines = shown.map((frame) => `${frame < entry ? "Before" : "After"}: ${names[frame]}`);
    $("caption").textContent = lines.join("\n");
    $("when-label").textContent = WHEN[when] ?? "";
    $("screen").setAttribute("aria-label", [WHEN[when], ...lines].filter(Boolean).join(". "));
    $("screen").parentElement.dataset.view = view;
    $("toggle").textContent = this.playing ? "Pause" : "Play";
    for (const control of document.querySelectorAll("[data-views]")) control.hidden = !control.dataset.views.includes(view);
    [$("scrub").min, $("scrub").max] = this.range;
    $("scrub").value = this.frame;
    this.markFrame(this.animated ? this.frame : entry - 0.5);
  }

  markRegions(context) {
    const { stage } = this.reel;
    const zoom = context.canvas.width / stage.width;
    context.lineWidth = Math.max(context.canvas.height / 250, 1);
    context.strokeStyle = "#ff2d55";
    context.setLineDash([5, 3]);
    for (const { region } of this.seam.findings.filter((finding) => finding.region)) {
      const box = [...stage.place(region.x, region.y), region.width * stage.scale, region.height * stage.scale];
      context.strokeRect(...box.map((side) => side * zoom));
    }
  }
}
