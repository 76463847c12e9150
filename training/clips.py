"""Long clips, as a video generator makes them: they fill the frame, and move and rest by turns.

`check` judges those in pieces, and few other scenes have a fault far inside such a piece.
"""

from dataclasses import replace

import numpy as np

from aval_continuity.features.steps.run import LONGEST
from training.art import graphics
from training.art.drawn import EASES
from training.art.loops import Footage, steps_of
from training.art.scenes import Scene, lone_loop
from training.damage.faults import Fault
from training.damage.grammar import retiming, retouching
from training.damage.operations import grainy
from training.damage.retouches import retouch
from training.drills import Drill
from training.pictures import Frames, Picture, Random, between, flat, on_a_wide_canvas, over, pick, resized

_FRAMES = 26, 64
_LOOPS = 0.2  # of the clips
_HELD, _LONGEST_HOLD = 0.35, 8  # of the steps on both its sides; and frames
_HABIT = 4  # holds
_DRIFTS = {"shift": 4, "zoom": 2, "exposure": 3, "tint": 1.5, "tilt": 0.5, "contrast": 0.5, "blur": 0.7}
_EDITS = "dropped", "frozen", "halted", "exchanged", "stale", "stuttered", "doubled", "shuffled"


def some_clip(footage: Footage, rng: Random, scenery: Picture) -> Drill:
    """`footage` is a film or a published loop."""
    frames, loops = int(between(rng, *_FRAMES)), rng.random() < _LOOPS
    if footage.is_film and footage.length >= frames and not loops and rng.random() < 0.35:
        first = int(rng.integers(footage.length - frames + 1))
        clip = [footage.at(first + n) for n in range(frames)]
    else:
        if not footage.smooth or rng.random() < 0.15:
            still, sways = footage.at(0), rng.random() < 0.5
            footage = graphics.cinemagraph(still, rng) if sways else graphics.some_graphic(rng, still)
        times = _there_and_back(footage, rng) if loops else _times(footage, frames, rng)
        clip = [footage.at(time) for time in times]
    clip = _without_lone_holds(clip)
    clip = clip if footage.is_film or rng.random() < 0.2 else _on_a_set(clip, rng, scenery)
    scene = lone_loop(clip) if loops else Scene("clip", {"a": clip}, frozenset())
    return Drill(scene, _harm, lossiness=1.6, faults=3, is_tried=False)


def _without_lone_holds(clip: Frames) -> Frames:
    """A film may repeat a frame, and a loop hold a pose. Amid fluid motion that looks just like a fault."""
    steps = steps_of(clip)
    holds = [
        range(first, end)
        for first in range(2, len(clip))
        for end in range(first + 1, min(first + _LONGEST_HOLD, len(clip)))
        if steps[first:end].max() < _HELD * min(steps[first - 1], steps[end])
    ]
    held = {frame for hold in holds for frame in hold}
    is_habit = sum(frame - 1 not in held for frame in held) >= _HABIT
    return clip if is_habit else [picture for frame, picture in enumerate(clip) if frame not in held]


def _there_and_back(footage: Footage, rng: Random) -> list[float]:
    """It rests at its seam, and is too long to be judged whole."""
    times = _times(footage, int(rng.integers(LONGEST // 2 + 2, 50)), rng)
    slowing = np.minimum(np.arange(1, len(times)), np.arange(1, len(times))[::-1]).clip(0, 6) / 6
    there = times[0] + np.cumsum([0, *np.diff(times) * slowing])
    return [*there.tolist(), *(there[:0:-1] + there[-2::-1]) / 2]


def _times(footage: Footage, frames: int, rng: Random) -> list[float]:
    """It eases from one speed to the next, and some of those are a rest."""
    speeds, top = [0.0], between(rng, 0.3, 1.6)
    while len(speeds) < 2 * frames:
        last, goal = speeds[-1], top * rng.choice([0, rng.uniform(0.1, 0.4), rng.uniform(0.5, 1), 1])
        eased = np.linspace(0, 1, int(rng.integers(4, 12)))[1:].tolist()
        speeds += [last + (goal - last) * EASES["smooth"](along) for along in eased]
        speeds += [goal] * int(rng.integers(10))
    times = np.cumsum(speeds[rng.integers(frames) :][:frames])
    room = footage.length - 1 if footage.is_film else times[-1] + footage.length
    times *= min(room / (times[-1] + 1e-6), 1)
    return [*(times + rng.random() * (room - times[-1])).tolist()]


def _on_a_set(clip: Frames, rng: Random, scenery: Picture) -> Frames:
    """The set may have fine detail, which a slight jump of the camera changes as new noise would."""
    clip = on_a_wide_canvas(clip, rng, 2 * int(rng.integers(40, 72)), 0.3)
    ground = resized(scenery, *clip[0].shape[1::-1])
    ground = over(ground, flat(ground, [*rng.integers(0, 256, 3), 255]))
    ground = grainy(ground, between(rng, 3, 40), rng) if rng.random() < 0.5 else ground
    return [over(frame, ground) for frame in clip]


def _harm(scene: Scene, rng: Random, stranger: Picture) -> Fault:
    kind = pick(rng, {"timing": 5, "jump": 3.5, "stretch": 0.7, "burst": 1.3})
    if kind == "timing":
        return replace(retiming(*_EDITS)(scene, rng, stranger), in_full_flight=True)
    if kind == "jump":
        return retouching({"stretch": 1}, _DRIFTS)(scene, rng, stranger)
    return retouch(scene, "a", rng, stranger, held_out=False, span=kind)
