"""Whatever is done to the input, the outcome is a report, or exit 2 with a message."""

import copy
import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aval_continuity.cli.main import main
from tests.support import HARD_CUT, body, document, edge, orbit, ring_document, save, use_video, write_video
from tests.test_player import add_pivot

ODD_SCALARS = [None, True, -1, 0, 1, 2, 5, 0.5, 1e400, 10**30, 999_999, "", "..", ".", "\ud800", "x" * 5000]
MISPLACED = ["walk_n", "walk_n.body", "cut", "unit", "finite", "reversible", {"type": "finish"}, HARD_CUT]
ODD_VALUES = st.sampled_from([*ODD_SCALARS, *MISPLACED, [], [0], [0, 1], [[]], {}])


def rich_document():
    doc = add_pivot(ring_document(["n", "e", "s", "w"], length=4), "n", "e")
    doc["units"] += [body("rest", 0, 3, playback="finite"), {"id": "hi", "kind": "one-shot", "source": "art"}]
    doc["units"][-1]["range"] = [2, 4]
    doc["states"][0]["initialUnit"] = "hi"
    doc["states"].append({"id": "rest", "bodyUnit": "rest"})
    done = {"start": {"type": "finish", "maxWaitFrames": 3}, "trigger": {"type": "completion"}}
    doc["edges"] = [
        edge("rest", "walk_n", **done),
        edge("walk_s", "walk_w", kind="turn", ring="facing.walk", step=1),
    ]
    return doc


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mutated")
    save(folder, rich_document(), orbit(4) * 4)
    write_video(folder / "prores.mov", orbit(4) * 4, muxer={"movflags": "faststart"})
    write_video(folder / "h264.mp4", orbit(4) * 4, "libx264", "yuv420p")
    write_video(folder / "rle.mov", orbit(4) * 4, "qtrle", "argb")
    assert main(["approve", str(folder), "--all"]) == 0
    shutil.move(folder / "motion.approvals.json", folder / "sound.approvals")
    return folder


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def mutate_json(value, data):
    for _ in range(data.draw(st.integers(1, 2))):
        if not (places := list(slots(value))):
            break
        (holder, key), (other, other_key) = (data.draw(st.sampled_from(places)) for _ in range(2))
        change = data.draw(st.sampled_from(["odd", "odd", "borrow", "delete"]))
        if change == "delete":
            del holder[key]
        else:
            holder[key] = copy.deepcopy(data.draw(ODD_VALUES) if change == "odd" else other[other_key])
    return value


def mutate_bytes(content, data):
    content = bytearray(content)
    for _ in range(data.draw(st.integers(1, 4))):
        content[data.draw(st.integers(0, len(content) - 1))] = data.draw(
            st.sampled_from([0, 1, 44, 127, 255])
        )
    return content[: data.draw(st.just(len(content)) | st.integers(0, len(content)))]


def assert_orderly(done):
    if done.code == 2:
        assert (done.out, done.err.startswith("error: ")) == ("", True)
    else:
        assert (done.code, "seams" in json.loads(done.out)) == (0, True)


@settings(max_examples=60)
@given(data=st.data())
def test_mutated_projects(cli, folder, data):
    path = save(folder, mutate_json(rich_document(), data))
    done = cli("check", path, "--format", "json")
    assert_orderly(done)
    if done.code == 0:
        others = (
            ["inspect"],
            ["suggest"],
            ["expand", "-o", folder / "flat.json", "--force"],
            ["check", "-o", folder / "a.html"],
        )
        assert {cli(*command, path).code for command in others} <= {0, 2}


@given(data=st.data())
def test_mutated_approvals(cli, folder, data):
    sound = (folder / "sound.approvals").read_bytes()
    changed = json.dumps(mutate_json(json.loads(sound), data)).encode()
    (file := folder / "motion.approvals.json").write_bytes(
        data.draw(st.sampled_from([changed, mutate_bytes(sound, data)]))
    )
    try:
        assert_orderly(cli("check", save(folder, rich_document()), "--format", "json"))
    finally:
        file.unlink()


@pytest.mark.parametrize("name", ["frames/f0002.png", "prores.mov", "h264.mp4", "rle.mov"])
@given(data=st.data())
def test_mutated_media(cli, folder, name, data):
    sound = (folder / name).read_bytes()
    (folder / name).write_bytes(mutate_bytes(sound, data))
    try:
        doc = document(["a"], 16)  # which has every frame read, and costs little to judge
        doc = doc if name.endswith(".png") else use_video(doc, name)
        assert_orderly(cli("check", save(folder, doc), "--format", "json"))
    finally:
        (folder / name).write_bytes(sound)
