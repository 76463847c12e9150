"""For `--blend`: close a seam by a morph, or fade its noise, over several frames."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from aval_continuity.mending.draft import Cut, Draft
from aval_continuity.mending.mends import Mend, Probe, Situation, Stage
from aval_continuity.mending.pictures import Delivered, Dissolved, Faded, Morphed, Picture
from aval_continuity.project import Point, Seam
from aval_continuity.remedies import deeds
from aval_continuity.results import Finding
from aval_continuity.results.fixes import Change
from aval_continuity.words import count

# Where the flow loses its way it flickers, and then a plain dissolve is the better.
_VERBS = {True: "Morphed", False: "Dissolved"}


def blends(situation: Situation, finding: Finding, seam: Seam, frames: int) -> Iterator[Mend]:
    """A cut is never blended. Nor is a morph made between two loops, since one would no longer be a loop."""
    if seam.is_cut:
        return
    sides = [side for side in _sides(seam) if not _is_blended(situation.picture(side[0]))]
    if finding.code == "pulse":
        yield from _fades(sides, finding, frames)
    elif seam.kind == "loop":
        if not _is_blended(situation.picture(seam.origin)):
            yield from _dissolves(situation, situation.cut(seam.entry), finding, frames)
    elif seam.kind != "inside":
        for near, far, way in sides:
            if not near.unit.loops:
                yield from _morphs(situation, near, far, way, finding, frames)


def _sides(seam: Seam) -> list[tuple[Point, Point, int]]:
    """A side that may change, the other, and 1 if that plays later. A clip that plays once comes first."""
    sides = [(seam.origin, seam.entry, 1), (seam.entry, seam.origin, -1)]
    within = seam.origin.unit == seam.entry.unit
    return sorted(
        (
            side
            for side in sides
            if within or side[0].unit.loops or side[0].index in (0, side[0].unit.length - 1)
        ),
        key=lambda side: side[0].unit.loops,
    )


def _is_blended(picture: Picture) -> bool:
    """An end that meets one side by a blend would lose that by another."""
    return not isinstance(picture, Delivered) and (
        isinstance(picture, Morphed | Dissolved | Faded) or _is_blended(picture.base)
    )


def _stage(near: Point, far: Point) -> Stage:
    if near.unit == far.unit:
        return Stage.BLEND_WITHIN
    return Stage.BLEND_TO_LOOP if far.unit.loops else Stage.BLEND_TO_CLIP


def _run(near: Point, way: int, frames: int) -> list[int]:
    """Frames of a unit, from this one away from the seam. The far end of a clip is left as it is."""
    unit, step = near.unit, -way if near.direction == "forward" else way
    room = (
        unit.length // 2 if unit.loops else max(unit.length - 1 - near.index if step > 0 else near.index, 1)
    )
    return [(near.index + step * n) % unit.length for n in range(min(frames, room))]


def _mend(
    finding: Finding,
    stage: Stage,
    unit: str,
    frames: Sequence[int],
    apply: Callable[[Draft], Draft],
    done: str,
    invented: str | None = None,
) -> Mend:
    change = Change(finding.code, unit, None, done, invented, None)
    return Mend((finding,), (change,), stage, {unit: frames}, apply)


def _fades(sides: Sequence[tuple[Point, Point, int]], finding: Finding, frames: int) -> Iterator[Mend]:
    for near, far, way in sides:
        run = _run(near, way, frames)
        shares = {frame: 1 - (n + 1) / (len(run) + 1) for n, frame in enumerate(run)}
        if near.unit.loops and near.unit != far.unit:  # it must fade out again, for the loop to close
            shares = {frame: 1 - n / len(run) for n, frame in enumerate(_run(near, -way, frames))} | shares
        stage = _stage(near, far)
        done = f"Faded the noise of {deeds.frames_among(near.unit, shares)} into that of {_named(far)}."
        yield _mend(finding, stage, near.unit.id, list(shares), partial(_faded, near, far, shares), done)


def _faded(near: Point, far: Point, shares: dict[int, float], draft: Draft) -> Draft:
    cut, other = draft.cuts[near.unit.id], draft.cuts[far.unit.id][far.index]
    new = {frame: Faded(cut[frame], cut[near.index], other, share) for frame, share in shares.items()}
    return draft.with_cut(cut.repainted(new))


def _morphs(
    situation: Situation, near: Point, far: Point, way: int, finding: Finding, frames: int
) -> Iterator[Mend]:
    """The clip turns into what a loop would be showing just then, so that the motion meets too."""
    run, unit = _run(near, way, frames), near.unit
    shares = {frame: _eased(1 - (n + 1) / (len(run) + 1)) for n, frame in enumerate(run)}
    for flows, verb in _VERBS.items():
        apply, subject = partial(_morphed, near, far, way, shares, flows), deeds.frames_among(unit, run)
        done = f"{verb} {subject} {'into' if way > 0 else 'out of'} {far.unit.id}."
        mend = _mend(finding, _stage(near, far), unit.id, run, apply, done, subject)
        yield _probed(mend, apply(situation.draft).cuts[unit.id][run[len(run) // 2]])


def _morphed(near: Point, far: Point, way: int, shares: dict[int, float], flows: bool, draft: Draft) -> Draft:
    cut, other = draft.cuts[near.unit.id], draft.cuts[far.unit.id]
    goals = {frame: other[far.index - way * (n + 1) * other.unit.loops] for n, frame in enumerate(shares)}
    return draft.with_cut(_mixed(cut, goals, shares, flows))


def _mixed(cut: Cut, goals: Mapping[int, Picture], shares: Mapping[int, float], flows: bool) -> Cut:
    last = max(shares, key=shares.__getitem__)
    mix = Morphed if flows else partial(Dissolved, ends=(cut[last], goals[last]))
    return cut.repainted({frame: mix(cut[frame], goals[frame], shares[frame]) for frame in shares})


def _dissolves(situation: Situation, cut: Cut, finding: Finding, frames: int) -> Iterator[Mend]:
    """The loop's last frames dissolve into what leads into its first, so that frame 0 is kept if it can be.

    That is the source's own lead-in, if any; or frame 0 itself; or the loop's opening, which is then cut.
    """
    frames, name = min(frames, len(cut) // 2), cut.unit.id
    ways: list[tuple[int, Callable[[Cut], Sequence[Picture]]]] = [
        (0, lambda cut: [cut[0]] * frames),
        (frames, lambda cut: cut.pictures[:frames]),
    ]
    if lead_in := _lead_in(situation.draft, cut, frames):
        ways.insert(0, (0, lambda _: lead_in))
    for flows, (lost, targets) in product(_VERBS, ways if frames else ()):
        after = (change := partial(_dissolved, lost, targets, flows))(cut)
        what = "the frames before it" if lead_in and targets(cut) == lead_in else "its start"
        done = f"{_VERBS[flows]} the last {count(frames, 'frame')} of {name} into {what}"
        done += f", which is now {count(lost, 'frame')} later." if lost else "."
        touched, stage = [*range(len(cut) - frames, len(cut)), 0], Stage.CUT if lost else Stage.BLEND_WITHIN
        invented = deeds.frames_of(after.unit, len(after) - frames, frames)
        mend = _mend(
            finding, stage, name, touched, partial(Draft.edited, unit=name, change=change), done, invented
        )
        yield _probed(mend, after[-(frames + 1) // 2])


def _dissolved(lost: int, targets: Callable[[Cut], Sequence[Picture]], flows: bool, cut: Cut) -> Cut:
    goals = dict(enumerate(into := targets(cut), len(cut) - len(into)))
    shares = {frame: (n + 1) / (len(into) + 1) for n, frame in enumerate(goals)}
    return _mixed(cut, goals, shares, flows).ranged(lost, len(cut))


def _lead_in(draft: Draft, cut: Cut, frames: int) -> list[Picture]:
    """The frames of its source just before it, if no unit has them."""
    if not (numbers := cut.delivered) or numbers.start < frames:
        return []
    wanted: list[Picture] = [
        Delivered(cut.unit.source, n) for n in range(numbers.start - frames, numbers.start)
    ]
    return [] if any(set(wanted) & set(other.pictures) for other in draft.cuts.values()) else wanted


def _probed(mend: Mend, halfway: Picture) -> Mend:
    assert isinstance(halfway, Morphed | Dissolved)
    return replace(mend, probes=(Probe(halfway, (halfway.base, halfway.other)),))


def _eased(along: float) -> float:
    return along * along * (3 - 2 * along)


def _named(point: Point) -> str:
    return deeds.frames_of(point.unit, point.index, 1)
