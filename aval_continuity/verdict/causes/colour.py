"""`colour`: exposure, tint, contrast, gamma, range or saturation jumps, or alpha was multiplied in twice."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from aval_continuity import remedies
from aval_continuity.colours import delta_e
from aval_continuity.features import tone
from aval_continuity.features.figure import tones
from aval_continuity.features.images import GAMMA, LUMA, Image, Values, blurred, straight
from aval_continuity.features.look import Look
from aval_continuity.remedies.sentences import is_video_range
from aval_continuity.results import Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.extents import Extent, Frames, extents, whole_body
from aval_continuity.verdict.hypothesis import Cause, Hypothesis
from aval_continuity.verdict.ring_detector import RingDetector
from aval_continuity.verdict.ring_traits import LEAST, TONES
from aval_continuity.verdict.site import Site

_IN_TONE = Threshold(0.45, "strength in the measures of colour")
_LEAST = Threshold(0.008, "RMS of sRGB, from 0 to 1, between the two sides' quantiles", "visible")
_FITS = Threshold(0.55, "of the gap in colour, that a grade may leave")
_SIMPLER = Threshold(0.12, "of the gap in colour, by which a grade must beat a simpler one")
_SIMPLER_IN_A_RING = Threshold(0.2, "of a facing's miss in colour, by which a grade must beat a simpler one")
_EXACT = Threshold(0.35, "of the difference between two pictures that should be one, that a grade may leave")
_DARK_EDGES = Threshold(
    0.3, "of the gap in colour of what is part transparent, that dividing by alpha may leave"
)
_MOST_CELLS = 3000
_HUES = ("redder", "greener", "bluer"), ("more cyan", "more magenta", "yellower")


def at_step(site: Site) -> Iterator[Hypothesis]:
    in_tone = (
        site.is_suspect
        and site.strength_in("brightness", "tint", "contrast", "palette", "exposure", "hue", "levels")
        > _IN_TONE
    )
    if not (in_tone or site.twins):
        return
    pairs = site.twins if site.twins and not in_tone else [site.pair]
    offered = []
    for extent in extents(site):
        facing = pairs if extent.leaving else [pair[::-1] for pair in pairs]
        ours, theirs = facing[0]
        if _has_dark_edges(ours.image, theirs.image) and (
            in_tone or all(_makes_one(tone.unpremultiplied, a, b, subject_only=False) for a, b in facing)
        ):
            yield _premultiplied(extent.frames)
            return
        colours = _colours(ours, extent.subject_only), _colours(theirs, extent.subject_only)
        known, converse = _converse(site, extent, *colours)
        for kind, grade in _grades(*colours, known):
            if in_tone or all(_makes_one(grade.apply, a, b, extent.subject_only) for a, b in facing):
                offered.append(replace(_at_step(site, extent, kind, grade, colours[0]), converse=converse))
    # Video that is washed out is at fault, whichever side it is on.
    yield from sorted(
        offered, key=lambda h: not (isinstance(h.remedy, remedies.Grade) and is_video_range(h.remedy))
    )


def _converse(
    site: Site, extent: Extent, ours: Image, theirs: Image
) -> tuple[str | None, remedies.Grade | None]:
    """The kind of grade that would make the whole of the other unit like this one, and that grade."""
    grades = list(_grades(theirs, ours))
    if site.within_unit or extent.ramp or not grades:
        return None, None
    other = site.target.unit if extent.leaving else site.source.unit
    return grades[0][0], _remedy(extent._replace(unit=other, end=other.length).frames, grades[-1][1])


def _makes_one(retouch: Callable[[Image], Image], ours: Look, theirs: Look, subject_only: bool) -> bool:
    heeded = ours.grid.inside(ours.cover)[..., None] if subject_only else True
    before, after = (
        blurred((image - theirs.image) * heeded, 1.5) for image in (ours.image, retouch(ours.image))
    )
    return cv2.norm(after) < _EXACT * cv2.norm(before)


def _at_step(site: Site, extent: Extent, kind: str, grade: tone.Grade, colours: Image) -> Hypothesis:
    remedy = _remedy(extent.frames, grade)
    state, size = _describe(kind, remedy, colours)
    return Hypothesis(remedy, extent.sentence(site, state) + _likely_cause(remedy), size)


def in_ring(ring: RingDetector, state: int) -> Iterator[Hypothesis]:
    body, figure = ring.clips[state].unit, ring.figures[state]
    frames = whole_body(ring, state)
    if ring.strength_in(state, "edges") >= 1 and ring.oddness["edges"].sizes[state] < 0:
        yield _premultiplied(frames)
    if ring.strength_in(state, *TONES) < 1:
        return
    for kind, grade in _grades_for(ring, state):
        remedy = _remedy(frames, grade)
        text, size = _describe(kind, remedy, figure.colours)
        message = f"{body.id} is {text} than the ring suggests, so it flashes on a turn."
        yield Hypothesis(remedy, message + _likely_cause(remedy), size)


def _grades_for(ring: RingDetector, state: int) -> list[tuple[str, tone.Grade]]:
    """Grades that would give the state the colours that its ring expects, the simplest first."""
    colours, expected = ring.figures[state].colours, ring.expected_tones(state)

    nearby = ring.figures[min(set(ring.trusted) - {state}, key=lambda other: abs(other - state))].colours

    def misses(grade: tone.Grade) -> Values:
        now = tones(grade.of_colours(colours))
        return np.array([(now[name] - expected[name]).mean() / LEAST[name] for name in TONES])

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
    grades["range"] = tone.VIDEO_RANGE
    left = {kind: float(np.linalg.norm(misses(grade))) for kind, grade in grades.items()}
    enough = min(left.values()) + _SIMPLER_IN_A_RING * float(np.linalg.norm(misses(tone.Grade())))
    ranked = sorted(
        left, key=lambda kind: (max(left[kind], enough), kind != "range" or left[kind] > left["exposure"])
    )
    return [("contrast" if kind == "range" else kind, grades[kind]) for kind in ranked[:2]]


def _colours(look: Look, subject_only: bool) -> Image:
    alpha = look.image[..., 3]
    cells = look.image[look.grid.inside(look.cover) if subject_only else alpha > 0.7 * alpha.max()]
    return straight(cells[:: len(cells) // _MOST_CELLS + 1])


def _grades(ours: Image, theirs: Image, known: str | None = None) -> Iterator[tuple[str, tone.Grade]]:
    """The simplest grade that fits about as well as any, and then the one that fits best.

    None, if even that fits badly; unless a kind is `known` to do the reverse, and only to have lost too much.
    """
    if min(len(ours), len(theirs)) < 8 or (gap := tone.tone_error(ours, theirs)) < _LEAST:
        return
    grades = tone.grades_between(ours, theirs)
    if ours.std(axis=0).max() < _LEAST:  # one flat colour has no contrast to change
        grades, known = {kind: grades[kind] for kind in ("exposure", "tint")}, None
    left = {kind: tone.tone_error(grade.of_colours(ours), theirs) / gap for kind, grade in grades.items()}
    best = min(left, key=left.__getitem__)
    if known and left[best] >= _FITS:
        yield known, grades[known]
    elif left[best] < _FITS:
        simplest = next(kind for kind in left if left[kind] < left[best] + _SIMPLER)
        yield from {kind: grades[kind] for kind in (simplest, best)}.items()


def _has_dark_edges(ours: Image, theirs: Image) -> bool:
    def edge_colour(image: Image) -> Image:
        cells = image[(image[..., 3] > 0.05) & (image[..., 3] < 0.8)]
        return np.asarray(cells[:, :3].sum(axis=0) / max(cells[:, 3].sum(), 1), np.float32)

    gap, left = (
        np.abs(edge_colour(image) - edge_colour(theirs)).max() for image in (ours, tone.unpremultiplied(ours))
    )
    darker = edge_colour(ours).sum() < 0.8 * edge_colour(theirs).sum()
    cores = [_mean_core(image) for image in (ours, theirs)]
    return bool(darker and left < _DARK_EDGES * gap and abs(cores[0] - cores[1]) < _DARK_EDGES * gap)


def _mean_core(image: Image) -> float:
    cells = image[image[..., 3] > 0.97]
    return float(cells[:, :3].mean()) if len(cells) else 0.0


def _premultiplied(frames: Frames) -> Hypothesis:
    message = (
        f"What is part transparent in {frames['unit']} is too dark. "
        "It was most likely exported with premultiplied alpha."
    )
    return Hypothesis(remedies.Unpremultiply(**frames), message)


def _remedy(frames: Frames, grade: tone.Grade) -> remedies.Grade:
    red, green, blue, lift, gamma, saturation = (round(value, 3) for value in (*grade.gains, *grade[1:]))
    return remedies.Grade(**frames, gains=(red, green, blue), lift=lift, gamma=gamma, saturation=saturation)


def _likely_cause(remedy: remedies.Grade) -> str:
    return " Its video range, 16 to 235, was most likely read as full range." * is_video_range(remedy)


def _describe(kind: str, remedy: remedies.Grade, colours: Image) -> tuple[str, Size]:
    """How the frames differ from what the remedy makes of them."""
    mended = tone.Grade(remedy.gains, remedy.lift, remedy.gamma, remedy.saturation).of_colours(colours)
    now, right = (np.power(c, GAMMA, dtype=np.float64).mean(axis=0) + 1e-5 for c in (colours, mended))
    stops = np.log2(now / right)
    if kind in ("contrast", "saturation"):
        factor = remedy.saturation if kind == "saturation" else remedy.gains[1] ** (1 / GAMMA)
        percent = round(abs(1 / max(factor, 0.01) - 1) * 100)
        return f"{percent}% {'lower' if factor > 1 else 'higher'} in {kind}", Size(percent, "percent")
    difference, brightness = delta_e(now, right), float(stops @ LUMA)
    if abs(brightness) >= np.ptp(stops):
        way = ("brighter" if brightness > 0 else "darker") + f" (gamma {1 / remedy.gamma:.2f})" * (
            kind == "gamma"
        )
        return f"{abs(brightness):.{1 if abs(brightness) >= 0.1 else 2}f} stops {way}", Size(
            round(abs(brightness), 2), "stops"
        )
    hue = stops - stops.mean()
    channel = int(np.abs(hue).argmax())
    return f"{_HUES[int(hue[channel] < 0)][channel]} (ΔE {difference:.0f})", Size(
        round(difference, 1), "deltaE"
    )


CAUSE = Cause(
    "colour", "Brightness, tint or grade jumps.", harm=5, complexity=7, at_step=at_step, in_ring=in_ring
)
