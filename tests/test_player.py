"""Routes, requests and playback."""

import json
from itertools import groupby, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aval_continuity import AbortError, Player, RouteError, UsageError
from aval_continuity.project import list_seams
from aval_continuity.turns import RingIntent, TurnStep, plan
from aval_continuity.turns.script import ring_tour
from tests.support import HARD_CUT, body, document, edge, parse, ring_document, save

FINISH = {"type": "finish", "targetPort": "default", "maxWaitFrames": 7}


def add_pivot(doc, a, b, kind="reversible", length=4):
    name = f"pivot.{a}.{b}"
    doc["units"].append({"id": name, "kind": kind, "source": "art", "range": [0, length]})
    doc["rings"][0].setdefault("overrides", []).extend(
        {"from": f"walk_{x}", "to": f"walk_{y}", "mode": "unit", "unit": name, "direction": direction}
        for x, y, direction in ((a, b, "forward"), (b, a, "reverse"))
    )
    return doc


def with_exit(doc):
    """A state off the ring, reached from walk_n and walk_ne by the event `rest`."""
    doc["units"].append(body("sit.body", 0, 8))
    doc["states"].append({"id": "sit", "bodyUnit": "sit.body"})
    rest = {"type": "event", "name": "rest"}
    doc["edges"] += [edge(state, "sit", trigger=rest) for state in ("walk_n", "walk_ne")]
    return doc


def started(doc=None, **options):
    player = Player(parse(doc or ring_document()), **options)
    player.tick()
    return player


def run(player, ticks=60):
    return [player.tick() for _ in range(ticks)]


def visited(ticks):
    return [state.removeprefix("walk_") for state, _ in groupby(tick.state for tick in ticks)]


def test_n_to_e_fires_two_turnsteps():
    events = []
    player = started(on_turnstep=events.append)
    request = player.set_state("walk_e")
    assert player.snapshot().ring_intent == RingIntent("facing.walk", "walk_e")
    ticks = run(player)
    assert events == [
        TurnStep("facing.walk", "walk_n", "walk_ne", 1),
        TurnStep("facing.walk", "walk_ne", "walk_e", 0),
    ]
    assert [(tick.number, tick.frame, tick.seam) for tick in ticks if tick.turnstep] == [
        (8, 0, "facing.walk.n.ne:departure@7"),
        (16, 0, "facing.walk.ne.e:departure@7"),
    ]
    assert (request.resolved, player.snapshot().ring_intent) == (True, None)


@pytest.mark.parametrize(
    ("ring", "source", "target", "expected"),
    [
        ({}, "nw", "ne", "n ne"),
        ({}, "n", "s", "ne e se s"),
        ({"tieBreak": "backward"}, "n", "s", "nw w sw s"),
        ({"cyclic": False}, "nw", "sw", "w sw"),
        ({"cyclic": False}, "w", "n", "sw s se e ne n"),
        ({}, "n", "n", ""),
    ],
)
def test_the_shorter_arc(ring, source, target, expected):
    player = started(ring_document(**ring), initial_state=f"walk_{source}")
    before = player.snapshot()
    assert player.plan_for(f"walk_{target}").states == tuple(f"walk_{name}" for name in expected.split())
    assert player.snapshot() == before
    player.set_state(f"walk_{target}")
    assert visited(run(player))[1:] == expected.split()


def test_an_authored_edge_wins_also_part_way():
    project = parse({**ring_document(), "edges": [edge("walk_ne", "walk_s")]})
    assert plan(project, "walk_n", "walk_s").states == ("walk_ne", "walk_s")


def test_quick_requests_abort_all_but_the_last():
    player, requests, ticks = started(), [], []
    for target in ("ne", "e", "se"):
        requests.append(player.set_state(f"walk_{target}"))
        ticks += run(player, 5)
    assert visited(ticks + run(player)) == ["n", "ne", "e", "se"]
    assert [type(request.error) for request in requests] == [AbortError, AbortError, type(None)]
    assert requests[-1].resolved


def test_the_same_target_joins():
    player = started()
    assert player.set_state("walk_e") is player.set_state("walk_e")


