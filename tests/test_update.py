"""`update`: the next render."""

import json
import shutil
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from aval_continuity import MediaError, OutputError, UsageError, check, fix, init, load_project, update
from aval_continuity.art.record import carry_record
from aval_continuity.mending.sequences import save_sequence
from aval_continuity.project.editing import with_portals, with_ranges, with_sources
from aval_continuity.project.schema import PngSource
from aval_continuity.project.starter import loops_document, project_text
from tests import deliveries as made
from tests.deliveries import blocks, played, visible, write_clip
from tests.support import SIZE, contents, document, orbit, read_png, save, use_video, write_png, write_video
from tests.switches import dial, parts, portals, visits, write_clips, write_take
from tests.test_hover import EVENTS, ROUND_TRIP, compiles_as_it_is

FOUR = ["n", "e", "s", "w"]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("update")
    init(write_clips(folder / "art"), folder / "site")
    return folder


@pytest.fixture
def site(first, tmp_path):
    """A hover beside its art, both moved from where they were made."""
    return shutil.copytree(first, tmp_path / "work") / "site"


def edit(path, change):
    path.write_bytes(change(load_project(path)).content)


def test_art_that_has_not_changed_changes_nothing(site, cli):
    before = {path: content for path, content in contents(site).items() if path.name != "motion.art.json"}
    outcome = cli("update", site)
    assert (outcome.code, outcome.out.splitlines()[0]) == (0, "No art has changed")
    assert contents(site).items() >= before.items()
    assert not (site / "previous").exists()


def test_longer_clips_are_followed_and_edits_are_kept(site, cli, monkeypatch):
    text = (site / "motion.json").read_text().replace('"crf": 20', '"crf":   31').replace("\n", "\r\n")
    (site / "motion.json").write_bytes(text.encode("utf-8-sig"))
    old = contents(site)
    longer = parts((3, 2), way=24)
    write_clips(site.parent / "art", {"rest": "idle", "enter": "hover-in"}, longer)
    monkeypatch.chdir(site)
    out = cli("update").out
    assert "idle-loop: 16 -> 24 frames" in out
    assert "entering.hover: maxWaitFrames 15 -> 23" in out
    assert (portals(site, "idle-loop"), portals(site, "hover-in")) == ((7, 15, 23), (23,))
    assert b'"crf":   31}]}\r\n' in (site / "motion.json").read_bytes()
    assert (check(site).problems, visits(site, *EVENTS)) == ((), ROUND_TRIP)
    assert set(old.values()) <= set(contents(site).values())
    assert update(site).sources == ()


def test_the_contact_sheet_shows_the_new_art_and_is_not_forced_on_a_project_without_one(site):
    def shows_green(sheet):
        return bool((read_png(sheet) == (0, 255, 0, 255)).all(axis=2).any())

    def render(width):
        frames = np.array(parts()["leave"])
        frames[:, :6, :width] = 0, 255, 0, 255
        write_clips(site.parent / "art", {"leave": "hover-out"}, {"leave": list(frames)})

    render(6)
    kept = update(site).kept
    assert [shows_green(folder / "contact-sheet.png") for folder in (kept, site)] == [False, True]
    (site / "contact-sheet.png").unlink()
    render(8)
    assert (len(update(site).sources), (site / "contact-sheet.png").exists()) == (1, False)


def test_the_users_own_portals_keep_their_place_in_the_cycle(site):
    edit(site / "motion.json", lambda p: with_portals(p, {("idle-loop", "default"): (7,)}))
    write_clips(site.parent / "art", {"rest": "idle"}, parts((4, 2)))
    update(site)
    assert portals(site, "idle-loop") == (15,)


def test_part_of_the_art_may_come_from_elsewhere_under_another_name(site, tmp_path):
    clip = write_clip(tmp_path / "Downloads/MouseOut_v3.mov", parts(way=8)["leave"], 24)
    done = update(site, clip)
    assert [(source.id, source.frames) for source in done.sources] == [("hover-out", (16, 8))]
    assert update(site).sources == ()  # the older render, beside the others, does not come back


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (["render7"], {}, "nothing says which source"),
        (["idle_v2", "idle_v3"], {}, "could be the new idle-loop"),
        (["idle"], {"rate": 30}, "runs at 30 fps"),
        (["idle"], {"side": 24}, "smaller than the project's 48×48"),
    ],
)
def test_it_refuses_what_it_cannot_place(site, tmp_path, names, options, message):
    for name in names:
        write_clip(
            tmp_path / f"new/{name}.mov", parts(side=options.get("side", 48))["rest"], options.get("rate", 24)
        )
    before = contents(site), sorted(site.iterdir())
    with pytest.raises(UsageError, match=message):
        update(site, tmp_path / "new")
    assert (contents(site), sorted(site.iterdir())) == before


