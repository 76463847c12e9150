"""Faults as they come in real projects: together, slight, or shared between units."""

import json
import shutil

import cv2
import numpy as np
import pytest

from aval_continuity import check, remedies
from tests import drawings
from tests.characters import ring_clips, save_ring, stride
from tests.drawings import cycle, found, replaced, save_loop, save_pair, scaled
from tests.mending import mended
from tests.retouching import expose, transform
from tests.support import CORPUS, FIXTURE, document, edge, needs_corpus, read_png, save, write_png
from tests.test_hard_cases import causes_in, save_there_and_back, zooming
from training.art.library import sheet_rows
from training.damage.operations import hue_turned


def problems(path):
    """But for pulses, and for AVAL's rule."""
    return [p.finding for p in check(path).problems if p.finding.code not in ("pulse", "jump")]


def test_every_fifth_frame_is_frame_0(tmp_path):
    frames = stride(length=24)
    (problem,) = check(save_loop(tmp_path, replaced(frames, (5, 10, 15, 20), lambda _: frames[0]))).problems
    assert {finding.remedy.first for finding in problem.findings} == {5, 10, 15, 20}


def test_a_shuffled_loop_is_given_its_order(tmp_path):
    order = [0, 7, 3, 10, 1, 5, 11, 8, 2, 6, 9, 4]
    frames = cycle(drawings.spinner, 12)
    (finding,) = problems(save_loop(tmp_path, [frames[at] for at in order]))
    right = np.argsort(order).tolist()
    assert finding.code == "glitch"
    assert list(finding.remedy.order) in (list(right), [0, *right[:0:-1]])


@pytest.mark.parametrize(
    ("damage", "code", "inside"),
    [(lambda f: f[:-4], "skip", 12), (lambda f: replaced(f, [15], lambda f: scaled(f, 0.6)), "glitch", 15)],
)
def test_a_faulty_cycle_played_twice(tmp_path, damage, code, inside):
    assert found(save_loop(tmp_path, damage(stride(length=16)) * 2)) == {
        seam: [(code, "a.body")] for seam in ("a.body:loop", f"a.body:inside@{inside}")
    }


def test_a_blank_frame_in_a_cycle_played_twice_is_no_shuffle(tmp_path):
    frames = replaced(stride(length=12), [2], np.zeros_like) * 2
    assert {f.remedy.first for f in check(save_loop(tmp_path, frames)).problems[0].findings} == {2, 14}


def test_blank_frames_in_footage_on_twos_are_no_stall(tmp_path):
    frames = replaced([frame for frame in stride(length=12) for _ in range(2)], [6, 17], np.zeros_like)
    assert causes_in(save_loop(tmp_path, frames)) == {("glitch", "a.body")}


def test_a_turn_of_hue_is_named_and_measured(tmp_path):
    turned = [hue_turned(drawings.over(frame), 50 / 360) for frame in stride()]
    (finding,) = problems(save_pair(tmp_path, list(map(drawings.over, stride())), turned))
    assert (finding.code, finding.unit, "turn the hue by" in finding.fix) == ("colour", "b.body", True)
    assert finding.remedy.hue == pytest.approx(-50, abs=3)


def test_an_overlay_that_fades_in_over_the_last_frames(tmp_path):
    frames = [drawings.over(frame) for frame in stride(length=12) * 2]
    for frame, share in zip(frames[-5:], np.linspace(0.2, 1, 5), strict=True):
        frame[20:40, 30:60] += ((255 - frame[20:40, 30:60]) * share * 0.8).astype(np.uint8)
    (finding,) = problems(save_loop(tmp_path, frames))
    region = finding.region
    assert finding.code in ("pop", "glitch")
    assert (region.x, region.y, region.width, region.height) == pytest.approx((30, 20, 30, 20), abs=6)


def test_two_mistakes_with_one_code_are_two_problems(tmp_path):
    clips = ring_clips(16)
    clips[1][6], clips[4][[4, 7]] = 0, clips[4][[7, 4]]
    report = check(save_ring(tmp_path, clips))
    assert [[type(f.remedy) for f in problem.findings] for problem in report.problems] == [
        [remedies.ReplaceFrames],
        [remedies.SwapFrames],
    ]
    assert len({problem.id for problem in report.problems}) == 2


def test_a_body_that_is_two_pixels_low_is_blamed_and_not_its_pivot(tmp_path):
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    for path in sorted((tmp_path / "frames").iterdir())[24:36]:
        write_png(path, np.roll(read_png(path), 2, axis=0))
    assert [f.remedy for f in problems(tmp_path) if f.code != "phase"] == [
        remedies.Shift(unit="walk_e.body", range=(0, 12), x=0, y=-2)
    ]


