"""Clips and frames as people save them: every picture is kept, in a form that AVAL takes."""

import struct
import zlib
from fractions import Fraction
from itertools import groupby

import av
import numpy as np
import pytest
from PIL import Image

from aval_continuity import MediaError, UsageError, init, load_project, loops
from aval_continuity.media.clips import open_clip
from aval_continuity.media.png_chunks import leading_chunks
from tests.deliveries import blocks, played, visible, write_animation, write_aseprite, write_clip, write_sheet
from tests.support import orbit, read_png, write_video

FRAMES = blocks(12, 1)[:, 0]


def only_state(made):
    (frames,) = played(made.path).values()
    return visible(frames)


def runs(frames):
    return [(key, len(list(same))) for key, same in groupby(frame.tobytes() for frame in frames)]


@pytest.mark.parametrize(
    ("suffix", "delays", "rate"),
    [
        (".apng", [42, 41, 42], 24),
        (".apng", [70, 60, 70], 15),
        (".webp", [33, 34, 33], 30),
        (".webp", [17], 60),
        (".webp", [42], 24),
        (".gif", [40, 40, 50, 40, 40, 40], 24),
        (".gif", [70], Fraction(100, 7)),
        (".gif", [0], 10),
        (".gif", [10, 100], 10),
    ],
)
def test_rounded_delays_mean_a_steady_rate(suffix, delays, rate, tmp_path):
    made = init(write_animation(tmp_path / f"a{suffix}", FRAMES, (delays * 12)[:12]), tmp_path / "out")
    assert made.frame_rate == rate
    assert np.array_equal(only_state(made), FRAMES)


@pytest.mark.parametrize(
    ("suffix", "delays"),
    [(".gif", [130, 80]), (".gif", [20, 30, 990]), (".apng", [42, 83, 41]), (".webp", [3, 100, 57])],
)
def test_every_picture_is_kept_for_about_its_delay(suffix, delays, tmp_path):
    delays = (delays * 12)[:12]
    made = init(write_animation(tmp_path / f"a{suffix}", FRAMES, delays), tmp_path / "out")
    pictures, holds = zip(*runs(only_state(made)), strict=True)
    assert list(pictures) == [frame.tobytes() for frame in FRAMES]
    assert np.abs(np.array(holds) * 1000 / float(made.frame_rate) - delays).max() < 1000 / 60


@pytest.mark.parametrize("suffix", [".gif", ".apng", ".webp"])
@pytest.mark.parametrize("at", [0, 4])
def test_one_opaque_picture_leaves_the_others_transparent(suffix, at, tmp_path):
    frames = FRAMES.copy()
    frames[at, ..., 3] = 255
    clip = open_clip(write_animation(tmp_path / f"a{suffix}", frames, [50] * 12))
    assert np.array_equal(visible(list(clip.frames())), frames)


def test_an_apng_blends_soft_edges_and_skips_its_poster(tmp_path):
    frames = [frame // np.uint8([1, 1, 1, 2]) for frame in orbit(6)]
    options = {"default_image": True, "blend": 1, "disposal": 1}
    path = write_animation(tmp_path / "a.apng", [frames[3] * 0, *frames], [50] * 6, **options)
    assert np.array_equal(visible(list(open_clip(path).frames())), visible(frames))


def test_an_interlaced_apng(tmp_path):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    def control(number):
        return chunk(b"fcTL", struct.pack(">5I2H2B", number, 1, 1, 0, 0, 1, 10, 0, 0))

    colours = [bytes([9, 8, 7, 255]), bytes([90, 80, 70, 128])]
    first, second = (zlib.compress(b"\0" + colour) for colour in colours)
    (path := tmp_path / "a.png").write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">2I5B", 1, 1, 8, 6, 0, 0, 1))
        + chunk(b"acTL", struct.pack(">2I", 2, 0))
        + b"".join([control(0), chunk(b"IDAT", first), control(1), chunk(b"fdAT", b"\0\0\0\2" + second)])
        + chunk(b"IEND", b"")
    )
    assert [frame.tobytes() for frame in open_clip(path).frames()] == colours


def saved(path):
    if path.stem == "still":
        Image.open(write_sheet(path.with_name("s.png"), blocks(1, 4))).convert("RGB").save(path)
    elif path.stem in ("faststart", "frag_keyframe"):
        write_video(path, orbit(12), "libx264", "yuv420p", muxer={"movflags": path.stem}, options={"g": "3"})
    elif path.suffix == ".webp":
        write_animation(path, FRAMES, [50] * 12)
    else:
        write_clip(path, FRAMES)
    return path


CLIPS = ["a.gif", "a.apng", "a.webp", "a.webm", "a.mov", "faststart.mp4", "frag_keyframe.mp4"]


STILLS = [f"still.{suffix}" for suffix in ("png", "jpg", "webp", "bmp", "tga", "tif", "gif")]


