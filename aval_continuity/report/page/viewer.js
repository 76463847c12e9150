const REST = 450; // milliseconds on the last frame, so that starting over is not mistaken for the seam
const FLIP = 400; // milliseconds on each frame of a flip

/** Shows one seam: played across the join, or its two frames compared. */
class Viewer {
  constructor() {
    this.clock = new Clock(() => this.advance());
    this.playing = !stillness.matches;
    this.view = new Choice("view", () => this.restart());
    this.speed = new Choice("speed", () => this.resume());
    this.exit = new Choice("take", () => this.show(this.seam));
    this.version = new Choice("version", () => this.show(this.seam, this.frame));
    this.ground = new Choice("ground", () => (document.body.dataset.ground = this.ground.value));
    $("toggle").addEventListener("click", () => this.toggle());
    $("scrub").addEventListener("input", () => this.hold($("scrub").valueAsNumber));
    $("mix").addEventListener("input", () => this.draw());
    for (const type of ["pointerdown", "pointermove"]) $("screen").addEventListener(type, (event) => this.drag(event));
  }

  get animated() {
    return ["play", "flip"].includes(this.view.value);
  }

  /** The first and last frame that this view steps through. */
  get range() {
    const { entry, frames } = this.take;
    return this.view.value === "play" ? [0, frames.length - 1] : [entry - 1, entry];
  }

  /** A seam opens on a version that shows its first finding. */
  open(seam) {
    const shownIn = seam.findings[0]?.encodings ?? [];
    if (seam.findings.length && !shownIn.includes(this.version.value)) {
      this.version.inputs.find(({ value }) => value === (shownIn[0] ?? "Source")).checked = true;
    }
    this.show(seam);
  }

  /** With a `frame`, playback goes on from there, so that two versions can be compared. */
  async show(seam, frame) {
    this.clock.stop();
    const takes = seam.versions[this.version.value];
    const take = takes[takes.length > 1 ? Number(this.exit.value) : 0];
    Object.assign(this, { seam, take, heatMap: null, frame: Math.min(frame ?? take.entry - 1, take.frames.length - 1) });
    $("takes").hidden = takes.length < 2;
    this.markFrame = drawPlot($("plot"), take);
    await pictures.load(take.frames);
    if (this.take !== take) return;
    if (frame === undefined) this.restart();
    else this.resume();
  }

  restart() {
    this.frame = this.playing && this.view.value === "play" ? 0 : this.take.entry - 1;
    this.resume();
  }

  resume() {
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
    if (this.animated) return this.hold(this.frame + by);
    $("mix").valueAsNumber += by * 10;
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
    $("mix").value = 50 + (100 * (event.clientX - box.left - box.width / 2)) / width;
    this.draw();
  }

  draw() {
    const { entry, frames, names } = this.take;
    const images = frames.map((position) => pictures.loaded.get(position));
    if (images.includes(undefined)) return;
    const view = this.view.value;
    const context = prepare($("screen"), images[0]);
    if (this.animated) context.paint(images[this.frame]);
    else this[view](context, images[entry - 1], images[entry], $("mix").valueAsNumber / 100);
    this.markRegions(context);

    const side = this.frame < entry ? "Before" : "After";
    const caption = this.animated ? `${side}: ${names[this.frame]}` : `${names[entry - 1]} | ${names[entry]}`;
    $("caption").textContent = caption;
    $("screen").setAttribute("aria-label", caption);
    $("screen").parentElement.dataset.view = view;
    $("toggle").textContent = this.playing ? "Pause" : "Play";
    $("toggle").hidden = $("scrub").hidden = this.speed.inputs[0].closest("div").hidden = !this.animated;
    $("scale").hidden = view !== "heat";
    this.ground.inputs[0].closest("div").hidden = view === "heat";
    $("mix").hidden = this.animated || view === "heat";
    [$("scrub").min, $("scrub").max] = this.range;
    $("scrub").value = this.frame;
    this.markFrame(this.animated ? this.frame : entry - 0.5);
  }

  wipe(context, before, after, mix) {
    const { width, height } = context.canvas;
    const edge = Math.round(width * mix);
    context.paint(after);
    context.save();
    context.rect(0, 0, edge, height);
    context.clip();
    context.clearRect(0, 0, edge, height);
    context.paint(before);
    context.restore();
    context.fillStyle = "#2f7bff";
    context.fillRect(edge - 0.75, 0, 1.5, height);
  }

  onion(context, before, after, mix) {
    context.globalAlpha = 1 - mix;
    context.paint(before);
    context.globalCompositeOperation = "lighter"; // an even blend: neither frame lies on top
    context.globalAlpha = mix;
    context.paint(after);
    context.globalCompositeOperation = "source-over";
    context.globalAlpha = 1;
  }

  heat(context, before, after) {
    context.paint((this.heatMap ??= heatMap(before, after)));
  }

  markRegions(context) {
    const scale = context.canvas.width / data.view.width;
    context.lineWidth = Math.max(context.canvas.height / 250, 1);
    context.strokeStyle = "#ff2d55";
    context.setLineDash([5, 3]);
    for (const { region } of this.seam.findings.filter((finding) => finding.region)) {
      const [x, y] = [(region.x - data.view.x) * scale, (region.y - data.view.y) * scale];
      context.strokeRect(x, y, region.width * scale, region.height * scale);
    }
  }
}

/** The words beside the viewer. */
function describe(seam) {
  const box = (status, title, ...paragraphs) =>
    html("div", { class: "finding", "data-status": status }, html("h3", {}, title), ...paragraphs);
  const say = (...parts) => html("p", {}, ...parts);
  const boxes = seam.findings.map(({ code, message, fix }) =>
    box(seam.status, code, say(message), say(html("b", {}, "Fix: "), fix)),
  );
  if (seam.approval) {
    const { lapsed, reason, note } = seam.approval;
    const title = lapsed ? `Its approval has lapsed: ${reason}` : "Approved with these pixels";
    boxes.unshift(box(lapsed ? "cut-review" : "approved", title, note && say(note)));
  }
  if (!seam.findings.length && seam.status !== "approved") {
    const advice = "Numbers cannot vouch for a pose. Watch this cut once, and tick it if it looks right.";
    boxes.push(box(seam.status, "No fault found", seam.cut && say(advice)));
  }
  $("findings").replaceChildren(...boxes);
  $("seam-title").textContent = seam.title;
  $("seam-status").textContent = $("seam-status").dataset.status = seam.status;
  const side = ({ unit, frame }) => `${unit}, ${frame === null ? "any frame" : `source frame ${frame}`}`;
  const facts = {
    Seam: html("a", { href: `#${seam.id}` }, seam.id),
    From: side(seam.from),
    To: side(seam.to),
    "AVAL's rule": seam.aval.status === "cut" ? "does not measure hard cuts" : seam.aval.status,
  };
  for (const { codec, rendition, crf, findings, sizes } of seam.encodings) {
    const found = findings.map((code) => (code === "pulse" ? `pulse of ${sizes.pulse.value} levels` : code));
    facts[`${codec}/${rendition}`] = (found.join(", ") || "no finding") + (crf === null ? "" : ` (crf ${crf})`);
  }
  $("facts").replaceChildren(...Object.entries(facts).flatMap(([term, value]) => [html("dt", {}, term), html("dd", {}, value)]));
}