def test_a_failure_part_of_the_way_puts_all_back(site, monkeypatch):
    write_clips(site.parent / "art", art=parts((1, 1), way=8))
    before, rename = (contents(site), sorted(site.iterdir())), Path.rename

    def failing(path, target):
        if path.name == "project":
            raise PermissionError(13, "Permission denied", str(target))
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(OutputError, match="Nothing was changed"):
        update(site)
    assert (contents(site), sorted(site.iterdir())) == before


def test_mended_frames_stay_until_their_art_changes_and_are_never_deleted(site):
    def mended(project):
        source = save_sequence(project, "hover-in", 16, parts()["enter"])
        unit = replace(project.units["hover-in"], source=source.id, start=0, end=source.frame_count)
        return with_sources(project, [source], [unit], project.frame_rate)

    edit(site / "motion.json", mended)
    frames = contents(site / "fixed")
    write_clips(site.parent / "art", {"leave": "hover-out"}, parts(way=8))
    update(site)
    assert load_project(site).units["hover-in"].source == "fixed.hover-in"
    write_clips(site.parent / "art", {"enter": "hover-in"}, parts(way=8))
    done = update(site)
    assert (load_project(site).units["hover-in"].length, compiles_as_it_is(site)) == (8, True)
    assert (contents(site / "fixed"), any("fixed" in note for note in done.notes)) == (frames, True)


@pytest.mark.parametrize("is_corrected", [True, False])
def test_clips_that_fix_exchanged_go_back_only_if_their_new_art_is_rightly_named(tmp_path, is_corrected):
    def crossed(art):
        return art | {"enter": art["leave"], "leave": art["enter"]}

    init(write_clips(tmp_path / "art", art=crossed(parts())), tmp_path / "first")
    assert not fix(tmp_path / "first", tmp_path / "site", accept=["all"]).report.problems
    write_clips(tmp_path / "art", art=parts(way=8) if is_corrected else crossed(parts(way=8)))
    done = update(tmp_path / "site")
    assert not done.report.problems
    assert load_project(tmp_path / "site").units["hover-in"].source == ("hover-out", "hover-in")[is_corrected]
    assert any("no longer play each other's" in note for note in done.notes) == is_corrected


def test_copies_that_still_have_the_old_ranges_are_named(site, cli):
    assert cli("expand", site, "-o", site / "expanded.json").code == 0
    assert cli("check", site, "-o", site / "report.json").code == 0
    (site / "package.json").write_text("{")
    write_clips(site.parent / "art", {"rest": "idle"}, parts((3, 2)))
    assert any(f": {site / 'expanded.json'}. " in note for note in update(site).notes)
    write_clips(site.parent / "art", {"rest": "idle"}, parts((3, 2), side=96))
    assert cli("expand", site, "-o", site / "expanded.json", "--force").code == 0
    (note,) = update(site).notes  # new pictures alone leave a copy as good as it was
    assert note.startswith("Scaled down")


def test_a_copy_in_another_folder_still_finds_the_art(site, tmp_path):
    copy = shutil.copytree(site, tmp_path / "deep/er/copy")
    carry_record(load_project(site), load_project(copy), copy, [])
    write_clips(site.parent / "art", {"leave": "hover-out"}, parts(way=8))
    assert [source.id for source in update(copy).sources] == ["hover-out"]


def test_a_longer_take_is_split_again(tmp_path):
    init(write_take(tmp_path / "take.mov", parts())[0], tmp_path / "site")
    longer = parts((4, 3)) | {"rest again": parts((1, 1))["rest"]}
    done = update(tmp_path / "site", write_take(tmp_path / "second go.mov", longer)[0])
    units = load_project(tmp_path / "site").units
    assert any(f"frames {units['hover-out'].end} to 95." in note for note in done.notes)
    assert (units["hover-loop"].start >= 46, units["hover-out"].end > 80) == (True, True)
    assert (check(tmp_path / "site").problems, visits(tmp_path / "site", *EVENTS)) == ((), ROUND_TRIP)


