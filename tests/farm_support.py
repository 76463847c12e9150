"""A small studio's projects, and ways to look at a batch."""

import json
import os
import select
import subprocess
from contextlib import suppress
from xml.etree import ElementTree

import psutil

from tests.support import PROGRAM, document, orbit, ring_document, save, wait_for


def make_studio(folder, rings=3):
    """Distinct sound rings, one loop that stalls, and two projects that cannot be checked."""
    for number in range(rings):
        save(folder / "cast" / f"ring {number}", ring_document(), orbit(colour=(200, 5 * number, 0)) * 8)
    save(folder / "stalls", document(["a"], 9), [*orbit(), orbit()[0]])
    save(folder / "no media", document(["a"]))
    save(folder / "typo", {"projectVersion": "1.0"})
    return folder


def projects(out):
    return json.loads((out / "batch.json").read_text())["projects"]


class HeldBatch:
    """A batch that has its first result, and cannot end before `finish`: its log is a pipe that is full."""

    def __init__(self, studio, out, *options):
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        with suppress(BlockingIOError):
            while True:
                os.write(writer, b" " * select.PIPE_BUF)
        os.set_blocking(writer, True)
        command = [*PROGRAM, "batch", studio, "--out", out, *map(str, options)]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=writer)
        self._log = os.fdopen(reader)
        os.close(writer)
        wait_for(lambda: self.process.poll() is not None or any(out.glob("projects/**/*.report.sarif")))

    def finish(self):
        """Its exit code and its log, which ends only once its workers have gone too."""
        with self._log:
            log = self._log.read().strip()
        return self.process.wait(), log


def assert_whole(out):
    """Every file parses, and there is none that the batch does not list."""
    listed = {row[key] for row in projects(out) for key in ("report", "page", "sarif") if key in row}
    listed |= {"batch.json", "junit.xml", "summary.md", "results.sarif", "index.html", "projects/README.txt"}
    assert {path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()} == listed
    for name in listed:
        text = (out / name).read_text()
        if name.endswith((".json", ".sarif")):
            assert json.loads(text)
        assert not name.endswith(".html") or text.rstrip().endswith("</html>")
    assert len(ElementTree.parse(out / "junit.xml").getroot()) == len(projects(out))


def workers_of(process):
    try:
        return [
            child
            for child in psutil.Process(process.pid).children()
            if "spawn_main" in " ".join(child.cmdline())
        ]
    except psutil.NoSuchProcess:
        return []


def has_ended(process):
    """A process of several threads looks like a zombie as soon as its first has ended."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1
    except psutil.NoSuchProcess:
        return True
