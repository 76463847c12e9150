"""The try-it pane, which must play what `Player` plays."""

import json
import random

import pytest
from playwright.sync_api import expect

from aval_continuity import Player
from tests.pages.support import HOSTILE, STILL, make_page, settle
from tests.pages.test_dial import COMPLETION, TEN_A_SECOND
from tests.support import document, edge, hard_cut, orbit, save

BINDINGS = {"engagement.on": "enter", "engagement.off": "leave", "activate": "toggle", HOSTILE: HOSTILE}


def on(event):
    return {"trigger": {"type": "event", "name": event}}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """An intro, a reversible pair, a finite body and a hard cut. `out` is far darker than the rest."""
    doc = document(["idle", "hover", "out"]) | TEN_A_SECOND
    doc["units"][2]["playback"] = "finite"
    doc["units"].append({"id": "hello", "kind": "one-shot", "source": "art", "range": [4, 8]})
    doc["units"].append({"id": "rise", "kind": "reversible", "source": "art", "range": [0, 8]})
    doc["states"][0]["initialUnit"] = "hello"
    rise = {"kind": "reversible", "unit": "rise"}
    doc["edges"] = [
        edge("idle", "hover", transition=rise | {"direction": "forward"}, **on("enter")),
        edge("hover", "idle", transition=rise | {"direction": "reverse"}, **on("leave")),
        hard_cut("hover", "out", **on("toggle")),
        edge("out", "idle", **COMPLETION),
    ]
    doc["bindings"] = [{"source": source, "event": event} for source, event in BINDINGS.items()]
    folder = tmp_path_factory.mktemp("hover")
    path = save(folder, doc, orbit() * 2 + orbit(colour=(20, 40, 120)))
    return path, make_page(path, folder)


def test_pointer_keyboard_and_click_play_as_the_player_does(visit, project):
    page, player = visit(project[1]), Player(project[0])
    pane, stage = page.locator("#try-it"), page.locator("#try-it .screen")
    page.locator(".top").get_by_role("button", name="Try it").click()
    expect(pane.locator(".heading button").last).to_have_text("Pause")
    player.tick()
    for act, event, ticks, end in (
        (stage.hover, "enter", 22, "hover"),
        (stage.click, "toggle", 2, "out"),
        (lambda: page.mouse.move(0, 0), "leave", 9, "idle"),
        (lambda: [page.keyboard.press(key) for key in ("Shift+Tab", "Tab")], "enter", 9, "idle"),
        (lambda: page.keyboard.press("Tab"), "leave", 5, "idle"),
    ):
        act()
        player.send(event)
        expect(pane.locator("li").first).to_contain_text(f"sent {event}")
        page.clock.run_for(100 * ticks)
        *_, tick = (player.tick() for _ in range(ticks))
        shown = pane.evaluate("pane => ({...pane.dataset})")
        assert shown == {"state": end, "unit": tick.unit, "frame": str(tick.frame)}
        expect(pane.locator(".node[aria-current=true] > text")).to_have_text(tick.state)
    assert pane.get_by_text("leave: fires no edge from out").count() == 1
    pane.locator('[data-edge="out.idle"][data-status=review] .badge').click()
    expect(page.locator("#seam-title")).to_contain_text("out.idle")


def test_a_tap_engages_and_any_events_play_as_the_player_does(visit, project):
    page = visit(project[1], has_touch=True, **STILL)
    for selector, source in ("#try-it .screen", "engagement.on"), ("#try-it h2", "engagement.off"):
        page.tap(selector)
        expect(page.locator("#try-it ol")).to_contain_text(source)
    settle(page)
    chance, scripts, expected = random.Random(0), [], []
    for _ in range(60):
        player = Player(project[0])
        player.tick()
        scripts.append(
            [(chance.choice(["enter", "leave", "toggle"]), chance.randrange(12)) for _ in range(12)]
        )
        for event, ticks in scripts[-1]:
            expected.append(player.send(event) is not None)
            expected += [
                [tick.state, tick.unit, tick.frame] for tick in (player.tick() for _ in range(ticks))
            ]
    played = page.evaluate(
        """async (scripts) => {
          const { Turn } = await import("turn.js");
          return JSON.stringify(JSON.parse(scripts).flatMap((script) => {
            const turn = new Turn("idle", "hello");
            const tick = () => (turn.tick(), [turn.state, turn.unit, turn.frame]);
            const play = ([event, length]) => [turn.send(event) !== null, ...Array.from({ length }, tick)];
            return script.flatMap(play);
          }));
        }""",
        json.dumps(scripts),
    )
    assert json.loads(played) == expected
