"""`colour`: exposure, tint, contrast, gamma, range, saturation or hue jumps; or alpha is premultiplied."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity import remedies
from aval_continuity.features import tone
from aval_continuity.features.figure import tones
from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.features.images import GAMMA, LEVEL, LUMA, Image, Values, blurred
from aval_continuity.project import Unit
from aval_continuity.remedies.sentences import is_video_range, matte_name
from aval_continuity.results import Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.cause import Cause, Hypothesis
from aval_continuity.verdict.causes.estimates.dark_edges import has_dark_edges
from aval_continuity.verdict.causes.estimates.extents import Extent, Frames, extents, whole_body
from aval_continuity.verdict.causes.estimates.sides import EXACT, colours_of, unlike_twins
from aval_continuity.verdict.grade_words import described, likely_cause
from aval_continuity.verdict.rings.detector import RingDetector
from aval_continuity.verdict.rings.traits import LEAST, TONES
from aval_continuity.verdict.steps.context import Pair, StepContext

_Retouch = Callable[[Image], Image]

_LEAST = Threshold(0.004, "RMS of sRGB, from 0 to 1, between the two sides' quantiles", "visible")
_SIMPLER = Threshold(0.12, "of the gap in colour, by which a grade must beat a simpler one")
_SIMPLER_IN_A_RING = Threshold(0.2, "of a facing's miss in colour, by which a grade must beat a simpler one")
_NEARER = Threshold(0.85, "of the distance to the nearest facing's palette, that a grade may leave")
_GREY = Threshold(0.12, "of the saturation, below which too little is left to bring back", "geometry")
_FLATTENED = Threshold(0.25, "of the contrast: with less, any picture meets a plain one", "geometry")
_ALIGNED = Threshold(0.9, "correlation between two pictures, for their cells to be compared", "geometry")
_PARTED = LEVEL / 2  # in the mean


def at_step(here: StepContext) -> Iterator[Hypothesis]:
    """What a creep has burnt out cannot be brought back, but the loop's start can be made to meet it."""
    from_start = [Extent.all_of(here.source.unit, "start", here)] if here.seam.kind == "loop" else []
    return offers(here, [*extents(here), *from_start])


def _run_ups_first(here: StepContext, places: Iterable[Extent]) -> list[Extent]:
    """Where a gap is seen to come or go in a few frames, a ramp over all the rest would spoil those."""
    found = {place: place.run_up(here, partial(_usual_change, place.subject_only)) for place in places}
    return [*filter(None, found.values()), *(place for place, run_up in found.items() if not run_up)]


def _usual_change(subject_only: bool, a: FrameFeatures, b: FrameFeatures) -> Values:
    return tone.usual_change(*colours_of(a, b, subject_only))


def offers(here: StepContext, places: Iterable[Extent]) -> Iterator[Hypothesis]:
    return _offer(here, places, [here.pair], lambda *_: True)


def proved(here: StepContext) -> Iterator[Hypothesis]:
    if twins := unlike_twins(here):
        yield from _offer(here, extents(here), twins, _makes_one)


def _offer(
    here: StepContext,
    places: Iterable[Extent],
    pairs: list[Pair],
    suffices: Callable[[_Retouch, list[Pair], bool], bool],
) -> Iterator[Hypothesis]:
    grades = cache(lambda ours, theirs, only: _grades(*colours_of(ours, theirs, only)))
    offered = []
    for extent in _run_ups_first(here, places):
        facing = pairs if extent.leaving else [(b, a) for a, b in pairs]
        (ours, theirs), only = facing[0], extent.subject_only
        is_dark = not extent.ramp and has_dark_edges(ours.image, theirs.image)
        if is_dark and suffices(tone.unpremultiplied, facing, False):
            yield _premultiplied(extent.frames)
        found = grades(ours, theirs, only)
        for kind, grade in found.of_a_part if extent.ramp or extent.is_partial else found.of_a_unit:
            if max(grade.gains) ** (1 / GAMMA) < _FLATTENED:
                continue
            if grade.saturation < _GREY and not here.within_unit:
                other = here.target.unit if extent.leaving else here.source.unit
                offered.append(_greyed(other, _remedy(extent.frames, grade)))
            elif suffices(grade.apply, facing, only):
                spares = only and not grade.matrix and _would_show(grade, ours, theirs)
                remedy = _remedy(extent._replace(subject_only=spares).frames, grade)
                state, size = described(kind, remedy, colours_of(ours, theirs, only)[0])
                offered.append(Hypothesis(remedy, extent.sentence(here, state) + likely_cause(remedy), size))
    # Video that is washed out is at fault, whichever side it is on.
    yield from sorted(
        offered,
        key=lambda h: not (isinstance(h.remedy, remedies.Grade) and is_video_range(h.remedy)),
    )


