import { find } from "./dom.js";

export const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** A group of radio buttons. */
export class Choice {
  /**
   * @param {string} name
   * @param {() => void} changed
   */
  constructor(name, changed) {
    this.element = find(`.segments:has([name="${name}"])`, HTMLElement);
    this.inputs = [...this.element.querySelectorAll("input")];
    this.changed = changed;
    this.element.addEventListener("change", changed);
  }

  get value() {
    return (this.inputs.find((input) => input.checked) ?? this.inputs[0]).value;
  }

  /** Tells nobody. A value that it does not have is passed over. */
  set value(value) {
    for (const input of this.inputs) if (input.value === value) input.checked = true;
  }

  /**
   * Show only these values, and no buttons at all if that leaves no choice. Any other gives way to the first.
   * @param {string[]} values
   */
  offer(values) {
    for (const label of this.element.querySelectorAll("label")) {
      label.hidden = !values.includes(label.querySelector("input")?.value ?? "");
    }
    this.element.hidden = values.length < 2;
    if (!values.includes(this.value)) this.value = values[0];
  }

  /** @param {string} value */
  pick(value) {
    this.value = value;
    this.changed();
  }

  cycle() {
    const offered = this.inputs.filter((input) => !input.parentElement?.hidden);
    this.pick(offered[(offered.findIndex((input) => input.checked) + 1) % offered.length].value);
  }
}

/** Calls `step` again and again, waiting the milliseconds that it returns. Lateness does not add up. */
export class Clock {
  /** @type {number | undefined} */
  timer;

  /** @param {() => number} step */
  constructor(step) {
    this.step = step;
  }

  get running() {
    return this.timer !== undefined;
  }

  /** @param {number} wait */
  start(wait) {
    this.stop();
    let due = performance.now() + wait;
    const fire = () => {
      const next = this.step();
      if (!this.running) return;
      due = Math.max(due, performance.now() - next) + next;
      this.timer = setTimeout(fire, due - performance.now());
    };
    this.timer = setTimeout(fire, wait);
  }

  stop() {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
