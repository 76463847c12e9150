"""Stills that pivots join: a turntable, and a toggle."""

from itertools import pairwise

import numpy as np
import pytest

from aval_continuity import check, load_project, remedies
from tests.characters import picture
from tests.drawings import blank, disc
from tests.mending import mended
from tests.support import body, document, edge, save
from training.art import products
from training.pictures import premultiplied, straight

STEPS = 9  # from one still to the next


def findings_of(folder, stills, pivots, longer=0):
    """Each pivot leads on to the next still, and back. All are in one source, the pivots first."""
    names = [f"s{n}" for n in range(len(stills))]
    doc = document(names, 2, stills[0].shape[1::-1], spare=sum(map(len, pivots)))
    starts = np.cumsum([0, *map(len, pivots), *[2] * len(stills)]).tolist()
    doc["units"] = [
        body(f"{name}.body", at, 2, playback="finite")
        for name, at in zip(names, starts[len(pivots) : -1], strict=True)
    ]
    doc["edges"] = []
    for n, (a, b) in enumerate(pairwise(names)):
        span, way = [starts[n], starts[n + 1] + longer * (n == 0)], {"kind": "reversible", "unit": f"p{n}"}
        doc["units"].append({"id": f"p{n}", "kind": "reversible", "source": "art", "range": span})
        back = way | {"direction": "reverse", "reverseOf": f"{a}.{b}"}
        doc["edges"] += [
            edge(a, b, transition=way | {"direction": "forward"}),
            edge(b, a, transition=back, continuity="exact-reverse"),
        ]
    frames = [*(frame for pivot in pivots for frame in pivot), *(still for still in stills for _ in range(2))]
    report = check(save(folder, doc, list(map(straight, frames))))
    return {(f.code, f.unit, f.remedy) for seam in report.seams for f in seam.causes if f.code != "jump"}


def posed(pose, ways):
    """At one speed from each still to the next."""
    pivots = [[pose(way + n / STEPS) for n in range(1, STEPS)] for way in range(ways)]
    return [pose(way) for way in range(ways + 1)], pivots


def box(seed=3):
    turn = products.turntable(np.random.default_rng(seed), premultiplied(picture(180, 0)))
    return posed(lambda way: turn(way / 8), 3)


@pytest.mark.parametrize("seed", range(4))
def test_pivots_that_run_at_full_speed_into_stills_are_sound(tmp_path, seed):
    assert findings_of(tmp_path, *box(seed)) == set()


def test_a_toggle_whose_one_clip_runs_backwards_does_not_have_its_states_exchanged(tmp_path):
    stills, (flip,) = posed(products.switch(np.random.default_rng(1)), 1)
    assert findings_of(tmp_path, stills, [flip[::-1]]) == {
        ("reversal", "p0", remedies.ReverseFrames(unit="p0"))
    }


def test_the_next_pairs_pivot_does_not_run_backwards(tmp_path):
    stills, pivots = box()
    found = {
        (code, unit) for code, unit, _ in findings_of(tmp_path, stills, [pivots[0], pivots[2], pivots[2]])
    }
    assert found - {("skip", "p1")} == {("mismatch", "p1")}  # it does start late


def test_a_range_that_takes_in_the_next_units_first_frame_is_to_be_trimmed(tmp_path):
    found = findings_of(tmp_path, *posed(products.switch(np.random.default_rng(1)), 1), longer=1)
    assert found == {("glitch", "p0", remedies.Trim(unit="p0", start=0, end=-1))}


def test_a_pivot_that_has_the_first_frames_of_both_its_loops_loses_both(tmp_path):
    def pose(x, time=0):
        return disc(blank(), x, 48 + 5 * np.sin(2 * np.pi * time / 16), 14)

    doc, way = document(["a", "b"], 16, (96, 96), spare=9), {"kind": "reversible", "unit": "pivot"}
    doc["units"].append({"id": "pivot", "kind": "reversible", "source": "art", "range": [32, 41]})
    back = way | {"direction": "reverse", "reverseOf": "a.b"}
    doc["edges"] = [
        edge("a", "b", transition=way | {"direction": "forward"}),
        edge("b", "a", transition=back, continuity="exact-reverse"),
    ]
    save(
        tmp_path / "in",
        doc,
        [*(pose(x, n) for x in (36, 60) for n in range(16)), *map(pose, range(36, 61, 3))],
    )
    mended(tmp_path)
    pivot = load_project(tmp_path / "out").units["pivot"]
    assert (pivot.start, pivot.end) == (33, 40)