def by_palettes(here: StepContext, extent: Extent, before: Image, after: Image) -> Iterator[Hypothesis]:
    """From the colours on the step's two sides, in any poses, if a grade explains most of how they differ."""
    ours, theirs = (before, after) if extent.leaving else (after, before)
    for kind, grade in _grades(ours, theirs).of_a_unit:
        if tone.tone_error(grade.of_colours(ours), theirs) < EXACT * tone.tone_error(ours, theirs):
            state, size = described(kind, remedy := _remedy(extent.frames, grade), ours)
            yield Hypothesis(remedy, extent.sentence(here, state) + likely_cause(remedy), size)


def _greyed(unit: Unit, converse: remedies.Grade) -> Hypothesis:
    """To take the colour from the other side would make them meet, but is no mending."""
    saturation = round(1 / max(converse.saturation, 0.01), 3)
    remedy = remedies.Grade(
        unit=unit.id, range=(0, unit.length), gains=(1, 1, 1), lift=0, gamma=1, saturation=saturation
    )
    percent = round(100 * (1 - converse.saturation))
    message = (
        f"{unit.id} is {percent}% lower in saturation than what it is joined to, so the picture jumps there."
    )
    return Hypothesis(remedy, message, Size(percent, "percent"), converse=converse)


def _makes_one(retouch: _Retouch, pairs: list[Pair], subject_only: bool) -> bool:
    def left(image: Image, ours: FrameFeatures, theirs: FrameFeatures) -> float:
        heeded = ours.grid.inside(ours.cover)[..., None] if subject_only else True
        return cv2.norm(blurred((image - theirs.image) * heeded, 1.5))

    return all(left(retouch(a.image), a, b) < EXACT * left(a.image, a, b) for a, b in pairs)


def in_ring(ring: RingDetector, state: int) -> Iterator[Hypothesis]:
    if ring.strength_in(state, "edges") >= 1 and ring.oddness["edges"].sizes[state] < 0:
        yield _premultiplied(whole_body(ring, state))
    if ring.strength_in(state, *TONES) >= 1:
        yield from filter(None, [by_backdrop(ring, state)])
        yield from (_of_state(ring, state, *each) for each in _grades_for(ring, state))


def by_backdrop(ring: RingDetector, state: int) -> Hypothesis | None:
    """The grade that gives a state its ring's backdrop, which is exact; if it suits its subject too."""
    if not (grade := ring.elsewhere.get(state)) or state not in ring.trusted or "red" not in ring.oddness:
        return None
    misses = _misses_of(ring, state)
    if np.linalg.norm(misses(grade)) >= np.linalg.norm(misses(tone.Grade())):
        return None
    is_even = np.ptp(np.log2(grade.gains)) < LEAST["red"] / 2
    offer = _of_state(ring, state, "exposure" if is_even else "tint", grade)
    return offer if state not in ring.after(offer.remedy).elsewhere else None


def _of_state(ring: RingDetector, state: int, kind: str, grade: tone.Grade) -> Hypothesis:
    remedy = _remedy(whole_body(ring, state), grade)
    text, size = described(kind, remedy, ring.figures[state].colours)
    message = f"{remedy.unit} is {text} than the ring suggests, so it flashes on a turn."
    return Hypothesis(remedy, message + likely_cause(remedy), size)


def _misses_of(ring: RingDetector, state: int) -> Callable[[tone.Grade], Values]:
    """How far a grade would leave the state's colours from those that its ring expects."""
    colours, expected = ring.figures[state].colours, ring.expected_tones(state)

    def misses(grade: tone.Grade) -> Values:
        now = tones(grade.of_colours(colours))
        return np.array([(now[name] - expected[name]).mean() / LEAST[name] for name in TONES])

    return misses


def _grades_for(ring: RingDetector, state: int) -> list[tuple[str, tone.Grade]]:
    """Grades that would give the state the colours that its ring expects, the simplest first."""
    colours, misses = ring.figures[state].colours, _misses_of(ring, state)
    nearby = ring.figures[min(set(ring.trusted) - {state}, key=lambda other: abs(other - state))].colours

    def fitted(make: Callable[[Values], tone.Grade], unknowns: int) -> tone.Grade:
        """Gauss-Newton. A strong tint is far from no change, so that starts from a neighbour's colours."""
        values = (
            np.log2(tone.grades_between(colours, nearby)["tint"].gains)
            if unknowns == 3
            else np.zeros(unknowns)
        )
        for _ in range(3):
            here = misses(make(values))
            slopes = np.column_stack(
                [(misses(make(values + 0.05 * axis)) - here) / 0.05 for axis in np.eye(unknowns)]
            )
            values -= np.linalg.lstsq(slopes, here, rcond=None)[0].clip(-1.5, 1.5)
        return make(values)

    grades = {kind: fitted(*family) for kind, family in tone.FAMILIES.items()}
    between = tone.grades_between(colours, nearby)  # these reach further than a few steps from no change do
    grades |= {
        "range": tone.VIDEO_RANGE,
        "wash": between["contrast"],
        "gamma": between["gamma"],
        "hue": between["hue"],
    }
    left = {kind: float(np.linalg.norm(misses(grade))) for kind, grade in grades.items()}
    enough = min(left.values()) + _SIMPLER_IN_A_RING * float(np.linalg.norm(misses(tone.Grade())))
    ranked = sorted(
        left, key=lambda kind: (max(left[kind], enough), kind != "range" or left[kind] > left["exposure"])
    )
    helpful = [kind for kind in ranked[:2] if _brings_its_palette_nearer(ring, state, grades[kind])]
    return [("contrast" if kind in ("range", "wash") else kind, grades[kind]) for kind in helpful]


