"""`fix` writes a video as a video like it."""

import av
import cv2
import numpy as np
import pytest

from aval_continuity import fix, load_project
from tests.characters import stride
from tests.drawings import over, replaced, scaled, scenery
from tests.mending import error, frames_of
from tests.support import body, document, edge, save, use_video, write_video

BT709 = {"colorspace": 1, "color_range": 1, "color_primaries": 1, "color_trc": 13}
FULL = {"colorspace": 6, "color_range": 2, "color_primaries": 6, "color_trc": 6}
KINDS = {
    "h264": ("libx264", "yuv420p", BT709),
    "untagged": ("libx264", "yuv420p", {}),
    "full range": ("libx264", "yuvj420p", FULL),
    "deep 4:2:2": ("libx264", "yuv422p10le", BT709),
    "rgb": ("libx264rgb", "rgb24", {}),
    "hevc": ("libx265", "yuv420p10le", BT709),
    "prores 422": ("prores_ks", "yuv422p10le", BT709),
    "prores proxy": ("prores_ks", "yuv422p10le", BT709),
    "prores 4444": ("prores_ks", "yuva444p10le", BT709),
    "animation": ("qtrle", "argb", {}),
    "png": ("png", "rgba", {}),
}


def described(path):
    with av.open(str(path)) as container:
        frame = next(container.decode(video=0))
        tags = [getattr(frame, name) for name in BT709]
        return container.streams.video[0].codec_context.name, frame.format.name, frame.width, tags


@pytest.mark.parametrize("kind", KINDS)
def test_it_keeps_its_codec_size_depth_tags_and_other_frames(tmp_path, kind):
    codec, pixels, tags = KINDS[kind]
    sound = [cv2.resize(frame, (128, 128)) for frame in stride(length=32)]
    frames = replaced(sound, [9], np.zeros_like)
    frames = frames if "a" in pixels else [over(frame, (150, 60, 90)) for frame in frames]
    grain = np.random.default_rng(0).normal(0, 4, np.shape(frames)) * [1, 1, 1, 0] * ("a" not in pixels)
    frames = list(np.rint(frames + grain).clip(0, 255).astype(np.uint8))
    save(tmp_path / "in", use_video(document(["a"], 32, (64, 64))))
    old = write_video(
        tmp_path / "in/clip.mov",
        frames,
        codec,
        pixels,
        options={"crf": "16"} if "x26" in codec else {"profile": "proxy"} if "proxy" in kind else {},
        tags=tags,
        frame_tags=tags,
    )
    fixes = fix(tmp_path / "in", tmp_path / "out")
    (unit,) = fixes.units
    assert (unit.repainted, fixes.report.problems, fixes.report.notes) == ((9,), (), ())
    assert described(new := tmp_path / "out" / unit.media) == described(old)
    assert new.stat().st_size < 6 * old.stat().st_size and not (tmp_path / "out/clip.mov").exists()
    before, after = (frames_of(tmp_path / name) for name in ("in", "out"))
    assert max(error(after[n], before[n]) for n in range(32) if n != 9) < 1
    ground, beside = (np.mean(each, axis=(0, 1, 2)) for each in (after[9:10, :8], before[[8, 10], :8]))
    assert np.abs(ground - beside).max() < 0.6 * np.iinfo(after.dtype).max / 255  # through RGB and back


def test_repainted_frames_give_way_to_keep_a_copy_small_and_other_units_keep_their_file(tmp_path):
    def loop(gain):
        zooms = (cv2.getRotationMatrix2D((48, 48), 8 * np.sin(n / 24 * 2 * np.pi), 2) for n in range(24))
        return [scaled(cv2.warpAffine(scenery(2), zoom, (96, 96)), gain) for zoom in zooms]

    doc = use_video(document(["a", "b"], 24, (96, 96)), "clip.mp4") | {"edges": [edge("a", "b")]}
    doc["units"][1] = body("b.body", 24, 72)
    save(tmp_path / "in", doc)
    old = write_video(
        tmp_path / "in/clip.mp4", loop(1) + loop(0.7) * 3, "libx264", "yuv420p", options={"crf": "28"}
    )
    fixes = fix(tmp_path / "in", tmp_path / "out")
    files = load_project(tmp_path / "out").media_files()
    assert [unit.media for unit in fixes.units] == ["fixed/b.body.mp4"]
    assert (tmp_path / "out/clip.mp4").read_bytes() == old.read_bytes()
    assert sum(file.stat().st_size for file in files) <= 6 * old.stat().st_size


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_the_first_frame_of_a_creep_stays_as_it_was_though_the_others_give_way(tmp_path, codec):
    zooms = (cv2.getRotationMatrix2D((48, 48), 8 * np.sin(n / 24 * 2 * np.pi), 2) for n in range(72))
    frames = [scaled(cv2.warpAffine(scenery(2), zoom, (96, 96)), 1 - n / 240) for n, zoom in enumerate(zooms)]
    save(tmp_path / "in", use_video(document(["a"], 72, (96, 96)), "clip.mp4"))
    old = write_video(tmp_path / "in/clip.mp4", frames, codec, "yuv420p", options={"crf": "29"})
    (unit,) = fix(tmp_path / "in", tmp_path / "out").units
    assert unit.repainted == tuple(range(1, 72))
    assert (tmp_path / "out" / unit.media).stat().st_size < 6 * old.stat().st_size
    assert error(*(frames_of(tmp_path / name)[:1] for name in ("in", "out"))) < 1


def test_untouched_frames_give_way_too_but_by_under_a_level(tmp_path):
    frames = replaced([over(frame) for frame in stride(length=48)], [9], np.zeros_like)
    save(tmp_path / "in", use_video(document(["a"], 48, (96, 96)), "clip.mp4"))
    old = write_video(tmp_path / "in/clip.mp4", frames, "libx264", "yuv420p", options={"crf": "32"})
    (unit,) = fix(tmp_path / "in", tmp_path / "out").units
    before, after = (frames_of(tmp_path / name) for name in ("in", "out"))
    assert unit.repainted == (9,) and max(error(after[n], before[n]) for n in range(48) if n != 9) < 1
    assert (tmp_path / "out" / unit.media).stat().st_size < 6 * old.stat().st_size
