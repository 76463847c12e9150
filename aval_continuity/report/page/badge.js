import { codesOf, MARKS, worstOf } from "./data.js";
import { svg } from "./dom.js";
import { followStanding } from "./standing.js";

/**
 * A link in a drawing to the worst of some seams, with a mark of its status.
 * @param {Seam[]} seams
 * @param {string} name What they are the seams of.
 * @param {{x: number, y: number, scale: number, isSquare?: boolean}} badge
 * @param {SVGElement[]} shapes The rest of the link.
 */
export function linkToWorst(seams, name, { x, y, scale, isSquare }, ...shapes) {
  const [title, mark] = [svg("title"), svg("text")];
  const link = svg(
    "a",
    { class: "link" },
    title,
    svg("circle", { class: "halo", cx: x, cy: y, r: 3.8 * scale }),
    ...shapes,
    svg(
      "g",
      { transform: `translate(${x} ${y}) scale(${scale})` },
      svg("rect", { class: "badge", x: -2.1, y: -2.1, width: 4.2, height: 4.2, rx: isSquare ? 0.4 : 2.1 }),
      mark,
    ),
  );
  followStanding(() => {
    const worst = worstOf(seams);
    if (!worst) return;
    title.textContent = [name, worst.status, codesOf(worst.findings)].filter(Boolean).join(", ");
    mark.textContent = MARKS[worst.status];
    link.setAttribute("href", `#${worst.id}`);
    link.setAttribute("aria-label", title.textContent);
    link.dataset.status = worst.status;
  });
  return link;
}
