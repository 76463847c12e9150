"""A batch passes nothing that it did not check."""

import json
import os

import pytest

from aval_continuity import load_project
from aval_continuity.farm import task
from aval_continuity.farm.digests import content_digest
from aval_continuity.farm.discovery import find_projects
from aval_continuity.operations.check import examine
from aval_continuity.project import stamps
from tests.farm_support import assert_whole, projects
from tests.support import document, orbit, save, write_png


@pytest.fixture(autouse=True)
def studio(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save(tmp_path / "studio" / "a", document(["a"]), orbit()).parents[1]


@pytest.fixture
def in_process(monkeypatch):
    """Jobs run in this process, which is quicker, and lets a test step into one."""

    def execute(jobs, **_):
        return ((job, task.run_job(job, 1)) for job in jobs)

    monkeypatch.setattr("aval_continuity.farm.local.run_locally", execute)


pytestmark = pytest.mark.usefixtures("in_process")


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "arguments", ["gone --shard 1/1", "studio --shard 2/1", "studio --jobs 0", "studio --no-such-option", ""]
)
def test_a_shard_that_fails_cannot_be_merged_and_the_merge_leaves_no_verdict(cli, tmp_path, arguments):
    assert cli("batch", "studio", "--shard", "1/1", "--out", "shard").code == 0
    assert cli("merge", "shard", "--out", "all", "--fail-on", "review").code == 0
    assert cli("batch", *arguments.split(), "--out", "shard").code == 2
    done = cli("merge", "shard", "--out", "all", "--fail-on", "review")
    assert (done.code, "that shard failed" in done.err) == (2, True)
    assert files_in(tmp_path / "shard") == files_in(tmp_path / "all") == ["projects/README.txt"]


@pytest.mark.parametrize("options", [[], ["--force"], ["--fail-on", "nonsense"]])
def test_a_merge_into_one_of_its_shards_costs_that_shard_nothing(cli, tmp_path, options):
    cli("batch", "studio", "--shard", "1/1", "--out", "shard")
    assert cli("merge", "shard", "--out", "shard", *options).code == 2
    assert_whole(tmp_path / "shard")


def test_someone_elses_file_in_our_folder_needs_force(cli, tmp_path):
    cli("batch", "studio", "--out", "out")
    for name in ("summary.md", "projects/sales.report.json"):
        (tmp_path / "out" / name).write_text("mine")
    assert (cli("batch", "studio", "--out", "out").code, (tmp_path / "out/summary.md").read_text()) == (
        2,
        "mine",
    )
    assert cli("batch", "studio", "--out", "out", "--force").code == 0
    assert (tmp_path / "out/projects/sales.report.json").read_text() == "mine"


def test_force_never_replaces_a_project(cli, studio):
    before = (file := (studio / "a" / "motion.json").rename(studio / "a" / "batch.json")).read_bytes()
    assert (cli("batch", file, "--out", file.parent, "--force").code, file.read_bytes()) == (2, before)


def test_each_path_must_hold_a_project(cli, tmp_path):
    (tmp_path / "volume").mkdir()
    done = cli("batch", "studio", "volume", "--out", "out")
    assert (done.code, "found no motion.json under volume" in done.err) == (2, True)


def test_a_project_that_has_just_become_uncheckable_is_in_the_headline(cli, studio, tmp_path):
    save(studio / "b", document(["a"]), orbit())
    cli("batch", "studio", "--out", "main")
    (studio / "b" / "frames" / "f0003.png").unlink()
    done = cli("batch", "studio", "--out", "out", "--baseline", "main")
    headline = "Since the baseline: 1 project newly uncheckable, in 1 of 2 projects"
    assert (done.code, done.out.splitlines()[0]) == (2, headline)
    assert all(headline in (tmp_path / "out" / name).read_text() for name in ("summary.md", "index.html"))
    again = cli("batch", "studio", "--out", "next", "--baseline", "out")
    assert (again.code, again.out.splitlines()[0]) == (
        2,
        "Since the baseline: nothing new or worse, in 2 projects; 1 still could not be checked",
    )


def test_linked_folders_are_followed_once_each(cli, studio, tmp_path):
    save(tmp_path / "elsewhere" / "b", document(["a"]), orbit())
    save(tmp_path / "unrelated", {})
    links = {"0-alias": "a", "more": "../elsewhere", "same": "../elsewhere", "a/loop": "..", "up": ".."}
    for name, target in links.items():
        (studio / name).symlink_to(target)
    assert cli("batch", "studio", "--out", "out").code == 0
    assert [row["path"] for row in projects(tmp_path / "out")] == ["a/motion.json", "more/b/motion.json"]
    assert find_projects([studio, tmp_path / "elsewhere"]).paths == [
        "elsewhere/b/motion.json",
        "studio/a/motion.json",
    ]
    assert "elsewhere/b/motion.json" not in (tmp_path / "out" / "batch.json").read_text()


def test_a_link_to_a_folder_that_is_gone_is_an_error_row(cli, studio, tmp_path):
    (studio / "volume").symlink_to(tmp_path / "unmounted")
    assert cli("batch", "studio", "--out", "out").code == 2
    assert ["leads nowhere" in row.get("error", "") for row in projects(tmp_path / "out")] == [False, True]


