"""Compiled files, once they are known to be whole."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aval_continuity.errors import UsageError
from aval_continuity.project.compiled.container import Chunk, damaged, opened
from aval_continuity.project.compiled.manifest import Codec, Rendition
from aval_continuity.words import listing


@dataclass(frozen=True)
class Track:
    """One unit in one encoding. `chunks` are in decoding order."""

    chunks: tuple[Chunk, ...]
    sha256: str


@dataclass(frozen=True)
class Encoding:
    """One rendition in one codec. `tracks` is by unit, and `crf` is known only from `build.json`."""

    file: Path
    codec: Codec
    rendition: Rendition
    tracks: Mapping[str, Track] = field(repr=False)
    crf: int | None = None

    @property
    def name(self) -> str:
        return f"{self.codec}/{self.rendition.id}"

    def packets(self, unit: str) -> Iterator[bytes]:
        with opened(self.file) as stream:
            for chunk in self.tracks[unit].chunks:
                stream.seek(chunk.offset)
                yield stream.read(chunk.length)

    def verify(self, unit: str) -> None:
        digest = hashlib.sha256()
        for packet in self.packets(unit):
            digest.update(packet)
        if digest.hexdigest() != self.tracks[unit].sha256:
            raise damaged(self.file, f"unit {unit} of rendition {self.rendition.id} fails its SHA-256")


@dataclass(frozen=True)
class Bundle:
    """A folder of `.avl` files, or one alone. `encodings` come in the order that a browser tries them.

    `document` is the graph that they share, as a project file would have it. `files` is all that was read.
    """

    path: Path
    files: tuple[Path, ...]
    encodings: tuple[Encoding, ...]
    document: Mapping[str, Any] = field(repr=False)
    notes: tuple[str, ...]

    @property
    def is_folder(self) -> bool:
        return self.path not in self.files

    def find(self, name: str) -> Encoding:
        """By `CODEC/RENDITION`, or by a codec, which stands for its first rendition."""
        for encoding in self.encodings:
            if name in (encoding.name, encoding.codec):
                return encoding
        names = listing([encoding.name for encoding in self.encodings])
        raise UsageError(f"{self.path} has no encoding {name!r}; it has {names}")
