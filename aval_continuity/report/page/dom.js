/** @typedef {Record<string, string | number | boolean | EventListener>} Attributes */
/** @typedef {Node | string | null | undefined | false} Child */

/**
 * The first element that the selector finds. The page is ours, so one that is missing is a bug.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 */
export function find(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`The page has no ${selector}`);
  return element;
}

/** @param {string} id */
export const $ = (id) => find(`#${id}`, HTMLElement);

/** @param {string} id */
export const field = (id) => find(`#${id}`, HTMLInputElement);

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
export const all = (selector, within = document) =>
  /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/**
 * Children that are strings become text nodes, so nothing from a report is ever parsed as markup.
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, String(value));
  }
  for (const child of children) if (child) node.append(child);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} share */
export const percent = (share) => `${100 * share}%`;

/**
 * Set styles from a script: the page's policy refuses a `style` attribute.
 * @template {HTMLElement} T
 * @param {T} node
 * @param {Partial<CSSStyleDeclaration>} style
 */
export function styled(node, style) {
  Object.assign(node.style, style);
  return node;
}

/**
 * A screen reader says a live region again whenever it is written, even with the same text.
 * @param {Element} node
 * @param {string} text
 */
export function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Scroll a box, and not the page, until a node in it can be seen.
 * @param {Element} box
 * @param {Element} node
 */
export function scrollWithin(box, node) {
  const [outer, inner] = [box, node].map((element) => element.getBoundingClientRect());
  box.scrollTop += Math.min(inner.top - outer.top - 4, Math.max(inner.bottom - outer.bottom + 4, 0));
}

/**
 * The element that an event came from, or the nearest round it that the selector finds.
 * @param {Event} event
 * @param {string} selector
 */
export const sourceOf = ({ target }, selector) => (target instanceof Element ? target.closest(selector) : null);
