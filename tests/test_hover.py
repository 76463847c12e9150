"""`init`, from clips to a hover or a toggle."""

import json
import shlex
from html.parser import HTMLParser

import numpy as np
import pytest

from aval_continuity import MediaError, Player, UsageError, check, init, load_project, preview, suggest
from aval_continuity.art.role_names import kind_named, roles_named
from aval_continuity.operations.expand import expand
from aval_continuity.project.editing import with_portals, with_waits
from aval_continuity.turns.script import parse_cue, play
from tests.deliveries import write_clip
from tests.retouching import expose
from tests.support import CORPUS, needs_corpus, orbit, read_png
from tests.switches import USUAL, dial, parts, portals, visits, write_clips

ROUND_TRIP = ["idle", "entering", "hover", "exiting", "idle"]
EVENTS = "hover.enter", "hover.leave"


def compiles_as_it_is(path):
    project = load_project(path)
    return expand(project, project.content) == (project.content, ())


def origins(made):
    return {part.role: part.origin.rpartition("/")[2].removesuffix(".mov") for part in made.parts}


@pytest.fixture(scope="module")
def hover(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hover")
    return init(write_clips(folder / "art"), folder / "out")


def test_named_clips_make_the_graph_of_the_demos(hover):
    assert (hover.kind, origins(hover), hover.report.problems) == ("hover", USUAL, ())
    assert visits(hover.path, *EVENTS) == ROUND_TRIP
    assert json.loads(hover.path.read_bytes())["bindings"] == [
        {"source": "engagement.on", "event": "hover.enter"},
        {"source": "engagement.off", "event": "hover.leave"},
    ]
    assert compiles_as_it_is(hover.path)
    assert hover.report == check(hover.path)
    assert len(list((hover.path.parent / "clips").glob("*.mov"))) == 4


def test_it_can_leave_while_it_enters_and_enter_while_it_leaves(hover):
    states = visits(hover.path, *EVENTS, EVENTS[0], ticks=15)
    assert states[:4] == ["idle", "entering", "exiting", "entering"]


def test_every_turn_of_a_loop_has_a_portal(hover):
    assert portals(hover.path, "idle-loop") == portals(hover.path, "hover-loop") == (7, 15)
    assert [(w.event, w.state, w.frames, w.seconds) for w in hover.waits if not w.finishes] == [
        ("hover.enter", "idle", 7, 0.292),
        ("hover.leave", "hover", 7, 0.292),
    ]


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda art: {"active": [np.roll(frame, 4, 0) for frame in art["active"]]}, "offset:hover-loop"),
        (lambda art: {"enter": art["leave"], "leave": art["enter"]}, "mismatch:hover-in"),
    ],
    ids=["a loop is low", "in and out are exchanged"],
)
def test_a_faulty_clip_does_not_draw_a_portal_from_the_last_frame(tmp_path, spoil, problem):
    art = parts((1, 1), cycle=16)
    made = init(write_clips(tmp_path / "art", art=art | spoil(art)), tmp_path / "out")
    assert portals(made.path, "idle-loop") == portals(made.path, "hover-loop") == (15,)
    assert made.report.problems[0].id == problem


def test_a_loop_that_starts_elsewhere_is_named_though_the_clip_that_follows_is_dark(tmp_path):
    art = parts((1, 1), cycle=16)
    art |= {"rest": art["rest"][5:] + art["rest"][:5], "enter": [expose(f, -0.4) for f in art["enter"]]}
    made = init(write_clips(tmp_path / "art", art=art), tmp_path / "out")
    assert portals(made.path, "idle-loop") == (15,)
    assert {problem.id for problem in made.report.problems} == {"colour:hover-in", "phase:idle-loop"}


def test_the_contact_sheet_draws_the_graph_above_a_row_for_each_part(hover):
    sheet = read_png(hover.contact_sheet)
    arrows = np.nonzero((sheet[..., :3] == (255, 190, 60)).all(axis=2))[0]
    warm = np.nonzero((sheet == dial(1, 0)[30, 31]).all(axis=2))[0]
    assert arrows.min() < warm.min() < arrows.max() < warm.max()


@pytest.mark.parametrize(
    "names",
    [
        "idle hover-in hover-loop hover-out",
        "01_Rest 02_Enter 03_Loop 04_Leave",
        "ctaIdle ctaMouseOver ctaHoverLoop ctaMouseOut",
        "IDLE_v2 HOVERIN_v2 HOVERLOOP_v2 HOVEROUT_v2",
        "orbidle orbin orbhover orbout",
        "sign_in_idle sign_in_in sign_in_hover sign_in_out",
        "hover_idle hover_in hover_loop hover_out",
        "idle idle2hover hover hover-to-idle",
        "off turn-on on turn-off",
        "off_loop off_on on_loop on_off",
        "default entering active exiting",
        "idle/loop hover/start hover/loop hover/end",
        "idle hover_on hover hover_off",
    ],
)
def test_the_usual_words_are_known(names):
    named = roles_named([("art", *name.split("/")) for name in names.split()])
    assert all(role in roles for role, roles in zip(USUAL, named, strict=True))
    assert sum(roles[0] == role for role, roles in zip(USUAL, named, strict=True)) >= 3


