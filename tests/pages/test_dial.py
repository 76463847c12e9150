"""The dial, which must play what `Player` plays."""

import json
import random

from playwright.sync_api import expect

from aval_continuity import Player
from tests.pages.support import STILL, make_page, press
from tests.support import HARD_CUT, body, document, edge, orbit, ring_document, save
from tests.test_player import FINISH, add_pivot

TEN_A_SECOND = {"frameRate": {"numerator": 10, "denominator": 1}}
COMPLETION = {"start": FINISH, "trigger": {"type": "completion"}}


def follow(page, player, ticks):
    """The dial must show what our player shows, tick for tick."""
    for _ in range(ticks):
        page.clock.run_for(100)
        tick = player.tick()
        shown = page.evaluate("({...document.querySelector('.ring').dataset})")
        assert shown == {"state": tick.state, "unit": tick.unit, "frame": str(tick.frame)}


def turn(page, player, state):
    page.get_by_role("button", name=f"Turn to {state}", exact=True).click()
    player.set_state(state)


def test_the_dial_plays_turns_and_retargets_as_the_player_does(visit, tmp_path):
    doc = add_pivot(ring_document(maxChainedSteps=3), "n", "ne")
    doc["rings"][0]["overrides"].append({"from": "walk_nw", "to": "walk_w", "mode": "cut", "start": HARD_CUT})
    path = save(tmp_path, {**doc, "frameRate": {"numerator": 10, "denominator": 1}}, orbit() * 8)
    page, player = visit(make_page(path, tmp_path)), Player(path)
    expect(page.locator(".ring .heading button:visible")).to_have_text("Pause")
    assert [page.locator(f".step[data-mode={mode}]").count() for mode in ("cut", "hard-cut", "unit")] == [
        13,
        1,
        2,
    ]
    player.tick()
    for state, ticks in (("walk_e", 10), ("walk_n", 5), ("walk_se", 20), ("walk_w", 1), ("walk_nw", 40)):
        turn(page, player, state)
        follow(page, player, ticks)
    turn(page, player, "walk_se")
    expect(page.locator(".progress")).to_contain_text("no route")
    turn(page, player, "walk_sw")
    follow(page, player, 12)
    assert player.state == "walk_sw"
    page.locator('.step[data-edge="facing.walk.nw.w"]').press("Enter")
    expect(page.locator("#takes")).to_be_visible()


def completing():
    """walk_e ends in walk_s. walk_w leaves the ring and comes back by a bridge, and walk_sw for good."""
    doc = add_pivot(ring_document(), "n", "ne") | TEN_A_SECOND
    for index in (2, 5, 6):
        doc["units"][index]["playback"] = "finite"
    doc["units"] += [body("trip.body", 0, 8, playback="finite"), body("sit.body", 0, 8)]
    doc["units"].append({"id": "rise", "kind": "bridge", "source": "art", "range": [0, 3]})
    doc["states"] += [{"id": name, "bodyUnit": f"{name}.body"} for name in ("trip", "sit")]
    doc["edges"] = [
        edge("walk_e", "walk_s", **COMPLETION),
        edge("walk_w", "trip", **COMPLETION),
        edge("trip", "walk_n", transition={"kind": "locked", "unit": "rise"}, **COMPLETION),
        edge("walk_sw", "sit", **COMPLETION),
    ]
    return doc


def test_the_dial_follows_completion_edges_as_the_player_does(visit, tmp_path):
    path = save(tmp_path, completing(), orbit() * 8)
    page, player = visit(make_page(path, tmp_path)), Player(path)
    player.tick()
    for state, ticks, end in (("walk_e", 30, "walk_s"), ("walk_sw", 20, "sit")):
        turn(page, player, state)
        follow(page, player, ticks)
        assert player.state == end
    page.get_by_role("button", name="Back to the ring").click()
    expect(page.locator(".ring")).to_have_attribute("data-state", "walk_n")

    chance, scripts, expected = random.Random(0), [], []
    for _ in range(60):
        player, script = Player(path), []
        player.tick()
        for _ in range(12):
            script.append((target := chance.choice(player.rings[0].states), ticks := chance.randrange(25)))
            player.set_state(target)
            expected += [
                [tick.state, tick.unit, tick.frame] for tick in (player.tick() for _ in range(ticks))
            ]
        scripts.append(script)
    played = page.evaluate(
        """scripts => import("turn.js").then(({ Turn }) => JSON.stringify(scripts.flatMap((script) => {
          const turn = new Turn("walk_n");
          return script.flatMap(([target, ticks]) => {
            turn.request(target);
            return Array.from({ length: ticks }, () => (turn.tick(), [turn.state, turn.unit, turn.frame]));
          });
        })))""",
        scripts,
    )
    assert json.loads(played) == expected
    assert {"rise", "sit.body", "pivot.n.ne"} <= {unit for _, unit, _ in expected}


