"""The review page of one project."""

import base64
from pathlib import PurePath

import msgspec
from markupsafe import Markup

from aval_continuity.project import Project
from aval_continuity.report.changes import changes_headline
from aval_continuity.report.html import render_html
from aval_continuity.report.names import frames_crossed, seam_titles, tally_line
from aval_continuity.report.page_graph import graph_of
from aval_continuity.report.page_groups import first_seam, groups_of
from aval_continuity.report.stored_page import before_of
from aval_continuity.report.work import spell_work
from aval_continuity.results import WORST_FIRST, Report
from aval_continuity.results.approvals.standing import token
from aval_continuity.results.baseline.storage import Earlier
from aval_continuity.results.examination import Thumbnails
from aval_continuity.results.work import work_of
from aval_continuity.words import count

_STYLES = ("base.css", "review.css", "list.css", "seam.css", "timeline.css", "dial.css")
_SCRIPTS = (
    *("dom.js", "search.js", "controls.js", "data.js", "pictures.js", "retouch.js", "reel.js"),
    *("compare.js", "plot.js", "viewer.js", "reading.js", "timeline.js", "turn.js", "dial-face.js"),
    *("dial.js", "ticks.js", "approve.js", "list.js", "route.js", "keys.js", "main.js"),
)


def render_page(
    project: Project,
    report: Report,
    thumbnails: Thumbnails,
    shown_path: str,
    compiled: str | None = None,
    earlier: Earlier | None = None,
    index: str | None = None,
) -> str:
    """`shown_path` is how the page, and the command that it offers, name the project.

    `compiled` is the same for a bundle that it was held against. `index` links to a batch's index.
    """
    titles, groups, by_id = seam_titles(report), groups_of(report), {seam.id: seam for seam in report.seams}
    seams = [by_id[name] for name in dict.fromkeys(name for group in groups for name in group.seams)]
    argument = f"./{shown_path}" if shown_path.startswith("-") else shown_path
    versions = ({} if project.encoding else {"Source": thumbnails.takes}) | thumbnails.encodings
    before = None
    if earlier and earlier.report and earlier.page:
        before = before_of(earlier.page, earlier.report, report, len(thumbnails.pictures))
    data = {
        "project": argument,
        "compiled": compiled,
        "fps": float(project.frame_rate),
        "view": thumbnails.view,
        "baselineView": before and before.view,
        "groups": groups,
        "seams": [
            msgspec.to_builtins(msgspec.structs.replace(seam, signature=None))
            | {
                "title": titles[seam.id],
                "token": token(seam),
                "versions": {name: takes[seam.id] for name, takes in versions.items()},
                "baseline": before.takes.get(seam.id, {}) if before else {},
            }
            for seam in seams
        ],
        **graph_of(project, report, thumbnails),
    }
    pictures = [*map(base64.b64encode, thumbnails.pictures), *(before.pictures if before else ())]
    return render_html(
        "review.html",
        _STYLES,
        _SCRIPTS,
        path=shown_path,
        index=index,
        icon=f"data:image/webp;base64,{base64.b64encode(thumbnails.poster).decode()}",
        headline=changes_headline(report.changes) if report.changes else _headline(report),
        tally=tally_line(report.summary),
        work=[(work, spell_work(work), first_seam(work, groups, seams)) for work in work_of(report)],
        statuses=[(status, sum(seam.status == status for seam in seams)) for status in WORST_FIRST],
        where=_where_to_run(shown_path),
        report=report,
        groups=groups,
        titles=titles,
        versions=[(name, name) for name in versions],
        rows=[(seam, titles[seam.id], frames_crossed(seam)) for seam in seams],
        data=_embedded(data),
        pictures=Markup(b" ".join(pictures).decode()),  # base64 holds no markup
    )


def _headline(report: Report) -> str:
    problems, cuts = len(report.problems), report.summary.cut_review
    line = f"{count(problems, 'problem')} to fix" if problems else "Nothing to fix"
    return line + f"; {count(cuts, 'cut')} to look at" * bool(cuts)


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
