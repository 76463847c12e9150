"""One take, split into a hover."""

from fractions import Fraction

import numpy as np
import pytest

from aval_continuity import UsageError, check, init, load_project
from aval_continuity.art.delivery import read_loops
from aval_continuity.art.embedder import Embedder
from aval_continuity.art.options import Options
from aval_continuity.art.switch import Wishes, switch_of
from aval_continuity.art.takes import is_a_way_in, ways_to_split
from aval_continuity.art.whole_cycles import with_whole_cycles, with_whole_stills
from aval_continuity.features.exits import exit_gaps, likely_exits
from aval_continuity.features.joins import Joins
from aval_continuity.features.take_split import Rest, Split, splits_of
from aval_continuity.measure.embeddings import Embeddings
from aval_continuity.operations.portals import with_sound_exits
from tests.characters import picture
from tests.deliveries import write_animation, write_clip
from tests.retouching import transform
from tests.support import CORPUS, needs_corpus
from tests.switches import CYCLE, dial, parts, visits, write_take
from tests.test_hover import EVENTS, ROUND_TRIP, compiles_as_it_is


def path(levels, period):
    """Embeddings that go round a circle, while their level moves them along a third axis."""
    angles = 2 * np.pi * np.arange(len(levels)) / period
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(1024, 3)))[0].T
    points = np.column_stack([np.cos(angles), np.sin(angles), 4 * np.asarray(levels)])
    return (0.02 * points @ axes).astype(np.float32)


def test_gaps_are_those_of_a_slow_twin():
    frames, at = path([0] * 30, 10), np.arange(3, 27)
    joins = Joins([frames])
    folded = frames.reshape(30, 4, 256).sum(axis=1)
    apart = np.linalg.norm(folded[:, None] - folded, axis=2)
    assert np.allclose(joins.apart(at, at), apart[np.ix_(at, at)], atol=1e-4)
    for end, start in ((13, 3), (14, 3), (20, 9), (24, 4)):
        twins = min(np.hypot(*(apart[end + t, start + t] for t in (tap, tap + 1))) for tap in (-2, -1, 0))
        assert joins.gaps(np.array([end]), np.array([start]))[0, 0] == pytest.approx(twins / 2**0.5, abs=1e-4)


@pytest.mark.parametrize(("period", "cycles", "tail"), [(10, 1, 0), (10, 3, 7), (25, 2, 30), (20, 40, 0)])
def test_the_loops_are_whole_cycles_of_their_own_states(period, cycles, tail):
    rest, way = period * cycles, list((1 - np.cos(np.linspace(0, np.pi, period, endpoint=False))) / 2)
    levels = np.array([0] * rest + way + [1] * rest + [1 - v for v in way] + [0] * tail)
    split = next(splits_of(path(levels, period)))
    loops = split.rest.frames, split.active.frames
    assert [len(loop) % period for loop in loops] == [0, 0]
    assert max(levels[loops[0]].max(), 1 - levels[loops[1]].min()) < 0.05
    assert max(len(split.enter), len(split.leave)) <= 2 * period
    assert (split.leave.stop - loops[0].start) % period == 0
    assert split.intro is None


def test_of_two_visits_the_first_is_taken():
    way = list(np.linspace(0, 1, 10, endpoint=False))
    visit = [[0] * rest + way + [1] * (70 - rest) + [1 - v for v in way] for rest in (50, 20)]
    split = next(splits_of(path(visit[0] + visit[1], 10)))
    assert (split.intro, split.recurs, split.active.frames.start < 70, split.leave.stop <= 100) == (
        None,
        True,
        True,
        True,
    )


@pytest.mark.parametrize("period", [7, 12.3, 31.5])
def test_one_cycle_over_and_over_has_no_split(period):
    assert list(splits_of(path([0] * 150, period))) == []


