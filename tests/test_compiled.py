"""Checking bundles: alone, against their projects, and in a batch."""

import json
import shutil
import subprocess

import av
import cv2
import jsonschema
import numpy as np
import pytest

from aval_continuity import StaleBundleError, check, load_project, remedies
from aval_continuity.cli.main import main
from aval_continuity.media import compiled
from aval_continuity.media.planes import Planes
from aval_continuity.project import load_playable
from aval_continuity.remedies.sentences import fix_for
from aval_continuity.results.approvals.standing import token
from aval_continuity.verdict.codecs.codec_noise import renewal_in
from tests.avl_writer import compile_bundle
from tests.characters import causes, stride
from tests.scenes import SIZE, meadow, save_meadow
from tests.support import (
    COMPILED,
    CORPUS,
    FIXTURE,
    PROGRAM,
    ROOT,
    body,
    document,
    edge,
    needs_compiled,
    orbit,
    save,
    wait_for,
)

FINE, COARSE = ("fine", 1, 1), ("coarse", 32, 0.75)
LOOP = "idle.body:loop"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    compile_bundle(save_meadow(folder), folder / "dist", h264=[FINE, COARSE], vp9=[("fine", 4, 1)])
    return folder


@pytest.fixture
def home(built, tmp_path):
    return shutil.copytree(built, tmp_path / "meadow")


def test_a_pulse_names_its_size_place_encodings_and_crf(built):
    assert check(built).summary.status == "pass"
    for report in check(built / "dist"), check(built, compiled=built / "dist"):
        (seam,), (problem,) = report.seams, report.problems
        listed = [(e.codec, e.rendition, e.crf, e.findings[:1]) for e in seam.encodings]
        assert listed == [("vp9", "fine", 4, ()), ("h264", "fine", 1, ()), ("h264", "coarse", 32, ("pulse",))]
        pulse = problem.finding
        assert (seam.status, pulse.code, pulse.encodings) == ("review", "pulse", ("h264/coarse",))
        assert "in h264/coarse, and not in vp9/fine or h264/fine" in pulse.message
        assert pulse.fix.startswith("Lower the crf of h264/coarse (now 32)")
        assert 2 < pulse.size.value < 12
        assert pulse.region.width > 0.75 * SIZE[0]


@pytest.mark.parametrize(("codec", "crf"), [("av1", 50), ("h265", 36)])
def test_a_key_frame_beside_a_rest_is_no_stall(built, tmp_path, codec, crf):
    bundle = compile_bundle(built, tmp_path, **{codec: [("full", crf, 1)]})
    assert causes(check(bundle))[LOOP] == ["pulse"]


def noisy(seed, levels, picture=None):
    picture = meadow(1)[0] if picture is None else picture
    noise = np.random.default_rng(seed).normal(0, levels, picture.shape) * (1, 1, 1, 0)
    return (picture + noise).round().clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("times", [1, 5], ids=["whole", "in tiles"])
def test_only_noise_is_a_renewal(times):
    still = np.tile(meadow(1)[0], (times, times, 1))[1:].astype(float)
    before, after = noisy(1, 3, still), noisy(2, 3, still)
    assert renewal_in((before, after), [(before, before)]).levels == pytest.approx(3 * 2**0.5, rel=0.05)
    assert renewal_in((before, after), [(noisy(3, 3, still), before)]) is None
    spotted = still.copy()
    spotted[40:52, 40:52, :3] = 255
    blurred = cv2.GaussianBlur(still, (0, 0), 1.5)
    for other in np.roll(still, 1, axis=1), still + np.array([3, 3, 3, 0]), spotted, blurred:
        assert renewal_in((before, noisy(2, 3, other)), [(before, before)]) is None


