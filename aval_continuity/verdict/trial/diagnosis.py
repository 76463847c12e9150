"""Why is a step broken? A cause is named only if its remedy removes the break and makes no new one."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import NamedTuple, TypeVar

import numpy as np

from aval_continuity import remedies
from aval_continuity.features.frame_features import FrameFeatures, Loss
from aval_continuity.features.registration import Movement
from aval_continuity.remedies import Remedy
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.cause import Cause, Hypothesis
from aval_continuity.verdict.causes import all_causes, colour, glitch, offset, scale, stall
from aval_continuity.verdict.causes.estimates.extents import Extent
from aval_continuity.verdict.causes.estimates.gaps import Reference, move_gap, tone_gap
from aval_continuity.verdict.causes.estimates.headway import headway
from aval_continuity.verdict.causes.estimates.movement import movements
from aval_continuity.verdict.causes.estimates.sides import EXACT
from aval_continuity.verdict.causes.estimates.snaps import snaps_at
from aval_continuity.verdict.steps.clip import ReducedClip
from aval_continuity.verdict.steps.context import DOUBT, StepContext
from aval_continuity.verdict.steps.proofs import VISIBLE

_LIKELY = Threshold(0.5, "chance of a code, for its remedies to be tried")
_SURE = Threshold(0.9, "chance of a fault of the picture, for that to be tried before any proof")
_MOSTLY = Threshold(0.3, "of a break's strength, that a remedy may leave")
_PLAINLY = Threshold(1, "strength by which a step must change, for a remedy to have mended or broken it")
NEARER = Threshold(0.85, "of the difference across a step, for a remedy to have helped there", "geometry")
_AS_NEAR = Threshold(1.03, "times the least difference across a step, that a simpler retouch may leave")
_RESAMPLED = Threshold(0.25, "of the difference between blurred frames, that a right move may leave")
_UNDER_WAY = 4  # frames before a join, over which colours are seen to approach its other side
RETOUCHES = remedies.Shift, remedies.Scale, remedies.Grade
_OF_TWO = "colour", "offset", "scale", "mismatch"  # what the scorer may make of a move and a grade together

T = TypeVar("T")
Offers = Iterator[tuple[Cause, Hypothesis]]


class Diagnosis(NamedTuple):
    """One finding, or two retouches where neither does alone. `left` is the strength that they leave."""

    findings: tuple[Finding, ...]
    left: float

    @property
    def remedies(self) -> list[Remedy]:
        return [finding.remedy for finding in self.findings if finding.remedy]


class Trials:
    """The remedies for one step. Each is estimated once and tried once, however often it is asked for."""

    def __init__(self, here: StepContext) -> None:
        self._here = here
        self._hypotheses = _replayed(_hypotheses(here, all_causes()))
        self._tried: dict[Hypothesis, float | None] = {}

    def offer_any_but(self, codes: Container[str]) -> bool:
        return any(_hypotheses(self._here, [cause for cause in all_causes() if cause.code not in codes]))

    def single(self, suits: Callable[[Remedy], bool] = lambda _: True) -> Iterator[Diagnosis]:
        """Each remedy that works at this step: those that are proved, and then the likeliest first.

        Once one leaves no break, other estimates of the same are not tried.
        """
        solved = set[Hashable]()
        for cause, hypothesis in self._hypotheses():
            aim = _aim(hypothesis.remedy)
            if (
                aim not in solved
                and suits(hypothesis.remedy)
                and (left := self._left(hypothesis)) is not None
            ):
                solved.update([aim] * (left < 0))
                yield Diagnosis((cause.named(hypothesis),), left)

    def clean(self, suits: Callable[[Remedy], bool] = lambda _: True) -> Iterator[Diagnosis]:
        """Those that leave no break at all."""
        return (diagnosis for diagnosis in self.single(suits) if diagnosis.left < 0)

    def every(self) -> Iterator[Diagnosis]:
        """Two together are tried only if no one alone is clean. To replace the frame of a snap always is."""
        yield from self.single()
        if not any(self.clean(lambda remedy: isinstance(remedy, RETOUCHES) or not _snaps(self._here))):
            yield from self._compound()

    def _left(self, hypothesis: Hypothesis) -> float | None:
        """The step's strength after it, if it works."""
        if hypothesis not in self._tried:
            after = self._here.after(hypothesis.converse or hypothesis.remedy)
            self._tried[hypothesis] = after.strength if _works(self._here, after) else None
        return self._tried[hypothesis]

    def _compound(self) -> Iterator[Diagnosis]:
        """A move and a grade of the same frames, as for a creep of both size and light.

        Each hides the other from the scorer. The grade is measured on the frames as they are moved.
        """
        here = self._here
        if here.rests or not here.is_broken or not (may_be_retouched(here) or _snaps(here)):
            return
        twins = here.twins(2)
        if not (tone_gap(here, twins).is_clear and move_gap(here, twins, Reference.of(here.grid)).is_clear):
            return
        for cause in offset.CAUSE, scale.CAUSE:
            for frames, move in nearest(here, chain(_proofs(here, cause), cause.at_step(here))).items():
                moved = here.after(move.remedy)
                grades = chain(_proofs(moved, colour.CAUSE), colour.at_step(moved))
                if grade := nearest(moved, grades).get(frames):
                    graded, both = here.after(grade.remedy), moved.after(grade.remedy)
                    if needs(graded, both, cause) and needs(moved, both, colour.CAUSE) and _works(here, both):
                        yield Diagnosis((cause.named(move), colour.CAUSE.named(grade)), both.strength)


