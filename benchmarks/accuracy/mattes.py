"""`check` and `fix` on hovers of which one clip has a slip in its transparency. See docs/accuracy.md."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from aval_continuity import remedies
from benchmarks.accuracy.slips import Clips, Slip, run
from training.pictures import Picture, Random, is_opaque, straight

_Plane = NDArray[np.float64]  # from 0 to 1
_Export = Callable[[_Plane, _Plane], tuple[_Plane, _Plane]]  # of straight colour, and alpha

_LEVELS, _SHARE = 16, 0.02  # a slip shows if it changes so much of the subject by so much


def _exported(picture: Picture, export: _Export) -> Picture:
    colour, alpha = (part.clip(0, 1) for part in export(*np.split(straight(picture) / 255, [3], axis=2)))
    return np.asarray(np.rint(255 * np.dstack([colour * alpha, alpha])), np.uint8)


def _shows(spoilt: Picture, sound: Picture) -> bool:
    changed = np.max(cv2.absdiff(spoilt, sound), axis=2) > _LEVELS
    return not is_opaque(sound) and bool(changed.sum() > _SHARE * np.count_nonzero(sound[..., 3]))


def _in_one_clip(export: _Export, code: str = "mismatch") -> Slip:
    def make(clips: Clips, rng: Random) -> Clips:
        name = str(rng.choice(list(clips)))
        frames = [_exported(frame, export) for frame in clips[name]]
        return {name: frames} if all(_shows(frames[end], clips[name][end]) for end in (0, -1)) else {}

    return Slip(make, (code,), remedies.Unpremultiply if code == "colour" else remedies.ReplaceFrames)


def _matted(matte: ArrayLike) -> Slip:
    return _in_one_clip(lambda rgb, alpha: (rgb * alpha + np.multiply(matte, 1 - alpha), alpha), "colour")


def _choked(rgb: _Plane, alpha: _Plane) -> tuple[_Plane, _Plane]:
    return rgb, np.atleast_3d(cv2.erode(alpha, np.ones((3, 3), np.uint8))).astype(np.float64)


SLIPS = {
    "Premultiplied": _matted(0),
    "Matted with white": _matted(1),
    "Matted with green": _matted([0, 1, 0]),
    "Straight alpha taken for premultiplied": _in_one_clip(lambda rgb, a: (rgb / a.clip(1e-3), a)),
    "Alpha inverted": _in_one_clip(lambda rgb, alpha: (rgb, 1 - alpha)),
    "A veil of 10%": _in_one_clip(lambda rgb, alpha: (rgb, 0.1 + 0.9 * alpha)),
    "Opacity at 85%": _in_one_clip(lambda rgb, alpha: (rgb, 0.85 * alpha)),
    "Alpha of one bit": _in_one_clip(lambda rgb, alpha: (rgb, alpha.round())),
    "Choked by a pixel": _in_one_clip(_choked),
}

if __name__ == "__main__":
    run(__doc__, SLIPS, opaque=False)
