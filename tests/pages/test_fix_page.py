"""The page of `fix`."""

import base64
import io
import re

import av
import numpy as np
from playwright.sync_api import expect

from tests.characters import stride
from tests.drawings import over, replaced, save_loop
from tests.support import wait_for


def test_it_plays_each_change_before_and_after_and_names_its_frames(visit, cli, tmp_path):
    art = tmp_path / "<b>hero"
    save_loop(
        art,
        replaced([over(frame) for frame in stride(length=24)], [23], lambda f: f * np.uint8([0, 0, 0, 1])),
    )
    assert "fix.html" in cli("fix", art, "-o", tmp_path / "out").err
    video = re.search(r"video/mp4;base64,([^\"]+)", (tmp_path / "out/fix.html").read_text())[1]
    with av.open(io.BytesIO(base64.b64decode(video))) as container:
        last = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)][-1]
    assert last[:, :300].max() < 10 and last[:, -300:].mean() > 60
    page = visit(tmp_path / "out/fix.html")
    assert page.locator("h2").all_inner_texts() == ["Unit a.body", "Seam a.body:loop pass"]
    assert page.title() == "What fix changed in <b>hero"
    card = page.locator(".comparisons > li").first
    wait_for(lambda: card.locator("video").evaluate("video => video.played.length"))
    card.get_by_role("slider").fill("22")
    page.get_by_role("button", name="One frame forward").click()
    expect(card.locator(".after")).to_have_text("a.body, frame 23, repainted")
    assert page.locator("#pause").inner_text() == "Play"


def test_there_is_none_if_nothing_changed(cli, tmp_path):
    save_loop(tmp_path / "in", stride())
    assert "fix.html" not in cli("fix", tmp_path / "in", "-o", tmp_path / "out").err
    assert not (tmp_path / "out/fix.html").exists()
