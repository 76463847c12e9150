"""Approvals rest on fingerprints, so these must not move with the Python, the PyAV or the release.

The stored values came from release 0.1.0 with PyAV 18. If one fails, mend the decoding, and keep the value.
"""

import json

import pytest

from aval_continuity import check
from tests.support import ROOT, document, save, use_video

CLIPS = ROOT / "tests" / "stored" / "clips"
FROZEN = json.loads((CLIPS / "fingerprints.json").read_text())


def fingerprint(folder, clip, side):
    path = save(folder, use_video(document(["a"], size=(side, side))))
    (folder / "clip.mov").write_bytes((CLIPS / clip).read_bytes())
    (seam,) = check(path).seams
    return seam.fingerprint


@pytest.mark.parametrize("side", [32, 24], ids=["full size", "scaled"])
@pytest.mark.parametrize("clip", FROZEN)
def test_subsampled_video(tmp_path, clip, side):
    assert fingerprint(tmp_path, clip, side) == FROZEN[clip][str(side)]
