// The table's rows carry the seams' ids too; without them, a link does not scroll the page.
$("plain").remove();
for (const element of document.querySelectorAll("[data-scripted], dialog")) element.hidden = false;

const viewer = new Viewer();
const approval = new Approval();
const list = new SeamList(approval);
const dials = data.rings.map((ring) => new Dial(ring));
$("rings").append(...dials.map((dial) => dial.element));
if (!stillness.matches) dials[0]?.setIdling(true);

function openSeam(seam) {
  describe(seam);
  viewer.open(seam);
  approval.show(seam);
  list.mark(seam);
  for (const arrow of document.querySelectorAll(".step")) arrow.setAttribute("aria-current", arrow.dataset.edge === seam.edge);
}

const linked = () => data.seams.find(({ id }) => [id, encodeURIComponent(id)].includes(location.hash.slice(1)));

function move(by) {
  const { listed } = list;
  const seam = listed[Math.max(listed.indexOf(viewer.seam) + by, 0)];
  if (!seam) return;
  history.replaceState(null, "", `#${seam.id}`);
  reveal(seam);
}

function reveal(seam) {
  openSeam(seam);
  $("screen").scrollIntoView({ block: "nearest" });
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  x: () => approval.set(viewer.seam, !approval.current.checked),
  a: () => (approval.set(viewer.seam, true), move(1)),
  c: () => approval.copy(),
  p: () => viewer.toggle(),
  ",": () => viewer.nudge(-1),
  ".": () => viewer.nudge(1),
  s: () => viewer.speed.cycle(),
  b: () => viewer.ground.cycle(),
  e: () => viewer.version.cycle(),
  r: () => document.querySelector('.state[aria-current="true"]')?.focus(),
  "/": () => $("search").focus(),
  "?": () => $("keys").showModal(),
  ...Object.fromEntries(viewer.view.inputs.map((_, index) => [index + 1, () => viewer.view.pick(index)])),
};

addEventListener("keydown", (event) => {
  if (event.target.matches("#search, #note, #command")) {
    if (!["Enter", "Escape"].includes(event.key)) return;
    if (event.target.id === "search" && !list.listed.includes(viewer.seam)) move(1);
    event.target.blur();
  } else if (viewer.seam && Object.hasOwn(KEYS, event.key) && !(event.ctrlKey || event.metaKey || event.altKey || $("keys").open)) {
    event.preventDefault();
    KEYS[event.key]();
  }
});
addEventListener("hashchange", () => linked() && reveal(linked()));
$("keys-button").addEventListener("click", KEYS["?"]);
$("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
});

if (data.seams.length) openSeam(linked() ?? data.seams[0]);
else $("app").replaceWith(html("p", {}, "This project has no loop, intro or edge, so it has no seam to check."));
