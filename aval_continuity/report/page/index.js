const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const ORDERS = {
  "": (a, b) => a.rank - b.rank,
  amount: (a, b) => b.amount - a.amount || a.rank - b.rank,
  path: (a, b) => byName(a.path, b.path),
};

const rows = [...document.querySelectorAll("tbody tr")].map((element, rank) => ({
  element,
  rank,
  body: element.parentElement,
  path: element.querySelector(".path").textContent,
  status: element.dataset.status,
  kinds: element.dataset.kinds.split(" "),
  amount: Number(element.dataset.amount),
  text: [...element.querySelectorAll(".path, .work, .status")].map((cell) => cell.textContent).join(" ").toLowerCase(),
}));
const search = new Search(changed);
const filter = new StatusFilter(changed);

function narrow() {
  const [{ test }, { status }, kind] = [search, filter, $("kind").value];
  for (const row of rows) row.element.hidden = !((!status || row.status === status) && (!kind || row.kinds.includes(kind)) && test(row.text));
  const shown = rows.filter(({ element }) => !element.hidden);
  for (const table of document.querySelectorAll("table")) table.hidden = !shown.some(({ body }) => body.parentElement === table);
  const narrowed = Boolean(status || kind || search.words.length);
  if ($("unchanged") && narrowed) $("unchanged").open = true;
  $("shown").textContent = !narrowed ? "" : shown.length ? `${shown.length} of ${count(rows.length, "project")}` : "No project matches.";
}

function sort() {
  for (const { body, element } of rows.toSorted(ORDERS[$("sort").value])) body.append(element);
}

/** The choices go in the address, so that they can be sent on, and are still there after Back. */
function changed() {
  narrow();
  const choices = { q: search.input.value, status: filter.status, work: $("kind").value, sort: $("sort").value };
  history.replaceState(null, "", `#${new URLSearchParams(Object.entries(choices).filter(([, value]) => value))}`);
}

function restore() {
  const given = new URLSearchParams(location.hash.slice(1));
  const among = (options, name) => ([...options].some(({ value }) => value === given.get(name)) ? given.get(name) : "");
  const order = $("sort").value;
  search.input.value = given.get("q") ?? "";
  filter.status = among(filter.buttons, "status");
  $("kind").value = among($("kind").options, "work");
  $("sort").value = among($("sort").options, "sort");
  if ($("sort").value !== order) sort();
  narrow();
}

$("kind").addEventListener("change", changed);
$("sort").addEventListener("change", () => (sort(), changed()));
addEventListener("hashchange", restore);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === search.input) return;
  event.preventDefault();
  search.input.focus();
});
restore();
