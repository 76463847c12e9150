"""The loops of a sheet that has JSON: from its tags, its animations, or its sprites' names."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path

from aval_continuity.art.atlas_file import Atlas, Tag, file_beside, read_atlas
from aval_continuity.art.loop import Loop, Name
from aval_continuity.art.names import words
from aval_continuity.art.options import Options
from aval_continuity.art.sprites import Canvas, Packed, Texture
from aval_continuity.errors import MediaError
from aval_continuity.media.numbering import Numbered, sequences
from aval_continuity.project import limits
from aval_continuity.words import some

Run = tuple[Name, list[Packed]]

_EXTENSION = re.compile(r"\.(png|gif|jpe?g|webp|bmp|tga|tiff?|psd|svg|ase|aseprite)$", re.IGNORECASE)


class PackedSheet:
    """The JSON at `path`, with any more that it names as pages of the same pack. `files` has all they use."""

    def __init__(self, path: Path, atlas: Atlas) -> None:
        self.path, self._tags = path, atlas.meta.tags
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
            runs = [run for run in self._tagged() if options.wants((*name, *run[0]))]
        else:
            runs = list(self._animated(name, options) if self._animations else self._named(name, options))
            if any(len(run) > 1 for _, run in runs) and not options.only:
                runs = [run for run in runs if len(run[1]) > 1]
        if not runs:
            return []
        used = {id(packed) for _, run in runs for packed in run}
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
            )
            for own, run in runs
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
            yield from [((), self._sprites)] * options.wants(name)
            return
        for sequence in self._sequences():
            own = tuple(filter(None, sequence.stem.split("/")))
            if options.wants((*name, *own)):
                yield own, sequence.items(self.path)

    def _animated(self, name: Name, options: Options) -> Iterator[Run]:
        by_name = {packed.sprite.filename: packed for packed in self._sprites}
        for title, frames in self._animations.items():
            own = tuple(title.split("/"))
            if frames and options.wants((*name, *own)):
                if lost := [frame for frame in frames if frame not in by_name]:
                    raise MediaError(
                        self.path, f"{title!r} plays {lost[0]!r}, which is not among the frames."
                    )
                yield own, [by_name[frame] for frame in frames]

    def _tagged(self) -> Iterator[Run]:
        """A tag that others divide up, as `n`, `e`, `s` and `w` divide `walk`, is part of their names."""
        found = self._sequences()
        timeline = self._timeline(found)
        parts = {tag: _parts_of(tag, self._tags) for tag in self._tags}
        for tag in self._tags:
            if not parts[tag]:
                outer = [other.name for other in self._tags if tag in parts[other]]
                frames = _named_after(tag, found) or timeline[tag.first : tag.last + 1]
                if not frames or len(frames) != tag.last + 1 - tag.first:
                    raise MediaError(
                        self.path,
                        f"the tag {tag.name!r} is frames {tag.first} to {tag.last}, but the sheet has "
                        f"{len(timeline)}. Export every frame, the empty ones too.",
                    )
                yield (*outer, tag.name), _played(frames, tag)

    def _timeline(self, found: Sequence[Numbered[Packed]]) -> list[Packed]:
        """What the tags count. Not every tool keeps the order of a hash's keys, so their numbers rule."""
        if len(found) == 1 and found[0].members[0].number is not None:
            return found[0].items(self.path)
        reach = max(tag.last for tag in self._tags)
        layered = len(found) > 1 and all(len(sequence.members) > max(reach, 1) for sequence in found)
        if layered and not all(_named_after(tag, found) for tag in self._tags):
            raise MediaError(
                self.path,
                f"its tags could be for {some([sequence.stem for sequence in found], 'or')}. "
                "Export one sprite, without splitting its layers.",
            )
        return self._sprites


def _named_after(tag: Tag, found: Sequence[Numbered[Packed]]) -> list[Packed]:
    """The tag's frames, if they carry its name, as they do when tags are split."""
    ending = words(tag.name)
    matches = [
        [member.item for member in sequence.members]
        for sequence in found
        if words(sequence.stem)[-len(ending) :] == ending
        and len(sequence.members) == tag.last + 1 - tag.first
    ]
    return matches[0] if len(matches) == 1 else []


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


def _played(frames: list[Packed], tag: Tag) -> list[Packed]:
    """One cycle. Ping-pong shows each end once."""
    way = frames[::-1] if tag.direction.lower().endswith("reverse") else frames
    return way + way[-2:0:-1] if tag.direction.lower().startswith("pingpong") else way