def test_a_waiting_step_is_replaced_and_one_that_has_left_finishes():
    player = started(add_pivot(ring_document(), "n", "ne"))
    player.set_state("walk_e")
    player.set_state("walk_w")
    assert visited(run(player)) == ["n", "nw", "w"]

    player = started(add_pivot(ring_document(), "n", "ne"))
    first = player.set_state("walk_e")
    assert run(player, 9)[-1].unit == "pivot.n.ne"
    player.set_state("walk_nw")
    assert (visited(run(player)), type(first.error)) == (["n", "ne", "n", "nw"], AbortError)


def test_the_current_state_cancels_a_waiting_step():
    player = started()
    first, second = player.set_state("walk_e"), player.set_state("walk_n")
    assert (type(first.error), second.resolved, visited(run(player))) == (AbortError, True, ["n"])


@pytest.mark.parametrize("target", ["walk_s", "nowhere"])
def test_no_route_leaves_the_turn_going(target):
    player = started(ring_document(maxChainedSteps=2))
    first, second = player.set_state("walk_e"), player.set_state(target)
    assert (type(second.error), second.done) == (RouteError, True)
    assert (visited(run(player)), first.resolved) == (["n", "ne", "e"], True)


@pytest.mark.parametrize("leave", [lambda p: p.set_state("sit"), lambda p: p.send("rest")])
def test_an_edge_off_the_ring_clears_the_intent(leave):
    player = started(with_exit(ring_document()))
    turn = player.set_state("walk_s")
    run(player, 10)
    assert player.send("unknown") is None
    request = leave(player)
    assert player.snapshot().ring_intent is None
    assert (visited(run(player)), type(turn.error), request.resolved) == (["ne", "sit"], AbortError, True)


@pytest.mark.parametrize(
    ("kind", "played", "expected"),
    [("reversible", 3, [1, 0]), ("reversible", 1, []), ("bridge", 3, [3, *range(8), 3, 2, 1, 0])],
)
def test_only_a_reversible_unit_turns_back(kind, played, expected):
    player = started(add_pivot(ring_document(), "n", "ne", kind))
    player.set_state("walk_ne")
    run(player, 7 + played)
    request = player.set_state("walk_n")
    *back, landing = run(player, len(expected) + 1)
    assert [tick.frame for tick in back] == expected
    assert (landing.unit, landing.seam, request.resolved) == ("walk_n.body", "facing.walk.ne.n:arrival", True)


@pytest.mark.parametrize(
    ("target", "frames", "waits"), [("ne", 3, []), ("e", 3 + 8, [7]), ("se", 3 + 16, [7, 7]), ("n", 2, [0])]
)
def test_a_plan_counts_what_is_left_of_a_pivot(target, frames, waits):
    events = []
    player = started(add_pivot(ring_document(), "n", "ne"), on_turnstep=events.append)
    first = player.set_state("walk_ne")
    assert (run(player, 9)[-1].unit, player.snapshot().shown.frame) == ("pivot.n.ne", 1)
    planned = player.plan_for(f"walk_{target}")
    assert (planned.best.frames, planned.worst.frames, first.done, events) == (frames, frames, False, [])
    assert [step.best_wait for step in planned.steps] == waits
    request = player.set_state(f"walk_{target}")
    assert [player.tick() and request.done for _ in range(frames)][-2:] == [False, True]


def test_a_plan_counts_what_is_left_of_the_intro():
    doc = ring_document()
    doc["units"].append({"id": "intro", "kind": "one-shot", "source": "art", "range": [0, 5]})
    doc["states"][0]["initialUnit"] = "intro"
    assert started(doc).plan_for("walk_ne").worst.frames == 5 + 8


def test_a_name_that_is_like_none_is_answered_with_some_that_exist():
    assert "has walk_n, walk_ne, walk_e and 5 more" in str(started().set_state("idle").error)
    with pytest.raises(UsageError, match=r"has facing\.walk"):
        ring_tour(started().project, "zoom")


def test_direct_jumps_at_once_with_one_turnstep():
    player = started(with_exit(add_pivot(ring_document(), "n", "ne")), turn_policy="direct")
    assert player.plan_for("walk_se").states == ("walk_se",)
    request, tick = player.set_state("walk_se"), player.tick()
    assert (tick.unit, tick.frame, tick.seam, request.resolved) == ("walk_se.body", 0, None, True)
    assert tick.turnstep == TurnStep("facing.walk", "walk_n", "walk_se", 0)
    player.set_state("walk_n")
    player.tick()
    player.set_state("sit")
    assert [tick.state for tick in run(player, 8)] == ["walk_n"] * 7 + ["sit"]


