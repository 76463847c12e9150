"""Characters with several actions: some play once, or there and back."""

import json

import numpy as np
import pytest

from aval_continuity import Player, UsageError, init, load_project, update
from aval_continuity.art.playing import Manner
from aval_continuity.project.action_edges import wanted_links
from aval_continuity.project.edge_room import within_limits
from aval_continuity.project.expansion import expand
from tests import deliveries as made
from tests.deliveries import blocks, played, visible
from tests.support import FACINGS
from tests.switches import dial, visits

ART = blocks(2, 4)
SIDES = "e,w"


def test_idle_walk_and_attack_in_eight_facings_fill_avals_edges(tmp_path):
    sheet = made.write_sheet(tmp_path / "hero.png", blocks(8, 6))
    columns = "idle=1-2, walk=3-4, Attack=5-6"
    result = init(sheet, tmp_path / "out", facings=FACINGS, columns=columns, once="ATTACK")
    project = load_project(result.path)
    assert [ring.id for ring in project.rings] == ["facing.idle", "facing.walk"]
    assert len(json.loads(expand(project).content)["edges"]) == 64
    assert np.array_equal(visible(played(result.path)["attack_ne"]), blocks(8, 6)[1, 4:])
    for facing in FACINGS:
        player = Player(project, initial_state=f"idle_{facing}")
        player.tick()
        assert player.send("attack")
        assert [player.tick().state for _ in range(3)] == [f"attack_{facing}"] * 2 + [f"idle_{facing}"]
        assert player.send("walk").target == f"walk_{facing}"


def fitted(loops, once=(), no_ring=()):
    actions = {name: {facing: f"{name}_{facing}" for facing in FACINGS} for name in (*loops, *once)}
    notes, steps = [], {name: 16 for name in loops if name not in no_ring}
    links = within_limits(*wanted_links(actions, once), 8 * len(actions), steps, notes)
    return {edge for link in links for edge in link.edges}, " ".join(notes)


def test_what_does_not_fit_is_named_and_the_advice_makes_room():
    edges, note = fitted(["idle", "walk", "run"])
    assert ("idle_ne", "walk_ne") not in edges
    assert "idle and walk facing se, nw, sw and ne" in note
    assert "16 more edges. To make room, give --no-ring idle," in note
    edges, note = fitted(["idle", "walk", "run"], no_ring=["idle"])
    assert (len(edges), {("idle_ne", "walk_ne"), ("walk_ne", "run_ne")} <= edges) == (32, True)
    assert "Left out" not in note


def test_no_action_is_entered_that_cannot_be_left():
    edges, _ = fitted(["idle", "walk"], once=["attack", "hit"])
    entered = {target for _, target in edges if target.startswith(("attack", "hit"))}
    assert {state.partition("_")[0] for state in entered} == {"attack", "hit"}
    assert all((state, f"idle_{state.partition('_')[2]}") in edges for state in entered)


def test_there_and_back_shows_each_end_once():
    assert Manner(returns=True).shown([1, 2, 1]) == [0, 1, 1, 2, 1, 1]
    assert Manner(once=True, returns=True).shown([1, 1, 1]) == [0, 1, 2, 1, 0]


def test_an_action_that_does_not_close_gets_advice_that_mends_it(tmp_path):
    art = tmp_path / "art"
    made.write_clip(art / "idle.mov", [dial(0, n / 12) for n in range(12)])
    made.write_clip(art / "attack.mov", [dial(n / 11, 0.5) for n in range(12)])
    made.write_clip(art / "sway.mov", [dial((1 - np.cos(np.pi * n / 11)) / 2, 0) for n in range(12)])
    notes = " ".join(init(art, tmp_path / "first").notes)
    assert ("--once attack." in notes, "--pingpong sway;" in notes, "idle" in notes) == (True, True, False)
    result = init(art, tmp_path / "second", once="attack", pingpong="sway")
    assert not [seam.id for seam in result.report.seams if seam.kind == "loop" and seam.findings]
    assert [state.range for state in result.states] == [(0, 12), (0, 12), (0, 22)]
    assert visits(result.path, "attack") == ["idle", "attack", "idle"]
    assert load_project(result.path).edges_between["attack", "idle"].mode == "hard-cut"


