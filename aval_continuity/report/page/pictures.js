import { $ } from "./dom.js";

const encoded = $("pictures").textContent.split(" ");

/** The page's pictures, decoded only when they are first wanted. */
export const pictures = {
  /** @type {Map<number, Promise<Picture>>} */
  loading: new Map(),
  /** @type {Map<number, Picture>} */
  loaded: new Map(),

  /** @param {number} position */
  isLossless: (position) => encoded[position].startsWith("iVBOR"),

  /** @param {number} position */
  url(position) {
    const lossy = encoded[position].startsWith("/9j/") ? "jpeg" : "webp";
    return `data:image/${this.isLossless(position) ? "png" : lossy};base64,${encoded[position]}`;
  },

  /**
   * A baseline's picture may be damaged, and then it is blank.
   * @param {number[]} positions
   */
  load(positions) {
    return Promise.all(
      positions.map((position) => {
        const loading =
          this.loading.get(position) ??
          imageAt(this.url(position))
            .catch(() => blank({ width: 1, height: 1 }).canvas)
            .then((image) => {
              this.loaded.set(position, image);
              return image;
            });
        this.loading.set(position, loading);
        return loading;
      }),
    );
  },
};

/**
 * @param {string} src
 * @returns {Promise<HTMLImageElement>}
 */
export function imageAt(src) {
  return new Promise((resolve, reject) => {
    const image = new Image();
    Object.assign(image, { onload: () => resolve(image), onerror: reject, src });
  });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {CanvasRenderingContext2DSettings} [settings]
 */
const contextOf = (canvas, settings) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", settings));

/**
 * Clear a canvas for `image`. A small sprite is enlarged by a whole number, to keep marks on it fine.
 * @param {HTMLCanvasElement} canvas
 * @param {Size} image
 */
export function prepare(canvas, image) {
  const zoom = Math.max(Math.floor(320 / Math.max(image.width, image.height)), 1);
  canvas.width = image.width * zoom;
  canvas.height = image.height * zoom;
  canvas.classList.toggle("sharp", zoom > 2);
  return Object.assign(contextOf(canvas), { imageSmoothingEnabled: false });
}

/**
 * Over the whole canvas.
 * @param {CanvasRenderingContext2D} context
 * @param {Picture} image
 */
export const paint = (context, image) => context.drawImage(image, 0, 0, context.canvas.width, context.canvas.height);

/**
 * The context of a new canvas of this size, off the screen.
 * @param {Size} size
 */
export const blank = ({ width, height }) =>
  contextOf(Object.assign(document.createElement("canvas"), { width, height }), { willReadFrequently: true });

/**
 * An even blend: neither picture lies on top.
 * @param {Picture} first
 * @param {Picture} second
 * @param {number} mix
 */
export function dissolve(first, second, mix) {
  const context = blank(first);
  context.globalAlpha = 1 - mix;
  context.drawImage(first, 0, 0);
  context.globalCompositeOperation = "lighter";
  context.globalAlpha = mix;
  context.drawImage(second, 0, 0);
  return Object.assign(context, { globalAlpha: 1, globalCompositeOperation: "source-over" });
}
