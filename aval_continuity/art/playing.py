"""How each action plays: in a loop or once, and straight or there and back."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from aval_continuity.art.loop import Loop
from aval_continuity.art.names import has_words
from aval_continuity.errors import UsageError
from aval_continuity.words import did_you_mean, some


class Manner(NamedTuple):
    """One that `returns` plays its pictures forward and then back. One that `turns` has a ring."""

    once: bool = False
    returns: bool = False
    turns: bool = True

    def shown(self, holds: Sequence[int]) -> list[int]:
        """The picture that each frame shows. A loop shows each of its ends once."""
        there = list(range(len(holds)))
        back = (there[-2::-1] if self.once else there[-2:0:-1]) * self.returns
        return [picture for picture in there + back for _ in range(holds[picture])]


@dataclass(frozen=True)
class Manners:
    """The actions that were named with each option."""

    once: tuple[str, ...] = ()
    pingpong: tuple[str, ...] = ()
    loop: tuple[str, ...] = ()
    no_ring: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def of(self, actions: dict[str, Collection[Loop]]) -> dict[str, Manner]:
        """Raises `UsageError` for a name that is no action's."""
        once, pingpong, loop, no_ring = (
            {action for name in names for action in _named(name, actions, option)}
            for option, names in vars(self).items()
        )
        if both := once & loop:
            raise UsageError(f"--once and --loop both have {some(sorted(both))}")
        return {
            action: Manner(is_once, action in pingpong and not any(each.returns for each in loops), turns)
            for action, loops in actions.items()
            for is_once in [action in once or (action not in loop and all(each.once for each in loops))]
            for turns in [not is_once and action not in no_ring]
        }


def _named(name: str, actions: dict[str, Collection[Loop]], option: str) -> list[str]:
    """An action's whole id comes first, then words of ids, and then words of the art's own names."""
    found = (
        [action for action in actions if action == name.lower()]
        or [action for action in actions if has_words((action,), name)]
        or [action for action, loops in actions.items() if all(has_words(e.name[1:], name) for e in loops)]
    )
    if not found:
        hint = did_you_mean(name, actions) or f"; the art has {some(list(actions))}"
        raise UsageError(f"--{option.replace('_', '-')}: there is no action {name!r}{hint}")
    return found
