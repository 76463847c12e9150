"""Hold a bundle's files against what its build lists, and against what its project asks for."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from aval_continuity.project.bindings import bindings_of
from aval_continuity.project.compiled.asset import Asset
from aval_continuity.project.compiled.build_report import NAME, Encodings, build_report_in
from aval_continuity.project.compiled.bundle import Encoding
from aval_continuity.project.compiled.container import opened
from aval_continuity.project.document import refuse
from aval_continuity.project.model import Project
from aval_continuity.words import listing, some


def with_crfs(folder: Path, assets: Sequence[Asset], *, whole: bool) -> tuple[list[Encoding], list[str]]:
    """The encodings of `assets`, and notes. With `whole`, a missing file raises `ProjectError`."""
    if not (report := build_report_in(folder)):
        unread = f"{NAME} cannot be read, so no crf is known" + ", nor whether a file is missing" * whole
        return [e for asset in assets for e in asset.encodings], [unread] * os.path.lexists(folder / NAME)
    present = {(asset.file.name, asset.encodings[0].codec) for asset in assets}
    if whole and (missing := [a.path for a in report.assets if (a.path, a.codec) not in present]):
        lacking = f"{NAME} lists {listing([repr(name) for name in missing])}, which it lacks"
        raise refuse(folder, f"{lacking}. Copy all of the bundle, or compile it again.")
    digests, crfs = {asset.codec: asset.sha256 for asset in report.assets}, report.crfs()
    encodings, notes = [], []
    for asset in assets:
        codec = asset.encodings[0].codec
        if digests.get(codec) == _sha256(asset.file):
            encodings += [replace(e, crf=crfs.get(e.name)) for e in asset.encodings]
        else:
            encodings += asset.encodings
            notes.append(f"the {codec} file is not the one that {NAME} lists, so its crf is not known")
    return encodings, notes


def delivery_notes(project: Project, built: Project) -> Iterator[str]:
    """Where a bundle is behind its project in what changes no seam's frames."""
    assert built.bundle
    has, asked = {encoding.name: encoding.crf for encoding in built.bundle.encodings}, {}
    with suppress(msgspec.ValidationError):  # what AVAL would refuse has a note of its own
        asked = msgspec.convert(json.loads(project.content), Encodings).crfs()
    if built.bundle.is_folder and (lacking := [name for name in asked if name not in has]):
        yield f"the bundle lacks {some(lacking)}, which the project asks for, so that was not checked"
    for name, crf in asked.items():
        if has.get(name) not in (None, crf):
            yield f"{name} was compiled at crf {has[name]}, and the project now has {crf}; compile it again"
    if bindings_of(project) != bindings_of(built):
        yield "the bundle has other bindings than the project; compile it again"


def _sha256(file: Path) -> str:
    with opened(file) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
