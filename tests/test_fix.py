"""`fix`."""

import json
import re

import numpy as np
import pytest

from aval_continuity import check, fix, load_project
from aval_continuity.operations.suggest import suggest
from aval_continuity.report.fixes_text import offered
from aval_continuity.results.fixes import Change, Offer
from aval_continuity.results.objection import objection
from tests import drawings
from tests.characters import ring_clips, save_ring, stride
from tests.drawings import cycle, over, replaced, save_loop, save_pair, scaled
from tests.mending import error, frames_of, mended
from tests.support import CORPUS, contents, needs_corpus


def test_sound_art_is_copied_byte_for_byte(tmp_path):
    save_ring(tmp_path / "in", ring_clips())
    assert not mended(tmp_path).changes
    assert contents(tmp_path / "out") == contents(tmp_path / "in")


@pytest.mark.parametrize(
    ("damage", "left", "accept"),
    [
        (lambda clip: np.roll(clip, (-5, 9), (1, 2)), 0.5, ()),
        (lambda clip: np.array([scaled(frame, 0.55) for frame in clip]), 0.1, ()),
        (lambda clip: np.roll(clip, 2, 0), 0, "phase:walk_w.body"),
    ],
    ids=["moved", "dark", "behind"],
)
def test_a_facing_is_brought_back_and_the_others_are_left(tmp_path, damage, left, accept):
    clips = ring_clips()
    save_ring(tmp_path / "in", [*clips[:6], damage(clips[6]), clips[7]])
    assert [change.unit for change in mended(tmp_path, accept=accept).changes] == ["walk_w.body"]
    assert error(frames_of(tmp_path / "out", "walk_w.body"), clips[6]) <= left * error(
        damage(clips[6]), clips[6]
    )
    assert np.array_equal(frames_of(tmp_path / "out", "walk_e.body"), clips[2])


def test_a_facing_is_not_restarted_on_a_guess_of_which_foot_leads(tmp_path):
    clips = ring_clips()
    save_ring(tmp_path / "in", [*clips[:6], np.roll(clips[6], -4, 0), clips[7]])
    fixes = fix(tmp_path / "in", tmp_path / "out")
    assert (fixes.changes, [offer.problem for offer in fixes.offers]) == ((), ["phase:walk_w.body"])


def test_a_ring_is_reordered_and_its_portals_moved_with_no_new_frames(tmp_path):
    clips = ring_clips()
    clips[2], clips[6] = clips[6], clips[2]
    save_ring(tmp_path / "in", clips, {state: [0] for state in range(8)})
    mended(tmp_path)
    project = load_project(tmp_path / "out")
    assert {unit.ports["default"] for unit in project.units.values()} == {(11,)} and list(
        project.sources
    ) == ["art"]


def test_no_frame_is_dropped_from_a_facing_that_is_as_long_as_its_ring(tmp_path):
    clips = ring_clips()
    clips[2] = np.array([*stride(length=11), stride(length=11)[0]])
    save_ring(tmp_path / "in", clips)
    fixes = fix(tmp_path / "in", tmp_path / "out")
    assert load_project(tmp_path / "out").units["walk_e.body"].length == 12
    assert any("out of step" in offer.doubt for offer in fixes.offers)


def test_an_offer_that_several_problems_share_is_said_once():
    changes = (Change("scale", "idle", None, "Scaled idle.", None, None),)
    (said,) = offered(Offer(name, changes, "it may be motion") for name in ("scale:idle", "jump:out"))
    assert said.startswith("With --accept scale:idle: Scaled idle. That is also for jump:out.")


def test_a_whole_pixel_shift_does_not_resample(tmp_path):
    save_pair(tmp_path / "in", stride(), [np.roll(frame, 6, 1) for frame in stride()])
    mended(tmp_path)
    assert np.array_equal(frames_of(tmp_path / "out", "b.body"), stride())