def test_an_intro_plays_whole_and_a_finite_body_holds_or_completes():
    doc = document(["a", "b", "c"])
    doc["units"][1:] = [body("b.body", 8, 8, playback="finite"), body("c.body", 16, 3, playback="finite")]
    doc["units"].append({"id": "hello", "kind": "one-shot", "source": "art", "range": [0, 3]})
    doc["states"][0]["initialUnit"] = "hello"
    doc["edges"] = [
        edge("a", "b", start=HARD_CUT, continuity="cut", targetRunwayFrames=6),
        edge("b", "c", start=FINISH, trigger={"type": "completion"}),
        edge("b", "a", start=FINISH),
    ]
    player = Player(parse(doc))
    player.set_state("b")
    shown = [(tick.unit[0], tick.frame) for tick in run(player, 17)]
    assert shown == [("h", 0), ("h", 1), ("h", 2), ("a", 0), *(("b", n) for n in range(8))] + [
        ("c", n) for n in (0, 1, 2, 2, 2)
    ]
    player = started(doc, initial_state="b")
    player.set_state("a")
    assert visited(run(player)) == ["b", "a"]


def assert_no_seek(project, ticks):
    seams = {seam.id: seam for seam in list_seams(project)}
    for a, b in pairwise(ticks):
        if b.seam:
            assert (a.unit, a.frame) in [(point.unit.id, point.index) for point in seams[b.seam].origins]
            assert (b.unit, b.frame) == (seams[b.seam].entry.unit.id, seams[b.seam].entry.index)
        else:
            unit = project.units[a.unit]
            steps = (1, -1) if unit.kind != "body" else (1,) if a.frame < unit.length - 1 else (0,)
            assert a.unit == b.unit and b.frame - a.frame in steps


def hover(there="enter", back="leave", kind="reversible"):
    """From a to b and back through one transition, and on from b to c by the event that led to b."""
    doc = document(["a", "b", "c"])
    doc["units"].append({"id": "shift", "kind": kind, "source": "art", "range": [0, 4]})

    def by(event, direction=None):
        transition = {"kind": "locked" if kind == "bridge" else kind, "unit": "shift", "direction": direction}
        return {"trigger": {"type": "event", "name": event}} | (
            {"transition": transition} if direction else {}
        )

    way_back = by(back, "reverse" if kind == "reversible" else None)
    doc["edges"] = [
        edge("b", "c", **by(there)),
        edge("a", "b", **by(there, "forward")),
        edge("b", "a", **way_back),
    ]
    return doc


@pytest.mark.parametrize("events", [("enter", "leave"), ("toggle", "toggle")])
@pytest.mark.parametrize(("ticks", "phase"), [(2, "waiting"), (9, "transition")])
def test_the_opposite_event_cancels_or_turns_back_a_reversible_edge(events, ticks, phase):
    player = started(hover(*events))
    there = player.send(events[0])
    run(player, ticks)
    assert player.snapshot().phase == phase
    back = player.send(events[1])
    assert (visited(run(player)), type(there.error), back.resolved) == (["a"], AbortError, True)


def test_the_opposite_event_does_not_cancel_a_locked_edge():
    player = started(hover(kind="bridge"))
    player.send("enter")
    assert (player.send("leave"), visited(run(player))) == (None, ["a", "b"])


@pytest.mark.parametrize("kind", ["reversible", "bridge"])
def test_a_playing_edges_own_event_comes_before_those_of_its_target(kind):
    player = started(hover(kind=kind))
    request = player.send("enter")
    run(player, 9)
    assert (player.send("enter"), visited(run(player))) == (request, ["a", "b"])


@pytest.mark.parametrize("target", [None, 3, ["walk_e"]])
def test_a_target_that_is_no_id_has_no_route(target):
    player = started()
    assert (type(player.set_state(target).error), player.send(target)) == (RouteError, None)


