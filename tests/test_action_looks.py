"""A character's actions, held against each other."""

import numpy as np
import pytest

from aval_continuity import fix, init, load_project
from tests import deliveries as made
from tests.characters import picture, stride
from tests.retouching import expose, transform
from tests.support import FACINGS, body, document, hard_cut, save


def test_a_facing_that_is_too_dark_is_one_problem_with_its_hard_cuts(tmp_path):
    for facing, degrees in zip("nesw", range(0, 360, 90), strict=True):
        for action in ("idle", "walk"):
            frame = expose(picture(degrees, 0), -1.5 * ((action, facing) == ("idle", "e")))
            made.write_clip(tmp_path / f"art/{action}_{facing}.mov", [frame] * 4)
    (problem,) = init(tmp_path / "art", tmp_path / "out").report.problems
    assert (problem.finding.code, problem.finding.unit) == ("colour", "idle_e.body")
    assert {"idle_e.walk_e:cut", "walk_e.idle_e:cut"} < set(problem.seams)


def with_a_leap(folder, spoil, spoilt, heights=(0, 4, 8, 4, 0)):
    for facing, degrees in zip(FACINGS, range(0, 360, 45), strict=True):
        still = picture(degrees, 0)
        for action, frames in {"idle": [still] * 4, "leap": [np.roll(still, -n, 0) for n in heights]}.items():
            own = list(map(spoil, frames)) if f"{action}_{facing}" in spoilt else frames
            made.write_clip(folder / f"art/{action}_{facing}.mov", own)
    return init(folder / "art", folder / "in", once="leap").report.problems


SPOILS = {"colour": lambda frame: expose(frame, -1.2), "offset": lambda frame: np.roll(frame, 8, 1)}


@pytest.mark.parametrize(("code", "spoilt"), [("colour", ["leap_e"]), ("offset", ["idle_e", "leap_e"])])
def test_an_action_that_plays_once_is_held_to_its_loop_and_mended_with_it(tmp_path, code, spoilt):
    found = {(p.finding.code, p.finding.unit) for p in with_a_leap(tmp_path, SPOILS[code], spoilt)}
    assert found == {(code, f"{name}.body") for name in spoilt}
    fixes = fix(tmp_path / "in", tmp_path / "out")
    assert ({(c.code, c.unit) for c in fixes.changes}, fixes.report.problems) == (found, ())


def test_a_leap_that_starts_and_ends_off_the_ground_is_not_too_high(tmp_path):
    assert not with_a_leap(tmp_path, None, [], heights=(3, 6, 8, 6, 3))


@pytest.mark.parametrize(
    ("order", "odd"),
    [(range(8), 0), ([4, 5, 6, 7, 0, 1, 2, 3], 8), ([0, 7, 6, 5, 4, 3, 2, 1], 6)],
    ids=["alike", "from the south", "anticlockwise"],
)
def test_two_actions_that_each_turn_smoothly_must_also_agree(tmp_path, order, odd):
    for at, (facing, shown) in enumerate(zip(FACINGS, order, strict=True)):
        made.write_clip(tmp_path / f"art/idle_{facing}.mov", [picture(45 * at, 0)] * 4)
        made.write_clip(tmp_path / f"art/walk_{facing}.mov", stride(45 * shown))
    problems = init(tmp_path / "art", tmp_path / "out").report.problems
    found = [(p.finding.unit[:4], len(p.seams)) for p in problems if p.finding.code == "mismatch"]
    assert found == [("walk", 2 * odd)] * bool(odd)


def character(folder, spoil, spoilt):
    """Idle, a walk, and a nod that plays once, in four facings. `spoil` takes all the frames of a body."""
    for facing, degrees in zip("nesw", range(0, 360, 90), strict=True):
        still = picture(degrees, 0)
        nod = [transform([still], 1, (48, 48), (0, down))[0] for down in (0, 1, 2, 3, 2, 1, 0.3)]
        for action, frames in {"idle": [still] * 4, "walk": stride(degrees), "nod": nod}.items():
            is_spoilt = f"{action}_{facing}".startswith(spoilt)
            made.write_clip(folder / f"art/{action}_{facing}.mov", spoil(frames) if is_spoilt else frames)
    return init(folder / "art", folder / "in", once="nod").report.problems


