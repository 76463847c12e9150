const PREFIX = "avl-continuity ";

/** @type {Map<string, string | null>} */
const unsaved = new Map();
let open = false;

/** What the browser keeps for our pages. If it refuses, as in a sandbox, values last as long as the page. */
export const stored = {
  lasting: true,

  /**
   * Chromium gives a page on disk an empty storage that keeps nothing, if it asks before the browser's own
   * process has learnt of the page. That process answers this query, which prompts nobody, only afterwards.
   * @type {Promise<void>}
   */
  ready: Promise.allSettled([navigator.permissions?.query({ name: "notifications" })]).then(() => {
    open = true;
    for (const [key, value] of [...unsaved]) stored.set(key, value);
  }),

  /** @param {string} key */
  get(key) {
    if (!open || unsaved.has(key)) return unsaved.get(key) ?? null;
    try {
      return localStorage.getItem(PREFIX + key);
    } catch {
      return null;
    }
  },

  /**
   * @param {string} key
   * @param {string | null} value Null removes the key.
   */
  set(key, value) {
    unsaved.set(key, value);
    if (!open) return;
    try {
      if (value === null) localStorage.removeItem(PREFIX + key);
      else localStorage.setItem(PREFIX + key, value);
      unsaved.delete(key);
    } catch {
      this.lasting = false;
    }
  },

  /**
   * Another tab may write at any time, and a page that Back brings out of memory has missed that.
   * @param {() => void} changed
   */
  async watch(changed) {
    await this.ready; // to listen to the storage is to ask for it
    changed();
    for (const type of ["storage", "pageshow"]) addEventListener(type, changed);
  },
};
