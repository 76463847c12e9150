"""Hovers in which more than one clip is off, so that no join can be settled alone."""

from itertools import permutations

import cv2
import numpy as np
import pytest

from aval_continuity import check, remedies
from aval_continuity.features.registration import register
from aval_continuity.verdict.trial.fewest import Change, fewest
from benchmarks.accuracy.projects import write_project
from tests import drawings
from tests.retouching import expose, transform
from training.art.scenes import Scene

JOINS = ("idle", "in"), ("in", "hover"), ("in", "out"), ("hover", "out"), ("out", "in"), ("out", "idle")
LENGTH = 12


def clips():
    """A pendulum before scenery. It sways in each loop, and swings across between them."""
    along = np.arange(LENGTH) / LENGTH
    eased, sway = 0.06 * (1 - np.cos(np.pi * along)) / 2, 0.006 * np.sin(2 * np.pi * along)
    times = {"idle": sway, "in": sway + eased, "hover": sway + 0.06, "out": sway + 0.06 - eased}
    ground = drawings.scenery(2)
    return {name: [drawings.over(drawings.pendulum(t), ground) for t in own] for name, own in times.items()}


def off(frames, ramp=None, stops=0, growth=0, shift=0):
    shares = {None: np.ones(LENGTH), "end": np.linspace(0, 1, LENGTH), "start": np.linspace(1, 0, LENGTH)}
    return [
        expose(transform([frame], 1 + growth * share, (48, 48), (shift * share, 0))[0], stops * share)
        for frame, share in zip(frames, shares[ramp], strict=True)
    ]


def report_of(folder, units):
    scene = Scene("hover", units, frozenset(("idle", "hover")), JOINS)
    return check(write_project(folder / "motion.json", scene, None))


def findings_in(folder, units):
    return {f for seam in report_of(folder, units).seams for f in seam.findings if f.code != "jump"}


def test_the_hover_itself_is_sound(tmp_path):
    assert findings_in(tmp_path, clips()) == set()


@pytest.mark.parametrize(
    "drifts",
    [
        {"hover": {"stops": -0.3}, "out": {"stops": 0.25}},
        {"in": {"stops": 0.3}, "out": {"stops": -0.35}},
        {"in": {"stops": -0.3}, "hover": {"stops": -0.6}, "out": {"stops": 0.2}},
        {"in": {"ramp": "end", "shift": 3}, "hover": {"stops": 0.3}, "out": {"growth": 0.04}},
        {"hover": {"stops": -0.3, "growth": -0.04}, "out": {"stops": 0.3, "growth": 0.04}},
        {"idle": {"ramp": "end", "stops": -0.3, "growth": 0.03}, "hover": {"stops": -0.4}},
        {"hover": {"ramp": "start", "stops": -0.5}},
    ],
)
def test_each_clip_that_is_off_gets_its_own_remedy_and_no_other_does(tmp_path, drifts):
    units = {
        name: off(frames, **drifts[name]) if name in drifts else frames for name, frames in clips().items()
    }
    found = {(finding.unit, finding.code): finding.remedy for finding in findings_in(tmp_path, units)}
    codes = {"stops": "colour", "growth": "scale", "shift": "offset"}
    assert set(found) == {(name, codes[way]) for name, own in drifts.items() for way in own if way in codes}
    for (name, _), remedy in found.items():
        assert remedy.ramp == drifts[name].get("ramp")
        match remedy:
            case remedies.Grade(gains=gains):
                assert np.log2(gains).mean() == pytest.approx(-drifts[name]["stops"], abs=0.08)
            case remedies.Scale(factor=factor):
                assert 1 / factor - 1 == pytest.approx(drifts[name]["growth"], abs=0.008)
            case remedies.Shift(x=x, y=y):
                assert (x, y) == pytest.approx((-drifts[name]["shift"], 0), abs=0.5)


@pytest.mark.parametrize(("code", "creep"), [("colour", {"stops": -0.25}), ("scale", {"growth": 0.025})])
def test_clips_that_each_go_on_from_the_last_ones_drift_are_told_so(tmp_path, code, creep):
    units = clips()
    for earlier, name in enumerate(["in", "hover", "out"]):
        start = {way: earlier * amount for way, amount in creep.items()}
        units[name] = off(off(units[name], **start), "end", **creep)
    found = {(f.code, f.unit, f.remedy.ramp) for f in findings_in(tmp_path, units)}
    assert found == {(code, "hover", "end"), (code, "out", "start"), (code, "out", "end")}


