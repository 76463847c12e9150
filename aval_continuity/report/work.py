"""Work, in words."""

from collections.abc import Iterable

from aval_continuity.results.work import CUT, LAPSED, PORTAL, Work
from aval_continuity.words import listing

# For one and for several. Any other code is a noun that takes an s.
_NOUNS = {
    PORTAL: ("wrong portal", "wrong portals"),
    CUT: ("cut to approve", "cuts to approve"),
    LAPSED: ("approval lapsed", "approvals lapsed"),
    "colour": ("colour jump", "colour jumps"),
    "glitch": ("glitch", "glitches"),
    "mismatch": ("mismatch", "mismatches"),
    "order": ("ring out of order", "rings out of order"),
    "phase": ("loop out of phase", "loops out of phase"),
    "scale": ("scale jump", "scale jumps"),
}


def noun_of(kind: str, number: int = 2) -> str:
    return _NOUNS.get(kind, (kind, f"{kind}s"))[number != 1]


def spell_work(work: Work) -> str:
    """`8 stalls`."""
    return f"{work.count} {noun_of(work.kind, work.count)}"


def work_line(work: Iterable[Work]) -> str:
    """`8 stalls and 16 cuts to approve`."""
    return listing([spell_work(item) for item in work])
