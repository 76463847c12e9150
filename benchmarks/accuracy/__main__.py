"""Print the accuracy tables. AVL_CORPUS and AVL_FLARE add real characters; see docs/accuracy.md."""

import argparse
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.accuracy.cases import MEDIA
from benchmarks.accuracy.damage import DAMAGES
from benchmarks.accuracy.scoring import Score, score_subject
from benchmarks.accuracy.shapes import EIGHT_WAY, SHAPES
from benchmarks.accuracy.subjects import Subject, all_subjects
from benchmarks.timing import print_table


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.1%})" if whole else "none"


def _named(scores: Sequence[Score]) -> str:
    return _share(sum(s.named for s in scores if s.damage), sum(bool(s.damage) for s in scores))


def _noticed(scores: Sequence[Score]) -> str:
    return _share(sum(s.aval_noticed for s in scores if s.damage), sum(bool(s.damage) for s in scores))


def _accused(scores: Sequence[Score], *, damaged: bool = False) -> str:
    chosen = [s for s in scores if bool(s.damage) == damaged]
    return _share(sum(len(s.accused) for s in chosen), sum(s.untouched for s in chosen))


def _aval_accused(scores: Sequence[Score]) -> str:
    sound = [s for s in scores if not s.damage]
    return _share(sum(s.aval_accused for s in sound), sum(s.untouched for s in sound))


def _by_fault(scores: Sequence[Score]) -> None:
    def row(
        name: str, ours: Callable[[Sequence[Score]], str], aval: str, chosen: Sequence[Score]
    ) -> list[str]:
        return [name, ours(chosen), *(ours([s for s in chosen if s.media == media]) for media in MEDIA), aval]

    rows = []
    for name, damage in DAMAGES.items():
        chosen = [s for s in scores if s.damage == name]
        rows.append(row(f"`{damage.code}`: {name}", _named, _noticed(chosen), chosen))
    rows.append(row("**All faults**", _named, _noticed(scores), scores))
    rows.append(row("**Seams accused in sound rings**", _accused, _aval_accused(scores), scores))
    rows.append(row("Untouched seams accused in damaged rings", partial(_accused, damaged=True), "", scores))
    print_table(["Held-out eight-way rings", "Named", "PNG", "H.264", "AVAL's rule"], rows)


def _by_group(title: str, groups: dict[str, list[Score]]) -> None:
    rows = [[name, _named(group), _accused(group)] for name, group in groups.items() if group]
    print_table([title, "Faults named", "Sound seams accused"], rows)


def _score(subject: Subject, seed: int) -> list[Score]:
    with tempfile.TemporaryDirectory() as folder:
        clips = subject.load()
        # The other shapes differ in how the ring is put together, which a large picture does not test.
        shapes = list(SHAPES) if not subject.tuning and clips[0].shape[1] <= 256 else [EIGHT_WAY]
        return [
            score
            for shape in shapes
            for score in score_subject(
                Path(folder), subject.name, clips, shape, 2 if shape == EIGHT_WAY else 1, seed
            )
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    subjects = all_subjects()
    with ProcessPoolExecutor() as pool:
        results = list(
            zip(subjects, pool.map(partial(_score, seed=parser.parse_args().seed), subjects), strict=True)
        )

    def select(tuning: bool, shape: str = EIGHT_WAY, real: bool | None = None) -> list[Score]:
        chosen = [
            scores for subject, scores in results if subject.tuning == tuning and real in (None, subject.real)
        ]
        return [score for scores in chosen for score in scores if score.shape == shape]

    _by_fault(select(False))
    groups = {"Held out, real": (False, True), "Held out, our cast": (False, False)}
    groups |= {"Tuning, real": (True, True), "Tuning, our cast": (True, False)}
    _by_group("Eight-way rings", {name: select(tuning, real=real) for name, (tuning, real) in groups.items()})
    _by_group("Held-out rings of other shapes", {shape: select(False, shape) for shape in list(SHAPES)[1:]})
    for subject, scores in results:
        eight_way = [score for score in scores if score.shape == EIGHT_WAY]
        missed = Counter(DAMAGES[s.damage].code for s in eight_way if s.damage and not s.named)
        accused = Counter(code for s in eight_way if not s.damage for code in s.accused)
        print(f"{subject.name}{' (tuning)' * subject.tuning}: missed {dict(missed)}, accused {dict(accused)}")


if __name__ == "__main__":
    main()
