"""The loops of a sheet that has JSON: from its tags, its animations, or its sprites' names."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import NamedTuple

from aval_continuity.art.atlas_file import Atlas, Tag, file_beside, read_atlas
from aval_continuity.art.loop import Loop, Name
from aval_continuity.art.options import Options
from aval_continuity.art.sprites import Canvas, Packed, Texture
from aval_continuity.art.tags import tagged
from aval_continuity.errors import MediaError
from aval_continuity.media.numbering import Numbered, sequences
from aval_continuity.project import limits
from aval_continuity.words import some

_EXTENSION = re.compile(r"\.(png|gif|jpe?g|webp|bmp|tga|tiff?|psd|svg|ase|aseprite)$", re.IGNORECASE)


class Run(NamedTuple):
    """`once` and `returns` are as in a `Loop`."""

    name: Name
    sprites: list[Packed]
    once: bool = False
    returns: bool = False


class PackedSheet:
    """The JSON at `path`, with any more that it names as pages of the same pack. `files` has all they use."""

    def __init__(self, path: Path, atlas: Atlas) -> None:
        self.path, self._tags, self._in_order = path, atlas.meta.tags, atlas.in_order
        self.files: list[Path] = []
        self._sprites: list[Packed] = []
        self._animations: dict[str, list[str]] = {}
        self._add(path, atlas)
        for other in dict.fromkeys(file_beside(path, name) for name in atlas.meta.related_multi_packs):
            if more := read_atlas(other):
                self._add(other, more)
        if not self._sprites:
            raise MediaError(path, "it lists no frames.")
        if len(self._tags) > limits.UNITS:
            raise MediaError(path, f"it is over the limit of {limits.UNITS} tags. Export fewer.")

    def _add(self, path: Path, atlas: Atlas) -> None:
        self.files.append(path)
        self._animations |= atlas.animations
        for page in atlas.textures:
            texture = Texture(file_beside(path, page.image), page.size, path)
            self.files.append(texture.path)
            self._sprites += [Packed(sprite, texture) for sprite in page.frames]

    def loops(self, name: Name, options: Options, notes: list[str]) -> list[Loop]:
        if self._tags:
            runs = [run for run in self._tagged(notes) if options.wants((*name, *run.name))]
        else:
            runs = list(self._animated(name, options) if self._animations else self._named(name, options))
            if any(len(run.sprites) > 1 for run in runs) and not options.only:
                runs = [run for run in runs if len(run.sprites) > 1]
        if not runs:
            return []
        used = {id(packed) for run in runs for packed in run.sprites}
        spare = [packed.sprite.filename for packed in self._sprites if id(packed) not in used]
        if spare and not options.only:
            notes.append(f"Left out of {self.path.name}, as in no loop: {some(spare)}.")
        canvas = Canvas([packed for packed in self._sprites if id(packed) in used])
        if canvas.by_pivots:
            notes.append(f"The frames of {self.path.name} differ in size, so their pivots were lined up.")
        return [
            Loop(
                (*name, *own),
                f"{self.path} {'/'.join(own)}".rstrip(),
                "atlas",
                canvas.size,
                partial(map, canvas.restored, run),
                len(run),
                self._durations(run),
                once=once,
                returns=returns,
            )
            for own, run, once, returns in runs
        ]

    def _durations(self, run: Sequence[Packed]) -> tuple[Fraction, ...]:
        stated = [Fraction(str(ms)) / 1000 for packed in run if (ms := packed.sprite.duration)]
        if stated and len(stated) < len(run):
            untimed = next(packed.sprite.filename for packed in run if not packed.sprite.duration)
            raise MediaError(self.path, f"the frame {untimed!r} has no duration, though others do.")
        return tuple(stated)

    def _sequences(self) -> list[Numbered[Packed]]:
        return sequences((_EXTENSION.sub("", packed.sprite.filename), packed) for packed in self._sprites)

    def _named(self, name: Name, options: Options) -> Iterator[Run]:
        if len({packed.sprite.filename for packed in self._sprites}) == 1:
            yield from [Run((), self._sprites)] * options.wants(name)
            return
        for sequence in self._sequences():
            own = tuple(filter(None, sequence.stem.split("/")))
            if options.wants((*name, *own)):
                yield Run(own, sequence.items(self.path))

    def _animated(self, name: Name, options: Options) -> Iterator[Run]:
        by_name = {packed.sprite.filename: packed for packed in self._sprites}
        for title, frames in self._animations.items():
            own = tuple(title.split("/"))
            if frames and options.wants((*name, *own)):
                if lost := [frame for frame in frames if frame not in by_name]:
                    raise MediaError(
                        self.path, f"{title!r} plays {lost[0]!r}, which is not among the frames."
                    )
                yield Run(own, [by_name[frame] for frame in frames])

    def _tagged(self, notes: list[str]) -> list[Run]:
        found = tagged(self.path, self._tags, self._sprites, self._sequences(), in_order=self._in_order)
        used = {part for name, _, _ in found for part in name}
        if absent := [tag.name for tag in self._tags if tag.name not in used]:
            notes.append(f"Listed as tags in {self.path.name}, but not exported: {some(absent)}.")
        # A tag that others divide into facings says of each whether it loops.
        finite = {tag.name for tag in self._tags if tag.repeat} - {
            tag.name for tag in self._tags if not tag.repeat
        }
        return [
            Run(name, _played(frames, tag), bool(tag.repeat or finite & {*name[:-1]}), _is_pingpong(tag))
            for name, tag, frames in found
        ]


def _is_pingpong(tag: Tag) -> bool:
    return tag.direction.lower().startswith("pingpong")


def _played(frames: list[Packed], tag: Tag) -> list[Packed]:
    """One cycle, or all of its repeats. Ping-pong shows each end once, and counts each way as a repeat."""
    way = frames[::-1] if tag.direction.lower().endswith("reverse") else frames
    if not _is_pingpong(tag) or len(way) < 2:
        return way * max(tag.repeat, 1)
    cycle = way + way[-2:0:-1]
    return (cycle * (tag.repeat // 2 + 1))[: tag.repeat * (len(way) - 1) + 1] if tag.repeat else cycle
