"""Load compiled files: as a project in their own right, or beside the project that they were made from."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from aval_continuity.errors import StaleBundleError, UsageError
from aval_continuity.project.compiled import build_report
from aval_continuity.project.compiled.as_built import delivery_notes, with_crfs
from aval_continuity.project.compiled.asset import read_asset
from aval_continuity.project.compiled.bundle import Bundle, Encoding
from aval_continuity.project.compiled.graph import differences
from aval_continuity.project.compiled.manifest import CODECS
from aval_continuity.project.document import assets_in, is_compiled, refuse
from aval_continuity.project.load import ProjectLike, as_project, parse_project
from aval_continuity.project.model import Project


def load_playable(path: ProjectLike = ".", compiled: str | os.PathLike[str] | None = None) -> Project:
    """A project, a bundle or an `.avl` file; or a project, together with the bundle that it `compiled` to.

    Decodes nothing. Raises `ProjectError`, or `StaleBundleError` if the two have different graphs.
    """
    if isinstance(path, Project) or not is_compiled(Path(path)):
        project = as_project(path)
    else:
        project = load_bundle(Path(path))
    if compiled is None:
        return project
    if project.encoding:
        raise UsageError(f"{project.path} is compiled already. Give its project, or leave out --compiled.")
    built = load_bundle(Path(compiled))
    assert built.bundle
    if found := list(differences(project, built, ("the project", "the bundle"))):
        raise StaleBundleError(built.path, project.path, found)
    notes = *project.notes, *built.bundle.notes, *delivery_notes(project, built)
    return replace(project, bundle=built.bundle, notes=notes)


def load_bundle(path: Path) -> Project:
    """A folder of `.avl` files, or one file. It plays the encoding that a browser would try first."""
    is_folder = os.path.isdir(path)  # noqa: PTH112 - never raises
    files = assets_in(path) if is_folder else [path]
    if not files:
        raise refuse(path, "this folder has no .avl file. Give all of the folder that avl compile wrote.")
    if len(files) > len(CODECS):
        raise _no_bundle(path, f"it has {len(files)} .avl files, and a bundle has one for each codec")
    assets = sorted(map(read_asset, files), key=lambda asset: CODECS.index(asset.encodings[0].codec))
    first, *others = (_graph(asset.file, asset.document) for asset in assets)
    for earlier, asset, other in zip(assets, assets[1:], others, strict=False):
        if (codec := asset.encodings[0].codec) == earlier.encodings[0].codec:
            raise _no_bundle(path, f"{earlier.file.name} and {asset.file.name} are both {codec}")
        if found := next(differences(first, other, (first.path.name, other.path.name)), None):
            raise _no_bundle(path, found)
    encodings, notes = with_crfs(files[0].parent, assets, whole=is_folder)
    report = files[0].with_name(build_report.NAME)
    files += [report] * os.path.isfile(report)  # noqa: PTH113 - never raises
    bundle = Bundle(path, tuple(files), tuple(encodings), assets[0].document, tuple(notes))
    return replace(first, path=path, bundle=bundle, encoding=encodings[0], notes=(*first.notes, *notes))


def as_encoded(project: Project, encoding: Encoding) -> Project:
    """What plays from one encoding of the project's bundle, with the project's own rings and order."""
    assert project.bundle
    if project.encoding:
        return replace(project, encoding=encoding)
    document = dict(project.bundle.document)
    document["units"] = _in_order(document["units"], project.units)
    document["edges"] = _in_order(document["edges"], (edge.id for edge in project.edges))
    document["rings"] = [
        {"id": ring.id, "states": ring.states, "cyclic": ring.cyclic, "turn": {"mode": "cut"}}
        for ring in project.rings
    ]
    return replace(_graph(project.bundle.path, document), bundle=project.bundle, encoding=encoding)


def _graph(path: Path, document: Mapping[str, Any]) -> Project:
    return parse_project(path, json.dumps(document).encode(), compiled=True)


def _in_order(entries: list[dict[str, Any]], ids: Iterable[str]) -> list[dict[str, Any]]:
    by_id = {entry["id"]: entry for entry in entries}
    return [by_id[name] for name in ids]


def _no_bundle(folder: Path, reason: str) -> Exception:
    return refuse(folder, f"not one bundle: {reason}. Compile it again, or check each file alone.")