def test_a_ring_rendered_again_with_a_level_of_noise_has_the_same_verdict(tmp_path):
    clips = np.array(ring_clips(name="runner"))
    noise = np.random.default_rng(0).integers(-1, 2, clips.shape) * [1, 1, 1, 0]
    assert found(save_ring(tmp_path, (clips + noise).clip(0, 255).astype(np.uint8))) == {}


def test_a_change_to_half_a_ring_is_one_mismatch_at_its_two_borders(tmp_path):
    clips = ring_clips()
    clips[1:5] = [[expose(frame, -0.8) for frame in clip] for clip in clips[1:5]]
    (problem,) = check(save_ring(tmp_path, clips)).problems
    assert (problem.finding.code, len(problem.seams), "brightness" in problem.finding.message) == (
        "mismatch",
        4,
        True,
    )


def test_a_tilted_facing_is_given_no_cause(tmp_path):
    clips = ring_clips()
    clips[2] = transform(clips[2], 1, (48, 80), degrees=15)
    assert causes_in(save_ring(tmp_path, clips)) == {("mismatch", "walk_e.body")}


def test_two_bridges_in_each_others_places(tmp_path):
    path = save_there_and_back(tmp_path, zooming([16])[0], zooming(range(1, 16)))
    document = json.loads(path.read_text())
    enter, leave = document["units"][-2:]
    enter["range"], leave["range"] = leave["range"], enter["range"]
    path.write_text(json.dumps(document))
    (finding,) = problems(path)
    assert (finding.code, "in each other's places" in finding.message) == ("mismatch", True)
    assert {finding.remedy.unit, finding.remedy.other} == {enter["id"], leave["id"]}


def save_hover(folder, draw):
    """`draw` takes the time in cycles, and how far the hover has come. Each clip is one cycle."""
    eased = (1 - np.cos(np.pi * np.arange(1, 17) / 17)) / 2
    doc = document(["a", "b"], 16, (96, 96), spare=32)
    doc["edges"] = [edge("a", "b"), edge("b", "a")]
    for way, name, start in zip(doc["edges"], ("enter", "leave"), (32, 48), strict=True):
        doc["units"].append({"id": name, "kind": "bridge", "source": "art", "range": [start, start + 16]})
        way["transition"] = {"kind": "locked", "unit": name}
    amounts = [*[0] * 16, *[1] * 16, *eased, *eased[::-1]]
    return save(folder, doc, [draw(n / 16, amount) for n, amount in enumerate(amounts)])


def test_a_loop_that_starts_elsewhere_is_one_problem_and_fix_turns_it(tmp_path):
    def draw(time, amount):
        return scaled(drawings.spinner(time + 5 / 16 * (amount == 1)), 1 - 0.3 * amount)

    (finding,) = problems(save_hover(tmp_path / "in", draw))
    assert (finding.code, finding.remedy) == ("phase", remedies.StartAt(unit="b.body", frames=-5))
    mended(tmp_path)


@pytest.mark.parametrize("finish", [np.copy, drawings.over])
@pytest.mark.parametrize("fades", [True, False])
def test_a_blank_state_is_meant_if_its_clips_fade_to_it(tmp_path, finish, fades):
    def draw(time, amount):
        shown = amount if fades else amount > 0
        return finish(np.rint(drawings.pendulum(time) * [1, 1, 1, shown]).astype(np.uint8))

    causes = {(f.code, f.unit) for f in problems(save_hover(tmp_path, draw)) if f.code != "stall"}
    assert causes == (set() if fades else {("glitch", "a.body")})


@pytest.mark.parametrize(("length", "kept", "arc"), [(24, 21, 90), (30, 23, 270)])
def test_a_thin_arc_that_leaps_is_no_pulse(tmp_path, length, kept, arc):
    def draw(time):
        frame = cv2.circle(np.full((180, 320, 4), 248, np.uint8), (160, 90), 45, (215,) * 4, 9, cv2.LINE_AA)
        cv2.ellipse(frame, (160, 90), (45, 45), 360 * time, 0, arc, (40, 100, 230), 9, cv2.LINE_AA)
        return frame | np.uint8([0, 0, 0, 255])

    assert causes_in(save_loop(tmp_path, cycle(draw, length, kept))) in (
        {("skip", "a.body")},
        {("mismatch", "a.body")},
    )


@pytest.mark.parametrize("finish", [np.copy, lambda frame: drawings.over(frame, drawings.scenery(3))])
def test_fluid_motion_that_halts_and_goes_on(tmp_path, finish):
    frames = list(map(finish, cycle(drawings.spinner, 24)))
    (finding,) = problems(save_loop(tmp_path, frames[:10] + frames[10:11] * 6 + frames[11:]))
    assert (finding.code, finding.remedy) == ("stall", remedies.DropFrames(unit="a.body", first=11, frames=5))