@pytest.mark.parametrize(("intro", "lossy"), [(0, False), (16, True)])
def test_a_take_becomes_a_sound_hover(intro, lossy, tmp_path):
    take, right = write_take(tmp_path / "shot.mp4", parts((3, 2), intro=intro), lossy)
    made = init(take, tmp_path / "out")
    found = {part.role: part.range for part in made.parts}
    assert list(found) == list(right)
    assert np.abs(np.subtract(list(found.values()), list(right.values()))).max() <= CYCLE
    assert (made.report.problems, visits(made.path, *EVENTS)) == ((), ROUND_TRIP)
    assert compiles_as_it_is(made.path)
    assert [file.name for file in (tmp_path / "out/clips").iterdir()] == ["take.mp4"]


@pytest.mark.parametrize("cycles", [1, 2])
def test_cycles_left_in_the_ways_go_to_the_loops_from_jolt_to_jolt(cycles):
    way = list((1 - np.cos(np.linspace(0, np.pi, 10, endpoint=False))) / 2)
    vectors = path([0] * 30 + way + [1] * 30 + [1 - v for v in way], 10)
    fault = np.random.default_rng(1).normal(0, 0.002, 1024).astype(np.float32)
    vectors[[*range(30, 40), *range(70, 80)]] += fault  # both ways are graded otherwise
    vectors[[24, 44]] += fault  # and each loop has a bad frame
    rest, active = (Rest(range(start, start + 10 * cycles), True, 0) for start in (0, 47))
    split = Split(None, rest, range(rest.frames.stop, 47), active, range(active.frames.stop, 80), False)
    wide = with_whole_cycles(split, vectors)
    found = wide.rest.frames, wide.enter, wide.active.frames, wide.leave
    assert found == (range(30), range(30, 40), range(40, 70), range(70, 80))
    assert with_whole_cycles(wide, vectors) == wide


@pytest.mark.parametrize("intro", [None, range(3)])
def test_a_way_in_does_not_start_with_most_of_a_cycle_of_rest(intro):
    way = [n / 11 for n in range(1, 11)]
    vectors = path([0] * 20 + way + [1] * 20 + way[::-1] + [0] * 5, 10)
    rest, active = Rest(range(3, 13), True, 0), Rest(range(30, 50), True, 0)
    late = with_whole_cycles(Split(intro, rest, range(13, 30), active, range(50, 63), False), vectors)
    found = late.intro, late.rest.frames, late.enter, late.leave
    assert found == (intro and range(10), range(10, 20), range(20, 30), range(50, 60))


def test_a_take_with_a_generators_faults_is_cut_where_its_clips_were_joined(tmp_path):
    art = parts((3, 3), cycle=16)
    art["leave"] = [np.roll(frame, 2, axis=0) for frame in art["leave"]]
    art["rest"][20] = np.roll(art["rest"][20], 6, axis=1)
    take, right = write_take(tmp_path / "shot.mov", art)
    made = init(take, tmp_path / "out", kind="hover")
    assert [part.range for part in made.parts[1:]] == [right[role] for role in ("enter", "active", "leave")]


def drifting(vectors, steps):
    """By so many of its first step in each frame, along an axis of its own."""
    axis = np.random.default_rng(2).normal(size=vectors.shape[1])
    creep = steps * np.linalg.norm(vectors[1] - vectors[0]) * axis / np.linalg.norm(axis)
    return (vectors + np.outer(np.arange(len(vectors)), creep)).astype(np.float32)


@pytest.mark.parametrize("steps", [0, 0.1, 0.2])
def test_a_take_that_drifts_is_split_as_if_it_did_not(steps):
    way = list((1 - np.cos(np.linspace(0, np.pi, 30, endpoint=False))) / 2)
    levels = np.array([0] * 60 + way + [1] * 60 + [1 - v for v in way] + [0] * 8)
    embeddings = Embeddings(drifting(path(levels, 30), steps), np.ones(len(levels)))
    found = next(ways_to_split(embeddings, Fraction(24), [], asked=False, plays_for_ever=False))
    rest, active = (levels[slice(*found[role])] for role in ("rest", "active"))
    assert (list(found), len(rest) % 30, len(active) % 30) == (["rest", "enter", "active", "leave"], 0, 0)
    assert max(rest.max(), 1 - active.min()) < 0.1