def undoing(here: StepContext, movement: Movement, extent: Extent) -> Offers:
    """As a change of size if it has one that matters, and otherwise as a shift."""
    module = scale if scale.is_plain(movement, here.grid) else offset
    return ((module.CAUSE, offer) for offer in module.offers(here, movement, [extent]))


def may_be_retouched(here: StepContext) -> bool:
    return sum(map(here.chance, _OF_TWO)) >= _LIKELY


def _replayed(items: Iterator[T]) -> Callable[[], Iterator[T]]:
    """Each call starts again from the first item. None is made until it is wanted, and none twice."""
    made: list[T] = []

    def replay() -> Iterator[T]:
        for at in count():
            made.extend(islice(items, int(at == len(made))))
            if at == len(made):
                return
            yield made[at]

    return replay


def _aim(remedy: Remedy) -> tuple[Hashable, ...]:
    """What it does, and to which frames, whatever the amount."""
    if isinstance(remedy, RETOUCHES):
        return type(remedy), remedy.unit, remedy.range, remedy.ramp
    return (remedy,)


def nearest(here: StepContext, offers: Iterable[Hypothesis]) -> dict[Hashable, Hypothesis]:
    """For each run of frames to retouch, the simplest offer that brings the sides about as near as any."""
    gaps: dict[Hashable, dict[Hypothesis, float]] = defaultdict(dict)
    for offer in offers:
        if isinstance(offer.remedy, RETOUCHES) and not offer.converse:
            gaps[_aim(offer.remedy)[1:]][offer] = here.after(offer.remedy).difference
    return {
        frames: next(offer for offer in own if own[offer] <= _AS_NEAR * min(own.values()))
        for frames, own in gaps.items()
    }


def needs(one: StepContext, both: StepContext, cause: Cause) -> bool:
    """Whether, after `one` retouch, another for this cause is called for.

    In quick motion almost any brings two frames nearer. So it must do far more, or the scorer must name it.
    """
    if both.difference < EXACT * one.difference:
        return True
    if both.difference > NEARER * one.difference and cause is not colour.CAUSE:
        return False
    chance = one.chance("colour") if cause is colour.CAUSE else one.chance("offset") + one.chance("scale")
    is_cleared = both.strength < 0 and mends(one, both)
    return chance >= _LIKELY / (1 + is_cleared) and both.strength < one.strength - _PLAINLY


def _works(here: StepContext, after: StepContext) -> bool:
    """A step that is only in doubt is mended too if its twins become one picture."""
    if min(len(after.source.frames), len(after.target.frames)) < (3 if here.seam.kind == "loop" else 1):
        return False  # with no picture left, or no loop, there is no break either
    if here.rests:  # the ring's evidence outweighs one loop's, unless that has a break of its own
        return after.strength < DOUBT or here.strength < here.prior
    is_exact = not here.is_broken and after.difference < EXACT * here.difference and after.strength < _PLAINLY
    return (mends(here, after) or (is_exact and bool(here.twins(1)))) and not _breaks_more(here, after)


def mends(before: StepContext, after: StepContext) -> bool:
    """In still footage the scorer sees even what a good estimate leaves, though nobody else could."""
    if only_hurries(before, after):
        return False
    if after.strength < min(max(_MOSTLY * before.strength, 0), before.strength - _PLAINLY):
        return True
    if before.is_broken:
        if after.window.loss is None or after.difference >= EXACT * before.difference:
            return False
        is_slight = after.difference < VISIBLE or after.strength < EXACT * before.strength
        is_only_moved = after.window.loss == Loss(after.window.loss.margin)
        return is_slight or (
            is_only_moved and after.coarse_difference < _RESAMPLED * before.coarse_difference
        )
    if after.shows_frames_of(
        before
    ):  # to retouch a sound step does not mend it, unless its sides draw nearer
        return after.strength < -DOUBT and after.difference < NEARER * before.difference
    return after.strength < -DOUBT and _across(after) != _across(before)  # or they are like the last


