"""From pixels to statuses, through the Python API."""

import gc
import tempfile
import tracemalloc

import msgspec
import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

from aval_continuity import OutputError, check
from aval_continuity.features.frame_features import FrameFeatures
from aval_continuity.measure import run
from aval_continuity.measure.plan import plan_for
from aval_continuity.media import Frame
from aval_continuity.project import list_seams
from aval_continuity.report.json_format import to_json
from tests import reference
from tests.drawings import cycle, pendulum, replaced, save_loop
from tests.support import FIXTURE, body, document, edge, hard_cut, orbit, parse, ring_document, save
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


def test_a_hard_cut_on_completion_is_judged_from_the_last_frame(tmp_path):
    doc = {**document(["a", "b"], 24), "edges": [hard_cut("a", "b", trigger={"type": "completion"})]}
    doc["units"][0] = body("a.body", 0, 12, playback="finite")
    cut = check(save(tmp_path, doc, orbit(24) * 2)).seams[-1]
    assert (cut.hard_cut.best.frame, cut.status) == (11, "review")
    assert "from frame 11 of a.body" in cut.findings[0].message
    assert "portal" not in cut.findings[0].fix


def test_a_forty_state_character_checks(tmp_path):
    report = check(save(tmp_path, many_rings(5, 8), orbit() * 40))
    assert [len(ring.steps) for ring in report.rings] == [16] * 5
    assert (report.summary.passed, report.summary.cut_review) == (40, 80)


def test_the_report_does_not_depend_on_threads_or_on_spilling(monkeypatch):
    reports = {to_json(check(FIXTURE, jobs=jobs)) for jobs in (1, 2, 7)}
    monkeypatch.setattr(run, "FRAME_BUDGET", 100_000)
    monkeypatch.setattr(run, "SKETCH_BUDGET", 100_000)
    assert reports == {to_json(check(FIXTURE))}


def test_a_pair_of_frames_that_several_seams_share_is_planned_once():
    assert len(plan_for(list_seams(parse(ring_document()))).pairs) == 8 * 8 + 16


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
    expected = check(path)
    monkeypatch.setattr(run, "FRAME_BUDGET", 28 * Frame.from_rgba(orbit(40)[3]).pixels.nbytes)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "no room"))
    with pytest.raises(OutputError, match="temporary file"):
        check(path, jobs=1)
    monkeypatch.setattr(run, "MOST_WAITING", 0)
    assert check(path, jobs=1) == expected


def test_a_check_leaves_no_frames_for_the_garbage_collector(tmp_path):
    """The command line collects rarely, so frames in a cycle would pile up with each loop."""
    path = save_loop(tmp_path, replaced(cycle(pendulum, 24), [9], np.zeros_like))
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        assert check(path).problems
        gc.collect()
        assert not [each for each in gc.garbage if isinstance(each, FrameFeatures)]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()


def test_a_check_keeps_blas_to_one_thread_and_then_gives_the_rest_back(monkeypatch):
    blas = ThreadpoolController().select(user_api="blas")  # those that are loaded now: numba may load more

    def threads():
        return {each["num_threads"] for each in blas.info()}

    def look(done, _):
        if done == 1:
            check(FIXTURE)  # one that ends sooner must not lift the limit
        during.update(threads())

    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    during = set()
    with blas.limit(limits=2):
        before = threads()
        check(FIXTURE, progress=look)
        assert during <= {1} and threads() == before
