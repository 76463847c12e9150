"""`batch` and `merge` on one machine."""

import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from aval_continuity.cli.main import main
from aval_continuity.farm.cache import Cache
from aval_continuity.farm.discovery import find_projects
from aval_continuity.farm.shards import share_of
from tests.farm_support import HeldBatch, assert_whole, has_ended, make_studio, projects, workers_of
from tests.support import ROOT, document, orbit, save, wait_for, write_png
from tests.test_ci_formats import github_alerts


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    return make_studio(tmp_path_factory.mktemp("studio"), rings=5)


@pytest.fixture(scope="module")
def serial(studio, tmp_path_factory):
    out = tmp_path_factory.mktemp("serial")
    assert main(["batch", str(studio), "--out", str(out), "--jobs", "1", "--no-cache"]) == 2
    return out


def test_discovery(tmp_path, cli):
    for name in ("b", "a/x", ".hidden", "a/node_modules/p"):
        save(tmp_path / name, {})
    (tmp_path / "b" / "other.json").write_text("{}")
    assert find_projects([tmp_path, tmp_path / "b"]).paths == ["a/x/motion.json", "b/motion.json"]
    assert find_projects([tmp_path / "b" / "other.json", tmp_path / "a"]).paths == [
        "a/x/motion.json",
        "b/other.json",
    ]
    (tmp_path / "empty").mkdir()
    assert cli("batch", tmp_path / "empty", "--out", tmp_path / "out").code == 2


def test_bad_projects_are_rows_and_the_rest_finish(serial, studio):
    rows = {row["path"]: row for row in projects(serial)}
    assert (len(rows), rows["stalls/motion.json"]["summary"]["review"]) == (8, 1)
    assert rows["no media/motion.json"]["error"].startswith("no media/frames: not found")
    assert str(studio) not in (serial / "batch.json").read_text()
    index = (serial / "index.html").read_text()
    assert (
        index.index("typo/")
        < index.index("stalls/")
        < index.index("projects/cast/ring%200/motion.report.html")
    )
    assert (serial / "junit.xml").read_text().count("<error") == 2
    assert_whole(serial)


def test_parallel_cached_and_sharded_runs_agree(cli, serial, studio, tmp_path):
    first = cli("batch", studio, "--out", tmp_path / "parallel", "--jobs", 3)
    elsewhere = shutil.copytree(studio, tmp_path / "checkout")
    second = cli("batch", elsewhere, "--out", tmp_path / "cached")
    assert (first.err.count("(cached)"), second.err.count("(cached)")) == (0, 6)
    for number, checkout in enumerate((studio, elsewhere, studio), 1):
        cli("batch", checkout, "--out", tmp_path / f"shard{number}", "--shard", f"{number}/3")
    assert cli("merge", *sorted(tmp_path.glob("shard*")), "--out", tmp_path / "merged").code == 2
    for name in ("parallel", "cached", "merged"):
        assert projects(tmp_path / name) == projects(serial)
        assert (tmp_path / name / "junit.xml").read_bytes() == (serial / "junit.xml").read_bytes()
        assert_whole(tmp_path / name)


def test_the_cache_follows_content_and_approvals_apply_after_it(cli, tmp_path):
    folder = make_studio(tmp_path / "studio", rings=1) / "cast"

    def run(*options):
        done = cli("batch", folder, "--out", tmp_path / "out", "--cache-dir", tmp_path / "cache", *options)
        return done.code, "(cached)" in done.err

    assert [run(), run("--fail-on", "cut-review")] == [(0, False), (1, True)]
    cli("approve", folder / "ring 0", "--all")
    assert run("--fail-on", "cut-review") == (0, True)
    (entry,) = (tmp_path / "cache").iterdir()
    entry.write_bytes(entry.read_bytes()[:-9] + b"corrupted")
    assert [run(), run(), run("--no-cache")] == [(0, False), (0, True), (0, False)]
    before = (frame := folder / "ring 0" / "frames" / "f0007.png").stat()
    write_png(frame, orbit(colour=(0, 90, 200))[7])
    os.utime(frame, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run("--fail-on", "cut-review", "--no-pages") == (1, False)
    assert_whole(tmp_path / "out")


def test_the_cache_is_bounded_shared_and_deletes_only_its_own(tmp_path):
    (tmp_path / "mine.txt").write_text("x" * 9000)

    def use(_):
        cache = Cache(tmp_path, 5000, pytest.fail)
        for number in range(60):
            cache.put(str(number), True, bytes([number]) * 900)
            assert cache.get(str(number), True) in (None, bytes([number]) * 900)
        cache.trim()

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(use, range(3)))
    assert 0 < sum(path.stat().st_size for path in tmp_path.glob("*.result")) <= 5000
    assert (tmp_path / "mine.txt").exists()


def test_an_entry_that_another_run_drops_just_then_is_still_written(tmp_path, monkeypatch):
    cache, copy_mode = Cache(tmp_path, 5000, pytest.fail), shutil.copymode
    cache.put("a", True, b"first")

    def trimmed_first(*paths):
        Cache(tmp_path, 0, pytest.fail).trim()
        copy_mode(*paths)

    monkeypatch.setattr(shutil, "copymode", trimmed_first)
    cache.put("a", True, b"second")
    assert cache.get("a", True) == b"second"


