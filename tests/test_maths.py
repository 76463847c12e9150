"""The verdict's maths, against slow and obvious twins, or answers that are known."""

import av
import numpy as np
import pytest

from aval_continuity.features import closure, ring_profile, tone
from aval_continuity.features.gait import Gait
from aval_continuity.features.images import distances, median, quantiles, ranked_at, warped
from aval_continuity.features.registration import Movement, register
from aval_continuity.features.steps.levels import slides
from aval_continuity.measure.embeddings import embeddings_of
from aval_continuity.measure.plane_sketch import whole_picture
from aval_continuity.media import Frame, Pending
from aval_continuity.media.convert import Converter
from aval_continuity.media.planes import planes_of
from aval_continuity.mending.pixels import from_premultiplied, premultiplied, softened
from tests.characters import stride
from tests.drawings import scenery


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_distances(random):
    vectors = random.normal(5, 1, (6, 4, 5)).astype(np.float32)
    apart = distances(vectors)
    assert apart == pytest.approx(
        np.array([[np.linalg.norm(a - b) for b in vectors] for a in vectors]), abs=5e-3
    )


def test_quantiles_of_a_block():
    assert quantiles(np.array([[0, 0, 1, 1, 1, 1, 0]]), [0.25, 0.5])[0] == pytest.approx([3, 4])


@pytest.mark.parametrize(
    "movement", [Movement(3.5, -2), Movement(-1, 1, 0.06), Movement(0, 0, -0.04), Movement(1, 0, 0.06, -0.06)]
)
def test_registration_finds_a_known_movement(movement):
    image = softened(premultiplied(stride()[0]), 0.7)
    assert register(image, movement.apply(image)) == pytest.approx(movement, abs=0.05)


def test_a_warp_leaves_its_anchor_in_place():
    image = np.zeros((21, 21, 4), np.float32)
    image[5, 14] = 1
    assert np.unravel_index(warped(image, (0, 0), 1.5, (14.5, 5.5))[..., 0].argmax(), (21, 21)) == (5, 14)


@pytest.mark.parametrize(
    ("kind", "grade"),
    [
        ("exposure", tone.Grade((0.6, 0.6, 0.6))),
        ("tint", tone.Grade((1.2, 1, 0.7))),
        ("gamma", tone.Grade(gamma=1.4)),
        ("contrast", tone.Grade((0.7, 0.7, 0.7), 0.06)),
        ("saturation", tone.Grade(saturation=0.5)),
    ],
)
def test_a_grade_is_recovered_from_shuffled_colours(random, kind, grade):
    colours = random.uniform(0.1, 0.8, (4000, 3)).astype(np.float32)
    found = tone.grades_between(colours, random.permutation(grade.of_colours(colours)))[kind]
    assert found.of_colours(colours) == pytest.approx(grade.of_colours(colours), abs=0.01)


@pytest.mark.parametrize("hue", [-140, -25, 60])
def test_a_turn_of_hue_is_recovered(random, hue):
    colours = random.normal((0.6, 0.45, 0.35), 0.05, (2000, 3)).astype(np.float32)
    turned = random.permutation(tone.Grade(hue=hue).of_colours(colours))
    assert tone.grades_between(colours, turned)["hue"].hue == pytest.approx(hue, abs=1)


@pytest.mark.parametrize("aligned", [True, False])
def test_several_changes_of_colour_are_recovered_together(random, aligned):
    colours = (random.normal(0, 0.08, (2000, 3)) + random.uniform(0.3, 0.6, (2000, 1))).astype(np.float32)
    graded = tone.Grade((0.6, 0.5, 0.7), 0.1, saturation=0.8, hue=8).of_colours(colours)
    found = tone.refined(tone.Grade(), colours, graded if aligned else graded[::-1], aligned=aligned)
    assert np.abs(found.of_colours(colours) - graded).mean() < 0.01


def test_a_rings_profile_finds_the_one_state_that_is_off():
    layout, spectrum = ring_profile.Layout(8, True, 0, tuple(range(8))), (0.05, 0.03, 0.01, 0.005)
    smooth = 0.05 * np.cos(2 * np.pi * np.arange(8) / 8)[:, None]
    assert ring_profile.misses(smooth, layout, spectrum).gains.max() < 0.5
    found = ring_profile.misses(smooth + 0.2 * (np.arange(8) == 3)[:, None], layout, spectrum)
    assert (found.gains.argmax(), found.sizes[3]) == (3, pytest.approx(0.2, abs=0.02))


def test_an_agreement_is_the_circular_correlation(random):
    waves = np.fft.irfft(np.pad(random.normal(size=(3, 5)), ((1, 5), (0, 0))), 16, axis=0)
    gait = Gait((waves,))
    expected = [(waves * np.roll(waves, -3 - shift, 0)).sum() / np.square(waves).sum() for shift in range(16)]
    assert gait.against(gait.started(3)).at(np.arange(16) / 16) == pytest.approx(expected, abs=1e-4)
    assert Gait((np.tile(waves, (3, 1)),)).period == 16


