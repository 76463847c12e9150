import { data, needsLook } from "./data.js";
import { stored } from "./stored.js";

/** @param {Seam} seam */
const keyOf = ({ id, token }) => `tick ${data.home} ${data.compiled ?? ""} ${id}=${token}`;

/**
 * The seams that the reviewer has ticked. A tick is kept under its project, its seam and the token of the pixels
 * that were seen, so it can neither move to another seam nor outlive a change. The note is kept in the ticks.
 */
export const ticks = {
  /** @param {Seam} seam */
  has: (seam) => needsLook(seam) && stored.get(keyOf(seam)) !== null,

  /**
   * @param {Seam} seam
   * @param {boolean} ticked
   */
  set(seam, ticked) {
    stored.set(keyOf(seam), ticked && needsLook(seam) ? this.note : null);
  },

  get all() {
    return data.seams.filter(this.has);
  },

  /** @returns {string} */
  get note() {
    const first = data.seams.find(this.has);
    return (first && stored.get(keyOf(first))) ?? "";
  },

  set note(text) {
    for (const seam of this.all) stored.set(keyOf(seam), text);
  },

  /** A tick that has become an approval is spent. */
  forgetSpent() {
    for (const seam of data.seams) if (seam.status === "approved") this.set(seam, false);
  },
};
