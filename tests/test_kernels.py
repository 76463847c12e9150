"""Each kernel against its numpy twin; or, for the conversion, against the scaler that it stands in for."""

import subprocess
import sys

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aval_kernels
from aval_continuity.colours import SRGB_TO_LINEAR, srgb_table
from aval_continuity.features.images import LUMA
from aval_continuity.media import Frame
from aval_continuity.media.convert import Converter
from tests import reference


@st.composite
def frames(draw, width, height):
    """Noise in a rectangle on an even ground, opaque, blended or hidden."""
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    rgba = np.empty((height, width, 4), np.uint8)
    rgba[:] = draw(st.sampled_from([(0, 0, 0, 0), (9, 8, 7, 0), (200, 30, 90, 255), (50, 60, 70, 128)]))
    (left, right), (top, bottom) = (sorted(rng.integers(0, side + 1, 2)) for side in (width, height))
    busy = rgba if draw(st.booleans()) else rgba[top:bottom, left:right]
    busy[:] = rng.integers(0, 256, busy.shape)
    busy[..., 3] = draw(st.sampled_from([0, 255, busy[..., 3].copy()]))
    return rgba


@given(st.integers(1, 300), st.integers(1, 9), st.data())
def test_difference(width, height, data):
    a, b = data.draw(frames(width, height)), data.draw(frames(width, height))
    for other in (b, a.copy()):
        found = aval_kernels.difference(
            Frame.from_rgba(a), Frame.from_rgba(other), canvas=(width, height), table=SRGB_TO_LINEAR
        )
        assert tuple(found) == pytest.approx(reference.difference(a, other), rel=1e-11, abs=1e-16)


@given(st.integers(1, 40), st.integers(1, 40), st.data())
def test_visible_part(width, height, data):
    rgba = data.draw(frames(width, height))
    found = Frame(*aval_kernels.visible_part(Frame.from_rgba(rgba)))
    tight = Frame.from_rgba(reference.visible(rgba))
    assert np.array_equal(found.pixels, tight.pixels)
    assert found[1:] == tight[1:]


@given(st.integers(0, 3), st.data())
def test_reduce(shift, data):
    rgba = data.draw(frames(40, 24))
    frame = Frame.from_rgba(rgba)
    cells = aval_kernels.reduce(frame, shift=shift, table=SRGB_TO_LINEAR)
    x, y = frame.x >> shift, frame.y >> shift
    expected = reference.reduce(rgba, 1 << shift)[y : y + cells.shape[0], x : x + cells.shape[1]]
    assert np.abs(cells - expected * 65535).max(initial=0) <= 0.5001


