import { codesOf, data, findSeam } from "./data.js";
import { $, html, scrollWithin, sourceOf } from "./dom.js";
import { Search, StatusFilter } from "./search.js";
import { followStanding } from "./standing.js";

/** @import { Boxes } from "./boxes.js" */
/**
 * `leading` has the findings of the row's own problem.
 * @typedef {{seam: Seam, group: Group, section: HTMLDetailsElement, link: HTMLElement, detail: HTMLElement,
 *   element: HTMLElement, leading: Finding[]}} Row
 */

const MOST_OPEN = 3; // groups that start open; with more, their headings would be lost among the seams

/** @param {Row} row */
function textOf({ seam, group, detail }) {
  const said = seam.findings.flatMap(({ message, fix }) => [message, fix]);
  const about = [seam.id, seam.title, seam.kind, seam.status, seam.from.unit, seam.to.unit, group.title, group.change];
  return [...about, detail.textContent, ...said, seam.approval?.reason, seam.approval?.note].join(" ").toLowerCase();
}

/** The problems, each with its fix and its seams; then the other seams. With search and a filter. */
export class SeamList {
  /** @type {Row | undefined} */
  current;
  /** @type {Row | undefined} The one that was asked for, of a seam with several. */
  chosen;

  /**
   * @param {Boxes} boxes
   * @param {(seam: Seam | null) => void} open
   */
  constructor(boxes, open) {
    this.open = open;
    this.search = new Search(() => {
      this.filter.status = "";
      this.narrow();
    });
    this.filter = new StatusFilter(() => this.narrow());
    const crowded = data.groups.filter(({ folded }) => !folded).length > MOST_OPEN;
    this.groups = data.groups.map((group, index) => {
      const element = /** @type {HTMLDetailsElement} */ ($("seams").children[index]);
      const seams = group.seams.flatMap((id) => findSeam(id) ?? []);
      const rows = seams.map((seam) => this.row(seam, element, group, boxes));
      const state = { ...group, element, rows, done: html("small"), wanted: !group.folded && !crowded };
      element.append(html("ul", {}, ...rows.map((row) => row.element)));
      element.firstElementChild?.append(state.done);
      element.firstElementChild?.addEventListener("click", () => Object.assign(state, { wanted: !element.open }));
      return state;
    });
    this.rows = this.groups.flatMap(({ rows }) => rows);
    $("work").addEventListener("click", (event) => {
      const kind = sourceOf(event, "a")?.getAttribute("data-kind") ?? "";
      this.chosen = this.groups.find(({ kinds }) => kinds.includes(kind))?.rows[0];
    });
    followStanding(() => this.showStatuses());
    this.refresh();
  }

  /**
   * @param {Seam} seam
   * @param {HTMLDetailsElement} section
   * @param {Group} group
   * @param {Boxes} boxes
   * @returns {Row}
   */
  row(seam, section, group, boxes) {
    const choose = () => {
      this.chosen = row;
    };
    const detail = html("small");
    const link = html("a", { href: `#${seam.id}`, click: choose }, seam.title, detail);
    const own = seam.findings.filter(({ code }) => group.codes.includes(code));
    const element = html(
      "li",
      {},
      link,
      boxes.make(seam, () => this.go(row)),
    );
    const row = { seam, group, section, link, detail, element, leading: own.length ? own : seam.findings };
    return row;
  }

  /** A row stays where it is when its status changes, so that the list does not move under the pointer. */
  showStatuses() {
    for (const { seam, element, detail } of this.rows) {
      const parts = [
        seam.cut ? "cut" : seam.kind,
        codesOf(seam.findings) || seam.status,
        seam.approval?.lapsed && "lapsed",
      ];
      element.dataset.status = seam.status;
      detail.textContent = parts.filter(Boolean).join(" · ");
    }
    for (const { rows, element, status, done } of this.groups.filter((group) => group.status !== "pass")) {
      const approved = rows.filter(({ seam }) => seam.status === "approved").length;
      const isAll = approved === rows.length;
      done.textContent = (status === "approved" ? isAll : !approved)
        ? ""
        : `${approved} of ${rows.length} approved now`;
      element.dataset.status = isAll ? "approved" : status === "approved" ? "cut-review" : status;
    }
    for (const button of this.filter.buttons) {
      const { length } = data.seams.filter(({ status }) => !button.value || status === button.value);
      button.textContent = `${button.value || "all"} ${length}`;
      button.hidden = !length && button.value !== this.filter.status;
    }
  }

  get narrowed() {
    return Boolean(this.filter.status || this.search.words.length);
  }

  /** The rows that the keys step through. They leave a folded group alone until it is opened. */
  get listed() {
    const groups = this.groups.filter(({ folded, element }) => element.open || !folded);
    return groups.flatMap(({ rows }) => rows).filter(({ element }) => !element.hidden);
  }

  /** The viewer never keeps a seam that the list hides: the next tick would go to it. */
  narrow() {
    this.refresh();
    if (this.current?.element.hidden !== false) this.go(this.listed[0]);
  }

  refresh() {
    const [{ test }, { status }, { narrowed }] = [this.search, this.filter, this];
    for (const row of this.rows)
      row.element.hidden = Boolean(status && row.seam.status !== status) || !test(textOf(row));
    for (const { rows, element, wanted } of this.groups) {
      element.hidden = narrowed && rows.every((row) => row.element.hidden);
      element.open = narrowed || wanted || element === this.current?.section;
    }
    $("no-seams").hidden = this.rows.some(({ element }) => !element.hidden);
  }

  /** @param {Row | undefined} row */
  go(row) {
    this.chosen = row;
    this.open(row?.seam ?? null);
  }

  /**
   * The listed row that comes after the one on show, or before it, if there is one.
   * @param {number} by
   */
  neighbour(by) {
    const { listed, rows, current } = this;
    const from = current ? rows.indexOf(current) : -1;
    return by > 0 ? listed.find((row) => rows.indexOf(row) > from) : listed.findLast((row) => rows.indexOf(row) < from);
  }

  /**
   * Mark the seam on show, or none, and bring its row into sight, whatever was hiding it.
   * @param {Seam | null} seam
   */
  mark(seam) {
    this.current?.link.removeAttribute("aria-current");
    const rows = this.rows.filter((row) => row.seam === seam);
    this.current = rows.find((row) => row === this.chosen) ?? rows.find(({ element }) => !element.hidden) ?? rows[0];
    if (!this.current) return;
    if (this.current.element.hidden) {
      this.search.input.value = "";
      this.filter.status = "";
      this.refresh();
    }
    this.current.section.open = true;
    this.current.link.setAttribute("aria-current", "true");
    this.reveal();
  }

  /** Where the list is beside the viewer, the page scrolls too, if the bar would cover the row. */
  reveal() {
    if (!this.current) return;
    scrollWithin($("seams"), this.current.element);
    const covered = this.current.element.getBoundingClientRect().bottom - innerHeight + $("approval").offsetHeight;
    if (covered > 0 && getComputedStyle($("browser")).position === "sticky") scrollTo(0, $("app").offsetTop - 4);
  }
}
