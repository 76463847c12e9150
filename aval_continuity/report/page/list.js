const NEEDS_ATTENTION = ["review", "cut-review"];

/** The seams, worst first, with filters and search. */
class SeamList {
  constructor(approval) {
    const attention = data.seams.some(({ status }) => NEEDS_ATTENTION.includes(status));
    this.filters = new Map(Object.keys(MARKS).map((status) => [status, this.filter(status, attention)]));
    this.rows = new Map(data.seams.map((seam) => [seam, this.row(seam, approval)]));
    $("filters").append(...this.filters.values());
    for (const row of this.rows.values()) $("seams").append(row);
    $("search").addEventListener("input", () => this.refresh());
    this.refresh();
  }

  filter(status, attention) {
    const number = data.seams.filter((seam) => seam.status === status).length;
    const click = ({ currentTarget: button }) => {
      button.ariaPressed = button.ariaPressed !== "true";
      this.refresh();
    };
    const pressed = !attention || NEEDS_ATTENTION.includes(status);
    return html("button", { type: "button", class: "status", "data-status": status, "aria-pressed": pressed, click }, `${status} ${number}`);
  }

  row(seam, approval) {
    const codes = seam.findings.map(({ code }) => code).join(", ");
    const detail = [seam.cut ? "cut" : seam.kind, codes || seam.status, seam.approval?.lapsed && "lapsed"];
    const link = html("a", { href: `#${seam.id}` }, seam.title, html("small", {}, detail.filter(Boolean).join(" · ")));
    return html("li", { "data-status": seam.status }, link, approval.checkbox(seam));
  }

  get listed() {
    return data.seams.filter((seam) => !this.rows.get(seam).hidden);
  }

  refresh() {
    const words = $("search").value.toLowerCase().split(/\s+/);
    for (const [seam, row] of this.rows) {
      const findings = seam.findings.flatMap(({ code, message }) => [code, message]);
      const text = [seam.id, seam.title, seam.from.unit, seam.to.unit, ...findings].join(" ").toLowerCase();
      row.hidden = this.filters.get(seam.status).ariaPressed !== "true" || !words.every((word) => text.includes(word));
    }
    $("no-seams").hidden = this.listed.length > 0;
  }

  /** Mark the seam on show, and scroll the list, not the page, to it. */
  mark(seam) {
    this.marked?.removeAttribute("aria-current");
    const row = this.rows.get(seam);
    (this.marked = row.firstChild).setAttribute("aria-current", true);
    const list = $("seams");
    const least = row.offsetTop + row.offsetHeight - list.clientHeight + 4;
    if (!row.hidden) list.scrollTop = Math.min(Math.max(list.scrollTop, least), row.offsetTop - 4);
  }
}
