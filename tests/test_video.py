"""Video sources: codecs, timing, and what decoders really do."""

import subprocess
import zlib
from fractions import Fraction

import av
import numpy as np
import pytest

from aval_continuity import MediaError, check, load_project
from aval_continuity.media import convert, source_reader
from aval_continuity.media.movie import source_length
from tests.deliveries import write_clip
from tests.support import PROGRAM, document, orbit, save, use_video, write_video
from tests.test_png import HEIGHT, WIDTH, png

SIZE = (64, 64)
H264 = {"codec": "libx264", "pix_fmt": "yuv420p"}
QTRLE = {"codec": "qtrle", "pix_fmt": "argb"}
FAST_START = {"muxer": {"movflags": "faststart"}}


def project(folder, frames=None, length=8, name="clip.mov", mode="exact", size=SIZE, **video):
    path = save(folder, use_video(document(["a"], length, size), name, mode))
    write_video(folder / name, frames or orbit(size=size), **video)
    return path


def decode(path, wanted, size=SIZE):
    pictures = source_reader(load_project(path), "art", threads=2).read(wanted)
    return [pending.load().rgba(*size) for pending in pictures for _ in pending.numbers]


def packet_spans(clip):
    with av.open(str(clip)) as container:
        return [(packet.pos, packet.pos + packet.size) for packet in container.demux() if packet.size]


def numbered(count):
    return [np.full((64, 64, 4), (4 * n, 4 * n, 4 * n, 255), np.uint8) for n in range(count)]


def numbers(frames):
    return [round(frame[..., 1].mean() / 4) for frame in frames]


@pytest.mark.parametrize(
    ("codec", "pix_fmt", "error"),
    [
        ("libx264", "yuv420p", 3),
        ("libx264", "yuv422p10le", 3),
        ("libx264rgb", "rgb24", 3),
        ("libx265", "yuv420p", 3),
        ("libx265", "yuv444p12le", 3),
        ("prores_ks", "yuv422p10le", 2),
        ("prores_ks", "yuva444p10le", 1),
        ("qtrle", "argb", 0),
        ("png", "rgba", 0),
    ],
)
def test_codecs(tmp_path, codec, pix_fmt, error):
    frames = orbit(size=SIZE)
    path = project(tmp_path, frames, codec=codec, pix_fmt=pix_fmt)
    channels = 4 if "a" in pix_fmt else 3
    assert np.abs(np.array(decode(path, range(8)), int) - frames)[..., :channels].mean() <= error
    assert check(path).summary.passed == 1


def test_an_odd_width(tmp_path):
    frames = orbit(size=(33, 17))
    assert np.array_equal(
        decode(project(tmp_path, frames, size=(33, 17), **QTRLE), range(8), (33, 17)), frames
    )


@pytest.mark.parametrize("video", [{}, H264, {**H264, "pix_fmt": "yuv444p", "tags": {"colorspace": 1}}])
@pytest.mark.parametrize("corner", [(0, 0), (130, 3), (170, 250), (336, 410)])
def test_converting_only_the_subject_gives_the_same_pixels(tmp_path, monkeypatch, video, corner):
    frames = [np.zeros((400, 474, 4), np.uint8) for _ in range(3)]
    for frame, disc in zip(frames[1:], orbit(2, SIZE), strict=True):
        frame[corner[0] : corner[0] + 64, corner[1] : corner[1] + 64] = disc
    path = project(tmp_path, frames, 3, size=(474, 400), **video)
    cropped = decode(path, range(3), (474, 400))
    monkeypatch.setattr(convert.Converter, "from_yuv", convert.Converter.as_aval)
    assert np.array_equal(cropped, decode(path, range(3), (474, 400)))


@pytest.mark.parametrize("video", [{}, H264, QTRLE])
@pytest.mark.parametrize("between_packets", [False, True])
def test_a_truncated_video_is_an_error(tmp_path, video, between_packets):
    path, clip = project(tmp_path, **video, **FAST_START), tmp_path / "clip.mov"
    with av.open(clip) as container:
        last = container.streams.video[0].index_entries[-1].pos
    clip.write_bytes(clip.read_bytes()[: last if between_packets else last + 5])
    with pytest.raises(MediaError, match="cut short"):
        check(path)


