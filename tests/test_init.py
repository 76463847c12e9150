"""`init`, from the files to a checked project."""

import json
import shlex
import zlib
from fractions import Fraction

import numpy as np
import pytest
from msgspec.structs import replace

from aval_continuity import ContinuityError, MediaError, Player, UsageError, check, init, load_project
from aval_continuity.media.png import write_png
from aval_continuity.project.expansion import expand
from aval_continuity.report.init_text import render_new_project
from tests import deliveries as made
from tests.deliveries import blocks, played, visible
from tests.support import FACINGS, orbit, read_png

FOUR = ["n", "e", "s", "w"]
ART = blocks()


def clips(suffix):
    def write(folder):
        for name, frames in zip(["up", "right", "down", "left"], ART, strict=True):
            made.write_clip(folder / f"walk_{name}{suffix}", frames)
        return folder

    return write


def strips(folder):
    for name, row in zip(FOUR, ART, strict=True):
        made.write_sheet(folder / f"walk-{name}.png", row[None])
    return folder


def takes(folder):
    for number, (name, frames) in enumerate(zip(FOUR, ART, strict=True)):
        made.write_clip(folder / f"walk/{name}/take{3 * number}.mov", frames)
    return folder


def with_strays(folder):
    made.write_frames(folder / "walk", ART, ["North", "east", "SOUTH", "West"], "{name}/Img{number}.PNG", 9)
    for name in (".DS_Store", "North/Thumbs.db", "North/._Img9.PNG", "east/notes.txt", "info.json"):
        (folder / "walk" / name).write_text("stray")
    write_png(folder / "walk/West/preview.png", ART[0, 0, :5])
    return folder


