"""From a path to parsed JSON."""

import json
import os
from collections import Counter
from pathlib import Path
from typing import Any

from aval_continuity.errors import ProjectError, ProjectIssue
from aval_continuity.project import limits
from aval_continuity.project.compiled.build_report import build_report_in
from aval_continuity.project.issues import Issues, JsonPath
from aval_continuity.project.magic import AVL_SIGNATURE, LFS_ADVICE, LFS_SIGNATURE, media_kind

DEFAULT_NAME = "motion.json"
ASSET_SUFFIX = ".avl"


def refuse(file: Path, message: str) -> ProjectError:
    return ProjectError(file, [ProjectIssue("", message)])


def case_hint(missing: Path) -> str:
    """A sentence naming a file that differs from `missing` only in letter case, if there is one."""
    for path in (missing, *missing.parents):
        try:
            names = sorted(entry.name for entry in os.scandir(path.parent))
        except OSError:
            continue
        twins = [name for name in names if name.lower() == path.name.lower() and name != path.name]
        return f" There is a {twins[0]!r}, whose letter case differs: rename it." if twins else ""
    return ""


def assets_in(folder: Path) -> list[Path]:
    """Its `.avl` files. Hidden ones are left out, since macOS puts a `._` file beside each that it copies."""
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() == ASSET_SUFFIX)


def is_compiled(path: Path) -> bool:
    """Whether this is an `.avl` file, or a folder that has no project and has some, or lists some."""
    try:
        if path.is_dir():
            return not os.path.lexists(path / DEFAULT_NAME) and bool(assets_in(path) or build_report_in(path))
        if path.suffix.lower() == ASSET_SUFFIX:
            return True
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            return stream.read(len(AVL_SIGNATURE)) == AVL_SIGNATURE
    except OSError:
        return False  # reading it as a project will say why


def read_project_file(path: Path) -> tuple[Path, bytes]:
    """The project file at `path`, or in the folder `path`, and its content."""
    if is_compiled(path):
        raise refuse(path, "this is compiled, and has no source to work on. Give the project that made it.")
    file = path
    try:
        if path.is_dir():
            file = path / DEFAULT_NAME
        if file.is_symlink() and not file.exists():
            raise refuse(file, "this link leads nowhere. Mount what it points to, or remove it.")
        if not file.is_file():
            advice = f"Give a project file, or a folder that holds {DEFAULT_NAME}."
            raise refuse(file, f"no such project file.{case_hint(file)} {advice}")
        with file.open("rb") as stream:
            content = stream.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise refuse(file, f"cannot read it: {error.strerror}") from error
    if kind := media_kind(content):
        advice = f"Give the {DEFAULT_NAME} that lists it among its sources, or that file's folder."
        raise refuse(file, f"this is {kind}, not a project file. {advice}")
    if len(content) > limits.FILE_BYTES:
        raise refuse(file, f"over the limit of {limits.FILE_BYTES >> 20} MB. Is this the project file?")
    return file, content


class _Object(dict[str, Any]):
    """A JSON object that remembers the keys written more than once."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.repeated = [key for key, uses in Counter(key for key, _ in pairs).items() if uses > 1]


def parse_json(content: bytes, issues: Issues) -> dict[str, Any]:
    if content.startswith(LFS_SIGNATURE):
        raise refuse(issues.file, LFS_ADVICE)
    try:
        data = json.loads(content, object_pairs_hook=_Object)
        _report_repeats(data, (), issues)
    except json.JSONDecodeError as error:
        found = error.doc[error.pos : error.pos + 20].partition("\n")[0].rstrip()
        message = f"not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}"
        message += f", but found {found!r}" if found else ""
        raise refuse(issues.file, message) from error
    except UnicodeDecodeError as error:
        raise refuse(issues.file, f"not UTF-8 text (byte {error.start}). Save it as UTF-8 JSON.") from error
    except (RecursionError, ValueError) as error:
        raise refuse(issues.file, "its JSON is nested too deeply, or a number is too long") from error
    if not isinstance(data, dict):
        raise refuse(issues.file, "a project is a JSON object, with keys such as 'canvas' and 'units'")
    return data


def _report_repeats(value: Any, path: JsonPath, issues: Issues) -> None:
    if isinstance(value, _Object):
        for key in value.repeated:
            issues.add((*path, key), f"the key {key!r} is written twice; keep one")
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            _report_repeats(item, (*path, step), issues)