@pytest.mark.parametrize("video", [{}, H264])
@pytest.mark.parametrize("jobs", [1, 4])
def test_a_damaged_packet_is_an_error(tmp_path, video, jobs):
    noise = list(np.random.default_rng(0).integers(0, 256, (8, 64, 64, 4), np.uint8))
    path, clip = project(tmp_path, noise, **video), tmp_path / "clip.mov"
    with av.open(clip) as container:
        entry = container.streams.video[0].index_entries[3]
        start, end = entry.pos + 10, entry.pos + entry.size
    content = bytearray(clip.read_bytes())
    content[start:end] = b"\xff" * (end - start)
    clip.write_bytes(content)
    with pytest.raises(MediaError, match="damaged"):
        check(path, jobs=jobs)


@pytest.mark.parametrize("video", [{}, H264])
def test_frames_trimmed_by_an_edit_list_are_not_counted(tmp_path, video):
    path = project(tmp_path, numbered(20), 15, times=[100 * (n - 5) for n in range(20)], **video)
    assert numbers(decode(path, [0, 1, 14])) == [5, 6, 19]
    save(tmp_path, use_video(document(["a"], 16, SIZE)))
    with pytest.raises(MediaError, match=r"has 15 frames, but unit 'a\.body'"):
        check(path)


def test_a_fragmented_mp4(tmp_path):
    muxer = {"movflags": "frag_keyframe+empty_moov"}
    path = project(tmp_path, numbered(20), 20, "clip.mp4", muxer=muxer, options={"g": "5"}, **H264)
    assert numbers(decode(path, range(20))) == list(range(20))


def test_one_tick_of_jitter_is_allowed_with_a_note(tmp_path):
    path = project(tmp_path, orbit(60, SIZE), 60, rate="30000/1001", timescale=600)
    doc = use_video(document(["a"], 60, SIZE))
    save(tmp_path, {**doc, "frameRate": {"numerator": 30000, "denominator": 1001}})
    (note,) = check(path).notes
    assert "avl compile will refuse" in note and "tick" in note


@pytest.mark.parametrize("video", [{"rate": 24}, {"timescale": 30, "times": [0, 1, 2, 4, 5, 6, 7, 8]}])
def test_exact_timing_refuses_another_rate(tmp_path, video):
    with pytest.raises(MediaError, match="normalize-hold"):
        check(project(tmp_path, **video))


@pytest.mark.parametrize("video", [{}, H264])
@pytest.mark.parametrize(("rate", "shown"), [(20, [0, 0, 1, 2, 2, 3, 4, 4, 5, 6, 6]), (60, [0, 2, 4, 6])])
def test_normalize_hold(tmp_path, video, rate, shown):
    path = project(tmp_path, numbered(7), len(shown), mode="normalize-hold", rate=rate, **video)
    assert numbers(decode(path, range(len(shown)))) == shown
    save(tmp_path, use_video(document(["a"], len(shown) + 1, SIZE), mode="normalize-hold"))
    with pytest.raises(MediaError, match=f"has {len(shown)} frames"):
        check(path)


@pytest.mark.parametrize(
    ("video", "expected"),
    [
        ({"tags": {"color_trc": 16}, **H264}, "PQ"),
        ({"frame_tags": {"color_trc": 18}}, "HLG"),
        ({"rotation": 90}, "rotation"),
        ({"rotation": 180, **H264}, "rotation"),
        ({"rotation": 0, "flips": {"vflip": True}}, "flip"),
        ({"rotation": 0, "flips": {"hflip": True}, **H264}, "flip"),
        ({"rotation": 180, "flips": {"hflip": True}, **QTRLE}, "flip"),
        ({"tags": {"sample_aspect_ratio": 2}}, "square pixels"),
        ({"options": {"x264-params": "tff=1"}, **H264}, "interlaced"),
    ],
)
def test_what_aval_cannot_play_is_refused(tmp_path, video, expected):
    with pytest.raises(MediaError, match=expected):
        check(project(tmp_path, **video))


