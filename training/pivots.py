"""What 3D and interface designers make: rests that pivots join, steady turns, and particles."""

import numpy as np

from training.art import graphics, products, scenes
from training.art.drawn import EASES
from training.art.loops import Footage
from training.art.products import Posing
from training.art.scenes import Scene
from training.damage.faults import Fault
from training.damage.grammar import Harm, one_of, retiming, some_fault
from training.damage.operations import OPERATIONS, Stage
from training.damage.regions import within
from training.damage.retouches import retouch
from training.damage.timing import retime
from training.drills import Drill
from training.pictures import Frames, Picture, Random, between, pick, subject_box

_EASES = {"linear": 6, "smooth": 3, "out": 1, "in": 0.3}
_EDITS = "too short", "dropped", "backwards", "exchanged", "stale", "doubled"


def some_pivot(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """`footage` is a published loop, or a film."""
    return pick(rng, {_between_rests: 7.5, _steady_turn: 1.2, _particles: 1.3})(footage, rng, stranger)


def _between_rests(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """A pivot may run at full speed from one rest to the next. That is sound, if no step stands out."""
    frames, ease = int(rng.integers(3, 15)), EASES[pick(rng, _EASES)]
    pose = _way(footage, frames + 1, rng, stranger)
    there = [pose(ease((n + 1) / (frames + 1))) for n in range(frames)]
    first, last = _rests([pose(0), pose(1)], rng, stranger)
    units = {"a": first, "there": there, "b": last, "back": there[::-1]}
    scene = scenes.there_and_back(units, loops=len(first) > 2)
    return Drill(scene, _fault_of_a_pivot, is_tried=rng.random() < 0.5)


def _way(footage: Footage, steps: int, rng: Random, stranger: Picture) -> Posing:
    """From 0 to 1."""
    kind = pick(rng, {"turn": 5, "switch": 1.5, "footage": 3.5})
    if kind == "switch":
        return products.switch(rng)
    if kind == "turn":
        start = rng.integers(8) / 8 if rng.random() < 0.6 else rng.random()
        turn, angle = (
            products.turntable(rng, footage.at(0)),
            rng.choice([-1, 1]) / rng.choice([4, 6, 8, 8, 12, 16]),
        )
        return lambda along: turn(start + angle * along)
    moving = footage if footage.smooth else graphics.some_graphic(rng, stranger)
    travel = min(steps * between(rng, 0.5, 2), moving.length * (0.9 if moving.is_film else 0.4))
    start = rng.uniform(0, moving.length - travel - 1)
    return lambda along: moving.at(start + travel * along)


def _rests(stills: Frames, rng: Random, stranger: Picture) -> list[Frames]:
    """Each is one picture, or a loop in which a small light swells and fades."""
    if rng.random() < 0.5:
        length = int(rng.choice([2, 2, 4, 12]))
        return [[still] * length for still in stills]
    stage, length = Stage(rng, subject_box(stills), stills[0], stranger), int(rng.integers(8, 17))
    light = within(OPERATIONS[pick(rng, {"exposure": 2, "tint": 1, "shift": 1})].make(stage), "glow", stage)
    amounts = between(rng, 0.1, 0.6) * np.sin(np.pi * np.arange(length) / length) ** 2
    return [[light(still, amount) if amount else still for amount in amounts.tolist()] for still in stills]


def _fault_of_a_pivot(scene: Scene, rng: Random, stranger: Picture) -> Fault:
    unit = pick(rng, {"there": 3, "back": 3, "a": 0.5, "b": 1})
    if unit in "ab" or len(scene.units[unit]) < 6 or rng.random() < 0.35:
        span = pick(rng, {"whole": 3, "creep": unit not in "ab", "burst": len(scene.units[unit]) > 5})
        return retouch(scene, unit, rng, stranger, held_out=False, span=span)
    while (fault := retime(scene, unit, rng, held_out=False)).operation not in _EDITS:
        pass
    return fault


def _steady_turn(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """Faces come and go, so its steps differ; but one that is lost still shows."""
    turn, length = products.turntable(rng, footage.at(0)), int(rng.integers(24, 64))
    start = rng.integers(4) / 4 if rng.random() < 0.6 else rng.random()
    scene = scenes.lone_loop([turn(start + n / length) for n in range(length)])

    def short(scene: Scene, rng: Random, stranger: Picture) -> Fault:
        lost = int(rng.choice([1, 1, 2]))
        cut = scene.with_unit("a", scene.units["a"][:-lost])
        return Fault(
            "too short", "timing", ("skip",), "lurch", "a", cut, frozenset([length - lost]), missing=lost
        )

    return Drill(scene, one_of({short: 2, some_fault: 1}), faults=2)


def _particles(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """Those that do not come round are no skip, since no more frames would close the loop."""
    draw, length = products.particles(rng), int(rng.integers(24, 56))

    def loop(astray: float) -> Scene:
        return scenes.lone_loop([draw(n / length, astray) for n in range(length)])

    def open_loop(scene: Scene, rng: Random, stranger: Picture) -> Fault:
        frames = loop(min(rng.uniform(0.4, 1.5), 1)).units["a"]
        return Fault(
            "open", "timing", ("mismatch",), "lurch", "a", scene.with_unit("a", frames), frozenset([length])
        )

    harms: dict[Harm, float] = {open_loop: 3, retiming("too short", "dropped"): 1.5, some_fault: 1}
    return Drill(loop(0), one_of(harms), faults=2)