@pytest.mark.parametrize(("levels", "expected"), [(0.8, {}), (3, {"a.b:departure@7": ["pulse"]})])
def test_a_pulse_too_faint_to_see_is_no_finding(tmp_path, levels, expected):
    stills = [noisy(seed, levels) for seed in (1, 2)]
    doc = document(["a", "b"], size=SIZE) | {"edges": [edge("a", "b")]}
    project = save(tmp_path, doc, [still for still in stills for _ in range(8)])
    report = check(compile_bundle(project, tmp_path / "dist", h264=[FINE]))
    assert (causes(report), report.summary.review) == (expected, len(expected))


def test_a_fault_in_the_source_is_named_from_the_bundle_alone(tmp_path):
    bundle = compile_bundle(FIXTURE, tmp_path)
    source, alone, beside = check(FIXTURE), check(bundle), check(FIXTURE, compiled=bundle)
    assert causes(alone) == causes(source) != {}
    assert alone.summary == source.summary
    assert "the project that this was compiled from" in alone.problems[0].finding.fix
    assert (beside.problems, beside.rings) == (source.problems, source.rings)


def test_a_fault_inside_a_unit_of_one_encoding(tmp_path, cli):
    frames = stride()
    doc = document(["a"], 12, frames[0].shape[:2])
    bundle = compile_bundle(save(tmp_path / "sound", doc, frames), tmp_path / "dist", vp9=[FINE])
    frames[5] = frames[5] * np.uint8(0)
    shutil.copy(
        compile_bundle(save(tmp_path / "blank", doc, frames), tmp_path / "other") / "h264.avl", bundle
    )
    seam = check(bundle).seams[-1]
    assert (seam.id, [e.findings for e in seam.encodings]) == ("a.body:inside@5", [(), ("glitch",)])
    assert seam.findings[0].fix.startswith("Render or export frame 5 of unit a.body again.")
    assert cli("check", bundle, "-o", tmp_path / "page.html").code == 0
    with pytest.raises(StaleBundleError) as raised:
        check(tmp_path / "sound", compiled=bundle)
    assert raised.value.differences == (
        "h264.avl: unit a.body has other pictures than the source in 1 of 12 frames, starting at frame 5",
    )


def _repeated(frames):
    frames[6] = frames[5]


def _spotted(frames):
    frames[6] = frames[6].copy()
    frames[6][4:16, 4:16] = 255, 0, 0, 255


def _crept(frames):
    frames[:] = [(f * (*[1 - 0.02 * n] * 3, 1)).astype(np.uint8) for n, f in enumerate(frames)]


@pytest.mark.parametrize("spoil", [_repeated, _spotted, _crept])
@pytest.mark.parametrize(("sound", "spoilt"), [("vp9", "h264"), ("h264", "vp9")])
def test_a_slight_fault_belongs_to_the_encoding_that_has_it(tmp_path, spoil, sound, spoilt):
    frames = stride()
    doc = document(["a"], 12, frames[0].shape[:2])
    bundle = compile_bundle(save(tmp_path / "sound", doc, frames), tmp_path / "dist", **{sound: [FINE]})
    spoil(frames)
    other = compile_bundle(save(tmp_path / "spoilt", doc, frames), tmp_path / "other", **{spoilt: [FINE]})
    shutil.copy(other / f"{spoilt}.avl", bundle)
    assert {problem.finding.encodings for problem in check(bundle).problems} == {(f"{spoilt}/fine",)}


def test_a_fault_that_all_encodings_have_is_one_problem(tmp_path):
    frames = stride()
    _repeated(frames)
    project = save(tmp_path, document(["a"], 12, frames[0].shape[:2]), frames)
    bundle = compile_bundle(project, tmp_path / "dist", vp9=[FINE], h264=[FINE, ("coarse", 20, 1)])
    (problem,) = check(bundle).problems
    assert problem.finding.encodings == ("vp9/fine", "h264/fine", "h264/coarse")
    assert check(project, compiled=bundle).problems == check(project).problems


