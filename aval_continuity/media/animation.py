"""GIF, APNG and animated WebP, as a browser shows them."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.GifImagePlugin import GifImageFile
from PIL.PngImagePlugin import Blend, Disposal, PngImageFile

from aval_continuity.errors import MediaError
from aval_continuity.media import cadence
from aval_continuity.media.clip import Clip
from aval_continuity.media.endings import gif_body
from aval_continuity.media.frame import Frame
from aval_continuity.media.pillow import in_rgba, opened
from aval_continuity.media.reader import Pending, read_start

_UNSTATED = 100  # milliseconds that browsers give a picture with no delay, or in a GIF one of 10
# Pillow's canvas has alpha only if a GIF's first picture has, and is RGBA only from the second. So two
# pictures of one transparent pixel go before the file's own.
_CLEAR = bytes.fromhex("21f9 04 05 0000 00 00  2c 0000 0000 0100 0100 80 000000 ffffff  02 02 4401 00")


class Animation(Clip):
    rate: Fraction

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        with opened(path) as image:
            self.size = image.size
            self._check_limits(getattr(image, "n_frames", 1))
            self.plays_for_ever = image.info.get("loop") == 0
            least = 10 if isinstance(image, GifImageFile) else 0
        stated = [Fraction(delay if delay > least else _UNSTATED) for _, delay in self._shown()]
        delays = [(delay / 1000).limit_denominator(65535) for delay in stated]  # as an APNG writes them
        parts = math.lcm(100, *(delay.denominator for delay in delays))
        parts = 1000 if parts > 100 and 1000 % parts == 0 else parts
        self.rate, self.holds = cadence.of_animation([int(d * parts) for d in delays], Fraction(1, parts))
        self._check_limits(self.length)

    def pictures(self) -> Iterator[Pending]:
        for (picture, _), numbers in zip(self._shown(), self._numbers(), strict=True):
            rgba = np.array(picture)
            yield Pending(numbers, partial(Frame.from_rgba, rgba), original=rgba.copy)

    def _shown(self) -> Iterator[tuple[Image.Image, float]]:
        """Each picture on a canvas that the next may draw over; and its delay in milliseconds."""
        content = read_start(self.path)
        if content.startswith(b"GIF8"):
            content = content[: gif_body(content)] + 2 * _CLEAR + content[gif_body(content) :]
        with opened(self.path, content) as image:
            if isinstance(image, GifImageFile):
                pictures = _of_gif(image)
            else:
                pictures = _of_apng(image) if isinstance(image, PngImageFile) else _of_webp(image)
            for picture in pictures:
                if picture.size != self.size:
                    raise MediaError(self.path, "a picture lies outside its canvas. Export it again.")
                yield picture, image.info.get("duration", 0)


def _of_gif(image: GifImageFile) -> Iterator[Image.Image]:
    image.seek(1)
    for number in count(2):
        # Left alone, Pillow disposes of an opaque picture to an opaque colour, and repeats the last method.
        image.info["transparency"] = image.disposal_method = 0
        try:
            image.seek(number)
        except EOFError:
            return
        yield in_rgba(image)


def _of_apng(image: PngImageFile) -> Iterator[Image.Image]:
    """Pillow's own blending squares a soft edge's alpha, and clears to a palette's first colour."""
    canvas = Image.new("RGBA", image.size)
    for number in range(image.default_image, image.n_frames):
        image.seek(number)
        box, disposal = image.info.get("bbox", (0, 0, *image.size)), image.info.get("disposal")
        is_over = image.info.get("blend") == Blend.OP_OVER
        image.blend_op, image.decoderconfig = Blend.OP_SOURCE, ()
        patch, under = in_rgba(image).crop(box), canvas.crop(box)
        canvas.paste(Image.alpha_composite(under, patch) if is_over else patch, box)
        yield canvas
        if disposal in (Disposal.OP_BACKGROUND, Disposal.OP_PREVIOUS):
            canvas.paste(under if disposal == Disposal.OP_PREVIOUS else (0, 0, 0, 0), box)


def _of_webp(image: Image.Image) -> Iterator[Image.Image]:
    for number in range(getattr(image, "n_frames", 1)):
        image.seek(number)
        yield in_rgba(image)
