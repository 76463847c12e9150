"""The floor: decode a video, or a folder of PNGs, on every core, and do nothing with the frames."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import av


def decode_png(path: Path) -> None:
    av.CodecContext.create("png", "r").decode(av.Packet(path.read_bytes()))


def main(path: Path) -> None:
    if path.is_dir():
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            list(pool.map(decode_png, sorted(path.glob("*.png"))))
        return
    with av.open(path) as container:
        container.streams.video[0].thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


if __name__ == "__main__":
    main(Path(sys.argv[1]))
