"""The pictures that a page holds."""

import cv2
import numpy as np
import pytest

from aval_continuity import load_project
from aval_continuity.media import source_reader
from aval_continuity.operations.check import examine
from tests.support import document, orbit, save, use_video, write_video

LENGTH = 14  # so that some frames are at no seam


def decoded(picture):
    return cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_UNCHANGED)


@pytest.mark.parametrize("size", [(1000, 200), (1002, 202)])
def test_each_picture_of_opaque_video_shows_its_frame(tmp_path, size):
    frames = [np.maximum(frame, np.uint8([20, 60, 110, 255])) for frame in orbit(LENGTH, size)]
    write_video(tmp_path / "clip.mov", frames, codec="libx264", pix_fmt="yuv420p")
    project = load_project(save(tmp_path, use_video(document(["a"], LENGTH, size))))
    thumbnails = examine(project, pictures=True).thumbnails
    assert thumbnails.media_type == "image/jpeg"
    for pending in source_reader(project, "art").read(range(LENGTH)):
        shown = decoded(thumbnails.pictures[thumbnails.units["a.body"][pending.numbers[0]]])
        expected = cv2.resize(pending.load().rgba(*size), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        assert cv2.PSNR(shown, cv2.cvtColor(expected, cv2.COLOR_RGBA2BGR)) > 35


def test_one_frame_with_alpha_keeps_all_from_being_jpeg(tmp_path):
    size = 1000, 200
    frames = [frame | np.uint8([0, 0, 0, 255]) for frame in orbit(4, size)]
    frames[2][50:90, 100:200, 3] = 0
    project = load_project(save(tmp_path, document(["a"], 4, size), frames))
    thumbnails = examine(project, pictures=True).thumbnails
    alpha = decoded(thumbnails.pictures[thumbnails.units["a.body"][2]])[..., 3]
    assert (thumbnails.media_type, np.count_nonzero(alpha == 0)) == ("image/webp", 20 * 50)
