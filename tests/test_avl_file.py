"""Reading `.avl` files, whole and damaged."""

import copy
import json
import shutil
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aval_continuity import ContinuityError, ProjectError, check
from aval_continuity.media import source_reader
from aval_continuity.project import load_playable
from aval_continuity.report.text import render_text
from tests.avl_writer import compile_asset, compile_bundle
from tests.support import document, edge, orbit, save

SIZE = 46, 35


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    doc = document(["a", "b"], size=SIZE) | {"edges": [edge("a", "b")]}
    return save(tmp_path_factory.mktemp("project"), doc, orbit(size=SIZE) * 2)


@pytest.fixture(scope="module")
def assets(project):
    return {codec: compile_asset(project, codec) for codec in ("h264", "vp9")}


@pytest.fixture
def asset(assets):
    return copy.deepcopy(assets["h264"])


@pytest.fixture
def refusal(cli, tmp_path):
    def refused(content):
        (tmp_path / "x.avl").write_bytes(bytes(content))
        done = cli("check", tmp_path / "x.avl")
        assert (done.code, done.out) == (2, "")
        return done.err

    return refused


@pytest.mark.parametrize(("codec", "bits"), [("h264", 8), ("h265", 8), ("vp9", 8), ("av1", 8), ("av1", 10)])
def test_each_codec_gives_back_the_frames_in_order(project, tmp_path, codec, bits):
    (tmp_path / "x.avl").write_bytes(bytes(compile_asset(project, codec, [("full", 4, 1)], bits)))
    read = source_reader(load_playable(tmp_path / "x.avl"), "b.body").read(range(8))
    for pending, original in zip(read, orbit(size=SIZE), strict=True):
        frame = pending.load().rgba(*SIZE).astype(int)
        assert np.abs(frame[..., 3] - original[..., 3]).mean() < 1
        assert np.abs(frame - original)[original[..., 3] == 255].mean() < 2


@pytest.mark.parametrize(
    ("at", "layout", "value", "cause"),
    [
        (0, "<B", 0, "signature"),
        (10, "<H", 2, "version 1.2"),
        (12, "<I", 65, "header claims 65"),
        (16, "<I", 1, "requires features"),
        (24, "<Q", 2**60, f"header says {2**60}"),
        (32, "<Q", 2**60, "manifest does not lie"),
        (40, "<Q", 2**60, "the limit is 1048576"),
        (48, "<Q", 2**60, "index does not fit"),
        (56, "<Q", 2**60, "index does not fit"),
    ],
)
def test_a_bad_header(asset, refusal, at, layout, value, cause):
    struct.pack_into(layout, content := bytearray(bytes(asset)), at, value)
    assert cause in refusal(content)


@pytest.mark.parametrize(
    ("at", "layout", "value", "cause"),
    [
        (0, "<B", 0, "index is not where"),
        (8, "<I", 2**32 - 1, "the limit is 1000000"),
        (8, "<I", 17, "claims 17 chunks"),
        (16, "<Q", 0, "chunk 0 overlaps"),
        (24, "<I", 2**32 - 1, "chunk 0 runs past"),
        (28, "<I", 2**32 - 1, "chunk 0 claims"),
        (28, "<I", 2, "do not add up"),
        (32, "<Q", 2**60, "each frame once"),
        (48, "<I", 0, "key frame"),
    ],
)
def test_a_bad_index(asset, refusal, at, layout, value, cause):
    content = bytearray(bytes(asset))
    struct.pack_into(layout, content, content.index(b"AVLI") + at, value)
    assert cause in refusal(content)


def test_files_that_are_something_else(asset, refusal):
    assert "but its header says" in refusal(bytes(asset)[:-1])
    assert "inside its header" in refusal(bytes(asset)[:20])
    assert "git lfs pull" in refusal(b"version https://git-lfs.github.com/spec/v1\n")
    assert "but a PNG" in refusal(b"\x89PNG\r\n")


def test_a_changed_byte_is_found_before_decoding(asset, tmp_path):
    asset.chunks[-1][0] += b"\0"
    (tmp_path / "x.avl").write_bytes(bytes(asset))
    with pytest.raises(ProjectError, match=r"unit b\.body of rendition full fails its SHA-256"):
        load_playable(tmp_path / "x.avl")


def test_a_manifest_that_claims_too_much(asset, refusal):
    asset.manifest["renditions"][0]["alphaLayout"]["alphaRect"][1] = 500
    assert "too small for its rectangles" in refusal(asset)
    for unit in asset.manifest["units"]:
        unit["frameCount"] = 999_999
    assert "claims 1999998 frames" in refusal(asset)


def test_a_chunk_that_gives_the_wrong_number_of_frames(assets, refusal):
    asset = copy.deepcopy(assets["vp9"])
    asset.chunks[6][1], asset.chunks[7][1] = 2, 0
    assert "chunk 7 decodes to more frames than its 0" in refusal(asset)
    asset.manifest["units"][0]["frameCount"] = asset.manifest["units"][0]["chunks"][0]["frameCount"] = 9
    asset.chunks[6][1], asset.chunks[7][1] = 1, 2
    assert "chunk 7 does not decode to frame 8" in refusal(asset)


