"""JUnit, Markdown and SARIF."""

import json
import shutil
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from aval_continuity import check
from aval_continuity.report.junit import render_junit
from aval_continuity.report.markdown import render_markdown
from aval_continuity.report.outcome import Outcome
from tests.support import FIXTURE

HOSTILE = "<img src=x>`[a](b) ]]> | *c* \x1b\n# d"


@pytest.mark.parametrize(("gate", "failures"), [([], 2), (["--fail-on", "cut-review"], 15)])
def test_junit_has_one_uniquely_named_case_a_seam(cli, gate, failures):
    root = ElementTree.fromstring(cli("check", FIXTURE, "--format", "junit", *gate).out)
    assert len({case.get("name") for case in root.iter("testcase")}) == 25
    assert (len(list(root.iter("failure"))), root[0].get("failures")) == (failures, str(failures))


def test_users_text_stays_text():
    outcomes = [Outcome(HOSTILE, None, HOSTILE), Outcome(HOSTILE, check(FIXTURE))]
    root = ElementTree.fromstring("".join(render_junit(outcomes, None)))
    assert next(root.iter("error")).text == HOSTILE.replace("\x1b", "\\x1b")
    page = MarkdownIt("commonmark").render(render_markdown("title", outcomes))
    assert [page.count(tag) for tag in ("<img", "<a ", "<h1>", "<em>c")] == [0, 0, 1, 0]
    assert "<code>walk_nw.body</code>" in page


def test_markdown_stays_under_githubs_limit_and_says_what_it_left_out():
    text = render_markdown("title", [Outcome("p", check(FIXTURE))] * 5000)
    assert len(text.encode()) < 1 << 20
    assert f"{5000 - text.count('## ')} projects" in text.splitlines()[-1]


def test_sarif_points_at_the_line(cli, tmp_path, monkeypatch):
    folder = shutil.copytree(FIXTURE, tmp_path / "my art")
    text = (folder / "motion.json").read_text().replace('"range": [0, 12]', '"range": [0, 11]')
    (folder / "motion.json").write_text(text.replace("[11]", "[10]", 1), newline="\r\n")
    monkeypatch.chdir(tmp_path)
    cli("check", "my art", "-o", "a.sarif", "-o", "a.md", "-o", "a.xml")
    log = json.loads((tmp_path / "a.sarif").read_text())
    (run,) = log["runs"]
    assert log["version"] == "2.1.0"
    assert {result["ruleId"] for result in run["results"]} <= {
        rule["id"] for rule in run["tool"]["driver"]["rules"]
    }
    for result in run["results"]:
        place = result["locations"][0]["physicalLocation"]
        there = "".join(text.splitlines()[place["region"]["startLine"] - 1 :][:2])
        is_loop = ":loop" in result["message"]["text"]
        assert place["artifactLocation"]["uri"] == "my%20art/motion.json"
        assert ('"id": "walk_n.body"' if is_loop else '"id": "facing.walk"') in there
    assert "need a look" in (tmp_path / "a.md").read_text()
