import { blank } from "./pictures.js";

/** A part of the project's canvas, as the viewer shows it. */
export class Stage {
  /**
   * @param {Box} view
   * @param {number} scale Pixels of the stage to one of the canvas.
   */
  constructor(view, scale) {
    this.view = view;
    this.scale = scale;
    this.width = Math.max(Math.round(view.width * scale), 1);
    this.height = Math.max(Math.round(view.height * scale), 1);
  }

  /**
   * Where a box of the canvas lies, as x, y, width and height.
   * @param {Box} box
   * @returns {[number, number, number, number]}
   */
  place({ x, y, width, height }) {
    const [{ view }, at] = [this, (/** @type {number} */ pixels) => Math.round(pixels * this.scale)];
    return [at(x - view.x), at(y - view.y), at(width), at(height)];
  }

  /**
   * A new canvas with this picture of `view` in its place.
   * @param {Picture} image
   * @param {Box} view
   */
  mount(image, view) {
    const context = blank(this);
    context.drawImage(image, ...this.place(view));
    return context;
  }
}