def test_a_full_circle_each_way_shows_no_seek():
    player, ticks = started(add_pivot(ring_document(), "e", "se")), []
    states = player.rings[0].states
    for target in (*states[1:], *states[:1], *states[::-1]):
        request = player.set_state(target)
        while not request.done:
            ticks.append(player.tick())
    assert sum(bool(tick.turnstep) for tick in ticks) == 16
    assert_no_seek(player.project, ticks)


@st.composite
def rings(draw):
    size = draw(st.integers(2, 9))
    names, cyclic = [f"d{n}" for n in range(size)], size > 2 and draw(st.booleans())
    doc = ring_document(names, cyclic=cyclic, maxChainedSteps=draw(st.integers(1, size)))
    doc["rings"][0]["tieBreak"] = draw(st.sampled_from(["forward", "backward"]))
    for index, unit in enumerate(doc["units"]):
        length, playback = draw(st.integers(1, 8)), draw(st.sampled_from(["loop", "loop", "finite"]))
        portals = draw(st.sets(st.integers(0, length - 1), min_size=1)) | (
            {length - 1} if playback != "loop" else set()
        )
        doc["units"][index] = body(unit["id"], 0, length, sorted(portals), playback)
    for a, b in pairwise(names):
        kind = draw(st.sampled_from(["cut", "hard", "bridge", "reversible"]))
        if kind == "hard":
            hard = {"from": f"walk_{a}", "to": f"walk_{b}", "mode": "cut", "start": HARD_CUT}
            doc["rings"][0].setdefault("overrides", []).append(hard)
        elif kind != "cut":
            add_pivot(doc, a, b, kind, draw(st.integers(1, 5)))
    return parse(doc)


@settings(max_examples=200)
@given(rings(), st.lists(st.tuples(st.integers(0, 8), st.integers(0, 14)), max_size=12))
def test_any_requests_on_any_ring(project, script):
    player, ticks, requests, endings = Player(project), [], [], {}
    states, waited = project.rings[0].states, 0

    def note_endings():
        for request in requests:
            if request.done or request in endings:
                assert endings.setdefault(request, (True, request.error)) == (request.done, request.error)

    def advance(count):
        nonlocal waited
        for _ in range(count):
            before = player.snapshot()
            ticks.append(player.tick())
            left = ticks[-1].seam and not ticks[-1].seam.endswith(":loop")
            waited = waited + 1 if before.phase == "waiting" and not left else 0
            if waited:
                assert waited <= next(e for e in project.edges if e.id == before.edge).start.max_wait_frames
            note_endings()

    advance(1)
    for target, pause in script:
        waiting = player.snapshot().edge
        requests.append(player.set_state(states[target % len(states)]))
        waited *= waiting == player.snapshot().edge
        note_endings()
        advance(pause)
    advance(140)
    reachable = [request for request in requests if not isinstance(request.error, RouteError)]
    assert all(request.done for request in requests)
    assert not reachable or (reachable[-1].resolved and player.state == reachable[-1].target)
    assert_no_seek(project, ticks)


@given(rings(), st.data())
def test_a_plans_times_are_the_players(project, data):
    source, target = data.draw(st.permutations(project.rings[0].states))[:2]
    try:
        planned = plan(project, source, target)
    except RouteError:
        return
    taken = []
    for frame in range(project.states[source].body.length):
        player = Player(project, initial_state=source)
        run(player, frame + 1)
        request = player.set_state(target)
        taken.append(next(count for count in range(1, 999) if player.tick() and request.done))
    assert (min(taken), max(taken)) == (planned.best.frames, planned.worst.frames)


def test_the_plan_command(cli, tmp_path):
    path = save(tmp_path, ring_document(maxChainedSteps=3))
    data = json.loads(cli("plan", path, "walk_n", "walk_e", "--format", "json").out)
    assert (data["states"], data["best"]["frames"]) == (["walk_ne", "walk_e"], 9)
    assert "16 frames (0.53 s) at worst" in cli("plan", path, "walk_n", "walk_e").out
    far = cli("plan", path, "walk_n", "walk_s")
    assert (far.code, "maxChainedSteps 3" in far.err) == (1, True)
    assert cli("plan", path, "walk_n", "walk_x").code == 2
    assert "3 steps, up to 24 frames (0.80 s)" in cli("inspect", path).out
