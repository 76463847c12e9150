"""`check` and `fix` on hovers with a slip from an editor's timeline. See docs/accuracy.md."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aval_continuity import check, fix, remedies
from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.fixing import Result, faults_in, result_of, workers
from benchmarks.accuracy.hovers import CODEC, SoundHover, sound_hovers
from benchmarks.accuracy.projects import write_project
from benchmarks.accuracy.runs import add_art_options
from benchmarks.accuracy.scoring import NO_CAUSE, share
from benchmarks.timing import print_table
from training.pictures import Frames, Picture, Random, flat, mixed, warped

_Clips = Mapping[str, Frames]

_OF_A_FILM = 1  # hovers
_BESIDE = {
    "idle": ("idle", "idle"),
    "in": ("idle", "hover"),
    "hover": ("hover", "hover"),
    "out": ("hover", "idle"),
}


class Slip(NamedTuple):
    """`make` gives the clips that it changes. Each should get one of the `codes`, and such a remedy."""

    make: Callable[[_Clips, Random], _Clips]
    codes: Container[str]
    remedy: type | None


class Outcome(NamedTuple):
    slip: str
    noticed: bool
    named: bool
    wrong: bool
    result: Result


def _matte(like: Picture, rng: Random) -> Picture:
    return flat(like, [0, 0, 0, 255] if rng.random() < 0.75 else [255] * 4)


def _at_one_end(change: Callable[[Frames, Random], Frames]) -> Callable[[_Clips, Random], _Clips]:
    """`change` spoils a clip's end; or, in reverse, its start."""

    def make(clips: _Clips, rng: Random) -> _Clips:
        name, way = str(rng.choice(list(clips))), 1 if rng.random() < 0.6 else -1
        return {name: change(clips[name][::way], rng)[::way]}

    return make


def _padded(frames: Frames, rng: Random) -> Frames:
    return frames + [_matte(frames[0], rng)] * min(rng.choice([1, 1, 2, 3, 6, 12]), len(frames))


def _faded(frames: Frames, rng: Random) -> Frames:
    matte, length = _matte(frames[0], rng), min(int(rng.integers(4, 13)), max(len(frames) * 2 // 3, 2))
    shares = 1 - np.arange(len(frames))[::-1] / length
    return [mixed(frame, matte, max(part, 0)) for frame, part in zip(frames, shares.tolist(), strict=True)]


def _handles(clips: _Clips, rng: Random) -> _Clips:
    name, spare = str(rng.choice(["in", "out"])), int(rng.integers(3, 9))
    before, after = (clips[other] for other in _BESIDE[name])
    spare = min(spare, max(len(before) // 2 - 1, 1))
    return {name: before[-spare:] + clips[name] + after[:spare]}


def _both_reversed(clips: _Clips, rng: Random) -> _Clips:
    return {name: clips[name][::-1] for name in ("in", "out")}


def _stretched(clips: _Clips, rng: Random) -> _Clips:
    """As when a generator rounds one side of the picture to a multiple of 32."""
    name, zoom = str(rng.choice(["in", "hover", "out"])), np.ones(2)
    zoom[rng.integers(2)] += rng.uniform(0.02, 0.06)
    return {name: [warped(f, (f.shape[1] / 2, f.shape[0] / 2), zoom=zoom) for f in clips[name]]}


SLIPS = {
    "Blank frames at one end": Slip(_at_one_end(_padded), ("glitch",), remedies.Trim),
    "A fade at one end": Slip(_at_one_end(_faded), ("glitch",), remedies.ReplaceFrames),
    "Handles on In or Out": Slip(_handles, ("reversal", "stall"), remedies.Trim),
    "In and Out both reversed": Slip(_both_reversed, ("reversal",), remedies.ReverseFrames),
    "Stretched one way": Slip(_stretched, ("scale",), remedies.Scale),
}


class Spoilt(NamedTuple):
    slip: str
    units: tuple[str, ...]
    case: Case


def spoilt_in(folder: Path, sound: SoundHover) -> list[Spoilt]:
    """A case for each slip."""
    folder.mkdir()
    scene, spoilt = sound.scene, []
    right = write_project(folder / "sound.json", scene, CODEC)
    for number, (name, slip) in enumerate(SLIPS.items()):
        clips = slip.make(scene.units, sound.rng)
        path = write_project(folder / f"{number}.json", replace(scene, units={**scene.units, **clips}), CODEC)
        spoilt.append(Spoilt(name, tuple(clips), Case(sound.art, "hover", True, path, right)))
    return spoilt


def outcome_of(spoilt: Spoilt) -> Outcome:
    (name, units, case), slip = spoilt, SLIPS[spoilt.slip]
    own = faults_in(check(case.sound, jobs=1))
    seams = check(case.path, jobs=1).seams
    found = [f for seam in seams for f in seam.findings if (f.code, f.unit) not in own and f.code != "pulse"]
    right = [f for f in found if f.code in slip.codes and f.unit in units]
    named = {f.unit for f in right if type(f.remedy) is slip.remedy} == set(units)
    wrong = any(f.unit not in (None, *units) or f.code not in NO_CAUSE for f in found if f not in right)
    with tempfile.TemporaryDirectory() as scratch:
        fixes = fix(case.path, scratch, jobs=1)
        own |= {fault for fault in faults_in(fixes.report) if fault[0] == "pulse"}
        result = result_of(case, fixes, Path(scratch), own) if fixes.changes else Result()
    return Outcome(name, bool(found), named, wrong, result)


def print_outcomes(outcomes: Sequence[Outcome]) -> None:
    marks = defaultdict(list)
    for slip, *verdict, result in outcomes:
        marks[slip].append((*verdict, result.is_mended, result.is_worse))
    print_table(
        ["Slip", "Hovers", "Noticed", "Named", "Wrong cause or unit", "Mended", "Worse"],
        [[slip, str(len(own)), *map(share, zip(*own, strict=True))] for slip, own in marks.items()],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_art_options(parser)
    with tempfile.TemporaryDirectory() as folder, workers() as pool:
        hovers = enumerate(sound_hovers(parser.parse_args(), _OF_A_FILM))
        spoilt = [each for number, sound in hovers for each in spoilt_in(Path(folder, str(number)), sound)]
        print_outcomes(list(pool.map(outcome_of, spoilt)))


if __name__ == "__main__":
    main()
