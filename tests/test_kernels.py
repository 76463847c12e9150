"""Each kernel against its numpy twin; or, for the conversion, against the scaler that it stands in for."""

import subprocess
import sys
from itertools import product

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
from aval_continuity.media.planes import planes_of
from aval_kernels import through_numba
from tests import reference


@pytest.fixture(autouse=True, scope="module")
def every_kernel_stands_alone():
    """One that needed numba to run would pass every test, and slow every start."""
    needy, real = [], through_numba.dispatcher_of
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(through_numba, "dispatcher_of", lambda *given: needy.append(given[0]) or real(*given))
        yield
    assert not needy or sys.platform != "linux"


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


def planes(seed, width, height):
    """Views with padding between their rows, as a decoder gives them."""
    luma, blue, red = np.random.default_rng(seed).integers(0, 256, (3, height, width + 9), np.uint8)
    return luma[:, 1 : width + 1], blue[: height // 2, : width // 2], red[: height // 2, : width // 2]


def video_frame(seed, form, size, busy=np.s_[:, :]):
    """Noise, or for an odd seed only the least and the greatest value, on an even ground."""
    rng, frame = np.random.default_rng(seed), av.VideoFrame(*size, form)
    most = (1 << frame.format.components[0].bits) - 1
    for plane, across, down in planes_of(frame, "bt709").each():
        whole = np.full(size[::-1], rng.integers(most + 1))
        shape = whole[busy].shape
        whole[busy] = rng.integers(0, 2, shape) * most if seed % 2 else rng.integers(0, most + 1, shape)
        plane[:] = whole[::down, ::across]
    return frame


def is_converted_as_by_the_scaler(frame):
    size = frame.width, frame.height
    ours, theirs = Converter(*size).from_yuv(frame), Converter(*size).as_aval(frame)
    return np.array_equal(ours.rgba(*size), theirs.rgba(*size)) and ours.fill == theirs.fill


FORMS = [
    f"yuv{alpha}{chroma}p{depth}"
    for alpha in ("", "a")
    for chroma in (420, 422, 444)
    for depth in ("", "10le")
]
FORMS += ["yuvj420p", "yuvj422p", "yuvj444p", "yuv420p12le", "yuv422p12le", "yuva422p12le", "yuva444p12le"]


@pytest.mark.parametrize("form", FORMS)
def test_conversion_gives_the_bytes_of_ffmpegs_scaler(form):
    sizes = [(18, 18), (34, 132), (642, 20), (200, 120), (16, 16), (35, 21), (36, 21)]
    for seed, (matrix, levels) in enumerate(product([1, 2, 4, 5, 6, 7, 9], [0, 1, 2])):
        for size in sizes[seed % 2 :: 2]:
            frame = video_frame(seed // 2, form, size)
            frame.colorspace, frame.color_range = matrix, levels
            assert is_converted_as_by_the_scaler(frame), (matrix, levels, size)


@given(st.integers(0, 99), st.sampled_from(FORMS), st.slices(50), st.slices(64))
def test_conversion_of_a_figure_on_an_even_ground(seed, form, rows, columns):
    assert is_converted_as_by_the_scaler(video_frame(seed, form, (64, 50), (rows, columns)))


def test_only_the_figure_is_converted_and_kept():
    frame = video_frame(0, "yuva422p10le", (400, 300), np.s_[100:140, 200:220])
    assert Converter(400, 300).from_yuv(frame).pixels.size < 400 * 300 / 30


@given(st.integers(1, 170), st.integers(1, 60), st.data())
def test_busy_box(width, height, data):
    plane = data.draw(frames(width + 3, height))[..., 0].copy()[:, 3:]
    for _ in range(data.draw(st.integers(0, 3))):
        plane[data.draw(st.integers(0, height - 1)), data.draw(st.integers(0, width - 1))] ^= 1
    assert aval_kernels.busy_box(plane) == reference.busy_box(plane)


@given(st.integers(0, 99), st.sampled_from([2, 4, 6, 8, 20, 32]), st.integers(16, 60), st.integers(16, 24))
def test_reduce_planes(seed, cell, half_width, half_height):
    given = planes(seed, 2 * half_width, 2 * half_height)
    to_srgb = np.random.default_rng(seed).normal(0.002, 0.004, (3, 4)).astype(np.float32)
    cells = aval_kernels.reduce_planes(*given, cell=cell, to_srgb=to_srgb)
    assert np.abs(cells - reference.reduce_planes(*given, cell, to_srgb) * 65535).max() < 0.6


@given(st.integers(0, 99), st.integers(1, 40))
def test_shaded(seed, width):
    luma, (blue, red) = planes(seed, width, 3)[0], 255 * images(seed, 3, width).T[:2].swapaxes(1, 2)
    to_levels = np.random.default_rng(seed).normal(0.3, 0.6, (3, 4))
    found = aval_kernels.shaded(luma, blue, red, to_levels)[..., None].view(np.uint8)
    assert np.abs(found - reference.shaded(luma, blue, red, to_levels)).max() < 0.501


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
def test_levelled_distances(seed, width, gain):
    run, gains = images(seed, 3, 3, width), np.array([gain, 1, 1 / gain])
    expected = [
        [np.linalg.norm(b - a), np.linalg.norm(b - a * [g, g, g, 1])]
        for a, b, g in zip(run, np.roll(run, -1, axis=0), gains, strict=True)
    ]
    for steps in (2, 3):
        found = aval_kernels.levelled_distances(run, gains[:steps])
        assert found == pytest.approx(np.array(expected[:steps]), rel=1e-5)


@given(st.integers(0, 99), st.integers(1, 7), st.integers(1, 40), st.booleans(), st.integers(0, 2))
def test_change_maps(seed, height, width, pooled, reach):
    run, steps = images(seed, 3, height, width), 2 + seed % 2
    found = aval_kernels.change_maps(run, steps, pooled=pooled, reach=reach)
    assert np.allclose(found, reference.change_maps(run, steps, pooled, reach), rtol=1e-5)


@given(st.integers(0, 99), st.sampled_from([0, 0.1]))
def test_colour_spread(seed, lift):
    image = images(seed, 9, 30)
    found, expected = (
        aval_kernels.colour_spread(image, LUMA, lift),
        reference.colour_spread(image, LUMA, lift),
    )
    assert np.hstack(found) == pytest.approx(np.hstack(expected), abs=1e-5)


@given(st.integers(0, 99), st.integers(1, 7), st.integers(1, 20))
def test_detail(seed, height, width):
    image = images(seed, height, width)
    assert aval_kernels.detail(image) == pytest.approx(reference.detail(image), rel=1e-5, abs=1e-6)


@given(st.integers(0, 99), st.booleans())
def test_log_lumas(seed, cored):
    image, cover = images(seed, 9, 30), np.sqrt(images(seed + 1, 9, 30)[..., 0])
    found = aval_kernels.log_lumas(image, cover, LUMA, cored=cored)
    assert found == pytest.approx(reference.log_lumas(image, cover, LUMA, cored), abs=1e-5)


@given(st.integers(0, 99), st.integers(1, 7), st.integers(1, 20))
def test_edges(seed, height, width):
    image = images(seed, height, width)
    assert np.hstack(aval_kernels.edges(image)) == pytest.approx(reference.edges(image), rel=1e-3, abs=1e-4)


@pytest.mark.parametrize("width", [1, 7, 400])
def test_what_stands_out_from_a_backdrop(width):
    image, other = images(width, 2, 3, width)
    border, marks = np.array([0.4, 0.5, 0.6], np.float32), np.eye(3, width, dtype=np.uint8)
    given = image, np.moveaxis(other[..., :3], -1, 0), border, 0.03, 0.4
    expected = reference.matte(*given, (0.2, 0.5))
    assert aval_kernels.matte(*given, (0.2, 0.5)) == pytest.approx(expected, abs=1e-5)
    aval_kernels.mark_standing_out(*given, marks)
    assert np.array_equal(marks, (reference.matte(*given, (1, 0)) == 1) | np.eye(3, width, dtype=bool))


@given(st.integers(0, 99), st.lists(st.booleans(), min_size=1, max_size=8), st.integers(1, 20))
def test_surprises(seed, guides, width):
    changes = images(seed, len(guides), 3, width)[..., 0] ** 4
    beside = np.random.default_rng(seed).integers(len(guides), size=(len(guides), 4))
    given = changes, np.maximum(changes, changes[:, ::-1]), beside, np.array(guides), 0.02
    assert aval_kernels.surprises(*given) == pytest.approx(reference.surprises(*given), rel=1e-4, abs=1e-4)


@given(st.integers(0, 99), st.integers(1, 6), st.integers(1, 70))
def test_novelties(seed, frames, cells):
    rng = np.random.default_rng(seed)
    ranges = np.sort(rng.integers(256, size=(frames, 3, 4, cells), dtype=np.uint8), axis=1)[:, [1, 0, 2]]
    given = ranges, rng.integers(frames, size=(frames, 4))
    assert np.array_equal(aval_kernels.novelties(*given), reference.novelties(*given))


@given(st.integers(0, 99), st.integers(1, 6), st.integers(1, 70), st.booleans())
def test_slope_products(seed, height, width, is_partly_opaque):
    run, weights = images(seed, 5, height, width), images(seed + 1, height, width)[..., 0].round(1)
    run[1:4, :, : width // 2 * is_partly_opaque, 3] = 1
    around = np.array([[0, 1, 2, 3], [1, 2, 3, 4], [4, 4, 0, 1]])
    expected = np.array([reference.slope_products(run[frames], weights) for frames in around])
    assert aval_kernels.slope_products(run, around, weights) == pytest.approx(expected, rel=1e-3, abs=1e-3)


@given(st.integers(0, 99), st.integers(1, 6), st.integers(1, 3))
def test_fit_models(seed, slopes, targets):
    rng = np.random.default_rng(seed)
    lines, chosen = rng.normal(size=(2, slopes + targets, 4)), rng.random((3, slopes)) < 0.7
    given = lines @ lines.swapaxes(1, 2), chosen, (1.01, 1e-6)
    assert aval_kernels.fit_models(*given) == pytest.approx(reference.fit_models(*given))


@given(st.integers(0, 99), st.tuples(st.integers(0, 1024), st.integers(0, 1024)), st.integers(1, 300))
def test_count_sketch(seed, corner, bins):
    given = images(seed, 5, 9).round(1), corner, bins
    assert np.array_equal(aval_kernels.count_sketch(*given), reference.count_sketch(*given))


@pytest.mark.parametrize(
    "call",
    [
        lambda luma, half: aval_kernels.to_rgba([luma, half, half[1:]], [0] * 6),
        lambda luma, half: aval_kernels.to_rgba([luma, half, half], [0] * 5),
        lambda luma, half: aval_kernels.to_rgba([luma, half, half, half], [0] * 6),
        lambda luma, half: aval_kernels.shaded(luma, half, half, np.zeros((3, 4))),
        lambda *_: aval_kernels.fit_models(np.ones((1, 2, 2)), np.ones((1, 2), bool), (1, 0)),
        lambda luma, half: aval_kernels.busy_box(luma[:0]),
        lambda luma, half: aval_kernels.reduce_planes(luma, half, half, cell=3, to_srgb=np.zeros((3, 4))),
        lambda luma, half: aval_kernels.change_by_cell(np.dstack([luma] * 4), np.dstack([half] * 4)),
        lambda *_: aval_kernels.ranked_change(images(0, 3, 2, 2), np.ones(3, bool), 1),
        lambda *_: aval_kernels.levelled_distances(images(0, 2, 2, 3), np.ones(3)),
        lambda *_: aval_kernels.change_maps(images(0, 2, 2, 3), 3, pooled=True, reach=1),
        lambda *_: aval_kernels.colour_spread(images(0, 2, 2)[..., :3], LUMA),
        lambda *_: aval_kernels.log_lumas(images(0, 2, 3), np.ones((2, 2)), LUMA, cored=True),
        lambda *_: aval_kernels.matte(images(0, 2, 3), np.ones((3, 2, 2)), LUMA, 0, 1, (0, 0)),
        lambda *_: aval_kernels.slope_products(images(0, 4, 2, 3), np.ones((1, 4), int), np.ones((2, 2))),
        lambda *_: aval_kernels.slope_products(images(0, 1, 2, 2), np.ones((1, 4), int), np.ones((2, 2))),
        lambda *_: aval_kernels.novelties(np.ones((1, 3, 4, 2), np.uint8), np.ones((1, 4), int)),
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


@given(st.integers(1, 12), st.integers(1, 40), st.integers(0, 2**16))
def test_step_energy(rows, columns, seed):
    planes = np.random.default_rng(seed).uniform(0, 255, (2, rows, columns)).astype(np.float32)
    assert aval_kernels.step_energy(planes, 12) == pytest.approx(reference.step_energy(planes, 12), rel=1e-5)


@given(st.integers(1, 4), st.integers(1, 7), st.integers(0, 2**16))
def test_likeliest_moves(models, measures, seed):
    random = np.random.default_rng(seed)
    a, b = random.uniform(1, 9, (models, 5)), random.normal(0, 3, (models, 5, measures))
    c = (b**2 / a[..., None]).max(axis=1) + random.uniform(0, 1, (models, measures))
    given = (a, b, c), random.uniform(0.1, 1, measures), random.normal(0, 2, models), 4 / measures
    found = np.array(aval_kernels.likeliest_moves(*given))
    assert found == pytest.approx(np.array(reference.likeliest_moves(*given)), abs=1e-9)


@pytest.mark.parametrize(("dtype", "span", "levels"), [("u1", 219, None), ("u2", 876, (64, 940))])
def test_swatches_of_planes(dtype, span, levels):
    luma, alpha = np.random.default_rng(0).integers(0, span, (2, 50, 80)).astype(dtype)[..., :71]
    corners, cover = np.array([[0, 0], [39, 18], [7, 3]]), (alpha - 64.0) / 876 if levels else 1
    found = aval_kernels.plane_swatches(luma, corners, span=span, alpha=levels and (alpha, *levels))
    expected = reference.swatches((luma - (512.0 if levels else 128.0)) * cover * 255 / span, corners)
    assert found == pytest.approx(expected, abs=0.01)
    with pytest.raises(ValueError, match="within"):
        aval_kernels.plane_swatches(luma, corners + 1, span=span)


def test_swatches_of_a_patch_take_in_the_ground_around_it():
    rgba = np.full((90, 100, 4), (200, 30, 90, 140), np.uint8)
    rgba[35:60, 34:80] = np.random.default_rng(0).integers(0, 256, (25, 46, 4))
    words, corners = rgba.view(np.uint32)[..., 0], np.array([[0, 0], [20, 10], [40, 32], [68, 58], [0, 40]])
    patch = aval_kernels.Patch(words[35:60, 34:80].copy(), 34, 35, int(words[0, 0]))
    levels = (rgba[..., :3] @ [0.2126, 0.7152, 0.0722] - 128) * rgba[..., 3] / 255
    found = aval_kernels.patch_swatches(patch, corners)
    assert found == pytest.approx(reference.swatches(levels, corners), abs=0.05)
