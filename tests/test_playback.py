"""Which frames play across a seam once its remedies are applied."""

import pytest

from aval_continuity import remedies
from aval_continuity.project import list_seams
from aval_continuity.project.seams import inside_seam
from aval_continuity.remedies.playback import played_across
from tests.support import parse, ring_document
from tests.test_player import add_pivot

PROJECT = parse(add_pivot(ring_document(["a", "b", "c", "d"]), "a", "b"))
SEAMS = {seam.id: seam for seam in [*list_seams(PROJECT), inside_seam(PROJECT.units["walk_c.body"], 3)]}
C = "walk_c.body"
LOOP, INSIDE, TURN = f"{C}:loop", f"{C}:inside@3", "facing.walk.c.d:departure@7"


def spell(played):
    """`c4`; or, for a stand-in, `c4~c6`."""
    points = filter(None, [played.point, played.towards])
    return "~".join(f"{point.unit.id.removeprefix('walk_')[0]}{point.index}" for point in points)


@pytest.mark.parametrize(
    ("seam", "remedy", "expected"),
    [
        (LOOP, remedies.Trim(unit=C, start=1, end=-2), "c3 c4 c5 | c1 c2 c3"),
        (TURN, remedies.Trim(unit=C, start=0, end=-1), "c4 c5 c6 | d0 d1 d2"),
        (TURN, remedies.MovePortal(unit=C, port="default", portal=7, frames=2, to=1), "c7 c0 c1 | d0 d1 d2"),
        (TURN, remedies.StartAt(unit="walk_d.body", frames=-2), "c5 c6 c7 | d6 d7 d0"),
        (
            TURN,
            remedies.Reorder(ring="facing.walk", states=("walk_d", "walk_c", "walk_b", "walk_a")),
            "c5 c6 c7 | b0 b1 b2",
        ),
        (TURN, remedies.ReverseFrames(unit=C), "c2 c1 c0 | d0 d1 d2"),
        (TURN, remedies.SwapUnits(unit="walk_d.body", other="walk_b.body"), "c5 c6 c7 | b0 b1 b2"),
        (INSIDE, remedies.DropFrames(unit=C, first=3, frames=2), "c0 c1 c2 | c5 c6 c7"),
        (INSIDE, remedies.SwapFrames(unit=C, first=3, second=4), "c0 c1 c2 | c4 c3 c5"),
        (INSIDE, remedies.AddFrames(unit=C, before=3, frames=1, exact=True), "c0 c1 c2 | c2~c3 c3 c4"),
        (LOOP, remedies.AddFrames(unit=C, before=8, frames=1, exact=True), "c6 c7 c7~c0 | c0 c1 c2"),
        (LOOP, remedies.ReplaceFrames(unit=C, first=7, frames=2), "c5 c6 c6~c1 | c6~c1 c1 c2"),
        (LOOP, remedies.ReplaceFrames(unit=C, first=0, frames=8), None),
        ("facing.walk.b.a:arrival", remedies.Trim(unit="pivot.a.b", start=1, end=0), "p3 p2 p1 | a0 a1 a2"),
    ],
)
def test_what_plays(seam, remedy, expected):
    sides = played_across(PROJECT, SEAMS[seam], SEAMS[seam].origin, [remedy])
    shown = sides and " ".join([*map(spell, sides[0][-3:]), "|", *map(spell, sides[1][:3])])
    assert shown == expected
