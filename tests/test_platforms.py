"""What Windows and macOS do differently, as far as another system can stand in for them."""

import ntpath
import os
import subprocess
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import click
import pytest

import aval_continuity
from aval_continuity import files
from aval_continuity.cli import commands, shared
from aval_continuity.errors import UsageError
from aval_continuity.farm.discovery import find_projects
from aval_continuity.mending.sequences import save_sequence
from aval_continuity.outputs import new_folder
from aval_continuity.report import shell
from aval_continuity.report.formats import BY_SUFFIX
from tests.support import PROGRAM, document, orbit, ring_document, save


@pytest.mark.parametrize("suffix", BY_SUFFIX)
def test_redirected_output_is_what_a_file_would_hold(tmp_path, suffix):
    path = save(tmp_path / "héros-犬", ring_document(["n", "ne", "e"], spare=1), [*orbit() * 3, orbit()[0]])
    (path.parent / "frames" / "f0024.png").unlink()
    (path.parent / "frames" / "f0024.png").symlink_to("f0000.png")
    path.write_text(path.read_text().replace('"auto"', '"犬"'), "utf-8")
    command = [*PROGRAM, "check", path, "--format", BY_SUFFIX[suffix], "-o", tmp_path / f"a{suffix}"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.stdout == (tmp_path / f"a{suffix}").read_bytes()
    assert suffix == ".sarif" or "犬" in done.stdout.decode()


def test_on_windows_only_paths_are_expanded(tmp_path, monkeypatch):
    for name in ("a[1]", "a[2]"):
        save(tmp_path / name, document(["a"]))
    (tmp_path / "other.json").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(shared, "_SHELL_EXPANDS", False)
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr("sys.argv", ["avl-continuity", "batch", "a[?]", "--glob", "*.json", "--out", "~/out"])
    given = {}
    monkeypatch.setattr("aval_continuity.cli.batch.batch.callback", given.update)
    commands.dispatch(None)
    assert (given["places"], given["patterns"]) == ((Path("a[1]"), Path("a[2]")), ("*.json",))
    assert given["out"] == tmp_path / "out"


@pytest.mark.parametrize(
    ("text", "word"),
    [
        (r"C:\art\hero", r"C:\art\hero"),
        (r"Ann's art\a&b", r'''"Ann's art\a&b"'''),
        ("my art\\", '"my art\\\\"'),
        ("$(x)'s", "'$(x)''s'"),
        ("%PATH%", "'%PATH%'"),
    ],
)
def test_a_word_is_quoted_for_windows(monkeypatch, text, word):
    monkeypatch.setattr(shell, "_ON_WINDOWS", True)
    assert shell.shell_word(text) == word


def test_paths_on_two_drives_get_a_clear_error(monkeypatch):
    monkeypatch.setattr(files, "os", SimpleNamespace(path=ntpath))
    with pytest.raises(UsageError, match="on C: and D:"):
        files.common_folder([PureWindowsPath("D:/art"), PureWindowsPath("C:/art")])


def test_files_without_numbers_are_told_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "stat", lambda *_, **__: SimpleNamespace(st_dev=1, st_ino=0))
    first, second, again = (files.identity(tmp_path / name) for name in ("a", "b", "x/../a"))
    assert first == again != second


def test_a_new_folder_is_made_with_ordinary_permissions_and_may_have_been_looked_at(tmp_path):
    (target := tmp_path / "new").mkdir()
    (target / ".DS_Store").touch()
    with new_folder(target) as scratch:
        assert scratch.stat().st_mode == target.stat().st_mode
        (scratch / "motion.json").touch()
    assert sorted(path.name for path in target.iterdir()) == [".DS_Store", "motion.json"]


def test_a_batch_passes_over_the_files_that_macos_adds(tmp_path):
    save(tmp_path, document(["a"]))
    (tmp_path / "._motion.json").write_bytes(b"\0\5\x16\7\0\2\0\0Mac OS X")
    assert find_projects([tmp_path], ["*.json"]).paths == ["motion.json"]


@pytest.mark.parametrize(
    ("unit", "folder"), [("aux.body", "new-aux.body"), ("end.", "end"), ("cone", "cone")]
)
def test_mended_frames_go_in_a_folder_that_windows_allows(tmp_path, unit, folder):
    project = aval_continuity.load_project(save(tmp_path, document(["a"])))
    assert save_sequence(project, unit, 8, orbit()).directory == f"fixed/{folder}"


def test_every_public_name_can_be_imported():
    assert all(getattr(aval_continuity, name) for name in aval_continuity.__all__)
    assert not hasattr(aval_continuity, "chek")
