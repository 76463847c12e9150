"""Cuts, judged against the ring's other steps."""

import cv2
import numpy as np
import pytest

from aval_continuity import check, fix
from aval_continuity.remedies import AddFrames, DropFrames
from tests.characters import SIDE, causes, ring_clips, save_ring, stride
from tests.drawings import over
from tests.retouching import expose, transform
from tests.support import FACINGS, HARD_CUT

MIDDLE = (SIDE / 2, SIDE / 2)
AROUND_SE = {f"facing.walk.{step}" for step in ("e.se", "se.e", "se.s", "s.se")}
FAULTS = {
    "colour": (lambda clip: np.array([expose(frame, -1) for frame in clip]), 1, "stops darker"),
    "offset": (lambda clip: transform(clip, 1, MIDDLE, (8, 0)), 8, "pixels right"),
    "scale": (lambda clip: transform(clip, 1.2, MIDDLE), 20, "larger"),
    "phase": (lambda clip: np.roll(clip, -3, axis=0), 3, "3 frames ahead"),
}


def edges_of(problem):
    return {seam.split(":")[0] for seam in problem.seams}


def named(report):
    return [problem for problem in report.problems if problem.finding.code != "jump"]


@pytest.mark.parametrize("colour", [(0, 255, 255, 255), (255, 0, 255, 255)])
def test_guide_lines_on_one_facing_are_no_fault_of_colour(tmp_path, colour):
    clips = ring_clips()
    clips[3] = clips[3].copy()
    clips[3][:, SIDE // 2], clips[3][:, :, SIDE // 2] = colour, colour
    assert [problem.finding.code for problem in named(check(save_ring(tmp_path, clips)))] in (
        [],
        ["mismatch"],
    )


@pytest.mark.parametrize("code", FAULTS)
@pytest.mark.parametrize("ring", [{}, {"cyclic": False}, {"turn": {"mode": "cut", "start": HARD_CUT}}])
def test_one_bad_facing_is_one_problem(tmp_path, code, ring):
    damage, size, words = FAULTS[code]
    clips = ring_clips()
    clips[3] = damage(clips[3])
    problems = named(check(save_ring(tmp_path, clips, **ring)))
    if code == "phase" and "turn" in ring:
        assert problems == []
        return
    (problem,) = problems
    assert (problem.finding.code, problem.finding.unit, edges_of(problem)) == (
        code,
        "walk_se.body",
        AROUND_SE,
    )
    assert problem.finding.size.value == pytest.approx(size, rel=0.25)
    assert words in problem.finding.message


def test_the_terminal_explains_a_bad_facing_once(tmp_path, cli):
    clips = ring_clips()
    clips[3] = FAULTS["scale"][0](clips[3])
    text = cli("check", save_ring(tmp_path, clips)).out
    assert (text.count("scale:"), text.count("se — review") + text.count("se->") >= 4) == (1, True)


def test_a_tint_is_sized_in_delta_e(tmp_path):
    clips = ring_clips()
    clips[3] = np.array([expose(frame, [0, 0, -0.8]) for frame in clips[3]])
    (problem,) = named(check(save_ring(tmp_path, clips)))
    assert (problem.finding.size.unit, "yellower" in problem.finding.message) == ("deltaE", True)


def test_east_and_west_swapped(tmp_path):
    clips = ring_clips()
    clips[2], clips[6] = clips[6], clips[2]
    (problem,) = named(check(save_ring(tmp_path, clips)))
    assert (problem.finding.code, len(problem.seams)) == ("order", 8)
    assert "walk_e.body and walk_w.body" in problem.finding.message


def test_a_portal_on_frame_0_of_every_body(tmp_path):
    report = check(save_ring(tmp_path, ring_clips(), {index: [0] for index in range(8)}))
    assert list(causes(report).values()) == [["phase"]] * 16
    assert all("to frame 11" in finding.fix for finding in report.problems[0].findings)
    assert [problem.id for problem in report.problems] == ["portals:facing.walk"]


def test_a_body_of_two_cycles_has_two_right_portals(tmp_path):
    clips = [np.concatenate([clip, clip]) for clip in ring_clips()]
    report = check(save_ring(tmp_path, clips, {0: [8, 11, 23]}))
    assert {seam.split("@")[1] for seam in causes(report)} == {"8"}


def test_frames_missing_from_one_facing_are_counted(tmp_path):
    clips = ring_clips(8)
    clips[3] = clips[3][:-2]
    (problem,) = named(check(save_ring(tmp_path, clips)))
    assert (problem.finding.code, problem.finding.size.value, problem.seams) == (
        "skip",
        2,
        ("walk_se.body:loop",),
    )


@pytest.mark.parametrize("name", ["walker", "runner", "brute"])
@pytest.mark.parametrize("lengths", [[12, 12, 10, 12, 12, 13, 12, 12], [8, 10, 12, 9, 8, 10, 8, 16]])
def test_retimed_bodies_are_sound(tmp_path, name, lengths):
    clips = [stride(45 * index, length, name) for index, length in enumerate(lengths)]
    assert causes(check(save_ring(tmp_path, clips))) == {}


@pytest.mark.parametrize("states", [2, 3, 5, 8])
def test_a_zoom_ring_and_a_short_ring_are_sound(tmp_path, states):
    zoom = [transform(ring_clips()[3], 0.85**step, MIDDLE) for step in range(states)]
    assert causes(check(save_ring(tmp_path / "zoom", zoom, cyclic=False))) == {}
    assert causes(check(save_ring(tmp_path / "short", ring_clips()[:states], cyclic=False))) == {}


def test_cuts_that_fail_avals_rule_in_line_with_their_ring_are_no_fault(tmp_path, cli):
    path = save_ring(tmp_path, ring_clips(name="idler"))
    report = check(path)
    assert {(seam.status, seam.aval.status) for seam in report.seams if seam.cut} == {
        ("cut-review", "review")
    }
    text = cli("check", path).out
    assert text.startswith("No problems; 16 cuts to look at\n")
    assert text.count("avl compile will warn of 16 cuts in ring facing.walk") == 1


def test_a_facing_that_is_both_moved_and_darker_gets_one_remedy_of_each_kind(tmp_path):
    clips = ring_clips()
    clips[3] = FAULTS["colour"][0](FAULTS["offset"][0](clips[3]))
    found = {p.finding.code: p.finding for p in named(check(save_ring(tmp_path, clips)))}
    assert {code: finding.unit for code, finding in found.items()} == dict.fromkeys(
        ("colour", "offset"), "walk_se.body"
    )
    assert (found["offset"].remedy.x, found["colour"].size.value) == pytest.approx((-8, 1), rel=0.25)


def test_a_facing_that_is_all_but_washed_out_is_regraded(tmp_path):
    clips = ring_clips()
    clips[3] = np.rint(clips[3] * [0.25, 0.25, 0.25, 1] + [190, 190, 190, 0]).astype(np.uint8)
    (problem,) = named(check(save_ring(tmp_path, clips)))
    assert (problem.finding.code, "lower in contrast" in problem.finding.message) == ("colour", True)


def on_backdrops(theirs, ours, states):
    grounds = [ours if at in states else theirs for at in range(8)]
    return [
        [over(frame, ground) for frame in clip] for clip, ground in zip(ring_clips(), grounds, strict=True)
    ]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        *(((a,) * 3, (b,) * 3) for a, b in ((255, 0), (0, 255), (150, 60), (40, 110), (240, 255))),
        ((40, 160, 60), (40, 120, 200)),
    ],
)
def test_a_facing_on_another_backdrop_is_said_to_be(tmp_path, ours, theirs):
    (problem,) = named(check(save_ring(tmp_path, on_backdrops(theirs, ours, [3]))))
    assert (problem.finding.message, edges_of(problem)) == (
        "The backdrop of walk_se.body is not that of the rest of the ring.",
        AROUND_SE,
    )


