"""Parity with AVAL's compiler on real projects. Set AVL_CORPUS to the folder that holds them."""

import json
from functools import cache

import msgspec
import pytest

from aval_continuity import check, load_project
from aval_continuity.project.schema import PngSource
from aval_continuity.verdict import aval_rule
from tests import reference
from tests.support import CORPUS, needs_corpus, read_png

pytestmark = needs_corpus
ANSWERS = sorted(CORPUS.glob("*/*.expected.json")) if CORPUS else []
PROJECTS = [path.with_name(path.name.replace(".expected", "")) for path in ANSWERS]
each_project = pytest.mark.parametrize("path", PROJECTS, ids=lambda path: f"{path.parent.name}/{path.stem}")
checked = cache(check)


def place(row):
    return json.dumps([row["kind"], row["from"], row["to"]], sort_keys=True)


def test_the_corpus_has_projects():
    assert PROJECTS


@each_project
def test_seams_statuses_and_figures_match_avals(path):
    expected = sorted(json.loads(path.with_suffix(".expected.json").read_text()), key=place)
    found = sorted(msgspec.to_builtins(checked(path).seams), key=place)
    assert [place(seam) for seam in found] == [place(row) for row in expected]
    is_png = any(isinstance(source, PngSource) for source in load_project(path).sources.values())
    for seam, row in zip(found, expected, strict=True):
        assert seam["aval"]["status"] == row["status"]
        metrics = row["metrics"] and pytest.approx(row["metrics"], rel=0.02 if is_png else 0.001)
        assert seam["aval"]["metrics"] == metrics
        assert row["status"] != "review" or seam["status"] == "review" or (seam["cut"] and seam["ring"])


@pytest.mark.parametrize("name", ["flare-goblin", "kenney-male"])
def test_a_png_seam_near_the_limit_gets_avals_own_figures(name, monkeypatch):
    monkeypatch.setattr(aval_rule, "CLOSE_CALL", 99)
    expected = sorted(json.loads((CORPUS / name / "motion.expected.json").read_text()), key=place)
    found = sorted(msgspec.to_builtins(check(CORPUS / name).seams), key=place)
    assert [seam["aval"]["metrics"] for seam in found] == [
        pytest.approx(row["metrics"], rel=1e-6) for row in expected
    ]


@pytest.mark.parametrize("name", ["starter", "flare-goblin", "flare-minotaur", "kenney-male", "uh-citizen"])
def test_png_figures_match_the_formula(name):
    project = load_project(CORPUS / name)
    frames = [read_png(path) for path in project.media_files()]
    for seam in checked(project.path).seams:
        before = reference.window(project.units[seam.from_.unit], seam.from_, -1)
        after = reference.window(project.units[seam.to.unit], seam.to, 1)
        expected = reference.metrics([frames[i] for i in before], [frames[i] for i in after])
        assert msgspec.to_builtins(seam.aval.metrics) == pytest.approx(expected, rel=1e-9)
