"""A video of exactly the frames that the player shows."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction

import av
import cv2
import numpy as np

from aval_continuity.errors import OutputError
from aval_continuity.machine import usable_cores
from aval_continuity.measure.decoded import decode_into
from aval_continuity.measure.run import FRAME_BUDGET, Progress
from aval_continuity.measure.store import ArrayStore
from aval_continuity.media.encode import FORMATS, MARK, MARK_REACH, Picture, write_video
from aval_continuity.outputs import Kind, Output
from aval_continuity.project import Project
from aval_continuity.project.seams import FrameKey
from aval_continuity.turns import Tick

Colour = tuple[int, int, int]

PREVIEW = Kind("a preview", dict.fromkeys(FORMATS, MARK.encode()), MARK_REACH)

_DEFAULT_BACKGROUND: Colour = (128, 128, 128)
_CAPTION_COLUMNS = 300  # pixels, at least, so that a seam's id fits under a small sprite
_SEAM_CAPTION_SECONDS = 0.4  # a seam lasts no time, so its name stays long enough to read


@dataclass(frozen=True)
class PreviewStyle:
    """`background` is needed for MP4, and flattens the other formats too if it is given."""

    background: Colour | None = None
    slow: int = 1
    captions: bool = False


def write_preview(
    project: Project,
    ticks: Sequence[Tick],
    output: Output,
    style: PreviewStyle,
    progress: Progress | None = None,
) -> None:
    output.vet(project.input_files())
    form = FORMATS[output.path.suffix.lower()]
    background = style.background or (None if form.has_alpha else _DEFAULT_BACKGROUND)
    rate = project.frame_rate / style.slow

    def pictures(shown: Iterator[Picture]) -> Iterator[Picture]:
        for tick, picture, caption in zip(ticks, shown, _captions(ticks, rate), strict=True):
            if style.captions:
                picture = _captioned(picture, *caption)
            if form.needs_even_sides:
                picture = np.pad(
                    picture, ((0, picture.shape[0] % 2), (0, picture.shape[1] % 2), (0, 0)), "edge"
                )
            yield _flattened(picture, background) if background else picture
            if progress:
                progress(tick.number + 1, len(ticks))

    with closing(ArrayStore(FRAME_BUDGET)) as store:
        shown = _decoded(project, [(tick.source, tick.source_frame) for tick in ticks], store)
        with output.replacing() as scratch:
            try:
                write_video(scratch, form, pictures(shown), rate)
            except av.FFmpegError as error:
                raise OutputError(f"{output.path}: cannot write it: {error.strerror}") from error


def _decoded(project: Project, keys: Sequence[FrameKey], store: ArrayStore) -> Iterator[Picture]:
    """Decode each source once, forward, and then give the frames in playing order."""
    frame = decode_into(store, project, keys, threads=usable_cores())
    return (frame(key).rgba(project.width, project.height) for key in keys)


def _captions(ticks: Sequence[Tick], rate: Fraction) -> Iterator[tuple[str, str, bool]]:
    seam, since = "", 0
    for tick in ticks:
        if tick.seam:
            seam, since = tick.seam, tick.number
        elif tick.number - since > _SEAM_CAPTION_SECONDS * rate:
            seam = ""
        yield f"{tick.state}: {tick.unit} {tick.frame}", seam, tick.seam is not None


def _captioned(picture: Picture, state: str, seam: str, just_crossed: bool) -> Picture:
    """The caption goes in a band below, and never covers the picture."""
    spare = max(_CAPTION_COLUMNS - picture.shape[1], 0)
    picture = np.pad(picture, ((0, 0), (spare // 2, spare - spare // 2), (0, 0)))
    line = min(max(picture.shape[1] // 30, 18), 40)
    band = np.full((2 * line + line // 2, picture.shape[1], 3), 24, np.uint8)
    lines = (state, (240, 240, 240)), (seam, (255, 190, 60) if just_crossed else (160, 160, 160))
    for row, (text, colour) in enumerate(lines, 1):
        scale, font = line / 40, cv2.FONT_HERSHEY_SIMPLEX
        scale *= min(1, (band.shape[1] - line) / max(cv2.getTextSize(text, font, scale, 1)[0][0], 1))
        cv2.putText(band, text, (line // 2, row * line), font, scale, colour, 1, cv2.LINE_AA)
    return np.vstack([picture, np.asarray(cv2.cvtColor(band, cv2.COLOR_RGB2RGBA), np.uint8)])


def _flattened(picture: Picture, background: Colour) -> Picture:
    """Blended on the sRGB values, as a browser blends."""
    alpha = picture[..., 3] / np.float32(255)
    flat = cv2.blendLinear(picture, np.full_like(picture, (*background, 255)), alpha, 1 - alpha)
    flat[..., 3] = 255
    return np.asarray(flat, np.uint8)
