"""Ways to make bad frames again from the rest of their unit, the most faithful first."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from aval_continuity.features import tone
from aval_continuity.features.images import Image, blurred, largest_change, straight
from aval_continuity.features.registration import register
from aval_continuity.media.convert import Original
from aval_continuity.mending.light import from_light, glimpse, to_light
from aval_continuity.mending.morph import morph
from aval_continuity.mending.reel import Reel, Take
from aval_continuity.mending.retouch import graded, moved
from aval_continuity.results import Region
from aval_continuity.thresholds import Threshold

_TWIN = Threshold(0.3, "of a step, between the frames around the gap and those around another place")
_EXPLAINS = Threshold(0.6, "of a frame's distance from what its neighbours imply, that a retouch may leave")
_WORSE_THAN_A_GUESS = Threshold(1.6, "times the error of rebuilding a sound frame nearby")
_SPOT = Threshold(5, "times the difference's energy in the rest of the subject, within the finding's region")
_MOST_GUESSED = 2  # frames in a row that flow may invent
_MOST_RETOUCHED = 6


class Rebuilt(NamedTuple):
    """`how` ends the sentence "Frame 3 was ...". `invented` is set if it shows what no frame did."""

    takes: dict[int, Take]
    how: str
    invented: bool = False


def rebuilds(reel: Reel, first: int, frames: int, region: Region | None) -> Iterator[Rebuilt]:
    length = reel.unit.length
    if frames > length - 3 or not (reel.unit.loops or 0 < first < length - frames):
        return
    bad = [(first + offset) % length for offset in range(frames)]
    if twins := _twins(reel, first, frames):
        yield Rebuilt(
            dict(zip(bad, twins, strict=True)), "copied from where the same motion comes round again"
        )
    if frames > _MOST_RETOUCHED:
        return
    before, after = reel[(first - 1) % length], reel[(first + frames) % length]
    guesses = {frame: morph(before, after, (at + 1) / (frames + 1)) for at, frame in enumerate(bad)}
    colours = np.vstack([_colours(before), _colours(after)])
    if any(grades := [_grade_to(reel[frame], colours) for frame in bad]):
        regraded: dict[int, Take] = {
            f: partial(graded, reel[f], g) for f, g in zip(bad, grades, strict=True) if g
        }
        yield Rebuilt(regraded, "regraded, to match its neighbours")
    shifted = {frame: _moved_back(reel[frame], guess) for frame, guess in guesses.items()}
    if all(_apart(shifted[f], guess) < _EXPLAINS * _apart(reel[f], guess) for f, guess in guesses.items()):
        yield Rebuilt(
            {frame: pixels.copy for frame, pixels in shifted.items()}, "moved back, to match its neighbours"
        )
    if frames > _MOST_GUESSED:
        return

    def is_nearer(mask: Image) -> bool:
        """Whether, there, the guesses are likely to be nearer the truth than the bad frames are."""
        harm = min(cv2.norm((reel.glimpses[f] - glimpse(guess)) * mask) for f, guess in guesses.items())
        return harm > _WORSE_THAN_A_GUESS * _guessing_error(reel, first, frames, mask)

    shape = reel.glimpses[0].shape
    is_spot = region and all(_is_spot(reel, frame, guess, region) for frame, guess in guesses.items())
    if region and is_spot and is_nearer(_mask(region, shape, reel.project.width)[..., None]):
        patched: dict[int, Take] = {
            f: partial(_patched, reel, f, guess, region) for f, guess in guesses.items()
        }
        yield Rebuilt(patched, "patched from its neighbours by optical flow", invented=True)
    if is_nearer(np.ones(shape, np.float32)):
        whole: dict[int, Take] = {frame: guess.copy for frame, guess in guesses.items()}
        yield Rebuilt(whole, "rebuilt from its neighbours by optical flow", invented=True)


def _twins(reel: Reel, first: int, frames: int) -> list[int]:
    """The frames, elsewhere in the unit, that lie between the same pictures; forwards or backwards."""
    length, seen = reel.unit.length, reel.glimpses
    bad = {(first + offset) % length for offset in range(frames)}
    around = [first - 2, first - 1, first + frames, first + frames + 1]
    if not reel.unit.loops:
        around = [frame for frame in around if 0 <= frame < length]
    step = max(cv2.norm(seen[a % length], seen[b % length]) for a, b in pairwise(around))
    best: tuple[float, list[int]] = _TWIN * step / (frames + 1) ** 0.5, []
    for start, way in ((start, way) for start in range(length) for way in (1, -1)):
        others = [start + way * (frame - first) for frame in (*around, *range(first, first + frames))]
        if (reel.unit.loops or 0 <= min(others) <= max(others) < length) and bad.isdisjoint(
            o % length for o in others
        ):
            error = max(
                cv2.norm(seen[a % length], seen[b % length]) for a, b in zip(around, others, strict=False)
            )
            best = min(best, (error, [other % length for other in others[len(around) :]]))
    return best[1]


def _apart(a: Original, b: Original) -> float:
    """Blurred, since a guess is right in the large and wrong in its details."""
    return cv2.norm(blurred(glimpse(a), 2), blurred(glimpse(b), 2))


def _colours(pixels: Original) -> Image:
    seen = glimpse(pixels)
    return straight(seen[seen[..., 3] > max(0.9 * seen[..., 3].max(), 0.1)])


def _grade_to(pixels: Original, theirs: Image) -> tone.Grade | None:
    """The simplest that gives the frame these colours, if one does."""
    if min(len(ours := _colours(pixels)), len(theirs)) < 8:
        return None
    errors = {
        g: tone.tone_error(g.of_colours(ours), theirs) for g in tone.grades_between(ours, theirs).values()
    }
    gap, least = tone.tone_error(ours, theirs), min(errors.values())
    return next(g for g in errors if errors[g] <= least + 0.05 * gap) if least < _EXPLAINS * gap else None


def _moved_back(pixels: Original, guess: Original) -> Original:
    ours, theirs = glimpse(pixels), glimpse(guess)
    (x, y), _ = cv2.phaseCorrelate(ours.sum(axis=2), theirs.sum(axis=2))
    movement, size = register(ours, theirs, (x, y), zoom=False), pixels.shape[1] / ours.shape[1]
    result = moved(pixels, (round(movement.x * size), round(movement.y * size)))
    return pixels if result.cropped and pixels[..., 3].min() == 0 else result.pixels


def _mask(region: Region, shape: tuple[int, ...], canvas_width: int) -> Image:
    """1 over the region and a margin, and falling away outside that."""
    size, margin = shape[1] / canvas_width, 0.15 * max(region.width, region.height) + 2
    left, top = (max(int((at - margin) * size), 0) for at in (region.x, region.y))
    right, bottom = (
        int((at + margin) * size) + 1 for at in (region.x + region.width, region.y + region.height)
    )
    mask = np.zeros(shape[:2], np.float32)
    mask[top:bottom, left:right] = 1
    return np.maximum(mask, 2 * cv2.blur(mask, (5, 5))).clip(0, 1)


def _is_spot(reel: Reel, frame: int, guess: Original, region: Region) -> bool:
    energy = np.square(largest_change(reel.glimpses[frame], glimpse(guess)))
    mask = _mask(region, energy.shape, reel.project.width)
    subject = np.maximum(reel.glimpses[frame][..., 3], glimpse(guess)[..., 3])
    inside, outside = (float((subject * part).sum()) + 1e-6 for part in (mask, 1 - mask))
    is_dense = (energy * mask).sum() / inside > _SPOT * (energy * (1 - mask)).sum() / outside
    return bool(is_dense and inside < 3 * outside)


def _patched(reel: Reel, frame: int, guess: Original, region: Region) -> Original:
    pixels = reel[frame]
    mask = _mask(region, pixels.shape, reel.project.width)[..., None]
    return np.where(
        mask > 0, from_light(to_light(pixels) * (1 - mask) + to_light(guess) * mask, pixels.dtype), pixels
    )


def _guessing_error(reel: Reel, first: int, frames: int, mask: Image) -> float:
    """How wrong flow is over as wide a gap, beside this one."""
    length, errors = reel.unit.length, []
    for start in (first - frames - 2, first + frames):
        if reel.unit.loops or 0 <= start < length - frames - 1:
            guess = morph(reel[start % length], reel[(start + frames + 1) % length], 1 / (frames + 1))
            errors.append(cv2.norm((glimpse(guess) - reel.glimpses[(start + 1) % length]) * mask))
    return max(errors, default=0)
