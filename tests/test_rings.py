"""Expanding rings into steps, and the thirteen ring errors."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aval_continuity import ProjectError
from aval_continuity.project import list_seams
from tests.support import FACINGS, HARD_CUT, document, edge, hard_cut, parse, portal, ring_document

PIVOT = {"id": "pivot", "kind": "bridge", "source": "art", "range": [0, 4]}


def test_an_eight_state_cut_ring_has_sixteen_derived_steps():
    (ring,) = parse(ring_document()).rings
    assert len(ring.steps) == 16
    assert {(s.derived, s.mode, s.start.max_wait_frames, s.continuity) for s in ring.steps} == {
        (True, "cut", 7, "exact-authored")
    }
    assert [step.id for step in ring.steps[:2]] == ["facing.walk.n.ne", "facing.walk.n.nw"]
    assert (ring.max_chained_steps, ring.tie_break) == (4, "forward")


def test_an_authored_edge_beats_an_override_which_beats_the_policy():
    overrides = [
        {"from": "walk_n", "to": f"walk_{to}", "mode": "unit", "unit": "pivot"} for to in ("ne", "nw")
    ]
    doc = ring_document(overrides=overrides)
    doc["units"].append(PIVOT)
    doc["edges"] = [hard_cut("walk_n", "walk_nw")]
    project = parse(doc)
    assert [(s.mode, s.derived) for s in project.rings[0].steps[:3]] == [
        ("unit", True),
        ("hard-cut", False),
        ("cut", True),
    ]
    assert project.notes[0].startswith("facing.walk: n->nw is shadowed by the authored edge walk_n.walk_nw")


def test_an_override_inherits_what_it_omits():
    overrides = [{"from": "walk_n", "to": "walk_ne", "mode": "cut", "start": portal(9)}]
    overrides.append({"from": "walk_n", "to": "walk_nw", "mode": "cut"})
    steps = parse(ring_document(turn={"mode": "cut", "start": HARD_CUT}, overrides=overrides)).rings[0].steps
    assert [(s.start.type, s.continuity) for s in steps[:2]] == [("portal", "exact-authored"), ("cut", "cut")]


def test_a_turn_edge_may_write_its_transition_as_a_mode():
    doc = ring_document()
    doc["units"].append(PIVOT)
    pivot = {"mode": "unit", "unit": "pivot", "direction": "reverse"}
    doc["edges"] = [edge("walk_n", "walk_ne", kind="turn", ring="facing.walk", step=1, transition=pivot)]
    assert parse(doc).rings[0].steps[0].transition.direction == "reverse"


@given(st.integers(2, 16), st.booleans(), st.data())
def test_every_pair_of_neighbours_has_exactly_one_step(size, cyclic, data):
    cyclic &= size > 2
    order = data.draw(st.permutations(range(size)))
    doc = ring_document([f"d{n}" for n in order], cyclic=cyclic)
    states = doc["rings"][0]["states"]
    forward = list(zip(states, states[1:] + states[:1], strict=True))[: size if cyclic else -1]
    expected = {**dict.fromkeys(forward, 1), **{(b, a): -1 for a, b in forward}}
    authored, pivoted = (data.draw(st.sets(st.sampled_from(sorted(expected)))) for _ in range(2))
    doc["units"].append(PIVOT)
    doc["edges"] = [edge(*pair) for pair in authored]
    doc["rings"][0]["overrides"] = [{"from": a, "to": b, "mode": "unit", "unit": "pivot"} for a, b in pivoted]
    project = parse(doc)
    steps = {(step.source.id, step.target.id): step for step in project.rings[0].steps}
    assert {pair: step.step for pair, step in steps.items()} == expected
    assert {pair for pair, step in steps.items() if not step.derived} == authored
    assert {pair for pair, step in steps.items() if step.transition} == pivoted - authored
    assert len({step.id for step in project.edges}) == len(expected)
    assert len(project.notes) == len(authored)
    assert len(list_seams(project)) == size + len(expected) + len(pivoted - authored)


def override(**extra):
    return {"from": "walk_n", "to": "walk_ne", "mode": "cut", **extra}


def turn_edge(to="walk_ne", ring="facing.walk", step=1):
    return edge("walk_n", to, kind="turn", ring=ring, step=step)


def second(name="other"):
    return {"id": name, "states": ["walk_n", "walk_s"], "turn": {"mode": "cut"}}


@pytest.mark.parametrize(
    ("ring", "top", "words"),
    [
        ({"id": "Facing Walk"}, {}, ["Facing Walk", "an id"]),
        ({}, {"rings": second("facing.walk")}, ["facing.walk", "used twice"]),
        ({"states": ["walk_n", "walk_e", "walk_x"]}, {}, ["facing.walk", "walk_x", "does not exist"]),
        ({"states": ["walk_n", "walk_e", "walk_n"]}, {}, ["facing.walk", "walk_n", "twice"]),
        ({"states": ["walk_n", "walk_e"]}, {}, ["facing.walk", "at least 3"]),
        ({"states": ["walk_n"], "cyclic": False}, {}, ["facing.walk", "at least 2"]),
        ({}, {"rings": second()}, ["facing.walk", "other", "walk_n", "one ring"]),
        ({"turn": {"mode": "unit"}}, {}, ["facing.walk", "walk_n->walk_ne", "no pivot"]),
        ({"overrides": [override(mode="unit")]}, {}, ["facing.walk", "walk_n->walk_ne", "no 'unit'"]),
        ({"overrides": [override(to="walk_s")]}, {}, ["facing.walk", "walk_s", "not neighbours"]),
        ({"overrides": [override(), override()]}, {}, ["facing.walk", "walk_ne", "overridden twice"]),
        ({}, {"edges": turn_edge(ring="facing.run")}, ["facing.run", "walk_ne", "does not exist"]),
        ({}, {"edges": turn_edge(to="walk_s")}, ["facing.walk", "walk_s", "not neighbours"]),
        ({}, {"edges": turn_edge(step=-1)}, ["facing.walk", "walk_ne", "it is step 1"]),
        ({"overrides": [override(start={**portal(), "targetPort": "x"})]}, {}, ["facing.walk", "port 'x'"]),
        ({"overrides": [override(start=portal(2))]}, {}, ["facing.walk", "walk_ne", "at least 7"]),
        ({"overrides": [override(mode="unit", unit="x")]}, {}, ["facing.walk", "does not exist"]),
        ({"overrides": [override(mode="unit", unit="walk_n.body")]}, {}, ["facing.walk", "bridge or"]),
        (
            {"overrides": [override(mode="unit", unit="pivot", start=HARD_CUT)]},
            {},
            ["facing.walk", "hard cut"],
        ),
        (
            {"overrides": [override(mode="unit", unit="x")]},
            {"edges": turn_edge()},
            ["facing.walk", "does not exist"],
        ),
        ({"maxChainedSteps": 9}, {}, ["facing.walk", "between 1 and 8"]),
        ({}, {"edges": edge("walk_n", "walk_s", id="facing.walk.n.ne")}, ["walk_n->walk_ne", "already has"]),
    ],
)
def test_each_ring_error_names_the_ring_and_states(ring, top, words):
    doc = ring_document(**ring)
    doc["units"].append(PIVOT)
    for key, entry in top.items():
        doc[key].append(entry)
    with pytest.raises(ProjectError) as caught:
        parse(doc)
    assert any(all(word in issue.message for word in words) for issue in caught.value.issues)


def many_rings(rings, size):
    groups = [[f"act{ring}_{index}" for index in range(size)] for ring in range(rings)]
    doc = document([state for group in groups for state in group])
    doc["rings"] = [
        {"id": f"ring{index}", "states": group, "cyclic": True, "turn": {"mode": "cut"}}
        for index, group in enumerate(groups)
    ]
    return doc


@pytest.mark.parametrize(
    ("rings", "size", "expected"),
    [(9, 3, "9 rings; the limit is 8"), (1, 17, "17 states; the limit is 16"), (5, 13, "130 ring steps")],
)
def test_limits(rings, size, expected):
    with pytest.raises(ProjectError, match=expected):
        parse(many_rings(rings, size))


def test_the_largest_project_fits():
    assert len(parse(many_rings(8, len(FACINGS))).edges) == 128