FORMS = {
    "folders": with_strays,
    "one folder": lambda f: made.write_frames(f, ART, [0, 90, 180, 270], "walk_{number:04d}_{name:03d}.png"),
    "facing twice": lambda f: made.write_frames(f, ART, FOUR, "{name}/walk_{name}_{number}.png", 1),
    "strips": strips,
    "takes": takes,
    "aseprite": lambda f: made.write_aseprite(f / "walk.json", ART, FOUR).with_suffix(".png"),
    "texturepacker": lambda f: made.write_texturepacker(f / "a.json", ART, [f"walk/{n}" for n in FOUR]),
    **{suffix: clips(suffix) for suffix in (".gif", ".apng", ".png", ".mov")},
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_ring(form, tmp_path):
    result = init(FORMS[form](tmp_path / "art"), tmp_path / "out")
    project, frames = load_project(result.path), played(result.path)
    assert [(ring.states, ring.cyclic) for ring in project.rings] == [
        (tuple(f"walk_{f}" for f in FOUR), True)
    ]
    assert np.array_equal(visible(list(frames.values())), ART)
    assert {unit.ports["default"] for unit in project.units.values()} == {(2,)}
    assert expand(project).notes == ()


def test_webm_keeps_its_alpha(tmp_path):
    frames = played(init(clips(".webm")(tmp_path / "art"), tmp_path / "out").path)
    assert np.array_equal(np.array(list(frames.values()))[..., 3], ART[..., 3])


def test_png_frames_of_one_format_are_copied_as_they_are(tmp_path):
    made.write_frames(tmp_path / "b", ART, FOUR, "walk_{name}{number}.png")
    with (original := tmp_path / "b/walk_e1.png").open("ab") as file:
        file.write(b"more than pixels")
    init(tmp_path / "b", tmp_path / "frames")
    assert (tmp_path / "frames/frames/walk_e/frame-0001.png").read_bytes() == original.read_bytes()


def test_a_deep_sheet_keeps_its_depth(tmp_path):
    deep = ART.astype(np.uint16) * 256
    init(made.write_sheet(tmp_path / "walk.png", deep), tmp_path / "out", facings=FOUR)
    assert np.array_equal(read_png(tmp_path / "out/frames/walk_s/frame-0002.png"), deep[2, 2])


def test_uneven_delays_become_held_frames(tmp_path):
    for name, frames in zip(FOUR, ART, strict=True):
        made.write_clip(tmp_path / f"art/{name}.gif", frames, ticks=[1, 3, 2])
    result = init(tmp_path / "art", tmp_path / "out")
    assert result.frame_rate == 10
    assert np.array_equal(visible(played(result.path)["art_e"]), ART[1, [0, 1, 1, 1, 2, 2]])


def test_clips_at_two_rates_keep_their_speeds(tmp_path):
    slow, fast = (
        made.write_clip(tmp_path / f"{n}.mov", ART[0], rate) for n, rate in (("idle", 12), ("run", 24))
    )
    result = init([slow, fast], tmp_path / "out")
    assert (result.frame_rate, [state.range for state in result.states]) == (24, [(0, 6), (0, 3)])


def test_one_clip_is_cut_where_it_loops(tmp_path):
    clip = made.write_clip(tmp_path / "spin.apng", (orbit(12) * 2)[:17], rate=30)
    result = init(clip, tmp_path / "out")
    ((start, end),) = [state.range for state in result.states]
    assert (end - start, result.frame_rate, result.report.summary.review) == (12, Fraction(30), 0)


def test_a_clip_that_never_closes_is_not_said_to_loop(tmp_path):
    result = init(made.write_clip(tmp_path / "arc.apng", orbit(48)[:20]), tmp_path / "out")
    assert result.report.summary.review
    assert any("has no cycle" in note for note in result.notes)


@pytest.mark.parametrize(
    ("actions", "facings", "edges", "compiles"),
    [(3, FOUR, 24, True), (2, FACINGS, 16, True), (3, FACINGS, 16, True), (5, FACINGS, 96, False)],
)
def test_actions_are_joined_as_far_as_the_limits_allow(actions, facings, edges, compiles, tmp_path):
    names = ["walk", "run", "idle", "hit", "jump"][:actions]
    for name in names:
        made.write_sheet(tmp_path / "art" / name / "sheet.png", blocks(len(facings), 2))
    result = init(tmp_path / "art", tmp_path / "out", facings=facings)
    project = load_project(result.path)
    joins = [
        (edge.source.id.split("_"), edge.target.id.split("_")) for edge in project.edges if not edge.ring
    ]
    assert (len(project.rings), len(joins)) == (actions, edges)
    assert all(a[1] == b[1] and (b, a) in joins for a, b in joins)
    assert {a[0] for a, _ in joins} == set(names)
    assert Player(project, initial_state="walk_s").send("run") is not None
    assert any("expand will refuse" in note for note in result.notes) != compiles
    if compiles:
        assert len(json.loads(expand(project).content)["edges"]) <= 64


def test_the_command_says_what_it_understood(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sheet = made.write_sheet(tmp_path / "Big Hero.png", ART)
    outcome = cli("init", sheet.name, "-o", "my game", "--facings", "Down,left,up,RIGHT", "--fps", "29.97")
    assert outcome.code == 0
    assert "  big_hero_n  3 frames  Big Hero.png row 3\n" in outcome.out
    assert load_project("my game").frame_rate == Fraction(30000, 1001)
    headline, following = outcome.out.split("\n\n")[-2].splitlines()[:2]
    assert shlex.split(following)[:4] == ["Next:", "avl-continuity", "check", "my game"]
    assert cli("check", "my game").out.startswith(headline)


def test_the_projects_own_notes_are_printed(tmp_path):
    result = init(strips(tmp_path / "art"), tmp_path / "out")
    noted = replace(result, report=replace(result.report, notes=("avl compile will refuse it",)))
    assert "avl compile will refuse it" in render_new_project(noted)


def test_the_contact_sheet_has_each_facing_in_order(tmp_path):
    result = init(made.write_sheet(tmp_path / "walk.png", ART), tmp_path / "out", facings="s,w,n,e")
    sheet = read_png(result.contact_sheet)
    tops = [np.nonzero((sheet == frames[0, 10, 10]).all(axis=2))[0].min() for frames in ART]
    assert np.argsort(tops).tolist() == [2, 3, 0, 1]
    assert result.report == check(result.path)


def gap(folder):
    made.write_frames(folder, ART, FOUR, "{name}/{number}.png")
    (folder / "e/1.png").unlink()
    return folder


def unequal(folder):
    made.write_frames(folder, ART, FOUR, "{name}/{number}.png")
    return made.write_frames(folder, ART[:1, :, 2:], ["s"], "{name}/{number}.png")


def damaged(folder):
    made.write_frames(folder, ART, FOUR, "{name}/{number}.png")
    (folder / "w/2.png").write_bytes((folder / "w/2.png").read_bytes()[:-30])
    return folder


@pytest.mark.parametrize(
    ("art", "options", "message"),
    [
        (gap, {}, r"e: frame 1 is missing, between 0\.png and 2\.png"),
        (unequal, {}, "is 16×18, but .* is 16×20"),
        (damaged, {}, r"art.w.2\.png: this file is cut short"),
        (
            lambda f: made.write_frames(f, ART[:3], "new", "{name}/{number}.png"),
            {},
            "lacks the facing s.*--facings",
        ),
        (lambda f: made.write_frames(f, ART[:3], "abc", "{name}/{number}.png"), {}, "--facings"),
        (strips, {"facings": "n,e,s"}, "--facings has 3, but there are 4"),
        (strips, {"facings": "n,e,s,x"}, "'x' is not a facing"),
        (strips, {"facings": "n,e,s,up"}, "n more than once"),
        (strips, {"fps": "120"}, "--fps"),
        (strips, {"fps": "nan"}, "--fps"),
        (strips, {"cell": "9000x4"}, "limit of 8192"),
        (strips, {"only": "swim"}, "no loop has swim"),
        (lambda f: f, {}, "not found"),
        (lambda f: f.parent, {}, "there is no art"),
    ],
)
def test_an_error_names_its_cause_and_leaves_nothing(art, options, message, tmp_path):
    given = art(tmp_path / "art")
    before = set(tmp_path.rglob("*"))
    with pytest.raises(ContinuityError, match=message):
        init(given, tmp_path / "deep/out", **options)
    assert set(tmp_path.rglob("*")) == before


def test_a_folder_in_use_is_refused(tmp_path):
    with pytest.raises(UsageError, match="not an empty folder"):
        init(strips(tmp_path), tmp_path)


def test_an_earlier_project_is_not_taken_for_art(tmp_path):
    first = init(strips(tmp_path), tmp_path / "first")
    assert init(tmp_path, tmp_path / "second").states == first.states


def test_a_huge_sheet_is_refused_by_its_header(tmp_path):
    content = bytearray(made.write_sheet(sheet := tmp_path / "walk.png", ART).read_bytes())
    content[16:24] = (14000).to_bytes(4) * 2
    content[29:33] = zlib.crc32(content[12:29]).to_bytes(4)
    sheet.write_bytes(content)
    with pytest.raises(MediaError, match="14000×14000 is over the limit"):
        init(sheet, tmp_path / "out")
