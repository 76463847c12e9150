"""The floor: decode a video, a folder of PNGs or a bundle on every core, and do nothing with the frames."""

import os
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import cast

import av

_DECODERS = {"av1": "libdav1d", "vp9": "vp9", "h265": "hevc", "h264": "h264"}


def decode_png(path: Path) -> None:
    av.CodecContext.create("png", "r").decode(av.Packet(path.read_bytes()))


def decode_unit(decoder_name: str, packets: Iterable[bytes]) -> None:
    decoder = cast(av.VideoCodecContext, av.CodecContext.create(decoder_name, "r"))
    decoder.thread_count = 1
    for packet in (*map(av.Packet, packets), None):
        decoder.decode(packet)


def decode_bundle(path: Path, pool: ThreadPoolExecutor) -> None:
    from aval_continuity.project import load_playable

    bundle = load_playable(path).bundle
    assert bundle
    units = [(_DECODERS[e.codec], e.packets(unit)) for e in bundle.encodings for unit in e.tracks]
    list(pool.map(decode_unit, *zip(*units, strict=True)))


def main(path: Path) -> None:
    if path.is_dir():
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            if pngs := sorted(path.glob("*.png")):
                list(pool.map(decode_png, pngs))
            else:
                decode_bundle(path, pool)
        return
    with av.open(path) as container:
        container.streams.video[0].thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


if __name__ == "__main__":
    main(Path(sys.argv[1]))
