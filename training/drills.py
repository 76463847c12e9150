"""More examples of what scenes drawn at large teach too seldom. Add one where a verdict is wrong."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from training.art import graphics, scenes
from training.art.drawn import EASES
from training.art.loops import Footage, cycle_of
from training.art.scenes import Scene
from training.damage.faults import Fault
from training.damage.grammar import some_fault
from training.damage.retouches import retouch
from training.damage.timing import retime
from training.pictures import Picture, Random, between, mixed, over, pick, recoloured, resized, warped

Harm = Callable[[Scene, Random, Picture], Fault]


class Drill(NamedTuple):
    scene: Scene
    harm: Harm


def some_drill(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """`footage` is a published loop."""
    drills = {"bridge": _quick_bridge, "steady": _steady_loop, "still": _still_figure, "ease": _eased_hover}
    return drills[pick(rng, {"bridge": 3, "steady": 4, "still": 3, "ease": 1.2})](footage, rng, stranger)


def _quick_bridge(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """A few frames carry a calm subject a long way, or to another colour. That is sound."""
    still = footage.at(0)
    side, size = 2 * int(rng.integers(24, 56)), rng.uniform(0.25, 0.8)
    card = np.zeros((side, side, 4), np.uint8)
    inner = resized(still, *[max(round(side * size), 4)] * 2)
    card[: len(inner), : len(inner)] = inner
    start, end = rng.uniform(0, side - len(inner), (2, 2))
    end = start + (end - start) * rng.choice([[0, 0], [1, 0], [1, 0], [0, 1], [1, 1]])
    tint = rng.uniform(0, 1.5, (3, 3)) * rng.choice([np.eye(3), np.full((3, 3), 0.5)])
    tint = tint if rng.random() < 0.6 or (start == end).all() else np.eye(3)
    sway, digits = rng.choice([0, 1, between(rng, 0.3, 2)]) * rng.permutation([0, 1]), rng.choice([0, 3])
    ease = EASES[pick(rng, {"linear": 4, "out": 2, "smooth": 1, "in": 0.5})]

    def at(amount: float, swing: float = 0) -> Picture:
        moved = warped(
            np.pad(card, ((1, 1), (1, 1), (0, 0))),
            shift=np.round(start + (end - start) * amount + sway * swing, digits),
        )
        return mixed(moved, recoloured(moved, tint), amount)

    swings, frames = np.sin(np.arange(8) * np.pi / 4).tolist(), int(rng.integers(2, 10))
    bridge = [at(ease((n + 1) / (frames + 1))) for n in range(frames)]
    units = {
        "a": [at(0, s) for s in swings],
        "there": bridge,
        "b": [at(1, s) for s in swings],
        "back": bridge[::-1],
    }
    joins = ("a", "there"), ("there", "b"), ("b", "back"), ("back", "a")
    return Drill(Scene("hover", units, frozenset("ab"), joins), some_fault)


def _steady_loop(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """Where every step is alike, as in a spinner, a slight fault of timing is plain."""
    for _ in range(6):
        frames = cycle_of(graphics.some_graphic(rng, stranger) if rng.random() < 0.6 else footage, rng, 24)
        steps = [cv2.norm(frames[at - 1], frame) for at, frame in enumerate(frames)]
        if len(frames) >= 8 and max(steps) < 1.35 * min(steps):
            break
    wanted = "too short", "dropped", "exchanged", "shuffled", "stale", "doubled", "part open"
    return Drill(scenes.lone_loop(frames), _retiming(*wanted) if len(frames) >= 6 else some_fault)


def _still_figure(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """Only a small part moves, so that a hop of one pixel shows."""
    still, length = footage.at(0), int(rng.integers(4, 13))
    if rng.random() < 0.5:
        moving = graphics.cinemagraph(still, rng)
        frames = [moving.at(moving.length * n / length) for n in range(length)]
    else:
        y, x = np.indices(still.shape[:2]) / len(still) - rng.uniform(0.3, 0.7, (2, 1, 1))
        part = (np.hypot(x, y) < between(rng, 0.05, 0.2))[..., None]
        frames = [np.where(part, footage.at(footage.length * n // length), still) for n in range(length)]

    def harm(scene: Scene, rng: Random, stranger: Picture) -> Fault:
        span, name = pick(rng, {"stretch": 2, "burst": 1}), pick(rng, {"shift": 3, "fill": 1, "erase": 0.5})
        return retouch(scene, "a", rng, stranger, held_out=False, span=span, name=name)

    return Drill(scenes.lone_loop(frames), harm)


def _eased_hover(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """A small figure moves on a large, still set, and its clips may be cut short."""
    moving = footage if footage.smooth else graphics.some_graphic(rng, stranger)
    setting, zoom, about = (
        resized(stranger, 128, 80),
        between(rng, 0.15, 0.6),
        rng.uniform(20, 70, 2).tolist(),
    )

    def at(time: float) -> Picture:
        return over(
            warped(np.pad(resized(moving.at(time), 126, 78), ((1, 1), (1, 1), (0, 0))), about, zoom=zoom),
            setting,
        )

    return Drill(
        scenes.hover_from_rest(Footage(at, moving.length, smooth=True), rng), _retiming("rushed", "too short")
    )


def _retiming(*wanted: str) -> Harm:
    def harm(scene: Scene, rng: Random, stranger: Picture) -> Fault:
        units = [name for name in scene.units if name not in scene.loops] or list(scene.units)
        while (fault := retime(scene, str(rng.choice(units)), rng, held_out=False)).operation not in wanted:
            pass
        return fault

    return harm
