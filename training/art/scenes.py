"""Sound projects: a lone loop, two loops, a film cut in two, a hover, and a ring."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from training.art.drawn import EASES, backdrop, wave
from training.art.library import Artwork
from training.art.loops import SMOOTH_EFFECTS, Footage, cycle_of, padded, varied
from training.damage.operations import OPERATIONS, Stage
from training.pictures import Frames, Picture, Random, between, is_opaque, over, pick, subject_box

Place = tuple[str, int]  # a unit, and a frame of it


class Take(NamedTuple):
    """Frames that play one after another. `seam` is the step that is one, if any is."""

    places: list[Place]
    cyclic: bool
    seam: int | None

    @property
    def steps(self) -> list[tuple[Place, Place]]:
        return list(zip(self.places, self.places[1:] + self.places[: self.cyclic], strict=False))


@dataclass(frozen=True)
class Scene:
    """Playback may leave the first unit of each of `joins` for the second, at its last frame or its portal.

    In a ring, the units are the facings in order. A `ground` shows behind every frame.
    """

    kind: str
    units: Mapping[str, Frames]
    loops: frozenset[str]
    joins: tuple[tuple[str, str], ...] = ()
    portals: Mapping[str, int] = field(default_factory=dict)
    ground: Picture | None = None

    def shown(self, place: Place) -> Picture:
        picture = self.units[place[0]][place[1]]
        return picture if self.ground is None else over(picture, self.ground)

    def flattened(self) -> "Scene":
        units = {name: [self.shown((name, n)) for n in range(len(unit))] for name, unit in self.units.items()}
        return replace(self, units=units, ground=None)

    def with_unit(self, name: str, frames: Frames) -> "Scene":
        return replace(self, units={**self.units, name: frames})

    def portal(self, name: str) -> int:
        return self.portals.get(name, len(self.units[name]) - 1)

    def takes(self, reach: int) -> Iterator[Take]:
        """Each unit, and then up to `reach` frames on each side of each join."""
        for name, frames in self.units.items():
            loops = name in self.loops
            yield Take([(name, n) for n in range(len(frames))], loops, len(frames) - 1 if loops else None)
        for source, target in self.joins:
            before = self._run(source, self.portal(source), -1, reach)[::-1]
            yield Take(before + self._run(target, 0, 1, reach), False, len(before) - 1)

    def _run(self, name: str, first: int, way: int, reach: int) -> list[Place]:
        length = len(self.units[name])
        frames = (first + way * n for n in range(min(reach, length + 1)))
        return [(name, n % length) for n in frames if name in self.loops or 0 <= n < length]


def lone_loop(frames: Frames) -> Scene:
    return Scene("loop", {"a": frames}, frozenset("a"))


def ring(artwork: Artwork) -> Scene:
    units = {f"way{n}": padded(take, 0.2) for n, take in enumerate(artwork.takes)}
    return Scene("ring", units, frozenset(units))


def some_scene(footage: Footage, rng: Random, stranger: Picture, longest: int) -> Scene:
    """No loop has more than `longest` frames."""
    weights: dict[str, float] = (
        {"loop": 3, "cut": 5, "hover": 2}
        if footage.is_film
        else {"loop": 14, "cut": 1, "two loops": 1.3, "hover": 2}
    )
    kind = pick(rng, weights)
    if kind == "cut":
        return cut_in_two(footage, rng)
    if kind == "hover" and footage.smooth and rng.random() < (0.9 if footage.is_film else 0.4):
        return hover_from_rest(footage, rng)
    if kind == "hover":
        return hover_in_motion(cycle_of(footage, rng, 16), rng, stranger)
    frames = varied(cycle_of(footage, rng, longest), rng, stranger, longest)
    if kind == "loop":
        return lone_loop(frames)
    return Scene(kind, {"a": frames, "b": frames}, frozenset("ab"), (("a", "b"), ("b", "a")))


def cut_in_two(footage: Footage, rng: Random) -> Scene:
    frames, speed = min(int(rng.integers(16, 44)), footage.length if footage.is_film else 99), 1
    if footage.is_film and rng.random() < 0.3:
        speed = min(int(rng.integers(2, 4)), footage.length // frames)
    first = rng.integers(footage.length - (frames - 1) * speed if footage.is_film else footage.length)
    held = rng.choice([1, 1.25, 2], p=[0.86, 0.07, 0.07])
    take = [footage.at(int(first) + int(n / held) * speed) for n in range(frames)]
    cut = int(rng.integers(6, frames - 5))
    return Scene("cut", {"a": take[:cut], "b": take[cut:]}, frozenset(), (("a", "b"),))


def hover_of(idle: Frames, enter: Frames, hover: Frames, leave: Frames) -> Scene:
    """The graph of AVAL's demos."""
    joins = ("idle", "in"), ("in", "hover"), ("in", "out"), ("hover", "out"), ("out", "in"), ("out", "idle")
    units = {"idle": idle, "in": enter, "hover": hover, "out": leave}
    return Scene("hover", units, frozenset(("idle", "hover")), joins)