def test_words_inside_other_words_say_nothing():
    assert roles_named([("art", name) for name in ("lion", "spin", "shout", "forest")]) == [()] * 4


@pytest.mark.parametrize(
    ("names", "kind"),
    [
        ("off on", "toggle"),
        ("toggle_idle toggle_in", "toggle"),
        ("idle in out", "hover"),
        ("hover_on hover_off", "hover"),
    ],
)
def test_the_names_tell_a_toggle_from_a_hover(names, kind):
    assert kind_named([("art", name) for name in names.split()]) == kind


def test_a_toggle_answers_one_event_and_ends_settle_vague_names(tmp_path):
    names = dict(zip(USUAL, ["Off", "On", "On loop", "Off anim"], strict=True))
    made = init(write_clips(tmp_path / "art", names), tmp_path / "out")
    assert (made.kind, origins(made)) == ("toggle", names)
    assert json.loads(made.path.read_bytes())["bindings"] == [{"source": "activate", "event": "toggle"}]
    assert visits(made.path, "toggle", "toggle") == ["off", "turning-on", "on", "turning-off", "off"]


def test_ends_give_the_roles_that_names_do_not(tmp_path):
    names = {"intro": "e", "rest": "d", "enter": "a", "active": "b", "leave": "c"}
    made = init(write_clips(tmp_path / "art", names, parts(intro=8)), tmp_path / "out")
    assert (origins(made), {part.role_from for part in made.parts}) == (names, {"ends"})
    assert Player(made.path).tick().unit == "intro"


def test_the_order_settles_which_loop_rests(tmp_path):
    art = write_clips(tmp_path / "art", dict(zip(USUAL, "abcd", strict=True)))
    made = init([art / f"{name}.mov" for name in "cdab"], tmp_path / "out", kind="toggle")
    assert (list(origins(made).values()), made.kind) == (list("cdab"), "toggle")


@pytest.mark.parametrize(("lacking", "unit"), [("leave", "hover-in"), ("enter", "hover-out")])
def test_one_way_is_played_both_ways(lacking, unit, tmp_path):
    names = {role: name for role, name in USUAL.items() if role != lacking}
    made = init(write_clips(tmp_path / "art", names), tmp_path / "out")
    assert load_project(made.path).units[unit].kind == "reversible"
    assert visits(made.path, *EVENTS) == ["idle", "hover", "idle"]
    assert compiles_as_it_is(made.path)


def test_with_no_hover_loop_the_way_in_holds_its_end(tmp_path):
    names = {role: name for role, name in USUAL.items() if role != "active"}
    made = init(write_clips(tmp_path / "art", names), tmp_path / "out")
    assert visits(made.path, *EVENTS) == ["idle", "hover", "exiting", "idle"]
    assert compiles_as_it_is(made.path)


def test_one_clip_that_goes_one_way_gets_a_still_at_each_end(tmp_path):
    clip = write_clip(tmp_path / "slide.mov", [dial(n / 11, 0) for n in range(12)])
    made = init(clip, tmp_path / "out", kind="hover")
    assert [(part.role_from, part.range) for part in made.parts] == [
        ("still", (0, 2)),
        ("take", (1, 11)),
        ("still", (0, 2)),
    ]
    assert (visits(made.path, *EVENTS), compiles_as_it_is(made.path)) == (["idle", "hover", "idle"], True)


def test_two_loops_that_never_meet_are_joined_by_hard_cuts(tmp_path):
    made = init(write_clips(tmp_path / "art", {"rest": "idle", "active": "hover"}), tmp_path / "out")
    assert [edge.mode for edge in load_project(made.path).edges] == ["hard-cut"] * 2
    assert (visits(made.path, *EVENTS)[-2:], compiles_as_it_is(made.path)) == (["hover", "idle"], True)


def test_a_larger_clip_and_a_near_rate_are_conformed(tmp_path):
    art = write_clips(tmp_path / "art")
    write_clip(art / "hover-in.mov", parts(side=96)["enter"], 25)
    made = init(art, tmp_path / "out")
    assert (made.size, made.frame_rate, made.parts[1].range) == ((48, 48), 24, (0, 16))
    assert [word in " ".join(made.notes) for word in ("scale down", "24 fps")] == [True, True]
    assert compiles_as_it_is(made.path)


