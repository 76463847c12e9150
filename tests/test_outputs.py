"""The one rule for what a command may write, and what a failed run leaves."""

import errno
import os
import shutil
import signal
import subprocess

import pytest

from aval_continuity import load_project
from aval_continuity.errors import OutputError
from aval_continuity.outputs import new_folder
from tests.support import (
    PROGRAM,
    contents,
    document,
    orbit,
    ring_document,
    save,
    use_video,
    wait_for,
    write_video,
)

REPORTS = ["a.json", "a.html", "a.xml", "a.md", "a.sarif"]
PREVIEWS = ["a.mp4", "a.webm", "a.apng"]
WRITERS = [
    *(("check", name) for name in REPORTS),
    *(("preview . walk_ne", name) for name in PREVIEWS),
    ("expand", "a.json"),
    ("suggest", "a.json"),
]
each_writer = pytest.mark.parametrize(("command", "name"), WRITERS)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save(tmp_path, ring_document(["n", "ne", "e"]), orbit() * 3)


@each_writer
def test_someone_elses_file_needs_force(cli, tmp_path, command, name):
    (theirs := tmp_path / name).write_text(text := "# avl-continuity\n\nMy notes on it.\n")
    done = cli(*command.split(), "-o", name)
    assert (done.code, "--force" in done.err, theirs.read_text()) == (2, True, text)
    assert sorted(path.name for path in tmp_path.iterdir()) == [name, "frames", "motion.json"]
    assert (cli(*command.split(), "-o", name, "--force").code, theirs.read_bytes() != text.encode()) == (
        0,
        True,
    )


@each_writer
def test_an_empty_file_and_an_unchanged_one_need_no_force(cli, tmp_path, command, name):
    (tmp_path / name).touch()
    assert [cli(*command.split(), "-o", name).code for _ in range(2)] == [0, 0]


@each_writer
def test_our_own_output_is_replaced_if_we_can_tell(cli, tmp_path, command, name):
    cli(*command.split(), "-o", name)
    (tmp_path / name).chmod(0o600)
    before = (tmp_path / name).read_bytes()
    save(tmp_path, ring_document(["n", "ne"], cyclic=False, length=12))
    replaced = cli(*command.split(), "-o", name).code == 0
    assert replaced == (command not in ("expand", "suggest")) == ((tmp_path / name).read_bytes() != before)
    assert (tmp_path / name).stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("command", ["check", "preview . walk_ne", "expand", "suggest"])
def test_force_does_not_excuse_a_wrong_extension(cli, tmp_path, command):
    (tmp_path / "run.mov").write_text("footage")
    for name in ("run.mov", "new.mov"):
        done = cli(*command.split(), "-o", name, "--force")
        assert (done.code, "name must end in" in done.err) == (2, True)
    assert ((tmp_path / "run.mov").read_text(), (tmp_path / "new.mov").exists()) == ("footage", False)


@pytest.mark.parametrize("command", ["check", "expand", "suggest"])
def test_force_never_replaces_inputs_or_any_projects_approvals(cli, project, tmp_path, command):
    cli("approve", ".", "--all")
    approvals = (tmp_path / "motion.approvals.json").read_bytes()
    for name in ("other.approvals.json", "backup.json"):
        (tmp_path / name).write_bytes(approvals)
    (tmp_path / "to-frame.json").symlink_to("frames/f0003.png")
    (tmp_path / "to-approvals.json").symlink_to("new.approvals.json")
    os.link(project, tmp_path / "twin.json")
    before = contents(tmp_path)
    for name in [*(path.name for path in tmp_path.glob("*.json")), "new.approvals.json"]:
        assert cli(command, "-o", name, "--force").code == 2, name
    assert contents(tmp_path) == before


def test_a_preview_replaces_no_projects_source(cli, tmp_path):
    other = save(tmp_path / "other", use_video(document(["a"]), "clip.mp4"))
    clip = write_video(other.parent / "clip.mp4", orbit(), "libx264", "yuv420p")
    before = clip.read_bytes()
    assert cli("preview", ".", "walk_ne", "-o", clip).code == 2
    assert cli("preview", other, "a", "-o", clip, "--force").code == 2
    assert clip.read_bytes() == before


def test_only_a_plain_file_is_replaced(cli, tmp_path):
    os.mkfifo(tmp_path / "a.json")
    assert (cli("check", "-o", "a.json", "--force").code, (tmp_path / "a.json").is_fifo()) == (2, True)


@pytest.mark.parametrize(
    ("damaged", "options"),
    [
        ("frames/f0003.png", []),
        ("motion.json", []),
        ("motion.approvals.json", []),
        (None, ["--fail-on", "nonsense"]),
        (None, ["--no-such-option"]),
        (None, ["-o", "a.txt"]),
        (None, ["-o", "motion.json"]),
    ],
)
def test_a_failed_check_leaves_no_report(cli, tmp_path, damaged, options):
    outputs = [word for name in REPORTS for word in ("-o", name)]
    assert cli("check", *outputs).code == 0
    if damaged:
        (tmp_path / damaged).write_text("junk")
    assert (cli("check", ".", *options, *outputs).code, list(tmp_path.glob("a.*"))) == (2, [])


@pytest.mark.parametrize(
    "words",
    [
        ". --basline a.json",
        "--basline a.json",
        ". --basline=./a.json",
        ". -ba.json",
        ". a.json",
        "a.json",
        ". --compiled a.json",
        ". --jobs a.json",
        ". --format --baseline a.json",
        ". --baseline a.json --baseline b.json --bad",
    ],
)
def test_a_mistyped_check_spares_what_may_be_its_baseline(cli, tmp_path, words):
    cli("check", "-o", "a.json", "-o", "a.html", "-o", "b.xml")
    assert cli("check", *words.split(), "-o", "a.json", "--output=a.html", "-ob.xml").code == 2
    assert sorted(path.name for path in tmp_path.glob("[ab].*")) == ["a.html", "a.json"]


