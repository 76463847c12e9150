"use strict";

const $ = (id) => document.getElementById(id);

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
const percent = (share) => `${100 * share}%`;

/** Set styles from a script: the page's policy refuses a `style` attribute. */
function styled(node, style) {
  Object.assign(node.style, style);
  return node;
}

/** Scroll a box, and not the page, until a node in it can be seen. */
function scrollWithin(box, node) {
  const [outer, inner] = [box, node].map((element) => element.getBoundingClientRect());
  box.scrollTop += Math.min(inner.top - outer.top - 4, Math.max(inner.bottom - outer.bottom + 4, 0));
}

for (const element of document.querySelectorAll("[data-scripted]")) element.hidden = false;
$("theme").addEventListener("click", theme.toggle);
