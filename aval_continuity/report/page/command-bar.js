import { codesOf, data, needsLook } from "./data.js";
import { $, all, count, field, say } from "./dom.js";
import { needsPowerShell, shellWord } from "./shell.js";
import { stored } from "./stored.js";
import { ticks } from "./ticks.js";

/**
 * For a page that stands alone: the bar with the one command that approves what is ticked.
 * @implements {Ledger}
 */
export class CommandBar {
  /** @type {{seams: Seam[], note: string} | null} */
  cleared = null;
  offers = needsLook;
  has = ticks.has;
  isPending = () => false;

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
    $("note").addEventListener("input", () => {
      ticks.note = field("note").value;
      this.refresh();
    });
    $("command").addEventListener("focus", () => field("command").select());
    $("copy").addEventListener("click", () => this.copy());
    $("untick").addEventListener("click", () => this.clear());
    $("undo").addEventListener("click", () => this.undo());
    stored.ready.then(() => ticks.forgetSpent());
    stored.watch(() => this.refresh());
  }

  /** The bar is the same whichever seam is on show. */
  show() {}

  /**
   * @param {Seam} seam
   * @param {boolean} ticked
   */
  set(seam, ticked) {
    ticks.set(seam, ticked);
    this.refresh();
  }

  clear() {
    this.cleared = { seams: ticks.all, note: ticks.note };
    for (const seam of this.cleared.seams) ticks.set(seam, false);
    this.refresh();
    $("undo").focus();
  }

  undo() {
    if (!this.cleared) return;
    for (const seam of this.cleared.seams) ticks.set(seam, true);
    ticks.note ||= this.cleared.note;
    this.cleared = null;
    this.refresh();
  }

  refresh() {
    const [{ all: ticked, note }, { cleared }] = [ticks, this];
    if (field("note").value !== note) field("note").value = note;
    /** @type {(name: string, value: string | null) => string[]} */
    const option = (name, value) => (value ? [`--${name}=${shellWord(value)}`] : []);
    field("command").value = [
      `avl-continuity approve ${shellWord(data.project)}`,
      ...option("compiled", data.compiled),
      ...ticked.map(({ id, token }) => `${id}=${token}`),
      ...option("note", note.trim()),
    ].join(" ");
    const isCleared = cleared && !ticked.length;
    say(
      $("ticked"),
      isCleared ? `Cleared ${count(cleared.seams.length, "tick")}` : `${count(ticked.length, "seam")} ticked`,
    );
    say($("warning"), warning(ticked));
    $("approval").hidden = !ticked.length && !cleared;
    for (const part of all("[data-ticked]")) part.hidden = !ticked.length;
    $("undo").hidden = !cleared;
    $("copy").textContent = "Copy command";
    this.changed();
  }

  async copy() {
    if (!ticks.all.length) return;
    try {
      await navigator.clipboard.writeText(field("command").value);
      $("copy").textContent = "Copied";
    } catch {
      $("command").focus(); // a page served over plain HTTP has no clipboard
      $("copy").textContent = "Selected: press Ctrl+C";
    }
  }
}

/** @param {Seam[]} ticked */
function warning(ticked) {
  const faulty = ticked.filter((seam) => seam.findings.length);
  const codes = codesOf(faulty.flatMap(({ findings }) => findings));
  const where = faulty.length === 1 ? faulty[0].title : count(faulty.length, "seam");
  const words = [data.project, data.compiled ?? "", ticks.note];
  return [
    faulty.length && `This accepts a finding (${codes}) at ${where}.`,
    words.some(needsPowerShell) && "Paste this into PowerShell: cmd.exe would misread its quotes.",
    !stored.lasting && "This browser will not keep ticks once you leave the page.",
  ]
    .filter(Boolean)
    .join(" ");
}
