"""What the name of a clip says of its role in a hover or a toggle."""

import re
from collections.abc import Sequence
from itertools import takewhile

from aval_continuity.art.loop import Name
from aval_continuity.art.names import words
from aval_continuity.project.switch_starter import Role, Switch

_MEANINGS = {
    "intro": "intro introduction opening appear reveal entrance",
    "idle": "idle idling rest resting default normal neutral inactive unchecked unselected closed",
    "off": "off",
    "hover": "hover hovered hovering active checked selected opened",
    "on": "on",
    "over": "over",
    "in": "in into enter entering entry activate activating enable open",
    "out": "out leave leaving exit exiting outro unhover deactivate deactivating disable close closing",
    "start": "start begin",
    "end": "end return",
    "loop": "loop looping looped cycle hold",
    "to": "to",
    "turn": "turn turning switch switching",
    "": "mouse roll pointer cursor button btn state toggle click fade transition anim",
}
_MEANING = {word: meaning for meaning, spellings in _MEANINGS.items() for word in spellings.split()}
_KNOWN = re.compile("|".join(sorted(_MEANING, key=len, reverse=True)))
_AT_REST, _ACTIVE = ("idle", "off"), ("hover", "on", "over")
_POINTING = re.compile(r"(un)?hover\w*|over|mouse|roll|pointer|cursor")
_CLICKING = re.compile(
    r"on|off|toggle|click|switch\w*|(un)?(checked|selected)|open(ed)?|closed?|(en|dis)able"
)


def roles_named(names: Sequence[Name]) -> list[tuple[Role, ...]]:
    """For each, the roles that it may have, the likeliest first. None, if it says nothing."""
    return [_roles([_MEANING[word] for word in own if _MEANING[word]]) for own in _telling(names)]


def kind_named(names: Sequence[Name]) -> Switch:
    said = [word for name in names for part in name[-2:] for word in _known(words(part))]
    own = [word for telling in _telling(names) for word in telling]
    points, clicks = any(map(_POINTING.fullmatch, said)), any(map(_CLICKING.fullmatch, own))
    is_toggle = not any(map(_POINTING.fullmatch, own)) and ("toggle" in said or (clicks and not points))
    return "toggle" if is_toggle or (clicks and {"on", "off"} <= set(own) and not points) else "hover"


def _telling(names: Sequence[Name]) -> list[list[str]]:
    """The known words of each, less what all start or end with: `sign_in_idle` says only `idle`."""
    spelt = [words(" ".join(name[1:] or name)) for name in names]
    if len(names) == 1:
        return [_known(spelt[0])]
    spelt = [
        [
            "to" if word == "2" and 0 < at < len(own) - 1 and _is_between(own, at) else word
            for at, word in enumerate(own)
        ]
        for own in spelt
    ]
    first, last = (_shared([own[::way] for own in spelt]) for way in (1, -1))
    found = [
        _known(own[first : len(own) - last] or own[max(min(first, len(own)) - 1, 0) :][:1]) for own in spelt
    ]
    # A prefix may have nothing to mark its end, as in `orbidle` and `orbhoverin`.
    joined = ["".join(word for word in own if word.isalpha()) for own in spelt]
    after = [_known([text[_shared(joined) :]]) for text in joined]
    return after if all(after) and not all(found) else found


def _shared(spelt: Sequence[Sequence[str]]) -> int:
    """How many words, or letters, they all start with."""
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*spelt, strict=False))))


def _is_between(spelt: Sequence[str], at: int) -> bool:
    """Whether a word has a state on each side, as the 2 of `idle2hover` does."""
    return all(_MEANING.get(spelt[at + side]) in (*_AT_REST, *_ACTIVE) for side in (-1, 1))


def _known(spelt: Sequence[str]) -> list[str]:
    """Words that are run together count too, as in `mouseover`; but not the `on` of `lion`."""
    return [part for word in spelt if not _KNOWN.sub("", word) for part in _KNOWN.findall(word)]


def _roles(said: Sequence[str]) -> tuple[Role, ...]:
    states = [word in _ACTIVE for word in said if word in (*_AT_REST, *_ACTIVE)]
    of_rest = bool(states) and not any(states)
    if "intro" in said:
        return ("enter", "intro") if any(states) else ("intro", "enter")
    if "to" in said and states:
        return ("enter",) if states[-1] else ("leave",)
    if "out" in said or "end" in said:
        return ("enter", "leave") if of_rest and "idle" in said else ("leave",)
    if "in" in said or "start" in said:
        return ("intro", "leave") if of_rest else ("enter",) if any(states) else ("enter", "intro")
    if not states:
        return ("active", "rest") if "loop" in said else ()
    if "loop" in said:
        return ("active",) if any(states) else ("rest",)
    if len(set(states)) > 1:
        return ("enter", "active") if states[-1] else ("leave", "active", "rest")
    if of_rest:
        return ("rest",) if "idle" in said else ("leave", "rest") if "turn" in said else ("rest", "leave")
    return ("enter", "active") if "turn" in said or len(states) > 1 else ("active", "enter")
