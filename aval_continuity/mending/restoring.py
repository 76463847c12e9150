"""Make bad frames again from themselves: they usually still hold the true pose."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from aval_continuity.features.backdrop import Backdrop
from aval_continuity.features.images import LEVEL, Image, Values, distances
from aval_continuity.mending import meant
from aval_continuity.mending.alignment import Alignment, aligned
from aval_continuity.mending.colour_table import ColourTable
from aval_continuity.mending.gaps import tone_towards
from aval_continuity.mending.guiding import bent_to, combing
from aval_continuity.mending.holes import HELPS, MOST_GUESSED, Frames, Hole
from aval_continuity.mending.pictures import (
    Corrected,
    Deinterlaced,
    Levelled,
    Patched,
    Recoloured,
    Retextured,
    Unpremultiplied,
    Warped,
)
from aval_continuity.mending.pixels import premultiplied, softened
from aval_continuity.mending.views import View
from aval_continuity.thresholds import Threshold

_RECOLOURS = Threshold(0.8, "of a frame's strangeness, that a grade or a patch may leave and be sure")
_RETURNS = Threshold(0.72, "of its distance from the guess, that a move may leave and be sure")
_REDRAWS = Threshold(0.5, "of its strangeness, that a table or new detail may leave; those lessen any")
_MAY_EXPLAIN = Threshold(0.87, "of either, that a restoration may leave and be offered")
_NEAR = Threshold(2.3, "times a guess's own error, within which a restored frame must be")
_FAMILIAR = Threshold(3, "times the strangeness of sound frames, within which a restored frame must be")
_OUT_OF_PLACE = Threshold(1.2, "times a guess's own error, for a frame to have surely moved")
_SHARPER = Threshold(1.7, "times the detail of its neighbours, or as much less, for noise or blur", "visible")
_PART = Threshold(0.6, "of all that moves, beyond which a patch keeps too little to be worth its edge")
_SPOT = Threshold(0.15, "of all that moves, within which a patch changes less than a grade or a move")
_TOGETHER = Threshold(1.1, "times what separate corrections leave, within which one for all is believed")
_WHOLE = Threshold(1.1, "times what a move by parts of a pixel leaves, within which whole pixels will do")
_COMBED = Threshold(1.1, "times the difference between rows that are two apart", "geometry")
_FAINT = Threshold(0.93, "of the opacity of its neighbours", "visible")
_SHORTER = Threshold(0.7, "of the steps that another order does away with, that its own must get below")
_MOST_REORDERED = 24  # frames
_INVERTED = "turned back from a negative"


class Restoration(NamedTuple):
    """One that is not `sure` may be fitting the motion. `effect` says what may have been meant."""

    how: str
    frames: Frames
    sure: bool = True
    effect: str = ""


def restorations(hole: Hole, *, is_stale: bool) -> Iterator[Restoration]:
    """Those that explain the damage, the most faithful first. A stale frame has no true pose to keep."""
    if 1 < len(hole.run) <= _MOST_REORDERED:
        yield from _reordered(hole)
    if len(hole.run) > MOST_GUESSED or hole.is_blank:
        return
    ways = (
        [_regraded] if is_stale else [_deinterlaced, _spot_patched, _regraded, _moved, _patched, _retextured]
    )
    for way in ways:
        yield from (each for each in way(hole) if _is_ordinary(hole, each.frames))


def _is_ordinary(hole: Hole, frames: Frames) -> bool:
    """Whether no gross fault is left. Where a guess is no better than the damage, anything is welcome."""
    if hole.distance(hole.own) < HELPS:
        return True
    return hole.distance(frames) < _NEAR and hole.strangeness(frames) < _FAMILIAR


def _is_as_sharp(hole: Hole, frames: Frames) -> bool:
    return 1 / _SHARPER < hole.sharpness(frames) < _SHARPER


def _judged(how: str, frames: Frames, left: float, most: float, effect: str) -> Iterator[Restoration]:
    if left < _MAY_EXPLAIN:
        yield Restoration(how, frames, left < most, effect)


def _stranger(hole: Hole, frames: Frames) -> float:
    return hole.strangeness(frames) / hole.strangeness(hole.own)


def _first(hole: Hole, frames: Frames) -> tuple[Image, Image]:
    """The first frame, before and after."""
    return hole.view[hole.own[hole.run.start]], hole.view[frames[hole.run.start]]


def _reordered(hole: Hole) -> Iterator[Restoration]:
    """By reversing whichever stretch shortens the path most, until none does (2-opt)."""
    pictures = [hole.ends[0], *(hole.cut[n] for n in hole.run), hole.ends[1]]
    apart = distances(np.array([softened(hole.view[picture]) for picture in pictures]))

    def path(order: Sequence[int]) -> float:
        return float(apart[order[:-1], order[1:]].sum())

    order = first = list(range(len(pictures)))
    while True:
        stretches = combinations(range(1, len(order)), 2)
        best = min((order[:a] + order[a:b][::-1] + order[b:] for a, b in stretches), key=path)
        if path(best) >= path(order):
            break
        order = best
    kept = sum(apart[a, b] for a, b in pairwise(order) if abs(a - b) == 1)
    if order != first and path(order) - kept < _SHORTER * (path(first) - kept):
        frames = {n: pictures[at] for n, at in zip(hole.run, order[1:-1], strict=True)}
        yield Restoration("put in order", frames)


def _deinterlaced(hole: Hole) -> Iterator[Restoration]:
    frame, side = (
        combing(premultiplied(hole.painter.whole(picture)))
        for picture in (hole.own[hole.run.start], hole.ends[0])
    )
    if frame > _COMBED * max(side, 0.8):
        fields = ({n: Deinterlaced(own, field) for n, own in hole.own.items()} for field in (0, 1))
        yield Restoration("deinterlaced", min(fields, key=hole.distance))


def _regraded(hole: Hole) -> Iterator[Restoration]:
    """A table has the freedom to fit anything a little, so it comes first only if it does far better."""
    how, frames = min(_grades(hole), key=lambda each: hole.strangeness(each[1]))
    if _stranger(hole, frames) >= _MAY_EXPLAIN:
        return
    table = _by_table(hole, frames)
    ways = [
        (how, frames, _RECOLOURS),
        ("regraded colour by colour, to match its neighbours", table, _REDRAWS),
    ]
    is_better = hole.strangeness(table) < _MAY_EXPLAIN * hole.strangeness(frames)
    for how, frames, most in ways[::-1] if is_better else ways:
        if _is_as_sharp(hole, frames):
            effect = "" if how == _INVERTED else meant.brief_grade(*_first(hole, frames), len(frames))
            yield from _judged(how, frames, _stranger(hole, frames), most, effect)


def _by_table(hole: Hole, guides: Frames) -> Frames:
    """The `guides` are graded well enough for their poses to be matched."""
    view = View(hole.painter, (*hole.ends, *hole.own.values()), whole=True)  # the backdrop's colours too

    def table(frame: int) -> ColourTable:
        bent = [bent_to(view[guides[frame]], view[end]) for end in hole.ends]
        return ColourTable.between(np.vstack([view[hole.own[frame]]] * 2), np.vstack(bent))

    return {n: Recoloured(own, table(n)) for n, own in hole.own.items()}


def _grades(hole: Hole) -> Iterator[tuple[str, Frames]]:
    def graded(frames: Sequence[int]) -> Frames:
        tone = tone_towards([hole.view[hole.own[n]] for n in frames], hole.sides)
        return {n: Corrected(hole.own[n], tone) for n in frames}

    first, guess = hole.view[hole.own[hole.run.start]], hole.guessed[hole.run.start]
    if _is_negative(first, guess):
        yield _INVERTED, {n: Levelled(own, (-1, -1, -1, 1), (1, 1, 1, 0)) for n, own in hole.own.items()}
    yield "regraded, to match its neighbours", _together_or_apart(hole, graded, hole.strangeness)
    if guess[..., 3].min() < 0.5:
        yield "unpremultiplied", {n: Unpremultiplied(own) for n, own in hole.own.items()}
        most = min(float(side[..., 3].max()) for side in hole.sides) + 1e-6
        shares = {n: float(hole.view[own][..., 3].max()) / most for n, own in hole.own.items()}
        if LEVEL < min(shares.values()) < _FAINT:
            solid = {n: Levelled(own, (1, 1, 1, max(1 / shares[n], 1))) for n, own in hole.own.items()}
            yield "made as opaque as its neighbours", solid


def _is_negative(image: Image, guess: Image) -> bool:
    both = np.minimum(image[..., 3], guess[..., 3]) > 0.9
    ours, theirs = image[both, :3], guess[both, :3]
    return bool(np.abs(1 - ours - theirs).sum() < np.abs(ours - theirs).sum() / 2)


def _moved(hole: Hole) -> Iterator[Restoration]:
    """The whole picture; or its subject alone, if that is on a backdrop which has stayed."""
    found = [_move(hole, None)]
    backdrop = Backdrop.behind(np.array([hole.view[picture] for picture in hole.near]))
    if backdrop and backdrop.is_alike_in(hole.view[hole.own[hole.run.start]], hole.sides[0]):
        found.append(_move(hole, backdrop))
    how, frames = min(found, key=lambda each: hole.distance(each[1]) * hole.strangeness(each[1]))
    matrices = [np.reshape(each.matrix, (2, 3)) for each in frames.values() if isinstance(each, Warped)]
    effect, before = (
        meant.brief_move(matrices, hole.view.corner + hole.view.size / 2),
        hole.distance(hole.own),
    )
    for each in _judged(how, frames, hole.distance(frames) / (before + 1e-9), _RETURNS, effect):
        yield each._replace(sure=each.sure and before > _OUT_OF_PLACE)


def _move(hole: Hole, backdrop: Backdrop | None) -> tuple[str, Frames]:
    view, kinds = hole.view, {}

    def subject(image: Image) -> Image:
        return image * backdrop.matte(image)[..., None] if backdrop else image

    def by(matrix: Values, frames: Sequence[int]) -> Frames:
        numbers, scenery = tuple(matrix[:2].ravel().tolist()), hole.near if backdrop else ()
        return {n: Warped(hole.own[n], numbers, hole.guesses[n], scenery) for n in frames}

    def warped(frames: Sequence[int]) -> Frames:
        found = aligned(
            [subject(view[hole.own[n]]) for n in frames], [subject(hole.guessed[n]) for n in frames]
        )
        matrix = _on_canvas(found, hole)
        exact = by(matrix, frames)
        if found.kind in ("moved", "flipped"):  # whole pixels need no resampling
            ways = [_about_the_middle(matrix, hole.painter.canvas)] * (found.kind == "flipped")
            most = _WHOLE * hole.distance(exact) + 0.1
            wholes = (by(way, frames) for way in (*ways, matrix.round()))
            exact = next((whole for whole in wholes if hole.distance(whole) < most), exact)
        kinds.update(dict.fromkeys(exact.values(), found.kind))
        return exact

    frames = _together_or_apart(hole, warped, hole.distance)
    return f"{kinds[frames[hole.run.start]]} back, to match its neighbours", frames


def _about_the_middle(flip: Values, canvas: tuple[int, int]) -> Values:
    """The same flip of the whole canvas, as most are."""
    signs = np.sign(flip.diagonal()[:2])
    return np.column_stack([np.diag(signs), np.multiply(canvas, signs < 0)])


def _on_canvas(found: Alignment, hole: Hole) -> Values:
    view = hole.view
    placed = np.diag([*view.size / hole.sides[0].shape[1::-1], 1])
    placed[:2, 2] = view.corner
    return np.asarray(placed @ found.matrix @ np.linalg.inv(placed))


def _together_or_apart(
    hole: Hole, corrected: Callable[[Sequence[int]], Frames], measure: Callable[[Frames], float]
) -> Frames:
    """One correction for all the frames keeps the motion among them, and is better measured."""
    together = corrected(list(hole.own))
    if len(together) == 1 or measure(together) < 1:
        return together
    apart = {n: corrected([n])[n] for n in hole.own}
    return together if measure(together) < _TOGETHER * measure(apart) + 0.1 else apart


def _spot_patched(hole: Hole) -> Iterator[Restoration]:
    """A grade could hide a spot too, but would touch all else of its colour."""
    if hole.damage[1] < _SPOT:
        yield from (each for each in _patched(hole) if _stranger(hole, each.frames) < _REDRAWS)


def _patched(hole: Hole) -> Iterator[Restoration]:
    region, share = hole.damage
    frames = {n: Patched(own, hole.guesses[n], region) for n, own in hole.own.items()}
    if 0 < share < _PART and _is_as_sharp(hole, frames):
        how, effect = "patched from its neighbours by optical flow", meant.flash(*_first(hole, frames))
        yield from _judged(how, frames, _stranger(hole, frames), _RECOLOURS, effect)


def _retextured(hole: Hole) -> Iterator[Restoration]:
    frames = {n: Retextured(own, *hole.ends, hole.guesses[n].share) for n, own in hole.own.items()}
    if not _is_as_sharp(hole, hole.own):
        how = "given the detail of its neighbours, by optical flow"
        yield from _judged(how, frames, _stranger(hole, frames), _REDRAWS, meant.flash(*_first(hole, frames)))
