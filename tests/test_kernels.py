"""Each kernel against its numpy twin."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import aval_kernels
from aval_continuity.colours import SRGB_TO_LINEAR, srgb_table
from aval_continuity.media import Frame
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