def test_the_coordinator_loads_no_library_for_pixels(tmp_path):
    program = "import sys, aval_continuity.cli.main as cli; cli.main(sys.argv[1:]); print(*sys.modules)"
    arguments = "batch", make_studio(tmp_path / "studio", rings=1), "--out", tmp_path / "out"
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert_whole(tmp_path / "out")
    assert {"msgspec", "av", "cv2", "numba", "numpy"} & set(done.stdout.split()) == {"msgspec"}


def test_a_timeout_is_an_error_row(cli, tmp_path):
    make_studio(tmp_path / "studio", rings=1)
    assert cli("batch", tmp_path / "studio" / "cast", "--out", tmp_path / "out", "--timeout", 0.001).code == 2
    assert "Raise --timeout" in projects(tmp_path / "out")[0]["error"]


def test_a_killed_worker_costs_no_project(serial, studio, tmp_path):
    batch = HeldBatch(studio, tmp_path, "--jobs", 2)
    workers_of(batch.process)[0].send_signal(signal.SIGSEGV)
    batch.finish()
    assert projects(tmp_path) == projects(serial)
    assert_whole(tmp_path)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_batch_leaves_no_worker_and_resumes(cli, serial, studio, tmp_path, how):
    batch = HeldBatch(studio, tmp_path, "--jobs", 1)
    (worker,) = workers_of(batch.process)
    batch.process.send_signal(how)
    code, log = batch.finish()
    wait_for(lambda: has_ended(worker))
    assert how == signal.SIGKILL or (code, "Traceback" in log) == (130, False)
    assert not (tmp_path / "batch.json").exists()
    (tmp_path / "projects" / ".0123456789abcdef.part").write_text("half")
    assert "(cached)" in cli("batch", studio, "--out", tmp_path).err
    assert projects(tmp_path) == projects(serial)
    assert_whole(tmp_path)


def test_shards_are_balanced_by_pixels(tmp_path):
    for name, side in {"large": 2000, **dict.fromkeys("abcd", 900)}.items():
        save(tmp_path / name, document(["a"], size=(side, side)))
    shares = [share_of(find_projects([tmp_path]), number, 2).paths for number in (1, 2)]
    assert [len(share) for share in shares] == [1, 4]


def test_merge_refuses_missing_repeated_and_mismatched_shards(cli, tmp_path):
    for name in "abc":
        save(tmp_path / "studio" / name, {})
    for number in (1, 2, 3):
        cli("batch", tmp_path / "studio", "--out", tmp_path / str(number), "--shard", f"{number}/3")
    save(tmp_path / "studio" / "d", {})
    cli("batch", tmp_path / "studio", "--out", tmp_path / "late", "--shard", "3/3")
    cases = {
        "1 3": "shard 2 of 3 is missing",
        "1 2 2 3": "shard 2 is repeated",
        "1 2 late": "shard 3 does not match",
    }
    for names, words in cases.items():
        done = cli("merge", *(tmp_path / name for name in names.split()), "--out", tmp_path / "out")
        assert (done.code, words in done.err, (tmp_path / "out").exists()) == (2, True, False)


def test_merge_copies_nothing_from_outside_a_shard(cli, tmp_path):
    shard = shutil.copytree(ROOT / "tests" / "stored" / "shard-1", tmp_path / "shard")
    data = json.loads((shard / "batch.json").read_text())
    data["projects"][0]["page"] = "projects/../../secret"
    (shard / "batch.json").write_text(json.dumps(data))
    (tmp_path / "secret").write_text("x")
    assert (cli("merge", shard, "--out", tmp_path / "out").code, (tmp_path / "out").exists()) == (2, False)


def test_a_shard_of_format_1_still_merges(cli, tmp_path):
    """Users keep these folders. If this fails, add a migration; never write the stored shard again."""
    shard = ROOT / "tests" / "stored" / "shard-1"
    assert cli("merge", shard, "--out", tmp_path).code == 2
    assert projects(tmp_path) == projects(shard)
    assert "1 stall" in (tmp_path / "index.html").read_text()
    assert "Motion freezes" in (tmp_path / "summary.md").read_text()
    assert len(github_alerts(tmp_path / "results.sarif")) == 2


@pytest.mark.parametrize("name", ["index.html", "projects/sales.report.json"])
def test_a_folder_with_someone_elses_files_is_refused(cli, tmp_path, name):
    save(tmp_path / "studio", {})
    (theirs := tmp_path / "out" / name).parent.mkdir(parents=True)
    theirs.write_text("mine")
    done = cli("batch", tmp_path / "studio", "--out", tmp_path / "out")
    assert (done.code, "may be someone's own work" in done.err, theirs.read_text()) == (2, True, "mine")


def test_odd_folder_names_stop_nothing(cli, tmp_path):
    for name in ("歩き\u3000<b>", "bell\a"):
        save(tmp_path / "studio" / name, document(["a"]), orbit())
    cli("batch", tmp_path / "studio", "--out", tmp_path / "shard", "--shard", "1/1")
    cli("merge", tmp_path / "shard", "--out", tmp_path / "out")
    found = {row["path"]: "error" in row for row in projects(tmp_path / "out")}
    assert found == {"bell\\x07/motion.json": True, "歩き\u3000<b>/motion.json": False}
    assert "<b>" not in (tmp_path / "out" / "index.html").read_text()


def test_a_failing_gate_names_the_cuts(cli, studio, tmp_path):
    done = cli("batch", studio / "cast" / "ring 0", "--out", tmp_path, "--fail-on", "cut-review")
    assert (done.code, "motion.json — cut-review, 16 cuts to approve" in done.out) == (1, True)
    assert "`facing.walk: nw->n`" in (tmp_path / "summary.md").read_text()
