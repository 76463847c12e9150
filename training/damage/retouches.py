"""Damage to pictures: one operation, in one region, over some span of a unit's frames."""

import numpy as np

from aval_continuity.features.images import Values
from training.art.scenes import Scene
from training.damage.faults import Fault
from training.damage.operations import OPERATIONS, Effect, Stage
from training.damage.regions import SMALL, some_region, within
from training.pictures import Picture, Random, between, is_opaque, pick, subject_box

_BRIEF = ("burst", "bursts", "tail")
_DRIFTS = {"colour": "exposure", "offset": "shift", "scale": "zoom"}
_MOVEMENTS = ("shift", "nudge", "zoom", "tilt", "squash", "mirror", "ghost", "bent")
_JUMP = 0.3  # of the whole effect, from one frame to the next


def retouch(
    scene: Scene,
    unit: str,
    rng: Random,
    stranger: Picture,
    *,
    held_out: bool,
    span: str = "",
    name: str = "",
    region: str = "",
) -> Fault:
    """With `held_out`, the operations that training never sees may be drawn, in place of its extra ones."""
    frames = scene.units[unit]
    stage = Stage(rng, subject_box(frames), frames[0], stranger)
    usable = {
        name: each for name, each in OPERATIONS.items() if not (each.extra if held_out else each.held_out)
    }
    name = name or pick(rng, {name: each.weight for name, each in usable.items()})
    operation, is_facing = OPERATIONS[name], scene.kind == "ring" and span
    region = region or ("whole" if is_facing else some_region(stage, name, held_out=held_out))
    if not (span or held_out) and 4 <= len(frames) < 12 and rng.random() < 0.1:
        span = "stretch"  # as when one row of a sheet is out of line
    span = span or _some_span(scene, unit, rng, is_lasting=operation.code != "mismatch" or region in SMALL)
    amounts, effect = (
        _amounts(span, len(frames), unit in scene.loops, rng),
        within(operation.make(stage), region, stage),
    )
    codes = _codes(operation.code, name, region, span)
    if (
        span in ("whole", "creep") and codes[0] in _DRIFTS and rng.random() < 0.1
    ):  # a generator drifts two ways
        second = OPERATIONS[_DRIFTS[code := str(rng.choice([each for each in _DRIFTS if each != codes[0]]))]]
        effect, codes = _both(effect, second.make(stage)), (*codes, code)
    damaged = [
        effect(frame, amount) if amount else frame for frame, amount in zip(frames, amounts, strict=True)
    ]
    if is_opaque(frames[0]):  # what is erased from video is black
        damaged = [frame | np.array([0, 0, 0, 255], np.uint8) for frame in damaged]
    jumps = np.abs(np.diff(amounts, prepend=0, append=0)) >= _JUMP
    if span in ("creep", "tail"):
        jumps[1:-1] = False
    is_ambiguous = span in ("whole", "creep") and len(scene.units) <= 2 and codes[0] in _DRIFTS
    return Fault(
        operation=name,
        span=span,
        codes=codes,
        symptom="movement" if name in _MOVEMENTS else "picture",
        unit=unit,
        scene=scene.with_unit(unit, damaged),
        steps=frozenset(np.flatnonzero(jumps).tolist()),
        frames=frozenset(np.flatnonzero(amounts).tolist() if span in (*_BRIEF, "stretch") else ()),
        wraps=bool(abs(amounts[0] - amounts[-1]) >= _JUMP),
        others=tuple(scene.units) if span in ("whole", "creep") and len(scene.units) == 2 else (),
        held_out=operation.held_out,
        spoilt=(lambda picture: effect(picture, 1)) if is_ambiguous else None,
    )


def _both(first: Effect, second: Effect) -> Effect:
    return lambda picture, amount: second(first(picture, amount), amount)


def _some_span(scene: Scene, unit: str, rng: Random, *, is_lasting: bool) -> str:
    length, is_joined = len(scene.units[unit]), bool(scene.joins)
    weights = {
        "burst": 3,
        "bursts": 0.7 * (length >= 12),
        "tail": 0.8 * (length >= 10),
        "stretch": 0.9 * (length >= 12),
    }
    weights |= {
        "creep": (7 if is_lasting else 1.5) * (length >= 6),
        "whole": (12 if is_lasting else 6) * is_joined,
    }
    return pick(rng, weights)


def _amounts(span: str, length: int, loops: bool, rng: Random) -> Values:
    """How much of the effect each frame gets."""
    amounts, ticks = np.zeros(length), np.arange(length)
    if span == "whole":
        return amounts + 1
    if span in ("creep", "tail"):
        frames = length - 1 if span == "creep" else int(rng.integers(2, max(min(length // 4, 8), 2) + 1))
        amounts = np.maximum(1 - ticks[::-1] / frames, 0) ** between(rng, 0.7, 2 if span == "creep" else 1.2)
        return amounts if rng.random() < 0.75 else amounts[::-1]
    if span == "bursts":
        every = int(rng.integers(4, length // 2 + 1))
        firsts = ticks[rng.integers(every) :: every]
        amounts[
            (firsts + rng.integers(0, max(every - 3, 1), len(firsts)) * (rng.random() < 0.5)) % length
        ] = 1
        return amounts
    if span == "stretch":
        frames = int(rng.integers(min(5, length // 2), length // 2 + 1))
    else:
        frames = min(int(rng.choice([1, 1, 1, 1, 1, 2, 2, 3, 3, 4])), max(length // 3, 1))
    first = rng.choice(
        [0, length - frames, *rng.integers(length - frames * (not loops) + (not loops), size=4)]
    )
    flickers = span == "burst" and rng.random() < 0.25
    amounts[(first + ticks[:frames]) % length] = (
        rng.uniform(0.5, 1, frames) * rng.choice([-1, 1], frames) if flickers else 1
    )
    return amounts


def _codes(code: str, operation: str, region: str, span: str) -> tuple[str, ...]:
    own: tuple[str, ...]
    if region == "whole":
        own = (code, "colour") if operation == "translucent" else (code,)
    else:
        own = ("pop", code) if region in SMALL else ("mismatch", "pop", code)
    if span in _BRIEF:
        return "glitch", *(each for each in own if each != "mismatch")
    if span == "stretch":
        return (*own, "glitch") if own[0] in ("colour", "offset", "scale") else ("glitch", *own)
    return (
        (*own, "glitch") if span == "whole" and region == "whole" and operation in ("erase", "fill") else own
    )
