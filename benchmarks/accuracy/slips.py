"""`check` and `fix` on hovers with a slip from an editor's timeline. See docs/accuracy.md."""

import argparse
import tempfile
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aval_continuity import check, fix, remedies
from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.fixing import Result, faults_in, result_of, workers
from benchmarks.accuracy.hovers import SoundHover, sound_hovers
from benchmarks.accuracy.projects import write_project
from benchmarks.accuracy.runs import add_art_options
from benchmarks.accuracy.scoring import NO_CAUSE, share
from benchmarks.timing import print_table
from training.pictures import Frames, Picture, Random, flat, mixed, warped

Clips = Mapping[str, Frames]

_OF_A_FILM = 1  # hovers
_BESIDE = {
    "idle": ("idle", "idle"),
    "in": ("idle", "hover"),
    "hover": ("hover", "hover"),
    "out": ("hover", "idle"),
}


class Slip(NamedTuple):
    """`make` gives the clips that it changes, if any. Each should get one of the `codes`, with `remedy`."""

    make: Callable[[Clips, Random], Clips]
    codes: Container[str]
    remedy: type | None


class Outcome(NamedTuple):
    """It has no `result` if `fix` has work to do in the sound hover too, such as a stall to trim."""

    slip: str
    noticed: bool
    named: bool
    wrong: bool
    result: Result | None


def _matte(like: Picture, rng: Random) -> Picture:
    return flat(like, [0, 0, 0, 255] if rng.random() < 0.75 else [255] * 4)


def _at_one_end(change: Callable[[Frames, Random], Frames]) -> Callable[[Clips, Random], Clips]:
    """`change` spoils a clip's end; or, in reverse, its start."""

    def make(clips: Clips, rng: Random) -> Clips:
        name, way = str(rng.choice(list(clips))), 1 if rng.random() < 0.6 else -1
        return {name: change(clips[name][::way], rng)[::way]}

    return make


def _padded(frames: Frames, rng: Random) -> Frames:
    return frames + [_matte(frames[0], rng)] * min(rng.choice([1, 1, 2, 3, 6, 12]), len(frames))


def _faded(frames: Frames, rng: Random) -> Frames:
    matte, length = _matte(frames[0], rng), min(int(rng.integers(4, 13)), max(len(frames) * 2 // 3, 2))
    shares = 1 - np.arange(len(frames))[::-1] / length
    return [mixed(frame, matte, max(part, 0)) for frame, part in zip(frames, shares.tolist(), strict=True)]


def _handles(clips: Clips, rng: Random) -> Clips:
    name, spare = str(rng.choice(["in", "out"])), int(rng.integers(3, 9))
    before, after = (clips[other] for other in _BESIDE[name])
    spare = min(spare, max(len(before) // 2 - 1, 1))
    return {name: before[-spare:] + clips[name] + after[:spare]}


def _both_reversed(clips: Clips, rng: Random) -> Clips:
    return {name: clips[name][::-1] for name in ("in", "out")}


def _stretched(clips: Clips, rng: Random) -> Clips:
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
    codes: Container[str]
    remedy: type | None
    units: tuple[str, ...]
    case: Case


def spoilt_in(folder: Path, sound: SoundHover, slips: Mapping[str, Slip]) -> list[Spoilt]:
    """A case for each slip that changes it."""
    folder.mkdir()
    scene, codec, spoilt = sound.scene, sound.codec, []
    right = write_project(folder / "sound.json", scene, codec)
    for number, (name, slip) in enumerate(slips.items()):
        if clips := slip.make(scene.units, sound.rng):
            path = write_project(
                folder / f"{number}.json", replace(scene, units={**scene.units, **clips}), codec
            )
            case = Case(sound.art, "hover", codec is not None, path, right)
            spoilt.append(Spoilt(name, slip.codes, slip.remedy, tuple(clips), case))
    return spoilt


def outcome_of(spoilt: Spoilt) -> Outcome:
    name, codes, remedy, units, case = spoilt
    own = faults_in(check(case.sound, jobs=1))
    seams = check(case.path, jobs=1).seams
    found = [f for seam in seams for f in seam.findings if (f.code, f.unit) not in own and f.code != "pulse"]
    right = [f for f in found if f.code in codes and f.unit in units]
    named = {f.unit for f in right if type(f.remedy) is remedy} == set(units)
    wrong = any(f.unit not in (None, *units) or f.code not in NO_CAUSE for f in found if f not in right)
    if any(code not in NO_CAUSE for code, _ in own):
        return Outcome(name, bool(found), named, wrong, None)
    with tempfile.TemporaryDirectory() as scratch:
        fixes = fix(case.path, scratch, jobs=1)
        own |= {fault for fault in faults_in(fixes.report) if fault[0] == "pulse"}
        result = result_of(case, fixes, Path(scratch), own) if fixes.changes else Result()
    return Outcome(name, bool(found), named, wrong, result)


def _row(slip: str, outcomes: Sequence[Outcome]) -> list[str]:
    verdicts = zip(*((o.noticed, o.named, o.wrong) for o in outcomes), strict=True)
    results = [o.result for o in outcomes if o.result]
    fixed = [r.is_mended for r in results], [r.is_worse for r in results]
    return [slip, str(len(outcomes)), *map(share, verdicts), str(len(results)), *map(share, fixed)]


def run(description: str | None, slips: Mapping[str, Slip], *, opaque: bool) -> None:
    parser = argparse.ArgumentParser(description=description)
    add_art_options(parser)
    with tempfile.TemporaryDirectory() as folder, workers() as pool:
        hovers = enumerate(sound_hovers(parser.parse_args(), _OF_A_FILM, opaque=opaque))
        spoilt = [each for n, sound in hovers for each in spoilt_in(Path(folder, str(n)), sound, slips)]
        outcomes = list(pool.map(outcome_of, spoilt))
    print_table(
        ["Slip", "Hovers", "Noticed", "Named", "Wrong cause or unit", "Given to `fix`", "Mended", "Worse"],
        [_row(name, own) for name in slips if (own := [o for o in outcomes if o.slip == name])],
    )


if __name__ == "__main__":
    run(__doc__, SLIPS, opaque=True)