def test_glob_takes_other_names_and_the_rest_are_counted(cli, studio, tmp_path):
    for name in ("hover.json", "Walk.JSON"):
        (studio / "a" / name).write_bytes((studio / "a" / "motion.json").read_bytes())
    (studio / "package.json").write_text('{"name": "site"}')
    (studio / "a" / "hover.approvals.json").write_text('{"approvalsVersion": 1, "seams": {}}')

    def run(*patterns):
        done = cli("batch", "studio", "--out", "studio/out", *(f"--glob={pattern}" for pattern in patterns))
        return done.err.partition("note: ")[2][:21], [row["path"] for row in projects(studio / "out")]

    assert run() == ("passed over 2 project", ["a/motion.json"])
    assert run("hov*", "a/walk.json") == ("passed over 1 project", ["a/Walk.JSON", "a/hover.json"])
    assert run("*.json") == ("", ["a/Walk.JSON", "a/hover.json", "a/motion.json"])
    (studio / "a" / "hover.json").write_text("{")
    run("*.json")
    assert "not valid JSON" in projects(studio / "out")[1]["error"]
    assert cli("batch", "studio", "--out", "out", "--glob", "").code == 2


def test_a_renamed_project_is_not_told_to_edit_its_old_file(cli, studio, tmp_path):
    path = save(studio / "a", document(["a"], 9), [*orbit(), orbit()[0]])
    for name in ("motion.json", "hero.json"):
        cli("batch", path := path.rename(path.with_name(name)), "--out", "out")
        report = json.loads((tmp_path / "out" / projects(tmp_path / "out")[0]["report"]).read_text())
        assert f"In {name}," in report["problems"][0]["finding"]["fix"]


def test_reports_survive_on_a_disk_that_keeps_a_folders_earlier_spelling(cli, studio, tmp_path):
    """The link stands for a disk that ignores letter case, as on macOS and Windows."""
    cli("batch", "studio", "--out", "out")
    (studio / "a").rename(studio / "A")
    (tmp_path / "out/projects/A").symlink_to("a")
    assert cli("batch", "studio", "--out", "out").code == 0
    (row,) = projects(tmp_path / "out")
    assert all((tmp_path / "out" / row[key]).is_file() for key in ("report", "page", "sarif"))


def rewrite_a_frame(folder):
    before = (frame := folder / "frames" / "f0007.png").stat(), frame.read_bytes()
    write_png(frame, orbit()[0])
    yield
    frame.write_bytes(before[1])
    os.utime(frame, ns=(before[0].st_atime_ns, before[0].st_mtime_ns))


def swap_the_folder(folder):
    (folder / "frames").rename(folder / "kept")
    for number, frame in enumerate([*orbit()[:7], orbit()[0]]):
        write_png(folder / "frames" / f"f{number:04d}.png", frame)
    yield
    (folder / "frames").rename(folder / f"used{len(list(folder.iterdir()))}")
    (folder / "kept").rename(folder / "frames")


@pytest.mark.parametrize("times", [1, 2])
@pytest.mark.parametrize("change", [rewrite_a_frame, swap_the_folder])
def test_media_that_changes_and_changes_back_poisons_no_cache(
    cli, studio, tmp_path, monkeypatch, change, times
):
    changes, digest = [change(studio / "a") for _ in range(times)], content_digest(load_project(studio / "a"))

    def examine_meanwhile(*arguments, **options):
        steps = changes.pop() if changes else iter(())
        next(steps, None)
        found = examine(*arguments, **options)
        next(steps, None)
        return found

    monkeypatch.setattr(task, "examine", examine_meanwhile)
    first = cli("batch", "studio", "--out", "out", "--fail-on", "review")
    assert (content_digest(load_project(studio / "a")), first.code) == (digest, 0 if times == 1 else 2)
    second = cli("batch", "studio", "--out", "out", "--fail-on", "review")
    assert (second.code, "(cached)" in second.err) == (0, times == 1)
    assert json.loads((tmp_path / "out" / "batch.json").read_text())["summary"]["pass"] == 1


def test_a_file_that_appears_beside_the_media_is_no_error(cli, studio, monkeypatch):
    def examine_meanwhile(*arguments, **options):
        (studio / "a" / f"log{len(list((studio / 'a').iterdir()))}").touch()
        return examine(*arguments, **options)

    monkeypatch.setattr(task, "examine", examine_meanwhile)
    assert cli("batch", "studio", "--out", "out", "--fail-on", "review").code == 0


def test_a_touch_is_noticed_where_files_are_stamped_in_whole_seconds(studio, monkeypatch):
    stamp = stamps.Stamp
    monkeypatch.setattr(stamps, "Stamp", lambda *given: stamp(*given[:3], given[3] - given[3] % 10**9))
    before = stamps.stamps_of(project := load_project(studio / "a"))
    list(rewrite_a_frame(studio / "a"))
    assert stamps.stamps_of(project).shows_other_media(before)
