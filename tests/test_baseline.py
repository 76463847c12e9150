"""What has changed since a baseline, in `check`, `batch` and every format."""

import json
import shlex
import shutil
from xml.etree import ElementTree

import jsonschema
import pytest
import yaml
from msgspec import structs

from aval_continuity import BaselineError, check, load_project
from aval_continuity.project import editing
from aval_continuity.report import markdown
from aval_continuity.report.json_format import report_schema, to_json
from aval_continuity.report.outcome import Outcome
from aval_continuity.results.baseline.comparison import compared
from tests.farm_support import assert_whole, projects
from tests.support import FIXTURE, ROOT, contents, document, orbit, ring_document, save
from tests.test_docs import blocks

STORED = ROOT / "tests" / "stored"


def loops(folder, held=(0, 0), blank=None, colour=(230, 120, 40)):
    """Two loops of 20 frames. Each ends in `held` more copies of its first, and one frame may be `blank`."""
    clips = [orbit(20, colour=colour) + orbit(20, colour=colour)[:1] * extra for extra in held]
    doc, frames = document(["a", "b"], 20, spare=sum(held)), clips[0] + clips[1]
    for unit, ends in zip(doc["units"], ([0, len(clips[0])], [len(clips[0]), len(frames)]), strict=True):
        unit["range"] = ends
    if blank:
        frames[blank] = frames[blank] * 0
    return save(folder, doc, frames)


def ring(folder, last=(230, 120, 40)):
    return save(folder, ring_document(["a", "b", "c"]), orbit() * 2 + orbit(colour=last))


def stored(path, report):
    path.write_text(to_json(report))
    return path


@pytest.mark.parametrize(
    ("before", "now", "expected", "gated"),
    [
        ({}, {"held": (1, 0)}, "new", ["a.body:loop"]),
        ({"held": (1, 0)}, {"held": (1, 0), "colour": (20, 90, 200)}, "unchanged", []),
        ({"held": (3, 0)}, {"held": (1, 0)}, "unchanged", []),
        ({"held": (1, 0)}, {"held": (3, 0)}, "worse", ["a.body:loop"]),
        ({"held": (1, 0)}, {"held": (1, 1)}, "new unchanged", ["b.body:loop"]),
        ({"held": (1, 0)}, {"held": (0, 1)}, "new fixed", ["b.body:loop"]),
        ({"blank": 8}, {"blank": 12}, "new fixed", ["a.body:inside@12"]),
        ({"held": (1, 0)}, {}, "fixed", []),
        ({"held": (1, 1)}, {"held": (1, 0)}, "unchanged fixed", []),
        ({"held": (1, 1)}, {"held": (1, 3)}, "worse unchanged", ["b.body:loop"]),
    ],
)
def test_a_problem_is_new_worse_unchanged_or_fixed(tmp_path, before, now, expected, gated):
    baseline = stored(tmp_path / "main.json", check(loops(tmp_path / "main", **before)))
    report = check(loops(tmp_path / "branch", **now), baseline=baseline)
    found = {name: len(getattr(report.changes, name)) for name in ("new", "worse", "unchanged", "fixed")}
    assert found == dict.fromkeys(found, 0) | dict.fromkeys(expected.split(), 1)
    assert [problem.seams[0] for problem in report.problems][: len(gated)] == gated
    assert (list(report.changes.seams), report.fails("review")) == (gated, bool(gated))


def test_a_portal_that_moves_is_the_same_problem(tmp_path):
    folder = shutil.copytree(FIXTURE, tmp_path / "hero")
    doc, reports = json.loads((folder / "motion.json").read_text()), []
    for portal in (8, 9):
        next(unit for unit in doc["units"] if unit["id"] == "walk_nw.body")["ports"][0]["portalFrames"] = [
            portal
        ]
        reports.append(check(save(folder, doc)))
    nearer, further = compared(reports[1], reports[0]), compared(*reports)
    assert (nearer.changes.unchanged, len(nearer.changes.cuts)) == (("portals:facing.walk",), 2)
    assert (nearer.fails("review"), nearer.fails("cut-review")) == (False, True)
    assert further.changes.worse == {"portals:facing.walk": "a portal was 2 frames off, and is now 3"}


