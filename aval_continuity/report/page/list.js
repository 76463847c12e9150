const MOST_OPEN = 3; // groups that start open; with more, their headings would be lost among the seams

/** The problems, each with its fix and its seams; then the other seams. With search and a filter. */
class SeamList {
  constructor(approval) {
    this.search = new Search(() => ((this.filter.status = ""), this.refresh()));
    this.filter = new StatusFilter(() => this.refresh());
    const crowded = data.groups.filter(({ folded }) => !folded).length > MOST_OPEN;
    this.groups = data.groups.map((group, index) => {
      const element = $("seams").children[index];
      const rows = group.seams.map((id) => this.row(seamsById.get(id), element, group, approval));
      element.append(html("ul", {}, ...rows.map((row) => row.element)));
      element.firstElementChild.addEventListener("click", () => (state.wanted = !element.open));
      const state = { ...group, element, rows, wanted: !group.folded && !crowded };
      return state;
    });
    this.rows = this.groups.flatMap(({ rows }) => rows);
    for (const chip of $("work").children) {
      chip.addEventListener("click", () => (this.chosen = this.groups.find(({ kinds }) => kinds.includes(chip.dataset.kind))?.rows[0]));
    }
    this.refresh();
  }

  row(seam, section, group, approval) {
    const kind = seam.cut ? "cut" : seam.kind;
    const detail = [kind, codesOf(seam) || seam.status, seam.approval?.lapsed && "lapsed"].filter(Boolean).join(" · ");
    const link = html("a", { href: `#${seam.id}`, click: () => (this.chosen = row) }, seam.title, html("small", {}, detail));
    const said = seam.findings.flatMap(({ message, fix }) => [message, fix]);
    const about = [seam.id, seam.title, seam.kind, seam.status, seam.from.unit, seam.to.unit, detail, group.title, group.change];
    const text = [...about, ...said, seam.approval?.reason, seam.approval?.note].join(" ").toLowerCase();
    const own = seam.findings.filter(({ code }) => group.codes.includes(code));
    const element = html("li", { "data-status": seam.status }, link, approval.checkbox(seam));
    const row = { seam, section, link, text, element, leading: own.length ? own : seam.findings };
    return row;
  }

  get narrowed() {
    return Boolean(this.filter.status || this.search.words.length);
  }

  /** The rows that the keys step through. They leave a folded group alone until it is opened. */
  get listed() {
    const groups = this.groups.filter(({ folded, element }) => element.open || !folded);
    return groups.flatMap(({ rows }) => rows).filter(({ element }) => !element.hidden);
  }

  refresh() {
    const [{ test }, { status }, { narrowed }] = [this.search, this.filter, this];
    for (const { seam, text, element } of this.rows) element.hidden = Boolean(status && seam.status !== status) || !test(text);
    for (const { rows, element, wanted } of this.groups) {
      element.hidden = narrowed && rows.every((row) => row.element.hidden);
      element.open = narrowed || wanted || element === this.current?.section;
    }
    $("no-seams").hidden = this.rows.some(({ element }) => !element.hidden);
  }

  /** The listed row that is `by` on from the one on show, if there is one. */
  neighbour(by) {
    const { listed } = this;
    const from = this.rows.indexOf(this.current);
    if (this.current?.element.hidden) return listed[0];
    return by > 0 ? listed.find((row) => this.rows.indexOf(row) > from) : listed.findLast((row) => this.rows.indexOf(row) < from);
  }

  /** Mark the seam on show, or none, and bring its row into sight, whatever was hiding it. */
  mark(seam) {
    this.current?.link.removeAttribute("aria-current");
    const rows = this.rows.filter((row) => row.seam === seam);
    const row = rows.includes(this.chosen) ? this.chosen : (rows.find(({ element }) => !element.hidden) ?? rows[0]);
    if (!(this.current = row)) return;
    if (row.element.hidden) {
      this.search.input.value = this.filter.status = "";
      this.refresh();
    }
    row.section.open = true;
    row.link.setAttribute("aria-current", true);
    scrollWithin($("seams"), row.element);
  }
}
