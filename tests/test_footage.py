"""Real sheets with known answers, if they are beside the corpus."""

import json

import pytest

from aval_continuity import check, loops
from tests.support import CORPUS, document, ring_document, save, write_png
from training.art.library import sheet_rows

FOOTAGE = CORPUS.with_name("footage") if CORPUS else None
pytestmark = pytest.mark.skipif(not (FOOTAGE and FOOTAGE.is_dir()), reason="no footage beside AVL_CORPUS")
FLAWED = {"freedroid-hunter": "stall", "adwaita-watch": "glitch", "breeze-wait": "skip"}
UNEVEN = {"bomberclone-bomber", "freedroid-harvester"}  # sound, but accused: the pace changes at their seams


def clips_of(name):
    return sheet_rows(FOOTAGE / f"{name}.png", json.loads((FOOTAGE / "index.json").read_text())[name]["cell"])


def checked(folder, name):
    clips = clips_of(name)
    length, size = len(clips[0]), clips[0].shape[2:0:-1]
    doc = (
        document(["a"], length, size)
        if len(clips) == 1
        else ring_document([f"f{n}" for n in range(len(clips))], length, size)
    )
    return check(save(folder, doc, [frame for clip in clips for frame in clip]))


@pytest.mark.parametrize("name", FLAWED)
def test_a_flaw_at_the_seam_is_named_in_every_loop(tmp_path, name):
    report = checked(tmp_path, name)
    assert [problem.finding.code for problem in report.problems] == [FLAWED[name]]
    assert all(seam.findings for seam in report.seams if seam.kind == "loop")


def test_sound_sheets_are_left_alone(tmp_path):
    names = json.loads((FOOTAGE / "index.json").read_text()).keys() - FLAWED.keys()
    accused = [name for name in sorted(names) if checked(tmp_path / name, name).problems]
    assert set(accused) <= UNEVEN, accused


def test_two_thirds_of_a_turntable_is_no_loop(tmp_path):
    (clip,) = clips_of("freedroid-turntable")
    for number, frame in enumerate(clip[: 2 * len(clip) // 3]):
        write_png(tmp_path / f"{number}.png", frame)
    assert {loop.status for loop in loops(tmp_path).loops} == {"review"}
