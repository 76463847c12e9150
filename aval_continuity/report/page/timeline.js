import { codesOf, data, findSeam } from "./data.js";
import { $, all, count, html, percent, styled } from "./dom.js";
import { followStanding } from "./standing.js";

const MOST_RULED = 120; // frames; the cells of a longer unit would be too fine to see

/** A strip for each unit, with its portals and a link at each finding. */
export class Timeline {
  constructor() {
    /** @param {[string, Unit]} entry */
    const rank = ([, { marks }]) =>
      marks.some(({ seam }) => findSeam(seam)?.kind === "inside") ? 0 : marks.length ? 1 : 2;
    const units = Object.entries(data.units).sort((a, b) => rank(a) - rank(b));
    this.rows = new Map(units.map(([id, unit]) => [id, this.row(id, unit)]));
    $("units").append(...this.rows.values());
  }

  /**
   * @param {string} id
   * @param {Unit} unit
   */
  row(id, { length, portals, marks }) {
    /** @type {(node: HTMLElement, first: number, frames: number) => HTMLElement} */
    const span = (node, first, frames) =>
      styled(node, { left: percent(first / length), width: percent(frames / length) });
    const links = marks.map(({ seam: name, first, frames }) => {
      const seam = findSeam(name);
      if (!seam) return null;
      const label = `${codesOf(seam.findings)} at ${seam.title}`;
      const kind = seam.kind === "inside" ? "inside" : "exit";
      const link = html("a", { class: kind, href: `#${name}`, title: label, "aria-label": label });
      followStanding(() => link.setAttribute("data-status", seam.status));
      return span(link, first, frames);
    });
    const ports = portals.map((frame) =>
      span(html("i", { class: "portal", title: `Portal at frame ${frame}` }), frame, 1),
    );
    const strip = html("div", { class: "strip" }, ...ports, ...links);
    if (length <= MOST_RULED) strip.style.backgroundSize = `${percent(1 / length)} 100%`;
    return html("li", { "data-unit": id }, html("span", {}, id), strip, html("small", {}, count(length, "frame")));
  }

  /**
   * Put this seam's units first, and outline the two frames that meet at it.
   * @param {Seam} seam
   */
  mark(seam) {
    for (const old of all("#units .here")) old.remove();
    for (const link of $("units").querySelectorAll("a"))
      link.setAttribute("aria-current", String(link.hash === `#${seam.id}`));
    for (const [id, row] of this.rows) row.classList.toggle("current", [seam.from.unit, seam.to.unit].includes(id));
    for (const { unit, frame } of [seam.to, seam.from]) {
      if (frame === null || !this.rows.has(unit)) continue;
      const { start, length } = data.units[unit];
      const left = percent(Math.min(Math.max(frame - start, 0), length - 1) / length);
      const here = styled(html("i", { class: "here" }), { left, width: percent(1 / length) });
      this.rows.get(unit)?.querySelector(".strip")?.prepend(here);
    }
    $("units").scrollTop = 0;
  }
}