def test_facings_that_share_another_backdrop_are_one_problem(tmp_path):
    (problem,) = named(check(save_ring(tmp_path, on_backdrops((200,) * 3, (170,) * 3, [2, 3, 4]))))
    assert problem.finding.message.startswith("The backdrop of walk_e.body, walk_se.body and walk_s.body is")
    assert len(edges_of(problem)) == 4


@pytest.mark.parametrize("stops", [-1, -0.25, 0.3])
def test_a_facing_that_is_exposed_otherwise_with_its_backdrop_is_regraded_by_that(tmp_path, stops):
    clips = on_backdrops((170,) * 3, None, [])
    clips[3] = [expose(frame, stops) for frame in clips[3]]
    (problem,) = named(check(save_ring(tmp_path, clips)))
    assert (problem.finding.code, problem.finding.unit) == ("colour", "walk_se.body")
    assert np.log2(problem.finding.remedy.gains) == pytest.approx(-stops, abs=0.05)


def test_a_late_start_before_a_backdrop_that_pulses_is_still_a_late_start(tmp_path):
    clips = ring_clips()
    skies = 150 + 25 * np.cos(np.linspace(0, 2 * np.pi, len(clips[0]), endpoint=False))
    clips = [[over(frame, (sky,) * 3) for frame, sky in zip(clip, skies, strict=True)] for clip in clips]
    clips[3] = clips[3][2:] + clips[3][:2]
    assert [problem.finding.code for problem in named(check(save_ring(tmp_path, clips)))] == ["phase"]