def test_every_ring_plays_on_has_whole_labels_and_is_reached_by_keys(visit, tmp_path):
    compass = ["north", "north_east", "east", "south_east", "south", "south_west", "west", "north_west"]
    doc = document([*compass, "run_a", "run_b", "run_c"]) | TEN_A_SECOND
    doc["rings"] = [
        {"id": name, "states": states, "cyclic": True, "turn": {"mode": "cut"}}
        for name, states in (("walk", compass), ("run", ["run_a", "run_b", "run_c"]))
    ]
    page = visit(
        make_page(save(tmp_path, doc, orbit() * 11), tmp_path), viewport={"width": 1440, "height": 900}
    )
    labels = page.locator(".ring").first.locator(".state span")
    assert [text.replace("\u200b", "") for text in labels.all_inner_texts()] == compass
    assert not any(labels.evaluate_all("all => all.map(label => label.scrollWidth > label.clientWidth)"))
    reached = []
    for key in ("r", "ArrowLeft", "ArrowRight", "ArrowRight", "ArrowDown", "ArrowUp", "r", "ArrowRight"):
        press(page, [key])
        reached.append(page.evaluate("document.activeElement.title"))
    assert reached == ["north", "north_west", "north", "north_east", "run_a", "north", "run_a", "run_b"]
    press(page, ["Enter"])
    page.clock.run_for(1100)
    shown = page.locator(".ring").last.evaluate("ring => [ring.dataset.state, ring.dataset.frame]")
    assert shown == ["run_b", "3"]


def test_a_wait_with_too_few_frames_says_so(visit, tmp_path):
    path = save(tmp_path, ring_document(["a", "b"], 200, cyclic=False), orbit(200) * 2)
    page = visit(make_page(path, tmp_path))
    press(page, ["r", "Tab", "Enter"])
    expect(page.locator(".progress")).to_contain_text("of its 200 frames")


def test_north_is_at_the_top_and_the_dial_marks_and_explains(visit, tmp_path):
    names = ["south", "south_east", "east", "north_east", "north", "north_west", "west", "south_west"]
    long = [f"{word}_of_a_very_long_name" for word in ("alpha", "another", "apart")]
    doc = document([*names, *long]) | TEN_A_SECOND
    doc["rings"] = [
        {"id": name, "states": states, "cyclic": True, "turn": {"mode": "cut"}, "maxChainedSteps": 2}
        for name, states in (("walk", names), ("long", long))
    ]
    frames = orbit() * 11
    frames[19] = frames[19] * 0  # in east
    page = visit(make_page(save(tmp_path, doc, frames), tmp_path), **STILL)
    places = {name: page.locator(f".state[title={name}]").bounding_box() for name in names}
    assert (min(names, key=lambda n: places[n]["y"]), max(names, key=lambda n: places[n]["x"])) == (
        "north",
        "east",
    )
    page.get_by_role("button", name="Turn to north", exact=True).click()
    expect(page.locator(".progress").first).to_contain_text(
        "takes 4 steps, and this ring's maxChainedSteps is 2"
    )
    expect(page.locator(".names")).to_contain_text("2: another")
    crossed = page.evaluate(
        """() => [...document.querySelectorAll(".state span")].filter((label) => {
          const box = label.getBoundingClientRect();
          return [...label.closest(".dial").querySelectorAll(".shaft")].some((shaft) =>
            Array.from({ length: 21 }, (_, at) => shaft.getPointAtLength((shaft.getTotalLength() * at) / 20))
              .map((point) => new DOMPoint(point.x, point.y).matrixTransform(shaft.getScreenCTM()))
              .some(({ x, y }) => box.left < x && x < box.right && box.top < y && y < box.bottom));
        }).map((label) => label.textContent)"""
    )
    assert crossed == []
    expect(page.locator(".dial [data-state]")).to_have_attribute("data-state", "east")
    page.click(".dial [data-state] .badge")
    expect(page.locator("#seam-title")).to_contain_text("east.body:")


def test_a_red_arrow_opens_its_steps_worst_seam_against_a_baseline(visit, cli, tmp_path):
    doc, baseline = ring_document(["a", "b"], 12, cyclic=False), tmp_path / "main.json"
    frames = orbit(12) * 2
    frames[5] = frames[5] * 0
    doc["units"][0]["ports"][0]["portalFrames"] = [5]
    cli("check", save(tmp_path, doc, frames), "-o", baseline)
    doc["units"][0]["ports"][0]["portalFrames"] = [5, 11]
    page = visit(make_page(save(tmp_path, doc), tmp_path, "--baseline", baseline), **STILL)
    arrow = page.locator('.step[data-edge="facing.walk.a.b"]')
    assert page.locator("#seams a").first.get_attribute("href") == "#facing.walk.a.b:departure@11"
    assert [arrow.get_attribute(name) for name in ("data-status", "href")] == [
        "review",
        "#facing.walk.a.b:departure@5",
    ]
