import json
from itertools import pairwise

import pytest

from aval_continuity import check
from aval_continuity.project.expansion import expand
from tests.support import (
    FACINGS,
    HARD_CUT,
    ROOT,
    body,
    document,
    edge,
    orbit,
    parse,
    ring_document,
    save,
    use_video,
    with_noise,
)
from tests.test_player import add_pivot
from tests.test_rings import many_rings


def cut_ring():
    return ring_document()


def pivot_ring():
    doc = ring_document(turn={"mode": "unit"})
    for a, b in pairwise([*FACINGS, "n"]):
        add_pivot(doc, a, b, "bridge")
    return doc


def mixed_ring():
    doc = add_pivot(add_pivot(ring_document(), "n", "ne"), "s", "sw")
    doc["rings"][0]["overrides"][-1] = {"from": "walk_e", "to": "walk_se", "mode": "cut", "start": HARD_CUT}
    turn = {"kind": "turn", "ring": "facing.walk", "step": 1, "transition": {"mode": "cut"}}
    doc["edges"] = [edge("walk_w", "walk_nw", trigger={"type": "event", "name": "go"}, **turn)]
    return {**doc, "projectVersion": "0.4", "profile": "old"}


@pytest.mark.parametrize("make", [cut_ring, pivot_ring])
def test_golden_files(make):
    assert expand(parse(make())).content == (ROOT / "tests" / "golden" / f"{make.__name__}.json").read_bytes()


@pytest.mark.parametrize("make", [cut_ring, pivot_ring, mixed_ring])
def test_the_seams_and_avals_figures_do_not_change(cli, tmp_path, make):
    """Noise gives each window figures of its own, and leaves no fault to explain."""
    path = save(tmp_path / "art", make(), with_noise(orbit()[:1] * 64))
    assert cli("expand", path, "-o", tmp_path / "flat.json").code == 0
    before, after = (
        [(s.id, s.from_, s.to, s.aval) for s in check(p).seams] for p in (path, tmp_path / "flat.json")
    )
    assert (before, len({aval for *_, aval in before}) > 16) == (after, True)


def test_each_use_of_a_pivot_takes_avals_form():
    data = json.loads(expand(parse(mixed_ring())).content)
    edges, units = ({entry["id"]: entry for entry in data[key]} for key in ("edges", "units"))
    assert (data["projectVersion"], {"rings", "profile"} & set(data)) == ("1.0", set())
    assert edges["facing.walk.s.sw"]["transition"] == {"kind": "locked", "unit": "pivot.s.sw"}
    assert units["pivot.s.sw"]["kind"] == "bridge"
    back = edges["facing.walk.ne.n"]
    assert (back["transition"]["reverseOf"], back["continuity"]) == ("facing.walk.n.ne", "exact-reverse")
    assert edges["facing.walk.e.se"]["targetRunwayFrames"] == 6
    assert set(edges["walk_w.walk_nw"]) == {"id", "from", "to", "trigger", "start", "continuity"}


def reverse_only():
    doc = add_pivot(ring_document(), "n", "ne")
    del doc["rings"][0]["overrides"][0]
    return doc


def with_spare_unit():
    doc = ring_document()
    doc["units"].append(body("spare", 0, 8))
    return doc


def triggered(trigger, routes, length=8, playback="loop"):
    doc = document(["a", "b", "c"])
    doc["units"] = [body(f"{state}.body", 0, length, playback=playback) for state in "abc"]
    return {**doc, "edges": [edge(*route, trigger=trigger) for route in routes]}


def encoded(*sizes, crf=20, **encoding):
    renditions = [{"id": "r", "width": width, "height": height, "crf": crf} for width, height in sizes]
    return {
        **cut_ring(),
        "encodings": [{"codec": "h264", "preset": "slow", "renditions": renditions, **encoding}],
    }


GO, COMPLETION = {"type": "event", "name": "go"}, {"type": "completion"}
BINDING = {"source": "activate", "event": "go"}
TRIGGER_FAULTS = [
    (triggered(GO, ["ab", "ac", "ba"]), ["a.b and a.c leave a on the event go"]),
    (triggered(COMPLETION, ["ab"]), ["a.b waits for completion, but a.body loops"]),
    (triggered(COMPLETION, ["ab", "ac"], playback="finite"), ["a.b and a.c leave a on completion"]),
    (triggered(COMPLETION, ["ab", "bc", "cb"], 1, "finite"), [" b and c have one frame each"]),
]


