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


def walking(length=12):
    """Four facings that walk, and a pivot each way between each two, which takes a whole stride."""
    units = {f"f{n}": [picture(90 + 45 * n, at / length) for at in range(length)] for n in range(4)}
    eased = 22.5 * (1 - np.cos(np.pi * np.arange(1, length + 1) / (length + 1)))
    for n in range(3):
        for a, b in (n, n + 1), (n + 1, n):
            turns = enumerate((90 + 45 * a + (b - a) * eased).round().tolist())
            units[f"p{a}{b}"] = [picture(facing, at / length) for at, facing in turns]
    return units


def save_walk(folder, units):
    doc = document([name for name in units if name[0] == "f"], size=units["f0"][0].shape[1::-1])
    doc["sources"][0]["frameCount"], doc["units"], start = sum(map(len, units.values())), [], 0
    for name, frames in units.items():
        bridge = {"id": name, "kind": "bridge", "source": "art", "range": [start, start + len(frames)]}
        doc["units"].append(body(f"{name}.body", start, len(frames)) if name[0] == "f" else bridge)
        start += len(frames)
    ways = (name for name in units if name[0] == "p")
    doc["edges"] = [edge(f"f{p[1]}", f"f{p[2]}", transition={"kind": "locked", "unit": p}) for p in ways]
    return save(folder, doc, [frame for frames in units.values() for frame in frames])


def only_finding(folder, units):
    (problem,) = check(save_walk(folder, units)).problems
    (finding,) = problem.findings
    return finding


def test_a_portal_stays_if_its_other_exit_is_sound(tmp_path):
    units = walking()
    finding = only_finding(tmp_path, units | {"p12": [units["f1"][-1], *units["p12"]]})
    assert finding.remedy == remedies.Trim(unit="p12", start=1, end=0)


def test_the_pivot_of_the_opposite_turn_is_a_copy_and_is_not_reversed(tmp_path):
    finding = only_finding(tmp_path, (units := walking()) | {"p12": units["p21"]})
    assert (finding.unit, finding.remedy) == ("p12", None)
    assert "same footage as p21" in finding.message


def test_two_loops_in_each_others_places_are_not_blamed_on_their_pivots(tmp_path):
    finding = only_finding(tmp_path, (units := walking()) | {"f1": units["f2"], "f2": units["f1"]})
    assert {finding.remedy.unit, finding.remedy.other} == {"f1.body", "f2.body"}


def test_pivots_that_are_all_off_alike_are_one_problem_and_fix_moves_only_them(tmp_path):
    units = {name: frames for name, frames in walking().items() if "3" not in name}
    pivots = {name: [np.roll(frame, -3, 0) for frame in units[name]] for name in units if name[0] == "p"}
    (problem,) = check(save_walk(tmp_path / "in", units | pivots)).problems
    assert {(f.unit, f.remedy.x, f.remedy.y) for f in problem.findings} == {(name, 0, 3) for name in pivots}
    assert {change.unit for change in mended(tmp_path).changes} == set(pivots)


def test_the_still_beside_a_reversed_pivot_does_not_run_backwards(tmp_path):
    stills, pivots = posed(lambda way: premultiplied(picture(90 + 45 * way, 0)), 2)
    found = findings_of(tmp_path, stills, [pivots[0][::-1], pivots[1]])
    assert found == {("reversal", "p0", remedies.ReverseFrames(unit="p0"))}
