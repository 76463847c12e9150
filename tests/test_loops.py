"""`loops`, and the clips that it takes."""

import html
import json
import re
import shlex
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

from aval_continuity import MediaError, UsageError, check, load_project, loops
from aval_continuity.media.clips import open_clip
from aval_continuity.media.encode import FORMATS
from aval_continuity.media.encode import write_video as encode
from aval_continuity.project.expansion import expand
from tests import drawings
from tests.characters import stride
from tests.deliveries import write_clip
from tests.drawings import cycle, over
from tests.support import orbit, read_png, save, write_png, write_video


def folder_of(path, frames, name="{}.png"):
    for number, frame in enumerate(frames, 1):
        write_png(path / name.format(number), frame)
    return path


def film(seed, frames):
    return [drawings.scrolling(number / 96, seed) for number in range(frames)]


def length(loop):
    return loop.range[1] - loop.range[0]


def write_gif(path, frames, delays):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("gif", 100, width=96, height=96, pix_fmt="rgb8")
        for frame, start, delay in zip(frames, np.cumsum([0, *delays]).tolist(), delays, strict=False):
            picture = av.VideoFrame.from_ndarray(over(frame), format="rgba").reformat(format="rgb8")
            picture.pts, picture.time_base = start, Fraction(1, 100)
            for packet in stream.encode(picture):
                packet.duration = delay
                container.mux(packet)
    return path


def test_a_stride_is_found_in_grainy_video_between_other_shots(tmp_path, cli):
    grain = np.random.default_rng(0)
    frames = [
        over(frame, grain=grain) for frame in [*film(1, 15), *(stride(length=16) * 3)[:40], *film(2, 15)]
    ]
    clip = write_video(tmp_path / "my clip.mp4", frames, "libx264", "yuv420p")
    found = json.loads(cli("loops", clip, "--format", "json", "-o", tmp_path / "out").out)
    (start, end), status = found["loops"][0]["range"], found["loops"][0]["status"]
    assert (end - start, status, found["cuts"]) == (16, "pass", [15, 55])
    assert [
        loop for loop in found["loops"][1:] if 15 <= loop["range"][0] < 55 and loop["status"] == "pass"
    ] == []
    project = load_project(tmp_path / "out")
    assert (project.units["loop"].start, project.units["loop"].end) == (start, end)
    assert np.array_equal(list(open_clip(tmp_path / "out/clip.mp4").frames()), list(open_clip(clip).frames()))
    assert check(project).summary.status == "pass"
    assert expand(project).content == project.content


def test_a_pendulum_is_not_joined_to_its_return_swing(tmp_path):
    assert length(loops(folder_of(tmp_path, cycle(drawings.pendulum, 30, 45))).loops[0]) == 30


def test_one_cycle_is_preferred_to_several_and_to_stillness(tmp_path):
    found = loops(folder_of(tmp_path, [stride()[0]] * 30 + (stride() * 6)[:66])).loops
    assert length(found[0]) == 12 and all(loop.moves for loop in found)
    assert not any(length(loop) in (24, 36) and loop.range[0] >= 30 for loop in found)


def test_a_clip_that_is_one_cycle_is_its_own_loop(tmp_path):
    uneven = [*cycle(drawings.pendulum, 8), *cycle(drawings.pendulum, 16)]  # a part of this closes too
    for name, frames in {"stride": stride(length=16), "uneven": uneven}.items():
        best = loops(folder_of(tmp_path / name, frames)).loops[0]
        assert (best.range, best.status) == ((0, len(frames)), "pass")


