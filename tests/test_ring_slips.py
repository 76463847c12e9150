"""Slips in taking a ring from a sheet: rows for columns, spare cells, and facings copied, flipped or cut."""

import numpy as np
import pytest

from aval_continuity import check, remedies
from tests.characters import ring_clips, save_ring
from tests.drawings import cycle, spinner
from tests.support import FACINGS


def problems(folder, clips):
    return [problem for problem in check(save_ring(folder, clips)).problems if problem.finding.code != "jump"]


@pytest.mark.parametrize("length", [8, 12])
def test_a_sheet_that_was_read_by_columns_is_one_problem_that_says_so(tmp_path, length):
    sheet = np.array(ring_clips(length))
    (problem,) = problems(tmp_path, list(sheet.swapaxes(0, 1).reshape(sheet.shape)))
    assert "rows are taken for its columns" in problem.finding.message


@pytest.mark.parametrize("length", [8, 12])
def test_a_thing_that_spins_alike_in_every_state_is_sound(tmp_path, length):
    assert not problems(tmp_path, [cycle(spinner, length)] * 8)


def test_a_side_that_was_copied_and_not_mirrored_is_one_problem(tmp_path):
    clips = ring_clips()
    (problem,) = problems(tmp_path, clips[:5] + clips[3:0:-1])
    assert "walk_w.body and walk_nw.body show the same facings as walk_se.body" in problem.finding.message


def test_a_side_that_is_the_mirror_image_of_the_other_is_sound(tmp_path):
    clips = ring_clips()
    west = [np.roll(clip[:, :, ::-1], 6, axis=0) for clip in clips[3:0:-1]]
    assert not problems(tmp_path, clips[:5] + west)


def test_the_four_diagonals_are_not_mirrored(tmp_path):
    assert not problems(tmp_path, ring_clips(name="idler")[1::2])


def test_a_ring_that_is_drawn_at_half_its_facings_has_no_copy(tmp_path):
    clips = ring_clips()
    found = problems(tmp_path, [clips[at // 2 * 2] for at in range(8)])
    assert not [problem for problem in found if "same facing" in problem.finding.message]


@pytest.mark.parametrize("at", [1, 6])
def test_a_mirrored_facing_is_called_that(tmp_path, at):
    clips = ring_clips()
    clips[at] = clips[at][:, :, ::-1]
    (problem,) = problems(tmp_path, clips)
    assert (problem.finding.unit, problem.finding.remedy) == (f"walk_{FACINGS[at]}.body", None)
    assert "mirrored" in problem.finding.message


def test_a_facing_that_has_lost_its_top_is_not_to_be_enlarged(tmp_path):
    clips = ring_clips()
    top, *_, bottom = np.flatnonzero(clips[3][..., 3].any(axis=(0, 2)))
    clips[3][:, : top + (bottom - top) // 5] = 0
    assert [(p.finding.code, p.finding.unit) for p in problems(tmp_path, clips)] == [
        ("mismatch", "walk_se.body")
    ]


def test_a_facing_that_stands_still_is_said_to(tmp_path):
    clips = ring_clips()
    clips[2] = clips[2][[0] * 12]
    (problem,) = problems(tmp_path, clips)
    assert problem.finding.message == "walk_e.body moves far less than the rest of its ring."


@pytest.mark.parametrize(
    ("spoil", "remedy"),
    [
        (lambda clip: [*clip, clip[0] * 0], {"start": 0, "end": -1}),
        (lambda clip: [clip[0] * 0, *clip], {"start": 1, "end": 0}),
        (lambda clip: [*clip[:-2], *clip[:2] * 0], {"first": 6, "frames": 2}),
    ],
    ids=["spare at the end", "spare at the start", "lost"],
)
def test_the_same_empty_cells_in_every_facing_get_one_remedy(tmp_path, spoil, remedy):
    (problem,) = problems(tmp_path, list(map(spoil, ring_clips(8))))
    kind = remedies.Trim if "end" in remedy else remedies.ReplaceFrames
    assert {f.remedy for f in problem.findings} == {
        kind(unit=f"walk_{name}.body", **remedy) for name in FACINGS
    }
