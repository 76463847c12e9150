"""Effects that look like faults. Each rule gives a clause that says what may be meant, or nothing."""

from collections.abc import Sequence

import numpy as np

from aval_continuity.features.images import LEVEL, LUMA, Image, Values
from aval_continuity.mending.correction import Correction
from aval_continuity.mending.pixels import softened
from aval_continuity.thresholds import Threshold

_LIGHTER = Threshold(0.93, "of a frame's change in light that is a gain, for it to be a flash", "geometry")
_BRIGHT = Threshold(
    0.1, "from 0 to 1, by which some part of a frame must gain light to be a flash", "visible"
)
_DULL = Threshold(0.8, "from 0 to 1, below which a colour that hides the picture is paint", "visible")
_WARM = Threshold(0.05, "from 0 to 1, more green than blue, in the colour of a flame", "visible")
_HIDES = Threshold(0.3, "of the detail under a patch of light, that must show through a dull one")
_VIVID = Threshold(
    1.5, "times the saturation of its neighbours, for a frame to be a flash of that", "visible"
)
_DIP = Threshold(0.75, "of the light of their neighbours, for several frames to be a dip", "visible")
_PUNCH = Threshold(0.03, "of its size, by which a frame must differ to be a punch", "visible")
_BRISK = Threshold(0.5, "of the largest step nearby, for motion not to have eased into a hold")
_SWITCHED = Threshold(12 / 255, "from 0 to 1, for a jump of colour within a unit to be an effect", "visible")
_STRAYS = Threshold(36 / 255, "from 0 to 1, beyond which a colour that snaps back is an effect", "visible")
_GREYED = Threshold(2.5, "times the saturation, for two sides to be two looks", "visible")
_TINTED = Threshold(1.3, "times another, for a gain or a saturation to give an action a look", "visible")
_TURNED = Threshold(15, "degrees of hue, for the same", "visible")
_BEATS = Threshold(0.06, "of its size, by which a unit may start off and be taken for a drift")
_TRAVELS = Threshold(0.25, "of the canvas, beyond which a slow move is no drift", "geometry")
_RESHAPED = Threshold(0.006, "of its width over its height, by which a picture changes shape", "visible")
_RELIT = Threshold(0.4, "of their colours, by which two states differ beyond any drift", "visible")
_RECOLOURED = Threshold(0.7, "of their chroma, for the same: a turn of hue by 40 degrees", "visible")
_FLASH = "a flash may be meant"
_BEAT = "a beat that starts sharply and dies away may be meant"
BLINK = "a still picture that comes and goes may be a blink"
APPEARS = "what appears there may be meant"
STAYS = "a change that comes within a clip, and stays, may be meant"


def flash(frame: Image, mended: Image) -> str:
    """Light is added, and none is taken. A subject that is gone from a white ground is no flash.

    On such a ground a flame can only be darker, so its colours count as light there.
    """
    ours, theirs = softened(frame), softened(mended)
    light = (ours - theirs)[..., :3] @ LUMA
    red, green, blue = np.moveaxis(ours[..., :3], 2, 0)
    is_flame = (red > _DULL) & (red >= green) & (green - blue > _WARM) & (theirs[..., :3].min(axis=2) > _DULL)
    light = np.where(is_flame, np.abs(light), light)
    if np.abs(ours - theirs[0, 0]).max() < _BRIGHT / 3 or light.max() < _BRIGHT:
        return ""
    gained, lost = (np.square(np.maximum(way * light - _BRIGHT / 3, 0)) for way in (1, -1))
    is_lighter = gained.sum() > _LIGHTER * (gained + lost).sum()
    return _FLASH * bool(is_lighter and not _is_paint(ours, theirs, gained))


def _is_paint(ours: Image, theirs: Image, where: Image) -> bool:
    """Light either dazzles or lets the picture show through."""
    if np.average(ours[..., :3].max(axis=2), weights=where) > _DULL:
        return False
    new, old = ((each - softened(each, 2))[..., :3] @ LUMA for each in (ours, theirs))
    through, whole = (np.average(old * each, weights=where) for each in (new, old))
    return bool(whole > (2 * LEVEL) ** 2 and through < _HIDES * whole)


