"""Facings, actions and frame numbers, as people name them."""

import re
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aval_continuity import MediaError, UsageError
from aval_continuity.art.actions import actions_of
from aval_continuity.art.groups import groups_of
from aval_continuity.art.loop import Loop
from aval_continuity.art.names import ids_for
from aval_continuity.art.rate import pace_of
from aval_continuity.media.numbering import sequences
from aval_continuity.project.compass import POINTS, go_round
from tests.support import FACINGS


def loop(name, milliseconds=(), form="clip"):
    durations = tuple(Fraction(ms) / 1000 for ms in milliseconds)
    return Loop(("art", *name.split("/")), name, form, (8, 8), list, len(durations) or 1, durations)


def read(names, facings=None, form="clip"):
    actions = actions_of([loop(name, form=form) for name in names], facings, [])
    return {action.id: {facing: own.origin for facing, own in action.loops.items()} for action in actions}


@pytest.mark.parametrize("pattern", ["walk_{}", "walk/{}", "{}-walk", "Walk {}", "{0}/walk.{0}"])
@pytest.mark.parametrize(
    ("names", "facings"),
    [
        ("N NE E SE S SW W NW", FACINGS),
        ("north north-east east south-east south south-west west north-west", FACINGS),
        ("North NorthEast East SouthEast South SouthWest West NorthWest", FACINGS),
        ("up upright right down_right down leftdown left UP-LEFT", FACINGS),
        ("back back_right right FrontRight front front-left left backleft", FACINGS),
        ("000 045 090 135 180 225 270 315", FACINGS),
        ("360deg 90deg 180deg 270deg", ["n", "e", "s", "w"]),
        ("1 2 3 4 5 6 7 8", FACINGS),
        ("dir0 dir1 dir2 dir3", ["n", "e", "s", "w"]),
        ("ne se sw nw", ["ne", "se", "sw", "nw"]),
        ("0 60 120 180 240 300", ["n", "ne", "se", "s", "sw", "nw"]),
        ("30 90 150 210 270 330", ["ne", "e", "se", "sw", "w", "nw"]),
        (" ".join(f"{30 * n:03}" for n in range(12)), [point for point in POINTS if len(point) != 2]),
        (" ".join(POINTS), POINTS),
        (" ".join(f"{22.5 * n:g}" for n in range(16)), POINTS),
        (" ".join(str(int(22.5 * n)) for n in range(16)), POINTS),
        (" ".join(map(str, range(16))), POINTS),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_facings_come_from_the_names(pattern, names, facings):
    named = [pattern.format(name) for name in names.split()]
    found = read(sorted(named))
    assert list(found) == ["walk"]
    assert list(found["walk"].items()) == list(zip(facings, named, strict=True))


@pytest.mark.parametrize(
    ("pattern", "action"),
    [("pick_up_{}", "pick_up"), ("back_flip_{}", "back_flip"), ("walk{}", "walk"), ("hero2/{}_v3", "v3")],
)
def test_other_words_are_not_taken_for_the_facing(pattern, action):
    names = [pattern.format(way) for way in ("up", "right", "down", "left")]
    assert read(names) == {action: dict(zip("nesw", names, strict=True))}


@pytest.mark.parametrize("letters", ["abcdefgh", "abcdefghijklmnop"])
def test_letters_in_order_are_not_facings(letters):
    (group,) = groups_of([loop(f"walk_{letter}") for letter in letters], None)
    assert (group.name[-1], len(group.loops), group.facings) == ("walk", len(letters), None)


def test_actions_are_not_taken_for_facings():
    names = ["idle", "walk", "run", "taunt"]
    assert read(names) == {name: {None: name} for name in names}
    found = read(["walk_left", "walk_right", "die"], form="atlas")
    assert found == {"walk": {"e": "walk_right", "w": "walk_left"}, "die": {None: "die"}}


@pytest.mark.parametrize(
    ("names", "given", "clockwise"),
    [
        ("a b c d", "s w n e", "c d a b"),
        ("0 1 2 3", "s e n w", "2 1 0 3"),
        ("down left right up", "n e s w", "up right down left"),
        ("down left right up", "s w e n", "up right down left"),
        ("down left right up", "ne se sw nw", "up right down left"),
        ("up left down right", "s w n e", "down right up left"),
        ("n e s oops", "n e s w", "n e s oops"),
    ],
)
def test_the_option_overrides(names, given, clockwise):
    (found,) = read(names.split(), given.split()).values()
    assert list(found.values()) == clockwise.split()


def test_part_of_a_ring_needs_the_option_and_is_open():
    names = ["w", "nw", "n", "ne", "e"]
    with pytest.raises(UsageError, match=r"lacks the facings se, s and sw.*--facings n,ne,e,w,nw"):
        read(names)
    assert list(read(names, ["n", "ne", "e", "w", "nw"])["art"].items()) == list(
        zip(names, names, strict=True)
    )
    assert not go_round(names)


def test_a_number_that_is_skipped_is_a_missing_facing():
    with pytest.raises(UsageError, match="lacks the facings e and sw"):
        read(list("013467"))


def test_one_facing_twice_is_refused():
    with pytest.raises(UsageError, match="n and north face the same way"):
        read(["n", "north", "e", "s", "w"])


@given(
    st.lists(
        st.lists(st.text("aZ9 _-é日", max_size=40), min_size=1, max_size=3).map(tuple), min_size=1, max_size=6
    )
)
def test_any_names_give_distinct_ids_that_fit_in_an_edges(names):
    ids = ids_for(names)
    assert len(set(ids)) == len(names)
    assert all(re.fullmatch(r"[a-z][a-z0-9._-]{0,63}", f"{name}_nne.{name}_nne") for name in ids)


@pytest.mark.parametrize(
    "names",
    [
        ["a9", "A10", "a011"],
        ["w_1@2x", "w_2@2x"],
        ["frame1_dir3", "frame2_dir3"],
        ["hero2 (9)", "hero2 (10)"],
    ],
)
def test_any_numbering(names):
    (found,) = sequences((name, name) for name in sorted(names, reverse=True))
    assert found.items(Path()) == names


def test_a_label_says_which_number_counts_frames():
    found = sequences((f"frame{f}_dir{d}", (d, f)) for f in range(3) for d in range(4))
    assert [run.items(Path()) for run in found] == [[(d, f) for f in range(3)] for d in range(4)]


@pytest.mark.parametrize(
    ("names", "message"), [("1 2 6", "frames 3 to 5 are missing"), ("1 01", "same frame")]
)
def test_gaps_and_repeats_are_named(names, message):
    with pytest.raises(MediaError, match=message):
        sequences((name, name) for name in names.split())[0].items(Path())


@pytest.mark.parametrize(
    ("milliseconds", "given", "rate", "holds"),
    [
        ([100, 100], None, 10, [1, 1]),
        ([83, 84, 167], None, 12, [1, 1, 2]),
        ([100, 150], None, 20, [2, 3]),
        ([70, 140], None, Fraction(100, 7), [1, 2]),
        ([17, 17], None, 60, [1, 1]),
        ([2000, 4000], None, Fraction(1, 2), [1, 2]),
        ([100, 110], None, 60, [6, 7]),
        ([100, 100], 24, 24, [1, 1]),
        ([100, 200], 20, 20, [2, 4]),
        ([10, 200], 5, 5, [1, 1]),
    ],
)
def test_durations_give_the_rate(milliseconds, given, rate, holds):
    timed = loop("a", milliseconds)
    assert pace_of([timed], given and Fraction(given), []) == (rate, {timed: holds})


@pytest.mark.parametrize("milliseconds", [[5, 5], [100, 2**31]])
def test_durations_past_the_limits_are_refused(milliseconds):
    with pytest.raises(UsageError, match=r"limit.*--fps"):
        pace_of([loop("a", milliseconds)], None, [])


def test_deeds_are_no_facings_however_many_they_are():
    assert list(read(["slash", "swing", "throw", "taunt"])) == ["slash", "swing", "throw", "taunt"]


def test_a_side_view_is_said_to_be_no_facing():
    notes = []
    actions_of([loop(f"idle_{way}") for way in ("up", "down", "side")], None, notes)
    assert any("side is not a facing: idle_side" in note for note in notes)
