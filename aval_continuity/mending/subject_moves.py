"""Move the subject of opaque footage, and leave its backdrop where it is.

What a subject hides is unknown, and a matte of it is ragged wherever it has a shadow or a glow. So all that
lies around it moves too, through a smooth field, and only what is sure of the backdrop is put back.
"""

from dataclasses import replace

import cv2
import numpy as np

from aval_continuity.features.backdrop import Backdrop
from aval_continuity.features.images import Box, Image, Values, largest_change, solid
from aval_continuity.media.convert import Original
from aval_continuity.mending.pixels import (
    as_fractions,
    as_levels,
    cropped,
    feathered,
    grown,
    softened,
    spread,
)
from aval_continuity.results import Region
from aval_continuity.thresholds import Threshold

_DETAIL = Threshold(
    0.05, "from 0 to 1, by which a detail of the scenery differs from what is near", "visible"
)
_BUSY = Threshold(0.01, "of the scenery around a subject, that may be such detail", "visible")
_BARE = 0.03  # from 0 to 1, after a blur, within which a part of the picture shows only backdrop
_NEARBY, _MARGIN = 0.08, 0.03  # of the picture's longer side


def backdrop_by_rows(images: Image) -> Backdrop | None:
    """Each row is a blend of its usual colours left and right of the subject, as in a sky with a horizon.

    It is `plain` if that leaves out no detail around the subject, which would be seen to move with it.
    """
    if (backdrop := Backdrop.behind(images)) is None:
        return None
    (x, _, width, _), picture = backdrop.box, backdrop.picture
    ends = max(x, 1), min(x + width, picture.shape[2] - 1)
    sides = (np.median(side, axis=2) for side in np.split(picture, ends, axis=2)[::2])
    left, right = (np.array([cv2.medianBlur(column, 5) for column in side[..., None]]) for side in sides)
    along = np.interp(range(picture.shape[2]), (ends[0] / 2, (ends[1] + picture.shape[2]) / 2), (0, 1))
    rows = np.asarray(left + (right - left) * along, np.float32)
    return replace(backdrop, picture=rows, plain=_is_plain(np.dstack([*(picture - rows)]), backdrop.box))


def _is_plain(rest: Image, subject: Box) -> bool:
    """Still detail may have been taken for the subject, but not if it runs on to the edge of the picture."""
    is_detail = np.abs(softened(rest) - spread(rest, _NEARBY)).max(axis=2) > _DETAIL
    (near, own), rim = np.zeros((2, *is_detail.shape), np.uint8), int(_MARGIN * max(is_detail.shape)) + 1
    cropped(near, grown(subject, 1))[:] = cropped(own, subject)[:] = 1
    near[rim:-rim, rim:-rim] -= own[rim:-rim, rim:-rim]
    return bool((near * is_detail).sum() <= _BUSY * near.sum())


def _moving_region(matrix: Values, backdrop: Backdrop) -> Region:
    """Where the subject ever is, before the move or after it."""
    x, y, width, height = backdrop.box
    corners = np.array([(across, down, 1) for across in (x, x + width) for down in (y, y + height)])
    places = np.vstack([corners[:, :2], corners @ matrix.T])
    return Region(*places.min(axis=0).astype(int).tolist(), *np.ptp(places, axis=0).astype(int).tolist())


def subject_moved(pixels: Original, matrix: Values, backdrop: Backdrop) -> Original:
    def carried(image: Image, method: int = cv2.INTER_LINEAR) -> Image:
        return np.asarray(
            cv2.warpAffine(image, matrix, image.shape[1::-1], None, method, cv2.BORDER_REPLICATE)
        )

    image = as_fractions(pixels)
    behind = 1 - carried(solid(backdrop.matte(image))).clip(0, 1)[..., None]
    moved = carried(image, cv2.INTER_CUBIC) + (backdrop.image - carried(backdrop.image)) * behind
    shown = np.square(largest_change(softened(image, 1.5), softened(backdrop.image, 1.5)) / _BARE).clip(0, 1)
    near = (2 * spread(np.maximum(shown, carried(shown)), _MARGIN)).clip(0, 1)
    reach = feathered(_moving_region(matrix, backdrop), pixels.shape, 1)
    share = np.maximum(near, 1 - behind[..., 0]) * reach
    return as_levels(image + (moved - image) * share[..., None], pixels.dtype)
