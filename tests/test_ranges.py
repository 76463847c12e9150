"""Sound frames in the wrong ranges: which end of which unit is at fault, or which portal."""

import json
from itertools import pairwise

import numpy as np
import pytest

from aval_continuity import check, fix, load_project, remedies
from aval_continuity.operations.suggest import suggest
from aval_continuity.project.editing import trimmed
from aval_continuity.project.seams import loop_seam
from aval_continuity.remedies.playback import played_across
from aval_continuity.remedies.sentences import fix_for
from tests.drawings import disc, replaced, scaled
from tests.mending import error, frames_of, mended
from tests.support import body, document, edge, save
from tests.test_exports import studio
from tests.test_fix_joins import ROLES, hover, save_hover


def ball(frame, level):
    """It circles in twelve frames, and grows with the `level`."""
    angle = 2 * np.pi * frame / 12
    return disc(studio(), 48 + 6 * np.cos(angle), 48 + 6 * np.sin(angle), 10 + 16 * level, (190, 90, 40, 255))


def remedies_in(path):
    return {f.remedy for seam in check(path).seams for f in seam.findings if f.code != "jump"}


def with_portal(path, unit, portal):
    doc = json.loads(path.read_text())
    next(each for each in doc["units"] if each["id"] == unit)["ports"][0]["portalFrames"] = [portal]
    path.write_text(json.dumps(doc))
    return path


@pytest.mark.parametrize(("start", "end"), [(1, 0), (3, 0), (0, 3), (2, 1)])
def test_a_loop_is_trimmed_at_the_end_that_is_too_long(tmp_path, start, end):
    sound = hover(studio())
    save_hover(tmp_path / "in", sound | {"hover": (sound["hover"] * 3)[12 - start : 24 + end]})
    (change,) = mended(tmp_path).changes
    assert change.remedy == remedies.Trim(unit="hover.body", start=start, end=-end)
    assert error(frames_of(tmp_path / "out", "hover.body"), sound["hover"]) == 0


@pytest.mark.parametrize(("kept", "before"), [(slice(2, None), 0), (slice(-2), 10)])
def test_a_loop_lacks_frames_at_the_end_whose_join_skips_too(tmp_path, kept, before):
    sound = hover(studio())
    (remedy,) = remedies_in(save_hover(tmp_path, sound | {"idle": sound["idle"][kept]}))
    assert (type(remedy), remedy.unit, remedy.before) == (remedies.AddFrames, "idle.body", before)


@pytest.mark.parametrize("spare", [1, 3])
def test_a_handle_is_the_clips_since_the_other_way_in_has_it_too(tmp_path, spare):
    sound = hover(studio())
    path = save_hover(tmp_path, sound | {"in": sound["idle"][-spare:] + sound["in"]})
    assert remedies_in(path) == {remedies.Trim(unit="in.body", start=spare, end=0)}


@pytest.mark.parametrize("portal", [2, 7])
def test_a_wrong_portal_is_moved_though_its_clip_sets_out_at_once(tmp_path, portal):
    eased = 1 - np.linspace(1, 0, 13)[1:] ** 2
    levels = {"idle": [0] * 12, "in": eased, "hover": [1] * 12, "out": 1 - eased}
    clips = {role: [ball(n, level) for n, level in enumerate(own)] for role, own in levels.items()}
    (remedy,) = remedies_in(with_portal(save_hover(tmp_path, clips), "idle.body", portal))
    assert (type(remedy), remedy.to) == (remedies.MovePortal, 11)


def save_take(folder, cuts=(0, 0, 0), **changed):
    """With the three cuts between its four parts moved."""
    frames = [frame for own in (hover(studio()) | changed).values() for frame in own]
    ends = pairwise([0, *np.add(cuts, (12, 24, 36)), 48])
    return save_hover(folder, {role: frames[a:b] for role, (a, b) in zip(ROLES, ends, strict=True)})


def ranges_of(project):
    return [(unit.start, unit.end, *unit.ports["default"]) for unit in project.units.values()]


RIGHT = [(start, start + 12, 11) for start in range(0, 48, 12)]


