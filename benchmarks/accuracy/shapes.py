"""Sound rings of other shapes and styles, made from an eight-way one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from aval_continuity.results import Code
from benchmarks.accuracy.damage import subject_box, transform
from benchmarks.accuracy.subjects import Clip


@dataclass(frozen=True)
class Shape:
    """`make` returns no clips where a subject is too short for the shape."""

    make: Callable[[list[Clip]], list[Clip]]
    cyclic: bool = True
    hard_cuts: bool = False
    is_ring: bool = True
    beyond_telling: tuple[Code, ...] = ()  # faults that this shape cannot have, or that leave it a sound ring


def _zoom(clips: list[Clip]) -> list[Clip]:
    x, y, width, height = subject_box(clips[3])
    return [transform(clips[3], 0.87**step, (x + width / 2, y + height / 2)) for step in range(5)]


def _unequal(clips: list[Clip]) -> list[Clip]:
    """Every other facing plays its cycle in half as many frames."""
    length = len(clips[0])
    return [] if length < 16 or length % 2 else [clip[:: 1 + index % 2] for index, clip in enumerate(clips)]


def _ping_pong(clips: list[Clip]) -> list[Clip]:
    turn = len(clips[0]) // 2
    return [np.concatenate([clip[: turn + 1], clip[turn - 1 : 0 : -1]]) for clip in clips]


def _eased(clips: list[Clip]) -> list[Clip]:
    """Slow through the seam and fast in the middle."""
    length = len(clips[0])
    time = np.arange(length // 2) / (length // 2)
    frames = np.rint(length * (time - 0.5 * np.sin(2 * np.pi * time) / (2 * np.pi))).astype(int)
    return [] if length < 24 else [clip[frames] for clip in clips]


EIGHT_WAY = "eight-way"
SHAPES = {
    EIGHT_WAY: Shape(lambda clips: clips),
    "hard cuts": Shape(lambda clips: clips, hard_cuts=True, beyond_telling=("phase",)),
    "open, five facings": Shape(lambda clips: clips[2:7], cyclic=False),
    "four facings": Shape(lambda clips: clips[::2], beyond_telling=("order",)),
    "zoom": Shape(_zoom, cyclic=False),
    "unequal lengths": Shape(_unequal),
    "on twos": Shape(
        lambda clips: [np.repeat(clip, 2, axis=0) for clip in clips], beyond_telling=("reversal",)
    ),
    "ping-pong": Shape(_ping_pong),
    "eased": Shape(_eased),
    "loops with no ring": Shape(lambda clips: clips, is_ring=False),
}
