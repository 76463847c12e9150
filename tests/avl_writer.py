"""Write `.avl` files and bundles, from a project that has no rings left."""

import hashlib
import json
import os
import struct
from dataclasses import dataclass, field
from fractions import Fraction

import av
import cv2
import numpy as np

from aval_continuity import load_project
from aval_continuity.media import source_reader
from aval_continuity.project.expansion import expand

os.environ.setdefault("SVT_LOG", "0")

ENCODERS = {
    "h264": ("libx264", {"preset": "medium", "sc_threshold": "0"}),
    "h265": (
        "libx265",
        {"preset": "fast", "x265-params": "log-level=none:scenecut=0:pools=none:frame-threads=1"},
    ),
    "vp9": ("libvpx-vp9", {"cpu-used": "4", "b": "0"}),
    "av1": ("libsvtav1", {"preset": "10", "svtav1-params": "lp=1"}),
}
GUTTER = 8
BT709 = np.array([[0.2126, 0.7152, 0.0722], [-0.1146, -0.3854, 0.5], [0.5, -0.4542, -0.0458]])


@dataclass
class Asset:
    """A file in pieces, which a test may damage. A chunk is `[bytes, frames, time, is_key]`."""

    manifest: dict
    chunks: list = field(default_factory=list)

    def sealed(self):
        """With digests that match the chunks."""
        for span in (span for unit in self.manifest["units"] for span in unit["chunks"]):
            own = self.chunks[span["chunkStart"] : span["chunkStart"] + span["chunkCount"]]
            span["sha256"] = hashlib.sha256(b"".join(chunk[0] for chunk in own)).hexdigest()
        return self

    def __bytes__(self):
        manifest = json.dumps(self.manifest).encode()
        index_at, index_length = -(-(64 + len(manifest)) // 8) * 8, 16 + 48 * len(self.chunks)
        index, offset = struct.pack("<4sH2xI4x", b"AVLI", 48, len(self.chunks)), index_at + index_length
        for content, frames, time, is_key in self.chunks:
            index += struct.pack("<QIIQQI12x", offset, len(content), frames, time, 1, is_key)
            offset += len(content)
        places = offset, 64, len(manifest), index_at, index_length
        header = struct.pack("<8sHHIII5Q", b"AVLF\r\n\x1a\n", 1, 1, 64, 0, 0, *places)
        return (header + manifest).ljust(index_at, b"\0") + index + b"".join(c[0] for c in self.chunks)


def compile_asset(path, codec="h264", renditions=(("full", 12, 1),), bits=8):
    """A rendition is `(id, crf, scale)`."""
    project = load_project(path)
    doc = json.loads(expand(project).content)
    frames = {unit.id: _frames(project, unit) for unit in project.units.values()}
    packed = any(frame[..., 3].min() < 255 for clip in frames.values() for frame in clip)
    manifest = {key: doc[key] for key in ("canvas", "frameRate", "initialState", "bindings")}
    manifest |= {key: sorted(doc[key], key=lambda entry: entry["id"]) for key in ("units", "states", "edges")}
    manifest |= {"codec": codec, "layout": "packed-alpha" if packed else "opaque", "renditions": []}
    for unit in manifest["units"]:
        del unit["source"], unit["range"]
        unit |= {"frameCount": len(frames[unit["id"]]), "chunks": []}
    asset = Asset(manifest)
    for name, crf, scale in renditions:
        size = round(project.width * scale), round(project.height * scale)
        layout = {"colorRect": [0, 0, *size]}
        layout |= {"alphaRect": [0, size[1] + size[1] % 2 + GUTTER, *size]} if packed else {}
        manifest["renditions"].append({"id": name, "bitDepth": bits, "alphaLayout": layout})
        for unit in manifest["units"]:
            chunks = _encode([_picture(f, layout, bits) for f in frames[unit["id"]]], codec, crf)
            span = {"rendition": name, "chunkStart": len(asset.chunks), "chunkCount": len(chunks)}
            unit["chunks"].append(span | {"frameCount": unit["frameCount"]})
            asset.chunks += chunks
    return asset.sealed()


def compile_bundle(path, folder, **codecs):
    """Each codec is given its renditions."""
    folder.mkdir(exist_ok=True)
    build = {"assets": [], "encodings": []}
    for codec, renditions in (codecs or {"h264": [("full", 12, 1)]}).items():
        content = bytes(compile_asset(path, codec, renditions))
        (folder / f"{codec}.avl").write_bytes(content)
        digest = hashlib.sha256(content).hexdigest()
        build["assets"].append({"codec": codec, "path": f"{codec}.avl", "sha256": digest})
        build["encodings"].append(
            {"codec": codec, "renditions": [{"id": r[0], "crf": r[1]} for r in renditions]}
        )
    (folder / "build.json").write_text(json.dumps(build))
    return folder


def _frames(project, unit):
    read = source_reader(project, unit.source).read(range(unit.start, unit.end))
    return [pending.load().rgba(project.width, project.height) for pending in read for _ in pending.numbers]


def _picture(rgba, layout, bits):
    """Colour above alpha, padded to a size that every encoder takes, as limited-range BT.709."""
    _, _, width, height = layout["colorRect"]
    alpha = rgba[..., 3:] / np.float32(255)
    small = cv2.resize(
        np.dstack([rgba[..., :3] * alpha / 255, alpha]), (width, height), interpolation=cv2.INTER_AREA
    )
    spread = cv2.blur(small, (9, 9))
    solid = np.where(small[..., 3:] > 0, small, spread)
    top = layout.get("alphaRect", layout["colorRect"])[1]
    rgb = np.zeros((max(-(-(top + height) // 8) * 8, 64), max(-(-width // 8) * 8, 64), 3), np.float32)
    rgb[:height, :width] = solid[..., :3] / np.maximum(solid[..., 3:], 1e-4)
    if top:
        rgb[top : top + height, :width] = small[..., 3:]
    yuv = (rgb.clip(0, 1) @ BT709.T * (219, 224, 224) + (16, 128, 128)) * (1 << bits - 8)
    chroma = cv2.resize(yuv, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    frame = av.VideoFrame(rgb.shape[1], rgb.shape[0], "yuv420p" if bits == 8 else "yuv420p10le")
    for plane, values in zip(frame.planes, (yuv[..., 0], chroma[..., 1], chroma[..., 2]), strict=True):
        samples = np.zeros(plane.buffer_size, np.uint8).view(np.uint8 if bits == 8 else "<u2")
        samples.reshape(plane.height, -1)[:, : plane.width] = values.round()
        plane.update(samples)
    return frame


def _encode(frames, codec, crf):
    name, options = ENCODERS[codec]
    encoder = av.CodecContext.create(name, "w")
    encoder.width, encoder.height, encoder.pix_fmt = frames[0].width, frames[0].height, frames[0].format.name
    encoder.time_base, encoder.framerate = Fraction(1, 30), Fraction(30)
    encoder.gop_size, encoder.thread_count = max(len(frames), 2), 1
    encoder.options = options | {"crf": str(crf)}
    packets = []
    for frame_number, frame in enumerate(frames):
        frame.pts = frame_number
        packets += encoder.encode(frame)
    return [[bytes(packet), 1, packet.pts, packet.is_keyframe] for packet in packets + encoder.encode(None)]
