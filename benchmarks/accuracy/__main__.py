"""Print the accuracy tables. docs/accuracy.md gives the method, and the variables that add real art."""

import argparse
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.accuracy.cases import DAMAGE, write_cases
from benchmarks.accuracy.scoring import Score, rates, score_cases
from benchmarks.accuracy.shapes import SHAPES
from benchmarks.accuracy.subjects import Subject, all_subjects
from benchmarks.timing import print_table

_HEADINGS = ["Faults", "Noticed", "Named", "Wrong cause or unit", "Sound seams", "In review"]


def _score(subject: Subject, held_out: bool, seed: int) -> list[Score]:
    with tempfile.TemporaryDirectory() as folder:
        clips = subject.load()
        cases = partial(write_cases, Path(folder), subject.name, clips, held_out=held_out, seed=seed)
        return list(score_cases([case for shape in SHAPES for case in cases(shape)]))


def _table(title: str, scores: Sequence[Score], group: Callable[[Score], str | None]) -> None:
    groups = defaultdict(list)
    for score in scores:
        groups[group(score)].append(score)
    print_table([title, *_HEADINGS], [[name, *rates(chosen)] for name, chosen in groups.items() if name])


def _size(score: Score) -> str | None:
    sizes = DAMAGE[score.case.damage].sizes if score.case.damage else ()
    return ("smaller", "larger")[sizes.index(score.case.size)] if len(sizes) == 2 else None


def _confusion(scores: Sequence[Score]) -> None:
    """Rows are the right code, and columns the worst that was given."""
    counts = Counter((DAMAGE[s.case.damage].codes[0], s.verdict) for s in scores if s.case.damage)
    codes = sorted({code for pair in counts for code in pair}, key=lambda code: (code == "nothing", code))
    rows = [[f"`{right}`", *(str(counts[right, given] or "") for given in codes)] for right in codes]
    print_table(["Fault", *codes], [row for row in rows if any(row[1:])])


def _against_aval(scores: Sequence[Score]) -> None:
    faults, sound = [s for s in scores if s.case.damage], [s for s in scores if not s.case.damage]
    seams = sum(score.seams for score in sound)
    rows = [
        [
            "Faults noticed",
            *(
                f"{sum(found) / len(faults):.1%}"
                for found in zip(*((s.noticed, s.aval_noticed) for s in faults), strict=True)
            ),
        ],
        [
            "Sound seams flagged",
            *(
                f"{sum(found) / seams:.1%}"
                for found in zip(*((s.review, s.aval_review) for s in sound), strict=True)
            ),
        ],
    ]
    print_table(["", "avl-continuity", "AVAL's rule"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--held-out", action="store_true", help="the art and the damage that tuning must not see"
    )
    options = parser.parse_args()
    subjects = [subject for subject in all_subjects() if subject.tuning != options.held_out]
    with ProcessPoolExecutor() as pool:
        found = pool.map(partial(_score, held_out=options.held_out, seed=options.seed), subjects)
        scores = [score for some in found for score in some]
    print(f"{len(subjects)} subjects\n")
    _table("All", scores, lambda _: "all")
    _table(
        "Damage",
        scores,
        lambda s: s.case.damage and ("held out" if DAMAGE[s.case.damage].held_out else "tuned on"),
    )
    _table("Setting", scores, lambda score: SHAPES[score.case.shape].setting)
    _table("Media", scores, lambda score: score.case.media)
    _table("Size", scores, _size)
    _table("Shape", scores, lambda score: score.case.shape)
    _table("Kind", scores, lambda score: score.case.damage)
    _confusion(scores)
    _against_aval(scores)


if __name__ == "__main__":
    main()
