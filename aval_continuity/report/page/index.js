// A batch's index: search, filters and order.

import { $, all, count, find, html } from "./dom.js";
import { Search, StatusFilter } from "./search.js";

for (const element of all("[data-scripted]")) element.hidden = false;

const rows = all("tbody tr").map((element, rank) => {
  const { status, kinds = "", amount, words } = element.dataset;
  const cells = all("td", element).map((cell) => cell.textContent);
  return {
    element,
    rank,
    status,
    body: element.parentElement,
    link: element.querySelector("a"),
    path: element.querySelector(".path")?.textContent ?? "",
    kinds: kinds.split(" "),
    amount: Number(amount),
    text: [...cells, words].join(" ").toLowerCase(),
  };
});

const byName = new Intl.Collator(undefined, { numeric: true }).compare;
/** @type {Record<string, (a: typeof rows[0], b: typeof rows[0]) => number>} */
const ORDERS = {
  "": (a, b) => a.rank - b.rank,
  amount: (a, b) => b.amount - a.amount || a.rank - b.rank,
  path: (a, b) => byName(a.path, b.path),
};

const search = new Search(changed);
const filter = new StatusFilter(changed);
const [kind, order] = ["#kind", "#sort"].map((selector) => find(selector, HTMLSelectElement));

function choices() {
  const chosen = { q: search.input.value, status: filter.status, work: kind.value, sort: order.value };
  return new URLSearchParams(Object.entries(chosen).filter(([, value]) => value)).toString();
}

function narrow() {
  const [{ test }, { status }, work, query] = [search, filter, kind.value, choices()];
  for (const row of rows) {
    row.element.hidden = !((!status || row.status === status) && (!work || row.kinds.includes(work)) && test(row.text));
    if (row.link && !row.element.hidden) row.link.search = query; // for the page's link back
  }
  const shown = rows.filter(({ element }) => !element.hidden);
  for (const table of all("table")) table.hidden = !shown.some(({ body }) => body?.parentElement === table);
  const narrowed = Boolean(status || work || search.words.length);
  if (narrowed) document.getElementById("unchanged")?.setAttribute("open", "");
  const tally = shown.length ? `${shown.length} of ${count(rows.length, "project")}` : "No project matches.";
  $("shown").textContent = narrowed ? tally : "";
}

function sort() {
  for (const { body, element } of rows.toSorted(ORDERS[order.value])) body?.append(element);
}

/** The choices go in the address, so that they can be sent on, and are still there after Back. */
function changed() {
  narrow();
  history.replaceState(null, "", `#${choices()}`);
}

/** A filter that no project has any more is still the one that was asked for, and finds none. */
function restore() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [q, status, work, sorted] = ["q", "status", "work", "sort"].map((name) => given.get(name) ?? "");
  if (!filter.buttons.some(({ value }) => value === status)) {
    $("filters").append(html("button", { type: "button", value: status }, `${status} 0`));
  }
  if (![...kind.options].some(({ value }) => value === work))
    kind.append(html("option", { value: work }, `${work} (0)`));
  const before = order.value;
  search.input.value = q;
  filter.status = status;
  kind.value = work;
  order.value = Object.hasOwn(ORDERS, sorted) ? sorted : "";
  if (order.value !== before) sort();
  narrow();
}

kind.addEventListener("change", changed);
order.addEventListener("change", () => {
  sort();
  changed();
});
addEventListener("hashchange", restore);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search.input) return;
  event.preventDefault();
  search.input.focus();
});
restore();
