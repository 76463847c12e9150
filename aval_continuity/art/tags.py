"""Which of a sheet's sprites each of its tags means.

Aseprite lists every tag of every document that it was given, exported or not, one document after another.
A tag's numbers count that document's frames, and not the sheet's. Only the sprites' names show where a
document begins, or that just some tags were exported.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from aval_continuity.art.atlas_file import Tag
from aval_continuity.art.loop import Name
from aval_continuity.art.names import words
from aval_continuity.art.sprites import Packed
from aval_continuity.errors import MediaError
from aval_continuity.media.numbering import Numbered
from aval_continuity.words import some

_LAYER = re.compile(r"(.*) \(.*\)( #.*)?")


class Tagged(NamedTuple):
    """`title` is that of the tag's document, and `name` includes the tags that it is a part of."""

    title: str
    name: Name
    tag: Tag
    frames: list[Packed]


def tagged(
    path: Path,
    tags: Sequence[Tag],
    sprites: list[Packed],
    runs: Sequence[Numbered[Packed]],
    *,
    in_order: bool,
) -> list[tuple[Name, Tag, list[Packed]]]:
    """`runs` are the sprites, by name. `in_order` if they are listed as the exporter wrote them.

    Tags that were not exported are left out. Raises `MediaError` unless the sheet settles the rest.
    """
    place = {id(packed): at for at, packed in enumerate(sprites)}
    runs = sorted(runs, key=lambda run: place[id(run.members[0].item)])
    if backward := [tag.name for tag in tags if tag.last < tag.first]:
        raise MediaError(path, f"the tag {backward[0]!r} ends before it starts. Export it again.")
    layers = Counter(layer.groups() for run in runs if (layer := _LAYER.fullmatch(run.stem)))
    if max(layers.values(), default=0) > 1:
        raise MediaError(
            path, "it has a run of frames for each layer. Export it without splitting the layers."
        )
    found = _resolved(path, tags, sprites, runs, in_order)
    if not found:
        raise MediaError(path, _doubt(tags, runs))
    repeats = len({each.name for each in found}) < len(found) and len({each.title for each in found}) > 1
    return [((each.title,) * repeats + each.name, each.tag, each.frames) for each in found]


def _resolved(
    path: Path, tags: Sequence[Tag], sprites: list[Packed], runs: Sequence[Numbered[Packed]], in_order: bool
) -> list[Tagged]:
    reach = max(tag.last for tag in tags) + 1
    if len(runs) == 1 and (first := runs[0].members[0].number) is not None:
        frames = runs[0].items(path)
        # Numbers that start late may mean that empty frames were left out, which the tags still count.
        if len(frames) == reach or (len(frames) > reach and first == 0):
            return _counted("", tags, frames)
    named = _by_names(path, tags, runs)
    if named or any(" #" in run.stem for run in runs):
        return named
    if not in_order and len(runs) > 1:
        return []
    if len(sprites) == reach:  # no document that is only a part of the sheet could be so long
        return _counted("", tags, sprites)
    ways = list(islice(_shares(tags, [len(run.members) for run in runs]), 2))
    if len(ways) != 1:
        return []
    return [
        each
        for run, own in zip(runs, ways[0], strict=True)
        for each in _counted(run.stem, own, run.items(path))
    ]


def _counted(title: str, tags: Sequence[Tag], frames: list[Packed]) -> list[Tagged]:
    """A tag that others divide up, as `n`, `e`, `s` and `w` divide `walk`, is only a part of their names."""
    return [
        Tagged(title, _full_name(tag, tags), tag, frames[tag.first : tag.last + 1])
        for tag in tags
        if not _parts_of(tag, tags)
    ]


def _by_names(path: Path, tags: Sequence[Tag], runs: Sequence[Numbered[Packed]]) -> list[Tagged]:
    """Where sprites are named for their tags, as when tags are split or one is chosen."""
    names = sorted({tag.name for tag in tags}, key=len, reverse=True)
    bearers = defaultdict(list)
    for run in runs:
        if name := next((name for name in names if _bears(run.stem, name)), None):
            bearers[name].append(run)
    pairs: list[tuple[Tag, Numbered[Packed]]] = []
    for name, own in bearers.items():
        namesakes = [tag for tag in tags if tag.name == name]
        if [len(run.members) for run in own] != [tag.last + 1 - tag.first for tag in namesakes]:
            return []
        pairs += zip(namesakes, own, strict=True)
    pairs.sort(key=lambda pair: tags.index(pair[0]))
    is_split = any(" #" in run.stem for _, run in pairs)
    borne = [tag for tag, _ in pairs]
    # Without Aseprite's mark, a name may be a document's, whose other tags would then be missed.
    if not is_split and len(runs) > 1 and not all(tag in borne or _parts_of(tag, tags) for tag in tags):
        return []
    found = []
    for tag, run in pairs:
        title = _title(run.stem, tag.name)
        kin = [other for other, its in pairs if _title(its.stem, other.name) == title]
        if not (is_split and _parts_of(tag, kin)):
            full = _full_name(tag, kin + [other for other in tags if other not in borne])
            found.append(Tagged(title, full, tag, run.items(path)))
    return found


def _bears(stem: str, name: str) -> bool:
    if " #" in stem:
        return stem.endswith(f" #{name}".rstrip(" _-.#/"))
    return words(stem)[-len(words(name)) :] == words(name)


def _title(stem: str, name: str) -> str:
    return stem.rpartition(" #")[0] or " ".join(words(stem)[: -len(words(name))])


def _shares(tags: Sequence[Tag], lengths: Sequence[int]) -> Iterator[list[Sequence[Tag]]]:
    """The ways to deal the tags out in order, so that each document's cover it exactly."""
    if not lengths:
        yield from [[]] * (not tags)
        return
    reached = 0
    for at, tag in enumerate(tags):
        if tag.first > reached or tag.last >= lengths[0] or (at and tag.first < tags[at - 1].first):
            return
        reached = max(reached, tag.last + 1)
        # A document's first tag starts at 0, so no other place can be a border.
        if reached == lengths[0] and sum(other.first == 0 for other in tags[at + 1 :]) >= len(lengths) - 1:
            yield from ([tags[: at + 1], *rest] for rest in _shares(tags[at + 1 :], lengths[1:]))


def _doubt(tags: Sequence[Tag], runs: Sequence[Numbered[Packed]]) -> str:
    last, length = max(tags, key=lambda tag: tag.last), len(runs[0].members)
    if len(runs) > 1:
        return (
            f"it does not say which of {some([repr(run.stem) for run in runs], 'or')} each tag is for. "
            "Export each sprite to a sheet of its own, or export with Split Tags and the empty frames kept."
        )
    return (
        f"the tag {last.name!r} is frames {last.first} to {last.last}, and it is not plain which those are "
        f"among the sheet's {length}. Export every frame, the empty ones too; or export with Split Tags."
    )


def _full_name(tag: Tag, tags: Sequence[Tag]) -> Name:
    return *(other.name for other in tags if tag in _parts_of(other, tags)), tag.name


def _parts_of(tag: Tag, tags: Sequence[Tag]) -> list[Tag]:
    """The shorter tags inside this one, if between them they cover it."""
    inside = [
        t
        for t in tags
        if tag.first <= t.first and t.last <= tag.last and t.last - t.first < tag.last - tag.first
    ]
    reached = tag.first
    for part in sorted(inside, key=lambda part: part.first):
        reached = max(reached, part.last + 1) if part.first <= reached else reached
    return inside if reached > tag.last else []
