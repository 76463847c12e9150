/**
 * The seams that the reviewer has ticked, and the note. A tick is kept under its project, its seam and the
 * token of the pixels that were seen, so it can neither move to another seam nor outlive a change.
 */
const ticks = {
  scope: `avl-continuity approve ${data.project}${data.compiled ? ` --compiled=${data.compiled}` : ""}`,
  key: (seam) => `tick ${ticks.scope} ${seam.id}=${seam.token}`,

  has(seam) {
    return needsLook(seam) && stored.get(this.key(seam)) !== null;
  },

  set(seam, ticked) {
    stored.set(this.key(seam), ticked && needsLook(seam) ? "1" : "");
  },

  get all() {
    return data.seams.filter((seam) => this.has(seam));
  },

  get note() {
    return stored.get(`note ${ticks.scope}`) ?? "";
  },

  set note(text) {
    stored.set(`note ${ticks.scope}`, text);
  },

  /** A tick that has become an approval is spent, and so is the note that went with it. */
  forgetSpent() {
    const spent = data.seams.filter((seam) => seam.status === "approved" && stored.get(this.key(seam)));
    for (const seam of spent) this.set(seam, false);
    if (spent.length && !this.all.length) this.note = "";
  },
};
