"""Judge every step of one unit: its loop seam, if it has one, and all that lies inside it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from aval_continuity import remedies
from aval_continuity.project import Seam, Unit
from aval_continuity.project.seams import inside_seam, loop_seam
from aval_continuity.results import Finding
from aval_continuity.verdict import aval_rule
from aval_continuity.verdict.casebook import Casebook
from aval_continuity.verdict.causes import glitch, mismatch
from aval_continuity.verdict.clip import WINDOW_FRAMES, Clip
from aval_continuity.verdict.diagnosis import diagnose_step
from aval_continuity.verdict.site import Others, Site, no_others

_SCANNED = WINDOW_FRAMES * 5 // 8  # steps in the middle of each window of a long unit
_ROUNDS = 3  # a break that is mended may uncover a smaller one


def loop_site(book: Casebook, clip: Clip) -> Site | None:
    seam = loop_seam(clip.unit)
    return (
        Site(seam, clip, clip, aval_rule.metrics(book.measured, seam.origin, seam.entry))
        if clip.unit.loops
        else None
    )


def judge_unit(
    book: Casebook, clip: Clip, loop: Site | None, *, empty: bool = False, others: Others = no_others
) -> None:
    """`loop` is the site of the unit's loop seam, and `others` gives its others.

    An `empty` unit shows nothing.
    """
    unit, judged = clip.unit, set[str]()
    if empty:
        book.add(loop.seam if loop else inside_seam(unit, 0), glitch.no_picture(unit, book.project))
        return
    for _ in range(_ROUNDS):
        breaks = [*_inside_breaks(clip), *([(2 * _on(loop, clip).strength, loop.seam)] if loop else [])]
        before = clip
        for _, seam in sorted(breaks, key=lambda found: -found[0]):
            if seam.id not in judged:
                judged.add(seam.id)
                site = (
                    _on(loop, clip)
                    if loop and seam is loop.seam
                    else Site(seam, clip, clip, cycle=loop.cycle if loop else None, others=others)
                )
                _judge(book, site, loop)
                clip = book.mended(clip)
        if clip.applied == before.applied:
            return


def has_breaks(clip: Clip) -> bool:
    return any(_inside_breaks(clip))


def _on(loop: Site, clip: Clip) -> Site:
    """AVAL's figures are for the frames as they are, and do not hold once the seam's have changed."""
    if clip is loop.source:
        return loop
    site = replace(loop, source=clip, target=clip)
    same = site.window.has(site.step) and loop.window.has(loop.step) and site.pair == loop.pair
    return site if same else replace(site, figures=None)


def _judge(book: Casebook, site: Site, loop: Site | None) -> None:
    if not site.window.has(site.step) or not (site.at_seam or site.is_broken):
        return
    if (
        site.window.spans[site.step] > 1
    ):  # frames are to be made here already, and how they will meet is unknown
        return
    findings = [diagnosis.finding(book.project) for diagnosis in diagnose_step(site)]
    if site.source.unit.kind == "one-shot":  # it may cut from shot to shot, or hold one, as any film does
        findings = [
            f for f in findings if f.code == glitch.CAUSE.code or isinstance(f.remedy, remedies.ReplaceFrames)
        ]
    elif not findings and site.is_broken:
        findings = [mismatch.at_site(site, book.project)]
        book.doubt(site.source.unit, _broken_around(site))
    for finding in findings:
        book.add(_place(finding, site, loop.seam if loop else None), finding)


def _broken_around(site: Site) -> Iterator[int]:
    """Both ends of an excursion are one break."""
    yield site.window.shot(site.step + 1).frame
    for excursion in site.detector.excursions_at(site.step):
        if excursion.strength >= 1:
            for step in range(excursion.into, excursion.into + excursion.frames + 1):
                yield site.window.shot(step + 1).frame


def _place(finding: Finding, site: Site, loop: Seam | None) -> Seam:
    """Frames that touch the loop's seam are reported there, and others where they start."""
    unit, remedy = site.source.unit, finding.remedy
    match remedy:
        case (
            remedies.ReplaceFrames(first=first, frames=frames)
            | remedies.DropFrames(first=first, frames=frames)
        ):
            return _starting(unit, first, first + frames, loop)
        case remedies.Retouch(range=(first, end)) if not isinstance(remedy, remedies.Repaint):
            return _starting(unit, first, end, loop)
        case remedies.SwapFrames(first=first, second=second):
            return _starting(unit, first, second + 1, loop)
        case remedies.Trim() if loop:
            return loop
    return site.seam


def _starting(unit: Unit, first: int, end: int, loop: Seam | None) -> Seam:
    return loop if loop and (first == 0 or end >= unit.length) else inside_seam(unit, first)


def _pieces(clip: Clip) -> Iterator[tuple[int, Sequence[float]]]:
    """The middle of each window, and the slots that are judged in it.

    A loop's first is the one at its seam.
    """
    size = len(clip.slots)
    if size <= WINDOW_FRAMES:
        yield 0, clip.slots
        return
    first = -_SCANNED // 2 * clip.unit.loops
    for start in range(first, size + first, _SCANNED):
        positions = range(start, min(start + _SCANNED, size + first))
        yield min(positions[len(positions) // 2], size - 1), [clip.slots[at] for at in positions]


def _inside_breaks(clip: Clip) -> Iterator[tuple[float, Seam]]:
    for middle, slots in _pieces(clip):
        detector, _ = clip.detector_at(middle)
        window, ours = detector.window, set(slots) - {clip.slots[0]}
        for step in range(window.size):
            shot = window.shot(step + 1)
            if (
                shot.frame in ours
                and not shot.suspect
                and (strength := detector.strength(step, at_seam=False)) >= 1
            ):
                yield strength, inside_seam(clip.unit, shot.frame)
