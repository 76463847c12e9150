"""Reading the file, and AVAL's own keys."""

import codecs
import json

import pytest

from aval_continuity import ProjectError, load_project
from aval_continuity.project import list_seams
from aval_continuity.project.spans import with_values
from tests.support import body, document, edge, hard_cut, parse, portal, ring_document, save, use_video


def issues(doc):
    with pytest.raises(ProjectError) as caught:
        parse(doc)
    return {issue.path: issue.message for issue in caught.value.issues}


def test_all_problems_are_reported_together_and_none_twice():
    doc = ring_document(maxChainedSteps=0)
    doc["canvas"]["width"] = "32"
    doc["units"][1]["playbak"] = doc["units"][1].pop("playback")
    doc["states"][2]["bodyUnit"] = "walk_e.bdoy"
    found = issues(doc)
    assert list(found) == [
        "$.canvas.width",
        "$.units[1].playbak",
        "$.states[2].bodyUnit",
        "$.rings[0].maxChainedSteps",
    ]
    assert "did you mean 'playback'?" in found["$.units[1].playbak"]
    assert "did you mean 'walk_e.body'?" in found["$.states[2].bodyUnit"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b'{\n "a": 1\n]', "line 3, column 1"),
        (b"[]", "a JSON object"),
        (b"", "line 1"),
        (b'{"a": "\xe9"}', "UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"edges": [], "edges": []}', "written twice"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b" " * (4 * 1024 * 1024 + 1), "4 MB"),
    ],
    ids=range(8),
)
def test_a_file_that_is_not_a_project_names_the_cause(tmp_path, content, expected):
    (tmp_path / "motion.json").write_bytes(content)
    with pytest.raises(ProjectError, match=expected):
        load_project(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_bom_and_crlf_change_nothing(tmp_path, encoding):
    path = save(tmp_path, ring_document())
    clean = load_project(path)
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert load_project(path).edges == clean.edges


def test_a_name_in_another_case_is_pointed_out(tmp_path):
    (tmp_path / "Motion.JSON").write_text(json.dumps(ring_document()))
    if (tmp_path / "motion.json").exists():
        pytest.skip("this file system ignores case")
    with pytest.raises(ProjectError, match=r"Motion\.JSON"):
        load_project(tmp_path)


def test_versions():
    assert parse({**document(["a"]), "projectVersion": "0.3", "profile": "x", "renditions": []}).states
    assert parse({**ring_document(), "projectVersion": "0.4"}).rings
    assert "has no rings" in issues({**ring_document(), "projectVersion": "0.3"})["$.projectVersion"]
    assert "$.projectVersion" in issues({**ring_document(), "projectVersion": "2.0"})


@pytest.mark.parametrize(
    "path", ["../a.mov", "/a.mov", "C:\\a.mov", "x\\..\\..\\a.mov", "https://host/a.mov", "a\0.mov", "a.avi"]
)
def test_media_paths_stay_in_the_folder(path):
    assert "$.sources[0].path" in issues(use_video(document(["a"]), path))


def finite(doc, portals):
    doc["units"][0] = body("a.body", 0, 8, portals, "finite")


FINISH = {"type": "finish", "targetPort": "default", "maxWaitFrames": 6}


@pytest.mark.parametrize(
    ("change", "path", "expected"),
    [
        (lambda d: d["edges"].append(edge("a", "a")), "$.edges[1].to", "different states"),
        (lambda d: d["edges"].append(edge("a", "b", id="again")), "$.edges[1]", "both go from"),
        (lambda d: d["edges"][0].update(start=FINISH), "$.edges[0].start.type", "loops"),
        (
            lambda d: (finite(d, [7]), d["edges"][0].update(start=FINISH)),
            "$.edges[0].start.maxWaitFrames",
            "7",
        ),
        (lambda d: d["edges"][0].update(start=portal(6)), "$.edges[0].start.maxWaitFrames", "at least 7"),
        (lambda d: finite(d, [3]), "$.edges[0].start.sourcePort", "last frame"),
        (lambda d: finite(d, [8]), "$.units[0].ports[0].portalFrames[0]", "0 to 7"),
        (lambda d: d["edges"][0].update(continuity="cut"), "$.edges[0].continuity", "hard cut"),
        (lambda d: d["edges"][0].update(hard_cut("a", "b"), targetRunwayFrames=None), "$.edges[0]", "needs"),
        (lambda d: d["units"][0].update(range=[3, 3]), "$.units[0].range", "no frames"),
        (lambda d: d["units"][1].update(range=[8, 17]), "$.units[1].range", "has 16 frames"),
        (lambda d: d["units"][1].update(range=[8, 10**6 + 1]), "$.units[1].range[1]", "limit of 1000000"),
        (lambda d: d["canvas"].update(width=8193), "$.canvas.width", "limit of 8192"),
        (lambda d: d["canvas"].update(width=True), "$.canvas.width", "whole number"),
        (lambda d: d["states"][1].update(initialUnit="a.body"), "$.states[1].initialUnit", "initial state"),
        (lambda d: d["states"].append(d["states"][0]), "$.states[2].id", "used twice"),
        (lambda d: d.update(initialState="c"), "$.initialState", "does not exist"),
    ],
)
def test_avals_rules(change, path, expected):
    doc = {**document(["a", "b"]), "edges": [edge("a", "b")]}
    change(doc)
    assert expected in issues(doc)[path]


def test_the_least_wait_goes_round_the_wrap():
    doc = {**document(["a", "b"]), "edges": [edge("a", "b", start=portal(5))]}
    doc["units"][0] = body("a.body", 0, 8, [3, 5])
    assert parse(doc).edges[0].start.max_wait_frames == 5
    doc["edges"][0]["start"] = portal(4)
    assert "at least 5" in issues(doc)["$.edges[0].start.maxWaitFrames"]


def test_a_project_without_rings_has_avals_seams_and_no_others():
    doc = document(["a", "b"], spare=8)
    doc["units"][0] = body("a.body", 0, 8, [7, 3])
    doc["units"] += [
        {"id": "hello", "kind": "one-shot", "source": "art", "range": [16, 20]},
        {"id": "shift", "kind": "reversible", "source": "art", "range": [20, 24]},
    ]
    doc["states"][0]["initialUnit"] = "hello"
    backwards = {"kind": "reversible", "unit": "shift", "direction": "reverse"}
    doc["edges"] = [edge("a", "b", transition=backwards), hard_cut("b", "a")]
    assert [(s.id, s.origin.key[1], s.entry.key[1], s.is_cut) for s in list_seams(parse(doc))] == [
        ("a.body:loop", 7, 0, False),
        ("b.body:loop", 15, 8, False),
        ("hello:intro", 19, 0, False),
        ("a.b:departure@3", 3, 23, False),
        ("a.b:departure@7", 7, 23, False),
        ("a.b:arrival", 20, 8, False),
        ("b.a:cut", 15, 0, True),
    ]


def test_values_are_replaced_without_touching_the_rest():
    content = codecs.BOM_UTF8 + b'{ "a\\"]" : [1,\r\n {"b": [ 2 ,3 ]}], "c":"x,y" }'
    changed = with_values(content, {('a"]', 1, "b"): [4], ("c",): 5})
    assert changed == codecs.BOM_UTF8 + b'{ "a\\"]" : [1,\r\n {"b": [4]}], "c":5 }'
