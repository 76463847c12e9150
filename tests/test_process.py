"""The real process in unkind surroundings."""

import json
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support import FIXTURE, PROGRAM, orbit, ring_document, save, wait_for, write_png


def test_a_reader_that_has_gone_is_no_error():
    process = subprocess.Popen([*PROGRAM, "check", FIXTURE], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("command", [["check", "-o", "a.html"], ["preview", "walk_e", "-o", "a.apng"]])
def test_no_room_to_write_keeps_the_old_file_and_leaves_no_other(tmp_path, command):
    (old := tmp_path / command[-1]).write_text("old")
    done = subprocess.run(
        [*PROGRAM, command[0], FIXTURE, *command[1:], "--force"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)),
    )
    assert (done.returncode, done.stdout, "cannot write it" in done.stderr) == (2, "", True)
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_nothing(tmp_path, how):
    command = [*PROGRAM, "preview", FIXTURE, "walk_e@5000", "-o", tmp_path / "a.apng"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    wait_for(lambda: list(tmp_path.iterdir()))
    process.send_signal(how)
    assert (process.stderr.read().strip(), process.wait(), list(tmp_path.iterdir())) == ("", 130, [])


@pytest.mark.parametrize(
    ("module", "how"),
    [
        ("click", "stop()"),
        ("msgspec", "stop()"),
        ("aval_continuity.errors", "stop()"),
        ("numpy", "fail_otherwise()"),
        ("av", "Finalized()"),
        ("av", "swallow()"),
    ],
)
def test_an_interruption_during_an_import_is_quiet(module, how):
    program = f"""
import signal, sys
def stop(*_):
    signal.raise_signal(signal.SIGINT)
def fail_otherwise():
    try:
        stop()
    except KeyboardInterrupt:
        raise ImportError from None
def swallow():
    try:
        stop()
    except KeyboardInterrupt:
        pass
class Finalized:
    __del__ = stop
class Finder:
    def find_spec(name, *_):
        if name == {module!r}:
            {how}
sys.meta_path.insert(0, Finder)
from aval_continuity.cli.main import run
run()
"""
    done = subprocess.run([sys.executable, "-c", program, "check", FIXTURE], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.strip()) == (130, "", "")


def test_watch_follows_the_project_its_media_and_its_approvals(cli, tmp_path):
    path, report = save(tmp_path / "art", ring_document(), orbit() * 8), tmp_path / "report.json"
    command = [*PROGRAM, "check", path, "--watch", "-o", report]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)

    def becomes(status, count):
        def matches():
            with suppress(FileNotFoundError):
                return json.loads(report.read_text())["summary"][status] == count

        return wait_for(matches)

    try:
        assert becomes("cut-review", 16)
        cli("approve", path, "--all")
        assert becomes("approved", 16)
        write_png(path.parent / "frames" / "f0007.png", orbit(colour=(0, 90, 200))[7])
        assert becomes("approved", 14)
        path.write_text("{")
        wait_for(lambda: "not valid JSON" in process.stderr.readline())
        save(path.parent, ring_document(cyclic=False))
        assert becomes("approved", 13)
        path.parent.rename(tmp_path / "old")
        save(path.parent, ring_document(), orbit() * 8)
        assert becomes("cut-review", 16)
        (frames := path.parent / "frames").rename(path.parent / "v1")
        frames.symlink_to("v1")
        cli("approve", path, "--all")
        assert becomes("approved", 16)
        shutil.copytree(frames, path.parent / "v2")
        write_png(path.parent / "v2" / "f0007.png", orbit(colour=(0, 90, 200))[7])
        (tmp_path / "link").symlink_to("v2")
        (tmp_path / "link").replace(frames)
        assert becomes("approved", 14)
        write_png(frames / "f0007.png", orbit()[7])
        assert becomes("approved", 16)
    finally:
        process.send_signal(signal.SIGINT)
    assert process.wait(timeout=30) == 130
