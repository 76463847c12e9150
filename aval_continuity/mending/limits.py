"""What no change may do to a picture, whatever `check` then says of it."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from aval_continuity.features.images import Image, largest_change, straight
from aval_continuity.mending.gaps import colours_in
from aval_continuity.mending.mends import Probe
from aval_continuity.mending.painter import Painter
from aval_continuity.mending.pictures import Corrected, Delivered, Picture, Recoloured, Warped, is_invented
from aval_continuity.mending.pixels import softened
from aval_continuity.mending.views import View
from aval_continuity.thresholds import Threshold

_STRAY = Threshold(0.004, "of a picture, that may be a new edge or blotch", "visible")
_SHOWS = Threshold(0.07, "from 0 to 1, by which a value or a slope may leave those around it", "visible")
_SHARPER = Threshold(1.5, "times the steepest slope around it", "visible")
_REACH = Threshold(0.1, "of a picture's side, within which things may have moved", "geometry")
_FLOWS = Threshold(0.25, "of its side, that optical flow may have carried them", "geometry")
_NEW_HUES = Threshold(0.02, "of a picture", "visible")
_COLOURED = Threshold(0.1, "from 0 to 1, between a colour's channels, for it to have a hue", "visible")
_CLIPPED = Threshold(0.05, "of a picture's colours, that a grade may take beyond black or white", "visible")
_FLAT = Threshold(0.3, "of its contrast, that a picture must keep", "visible")
_MET = Threshold(0.01, "from 0 to 1, within which two values are one", "visible")
_PARTED = Threshold(0.01, "of a picture, that may meet the other side by chance", "visible")
_HUES = 24


def harm_in(painter: Painter, probes: Iterable[Probe]) -> str:
    """A clause that says what harm is done to the first that suffers any; or nothing."""
    for probe in probes:
        view = View(painter, (probe.picture, *probe.like), whole=True)
        new, like = softened(view[probe.picture]), [softened(view[picture]) for picture in probe.like]
        if _clipping(view, probe.picture) > _CLIPPED:
            return "it would clip shadows or highlights"
        if _is_flattened(view, probe.picture):
            return "it would lose most of the picture's contrast"
        if _drags_scenery(painter, probe.picture):
            return "only the subject is off, and it would take the scenery along"
        if new_hues(new, like) > _NEW_HUES:
            return "it would bring a hue that neither side has"
        if probe.is_joined and _is_a_grade(probe.picture) and parted(new, *like) > _PARTED:
            return "it would change colours that already meet"
        reach = _FLOWS if is_invented(probe.picture) else _REACH
        if probe.adjoins and blotches(new, like, reach) > _STRAY:
            return "it would leave a blotch"
        if probe.adjoins and new_edges(new, like, reach) > _STRAY:
            return "it would leave a new edge"
    return ""


def _clipping(view: View, picture: Picture) -> float:
    if isinstance(picture, Delivered):
        return 0
    if not (isinstance(picture, Corrected) and any(picture.correction.tone)):
        return _clipping(view, picture.base)
    before = colours_in([softened(view[picture.base])], 400)  # noise on what was burnt out is no detail
    darker, lighter = (picture.correction.of_colours(before + way * _SHOWS / 2).clip(0, 1) for way in (-1, 1))
    is_beyond = np.abs(picture.correction.of_colours(before) - 0.5) > 0.5 + _SHOWS / 2
    is_flat = np.abs(lighter - darker) < _FLAT * _SHOWS / 2  # as under a curve that levels off at white
    # What was black or white already has no detail to lose.
    lost = (is_beyond | is_flat) & (np.abs(before - 0.5) < 0.48)
    return float(lost.any(axis=1).mean())


def _is_flattened(view: View, picture: Picture) -> bool:
    if not isinstance(picture, Corrected | Recoloured):
        return False
    after, before = (view[each][..., :3].std(axis=(0, 1)).sum() for each in (picture, picture.base))
    return bool(after < _FLAT * before) or _is_flattened(view, picture.base)


def _drags_scenery(painter: Painter, picture: Picture) -> bool:
    scenery = picture.scenery if isinstance(picture, Corrected | Warped) else ()
    return bool(scenery and (backdrop := painter.backdrop(scenery)) and not backdrop.plain)


def _is_a_grade(picture: Picture) -> bool:
    return isinstance(picture, Recoloured) or (
        isinstance(picture, Corrected) and not any(picture.correction.move)
    )


def parted(image: Image, before: Image, other: Image) -> float:
    """The share of it that was as the other is, and is now plainly not."""
    was_met = cv2.dilate(largest_change(before, other), np.ones((3, 3), np.uint8)) < _MET
    return float((was_met & (largest_change(image, other) > _SHOWS / 2)).mean())


def new_hues(image: Image, like: Sequence[Image]) -> float:
    """The share of what it shows whose hue none of the others has, even faintly."""

    def hues(image: Image, least: float) -> Image:
        colours = straight(image[image[..., 3] > 0.3]).reshape(-1, 1, 3)
        vivid = colours[np.ptp(colours, axis=2)[:, 0] > least]
        angles = cv2.cvtColor(vivid, cv2.COLOR_RGB2HSV)[:, 0, 0] if len(vivid) else np.zeros(0)
        counts = np.bincount((angles * _HUES / 360).astype(int) % _HUES, minlength=_HUES)
        return np.asarray(counts / max(len(colours), 1), np.float32)

    known = sum(hues(other, _COLOURED / 3) for other in like) > _NEW_HUES / 40
    return float(hues(image, _COLOURED)[~(known | np.roll(known, 1) | np.roll(known, -1))].sum())


def blotches(image: Image, like: Sequence[Image], reach: float = _REACH) -> float:
    """The share of it that is lighter or darker, in some channel, than anything near there in the others."""
    low, high = (
        cv2.erode(np.min(like, axis=0), _around(image, reach)),
        cv2.dilate(np.max(like, axis=0), _around(image, reach)),
    )
    return float((np.maximum(low - image, image - high).max(axis=2) > _SHOWS).mean())


def new_edges(image: Image, like: Sequence[Image], reach: float = _REACH) -> float:
    """The share of it that is steeper than anything near there in the others."""

    def slopes(image: Image) -> Image:
        return np.asarray(cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)).max(axis=2))

    steepest = cv2.dilate(np.max([slopes(other) for other in like], axis=0), _around(image, reach))
    return float((slopes(image) > _SHARPER * steepest + _SHOWS / 2).mean())


def _around(image: Image, reach: float) -> Image:
    return np.ones((2 * round(reach * max(image.shape[:2])) + 1,) * 2, np.float32)
