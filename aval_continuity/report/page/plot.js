import { svg } from "./dom.js";

const AVAL_LIMIT = 1.5;

/**
 * Bars of change between each two frames of a take.
 * @param {Element} container
 * @param {Take} take
 * @param {boolean} ruled Whether AVAL's rule applies.
 * @returns {(frame: number) => void} Marks the frame on screen.
 */
export function drawPlot(container, take, ruled) {
  const [left, right, top, bottom] = [6, 294, 18, 112];
  const slot = (right - left) / take.colour.length;
  const highest = Math.max(AVAL_LIMIT * 1.25, ...take.colour, ...take.alpha);
  const y = (/** @type {number} */ value) => bottom - ((bottom - top) * value) / highest;
  const width = Math.min(slot * 0.32, 14);
  /** @type {(kind: "colour" | "alpha", index: number, x: number) => SVGElement} */
  const bar = (kind, index, x) => {
    const value = take[kind][index];
    const title = svg("title", {}, `${value.toFixed(2)}×`);
    return svg("rect", { class: kind, x, y: y(value), width, height: bottom - y(value), rx: 1.5 }, title);
  };
  const seam = take.entry - 1;
  const across = Math.max(take.colour[seam], take.alpha[seam]).toFixed(2);
  const now = svg("circle", { class: "now", cy: bottom + 7, r: 3 });
  const label = `Across the seam the picture changes ${across} times as much as around it${ruled ? `; AVAL allows ${AVAL_LIMIT}` : ""}`;
  container.replaceChildren(
    svg(
      "svg",
      { viewBox: "0 0 300 124", role: "img", "aria-label": label },
      svg("rect", { class: "seam", x: left + seam * slot, y: top - 3, width: slot, height: bottom - top + 3, rx: 3 }),
      svg(
        "text",
        { x: left + (seam + 0.5) * slot, y: 10, "text-anchor": seam ? "middle" : "start" },
        ruled ? `seam ${across}×` : "here",
      ),
      ...take.colour.flatMap((_, index) => {
        const middle = left + (index + 0.5) * slot;
        return [bar("colour", index, middle - width - 0.5), bar("alpha", index, middle + 0.5)];
      }),
      svg("line", { class: "axis", x1: left, x2: right, y1: bottom, y2: bottom }),
      ruled && svg("line", { class: "limit", x1: left, x2: right, y1: y(AVAL_LIMIT), y2: y(AVAL_LIMIT) }),
      ruled && svg("text", { x: right, y: y(AVAL_LIMIT) - 4, "text-anchor": "end" }, `AVAL's limit ${AVAL_LIMIT}×`),
      now,
    ),
  );
  return (frame) => now.setAttribute("cx", String(left + frame * slot));
}