def test_a_backdrop_stays_where_it_is(tmp_path):
    ground = np.linspace([60, 80, 120], [190, 170, 150], 96)[:, None]
    sound = [over(frame, ground) for frame in stride()]
    moved = [over(np.roll(frame, 5, 0), ground) for frame in stride()]
    save_pair(tmp_path / "in", sound, moved)
    mended(tmp_path)
    after = frames_of(tmp_path / "out", "b.body")
    assert np.array_equal(after[:, :, :10], np.array(sound)[:, :, :10]) and error(after, sound) < 0.2 * error(
        moved, sound
    )


def with_a_shadow(ground, down):
    y, x = np.indices((96, 96, 1))[:2]
    shade = 1 - 0.5 * np.exp(-np.square(np.hypot((x - 48) / 20, (y - 78 - down) / 5) ** 2))
    return [over(np.roll(frame, down, 0), ground * shade) for frame in stride()]


def test_a_soft_shadow_moves_with_its_subject_and_gets_no_edge(tmp_path):
    ground = np.linspace([140, 190, 230], [200, 200, 150], 96)[:, None]
    save_pair(tmp_path / "in", sound := with_a_shadow(ground, 0), with_a_shadow(ground, 5))
    mended(tmp_path)
    assert np.abs(frames_of(tmp_path / "out", "b.body").astype(int) - sound).max() < 8


def test_a_subject_is_not_moved_if_that_would_bend_the_wall_behind_it(tmp_path):
    wall = np.full((96, 96, 3), 190) - 50 * (np.arange(96)[:, None] % 24 == 3)
    save_pair(tmp_path / "in", *([over(np.roll(f, x, 1), wall) for f in stride()] for x in (0, 6)))
    fixes = fix(tmp_path / "in", tmp_path / "out")
    assert not fixes.changes and "scenery" in fixes.refused[0].reason


def test_a_drift_is_spread_back_and_frame_0_is_held(tmp_path):
    sound = stride() * 2
    frames = [scaled(frame, 1 - number / 80) for number, frame in enumerate(sound)]
    save_loop(tmp_path / "in", frames)
    mended(tmp_path)
    after = frames_of(tmp_path / "out")
    assert np.array_equal(after[0], sound[0]) and error(after, sound) < 0.3 * error(frames, sound)


@pytest.mark.parametrize(
    ("cycles", "damage", "how", "left"),
    [
        (1, np.zeros_like, "optical flow", 0.3),
        (2, np.zeros_like, "copied", 0),
        (1, lambda f: scaled(f, 0.6), "regraded", 0.2),
    ],
)
def test_a_bad_frame_is_made_again_in_the_most_faithful_way(tmp_path, cycles, damage, how, left):
    sound = stride(length=24) * cycles
    frames = replaced(sound, [9], damage)
    save_loop(tmp_path / "in", frames)
    (change,) = mended(tmp_path).changes
    after = frames_of(tmp_path / "out")
    assert how in change.done and change.invented == ("frame 9 of a.body" if "flow" in how else None)
    assert error(after, sound) <= left * error(frames, sound)
    assert np.array_equal(np.delete(after, 9, 0), np.delete(sound, 9, 0))


FLASHES = {
    "bright": lambda frame: scaled(frame, 1.8),
    "white": lambda frame: np.full_like(frame, 255),
    "red": lambda frame: np.rint(frame * [1, 0.15, 0.15, 1]).astype(np.uint8),
}


@pytest.mark.parametrize("name", FLASHES)
def test_a_flash_is_only_offered(tmp_path, name):
    sound = [over(frame) for frame in stride(length=24)]
    save_loop(tmp_path / "in", replaced(sound, [9], FLASHES[name]))
    fixes = fix(tmp_path / "in", tmp_path / "plain")
    (offer,) = fixes.offers
    assert (offer.problem, offer.doubt) == (fixes.report.problems[0].id, "a flash may be meant")
    assert contents(tmp_path / "plain") == contents(tmp_path / "in")
    assert [unit.repainted for unit in mended(tmp_path, accept=[offer.problem]).units] == [(9,)]