def test_a_page_named_after_the_project_is_no_baseline(cli, tmp_path):
    cli("check", "-o", "motion.html")
    assert cli("check", "motion.json", "--bad", "-o", "motion.html").code == 2
    assert not (tmp_path / "motion.html").exists()


@pytest.mark.parametrize(
    "words",
    [
        "batch . --basline old --out old",
        "batch . --basline=old/batch.json --out old",
        "batch . old --out old",
        "batch . old/batch.json --out old",
        "merge --shards old --out old",
        "check . --basline old -o old/projects/motion.report.json",
    ],
)
def test_a_mistyped_command_spares_a_batch_that_may_be_its_input(cli, tmp_path, words):
    (tmp_path / "old" / "projects").mkdir(parents=True)
    (tmp_path / "old" / "batch.json").write_text('{"batchVersion": 1}')
    cli("check", "-o", "old/projects/motion.report.json")
    before = contents(tmp_path)
    assert (cli(*words.split()).code, contents(tmp_path)) == (2, before)


@pytest.mark.parametrize("command", ["check", "check dist", "expand", "suggest"])
@pytest.mark.parametrize("name", ["motion.json", "Build.json"])
def test_no_output_spoils_a_bundle(cli, tmp_path, command, name):
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist" / "h264.avl").touch()
    done = cli(*command.split(), "-o", f"dist/{name}", "--force")
    assert (done.code, "spoil the bundle" in done.err, os.listdir("dist")) == (2, True, ["h264.avl"])  # noqa: PTH208


@pytest.mark.parametrize("page", ["motion.json/a.html", f"new/{'long' * 99}.html"])
def test_loops_writes_no_project_if_its_page_fails(cli, tmp_path, page):
    before = sorted(tmp_path.iterdir())
    assert (cli("loops", "frames", "-o", "new", "--page", page).code, sorted(tmp_path.iterdir())) == (
        2,
        before,
    )


def test_the_page_of_loops_may_lie_in_its_folder(cli, tmp_path):
    assert cli("loops", "frames", "-o", "new", "--page", "new/a.html").code == 0
    assert (tmp_path / "new" / "a.html").is_file() and cli("check", "new").code == 0


def test_a_folder_that_cannot_be_filled_gets_nothing(tmp_path):
    with pytest.raises(OutputError), new_folder(tmp_path / "new") as scratch:
        for name in ("clip.mov", "motion.json"):
            (scratch / name).touch()
        (tmp_path / "new" / "motion.json").mkdir(parents=True)
    assert (contents(tmp_path / "new"), list(tmp_path.glob(".*"))) == ({}, [])


@pytest.mark.parametrize("how", ["remove", "remove from within", "move the folder above"])
def test_watch_says_when_the_project_is_gone_and_takes_it_up_again(tmp_path, how):
    home = save(tmp_path / "art" / "hero", document(["a"]), orbit()).parent
    report, log = tmp_path / "a.xml", tmp_path / "log"
    cwd, name = (home, ".") if "within" in how else (tmp_path, home)
    with log.open("w") as errors:
        command = [*PROGRAM, "check", name, "--watch", "-o", report]
        process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=errors)
    try:
        wait_for(lambda: "Watching" in log.read_text())
        shutil.rmtree(home) if "remove" in how else home.parent.rename(tmp_path / "away")
        wait_for(lambda: "hero is gone" in log.read_text())
        assert not report.exists()
        shutil.copytree(save(tmp_path / "next", document(["a"]), orbit()).parent, home)
        assert wait_for(report.exists)
    finally:
        process.send_signal(signal.SIGINT)
    assert process.wait() == 130


def test_a_failed_check_removes_nothing_of_anyone_elses(cli, project, tmp_path):
    (tmp_path / "a.xml").write_text("<testsuites/>")
    project.write_text("{")
    assert (cli("check", "-o", "a.xml", "--force").code, (tmp_path / "a.xml").exists()) == (2, True)


def test_watch_withdraws_its_report_while_the_project_is_broken(project, tmp_path):
    process = subprocess.Popen([*PROGRAM, "check", "--watch", "-o", "a.xml"], stdout=subprocess.DEVNULL)
    try:
        wait_for((report := tmp_path / "a.xml").exists)
        (frame := tmp_path / "frames" / "f0003.png").rename(tmp_path / "away")
        assert wait_for(lambda: not report.exists())
        (tmp_path / "away").rename(frame)
        assert wait_for(report.exists)
    finally:
        process.send_signal(signal.SIGINT)
        process.wait()


def test_a_missing_frame_of_a_million_is_reported_without_naming_the_rest(cli, tmp_path):
    cli("check", "-o", "a.html")
    save(tmp_path, document(["a"], spare=999_992))
    done = cli("check", "-o", "a.html")
    assert (done.code, "f0024.png: not found" in done.err) == (2, True)
    assert sum(path.suffix == ".png" for path in load_project(tmp_path).input_files()) == 24


def test_a_fix_whose_page_fails_leaves_nothing(tmp_path, cli, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("aval_continuity.cli.fix.render_fix_page", full)
    path = save(tmp_path / "in", document(["a"], 13), [*orbit(12), orbit(12)[0]])
    before = set(tmp_path.iterdir())
    assert cli("fix", path, "-o", tmp_path / "out").code == 2
    assert set(tmp_path.iterdir()) == before
