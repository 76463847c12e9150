// Where the reviewer is in a page that is served, carried over the reload that shows a newer check.

import { $ } from "./dom.js";

/** @import { Connection } from "./connection.js" */
/** @import { SeamList } from "./list.js" */
/** @import { Viewer } from "./viewer.js" */
/** @typedef {{viewer: Viewer, list: SeamList, connection: Connection}} Parts */

/** @param {Viewer} viewer */
const choicesOf = ({ view, speed, ground, zoom }) => [view, speed, ground, zoom];

/** @param {Parts} parts */
const placeIn = ({ viewer, list, connection }) => ({
  choices: choicesOf(viewer).map(({ value }) => value),
  playing: viewer.playing,
  search: list.search.input.value,
  status: list.filter.status,
  unsaved: connection.unsaved,
  scroll: [scrollY, $("seams").scrollTop],
});

/** @param {Parts} parts */
export function reloadInPlace(parts) {
  const { seam } = parts.viewer;
  history.replaceState(placeIn(parts), "", seam ? `#${seam.id}` : location.href);
  location.reload();
}

/**
 * @param {Parts} parts
 * @param {() => void} open Shows the seam that the address names.
 */
export function restorePlace({ viewer, list, connection }, open) {
  /** @type {ReturnType<typeof placeIn> | null} */
  const place = history.state;
  if (!place) return open();
  history.replaceState(null, "");
  connection.unsaved = place.unsaved;
  connection.news = "The art has changed, and this is the new check.";
  viewer.playing = place.playing;
  list.search.input.value = place.search;
  list.filter.status = place.status;
  list.refresh();
  open();
  for (const [index, choice] of choicesOf(viewer).entries()) choice.pick(place.choices[index]);
  scrollTo(0, place.scroll[0]);
  $("seams").scrollTop = place.scroll[1];
  list.reveal();
}