def test_a_flame_on_a_white_page_is_a_flash_too(tmp_path):
    frames = replaced(
        stride(), [4], lambda frame: drawings.disc(frame.copy(), 78, 46, 9, (255, 190, 60, 255))
    )
    save_loop(tmp_path / "in", [over(frame, (255, 255, 255)) for frame in frames])
    fixes = fix(tmp_path / "in", tmp_path / "out")
    assert (fixes.changes, [offer.doubt for offer in fixes.offers]) == ((), ["a flash may be meant"])


def test_an_offer_is_printed_with_its_option_beside_what_was_certain(tmp_path, cli):
    frames = replaced(replaced(stride(length=16) * 3, [9], np.zeros_like), [30], FLASHES["bright"])
    save_loop(tmp_path / "in", frames)
    said = cli("fix", tmp_path / "in", "-o", tmp_path / "plain").out
    assert "a.body: repainted frame 9." in said
    name = re.search(r"--accept (\S+): Replaced frame 30", said)[1]
    assert "No problems" in cli("fix", tmp_path / "in", "-o", tmp_path / "out", "--accept", name).out
    wrong = cli("fix", tmp_path / "in", "-o", tmp_path / "none", "--accept", name[:-1])
    assert (wrong.code, f"did you mean {name!r}" in wrong.err, (tmp_path / "none").exists()) == (
        2,
        True,
        False,
    )


def test_many_faults_are_mended_together_and_the_folder_never_holds_spare_frames(tmp_path):
    blanks, sizes = list(range(3, 45, 5)), []
    save_loop(tmp_path / "in", replaced(cycle(drawings.spinner, 48), blanks, np.zeros_like))

    def progress(*_):
        sizes.append(sum(file.stat().st_size for file in tmp_path.rglob("*.png") if "in" not in file.parts))

    fixes = fix(tmp_path / "in", tmp_path / "out", progress=progress, jobs=1)
    (unit,) = fixes.units
    assert (list(unit.repainted), list(unit.invented)) == (blanks, blanks)
    # Flow leaves a ghost in one of them. That is better than no picture, so it stays, and is reported.
    assert sum(len(problem.findings) for problem in fixes.report.problems) <= 1
    assert max(sizes) <= sum(map(len, contents(tmp_path / "out").values()))


def test_an_open_loop_that_would_play_there_and_back_gets_that_offer(tmp_path):
    frames = [drawings.pendulum(0.25 + n / 40) for n in range(21)]
    save_loop(tmp_path / "in", frames)
    fixes = fix(tmp_path / "in", tmp_path / "plain")
    assert not fixes.changes and "there and back" in fixes.offers[0].changes[0].done
    mended(tmp_path, accept=["all"])
    assert np.array_equal(frames_of(tmp_path / "out"), frames + frames[-2:0:-1])


def test_a_spare_frame_is_dropped_and_later_portals_follow(tmp_path):
    sound = cycle(drawings.scrolling, 32)
    save_loop(tmp_path / "in", [*sound[:9], drawings.scenery(7), *sound[9:]])
    (unit,) = mended(tmp_path).units
    assert (unit.dropped, unit.repainted, unit.origins[8:10]) == ((9,), (), (8, 10))
    assert np.array_equal(frames_of(tmp_path / "out"), sound)
    assert load_project(tmp_path / "out").units["a.body"].ports["default"] == (31,)


def test_cropping_is_reported(tmp_path, cli):
    first = cycle(drawings.scrolling, 96, 8) + cycle(drawings.scrolling, 96, 7)[:0:-1]
    first = [np.pad(f[:88], ((0, 8), (0, 0), (0, 0)), "edge") for f in first]  # so the far edge can be remade
    save_pair(tmp_path / "in", first, [np.pad(f, ((6, 0), (0, 0), (0, 0)), "edge")[:96] for f in first])
    assert (
        "Up to 6 pixels of b.body went off the canvas"
        in cli("fix", tmp_path / "in", "-o", tmp_path / "out").out
    )


