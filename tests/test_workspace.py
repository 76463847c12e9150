"""`check --watch` keeps what has not changed, and says just what a fresh check would."""

import threading
from contextlib import closing

import av
import numpy as np
import pytest

from aval_continuity import MediaError, check, load_project
from aval_continuity.operations.check import examine
from aval_continuity.operations.workspace import Workspace
from aval_continuity.verdict.steps import window
from tests.support import body, document, edge, orbit, ring_document, save, use_video, write_png, write_video


@pytest.fixture
def workspace():
    with closing(Workspace()) as workspace:
        yield workspace


@pytest.fixture
def again(workspace):
    """Checks a project in one workspace, and returns how many frames its progress says that it took up."""

    def run(path):
        told = [0]
        found = examine(
            load_project(path),
            pictures=True,
            workspace=workspace,
            progress=lambda _, total: told.append(total),
        )
        assert found == examine(load_project(path), pictures=True)
        return max(told)

    return run


def three_states(portals):
    doc = {**document(["a", "b", "c"], 16), "edges": [edge("a", "b"), edge("b", "c")]}
    doc["units"][0] = body("a.body", 0, 16, portals)
    return doc


def test_only_a_changed_frame_and_its_neighbours_are_read_again(tmp_path, again):
    path = save(tmp_path, three_states([15]), orbit(16) * 3)
    assert again(path) == 48
    assert again(path) == 0
    write_png(tmp_path / "frames" / "f0040.png", orbit(16, colour=(231, 120, 40))[8])
    assert again(path) == 1
    write_png(tmp_path / "frames" / "f0047.png", np.zeros_like(orbit(16)[0]))
    assert again(path) == 3
    assert check(path).summary.review
    save(tmp_path, three_states([15]), orbit(16) * 3)
    again(path)


def test_an_edit_that_touches_no_step_needs_no_scorer(tmp_path, workspace, again, monkeypatch):
    again(save(tmp_path, three_states([7, 15]), orbit(16) * 3))
    project = load_project(save(tmp_path, three_states([15])))
    expected = examine(project, pictures=True)
    monkeypatch.delattr(window, "score")
    assert examine(project, pictures=True, workspace=workspace) == expected


def test_a_moved_portal_needs_no_second_decode(tmp_path, workspace, again, monkeypatch):
    def project(portals):
        return save(tmp_path, use_video(three_states(portals), "clip.mp4"))

    write_video(tmp_path / "clip.mp4", orbit(16) * 3, "libx264", "yuv420p", options={"qp": "0"})
    assert again(project([7])) == 48
    for portals in [15], [7, 15]:
        with monkeypatch.context() as without_a_decoder:
            without_a_decoder.delattr(av, "open")
            found = examine(load_project(project(portals)), pictures=True, workspace=workspace)
        assert found == examine(load_project(project(portals)), pictures=True)
    write_video(tmp_path / "clip.mp4", orbit(16, phase=0.5) * 3, "libx264", "yuv420p")
    assert again(project([7, 15])) == 48


def test_a_fix_follows_the_project_though_the_frames_stay(tmp_path, again):
    doc = three_states([15])
    doc["units"][2] = body("c.body", 32, 17, [16])
    doc["sources"][0]["frameCount"] = 49
    again(save(tmp_path, doc, orbit(16) * 3 + orbit(16)[:1]))
    doc["units"][2] = body("c.body", 32, 17, [4, 16])
    again(save(tmp_path, doc))
    write_png(tmp_path / "frames" / "f0020.png", np.zeros_like(orbit(16)[0]))
    again(tmp_path / "motion.json")
    (tmp_path / "frames").rename(tmp_path / "moved")
    doc["sources"][0]["directory"] = "moved"
    again(save(tmp_path, doc))
    doc["units"][2] = body("c.body", 32, 16)
    again(save(tmp_path, doc))


def test_another_project_and_a_missing_file_are_noticed(tmp_path, again):
    again(save(tmp_path, ring_document(), orbit() * 8))
    again(save(tmp_path, ring_document(size=(48, 48)), orbit(size=(48, 48)) * 8))
    path = save(tmp_path, document(["a"], spare=2), orbit() + orbit()[:2])
    again(path)
    (tmp_path / "frames" / "f0009.png").unlink()
    with pytest.raises(MediaError, match="not found"):
        again(path)
    write_png(tmp_path / "frames" / "f0009.png", orbit()[0])
    again(path)


def test_a_failed_decode_stops_the_thread_that_waits_to_judge(tmp_path):
    path, before = save(tmp_path, three_states([15]), orbit(16) * 3), set(threading.enumerate())
    damaged = tmp_path / "frames" / "f0040.png"
    damaged.write_bytes(damaged.read_bytes()[:60])
    with pytest.raises(MediaError, match="damaged"):
        check(path, jobs=2)
    assert set(threading.enumerate()) <= before