def _brings_its_palette_nearer(ring: RingDetector, state: int, grade: tone.Grade) -> bool:
    """Guide lines, or a light from another side, also move the measures of colour."""
    others = np.array([tone.palette(ring.figures[other].colours) for other in ring.trusted if other != state])
    before, after = (
        np.linalg.norm(others - tone.palette(colours), axis=1).min()
        for colours in (ring.figures[state].colours, grade.of_colours(ring.figures[state].colours))
    )
    return bool(after < _NEARER * before)


def _would_show(grade: tone.Grade, ours: FrameFeatures, theirs: FrameFeatures) -> bool:
    """Whether it would part the two backdrops. A black one stays black, and then no matte is needed."""
    behind = (np.maximum(ours.cover, theirs.cover) < 0.5).view(np.uint8)
    now, graded = (
        cv2.norm(i, theirs.image, cv2.NORM_L1, behind) for i in (ours.image, grade.apply(ours.image))
    )
    return graded > now + _PARTED * 3 * behind.size


class _Grades(NamedTuple):
    """Each with its kind. Only all of a unit can have been read by the wrong matrix."""

    of_a_part: list[tuple[str, tone.Grade]]
    of_a_unit: list[tuple[str, tone.Grade]]


def _grades(ours: Image, theirs: Image) -> _Grades:
    """The simplest grade that fits about as well as any, the one that fits best, and all kinds together."""
    if min(len(ours), len(theirs)) < 8 or (gap := tone.tone_error(ours, theirs)) < _LEAST:
        return _Grades([], [])
    grades = tone.grades_between(ours, theirs)
    if ours.std(axis=0).max() < _LEAST:  # one flat colour has no contrast to change
        grades = {kind: grades[kind] for kind in ("exposure", "tint")}

    def left_by(grade: tone.Grade) -> float:
        return tone.tone_error(grade.of_colours(ours), theirs) / gap

    left = {kind: left_by(grade) for kind, grade in grades.items()}
    best = min(left, key=left.__getitem__)
    simplest = next(kind for kind in left if left[kind] < left[best] + _SIMPLER)
    fitted = list({kind: grades[kind] for kind in (simplest, best)}.items())
    a, b = (luma - luma.mean() for luma in (ours @ LUMA, theirs @ LUMA))
    aligned = a.shape == b.shape and bool(a @ b > _ALIGNED * np.sqrt((a @ a) * (b @ b)) + _LEAST)
    grade = tone.refined(grades[best], ours, theirs, aligned=aligned)
    if aligned or left_by(grade) < left[best] - _SIMPLER / 2:
        fitted.append(("all", grade))
    # A matrix has nothing to fit, so it is no chance if it leaves next to nothing, or beats all that has.
    matrices = []
    for grade in (tone.Grade(matrix=name) for name in tone.MATRICES):
        if (own := left_by(grade)) < max(_SIMPLER, min(EXACT, left[best] - _SIMPLER)):
            matrices.append(("matrix", grade))
            if own < left[best] - _SIMPLER:
                return _Grades(fitted, matrices)
    return _Grades(fitted, matrices + fitted)


def _premultiplied(frames: Frames) -> Hypothesis:
    return matted(remedies.Unpremultiply(**frames))


def matted(remedy: remedies.Unpremultiply) -> Hypothesis:
    state, export = (
        (f"mixed with {matte_name(remedy)}", "matted with that colour")
        if any(remedy.matte)
        else ("too dark", "with premultiplied alpha")
    )
    message = f"What is part transparent in {remedy.unit} is {state}. It was most likely exported {export}."
    return Hypothesis(remedy, message)


def _remedy(frames: Frames, grade: tone.Grade) -> remedies.Grade:
    red, green, blue, lift, gamma, saturation = (round(value, 3) for value in (*grade.gains, *grade[1:4]))
    return remedies.Grade(
        **frames,
        gains=(red, green, blue),
        lift=lift,
        gamma=gamma,
        saturation=saturation,
        hue=round(grade.hue),
        matrix=grade.matrix,
    )


CAUSE = Cause(
    "colour",
    "Brightness, tint or grade jumps.",
    harm=5,
    complexity=7,
    at_step=at_step,
    proved=proved,
    in_ring=in_ring,
)
