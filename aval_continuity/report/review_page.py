"""The review page of one project."""

import base64
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

import msgspec
import xxhash
from markupsafe import Markup
from msgspec import structs

from aval_continuity.project import Project
from aval_continuity.report.html import render_html
from aval_continuity.report.names import frames_crossed, seam_titles
from aval_continuity.report.page_graph import graph_of
from aval_continuity.report.page_groups import groups_of
from aval_continuity.report.page_standing import standing_of
from aval_continuity.report.stored_page import HeldUnit, before_of, take_within
from aval_continuity.results import WORST_FIRST, Report, SeamResult
from aval_continuity.results.approvals.standing import token
from aval_continuity.results.baseline.storage import Earlier
from aval_continuity.results.examination import Take, Thumbnails

_STYLES = ("base.css", "review.css", "list.css", "seam.css", "timeline.css", "dial.css", "try-it.css")


def render_page(
    project: Project,
    report: Report,
    thumbnails: Thumbnails,
    shown_path: str,
    compiled: str | None = None,
    earlier: Earlier | None = None,
    index: str | None = None,
    revision: int | None = None,
) -> str:
    """`shown_path` is how the page, and the command that it offers, name the project.

    `compiled` is the same for a bundle that it was held against. `index` links to a batch's index.
    A page that `review` serves has the `revision` of the check that it shows.
    """
    versions = ({} if project.encoding else {"Source": thumbnails.takes}) | thumbnails.encodings
    mended = list(_mended_inside(project, report, thumbnails, earlier))
    gone = {seam.id: seam for seam, _ in mended}
    titles, groups = seam_titles(report) | {name: name for name in gone}, groups_of(report, gone)
    before = None
    if earlier and earlier.report and earlier.page:
        before = before_of(earlier.page, earlier.report, report, gone.values(), len(thumbnails.pictures))

    def entry(seam: SeamResult, takes: Mapping[str, tuple[Take, ...]]) -> dict[str, Any]:
        baseline = before.takes.get(seam.id, {}) if before else {}
        extra = {"title": titles[seam.id], "token": token(seam), "versions": takes, "baseline": baseline}
        return {**msgspec.to_builtins(structs.replace(seam, signature=None)), **extra}

    by_id = {seam.id: seam for seam in report.seams}
    seams = [
        by_id[name] for name in dict.fromkeys(n for group in groups for n in group.seams) if name in by_id
    ]
    standing = standing_of(report)
    data = {
        "project": f"./{shown_path}" if shown_path.startswith("-") else shown_path,
        "compiled": compiled,
        "home": xxhash.xxh3_64_hexdigest(os.fsencode(project.path.absolute())),
        "revision": revision,
        "fps": float(project.frame_rate),
        "canvas": {"x": 0, "y": 0, "width": project.width, "height": project.height},
        "view": thumbnails.view,
        "baselineView": before and before.view,
        "groups": groups,
        "standing": standing,
        "seams": [entry(seam, {name: takes[seam.id] for name, takes in versions.items()}) for seam in seams],
        "mended": [entry(_as_mended(seam), {next(iter(versions)): (take,)}) for seam, take in mended],
        **graph_of(project, report, thumbnails),
    }
    pictures = [*map(base64.b64encode, thumbnails.pictures), *(before.pictures if before else ())]
    return render_html(
        "review.html",
        _STYLES,
        "main.js",
        is_served=revision is not None,
        served=revision is not None,
        path=shown_path,
        index=index,
        icon=f"data:image/webp;base64,{base64.b64encode(thumbnails.poster).decode()}",
        standing=standing,
        statuses=WORST_FIRST,
        where=_where_to_run(shown_path),
        groups=groups,
        titles=titles,
        versions=[(name, name) for name in versions],
        rows=[(seam, titles[seam.id], frames_crossed(seam)) for seam in seams],
        data=_embedded(data),
        pictures=Markup(b" ".join(pictures).decode()),  # base64 holds no markup
    )


def _mended_inside(
    project: Project, report: Report, thumbnails: Thumbnails, earlier: Earlier | None
) -> Iterator[tuple[SeamResult, Take]]:
    """The baseline's seams within units, which went with their faults, and what is there now."""
    if not (earlier and earlier.report and report.changes):
        return
    fixed = {name for problem in report.changes.fixed for name in problem.seams}
    fixed -= {seam.id for seam in report.seams}
    units = {name: HeldUnit(unit.loops, thumbnails.units[name]) for name, unit in project.units.items()}
    for seam in earlier.report.seams:
        if seam.id in fixed and re.fullmatch(r"[\w.-]+:inside@[0-9]{1,7}", seam.id):
            yield from ((seam, take) for take in take_within(seam, units))


def _as_mended(seam: SeamResult) -> SeamResult:
    return structs.replace(seam, status="pass", findings=(), approval=None, encodings=())


def _where_to_run(shown_path: str) -> str:
    path = PurePath(shown_path)
    if path.is_absolute():
        return "Run it in any folder, on the machine that made this page."
    if not path.parts or ".." in path.parts:
        return "Run it in the folder where this page was made."
    return f"Run it in the folder where this page was made: the one that holds {path.parts[0]}."


def _embedded(data: object) -> Markup:
    """JSON that is safe inside a script element, where only `<` can start anything."""
    return Markup(msgspec.json.encode(data).decode().replace("<", "\\u003c"))
