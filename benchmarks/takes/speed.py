"""python -m benchmarks.takes.speed [TAKE...]: splitting a take, against only decoding it."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import av
import numpy as np

from aval_continuity.art.delivery import read_loops
from aval_continuity.art.embedder import Embedder
from aval_continuity.art.options import Options
from aval_continuity.art.switch import Wishes, switch_of
from aval_continuity.machine import usable_cores
from benchmarks import decode_only
from benchmarks.takes.scenes import Picture
from benchmarks.timing import WORK, best_seconds, print_table
from fixtures.character.media import write_h264

_EXAMPLE = Path(__file__).parents[2] / "fixtures" / "hover" / "take.mp4"
_SHAPES = (
    ((640, 360), 5),
    ((640, 360), 20),
    ((640, 360), 80),
    ((1920, 1080), 5),
)  # a size, and cycles of each loop


def main() -> None:
    made = [WORK / f"take-{size[1]}p-{cycles}.mp4" for size, cycles in _SHAPES]
    for path, (size, cycles) in zip(made, _SHAPES, strict=True):
        if not sys.argv[1:] and not path.exists():
            write_h264(path.with_stem("unfinished"), _frames(size, cycles), 20).rename(path)
    rows = []
    for path in [Path(name) for name in sys.argv[1:]] or made:
        (take,) = read_loops([path], Options(), [])
        decoding, splitting = (best_seconds(partial(work, path), 3) for work in (decode_only.main, _split))
        shape = "{}×{}".format(*take.size)
        rows.append(
            [
                shape,
                str(take.length),
                f"{decoding:.2f} s",
                f"{splitting:.2f} s",
                f"{splitting / decoding:.1f}",
            ]
        )
    print_table(["Take", "Frames", "Decoding", "Splitting", "Times as long"], rows)


def _split(path: Path) -> None:
    """From the file to the cuts."""
    assert switch_of(
        read_loops([path], Options(), []), Wishes("hover", None, ()), Embedder(usable_cores()), []
    )


def _frames(size: tuple[int, int], cycles: int) -> Iterator[Picture]:
    """The example with more cycles, filling the frame, and with grain so that no picture is another again."""
    with av.open(str(_EXAMPLE)) as container:
        drawn = [
            frame.to_ndarray(width=size[0], height=size[1], format="rgb24")
            for frame in container.decode(video=0)
        ]
    rng = np.random.default_rng(0)
    for picture in drawn[:24] * cycles + drawn[48:60] + drawn[60:76] * cycles + drawn[92:]:
        yield np.asarray(
            np.maximum(picture, 8) - rng.integers(8, size=picture.shape, dtype=np.uint8), np.uint8
        )


if __name__ == "__main__":
    main()
