"""`fix`, for a terminal."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from aval_continuity.remedies.deeds import numbered
from aval_continuity.report.names import headline
from aval_continuity.report.shell import shell_word
from aval_continuity.report.text import explain, heading, join_sections, paragraph
from aval_continuity.results import Report
from aval_continuity.results.fixes import ChangedUnit, Fixes, Offer
from aval_continuity.words import count, listing

_BLENDABLE = "mismatch", "skip", "pulse", "jump"


def render_fixes(fixes: Fixes, width: int | None = None, *, blended: bool) -> str:
    def section(title: str, sentences: Iterable[str | None]) -> list[str]:
        lines = [paragraph(sentence, 2, width, 2) for sentence in sentences if sentence]
        return [heading(title), *lines] if lines else []

    changes = fixes.changes
    sections = [
        section(count(len(changes), "change"), (f"{c.code}: {c.done}" for c in changes))
        or [heading("No seam was changed" if fixes.prepared else "Nothing was changed")],
        section("So that it compiles", fixes.prepared),
        section("Frames", map(frames_changed, fixes.units)),
        section("Invented, so look at these", (change.invented for change in changes)),
        section("Cropped", (change.cropped for change in changes)),
        section("Offered, and not done", offered(fixes.offers)),
        section(
            "Tried, and not kept",
            (f"{r.code}{f' in {r.unit}' if r.unit else ''}: {r.reason}." for r in fixes.refused),
        ),
        [heading(f"Now: {headline(fixes.report)}")],
        *(list(explain(problem, problem.seams, width)) for problem in fixes.report.problems),
        section("Notes", [*fixes.report.notes, None if blended else _of_blending(fixes.report)]),
    ]
    return join_sections(sections)


def _of_blending(report: Report) -> str | None:
    """A cut is never blended, and nor is a step inside a unit."""
    seams = (s for s in report.seams if s.status == "review" and not s.cut and s.kind != "inside")
    left = sum(all(finding.code in _BLENDABLE for finding in seam.findings) for seam in seams)
    return f"--blend 6 may close {count(left, 'seam')} of these, with frames that it makes." if left else None


def frames_changed(unit: ChangedUnit) -> str:
    """Every frame that is not the one that it was, but for those that only a cut before them renumbers."""
    kept = sorted(origin for origin in unit.origins if origin is not None)
    olds = [(frame, origin) for frame, origin in enumerate(unit.origins) if origin is not None]
    lists = {
        "repainted {}": unit.repainted,
        "added {}": [
            n for n, origin in enumerate(unit.origins) if origin is None and n not in unit.repainted
        ],
        "changed the order of {}": [
            frame for (frame, origin), usual in zip(olds, kept, strict=True) if origin != usual
        ],
        "dropped its old {}": unit.dropped,
    }
    said = "; ".join(words.format(numbered(frames)) for words, frames in lists.items() if frames)
    return f"{unit.unit}: {said or 'as they were'}." + (f" It is now {unit.media}." if unit.media else "")


def offered(offers: Iterable[Offer]) -> Iterator[str]:
    """One set of changes may mend several problems, and any of their ids takes it."""
    shared: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for offer in offers:
        shared[" ".join(change.done for change in offer.changes), offer.doubt][offer.problem] = None
    for (done, doubt), (problem, *others) in shared.items():
        also = f" That is also for {listing(others)}." if others else ""
        yield f"With --accept {shell_word(problem)}: {done}{also} It is not certain, since {doubt}."
