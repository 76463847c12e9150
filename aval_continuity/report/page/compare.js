import { blank, dissolve, paint } from "./pictures.js";

const LINEAR = Float32Array.from({ length: 256 }, (_, level) => {
  const value = level / 255;
  return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
});
const HEAT = [
  [0, 0, 0],
  [70, 16, 110],
  [190, 55, 85],
  [250, 140, 10],
  [255, 255, 170],
];

/**
 * Where two pictures differ, in linear-light premultiplied RGBA as seams are measured.
 * @param {Picture} first
 * @param {Picture} second
 */
function heatMap(first, second) {
  const context = blank(first);
  const { canvas } = context;
  const [a, b] = [first, second].map((image) => {
    context.clearRect(0, 0, canvas.width, canvas.height);
    context.drawImage(image, 0, 0);
    return context.getImageData(0, 0, canvas.width, canvas.height).data;
  });
  const heat = context.createImageData(canvas.width, canvas.height);
  for (let i = 0; i < a.length; i += 4) {
    let change = Math.abs(a[i + 3] - b[i + 3]);
    for (let c = i; c < i + 3; c++) {
      change = Math.max(change, Math.abs(LINEAR[a[c]] * a[i + 3] - LINEAR[b[c]] * b[i + 3]));
    }
    const level = Math.sqrt(change / 255) * (HEAT.length - 1);
    const low = Math.min(Math.floor(level), HEAT.length - 2);
    for (let c = 0; c < 3; c++) heat.data[i + c] = HEAT[low][c] + (HEAT[low + 1][c] - HEAT[low][c]) * (level - low);
    heat.data[i + 3] = 255;
  }
  context.putImageData(heat, 0, 0);
  return canvas;
}

/**
 * Ways to paint the two frames that meet at a seam, one over the other.
 * @type {Record<string, (context: CanvasRenderingContext2D, before: Picture, after: Picture, mix: number) => void>}
 */
export const COMPARISONS = {
  wipe(context, before, after, mix) {
    const { width, height } = context.canvas;
    const edge = Math.round(width * mix);
    paint(context, after);
    context.save();
    context.rect(0, 0, edge, height);
    context.clip();
    context.clearRect(0, 0, edge, height);
    paint(context, before);
    context.restore();
    context.fillStyle = "#2f7bff";
    context.fillRect(edge - 0.75, 0, 1.5, height);
  },

  onion: (context, before, after, mix) => paint(context, dissolve(before, after, mix).canvas),
  heat: (context, before, after) => paint(context, heatMap(before, after)),
};
