// Plays every candidate loop from one clock.
"use strict";

const { rate, pictures, frames } = JSON.parse(document.getElementById("data").textContent);
const images = pictures.map((src) => Object.assign(new Image(), { src }));
const [pause, seamOnly] = ["pause", "seam"].map((id) => document.getElementById(id));
const cards = [...document.querySelectorAll(".loops li")];
const SEAM_FRAMES = 6; // on each side
const SLOWER = 4;
let [ticks, then] = [0, performance.now()];

function frameAt(length) {
  const side = Math.min(SEAM_FRAMES, length >> 1);
  const tick = Math.floor(ticks);
  return seamOnly.checked ? (length - side + (tick % (2 * side))) % length : tick % length;
}

function draw(now) {
  if (pause.ariaPressed !== "true") {
    ticks += (Math.max(now - then, 0) / 1000) * (seamOnly.checked ? rate / SLOWER : rate);
  }
  then = now;
  cards.forEach((card, rank) => {
    const frame = frameAt(frames[rank].length);
    const [canvas, image] = [card.querySelector("canvas"), images[frames[rank][frame]]];
    if (image.complete) {
      canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
      canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    }
    card.querySelector("progress").value = frame + 1;
  });
  requestAnimationFrame(draw);
}

pause.addEventListener("click", () => (pause.ariaPressed = String(pause.ariaPressed !== "true")));
pause.ariaPressed = String(matchMedia("(prefers-reduced-motion: reduce)").matches);
requestAnimationFrame(draw);
