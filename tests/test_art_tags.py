"""Which pictures Aseprite's tags mean. Their numbers count a document's frames, and not the sheet's."""

import json

import numpy as np
import pytest

from aval_continuity import MediaError
from aval_continuity.art.delivery import read_loops
from aval_continuity.art.options import Options
from tests.deliveries import blocks, write_atlas

PICTURES = blocks(16, 1)[:, 0]
IDLE_WALK = [("idle", 0, 3), ("walk", 4, 11)]


def run(stem, length, first=0):
    return [f"{stem} {number}.aseprite" for number in range(first, first + length)]


def sheet(folder, names, tags):
    listed = [{"name": name, "from": first, "to": last} for name, first, last in tags]
    return write_atlas(folder / "a.json", dict(zip(names, PICTURES, strict=False)), frameTags=listed)


def meant(path, notes):
    def place(frame):
        return next(at for at, picture in enumerate(PICTURES) if np.array_equal(picture, frame))

    return {
        "/".join(loop.name[2:]): list(map(place, loop.frames()))
        for loop in read_loops([path], Options(), notes)
    }


@pytest.mark.parametrize(
    ("names", "tags", "expected"),
    [
        (run("hero #walk", 8), IDLE_WALK, {"walk": range(8)}),
        (run("hero #idle", 4) + run("hero #walk", 8), IDLE_WALK, {"idle": range(4), "walk": range(4, 12)}),
        (run("idle", 4) + run("walk", 8, 4), IDLE_WALK, {"idle": range(4), "walk": range(4, 12)}),
        (run("hero #fast walk", 4), [("walk", 0, 3), ("fast walk", 4, 7)], {"fast walk": range(4)}),
        (
            ["hero #idle.aseprite", *run("hero #walk", 3)],
            [("idle", 0, 0), ("walk", 2, 4)],
            {"idle": [0], "walk": range(1, 4)},
        ),
        (
            run("z", 8) + run("a", 4),
            [("walk", 0, 7), ("idle", 0, 3)],
            {"walk": range(8), "idle": range(8, 12)},
        ),
        (
            run("z", 4) + run("a", 4),
            [("walk", 0, 3), ("idle", 0, 3)],
            {"walk": range(4), "idle": range(4, 8)},
        ),
        (run("run", 4) + run("sit", 2), [("go", 0, 3), ("go", 0, 1)], {"run/go": range(4), "sit/go": [4, 5]}),
        (
            run("a #go", 2) + run("b #go", 3),
            [("go", 0, 1), ("go", 1, 3)],
            {"a/go": [0, 1], "b/go": range(2, 5)},
        ),
        (
            run("walk", 4) + run("b", 2),
            [("walk", 0, 3), ("n", 0, 1), ("s", 2, 3), ("idle", 0, 1)],
            {"walk/n": [0, 1], "walk/s": [2, 3], "idle": [4, 5]},
        ),
    ],
)
def test_each_tag_gets_its_own_pictures(names, tags, expected, tmp_path):
    assert meant(sheet(tmp_path, names, tags), []) == {name: list(at) for name, at in expected.items()}


def test_a_tag_that_was_not_exported_is_named(tmp_path):
    meant(sheet(tmp_path, run("hero #walk", 8), IDLE_WALK), notes := [])
    assert notes == ["Listed as tags in a.json, but not exported: idle."]


@pytest.mark.parametrize(
    ("names", "tags"),
    [
        (run("hero", 8), IDLE_WALK),  # a range of frames, numbered afresh
        (run("hero", 13, 1), IDLE_WALK),  # frame 0 was empty, or the numbers start at 1
        (run("hero #walk", 7), IDLE_WALK),
        (run("a", 8) + run("b", 8), [("idle", 0, 3)]),
        (run("a", 6) + run("b", 6), [("walk", 0, 3), ("idle", 0, 3)]),
        (run("hero (Body)", 4) + run("hero (Head)", 4), [("walk", 0, 3), ("all", 0, 3)]),
    ],
)
def test_where_the_sheet_does_not_say_it_is_an_error(names, tags, tmp_path):
    with pytest.raises(MediaError, match="Export"):
        meant(sheet(tmp_path, names, tags), [])


def test_sorted_keys_no_longer_say_which_document_came_first(tmp_path):
    path = sheet(tmp_path, run("z", 4) + run("a", 4), [("walk", 0, 3), ("idle", 0, 3)])
    path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True))
    with pytest.raises(MediaError, match="does not say which"):
        meant(path, [])
