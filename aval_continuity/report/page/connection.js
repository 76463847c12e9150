import { codesOf, data, findSeam } from "./data.js";
import { $, field, say } from "./dom.js";
import { adoptStanding } from "./standing.js";

/** @typedef {{drafts: Record<string, string>, failures: Record<string, string>}} Unsaved Each by a seam's id. */

const POLL = 1000; // milliseconds between two questions to the server
const PATIENCE = { poll: 10_000, save: 300_000 }; // a save may have to wait for a check
const LOST = "The connection to avl-continuity review is lost. Nothing can be saved until it is back.";

/**
 * For a page that `review` serves. A seam counts as approved only once the server has said that it is.
 * @implements {Ledger}
 */
export class Connection {
  /** @type {Seam | null} */
  seam = null;
  /** @type {Seam[]} Those with a change on its way. */
  pending = [];
  /** @type {Unsaved} */
  unsaved = { drafts: {}, failures: {} };
  /** @type {Map<string, string | null>} The note that each draft began from, so as not to write over a newer. */
  notesSeen = new Map();
  /** One request at a time, so that an older answer never follows a newer. */
  queue = Promise.resolve();
  trouble = "";
  news = "Each approval is saved as you make it.";
  checking = false;
  outdated = false;

  /**
   * @param {() => void} changed
   * @param {() => void} reload Called when there is a newer check to show.
   */
  constructor(changed, reload) {
    this.changed = changed;
    this.reload = reload;
    const note = field("seam-note");
    note.addEventListener("input", () => {
      if (this.seam) this.unsaved.drafts[this.seam.id] = note.value;
    });
    note.addEventListener("blur", () => this.saveNote());
    addEventListener("beforeunload", (event) => {
      note.blur();
      if (this.pending.length) event.preventDefault();
    });
    this.poll();
  }

  /** @param {Seam} seam */
  offers = (seam) => seam.status !== "pass";
  /** @param {Seam} seam */
  has = (seam) => seam.status === "approved";
  /** @param {Seam} seam */
  isPending = (seam) => this.pending.includes(seam);

  /** @param {Seam | null} seam */
  show(seam) {
    field("seam-note").blur();
    this.seam = seam;
    this.refresh();
  }

  /**
   * @param {Seam} seam
   * @param {boolean} accepted
   */
  set(seam, accepted) {
    if (!this.offers(seam) || (accepted === this.has(seam) && !this.isPending(seam))) return;
    const finding = seam.findings.length ? `, with its finding (${codesOf(seam.findings)})` : "";
    if (accepted) return this.save(seam, "approve", `Saved: ${seam.title} is approved${finding}.`);
    this.unsaved.drafts[seam.id] ??= seam.approval?.note ?? ""; // so that a slip of the hand loses no note
    this.save(seam, "withdraw", `Saved: the approval of ${seam.title} is withdrawn.`);
  }

  /** The note of a seam that is not approved goes with its approval. */
  saveNote() {
    const { seam } = this;
    if (!seam || !(this.has(seam) || this.isPending(seam)) || !Object.hasOwn(this.unsaved.drafts, seam.id)) return;
    this.save(seam, "note", `Saved: the note on ${seam.title}.`);
  }

  /**
   * @param {Seam} seam
   * @param {"approve" | "withdraw" | "note"} action
   * @param {string} done
   */
  save(seam, action, done) {
    const { drafts, failures } = this.unsaved;
    const [{ id, token }, draft] = [seam, Object.hasOwn(drafts, seam.id) ? drafts[seam.id] : null];
    const body = JSON.stringify({
      action,
      seam: id,
      token,
      note: draft?.trim() ?? null,
      noteSeen: this.notesSeen.get(id) ?? null,
    });
    this.pending.push(seam);
    this.refresh();
    this.queue = this.queue.then(async () => {
      const headers = { "Content-Type": "application/json" };
      const state = await this.ask("approvals", { method: "POST", headers, body }, PATIENCE.save);
      this.pending.splice(this.pending.indexOf(seam), 1);
      const failure = state ? state.refusal : "the server did not answer.";
      this.news = failure ? "" : done;
      if (failure) failures[id] = failure;
      else delete failures[id];
      if (!failure && action !== "withdraw" && drafts[id] === draft) delete drafts[id];
      if (state) this.notesSeen.set(id, seam.approval?.note ?? null);
      this.refresh();
    });
  }

  async poll() {
    this.queue = this.queue.then(async () => {
      await this.ask("state", {}, PATIENCE.poll);
      this.refresh();
    });
    await this.queue;
    setTimeout(() => this.poll(), POLL);
  }

  /**
   * Null if no answer comes.
   * @param {string} address
   * @param {RequestInit} request
   * @param {number} patience
   */
  async ask(address, request, patience) {
    /** @type {ServerState | null} */
    const state = await fetch(address, { ...request, signal: AbortSignal.timeout(patience) })
      .then((response) => response.json())
      .catch(() => null);
    this.trouble = state ? (state.error ?? "") : LOST;
    this.checking = Boolean(state?.checking);
    this.outdated = state !== null && state.revision !== data.revision;
    if (state?.standing && !this.outdated) adoptStanding(state.standing);
    return state;
  }

  refresh() {
    const { seam, trouble, pending, checking, unsaved } = this;
    const note = field("seam-note");
    note.hidden = !seam || !this.offers(seam);
    if (seam) {
      const isDraft = Object.hasOwn(unsaved.drafts, seam.id);
      const kept = (this.has(seam) && seam.approval?.note) || null;
      if (!isDraft) this.notesSeen.set(seam.id, kept);
      const text = isDraft ? unsaved.drafts[seam.id] : (kept ?? "");
      if (note.value !== text) note.value = text;
      note.placeholder = this.has(seam) ? "Note; Enter saves it" : "Note, saved when you approve";
    }
    const failures = Object.entries(unsaved.failures).map(
      ([id, why]) => `Not saved, at ${findSeam(id)?.title ?? id}: ${why}`,
    );
    say($("warning"), [trouble, ...failures].filter(Boolean).join("\n"));
    say(
      $("news"),
      pending.length ? "Saving…" : checking ? "The art has changed. Checking it again…" : trouble ? "" : this.news,
    );
    const { passes } = data.standing;
    $("gate").hidden = Boolean(trouble) || checking;
    $("gate").dataset.status = passes ? "pass" : "cut-review";
    say($("gate"), passes ? "The gate passes" : "The gate does not pass yet");
    this.changed();
    if (this.outdated && !pending.length && !note.matches(":focus")) {
      this.outdated = false;
      this.reload();
    }
  }
}
