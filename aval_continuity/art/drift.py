"""Take out of a take's embeddings the slow creep of colour or size that a video generator gives.

A frame that comes round again has crept meanwhile, but it still moves as its twin did. So twins are found by
their motion, and what differs between them is the creep.
"""

import numpy as np

from aval_continuity.features.images import Image, Values
from aval_continuity.features.take_rests import SHORTEST
from aval_continuity.thresholds import Threshold

_SPAN = 4  # frames over which motion is measured, so that it stands out from noise
_SAMPLED = 256  # frames whose twins are looked for
_ALIKE = Threshold(0.85, "for the cosine between the motions of two twins")
_AS_LIKE = Threshold(0.01, "by which that cosine may be less than the best")
_DEGREE = 3  # of the creep's course: a picture that slides steadily does not change in a straight line
_STIFF = 1e-3  # of what is known of its pace, that holds back each bend
_ROUNDS = 4


def without_drift(vectors: Image) -> Image | None:
    """`vectors` is (frames, numbers). None if too few frames come round again to tell."""
    motions = vectors[_SPAN:] - vectors[:-_SPAN]
    if len(motions) <= SHORTEST:
        return None
    motions -= np.median(motions, axis=0)  # or in a rest the creep would be all the motion
    motions /= np.linalg.norm(motions, axis=1, keepdims=True) + np.finfo(np.float32).tiny
    firsts = np.arange(0, len(motions), -(-len(motions) // _SAMPLED))
    cosines = motions[firsts] @ motions.T
    # A frame is no twin of those that go on with its own movement.
    is_later = np.arange(len(motions)) > firsts[:, None]
    cosines[~np.logical_or.accumulate(is_later & (cosines < 0), axis=1)] = 0
    if (cosines.max(axis=1) > _ALIKE).sum() < SHORTEST:
        return None
    has_any = cosines.max(axis=1) > _AS_LIKE
    firsts, cosines = firsts[has_any], cosines[has_any]
    # The first that is about as like as any: a later one may be the same motion in the other state.
    twins = (cosines >= cosines.max(axis=1, keepdims=True) - _AS_LIKE).argmax(axis=1)
    trust = cosines.max(axis=1) ** 8
    course = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(vectors)), _DEGREE)[:, 1:]
    creep = _fitted(course[twins] - course[firsts], vectors[twins] - vectors[firsts], trust)
    return np.asarray(vectors - course @ creep, np.float32)


def _fitted(terms: Values, changes: Image, trust: Values) -> Values:
    """From a straight course, by least squares in which the best quarter count most: many twins are false."""
    found = np.zeros((_DEGREE, changes.shape[1]))
    found[0] = np.median((changes / terms[:, :1])[trust >= np.median(trust)], axis=0)
    for _ in range(_ROUNDS):
        misses = np.square(changes - terms @ found).sum(axis=1)
        weighted = terms.T * trust / np.square(misses + np.quantile(misses, 0.25) + 1e-12)
        normal = weighted @ terms
        stiffness = _STIFF * normal[0, 0] * np.diag(np.arange(_DEGREE) ** 2)
        found = np.linalg.solve(normal + stiffness, weighted @ changes)
    return found
