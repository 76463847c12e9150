"use strict";

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

/** Children that are strings become text nodes, so nothing from a report is ever parsed as markup. */
function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.filter(Boolean));
  return node;
}

const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** A group of radio buttons. */
class Choice {
  constructor(name, changed) {
    this.inputs = [...document.getElementsByName(name)];
    for (const input of this.inputs) input.addEventListener("change", changed);
  }

  get value() {
    return this.inputs.find((input) => input.checked).value;
  }

  pick(index) {
    const input = this.inputs[index % this.inputs.length];
    input.checked = true;
    input.dispatchEvent(new Event("change"));
  }

  cycle() {
    this.pick(this.inputs.findIndex((input) => input.checked) + 1);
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
