"""Clips that were exported one by one, so that one of them may differ all through from the next."""

from dataclasses import replace

import numpy as np

from training.art import graphics, scenes, widgets
from training.art.drawn import EASES, backdrop
from training.art.loops import Footage, cycle_of
from training.art.scenes import Scene
from training.damage.exports import of_whole_clip, some_export
from training.damage.faults import Fault
from training.damage.grammar import Harm, one_of, retouching
from training.drills import Drill
from training.pictures import Frames, Picture, Random, is_opaque, on_a_wide_canvas, over, pick

_FOLLOWING = 0.35  # as `visibility` takes its masking: the eye follows a subject, and reads it
_OPAQUE = 0.85  # of the scenes
_HARMS: dict[Harm, float] = {
    some_export: 6,
    retouching({"whole": 1}, {"shift": 2, "zoom": 2, "exposure": 1, "tint": 1, "erase": 1}): 1,
}


def some_join(footage: Footage, rng: Random, stranger: Picture) -> Drill:
    """`footage` is a published loop, or a film."""
    if footage.is_film:
        scene = (
            scenes.cut_in_two(footage, rng) if rng.random() < 0.7 else scenes.hover_from_rest(footage, rng)
        )
    elif rng.random() < 0.45:
        return _button(rng, stranger)
    else:
        footage = footage if rng.random() < 0.65 else graphics.some_graphic(rng, stranger)
        cycle = cycle_of(footage, rng, 20)
        cycle = (
            cycle if is_opaque(cycle[0]) else on_a_wide_canvas(cycle, rng, 2 * int(rng.integers(48, 72)), 0.6)
        )
        cycle = _on(_ground(cycle[0], rng, stranger), cycle)
        scene = _two_clips(cycle, cycle, rng)
    return _drill(scene, _HARMS, rng)


def _button(rng: Random, stranger: Picture) -> Drill:
    """It rests, rises and falls, while its own motion goes on."""
    button, length = widgets.some_button(rng), int(rng.integers(12, 26))
    ground, ease = _ground(button.at(0, 0), rng, stranger), EASES[pick(rng, {"smooth": 3, "out": 1})]
    amounts = [ease(1 - abs(2 * (n + 1) / (length + 1) - 1)) for n in range(length)]

    def clip(button: widgets.Button, unit: str) -> Frames:
        return _on(ground, [button.at(n / length, amounts[n] * (unit == "b")) for n in range(length)])

    def outdated(scene: Scene, rng: Random, stranger: Picture) -> Fault:
        unit = str(rng.choice(list(scene.units)))
        frames = clip(button.of_another_version(rng), unit)
        return of_whole_clip(scene, unit, "another version", ("pop", "mismatch"), frames)

    scene = _two_clips(clip(button, "a"), clip(button, "b"), rng)
    return _drill(scene, _HARMS | {outdated: 3}, rng)


def _drill(scene: Scene, harms: dict[Harm, float], rng: Random) -> Drill:
    return Drill(scene, one_of(harms), lossiness=1.5, masking=_FOLLOWING, is_tried=rng.random() < 0.3)


def _two_clips(first: Frames, second: Frames, rng: Random) -> Scene:
    scene = Scene("two clips", {"a": first, "b": list(second)}, frozenset("a"), (("a", "b"), ("b", "a")))
    return scene if rng.random() < 0.75 else replace(scene, loops=frozenset())


def _ground(sample: Picture, rng: Random, stranger: Picture) -> Picture:
    return backdrop(rng, sample, stranger) if rng.random() < _OPAQUE else np.zeros_like(sample)


def _on(ground: Picture, frames: Frames) -> Frames:
    return [over(frame, ground) for frame in frames]
