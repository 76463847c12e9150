"""Video sources."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import av
from av.container import InputContainer

from aval_continuity.errors import MediaError
from aval_continuity.media.aval_timing import timing_objection
from aval_continuity.media.convert import Converter, original_rgb
from aval_continuity.media.endings import require_whole
from aval_continuity.media.orientation import is_mirrored
from aval_continuity.media.planes import planes_of
from aval_continuity.media.reader import Pending, Reader, read_start
from aval_continuity.media.tags import aval_objections, is_rgb, matrix_name, refusal
from aval_continuity.media.timing import Timed, Timeline
from aval_continuity.project import Project, limits
from aval_continuity.project.aval_notes import source_note
from aval_continuity.project.magic import MOVIE, media_kind
from aval_continuity.project.schema import VideoSource
from aval_continuity.results import SourceInfo

T = TypeVar("T", bound=Timed)
R = TypeVar("R")
Decoded = Iterator[tuple[av.VideoFrame, Sequence[int]]]

DAMAGED = "this video is damaged or cut short. Export or copy it again."
FLIPPED = "it is tagged with a flip. Export it with the flip applied."
_UNREADABLE_HEVC = (
    "the file is whole, but no frame decodes. The likely cause is alpha: PyAV 18 cannot read the HEVC "
    "with alpha that Apple's encoder writes. Export ProRes 4444 or PNG."
)
# Old QuickTime files name their tracks in Mac Roman. PyAV 18 raises on that unless told; 19 lacks the option.
ANY_METADATA: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
DECODING_LIMITS = {"max_pixels": str((limits.SIDE_PIXELS + 128) ** 2)}
# Every packet of these decodes alone, so one that is not wanted is never sent to the decoder.
_INTRA_CODECS = ("prores", "png")
_MOST_THREADS = 8  # each holds frames of its own, and conversion is the slower stage by then


class VideoReader(Reader):
    def __init__(self, project: Project, source: VideoSource, threads: int) -> None:
        super().__init__(project)
        self._source = source
        self._threads = min(threads, _MOST_THREADS)
        self._path = project.media_path(source)
        self._absolute = self._locate(self._path)
        self._any_decoded = False
        if (kind := media_kind(read_start(self._path, 64))) not in (None, MOVIE):
            advice = "Renaming does not convert it: export ProRes 4444, H.264 or a PNG sequence."
            raise MediaError(self._path, f"this is {kind}, whatever its name says. {advice}")
        require_whole(self._path)

    def read(self, wanted: Sequence[int]) -> Generator[Pending, None, None]:
        with self._open() as container:
            stream = self._prepare(container)
            try:
                yield from self._read(container, stream, wanted)
            except av.FFmpegError as error:
                self._check_hevc(stream)
                raise MediaError(self._path, DAMAGED) from error

    def _open(self) -> InputContainer:
        # An absolute path is never taken for a protocol, and a forced demuxer opens no other file.
        try:
            container: InputContainer = av.open(
                str(self._absolute), "r", "mov", dict(DECODING_LIMITS), **ANY_METADATA
            )
        except av.FFmpegError as error:
            reason = "not a QuickTime or MP4 video, or one that is cut short. Export or copy it again."
            raise MediaError(self._path, reason) from error
        return container

    def _read(
        self, container: InputContainer, stream: av.VideoStream, wanted: Sequence[int]
    ) -> Iterator[Pending]:
        codec = stream.codec_context.name
        assert stream.time_base
        hold = self._source.timing.mode == "normalize-hold"
        tick = Fraction(stream.time_base.numerator, stream.time_base.denominator)
        timeline = Timeline(self._path, self._project.frame_rate, tick, hold)
        packets = self._packets(container, stream)
        decoded: Decoded
        if codec in _INTRA_CODECS:
            shown = (packet for packet in packets if not packet.is_discard)
            decoded = self._decode_chosen(stream, _choose(timeline.place(shown), wanted))
        else:
            decoded = _choose(timeline.place(self._decode(stream, packets)), wanted)
        size = None
        for frame, numbers in decoded:
            reason = refusal(stream, frame)
            if size is None and is_mirrored(frame):
                reason = FLIPPED
            if reason:
                raise MediaError(self._path, reason)
            if size is None:
                size = frame.width, frame.height
                self._check_size(self._path, *size)
                self.info = SourceInfo(self._source.id, codec, *size, matrix=matrix_name(codec, frame))
            elif size != (frame.width, frame.height):
                raise MediaError(
                    self._path, f"its size changes at frame {numbers[0]}. Export it at one size."
                )
            yield pending_video(self._path, self._converter, codec, frame, numbers)
        self._check_hevc(stream)
        self._check_length(timeline.length, wanted[-1])
        refused = aval_objections(container, stream)
        if not hold and (untimely := timing_objection(stream, self._project.frame_rate, timeline.jittery)):
            refused.append(untimely)
        if refused:
            self.notes.append(source_note(self._source.id, refused))

    def _prepare(self, container: InputContainer) -> av.VideoStream:
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream) or not stream.codec_context or not stream.time_base:
            raise MediaError(self._path, "it has no video that can be decoded. Export ProRes, H.264 or HEVC.")
        context = stream.codec_context
        if context.width:
            self._check_size(self._path, context.width, context.height)
        if len(stream.index_entries) > limits.FRAMES:
            raise MediaError(self._path, f"it is over the limit of {limits.FRAMES} frames. Trim it.")
        # Decoders often say nothing about a truncated file, but its index still points past the end.
        file_size = self._absolute.stat().st_size
        if any(entry.pos + entry.size > file_size for entry in stream.index_entries):
            raise MediaError(self._path, DAMAGED)
        context.thread_type = "AUTO"
        context.thread_count = self._threads
        context.options["err_detect"] = "crccheck+explode"
        return stream

    def _packets(self, container: InputContainer, stream: av.VideoStream) -> Iterator["av.Packet[Any]"]:
        for packet in container.demux(stream):
            if packet.is_corrupt:
                raise MediaError(self._path, DAMAGED)
            if packet.size:
                yield packet

    def _decode(self, stream: av.VideoStream, packets: Iterable["av.Packet[Any]"]) -> Iterator[av.VideoFrame]:
        def sound(frames: list[av.VideoFrame]) -> list[av.VideoFrame]:
            if any(frame.is_corrupt for frame in frames):
                raise MediaError(self._path, DAMAGED)
            self._any_decoded |= bool(frames)
            return frames

        for packet in packets:
            yield from sound(stream.codec_context.decode(packet))
        yield from sound(stream.codec_context.decode(None))

    def _decode_chosen(
        self, stream: av.VideoStream, chosen: Iterable[tuple["av.Packet[Any]", Sequence[int]]]
    ) -> Decoded:
        sent: deque[tuple[int | None, Sequence[int]]] = deque()

        def packets() -> Iterator["av.Packet[Any]"]:
            for packet, numbers in chosen:
                sent.append((packet.pts, numbers))
                yield packet

        for frame in self._decode(stream, packets()):
            if not sent or frame.pts != sent[0][0]:
                raise MediaError(self._path, DAMAGED)
            yield frame, sent.popleft()[1]
        if sent:
            raise MediaError(self._path, DAMAGED)

    def _check_hevc(self, stream: av.VideoStream) -> None:
        """The decoder may refuse such a stream at once, or take it all and give nothing back."""
        if stream.codec_context.name == "hevc" and not self._any_decoded:
            raise MediaError(self._path, _UNREADABLE_HEVC)

    def _check_length(self, length: int, last_wanted: int) -> None:
        """A search may ask for frames that no unit has, and simply gets those that there are."""
        units = (unit for unit in self._project.units.values() if unit.source == self._source.id)
        if length <= last_wanted and (short := next((unit for unit in units if unit.end > length), None)):
            raise MediaError(
                self._path,
                f"it has {length} frames, but unit {short.id!r} has the range [{short.start}, {short.end}]. "
                "Correct the range, or export the whole clip.",
            )


def pending_video(
    path: Path, converter: Converter, codec: str, frame: av.VideoFrame, numbers: Sequence[int]
) -> Pending:
    def converted(convert: Callable[[av.VideoFrame], R]) -> R:
        try:
            return convert(frame)
        except av.FFmpegError as error:
            reason = f"its colour format ({frame.format.name}) cannot be converted. Export it as BT.709."
            raise MediaError(path, reason) from error

    load, original = (
        (converter.from_rgb, original_rgb)
        if is_rgb(codec, frame)
        else (converter.from_yuv, converter.original_yuv)
    )
    planes = planes_of(frame, matrix_name(codec, frame))
    return Pending(
        numbers,
        partial(converted, load),
        planes,
        partial(converted, original),
        partial(converted, converter.as_aval),
        frame.key_frame,
    )


def _choose(placed: Iterable[tuple[T, range]], wanted: Sequence[int]) -> Iterator[tuple[T, Sequence[int]]]:
    for picture, frames in placed:
        if numbers := wanted[bisect_left(wanted, frames.start) : bisect_left(wanted, frames.stop)]:
            yield picture, numbers
        if frames.stop > wanted[-1]:
            return