@pytest.mark.parametrize(
    ("name", "frames", "rate", "message"),
    [
        ("hover-in", [f[:40] for f in parts()["enter"]], 24, "48×40, which is another shape"),
        ("hover-in", parts()["enter"], 30, r"24 fps and .*hover-in.mov at 30.*--fps 24"),
        ("idle v2", parts()["rest"], 24, "named for the same part"),
    ],
)
def test_clips_that_do_not_go_together_are_refused(name, frames, rate, message, tmp_path):
    write_clip(write_clips(tmp_path / "art") / f"{name}.mov", frames, rate)
    with pytest.raises(UsageError, match=message):
        init(tmp_path / "art", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_it_asks_where_neither_names_nor_ends_are_enough(tmp_path):
    art = parts()
    art["active"] = orbit(size=(48, 48))
    with pytest.raises(UsageError, match="--as hover"):
        init(write_clips(tmp_path / "art", dict(zip(USUAL, "abcd", strict=True)), art), tmp_path / "out")


def test_a_character_is_no_hover_and_as_loop_makes_none(tmp_path):
    art = write_clips(tmp_path / "art", {"rest": "idle", "active": "hover", "enter": "walk"})
    assert init(art, tmp_path / "a").kind == "loop"
    assert init([art / "idle.mov", art / "hover.mov"], tmp_path / "b", kind="loop").parts == ()


def test_the_command_ends_with_commands_that_work_and_markup_that_is_safe(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = 'my "<b>" site'
    text = cli("init", write_clips(tmp_path / "art"), "-o", name, "--max-wait", 3).out
    assert "hover.enter: 0.29 s (7 frames) in idle" in text
    assert "No sound portals give --max-wait 3 in idle-loop: the least is 7 frames" in text
    (command,) = [shlex.split(line) for line in text.splitlines() if "avl-continuity preview" in line]
    assert (cli(*command[2:]).code, (tmp_path / name / "preview.mp4").exists()) == (0, True)
    tags, parser = {}, HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update({tag: dict(attributes)})
    parser.feed(text[text.index("<button") :])
    assert (list(tags), tags["button"]["aria-label"]) == (["button", "aval-player", "source", "script"], name)


def test_suggest_adds_portals_for_a_wait_and_says_what_it_cannot_give(hover):
    slow = with_portals(load_project(hover.path), {("idle-loop", "default"): (15,)})
    found, quick = suggest(with_waits(slow, {"idle.entering": 15}), max_wait=6)
    assert (found.ports[0].suggested, quick.edges[0].start.max_wait_frames) == ((7, 15), 7)
    assert ["the least is 7 frames" in sentence for sentence in found.unmet] == [True, True]


def shown(project, *cues):
    notes, loaded = [], load_project(project)
    ticks = play(loaded, [parse_cue(loaded, cue) for cue in cues], notes=notes)
    return [
        (t.state, t.number) for at, t in enumerate(ticks) if not at or ticks[at - 1].state != t.state
    ], notes


def test_a_preview_of_events_plays_on_until_it_rests(hover, tmp_path):
    quick = [("idle", 0), ("entering", 8), ("exiting", 24), ("idle", 40)]
    assert shown(hover.path, "hover.enter@5", "hover.leave@10") == (quick, [])
    assert [state for state, _ in shown(hover.path, *EVENTS)[0]] == ROUND_TRIP
    assert len(preview(hover.path, "hover.enter@5 event:hover.leave@10", tmp_path / "a.apng")) == 56


def test_an_event_that_is_early_is_sent_again_and_one_that_does_nothing_is_named(hover):
    states, (note,) = shown(hover.path, "hover.enter@1", "hover.leave@3")
    assert ([state for state, _ in states], "again at tick 8" in note) == (
        ["idle", "entering", "exiting", "idle"],
        True,
    )
    assert shown(hover.path, "hover.leave@2")[1] == [
        "hover.leave did nothing at tick 2: it fires no edge from idle."
    ]
    with pytest.raises(UsageError, match=r"did you mean 'hover\.enter'"):
        shown(hover.path, "hover.entr")


@needs_corpus
def test_the_orb_answers_in_three_frames(tmp_path):
    made = init(CORPUS.parent / "hover" / "orb" / "clips", tmp_path / "out")
    assert portals(made.path, "idle-loop") == portals(made.path, "hover-loop") == tuple(range(2, 24, 3))
    assert (made.report.problems, visits(made.path, *EVENTS)) == ((), ROUND_TRIP)


def test_a_clip_that_cannot_be_read_is_not_lost_in_silence(tmp_path):
    folder = write_clips(tmp_path / "art")
    unread = next(folder.glob("hover-out.*")).rename(folder / "hover-out.avi")
    with pytest.raises(MediaError, match=r"hover-out\.avi: this kind of file cannot be read"):
        init(sorted(folder.iterdir()), tmp_path / "site")
    assert f"Left out, as of a kind that cannot be read: {unread}." in init(folder, tmp_path / "site").notes


def test_a_bad_frame_is_no_portal_and_a_portal_on_one_shows_it(tmp_path):
    art = parts()
    art["active"][7] = expose(art["active"][7], -1.5)
    path = init(write_clips(tmp_path / "art", art=art), tmp_path / "out").path
    assert portals(path, "hover-loop") == (15,)
    path.write_bytes(with_portals(load_project(path), {("hover-loop", "default"): (7, 15)}).content)
    (problem,) = check(path).problems
    assert (problem.finding.code, "hover.exiting:departure@7" in problem.seams) == ("glitch", True)