def test_a_chunk_may_show_two_frames(assets, tmp_path):
    asset = copy.deepcopy(assets["vp9"])
    first, second = (chunk[0] for chunk in asset.chunks[-2:])
    superframe = b"\xc9" + struct.pack("<2H", len(first), len(second)) + b"\xc9"
    asset.chunks[-2:] = [[first + second + superframe, 2, 6, False]]
    asset.manifest["units"][1]["chunks"][0]["chunkCount"] = 7
    (tmp_path / "x.avl").write_bytes(bytes(asset.sealed()))
    assert check(tmp_path / "x.avl").summary.passed == 3


def test_a_folder_must_be_one_bundle(assets, asset, cli, tmp_path):
    (tmp_path / "vp9.avl").write_bytes(bytes(assets["vp9"]))
    asset.manifest["edges"] = []
    (tmp_path / "h264.avl").write_bytes(bytes(asset))
    assert "edge a.b is only in vp9.avl" in cli("check", tmp_path).err
    (tmp_path / "h264.avl").write_bytes(bytes(assets["vp9"]))
    assert "are both vp9" in cli("check", tmp_path).err


def test_a_crf_is_taken_only_from_the_build_that_made_the_file(project, assets, tmp_path):
    compile_bundle(project, tmp_path, h264=[("full", 9, 1)], vp9=[("full", 7, 1)])
    assert [encoding.crf for encoding in load_playable(tmp_path).bundle.encodings] == [7, 9]
    (tmp_path / "h264.avl").write_bytes(bytes(assets["h264"]))
    loaded = load_playable(tmp_path)
    assert ([encoding.crf for encoding in loaded.bundle.encodings], len(loaded.notes)) == ([7, None], 1)
    (tmp_path / "build.json").write_text("{")
    assert load_playable(tmp_path).notes == (
        "build.json cannot be read, so no crf is known, nor whether a file is missing",
    )


@pytest.mark.parametrize("new_name", ["vp9.bak", "other.avl"])
def test_a_bundle_must_have_each_file_that_its_build_lists(project, cli, tmp_path, new_name):
    compile_bundle(project, tmp_path, h264=[("full", 9, 1)], vp9=[("full", 7, 1)])
    (tmp_path / "vp9.avl").rename(tmp_path / new_name)
    (tmp_path / "build.json").write_text((tmp_path / "build.json").read_text(), "utf-8-sig")
    for arguments in ([tmp_path], [project, "--compiled", tmp_path]):
        done = cli("check", *arguments)
        assert (done.code, "build.json lists 'vp9.avl', which it lacks" in done.err) == (2, True)
    assert cli("check", tmp_path / "h264.avl").code == 0


def test_a_bundle_that_has_lost_every_file_is_an_error_and_another_programs_build_is_none(
    project, cli, tmp_path
):
    (site := tmp_path / "site" / "docs").mkdir(parents=True)
    (site / "build.json").write_text('{"assets": ["logo.png"]}')
    (compile_bundle(project, site.with_name("hero")) / "h264.avl").unlink()
    done = cli("batch", site.parent, "--bundles", "--out", tmp_path / "out", "--no-cache")
    assert (done.code, "has no .avl file" in done.out, "docs" in done.out) == (2, True, False)


def test_a_bundle_that_is_behind_the_projects_encodings_or_bindings_says_so(project, tmp_path):
    path = shutil.copytree(project.parent, tmp_path / "art") / project.name
    bundle = compile_bundle(path, tmp_path / "dist", h264=[("full", 9, 1)])
    data = json.loads(path.read_bytes())
    data["encodings"] = [
        {"codec": codec, "renditions": [{"id": "full", "crf": 5}]} for codec in ("h264", "vp9")
    ]
    data["bindings"] = [{"source": "activate", "event": "other"}]
    path.write_text(json.dumps(data))
    notes = "\n".join(load_playable(path, bundle).notes)
    for words in (
        "lacks vp9/full",
        "h264/full was compiled at crf 9, and the project now has 5",
        "other bindings",
    ):
        assert words in notes
    assert "lacks" not in "".join(load_playable(path, bundle / "h264.avl").notes)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@settings(max_examples=120)
@given(codec=st.sampled_from(["h264", "vp9"]), random=st.randoms(use_true_random=True))
def test_any_damage_gives_a_report_or_a_cause(assets, tmp_path_factory, codec, random):
    asset, part = copy.deepcopy(assets[codec]), random.choice(["bytes", "manifest", "manifest", "chunk"])
    if part == "manifest":
        holder, key = random.choice(list(places(asset.manifest)))
        holder[key] = json.loads(
            random.choice(
                [
                    "null",
                    "true",
                    "-1",
                    "0",
                    "1",
                    "3",
                    "1.5",
                    "1e30",
                    "4294967296",
                    '""',
                    '"a"',
                    "[]",
                    "{}",
                    "[[]]",
                ]
            )
        )
        if random.random() < 0.2:
            del holder[key]
    elif part == "chunk":
        chunk = random.choice(asset.chunks)
        at = random.randrange(len(chunk[0]))
        chunk[0] = (
            chunk[0][:at] + random.randbytes(random.randrange(4)) + chunk[0][at + random.randrange(40) :]
        )
        asset.sealed()
    content = bytearray(bytes(asset))
    for _ in range(random.randint(1, 3) * (part == "bytes")):
        content[random.randrange(random.choice([64, len(content)]))] = random.randrange(256)
    (file := tmp_path_factory.getbasetemp() / "damaged.avl").write_bytes(content)
    try:
        assert render_text(check(file, jobs=1))
    except ContinuityError as error:
        assert str(error).startswith(str(file))
