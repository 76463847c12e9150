"""Frames that were sorted by name as text."""

import numpy as np
import pytest

from aval_continuity import check, fix, init
from tests.characters import stride
from tests.drawings import save_loop
from tests.mending import frames_of
from tests.switches import parts, write_clips


def as_text(frames, first):
    return [frames[n - first] for n in sorted(range(first, first + len(frames)), key=str)]


@pytest.mark.parametrize(("length", "first"), [(12, 1), (14, 0), (24, 1)])
def test_a_loop_is_put_in_order_again(tmp_path, length, first):
    frames = stride(length=length)
    path = save_loop(tmp_path / "in", as_text(frames, first))
    (problem,) = check(path).problems
    assert "sorted as text" in problem.finding.message
    assert not fix(path, tmp_path / "out").report.problems
    assert np.array_equal(frames_of(tmp_path / "out"), frames)


@pytest.mark.parametrize("order", [[0, 1, 2, 4, 3, 5, 6, 7, 6, 5, 4, 3, 2, 1], [*range(8), 0, 1, 2]])
def test_other_faults_of_order_are_not_taken_for_it(tmp_path, order):
    poses = stride(length=32 if len(order) > 11 else 8)
    problems = check(save_loop(tmp_path, [poses[n] for n in order])).problems
    assert problems and not any("sorted as text" in problem.finding.message for problem in problems)


def test_a_clip_of_a_hover_is_one_problem_with_its_joins(tmp_path):
    art = parts()
    write_clips(tmp_path / "art", art=art | {"enter": as_text(art["enter"], 1)})
    (problem,) = init(tmp_path / "art", tmp_path / "in").report.problems
    assert (problem.finding.unit, len(problem.seams) > 1) == ("hover-in", True)
    assert not fix(tmp_path / "in", tmp_path / "out").report.problems
