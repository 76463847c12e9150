"""Mends that drop, add or reorder frames, or change only the project file."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial, reduce

from aval_continuity import remedies
from aval_continuity.mending.draft import Cut, Draft
from aval_continuity.mending.mends import Mend, Probe, Situation, Stage
from aval_continuity.mending.pictures import Morphed
from aval_continuity.mending.spare_frames import doubt_of_dropping, doubt_of_exchanging
from aval_continuity.project.misplaced import frames_to_move
from aval_continuity.remedies import deeds
from aval_continuity.results import Finding
from aval_continuity.results.fixes import Change
from aval_continuity.words import listing

_MOST_ADDED = 3  # frames that flow may invent


def recuts(situation: Situation, finding: Finding) -> Iterator[Mend]:
    remedy = finding.remedy
    if isinstance(remedy, remedies.Reorder):
        yield from _reorderings(situation, finding, remedy)
        return
    assert remedy
    cut = situation.draft.cuts[remedy.unit]
    unit, every, mend = cut.unit, range(len(cut)), partial(Mend.of_cut, finding, cut)
    match remedy:
        case remedies.MovePortal(port=port, portal=portal, to=to):
            moved = partial(Cut.with_portal_moved, port=port, portal=portal, to=to)
            yield mend([portal, to], moved, deeds.portal_moved(remedy), stage=Stage.REBUILD)
        case remedies.Trim(start=start, end=end):
            runs = [run for run in (range(start), range(len(cut) + end, len(cut))) if run]
            if unit.loops and start and end:  # they are the same pictures as so many at one end
                runs = [range(len(cut) + end - start, len(cut))]
            doubt = next(filter(None, (doubt_of_dropping(situation, finding, cut, run) for run in runs)), "")
            yield ranging(situation, finding, cut, start, end, doubt)
        case remedies.Recut():
            yield _recutting(situation, finding, remedy)
        case remedies.DropFrames(first=first, frames=frames):
            yield dropping(situation, finding, cut, range(first, first + frames))
        case remedies.SwapFrames(first=first, second=second):
            order, done = (
                [remedy.shown_at(n) for n in every],
                f"Exchanged frames {first} and {second} of {unit.id}.",
            )
            doubt = doubt_of_exchanging(situation, cut, cut.reordered(order), (first, second))
            yield mend(
                [first, second], lambda cut: cut.reordered(order), done, stage=Stage.REBUILD, doubt=doubt
            )
        case remedies.SwapUnits():
            yield _swapping(situation, finding, remedy)
        case remedies.OrderFrames():
            done = f"Put the frames of {unit.id} in order."
            doubt = "that is only the smoothest order, and may run backwards" * (not remedy.exact)
            yield mend(every, lambda cut: cut.reordered(remedy.order), done, doubt=doubt)
        case remedies.ReverseFrames():
            done = f"Reversed the frames of {unit.id}."
            yield mend(
                every, lambda cut: cut.reordered(range(len(cut))[::-1]), done, doubt=_unrest(situation, cut)
            )
        case remedies.StartAt():
            edges = situation.project.edges
            of_ring = {e.start.source_port for e in edges if e.ring and e.source.body.id == unit.id}
            done = deeds.restarted(remedy, unit)
            doubt = "its two strides look alike, so the other foot may lead" * (remedy.otherwise is not None)
            doubt = doubt or _unrest(situation, cut)
            for kept in dict.fromkeys((frozenset(of_ring or unit.ports), frozenset[str | None]())):
                yield mend(every, partial(_restarted, remedy.frames, kept), done, doubt=doubt)
        case remedies.AddFrames():
            yield from _additions(situation, finding, cut, remedy)


def _unrest(situation: Situation, cut: Cut) -> str:
    """A facing is timed by its ring, which is no guide if several more of them are out of step."""
    others = {body.id for bodies in situation.actions_of(cut.unit.id) for body in bodies} - {cut.unit.id}
    odd = others & {f.unit for f in situation.findings if f.code in ("phase", "reversal", "mismatch")}
    return "several facings of its ring disagree, so the fault may be another's" * (len(odd) > 1)


def ranging(
    situation: Situation,
    finding: Finding,
    cut: Cut,
    start: int,
    end: int,
    doubt: str,
    *,
    is_remedy: bool = True,
) -> Mend:
    """`start` and `end` are added to those of its range."""
    unit = situation.project.units[cut.unit.id]
    done = deeds.ranged(unit, unit.start + start, unit.end + end)
    return Mend.of_cut(
        finding,
        cut,
        _ends_of(cut, start, end),
        lambda cut: cut.ranged(start, len(cut) + end),
        done,
        doubt=doubt,
        is_remedy=is_remedy,
    )


def _recutting(situation: Situation, finding: Finding, remedy: remedies.Recut) -> Mend:
    """No frame is lost or changed."""
    ends = (remedy.before, remedy.unit, remedy.start), (remedy.unit, remedy.after, remedy.end)
    units = situation.project.units
    cuts = [(units[first], units[second], by) for first, second, by in ends if first and second]

    def apply(draft: Draft) -> Draft:
        for first, second, by in cuts:
            draft = draft.with_cut_moved(first.id, second.id, by)
        return draft

    changes = tuple(
        Change(finding.code, remedy.unit, remedy, deeds.cut_moved(*cut), None, None) for cut in cuts
    )
    frames = {
        trim.unit: _ends_of(situation.draft.cuts[trim.unit], trim.start, trim.end) for trim in remedy.trims
    }
    return Mend((finding,), changes, Stage.CUT, frames, apply)


def _ends_of(cut: Cut, start: int, end: int) -> list[int]:
    """Those that move."""
    return [*[0] * bool(start), *[len(cut) - 1] * bool(end)]


def dropping(situation: Situation, finding: Finding, cut: Cut, run: range) -> Mend:
    done = f"Dropped {deeds.frames_of(cut.unit, run.start, len(run))}."
    doubt = doubt_of_dropping(situation, finding, cut, run)
    return Mend.of_cut(finding, cut, run, lambda cut: cut.spliced(run.start, len(run)), done, doubt=doubt)


def holding(still: Cut) -> Mend:
    """A unit of one frame, with that frame twice."""
    apply = partial(Draft.edited, unit=still.unit.id, change=lambda cut: cut.spliced(1, 0, cut.pictures))
    return Mend((), (), Stage.CUT, {still.unit.id: [0]}, apply)


def _reorderings(situation: Situation, finding: Finding, remedy: remedies.Reorder) -> Iterator[Mend]:
    """The art is moved if it can be. Where all the actions have one slip, their rings follow it."""
    findings = tuple(f for f in situation.findings if f.remedy == remedy)
    if moves := frames_to_move(situation.project, remedy.states):
        yield _moving(situation, findings, {unit.id: other.id for unit, other in moves.items()})

    def apply(draft: Draft) -> Draft:
        return replace(draft, orders={**draft.orders, remedy.ring: remedy.states})

    change = Change(finding.code, finding.unit, remedy, deeds.reordered(remedy), None, None)
    bodies = (situation.project.states[state].body for state in remedy.states)
    yield Mend(findings, (change,), Stage.CUT, {body.id: () for body in bodies}, apply)


def _swapping(situation: Situation, finding: Finding, remedy: remedies.SwapUnits) -> Mend:
    """Between just two states, the pictures cannot say which of those is which."""
    moves = {remedy.unit: remedy.other, remedy.other: remedy.unit}
    others = sorted({unit.id for seam in situation.findings[finding] for unit in seam.units} - moves.keys())
    doubt = f"it may be {listing(others)} that are in each other's places" * (len(others) == 2)
    return replace(_moving(situation, (finding,), moves, remedy), doubt=doubt)


def _moving(
    situation: Situation,
    findings: tuple[Finding, ...],
    moves: Mapping[str, str],
    remedy: remedies.Remedy | None = None,
) -> Mend:
    """Each unit is given with the one whose frames it is to have."""
    cuts = situation.draft.cuts
    new = [cuts[unit].showing(cuts[other]) for unit, other in moves.items()]
    changes = tuple(
        Change(findings[0].code, unit, remedy, f"Gave {unit} the frames of {other}.", None, None)
        for unit, other in moves.items()
    )
    frames = {unit: range(len(cuts[unit])) for unit in moves}
    borrows = frozenset(moves)
    return Mend(findings, changes, Stage.CUT, frames, partial(reduce, Draft.with_cut, new), borrows=borrows)


def _restarted(frames: int, kept: frozenset[str | None], cut: Cut) -> Cut:
    """The `kept` ports, in step with what follows, keep their numbers. Others keep their pictures."""
    ports = {
        port: portals if port in kept else tuple(sorted((frame - frames) % len(cut) for frame in portals))
        for port, portals in cut.unit.ports.items()
    }
    order = [(frames + n) % len(cut) for n in range(len(cut))]
    return replace(cut.reordered(order), unit=replace(cut.unit, ports=ports))


def _additions(
    situation: Situation, finding: Finding, cut: Cut, remedy: remedies.AddFrames
) -> Iterator[Mend]:
    before, frames = remedy.before, remedy.frames
    a, b = (situation.played(remedy.unit, frame) for frame in (before - 1, before))
    if a and b and frames <= _MOST_ADDED:
        new = [Morphed(a, b, (n + 1) / (frames + 1)) for n in range(frames)]
        subject = deeds.frames_of(cut.spliced(before, 0, new).unit, before, frames)
        yield Mend.of_cut(
            finding,
            cut,
            [min(before, len(cut) - 1)],
            lambda cut: cut.spliced(before, 0, new),
            f"Added {subject}, by optical flow.",
            probes=[Probe(new[frames // 2], (a, b))],
            doubt="" if remedy.exact else "more frames may be missing, or none",
            invented=subject,
        )