def test_a_take_is_split_though_its_drift_curves():
    way = list((1 - np.cos(np.linspace(0, np.pi, 20, endpoint=False))) / 2)
    levels = np.array([0] * 60 + way + [1] * 60 + [1 - v for v in way] + [0] * 8)
    vectors, turn = path(levels, 30), np.linspace(0, 2.5, len(levels))
    axes = np.random.default_rng(3).normal(size=(2, vectors.shape[1])) / np.sqrt(vectors.shape[1])
    vectors += (
        25 * np.linalg.norm(vectors[1] - vectors[0]) * np.column_stack([np.cos(turn), np.sin(turn)]) @ axes
    )
    embeddings = Embeddings(vectors, np.ones(len(levels)))
    found = next(ways_to_split(embeddings, Fraction(24), [], asked=True, plays_for_ever=False))
    rest, active = (levels[slice(*found[role])] for role in ("rest", "active"))
    assert (len(rest) % 30, len(active) % 30) == (0, 0) and max(rest.max(), 1 - active.min()) < 0.1


def test_a_long_take_that_drifts_is_not_taken_for_a_way_in():
    assert not is_a_way_in(Embeddings(drifting(path([0] * 150, 30), 0.5), np.ones(150)), Fraction(24))


@pytest.mark.parametrize(("period", "steps"), [(30, 0.2), (8, 0.005), (16, 0.01)])
def test_one_loop_that_drifts_is_still_one_loop(period, steps):
    embeddings = Embeddings(drifting(path([0] * 150, period), steps), np.ones(150))
    assert list(ways_to_split(embeddings, Fraction(24), [], asked=False, plays_for_ever=False)) == []


@pytest.mark.parametrize(("hold", "first"), [(2, 0), (2, 1), (3, 0)])
def test_a_swing_on_twos_is_not_closed_where_its_pose_comes_again(hold, first):
    way = [n / 7 for n in range(1, 7)]
    levels = np.array([0] * 24 + way + [1] * 24 + way[::-1] + [0] * 3)
    swing = (path(levels, 12) + path(levels, -12)) / 2
    vectors = swing.repeat(hold, axis=0)[first:]
    embeddings = Embeddings(vectors, np.ones(len(vectors)))
    found = next(ways_to_split(embeddings, Fraction(24), [], asked=False, plays_for_ever=False))
    assert [len(range(*found[role])) % (12 * hold) for role in ("rest", "active")] == [0, 0]
    assert {(end + first) % hold for _, end in found.values()} == {0}


def test_loops_get_whole_turns_and_the_way_out_gives_up_its_cycles_of_rest():
    way = [n / 11 for n in range(1, 11)]
    vectors = path([0] * 30 + way + [1] * 30 + way[::-1] + [0] * 20, 10)
    rest, active = Rest(range(29), True, 0), Rest(range(40, 71), True, 0)
    whole = with_whole_cycles(Split(None, rest, range(29, 40), active, range(71, 100), False), vectors)
    assert (whole.rest.frames, whole.active.frames, whole.leave) == (range(30), range(40, 70), range(70, 80))


def test_the_frame_from_which_the_take_goes_on_is_a_portal_though_another_seems_nearer(tmp_path):
    made = init(write_take(tmp_path / "shot.mov", parts())[0], tmp_path / "out", cuts="0,16,32,48")
    project, port = load_project(made.path), ("hover-loop", "default")
    loop = np.random.default_rng(0).normal(size=(16, 256)).astype(np.float32)
    chosen = with_sound_exits(project, [port], lambda unit: loop if unit.loops else loop[8:], check)
    assert chosen.units["hover-loop"].ports["default"] == (7, 15)


def test_a_take_that_never_comes_back_is_played_backwards(tmp_path):
    art = {role: frames for role, frames in parts((3, 3)).items() if role != "leave"}
    made = init(write_take(tmp_path / "shot.mov", art)[0], tmp_path / "out")
    assert [part.plays for part in made.parts] == ["loop", "reversible", "loop"]


