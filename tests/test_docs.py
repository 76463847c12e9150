"""The docs' examples work as written."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from aval_continuity.report.names import meanings
from docs import make_codes
from tests.support import FIXTURE, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize(
    ("page", "art", "ending"),
    [
        ("docs/tutorial.md", "walk.png", b"Approved 16 seams"),
        ("docs/hover-tutorial.md", "hover", b"0 review"),
    ],
)
def test_the_tutorials(page, art, ending, tmp_path):
    (tmp_path / "fixtures").mkdir()
    (tmp_path / "fixtures" / art).symlink_to(ROOT / "fixtures" / art)
    script = "".join(blocks(page, "sh")).replace(". .venv/bin/activate", "")
    # AVAL's compiler needs Node, so our own writer stands in for `npx COMPILER compile PROJECT --out FOLDER`.
    writer = (
        "import sys, pathlib, tests.avl_writer as w; w.compile_bundle(sys.argv[3], pathlib.Path(sys.argv[5]))"
    )
    script = f"npx() {{ PYTHONPATH={shlex.quote(str(ROOT))} python -c '{writer}' \"$@\"; }}\n{script}"
    environment = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "BROWSER": "true",
    }
    done = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=os.environ | environment, capture_output=True
    )
    assert (done.returncode, ending in done.stdout) == (0, True), done.stderr
    for quoted in blocks(page, "text"):
        assert quoted in done.stdout.decode()


def test_quoted_output_is_real(cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert cli("check", FIXTURE).out.startswith(blocks("README.md", "text")[0])
    command, expected = blocks("docs/turns.md", "console")[0].split("\n", 1)
    assert cli(*command.split()[2:]).out == expected


def test_the_meanings_of_codes_are_the_registrys():
    page = make_codes.PAGE.read_text()
    assert make_codes.with_codes(page.replace("Motion freezes. |", "Stale. |")) == page
    assert list(meanings().items()) == list(make_codes.registered().items())


def test_the_python_examples(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec("".join(blocks("docs/python.md", "python")), {})
    assert "facing.walk.se.e:departure@11" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_ci_recipes_are_whole():
    github, gitlab = (yaml.load(block, yaml.BaseLoader) for block in blocks("docs/farms.md", "yaml"))
    steps = {
        step["uses"].partition("@")[0]: step for step in github["jobs"]["seams"]["steps"] if "uses" in step
    }
    assert ("push" in github["on"], steps["actions/cache/save"]["if"]) == (True, "always()")
    assert steps["actions/cache/save"]["with"]["path"] == steps["actions/cache/restore"]["with"]["path"]
    assert gitlab["variables"]["GIT_SUBMODULE_STRATEGY"] == "recursive"
