"""One piece of art, written out in each of the forms that it may be delivered in."""

import json
from fractions import Fraction

import av
import numpy as np
from PIL import Image

from aval_continuity import load_project
from aval_continuity.media import source_reader
from aval_continuity.media.png import write_png


def blocks(facings=4, length=3, size=(16, 20)):
    """(facings, frames, height, width, 4). No two frames are alike, and none is its own mirror image."""
    art = np.zeros((facings, length, size[1], size[0], 4), np.uint8)
    for facing, frame in np.ndindex(facings, length):
        art[facing, frame, 3 : size[1] - 4, 2 + frame % 2 : size[0] - 3] = (
            15 * facing,
            250 - 15 * facing,
            90,
            255,
        )
        art[facing, frame, 4 + frame % 8, 4:7] = 255, 255, 255, 255
    return art


def write_sheet(path, art, gap=0):
    padded = np.pad(art, ((0, 0), (0, 0), (0, gap), (0, gap), (0, 0)))
    sheet = np.vstack([np.hstack(row) for row in padded])
    write_png(path, sheet[: len(sheet) - gap, : sheet.shape[1] - gap])
    return path


def write_frames(folder, art, names, pattern, first=0):
    for name, frames in zip(names, art, strict=True):
        for number, frame in enumerate(frames, first):
            write_png(folder / pattern.format(name=name, number=number), frame)
    return folder


def write_clip(path, frames, rate=10, ticks=None):
    """`ticks` has how long each picture lasts, in frames. Only WebM and MP4 lose anything."""
    container, codec, pixels, options = {
        ".gif": ("gif", "gif", "pal8", {"gifflags": "0", "global_palette": "0"}),
        ".png": ("apng", "apng", "rgba", {}),
        ".apng": ("apng", "apng", "rgba", {}),
        ".mov": ("mov", "qtrle", "argb", {}),
        ".mp4": ("mp4", "libx264rgb", "rgb24", {"crf": "0", "preset": "ultrafast"}),
        ".webm": (
            "webm",
            "libvpx-vp9",
            "yuva420p",
            {"lossless": "1", "deadline": "realtime", "cpu-used": "8"},
        ),
    }[path.suffix.lower()]
    path.parent.mkdir(parents=True, exist_ok=True)
    ticks = ticks or [1] * len(frames)
    last = {
        "gif": {"final_delay": str(100 * ticks[-1] // rate)},
        "apng": {"final_delay": f"{ticks[-1]}/{rate}"},
    }
    with av.open(str(path), "w", container, last.get(container, {})) as output:
        stream = output.add_stream(codec, rate, options=options)
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = pixels
        stream.codec_context.sample_aspect_ratio, stream.codec_context.field_order = Fraction(1), 1
        for number, rgba in enumerate(frames):
            frame = (
                _indexed(rgba)
                if pixels == "pal8"
                else av.VideoFrame.from_ndarray(np.ascontiguousarray(rgba), "rgba")
            )
            frame.pts, frame.time_base = sum(ticks[:number]), Fraction(1, rate)
            output.mux(stream.encode(frame))
        output.mux(stream.encode())
    return path


def _indexed(rgba):
    colours, index = np.unique(np.ascontiguousarray(rgba).view(np.uint32), return_inverse=True)
    palette = np.full((256, 4), 255, np.uint8)
    palette[: len(colours)] = np.roll(colours.view(np.uint8).reshape(-1, 4), 1, axis=1)
    return av.VideoFrame.from_ndarray((index.reshape(rgba.shape[:2]).astype(np.uint8), palette), "pal8")


def write_atlas(path, frames, *, rotate=False, as_hash=True, each=None, **meta):
    """`frames` is by name. They are trimmed, and packed last first. `each` adds keys to each in turn."""
    sprites, pictures, top = {}, [], 0
    for position, (name, frame) in reversed(list(enumerate(frames.items()))):
        ys, xs = np.nonzero(frame[..., 3]) if frame[..., 3].any() else ([0], [0])
        x, y, w, h = map(int, (min(xs), min(ys), max(xs) + 1 - min(xs), max(ys) + 1 - min(ys)))
        turned = rotate and position % 2 == 1
        pictures.append(np.rot90(frame[y : y + h, x : x + w], -turned))
        sprites[name] = {
            "frame": {"x": 0, "y": top, "w": w, "h": h},
            "rotated": turned,
            "trimmed": True,
            "spriteSourceSize": {"x": x, "y": y, "w": w, "h": h},
            "sourceSize": {"w": frame.shape[1], "h": frame.shape[0]},
            **(each[position] if each else {}),
        }
        top += len(pictures[-1])
    width = max(picture.shape[1] for picture in pictures)
    packed = np.vstack([np.pad(p, ((0, 0), (0, width - p.shape[1]), (0, 0))) for p in pictures])
    write_png(path.with_suffix(".png"), packed)
    listed = {name: sprites[name] for name in frames}
    meta = {"image": f"{path.stem}.png", "size": {"w": width, "h": top}, **meta}
    data = listed if as_hash else [{"filename": name, **sprite} for name, sprite in listed.items()]
    path.write_text(json.dumps({"frames": data, "meta": meta}, indent=1))
    return path


def write_aseprite(path, art, names, milliseconds=None, direction="forward", **options):
    frames = {f"{path.stem} {n}.aseprite": frame for n, frame in enumerate(f for row in art for f in row)}
    length = len(art[0])
    tags = [
        {"name": name, "from": row * length, "to": (row + 1) * length - 1, "direction": direction}
        for row, name in enumerate(names)
    ]
    each = [{"duration": ms} for ms in (milliseconds or [100] * length) * len(art)]
    return write_atlas(path, frames, each=each, frameTags=tags, **options)


def write_texturepacker(path, art, names, **options):
    frames = {
        f"{name}/{n + 1}.png": f for name, row in zip(names, art, strict=True) for n, f in enumerate(row)
    }
    return write_atlas(path, dict(sorted(frames.items())), rotate=True, **options)


def played(folder):
    """Each state's frames, as `check` reads them."""
    project, found = load_project(folder), {}
    for name, state in project.states.items():
        pictures = source_reader(project, state.body.source).read(range(state.body.start, state.body.end))
        found[name] = np.array(
            [p.load().rgba(project.width, project.height) for p in pictures for _ in p.numbers]
        )
    return found


def visible(frames):
    return np.asarray(frames) * (np.asarray(frames)[..., 3:] > 0)


def write_animation(path, frames, delays, **options):
    """A GIF, APNG or WebP that plays for ever. `delays` are in milliseconds."""
    first, *rest = (Image.fromarray(np.ascontiguousarray(frame)) for frame in frames)
    own = {".gif": {"disposal": 2}, ".webp": {"lossless": True, "method": 0}}.get(path.suffix, {})
    path.parent.mkdir(parents=True, exist_ok=True)
    first.save(path, save_all=True, append_images=rest, duration=delays, loop=0, **{**own, **options})
    return path