def test_no_loop_spans_a_cut(tmp_path):
    found = loops(folder_of(tmp_path, [*film(1, 12), *film(2, 12), *film(3, 12), *film(4, 12)]))
    assert found.cuts == (12, 24, 36)
    assert all(loop.range[0] // 12 == (loop.range[1] - 1) // 12 for loop in found.loops)


def test_when_nothing_is_clean_it_says_so_with_the_verdict_of_check(tmp_path, cli):
    clip = folder_of(tmp_path / "clip", cycle(drawings.spinner, 48, 32))
    assert cli("loops", clip).out.startswith("No range of this clip loops cleanly")
    best = loops(clip, output=tmp_path / "out").loops[0]
    codes = [finding.code for seam in check(tmp_path / "out").seams for finding in seam.findings]
    assert best.status == "review" and [finding.code for finding in best.findings] == codes


def test_a_still_clip_says_that_nothing_moves(tmp_path, cli):
    assert cli("loops", folder_of(tmp_path, [stride()[0]] * 10)).out.startswith("Nothing moves")


@pytest.mark.parametrize("suffix", [".webm", ".apng"])
def test_a_clip_that_aval_cannot_read_becomes_pngs_with_its_alpha(tmp_path, suffix):
    frames = (stride() * 3)[:29]
    encode(clip := tmp_path / f"walk{suffix.upper()}", FORMATS[suffix], frames, Fraction(24))
    best = loops(clip, output=tmp_path / "out").loops[0]
    project = load_project(tmp_path / "out")
    assert (length(best), best.status, project.frame_rate) == (12, "pass", 24)
    first = read_png(project.media_files()[0])
    assert np.abs(first[..., 3].astype(int) - frames[best.range[0]][..., 3]).mean() < 1


@pytest.mark.parametrize(
    ("delays", "rate", "frames"),
    [([10] * 6, 10, 6), ([10, 10, 30, 10, 20, 10], 10, 9), ([3, 4, 3] * 2, 30, 6)],
)
def test_uneven_delays_become_held_frames(tmp_path, delays, rate, frames):
    clip = open_clip(write_gif(tmp_path / "a.gif", stride()[:6], delays))
    assert (clip.rate, clip.length, len(list(clip.frames()))) == (rate, frames, frames)


def test_a_gif_that_loops_is_left_whole_though_it_lingers_between_two_swings(tmp_path):
    found = loops(write_gif(tmp_path / "a.gif", cycle(drawings.pendulum, 24), ([6] + [2] * 11) * 2))
    assert found.loops[0].range == (0, 28)


def test_pixels_that_are_not_square_keep_their_aspect_in_the_project(tmp_path):
    clip = write_video(
        tmp_path / "wide.mov", (stride() * 3)[:29], tags={"sample_aspect_ratio": Fraction(4, 3)}
    )
    assert length(loops(clip, output=tmp_path / "out").loops[0]) == 12
    assert json.loads((tmp_path / "out/motion.json").read_text())["canvas"]["pixelAspect"] == [4, 3]
    assert check(tmp_path / "out").summary.status == "pass"


def test_the_frame_number_need_not_be_the_last_in_a_name(tmp_path):
    folder_of(tmp_path, stride(), "walk_{}_v2.png")
    assert np.array_equal(list(open_clip(tmp_path).frames()), stride())


def test_a_folder_may_be_numbered_in_any_way_and_hold_other_files(tmp_path):
    folder_of(tmp_path, stride(), "Walk {}.PNG")
    for stray in (".DS_Store", "Thumbs.db", "._Walk 1.PNG"):
        (tmp_path / stray).write_bytes(b"stray")
    assert all(map(np.array_equal, open_clip(tmp_path).frames(), stride()))
    (tmp_path / "Walk 5.PNG").unlink()
    with pytest.raises(MediaError, match="frame 5 is missing"):
        loops(tmp_path)


@pytest.mark.parametrize("content", [b"", b"#EXTM3U\n#EXTINF:1,\nother.ts\n", b"GIF89a", None])
def test_what_is_no_clip_is_refused_and_leaves_no_folder(tmp_path, cli, content):
    if content is not None:
        (tmp_path / "a.mp4").write_bytes(content)
    outcome = cli("loops", tmp_path / "a.mp4", "-o", tmp_path / "out")
    assert outcome.code == 2 and "a.mp4: " in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["a.mp4"] * (content is not None)


def test_lengths_are_kept_to(tmp_path):
    clip = folder_of(tmp_path, stride() * 4)
    assert length(loops(clip, shortest=20, longest=30).loops[0]) == 24
    for limits in ({"shortest": 49}, {"shortest": 10, "longest": 9}):
        with pytest.raises(UsageError):
            loops(clip, **limits)


def test_the_page_has_every_candidate_and_keeps_a_name_as_text(tmp_path, cli):
    clip = folder_of(tmp_path / "<b>walk", stride() * 2)
    assert cli("loops", clip, "--page", tmp_path / "loops.html").code == 0
    page = (tmp_path / "loops.html").read_text()
    assert page.count("<canvas") == len(loops(clip).loops) and "<b>walk" not in page


def test_any_range_can_be_picked_and_each_card_has_its_command(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clip = write_clip(tmp_path / "my <b>take.mov", (orbit(12) * 3)[:31]).name
    assert cli("loops", clip, "--page", "loops.html").code == 0
    commands = re.findall("<code>(.*?)</code>", (tmp_path / "loops.html").read_text())
    assert len(commands) == len(loops(clip).loops)
    words = shlex.split(html.unescape(commands[-1]))
    assert ("<" in commands[-1], cli(*words[1:]).code) == (False, 0)
    unit = load_project(words[-1]).units["loop"]
    assert (unit.start, unit.end) == loops(clip).loops[-1].range
    assert [loops(clip, pick=pick).loops[0].status for pick in ("3:27", (3, 10))] == ["pass", "review"]
    assert loops(clip, pick="[29, 31]").loops[0].range == (29, 31)
    for pick in ("3", "9:3", "3:4", "20:32", "-1:5"):
        assert (cli("loops", clip, "--pick", pick, "-o", "bad").code, Path("bad").exists()) == (2, False)


def test_a_project_from_a_folder_says_that_its_rate_is_assumed(cli, tmp_path):
    save(tmp_path, {}, orbit())
    assert "frameRate is 24" in cli("loops", tmp_path / "frames", "-o", tmp_path / "out").err