def test_a_frame_shown_twice_amid_motion(tmp_path):
    frames = stride(length=16)
    assert found(save_loop(tmp_path, frames[:8] + frames[7:])) == {"a.body:inside@8": [("stall", "a.body")]}


def test_a_clip_that_is_both_larger_and_darker_gets_one_remedy_of_each_kind(tmp_path):
    first = [drawings.over(frame, drawings.scenery(2)) for frame in stride()]
    second = [expose(frame, -0.6) for frame in transform(first, 1.05, (48, 48))]
    assert causes_in(save_pair(tmp_path, first, second)) == {("scale", "b.body"), ("colour", "b.body")}


@pytest.mark.parametrize("stops", [-0.5, 0.4])
@pytest.mark.parametrize("growth", [-0.03, 0.035])
def test_a_loop_that_creeps_in_light_size_and_place_at_once(tmp_path, stops, growth):
    frames = [drawings.over(frame, drawings.scenery(2)) for frame in stride(length=20)]
    crept = [
        expose(transform([frame], 1 + growth * n / 20, (48, 48), (n / 10, 0))[0], stops * n / 20)
        for n, frame in enumerate(frames)
    ]
    assert causes_in(save_loop(tmp_path, crept)) == {("scale", "a.body"), ("colour", "a.body")}


def test_a_loop_of_several_cycles_that_creeps_two_ways_is_no_shuffle(tmp_path):
    frames = [drawings.over(frame, drawings.scenery(2)) for frame in stride(length=6) * 4]
    crept = [expose(transform([f], 1 + n / 500, (48, 48))[0], -n / 60) for n, f in enumerate(frames)]
    assert causes_in(save_loop(tmp_path, crept)) == {("scale", "a.body"), ("colour", "a.body")}


@needs_corpus
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("orb", set()),
        ("rabbit-dark", {("colour", "hover-out")}),
        ("rabbit-generated", {("colour", "hover-in"), ("scale", "hover-loop"), ("colour", "hover-out")}),
    ],
)
def test_each_clip_of_a_hover_gets_one_remedy(name, expected):
    findings = problems(CORPUS.with_name("hover") / name)
    assert (len(findings), {(f.code, f.unit) for f in findings}) == (len(expected), expected)


@needs_corpus
@pytest.mark.parametrize(("name", "unit"), [("orb-short", "hover-out"), ("rabbit-cut", "hover-in")])
def test_a_clip_of_a_hover_that_is_cut_short(name, unit):
    (finding,) = problems(CORPUS.with_name("hover") / name)
    assert (finding.code in ("skip", "mismatch"), finding.unit) == (True, unit)


@needs_corpus
def test_faults_that_artists_mended(tmp_path):
    folder, accused = CORPUS.with_name("faults"), set()
    for name, entry in json.loads((folder / "index.json").read_text()).items():
        if problems(save_loop(tmp_path / name, [*sheet_rows(folder / f"{name}.png", entry["cell"])[0]])):
            accused.add(name)
    assert sum(name.endswith(".before") for name in accused) >= 4
    assert accused.isdisjoint(f"{name}.after" for name in ("gdevelop-climb", "openhv-base", "uh-signalfire"))


def test_no_remedy_trims_a_whole_clip_away(tmp_path):
    frames = cycle(drawings.spinner, 16)
    findings = problems(save_pair(tmp_path, frames, frames, bridge=frames[-1:] * 3))
    assert {finding.code for finding in findings} == {"stall"}
    assert remedies.Trim(unit="between", start=3, end=0) not in [finding.remedy for finding in findings]


def test_a_loop_that_all_but_rests_is_not_trimmed_to_one_frame(tmp_path):
    frames = [expose(drawings.pendulum(0), -0.15 * min(n, 8)) for n in range(11)]
    assert causes_in(save_loop(tmp_path, frames)) == {("colour", "a.body")}


def test_a_bad_frame_in_a_still_loop_is_no_stall_as_well(tmp_path):
    frames = replaced([drawings.pendulum(0)] * 8, [2], lambda frame: scaled(frame, 0.3))
    report = check(save_loop(tmp_path, frames))
    (problem,) = report.problems
    assert (problem.finding.code, set(problem.seams)) == ("glitch", {"a.body:loop", "a.body:inside@2"})


@needs_corpus
def test_the_pulses_of_several_clips_are_one_problem():
    (problem,) = check(CORPUS.parent / "hover/rabbit").problems
    assert (problem.id, len({finding.unit for finding in problem.findings}) > 1) == ("pulse:source", True)
