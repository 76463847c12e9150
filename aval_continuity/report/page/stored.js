"use strict";

/** What the browser keeps for our pages. If it refuses, as in a sandbox, values last as long as the page. */
const stored = {
  lasting: true,
  unsaved: new Map(),

  get(key) {
    if (this.unsaved.has(key)) return this.unsaved.get(key);
    try {
      return localStorage.getItem(`avl-continuity ${key}`);
    } catch {
      return null;
    }
  },

  /** An empty value removes the key. */
  set(key, value) {
    try {
      if (value) localStorage.setItem(`avl-continuity ${key}`, value);
      else localStorage.removeItem(`avl-continuity ${key}`);
      this.unsaved.delete(key);
    } catch {
      this.lasting = false;
      this.unsaved.set(key, value || null);
    }
  },

  /** Another tab may write at any time, and a page that Back brings out of memory has missed that. */
  watch(changed) {
    for (const type of ["storage", "pageshow"]) addEventListener(type, changed);
  },
};
