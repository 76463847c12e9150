// The review page: makes its parts, and joins them up.

import { Boxes } from "./boxes.js";
import { CommandBar } from "./command-bar.js";
import { Connection } from "./connection.js";
import { stillness } from "./controls.js";
import { data, isServed } from "./data.js";
import { Dial } from "./dial.js";
import { $, all, find, html } from "./dom.js";
import { dialKeys, listenForKeys } from "./keys.js";
import { SeamList } from "./list.js";
import { reloadInPlace, restorePlace } from "./place.js";
import { describe } from "./reading.js";
import { Route } from "./route.js";
import { followStanding } from "./standing.js";
import { Timeline } from "./timeline.js";
import { TryIt } from "./try-it.js";
import { Viewer } from "./viewer.js";

// The table's rows carry the seams' ids too; without them, a link does not scroll the page.
$("plain").remove();
for (const element of all("[data-scripted]")) element.hidden = false;

/** @type {Viewer} */
export const viewer = new Viewer((seam, showing) => {
  describe(seam, showing, list.current?.leading ?? []);
  boxes.show(seam, viewer.objection);
});
/** @type {Connection | null} */
export const connection = isServed
  ? new Connection(
      () => boxes.refresh(),
      () => connection && reloadInPlace({ viewer, list, connection }),
    )
  : null;
/** @type {Ledger} */
const ledger = connection ?? new CommandBar(() => boxes.refresh());
const boxes = new Boxes(ledger);
/** @type {SeamList} */
const list = new SeamList(boxes, (seam) => route.replace(seam, false));
const timeline = new Timeline();
const dials = data.rings.map((ring) => new Dial(ring));
const tryIt = Object.keys(data.bindings).length ? new TryIt() : null;

const route = new Route((seam) => {
  ledger.show(seam);
  list.mark(seam);
  viewer.open(seam, list.current?.leading[0]);
  for (const arrow of all("[data-edge]")) arrow.setAttribute("aria-current", String(arrow.dataset.edge === seam?.edge));
  if (seam) timeline.mark(seam);
  else boxes.show(null, "");
});

/** @param {number} by */
function step(by) {
  const row = list.neighbour(by);
  if (!row) return;
  list.chosen = row;
  route.replace(row.seam, true);
}

/**
 * A button at the top of the page, for a part that may be far below.
 * @param {string} name
 * @param {HTMLElement} part
 */
function offerJump(name, part) {
  const click = () => {
    part.scrollIntoView({ block: "start" });
    part.tabIndex = -1;
    part.focus({ preventScroll: true });
  };
  $("keys-button").before(html("button", { type: "button", click }, name));
}

/** The list ends above the bar, however tall the bar and all that is above the list have become. */
function makeRoom() {
  const { style } = document.documentElement;
  style.setProperty("--bar", `${$("approval").offsetHeight}px`);
  style.setProperty("--head", `${$("app").offsetTop}px`);
  list.reveal();
}

function start() {
  $("rings").append(...dials.map((dial) => dial.element));
  if (!stillness.matches) dials[0]?.playback.setIdling(true);
  if (dials.length) offerJump(dials.length > 1 ? "Dials" : "Dial", $("rings"));
  if (tryIt) {
    $("timeline").before(tryIt.element);
    offerJump("Try it", tryIt.element);
  }
  const showKeys = () => find("#keys", HTMLDialogElement).showModal();
  listenForKeys({
    j: () => step(1),
    k: () => step(-1),
    x: () => boxes.toggle(),
    a: () => boxes.set(true) && step(1),
    c: () => ledger instanceof CommandBar && ledger.copy(),
    u: () => ledger instanceof CommandBar && ledger.undo(),
    n: () => isServed && $("seam-note").focus(),
    p: () => viewer.toggle(),
    ",": () => viewer.nudge(-1),
    ".": () => viewer.nudge(1),
    s: () => viewer.speed.cycle(),
    b: () => viewer.ground.cycle(),
    e: () => viewer.version.cycle(),
    f: () => viewer.when.cycle(),
    z: () => viewer.zoom.cycle(),
    "/": () => list.search.input.focus(),
    "?": showKeys,
    ...Object.fromEntries(viewer.view.inputs.map(({ value }, index) => [index + 1, () => viewer.view.pick(value)])),
    ...dialKeys(dials),
  });
  $("previous").addEventListener("click", () => step(-1));
  $("next").addEventListener("click", () => step(1));
  $("keys-button").addEventListener("click", showKeys);
  const sizes = new ResizeObserver(makeRoom);
  for (const part of all("#approval, .top, .notes")) sizes.observe(part, { box: "border-box" });
  followStanding(() => viewer.seam && viewer.showing && viewer.changed(viewer.seam, viewer.showing));
  if (connection) restorePlace({ viewer, list, connection }, () => route.follow(false));
  else route.follow(false);
}

// The index hands on its search and filters, to have them back.
for (const link of all("#index"))
  link.setAttribute("href", `${link.getAttribute("href")}${location.search.replace("?", "#")}`);
if (data.seams.length) start();
else $("app").replaceWith(html("p", {}, "This project has no loop, intro or edge, so it has no seam to check."));
