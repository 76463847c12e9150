"""Damage to the order of a unit's frames, and to where it is left."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np

from training.art.loops import FLUID, speeds_of
from training.art.scenes import Scene
from training.damage.faults import Fault, Symptom
from training.damage.operations import Stage, grainy
from training.damage.regions import within
from training.pictures import Frames, Random, between, pick, recoloured, subject_box


@dataclass(frozen=True)
class _Edit:
    scene: Scene
    unit: str
    rng: Random

    @property
    def frames(self) -> Frames:
        return self.scene.units[self.unit]

    @property
    def length(self) -> int:
        return len(self.frames)

    @property
    def following(self) -> Frames:
        """What plays after its last frame."""
        after = (target for source, target in self.scene.joins if source == self.unit)
        return self.frames if self.unit in self.scene.loops else self.scene.units[next(after, self.unit)]

    def several(self, most: float) -> int:
        return round(between(self.rng, 0.8, max(most, 1)))

    def inside(self, frames: int) -> int:
        return int(self.rng.integers(1, max(self.length - frames, 2)))

    def made(
        self,
        codes: str,
        symptom: Symptom,
        frames: Frames,
        steps: Iterable[int],
        bad: Iterable[int] = (),
        missing: int = 0,
    ) -> Fault:
        scene = self.scene.with_unit(self.unit, frames)
        return Fault(
            "",
            "timing",
            tuple(codes.split()),
            symptom,
            self.unit,
            scene,
            frozenset(steps),
            frozenset(bad),
            missing=missing,
        )

    def reordered(self, order: np.ndarray, codes: str) -> Fault:
        """The frames that are out of their places do not belong."""
        steps = np.flatnonzero(np.diff(order, prepend=-1, append=self.length) != 1).tolist()
        moved = np.flatnonzero(order != np.arange(self.length)).tolist()
        return self.made(codes, "lurch", [self.frames[at] for at in order], steps, moved)


def _held(edit: _Edit, picture: np.ndarray, frames: int) -> Frames:
    """Exact copies; or copies with new noise, or that slowly darken."""
    kind = pick(edit.rng, {"exact": 6, "noisy": 2, "fading": 1})
    if kind == "noisy":
        return [grainy(picture, edit.rng.uniform(0.5, 3), edit.rng) for _ in range(frames)]
    return [
        recoloured(picture, np.eye(3) * (1 - n / 200)) if kind == "fading" else picture for n in range(frames)
    ]


def _end_repeated(edit: _Edit) -> Fault:
    """The frame that comes next is shown at the end too."""
    frames = 1 if edit.rng.random() < 0.7 else 1 + edit.several(min(edit.length / 2, 10))
    end = edit.length + frames
    return edit.made(
        "stall",
        "freeze",
        edit.frames + _held(edit, edit.following[0], frames),
        range(edit.length + 1, end + 1),
        missing=-frames,
    )


def _frozen_end(edit: _Edit) -> Fault:
    frames = 1 + edit.several(min(edit.length / 2, 12))
    if edit.rng.random() < 0.25:
        return edit.made(
            "stall",
            "freeze",
            _held(edit, edit.frames[0], frames) + edit.frames,
            range(frames + 1),
            missing=-frames,
        )
    held = _held(edit, edit.frames[-1], frames)
    return edit.made(
        "stall", "freeze", edit.frames + held, range(edit.length, edit.length + frames + 1), missing=-frames
    )


def _too_long(edit: _Edit) -> Fault:
    frames = edit.frames + edit.following[: 1 + edit.several(edit.length / 3)]
    return edit.made("reversal", "replay", frames, [len(frames)], missing=edit.length - len(frames))


def _too_short(edit: _Edit) -> Fault:
    lost = min(max(round(edit.length * between(edit.rng, 0.04, 0.42)), 1), edit.length - 3)
    if edit.unit not in edit.scene.loops and edit.rng.random() < 0.3:
        return edit.made("skip", "lurch", edit.frames[lost:], [0], missing=lost)
    symptom: Symptom = "lurch" if edit.unit in edit.scene.loops else "halt"
    return edit.made("skip", symptom, edit.frames[: edit.length - lost], [edit.length - lost], missing=lost)


def _dropped(edit: _Edit) -> Fault:
    first = edit.inside(lost := 1 + edit.several(edit.length / 4))
    return edit.made(
        "skip", "lurch", edit.frames[:first] + edit.frames[first + lost :], [first], missing=lost
    )


def _doubled(edit: _Edit) -> Fault:
    at = edit.inside(1)
    return edit.made("stall", "freeze", edit.frames[: at + 1] + edit.frames[at:], [at + 1], missing=-1)


def _frozen(edit: _Edit) -> Fault:
    """It stands still, and then catches up."""
    first = edit.inside(frames := edit.several(edit.length / 3))
    shown = edit.frames[:first] + _held(edit, edit.frames[first - 1], frames) + edit.frames[first + frames :]
    return edit.made(
        "stall glitch skip",
        "freeze",
        shown,
        range(first, first + frames + 1),
        range(first, first + frames),
        -frames,
    )


def _halted(edit: _Edit) -> Fault:
    """It stands still in full flight, and then goes on from where it was."""
    speeds, frames = speeds_of(edit.frames)[2:-2], 1 + edit.several(min(edit.length / 2, 12))
    end = 3 + int(edit.rng.choice(np.flatnonzero(speeds >= min(0.8, speeds.max()))))
    shown = edit.frames[:end] + _held(edit, edit.frames[end - 1], frames) + edit.frames[end:]
    return edit.made("stall", "freeze", shown, range(end, end + frames), missing=-frames)


def _stuttered(edit: _Edit) -> Fault:
    frames = 1 + edit.several(edit.length / 5)
    end = edit.inside(frames) + frames
    shown = edit.frames[:end] + edit.frames[end - frames :]
    return edit.made("reversal glitch", "replay", shown, [end], missing=-frames)


def _exchanged(edit: _Edit) -> Fault:
    order, first = np.arange(edit.length), edit.rng.integers(edit.length)
    pair = [first, (first + edit.several(edit.length / 2)) % edit.length]
    order[pair] = pair[::-1]
    return edit.reordered(order, "glitch reversal")


def _stale(edit: _Edit) -> Fault:
    """One frame, or every few, is a copy of another."""
    order, rng = np.arange(edit.length), edit.rng
    if edit.length >= 12 and rng.random() < 0.3:
        every = rng.integers(4, edit.length // 2)
        order[every::every] = 0
    else:
        at = rng.choice([edit.length - 1, *rng.integers(edit.length, size=3)])
        order[at] = rng.choice([0, *(at + rng.integers(2, edit.length - 1, size=2)) % edit.length])
    return edit.reordered(order, "glitch stall" if order[-1] == 0 else "glitch")


def _shuffled(edit: _Edit) -> Fault:
    """At random, or as names sort when their numbers have no leading zeros."""
    order, by_name = np.arange(edit.length), np.argsort([str(n + 1) for n in range(edit.length)])
    frames = min(edit.length, int(edit.rng.choice([4, 6, 99, 99])))
    first = edit.rng.integers(edit.length - frames + 1)
    edit.rng.shuffle(order[first : first + frames])
    return edit.reordered(
        by_name if edit.length > 10 and edit.rng.random() < 0.3 else order, "glitch mismatch reversal skip"
    )


def _part_backwards(edit: _Edit) -> Fault:
    order, frames = np.arange(edit.length), 2 + edit.several(edit.length / 3)
    first = edit.inside(frames)
    order[first : first + frames] = order[first : first + frames][::-1]
    fault = edit.reordered(order, "glitch reversal mismatch")
    return replace(fault, steps=frozenset((first, first + frames)), held_out=True)


def _backwards(edit: _Edit) -> Fault:
    return replace(edit.made("mismatch reversal", "lurch", edit.frames[::-1], [0, edit.length]), wraps=False)


def _rushed(edit: _Edit) -> Fault:
    """It keeps its top speed to the end, where it should slow down; or has it from the start."""
    if edit.rng.random() < 0.5:
        return replace(_too_short(edit), symptom="stop")
    at_start = edit.rng.random() < 0.25
    frames = edit.frames[::-1] if at_start else edit.frames
    travelled = np.cumsum([0, *(cv2.norm(a, b) for a, b in pairwise(frames))])
    top = int(np.diff(travelled).argmax())
    stride = travelled[top + 1] - travelled[top] + 1
    ahead = np.searchsorted(
        travelled, np.arange(travelled[-1] - stride / 2, travelled[top + 1], -stride)[::-1]
    )
    kept = frames[: max(top + 1, 3)] + [frames[at] for at in ahead]
    lost = max(edit.length - len(kept), 1)
    return edit.made(
        "skip mismatch",
        "stop",
        kept[::-1] if at_start else kept,
        [0 if at_start else len(kept)],
        missing=lost,
    )


def _part_open(edit: _Edit) -> Fault:
    """One part of the picture runs slow, and does not come round."""
    stage, speed = (
        Stage(edit.rng, subject_box(edit.frames), edit.frames[0], edit.frames[0]),
        edit.rng.uniform(0.4, 0.8),
    )
    slow = within(lambda _, at: edit.frames[round(at * speed)], str(edit.rng.choice(["side", "glow"])), stage)
    frames = [slow(frame, at) for at, frame in enumerate(edit.frames)]
    return edit.made("mismatch skip pop", "movement", frames, [edit.length])


def _portal_off(edit: _Edit) -> Fault:
    late = int(edit.rng.choice([1, 2, 3, -1, -2, -3, -max(edit.length // 4, 1)]))
    code, symptom = (
        ("stall", "freeze") if late == 1 else ("reversal", "replay") if late > 1 else ("skip", "lurch")
    )
    fault = edit.made(code, symptom, edit.frames, [edit.length], missing=-late)  # type: ignore[arg-type]
    return replace(
        fault, scene=replace(edit.scene, portals={edit.unit: (late - 1) % edit.length}), wraps=False
    )


_EDITS: dict[str, tuple[float, Callable[[_Edit], Fault]]] = {
    "end repeated": (3.5, _end_repeated),
    "frozen end": (1.5, _frozen_end),
    "too long": (3, _too_long),
    "too short": (7, _too_short),
    "dropped": (2, _dropped),
    "doubled": (0.5, _doubled),
    "frozen": (1.5, _frozen),
    "halted": (2, _halted),
    "stuttered": (0.8, _stuttered),
    "exchanged": (2, _exchanged),
    "stale": (2.5, _stale),
    "shuffled": (1.3, _shuffled),
    "part backwards": (1, _part_backwards),
    "backwards": (2, _backwards),
    "portal off": (10, _portal_off),
    "rushed": (9, _rushed),
    "part open": (1, _part_open),
}


def retime(scene: Scene, unit: str, rng: Random, *, held_out: bool) -> Fault:
    """The unit must have six frames or more. `held_out` is as for `retouch`."""
    loops, leads_on = unit in scene.loops, any(source == unit for source, _ in scene.joins)
    unsuited = {"part backwards"} if not held_out else {"rushed", "part open", "halted"}
    unsuited |= {"halted"} if len(scene.units[unit]) < FLUID else set()
    unsuited |= {"rushed"} if loops or scene.kind != "hover" else {"part open"}
    unsuited |= {"backwards"} if loops else {"portal off"}
    unsuited |= set() if leads_on else {"portal off"} if loops else {"end repeated", "too long", "frozen end"}
    name = pick(rng, {name: weight for name, (weight, _) in _EDITS.items() if name not in unsuited})
    fault = _EDITS[name][1](_Edit(scene, unit, rng))
    # Where two clips overlap or leave a gap, either may be the one to mend.
    at_join = name in ("end repeated", "too long", "too short", "portal off", "rushed")
    others = {end for join in scene.joins if unit in join for end in join if end not in scene.loops}
    return replace(fault, operation=name, others=tuple(sorted(others)) if at_join else ())


def played_twice(fault: Fault) -> Fault:
    """A lone loop's faulty cycle, twice over."""
    frames = fault.scene.units[fault.unit]
    steps = {step + again for step in fault.steps for again in (0, len(frames))}
    if not fault.wraps:
        steps -= {0, len(frames), 2 * len(frames)}
    bad = fault.frames | {frame + len(frames) for frame in fault.frames}
    return replace(
        fault, scene=fault.scene.with_unit(fault.unit, frames * 2), steps=frozenset(steps), frames=bad
    )
