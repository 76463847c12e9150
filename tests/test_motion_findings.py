"""Stall, reversal, skip, pop and colour, at loops, intros, edges and pivots."""

import cv2
import numpy as np
import pytest

from aval_continuity import check, remedies
from tests.characters import SIDE, causes, picture, stride
from tests.drawings import cycle, over, pendulum, replaced, save_loop, scaled
from tests.retouching import expose
from tests.support import CORPUS, body, document, edge, needs_corpus, orbit, save

CANVAS = (SIDE, SIDE)


def loop(folder, frames):
    return check(save(folder, document(["a"], len(frames), frames[0].shape[1::-1]), frames)).seams[0]


def noisy(frame):
    noise = np.random.default_rng(0).normal(0, 3, frame.shape) * [1, 1, 1, 0]
    return np.clip(frame + noise, 0, 255).astype(np.uint8)


def patched(frame, opacity=1.0):
    frame = frame.copy()
    frame[20:31, 14:25] = (255, 40, 200, round(255 * opacity))
    return frame


def on_a_backdrop(frame):
    alpha = frame[..., 3:] / 255
    return (frame * alpha + np.array([90, 110, 140, 255]) * (1 - alpha)).astype(np.uint8) | np.uint8(
        [0, 0, 0, 255]
    )


def ramp(change, frames, end):
    return [
        change(frame, amount) for frame, amount in zip(frames, np.linspace(0, end, len(frames)), strict=True)
    ]


@pytest.mark.parametrize("finish", [np.copy, on_a_backdrop])
@pytest.mark.parametrize(
    ("code", "damage", "size"),
    [
        ("stall", lambda f: [*f, noisy(f[0])], (1, 1)),
        ("stall", lambda f: [*f, f[0], f[0]], (2, 2)),
        ("reversal", lambda f: f + f[:2], (2, 2)),
        ("reversal", lambda f: f + f[:4], (4, 4)),
        ("skip", lambda f: f[:-2], (1, 3)),
        ("pop", lambda f: ramp(patched, f, 1), (9, 15)),
        ("colour", lambda f: ramp(expose, f, -0.7), (0.55, 0.85)),
    ],
)
def test_a_fault_in_a_loop_is_named_and_sized(tmp_path, code, damage, size, finish):
    seam = loop(tmp_path, [finish(frame) for frame in damage(stride(length=16))])
    (finding,) = seam.causes
    assert (finding.code, finding.unit) == (code, "a.body")
    assert size[0] <= finding.size.value <= size[1]
    assert seam.findings[0] == finding


def test_a_pop_has_its_region(tmp_path):
    region = loop(tmp_path, ramp(patched, stride(), 1)).findings[0].region
    assert (region.x, region.y, region.width, region.height) == pytest.approx((14, 20, 11, 11), abs=3)


