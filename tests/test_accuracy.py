"""A small, seeded gate on the accuracy of the whole verdict."""

import numpy as np

from aval_continuity import check
from benchmarks.accuracy.cases import write_cases
from benchmarks.accuracy.scoring import scored
from training.art.library import cast


def test_accuracy_on_our_own_cast(tmp_path):
    """The scorer was trained on these characters, so this only guards against a regression."""
    art = [
        cast(name, 80, 16, [facing]) for name in ("walker", "beast", "mage", "idler") for facing in (30, 110)
    ]
    strangers = [artwork.takes[0][0] for artwork in art]
    cases = [
        c for seed, each in enumerate(art) for c in write_cases(tmp_path / str(seed), each, strangers, seed)
    ]
    reports = {case.path: check(case.path, jobs=1) for case in cases}
    scores = [scored(case, reports) for case in cases]
    faults, sound = ([s for s in scores if bool(s.case.truth) == damaged] for damaged in (True, False))
    noticed, named, wrong = np.mean([(s.noticed, s.named, s.wrong) for s in faults], axis=0)
    assert (len(faults) > 70, noticed >= 0.86, named >= 0.74, wrong <= 0.09) == (True,) * 4, (
        noticed,
        named,
        wrong,
    )
    assert sum(any(given.code != "jump" for given in s.given) for s in sound) <= 1
