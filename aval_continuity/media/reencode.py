"""Write frames as a video like another: in its codec, size, depth and colour tags."""

import re
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

from aval_continuity.media.convert import Original
from aval_continuity.media.planes import Planes, planes_of
from aval_continuity.media.tags import FIELDS_PROGRESSIVE, is_rgb, yuv_matrix
from aval_continuity.media.video import ANY_METADATA

# At this quantiser, and with no tuning for the eye, a frame comes back within a level RMS of what went in.
_QUANTISER = 6
_TUNING = {  # with one key frame, since each would renew the noise
    "x264": "psy=0:keyint=infinite",
    "x265": "psy-rd=0:keyint=-1:log-level=none:pools=none:frame-threads=1",
}
# Proxy and LT allow too few bits for that.
_PRORES_PROFILES = dict.fromkeys(("apco", "apcs", "apcn"), "standard") | {"apch": "hq", "ap4x": "4444xq"}
_PLANAR = re.compile(r"yuvj?4(20|22|44)p(1[02]le)?")
WHITE = 256 / 257  # in the pixels that AVAL's filter makes of YUV, since it widens 8 bits by a shift


class Coarsening(NamedTuple):
    """By so many `steps` of the quantiser, of which six double the loss. It may spare the key frame."""

    steps: int = 0
    spares_first: bool = False


class VideoForm(NamedTuple):
    """`pixels` is the format that is encoded. `tags` are the matrix, range, primaries and transfer."""

    encoder: str
    pixels: str
    size: tuple[int, int]
    tags: tuple[int, int, int, int]
    profile: str

    @classmethod
    def of(cls, path: Path) -> "VideoForm":
        with av.open(str(path.resolve()), "r", "mov", **ANY_METADATA) as container:
            stream = container.streams.best("video")
            assert isinstance(stream, av.VideoStream)
            frame, context = next(container.decode(stream)), stream.codec_context
            codec, profile = context.codec.canonical_name, _PRORES_PROFILES.get(context.codec_tag, "4444")
        tags = frame.colorspace, frame.color_range, frame.color_primaries, frame.color_trc
        return cls(*_encoding_for(codec, frame), (frame.width, frame.height), tags, profile)

    @property
    def suffix(self) -> str:
        """Only QuickTime has a place to say that a video is progressive. H.264 says so itself."""
        return ".mp4" if self.encoder.startswith("libx264") else ".mov"

    @property
    def can_be_coarser(self) -> bool:
        return self.encoder.startswith("libx26")

    def options(self, coarser: Coarsening) -> dict[str, str]:
        if not self.can_be_coarser:
            return {"profile": self.profile, "quant_mat": "hq"} if self.encoder == "prores_ks" else {}
        name, bits = self.encoder[3:7], av.VideoFormat(self.pixels).components[0].bits
        # x264's scale moves with depth.
        quantiser = _QUANTISER + coarser.steps + 6 * (bits - 8) * (name == "x264")
        key = 2 ** (coarser.steps * coarser.spares_first / 6)
        tuning = f"qp={quantiser}:ipratio={key:.3f}:pbratio=1:scenecut=0:{_TUNING[name]}"
        return {"preset": "faster", f"{name}-params": tuning}

    def tag(self, target: av.VideoFrame | av.VideoCodecContext) -> None:
        target.colorspace, target.color_range, target.color_primaries, target.color_trc = self.tags


def _encoding_for(codec: str, frame: av.VideoFrame) -> tuple[str, str]:
    """The source's own codec where we can write that, and otherwise one that holds its pixels."""
    own, parts = frame.format.name, frame.format.components
    has_alpha, is_even = any(part.is_alpha for part in parts), frame.width % 2 == frame.height % 2 == 0
    if is_rgb(codec, frame):
        choices = [(codec, own)] * (codec in ("qtrle", "png") and own != "pal8")
        choices.append(("libx264rgb", "rgb24") if codec == "h264" else ("png", "rgba"))
    elif codec == "prores" or has_alpha:  # FFmpeg decodes ProRes 4444 to 12 bits, and encodes it from 10
        choices = [("prores_ks", own), ("prores_ks", "yuva444p10le" if has_alpha else "yuv444p10le")]
    else:
        names = ("libx265" if codec == "hevc" else "libx264", "libx265")
        choices = [(name, own) for name in names if is_even and _PLANAR.fullmatch(own)]
        choices.append(("libx264", "yuv444p" if parts[0].bits == 8 else "yuv444p10le"))
    writable = (
        c for c in choices if c[1] in [known.name for known in av.Codec(c[0], "w").video_formats or ()]
    )
    return next(writable)


def write_like(
    like: VideoForm, path: Path, frames: Iterable[av.VideoFrame], rate: Fraction, coarser: Coarsening
) -> None:
    """As AVAL's compiler wants it."""
    path.parent.mkdir(exist_ok=True)
    options = dict.fromkeys(("video_track_timescale", "movie_timescale"), str(rate.numerator))
    with av.open(str(path.absolute()), "w", like.suffix[1:], options) as container:
        stream = container.add_stream(like.encoder, rate, like.options(coarser))
        assert isinstance(stream, av.VideoStream)
        like.tag(context := stream.codec_context)
        (context.width, context.height), context.pix_fmt = like.size, like.pixels
        context.sample_aspect_ratio, context.field_order = Fraction(1), FIELDS_PROGRESSIVE
        if like.encoder == "libx265":
            context.codec_tag = "hvc1"  # which Apple's players need
        for number, frame in enumerate(frames):
            frame.pts, frame.time_base = number, 1 / rate
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def frame_like(like: VideoForm, picture: Planes | Original) -> av.VideoFrame:
    """Planes must be the source's own, and do not go through RGB."""
    like.tag(frame := av.VideoFrame(*like.size, like.pixels))
    if not (target := planes_of(frame, yuv_matrix(frame))):
        assert not isinstance(picture, Planes)
        form = "rgba" if picture.dtype == np.uint8 else "rgba64le"
        return av.VideoFrame.from_ndarray(picture, format=form).reformat(format=like.pixels)
    if isinstance(picture, Planes):
        _copy(picture, target)
    else:
        _convert(picture, target)
    return frame


def _copy(source: Planes, target: Planes) -> None:
    shift = (source.alpha_levels[1] + 1) // (top := target.alpha_levels[1] + 1)
    for old, new in zip((*source.colour, source.alpha), (*target.colour, target.alpha), strict=True):
        if old is not None and new is not None:
            values = old if old.shape == new.shape else cv2.resize(old, new.shape[::-1])
            new[:] = values if shift == 1 else np.minimum((values + shift // 2) // shift, top - 1)


def _convert(rgba: Original, target: Planes) -> None:
    """The way back from `Converter`. FFmpeg's own would leave the picture up to two levels darker."""
    white, top = np.iinfo(rgba.dtype).max, target.alpha_levels[1]
    to_yuv = np.linalg.inv(np.vstack([target.to_srgb, [0, 0, 0, 1]]))[:3]
    matrix = np.insert(to_yuv / [*[white * WHITE] * 3, 1], 3, 0, axis=1)
    small = cv2.resize(rgba, target.colour[1].shape[::-1], interpolation=cv2.INTER_AREA)
    for row, pixels, plane in zip(matrix, (rgba, small, small), target.colour, strict=True):
        plane[:] = np.minimum(cv2.transform(pixels.astype(plane.dtype, copy=False), row[None]), top)
    if target.alpha is not None:
        target.alpha[:] = np.rint(rgba[..., 3] * np.float32(top / white))
