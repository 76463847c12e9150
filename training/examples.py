"""Runs of frames, sound, damaged and mended, measured as `check` would measure them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from aval_continuity.features.frame_features import FrameFeatures, Loss
from aval_continuity.features.images import warped
from aval_continuity.features.raster import Raster
from aval_continuity.features.sketch import Sketch
from aval_continuity.features.steps.describe import describe
from aval_continuity.features.steps.run import LONGEST, REACH, FrameRun
from aval_continuity.features.subject_grid import Rasters, SubjectGrid
from aval_continuity.measure import pixels
from aval_continuity.media import Frame
from training.art.scenes import Place, Scene, Take
from training.damage.retouches import retouch
from training.damage.visibility import Step, visibility
from training.drills import Drill
from training.encoding import Codec, encoded_and_decoded
from training.labels import BROKEN_WEIGHT, SLIGHT, STRAY_WEIGHT, Damage, labels_of
from training.pictures import Frames, Picture, Random, between, resized, straight

_TRIES = 4  # to draw a fault that shows
_LEAST_VIDEO = 96  # rows
_CUT_OFF = 3  # steps at the end of a piece of a long unit, which `check` judges in another piece


class Example(NamedTuple):
    """`numbers` and `labels` have a row for each step. `kind` is "sound" only for art as it was made."""

    numbers: NDArray[np.float16]
    labels: NDArray[np.float16]
    cyclic: bool
    is_join: bool
    seam: int | None
    kind: str


class Delivery:
    """Scenes as they reach `check`: through a codec or not, and then reduced."""

    def __init__(self, codec: Codec | None) -> None:
        self._codec = codec
        self._units: dict[int, tuple[Frames, list[int]]] = {}
        self._frames: dict[int, tuple[Picture, int]] = {}  # holding a picture keeps its id its own
        self._sketches: list[Sketch] = []
        self._rasters = Rasters(self._sketches.__getitem__, 400)
        self._canvas = 0, 0

    def frames(self, scene: Scene, places: Sequence[Place]) -> dict[Place, FrameFeatures]:
        keys = {name: self._keys(scene, name) for name in dict.fromkeys(name for name, _ in places)}
        every = [key for unit in keys.values() for key in unit]
        grid = SubjectGrid(self._canvas, every, (self._sketches[key].place for key in every), self._rasters)
        features = cache(lambda key: FrameFeatures(grid.raster(key), grid))
        return {place: features(keys[place[0]][place[1]]) for place in places}

    def _keys(self, scene: Scene, name: str) -> list[int]:
        unit = scene.units[name]
        if id(unit) not in self._units:
            if self._codec:
                shown = [scene.shown((name, n)) for n in range(len(unit))]
                if (times := -(-_LEAST_VIDEO // min(len(shown[0]), 3 * shown[0].shape[1]))) > 1:
                    shown = [resized(frame, frame.shape[1] * times, len(frame) * times) for frame in shown]
                keys = list(map(self._add, encoded_and_decoded(shown, self._codec)))
            else:
                for n, frame in enumerate(unit):
                    if id(frame) not in self._frames:
                        self._frames[id(frame)] = frame, self._add(scene.shown((name, n)))
                keys = [self._frames[id(frame)][1] for frame in unit]
            self._units[id(unit)] = unit, keys
        return self._units[id(unit)][1]

    def _add(self, picture: Picture) -> int:
        self._canvas = picture.shape[1], picture.shape[0]
        self._sketches.append(pixels.sketch(pixels.visible(Frame.from_rgba(straight(picture)))))
        return len(self._sketches) - 1


def examples_of(
    drill: Drill, delivery: Delivery, rng: Random, stranger: Picture, faults: int
) -> Iterator[Example]:
    scene = drill.scene
    takes = [take for take in scene.takes(REACH) if len(take.places) > 2]
    for chosen in rng.permutation(len(takes))[:4]:
        yield from islice(_measured(scene, takes[chosen], [], delivery, rng), 1 + drill.is_tried)
    for _ in range(faults):
        if damages := _damages(drill, rng, stranger):
            damaged, seen = damages[-1].fault.scene, damages[0].seen
            showing = [t for t in damaged.takes(REACH) if len(t.places) > 2 and _shows(t, seen)]
            for chosen in rng.permutation(len(showing))[:2]:
                measured = _measured(damaged, showing[chosen], damages, delivery, rng)
                yield from islice(measured, 1 + drill.is_tried)


def _shows(take: Take, seen: Mapping[Step, float]) -> bool:
    steps = take.steps if take.cyclic or take.seam is None else [take.steps[take.seam]]
    return any(seen.get(step, 0) >= SLIGHT for step in steps)


def _damages(drill: Drill, rng: Random, stranger: Picture) -> list[Damage]:
    """One fault; or two in one unit, so that neither learns to hide the other."""
    for _ in range(_TRIES):
        fault = drill.harm(drill.scene, rng, stranger)
        if max((seen := visibility(fault, drill.scene, drill.masking)).values(), default=0) >= SLIGHT:
            damages = [Damage(fault, seen)]
            if rng.random() < 0.08 and len(fault.scene.units[fault.unit]) >= 10:
                second = retouch(fault.scene, fault.unit, rng, stranger, held_out=False, span="burst")
                damages.append(Damage(second, visibility(second, fault.scene)))
            return [damage for damage in damages if damage.seen]
    return []


def _measured(
    scene: Scene, take: Take, damages: Sequence[Damage], delivery: Delivery, rng: Random
) -> Iterator[Example]:
    """As it is; and sometimes as the trial of a remedy would leave it."""
    broken = [at for at, step in enumerate(take.steps) if any(step in damage.seen for damage in damages)]
    is_piece = len(take.places) > LONGEST
    if is_piece:
        middle = rng.choice(broken or [take.seam or 0, int(rng.integers(len(take.places)))])
        take = _piece(take, int(middle + rng.choice([0, int(rng.integers(-20, 20))])))
    units, twins = (take.places[0][0], take.places[-1][0]), _twins(scene, take)
    frames = delivery.frames(scene, [*take.places, *twins])
    loops = (units[0] in scene.loops, units[1] in scene.loops) if units[0] != units[1] else None

    def example(
        slots: Sequence[Place | None], entry: int | None, kind: str, loss: Loss | None = None
    ) -> Example:
        run = FrameRun(
            [place and frames[place] for place in slots],
            cyclic=take.cyclic,
            entry=entry,
            loops=loops,
            twins=[frames[place] for place in twins],
            loss=loss,
        )
        labels = labels_of(slots, take.cyclic, take.places, damages)
        if is_piece or loops:
            for end in (labels[:_CUT_OFF], labels[-_CUT_OFF:]) if run.size > 4 * _CUT_OFF else ():
                end[:, [BROKEN_WEIGHT, STRAY_WEIGHT]] *= 0.2
        return Example(
            describe(run).astype(np.float16),
            labels.clip(None, 99).astype(np.float16),
            take.cyclic,
            bool(loops),
            run.seam,
            kind,
        )

    entry = None if take.seam is None else take.seam + 1
    yield example(take.places, entry, "damaged" if damages else "sound")
    if rng.random() < 0.25 and len(take.places) > 4 and len(set(take.places)) == len(take.places):
        slots, moved = _with_gap(take, damages, rng)
        if len([place for place in slots if place]) > 3:
            yield example(slots, entry and entry + moved, "mended")
    elif rng.random() < 0.2:
        loss = (
            Loss(between(rng, 0.3, 10))
            if rng.random() < 0.6
            else Loss(0, 0.1 * rng.random() ** 3, (1 - 0.3 * rng.random() ** 2,) * 3)
        )
        if loss.margin:
            for place in take.places[: entry or len(take.places)]:
                frames[place] = _resampled(frames[place], rng.uniform(-1, 1, 2).tolist())
        yield example(take.places, entry, "mended", loss)


def _twins(scene: Scene, take: Take) -> list[Place]:
    """As `StepContext.twins` gives them."""
    if take.seam is None or (step := take.steps[take.seam])[0][0] == step[1][0]:
        return []
    (source, portal), (target, _) = step
    if source in scene.loops:
        return [(source, (portal + 1) % len(scene.units[source])), step[1]]
    return [step[0], (target, len(scene.units[target]) - 1)] * (target in scene.loops)


def _piece(take: Take, middle: int) -> Take:
    length = len(take.places)
    first = middle + 1 - LONGEST // 2
    frames = [n % length for n in range(first, first + LONGEST) if take.cyclic or 0 <= n < length]
    seam = frames.index(length - 1) if take.cyclic and length - 1 in frames[:-1] else None
    return Take([take.places[n] for n in frames], False, seam)


def _with_gap(take: Take, damages: Sequence[Damage], rng: Random) -> tuple[list[Place | None], int]:
    """Frames are taken out or room is made, mostly at the damage. Also, how far that moves the seam."""
    slots: list[Place | None] = list(take.places)
    fault = damages[0].fault if damages else None
    broken = [at for at, step in enumerate(take.steps) if damages and step in damages[0].seen]
    at = int(rng.choice(broken or [take.seam or 0, int(rng.integers(len(take.steps)))])) + 1
    frames = min(round(between(rng, 0.8, 8)), len(slots) // 2 - 1)
    if fault and broken and not fault.frames and rng.random() < 0.75:
        frames = fault.missing if fault.missing > 0 and rng.random() < 0.5 else frames
        slots[at:at] = [None] * frames
        return slots, frames * (take.seam is not None and at <= take.seam)
    at -= int(rng.choice([0, frames // 2, frames]))
    gone = {(at + n) % len(slots) for n in range(frames)}
    if fault and fault.frames and rng.random() < 0.5:
        gone = {
            n for n, (unit, frame) in enumerate(take.places) if unit == fault.unit and frame in fault.frames
        }
    return [None if n in gone else place for n, place in enumerate(slots)], 0


def _resampled(frame: FrameFeatures, shift: Sequence[float]) -> FrameFeatures:
    return FrameFeatures(Raster(warped(warped(frame.image, shift), np.negative(shift))), frame.grid)
