"""Sprite sheets, with and without JSON."""

import json

import cv2
import numpy as np
import pytest

from aval_continuity import ContinuityError, UsageError
from aval_continuity.art.actions import actions_of
from aval_continuity.art.delivery import read_loops
from aval_continuity.art.options import Options
from aval_continuity.media.png import write_png
from tests.deliveries import (
    blocks,
    visible,
    write_aseprite,
    write_atlas,
    write_clip,
    write_sheet,
    write_texturepacker,
)
from tests.support import FACINGS, ROOT, read_png

ART = blocks()
FOUR = tuple("nesw")


def frames_of(path, **options):
    return [np.array(list(loop.frames())) for loop in read_loops([path], Options(**options), [])]


@pytest.fixture(scope="module")
def walk():
    """Eight facings, clockwise from south, of twelve frames."""
    return read_png(ROOT / "fixtures/walk.png").reshape(8, 120, 13, 96, 4).swapaxes(1, 2)[:, :12]


@pytest.mark.parametrize("facings", [None, tuple(FACINGS)])
@pytest.mark.parametrize("by_columns", [False, True])
def test_the_grid_is_found_either_way_round(walk, by_columns, facings, tmp_path):
    walk = walk[:, np.arange(8) * 3 // 2]  # as many frames as facings
    sheet = write_sheet(tmp_path / "a.png", walk.swapaxes(0, 1) if by_columns else walk)
    assert np.array_equal(frames_of(sheet, facings=facings), walk)


def test_unnamed_facings_are_ordered_by_likeness(walk, tmp_path):
    shuffled, notes = [5, 0, 3, 6, 1, 4, 7, 2], []
    loops = read_loops([write_sheet(tmp_path / "a.png", walk[shuffled])], Options(), notes)
    (action,) = actions_of(loops, None, notes)
    order = [shuffled[loops.index(loop)] for loop in action.loops.values()]
    assert set(np.diff(order) % 8) in ({1}, {7})
    assert order[0] in (0, 4)
    assert "likeness" in notes[-1] and "guess" in notes[-1]


def test_a_ground_that_is_not_quite_clear_still_has_gutters(walk, tmp_path):
    hazy = walk.copy()
    ground = hazy[..., 3] == 0
    hazy[ground] = [0, 0, 0, 1]
    hazy[ground, 0] = np.random.default_rng(0).integers(0, 3, ground.sum())
    hazy[2, 3, 60:62, [0, -1]] = hazy[2, 4, 60:62, [0, -1]] = [0, 0, 0, 12]  # shadows that meet
    assert np.array_equal(frames_of(write_sheet(tmp_path / "a.png", hazy), facings=tuple(FACINGS)), hazy)


def test_empty_cells_at_the_end_are_not_frames(tmp_path):
    art = blocks(5, 6)
    art[1, 4:] = art[2, 2] = art[4] = 0
    assert [len(row) for row in frames_of(write_sheet(tmp_path / "a.png", art), facings=FOUR)] == [6, 4, 6, 6]


def test_a_blank_frame_within_an_upright_strip_is_kept(tmp_path):
    art = blocks(1, 6)
    art[0, 2] = 0
    assert np.array_equal(frames_of(write_sheet(tmp_path / "a.png", art.swapaxes(0, 1))), art)


def test_one_loop_may_run_over_several_rows(tmp_path):
    (frames,) = frames_of(write_sheet(tmp_path / "a.png", ART), facings=())
    assert np.array_equal(frames, np.concatenate(ART))


def test_strips_can_be_named_by_the_option(tmp_path):
    for number, row in enumerate(ART):
        write_sheet(tmp_path / f"strip{number}.png", row[None])
    assert np.array_equal(frames_of(tmp_path, cell=(16, 20), facings=FOUR), ART)


@pytest.mark.parametrize("suffix", [".png", ".bmp", ".tiff", ".webp"])
def test_an_opaque_sheet_has_gutters_of_one_colour(suffix, tmp_path):
    art = np.where(ART[..., 3:], ART, np.uint8([255, 0, 255, 255]))
    opaque = cv2.imread(str(write_sheet(tmp_path / "a.png", art)))
    cv2.imwrite(str(sheet := tmp_path / f"100%d{suffix}"), opaque)
    assert np.array_equal(frames_of(sheet), art)


def test_a_gif_of_one_frame_can_be_a_sheet(tmp_path):
    sheet = read_png(write_sheet(tmp_path / "a.png", ART))
    assert np.array_equal(visible(frames_of(write_clip(tmp_path / "a.gif", [sheet]), cell=(16, 20))), ART)
    with pytest.raises(UsageError, match="--cell is for a sheet"):
        frames_of(write_clip(tmp_path / "b.gif", [sheet, sheet[::-1]]), cell=(16, 20))


def test_gaps_between_cells_need_the_option(tmp_path):
    art = blocks(4, 4)
    sheet = write_sheet(tmp_path / "a.png", art, gap=4)  # which four equal cells would divide too
    with pytest.raises(UsageError, match=r"--cell.*--spacing"):
        frames_of(sheet)
    assert np.array_equal(frames_of(sheet, cell=(16, 20), spacing=4, by="rows"), art)


def padded(sheet, before, after):
    write_png(sheet, np.pad(read_png(sheet), [*zip(before, after, strict=True), (0, 0)]))
    return sheet


@pytest.mark.parametrize(
    ("rows", "before", "after"),
    [(1, (2, 2), (2, 2)), (1, (0, 0), (0, 8)), (2, (0, 0), (8, 0)), (4, (2, 2), (2, 2))],
)
def test_padding_is_not_shared_out_among_the_cells(walk, rows, before, after, tmp_path):
    art = np.pad(np.roll(walk, -2, 0)[:: 8 // rows, ::3], [(0, 0), (0, 0), (8, 8), (8, 8), (0, 0)])
    with pytest.raises(UsageError, match=r"creep.*margin.*--cell"):
        frames_of(padded(write_sheet(tmp_path / "a.png", art), before, after), by="rows")


@pytest.mark.parametrize("first", range(3))
@pytest.mark.parametrize("facing", range(8))
def test_a_short_strip_in_a_margin_is_never_cut_wrongly(walk, facing, first, tmp_path):
    art = walk[facing : facing + 1, first::3]
    sheet = padded(write_sheet(tmp_path / "a.png", art), (2, 2), (2, 2))
    with pytest.raises(UsageError, match="--cell"):
        frames_of(sheet)
    assert np.array_equal(frames_of(sheet, cell=(96, 120)), art)


def test_a_drift_that_cancels_a_margin_does_not_hide_it(tmp_path):
    art = np.array([[np.roll(blocks(1, 1, (24, 24))[0, 0], n - 1, axis=1) for n in range(4)]])
    with pytest.raises(UsageError, match="Give --cell 24x24, or --cell 25x28"):
        frames_of(padded(write_sheet(tmp_path / "a.png", art), (2, 2), (2, 2)))


def test_thin_and_wide_frames_are_not_paired_up(tmp_path):
    art = np.zeros((1, 4, 40, 40, 4), np.uint8)
    art[0, ::2, 4:36, 4:36] = art[0, 1::2, 4:36, 17:23] = 255
    with pytest.raises(UsageError, match="--cell"):
        frames_of(write_sheet(tmp_path / "a.png", art))


def test_rows_that_touch_are_not_one_row(tmp_path):
    art = np.zeros((2, 4, 24, 32, 4), np.uint8)
    for cell in art.reshape(-1, 24, 32, 4):
        cv2.circle(cell, (16, 12), 13, (200, 0, 0, 255), -1)
    with pytest.raises(UsageError, match="no clear gutters"):
        frames_of(write_sheet(tmp_path / "a.png", art))


@pytest.mark.parametrize("gap", [0, 1])
@pytest.mark.parametrize(("before", "after"), [(5, 5), (0, 10)])
def test_given_cells_are_found_inside_a_margin(gap, before, after, tmp_path):
    sheet = padded(write_sheet(tmp_path / "a.png", ART, gap), (before, before), (after, after))
    assert np.array_equal(frames_of(sheet, cell=(16, 20), spacing=gap, by="rows"), ART)


@pytest.mark.parametrize(
    ("art", "options", "message"),
    [
        (ART[:, :, 3:-4, 3:-3], {}, "no clear gutters.*--cell"),
        (ART, {"cell": (18, 20)}, "do not divide"),
        (ART, {"cell": (99, 20)}, "larger than the sheet"),
        (ART, {"facings": tuple(FACINGS)}, "4 rows and 3 columns, but --facings has 8"),
        (blocks(5, 3), {}, "--facings"),
        (np.tile(ART[:1, :1], (4, 4, 1, 1, 1)), {}, "--by rows or --by columns"),
        (
            ART * np.uint8([1, 0, 1, 1]).reshape(4, 1, 1, 1, 1),
            {"cell": (16, 20), "by": "rows"},
            "row 2 is empty",
        ),
        (ART * 0, {"cell": (16, 20)}, "nothing is drawn"),
    ],
)
def test_a_doubtful_grid_names_the_option(art, options, message, tmp_path):
    with pytest.raises(ContinuityError, match=message):
        frames_of(write_sheet(tmp_path / "a.png", art), **options)


@pytest.mark.parametrize("as_hash", [True, False])
@pytest.mark.parametrize(
    ("direction", "order"),
    [("Reverse", [2, 1, 0]), ("pingpong", [0, 1, 2, 1]), ("pingpong_reverse", [2, 1, 0, 1])],
)
def test_a_tags_direction(direction, order, as_hash, tmp_path):
    path = write_aseprite(tmp_path / "a.json", ART, FOUR, [100, 200, 300], direction, as_hash=as_hash)
    assert np.array_equal(frames_of(path), ART[:, order])
    assert [d * 10 - 1 for d in read_loops([path], Options(), [])[3].durations] == order


def edited(path, change):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))
    return path


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_as_other_tools_save_it(encoding, tmp_path):
    path = write_aseprite(tmp_path / "a.json", ART, FOUR, image="C:\\Art\\A.PNG")
    text = json.dumps(json.loads(path.read_text()), sort_keys=True, indent="\t")
    path.write_text(text, encoding, newline="\r\n")
    assert np.array_equal(frames_of(path), ART)


def test_tags_within_a_tag_take_its_name(tmp_path):
    path = write_aseprite(tmp_path / "a.json", ART, FOUR)
    edited(path, lambda data: data["meta"]["frameTags"].append({"name": "Run", "from": 0, "to": 11}))
    (action,) = actions_of(read_loops([path], Options(), []), None, [])
    assert (action.id, tuple(action.loops)) == ("run", FOUR)


def test_a_pack_of_several_pages(tmp_path):
    first = write_texturepacker(tmp_path / "a-0.json", ART[:2], "ab", related_multi_packs=["a-1.json"])
    write_texturepacker(tmp_path / "a-1.json", ART[2:], "cd", related_multi_packs=["a-0.json"])
    assert np.array_equal(frames_of(first), ART)
    assert np.array_equal(frames_of(tmp_path), ART)


def test_animations_say_what_plays(tmp_path):
    path = write_texturepacker(tmp_path / "a.json", ART[:1], "a")
    edited(path, lambda data: data.update(animations={"nod": ["a/3.png", "a/1.png", "a/3.png"]}))
    assert np.array_equal(frames_of(path), ART[:1, [2, 0, 2]])


def test_frames_of_two_sizes_need_pivots(tmp_path):
    frames = {"a1": ART[0, 0], "a2": ART[0, 1, 2:, 2:-2]}
    with pytest.raises(ContinuityError, match="no pivot says how they line up"):
        frames_of(write_atlas(tmp_path / "a.json", frames))
    feet = [{"pivot": {"x": 0.5, "y": 1}}] * 2
    assert np.array_equal(frames_of(write_atlas(tmp_path / "a.json", frames, each=feet)), ART[:1, :2])


def test_an_outline_hides_its_neighbours(tmp_path):
    outline = {"vertices": [[0, 0], [8, 0], [8, 20], [0, 20]]}
    (frames,) = frames_of(write_atlas(tmp_path / "a.json", {"a": ART[0, 0]}, each=[outline]))
    assert np.array_equal(frames[0, :, :8], ART[0, 0, :, :8])
    assert not frames[0, :, 9:].any()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data["frames"].pop("a 4.aseprite"), "frame 4 is missing"),
        (lambda data: data["frames"].pop("a 11.aseprite"), "the tag 'w' is frames 9 to 11"),
        (lambda data: data["frames"]["a 0.aseprite"]["frame"].update(x=50), "lies outside a.png"),
        (lambda data: data["frames"]["a 0.aseprite"].pop("sourceSize"), "its place is not known"),
        (lambda data: data["frames"]["a 0.aseprite"].pop("duration"), "has no duration"),
        (lambda data: data["frames"]["a 1.aseprite"].pop("frame"), r"`frame` - at `\$.frames\[1\]`"),
        (lambda data: data["meta"]["size"].update(w=3), "Export the two together"),
        (lambda data: data["meta"].update(image="b.png"), "it needs b.png"),
        (lambda data: data.pop("frames"), "no 'frames'"),
    ],
)
def test_json_that_does_not_fit_is_refused(change, message, tmp_path):
    with pytest.raises(ContinuityError, match=message):
        frames_of(edited(write_aseprite(tmp_path / "a.json", ART, FOUR), change))
