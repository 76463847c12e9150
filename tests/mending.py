"""What the tests of `fix` share."""

import numpy as np

from aval_continuity import fix, load_project
from aval_continuity.media import source_reader
from tests.support import contents


def frames_of(folder, name="a.body"):
    project = load_project(folder)
    unit = project.units[name]
    pictures = source_reader(project, unit.source).read(range(unit.start, unit.end))
    return np.array([picture.original() for picture in pictures for _ in picture.numbers])


def error(frames, original):
    """RMS, in 8-bit levels."""
    levels = [np.asarray(f, float) * 255 / np.iinfo(np.asarray(f).dtype).max for f in (frames, original)]
    seen = [each[..., :3] * each[..., 3:] / 255 for each in levels]
    return np.sqrt(np.square(seen[0] - seen[1]).mean())


def mended(tmp_path, **options):
    """The input is left as it was, nothing is left to review, and a second run changes no byte."""
    before = contents(tmp_path / "in")
    fixes = fix(tmp_path / "in", tmp_path / "out", **options)
    assert contents(tmp_path / "in") == before
    assert not fixes.report.problems, (fixes.offers, fixes.refused)
    again = fix(tmp_path / "out", tmp_path / "again", **options | {"accept": ()})  # which checks it afresh
    assert (again.changes, again.report.seams) == ((), fixes.report.seams)
    assert contents(tmp_path / "again") == contents(tmp_path / "out")
    return fixes
