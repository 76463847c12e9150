"""What a bundle shows and its source does not is a finding, or makes the bundle stale."""

import shutil

import cv2
import numpy as np
import pytest
from msgspec import structs

from aval_continuity import StaleBundleError, check
from aval_continuity.project import load_playable
from aval_continuity.results import Disturbance, Finding
from aval_continuity.verdict.codecs.encodings import Encoded, against_source
from tests.avl_writer import compile_bundle
from tests.characters import ring_clips, save_ring
from tests.scenes import meadow, save_meadow
from tests.support import COMPILED, FIXTURE, document, needs_compiled, orbit, save


@pytest.fixture(scope="module")
def clips():
    return ring_clips()[:3]


@pytest.fixture(scope="module")
def bundle(clips, tmp_path_factory):
    """The coarse rendition must not vouch for the fine one."""
    folder = tmp_path_factory.mktemp("ring")
    return compile_bundle(save_ring(folder, clips), folder / "dist", h264=[("a", 45, 0.5), ("b", 20, 1)])


def graded(clip, levels, where=np.s_[:]):
    changed = clip.astype(int)
    changed[where][..., :3] += levels
    return changed.clip(0, 255).astype(np.uint8)


def moved(clip, frames):
    return np.array([np.roll(frame, number in frames, axis=1) for number, frame in enumerate(clip)])


def enlarged(clip):
    matrix = cv2.getRotationMatrix2D((48, 48), 0, 1.04)
    return np.array([cv2.warpAffine(frame, matrix, (96, 96), flags=cv2.INTER_NEAREST) for frame in clip])


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda clip: np.roll(clip, 1, axis=2), "about 1 pixel further left"),
        (lambda clip: np.roll(clip, -2, axis=1), "about 2 pixels lower"),
        (lambda clip: moved(clip, [7]), "starting at frame 7"),
        (enlarged, "smaller"),
        (lambda clip: graded(clip, 6), "graded otherwise"),
        (lambda clip: graded(clip, (0, -6, 0)), "graded otherwise"),
        (lambda clip: graded(clip, 6, np.s_[4:8]), "starting at frame 4"),
        (lambda clip: graded(clip, (90, 0, -90), np.s_[:, 40:48]), "other pictures"),
    ],
    ids=["across", "down", "one frame", "larger", "brighter", "tinted", "some frames", "a belt"],
)
def test_a_small_change_to_one_unit_makes_the_bundle_stale(clips, bundle, tmp_path, change, said):
    with pytest.raises(StaleBundleError) as raised:
        check(save_ring(tmp_path, [clips[0], change(clips[1]), clips[2]]), compiled=bundle)
    (line,) = raised.value.differences
    assert (line.startswith("h264.avl: unit walk_ne.body "), said in line) == (True, True), line


@pytest.mark.parametrize("greens", [(124, 130), (130, 124)])
def test_a_flat_colour_is_held_against_the_other_units_whichever_side_was_regraded(tmp_path, greens):
    def discs(green):
        frames = orbit(12, (96, 96), colour=(230, 124, 40)) + orbit(12, (96, 96), colour=(230, green, 40))
        return save(tmp_path, document(["a", "b"], 12, (96, 96)), frames)

    bundle = compile_bundle(discs(greens[0]), tmp_path / "dist", h264=[("full", 20, 1)])
    with pytest.raises(StaleBundleError, match="graded otherwise"):
        check(discs(greens[1]), compiled=bundle)


def test_a_move_of_every_unit_makes_it_stale(clips, bundle, tmp_path):
    with pytest.raises(StaleBundleError) as raised:
        check(save_ring(tmp_path, [np.roll(clip, 1, axis=1) for clip in clips]), compiled=bundle)
    assert ["1 pixel higher" in line for line in raised.value.differences] == [True] * 3


@pytest.mark.parametrize("art", ["sprites", "discs", "fade", "grass"])
def test_no_compression_makes_a_bundle_stale(clips, tmp_path, art):
    if art == "discs":
        colours = (255, 0, 0), (0, 255, 40), (250, 10, 10)
        frames = [frame for colour in colours for frame in orbit(12, (96, 96), colour=colour)]
        project = save(tmp_path, document(["a", "b", "c"], 12, (96, 96)), frames)
    elif art == "fade":
        frames = [orbit(6, (48, 48), colour=(90, 110 + 6 * n, 255))[n % 6] for n in range(18)]
        project = save(tmp_path, document(["a", "b", "c"], 6, (48, 48)), frames)
    else:
        project = save_ring(tmp_path, clips) if art == "sprites" else save_meadow(tmp_path, meadow(16))
    for name, codecs in {
        "coarsest": {"h264": (51, 1), "h265": (51, 1), "vp9": (63, 1), "av1": (63, 1)},
        "usual": {"h264": (20, 1), "vp9": (32, 1)},
        "smaller": {"h264": (40, 0.5), "h265": (24, 0.7), "vp9": (10, 0.35)},
    }.items():
        renditions = {codec: [("only", *settings)] for codec, settings in codecs.items()}
        report = check(project, compiled=compile_bundle(project, tmp_path / name, **renditions))
        assert len(report.seams[0].encodings) == len(codecs)


@pytest.mark.parametrize(
    ("source", "encoded", "excess", "added"),
    [
        ([], ["offset"], 10, ["offset"]),
        ([], ["skip", "jump"], 10, ["skip", "jump"]),
        (["skip"], ["skip", "colour"], 10, ["colour"]),
        (["skip"], ["mismatch"], 10, []),
        (["skip"], ["mismatch"], 50, ["mismatch"]),
        (["pulse"], ["pulse"], 10, []),
        (["pulse"], ["pulse"], 50, ["pulse"]),
    ],
)
def test_only_the_sources_own_fault_is_not_added(bundle, source, encoded, excess, added):
    seam = check(bundle.parent).seams[0]

    def having(codes, size):
        findings = tuple(Finding(code, "", "") for code in codes)
        return structs.replace(seam, findings=findings, disturbance=Disturbance(size, 100, 100, 0))

    encoding = load_playable(bundle).encoding
    result = against_source(having(source, 10), [Encoded(encoding, having(encoded, excess))])
    assert [finding.code for finding in result.findings if finding.encodings] == added
    assert list(result.encodings[0].findings) == encoded


@needs_compiled
def test_a_bundle_that_was_built_while_a_facing_stood_low(tmp_path):
    path = shutil.copytree(FIXTURE, tmp_path / "hero") / "motion.json"
    path.write_text(path.read_text().replace('"portalFrames": [8]', '"portalFrames": [11]'))
    with pytest.raises(StaleBundleError, match=r"walk_e\.body .* 2 pixels lower"):
        check(path, compiled=COMPILED.parent / "inputs" / "stale-bundle")