@pytest.mark.parametrize("form", ["yuv420p", "yuv422p10le", "yuva444p10le"])
@pytest.mark.parametrize("full_range", [False, True])
def test_a_picture_reduced_from_its_planes_is_the_converted_one_reduced(form, full_range):
    source = av.VideoFrame.from_ndarray(scenery(0), format="rgba")
    frame = source.reformat(
        format=form, dst_colorspace="ITU709", dst_color_range="JPEG" if full_range else "MPEG"
    )
    frame.colorspace, frame.color_range = 1, 1 + full_range
    converted = (
        Converter(96, 96).from_yuv(frame).rgba(96, 96).reshape(12, 8, 12, 8, 4).mean(axis=(1, 3)) / 255
    )
    assert whole_picture(planes_of(frame, "bt709"), (12, 12)) == pytest.approx(converted, abs=2.5 / 255)


def test_tones_slide_with_exposure_and_not_with_pose():
    def tones(shares, shift=0):
        return np.bincount(np.add([20, 45, 60], shift), shares, 96).astype(np.float32)

    found = slides(
        np.array([tones([0.5, 0.3, 0.2]), tones([0.3, 0.3, 0.4]), tones([0.5, 0.3, 0.2], 4)]), 0.03
    )
    assert found[0] == pytest.approx([0, 0, 0.12], abs=0.002)
    assert found == pytest.approx(found.T, abs=1e-4)


def test_embeddings_keep_the_ratios_of_distances():
    pictures = [Pending([n], lambda f=f: Frame.from_rgba(f)) for n, f in enumerate(stride())]
    vectors = embeddings_of(pictures, (96, 96), range(12), jobs=2).vectors
    small = [premultiplied(frame).reshape(48, 2, 48, 2, 4).mean(axis=(1, 3)) for frame in stride()]
    ratios = distances(vectors)[0, 1:] / [np.sqrt(np.square(other - small[0]).mean()) for other in small[1:]]
    assert ratios.min() > 0.6 and ratios.max() < min(1, 1.2 * ratios.min())


def test_a_closures_gap_is_the_windowed_distance(random):
    walk = np.cumsum(random.normal(0, 0.05, (40, 8)), axis=0).astype(np.float32)
    closures = [
        c
        for block in closure.closures_in(walk, range(40), range(6, 20))
        for c in block
        if c.start > 1 and c.end < 38
    ]
    assert closures
    for found in closures:
        taps = np.array(list(closure.TAPS))
        apart = closure.windowed(
            walk[found.start + taps], walk[found.end + taps], list(closure.TAPS.values())
        )
        step = closure.windowed(walk[found.start : found.end - 1], walk[found.start + 1 : found.end])
        assert found.gap == pytest.approx(apart / step, rel=0.01)


@pytest.mark.parametrize("depth", [np.uint8, np.uint16])
def test_pixels_go_to_premultiplied_and_back(random, depth):
    top = np.iinfo(depth).max
    pixels = random.integers(top // 8, top, (16, 16, 4), depth, endpoint=True)
    assert np.array_equal(from_premultiplied(premultiplied(pixels), depth), pixels)
    assert premultiplied(np.uint8([[[204, 0, 255, 51]]]))[0, 0] == pytest.approx([0.16, 0, 0.2, 0.2])


@pytest.mark.parametrize("size", [1e3, 1e6, 1e9])
def test_a_state_that_is_very_far_off_has_a_finite_gain(size):
    """Once it is moved back, its roughness is the difference of two large numbers."""
    layout = ring_profile.Layout(8, True, 0, tuple(range(8)))
    found = ring_profile.misses(size * np.eye(8)[:, 3:4], layout, (0.012, 0.01, 0.005, 0.003))
    assert np.isfinite(found).all() and found.gains.argmax() == 3


@pytest.mark.parametrize("frames", [2, 7, 12])
def test_a_gait_backwards_agrees_as_its_frames_in_reverse_do(random, frames):
    one, other = (Gait((random.normal(size=(frames, 6)),)) for _ in range(2))
    expected = one.against(Gait((other.signals[0][::-1],))).spectrum
    assert one.against(other.backwards).spectrum == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("size", [1, 2, 9, 50])
def test_ranks_and_medians_are_numpys(random, size):
    values, levels = random.normal(size=(3, size, 4)), [0, 0.1, 0.5, 0.85, 1]
    assert ranked_at(values[0, :, 0], *levels) == pytest.approx(np.quantile(values[0, :, 0], levels))
    for axis in range(-3, 3):
        assert median(values, axis) == pytest.approx(np.median(values, axis))
