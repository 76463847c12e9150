"""Every fault has a size that can grow, also against what an earlier release stored."""

import json

import numpy as np
import pytest
from msgspec import structs

from aval_continuity import check
from aval_continuity.report.json_format import to_json
from aval_continuity.report.names import meanings
from aval_continuity.results import Size
from aval_continuity.results.baseline.comparison import compared
from tests.drawings import cycle, pendulum, replaced, save_pair
from tests.support import ROOT, document, orbit, save

SIZE = 128, 128
STORED = ROOT / "tests" / "stored" / "baseline-2" / "report.json"
MAGENTA = 255, 0, 255, 255


def clip(speck=0, colour=MAGENTA, frames=(6,), fade=0):
    """One loop: with a square on some frames, or darkening until it starts again."""
    pictures = orbit(16, SIZE)
    for number in frames:
        pictures[number][:speck, :speck] = colour
    return [(p * ((1 - fade * n / 15,) * 3 + (1,))).astype(np.uint8) for n, p in enumerate(pictures)]


def project(folder, a, b=None):
    return save(folder, document(["a", "b"], 16, SIZE), clip(**a) + clip(**b or {}))


def renamed(report, code):
    """As a detector would have it that gives every fault this code, and one size."""

    def findings(found):
        same = {"code": code, "size": Size(1, "frames"), "region": None, "remedy": None}
        return tuple(structs.replace(finding, **same) for finding in found)

    seams = tuple(structs.replace(seam, findings=findings(seam.findings)) for seam in report.seams)
    problems = tuple(
        structs.replace(
            p, id=f"{code}:{p.id}", finding=findings(p.findings)[0], findings=findings(p.findings)
        )
        for p in report.problems
    )
    return structs.replace(report, seams=seams, problems=problems)


@pytest.mark.parametrize(
    ("small", "large"),
    [
        ({"speck": 24}, {"speck": 128}),
        ({"speck": 16}, {"speck": 24}),
        ({"speck": 24, "colour": (255, 0, 255, 110)}, {"speck": 24}),
        ({"speck": 24, "frames": [15]}, {"speck": 36, "frames": [15]}),
        ({"fade": 0.3}, {"fade": 0.5}),
    ],
)
def test_a_fault_that_grows_is_worse_under_any_code(tmp_path, small, large):
    less, more = check(project(tmp_path / "less", small)), check(project(tmp_path / "more", large))
    assert compared(more, less).fails("review")
    for code in meanings():
        was, now = renamed(less, code), renamed(more, code)
        assert (compared(now, was).fails("review"), compared(was, now).fails("review")) == (True, False)


def test_a_later_frame_of_a_glitch_can_grow_too(tmp_path):
    frames = clip(24, frames=(6, 7))
    before = check(save(tmp_path, document(["a"], 16, SIZE), frames))
    frames[7][:] = MAGENTA
    assert compared(check(save(tmp_path, document(["a"], 16, SIZE), frames)), before).fails("review")


@pytest.mark.parametrize("light", [0, 0.4])
def test_a_fault_that_lasts_longer_out_of_its_seams_sight_is_worse_and_not_approved(tmp_path, cli, light):
    def dipped(frames):
        pictures = orbit(16, SIZE) * 3
        pictures[9 : 9 + frames] = [
            (p * (light, light, light, 1)).astype(np.uint8) for p in pictures[9 : 9 + frames]
        ]
        return save(tmp_path, document(["a"], 48, SIZE), pictures)

    before = check(dipped(7))
    assert cli("approve", tmp_path, "--all").code == 0
    assert not check(tmp_path).fails("review")
    after = check(dipped(10))
    assert after.fails("review")
    assert any(note.endswith("has grown from 7 to 10 frames") for note in after.notes)
    assert compared(after, before).fails("review")


def test_a_long_fault_that_an_earlier_format_approved_gets_its_length_when_approved_again(tmp_path, cli):
    save(tmp_path, document(["a"], 36), replaced(orbit(12) * 3, range(9, 16), np.zeros_like))
    assert cli("approve", tmp_path, "--all").code == 0
    new = json.loads((file := tmp_path / "motion.approvals.json").read_text())
    ((seam, entry),) = new["seams"].items()
    old = {key: value for key, value in entry.items() if key != "frames"}
    file.write_text(json.dumps({"approvalsVersion": 3, "seams": {seam: old}}))
    assert not check(tmp_path).fails("review")
    assert cli("approve", tmp_path, seam).code == 0
    assert (json.loads(file.read_text()), entry["frames"]) == (new, 7)


def test_a_clip_that_is_as_far_off_in_another_direction_is_not_unchanged(tmp_path):
    loop = cycle(pendulum, 12)
    before, after = (check(save_pair(tmp_path, loop, [np.roll(f, 5, axis) for f in loop])) for axis in (1, 0))
    assert compared(after, before).fails("review")
    assert compared(before, after).fails("review")


def test_a_baseline_of_another_project_is_pointed_out(tmp_path):
    other = check(save(tmp_path / "other", document(["c"], 16, SIZE), clip(24)))
    ours = check(project(tmp_path / "ours", {}))
    assert "may be another's" in compared(ours, other).notes[-1]
    assert compared(ours, ours).notes == ours.notes


def test_the_same_pixels_are_unchanged_under_another_code_or_size(tmp_path):
    report = check(project(tmp_path, {"speck": 24}, {"fade": 0.4}))
    for was, now in (report, renamed(report, "pop")), (renamed(report, "pop"), report):
        changes = compared(now, was).changes
        assert (len(changes.unchanged), changes.seams, changes.fixed) == (len(report.problems), (), ())


def test_a_hold_can_grow_beyond_what_a_fingerprint_covers(tmp_path):
    def held(extra):
        frames = orbit(24) + orbit(24)[:1] * extra
        return check(save(tmp_path / str(extra), document(["a"], len(frames)), frames))

    shorter, longer = held(6), held(9)
    assert shorter.seams[0].fingerprint == longer.seams[0].fingerprint
    assert (compared(longer, shorter).fails("review"), compared(shorter, longer).fails("review")) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("speck", "fade", "gated"),
    [(24, 0.4, []), (24, 0.35, []), (128, 0.4, ["a.body:inside@6"]), (24, 0.7, ["b.body:loop"])],
)
def test_a_baseline_that_has_no_disturbances(tmp_path, speck, fade, gated):
    """Release 0.3.0 wrote it, of a speck of 24 and a fade of 0.4. Never write it again."""
    report = check(project(tmp_path, {"speck": speck}, {"fade": fade}), baseline=STORED)
    assert (list(report.changes.seams), report.changes.fixed) == (gated, ())


def test_its_page_still_gives_the_earlier_pictures(tmp_path, cli):
    path, page = project(tmp_path, {"speck": 128}), tmp_path / "page.html"
    assert cli("check", path, "--baseline", STORED, "-o", page).code == 0
    assert '"baseline":{"Source"' in page.read_text()


def test_a_disturbance_is_in_pixels_and_survives_being_stored(tmp_path):
    path = project(tmp_path, {"speck": 16})
    (baseline := tmp_path / "main.json").write_text(to_json(check(path)))
    assert json.loads(baseline.read_text())["seams"][-1]["disturbance"]["excess"] == pytest.approx(
        256, rel=0.2
    )
    (reason,) = check(project(tmp_path, {"speck": 24}), baseline=baseline).changes.worse.values()
    assert "has grown from" in reason
