import { $, field, sourceOf } from "./dom.js";

/** A search box. Every word typed must be in a text, in any letter case. */
export class Search {
  /** @param {() => void} changed */
  constructor(changed) {
    this.input = field("search");
    this.input.addEventListener("input", changed);
    this.input.addEventListener("keydown", (event) => {
      if (event.key !== "Escape") return;
      event.preventDefault(); // some browsers empty the box themselves, and do not say so
      this.input.value = "";
      this.input.blur();
      changed();
    });
  }

  get words() {
    return this.input.value.toLowerCase().split(/\s+/).filter(Boolean);
  }

  /** A test of lower-case text. */
  get test() {
    const { words } = this;
    return (/** @type {string} */ text) => words.every((word) => text.includes(word));
  }
}

/** Buttons that each show only one status. Pressed again, they show all. */
export class StatusFilter {
  /** @param {() => void} changed */
  constructor(changed) {
    $("filters").addEventListener("click", (event) => {
      const button = sourceOf(event, "button");
      if (!(button instanceof HTMLButtonElement)) return;
      this.status = button.value === this.status ? "" : button.value;
      changed();
    });
  }

  get buttons() {
    return [...$("filters").querySelectorAll("button")];
  }

  /** Empty for all. */
  get status() {
    return this.buttons.find((button) => button.getAttribute("aria-pressed") === "true")?.value ?? "";
  }

  set status(status) {
    for (const button of this.buttons) button.setAttribute("aria-pressed", String(button.value === status));
  }
}
