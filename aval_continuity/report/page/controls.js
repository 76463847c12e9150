const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** A group of radio buttons. */
class Choice {
  constructor(name, changed) {
    this.inputs = [...document.getElementsByName(name)];
    this.element = this.inputs[0].closest("div");
    for (const input of this.inputs) input.addEventListener("change", changed);
  }

  get value() {
    return this.inputs.find((input) => input.checked).value;
  }

  /** Tells nobody. */
  set value(value) {
    this.inputs.find((input) => input.value === value).checked = true;
  }

  /** Show only these values, and no buttons at all if that leaves no choice. */
  offer(values) {
    for (const input of this.inputs) input.parentElement.hidden = !values.includes(input.value);
    this.element.hidden = values.length < 2;
  }

  pick(input) {
    input.checked = true;
    input.dispatchEvent(new Event("change"));
  }

  cycle() {
    const offered = this.inputs.filter((input) => !input.parentElement.hidden);
    this.pick(offered[(offered.findIndex((input) => input.checked) + 1) % offered.length]);
  }
}

/** Calls `step` again and again, waiting the milliseconds that it returns. Lateness does not add up. */
class Clock {
  constructor(step) {
    this.step = step;
    this.timer = null;
  }

  get running() {
    return this.timer !== null;
  }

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
    this.timer = null;
  }
}
