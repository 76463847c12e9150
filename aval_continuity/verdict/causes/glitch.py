"""`glitch`: one frame or a few do not belong with their neighbours, or a unit has no picture at all."""

from collections.abc import Iterable, Iterator

import numpy as np

from aval_continuity import remedies
from aval_continuity.project import Point, Unit
from aval_continuity.project.seams import inside_seam, loop_seam
from aval_continuity.remedies import Remedy
from aval_continuity.remedies.deeds import numbered
from aval_continuity.results import Finding, Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.cause import Cause, Hypothesis
from aval_continuity.verdict.causes import reversal
from aval_continuity.verdict.causes.estimates.fades import fade_at
from aval_continuity.verdict.causes.estimates.paths import apart_in, best_partner, shortest_round
from aval_continuity.verdict.causes.estimates.spans import BRIEF, is_cut_off, runs_to_jumps
from aval_continuity.verdict.causes.estimates.symptoms import plainest, unusual_region
from aval_continuity.verdict.finding_log import Found
from aval_continuity.verdict.steps.context import DOUBT, StepContext
from aval_continuity.verdict.steps.proofs import VISIBLE, is_blank
from aval_continuity.verdict.steps.window import Shot, Window

_STRAY = Threshold(0.3, "chance that a frame does not belong, for it to be tried as one")
_PLAINLY = Threshold(0.6, "chance that a frame does not belong, for it to be tried first")
_CARD = Threshold(0.1, "of how far the footage moves meanwhile, within which a stretch is one still picture")
_SHORTER = Threshold(0.9, "of the path through a loop's frames, that another order must get below")
_COPY = Threshold(0.2, "of the mean step, between a frame and another that it is a copy of")
_PADDED = Threshold(0.5, "of the way from one step to as many as are empty, by ratio", "geometry")
_SAME_SHOT = Threshold(0.9, "correlation between two pictures of one shot", "geometry")
_FALSE_START = 2  # blank frames; a loop often starts at a rest, which would hide that it lacks so few


def at_step(here: StepContext) -> Iterator[Hypothesis]:
    window = here.window
    yield from _exchanges(here)
    for into, frames in dict.fromkeys(_runs(here)):
        shots = [window.shot(into + offset) for offset in range(1, frames + 1)]
        if not 0 < 2 * frames <= window.size + 1 or len({shot.unit.id for shot in shots}) > 1:
            continue
        if frames > BRIEF and not here.within_unit and not _comes_back(window, shots, into):
            continue
        if is_cut_off(here, into, frames):
            continue
        if frames <= BRIEF or not _may_cut_away(here, shots[0].unit) or _is_a_card(window, into, frames):
            yield from _offer(here, shots, _remedies(here, shots, into))
    clip = here.source
    for first, frames in () if _may_cut_away(here, clip.unit) else runs_to_jumps(here):
        shots = list(filter(None, clip.shots(start := clip.position(first), start + frames)))
        yield from _offer(
            here, shots, [remedies.ReplaceFrames(unit=clip.unit.id, first=first, frames=frames)]
        )


def _offer(here: StepContext, shots: list[Shot], ways: Iterable[Remedy]) -> Iterator[Hypothesis]:
    window, size = here.window, Size(len(shots), "frames")
    for remedy in ways if shots else ():
        message = _message(shots, plainest(window, here.step)[0])
        yield Hypothesis(remedy, message, size, unusual_region(window, here.step))


def _may_cut_away(here: StepContext, unit: Unit) -> bool:
    """Whether it is a film, and the step leads to another picture altogether."""
    if unit.kind != "one-shot":
        return False
    before, after = ((frame.patches - frame.patches.mean(axis=(0, 1))).ravel() for frame in here.pair)
    return bool(before @ after <= _SAME_SHOT * np.linalg.norm(before) * np.linalg.norm(after))


def proved(here: StepContext) -> Iterator[Hypothesis]:
    """A fade over nearly all of a clip is not a few bad frames, and is left to `mismatch`."""
    fade = fade_at(here) if here.is_broken else None
    if fade and fade.unit.kind == "one-shot" and reversal.is_backwards(here, fade.unit):
        return  # an intro that comes out of nothing
    if fade and 3 * len(fade.frames) <= 2 * fade.unit.length:
        remedy = remedies.ReplaceFrames(unit=fade.unit.id, first=fade.frames.start, frames=len(fade.frames))
        yield Hypothesis(remedy, fade.sentence, Size(remedy.frames, "frames"))