@pytest.mark.parametrize("cuts", [(4, 0, 0), (-3, 0, 0), (0, -4, 0), (0, 2, 0), (3, -3, 4)])
def test_a_take_that_is_cut_at_the_wrong_frames_is_cut_again(tmp_path, cuts):
    path = save_take(tmp_path / "in", cuts)
    assert {type(remedy) for remedy in remedies_in(path)} == {remedies.Recut}
    fixes = fix(path, tmp_path / "out")
    assert (ranges_of(load_project(tmp_path / "out")), fixes.report.problems) == (RIGHT, ())
    assert not any(unit.repainted for unit in fixes.units)


def test_suggest_moves_the_cuts_too(tmp_path):
    doc = document(["a", "b"], 12, (96, 96))
    doc["units"] = [body("a.body", 0, 16), body("b.body", 16, 8, playback="finite")]
    doc["edges"] = [edge("a", "b")]
    _, corrected = suggest(save(tmp_path, doc, [*hover(studio())["idle"], *hover(studio())["in"]]))
    assert ranges_of(corrected) == RIGHT[:2]


def test_two_loops_that_share_a_clip_get_one_fix_for_all_the_ranges(tmp_path):
    (words,) = {problem.finding.fix for problem in check(save_take(tmp_path, (3, -3, 0))).problems}
    for role, start in zip(ROLES[:3], (0, 12, 24), strict=True):
        assert f"the range of {role}.body to [{start}, {start + 12}]" in words


def test_neither_a_portal_that_was_left_nor_a_bad_frame_hides_a_wrong_cut(tmp_path):
    idle = replaced(hover(studio())["idle"], [6], lambda frame: scaled(frame, 0))
    path = with_portal(save_take(tmp_path, (4, 0, 0), idle=idle), "idle.body", 11)
    assert remedies_in(path) == {
        remedies.Recut(unit="idle.body", start=0, end=-4, before=None, after="in.body"),
        remedies.ReplaceFrames(unit="idle.body", first=6, frames=1),
    }


def test_a_loop_does_not_take_in_its_way_in_to_mirror_its_way_out(tmp_path):
    clips = {"idle": [ball(0, 0)] * 12, "in": [ball(0, n / 13) for n in range(1, 13)]}
    clips |= {"hover": [ball(n, 1) for n in range(12)], "out": clips["in"][::-1]}
    (cuts,) = (
        r for r in remedies_in(save_take(tmp_path, (0, 0, 5), **clips)) if isinstance(r, remedies.Recut)
    )
    assert (cuts.start, cuts.end) == (0, -5)


def test_a_portal_at_a_cut_goes_with_it_and_any_other_keeps_its_picture(tmp_path):
    project = load_project(save_take(tmp_path))
    cuts = remedies.Recut(unit="hover.body", start=2, end=2, before="in.body", after="out.body")
    assert "in hover.body to" not in fix_for(cuts, project)
    assert trimmed(project.units["hover.body"], 26, 38).ports["default"] == (9,)


def test_a_loop_of_one_frame_has_no_cuts_to_move(tmp_path):
    path = save_take(tmp_path, (-11, 0, 0), out=[np.zeros_like(studio())] * 12)
    assert not any(isinstance(remedy, remedies.Recut) for remedy in remedies_in(path))


def test_a_bad_frame_at_a_cut_is_no_fault_of_the_cut(tmp_path):
    *frames, last = hover(studio())["hover"]
    (remedy,) = remedies_in(save_take(tmp_path, hover=[*frames, last * np.uint8([0, 0, 0, 1])]))
    assert remedy == remedies.ReplaceFrames(unit="hover.body", first=11, frames=1)


def test_the_page_plays_a_loop_as_it_would_be_cut(tmp_path):
    project = load_project(save_take(tmp_path, (-3, 0, 0)))
    loop = loop_seam(project.units["idle.body"])
    sides = played_across(project, loop, loop.origin, list(remedies_in(tmp_path)))
    assert [played.point.key[1] for side in sides for played in side] == [7, 8, 9, 10, 11, 0, 1, 2, 3, 4]


def test_a_clip_that_stops_short_of_the_next_unit_is_lengthened_as_far_as_that(tmp_path):
    doc = document(["a", "b"], 12, (96, 96))
    doc["units"] = [body("a.body", 0, 8, playback="finite"), body("b.body", 12, 12)]
    doc["edges"] = [edge("a", "b")]
    path = save(tmp_path, doc, [ball(0, min(n / 12, 1)) for n in range(24)])
    assert "first try the range [0, 12]" in check(path).problems[0].finding.fix
    assert not suggest(path)[0].remaining
