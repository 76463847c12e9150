// The table's rows carry the seams' ids too; without them, a link does not scroll the page.
$("plain").remove();

const viewer = new Viewer();
const approval = new Approval();
const list = new SeamList(approval);
const timeline = new Timeline();
const dials = data.rings.map((ring) => new Dial(ring));
$("rings").append(...dials.map((dial) => dial.element));
if (!stillness.matches) dials[0]?.setIdling(true);

const route = new Route((seam) => {
  approval.show(seam);
  list.mark(seam);
  for (const arrow of document.querySelectorAll(".step")) arrow.setAttribute("aria-current", arrow.dataset.edge === seam?.edge);
  if (!seam) return;
  describe(seam, list.current.leading);
  viewer.open(seam, list.current.leading[0]);
  timeline.mark(seam);
});

function step(by) {
  const row = list.neighbour(by);
  if (row) route.replace((list.chosen = row).seam);
}

/** An action that needs a seam on show. */
const onSeam = (action) => () => approval.seam && action(approval.seam);

listenForKeys({
  j: () => step(1),
  k: () => step(-1),
  x: onSeam((seam) => approval.current.disabled || approval.toggle(seam)),
  a: onSeam((seam) => approval.current.disabled || (approval.set(seam, true), step(1))),
  c: () => approval.copy(),
  u: () => approval.undo(),
  p: onSeam(() => viewer.toggle()),
  ",": onSeam(() => viewer.nudge(-1)),
  ".": onSeam(() => viewer.nudge(1)),
  s: () => viewer.speed.cycle(),
  b: () => viewer.ground.cycle(),
  e: onSeam(() => viewer.version.cycle()),
  f: onSeam(() => viewer.when.cycle()),
  "/": () => list.search.input.focus(),
  "?": () => $("keys").showModal(),
  ...Object.fromEntries(viewer.view.inputs.map((input, index) => [index + 1, () => viewer.view.pick(input)])),
  ...dialKeys(dials),
});
$("search").addEventListener("keydown", ({ key }) => key === "Enter" && list.current?.element.hidden !== false && step(1));
$("previous").addEventListener("click", () => step(-1));
$("next").addEventListener("click", () => step(1));
$("keys-button").addEventListener("click", () => $("keys").showModal());

if (data.seams.length) route.follow(false);
else $("app").replaceWith(html("p", {}, "This project has no loop, intro or edge, so it has no seam to check."));