def test_no_fix_names_a_file_that_a_bundle_lacks(built):
    project, unit = load_playable(built / "dist"), {"unit": "idle.body"}
    trim = fix_for(remedies.Trim(**unit, start=0, end=-2), project)
    assert "set the range of idle.body to end 2 frames earlier" in trim
    for remedy in (
        remedies.DropFrames(**unit, first=3, frames=1),
        remedies.AddFrames(**unit, before=3, frames=1, exact=True),
        remedies.StartAt(**unit, frames=2),
        remedies.Shift(**unit, range=(0, 4), x=1, y=0),
    ):
        fix = fix_for(remedy, project)
        assert ("of unit idle.body" in fix, ".mov" in fix, "dist" in fix) == (True, False, False)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (
            {"units": [body("idle.body", 0, 31)]},
            "the number of frames is 31 in the project, but 32 in the bundle",
        ),
        ({"units": [body("idle.body", 0, 32, [3])]}, "portalFrames of port default is [3]"),
        ({"frameRate": {"numerator": 24, "denominator": 1}}, "frameRate is 24"),
        (document(["other"], 32, SIZE), "state idle is only in the bundle"),
    ],
)
def test_another_graph_is_refused(home, cli, change, said):
    save(home, document(["idle"], 32, SIZE) | change)
    done = cli("check", home, "--compiled", home / "dist")
    assert (done.code, said in done.err) == (2, True), done.err


@pytest.mark.parametrize(
    "change",
    [
        lambda frames: [frame[:, ::-1] for frame in frames],
        lambda frames: [(frame * (0.8, 0.8, 0.8, 1)).astype(np.uint8) for frame in frames],
        lambda frames: frames[1:] + frames[:1],
    ],
    ids=["mirrored", "darker", "slipped"],
)
def test_other_pictures_are_refused(tmp_path, cli, change):
    doc, frames = document(["a"], 24, (96, 96)), orbit(24, (96, 96))
    bundle = compile_bundle(save(tmp_path, doc, frames), tmp_path / "dist", h264=[("half", 30, 0.5)])
    assert cli("check", tmp_path, "--compiled", bundle).code == 0
    done = cli("check", save(tmp_path, doc, change(frames)), "--compiled", bundle)
    assert (done.code, "unit a.body has other pictures" in done.err) == (2, True)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("findings", [[], ["pulse"]])
def test_an_approval_that_records_no_encoding_covers_none(home, version, findings):
    seams = {LOOP: {"fingerprint": check(home).seams[0].fingerprint, "findings": findings}}
    load_project(home).approvals_path.write_text(json.dumps({"approvalsVersion": version, "seams": seams}))
    (seam,) = check(home, compiled=home / "dist").seams
    assert (seam.status, "not cover h264/coarse, which shows" in seam.approval.reason) == ("review", True)


@pytest.fixture(scope="module")
def seen(built, tmp_path_factory):
    """A copy that has a baseline, and whose loop was then approved with its bundle."""
    home = shutil.copytree(built, tmp_path_factory.mktemp("seen") / "meadow")
    assert main(["check", str(home), f"--compiled={home / 'dist'}", f"--output={home / 'main.json'}"]) == 0
    assert main(["approve", str(home), LOOP, f"--compiled={home / 'dist'}"]) == 0
    return home


@pytest.mark.parametrize("with_build", [True, False])
@pytest.mark.parametrize(
    ("codecs", "is_worse"),
    [
        ({"h264": [COARSE]}, False),
        ({"h264": [("coarse", 29, 0.75)]}, False),
        ({"h264": [("coarse", 36, 0.75)]}, True),
        ({"h264": [("coarse", 45, 0.75)]}, True),
        ({"h264": [("coarse", 32, 0.5)]}, True),
        ({"h264": [COARSE], "av1": [("coarse", 63, 1)]}, True),
    ],
)
def test_an_approval_or_a_baseline_covers_no_worse_encoding(home, seen, codecs, is_worse, with_build):
    again = compile_bundle(home, home / "again", **codecs)
    if not with_build:
        (again / "build.json").unlink()
    assert check(home, compiled=again, baseline=seen / "main.json").fails("review") == is_worse
    assert check(seen, compiled=again).seams[0].status == ("review" if is_worse else "approved")


