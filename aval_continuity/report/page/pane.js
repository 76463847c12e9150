import { $, styled } from "./dom.js";

/** @import { Stage } from "./stage.js" */

/** The box round the viewer's canvas. A picture fits it, or is shown at a size of its own and can be dragged. */
export class Pane {
  zoom = 0;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => boolean} mayDrag
   */
  constructor(canvas, mayDrag) {
    this.canvas = canvas;
    this.box = $("pane");
    canvas.addEventListener("pointermove", ({ buttons, pointerType, movementX, movementY }) => {
      if (buttons && pointerType !== "touch" && mayDrag()) this.box.scrollBy(-movementX, -movementY);
    });
  }

  /**
   * What is in the middle stays there.
   * @param {Stage} stage
   * @param {number} zoom Pixels of the screen to one of the project's canvas. 0 or NaN fits the picture.
   * @param {Box | null} [region] To start on.
   */
  fit({ view }, zoom, region) {
    const { box } = this;
    const { x, y, width, height } = region ?? view;
    const [across, down] = this.zoom
      ? [
          (box.scrollLeft + box.clientWidth / 2) / box.scrollWidth,
          (box.scrollTop + box.clientHeight / 2) / box.scrollHeight,
        ]
      : [(x + width / 2 - view.x) / view.width, (y + height / 2 - view.y) / view.height];
    this.zoom = zoom || 0;
    box.classList.toggle("zoomed", this.zoom > 0);
    const size = (/** @type {number} */ pixels) => (zoom ? `${pixels * zoom}px` : "");
    styled(this.canvas, { width: size(view.width), height: size(view.height) });
    box.scrollTo(across * box.scrollWidth - box.clientWidth / 2, down * box.scrollHeight - box.clientHeight / 2);
  }
}
