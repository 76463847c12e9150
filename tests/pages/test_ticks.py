"""Ticks, and the command that approves them."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from aval_continuity import check
from aval_continuity.report import shell
from tests.pages.support import HOSTILE, STILL, make_page, open_seam, press, reload, settle
from tests.support import FIXTURE, HARD_CUT, orbit, read_png, ring_document, save, write_png


def ticked(page):
    """The seams whose boxes are ticked, which must be those in the command."""
    links = page.locator("#seams li:has(:checked) a").evaluate_all(
        "all => all.map(link => link.hash.slice(1))"
    )
    words = shlex.split(page.input_value("#command"))[3:]
    assert sorted(links) == sorted(word.partition("=")[0] for word in words if not word.startswith("--"))
    return sorted(links)


def test_ticks_do_not_move_to_other_seams_when_the_page_is_remade(visit, cli, tmp_path):
    path = save(tmp_path, ring_document(), orbit() * 8)
    page = visit(make_page(path, tmp_path))
    for box in page.locator("#seams input").all()[:4]:
        box.click()
    page.fill("#note", "seen")
    assert len(ticked(page)) == 4
    command = shlex.split(page.input_value("#command"))
    page.goto("about:blank")
    assert cli(*command[1:]).code == 0
    make_page(path, tmp_path)
    page.go_back()
    settle(page)
    expect(page.locator("#filters")).to_contain_text("approved 4")
    assert (ticked(page), page.input_value("#note")) == ([], "")
    expect(page.locator("#approval")).to_be_hidden()


def test_a_tick_lasts_as_long_as_its_pixels(visit, tmp_path):
    frames = orbit() * 8
    page = visit(make_page(save(tmp_path, ring_document(), frames), tmp_path))
    press(page, "aaa")
    page.fill("#note", "it's fine")
    before = ticked(page)
    reload(page)
    assert (len(before), ticked(page), page.input_value("#note")) == (3, before, "it's fine")
    frames[16] = frames[16].copy()  # walk_e's first
    frames[16][16, 20, 0] -= 1
    make_page(save(tmp_path, ring_document(), frames), tmp_path)
    reload(page)
    assert set(before) - set(ticked(page)) == {"facing.walk.ne.e:departure@7"}


def test_storage_is_left_alone_until_the_browser_has_answered(visit, fixture_page):
    """Asked any sooner, Chromium now and then gives a storage that is empty and keeps nothing."""
    page = visit(fixture_page)
    press(page, "x")
    page.add_init_script(
        """const real = Object.getOwnPropertyDescriptor(window, "localStorage").get;
        window.asked = 0;
        Object.defineProperty(window, "localStorage", { get: () => (asked++, real.call(window)) });
        const listen = addEventListener;
        window.addEventListener = (type, ...rest) => ((asked += type === "storage"), listen(type, ...rest));
        navigator.permissions.query = () => new Promise((resolve) => (window.answer = resolve));"""
    )
    page.reload()
    expect(page.locator("#seam-title")).not_to_be_empty()
    for key in "jx":
        page.keyboard.press(key)
    assert page.evaluate("asked") == 0
    page.evaluate("answer()")
    expect(page.locator("#ticked")).to_have_text("2 seams ticked")


def test_clear_has_an_undo_and_the_bar_warns_of_findings(visit, fixture_page):
    page = visit(fixture_page)
    press(page, "jjx")
    expect(page.locator("#warning")).to_be_empty()
    expect(page.locator("#where")).to_contain_text("Run it in")
    press(page, "kx")
    expect(page.locator("#warning")).to_contain_text("accepts a finding (phase")
    page.fill("#note", "seen")
    command = page.input_value("#command")
    page.click("#untick")
    assert ticked(page) == []
    page.click("#undo")
    assert (len(ticked(page)), page.input_value("#command")) == (2, command)


def test_a_held_key_ticks_once_and_a_preview_cannot_be_ticked(visit, fixture_page):
    page = visit(fixture_page)
    for _ in range(6):
        page.keyboard.down("a")
    page.keyboard.up("a")
    assert ticked(page) == ["facing.walk.nw.n:departure@8"]
    press(page, "fxa")
    assert ticked(page) == ["facing.walk.nw.n:departure@8"]


def test_two_tabs_share_ticks_and_a_browser_that_keeps_none_says_so(visit, fixture_page):
    page = visit(fixture_page)
    other = page.context.new_page()
    other.add_init_script("Storage.prototype.setItem = () => { throw new Error('refused') }")
    other.goto(fixture_page.as_uri())
    settle(other)
    press(page, "jjx")
    expect(other.locator("#ticked")).to_have_text("1 seam ticked")
    press(other, "jjjx")
    expect(other.locator("#ticked")).to_have_text("2 seams ticked")
    expect(other.locator("#warning")).to_contain_text("will not keep ticks")


def test_on_windows_the_command_is_quoted_for_its_shells(visit, tmp_path, monkeypatch):
    save(tmp_path / "my art", ring_document(["a", "b"], cyclic=False), orbit() * 2)
    monkeypatch.chdir(tmp_path)
    page = visit(make_page("my art", tmp_path))
    page.add_init_script("Object.defineProperty(navigator, 'platform', {value: 'Win32'})")
    reload(page)
    press(page, "jx")
    monkeypatch.setattr(shell, "_ON_WINDOWS", True)
    for note in "fine", "Ann's & Bo's", "in C:\\", 'say "$(hi)", it\'s \u2019', "%PATH%":
        page.fill("#note", note)
        command, quoted = page.input_value("#command"), shell.shell_word(note)
        assert command.startswith('avl-continuity approve "my art/motion.json" ')
        assert command.endswith(f" --note={quoted}")
        assert ("PowerShell" in page.inner_text("#warning")) == quoted.startswith("'")


def test_the_copied_command_approves_what_was_ticked_and_unchanged(visit, tmp_path, monkeypatch):
    folder = shutil.copytree(FIXTURE, tmp_path / HOSTILE)
    monkeypatch.chdir(tmp_path)
    page = visit(make_page(HOSTILE, tmp_path))
    expect(page.locator("header code")).to_have_text(f"{HOSTILE}/motion.json")
    press(page, "jjaxjx")
    expect(page.locator("#where")).to_contain_text(f"the one that holds {HOSTILE}.")
    page.fill("#note", f"-{HOSTILE}")
    press(page, ["Enter", "c"])
    command = page.evaluate("navigator.clipboard.readText()")
    frame = read_png(path := folder / "frames" / "frame-0023.png")
    frame[120, 96] = (1, 2, 3, 255)
    write_png(path, frame)

    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, shell=True, env={**os.environ, "PATH": path}, capture_output=True, text=True
    )
    approved = {seam.id: seam.approval.note for seam in check(folder).seams if seam.status == "approved"}
    assert approved == {f"facing.walk.n.{to}:departure@11": f"-{HOSTILE}" for to in ("ne", "nw")}
    assert (done.returncode, "facing.walk.ne.e:departure@11 is not approved" in done.stderr) == (2, True)
    assert not (tmp_path / "pwned").exists()
    page = visit(make_page(HOSTILE, tmp_path), "#facing.walk.n.ne:departure@11")
    expect(page.locator("#findings")).to_contain_text(HOSTILE)


def test_a_note_stays_with_its_project_and_with_its_own_ticks(visit, cli, tmp_path, monkeypatch):
    pages = []
    for name in "first", "twin":
        save(tmp_path / name, ring_document(["a", "b"], cyclic=False), orbit() * 2)
        monkeypatch.chdir(tmp_path / name)
        pages.append(make_page(".", tmp_path / name))
    page = visit(pages[0])
    press(page, "x")
    page.fill("#note", "of the first project")
    page.goto(pages[1].as_uri())
    settle(page)
    for keys, note in ("x", "one"), ("jx", "two"):
        press(page, keys)
        assert "first project" not in page.input_value("#command")
        page.fill("#note", note)
        press(page, ["Enter"])
        assert cli(*shlex.split(page.input_value("#command"))[1:]).code == 0
    assert [seam.approval.note for seam in check(".").seams if seam.cut] == ["one", "two"]


def test_only_what_is_on_show_can_be_ticked(visit, fixture_page):
    page = visit(fixture_page, **STILL)
    first, title = ["facing.walk.nw.n:departure@8"], page.locator("#seam-title")
    for box in page.locator("#seam-tick input"), page.locator("#seams input").first:
        box.click()
        press(page, ["j", "Space", "k"])
        assert ticked(page) == first
        press(page, "x")
    press(page, "f")
    assert page.locator("input[type=checkbox]:enabled").count() == 0
    expect(page.locator("#objection")).to_contain_text("Now")
    page.get_by_role("button", name="cut-review 13").click()
    expect(title).to_have_text("facing.walk: n->ne")
    page.locator("#seams input:visible").last.click()
    expect(page.locator("#facts a")).to_have_text(ticked(page))
    page.fill("#search", "no-such")
    press(page, ["Enter", "x", "a"])
    assert (len(ticked(page)), page.is_visible("#seam")) == (1, False)


def test_a_hard_cut_opens_and_is_ticked_at_its_worst_exit(visit, tmp_path):
    doc = ring_document(["a", "b"], cyclic=False, turn={"mode": "cut", "start": HARD_CUT})
    page = visit(make_page(save(tmp_path, doc, orbit() * 2), tmp_path), **STILL)
    page.get_by_label("Best exit").check()
    press(page, "x")
    assert ticked(page) == []
    open_seam(page, "facing.walk.b.a:cut")
    expect(page.get_by_label("Worst exit")).to_be_checked()
