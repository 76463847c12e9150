"""Approvals that hold while a seam looks the same."""

import json
import shutil

import numpy as np
import pytest

from aval_continuity import check
from aval_continuity.cli.main import main
from aval_continuity.results.resemblance import visible_change
from aval_continuity.results.signature import Signature
from tests.avl_writer import compile_bundle
from tests.support import ROOT, orbit, ring_document, save, use_video, with_noise, write_video

SIZE = (96, 96)
SEAM = "facing.walk.a.b:departure@11"
FRAMES = orbit(12, SIZE)


def ring(folder, second=FRAMES, first=FRAMES):
    return save(folder, ring_document(["a", "b"], 12, SIZE, cyclic=False), [*first, *second])


def seam_of(path):
    return next(seam for seam in check(path).seams if seam.id == SEAM)


@pytest.fixture(scope="module")
def approvals(tmp_path_factory):
    path = ring(tmp_path_factory.mktemp("approved"))
    assert main(["approve", str(path), "--all"]) == 0
    return path.with_name("motion.approvals.json")


def graded(frames, gains):
    return [np.rint(frame * (*gains, 1)).astype(np.uint8) for frame in frames]


def marked(frames, at):
    frames = np.array(frames)
    frames[at, 47:49, 47:49, :3] = 20
    return frames


@pytest.mark.parametrize(
    ("second", "reason"),
    [
        (FRAMES, None),
        (np.roll(FRAMES, 1, axis=2), "after it has moved right"),
        (np.roll(FRAMES, -1, axis=1), "after it has moved up"),
        (graded(FRAMES, [2 ** (-0.3 / 2.2)] * 3), "after it are 0.3 stops darker"),
        (graded(FRAMES, (1, 1, 1.5)), "after it have another colour"),
        (marked(FRAMES, slice(None)), "a detail has changed in the frames after it"),
        (marked(FRAMES, 2), "a detail has changed in frame 3 after it"),
        (FRAMES[1:] + FRAMES[:1], "after it are out of step: they come early"),
        (FRAMES[:3] + FRAMES[2:-1], "after it"),
    ],
)
def test_noise_holds_and_a_change_lapses_by_its_name(tmp_path, approvals, second, reason):
    shutil.copy(approvals, tmp_path)
    found = seam_of(ring(tmp_path, with_noise(second), with_noise(FRAMES, 1))).approval
    assert reason in found.reason if reason else not found.lapsed


def test_small_changes_do_not_add_up(cli, tmp_path, approvals):
    file, lapsed = shutil.copy(approvals, tmp_path), []
    for gain in 0.985, 0.9:
        path = ring(tmp_path, *[graded(FRAMES, [gain] * 3)] * 2)
        lapsed.append(seam_of(path).approval.lapsed)
        assert (tmp_path / file).read_bytes() == approvals.read_bytes()
        cli("approve", path, "--all")
    assert lapsed == [False, True]


def test_a_new_encode_holds(cli, tmp_path):
    path = save(tmp_path, use_video(ring_document(["a", "b"], 12, SIZE, cyclic=False), "clip.mp4"))
    seen = []
    for options in {"crf": "10"}, {"crf": "11", "g": "5"}:
        write_video(tmp_path / "clip.mp4", FRAMES * 2, "libx264", "yuv420p", options=options)
        if not seen:
            cli("approve", path, SEAM)
        seen.append(seam_of(path))
    assert (seen[0].fingerprint == seen[1].fingerprint, seen[1].status) == (False, "approved")


def test_a_bundle_holds_when_compiled_again_unless_it_is_coarser(cli, tmp_path):
    def compiled(frames, crf):
        return compile_bundle(ring(tmp_path, frames, frames), tmp_path / "dist", h264=[("full", crf, 1)])

    cli("approve", compiled(FRAMES, 2), SEAM)
    assert seam_of(compiled(with_noise(FRAMES), 2)).status == "approved"
    assert seam_of(compiled(FRAMES, 3)).approval.reason == "the crf of h264/full has risen from 2 to 3"


def test_the_file_is_small_and_has_a_line_for_each_field(approvals):
    text = approvals.read_text()
    assert len(text) / len(json.loads(text)["seams"]) < 4000
    assert [line.split('"')[1] for line in text.splitlines()[4:7]] == ["fingerprint", "findings", "signature"]


@pytest.mark.parametrize("signature", ["", "1:", "1:AAAA", "1:é", "2:AAAA"])
def test_a_signature_that_cannot_be_read_vouches_for_nothing(tmp_path, approvals, signature):
    data = json.loads(approvals.read_text())
    data["seams"][SEAM]["signature"] = signature
    (tmp_path / approvals.name).write_text(json.dumps(data))
    assert seam_of(ring(tmp_path, with_noise(FRAMES))).approval.reason == "its pixels have changed"


def test_an_older_file_gains_signatures_only_of_the_pixels_that_were_seen(cli, tmp_path):
    frames, doc = orbit(12) * 8, ring_document(length=12)
    file = shutil.copy(ROOT / "tests/stored/approvals-1.json", tmp_path / "motion.approvals.json")
    path = save(tmp_path, doc, frames[:-12] + with_noise(frames[-12:]))
    assert cli("approve", path, "facing.walk.n.ne").code == 0
    stored = json.loads(file.read_text())["seams"]
    assert (len(stored), [name for name in stored if ("signature" in stored[name]) == ("nw" in name)]) == (
        16,
        [],
    )
    assert check(save(tmp_path, doc, with_noise(frames, 1))).summary.approved == 12


def test_the_recipe_is_that_of_stored_signatures(tmp_path):
    """Users keep these. If this fails, give the new recipe another prefix; never write the file again."""
    stored = Signature.from_text((ROOT / "tests/stored/signature-1.txt").read_text().strip())
    assert visible_change(stored, Signature.from_text(seam_of(ring(tmp_path)).signature)) is None