def _across(here: StepContext) -> float:
    return FrameFeatures.apart_from(*here.pair) if here.exists else 0


def only_hurries(before: StepContext, after: StepContext) -> bool:
    """Whether it takes a clip by degrees to where that was going, as if it had been cut short."""
    if before.within_unit:
        return False
    ending, starting = _new_ramps(before.source, after.source), _new_ramps(before.target, after.target)
    for remedy in *ending, *starting:
        if headway(before).light if isinstance(remedy, remedies.Grade) else headway(before).move:
            return True
    is_graded = any(isinstance(remedy, remedies.Grade) for remedy in ending)
    return is_graded and after.is_broken and _colours_were_coming(before)


def _new_ramps(before: ReducedClip, after: ReducedClip) -> list[Remedy]:
    """A loop is going nowhere, so it has none."""
    new = (remedy for remedy in after.applied if remedy not in before.applied and not before.unit.loops)
    return [remedy for remedy in new if isinstance(remedy, RETOUCHES) and remedy.ramp]


def _colours_were_coming(before: StepContext) -> bool:
    (last, entry), earlier = before.pair, before.features(-_UNDER_WAY)
    if earlier is None:
        return False
    left, was = (np.linalg.norm(frame.palette - entry.palette) for frame in (last, earlier))
    return bool(left < NEARER * was)


def breaks(before: float, after: float) -> bool:
    return before < 0 and after >= _PLAINLY


def _proofs(here: StepContext, cause: Cause) -> Iterable[Hypothesis]:
    if here.at_seam:
        return cause.proved(here)
    # A retouched window is softened, so any retouch may seem to mend a jump in sharpness.
    return (h for h in _snapping(here, cause) if here.after(h.remedy).difference < NEARER * here.difference)


def _snapping(here: StepContext, cause: Cause) -> Iterator[Hypothesis]:
    """Such a drift is seen frame by frame. The scorer may take its snap for a bad frame, or a skip."""
    if cause is colour.CAUSE and (extent := snaps_at(here).colour):
        yield from colour.offers(here, [extent])
    if cause in (offset.CAUSE, scale.CAUSE) and (extent := snaps_at(here).movement):
        # A change of shape by degrees is the subject's own.
        for movement in (each for each in movements(here, zoom=True) if not each.stretch):
            yield from (offer for own, offer in undoing(here, movement, extent) if own is cause)


def _snaps(here: StepContext) -> bool:
    return any(snaps_at(here))


def _hypotheses(here: StepContext, causes: Sequence[Cause]) -> Offers:
    if not here.exists:
        return
    yield from ((stall.CAUSE, hypothesis) for hypothesis in stall.before_a_leap(here))
    if sure := _before_any_proof(here, causes):
        yield from ((sure, hypothesis) for hypothesis in chain(_proofs(here, sure), sure.at_step(here)))
        causes = [cause for cause in causes if cause is not sure]
    yield from ((cause, hypothesis) for cause in causes for hypothesis in _proofs(here, cause))
    # AVAL's rule also fails where only noise is renewed, and then any slight retouch would seem to help.
    if not here.rests and here.strength >= -DOUBT * (here.troubles_aval and here.difference > VISIBLE):
        for cause in sorted(causes, key=lambda cause: -here.chance(cause.code)):
            if here.chance(cause.code) >= _LIKELY:
                yield from ((cause, hypothesis) for hypothesis in cause.at_step(here))


def _before_any_proof(here: StepContext, causes: Sequence[Cause]) -> Cause | None:
    """Trimming bad frames away, or reversing a clip that creeps, may close a seam and pass for a proof."""
    likeliest = max(causes, key=lambda cause: here.chance(cause.code))
    hidden = (glitch.CAUSE,) if here.within_unit else (glitch.CAUSE, colour.CAUSE, offset.CAUSE, scale.CAUSE)
    is_sure = here.chance(likeliest.code) >= _SURE and here.is_broken and not here.rests
    return likeliest if is_sure and likeliest in hidden and not _snaps(here) else None


def _breaks_more(here: StepContext, after: StepContext) -> bool:
    """In a unit, or in the frames of a join that are next to it. The rest is judged with its own unit.

    A break far from any frame that has changed was there before, and this one only hid it.
    """
    window, before = after.window, here.window.strengths()

    def beside(*steps: int) -> list[int]:
        return [at % window.size for step in steps for at in (step - 1, step + 1) if window.has(at)]

    is_gap = after.exists and not after.is_whole  # a run of bad frames must go whole
    if is_gap and any(window.scores.strengths[at] >= _PLAINLY for at in beside(after.step)):
        return True
    changed = window.steps_not_in(here.window) if here.within_unit else [after.step]
    near = [*filter(window.has, changed), *beside(*changed)]
    return any(breaks(before.get(window.name_of(at), 0), window.scores.strengths[at]) for at in near)
