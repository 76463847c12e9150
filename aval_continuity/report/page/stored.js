"use strict";

/** What the browser keeps for our pages. If it refuses, as in a sandbox, values last as long as the page. */
const stored = {
  lasting: true,
  unsaved: new Map(),
  open: false,

  /**
   * Chromium gives a page on disk an empty storage that keeps nothing, if it asks before the browser's own
   * process has learnt of the page. That process answers this query, which prompts nobody, only afterwards.
   */
  ready: Promise.allSettled([navigator.permissions?.query({ name: "notifications" })]).then(() => {
    stored.open = true;
    for (const [key, value] of [...stored.unsaved]) stored.set(key, value);
  }),

  get(key) {
    if (!this.open || this.unsaved.has(key)) return this.unsaved.get(key) ?? null;
    try {
      return localStorage.getItem(`avl-continuity ${key}`);
    } catch {
      return null;
    }
  },

  /** An empty value removes the key. */
  set(key, value) {
    this.unsaved.set(key, value || null);
    if (!this.open) return;
    try {
      if (value) localStorage.setItem(`avl-continuity ${key}`, value);
      else localStorage.removeItem(`avl-continuity ${key}`);
      this.unsaved.delete(key);
    } catch {
      this.lasting = false;
    }
  },

  /** Another tab may write at any time, and a page that Back brings out of memory has missed that. */
  async watch(changed) {
    await this.ready; // to listen to the storage is to ask for it
    changed();
    for (const type of ["storage", "pageshow"]) addEventListener(type, changed);
  },
};
