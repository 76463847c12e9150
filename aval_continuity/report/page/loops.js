// Plays every candidate loop from one clock.

import { Clock, stillness } from "./controls.js";
import { $, all, field, sourceOf } from "./dom.js";

const SEAM_FRAMES = 6; // on each side
const SLOWER = 4;

/** @type {{rate: number, pictures: string[], frames: number[][], starts: number[]}} */
const { rate, pictures, frames, starts } = JSON.parse($("data").textContent);
const images = pictures.map((src) => Object.assign(new Image(), { src, onload: draw }));
const cards = all(".loops > li");
const interval = () => (1000 * (field("seam").checked ? SLOWER : 1)) / rate;
const clock = new Clock(() => {
  move(1);
  return interval();
});
let tick = 0;

/** @param {number} length */
function frameAt(length) {
  const span = field("seam").checked ? 2 * Math.max(Math.min(SEAM_FRAMES, length >> 1), 1) : length;
  const along = ((tick % span) + span) % span;
  return field("seam").checked ? (length - span / 2 + along) % length : along;
}

function draw() {
  cards.forEach((card, rank) => {
    const frame = frameAt(frames[rank].length);
    const [context, image] = [card.querySelector("canvas")?.getContext("2d"), images[frames[rank][frame]]];
    if (context && image.complete) {
      context.clearRect(0, 0, context.canvas.width, context.canvas.height);
      context.drawImage(image, 0, 0, context.canvas.width, context.canvas.height);
    }
    card.querySelector("progress")?.setAttribute("value", String(frame + 1));
    card.querySelector(".frame")?.replaceChildren(`Frame ${starts[rank] + frame}`);
  });
}

/** @param {number} by */
function move(by) {
  tick += by;
  draw();
}

/** @param {boolean} playing */
function setPlaying(playing) {
  if (playing) clock.start(interval());
  else clock.stop();
  $("pause").textContent = playing ? "Pause" : "Play";
}

/** @param {number} by */
function nudge(by) {
  setPlaying(false);
  move(by);
}

$("pause").addEventListener("click", () => setPlaying(!clock.running));
$("back").addEventListener("click", () => nudge(-1));
$("forward").addEventListener("click", () => nudge(1));
$("seam").addEventListener("change", () => move(-tick));
for (const card of cards) {
  card.addEventListener("click", (event) => {
    const button = card.querySelector(".enlarge");
    if (!button || !sourceOf(event, ".enlarge, canvas")) return;
    button.textContent = card.classList.toggle("large") ? "Reduce" : "Enlarge";
    card.scrollIntoView({ block: "nearest" });
  });
}
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || sourceOf(event, "input:not([type=checkbox])")) return;
  if (event.key === "p") setPlaying(!clock.running);
  if (event.key === "," || event.key === ".") nudge(event.key === "." ? 1 : -1);
});
for (const element of all("[data-scripted]")) element.hidden = false;
setPlaying(!stillness.matches);
draw();
