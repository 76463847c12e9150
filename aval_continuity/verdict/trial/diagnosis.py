"""Why is a step broken? A cause is named only if its remedy removes the break and makes no new one."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from itertools import chain, count, islice
from typing import NamedTuple, TypeVar

from aval_continuity import remedies
from aval_continuity.results import Finding
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.cause import Cause, Hypothesis
from aval_continuity.verdict.causes import all_causes, colour, glitch, offset, scale
from aval_continuity.verdict.causes.estimates.sides import EXACT
from aval_continuity.verdict.steps.context import DOUBT, StepContext
from aval_continuity.verdict.steps.proofs import VISIBLE

_LIKELY = Threshold(0.6, "chance of a code, for its remedies to be tried")
_SURE = Threshold(0.9, "chance of a glitch, for that to be tried before any proof")
_MOSTLY = Threshold(0.3, "of a break's strength, that a remedy may leave")
_PLAINLY = Threshold(1, "strength by which a step must change, for a remedy to have mended or broken it")
_HELPS = Threshold(0.9, "of the difference across a step, that a move may leave, beside a grade")
RETOUCHES = remedies.Shift, remedies.Scale, remedies.Grade
_OF_TWO = "colour", "offset", "scale", "mismatch"  # what the scorer may make of a move and a grade together

T = TypeVar("T")
Offers = Iterator[tuple[Cause, Hypothesis]]


class Diagnosis(NamedTuple):
    """One finding, or two retouches where neither does alone. `left` is the strength that they leave."""

    findings: tuple[Finding, ...]
    left: float


class Trials:
    """The remedies for one step. Each is estimated once and tried once, however often it is asked for."""

    def __init__(self, here: StepContext) -> None:
        self._here = here
        self._hypotheses = _replayed(_hypotheses(here, all_causes()))
        self._working = _replayed(_working(here, self._hypotheses()))

    def offer_any_but(self, codes: Container[str]) -> bool:
        return any(_hypotheses(self._here, [cause for cause in all_causes() if cause.code not in codes]))

    def single(self) -> Iterator[Diagnosis]:
        """Each remedy that works at this step: those that are proved, and then the likeliest first."""
        return self._working()

    def clean(self) -> Iterator[Diagnosis]:
        """Those that leave no break at all."""
        return (diagnosis for diagnosis in self.single() if diagnosis.left < 0)

    def compound(self) -> Iterator[Diagnosis]:
        """A move and a grade of the same frames, as for a creep of both size and light.

        Each spoils the other's estimate, and hides it from the scorer. So a rough grade lets the move be
        measured, and the grade is then measured again on the frames as they are moved.
        """
        here = self._here
        if here.rests or not here.is_broken or sum(map(here.chance, _OF_TWO)) < _LIKELY:
            return
        for frames, rough in _nearest(colour.CAUSE, here).items():
            graded = here.after(rough.remedy)
            for cause in offset.CAUSE, scale.CAUSE:
                move = _nearest(cause, graded).get(frames)
                if move and graded.after(move.remedy).difference < _HELPS * graded.difference:
                    moved = here.after(move.remedy)
                    grade = _nearest(colour.CAUSE, moved).get(frames, rough)
                    both = moved.after(grade.remedy)
                    needs = _needs(graded, both, "offset", "scale") and _needs(moved, both, "colour")
                    if needs and _works(here, both):
                        yield Diagnosis((cause.named(move), colour.CAUSE.named(grade)), both.strength)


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


def _working(here: StepContext, offers: Offers) -> Iterator[Diagnosis]:
    """Once one leaves no break, other estimates of the same are not tried."""
    solved = set[Hashable]()
    for cause, hypothesis in (offer for offer in offers if _aim(offer[1].remedy) not in solved):
        if _works(here, after := here.after(hypothesis.converse or hypothesis.remedy)):
            solved.update([_aim(hypothesis.remedy)] * (after.strength < 0))
            yield Diagnosis((cause.named(hypothesis),), after.strength)


def _aim(remedy: remedies.Remedy) -> tuple[Hashable, ...]:
    """What it does, and to which frames, whatever the amount."""
    if isinstance(remedy, RETOUCHES):
        return type(remedy), remedy.unit, remedy.range, remedy.ramp
    return (remedy,)


def _nearest(cause: Cause, here: StepContext) -> dict[Hashable, Hypothesis]:
    """For each run of frames that it might retouch, the estimate that brings the two sides nearest."""
    offers = defaultdict(list)
    for offer in chain(cause.proved(here) if here.at_seam else (), cause.at_step(here)):
        if isinstance(offer.remedy, RETOUCHES) and not offer.converse:
            offers[_aim(offer.remedy)[1:]].append(offer)
    return {
        frames: min(own, key=lambda offer: here.after(offer.remedy).difference)
        for frames, own in offers.items()
    }


def _needs(one: StepContext, both: StepContext, *codes: str) -> bool:
    """Whether, after `one` retouch, another with these codes is called for.

    In quick motion almost any brings two frames nearer. So it must do far more, or the scorer must name it.
    """
    if both.difference < EXACT * one.difference:
        return True
    return sum(map(one.chance, codes)) >= _LIKELY and both.strength < one.strength - _PLAINLY


def _works(here: StepContext, after: StepContext) -> bool:
    """A step that is only in doubt is mended too if its twins become one picture."""
    if not (after.source.frames and after.target.frames):  # with no picture left, there is no break either
        return False
    if here.rests:  # the ring's evidence outweighs one loop's, unless that has a break of its own
        return after.strength < DOUBT or here.strength < here.prior
    is_exact = not here.is_broken and after.difference < EXACT * here.difference and after.strength < _PLAINLY
    return (mends(here, after) or (is_exact and bool(here.twins(1)))) and not _breaks_more(here, after)


def mends(before: StepContext, after: StepContext) -> bool:
    """In still footage the scorer sees even what a good estimate leaves, though nobody else could."""
    if after.strength < min(max(_MOSTLY * before.strength, 0), before.strength - _PLAINLY):
        return True
    if before.is_broken:
        is_slight = after.difference < VISIBLE or after.strength < EXACT * before.strength
        return after.window.loss is not None and after.difference < EXACT * before.difference and is_slight
    return after.strength < -DOUBT and not after.shows_as(before)


def breaks(before: float, after: float) -> bool:
    return before < 0 and after >= _PLAINLY


def _hypotheses(here: StepContext, causes: Sequence[Cause]) -> Offers:
    if not here.exists:
        return
    # To trim bad frames away may close a loop too, and would pass for a proof.
    likeliest = max(causes, key=lambda cause: here.chance(cause.code))
    if (
        likeliest is glitch.CAUSE
        and here.chance(likeliest.code) >= _SURE
        and here.is_broken
        and not here.rests
    ):
        yield from ((glitch.CAUSE, hypothesis) for hypothesis in glitch.at_step(here))
        causes = [cause for cause in causes if cause is not glitch.CAUSE]
    for cause in causes if here.at_seam else ():
        yield from ((cause, hypothesis) for hypothesis in cause.proved(here))
    # AVAL's rule also fails where only noise is renewed, and then any slight retouch would seem to help.
    if not here.rests and here.strength >= -DOUBT * (here.troubles_aval and here.difference > VISIBLE):
        for cause in sorted(causes, key=lambda cause: -here.chance(cause.code)):
            if here.chance(cause.code) >= _LIKELY:
                yield from ((cause, hypothesis) for hypothesis in cause.at_step(here))


def _breaks_more(here: StepContext, after: StepContext) -> bool:
    """In a unit, or in the frames of a join that are next to it. The rest is judged with its own unit."""
    before, now = here.window.strengths(), list(after.window.strengths().items())
    near = now if here.within_unit else now[max(after.step - 1, 0) : after.step + 2]
    if after.exists and after.window.spans[after.step] > 1:  # a run of bad frames must go whole
        beside = [at % after.window.size for at in (after.step - 1, after.step + 1) if after.window.has(at)]
        if after.window.scores.strengths[beside].max(initial=0) >= _PLAINLY:
            return True
    return any(breaks(before.get(step, 0), strength) for step, strength in near)
