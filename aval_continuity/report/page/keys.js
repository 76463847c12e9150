import { find, sourceOf } from "./dom.js";

/** @import { Dial } from "./dial.js" */

const REPEATING = ["j", "k", ",", ".", "ArrowLeft", "ArrowRight"]; // a held key must never tick what nobody saw

/**
 * Run `actions` by key, except while the reader is typing. An action that returns false leaves its key alone.
 * @param {Record<string, () => unknown>} actions
 */
export function listenForKeys(actions) {
  addEventListener("keydown", (event) => {
    const { key, repeat, ctrlKey, metaKey, altKey } = event;
    const typing = sourceOf(event, "#search, #note, #seam-note, #command");
    if (typing instanceof HTMLElement) {
      if (["Enter", "Escape"].includes(key) && !event.isComposing) typing.blur();
    } else if (
      Object.hasOwn(actions, key) &&
      !(ctrlKey || metaKey || altKey || find("#keys", HTMLDialogElement).open)
    ) {
      if (repeat && !REPEATING.includes(key)) return;
      if (actions[key]() !== false) event.preventDefault();
    }
  });
}

/**
 * Left and right go round the ring that has the keyboard. Up, down and `r` go from ring to ring.
 * @param {Dial[]} dials
 */
export function dialKeys(dials) {
  const held = () => dials.findIndex(({ element }) => element.contains(document.activeElement));
  /** @param {number} by */
  const toRing = (by) => dials.at((held() + by) % dials.length)?.focus();
  return {
    r: () => toRing(1),
    ArrowLeft: () => held() >= 0 && dials[held()].focusNext(-1),
    ArrowRight: () => held() >= 0 && dials[held()].focusNext(1),
    ArrowUp: () => held() >= 0 && toRing(-1),
    ArrowDown: () => held() >= 0 && toRing(1),
  };
}
