"""`check` on films at their own size, with faults in only their finest detail. See docs/accuracy.md."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, product
from pathlib import Path

import av
import cv2
import numpy as np

from aval_continuity.machine import usable_cores
from benchmarks.accuracy.cases import Case, Truth
from benchmarks.accuracy.projects import write_project
from benchmarks.accuracy.runs import reports_of
from benchmarks.accuracy.scoring import fault_row, scored
from benchmarks.timing import print_table
from training.art.scenes import Scene
from training.encoding import Codec
from training.pictures import Picture, Random

_LENGTH = 24  # frames in each of three clips
_SPANS = {"One frame": range(11, 12), "Ten frames": range(7, 17), "A whole clip": range(_LENGTH)}
_SHOWS = 3  # levels RMS
_CODEC = Codec("libx264", {"crf": "18", "preset": "veryfast", "threads": "1"})


def _enlarged(rgb: Picture, method: int) -> cv2.typing.MatLike:
    small = cv2.resize(rgb, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    return cv2.resize(small, rgb.shape[1::-1], interpolation=method)


def _combed(rgb: Picture) -> Picture:
    woven = np.roll(rgb, -2, axis=1)
    woven[::2] = np.roll(rgb[::2], 2, axis=1)
    return woven


_FAULTS: dict[str, Callable[[Picture, Random], cv2.typing.MatLike]] = {
    "Blurred by 2 pixels": lambda rgb, _: cv2.GaussianBlur(rgb, (0, 0), 2),
    "Enlarged from a quarter": lambda rgb, _: _enlarged(rgb, cv2.INTER_CUBIC),
    "Pixels of 4 by 4": lambda rgb, _: _enlarged(rgb, cv2.INTER_NEAREST),
    "Sharpened": lambda rgb, _: cv2.addWeighted(rgb, 3, cv2.GaussianBlur(rgb, (0, 0), 1.5), -2, 0),
    "Noise of 10 levels": lambda rgb, rng: rgb + 10 * rng.standard_normal((*rgb.shape[:2], 1), np.float32),
    "Combed": lambda rgb, _: _combed(rgb),
}


def _cases(folder: Path, film: Path) -> Iterator[Case]:
    """The film is cut in three, and the middle clip spoilt."""
    with av.open(str(film)) as container:
        decoded = (each.to_ndarray(format="rgba") for each in islice(container.decode(video=0), 3 * _LENGTH))
        frames = [np.asarray(each[: len(each) & ~1, : each.shape[1] & ~1], np.uint8) for each in decoded]
    units = {name: frames[at * _LENGTH :][:_LENGTH] for at, name in enumerate("abc")}
    scene, rng = Scene("cut", units, frozenset(), (("a", "b"), ("b", "c"))), np.random.default_rng(0)
    folder.mkdir()
    sound = write_project(folder / "sound.json", scene, _CODEC)
    yield Case(film.name, "cut", True, sound, sound)
    for number, (name, (span, run)) in enumerate(product(_FAULTS, _SPANS.items())):
        clip = [frame.copy() for frame in units["b"]]
        for at in run:
            clip[at][..., :3] = np.clip(_FAULTS[name](clip[at][..., :3].copy(), rng), 0, 255)
        if cv2.norm(clip[run[0]], units["b"][run[0]]) > _SHOWS * (0.75 * clip[0].size) ** 0.5:
            path = write_project(folder / f"{number}.json", scene.with_unit("b", clip), _CODEC)
            codes = ("mismatch",) if len(run) == _LENGTH else ("glitch",)
            truth = Truth(name, span, codes, ("b",), frozenset(("b", at) for at in run), held_out=False)
            yield Case(film.name, "cut", True, path, sound, truth)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "films", nargs="+", type=Path, help=f"each opens with {3 * _LENGTH} frames of one shot"
    )
    parser.add_argument("--checkout", type=Path, action="append", help="of a release to check with")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(usable_cores()) as pool:
        made = (_cases(Path(scratch, str(number)), film) for number, film in enumerate(options.films))
        cases = [case for some in pool.map(lambda own: [*own], made) for case in some]
        for checkout in options.checkout or [Path()]:
            reports = reports_of(cases, checkout)
            faults = [(case.truth, scored(case, reports)) for case in cases if case.truth]
            rows = [
                fault_row(
                    name, [score for truth, score in faults if name in ("All", truth.operation, truth.span)]
                )
                for name in ("All", *_FAULTS, *_SPANS)
            ]
            print_table([checkout.resolve().name, "Faults", "Noticed", "Named", "Wrong cause or unit"], rows)


if __name__ == "__main__":
    main()
