const REPEATING = ["j", "k", ",", ".", "ArrowLeft", "ArrowRight"]; // a held key must never tick what nobody saw

/** Run `actions` by key, except while the reader is typing. An action that returns false leaves its key alone. */
function listenForKeys(actions) {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (target.matches("#search, #note, #command")) {
      if (["Enter", "Escape"].includes(key)) target.blur();
    } else if (Object.hasOwn(actions, key) && !(event.ctrlKey || event.metaKey || event.altKey || $("keys").open)) {
      if (event.repeat && !REPEATING.includes(key)) return;
      if (actions[key]() !== false) event.preventDefault();
    }
  });
}

/** Left and right go round the ring that has the keyboard. Up, down and `r` go from ring to ring. */
function dialKeys(dials) {
  const held = () => dials.findIndex(({ element }) => element.contains(document.activeElement));
  const toRing = (by) => dials.at((held() + by) % dials.length)?.focus();
  return {
    r: () => toRing(1),
    ArrowLeft: () => held() >= 0 && dials[held()].focusNext(-1),
    ArrowRight: () => held() >= 0 && dials[held()].focusNext(1),
    ArrowUp: () => held() >= 0 && toRing(-1),
    ArrowDown: () => held() >= 0 && toRing(1),
  };
}
