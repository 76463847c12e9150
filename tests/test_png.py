"""PNG sequences in every flavour, and broken ones."""

import struct
import zlib

import numpy as np
import pytest

from aval_continuity import MediaError, check, load_project
from aval_continuity.media import source_reader
from tests.support import document, orbit, save, write_png

WIDTH, HEIGHT = 13, 9
ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]


def png(samples, colour_type, chunks=(), interlaced=False, bits=None):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    passes = [samples[y::dy, x::dx] for x, y, dx, dy in ADAM7] if interlaced else [samples]
    rows = [np.packbits(row) if bits == 1 else row for part in passes for row in part]
    header = struct.pack(
        ">IIBBBBB", WIDTH, HEIGHT, bits or samples.itemsize * 8, colour_type, 0, 0, interlaced
    )
    data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in rows))
    parts = [(b"IHDR", header), *chunks, (b"IDAT", data), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*part) for part in parts)


def flavours():
    """Files, each with the plain RGBA that it stands for."""
    rng = np.random.default_rng(1)
    rgba = rng.integers(0, 256, (HEIGHT, WIDTH, 4), np.uint8)
    deep = rng.integers(0, 65536, (HEIGHT, WIDTH, 4))
    rounded = ((deep * 255 + 32767) // 65535).astype(np.uint8)
    palette, index = rng.integers(0, 256, (256, 4), np.uint8), rgba[..., 0]
    opaque = np.array([0, 0, 0, 255], np.uint8)
    keyed, grey_keyed = rgba | opaque, rgba[..., [0, 0, 0, 3]] | opaque
    keyed[0, 0, 3] = 0
    grey_keyed[index == index[0, 0], 3] = 0
    tables = [(b"PLTE", palette[:, :3].tobytes()), (b"tRNS", palette[:, 3].tobytes())]
    return [
        (png(rgba, 6), rgba),
        (png(rgba, 6, interlaced=True), rgba),
        (
            png(rgba, 6, [(b"iCCP", b"p\0\0" + zlib.compress(bytes(200))), (b"gAMA", bytes([0, 1, 0, 0]))]),
            rgba,
        ),
        (png(rgba, 6, [(b"pHYs", struct.pack(">IIB", 3779, 3780, 1))]), rgba),
        (png(index, 3, tables), palette[index]),
        (png(rgba[..., :3], 2), rgba | opaque),
        (png(rgba[..., :3], 2, [(b"tRNS", rgba[0, 0, :3].astype(">u2").tobytes())]), keyed),
        (png(index, 0), rgba[..., [0, 0, 0, 3]] | opaque),
        (png(index, 0, [(b"tRNS", bytes([0, index[0, 0]]))]), grey_keyed),
        (png(index & 1, 0, bits=1), (rgba[..., [0, 0, 0, 3]] & 1) * 255 | opaque),
        (png(rgba[..., [0, 3]], 4), rgba[..., [0, 0, 0, 3]]),
        (png(deep.astype(">u2"), 6), rounded),
        (png(deep[..., :3].astype(">u2"), 2), rounded | opaque),
        (png(deep[..., 0].astype(">u2"), 0), rounded[..., [0, 0, 0, 3]] | opaque),
        (png(deep[..., [0, 3]].astype(">u2"), 4), rounded[..., [0, 0, 0, 3]]),
    ]


def test_every_flavour_reads_as_plain_rgba_also_when_mixed(tmp_path):
    files = flavours()
    save(tmp_path, document(["a"], len(files), (WIDTH, HEIGHT)))
    (tmp_path / "frames").mkdir()
    for number, (content, _) in enumerate(files):
        (tmp_path / "frames" / f"f{number:04d}.png").write_bytes(content)
    decoded = source_reader(load_project(tmp_path), "art").read(range(len(files)))
    for number, (pending, (_, expected)) in enumerate(zip(decoded, files, strict=True)):
        assert np.array_equal(pending.load().rgba(WIDTH, HEIGHT), expected), number


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 0x10
    path.write_bytes(content)


def link_outside(path):
    outside = path.rename(path.parents[2] / "outside.png")
    path.symlink_to(outside)


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (lambda path: path.unlink(), "not found"),
        (lambda path: write_png(path, orbit(size=(64, 64))[0]), "64×64, but f0000.png is 32×32"),
        (lambda path: path.write_bytes(path.read_bytes()[:-40]), "damaged"),
        (flip_a_byte, "damaged"),
        (lambda path: path.write_bytes(b"\xff\xd8\xff" + bytes(99)), "not a PNG but a JPEG"),
        (lambda path: path.write_text("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"),
        (link_outside, "outside the project"),
    ],
)
def test_a_bad_frame_is_named(tmp_path, damage, expected):
    path = save(tmp_path / "project", document(["a"]), orbit())
    damage(path.parent / "frames" / "f0003.png")
    with pytest.raises(MediaError, match=expected) as caught:
        check(path)
    assert caught.value.file.name == "f0003.png"


@pytest.mark.parametrize(
    ("size", "expected"), [((16, 16), "smaller"), ((64, 32), "aspect ratio"), ((8200, 1), "limit of 8192")]
)
def test_a_size_that_cannot_fill_the_canvas(tmp_path, size, expected):
    with pytest.raises(MediaError, match=expected):
        check(save(tmp_path, document(["a"], 2), orbit(2, size)))


def test_a_larger_sequence_is_scaled_to_the_canvas(tmp_path):
    large = check(save(tmp_path / "large", document(["a"], size=(64, 64)), orbit(size=(128, 128))))
    small = check(save(tmp_path / "small", document(["a"], size=(64, 64)), orbit(size=(64, 64))))
    assert large.sources[0].width == 128
    figures = [report.seams[0].aval.metrics.alpha_boundary_rms for report in (large, small)]
    assert figures[0] == pytest.approx(figures[1], rel=0.05)


@pytest.mark.parametrize(
    ("pattern", "numbers", "advice"),
    [
        ("f{:04}.png", range(1, 9), "has f0001.png: set firstNumber to 1 in"),
        ("f{:05}.png", range(8), "has f00000.png: set digits to 5 in"),
        ("f{}.png", range(5, 13), "has f5.png: set digits to 1 and firstNumber to 5 in"),
        ("f{:04}.png", range(1, 8), "Export it"),  # the first frame really is missing
    ],
)
def test_a_missing_first_frame_points_to_the_numbering(tmp_path, pattern, numbers, advice):
    path = save(tmp_path, document(["a"]))
    for number in numbers:
        write_png(tmp_path / "frames" / pattern.format(number), orbit()[0])
    with pytest.raises(MediaError, match=advice):
        check(path)
