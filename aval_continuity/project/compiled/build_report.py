"""`build.json`, which lists a bundle's files and says how each was encoded. A bundle need not have one."""

import json
import os
from pathlib import Path
from typing import Annotated

import msgspec

from aval_continuity.project.compiled.manifest import Codec

NAME = "build.json"
_MOST_BYTES = 32 << 20


class _Asset(msgspec.Struct):
    codec: Codec
    path: str
    sha256: str


class _Rendition(msgspec.Struct):
    id: str
    crf: int


class _Encoding(msgspec.Struct):
    codec: Codec
    renditions: list[_Rendition]


class Encodings(msgspec.Struct):
    """A project file spells these in the same way."""

    encodings: list[_Encoding]

    def crfs(self) -> dict[str, int]:
        """By `CODEC/RENDITION`."""
        return {f"{e.codec}/{each.id}": each.crf for e in self.encodings for each in e.renditions}


class BuildReport(Encodings):
    assets: Annotated[list[_Asset], msgspec.Meta(min_length=1)]


def build_report_in(folder: Path) -> BuildReport | None:
    """None if there is none, or if it is damaged or another program's."""
    if not os.path.isfile(file := folder / NAME):  # noqa: PTH113 - never raises
        return None
    try:
        with file.open("rb") as stream:
            return msgspec.convert(json.loads(stream.read(_MOST_BYTES)), BuildReport)
    except (OSError, msgspec.DecodeError, ValueError, RecursionError):
        return None
