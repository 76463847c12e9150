"""The examples that the scorer is trained on."""

import numpy as np
import pytest

from aval_continuity.verdict.steps.scorer import CODES, stored_weights
from tests.characters import stride
from training import labels
from training.art.library import Artwork
from training.art.scenes import lone_loop
from training.damage.faults import Fault
from training.examples import Example
from training.pictures import premultiplied
from training.sampling import Sampler

PLAYED = [("a", frame) for frame in range(8)]


def labelled(slots, **fault):
    scene = lone_loop([None] * 8)
    fault = Fault(**{"operation": "", "span": "", "symptom": "picture", "unit": "a", "scene": scene} | fault)
    seen = {step: 3 for step in next(scene.takes(8)).steps if fault.breaks(*step)}
    return labels.labels_of(
        [at if at is None else PLAYED[at] for at in slots], True, PLAYED, [labels.Damage(fault, seen)]
    )


@pytest.mark.parametrize(
    ("slots", "broken"),
    [(range(8), [2, 4]), ([0, 1, 2, None, None, 5, 6, 7], []), ([0, 1, 2, None, 4, 5, 6, 7], [2, 3])],
    ids=["as it is", "both replaced", "one replaced"],
)
def test_bad_frames_break_their_steps_until_all_are_replaced(slots, broken):
    found = labelled(slots, codes=("glitch", "colour"), steps=frozenset({3, 5}), frames=frozenset({3, 4}))
    assert np.flatnonzero(found[:, labels.BROKEN]).tolist() == broken
    assert all(CODES[row.argmax()] == "glitch" for row in found[broken, labels.RIGHT_CODES])


@pytest.mark.parametrize(("missing", "added", "broken"), [(3, 3, 0), (5, 1, 1), (0, 3, 1)])
def test_room_for_more_frames_mends_only_a_skip_of_about_as_many(missing, added, broken):
    found = labelled([*range(8), *[None] * added], codes=("skip",), steps=frozenset({8}), missing=missing)
    assert found[-1, [labels.BROKEN, labels.BROKEN_WEIGHT]].tolist() == [broken, 1]


def test_one_seed_draws_the_same_examples_of_every_kind():
    art = [Artwork("cast", "walker", [list(map(premultiplied, stride()))])]
    first, again = (
        [e for n in range(scenes) for e in Sampler(art, 0).drawn(n).examples] for scenes in (6, 2)
    )
    assert {example.kind for example in first} == {"sound", "damaged", "mended"}
    assert all(np.array_equal(a.numbers, b.numbers) for a, b in zip(first, again, strict=False))
    assert not any(example.labels[:, labels.BROKEN].any() for example in first if example.kind == "sound")


@pytest.mark.parametrize(("kind", "cyclic"), [("short_loop", True), ("long_clip", False)])
def test_short_loops_and_long_clips_have_faults_and_no_joins(kind, cyclic):
    draw = getattr(Sampler([Artwork("cast", "walker", [list(map(premultiplied, stride()))])], 0), kind)
    examples = [example for number in range(2) for example in draw(number).examples]
    assert {(example.cyclic, example.is_join) for example in examples} == {(cyclic, False)}
    assert {(example.kind, example.labels[:, labels.BROKEN].any()) for example in examples} == {
        ("sound", False),
        ("damaged", True),
    }


@pytest.mark.parametrize("kind", ["fluid_hover", "pivot", "join", "shot"])
def test_a_fluid_hover_or_a_pivot_is_sound_at_its_joins_until_it_is_damaged(kind):
    draw = getattr(Sampler([Artwork("cast", "walker", [list(map(premultiplied, stride()))])], 0), kind)
    joins = [e for n in range(2) for e in draw(n).examples if e.is_join and e.kind != "mended"]
    assert {(example.kind, example.labels[:, labels.BROKEN].any()) for example in joins} == {
        ("sound", False),
        ("damaged", True),
    }


def test_a_disguise_keeps_the_setting_and_treats_a_kind_of_evidence_alike_all_through_a_run():
    torch = pytest.importorskip("torch")
    from training.disguise import Disguise, kinds_of_numbers

    kinds = kinds_of_numbers()
    assert len(kinds) == len(stored_weights()["mean"])
    torch.manual_seed(0)
    still = Example(np.zeros((6, len(kinds)), np.float16), None, True, False, None, "sound")
    runs = torch.tensor([0, 0, 0, 1, 1])
    seen = Disguise([still], lambda numbers: numbers)(torch.ones(len(runs), len(kinds)), runs).numpy()
    assert (seen[:, kinds == 0] == 1).all() and (seen == 0).any() and (seen[0] != seen[3]).any()
    assert all(np.ptp(seen[:3, kinds == kind]) == 0 for kind in set(kinds))