def test_a_new_take_is_cut_where_the_user_says(tmp_path, cli):
    init(write_take(tmp_path / "take.mov", parts())[0], tmp_path / "site")
    assert "one new take" in cli("update", tmp_path / "site", "--cuts", "0,16,32,48").err
    take, _ = write_take(tmp_path / "second go.mov", parts((4, 3)))
    assert "no part for hover-out" in cli("update", tmp_path / "site", take, "--cuts", "0,16,32,88").err
    assert cli("update", tmp_path / "site", take, "--cuts", "8,32,48,72").code == 0
    ranges = [(unit.start, unit.end) for unit in load_project(tmp_path / "site").units.values()]
    assert sorted(ranges) == [(8, 32), (32, 48), (48, 72), (72, 88)]


def test_one_row_of_a_sheet_changes_and_approvals_of_the_others_stand(tmp_path, cli):
    art = blocks()
    sheet = made.write_sheet(tmp_path / "walk.png", art)
    init(sheet, tmp_path / "hero", facings="s,w,n,e", pingpong="walk")
    assert cli("approve", tmp_path / "hero", "--all").code == 0
    approvals = (tmp_path / "hero/motion.approvals.json").read_bytes()
    art[1, :, 10, 8] = 255
    done = update(tmp_path / "hero", made.write_sheet(tmp_path / "walk2.png", art))
    assert [source.id for source in done.sources] == ["walk_w"]
    assert np.array_equal(visible(played(done.path)["walk_w"]), art[1, [0, 1, 2, 1]])
    assert (tmp_path / "hero/motion.approvals.json").read_bytes() == approvals
    steps = {(step.from_, step.to): step.status for step in done.report.rings[0].steps}
    assert (steps["walk_n", "walk_e"], steps["walk_n", "walk_w"] == "approved") == ("approved", False)


def test_a_sheet_with_more_columns_is_not_cut_at_the_old_ones(tmp_path):
    art, sheet = blocks(), tmp_path / "knight.png"
    init(made.write_sheet(sheet, art), tmp_path / "hero", facings=FOUR, columns="walk=1-3+2")
    longer = np.concatenate([art[:, 1:2], art], axis=1)
    made.write_sheet(sheet, longer)
    with pytest.raises(UsageError, match=r"had 3 cells .* now has 4\. .* which was walk=1-3\+2\."):
        update(tmp_path / "hero")
    with pytest.raises(UsageError, match="the actions that it had"):
        update(tmp_path / "hero", columns="run=2-4")
    done = update(tmp_path / "hero", columns="walk=2-4")
    assert np.array_equal(visible(played(done.path)["walk_w"]), art[FOUR.index("w")])
    assert "Left out of knight.png, as not in --columns: column 1." in done.notes
    assert not update(tmp_path / "hero").sources


def test_art_on_a_larger_canvas_is_named(tmp_path):
    init(made.write_sheet(tmp_path / "walk.png", blocks()), tmp_path / "hero", facings=FOUR)
    made.write_sheet(tmp_path / "walk.png", blocks().repeat(2, axis=2).repeat(2, axis=3))
    assert any(note.startswith("Scaled down to the project's") for note in update(tmp_path / "hero").notes)


@pytest.mark.parametrize(
    ("frames", "span"),
    [([*orbit(16), orbit(16)[0]], (0, 16)), (orbit(12), (0, 12)), (orbit(13), (0, 13))],
)
def test_a_trimmed_end_stays_trimmed_unless_it_was_mended(frames, span, tmp_path):
    clip = write_clip(tmp_path / "spin.mov", [*orbit(12), orbit(12)[0]])
    path = init(clip, tmp_path / "out").path
    edit(path, lambda project: with_ranges(project, {"spin.body": (0, 12)}))
    write_clip(clip, frames)
    unit = load_project(update(path).path).units["spin.body"]
    assert ((unit.start, unit.end), unit.ports["default"]) == (span, (span[1] - 1,))


def test_stills_follow_the_clip_that_they_came_from(tmp_path):
    clip = write_clip(tmp_path / "slide.mov", [dial(n / 7, 0) for n in range(8)])
    path = init(clip, tmp_path / "out", kind="hover").path
    write_clip(clip, [dial(n / 12, 0) for n in range(10)])
    assert sorted(source.id for source in update(path).sources) == ["hover-in", "hover-loop"]
    assert np.array_equal(played(path)["hover"][0], dial(9 / 12, 0))


def test_a_project_that_was_typed_needs_its_art_named_once(tmp_path):
    path = save(tmp_path / "typed", document(["a", "b"]), orbit() * 2)
    with pytest.raises(UsageError, match="Name it"):
        update(path)
    clip = write_clip(tmp_path / "render.mov", orbit() * 3, 30)
    with pytest.raises(UsageError, match="nothing says where they now lie"):
        update(path, clip)
    update(path, write_clip(clip, orbit(colour=(0, 90, 250)) * 2, 30))
    assert json.loads(path.read_bytes())["sources"][0]["path"] == "clips/art.mov"
    assert (len(list((path.parent / "frames").iterdir())), update(path).sources) == (16, ())


