// The seams' statuses, which change while a page is served, and all that shows them.

import { data, findSeam } from "./data.js";
import { $, html } from "./dom.js";

/** @type {(() => void)[]} */
const followers = [];

/**
 * Calls `show` now, and after every change of a status.
 * @param {() => void} show
 */
export function followStanding(show) {
  followers.push(show);
  show();
}

/** @param {Standing} standing */
export function adoptStanding(standing) {
  if (JSON.stringify(standing) === JSON.stringify(data.standing)) return;
  data.standing = standing;
  for (const [id, own] of Object.entries(standing.seams)) Object.assign(findSeam(id) ?? {}, own);
  $("headline").textContent = standing.headline;
  document.title = `${standing.headline} · ${data.project}`;
  $("tally").textContent = standing.tally;
  $("work").replaceChildren(
    ...standing.work.map(({ kind, status, text, seam }) =>
      html("a", { class: "chip", "data-kind": kind, "data-status": status, href: `#${seam}` }, text),
    ),
  );
  const { notes } = standing;
  $("notes").hidden = !notes.length;
  $("notes").replaceChildren(
    html("summary", {}, `Notes (${notes.length}) `, html("span", { class: "muted" }, notes[0])),
    html("ul", {}, ...notes.map((note) => html("li", {}, note))),
  );
  for (const show of followers) show();
}
