"""The projects that are made of one piece of art: sound, and with damage that a person could see."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.accuracy.projects import write_project
from training.art import scenes
from training.art.library import Artwork
from training.art.loops import footage_of, padded
from training.art.scenes import Place, Scene
from training.damage.faults import Fault
from training.damage.grammar import some_fault
from training.damage.visibility import visibility
from training.encoding import some_codec
from training.pictures import Picture, Random

_FAULTS = {"published": 3, "ring": 3}  # of one scene; any other gets two
_VARIANTS, _OF_A_FILM = 2, 24
_AT_A_CUT = 2.5  # times as plain as at a join, since a turn changes the picture too
_TRIES = 6  # to draw a fault that shows


@dataclass(frozen=True)
class Truth:
    """`places` are the frames on both sides of each broken step, and those that do not belong."""

    operation: str
    span: str
    codes: tuple[str, ...]
    units: tuple[str, ...]
    places: frozenset[Place]
    held_out: bool


@dataclass(frozen=True)
class Case:
    """`sound` is the project as it was before the damage. With no `truth`, it is that one.

    `as_right` is the project with the damage in every frame, if nothing can tell that from the sound one.
    """

    art: str
    kind: str
    lossy: bool
    path: Path
    sound: Path
    truth: Truth | None = None
    as_right: Path | None = None


def write_cases(folder: Path, artwork: Artwork, strangers: Sequence[Picture], seed: int) -> Iterator[Case]:
    folder.mkdir(parents=True)
    rng = np.random.default_rng([seed, zlib.crc32(artwork.name.encode())])
    for number, (kind, scene, lossy) in enumerate(_scenes(artwork, strangers, rng)):
        scene = scenes.staged(scene, rng, _one_of(strangers, rng), opaque=lossy)
        codec = some_codec(rng) if lossy else None
        sound = write_project(folder / f"{number}.json", scene, codec)
        yield Case(artwork.name, kind, lossy, sound, sound)
        for count in range(_FAULTS.get(kind, 2)):
            for _ in range(_TRIES):
                fault = some_fault(scene, rng, _one_of(strangers, rng), held_out=True)
                if truth := _truth(fault, scene):
                    path = write_project(folder / f"{number}-{count}.json", fault.scene, codec)
                    other = fault.spoilt and write_project(
                        folder / f"{number}-{count}-all.json", _all_spoilt(scene, fault.spoilt), codec
                    )
                    yield Case(artwork.name, kind, lossy, path, sound, truth, other)
                    break


def _all_spoilt(scene: Scene, spoilt: Callable[[Picture], Picture]) -> Scene:
    return replace(scene, units={name: list(map(spoilt, frames)) for name, frames in scene.units.items()})


def _one_of(pictures: Sequence[Picture], rng: Random) -> Picture:
    return pictures[int(rng.integers(len(pictures)))]


def _scenes(artwork: Artwork, strangers: Sequence[Picture], rng: Random) -> Iterator[tuple[str, Scene, bool]]:
    """As it was published, in both media; and then other projects made of it, each in one."""
    for lossy in (False, True) if not artwork.is_film else ():
        yield "published", scenes.lone_loop(padded(artwork.takes[len(artwork.takes) * 3 // 8], 0.2)), lossy
        if len(artwork.takes) > 3:
            yield "ring", scenes.ring(artwork), lossy
    for number in range(_OF_A_FILM if artwork.is_film else _VARIANTS):
        footage, stranger = footage_of(artwork, rng), _one_of(strangers, rng)
        scene = scenes.some_scene(footage, rng, stranger, int(rng.choice([16, 32, 64, 200])))
        yield scene.kind, scene, number % 2 == 1


def _truth(fault: Fault, before: Scene) -> Truth | None:
    """None if nobody could see it."""
    scene, units = fault.scene, (fault.unit, *fault.others)
    if scene.kind == "ring" and fault.span in ("facing", "half a ring"):  # it shows wherever those are left
        places = {(unit, frame) for unit in units for frame in range(len(scene.units[unit]))}
        if fault.is_retouch and _at_a_plain_join(fault, before) < _AT_A_CUT:
            return None
    elif max((seen := visibility(fault, before)).values(), default=0) >= 1:
        places = {place for step in seen for place in step} | {(fault.unit, frame) for frame in fault.frames}
    else:
        return None
    return Truth(fault.operation, fault.span, fault.codes, units, frozenset(places), fault.held_out)


def _at_a_plain_join(fault: Fault, before: Scene) -> float:
    """The visibility of a damaged facing, were it to follow its sound self."""
    units = dict.fromkeys(("sound", fault.unit), before.units[fault.unit])
    joined = Scene("two loops", units, frozenset(units), (("sound", fault.unit),), ground=before.ground)
    damaged = replace(fault, scene=joined.with_unit(fault.unit, fault.scene.units[fault.unit]))
    return max(visibility(damaged, joined).values(), default=0)