@pytest.mark.parametrize("light", [1, 0.7])
def test_an_action_that_ends_at_rest_returns_without_a_cut(tmp_path, light):
    made.write_clip(tmp_path / "art/idle.mov", [dial(0, n / 12, light=light) for n in range(12)])
    made.write_clip(tmp_path / "art/nod.mov", [dial(np.sin(np.pi * n / 24) ** 4, n / 12) for n in range(24)])
    project = load_project(init(tmp_path / "art", tmp_path / "out", once=["nod"]).path)
    assert project.edges_between["nod", "idle"].start.type == "finish"


@pytest.mark.parametrize(
    ("tag", "options", "frames", "loops"),
    [
        ({"repeat": "1"}, {}, [0, 1, 2, 3], False),
        ({"repeat": 2}, {}, [0, 1, 2, 3] * 2, False),
        ({"repeat": "2", "direction": "pingpong"}, {}, [0, 1, 2, 3, 2, 1, 0], False),
        ({"direction": "pingpong"}, {"pingpong": "hit"}, [0, 1, 2, 3, 2, 1], True),
        ({"repeat": "1"}, {"loop": "hit"}, [0, 1, 2, 3], True),
    ],
)
def test_aseprites_repeat_plays_a_tag_so_many_times(tag, options, frames, loops, tmp_path):
    data = json.loads((path := made.write_aseprite(tmp_path / "a.json", ART, ["idle", "hit"])).read_text())
    data["meta"]["frameTags"][1] |= tag
    path.write_text(json.dumps(data))
    result = init(path, tmp_path / "out", **options)
    assert np.array_equal(visible(played(result.path)["hit"]), ART[1, frames])
    assert load_project(result.path).states["hit"].body.loops == loops


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "idle=1-2,walk=3-5"}, "has only 4 columns"),
        ({"columns": "idle=0-2"}, "from 1"),
        ({"columns": "idle=1-2+"}, "from 1"),
        ({"columns": "idle=1+3-2"}, "from 1"),
        ({"columns": "idle=5+1"}, "has only 4 columns"),
        ({"columns": "idle=1,Idle=2"}, "more than once"),
        ({"columns": "idle=1-2,attack=3-4", "once": "atack"}, "--once: .* did you mean 'attack'"),
        ({"once": "hero", "loop": "hero"}, "both have hero"),
        ({"once": "hero", "kind": "hover"}, "do not go with"),
    ],
)
def test_options_that_do_not_fit_the_art_are_refused(options, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        init(made.write_sheet(tmp_path / "hero.png", ART), tmp_path / "out", facings=SIDES, **options)


def test_only_chooses_among_columns_and_the_rest_are_named(tmp_path):
    sheet = made.write_sheet(tmp_path / "walk.png", ART)
    result = init(sheet, tmp_path / "out", facings=SIDES, columns="nod=1-2,bow=3", only="nod")
    assert [state.id for state in result.states] == ["nod_e", "nod_w"]
    assert any("column 4" in note for note in result.notes)


def test_an_action_plays_its_runs_of_columns_in_order_also_after_an_update(tmp_path):
    sheet = made.write_sheet(tmp_path / "hero.png", ART)
    result = init(sheet, tmp_path / "out", facings=SIDES, columns="walk=2-4 + 3+1")
    assert np.array_equal(visible(played(result.path)["walk_w"]), ART[1, [1, 2, 3, 2, 0]])
    made.write_sheet(sheet, ART[::-1])
    update(result.path)
    assert np.array_equal(visible(played(result.path)["walk_w"]), ART[0, [1, 2, 3, 2, 0]])