def test_each_seam_of_a_problem_is_accounted_for(tmp_path):
    def with_portals(nw, s):
        portals = {("walk_nw.body", "default"): (nw,), ("walk_s.body", "default"): (s,)}
        return check(editing.with_portals(load_project(FIXTURE), portals))

    def units(report, kind):
        own = getattr(report.changes, kind)
        problems = own if kind == "fixed" else [p for p in report.problems if p.id in own]
        return {seam.split(".")[2] for problem in problems for seam in problem.seams}

    before, both, other = with_portals(8, 11), with_portals(8, 7), with_portals(11, 7)
    kinds, divided = ("new", "worse", "unchanged", "fixed"), compared(both, before)
    assert [units(divided, kind) for kind in kinds] == [{"s"}, set(), {"nw"}, set()]
    assert [units(compared(other, before), kind) for kind in kinds] == [{"s"}, set(), set(), {"nw"}]
    assert compared(both, divided).changes == compared(both, both).changes


def test_a_cut_is_new_if_it_looks_different_or_its_approval_has_gone(cli, tmp_path):
    path = ring(tmp_path)
    cli("approve", path, "facing.walk.a.b")
    baseline = stored(tmp_path / "main.json", check(path))
    assert cli("check", path, "--baseline", baseline, "--fail-on", "cut-review").code == 0
    cli("approve", path, "--revoke", "--all")
    assert len(check(ring(tmp_path, last=(231, 120, 40)), baseline=baseline).changes.cuts) == 1
    save(tmp_path, ring_document(["a", "b", "c"]), orbit(colour=(200, 100, 30)) * 3)
    assert len(check(path, baseline=baseline).changes.cuts) == 6
    codes = [
        cli("check", path, "--baseline", baseline, "--fail-on", gate).code
        for gate in ("review", "cut-review")
    ]
    assert codes == [0, 1]


def test_a_problem_that_was_approved_is_not_called_fixed(cli, tmp_path):
    path = loops(tmp_path, held=(1, 0))
    baseline = stored(tmp_path / "main.json", check(path))
    cli("approve", path, "--all")
    changes = check(path, baseline=baseline).changes
    assert (changes.fixed, [problem.id for problem in changes.approved]) == ((), ["stall:within"])


def test_every_format_leads_with_what_changed(cli, tmp_path):
    baseline = stored(tmp_path / "main.json", check(loops(tmp_path, blank=8)))
    files = {suffix: tmp_path / f"report.{suffix}" for suffix in ("json", "md", "xml", "sarif")}
    arguments = "check", loops(tmp_path, held=(0, 1), blank=8), "--baseline", baseline
    for _ in range(2):  # each format is known for our own, and replaced
        done = cli(*arguments, "--fail-on", "review", *(f"-o{path}" for path in files.values()))
        assert done.code == 1
    assert done.out.startswith("Since the baseline: 1 new problem\n\nNew since the baseline.\nstall: ")
    assert "Unchanged: 1 problem\n  glitch:within, at 1 seam\n" in done.out
    lead, fold = files["md"].read_text().split("<details><summary>Unchanged: 1 problem</summary>")
    assert ("**New: stall**" in lead, "glitch" in lead, "**glitch**" in fold) == (True, False, True)
    data = json.loads(files["json"].read_text())
    jsonschema.validate(data, report_schema())
    assert list(data)[2] == "changes"
    assert [problem["id"] for problem in data["problems"]] == ["stall:within", "glitch:within"]
    cases = [
        (case.get("name").rpartition(" ")[2], case[0].tag)
        for case in ElementTree.parse(files["xml"]).iter("testcase")
    ]
    assert cases == [
        ("b.body:loop", "failure"),
        ("a.body:loop", "system-out"),
        ("a.body:inside@8", "skipped"),
    ]
    results = json.loads(files["sarif"].read_text())["runs"][0]["results"]
    assert [(r["ruleId"], r["baselineState"]) for r in results] == [("stall", "new"), ("glitch", "unchanged")]


def test_a_baselines_words_stay_text_and_a_summary_that_is_cut_closes_its_fold(tmp_path, monkeypatch):
    report = check(loops(tmp_path, held=(1, 0)))
    (problem,) = report.problems
    finding = structs.replace(problem.finding, message="<img src=x> @everyone\n# big")
    gone = structs.replace(problem, id="x", finding=finding, findings=(finding,), seams=("gone",))
    seams = (*report.seams, structs.replace(report.seams[0], id="gone"))
    before = structs.replace(report, problems=(problem, gone), seams=seams)
    outcome = Outcome("a", compared(report, before))
    assert "`stall: <img src=x> @everyone\\n# big`" in markdown.render_markdown("t", [outcome])
    monkeypatch.setattr(markdown, "MOST_BYTES", 2000)
    text = markdown.render_markdown("t", [], [outcome] * 20)
    assert (len(text) < 2000, text.count("<details>"), text.index("</details>") < text.index("Left out")) == (
        True,
        1,
        True,
    )