@pytest.mark.parametrize("code", SPOILS)
@pytest.mark.parametrize("action", ["idle", "nod", "walk"])
def test_an_action_with_another_setting_is_one_problem_and_the_third_says_whose(tmp_path, action, code):
    (problem,) = character(tmp_path, lambda frames: list(map(SPOILS[code], frames)), action)
    assert {(f.code, f.unit) for f in problem.findings} == {(code, f"{action}_{way}.body") for way in "nesw"}
    fixes = fix(tmp_path / "in", tmp_path / "out")
    if action == "walk":  # it has no picture in common with another, and may be meant to differ
        assert (fixes.changes, {offer.problem for offer in fixes.offers}) == ((), {problem.id})
        return
    assert not fixes.report.problems
    east = made.played(tmp_path / "out")[f"{action}_e"][0]
    assert np.abs(made.visible(east).astype(int) - made.visible(picture(90, 0))).mean() < 0.6


def test_one_facing_that_is_cut_short_is_not_hidden_by_hard_cuts_or_played_backwards(tmp_path):
    def falling(frames):
        return [transform(frames[:1], 1, (48, 48), (0, 2 * down))[0] for down in range(6)]

    (problem,) = character(tmp_path, falling, "nod_e")
    assert (problem.finding.unit, problem.finding.code != "reversal") == ("nod_e.body", True)
    assert load_project(tmp_path / "in").edges_between["nod_n", "idle_n"].start.type == "finish"


@pytest.mark.parametrize("is_alone", [False, True])
def test_swapped_rows_change_places_and_the_states_keep_their_names(tmp_path, is_alone):
    for at, (facing, shown) in enumerate(zip(FACINGS, [0, 1, 4, 3, 2, 5, 6, 7], strict=True)):
        if not is_alone:
            made.write_clip(tmp_path / f"art/idle_{facing}.mov", [picture(45 * at, 0)] * 4)
        made.write_clip(tmp_path / f"art/walk_{facing}.mov", stride(45 * shown))
    (problem,) = init(tmp_path / "art", tmp_path / "in").report.problems
    assert "give walk_e.body the frames of walk_s.body" in problem.finding.fix
    assert not fix(tmp_path / "in", tmp_path / "out").report.problems
    assert np.array_equal(
        made.visible(made.played(tmp_path / "out")["walk_e"]), made.visible(np.array(stride(90)))
    )
    assert load_project(tmp_path / "out").ring_of["walk_e"].states == tuple(f"walk_{way}" for way in FACINGS)


def test_a_state_that_waits_for_an_event_may_look_as_it_likes(tmp_path):
    doc, day = document(["day", "night"], 4, (96, 96)), picture(90, 0)
    doc["units"][1] = body("night.body", 4, 4, playback="finite")
    doc["edges"] = [hard_cut("day", "night"), hard_cut("night", "day")]
    save(tmp_path / "in", doc, [day] * 4 + [expose(day, -1.3)] * 4)
    fixes = fix(tmp_path / "in", tmp_path / "out")
    assert (fixes.changes, {problem.finding.code for problem in fixes.report.problems}) == ((), {"jump"})


def test_an_action_that_is_tinted_red_is_not_changed_unasked(tmp_path):
    def hurt(frames):
        return [np.uint8(frame * [1, 0.7, 0.7, 1]) for frame in frames]

    assert [problem.finding.code for problem in character(tmp_path, hurt, "nod")] == ["colour"]
    assert not fix(tmp_path / "in", tmp_path / "out").changes


def test_one_facing_of_a_nod_that_is_low_is_at_fault_though_the_whole_walk_is_lower_too(tmp_path):
    for facing, degrees in zip(FACINGS, range(0, 360, 45), strict=True):
        still = np.roll(picture(degrees, 0), -6, 0)
        nod = [np.roll(still, down + 7 * (facing == "w"), 0) for down in (0, 1, 2, 1, 0)]
        for action, frames in {"idle": [still] * 4, "walk": stride(degrees, 4), "nod": nod}.items():
            made.write_clip(tmp_path / f"art/{action}_{facing}.mov", frames)
    problems = init(tmp_path / "art", tmp_path / "in", once="nod").report.problems
    assert "nod_w.body" in (units := {f.unit for problem in problems for f in problem.findings})
    assert "idle_w.body" not in units
