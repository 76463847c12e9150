"""python -m benchmarks.takes SHEETS FILMS: how often `init` is right about takes, clips and single loops."""

import argparse
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from aval_continuity import NewProject, UsageError, init
from benchmarks.takes.cases import KINDS, faults, is_right, plays, scenes_of
from benchmarks.takes.scenes import Random, Scene
from benchmarks.takes.shooting import ROLES, Take, hover_take, loop_take
from benchmarks.timing import print_table
from fixtures.character.media import write_h264

Outcomes = Iterator[tuple[str, bool]]

_NAMES = (
    ("intro", "idle", "hover-in", "hover-loop", "hover-out"),
    ("00_Intro", "01_Rest", "02_Enter", "03_Loop", "04_Leave"),
    ("logoIntro", "logoIdle", "logoMouseOver", "logoHoverLoop", "logoMouseOut"),
    ("CTA INTRO v2", "CTA IDLE v2", "CTA IN v2", "CTA HOVER v2", "CTA OUT v2"),
    ("appear", "idle_loop", "idle_to_hover", "hover_loop", "hover_to_idle"),
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.takes", description=__doc__)
    parser.add_argument("sheets", type=Path, help="a folder of sheets, with their index.json")
    parser.add_argument("films", type=Path, help="a folder with a folder of films for each source")
    parser.add_argument("--number", type=int, default=10, help="scenes of each kind; default 10")
    parser.add_argument("--tuning", action="store_true", help="use the art that the search was tuned on")
    parser.add_argument("--kind", choices=KINDS, action="append", help="default: all")
    args = parser.parse_args()
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    kinds = args.kind or KINDS
    for kind, scene, rng in scenes_of(args.sheets, args.films, not args.tuning, args.number):
        if kind in kinds:
            with tempfile.TemporaryDirectory() as folder:
                outcomes = dict(_outcomes(scene, rng, Path(folder)))
            for measure, is_met in outcomes.items():
                totals[measure][kind] += is_met
            print(
                "".join("+" if is_met else "-" for is_met in outcomes.values()),
                kind,
                scene.name,
                file=sys.stderr,
            )
    rows = [[name, *(str(met[kind]) for kind in kinds), str(met.total())] for name, met in totals.items()]
    print_table([f"Of {args.number} of each", *kinds, "all"], rows)


def _outcomes(scene: Scene, rng: Random, folder: Path) -> Outcomes:
    take, crf = hover_take(scene, rng), int(rng.integers(16, 27))
    yield from _of_take(scene, take, write_h264(folder / "take.mp4", take.frames, crf), folder)
    shuffled = [f"shot {number}" for number in rng.permutation(90)[: len(ROLES)]]
    for title, names in (("Named", _NAMES[rng.integers(len(_NAMES))]), ("Unnamed, shuffled", shuffled)):
        yield f"{title} clips get their roles", _of_clips(take, names, crf, folder / title)
    made = _made(write_h264(folder / "loop.mp4", loop_take(scene, rng).frames, crf), folder / "loop")
    yield "A take of one loop stays a loop", bool(made and made.kind == "loop")


def _of_take(scene: Scene, take: Take, video: Path, folder: Path) -> Outcomes:
    def is_split(made: NewProject | None) -> bool:
        return bool(
            made and is_right({p.role: p.range for p in made.parts}, scene, take.levels) and plays(made.path)
        )

    made = _made(video, folder / "unaided")
    yield "A take is split rightly, with no option", is_split(made)
    if not made or made.kind == "loop":
        made = _made(video, folder / "asked", kind="hover")
    yield "The same, with `--as hover`", is_split(made)
    cuts = [take.cuts[role][0] for role in ROLES[1:]] + [take.cuts["leave"][1]]
    known = faults(init(video, folder / "known", cuts=cuts, jobs=1).report)
    yield (
        "and has no more findings than at the true cuts",
        bool(made and is_split(made) and faults(made.report) <= known),
    )
    yield "and has no finding but `pulse`", bool(made and is_split(made) and not faults(made.report))
    yield "The true cuts have no finding but `pulse`", not known


def _of_clips(take: Take, names: Sequence[str], crf: int, folder: Path) -> bool:
    """With no intro and no names, nothing tells the two states apart, so either may rest."""
    files = {
        role: folder / "art" / f"{name}.mp4"
        for role, name in zip(ROLES, names, strict=True)
        if role in take.cuts
    }
    for role, file in files.items():
        write_h264(file, take.frames[slice(*take.cuts[role])], crf)
    made = _made(folder / "art", folder / "made")
    found = [Path(part.origin) for part in made.parts] if made and made.kind == "hover" else []
    right = list(files.values())
    may_swap = "intro" not in files and names not in _NAMES
    return bool(made and found in (right, right[2:] + right[:2] if may_swap else right) and plays(made.path))


def _made(art: Path, output: Path, **options: Any) -> NewProject | None:
    try:
        return init(art, output, jobs=1, **options)
    except UsageError:
        return None


if __name__ == "__main__":
    main()
