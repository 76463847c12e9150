"""Draw one fault for a scene."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from training.art.scenes import Scene
from training.damage.faults import Fault
from training.damage.retouches import retouch
from training.damage.timing import played_twice, retime
from training.pictures import Picture, Random, pick

Harm = Callable[[Scene, Random, Picture], Fault]

_OF_TIMING = 0.42


def some_fault(scene: Scene, rng: Random, stranger: Picture, *, held_out: bool = False) -> Fault:
    """With `held_out`, the operations that training never sees may be drawn, in place of its extra ones."""
    unit = str(rng.choice(list(scene.units)))
    if scene.kind == "ring" and rng.random() < 0.65:
        return _between_facings(scene, unit, rng, stranger, held_out)
    if len(scene.units[unit]) >= 6 and rng.random() < _OF_TIMING:
        fault = retime(scene, unit, rng, held_out=held_out)
    else:
        fault = retouch(scene, unit, rng, stranger, held_out=held_out)
    is_short_loop = scene.kind == "loop" and len(fault.scene.units[unit]) <= 24
    return played_twice(fault) if is_short_loop and rng.random() < 0.06 else fault


def one_of(harms: Mapping[Harm, float]) -> Harm:
    """By these weights, drawn anew for each fault."""
    return lambda scene, rng, stranger: pick(rng, harms)(scene, rng, stranger)


def retouching(spans: dict[str, float], names: dict[str, float]) -> Harm:
    """Only these spans and operations, with these weights."""

    def harm(scene: Scene, rng: Random, stranger: Picture) -> Fault:
        unit = str(rng.choice(list(scene.units)))
        return retouch(
            scene, unit, rng, stranger, held_out=False, span=pick(rng, spans), name=pick(rng, names)
        )

    return harm


def retiming(*wanted: str) -> Harm:
    """Only these edits, and in a clip that plays once if there is any."""

    def harm(scene: Scene, rng: Random, stranger: Picture) -> Fault:
        units = [name for name in scene.units if name not in scene.loops] or list(scene.units)
        while (fault := retime(scene, str(rng.choice(units)), rng, held_out=False)).operation not in wanted:
            pass
        return fault

    return harm


def _between_facings(scene: Scene, unit: str, rng: Random, stranger: Picture, held_out: bool) -> Fault:
    names, frames = list(scene.units), scene.units[unit]
    kind = pick(
        rng, {"facing": 10, "half a ring": 1.5, "ahead": 1.5, "portal": 1, "order": 1.5 * (len(names) > 4)}
    )
    around = [names[(names.index(unit) + n) % len(names)] for n in range(len(names))]
    if kind in ("facing", "half a ring"):
        seed = int(rng.integers(1 << 32))
        chosen = around[: 1 if kind == "facing" else len(names) // 2]
        faults = [
            retouch(scene, name, np.random.default_rng(seed), stranger, held_out=held_out, span="whole")
            for name in chosen
        ]
        for fault in faults:
            scene = scene.with_unit(fault.unit, fault.scene.units[fault.unit])
        return replace(faults[0], span=kind, scene=scene, others=tuple(around if len(chosen) > 1 else ()))
    frames_off = max(round(len(frames) * rng.uniform(0.2, 0.35)), 2)
    others: tuple[str, ...] = ()
    if kind == "ahead":
        scene = scene.with_unit(unit, frames[frames_off:] + frames[:frames_off])
    elif kind == "portal":
        scene = replace(scene, portals={unit: len(frames) - 1 - frames_off})
    else:
        other = around[rng.integers(2, len(names) - 1)]
        scene, others = scene.with_unit(unit, scene.units[other]).with_unit(other, frames), (other,)
    code, steps = "order" if kind == "order" else "phase", frozenset((0, len(frames)))
    return Fault(kind, "facing", (code,), "lurch", unit, scene, steps, wraps=False, others=others)