def planes(seed, width, height, extreme=False):
    """Views with padding between their rows, as a decoder gives them."""
    rng = np.random.default_rng(seed)
    samples = (
        rng.integers(0, 2, (3, height, width + 9)) * 255
        if extreme
        else rng.integers(0, 256, (3, height, width + 9))
    )
    luma, blue, red = samples.astype(np.uint8)
    return luma[:, 1 : width + 1], blue[: height // 2, : width // 2], red[: height // 2, : width // 2]


@pytest.mark.parametrize("matrix", [1, 2, 4, 5, 6, 7, 9])
@pytest.mark.parametrize(
    ("form", "levels"), [("yuv420p", 0), ("yuv420p", 1), ("yuv420p", 2), ("yuvj420p", 0)]
)
def test_conversion_gives_the_bytes_of_ffmpegs_scaler(matrix, form, levels, monkeypatch):
    calls, real = [], aval_kernels.to_rgba
    monkeypatch.setattr(aval_kernels, "to_rgba", lambda *given: calls.append(1) or real(*given))
    for seed, size in enumerate([(18, 18), (34, 132), (642, 20), (200, 120), (16, 16)]):
        samples = np.concatenate([plane.ravel() for plane in planes(seed, *size, extreme=seed % 2)])
        frame = av.VideoFrame.from_ndarray(samples.reshape(-1, size[0]), format=form)
        frame.colorspace, frame.color_range = matrix, levels
        converter = Converter(*size)
        assert np.array_equal(converter.from_yuv(frame).rgba(*size), converter.as_aval(frame).rgba(*size))
    assert len(calls) == 4


@given(st.integers(1, 70), st.integers(1, 9), st.data())
def test_busy_box(width, height, data):
    plane = data.draw(frames(width + 3, height))[..., 0].copy()[:, 3:]
    assert aval_kernels.busy_box(plane) == reference.busy_box(plane)


@given(st.integers(0, 99), st.sampled_from([2, 4, 6, 8, 20, 32]), st.integers(16, 60), st.integers(16, 24))
def test_reduce_planes(seed, cell, half_width, half_height):
    given = planes(seed, 2 * half_width, 2 * half_height)
    to_srgb = np.random.default_rng(seed).normal(0.002, 0.004, (3, 4)).astype(np.float32)
    cells = aval_kernels.reduce_planes(*given, cell=cell, to_srgb=to_srgb)
    assert np.abs(cells - reference.reduce_planes(*given, cell, to_srgb) * 65535).max() < 0.6


@given(st.integers(1, 20), st.integers(1, 4), st.data())
def test_change_by_cell(columns, rows, data):
    a, b = (data.draw(frames(4 * columns, 4 * rows)) for _ in range(2))
    for found, power in zip(aval_kernels.change_by_cell(a, b), (1, 2), strict=True):
        assert np.array_equal(found, reference.cell_means((b.astype(float) - a) ** power, 4))


def images(seed, *shape):
    return np.random.default_rng(seed).random((*shape, 4), np.float32)


@given(st.integers(0, 99), st.lists(st.booleans(), max_size=12), st.integers(1, 6), st.integers(1, 200))
def test_ranked_change(seed, steps, places, width):
    run, steps = images(seed, len(steps) + 1, 3, width), np.array(steps, bool)
    assert np.array_equal(
        aval_kernels.ranked_change(run, steps, places), reference.ranked_change(run, steps, places)
    )


@given(st.integers(0, 99), st.integers(1, 200), st.floats(0.5, 2))
def test_levelled_distance(seed, width, gain):
    a, b = images(seed, 2, 3, width)
    expected = np.linalg.norm(b - a), np.linalg.norm(b - a * [gain, gain, gain, 1])
    assert aval_kernels.levelled_distance(a, b, gain) == pytest.approx(expected, rel=1e-5)


@given(st.integers(0, 99), st.sampled_from([0, 0.1]))
def test_colour_spread(seed, lift):
    image = images(seed, 9, 30)
    found, expected = (
        aval_kernels.colour_spread(image, LUMA, lift),
        reference.colour_spread(image, LUMA, lift),
    )
    assert np.hstack(found) == pytest.approx(np.hstack(expected), abs=1e-5)


@given(st.integers(0, 99), st.booleans())
def test_log_lumas(seed, cored):
    image, cover = images(seed, 9, 30), np.sqrt(images(seed + 1, 9, 30)[..., 0])
    found = aval_kernels.log_lumas(image, cover, LUMA, cored=cored)
    assert found == pytest.approx(reference.log_lumas(image, cover, LUMA, cored), abs=1e-5)


@given(st.integers(0, 99), st.integers(1, 40))
def test_stand_out(seed, width):
    given = *images(seed, 2, 3, width), np.array([0.4, 0.5, 0.6], np.float32), 0.03
    assert aval_kernels.stand_out(*given) == pytest.approx(reference.stand_out(*given), rel=1e-5, abs=1e-6)


@given(st.integers(0, 99), st.lists(st.booleans(), min_size=1, max_size=8), st.integers(1, 20))
def test_surprises(seed, guides, width):
    changes = images(seed, len(guides), 3, width)[..., 0] ** 4
    beside = np.random.default_rng(seed).integers(len(guides), size=(len(guides), 4))
    given = changes, np.maximum(changes, changes[:, ::-1]), beside, np.array(guides), 0.02
    assert aval_kernels.surprises(*given) == pytest.approx(reference.surprises(*given), rel=1e-4, abs=1e-4)


@given(st.integers(0, 99), st.integers(1, 6), st.integers(1, 20))
def test_slope_products(seed, height, width):
    frames, weights = tuple(images(seed, 4, height, width)), images(seed + 1, height, width)[..., 0].round(1)
    expected = reference.slope_products(frames, weights)
    assert aval_kernels.slope_products(frames, weights) == pytest.approx(expected, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize(
    "call",
    [
        lambda luma, half: aval_kernels.to_rgba(luma, half, half[1:], [0] * 6),
        lambda luma, half: aval_kernels.to_rgba(luma, half, half, [0] * 5),
        lambda luma, half: aval_kernels.busy_box(luma[:0]),
        lambda luma, half: aval_kernels.reduce_planes(luma, half, half, cell=3, to_srgb=np.zeros((3, 4))),
        lambda luma, half: aval_kernels.change_by_cell(np.dstack([luma] * 4), np.dstack([half] * 4)),
        lambda *_: aval_kernels.ranked_change(images(0, 3, 2, 2), np.ones(3, bool), 1),
        lambda *_: aval_kernels.levelled_distance(images(0, 2, 3), images(0, 2, 2), 1),
        lambda *_: aval_kernels.colour_spread(images(0, 2, 2)[..., :3], LUMA),
        lambda *_: aval_kernels.log_lumas(images(0, 2, 3), np.ones((2, 2)), LUMA, cored=True),
        lambda *_: aval_kernels.stand_out(images(0, 2, 3), images(0, 2, 2), LUMA, 0),
        lambda *_: aval_kernels.slope_products(tuple(images(0, 4, 2, 3)), np.ones((2, 2))),
        lambda luma, _: aval_kernels.surprises(
            luma[None], luma[None], np.ones((1, 4), int), np.ones(1, bool), 0
        ),
    ],
)
def test_no_kernel_is_let_run_off_its_arrays(call):
    with pytest.raises(ValueError, match="must"):
        call(*planes(0, 16, 16)[:2])


def test_a_wrong_shape_is_refused_before_the_kernel_runs():
    fits = aval_kernels.Patch(np.zeros((4, 4), np.uint32))
    for pixels in (np.zeros((5, 4), np.uint32), np.zeros((4, 8), np.uint32)[:, ::2], np.zeros((4, 4))):
        with pytest.raises(ValueError, match=r"off the canvas|C-contiguous"):
            aval_kernels.difference(fits, aval_kernels.Patch(pixels), canvas=(4, 4), table=SRGB_TO_LINEAR)


def test_the_stored_table_is_colour_sciences():
    assert pytest.approx(srgb_table(), rel=1e-14) == SRGB_TO_LINEAR
    assert SRGB_TO_LINEAR[128] == pytest.approx(0.2158605, abs=1e-7)


def test_importing_colour_science_leaves_no_trace():
    program = (
        "import sys, numpy; from unittest.mock import NonCallableMock\n"
        "from aval_continuity.colours import srgb_table\n"
        "before = numpy.get_printoptions(); srgb_table(); assert numpy.get_printoptions() == before\n"
        "assert not [name for name, m in sys.modules.items() if isinstance(m, NonCallableMock)]"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
