"""`build.json`, which lists a bundle's files and says how each was encoded. A bundle need not have one."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import msgspec

from aval_continuity.project.compiled.asset import Asset
from aval_continuity.project.compiled.bundle import Encoding
from aval_continuity.project.compiled.container import opened
from aval_continuity.project.compiled.manifest import Codec
from aval_continuity.project.document import refuse
from aval_continuity.words import listing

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


class _Report(msgspec.Struct):
    assets: list[_Asset]
    encodings: list[_Encoding]


def with_crfs(file: Path, assets: Sequence[Asset], *, whole: bool) -> tuple[list[Encoding], list[str]]:
    """The encodings of `assets`, and notes. With `whole`, a missing file raises `ProjectError`."""
    plain = [encoding for asset in assets for encoding in asset.encodings]
    if not os.path.isfile(file):  # noqa: PTH113 - never raises
        return plain, []
    try:
        with file.open("rb") as stream:
            report = msgspec.json.decode(stream.read(_MOST_BYTES), type=_Report)
    except (OSError, msgspec.DecodeError, ValueError, RecursionError):
        return plain, [f"{NAME} cannot be read, so no crf is known"]
    present = {(asset.file.name, asset.encodings[0].codec) for asset in assets}
    if whole and (missing := [a.path for a in report.assets if (a.path, a.codec) not in present]):
        lacking = f"{NAME} lists {listing([repr(name) for name in missing])}, which it lacks"
        raise refuse(file.parent, f"{lacking}. Copy all of the bundle, or compile it again.")
    digests = {asset.codec: asset.sha256 for asset in report.assets}
    crfs = {(e.codec, rendition.id): rendition.crf for e in report.encodings for rendition in e.renditions}
    encodings, notes = [], []
    for asset in assets:
        codec = asset.encodings[0].codec
        if digests.get(codec) == _sha256(asset.file):
            encodings += [replace(e, crf=crfs.get((codec, e.rendition.id))) for e in asset.encodings]
        else:
            encodings += asset.encodings
            notes.append(f"the {codec} file is not the one that {NAME} lists, so its crf is not known")
    return encodings, notes


def _sha256(file: Path) -> str:
    with opened(file) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
