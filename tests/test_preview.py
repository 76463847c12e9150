from itertools import groupby

import av
import numpy as np
import pytest

from aval_continuity import UsageError, load_project
from aval_continuity.turns.script import Cue, play, ring_tour
from tests.support import FIXTURE, HARD_CUT, orbit, parse, read_png, ring_document, save


def decode(path, codec=None):
    with av.open(path) as container:
        stream = container.streams.video[0]
        decoder = av.CodecContext.create(codec, "r") if codec else stream.codec_context
        frames = [frame for packet in container.demux(stream) for frame in decoder.decode(packet)]
        return [frame.to_ndarray(format="rgba") for frame in frames], stream.guessed_rate


@pytest.fixture
def odd_ring(tmp_path):
    return save(tmp_path, ring_document(size=(33, 31)), orbit(size=(33, 31)) * 8)


def test_a_lossless_preview_is_the_frames_that_the_player_named(cli, tmp_path):
    project = load_project(FIXTURE)
    assert cli("preview", FIXTURE, "walk_w@3", "walk_e@14", "walk_se", "-o", tmp_path / "a.apng").code == 0
    ticks = play(project, [Cue("walk_w", 3), Cue("walk_e", 14), Cue("walk_se")])
    assert "pivot.e.se" in {tick.unit for tick in ticks}
    files = project.media_files()
    assert np.array_equal(
        decode(tmp_path / "a.apng")[0], [read_png(files[tick.source_frame]) for tick in ticks]
    )


def test_held_frames_and_hidden_colour_survive(cli, tmp_path):
    frames = list(
        np.repeat(np.random.default_rng(0).choice(np.uint8([0, 9, 255]), (32, 32, 32, 4)), 2, axis=0)
    )
    assert (
        cli("preview", save(tmp_path, ring_document(), frames), "walk_ne", "-o", tmp_path / "a.apng").code
        == 0
    )
    assert np.array_equal(decode(tmp_path / "a.apng")[0], frames[:16])


def test_mp4_has_its_background_and_webm_its_alpha(cli, odd_ring, tmp_path):
    cli("preview", odd_ring, "walk_ne", "--background", "#36c", "--slow", 3, "-o", tmp_path / "a.mp4")
    frames, rate = decode(tmp_path / "a.mp4")
    assert (len(frames), rate) == (16, 10)
    assert frames[0][0, 0] == pytest.approx([0x33, 0x66, 0xCC, 255], abs=4)
    cli("preview", odd_ring, "walk_ne", "-o", tmp_path / "a.webm")
    frames, _ = decode(tmp_path / "a.webm", "libvpx-vp9")
    assert np.abs(frames[0][..., 3].astype(int) - orbit(size=(33, 31))[0][..., 3]).mean() < 3


def test_captions_go_below_the_picture(cli, odd_ring, tmp_path):
    cli("preview", odd_ring, "walk_ne", "--captions", "-o", tmp_path / "a.apng")
    frames, _ = decode(tmp_path / "a.apng")
    assert np.array_equal(frames[0][:31, 133:166], orbit(size=(33, 31))[0])
    assert not np.array_equal(frames[0][-22:], frames[8][-22:])


def test_it_starts_in_the_initial_state_and_ends_with_a_whole_cycle():
    project = parse(ring_document())
    for cues, length in ([Cue("walk_ne")], 16), ([Cue("walk_e"), Cue("walk_n", 3)], 16), ([Cue("walk_n")], 8):
        ticks = play(project, cues)
        assert (ticks[0].state, len(ticks)) == ("walk_n", length)
        assert [(tick.state, tick.frame) for tick in ticks[-8:]] == [(cues[-1].name, n) for n in range(8)]
    assert len(play(project, [Cue("walk_s")], turn_policy="direct")) == 9
    with pytest.raises(UsageError, match="too early"):
        play(project, [Cue("walk_e", 9), Cue("walk_n", 3)])


@pytest.mark.parametrize("cyclic", [True, False])
def test_a_tour_takes_every_step_once(cyclic):
    project = parse({**ring_document(cyclic=cyclic), "initialState": "walk_e"})
    start, cues = ring_tour(project, "facing.walk")
    ticks = play(project, cues, initial_state=start)
    steps = sorted((tick.turnstep.from_, tick.turnstep.to) for tick in ticks if tick.turnstep)
    assert steps == sorted(project.edges_between)
    states = [state for state, _ in groupby(tick.state for tick in ticks)]
    assert (states[:2], states[-1]) == (["walk_e", "walk_se"], "walk_e")


@pytest.mark.parametrize(
    "arguments",
    [[], ["walk_x"], ["walk_e@soon"], ["walk_e@99999999"], ["--ring", "x"], ["walk_e", "--background", "?"]],
)
def test_bad_requests_write_nothing(cli, odd_ring, tmp_path, arguments):
    assert cli("preview", odd_ring, *arguments, "-o", tmp_path / "a.mp4").code == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["frames", "motion.json"]


def test_a_tour_of_hard_cuts_shows_each_body_whole():
    project = parse(ring_document(turn={"mode": "cut", "start": HARD_CUT}))
    assert len(play(project, ring_tour(project, "facing.walk")[1])) == 17 * 8
