"""Rings that were written out as edges, and edges that should be a ring."""

import json

import pytest

from aval_continuity.project import load_playable
from aval_continuity.project.expansion import expand
from tests.avl_writer import compile_asset
from tests.support import FACINGS, document, edge, orbit, parse, ring_document, save


def expanded(doc):
    return json.loads(expand(parse(doc)).content)


def shape(project):
    return [(r.id, r.states, r.cyclic, [(s.id, s.step, s.mode) for s in r.steps]) for r in project.rings]


def both_ways(a, b, **extra):
    return [edge(a, b, **extra), edge(b, a, **extra)]


@pytest.mark.parametrize(
    "doc",
    [
        ring_document(),
        ring_document(FACINGS[::-1]),
        ring_document(["w", "e"], cyclic=False),
        ring_document(["up.left", "up", "up.right"], cyclic=False, id="a.up"),
        ring_document(turn={"mode": "cut", "start": {"type": "cut"}}),
        ring_document() | {"edges": [edge("walk_e", "walk_se"), *both_ways("walk_n", "walk_s")]},
        ring_document() | {"edges": both_ways("walk_e", "walk_se") + both_ways("walk_w", "walk_sw")},
    ],
)
def test_an_expanded_project_has_the_same_rings(doc):
    again = parse(expanded(doc))
    assert shape(again) == shape(parse(doc))
    assert expand(again).content == again.content


def test_two_rings_and_a_state_outside_them():
    rings = [
        {"id": name, "states": [f"{name}_{f}" for f in "nesw"], "cyclic": True, "turn": {"mode": "cut"}}
        for name in ("walk", "run")
    ]
    doc = document([*rings[0]["states"], *rings[1]["states"], "idle"]) | {"rings": rings}
    doc["edges"] = both_ways("walk_n", "run_n") + both_ways("idle", "walk_s")
    assert shape(parse(expanded(doc))) == shape(parse(doc))


def test_what_is_no_ring():
    assert parse(expanded(ring_document()) | {"rings": []}).rings == ()
    edges = [
        e | {"id": f"go.{e['id']}"} for e in both_ways("a", "b", trigger={"type": "event", "name": "go"})
    ]
    assert parse(document(["a", "b"]) | {"edges": edges}).rings == ()
    one_way = expanded(ring_document())
    del one_way["edges"][0]
    assert parse(one_way).rings == ()


@pytest.mark.parametrize(
    ("states", "closed", "hint"),
    [
        (["go_n", "go_e", "go_s", "go_w"], True, "a cyclic"),
        (["left", "up", "right"], False, "an open"),
        (["go_left", "go_front_left", "go_front"], False, "an open"),
        (["a", "b", "c", "d"], True, "a cyclic"),
        (["idle", "hover", "pressed"], True, None),
        (["a", "b", "c", "d"], False, None),
    ],
)
def test_edges_that_look_like_turns_get_a_note(states, closed, hint):
    pairs = zip(states, states[1:] + states[:closed], strict=False)
    project = parse(document(states) | {"edges": [e for pair in pairs for e in both_ways(*pair)]})
    assert project.rings == ()
    assert [f"Declare {hint} ring" in note for note in project.notes] == [True] * bool(hint)


@pytest.mark.parametrize("names", ["back back_right right front left", "a b c d e", "x2 x10 x11"])
def test_a_manifest_without_rings_is_ordered_by_its_names(tmp_path, names):
    doc = ring_document(facings := names.split(), length=2)
    (file := tmp_path / "x.avl").write_bytes(
        bytes(compile_asset(save(tmp_path, doc, orbit(2) * len(facings))))
    )
    assert shape(load_playable(file)) == shape(parse(doc))


def test_a_manifests_rings(tmp_path):
    doc = ring_document(["n", "e", "s", "w"], length=2)
    asset, file = compile_asset(save(tmp_path, doc, orbit(2) * 4)), tmp_path / "x.avl"
    file.write_bytes(bytes(asset))
    assert shape(load_playable(file)) == shape(parse(doc))

    states = doc["rings"][0]["states"][::-1]
    asset.manifest["rings"] = [
        {"id": "own", "states": states, "cyclic": True, "tieBreak": "backward", "maxChainedSteps": 3}
    ]
    for step in asset.manifest["edges"]:
        forward = (states.index(step["to"]) - states.index(step["from"])) % 4 == 1
        step |= {"ring": "own", "step": 1 if forward else -1, "derived": True}
    file.write_bytes(bytes(asset))
    (ring,) = (project := load_playable(file)).rings
    assert (ring.id, list(ring.states), ring.tie_break, ring.max_chained_steps) == (
        "own",
        states,
        "backward",
        3,
    )
    assert (len(ring.steps), project.notes) == (8, ())
