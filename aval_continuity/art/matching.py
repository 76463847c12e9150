"""Which of the loops of a new render is which of a project's sources."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import PureWindowsPath
from typing import NamedTuple

from aval_continuity.art.actions import actions_of
from aval_continuity.art.facing_names import named_rings
from aval_continuity.art.files import absolute
from aval_continuity.art.loop import Loop, Name
from aval_continuity.art.names import actions_in, words
from aval_continuity.art.role_names import roles_named
from aval_continuity.errors import UsageError
from aval_continuity.project.schema import PngSource, Source
from aval_continuity.project.switch_starter import Role
from aval_continuity.words import listing, some

_REVISION = re.compile(r"\b(?:(?:v|ver|version|rev|r|take) \d\S*|final|new|latest|copy|fixed|draft)\b")


class Known(NamedTuple):
    """What a source's art was called: the `name` and `line` of its loop, and its `id` in the project."""

    id: str
    name: Name
    line: int = 0


def known_by_file(source: Source) -> Known:
    """For a project that `init` did not make."""
    place = source.directory if isinstance(source, PngSource) else PureWindowsPath(source.path).stem
    return Known(source.id, ("", PureWindowsPath(place).name))


def matched(
    sources: Sequence[Known], loops: Sequence[Loop], facings: Sequence[str] | None, notes: list[str]
) -> dict[str, Loop]:
    """By id. Some sources may have no art, or some art no source; but not both. Raises `UsageError`."""
    pairs: dict[Known, Loop] = {}
    for of_source, of_loop in _readings(sources, loops, facings):
        for own, rivals in _alike(sources, of_source, loops, of_loop):
            if len(own) != 1 or own[0] in pairs:
                continue
            free = [loop for loop in rivals if loop not in pairs.values() and not _is_other(own[0], loop)]
            if len(free) > 1:
                raise UsageError(
                    f"{listing([loop.origin for loop in free[:4]], 'or')} could be the new {own[0].id}. "
                    "Give only the one that you want."
                )
            pairs |= dict(zip(own, free, strict=False))
    lacking = [source.id for source in sources if source not in pairs]
    spare = [loop.origin for loop in loops if loop not in pairs.values()]
    if lacking and spare:
        raise UsageError(
            f"nothing says which source {some(spare)} would replace; the project has {some(lacking)} "
            "left. Name the art for its source, or give only the art that has changed."
        )
    if spare:
        notes.append(f"Left out, as no source of the project: {some(spare)}.")
    return {source.id: loop for source, loop in pairs.items()}


def _readings(
    sources: Sequence[Known], loops: Sequence[Loop], facings: Sequence[str] | None
) -> Iterable[tuple[Callable[[Known], Hashable], Callable[[Loop], Hashable]]]:
    """Pairs of keys, the surest first."""

    def by(key: Callable[[Name], Hashable]) -> tuple[Callable[[Known], Hashable], Callable[[Loop], Hashable]]:
        """A row of a sheet is that row only among as many."""
        return (
            lambda source: (
                key(source.name),
                source.line,
                max(s.line for s in sources if s.name == source.name),
            ),
            lambda loop: (
                key(loop.name),
                loop.line,
                max(each.line for each in loops if each.name == loop.name),
            ),
        )

    yield by(lambda name: tuple(_plain(part, revisions=True) for part in name[1:] or name))
    yield by(lambda name: tuple(map(_plain, name[1:] or name)))
    yield (lambda source: _plain(source.id)), (lambda loop: None if loop.line else _plain(loop.name[-1]))
    # `--facings` may have been for a sheet's rows. Art that names its own facings then goes by those first.
    if _has_facing_words(loops) and not _has_facing_words(sources):
        yield (lambda source: source.id), _states(loops, None).get
    yield (lambda source: source.id), _states(loops, facings).get
    for depth in (2, 1):
        yield (lambda source: _plain(source.id)), partial(_place_of, depth=depth)
    yield by(lambda name: _plain(name[-1]))
    if len(sources) > 1:
        own = dict(zip(sources, roles_named([("", source.id) for source in sources]), strict=True))
        yield (
            (lambda source: own[source][:1]),
            _sure_roles(loops, {roles[0] for roles in own.values() if roles}).get,
        )
    if len({source.name for source in sources}) == len({loop.name for loop in loops}) == 1:
        yield by(lambda _: "the only sheet, take or loop")


def _alike(
    sources: Sequence[Known],
    of_source: Callable[[Known], Hashable],
    loops: Sequence[Loop],
    of_loop: Callable[[Loop], Hashable],
) -> Iterable[tuple[list[Known], list[Loop]]]:
    groups: Mapping[Hashable, tuple[list[Known], list[Loop]]] = defaultdict(lambda: ([], []))
    for source in sources:
        groups[of_source(source)][0].append(source)
    for loop in loops:
        groups[of_loop(loop)][1].append(loop)
    return groups.values()


def _plain(text: str, *, revisions: bool = False) -> str:
    spaced = " ".join(words(text))
    return "".join((spaced if revisions else _REVISION.sub("", spaced)).split()) or spaced


def _has_facing_words(named: Sequence[Known | Loop]) -> bool:
    return any(ring.reading == "words" for ring in named_rings([each.name for each in named]))


def _place_of(loop: Loop, depth: int) -> str | None:
    """The innermost names on its path. One facing alone, such as `walk/e`, is no ring to be read as one."""
    names = absolute(loop.pngs[0]).parent.parts if loop.pngs else loop.name
    return None if loop.line else _plain(" ".join(names[-depth:]))


def _is_other(source: Known, loop: Loop) -> bool:
    """Whether it is named for another action: `run/n` is not the new `walk/n`."""
    ours, theirs = (actions_in(" ".join(name)) for name in ((source.id, *source.name), loop.name))
    return bool(ours and theirs - {"hover"} and ours.isdisjoint(theirs))


def _sure_roles(loops: Sequence[Loop], wanted: set[Role]) -> dict[Loop, tuple[Role, ...]]:
    """Of those whose names leave one of the `wanted` roles, once the others have had their first choice."""
    named = dict(zip(loops, roles_named([loop.name for loop in loops]), strict=True))
    left = {
        loop: tuple(
            role
            for role in roles
            if role in wanted and (role == roles[0] or all(other[:1] != (role,) for other in named.values()))
        )
        for loop, roles in named.items()
    }
    return {loop: roles for loop, roles in left.items() if len(roles) == 1}


def _states(loops: Sequence[Loop], facings: Sequence[str] | None) -> dict[Loop, str]:
    """The ids that `init` would give them, where that takes no guess."""
    with suppress(UsageError):
        if facings or not any(loop.line for loop in loops):
            return {
                loop: action.state(facing)
                for action in actions_of(loops, facings, [])
                for facing, loop in action.loops.items()
                if facing and action.facings_from != "likeness"
            }
    return {}
