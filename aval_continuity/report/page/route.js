import { data, findSeam } from "./data.js";
import { $, html, sourceOf } from "./dom.js";

/** Keeps the address and the seam on show in step. */
export class Route {
  /** @param {(seam: Seam | null) => void} open Gets null if the address names no seam. */
  constructor(open) {
    this.open = open;
    addEventListener("hashchange", () => this.follow(true));
    // A link to where the page already is changes nothing, so the browser would say nothing.
    addEventListener("click", (event) => {
      if (sourceOf(event, "a")?.getAttribute("href") === location.hash) this.follow(true);
    });
  }

  /** Mail and chat programs encode some of a link's characters, all of them, or some of them twice. */
  get id() {
    const decoded = (/** @type {string} */ escaped) => String.fromCharCode(Number.parseInt(escaped.slice(-2), 16));
    return location.hash.slice(1).replace(/%(?:25)*[0-7][0-9a-f]/gi, decoded);
  }

  /** @param {boolean} scroll */
  follow(scroll) {
    const { id } = this;
    const seam = findSeam(id || (data.groups.flatMap(({ seams }) => seams)[0] ?? ""));
    $("gone").hidden = Boolean(seam);
    $("seam").hidden = !seam;
    if (!seam) explain(id);
    this.open(seam);
    if (scroll) bringIntoSight(seam ? $("seam") : $("gone"));
  }

  /**
   * Stepping through seams leaves no trail for Back.
   * @param {Seam | null} seam Null shows none, and leaves the address.
   * @param {boolean} scroll
   */
  replace(seam, scroll) {
    if (seam) {
      history.replaceState(null, "", `#${seam.id}`);
      this.follow(scroll);
    } else {
      $("seam").hidden = true;
      this.open(null);
    }
  }
}

/** @param {string} id */
function explain(id) {
  const near = data.seams.filter((seam) => seam.id.split("@")[0] === id.split("@")[0]);
  const offered = near.length ? near : data.seams.slice(0, 1);
  const lead = near.length ? "In its place:" : "The first seam is:";
  $("gone").replaceChildren(
    html("h2", {}, "This page has no seam ", html("code", {}, id)),
    html("p", {}, "It may have been mended, moved or renamed since the link was made. ", lead),
    html("ul", {}, ...offered.map((seam) => html("li", {}, html("a", { href: `#${seam.id}` }, seam.id)))),
  );
}

/**
 * Scroll to a card, unless its top is in sight with enough of it below.
 * @param {Element} card
 */
function bringIntoSight(card) {
  const { top } = card.getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.4) card.scrollIntoView({ block: "start" });
}
