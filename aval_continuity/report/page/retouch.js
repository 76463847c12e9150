import { data } from "./data.js";
import { blank } from "./pictures.js";

/** @import { Stage } from "./stage.js" */
/**
 * A picture to change by a `share` of a remedy. `across` is the frame across the seam.
 * @typedef {{context: CanvasRenderingContext2D, stage: Stage, share: number, across: Picture}} Job
 */

const LUMA = [0.2126, 0.7152, 0.0722];
const LUMA_601 = [0.299, 0.587, 0.114];

/**
 * Throws for a kind that it does not know: to pass it over would show a fix that is none.
 * @param {Remedy} remedy
 * @param {Job} job
 */
export function retouch(remedy, job) {
  if (remedy.kind === "shift" || remedy.kind === "scale") move(/** @type {Move} */ (remedy), job);
  else if (remedy.kind === "grade") grade(/** @type {Grade} */ (remedy), job);
  else if (remedy.kind === "repaint") repaint(/** @type {Repaint} */ (remedy), job);
  else if (remedy.kind === "unpremultiply") unpremultiply(/** @type {Unpremultiply} */ (remedy), job);
  else throw new Error(`This page cannot show the remedy "${remedy.kind}".`);
}

/**
 * Change the colour of each pixel in place.
 * @param {CanvasRenderingContext2D} context
 * @param {(pixels: Uint8ClampedArray, offset: number) => void} change Gets straight RGBA from 0 to 255.
 */
function recolour(context, change) {
  const image = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
  for (let i = 0; i < image.data.length; i += 4) if (image.data[i + 3]) change(image.data, i);
  context.putImageData(image, 0, 0);
}

/** @param {Job} job */
function isOpaque({ context, stage }) {
  const [x, y, width, height] = stage.place(data.view);
  const [left, top] = [Math.max(x, 0), Math.max(y, 0)];
  const [right, bottom] = [Math.min(x + width, stage.width), Math.min(y + height, stage.height)];
  const { data: levels } = context.getImageData(left, top, Math.max(right - left, 1), Math.max(bottom - top, 1));
  return levels.every((level, index) => index % 4 < 3 || level === 255);
}

/**
 * Scale about a point of the project's canvas, and then move, by canvas pixels.
 * @param {Move} remedy
 * @param {Job} job
 */
function move({ x, y, factor = 1, aspect = 1, anchor = [0, 0] }, job) {
  const { context, stage, share } = job;
  const source = blank(context.canvas);
  source.drawImage(context.canvas, 0, 0);
  const [across, down] = [(factor * aspect) ** share, factor ** share];
  const [left, top] = [(anchor[0] - stage.view.x) * (1 - across), (anchor[1] - stage.view.y) * (1 - down)];
  // Opaque footage keeps its old picture behind, so that no hole opens at its edges.
  if (!isOpaque(job)) context.clearRect(0, 0, stage.width, stage.height);
  context.setTransform(across, 0, 0, down, (left + x * share) * stage.scale, (top + y * share) * stage.scale);
  context.drawImage(source.canvas, 0, 0);
  context.resetTransform();
}

/**
 * @param {Grade} remedy
 * @param {Job} job
 */
function grade({ gains, lift, gamma, saturation, hue = 0, matrix }, { context, share }) {
  const curves = gains.map((gain) =>
    Float32Array.from(
      { length: 256 },
      (_, level) => 255 * (gain ** (share / 2.2) * (level / 255) ** (gamma ** share) + lift * share),
    ),
  );
  const vivid = saturation ** share;
  const [cos, sin] = [Math.cos, Math.sin].map((of) => of((hue * share * Math.PI) / 180));
  const [encoded, read] = matrix === "BT.601" ? [LUMA_601, LUMA] : [LUMA, matrix ? LUMA_601 : LUMA];
  /** @param {number[]} colour */
  const mixed = (colour) => {
    const [luma, grey] = [lumaOf(colour, LUMA), lumaOf(colour, [1 / 3, 1 / 3, 1 / 3])];
    const turned = colour
      .map((own, c) => grey + (own - grey) * cos + ((colour[(c + 2) % 3] - colour[(c + 1) % 3]) * sin) / Math.sqrt(3))
      .map((own) => luma + (own - luma) * vivid);
    return reread(turned, read, encoded).map((right, c) => turned[c] + (right - turned[c]) * share);
  };
  const [red, green, blue] = [0, 1, 2].map((c) => mixed([0, 1, 2].map((other) => Number(other === c))));
  recolour(context, (pixels, i) => {
    const [r, g, b] = [curves[0][pixels[i]], curves[1][pixels[i + 1]], curves[2][pixels[i + 2]]];
    for (let c = 0; c < 3; c++) pixels[i + c] = r * red[c] + g * green[c] + b * blue[c];
  });
}

/**
 * @param {number[]} colour
 * @param {number[]} weights
 */
function lumaOf(colour, weights) {
  return colour.reduce((sum, value, c) => sum + value * weights[c], 0);
}

/**
 * A colour that was decoded by one matrix, as the other would have decoded it. Each is given by its weights of luma.
 * @param {number[]} colour
 * @param {number[]} wrong
 * @param {number[]} right
 */
function reread(colour, wrong, right) {
  const luma = lumaOf(colour, wrong);
  const [red, blue] = [0, 2].map((c) => luma + ((colour[c] - luma) * (1 - right[c])) / (1 - wrong[c]));
  return [red, (luma - red * right[0] - blue * right[2]) / right[1], blue];
}

/**
 * @param {Unpremultiply} remedy
 * @param {Job} job
 */
function unpremultiply({ matte = [0, 0, 0] }, { context }) {
  recolour(context, (pixels, i) => {
    for (let c = 0; c < 3; c++) pixels[i + c] = matte[c] + ((pixels[i + c] - matte[c]) * 255) / pixels[i + 3];
  });
}

/**
 * @param {Repaint} remedy
 * @param {Job} job
 */
function repaint({ region: [x, y, width, height] }, { context, stage, across }) {
  const box = stage.place({ x, y, width, height });
  context.clearRect(...box);
  context.drawImage(across, ...box, ...box);
}