def test_reserved_colour_tags(tmp_path):
    reserved = {"color_trc": 0, "color_primaries": 0, "colorspace": 3}
    tagged, plain = project(tmp_path / "a", frame_tags=reserved), project(tmp_path / "b")
    assert np.array_equal(decode(tagged, range(8)), decode(plain, range(8)))


def test_the_matrix_is_recorded_and_unstated_tags_are_noted(tmp_path):
    untagged = check(project(tmp_path / "a", tags={"sample_aspect_ratio": 0, "field_order": 0}, **QTRLE))
    assert "pixel aspect" in untagged.notes[0] and "field order" in untagged.notes[0]
    assert untagged.sources[0].matrix is None
    assert check(project(tmp_path / "b", **H264)).sources[0].matrix == "bt601"
    tagged = check(project(tmp_path / "c", tags={"colorspace": 1}, **H264))
    assert (tagged.sources[0].matrix, tagged.notes) == ("bt709", ())


def test_hevc_that_gives_no_frames_suggests_another_format(tmp_path):
    """Only Apple's encoder writes such a file, so here each picture is put in a layer that decoders skip."""
    path, clip = project(tmp_path, codec="libx265", pix_fmt="yuv420p"), tmp_path / "clip.mov"
    content = bytearray(clip.read_bytes())
    for start, end in packet_spans(clip):
        while start < end:
            content[start + 5] |= 8  # the lowest bit of nuh_layer_id, after the unit's length
            start += 4 + int.from_bytes(content[start : start + 4])
    clip.write_bytes(content)
    with pytest.raises(MediaError, match="ProRes 4444 or PNG"):
        check(path)


def test_hevc_whose_decoder_will_not_open_names_alpha(tmp_path):
    """PyAV 18 rejects the video parameter set of Apple's clips with alpha, as it rejects this one."""
    path, clip = project(tmp_path, codec="libx265", pix_fmt="yuv420p"), tmp_path / "clip.mov"
    content = bytearray(clip.read_bytes())
    parameters = content.index(b"\x40\x01\x0c", content.index(b"hvcC"))
    content[parameters + 4] = 0
    clip.write_bytes(content)
    with pytest.raises(MediaError, match="likely cause is alpha"):
        check(path)


def test_a_track_name_that_is_not_utf8(tmp_path):
    path, clip = project(tmp_path, metadata={"handler_name": "Vid?o"}), tmp_path / "clip.mov"
    content = clip.read_bytes()
    assert b"Vid?o" in content
    clip.write_bytes(content.replace(b"Vid?o", "Vidéo".encode("mac_roman")))
    assert check(path).summary.passed == 1


