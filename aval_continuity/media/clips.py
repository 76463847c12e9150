"""A clip as an artist has it, before there is a project: a video, an animation or a folder of frames."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from statistics import median_low

import av
from av.container import InputContainer

from aval_continuity.errors import MediaError
from aval_continuity.media.convert import Converter
from aval_continuity.media.encode import Picture
from aval_continuity.media.numbering import numbered_frames
from aval_continuity.media.png import common_size, pending_png
from aval_continuity.media.reader import Pending, read_start
from aval_continuity.media.tags import aval_objections, refusal
from aval_continuity.media.timing import Timeline, is_on_grid
from aval_continuity.media.video import ANY_METADATA, DAMAGED, DECODING_LIMITS, pending_video
from aval_continuity.project import limits
from aval_continuity.project.document import case_hint
from aval_continuity.project.footage import VIDEO_SUFFIXES
from aval_continuity.project.schema import Source, Timing, VideoSource

_FORMATS = "mov,matroska,gif,apng"  # none of which can name another file to be opened
_WITH_ALPHA = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own decoders drop it
_ROUNDED = 0.0005  # an APNG rounds each delay, so that 24 frames a second reads as 23.998
_USUAL_RATES = [Fraction(rate) for rate in range(1, 121)] + [Fraction(n * 1000, 1001) for n in (24, 30, 60)]


class Clip(ABC):
    """`rate` is None for a folder. `source` is how a project beside the clip lists it, if one can."""

    size: tuple[int, int]
    length: int
    rate: Fraction | None = None
    source: Source | None = None
    readable_by_aval = False
    pixel_aspect = 1, 1
    held = False  # whether some pictures last longer than others

    def __init__(self, path: Path) -> None:
        self.path = path

    @abstractmethod
    def pictures(self) -> Iterator[Pending]:
        """Forward from the first. One that is held stands for several frames."""

    def frames(self) -> Iterator[Picture]:
        """Every frame, as straight 8-bit RGBA."""
        for pending in self.pictures():
            yield from [pending.load().rgba(*self.size)] * len(pending.numbers)

    def _check_limits(self) -> None:
        if max(self.size) > limits.SIDE_PIXELS:
            size = "{}×{}".format(*self.size)
            raise MediaError(self.path, f"{size} is over the limit of {limits.SIDE_PIXELS} pixels a side.")
        if self.length > limits.FRAMES:
            raise MediaError(self.path, f"it is over the limit of {limits.FRAMES} frames. Trim it.")


def open_clip(path: Path, *, any_aspect: bool = False) -> Clip:
    """Reads headers, and decodes nothing. Raises `MediaError`.

    With `any_aspect`, pixels need not be square, and the caller must heed `pixel_aspect`.
    """
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
        raise MediaError(path, f"not found.{case_hint(path)}")
    return _Folder(path) if path.is_dir() else _File(path, any_aspect)


class _Folder(Clip):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._files = numbered_frames(path)
        self.size, self.length = common_size(self._files), len(self._files)
        self._check_limits()

    def pictures(self) -> Iterator[Pending]:
        converter = Converter(*self.size)
        for number, file in enumerate(self._files):
            yield pending_png(file, converter, number)


class _File(Clip):
    rate: Fraction

    def __init__(self, path: Path, any_aspect: bool) -> None:
        super().__init__(path)
        self._any_aspect = any_aspect
        read_start(path, 64)
        with self._open() as container:
            stream = self._stream(container)
            self.size, self.length = (
                (stream.codec_context.width, stream.codec_context.height),
                len(stream.index_entries),
            )
            self._check_limits()
            assert stream.time_base
            self._tick = Fraction(stream.time_base.numerator, stream.time_base.denominator)
            times, end = self._times(container, stream)
            stated = [Fraction(rate.numerator, rate.denominator) for rate in [stream.average_rate] if rate]
            self._clock, self.held = _frame_rate(times, end, self._tick, stated)
            self.rate = self._clock
            self.length = math.ceil(end * self._tick * self.rate) if self.held else len(times)
            self._check_limits()
            if aspect := stream.sample_aspect_ratio:
                self.pixel_aspect = aspect.numerator, aspect.denominator
            is_movie = "mov" in container.format.name and path.name.lower().endswith(VIDEO_SUFFIXES)
            if is_movie and self.pixel_aspect == (1, 1):
                timing = Timing("normalize-hold" if self.held else "exact")
                self.source = VideoSource("clip", path.name, timing)
                self.readable_by_aval = not aval_objections(container, stream)
            elif abs(self.rate - round(self.rate)) < _ROUNDED * self.rate:
                self.rate = Fraction(round(self.rate))

    def pictures(self) -> Iterator[Pending]:
        converter = Converter(*self.size)
        with self._open() as container:
            stream = self._stream(container)
            codec, timeline = (
                stream.codec_context.name,
                Timeline(self.path, self._clock, self._tick, self.held),
            )
            for frame, numbers in timeline.place(self._decode(container, stream)):
                changed = (frame.width, frame.height) != self.size
                if reason := "its size changes. Export it at one size." * changed or refusal(
                    stream, frame, any_aspect=self._any_aspect
                ):
                    raise MediaError(self.path, reason)
                if numbers:
                    yield pending_video(self.path, converter, codec, frame, numbers)

    def _open(self) -> InputContainer:
        options = {"format_whitelist": _FORMATS, **DECODING_LIMITS}
        try:
            container: InputContainer = av.open(str(self.path.absolute()), "r", None, options, **ANY_METADATA)
        except av.FFmpegError as error:
            reason = "not a whole MOV, MP4, WebM, GIF or APNG clip. For numbered frames, give their folder."
            raise MediaError(self.path, reason) from error
        return container

    def _stream(self, container: InputContainer) -> av.VideoStream:
        stream = container.streams.best("video")
        if (
            not isinstance(stream, av.VideoStream)
            or not stream.codec_context
            or not stream.codec_context.width
        ):
            raise MediaError(self.path, "it has no video that can be decoded.")
        return stream

    def _times(self, container: InputContainer, stream: av.VideoStream) -> tuple[list[int], int]:
        """When each picture is shown and when the last one ends, in ticks from the first."""
        try:
            shown = sorted(
                (packet.pts, packet.duration or 0, packet.is_corrupt)
                for packet in container.demux(stream)
                if packet.size and packet.pts is not None and not packet.is_discard
            )
        except av.FFmpegError as error:
            raise MediaError(self.path, DAMAGED) from error
        size = self.path.stat().st_size
        cut_short = any(entry.pos + entry.size > size for entry in stream.index_entries)
        if not shown or cut_short or any(corrupt for *_, corrupt in shown):
            raise MediaError(self.path, DAMAGED)
        times = [pts - shown[0][0] for pts, *_ in shown]
        return times, times[-1] + (shown[-1][1] or max(times[-1] - times[max(len(times) - 2, 0)], 1))

    def _decode(self, container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
        decoder = stream.codec_context
        if decoder.name in _WITH_ALPHA and "alpha_mode" in map(str.lower, stream.metadata):
            with_alpha = av.CodecContext.create(_WITH_ALPHA[decoder.name], "r")
            assert isinstance(with_alpha, av.VideoCodecContext)
            decoder = with_alpha
        decoder.thread_type = "AUTO"
        try:
            for packet in container.demux(stream):
                for frame in decoder.decode(packet):
                    if frame.is_corrupt:
                        raise MediaError(self.path, DAMAGED)
                    yield frame
        except av.FFmpegError as error:
            raise MediaError(self.path, DAMAGED) from error


def _frame_rate(times: list[int], end: int, tick: Fraction, stated: list[Fraction]) -> tuple[Fraction, bool]:
    """A rate that shows every picture, and whether some must be held for several frames."""
    mean = len(times) / (end * tick)
    nearest = min(_USUAL_RATES, key=lambda rate: abs(rate - mean))
    for rate in (nearest, *stated, mean):
        period = 1 / (rate * tick)
        if all(is_on_grid(ticks, number, period) for number, ticks in enumerate([*times, end])):
            return rate, False
    delays = [later - earlier for earlier, later in pairwise([*times, end])]
    if (rate := 1 / (math.gcd(*delays) * tick)) <= limits.AVAL_FRAME_RATE:
        return rate, True
    if min(delays) > median_low(delays) / 2 > max(delays) / 4:  # a camera's clock wavers, and holds nothing
        return nearest, True
    return Fraction(limits.AVAL_FRAME_RATE), True
