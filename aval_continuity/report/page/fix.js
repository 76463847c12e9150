// Plays each before-and-after video while it is in sight, and says which frames it shows.

import { stillness } from "./controls.js";
import { $, all, field, say } from "./dom.js";

const SLOWER = 4;

/** @typedef {{before: string[], after: string[], marked: number[]}} Names */
/** @type {{rate: number, names: Names[]}} */
const { rate, names } = JSON.parse($("data").textContent);
let playing = !stillness.matches;

class Card {
  inSight = false;

  /**
   * @param {HTMLElement} element
   * @param {Names} own
   */
  constructor(element, own) {
    this.names = own;
    this.video = element.getElementsByTagName("video")[0];
    this.slider = element.getElementsByTagName("input")[0];
    this.before = all(".before", element)[0];
    this.after = all(".after", element)[0];
    this.length = Number(this.slider.max) + 1;
    this.video.controls = false;
    this.slider.addEventListener("input", () => {
      const frame = this.slider.valueAsNumber;
      setPlaying(false);
      this.show(frame);
    });
    new IntersectionObserver((entries) => {
      this.inSight = entries.some((entry) => entry.isIntersecting);
      this.follow();
    }).observe(this.video);
  }

  get frame() {
    return Math.min(Math.floor(this.video.currentTime * rate), this.length - 1);
  }

  follow() {
    this.video.playbackRate = field("slow").checked ? 1 / SLOWER : 1;
    // A browser rejects a start that a pause overtakes.
    if (playing && this.inSight) this.video.play().catch(() => {});
    else this.video.pause();
  }

  /** @param {number} frame */
  show(frame) {
    this.video.currentTime = (((frame + this.length) % this.length) + 0.5) / rate;
    this.label();
  }

  label() {
    const { frame } = this;
    const isMarked = this.names.marked.includes(frame);
    say(this.before, this.names.before[frame] ?? "");
    say(this.after, (this.names.after[frame] ?? "") + (isMarked ? ", repainted" : ""));
    this.after.classList.toggle("repainted", isMarked);
    this.slider.valueAsNumber = frame;
  }
}

const cards = all(".comparisons > li").map((element, at) => new Card(element, names[at]));

/** @param {boolean} plays */
function setPlaying(plays) {
  playing = plays;
  $("pause").textContent = playing ? "Pause" : "Play";
  for (const card of cards) card.follow();
}

/** @param {number} by */
function nudge(by) {
  setPlaying(false);
  for (const card of cards) if (card.inSight) card.show(card.frame + by);
}

function label() {
  for (const card of cards) if (card.inSight) card.label();
  requestAnimationFrame(label);
}

$("pause").addEventListener("click", () => setPlaying(!playing));
$("back").addEventListener("click", () => nudge(-1));
$("forward").addEventListener("click", () => nudge(1));
$("slow").addEventListener("change", () => setPlaying(playing));
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "p") setPlaying(!playing);
  if (event.key === "," || event.key === ".") nudge(event.key === "." ? 1 : -1);
});
for (const element of all("[data-scripted]")) element.hidden = false;
setPlaying(playing);
label();