REFUSED = [
    *TRIGGER_FAULTS,
    (document(["a"], 1), ["a.body has one frame"]),
    (triggered(GO, ["ab"], 1, "finite"), ["c.body has one frame"]),
    (encoded(("auto", 15)), ["'auto' makes it 16×15"]),
    ({**cut_ring(), "bindings": [BINDING]}, ["the event go, which fires no edge"]),
    ({**triggered(GO, ["ab"]), "bindings": [BINDING] * 2}, ["activate is listed more than once"]),
    ({**cut_ring(), "bindings": [{**BINDING, "source": "click"}]}, ["click", "$.bindings[0].source"]),
    ({**cut_ring(), "alpha": True}, ["alpha: "]),
    (encoded((64, 64)), ["64×64 is larger than the 32×32 canvas"]),
    (encoded(("auto", 33)), ["34×33 is larger"]),
    (encoded((32, 16), ("auto", "auto")), ["another aspect ratio", "only one of", "r is listed more"]),
    (encoded((32, 32), crf=0), ["crf must be from 1 to 51"]),
    (encoded((32, 32), threads=2), ["threads"]),
    (use_video(cut_ring(), "take:1.mov"), ["for a URL"]),
    ({**document(["a"]), "frameRate": {"numerator": 120, "denominator": 1}}, ["at most 60"]),
    (many_rings(5, 8), ["40 states: 8 over", "80 edges: 16 over"]),
    (reverse_only(), ["pivot.n.ne is played reverse by facing.walk.ne.n"]),
    (with_spare_unit(), ["spare is used 0 times"]),
    (ring_document(id="r" * 61), ["66 characters: 2 over"]),
    ({**pivot_ring(), "encodings": [{"renditions": [{}] * 9}]}, ["16 units × 9 renditions: 16 over"]),
]


@pytest.mark.parametrize(("doc", "words"), REFUSED)
def test_what_aval_would_refuse_is_not_written(cli, tmp_path, doc, words):
    done = cli("expand", save(tmp_path, doc), "-o", tmp_path / "flat.json")
    assert (done.code, (tmp_path / "flat.json").exists()) == (2, False)
    assert all(word in done.err for word in words)


@pytest.mark.parametrize(("doc", "words"), REFUSED)
def test_what_aval_would_refuse_is_noted(cli, tmp_path, doc, words):
    notes = json.loads(cli("inspect", save(tmp_path, doc), "--format", "json").out)["notes"]
    assert all(any(word in note and "avl compile will refuse" in note for note in notes) for word in words)


@pytest.mark.parametrize("settings", [{"codec": "h265"}, {"codec": "vp9", "cpuUsed": 4}])
def test_other_codecs_need_no_preset_and_take_a_unit_of_one_frame(settings):
    doc = document(["a"], 1)
    doc["units"][0]["playback"] = "finite"
    doc["encodings"] = [{**settings, "threads": 1, "renditions": doc["encodings"][0]["renditions"]}]
    assert json.loads(expand(parse(doc)).content) == doc


def test_a_project_that_aval_takes_is_copied_byte_for_byte_but_never_over_itself(cli, tmp_path):
    data = json.loads(expand(parse(pivot_ring())).content)
    data["units"][-1]["residency"]["endpoints"].reverse()
    path = save(tmp_path, data)
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert [cli("expand", path, "-o", output).code for output in (tmp_path / "flat.json", path)] == [0, 2]
    assert (tmp_path / "flat.json").read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (b'"1.0"', b'"0.3"'),
        (b'"1.0"', b'"0.4"'),
        (b"{", b"\xef\xbb\xbf{"),
        (b'"width": 32', b'"width": 32.0'),
        (b"1,\n      1\n", b"2,\n      2\n"),  # pixelAspect
        (b'"frames"', b'"./frames/"'),
        (b'"fit": "contain",', b""),
    ],
)
def test_a_project_without_rings_is_spelt_as_aval_needs(cli, tmp_path, right, wrong):
    sound = expand(parse(cut_ring())).content
    assert right in sound
    (tmp_path / "motion.json").write_bytes(sound.replace(right, wrong, 1))
    assert "expand writes such a copy" in cli("inspect", tmp_path).out
    assert cli("expand", tmp_path, "-o", tmp_path / "flat.json").code == 0
    assert "refuse" not in cli("inspect", tmp_path / "flat.json").out
    written = json.loads((tmp_path / "flat.json").read_text(), parse_float=str)
    assert written == json.loads(sound)


def test_frames_beside_the_project_file_need_a_copy_one_folder_up(cli, tmp_path):
    doc = cut_ring()
    doc["sources"][0]["directory"] = "."
    path = save(tmp_path / "art", doc)
    done = cli("expand", path, "-o", tmp_path / "art" / "flat.json")
    assert (done.code, "one folder up" in done.err) == (2, True)
    assert cli("expand", path, "-o", tmp_path / "flat.json").code == 0
    assert json.loads((tmp_path / "flat.json").read_text())["sources"][0]["directory"] == "art"


@pytest.mark.parametrize(("doc", "words"), TRIGGER_FAULTS)
def test_check_notes_a_trigger_that_no_player_can_honour(tmp_path, doc, words):
    note = check(save(tmp_path, doc, orbit() * 3)).notes[0]
    assert all(word in note for word in words)