def brief_grade(frame: Image, mended: Image, frames: int) -> str:
    colours = frame[..., :3], mended[..., :3]
    if frames > 1 and colours[0].sum() < _DIP * colours[1].sum():
        return "a dip may be meant"
    was, now = (np.ptp(each, axis=2).sum() / (each.max(axis=2).sum() + 1e-6) for each in colours)
    return _FLASH if was > _VIVID * now else flash(frame, mended)


def brief_move(matrices: Sequence[Values], centre: Values) -> str:
    """Each matrix, 2×3, takes a frame back. One frame that shrinks is no effect, but several may be."""
    shifts = np.array([matrix @ [*centre, 1] - centre for matrix in matrices])
    sizes = np.array([abs(np.linalg.det(matrix[:, :2])) ** -0.5 for matrix in matrices])
    if sizes.max() > 1 + _PUNCH or (sizes < 1 - _PUNCH).sum() > 1:
        return "a punch may be meant"
    return "a shake may be meant" * bool(np.ptp(shifts, axis=0).max() > 0.5 * np.abs(shifts).max())


def hold(run: range, length: int, beside: float, largest: float, *, turns: bool) -> str:
    """`beside` is the step into or out of the held frames, and `largest` the largest nearby.

    If the motion `turns` there, it leaves by the way that it came, as a glow does that then rests.
    """
    is_repeated_end = len(run) == 1 and (run.start == 0 or run.stop == length)
    is_eased = beside < _BRISK * largest and not is_repeated_end
    is_pause = len(run) > 1 and (turns or (run.start > 0 and run.stop < length))
    return "the hold may be meant" * (is_eased or is_pause or 3 * len(run) > length)


def lasting_grade(size: float, saturation: float, *, is_inside: bool) -> str:
    if is_inside and size > _SWITCHED:
        return "a light that comes and goes may be meant"
    return "" if 1 / _GREYED < saturation < _GREYED else "so great a change of colour may be meant"


def other_colours(before: Values, after: Values) -> str:
    """By the same colours in two states, of which one may be greyed out, selected, or red for green."""
    chromas = [colours - colours.mean(axis=1, keepdims=True) for colours in (before, after)]
    is_plain = np.std(chromas[1] - chromas[0]) > _SWITCHED / 2
    is_a_look = _apart(before, after) > _RELIT or (is_plain and _apart(*chromas) > _RECOLOURED)
    return "two states may be meant to differ so much" * bool(is_a_look)


def _apart(a: Values, b: Values) -> float:
    return float(np.linalg.norm(a - b) / (max(np.linalg.norm(a), np.linalg.norm(b)) + LEVEL))


def snaps(units: int, colour: float) -> str:
    """By how many units have one, and the greatest in colour. A generator strays a little in each clip."""
    return "a change that builds up and drops may be meant" * (units == 1 or colour > _STRAYS)


def travel(first: Correction, last: Correction, canvas: tuple[int, int]) -> str:
    """By the moves at a unit's ends, at the middle of the canvas."""
    pixels = np.linalg.norm(last.shift_of_middle(canvas) - first.shift_of_middle(canvas))
    return "to go so far by degrees may be its motion" * bool(pixels > _TRAVELS * min(canvas))


def reshaping(first: Correction, last: Correction) -> str:
    """By the moves at a unit's ends. A wrong export stretches all its frames alike; a pose does not."""
    before, after = (np.divide(*end.factors) for end in (first, last))
    return "a change of shape by degrees may be its motion" * bool(abs(after - before) > _RESHAPED)


def openings(sizes: Sequence[tuple[float, float]]) -> str:
    """By how far off some units start, in pixels and in colour. A generator settles a little in each clip."""
    return _BEAT * (len(sizes) == 1 or any(pixels > 0 or colour > _SWITCHED for pixels, colour in sizes))


def effect(gains: Sequence[float], saturation: float, hue: float) -> str:
    """By the grade that would match an action to another. A wrong export is mostly lighter or darker."""
    is_tinted = (
        max(gains) > _TINTED * min(gains) or not 1 / _TINTED < saturation < _TINTED or abs(hue) > _TURNED
    )
    return "a hurt or a glow may be meant" * is_tinted


def beat(first: Correction, last: Correction) -> str:
    """By the moves at a unit's ends: it starts far larger or smaller. A drift is slighter, and grows."""
    return _BEAT * bool(np.abs(first.factors - 1).max() > _BEATS and not any(last.move))
