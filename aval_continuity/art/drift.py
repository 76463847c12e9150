"""Take out of a take's embeddings the steady creep of colour or size that a video generator gives.

A frame that comes round again has crept meanwhile, but it still moves as its twin did. So twins are found by
their motion, and what differs between them is the creep.
"""

import numpy as np

from aval_continuity.features.images import Image
from aval_continuity.features.take_rests import SHORTEST
from aval_continuity.thresholds import Threshold

_SPAN = 4  # frames over which motion is measured, so that it stands out from noise
_SAMPLED = 256  # frames whose twins are looked for
_ALIKE = Threshold(0.85, "for the cosine between the motions of two twins")


def without_drift(vectors: Image) -> Image | None:
    """`vectors` is (frames, numbers). None if too few frames come round again to tell."""
    motions = vectors[_SPAN:] - vectors[:-_SPAN]
    if len(motions) <= SHORTEST:
        return None
    motions /= np.linalg.norm(motions, axis=1, keepdims=True) + np.finfo(np.float32).tiny
    firsts = np.arange(0, len(motions), -(-len(motions) // _SAMPLED))
    cosines = motions[firsts] @ motions.T
    # A frame is no twin of those that go on with its own movement.
    is_later = np.arange(len(motions)) > firsts[:, None]
    cosines[~np.logical_or.accumulate(is_later & (cosines < 0), axis=1)] = 0
    found = cosines.max(axis=1) > _ALIKE
    if found.sum() < SHORTEST:
        return None
    firsts, twins = firsts[found], cosines[found].argmax(axis=1)
    creep = np.median((vectors[twins] - vectors[firsts]) / (twins - firsts)[:, None], axis=0)
    return np.asarray(vectors - np.outer(np.arange(len(vectors)), creep), np.float32)