def test_a_fault_in_an_encoding_that_was_not_checked_is_not_called_fixed(home, seen):
    assert not check(home, baseline=seen / "main.json").changes.fixed
    finer = compile_bundle(home, home / "again", h264=[("coarse", *FINE[1:])])
    assert check(home, compiled=finer, baseline=seen / "main.json").changes.fixed


def test_a_tick_covers_the_encodings_of_its_page_and_approvals_add_up(home, cli):
    tick = f"{LOOP}={token(check(home, compiled=home / 'dist').seams[0])}"
    coarser = compile_bundle(home, home / "coarser", h264=[FINE, ("coarse", 36, 0.75)])
    other = compile_bundle(home, home / "other", av1=[("full", 50, 1)])
    codes = [cli("approve", home, tick, "--compiled", bundle).code for bundle in (coarser, home / "dist")]
    assert (codes, cli("approve", home, LOOP, "--compiled", other).code) == ([2, 0], 0)
    assert [check(home, compiled=b).summary.status for b in (home / "dist", other)] == ["approved"] * 2


def test_a_bundles_approvals_lie_beside_it_and_lapse_with_a_coarser_encoding(home, cli, monkeypatch):
    monkeypatch.chdir(home / "dist")
    assert cli("approve", ".", "--all").code == 0
    assert (home / "dist.bundle.approvals.json").is_file()
    assert check(home / "dist").summary.status == "approved"
    compile_bundle(home, home / "dist", h264=[FINE, ("coarse", 33, 0.75)])
    assert check(home / "dist").seams[0].approval.lapsed


def test_the_other_commands_and_formats(home, cli):
    bundle, outputs = (
        home / "dist",
        [home / f"report.{suffix}" for suffix in ("json", "xml", "md", "sarif", "html")],
    )
    assert cli("check", bundle, "--fail-on", "review", *(f"-o{path}" for path in outputs)).code == 1
    assert all("h264/coarse" in path.read_text() for path in outputs)
    assert "dist/vp9.avl" in outputs[3].read_text()
    jsonschema.validate(
        *(json.loads(path.read_text()) for path in (outputs[0], ROOT / "docs/report.schema.json"))
    )
    assert "h264/coarse  96×72   8-bit  opaque  crf 32" in cli("inspect", bundle).out
    assert cli("plan", bundle, "idle", "idle").code == 0
    assert cli("preview", bundle, "idle", "--encoding", "h264/coarse", "-o", home / "turn.mp4").code == 0
    with av.open(home / "turn.mp4") as video:
        assert next(video.decode()).width == SIZE[0]
    assert (
        "it has vp9/fine" in cli("preview", bundle, "idle", "--encoding", "av1", "-o", home / "turn.mp4").err
    )
    assert "Give the project that made it" in cli("suggest", bundle).err
    assert "compiled already" in cli("check", bundle, "--compiled", bundle).err
    assert "spoil" in cli("check", home, "--compiled", bundle, "-o", bundle / "build.json", "--force").err


def test_a_batch_finds_caches_and_shards_bundles(home, cli, tmp_path):
    def rows(name):
        return {
            row["path"]: row["summary"]["review"]
            for row in json.loads((tmp_path / name / "batch.json").read_text())["projects"]
        }

    assert "see --bundles" in cli("batch", home / "dist", "--out", tmp_path / "none").err
    for shard in 1, 2:
        assert (
            cli("batch", home, "--bundles", "--shard", f"{shard}/2", "--out", tmp_path / f"{shard}").code == 0
        )
    assert cli("merge", tmp_path / "1", tmp_path / "2", "--out", tmp_path / "all").code == 0
    assert rows("all") == {"dist": 1, "motion.json": 0}
    assert "(cached)" in cli("batch", home / "dist", "--bundles", "--out", tmp_path / "one").err
    assert (cli("batch", home, "--out", tmp_path / "plain").code, rows("plain")) == (0, {"motion.json": 0})
    (home / "dist" / "h264.avl").unlink()
    assert cli("batch", home / "dist", "--bundles", "--out", tmp_path / "one").code == 2
    (home / "dist" / "build.json").unlink()
    assert (cli("batch", home / "dist", "--bundles", "--out", tmp_path / "one").code, rows("one")) == (
        0,
        {"dist": 0},
    )


