"""What a fix says is true of the files that it names, and beside the report's other fixes."""

import json
import re

import cv2
import numpy as np

from aval_continuity import check, load_project, remedies, suggest
from aval_continuity.remedies.sentences import fix_for, fix_for_edits
from tests.characters import stride
from tests.drawings import replaced, save_loop, scaled
from tests.support import document, edge, orbit, save, use_video
from tests.test_fix_joins import hover, save_hover


def findings_of(path):
    return [f for problem in check(path).problems for f in problem.findings if f.code != "jump"]


def test_a_portal_moves_within_the_range_that_its_unit_is_trimmed_to(tmp_path):
    doc = document(["a", "b"]) | {"edges": [edge("a", "b")]}
    doc["units"][0]["ports"][0]["portalFrames"] = [0]
    move = remedies.MovePortal(unit="a.body", port="default", portal=0, frames=-1, to=7)
    edits = [remedies.Trim(unit="a.body", start=0, end=-1), move]
    sentence = fix_for_edits(edits, load_project(save(tmp_path, doc)))
    assert list(map(json.loads, re.findall(r"\[.*?\]", sentence))) == [[0, 7], [6]]


def test_removing_frames_warns_of_the_other_fixes_that_it_renumbers(tmp_path):
    loop = list(stride(length=32))
    frozen = loop[:12] + loop[11:12] * 3 + loop[12:]
    (alone,) = findings_of(save_loop(tmp_path / "one", frozen))
    both = findings_of(save_loop(tmp_path / "two", replaced(frozen, [26], np.zeros_like)))
    assert "renumbers" not in alone.fix
    assert {f.code: "renumbers" in f.fix for f in both} == {"stall": True, "glitch": False}


def test_frames_of_a_video_that_may_have_another_rate_are_given_their_time(tmp_path):
    doc = use_video(document(["a"], 60))
    doc["sources"][0]["timing"] = {"mode": "normalize-hold"}
    remedy = remedies.ReplaceFrames(unit="a.body", first=45, frames=1)
    assert "frame 45 of clip.mov (at 30 fps: 1.500 s)" in fix_for(remedy, load_project(save(tmp_path, doc)))


def test_a_move_of_a_larger_source_says_how_its_pixels_convert(tmp_path):
    clips = hover()
    path = save_hover(tmp_path, clips | {"hover": [np.roll(frame, 4, axis=1) for frame in clips["hover"]]})
    for file in (tmp_path / "frames").iterdir():
        cv2.imwrite(str(file), cv2.resize(cv2.imread(str(file)), None, fx=2, fy=2))
    assert [f.fix.partition(". ")[2] for f in findings_of(path)] == [
        "Places and moves are in canvas pixels: multiply them by 2 for this source."
    ]


def test_a_bad_frame_does_not_turn_a_creep_into_a_step(tmp_path):
    fading = [scaled(frame, 1 - 0.3 * n / 23) for n, frame in enumerate(orbit(24))]
    found = findings_of(save_loop(tmp_path, replaced(fading, [8], lambda frame: scaled(frame, 0))))
    (grade,) = (f.remedy for f in found if f.code == "colour")
    assert (len(found), grade.range, bool(grade.ramp)) == (2, (0, 24), True)


def test_suggest_does_not_hide_a_loop_that_starts_elsewhere_behind_another_portal(tmp_path):
    clips = hover()
    path = save_hover(tmp_path, clips | {"hover": clips["hover"][5:] + clips["hover"][:5]})
    edges = [edge("idle", "in"), edge("in", "hover"), edge("hover", "out")]
    path.write_text(json.dumps(json.loads(path.read_text()) | {"edges": edges}))
    suggestions, _ = suggest(path)
    assert all(port.suggested == port.current for port in suggestions.ports)
    assert [problem.finding.code for problem in suggestions.remaining] == ["phase"]