def _comes_back(window: Window, shots: list[Shot], into: int) -> bool:
    """Whether a long run at a join is seen to end within its clip. A loop's own steps show one better."""
    unit = shots[0].unit
    return not unit.loops and len(shots) < unit.length and window.has(into, into + len(shots))


def _strays(window: Window, shot: int) -> float:
    """The first frame of an open window has no step into it, and so no chance of its own."""
    return float(window.scores.strays[(shot - 1) % window.size]) if window.has(shot - 1) else 0


def _runs(here: StepContext) -> Iterator[tuple[int, int]]:
    """The step into some frames, and how many they are: the strays, or all up to the next break."""
    window, step = here.window, here.step
    reach = range(1, window.size // 2 + 2)
    for least in (_PLAINLY, _STRAY):
        before, after = (
            next((n for n, shot in enumerate(shots) if _strays(window, shot) <= least), len(reach))
            for shots in ([step + 1 - n for n in reach], [step + n for n in reach])
        )
        yield step - before, before + after
    ends = [
        next((n for n in reach if not window.has(step + way * n) or _is_break(window, step + way * n)), 0)
        for way in (-1, 1)
    ]
    yield from sorted([(step - ends[0], ends[0]), (step, ends[1])], key=lambda run: run[1])
    if before + after > 1:  # the scorer may be a frame out at either end
        yield from (
            (step - before - more, before + after + 1) for more in (0, 1) if window.has(step - before - more)
        )


def _is_break(window: Window, step: int) -> bool:
    return bool(window.scores.strengths[step % window.size] > -DOUBT)


def _exchanges(here: StepContext) -> Iterator[Hypothesis]:
    window = here.window
    for at in (here.step, int(window.ends[here.step])):
        if _strays(window, at) > _STRAY and (other := best_partner(window, at)) is not None:
            shot, partner = window.shot(at), window.shot(other)
            if shot.unit is partner.unit and _strays(window, other) > _STRAY:
                first, second = sorted((shot.frame, partner.frame))
                message = f"Frames {first} and {second} of {shot.unit.id} are in each other's places."
                yield Hypothesis(
                    remedies.SwapFrames(unit=shot.unit.id, first=first, second=second),
                    message,
                    Size(2, "frames"),
                )


def _is_a_card(window: Window, into: int, frames: int) -> bool:
    drift = max(window.apart(into + 1, into + 1 + offset) for offset in range(frames))
    return drift <= _CARD * window.apart(into, into + frames + 1)


def _remedies(here: StepContext, shots: list[Shot], into: int) -> Iterator[Remedy]:
    unit, frames, window = shots[0].unit, len(shots), here.window
    first = (
        min(shots[0].frame, shots[-1].frame)
        if abs(shots[0].frame - shots[-1].frame) < frames
        else shots[0].frame
    )
    is_at_an_end = first == 0 or first + frames == unit.length
    is_spare = here.spare == frames or (unit, range(first, first + frames)) in here.overlaps
    may_start_later = not unit.loops or (here.cycle is None and frames > _FALSE_START)
    if _are_blank(shots) and (first + frames == unit.length or (first == 0 and may_start_later)):
        is_spare = is_spare or _is_padding(window, into, frames)
    if is_spare or (here.cycle is None and frames == 1 and _is_slipped_in(window, into)):
        if is_at_an_end:
            yield without_end(unit, range(first, first + frames))
        elif first + frames < unit.length:
            yield remedies.DropFrames(unit=unit.id, first=first, frames=frames)
    yield remedies.ReplaceFrames(unit=unit.id, first=first, frames=frames)


def without_end(unit: Unit, frames: range) -> remedies.Trim:
    start, end = (0, -len(frames)) if frames.start else (len(frames), 0)
    return remedies.Trim(unit=unit.id, start=start, end=end)


def _is_slipped_in(window: Window, into: int) -> bool:
    """Whether steady motion goes from the frame before this one to the frame after in one step."""
    beside = [window.apart(step, step + 1) for step in (into - 1, into + 2) if window.has(step)]
    if not window.has(into - 2, into - 1) or max(beside) >= 1.25 * min(beside):
        return False
    # Where one step already leaves no overlap, two look no larger, and nothing can be told.
    tells = window.apart(into - 2, into) > 1.35 * window.apart(into - 1, into)
    return tells and window.apart(into, into + 2) < 1.15 * min(beside) > 0.01


def _is_padding(window: Window, into: int, frames: int) -> bool:
    """Empty cells fill up a sheet's last row, and an export may run past the end of its timeline.

    Without them, the motion goes on in about one step. If only one side is in view, its joins must tell.
    """
    after = into + frames + 1
    if not window.has(into, after - 1):
        return True
    room = window.size - frames - 1 if window.cyclic else min(into, window.size - after)
    if room < 2:
        return False
    one, all_ = (
        (window.apart(into - lag, into) + window.apart(after, after + lag)) / 2
        for lag in (1, min(frames + 1, room // (1 + window.cyclic)))
    )
    return bool(window.apart(into, after) < max(one ** (1 - _PADDED) * max(all_, one) ** _PADDED, VISIBLE))


def _are_blank(shots: list[Shot]) -> bool:
    return all(is_blank(shot.features) for shot in shots)


def _message(shots: list[Shot], symptom: str) -> str:
    frames = numbered([shot.frame for shot in shots]).capitalize()
    subject = f"{frames} of {shots[0].unit.id} {'do' if shots[1:] else 'does'} not belong"
    if _are_blank(shots):
        return f"{subject}: the picture vanishes."
    return f"{subject}: the {symptom} jumps, and then comes back."


def is_in_disorder(loop: StepContext) -> bool:
    """Where all the steps of a shuffled loop are alike, none may be a break; but many frames seem strays."""
    return loop.exists and (loop.window.scores.strays > 0.5).sum() > max(loop.window.size / 3, 3)


def out_of_order(loop: StepContext) -> Finding | None:
    """If the loop's frames would play with no break in another order."""
    window, unit = loop.window, loop.source.unit
    if not window.cyclic:
        return None
    order = shortest_round(apart := apart_in(window))
    steps = apart[order, np.roll(order, -1)]
    if steps.sum() > _SHORTER * apart[window.starts, window.ends].sum() or steps.min() < _COPY * steps.mean():
        return None
    if Window([window.shots[at] for at in order], cyclic=True).scores.strengths.max() >= 0:
        return None
    remedy = remedies.OrderFrames(unit=unit.id, order=tuple(order), exact=False)
    return of_order(
        remedy, f"The frames of {unit.id} are out of order.", "If it then plays backwards, reverse it."
    )


def of_order(remedy: remedies.OrderFrames, message: str, advice: str) -> Finding:
    size = Size(sum(at != frame for at, frame in enumerate(remedy.order)), "frames")
    return CAUSE.finding(message, advice, remedy.unit, size, remedy=remedy)


def covers(finding: Finding, point: Point) -> bool:
    """Whether this is a glitch, and the frame one of its own."""
    match finding.remedy if finding.code == CAUSE.code else None:
        case (
            remedies.ReplaceFrames(first=first, frames=frames)
            | remedies.DropFrames(first=first, frames=frames)
        ):
            return (point.index - first) % point.unit.length < frames
        case remedies.SwapFrames(first=first, second=second):
            return point.index in (first, second)
        case remedies.OrderFrames(order=order):
            return order[point.index] != point.index
        case remedies.Trim(start=start, end=end):
            return not start <= point.index < point.unit.length + end
    return False


def no_picture(unit: Unit) -> Found:
    remedy = remedies.ReplaceFrames(unit=unit.id, first=0, frames=unit.length)
    message, advice = f"{unit.id} has no picture at all.", "If it is meant to show nothing, approve it."
    finding = CAUSE.finding(message, advice, unit.id, Size(unit.length, "frames"), None, remedy)
    return loop_seam(unit) if unit.loops else inside_seam(unit, 0), finding


CAUSE = Cause(
    "glitch", "A few frames do not belong, or a unit has no picture.", harm=9, at_step=at_step, proved=proved
)