@pytest.mark.parametrize(("stops", "opens"), [(-0.3, True), (0, False)])
def test_a_loop_is_told_if_its_remedy_would_open_a_join_that_shares_its_drift(tmp_path, stops, opens):
    frames = clips()["idle"]
    units = {"a": off(frames, "end", -0.3), "b": off(frames, stops=stops)}
    scene = Scene("hover", units, frozenset(units), (("a", "b"),))
    (problem,) = check(write_project(tmp_path / "m.json", scene, None)).problems
    assert (problem.finding.unit, "would open a.b:departure@11" in problem.finding.fix) == ("a", opens)


def test_loops_that_are_all_joined_to_each_other_are_solved_together(tmp_path):
    frames = clips()["idle"]
    units = dict.fromkeys("abcdef", frames)
    units |= {"b": off(frames, stops=-0.5), "c": off(frames, stops=-1), "d": off(frames, growth=0.06)}
    scene = Scene("hover", units, frozenset(units), tuple(permutations(units, 2)))
    problems = check(write_project(tmp_path / "m.json", scene, None)).problems
    found = sorted((problem.finding.unit, problem.finding.code) for problem in problems)
    assert found == [("b", "colour"), ("c", "colour"), ("d", "scale")]


def test_a_clip_that_runs_backwards_is_not_regraded_with_its_neighbours(tmp_path):
    light = {"idle": (None, 0), "in": ("end", -0.6), "hover": (None, -0.6), "out": ("start", -0.6)}
    units = {name: off(frames, *light[name]) for name, frames in clips().items()}
    units["in"].reverse()
    assert {f.remedy for f in findings_in(tmp_path, units)} == {remedies.ReverseFrames(unit="in")}


@pytest.mark.parametrize("name", ["idle", "in", "hover", "out"])
def test_a_mark_on_one_clip_is_blamed_on_that_clip(tmp_path, name):
    units = clips()
    units[name] = [cv2.circle(frame.copy(), (14, 80), 4, (255, 30, 30, 255), -1) for frame in units[name]]
    assert {(f.code, f.unit) for f in findings_in(tmp_path, units)} == {("pop", name)}


def test_a_large_shift_of_the_whole_scene_is_measured(tmp_path):
    units = clips()
    units["hover"] = off(units["hover"], shift=14)
    (finding,) = findings_in(tmp_path, units)
    assert (finding.unit, finding.remedy.x, finding.remedy.y) == ("hover", -14, 0)


@pytest.mark.parametrize("pixels", [1, 2, 3])
def test_a_move_by_a_small_part_of_a_cell_is_measured_in_full(pixels):
    picture = cv2.resize(drawings.scenery(2), (768, 768), interpolation=cv2.INTER_CUBIC) / np.float32(255)
    cells = (
        cv2.blur(cv2.resize(np.roll(picture, x, axis=1), (96, 96), interpolation=cv2.INTER_AREA), (3, 3))
        for x in (0, pixels)
    )
    assert 8 * register(*cells).x == pytest.approx(pixels, rel=0.08)


@pytest.mark.parametrize("seed", range(5))
def test_the_fewest_changes_are_found_round_a_cycle_of_joins(seed):
    rng, effects = np.random.default_rng(seed), np.eye(9) - np.roll(np.eye(9), 1, axis=1)
    wrong = {int(at): rng.uniform(10, 40, 3) * rng.choice([-1, 1], 3) for at in rng.permutation(9)[:3]}
    gaps = sum(np.outer(effects[at], amount) for at, amount in wrong.items()) + rng.normal(0, 0.5, (9, 3))
    changes = [Change(frozenset([at]), row, 2.5) for at, row in enumerate(effects)]
    found = fewest(changes, gaps, np.ones((9, 3)), np.ones(9))
    assert set(found) == set(wrong)
    assert all(found[at] == pytest.approx(wrong[at], abs=2) for at in wrong)


def test_a_wrong_portal_and_a_drift_beyond_it_are_both_named(tmp_path):
    frames = drawings.cycle(drawings.spinner, LENGTH)
    units = {"a": frames, "b": frames, "c": off(frames, stops=-0.6)}
    scene = Scene("hover", units, frozenset(units), (("a", "b"), ("a", "c"), ("b", "c")), {"a": 7})
    found = {
        f.remedy for s in check(write_project(tmp_path / "m.json", scene, None)).seams for f in s.findings
    }
    assert {(type(remedy), remedy.unit) for remedy in found if remedy} == {
        (remedies.MovePortal, "a"),
        (remedies.Grade, "c"),
    }


def test_two_loops_that_each_creep_their_own_way_are_two_problems(tmp_path):
    units = clips()
    units["idle"], units["hover"] = off(units["idle"], "end", 0.4), off(units["hover"], "end", -0.3)
    assert sorted(problem.finding.unit for problem in report_of(tmp_path, units).problems) == [
        "hover",
        "idle",
    ]
