"""A video as an artist has it, and its copy for a project."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate, pairwise, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.container import InputContainer

from aval_continuity.errors import MediaError
from aval_continuity.media import cadence
from aval_continuity.media.clip import Clip
from aval_continuity.media.convert import Converter
from aval_continuity.media.orientation import is_mirrored
from aval_continuity.media.reader import Pending
from aval_continuity.media.tags import FIELDS_PROGRESSIVE, refusal
from aval_continuity.media.video import ANY_METADATA, DAMAGED, DECODING_LIMITS, FLIPPED, pending_video
from aval_continuity.project import Project
from aval_continuity.project.schema import PngSource, Timing, VideoSource

_FORMATS = "mov,matroska"  # neither of which can name another file to be opened
_WITH_ALPHA = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own decoders drop it
# Only QuickTime has a place to say that a video is progressive. The codecs that go in MP4 say so themselves.
_IN_MP4 = ("h264", "vp9", "av1")
_IN_QUICKTIME = ("hevc", "prores", "qtrle", "png", "mjpeg")


class _Stamp(NamedTuple):
    pts: int
    duration: int
    shown: bool  # an edit list may hide pictures that others are decoded from


class Movie(Clip):
    """`seconds` is its length by its own clock."""

    rate: Fraction

    def __init__(self, path: Path, any_aspect: bool) -> None:
        super().__init__(path)
        self._any_aspect = any_aspect
        with self._open() as container:
            stream = self._stream(container)
            self.size = stream.codec_context.width, stream.codec_context.height
            self._check_limits(len(stream.index_entries))
            self.codec: str = stream.codec_context.codec.canonical_name
            self._has_side_alpha = self.codec in _WITH_ALPHA and "alpha_mode" in map(
                str.lower, stream.metadata
            )
            self._stamps = self._read_stamps(container, stream)
            assert stream.time_base
            tick = Fraction(stream.time_base.numerator, stream.time_base.denominator)
            stated = [Fraction(rate.numerator, rate.denominator) for rate in [stream.average_rate] if rate]
            if aspect := stream.sample_aspect_ratio:
                self.pixel_aspect = aspect.numerator, aspect.denominator
        shown = sorted(stamp for stamp in self._stamps if stamp.shown)
        delays = [later.pts - earlier.pts for earlier, later in pairwise(shown)]
        if not all(delays):
            raise MediaError(path, "its timestamps are missing or out of order. Export it again.")
        self.seconds = (sum(delays) + (shown[-1].duration or (delays or [1])[-1])) * tick
        self.rate, holds = cadence.of_video(delays or [shown[-1].duration or 1], tick, stated)
        # The last picture's length is often a guess of the muxer's, so it has no say in the rate.
        self.holds = [*holds[: len(delays)], max(round(shown[-1].duration * tick * self.rate), 1)]
        self._check_limits(self.length)

    @property
    def is_copied(self) -> bool:
        """Whether a project gets its stream, and not PNG frames."""
        times = [stamp.pts for stamp in self._stamps if stamp.shown]
        first, last = min(times), max(times)
        is_spliced = any(first <= stamp.pts <= last for stamp in self._stamps if not stamp.shown)
        # Where pictures are stored out of order, FFmpeg may give the last only one tick.
        ends_surely = self.holds[-1] == math.gcd(*self.holds) or times == sorted(times)
        fits = self.codec in _IN_MP4 + _IN_QUICKTIME and not self._has_side_alpha
        return fits and self.pixel_aspect == (1, 1) and ends_surely and not is_spliced

    def copy_to(self, folder: Path, name: str, stem: str) -> VideoSource:
        """Its video packets alone, stamped with their frame numbers, and stating all that AVAL asks."""
        form = "mp4" if self.codec in _IN_MP4 else "mov"
        source = VideoSource(
            name, f"{stem}.{form}", Timing("exact" if max(self.holds) == 1 else "normalize-hold")
        )
        (target := folder / source.path).parent.mkdir(exist_ok=True)
        unit = math.gcd(*self.holds)
        rate = self.rate / unit
        options = dict.fromkeys(("video_track_timescale", "movie_timescale"), str(rate.numerator))
        with self._open() as container, av.open(str(target.absolute()), "w", form, options) as output:
            stream = self._stream(container)
            copied = output.add_stream_from_template(stream, opaque=True)
            copied.metadata.clear()
            if self.codec == "prores":  # whose tag alone tells 4444 from 422, and so its depth
                copied.codec_context.codec_tag = stream.codec_context.codec_tag
            copied.codec_context.sample_aspect_ratio = Fraction(1)
            copied.codec_context.field_order = FIELDS_PROGRESSIVE
            for stamps, packet in zip(self._new_stamps(unit), self._packets(container, stream), strict=False):
                packet.stream, packet.time_base = copied, 1 / rate
                packet.pts, packet.dts, packet.duration = stamps
                output.mux(packet)
        return source

    def _new_stamps(self, unit: int) -> list[tuple[int, int, int]]:
        """For each packet up to the last that is shown: its pts, dts and duration, in `unit`s of frames.

        Hidden pictures at the start come before 0, where the muxer's edit list hides them again.
        """
        used = self._stamps[: max(at for at, stamp in enumerate(self._stamps) if stamp.shown) + 1]
        order = sorted(range(len(used)), key=used.__getitem__)
        hidden = next(rank for rank, at in enumerate(order) if used[at].shown)
        lengths = (
            [1] * hidden
            + [hold // unit for hold in self.holds]
            + [1] * (len(used) - hidden - len(self.holds))
        )
        starts = list(accumulate(lengths, initial=-hidden))
        shown_at = dict(zip(order, starts, strict=False))
        early = max(starts[at] - shown_at[at] for at in shown_at)
        return [(shown_at[at], starts[at] - early, lengths[at]) for at in range(len(used))]

    def pictures(self) -> Iterator[Pending]:
        converter = Converter(*self.size)
        with self._open() as container:
            stream = self._stream(container)
            for frame, numbers in zip_longest(self._decode(container, stream), self._numbers()):
                if frame is None or numbers is None:
                    raise MediaError(self.path, DAMAGED)
                if (frame.width, frame.height) != self.size:
                    raise MediaError(self.path, "its size changes. Export it at one size.")
                reason = refusal(stream, frame, any_aspect=self._any_aspect)
                if numbers.start == 0 and is_mirrored(frame):
                    reason = FLIPPED
                if reason:
                    raise MediaError(self.path, reason)
                yield pending_video(self.path, converter, self.codec, frame, numbers)

    def _open(self) -> InputContainer:
        options = {"format_whitelist": _FORMATS, **DECODING_LIMITS}
        try:
            container: InputContainer = av.open(str(self.path.absolute()), "r", None, options, **ANY_METADATA)
        except av.FFmpegError as error:
            raise MediaError(
                self.path,
                "not a MOV, MP4, WebM, MKV, GIF, APNG or WebP clip, or one that is cut short. "
                "For numbered frames, give their folder.",
            ) from error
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

    def _packets(self, container: InputContainer, stream: av.VideoStream) -> Iterator["av.Packet[Any]"]:
        try:
            for packet in container.demux(stream):
                if packet.is_corrupt or (packet.size and packet.pts is None):
                    raise MediaError(self.path, DAMAGED)
                if packet.size:
                    yield packet
        except av.FFmpegError as error:
            raise MediaError(self.path, DAMAGED) from error

    def _read_stamps(self, container: InputContainer, stream: av.VideoStream) -> list[_Stamp]:
        """In the order of decoding."""
        stamps = [
            _Stamp(packet.pts or 0, packet.duration or 0, not packet.is_discard)
            for packet in self._packets(container, stream)
        ]
        size = self.path.stat().st_size
        if not any(s.shown for s in stamps) or any(e.pos + e.size > size for e in stream.index_entries):
            raise MediaError(self.path, DAMAGED)
        return stamps

    def _decode(self, container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
        decoder = stream.codec_context
        if self._has_side_alpha:
            with_alpha = av.CodecContext.create(_WITH_ALPHA[self.codec], "r")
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


def source_length(project: Project, name: str) -> int:
    """The frames that a source has on the project's clock, without decoding it."""
    if isinstance(source := project.sources[name], PngSource):
        return source.frame_count
    movie = Movie(project.media_path(source), any_aspect=False)
    return (
        len(movie.holds) if source.timing.mode == "exact" else math.ceil(movie.seconds * project.frame_rate)
    )
