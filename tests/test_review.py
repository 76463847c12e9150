"""The server of `review`."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import cv2
import numpy as np
import psutil
import pytest

from aval_continuity import check
from aval_continuity.results.approvals.standing import token
from aval_continuity.serving.server import listen
from tests.serving import ask, serving
from tests.support import PROGRAM, contents, orbit, ring_document, save

SEAM = "facing.walk.a.b:departure@7"


@pytest.fixture
def project(tmp_path):
    return save(tmp_path, ring_document(["a", "b", "c"]), orbit() * 3)


def approvals_of(project):
    return {
        s.id: {"action": "approve", "seam": s.id, "token": token(s)} for s in check(project).seams if s.cut
    }


def notes(project):
    return {seam.id: seam.approval.note for seam in check(project).seams if seam.status == "approved"}


def test_it_answers_only_its_own_page_and_offers_nothing_else(project):
    decision, before = approvals_of(project)[SEAM], contents(project.parent)
    with serving(project) as address:
        root, port = address.rsplit("/", 2)[0], urlsplit(address).port
        for path, body in ("", None), ("state", None), ("frame", None), ("approvals", decision):
            refused = [
                ask(f"{root}/{path}", body),
                ask(f"{address[:-2]}/{path}", body),
                ask(f"{root}/%C3%A9/{path}", body),
                ask(address + path, body, Host=f"other.example:{port}"),
                ask(address + path, body, Origin="http://other.example"),
                ask(address + path, body, Origin=f"http://127.0.0.1:{port + 1}"),
                ask(address + path, body, Origin="null"),
                ask(address + path, body, Sec_Fetch_Site="same-site", Sec_Fetch_Dest="image"),
            ]
            assert {status for status, _ in refused} == {403}
        assert ask(f"{address}approvals", decision, Origin=None)[0] == 403
        assert [ask(address + path)[0] for path in ("", "state", "motion.json", "../motion.json")] == [
            200,
            200,
            404,
            404,
        ]
        bad = [{"action": "erase"}, decision | {"note": "x" * 2001}, decision | {"seam": "../x"}]
        assert [ask(f"{address}approvals", body)[0] for body in bad] == [400, 400, 409]
        assert contents(project.parent) == before
        assert ask(f"{address}approvals", decision)[0] == 200
    assert [str(name) for name in contents(project.parent).keys() - before.keys()] == [
        "motion.approvals.json"
    ]


def test_tabs_and_the_command_line_at_once_lose_nothing(project, cli):
    decisions = approvals_of(project)
    own, last = decisions.pop(SEAM), decisions.popitem()[0]
    with serving(project) as address, ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda decision: ask(f"{address}approvals", decision)[0], decisions.values())
        assert (cli("approve", project, last).code, set(answers), len(notes(project))) == (0, {200}, 5)
        for change, note in (
            ({"note": "one"}, "one"),
            ({}, "one"),
            ({"action": "note", "note": "two"}, "one / two"),
            ({"action": "note", "note": "three", "noteSeen": "one / two"}, "three"),
        ):
            state = json.loads(ask(f"{address}approvals", own | change)[1])["standing"]
            assert (state["seams"][SEAM]["approval"]["note"], state["passes"]) == (note, True)
        late = [own | {"action": "withdraw"}, own | {"action": "note", "note": "late"}]
        assert [ask(f"{address}approvals", decision)[0] for decision in late] == [200, 409]
    assert (len(notes(project)), SEAM in notes(project)) == (5, False)


def test_it_serves_and_approves_only_the_pixels_that_were_checked(project):
    decisions, frame = approvals_of(project), "frame?revision=1&version=Source&unit=walk_b.body&frame="
    with serving(project) as address:
        picture = cv2.imdecode(np.frombuffer(ask(f"{address}{frame}3")[1], np.uint8), cv2.IMREAD_UNCHANGED)
        assert np.array_equal(picture[..., [2, 1, 0, 3]], orbit()[3])
        assert [ask(f"{address}{frame}{number}")[0] for number in (8, -1, "x")] == [409, 409, 400]
        save(project.parent, ring_document(["a", "b", "c"]), orbit() + orbit(colour=(231, 120, 40)) + orbit())
        assert ask(address + frame.replace("b.body", "a.body") + "0")[0] == 409
        status, state = ask(f"{address}approvals", decisions[SEAM])
        assert (status, b"changed since you saw it" in state, json.loads(state)["revision"] > 1) == (
            409,
            True,
            True,
        )
        assert ask(f"{address}approvals", decisions["facing.walk.a.c:departure@7"])[0] == 200
        for file, says in (project.with_name("motion.approvals.json"), "damaged"), (project, "motion.json"):
            kept = file.read_bytes()
            file.write_text("<<<<")
            status, state = ask(f"{address}approvals", decisions["facing.walk.c.a:departure@7"])
            assert (status, says in json.loads(state)["error"], file.read_text()) == (409, True, "<<<<")
            file.write_bytes(kept)
        assert ask(f"{address}approvals", decisions["facing.walk.c.a:departure@7"])[0] == 200


def test_a_port_in_use_is_an_error(project, cli):
    with listen(0) as taken:
        done = cli("review", project, "--port", taken.getsockname()[1])
    assert (done.code, "Give another --port" in done.err) == (2, True)


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
def test_the_command_listens_on_loopback_until_it_is_interrupted(project):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*PROGRAM, "review", project, "--no-open"], **pipes) as process:
        try:
            status, _ = ask(process.stdout.readline().strip())
            hosts = {connection.laddr.ip for connection in psutil.Process(process.pid).net_connections()}
        finally:
            process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert (status, hosts, process.returncode, "Traceback" in said) == (200, {"127.0.0.1"}, 130, False), said