def eased(length, offset):
    time = (np.arange(length) + offset) / length
    return [picture(90, phase) for phase in time - 0.9 * np.sin(2 * np.pi * time) / (2 * np.pi)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: eased(16, 0),
        lambda: eased(16, 0.5),
        lambda: stride()[:7] + stride()[5:0:-1],
        lambda: [
            noisy(f) if i % 2 else f for i, f in enumerate(np.repeat(stride(), 2, axis=0)[[*range(1, 24), 0]])
        ],
        lambda: [stride(length=24)[k * 4 // 5] for k in range(30)],
        lambda: stride(length=4),
        lambda: stride(length=2),
        lambda: stride(length=3) * 4,
        lambda: stride(length=100),
        lambda: orbit(24, CANVAS),
        lambda: orbit(5, CANVAS),
    ],
    ids="ease ease-between ping-pong twos held four two repeating long orbit fast-orbit".split(),  # noqa: SIM905
)
def test_sound_loops_have_no_findings(tmp_path, make):
    assert loop(tmp_path, make()).findings == ()


def pivot_project(folder, pivot, portal=11):
    doc = document(["a", "b"], 12, CANVAS, spare=len(pivot))
    doc["units"][0] = body("a.body", 0, 12, [portal])
    doc["units"].append({"id": "pivot", "kind": "bridge", "source": "art", "range": [24, 24 + len(pivot)]})
    doc["edges"] = [edge("a", "b", transition={"kind": "locked", "unit": "pivot"})]
    return check(save(folder, doc, stride(90) + stride(135) + pivot))


def turning(first, last):
    frames = range(first, last + 1)
    return [picture(90 + 45 * float(np.clip((frame - 3) / 6, 0, 1)), frame / 12) for frame in frames]


@pytest.mark.parametrize(
    ("pivot", "expected"),
    [
        (lambda: turning(0, 11), {}),
        (lambda: turning(-1, 11), {"a.b:departure@11": ["stall"]}),
        (lambda: turning(0, 13), {"a.b:arrival": ["reversal"]}),
        (lambda: turning(2, 9), {"a.b:departure@11": ["skip"], "a.b:arrival": ["skip"]}),
        (lambda: ramp(patched, turning(0, 11), 1), {"a.b:arrival": ["pop"]}),
        (lambda: ramp(expose, turning(0, 11), -0.7), {"a.b:arrival": ["colour"]}),
    ],
)
def test_both_ends_of_a_pivot(tmp_path, pivot, expected):
    assert causes(pivot_project(tmp_path, pivot())) == expected


def test_an_early_portal_says_where_it_belongs(tmp_path):
    (problem,) = pivot_project(tmp_path, turning(0, 11), portal=8).problems
    assert (problem.finding.code, problem.finding.size.value) == ("skip", 3)
    assert "to frame 11" in problem.finding.fix


@pytest.mark.parametrize(("last", "expected"), [(11, {}), (13, {"hello:intro": ["reversal"]})])
def test_an_intro_that_fades_in(tmp_path, last, expected):
    intro = [expose(picture(90, frame / 12), min(frame - 9, 0) / 3) for frame in range(last + 1)]
    doc = document(["a"], 12, CANVAS, spare=len(intro))
    doc["units"].append({"id": "hello", "kind": "one-shot", "source": "art", "range": [12, 12 + len(intro)]})
    doc["states"][0]["initialUnit"] = "hello"
    assert causes(check(save(tmp_path, doc, stride() + intro))) == expected


@needs_corpus
def test_the_orbs_wrong_portals():
    expected = {frame: [("stall", "reversal")[frame % 3]] for frame in range(24) if frame % 3 != 2}
    found = causes(check(CORPUS / "kinetic-orb" / "wrong-portals.json"))
    assert found == {f"idle.entering:departure@{frame}": codes for frame, codes in expected.items()}


@needs_corpus
def test_the_citizen_stalls_on_every_loop():
    found = causes(check(CORPUS / "uh-citizen"))
    assert (len(found), all(s.endswith(":loop") and c == ["stall"] for s, c in found.items())) == (8, True)


@needs_corpus
@pytest.mark.parametrize(
    "name",
    [
        *(f"kinetic-orb/{name}.json" for name in ("motion", "half-size", "held-to-30fps")),
        *(f"kenney-male/{name}.json" for name in ("motion", "prores", "hard-cuts")),
        *("flare-minotaur", "flare-goblin", "starter"),
    ],
)
def test_sound_projects_are_accused_of_nothing(name):
    assert causes(check(CORPUS / name)) == {}


def ball(x, y=48):
    frame = np.zeros((SIDE, SIDE, 4), np.uint8)
    cv2.circle(frame, (round(x * 16), round(y * 16)), 8 * 16, (230, 120, 40, 255), -1, cv2.LINE_AA, 4)
    return frame


@pytest.mark.parametrize("length", [8, 12, 16])
def test_a_skip_in_a_leaping_subject(tmp_path, length):
    frames = [ball(48 + 30 * np.cos(a), 48 + 30 * np.sin(a)) for a in 2 * np.pi * np.arange(length) / length]
    assert loop(tmp_path / "sound", frames).findings == ()
    assert [finding.code for finding in loop(tmp_path / "short", frames[:-2]).causes] == ["skip"]


@pytest.mark.parametrize("offset", [0, 0.3, 0.5])
def test_a_sway_that_turns_round_at_the_seam_does_not_stall(tmp_path, offset):
    frames = [ball(48 + 30 * np.cos(2 * np.pi * (frame + offset) / 16)) for frame in range(16)]
    seam = loop(tmp_path, frames)
    assert bool(seam.findings) == seam.aval.metrics.repeated_endpoint_pause


def test_a_range_far_too_long_is_told_to_shorten(tmp_path):
    frames = stride(length=24)
    (finding,) = loop(tmp_path, frames + frames[:9]).causes
    assert (finding.code, "[0, 24]" in finding.fix) == ("reversal", True)


def test_a_hold_is_trimmed_on_both_sides_of_the_seam_and_a_long_rest_not_at_all(tmp_path):
    first, *others = stride()
    assert "[1, 13]" in loop(tmp_path / "hold", [first] * 2 + others + [first] * 4).findings[0].fix
    (rest,) = loop(tmp_path / "rest", [first, *others] + [first] * 12).findings
    assert (rest.code, rest.size, "approve" in rest.fix) == ("stall", None, True)


def test_two_bad_frames_do_not_make_the_rest_of_a_loop_seem_frozen(tmp_path):
    frames = replaced(
        [over(frame) for frame in cycle(pendulum, 24)], (12, 14), lambda frame: scaled(frame, 0.1)
    )
    stalls = [f for f in check(save_loop(tmp_path, frames + frames[:1])).seams[0].causes if f.code == "stall"]
    assert [stall.remedy for stall in stalls] == [remedies.Trim(unit="a.body", start=0, end=-1)]