@pytest.mark.parametrize("name", CLIPS + STILLS)
def test_a_file_that_is_cut_short_is_refused(name, tmp_path):
    content = (path := saved(tmp_path / name)).read_bytes()
    footer = 26 * name.endswith("tga")  # which is optional
    options = {"cell": (16, 20)} if name.startswith("still") else {}
    for kept in (len(content) - footer - 3, *(len(content) * tenths // 10 for tenths in range(1, 10))):
        path.write_bytes(content[:kept])
        with pytest.raises(MediaError, match=r"cut short|no video"):
            init(path, tmp_path / "out", **options)


@pytest.mark.parametrize("name", CLIPS)
def test_bytes_after_the_end_are_no_fault(name, tmp_path):
    with (path := saved(tmp_path / name)).open("ab") as file:
        file.write(b"\0" * 32)
    assert len(list(open_clip(path).frames())) == 12


def test_a_gif_that_stops_between_two_pictures_is_cut_short(tmp_path, cli):
    content = (path := saved(tmp_path / "a.gif")).read_bytes()
    path.write_bytes(content[: content.rindex(b"\x21\xf9\x04")])
    outcome = cli("loops", path)
    assert outcome.code == 2 and "cut short" in outcome.err


def from_a_phone(path):
    with av.open(str(path), "w") as output:
        output.metadata["location"] = "+48.8583+002.2945/"
        video = output.add_stream("libx264", 24, width=32, height=32)
        video.metadata["handler_name"] = "Eiffel"
        sound = output.add_stream("aac", 8000, layout="mono")
        for frame in orbit(12):
            output.mux(video.encode(av.VideoFrame.from_ndarray(frame, format="rgba")))
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 4096), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        output.mux([*video.encode(), *sound.encode(silence), *sound.encode()])
    return path


def packets(path):
    with av.open(str(path)) as container:
        return [bytes(packet) for packet in container.demux(video=0) if packet.size]


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv"])
@pytest.mark.parametrize("take", [init, lambda clip, folder: loops(clip, output=folder)])
def test_a_videos_stream_is_copied_without_its_sound_or_place(take, suffix, tmp_path):
    take(clip := from_a_phone(tmp_path / f"a{suffix}"), tmp_path / "out")
    (copy,) = load_project(tmp_path / "out").media_files()
    assert packets(copy) == packets(clip)
    assert b"Eiffel" not in copy.read_bytes()
    with av.open(str(copy)) as container:
        assert [stream.type for stream in container.streams] == ["video"]
        assert container.streams[0].sample_aspect_ratio == 1
        assert not any("location" in key for key in container.metadata)


@pytest.mark.parametrize(
    ("settings", "fps", "rate", "mode"),
    [
        ({"rate": Fraction(2997, 100), "timescale": 2997}, None, Fraction(2997, 100), "exact"),
        ({"rate": 24, "timescale": 1000}, None, 24, "exact"),
        ({"rate": 30, "times": [100 * n + (0, 9, -7)[n % 3] for n in range(12)]}, None, 30, "exact"),
        ({"rate": 30, "times": [100 * (n + (n > 5)) for n in range(12)]}, None, 30, "normalize-hold"),
        ({"rate": 120}, 12, 12, "exact"),
    ],
)
def test_a_copy_has_every_picture_on_the_projects_grid(settings, fps, rate, mode, tmp_path):
    clip = write_video(tmp_path / "a.mp4", orbit(12), "libx264", "yuv420p", **settings)
    made = init(clip, tmp_path / "out", fps=fps)
    project = load_project(made.path)
    assert (made.frame_rate, project.sources["a"].timing.mode, made.report.notes) == (rate, mode, ())
    assert [key for key, _ in runs(only_state(made))] == [key for key, _ in runs(open_clip(clip).frames())]
    with av.open(str(project.media_files()[0])) as container:
        times = [frame.pts * frame.time_base * rate for frame in container.decode(video=0)]
    assert len(times) == 12 and all(time.denominator == 1 for time in times)


def test_pictures_that_an_edit_hides_stay_hidden(tmp_path):
    times = [100 * n for n in range(-3, 12)]
    clip = write_video(tmp_path / "a.mp4", orbit(12)[-3:] + orbit(12), "libx264", "yuv420p", times=times)
    made = init(clip, tmp_path / "out")
    assert np.array_equal(only_state(made), list(open_clip(clip).frames())) and made.states[0].range == (
        0,
        12,
    )


def test_loops_writes_no_project_that_is_too_fast_for_aval(tmp_path):
    with pytest.raises(UsageError, match="over AVAL's limit"):
        loops(write_video(tmp_path / "a.mov", orbit(12), rate=120), output=tmp_path / "out")


@pytest.mark.parametrize("odd", ["RGB", "dpi", "deep", "uneven dpi"])
def test_a_source_has_one_pixel_format_and_one_dpi(odd, tmp_path):
    frames = FRAMES | np.uint8([0, 0, 0, 255])
    (art := tmp_path / "art").mkdir()
    for number, frame in enumerate(frames):
        image, path = Image.fromarray(frame), art / f"{number}.png"
        dpi = (72, 72.03) if odd == "uneven dpi" else (144, 144) if (odd, number) == ("dpi", 7) else (72, 72)
        image.convert("RGB" if (odd, number) == ("RGB", 7) else "RGBA").save(path, dpi=dpi)
        if (odd, number) == ("deep", 7):
            write_sheet(path, frame[None, None].astype(np.uint16) * 257)
    made = init(art, tmp_path / "out")
    files = load_project(made.path).media_files()
    assert len({tuple(leading_chunks(file).items()) for file in files}) == 1
    assert b"pHYs" not in leading_chunks(files[0])
    assert read_png(files[0]).itemsize == 1 + (odd == "deep")
    assert np.array_equal(only_state(made), frames)


def test_a_lone_picture_is_shown_twice(tmp_path):
    made = init(write_aseprite(tmp_path / "a.json", blocks(1, 1), ["idle"]), tmp_path / "out")
    assert np.array_equal(only_state(made), blocks(1, 1)[0, [0, 0]])


def test_a_slower_video_is_held_and_not_decoded(tmp_path):
    rates = {"idle": 12, "run": 24}
    clips = [
        write_video(tmp_path / f"{n}.mp4", orbit(12), "libx264", "yuv420p", rate=r) for n, r in rates.items()
    ]
    made = init(clips, tmp_path / "out")
    assert packets(tmp_path / "out/clips/idle.mp4") == packets(clips[0])
    assert np.array_equal(played(made.path)["idle"], np.repeat(list(open_clip(clips[0]).frames()), 2, axis=0))