@pytest.mark.parametrize("end", [60, 30])
def test_a_range_is_searched_for_within_and_beyond_its_ends(tmp_path, end):
    save_loop(tmp_path / "in", cycle(drawings.spinner, 36, 80), (5, end))
    assert [change.suggested for change in suggest(tmp_path / "in")[0].ranges] == [(5, 41)]
    mended(tmp_path)
    assert json.loads((tmp_path / "out/motion.json").read_text())["units"][0]["range"] == [5, 41]


def test_portals_between_two_actions_are_ranked_by_picture_and_motion(tmp_path):
    swing = cycle(drawings.pendulum, 24)
    other = [drawings.disc(frame.copy(), 20, 20, 6, (0, 255, 0, 255)) for frame in swing[15:] + swing[:15]]
    (port,) = suggest(save_pair(tmp_path, swing, other))[0].ports
    assert (port.ranking[0].frame, port.suggested) == (
        14,
        (14,),
    )  # frame 20 leads to the same picture, going back


def test_approved_seams_are_left_alone_and_their_approvals_go_with_the_copy(tmp_path, cli):
    path = save_loop(tmp_path / "in", replaced(stride(length=16) * 3, [9, 30], np.zeros_like)).rename(
        tmp_path / "in/hero.json"
    )
    cli("approve", path, "a.body:inside@9")
    assert len(fix(path, tmp_path / "out").changes) == 1
    assert {seam.id: seam.status for seam in check(tmp_path / "out").seams} == {
        "a.body:loop": "pass",
        "a.body:inside@9": "approved",
    }


def test_a_change_that_would_lapse_an_approval_is_not_kept(tmp_path, cli):
    clips = ring_clips()
    save_ring(tmp_path / "in", [*clips[:6], np.roll(clips[6], 9, 2), clips[7]])
    cli("approve", tmp_path / "in", next(problem.seams[0] for problem in check(tmp_path / "in").problems))
    outcome = cli("fix", tmp_path / "in", "-o", tmp_path / "out")
    assert "Nothing was changed" in outcome.out and "would change the approved seam" in outcome.out
    assert contents(tmp_path / "out") == contents(tmp_path / "in")


def test_a_change_is_objected_to_if_its_problem_stays_or_another_comes(tmp_path):
    sound, stalls, glitches = (
        check(save_loop(tmp_path / str(n), frames))
        for n, frames in enumerate(
            [stride(), stride() + stride()[:1], replaced(stride(), [5], np.zeros_like)]
        )
    )
    findings = stalls.problems[0].findings
    assert objection(stalls, sound, findings) is None
    assert objection(stalls, stalls, findings) == "the problem was still there"
    assert objection(stalls, glitches, findings) == "it would bring glitch in a.body"


def test_the_folder_must_be_new_or_empty_and_gets_all_or_nothing(tmp_path, cli):
    save_loop(tmp_path / "in", stride())
    assert cli("fix", tmp_path / "in", "-o", tmp_path / "in").code == 2
    (tmp_path / "empty").mkdir()
    assert cli("fix", tmp_path / "in", "-o", tmp_path / "empty").code == 0
    assert contents(tmp_path / "empty") == contents(tmp_path / "in")
    (tmp_path / "in/frames/f0003.png").write_bytes(b"")
    assert cli("fix", tmp_path / "in", "-o", tmp_path / "new/out").code == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty", "in"]


@needs_corpus
def test_the_citizen_is_mended(tmp_path):
    fixes = fix(CORPUS / "uh-citizen", tmp_path)
    assert len(fixes.changes) == 8 and not any(seam.findings for seam in fixes.report.seams)
