import { $, find, html } from "./dom.js";

/** The tick boxes: one beside the viewer, and one in each row of the list. */
export class Boxes {
  /** @type {Map<HTMLInputElement, Seam>} A seam that shows two problems has two. */
  rows = new Map();
  /** @type {Seam | null} */
  seam = null;
  objection = "";

  /** @param {Ledger} ledger */
  constructor(ledger) {
    this.ledger = ledger;
    this.current = find("#seam-tick input", HTMLInputElement);
    // A browser that restores a form may set boxes by position and send `change`. It never clicks.
    this.current.addEventListener("click", () => this.toggle());
  }

  /**
   * Null for a seam that needs no approval. A click also opens the seam, so that nothing is ticked unseen.
   * @param {Seam} seam
   * @param {() => void} open
   */
  make(seam, open) {
    if (!this.ledger.offers(seam)) return null;
    const click = () => {
      if (seam !== this.seam) open();
      this.toggle();
    };
    const box = html("input", {
      type: "checkbox",
      autocomplete: "off",
      "aria-label": `${seam.title} looks right`,
      click,
    });
    this.rows.set(box, seam);
    return box;
  }

  /**
   * @param {Seam | null} seam
   * @param {string} objection Why it cannot be approved as it is shown, if it cannot.
   */
  show(seam, objection) {
    // Space would toggle a box that kept the focus: another seam's, or this one for a seam not yet seen.
    if (seam !== this.seam) for (const box of [this.current, ...this.rows.keys()]) box.blur();
    this.seam = seam;
    this.objection = objection;
    this.refresh();
  }

  toggle() {
    if (this.seam) this.set(!this.ledger.has(this.seam));
  }

  /**
   * Of the seam on show. False if it may not be.
   * @param {boolean} accepted
   */
  set(accepted) {
    if (!this.seam || this.objection) return false;
    this.ledger.set(this.seam, accepted);
    this.refresh();
    return true;
  }

  refresh() {
    const { seam: shown, ledger, objection } = this;
    $("seam-tick").hidden = !shown || !ledger.offers(shown);
    $("objection").textContent = $("seam-tick").hidden ? "" : objection;
    for (const [box, seam] of shown ? new Map(this.rows).set(this.current, shown) : this.rows) {
      box.indeterminate = ledger.isPending(seam);
      box.checked = ledger.has(seam);
      box.disabled = Boolean(objection);
    }
  }
}
