"""Media that AVAL's compiler would refuse: `check` notes it, `expand` refuses it and `fix` mends it."""

import json

import numpy as np
import pytest
from PIL import Image

from aval_continuity import check, fix, load_project
from aval_continuity.project.aval_notes import new_refusal, project_note
from tests.support import body, document, edge, orbit, save, use_video, write_png, write_video

H264 = {"codec": "libx264", "pix_fmt": "yuv420p", "options": {"crf": "10"}}


def opaque(length=8, size=(32, 32)):
    return [
        np.dstack([f[..., :3] // 2 + f[..., 3:] // 4, np.full(size, 255, np.uint8)])
        for f in orbit(length, size)
    ]


def resaved(mode="RGBA", frames=(3,), **options):
    def make(folder):
        save(folder, document(["a"]), opaque())
        for file in (folder / "frames" / f"f{frame:04d}.png" for frame in frames):
            Image.open(file).convert(mode).save(file, **options)

    return make


def one_deep_frame(folder):
    save(folder, document(["a"]), opaque())
    write_png(folder / "frames" / "f0003.png", opaque()[3].astype(np.uint16) * 257)


def linked(folder):
    save(folder, document(["a"]), opaque())
    (folder / "frames" / "f0003.png").rename(folder / "real.png")
    (folder / "frames" / "f0003.png").symlink_to("../real.png")


def video(frames=None, project_rate=(30, 1), name="clip.mov", mode="exact", **settings):
    def make(folder):
        rate = dict(zip(("numerator", "denominator"), project_rate, strict=True))
        save(folder, use_video(document(["a"]), name, mode) | {"frameRate": rate})
        write_video(folder / name, frames or opaque(), **settings)

    return make


def edited(change):
    def make(folder):
        save(folder, doc := document(["a"]), opaque())
        change(doc, folder)
        save(folder, doc)

    return make


def without_prefix(doc, folder):
    doc["sources"][0]["prefix"] = ""
    for file in list((folder / "frames").iterdir()):
        file.rename(file.with_name(file.name[1:]))


def with_spare_source(doc, _):
    doc["sources"].append({"id": "spare", "type": "video", "path": "no.mov", "timing": {"mode": "exact"}})


LATE = [100 * n + 40 * (n == 20) for n in range(24)]
REFUSED = {
    "rgb": (resaved("RGB"), "f0000.png is 8-bit RGBA, and f0003.png is 8-bit RGB)"),
    "deep": (one_deep_frame, "f0003.png is 16-bit RGBA"),
    "dpi": (resaved(dpi=(72, 72)), "f0000.png has no dpi, and f0003.png has 72"),
    "oblong": (resaved(frames=range(8), dpi=(72, 72.2)), "not quite square"),
    "link": (linked, "f0003.png is a symbolic link"),
    "prefix": (edited(without_prefix), "needs a prefix"),
    "spare": (edited(with_spare_source), "source spare is not used"),
    "rate": (video(project_rate=(30000, 1001), rate="2997/100", timescale=2997), "runs at 2997/100 fps"),
    "unused": (video(opaque() * 3, times=LATE), "off the exact grid"),
    "unused-h264": (video(opaque() * 3, name="clip.mp4", times=LATE, **H264), "off the exact grid"),
    "aspect": (
        video(opaque(8, (64, 64)), name="clip.mp4", tags={"sample_aspect_ratio": 0}, **H264),
        "aspect",
    ),
    "held": (
        video(
            opaque(4), mode="normalize-hold", rate=15, tags={"field_order": 0}, codec="qtrle", pix_fmt="argb"
        ),
        "field order",
    ),
    "uneven": (
        video(
            mode="normalize-hold",
            times=[100 * n + n % 2 for n in range(8)],
            tags={"field_order": 0},
            codec="qtrle",
            pix_fmt="argb",
        ),
        "field order",
    ),
    "fast": (video(opaque(32), mode="normalize-hold", rate=120), "120 fps"),
}
SOUND = {
    "rgb": resaved("RGB", range(8), dpi=(300, 300)),
    "keyed": resaved("RGB", transparency=(1, 2, 3)),  # which FFmpeg decodes as RGBA
    "ntsc": video(project_rate=(30000, 1001), rate="30000/1001"),
    "h264": video(opaque() * 3, name="clip.mp4", **H264),
    "held": video(opaque() * 3, mode="normalize-hold", times=LATE),
}


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_noted_refused_and_mended(cli, tmp_path, name):
    make, words = REFUSED[name]
    make(art := tmp_path / "art")
    before = check(art)
    assert [note.startswith("avl compile will refuse") and words in note for note in before.notes] == [True]
    done = cli("expand", art, "-o", art / "flat.json")
    assert (done.code, words in done.err, (art / "flat.json").exists()) == (2, True, False)
    fixes = fix(art, out := tmp_path / "out")
    assert (fixes.report, fixes.report.notes) == (check(out), ())
    assert [seam.fingerprint for seam in fixes.report.seams] == [seam.fingerprint for seam in before.seams]
    assert cli("expand", out, "-o", out / "flat.json").code == 0
    is_video = not any(art.rglob("*.png")) and name not in ("fast", "uneven")  # whose times must change
    assert any(out.rglob("*.png")) != is_video


@pytest.mark.parametrize("name", SOUND)
def test_what_compiles_is_left_alone(cli, tmp_path, name):
    SOUND[name](tmp_path)
    assert (check(tmp_path).notes, cli("expand", tmp_path, "-o", tmp_path / "flat.json").code) == ((), 0)


@pytest.mark.parametrize("is_video", [False, True])
@pytest.mark.parametrize(("frame", "notes"), [(None, 0), (11, 1), (24, 0)])
def test_opaque_allows_no_transparent_pixel_in_a_unit(cli, tmp_path, is_video, frame, notes):
    frames, doc = [*opaque(24), opaque()[0]], document(["a"], 24, spare=1) | {"alpha": "opaque"}
    if frame:
        frames[frame][5, 7, 3] = 250
    save(tmp_path, use_video(doc) if is_video else doc, frames)
    write_video(tmp_path / "clip.mov", frames)
    assert ["transparent pixels in a.body" in note for note in check(tmp_path).notes] == [True] * notes
    assert cli("expand", tmp_path, "-o", tmp_path / "flat.json").code == 2 * notes


def test_expand_needs_no_media_but_says_what_it_could_not_see(cli, tmp_path):
    done = cli("expand", save(tmp_path, document(["a"])), "-o", tmp_path / "flat.json")
    assert (done.code, "the media of art is not here" in done.err) == (0, True)


def test_mended_frames_are_not_mixed_with_copies_of_another_format(tmp_path):
    frames = opaque(24, (64, 64))
    frames[11] = np.roll(frames[11], 9, 0)
    save(tmp_path / "art", document(["a"], 24, (64, 64)), frames)
    for file in (tmp_path / "art" / "frames").iterdir():
        Image.open(file).convert("RGB").save(file, dpi=(72, 72))
    fixes = fix(tmp_path / "art", tmp_path / "out")
    images = [Image.open(file) for file in sorted((tmp_path / "out").rglob("*.png"))]
    assert (len(fixes.changes), fixes.report.notes) == (1, ())
    assert {(image.mode, image.info.get("dpi")) for image in images} == {("RGBA", None)}
    assert np.array_equal(images[0], frames[0])


def test_fix_spells_a_file_for_aval_and_notes_what_only_its_author_can_mend(cli, tmp_path):
    doc = document(["a"]) | {"projectVersion": "0.3", "profile": "old"}
    del doc["encodings"]
    doc["units"].append(body("spare", 0, 8))
    save(tmp_path / "art", doc, orbit())
    assert "projectVersion, encodings and profile must" in check(tmp_path / "art").notes[-1]
    assert "unit spare is used 0 times" in cli("fix", tmp_path / "art", "-o", tmp_path / "out").out
    written = json.loads(load_project(tmp_path / "out").content)
    assert (written["projectVersion"], written.keys()) == ("1.0", document(["a"]).keys())


@pytest.mark.parametrize("playback", ["loop", "finite"])
def test_fix_holds_a_still_for_two_frames(tmp_path, playback):
    doc = document(["a", "b"], 1) | {"edges": [edge("a", "b")]}
    doc["units"][0]["playback"] = playback
    fixes = fix(save(tmp_path / "art", doc, orbit()[:1] * 2), tmp_path / "out")
    assert [unit.length for unit in load_project(tmp_path / "out").units.values()] == [2, 2]
    assert (len(fixes.prepared), fixes.report.notes, fixes.report.problems) == (2, (), ())


def test_an_edit_may_bring_no_new_refusal():
    over, further = (project_note(f"{32 + n} sources: {n} over AVAL's limit of 32") for n in (1, 2))
    assert new_refusal([], [over]) == "33 sources: 1 over AVAL's limit of 32"
    assert new_refusal([over], [further, "another note"]) is None


@pytest.mark.parametrize("key", ["alpha", "encodings", "bindings"])
def test_a_key_that_only_the_compiler_needs_may_be_left_out(tmp_path, key):
    doc = document(["a"])
    del doc[key]
    assert check(save(tmp_path, doc, orbit())).summary.passed == 1
