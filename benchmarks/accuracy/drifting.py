"""`check` and `fix` on hovers whose clips drift, as a video generator's do. See docs/fixing.md."""

import argparse
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aval_continuity import check, fix
from benchmarks.accuracy.cases import Case
from benchmarks.accuracy.fixing import Result, faults_in, result_of, workers
from benchmarks.accuracy.hovers import SoundHover, sound_hovers
from benchmarks.accuracy.projects import write_project
from benchmarks.accuracy.runs import add_art_options
from benchmarks.accuracy.scoring import NO_CAUSE, share
from benchmarks.timing import print_table
from training.art.scenes import Scene
from training.pictures import Frames, Random, recoloured, warped

_OF_A_FILM = 6  # hovers
_CHANCES = {"colour": 0.75, "scale": 0.5, "offset": 0.25}  # of each way, for a clip that drifts


class Hover(NamedTuple):
    """`drifts` has a code and a unit for each."""

    case: Case
    drifts: frozenset[tuple[str, str]]


class Outcome(NamedTuple):
    noticed: bool
    named: list[bool]
    wrong: bool
    result: Result


def hover_of(path: Path, sound: SoundHover) -> Hover:
    drifted, drifts = _drifted(sound.scene, sound.rng)
    right = write_project(path.with_suffix(".sound.json"), sound.scene, sound.codec)
    return Hover(Case(sound.art, "hover", True, write_project(path, drifted, sound.codec), right), drifts)


def _drifted(scene: Scene, rng: Random) -> tuple[Scene, frozenset[tuple[str, str]]]:
    """A clip is off as a whole, or by degrees. The first loop can only creep, since it is the reference."""
    drifts = set[tuple[str, str]]()
    while not drifts:
        for name in (name for name in scene.units if rng.random() < (0.3 if name == "idle" else 0.55)):
            codes = [code for code, chance in _CHANCES.items() if rng.random() < chance]
            frames, creeps = scene.units[name], name == "idle" or rng.random() < 0.5
            scene = scene.with_unit(name, _changed(frames, codes, creeps, rng))
            drifts |= {(code, name) for code in codes}
    return scene, frozenset(drifts)


def _changed(frames: Frames, codes: list[str], creeps: bool, rng: Random) -> Frames:
    def amount(code: str, least: float, most: float) -> float:
        return float(rng.uniform(least, most) * rng.choice([-1, 1]) * (code in codes))

    rows, columns = frames[0].shape[:2]
    gains = 1 + amount("colour", 0.04, 0.13) + rng.normal(0, 0.025, 3) * ("colour" in codes)
    zoom = 1 + amount("scale", 0.012, 0.04)
    shift = np.array([amount("offset", 0.007, 0.02), amount("offset", 0, 0.014)]) * rows
    shares = np.linspace(0, 1, len(frames)) if creeps else np.ones(len(frames))
    return [
        recoloured(warped(frame, (columns / 2, rows / 2), shift * part, zoom**part), np.diag(gains**part))
        for frame, part in zip(frames, shares.tolist(), strict=True)
    ]


def outcome_of(hover: Hover) -> Outcome:
    """A remedy that changes the size may also move the picture, so `scale` names an offset too."""
    case, drifts = hover
    own = faults_in(check(case.sound, jobs=1))
    found = faults_in(check(case.path, jobs=1)) - own
    named = [
        (code, unit) in found or (code == "offset" and ("scale", unit) in found)
        for code, unit in sorted(drifts)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        fixes = fix(case.path, scratch, jobs=1)
        own |= {fault for fault in faults_in(fixes.report) if fault[0] == "pulse"}
        result = result_of(case, fixes, Path(scratch), own) if fixes.changes else Result()
    wrong = any(code not in NO_CAUSE and (code, unit) not in drifts for code, unit in found)
    return Outcome(any(code != "pulse" for code, _ in found), named, wrong, result)


def hovers_in(folder: Path, options: argparse.Namespace) -> list[Hover]:
    sound = sound_hovers(options, _OF_A_FILM)
    return [hover_of(folder / f"{number}.json", each) for number, each in enumerate(sound)]


def print_outcomes(outcomes: list[Outcome]) -> None:
    noticed = [each for each in outcomes if each.noticed]
    row = [
        str(len(outcomes)),
        share([each.noticed for each in outcomes]),
        share([named for each in noticed for named in each.named]),
        share([each.wrong for each in noticed]),
        share([each.result.removed for each in noticed]),
        share([each.result.is_mended for each in noticed]),
        share([each.result.is_worse for each in noticed]),
    ]
    columns = (
        "Hovers",
        "Noticed",
        "Drifts named",
        "With a wrong cause",
        "Removed",
        "And halfway back",
        "Worse",
    )
    print_table(columns, [row])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_art_options(parser)
    with tempfile.TemporaryDirectory() as folder, workers() as pool:
        print_outcomes(list(pool.map(outcome_of, hovers_in(Path(folder), parser.parse_args()))))


if __name__ == "__main__":
    main()
