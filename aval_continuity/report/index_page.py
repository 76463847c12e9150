"""The index of a batch."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from aval_continuity.report.html import render_html
from aval_continuity.report.work import noun_of, spell_work
from aval_continuity.results import WORST_FIRST, Summary
from aval_continuity.results.work import Work

_KEY = {
    "error": "The project could not be checked.",
    "review": "A seam has a finding. Mend it, or look and approve it.",
    "cut-review": "No finding, but nobody has approved a cut. Numbers cannot vouch for a pose.",
    "approved": "A person accepted all that needed a look, as it looks now.",
    "pass": "No finding, and no cut.",
}


class Entry(NamedTuple):
    """One project. `changes` has phrases by kind, and it is `folded` if it is as a baseline has it."""

    path: str
    summary: Summary | None
    error: str | None
    link: str | None
    poster: str | None
    work: Sequence[Work]
    changes: dict[str, str]
    folded: bool

    @property
    def status(self) -> str:
        return self.summary.status if self.summary else "error"

    @property
    def seams(self) -> str:
        """`2 review, 13 cut-review, 10 pass`."""
        counts = msgspec.to_builtins(self.summary) or {}
        return ", ".join(f"{counts[status]} {status}" for status in WORST_FIRST if counts.get(status))

    @property
    def other_words(self) -> str:
        """For a search: its kinds of work by every name that the page has for them."""
        return " ".join(f"{work.kind} {noun_of(work.kind, 1)} {noun_of(work.kind)}" for work in self.work)


def render_index(headline: str, lines: Sequence[str], entries: Sequence[Entry]) -> str:
    """`entries` comes worst first."""
    statuses = Counter(entry.status for entry in entries)
    kinds = Counter(work.kind for entry in entries for work in entry.work)
    return render_html(
        "index.html",
        ("base.css", "index.css"),
        "index.js",
        headline=headline,
        lines=lines,
        key=_KEY,
        statuses=[(status, statuses[status]) for status in _KEY if statuses[status]],
        kinds=[(kind, noun_of(kind), number) for kind, number in kinds.most_common()],
        leading=[entry for entry in entries if not entry.folded],
        folded=[entry for entry in entries if entry.folded],
        pictured=any(entry.poster for entry in entries),
        spell_work=spell_work,
    )
