"""What a video says about its own pixels. The numbers are those of ITU-T H.273, which FFmpeg shares.

Nothing here may list `frame.side_data`: with an ICC profile attached, that crashes PyAV.
"""

import av
from av.container import InputContainer

from aval_continuity.project.limits import AVAL_FRAME_RATE

UNSPECIFIED = 2
_UNUSABLE_MATRICES = (0, 3)  # identity, which YUV cannot be, and reserved
_MATRICES = {1: "bt709", 4: "fcc", 5: "bt601", 6: "bt601", 7: "smpte240m", 9: "bt2020"}
_HDR_CURVES = {16: "PQ", 18: "HLG"}
_FIELDS_UNKNOWN, FIELDS_PROGRESSIVE = 0, 1


def is_rgb(codec: str, frame: av.VideoFrame) -> bool:
    """Whether the samples are sRGB values as they stand. Grey in a YUV codec is not: it has a range."""
    return codec in ("png", "qtrle") or (frame.format.is_rgb and frame.format.components[0].bits <= 8)


def make_usable(frame: av.VideoFrame) -> None:
    """Clear tags that the scaler rejects. Neither primaries nor transfer change what it computes."""
    frame.color_primaries = frame.color_trc = UNSPECIFIED
    if frame.colorspace in _UNUSABLE_MATRICES and not frame.format.is_rgb:
        frame.colorspace = UNSPECIFIED


def buffer_options(frame: av.VideoFrame) -> str:
    """For the `buffer` filter that starts a graph for frames like this one."""
    return (
        f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:time_base=1/1"
        f":colorspace={frame.colorspace}:range={frame.color_range}"
    )


def matrix_name(codec: str, frame: av.VideoFrame) -> str | None:
    """The matrix that takes this frame to RGB, unless it is RGB already."""
    return None if is_rgb(codec, frame) or frame.format.is_rgb else yuv_matrix(frame)


def yuv_matrix(frame: av.VideoFrame) -> str:
    """Untagged YUV is read as BT.601, as AVAL reads it."""
    return _MATRICES.get(frame.colorspace, "bt601")


def has_known_matrix(frame: av.VideoFrame) -> bool:
    return frame.colorspace in (*_MATRICES, UNSPECIFIED)


def refusal(stream: av.VideoStream, frame: av.VideoFrame, *, any_aspect: bool = False) -> str | None:
    """Why this frame cannot be measured, if it cannot."""
    context = stream.codec_context
    if curve := _HDR_CURVES.get(frame.color_trc) or _HDR_CURVES.get(context.color_trc):
        return f"it is HDR ({curve}), and AVAL plays sRGB. Export it as SDR, BT.709."
    if frame.rotation:
        return f"it is tagged with a rotation of {frame.rotation}°. Export it with the rotation applied."
    if (aspect := stream.sample_aspect_ratio) and aspect != 1 and not any_aspect:
        return f"its pixel aspect is {aspect.numerator}:{aspect.denominator}. Export it with square pixels."
    # An Adam7 PNG sets the frame's flag too, though it has no fields.
    if context.field_order > FIELDS_PROGRESSIVE or (frame.interlaced_frame and context.name != "png"):
        return "it is interlaced. Export it as progressive."
    return None


def aval_objections(container: InputContainer, stream: av.VideoStream) -> list[str]:
    """Why AVAL's compiler would refuse a video that we can measure."""
    reasons = []
    if not stream.sample_aspect_ratio:
        reasons.append("its pixel aspect is not stated (add -vf setsar=1 in FFmpeg)")
    if stream.codec_context.field_order == _FIELDS_UNKNOWN:
        reasons.append("its field order is not stated (add -field_order progressive in FFmpeg)")
    if (rate := stream.average_rate) and rate.numerator > AVAL_FRAME_RATE * rate.denominator:
        reasons.append(f"it runs at {float(rate):.5g} fps, over AVAL's limit of {AVAL_FRAME_RATE}")
    if len(container.streams.video) > 1:
        reasons.append("it has cover art or a second video track (keep one with -map 0:V:0 in FFmpeg)")
    return reasons