def test_a_folder_that_holds_the_new_frames_is_not_called_unused(tmp_path):
    path = save(tmp_path / "typed", document(["a"]), orbit())
    save(tmp_path / "next", document(["a"]), orbit(colour=(0, 90, 250)))
    (note,) = update(path, tmp_path / "next" / "frames").notes
    assert f"{path.parent / 'frames' / 'f0000.png'} to f0007.png. " in note


def test_a_clip_that_was_replaced_in_the_project_itself_is_followed(site, tmp_path):
    init(write_clips(tmp_path / "short", art=parts(way=8)), other := tmp_path / "other")
    place = (project := load_project(other)).media_path(project.sources["hover-out"])
    own = site / place.relative_to(other)
    shutil.copy(place, own)
    assert [source.id for source in update(site, own).sources] == ["hover-out"]
    assert load_project(site).units["hover-out"].length == 8


def test_art_in_the_folder_that_was_given_is_not_called_unused(tmp_path):
    path = save(tmp_path, use_video(document(["a"]), "renders/art.mov"))
    write_clip(tmp_path / "renders" / "art.mov", orbit(), 30)
    assert not any("No longer used" in note for note in update(path, tmp_path / "renders").notes)


@pytest.mark.parametrize("within", [".", "v2"])
def test_what_lies_beside_a_sources_frames_stays_there(within, tmp_path):
    (folder := tmp_path / "frames/a").mkdir(parents=True)
    for place, length in ((folder, 12), (folder / within, 16)):
        for number, picture in enumerate(orbit(length)):
            write_png(place / f"a{number:02d}.png", picture)
    source = PngSource("a", "frames/a", "a", 2, ".png", 0, 12)
    typed = loops_document((SIZE, SIZE), Fraction(24), source, {"loop": (0, 12)})
    (tmp_path / "motion.json").write_bytes(project_text(typed))
    (folder / "scene.blend").write_text("work")
    (folder / "frame-0001.png.bak").write_text("work")
    done = update(tmp_path, folder / within)
    assert load_project(tmp_path).sources["a"].frame_count == 16
    assert (folder / "scene.blend").read_text() == (folder / "frame-0001.png.bak").read_text() == "work"
    assert {path.suffix for path in (done.kept / "frames/a").iterdir()} == {".png"}
    assert not update(tmp_path).sources


def test_art_that_is_gone_or_a_damaged_record_is_an_error(site, first, tmp_path):
    record = site / "motion.art.json"
    record.write_text(record.read_text().replace(first.as_posix(), "/nowhere"))
    shutil.rmtree(site.parent / "art")
    with pytest.raises(UsageError, match="no longer at /nowhere/art"):
        update(site)
    record.write_text("{")
    with pytest.raises(UsageError, match="is damaged"):
        update(site)


def facing_folders(folder, art, facings=FOUR):
    for facing, frames in zip(facings, art, strict=True):
        (folder / "walk" / facing).mkdir(parents=True)
        for number, frame in enumerate(frames):
            write_png(folder / "walk" / facing / f"{number}.png", frame)
    return folder


def test_the_facings_of_a_sheets_rows_do_not_turn_art_that_names_its_own(tmp_path):
    art = blocks(4, 3)
    init(made.write_sheet(tmp_path / "walk.png", art), tmp_path / "site", facings="w,n,e,s")
    update(tmp_path / "site", facing_folders(tmp_path / "art", art))
    assert np.array_equal(visible(played(tmp_path / "site")["walk_e"]), art[1])


@pytest.mark.parametrize("given", ["", "walk", "walk/e"])
def test_the_folder_of_one_facing_replaces_that_one(tmp_path, given):
    art = blocks(4, 3)
    init(facing_folders(tmp_path / "art", art), tmp_path / "site")
    update(tmp_path / "site", facing_folders(tmp_path / "new", art[:1], "e") / given)
    assert [np.array_equal(visible(played(tmp_path / "site")[f"walk_{way}"]), art[0]) for way in "es"] == [
        True,
        False,
    ]


def test_a_new_clip_that_is_refused_is_named_as_it_was_delivered(site):
    art = site.parent / "art"
    clip = min(art.iterdir())
    write_video(clip, [dial(0, n / 12) for n in range(12)], rate=24, rotation=180)
    with pytest.raises(MediaError, match="rotation") as refusal:
        update(site)
    assert refusal.value.file.samefile(clip)
