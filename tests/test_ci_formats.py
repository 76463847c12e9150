"""JUnit, Markdown and SARIF."""

import json
import shutil
from itertools import chain
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from msgspec import structs

from aval_continuity import check
from aval_continuity.report import sarif
from aval_continuity.report.junit import render_junit
from aval_continuity.report.markdown import render_markdown
from aval_continuity.report.outcome import Outcome
from tests.support import FIXTURE, orbit, ring_document, save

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


def test_markdown_keeps_a_path_in_one_piece():
    report = structs.replace(check(FIXTURE), notes=("see clips/hover-out.mp4",))
    assert "see `clips/hover-out.mp4`" in render_markdown("title", [Outcome("p", report)])


def github_alerts(file):
    """Checks what GitHub's code scanning requires, and returns the results as it would tell them apart."""
    (run,) = json.loads(file.read_text())["runs"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    alerts = {}
    for result in run["results"]:
        rule, place = rules[result["ruleId"]], result["locations"][0]["physicalLocation"]
        assert all(
            0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription", "help")
        )
        assert all(place["region"][key] >= 1 for key in ("startLine", "startColumn", "endLine", "endColumn"))
        line_hash = result["partialFingerprints"]["primaryLocationLineHash"]
        alerts[rule["id"], place["artifactLocation"]["uri"], line_hash] = result
    assert len(alerts) == len(run["results"])
    return alerts


def test_each_cut_of_a_ring_is_an_alert_that_survives_an_edit(cli, tmp_path):
    path = save(tmp_path, ring_document(), orbit() * 8)
    cli("check", path, "-o", tmp_path / "a.sarif")
    path.write_text(text := json.dumps({"profile": "🎞", **ring_document()}, ensure_ascii=False))
    cli("check", path, "-o", tmp_path / "b.sarif")
    before, after = (github_alerts(tmp_path / name) for name in ("a.sarif", "b.sarif"))
    assert (len(before), before.keys()) == (16, after.keys())
    region = next(iter(after.values()))["locations"][0]["physicalLocation"]["region"]
    units = text.encode("utf-16-le")[2 * (region["startColumn"] - 1) : 2 * (region["endColumn"] - 1)]
    assert json.loads(units.decode("utf-16-le"))["id"] == "facing.walk"


def test_sarif_names_a_linked_project_by_its_real_path(cli, tmp_path, monkeypatch):
    save(tmp_path / "real", ring_document(), orbit() * 8)
    (tmp_path / "link").symlink_to("real")
    monkeypatch.chdir(tmp_path)
    cli("check", "link", "-o", "a.sarif")
    assert {uri for _, uri, _ in github_alerts(tmp_path / "a.sarif")} == {"real/motion.json"}


@pytest.mark.parametrize(("cuts", "left_out"), [(4999, 0), (5000, 2), (30_000, 25_002)])
def test_sarif_keeps_the_gravest_within_githubs_limit(tmp_path, cuts, left_out):
    notes = (
        sarif.failure_of("", f"{n}.json") | {"ruleId": "cut-review", "level": "note"} for n in range(cuts)
    )
    results = chain(notes, [sarif.failure_of("broken", "last.json")])
    (tmp_path / "a.sarif").write_text("".join(sarif.render_sarif(results)))
    alerts = github_alerts(tmp_path / "a.sarif").values()
    errors = [alert["message"]["text"] for alert in alerts if alert["level"] == "error"]
    assert (len(alerts), errors.pop()) == (5000, "broken")
    assert [f" {left_out} results" in error for error in errors] == [True] * bool(left_out)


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
    assert "2 problems at" in (tmp_path / "a.md").read_text()
