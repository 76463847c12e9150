"""The frames around a seam, made again: as they were, or with a change that a reviewer should see."""

import io
from collections.abc import Callable

import av
import cv2
import numpy as np

from training.encoding import in_yuv
from training.pictures import Frames, Picture, Random, premultiplied, recoloured, straight, warped

SIDE = 5  # frames before the seam, and after it
_PLAIN = (
    64  # levels, RMS over red, green and blue or else in alpha, by which a mark differs from what it covers
)


def noisy(frames: Frames, rng: Random) -> Frames:
    """Two levels, as a standard deviation: in each channel apart, or in all alike."""
    channels = rng.choice([1, 3])
    return [
        _plus(frame, 2 * rng.standard_normal((*frame.shape[:2], channels), np.float32)) for frame in frames
    ]


def sampled(frames: Frames, rng: Random) -> Frames:
    """A model of a path tracer: grain that grows with the light, to 4 levels, and an edge that wavers."""
    found = []
    for frame in frames:
        shape = frame.shape[:2]
        grain = rng.standard_normal((*shape, 1), np.float32) + 0.4 * rng.standard_normal(
            (*shape, 3), np.float32
        )
        picture = straight(_plus(frame, 4 * np.sqrt(straight(frame)[..., :3] / np.float32(255)) * grain))
        cover = picture[..., 3] / np.float32(255)
        cover += np.sqrt(cover * (1 - cover) / 256) * rng.standard_normal(shape, np.float32)
        picture[..., 3] = np.rint(255 * cover).clip(0, 255)
        found.append(premultiplied(picture))
    return found


def _plus(frame: Picture, noise: np.typing.NDArray[np.floating]) -> Picture:
    picture = straight(frame)
    picture[..., :3] = np.rint(picture[..., :3] + noise).clip(0, 255)
    return premultiplied(picture)


def encoded(frames: Frames, crf: int, rng: Random) -> Frames:
    """H.264 at about this crf, with another preset and other key frames each time. Alpha is kept."""
    options = {
        "crf": str(crf + rng.integers(-1, 2)),
        "preset": str(rng.choice(["faster", "medium"])),
        "threads": "1",
    }
    file, colours = io.BytesIO(), in_yuv(frames)
    with av.open(file, "w", "h264") as container:
        stream = container.add_stream("libx264", 24, options=options | {"g": str(rng.choice([4, 7, 250]))})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        for colour in [*colours, None]:
            container.mux(stream.encode(colour))
    file.seek(0)
    with av.open(file, "r", "h264") as container:
        planes = [frame.to_ndarray() for frame in container.decode(video=0)]
    decoded = (cv2.cvtColor(plane, cv2.COLOR_YUV2RGB_I420) for plane in planes)
    return [
        np.dstack([np.minimum(rgb, frame[..., 3:]), frame[..., 3]])
        for rgb, frame in zip(decoded, frames, strict=True)
    ]


class Changes:
    """Each is made to one side of the seam. `loop` has a frame to spare at each end.

    `box` is the subject's, as x, y, width and height.
    """

    def __init__(self, loop: Frames, box: tuple[int, int, int, int], rng: Random) -> None:
        self._loop, self._box, self._rng = loop, box, rng

    def all(self) -> dict[str, Frames]:
        return {
            "shift": self._shifted(),
            "0.3 stops": self._exposed(),
            "mark": self._marked(self._side()),
            "mark on one frame": self._marked([int(self._rng.integers(2 * SIDE))]),
            "out of step": self._out_of_step(),
        }

    def _side(self) -> list[int]:
        first = SIDE * int(self._rng.integers(2))
        return list(range(first, first + SIDE))

    def _with(self, changed: list[int], change: Callable[[Picture], Picture]) -> Frames:
        return [change(frame) if at in changed else frame for at, frame in enumerate(self._loop[1:-1])]

    def _shifted(self) -> Frames:
        shift = self._rng.permutation([max(1, 0.005 * self._box[3]) * self._rng.choice([-1, 1]), 0])
        return self._with(self._side(), lambda frame: warped(frame, shift=shift))

    def _exposed(self) -> Frames:
        gain = 2 ** (self._rng.choice([-0.3, 0.3]) / 2.2)
        return self._with(self._side(), lambda frame: recoloured(frame, np.eye(3) * gain))

    def _marked(self, changed: list[int]) -> Frames:
        """A square in the subject's box, of any colour unlike what it covers. Half of them move."""
        (left, top, width, height), rng = self._box, self._rng
        side = max(round(0.04 * height), 1)
        places = rng.integers(max(width - side, 1), size=2), rng.integers(max(height - side, 1), size=2)
        along = np.linspace(0, 0.5 * rng.integers(2), len(changed))
        xs, ys = (np.rint(start + (end - start) * along).astype(int) for start, end in places)
        frames = [frame.copy() for frame in self._loop[1:-1]]
        patches = [
            frames[at][top + y : top + y + side, left + x : left + x + side]
            for at, x, y in zip(changed, xs, ys, strict=True)
        ]
        covered = np.mean(patches, axis=(0, 1, 2))
        while True:
            colour = np.append(rng.integers(0, 256, 3), 255)
            if max(np.sqrt(np.mean((colour - covered)[:3] ** 2)), 255 - covered[3]) >= _PLAIN:
                break
        for patch in patches:
            patch[:] = colour
        return frames

    def _out_of_step(self) -> Frames:
        side, by = self._side(), int(self._rng.choice([-1, 1]))
        return [self._loop[at + 1 + by * (at in side)] for at in range(2 * SIDE)]
