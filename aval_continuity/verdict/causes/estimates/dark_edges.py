"""The mark of colour that was multiplied by its alpha once too often."""

import numpy as np

from aval_continuity.features import tone
from aval_continuity.features.images import Image
from aval_continuity.thresholds import Threshold

_DARK_EDGES = Threshold(
    0.3, "of the gap in colour of what is part transparent, that dividing by alpha may leave"
)
_LEAST_SOFT = Threshold(0.3, "of what is part transparent in cells, that is so in its pixels too", "geometry")


def has_dark_edges(ours: Image, theirs: Image) -> bool:
    def edge_colour(image: Image) -> Image:
        cells = image[(image[..., 3] > 0.05) & (image[..., 3] < 0.8)]
        return np.asarray(cells[:, :3].sum(axis=0) / max(cells[:, 3].sum(), 1), np.float32)

    now, wanted, most = map(edge_colour, (ours, theirs, tone.unpremultiplied(ours)))
    # A cell on a hard edge mixes solid pixels with empty ones, and to divide it by its alpha goes too far.
    share = np.clip((wanted - now).sum() / ((most - now).sum() + 1e-6), _LEAST_SOFT, 1)
    gap, left = (np.abs(colour - wanted).max() for colour in (now, now + share * (most - now)))
    cores = abs(_mean_core(ours) - _mean_core(theirs))
    return bool(now.sum() < 0.8 * wanted.sum() and max(left, cores) < _DARK_EDGES * gap)


def _mean_core(image: Image) -> float:
    cells = image[image[..., 3] > 0.97]
    return float(cells[:, :3].mean()) if len(cells) else 0.0
