import json
import shutil
import subprocess
import sys

import cv2
import pytest
from msgspec import structs

from aval_continuity import check, load_project
from aval_continuity.results import Finding
from aval_continuity.results.approvals.standing import apply_approvals, token
from aval_continuity.results.approvals.storage import Approval, load_approvals
from tests.support import HARD_CUT, ROOT, document, orbit, read_png, ring_document, save, write_png

STEP = "facing.walk.n.ne"
SEAM = f"{STEP}:departure@11"


@pytest.fixture
def ring(tmp_path):
    return save(tmp_path / "art", ring_document(length=12), orbit(12) * 8).parent


def statuses(folder):
    return {seam.id: seam.status for seam in check(folder).seams}


def stored(folder):
    return json.loads((folder / "motion.approvals.json").read_text())["seams"]


def mark(folder, number):
    frame = read_png(path := folder / "frames" / f"f{number:04d}.png")
    frame[15:17, 15:17] = (20, 20, 250, 255)
    write_png(path, frame)


@pytest.mark.parametrize(
    ("name", "count"), [(SEAM, 1), (STEP, 1), ("facing.walk: n->ne", 1), ("facing.walk", 16)]
)
def test_seams_steps_and_rings(cli, ring, name, count):
    assert cli("approve", ring, name, "--note", "fine").code == 0
    report = check(ring)
    assert (report.summary.approved, report.rings[0].steps[0].status) == (count, "approved")
    assert (stored(ring)[SEAM]["note"], list(stored(ring))) == ("fine", sorted(stored(ring)))
    assert sorted(path.name for path in ring.iterdir()) == ["frames", "motion.approvals.json", "motion.json"]


def test_the_gate_fails_only_on_what_nobody_has_seen(cli, ring):
    def gate():
        return cli("check", ring, "--fail-on", "cut-review")

    assert (gate().code, cli("approve", ring, "--all").code, gate().code) == (1, 0, 0)
    mark(ring, 11)
    assert (gate().code, f"{SEAM} has lapsed: a detail has changed" in gate().out) == (1, True)
    assert sum(seam.approval.lapsed for seam in check(ring).seams if seam.approval) == 2


def test_an_approval_survives_what_changes_no_pixel_near_it(cli, ring, tmp_path):
    cli("approve", ring, SEAM)
    moved = shutil.move(ring, tmp_path / "elsewhere")
    frame = read_png(path := moved / "frames" / "f0011.png")
    frame[frame[..., 3] == 0] = (255, 255, 255, 0)
    cv2.imwrite(str(path), frame[..., [2, 1, 0, 3]].astype("uint16") * 257)
    mark(moved, 5)
    assert statuses(moved)[SEAM] == "approved"


def test_a_hard_cut_is_tied_to_the_whole_source_body(cli, tmp_path):
    path = save(tmp_path, ring_document(length=12, turn={"mode": "cut", "start": HARD_CUT}), orbit(12) * 8)
    cli("approve", path, STEP)
    mark(tmp_path, 5)
    (seam,) = (seam for seam in check(path).seams if seam.id == f"{STEP}:cut")
    assert seam.approval.lapsed


def test_a_new_finding_makes_it_lapse(cli, ring):
    cli("approve", ring, SEAM)
    save(ring, ring_document(length=12), [*orbit(12), *orbit(12, colour=(20, 60, 200)), *orbit(12) * 6])
    cli("approve", ring, SEAM)
    data = json.loads((file := ring / "motion.approvals.json").read_text())
    assert "colour" in data["seams"][SEAM]["findings"] and statuses(ring)[SEAM] == "approved"
    data["seams"][SEAM]["findings"].remove("colour")
    file.write_text(json.dumps(data))
    assert (statuses(ring)[SEAM], "a new finding, colour" in check(ring).notes[0]) == ("review", True)


def test_revoke_and_prune(cli, ring):
    cli("approve", ring, "--all")
    assert (cli("approve", ring, "--revoke", STEP).code, SEAM in stored(ring)) == (0, False)
    save(ring, ring_document(length=12, cyclic=False))
    assert "2 approved seams no longer in the project" in check(ring).notes[0]
    assert (cli("approve", ring, "--prune").code, len(stored(ring))) == (0, 13)


