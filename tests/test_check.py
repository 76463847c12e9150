"""From pixels to statuses, through the Python API."""

import tracemalloc

import msgspec
import numpy as np
import pytest

import aval_kernels
from aval_continuity import check
from aval_continuity.measure import run, store
from aval_continuity.report.json_format import to_json
from tests import reference
from tests.support import FIXTURE, body, document, edge, hard_cut, orbit, ring_document, save
from tests.test_rings import many_rings


def codes(seam):
    return [finding.code for finding in seam.findings]


def test_a_sound_loop_passes_with_the_formulas_figures(tmp_path):
    frames = orbit(12)
    (seam,) = check(save(tmp_path, document(["a"], 12), frames)).seams
    assert (seam.status, seam.aval.status, seam.findings) == ("pass", "pass", ())
    assert msgspec.to_builtins(seam.aval.metrics) == pytest.approx(reference.metrics(frames[-5:], frames[:5]))


def test_half_a_cycle_jumps(tmp_path):
    (seam,) = check(save(tmp_path, document(["a"], 12), orbit(24)[:12])).seams
    assert (seam.status, seam.aval.status, codes(seam)[-1]) == ("review", "review", "jump")


def test_a_repeated_endpoint_stalls(tmp_path):
    (seam,) = check(save(tmp_path, document(["a"], 9), [*orbit(), orbit()[0]])).seams
    assert (seam.aval.metrics.repeated_endpoint_pause, codes(seam)) == (True, ["stall"])


def test_colour_under_alpha_0_counts_for_identity_but_not_for_the_fingerprint(tmp_path):
    frames = [*orbit(), orbit()[0]]
    (clean,) = check(save(tmp_path, document(["a"], 9), frames)).seams
    frames[-1][1, 1, :3] = 77
    (dirty,) = check(save(tmp_path, document(["a"], 9), frames)).seams
    assert (dirty.aval.metrics.identical_boundary, dirty.aval.metrics.boundary_rms) == (False, 0)
    assert dirty.fingerprint == clean.fingerprint


@pytest.mark.parametrize("length", [1, 2, 8])
def test_stillness_is_no_fault(tmp_path, length):
    report = check(save(tmp_path, ring_document(length=length), [orbit()[0]] * 8 * length))
    assert (report.summary.passed, report.summary.cut_review) == (8, 16)


def test_an_ordinary_edge_can_pass_but_a_cut_cannot(tmp_path):
    doc = {**document(["a", "b"]), "edges": [edge("a", "b"), hard_cut("b", "a")]}
    ordinary, cut = check(save(tmp_path, doc, orbit() * 2)).seams[2:]
    assert (ordinary.status, ordinary.cut) == ("pass", False)
    assert (cut.status, cut.cut, cut.aval.status, cut.aval.metrics) == ("cut-review", True, "cut", None)
    assert (cut.from_.frame, cut.from_.direction) == (None, "runtime")
    assert (cut.hard_cut.best.frame, cut.hard_cut.worst.frame) == (8, 12)


def test_a_hard_cut_jumps_when_even_its_best_frame_fails(tmp_path):
    doc = {**document(["a", "b"], 24), "edges": [hard_cut("a", "b")]}
    cut = check(save(tmp_path, doc, orbit(24) + orbit(24, colour=(0, 255, 255)))).seams[-1]
    assert (cut.status, codes(cut)[-1]) == ("review", "jump")


def test_a_forty_state_character_checks(tmp_path):
    report = check(save(tmp_path, many_rings(5, 8), orbit() * 40))
    assert [len(ring.steps) for ring in report.rings] == [16] * 5
    assert (report.summary.passed, report.summary.cut_review) == (40, 80)


def test_the_report_does_not_depend_on_threads_or_on_spilling(monkeypatch):
    reports = {to_json(check(FIXTURE, jobs=jobs)) for jobs in (1, 2, 7)}
    monkeypatch.setattr(run, "FRAME_BUDGET", 100_000)
    monkeypatch.setattr(run, "SKETCH_BUDGET", 100_000)
    assert reports == {to_json(check(FIXTURE))}


def test_each_pair_is_computed_once(tmp_path, monkeypatch):
    calls, real = [], aval_kernels.difference
    monkeypatch.setattr(aval_kernels, "difference", lambda *a, **k: calls.append(1) or real(*a, **k))
    check(save(tmp_path, ring_document(), orbit() * 8))
    assert len(calls) == 8 * 8 + 16


def test_memory_stays_in_budget_when_every_frame_is_a_portal(tmp_path, monkeypatch):
    size, length = (768, 768), 60
    doc = {**document(["a", "b"], length, size), "edges": [edge("a", "b")]}
    doc["units"][0] = body("a.body", 0, length, list(range(length)))
    stripes = np.full((*size, 4), 255, np.uint8)
    stripes[:, 1::2, :3] = 0
    path = save(tmp_path, doc, [stripes] * 2 * length)
    monkeypatch.setattr(run, "FRAME_BUDGET", 2 << 20)
    monkeypatch.setattr(run, "SKETCH_BUDGET", 2 << 20)
    tracemalloc.start()
    check(path, jobs=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < length * stripes.nbytes * 0.75


def test_a_hard_cuts_target_is_read_first_when_too_many_frames_would_wait_for_it(tmp_path, monkeypatch):
    doc = {**document(["a", "b"], 40), "edges": [hard_cut("a", "b")]}
    path = save(tmp_path, doc, orbit(40) + orbit(40, phase=0.3))
    expected, held, put = check(path), [], store.ArrayStore.put

    def counting(self, key, array):
        put(self, key, array)
        held.append(self.held // array.nbytes if array.dtype == np.uint32 else 0)

    monkeypatch.setattr(store.ArrayStore, "put", counting)
    check(path, jobs=1)
    assert max(held) >= 35
    held.clear()
    monkeypatch.setattr(run, "MOST_WAITING", 0)
    assert check(path, jobs=1) == expected
    assert max(held) < 25
