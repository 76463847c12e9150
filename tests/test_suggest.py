import json
import shutil

import numpy as np

from aval_continuity import check, load_project
from aval_continuity.operations.suggest import suggest
from tests.characters import causes, ring_clips, save_ring
from tests.retouching import transform
from tests.support import CORPUS, FIXTURE, needs_corpus, portal


def test_the_fixture_is_mended_by_one_changed_value(tmp_path, cli):
    folder = shutil.copytree(FIXTURE, tmp_path / "art")
    done = cli("suggest", folder, "-o", folder / "fixed.json")
    assert (done.code, "portalFrames [8] -> [11]" in done.out) == (0, True)
    assert (folder / "fixed.json").read_text() == (folder / "motion.json").read_text().replace("[8]", "[11]")
    assert check(folder / "fixed.json").summary.review == 0


def test_a_sound_project_stays_as_it_is_and_has_every_frame_ranked(tmp_path):
    path = save_ring(tmp_path, ring_clips())
    found, project = suggest(path)
    assert ({len(port.ranking) for port in found.ports}, project.content) == ({12}, path.read_bytes())


def test_a_copy_goes_beside_or_above_the_project_and_never_over_it(tmp_path, cli):
    folder = shutil.copytree(FIXTURE, tmp_path / "art")
    outputs = [folder / "motion.json", folder / "frames" / "a.json", tmp_path / "other" / "a.json"]
    assert [cli("suggest", folder, "-o", output).code for output in outputs] == [2, 2, 2]
    assert cli("suggest", folder, "-o", tmp_path / "above.json").code == 0
    assert check(tmp_path / "above.json").summary.review == 0


def test_loops_that_repeat_frames_get_a_shorter_range_and_their_portals_follow(tmp_path):
    clips = ring_clips()
    clips[1], clips[4] = np.concatenate([clips[1], clips[1][:1]]), np.concatenate([clips[4], clips[4][:2]])
    found, corrected = suggest(save_ring(tmp_path, clips))
    assert [(change.unit, change.suggested) for change in found.ranges] == [
        ("walk_ne.body", (12, 24)),
        ("walk_s.body", (49, 61)),
    ]
    assert {port.suggested for port in found.ports} == {(11,)}
    assert causes(check(corrected)) == {}


def test_dropping_a_portal_raises_the_wait(tmp_path, cli):
    turn = {"mode": "cut", "start": portal(8)}
    path = save_ring(tmp_path, ring_clips(), {index: [8, 11] for index in range(8)}, turn=turn)
    data = json.loads(cli("suggest", path, "--format", "json", "-o", tmp_path / "fixed.json").out)
    port = data["ports"][0]
    assert (port["suggested"], port["maxWaitFrames"], port["ranking"][0]["frame"]) == ([11], 11, 11)
    assert {edge.start.max_wait_frames for edge in load_project(tmp_path / "fixed.json").edges} == {11}


def test_it_says_when_no_range_or_portal_will_help(tmp_path, cli):
    clips = ring_clips()
    clips[3] = transform(clips[3], 1.2, (48, 48))
    text = cli("suggest", save_ring(tmp_path, clips)).out
    assert all(words in text for words in ("Nothing to change", "No range or portal", "scale: walk_se.body"))


@needs_corpus
def test_the_orbs_wrong_portals_are_dropped():
    found, corrected = suggest(CORPUS / "kinetic-orb" / "wrong-portals.json")
    assert (found.ports[0].suggested, found.ports[0].max_wait_frames) == (tuple(range(2, 24, 3)), 2)
    assert check(corrected).summary.review == 0


def test_the_copy_keeps_what_was_approved(tmp_path, cli):
    folder = shutil.copytree(FIXTURE, tmp_path / "art")
    assert cli("approve", folder, "--all").code == 0
    approved = check(folder).summary.approved
    assert cli("suggest", folder, "-o", folder / "copy.json").code == 0
    assert check(folder / "copy.json").summary.approved == approved > 0
