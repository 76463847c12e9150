"""A small studio's projects, and ways to look at a batch."""

import json
import subprocess
from xml.etree import ElementTree

import psutil

from tests.support import PROGRAM, document, orbit, ring_document, save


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


def start_batch(*arguments):
    command = [*PROGRAM, "batch", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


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