def test_watching_follows_a_bundle_that_is_replaced_whole(home, tmp_path):
    bundle, log = shutil.move(home / "dist", tmp_path / "dist"), tmp_path / "log"
    fresh = compile_bundle(home, tmp_path / "fresh", h264=[FINE])
    with log.open("w") as file:
        process = subprocess.Popen(
            [*PROGRAM, "check", home, "--compiled", bundle, "--watch"], stdout=file, stderr=file
        )
    try:
        wait_for(lambda: "Watching" in log.read_text())
        shutil.rmtree(bundle)
        fresh.rename(bundle)
        wait_for(lambda: "No problems" in log.read_text())
    finally:
        process.terminate()
        process.wait()
    assert log.read_text().startswith("1 problem")


@needs_compiled
def test_avals_demo_pulses_at_four_seams_in_every_codec():
    report = check(COMPILED / "rabbit")
    found = {
        s.id.partition(":")[0]: {frozenset(e.findings) - {"jump"} for e in s.encodings}
        for s in report.seams
        if s.findings
    }
    seams = "hover-loop", "entering.hover", "entering.exiting", "hover.exiting"
    assert (found, len(report.problems)) == ({seam: {frozenset({"pulse"})} for seam in seams}, 1)


@needs_compiled
@pytest.mark.parametrize(
    ("name", "source", "cuts"), [("orb", "kinetic-orb", 0), ("kenney-male", "kenney-male", 16)]
)
def test_sound_bundles_by_avals_compiler(name, source, cuts):
    for report in check(COMPILED / name), check(CORPUS / source, compiled=COMPILED / name):
        assert (report.summary.review, report.summary.cut_review, len(report.rings)) == (0, cuts, bool(cuts))


@needs_compiled
def test_only_the_coarse_rendition_of_the_real_meadow_pulses():
    (problem,) = check(COMPILED / "meadow", compiled=COMPILED / "meadow" / "dist").problems
    assert (problem.finding.code, problem.finding.encodings) == ("pulse", ("h264/coarse",))
    assert problem.finding.size.value == pytest.approx(5.6, rel=0.1)


@pytest.mark.parametrize("times", [1, 2, 3, 4])
@pytest.mark.parametrize("corner", [(0, 0), (0, 9), (1, 1), (7, 12), (24, 32)])
@pytest.mark.parametrize("has_alpha", [False, True])
def test_a_figure_on_an_even_ground_is_stretched_as_the_whole_picture_is(times, corner, has_alpha):
    random, (top, left) = np.random.default_rng(0), corner
    luma, blue, red, alpha = (np.full((32 // step, 40 // step), 90, np.uint8) for step in (1, 2, 2, 1))
    for plane, step in (luma, 1), (blue, 2), (red, 2), (alpha, 1):
        figure = plane[top // step : (top + 8) // step, left // step : (left + 8) // step]
        figure[:] = random.integers(17, 236, figure.shape)
    to_srgb = np.float32([[1, 0, 1, -90], [1, -0.3, -0.5, 90], [1, 1, 0, -90]]) / 255
    planes = Planes((luma, blue, red), to_srgb, alpha if has_alpha else None, (16, 235))
    canvas = 40 * times, 32 * times
    expected = cv2.resize(compiled._as_encoded(planes), canvas)
    assert np.array_equal(compiled._on_canvas(planes, canvas).rgba(*canvas), expected)