@pytest.mark.parametrize("levels", [4, 8, 15, 40])
def test_a_sky_that_changes_all_the_way_round_is_sound(tmp_path, levels):
    skies = 170 + levels * np.cos(np.arange(8) * np.pi / 4)
    clips = [
        [over(frame, (sky,) * 3) for frame in clip] for clip, sky in zip(ring_clips(), skies, strict=True)
    ]
    assert not named(check(save_ring(tmp_path, clips)))


def test_a_facing_that_lacks_its_shadow_is_not_said_to_be_smaller(tmp_path):
    clips = ring_clips()
    feet = np.flatnonzero(clips[0][..., 3].any(axis=(0, 2)))[-1]
    shadow = cv2.ellipse(
        np.zeros_like(clips[0][0]), (SIDE // 2, feet), (16, 7), 0, 0, 360, (0, 0, 0, 255), -1
    )
    shaded = [np.where(clip[..., 3:] > 128, clip, shadow) for clip in clips]
    shaded[3] = clips[3]
    (problem,) = named(check(save_ring(tmp_path, shaded)))
    assert (problem.finding.code, problem.finding.unit) == ("mismatch", "walk_se.body")


def test_a_frame_that_one_facing_has_twice_is_dropped(tmp_path):
    clips = ring_clips()
    clips[3] = np.insert(clips[3], 5, clips[3][4], axis=0)
    (change,) = fix(save_ring(tmp_path / "in", clips), tmp_path / "out").changes
    assert change.remedy == DropFrames(unit="walk_se.body", first=5, frames=1)


def test_a_facing_is_not_retimed_by_a_ring_in_which_several_disagree(tmp_path):
    clips = ring_clips()
    for state in 1, 3, 6:
        clips[state] = clips[state][::-1]
    fixes = fix(save_ring(tmp_path / "in", clips), tmp_path / "out")
    assert not fixes.changes
    assert any("several facings" in offer.doubt for offer in fixes.offers)


@pytest.mark.parametrize(("facing", "first", "frames"), [(2, 4, 1), (5, 3, 2)])
def test_frames_that_one_facing_has_lost_inside_are_found_by_the_others(tmp_path, facing, first, frames):
    clips = ring_clips()
    clips[facing] = np.delete(clips[facing], range(first, first + frames), axis=0)
    (problem,) = named(check(save_ring(tmp_path, clips)))
    unit = f"walk_{FACINGS[facing]}.body"
    assert problem.finding.remedy == AddFrames(unit=unit, before=first, frames=frames, exact=True)


def test_a_lost_frame_does_not_hide_a_bad_one(tmp_path):
    clips = ring_clips()
    clips[2] = np.delete(clips[2], 4, axis=0)
    clips[2][8, 30:38, 30:38] = 255, 0, 255, 255
    assert "glitch" in {problem.finding.code for problem in named(check(save_ring(tmp_path, clips)))}


def test_a_facing_at_twice_the_speed_gets_a_note(tmp_path):
    clips = ring_clips()
    clips[2] = clips[2][::2]
    notes = check(save_ring(tmp_path, clips)).notes
    assert any(note.startswith("walk_e.body has 6 frames") for note in notes)
