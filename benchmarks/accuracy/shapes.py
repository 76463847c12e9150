"""Sound projects of several shapes and styles, made from one subject."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from benchmarks.accuracy import retouching as do
from benchmarks.accuracy.subjects import Clip

Setting = Literal["loop", "edge", "ring"]


@dataclass(frozen=True)
class Shape:
    """`make` returns no clips where a subject does not suit the shape.

    A `plain` shape gets every kind of damage. The others get a few kinds each, and are mostly there to be
    sound.
    """

    setting: Setting
    make: Callable[[list[Clip]], list[Clip]]
    plain: bool = False
    cyclic: bool = True
    hard_cuts: bool = False


def _side(clips: list[Clip]) -> Clip:
    """The one loop, or a ring's facing from part way round."""
    return clips[len(clips) * 3 // 8]


def _lone(style: Callable[[Clip], Clip]) -> Shape:
    return Shape("loop", lambda clips: [style(_side(clips))])


def _ring(least: int, make: Callable[[list[Clip]], list[Clip]], **options: bool) -> Shape:
    return Shape("ring", lambda clips: make(clips) if len(clips) >= least else [], **options)


def _there_and_back(clip: Clip) -> Clip:
    turn = len(clip) // 2 + 1
    return np.concatenate([clip[: turn + 1], clip[turn - 1 : 0 : -1]])


def _held(clip: Clip) -> Clip:
    return np.repeat(clip, [5 if frame == len(clip) // 2 else 1 for frame in range(len(clip))], axis=0)


def _zoom(clips: list[Clip]) -> list[Clip]:
    return [do.transform(_side(clips), 0.87**step, do.centre_of(_side(clips))) for step in range(5)]


def _unequal(clips: list[Clip]) -> list[Clip]:
    """Every other facing plays its cycle in half as many frames."""
    length = len(clips[0])
    return [] if length < 16 or length % 2 else [clip[:: 1 + index % 2] for index, clip in enumerate(clips)]


def _mirrored(clips: list[Clip]) -> list[Clip]:
    """The second half of the ring is the first, flipped."""
    half, width = len(clips) // 2, clips[0].shape[2]
    axis = np.mean([do.centre_of(clip)[0] for clip in clips])
    flipped = [do.transform(clip[:, :, ::-1], 1, (0, 0), (round(2 * axis - width), 0)) for clip in clips]
    return (
        clips[: half + 1] + flipped[half - 1 : 0 : -1]
        if len(clips) % 4 == 0
        else clips[:half] + flipped[half - 1 :: -1]
    )


SHAPES = {
    "lone loop": Shape("loop", lambda clips: [_side(clips)], plain=True),
    "two loops and edges": Shape("edge", lambda clips: [_side(clips)] * 2, plain=True),
    "ring": _ring(4, lambda clips: clips, plain=True),
    "started elsewhere": _lone(lambda clip: np.roll(clip, len(clip) // 3, axis=0)),
    "on twos": _lone(lambda clip: np.repeat(clip, 2, axis=0)),
    "there and back": _lone(_there_and_back),
    "with a hold": _lone(_held),
    "with grain": _lone(lambda clip: do.grainy(clip, 4, np.random.default_rng(0))),
    "three cycles": _lone(lambda clip: np.concatenate([clip] * 3)),
    "ring of hard cuts": _ring(4, lambda clips: clips, hard_cuts=True),
    "open ring": _ring(8, lambda clips: clips[2:7], cyclic=False),
    "four facings": _ring(8, lambda clips: clips[:: len(clips) // 4]),
    "mirrored side": _ring(6, _mirrored),
    "zoom ring": _ring(4, _zoom, cyclic=False),
    "unequal lengths": _ring(4, _unequal),
}
