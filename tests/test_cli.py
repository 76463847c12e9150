"""`check` and `inspect` as a script sees them."""

import json
import pickle
import subprocess
import sys

import jsonschema
import pytest

from aval_continuity import check
from aval_continuity.report.json_format import report_schema
from tests.support import FIXTURE, ROOT, document, edge, orbit, ring_document, save, write_png


@pytest.fixture
def sound_ring(tmp_path):
    return save(tmp_path, ring_document(), orbit() * 8)


def test_the_terminal_report_leads_with_the_count_and_lists_cuts_apart(cli):
    done = cli("check", FIXTURE)
    flagged, cuts = done.out.split("Cut steps")
    assert (done.code, done.err) == (0, "")
    assert flagged.startswith("1 problem at 2 of 16 steps; 13 cuts to look at\n")
    assert "facing.walk: nw->n — review" in flagged
    assert "facing.walk: n->ne — cut-review" in cuts
    assert "\x1b" not in done.out


def test_cuts_that_need_a_look_come_before_those_approved(cli, sound_ring):
    assert cli("approve", sound_ring, "--all").code == 0
    last = cli("check", sound_ring).out.split("Cut steps")[1].splitlines()[16].split(" — ")[0].strip()
    assert cli("approve", sound_ring, last, "--revoke").code == 0
    listed = cli("check", sound_ring).out.split("Cut steps")[1].splitlines()
    assert listed[1] == f"  {last} — cut-review"


def test_cuts_are_not_called_all_approved_while_one_has_a_problem(cli, sound_ring, tmp_path):
    write_png(tmp_path / "frames" / "f0007.png", orbit(colour=(0, 90, 200))[7])
    report = check(sound_ring)
    cli("approve", sound_ring, *(seam.id for seam in report.seams if seam.status == "cut-review"))
    assert "Cut steps: the others are approved" in cli("check", sound_ring).out
    cli("approve", sound_ring, "--all")
    assert "Cut steps: all approved" in cli("check", sound_ring).out


def test_the_json_report_follows_the_published_schema(cli):
    published = json.loads((ROOT / "docs" / "report.schema.json").read_text())
    assert published == json.loads(json.dumps(report_schema()))
    output = cli("check", FIXTURE, "--format", "json").out
    jsonschema.validate(json.loads(output), published)
    assert str(ROOT) not in output


def test_the_help_cuts_no_summary_short(cli):
    assert not [line for line in cli("--help").out.splitlines()[1:] if line.endswith("...")]


def test_approve_takes_the_current_folder_as_its_advice_does(cli, sound_ring, monkeypatch):
    monkeypatch.chdir(sound_ring.parent)
    assert cli("approve", "--all").out.startswith("Approved 16 seams")
    assert cli("approve", "--prune").out == "Pruned 0 approvals\n"


def test_exit_codes(cli, sound_ring):
    gates = [[], ["--fail-on", "review"], ["--fail-on", "cut-review"], ["--fail-on", "pass"]]
    assert [cli("check", sound_ring, *gate).code for gate in gates] == [0, 0, 1, 2]
    assert cli("check", FIXTURE, "--fail-on", "review").code == 1


def test_bad_media_exits_2_and_names_the_file(cli, sound_ring, tmp_path):
    output = tmp_path / "out" / "Report.JSON"
    assert cli("check", sound_ring, "-o", output).code == 0
    (tmp_path / "frames" / "f0060.png").write_bytes(b"junk")
    done = cli("check", sound_ring, "-o", output)
    assert (done.code, done.out, "f0060.png" in done.err) == (2, "", True)
    assert list(output.parent.iterdir()) == []


def test_an_eof_error_is_not_taken_for_an_interruption(cli, monkeypatch):
    monkeypatch.setattr("aval_continuity.cli.check.load_playable", lambda *_: pickle.loads(b""))
    with pytest.raises(EOFError):
        cli("check")


def test_a_report_never_replaces_the_project(cli, sound_ring, tmp_path):
    before = sound_ring.read_bytes()
    (tmp_path / "link.json").symlink_to(sound_ring)
    (tmp_path / "other.json").write_bytes(before)
    for output in (sound_ring, tmp_path / "other.json", tmp_path / "link.json", tmp_path / "report.txt"):
        assert cli("check", sound_ring, "-o", output).code == 2
    assert sound_ring.read_bytes() == before


def test_control_characters_in_a_message_stay_text(cli, tmp_path):
    done = cli("check", save(tmp_path / "\x1b[2J", {**document(["a"]), "\x1b[31m": 1}))
    assert (done.code, "\x1b" in done.err, "x1b[2J" in done.err) == (2, False, True)


def test_inspect_needs_no_media(cli, tmp_path):
    path = save(tmp_path, {**ring_document(), "edges": [edge("walk_nw", "walk_n")]})
    data = json.loads(cli("inspect", path, "--format", "json").out)
    ring = data["rings"][0]
    assert (ring["length"], ring["cyclic"], ring["derivedSteps"]) == (8, True, 15)
    assert ring["shadowed"] == ["walk_nw.walk_n"]
    assert [entry["derived"] for entry in data["edges"]] == [False] + [True] * 15
    assert {"name": "ring steps", "used": 16, "limit": 128} in data["limits"]
    assert "nw->n is shadowed" in cli("inspect", path).out


def test_inspect_with_check_gives_each_status(cli, sound_ring):
    assert cli("inspect", sound_ring, "--check").out.count("cut-review") == 16


@pytest.mark.parametrize(
    "arguments", [["--help"], ["inspect", str(FIXTURE)], ["plan", str(FIXTURE), "walk_n", "walk_s"]]
)
def test_light_commands_load_no_heavy_library(arguments):
    program = (
        f"import sys; from aval_continuity.cli.main import main; assert main({arguments!r}) == 0\n"
        "assert not {'numba', 'av', 'cv2', 'colour', 'numpy'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0