def test_an_unknown_name_approves_nothing(cli, ring):
    done = cli("approve", ring, STEP, "facing.wlak")
    assert (done.code, "did you mean 'facing.walk'" in done.err, check(ring).summary.approved) == (2, True, 0)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"approvalsVersion": 5, "seams": []}', "newer release"),
        ("<<<<<<< HEAD", "damaged"),
        ('{"approvalsVersion": 1, "seams": {}, "extra": 1}', "damaged"),
        ('{"approvalsVersion": 1, "seams": {}, "seams": {}}', "damaged"),
        ("", "damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_an_error_and_is_kept(cli, ring, content, words):
    (file := ring / "motion.approvals.json").write_text(content)
    for command in (["check"], ["approve", "--all"], ["approve", "--prune"]):
        done = cli(*command, ring)
        assert (done.code, words in done.err, file.read_text()) == (2, True, content)


def test_no_report_replaces_the_approvals(cli, ring):
    assert cli("check", ring, "-o", ring / "motion.approvals.json").code == 2


def test_writers_at_once_lose_nothing(ring):
    program = (
        "import sys; from aval_continuity import load_project\n"
        "from aval_continuity.results.approvals.storage import *\n"
        "project = load_project(sys.argv[1])\n"
        "for n in range(25):\n"
        "    with editing(project) as approvals: approvals[f'{sys.argv[2]}{n}'] = Approval('0' * 32, ())"
    )
    writers = [subprocess.Popen([sys.executable, "-c", program, ring, name]) for name in "abcd"]
    assert ([writer.wait() for writer in writers], len(stored(ring))) == ([0] * 4, 100)


def test_format_1_still_opens_and_its_fingerprints_still_match(ring):
    """Users keep these files. If this fails, add a migration; never write the stored file again."""
    content = (ROOT / "tests" / "stored" / "approvals-1.json").read_bytes()
    (ring / "motion.approvals.json").write_bytes(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"))
    assert check(ring).summary.approved == 16


@pytest.mark.parametrize(("version", "extra"), [(1, {}), (2, {}), (2, {"anyCause": True}), (3, {}), (4, {})])
def test_one_rule_for_every_format(tmp_path, version, extra):
    save(tmp_path, ring_document(length=12), [*orbit(12), *orbit(12, colour=(20, 60, 200)), *orbit(12) * 6])
    project, report = load_project(tmp_path), check(tmp_path)
    seam = next(seam for seam in report.seams if seam.id == SEAM)
    assert [finding.code for finding in seam.causes] == ["colour"]

    def status(*accepted):
        seams = {SEAM: {"fingerprint": seam.fingerprint, "findings": accepted, **extra}}
        content = json.dumps({"approvalsVersion": version, "seams": seams})
        (tmp_path / "motion.approvals.json").write_text(content)
        return (
            apply_approvals(project, report, load_approvals(project)).seams[report.seams.index(seam)].status
        )

    assert [status("colour"), status("pop"), status("jump", "skip")] == ["approved"] * 3
    assert [status(), status("jump")] == ["review"] * 2


def test_a_second_cause_is_no_change_of_code(ring):
    report = check(ring)
    seam = next(seam for seam in report.seams if seam.id == SEAM)
    seam = structs.replace(seam, status="review", findings=(Finding("skip", "", ""), Finding("pop", "", "")))
    approvals = {SEAM: Approval(seam.fingerprint, ("skip",))}
    others = [other for other in report.seams if other.id != SEAM]
    judged = apply_approvals(load_project(ring), structs.replace(report, seams=(seam, *others)), approvals)
    assert judged.seams[0].approval.reason == "it has a new finding, pop"


@pytest.mark.parametrize(("version", "code"), [(2, "skip"), (3, "stall")])
def test_an_earlier_format_still_opens_and_survives_being_saved_again(tmp_path, cli, version, code):
    save(tmp_path, document(["a", "b", "c"]), [*orbit(7), orbit(7)[0]] * 3)
    shutil.copy(ROOT / f"tests/stored/approvals-{version}.json", file := tmp_path / "motion.approvals.json")
    assert check(tmp_path).summary.approved == 2
    assert (cli("approve", tmp_path, "c.body:loop").code, check(tmp_path).summary.approved) == (0, 3)
    assert json.loads(file.read_text())["approvalsVersion"] == 4
    assert (stored(tmp_path)["a.body:loop"]["findings"], stored(tmp_path)["a.body:loop"]["note"]) == (
        [code],
        "fine",
    )


def test_an_approved_step_that_a_trim_renumbers_is_pointed_out(tmp_path, cli):
    frames = orbit(12) * 3
    frames[20] = frames[20] * 0
    save(tmp_path, document(["a"], 36), frames)
    assert cli("approve", tmp_path, "--all").code == 0
    (note,) = check(save(tmp_path, document(["a"], 24), frames[12:])).notes
    assert note.startswith("a.body:inside@8 looks as a.body:inside@20 did")


def test_a_ticked_seam_that_has_gone_does_not_stop_the_others(cli, ring):
    seam = next(seam for seam in check(ring).seams if seam.id == SEAM)
    done = cli("approve", ring, f"{STEP}:departure@3=0123456789", f"{SEAM}={token(seam)}")
    assert (done.code, list(stored(ring))) == (2, [SEAM])