def test_a_loop_with_pauses_stays_a_loop_unless_a_hover_is_asked_for(tmp_path):
    way = [dial(n / 8, 0) for n in range(8)]
    frames = [way[0]] * 7 + way + [dial(1, 0)] * 7 + way[::-1]
    gif = write_animation(tmp_path / "slide.webp", frames, [100] * len(frames))
    made = init(gif, tmp_path / "loop")
    assert (made.kind, any("--as hover" in note for note in made.notes)) == ("loop", True)
    art = switch_of(read_loops([gif], Options(), []), Wishes("hover", None, ()), Embedder(1), [])
    assert list(next(art.ranges)) == ["rest", "enter", "active", "leave"]


def test_one_loop_makes_no_hover(tmp_path):
    clip = write_clip(tmp_path / "spin.mov", [dial(0, n / CYCLE) for n in range(4 * CYCLE)])
    assert init(clip, tmp_path / "loop").kind == "loop"
    with pytest.raises(UsageError, match="--cuts"):
        init(clip, tmp_path / "out", kind="hover")


def test_cuts_can_be_given(tmp_path):
    take, right = write_take(tmp_path / "shot.mov", parts())
    made = init(take, tmp_path / "out", cuts="0, 16,32,48")
    assert {part.role: part.range for part in made.parts} == right
    for cuts in ("0,16,32", "0,16,x,48", "0,32,16,48", "0,16,32,48,65"):
        with pytest.raises(UsageError, match="--cuts"):
            init(take, tmp_path / "bad", cuts=cuts)


@needs_corpus
def test_the_orbs_take(tmp_path):
    made = init(CORPUS / "kinetic-orb" / "source" / "kinetic-orb.mp4", tmp_path / "out")
    starts = [part.range[0] for part in made.parts]
    assert np.abs(np.subtract(starts, [0, 24, 48, 60, 84])).max() <= 3
    assert (made.report.problems, visits(made.path, *EVENTS)) == ((), ROUND_TRIP)


def test_the_ways_start_and_end_where_a_still_does():
    ramp = np.linspace(0, 1, 12)
    levels = np.concatenate([np.zeros(20), ramp, np.ones(24), ramp[::-1], np.zeros(30)])
    vectors = path(levels, 12) * levels[:, None].astype(np.float32)
    vectors[:20] += 0.0001  # a codec's noise, which the return does not share
    rests = Rest(range(16), False, 0), Rest(range(32, 56), True, 0)
    whole = with_whole_cycles(Split(None, rests[0], range(16, 32), rests[1], range(56, 98), False), vectors)
    assert with_whole_stills(whole, vectors).enter.start in (20, 21) and whole.leave.stop in (67, 68)


def test_any_frame_of_a_grainy_still_is_an_exit():
    grain = np.random.default_rng(0).normal(0, 1e-5, (35, 1024)).astype(np.float32)
    still = sum(grain[n : n + 30] for n in range(6))  # a codec keeps it for some frames
    way_in = still[-1] + path(np.linspace(0, 1, 8), 12) * np.linspace(0, 1, 8, dtype=np.float32)[:, None]
    assert len(likely_exits(exit_gaps(still, True, way_in))) == 30
    lamp = np.outer(np.sin(np.pi * np.arange(30) / 30) ** 2, 8 * grain[0]).astype(np.float32)
    assert 15 not in likely_exits(exit_gaps(lamp, True, way_in - still[-1]))


def test_the_first_step_of_a_zoom_on_twos_is_no_fault_of_size(tmp_path):
    eased = (1 - np.cos(np.pi * np.arange(1, 7) / 7)) / 2
    levels = [0] * 12 + [*eased] + [1] * 12
    pictures = [
        transform([picture(150, 0)], 0.7 + 0.25 * level, (48, 60), (0, 2 * np.sin(np.pi * n / 6)))[0]
        for n, level in enumerate(levels)
    ]
    take = write_clip(tmp_path / "take.mov", np.repeat(pictures, 2, axis=0), rate=24)
    report = init(take, tmp_path / "out", cuts="0,24,36,60").report
    assert "scale" not in {problem.finding.code for problem in report.problems}
