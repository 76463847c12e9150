"""Whether a person could see a piece of damage. From 1 up it is plain; under a third, it is lost in the
motion.

This looks at the damage itself, which no detector can. It shares no code with what is being judged.
"""

from functools import cache

import cv2
import numpy as np

from aval_continuity.features.images import Image
from training.art.scenes import Place, Scene
from training.damage.faults import Fault
from training.pictures import Picture, subject_box

Step = tuple[Place, Place]

_REACH = 16
# Blur in subject heights; the levels that show there in a still picture; and on what share of the subject.
_SCALES = (0, 24, 0.002), (0.03, 8, 0.02), (0.15, 4, 0.15)
_LURCH = 0.25, 1.3  # of the steps around, and levels RMS, by which a step must exceed them
_MOTION = 3  # levels RMS a step, for a freeze or a step back to show
_HOLD = 0.2  # of the steps on each side of it


def visibility(fault: Fault, before: Scene, masking: float = 1) -> dict[Step, float]:
    """For each step that the fault breaks. `before` is the scene without it.

    `masking` is how much of the motion at a place hides a retouch there: all of it, to an eye that stays put.
    """
    _, _, width, height = subject_box(
        [before.shown((fault.unit, n)) for n in (0, len(before.units[fault.unit]) // 2)]
    )
    eye, found = _Eye(max(height, 0.6 * width), 0.6 * width * height, masking), {}
    for take in fault.scene.takes(_REACH):
        steps = take.steps
        for at, step in enumerate(steps):
            if step not in found and fault.breaks(*step):
                near = [
                    [steps[n % len(steps)] for n in side if take.cyclic or 0 <= n < len(steps)]
                    for side in (range(at - 1, at - 13, -1), range(at + 1, at + 13))
                ]
                found[step] = eye.sees(fault, before, step, near)
    if fault.frames or fault.symptom == "freeze":  # its steps are seen together
        found = dict.fromkeys(found, max(found.values(), default=0))
    return found


class _Eye:
    def __init__(self, height: float, area: float, masking: float) -> None:
        self._height, self._area, self._masking = height, area, masking
        self._soft: dict[tuple[int, Place], Image] = {}

    def sees(self, fault: Fault, before: Scene, step: Step, near: list[list[Step]]) -> float:
        """`near` has the steps on each side, the nearest first."""
        if fault.is_retouch:
            return self._change(fault, before, step, [other for side in near for other in side[:2]])
        whole = self._peak if fault.in_full_flight else self._apart
        measure = {"stop": self._peak, "leap": self._travel}.get(fault.symptom, whole)
        size = cache(lambda step: measure(fault.scene, *step))
        sides = [[other for other in side if not fault.breaks(*other)][:2] for side in near]
        speeds = [max(map(size, side)) for side in sides if side] or self._usual(before, fault.unit)
        usual = float(np.mean(speeds))
        lurch = (size(step) - usual) / (_LURCH[0] * usual + _LURCH[1])
        if fault.symptom == "freeze":
            is_habit = not fault.in_full_flight and -fault.missing <= self._longest_hold(before, fault.unit)
            return max(min(min(speeds) / _MOTION, 0.5 if is_habit else 9), lurch * bool(fault.frames))
        if fault.symptom == "replay":
            return max(
                lurch, min(min(speeds), size(step)) / _MOTION * (not self._comes_round(fault, before, usual))
            )
        if fault.symptom in ("halt", "stop") and len(speeds) == 2:
            return max(lurch, (min(speeds[0], size(step)) - 4 * speeds[1]) / _MOTION)
        return lurch

    def _softened(self, scene: Scene, place: Place) -> Image:
        if (key := (id(scene), place)) not in self._soft:
            self._soft[key] = _blurred(scene.shown(place), 0.03 * self._height)
        return self._soft[key]

    def _apart(self, scene: Scene, a: Place, b: Place) -> float:
        """In levels RMS over the subject."""
        first, second = self._softened(scene, a), self._softened(scene, b)
        cells = self._area * first.size / scene.units[a[0]][0].size
        return float(cv2.norm(first, second) / np.sqrt(3 * cells))

    def _peak(self, scene: Scene, a: Place, b: Place) -> float:
        """The same, were the whole subject as busy as its busiest part."""
        return cv2.norm(self._softened(scene, a), self._softened(scene, b), cv2.NORM_INF) / 6

    def _travel(self, scene: Scene, a: Place, b: Place) -> float:
        """How far a subject goes that leaves no overlap, in hundredths of the height that it ranges over."""
        ground = np.median([self._softened(scene, (a[0], n)) for n in range(len(scene.units[a[0]]))], axis=0)
        shown = (np.square(self._softened(scene, place) - ground).sum(axis=2) for place in (a, b))
        first, second = (np.array([m["m10"], m["m01"]]) / (m["m00"] + 1) for m in map(cv2.moments, shown))
        return float(np.linalg.norm(first - second) * 100 * len(scene.shown(a)) / len(ground) / self._height)

    def _sizes(self, scene: Scene, unit: str) -> list[float]:
        return [self._apart(scene, (unit, n - 1), (unit, n)) for n in range(1, len(scene.units[unit]))]

    def _usual(self, scene: Scene, unit: str) -> list[float]:
        return [float(np.quantile(self._sizes(scene, unit), 0.75))]

    def _longest_hold(self, scene: Scene, unit: str) -> int:
        sizes = self._sizes(scene, unit)
        runs = (
            (first, end)
            for first in range(1, len(sizes))
            for end in range(first + 1, min(first + 12, len(sizes)))
        )
        return max(
            (b - a for a, b in runs if max(sizes[a:b]) < _HOLD * min(sizes[a - 1], sizes[b])), default=0
        )

    def _comes_round(self, fault: Fault, before: Scene, usual: float) -> bool:
        """Whether the motion repeats in as many frames as play again."""
        length = len(before.units[fault.unit])
        pairs = (
            ((fault.unit, n), (fault.unit, (n - fault.missing) % length))
            for n in range(0, length, length // 3)
        )
        return max(self._apart(before, *pair) for pair in pairs) < usual / 2

    def _change(self, fault: Fault, before: Scene, step: Step, near: list[Step]) -> float:
        """The damage, against what the sound frames do at the same places, at three scales.

        Fast motion reaches new places at every step, and a movement must do more than that.
        """

        def sound(place: Place) -> Picture:
            return before.shown((place[0], place[1] % len(before.units[place[0]])))  # it may play twice now

        changes = [cv2.subtract(fault.scene.shown(place), sound(place), dtype=cv2.CV_32F) for place in step]
        damage = max(changes, key=cv2.norm)
        motions = [cv2.subtract(sound(a), sound(b), dtype=cv2.CV_32F) for a, b in (step, *near)]
        found = 0.0
        for blur, levels, share in _SCALES:
            own, *others = (
                np.maximum.reduce(cv2.split(np.abs(_blurred(image, blur * self._height))))
                for image in (damage, *motions)
            )
            cells = min(round(max(share * self._area, 4) * own.size / (damage.size / 4) + 0.5), own.size)
            sizes = [
                float(np.sort(change / (levels + self._masking * np.max(around, axis=0)), axis=None)[-cells])
                for change, around in ((own, others), (others[0], others[1:] or others))
            ]
            found = max(found, sizes[0] / (1 + self._masking * sizes[1] * (fault.symptom == "movement")))
        return found


def _blurred(image: np.ndarray, sigma: float) -> Image:
    if sigma < 0.5:
        return np.asarray(image, np.float32)
    size = [max(round(side / max(sigma, 1)), 2) for side in image.shape[1::-1]]
    small = cv2.resize(np.asarray(image, np.float32), size, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.GaussianBlur(small, (5, 5), min(sigma, 1)), np.float32)