def there_and_back(units: Mapping[str, Frames], *, loops: bool = True) -> Scene:
    """The states `a` and `b`, and the ways `there` and `back`."""
    joins = ("a", "there"), ("there", "b"), ("b", "back"), ("back", "a")
    return Scene("hover", units, frozenset("ab" * loops), joins)


def hover_from_rest(footage: Footage, rng: Random) -> Scene:
    """Every clip starts from a rest, and eases into one, as a video generator's do."""
    room = footage.length - 1 if footage.is_film else 2 * footage.length
    travel, reach = min(between(rng, 4, 20), 0.6 * room), min(between(rng, 0.3, 6), 0.2 * room)
    start = rng.uniform(reach, max(room - travel - reach, reach))

    def resting(time: float, way: float) -> Frames:
        frames, swing = int(rng.integers(8, 20)), wave(rng)
        ease, way = EASES["smooth"], way * (rng.random() < 0.85)
        return [footage.at(time + way * ease(swing((n + 0.5) / frames))) for n in range(frames)]

    def moving(first: float, way: float) -> Frames:
        frames, rest = int(rng.integers(10, 26)), rng.choice([0, 0, 3, 6])
        ease = EASES[pick(rng, {"smooth": 3, "smoother": 3, "out": 1})]
        return [footage.at(first + way * ease(min((n + 0.5) / frames, 1))) for n in range(frames + rest)]

    end = start + travel
    return hover_of(resting(start, -reach), moving(start, travel), resting(end, reach), moving(end, -travel))


def hover_in_motion(cycle: Frames, rng: Random, stranger: Picture) -> Scene:
    """The loop plays on, or is one still picture, while an effect comes and goes."""
    cycle = cycle if rng.random() < 0.7 else cycle[:1] * 4
    stage, length = Stage(rng, subject_box(cycle), cycle[0], stranger), len(cycle)
    effects = [
        OPERATIONS[pick(rng, SMOOTH_EFFECTS | {"erase": 0, "stranger": 1})].make(stage)
        for _ in range(rng.integers(1, 3))
    ]
    ease = EASES[pick(rng, {"smooth": 4, "smoother": 1, "linear": 2.5, "out": 2, "back": 0.5})]

    def at(tick: int, amount: float) -> Picture:
        picture = cycle[tick % length]
        for effect in effects:
            picture = effect(picture, amount)
        return picture

    entering = int(rng.integers(3, 18))
    leaving = -entering % length
    leaving += length * int(np.ceil(max(int(rng.integers(3, 12)) - leaving, 0) / length))
    return hover_of(
        cycle,
        [at(n, ease((n + 1) / (entering + 1))) for n in range(entering)],
        [at(entering + n, 1) for n in range(length)],
        [at(entering + n, 1 - ease((n + 1) / (leaving + 1))) for n in range(leaving)],
    )


def staged(scene: Scene, rng: Random, scenery: Picture, *, opaque: bool) -> Scene:
    """On a backdrop, which damage may then spare or not."""
    sample = next(iter(scene.units.values()))[0]
    if not opaque or scene.ground is not None or all(map(is_opaque, chain(*scene.units.values()))):
        return scene
    scene = replace(scene, ground=backdrop(rng, sample, scenery))
    return scene.flattened() if rng.random() < 0.6 else scene