def test_a_baseline_from_the_first_release_opens(tmp_path):
    def changes(folder, frames, baseline=STORED / "baseline-1" / "report.json"):
        found = check(
            save(tmp_path / folder, document(["a"], len(frames)), frames), baseline=baseline
        ).changes
        return [name for name in ("new", "worse", "unchanged", "fixed") if getattr(found, name)]

    assert changes("same", orbit() + orbit()[:1]) == ["unchanged"]
    assert changes("longer", orbit() + orbit()[:1] * 3) == ["worse"]
    assert changes("mended", orbit()) == ["fixed"]
    assert changes("stalls", orbit() + orbit()[:1], STORED / "shard-1") == ["unchanged"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_that_a_windows_shell_saved(tmp_path, encoding):
    path = loops(tmp_path, held=(1, 0))
    (baseline := tmp_path / "MAIN.JSON").write_text(to_json(check(path)), encoding, newline="\r\n")
    assert check(path, baseline=baseline).changes.unchanged == ("stall:within",)


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (None, "no such baseline"),
        ("", "is not JSON"),
        ("<!doctype html>", "is not JSON"),
        ('{"projectVersion": "1.0"}', "not a report"),
        ('{"reportVersion": "2.0"}', "newer release"),
        ('{"reportVersion": "1.0"}', "damaged"),
        ('{"batchVersion": "1.0", "shard": {"count": 2}, "projects": []}', "one shard"),
        ('{"batchVersion": "1.0", "shard": null, "projects": []}', "no project in this batch"),
        (
            '{"batchVersion": "1.0", "shard": null, "projects": [{"path": "motion.json", "report": "../x"}]}',
            "not a file of",
        ),
    ],
)
def test_a_bad_baseline_is_an_error_before_any_decoding(cli, tmp_path, content, says):
    path, baseline = save(tmp_path, document(["a"])), tmp_path / "main.json"
    if content is not None:
        baseline.write_text(content)
    done = cli("check", path, "--baseline", baseline)
    assert (done.code, says in done.err) == (2, True)
    with pytest.raises(BaselineError):
        check(path, baseline=baseline)


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    """`main` is the batch of what `assets` held before one project broke, one was mended and one removed."""
    from aval_continuity.cli.main import main

    root = tmp_path_factory.mktemp("studio")
    for name, options in {
        "a-old": {"blank": 8},
        "mended": {"held": (1, 0)},
        "removed": {},
        "z-hero": {},
    }.items():
        loops(root / "assets" / name, **options)
    ring(root / "assets" / "cuts")
    assert (
        main(["batch", str(root / "assets"), "--out", str(root / "main"), "-j1", f"--cache-dir={root}/c"])
        == 0
    )
    shutil.rmtree(root / "assets" / "removed")
    loops(root / "assets" / "mended")
    loops(root / "assets" / "z-hero", held=(1, 0))
    return root


def batch(cli, studio, out, *options):
    return cli("batch", studio / "assets", "--out", out, "-j1", "--cache-dir", studio / "c", *options)


def test_a_project_whose_name_no_report_can_hold_is_not_only_in_the_baseline(cli, tmp_path):
    save(tmp_path / "art" / "two\nlines", document(["a"]), orbit())
    cli("batch", tmp_path / "art", "--out", tmp_path / "main")
    done = cli("batch", tmp_path / "art", "--out", tmp_path / "now", "--baseline", tmp_path / "main")
    assert (done.code, "Only in the baseline" in done.out) == (2, False)


def test_a_batch_leads_with_the_projects_that_changed(cli, studio, tmp_path):
    for _ in range(2):
        done = batch(cli, studio, tmp_path, "--baseline", studio / "main", "--fail-on", "review")
        assert done.code == 1
    assert done.out.splitlines()[:4] == [
        "Since the baseline: 1 new problem and 1 problem fixed, in 2 of 4 projects",
        "  z-hero/motion.json — 1 new problem",
        "  mended/motion.json — 1 problem fixed",
        "Only in the baseline: removed/motion.json",
    ]
    lead, _, fold = (tmp_path / "summary.md").read_text().partition("<details>")
    assert (lead.splitlines()[2], "a-old" in lead, "a-old" in fold) == (
        "## `z-hero/motion.json`",
        False,
        True,
    )
    assert ElementTree.parse(tmp_path / "junit.xml").find("testsuite").get("name") == "z-hero/motion.json"
    assert projects(tmp_path)[3]["changes"] == {"new": 1, "worse": 0, "cuts": 0, "fixed": 0}
    index = (tmp_path / "index.html").read_text()
    assert (">new: 1 stall<" in index, ">fixed: 1 stall<" in index) == (True, True)
    assert '"baseline":{"Source"' in (tmp_path / "projects/z-hero/motion.report.html").read_text()
    assert_whole(tmp_path)
    again = batch(cli, studio, tmp_path / "next", "--baseline", tmp_path, "--fail-on", "cut-review")
    assert (again.code, again.out.splitlines()[0]) == (
        0,
        "Since the baseline: nothing new or worse, in 4 projects",
    )
    assert check(studio / "assets" / "z-hero", baseline=studio / "main").changes.new == ("stall:within",)


