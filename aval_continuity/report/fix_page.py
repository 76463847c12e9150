"""A page on which all that `fix` changed plays before and after."""

import base64
from collections.abc import Sequence

from aval_continuity.report.fixes_text import frames_changed, offered
from aval_continuity.report.html import render_html
from aval_continuity.report.names import headline
from aval_continuity.results.fixes import Comparison, Fixes
from aval_continuity.words import count, printable


def render_fix_page(name: str, fixes: Fixes, shown: Sequence[Comparison], rate: float) -> str:
    return render_html(
        "fix.html",
        ("base.css", "fix.css"),
        "fix.js",
        title=printable(name),
        headline=f"{count(len(fixes.changes), 'change')}. Now: {headline(fixes.report)}",
        changes=fixes.changes,
        offers=list(offered(fixes.offers)),
        frames={unit.unit: frames_changed(unit) for unit in fixes.units},
        seams={seam.id: seam for seam in fixes.report.seams},
        shown=[(each, base64.b64encode(each.video).decode()) for each in shown],
        data={
            "rate": rate,
            "names": [{"before": c.before, "after": c.after, "marked": c.marked} for c in shown],
        },
    )