def test_a_video_with_a_colour_profile(tmp_path):
    """In a process of its own, since listing such a frame's side data crashes PyAV."""
    path = save(tmp_path, use_video(document(["a"], 8, (WIDTH, HEIGHT))))
    profile = [(b"iCCP", b"name\0\0" + zlib.compress(bytes(200)))]
    with av.open(str(tmp_path / "clip.mov"), "w") as container:
        stream = container.add_stream("png", 30)
        context = stream.codec_context
        context.width, context.height, context.pix_fmt = WIDTH, HEIGHT, "rgba"
        for number, frame in enumerate(orbit(size=(WIDTH, HEIGHT))):
            packet = av.Packet(png(frame, 6, profile))
            packet.stream, packet.time_base = stream, Fraction(1, 30)
            packet.pts, packet.dts, packet.duration = number, number, 1
            container.mux(packet)
    done = subprocess.run([*PROGRAM, "check", path], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(("rate", "notes"), [(60, 0), (120, 1)])
def test_a_source_over_60_fps_is_noted(tmp_path, rate, notes):
    report = check(project(tmp_path, orbit(32, SIZE), mode="normalize-hold", rate=rate, **H264))
    assert ["120 fps, over AVAL's limit of 60" in note for note in report.notes] == [True] * notes


def test_cover_art_is_noted_and_not_measured(tmp_path):
    path = project(tmp_path, name="clip.mp4", **H264)
    plain = check(path)
    (tmp_path / "clip.mp4").rename(tmp_path / "plain.mp4")
    with av.open(tmp_path / "plain.mp4") as source, av.open(str(tmp_path / "clip.mp4"), "w") as container:
        video, cover = (
            container.add_stream_from_template(source.streams.video[0]),
            container.add_stream("png"),
        )
        cover.codec_context.width, cover.codec_context.height, cover.codec_context.pix_fmt = 96, 96, "rgba"
        cover.disposition = av.stream.Disposition.attached_pic.value
        container.mux(cover.encode(av.VideoFrame.from_ndarray(orbit(1, (96, 96))[0], format="rgba")))
        for packet in source.demux(video=0):
            if packet.size:
                packet.stream = video
                container.mux(packet)
    covered = check(path)
    assert (plain.notes, covered.seams, "cover art" in covered.notes[0]) == ((), plain.seams, True)


def test_a_webm_named_mov_is_called_what_it_is(cli, tmp_path):
    path = project(tmp_path)
    cli("preview", path, "a", "-o", tmp_path / "real.webm")
    (tmp_path / "real.webm").replace(tmp_path / "clip.mov")
    with pytest.raises(MediaError, match=r"this is a WebM .* Renaming does not convert it"):
        check(path)


@pytest.mark.parametrize("padding", [0, 5 << 20])
def test_a_video_given_as_the_project(cli, tmp_path, padding):
    clip = write_video(tmp_path / "clip.mp4", orbit(), **H264)
    clip.write_bytes(clip.read_bytes() + bytes(padding))
    done = cli("check", clip)
    assert (done.code, "MP4 video, not a project file. Give the motion.json" in done.err) == (2, True)


def test_a_colon_in_a_name_is_not_a_protocol(tmp_path, monkeypatch):
    project(tmp_path, name="take:1.MP4", **H264)
    monkeypatch.chdir(tmp_path)
    assert check().summary.passed == 1


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("ffconcat version 1.0\nfile real.mov\n", "not a QuickTime or MP4"),
        ("", "not a QuickTime or MP4"),
        ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    ],
)
def test_a_file_that_only_has_a_videos_name(tmp_path, content, expected):
    path = project(tmp_path)
    (tmp_path / "clip.mov").rename(tmp_path / "real.mov")
    (tmp_path / "clip.mov").write_text(content)
    with pytest.raises(MediaError, match=expected):
        check(path)


def test_a_source_is_read_no_further_than_needed(tmp_path):
    path, clip = project(tmp_path, orbit(size=SIZE) * 20, options={"bf": "0"}, **H264), tmp_path / "clip.mov"
    expected, content = check(path, jobs=1), bytearray(clip.read_bytes())
    for start, end in packet_spans(clip)[8:]:
        content[start:end] = b"\xff" * (end - start)
    clip.write_bytes(content)
    assert check(path, jobs=1) == expected
    with pytest.raises(MediaError, match="damaged"):
        decode(path, range(9))


@pytest.mark.parametrize(("rate", "frames"), [(15, 7), (19, 9), (30, 13)])
def test_a_sources_length_is_that_which_its_reader_gives(tmp_path, rate, frames):
    write_clip(tmp_path / "clip.mov", orbit(13), 30)
    source = {"id": "art", "type": "video", "path": "clip.mov", "timing": {"mode": "normalize-hold"}}
    doc = document(["a"], 4) | {"sources": [source], "frameRate": {"numerator": rate, "denominator": 1}}
    project = load_project(save(tmp_path, doc))
    *_, last = source_reader(project, "art").read(range(frames + 1))
    assert source_length(project, "art") == last.numbers[-1] + 1 == frames