def test_shards_share_a_baseline_and_merge_as_one_batch(cli, studio, tmp_path):
    baseline = "--baseline", studio / "main"
    for name, options in {
        "whole": baseline,
        "1": (*baseline, "--shard=1/2"),
        "2": (*baseline, "--shard=2/2"),
    }.items():
        batch(cli, studio, tmp_path / name, *options)
    merge = "merge", tmp_path / "1", tmp_path / "2", "--out", tmp_path / "merged"
    assert cli(*merge, "--fail-on", "review").code == 1
    for name in ("batch.json", "summary.md", "index.html"):
        assert (tmp_path / "merged" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
    batch(cli, studio, tmp_path / "2", "--shard=2/2")
    assert "in --baseline" in cli(*merge).err
    other = shutil.copytree(studio / "main", tmp_path / "other")
    report = other / "projects/z-hero/motion.report.json"
    fingerprint = json.loads(report.read_bytes())["seams"][0]["fingerprint"]
    report.write_text(report.read_text().replace(fingerprint, fingerprint[::-1]))
    batch(cli, studio, tmp_path / "2", "--baseline", other, "--shard=2/2")
    assert "in --baseline" in cli(*merge).err


def test_a_baseline_is_never_replaced_or_withdrawn(cli, studio, tmp_path):
    main = shutil.copytree(studio / "main", tmp_path / "main")
    (link := tmp_path / "link").symlink_to(main)
    before, hero = contents(main), studio / "assets" / "z-hero"
    report = main / "projects/z-hero/motion.report.json"
    for arguments in (
        ("check", hero, "--baseline", report, "-o", report),
        ("check", hero, "--baseline", report, "-o", report.with_suffix(".html")),
        ("check", hero, "--baseline", link, "-o", report),
        ("check", hero, "--baseline", main / "batch.json", "-o", main / "summary.md"),
        ("batch", hero, "--baseline", link, "--out", main),
        ("batch", hero, "--baseline", main / "batch.json", "--out", link),
        ("batch", hero, "--baseline", report, "--out", main),
        ("batch", hero, "--baseline", main, "--out", main / "projects"),
    ):
        for extra in ("--force", "--no-such-option"):
            assert (cli(*arguments, extra).code, contents(main) == before) == (2, True), arguments


def test_the_pull_request_recipe(cli, tmp_path, monkeypatch):
    (recipe,) = (yaml.safe_load(block) for block in blocks("docs/baselines.md", "yaml"))
    runs = [step.get("run", "") for step in recipe["jobs"]["seams"]["steps"]]
    commands = [shlex.split(run.partition("||")[0])[1:] for run in runs if run.startswith("avl-continuity")]
    monkeypatch.chdir(tmp_path)
    for folder in (tmp_path / "base" / "assets", tmp_path / "assets"):
        loops(folder, held=(1, 0))
    assert [cli(*command).code for command in commands] == [0, 0]
    assert (tmp_path / "seams" / "summary.md").read_text().startswith("# Since the baseline: nothing new")


def test_a_new_project_is_not_held_against_one_whose_path_ends_the_same(tmp_path, cli):
    for name in ("hero", "villain"):
        save(tmp_path / "art" / name, document(["a"]), orbit())
    cli("batch", tmp_path / "art", "--out", tmp_path / "base")
    new = save(tmp_path / "art" / "sequel" / "hero", document(["a"]), orbit())
    assert cli("check", tmp_path / "art" / "hero", "--baseline", tmp_path / "base").code == 0
    assert "no project in this batch" in cli("check", new, "--baseline", tmp_path / "base").err


def test_a_batch_of_only_errors_does_not_say_that_it_has_no_problems(cli, tmp_path):
    save(tmp_path / "art" / "typo", {"projectVersion": "1.0"})
    for out, options, says in ("a", (), ""), ("a", (), ""), ("b", ("--baseline", tmp_path / "a"), "still "):
        assert cli("batch", tmp_path / "art", "--out", tmp_path / out, "-j1", *options).code == 2
        assert f"<h1>1 project {says}could not be checked</h1>" in (tmp_path / out / "index.html").read_text()
