"""How often `init` is right about takes, their clips, and single loops."""

import argparse
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.takes.cases import KINDS, scenes_of
from benchmarks.takes.scenes import placed, sprite_loops
from benchmarks.takes.trials import read_rightly, stays_a_loop, written_rightly
from benchmarks.timing import print_table
from fixtures.character.media import write_h264


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.takes", description=__doc__)
    parser.add_argument("sheets", type=Path, help="a folder of sheets, with their index.json")
    parser.add_argument("films", type=Path, help="a folder with a folder of films for each source")
    parser.add_argument("--number", type=int, default=25, help="scenes of each kind; default 25")
    parser.add_argument("--kind", choices=KINDS, action="append", help="default: all")
    parser.add_argument("--tuning", action="store_true", help="use the art that the search was tuned on")
    parser.add_argument("--whole", action="store_true", help="write, check and play each take's project")
    parser.add_argument("--published", action="store_true", help="only count the sheets that stay loops")
    args = parser.parse_args()
    if args.published:
        _published(args.sheets, not args.tuning)
        return
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    kinds, trial = args.kind or KINDS, written_rightly if args.whole else read_rightly
    for kind, scene, rng in scenes_of(args.sheets, args.films, not args.tuning, args.number):
        if kind in kinds:
            with tempfile.TemporaryDirectory() as folder:
                outcomes = dict(trial(scene, rng, Path(folder)))
            for measure, is_met in outcomes.items():
                totals[measure][kind] += is_met
            print(
                "".join("+" if met else "-" for met in outcomes.values()), kind, scene.name, file=sys.stderr
            )
    rows = [[name, *(str(met[kind]) for kind in kinds), str(met.total())] for name, met in totals.items()]
    print_table([f"Of {args.number} of each", *kinds, "all"], rows)


def _published(sheets: Path, held_out: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        kept = [
            stays_a_loop(
                write_h264(Path(folder, "loop.mp4"), (placed(f, (255, 255, 255)) for f in load()), 20)
            )
            for _, load in sprite_loops(sheets, held_out)
        ]
    print(f"{sum(kept)} of {len(kept)} published loops stay loops")


if __name__ == "__main__":
    main()
