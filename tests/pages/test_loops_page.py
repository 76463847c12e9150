"""The page of `loops`."""

from playwright.sync_api import expect

from aval_continuity.report.loops_text import in_clip
from aval_continuity.results.loops import Loop
from tests.support import orbit, write_video


def test_it_pauses_steps_and_enlarges_in_the_frames_of_its_headings(visit, cli, tmp_path):
    lead_in = orbit(40, colour=(0, 200, 0))[:5]
    clip = write_video(tmp_path / "clip.mov", lead_in + orbit(12) * 2 + orbit(12)[:5])
    assert cli("loops", clip, "--page", tmp_path / "loops.html").code == 0
    page = visit(tmp_path / "loops.html")
    card, pause = page.locator(".loops > li").first, page.locator("#pause")
    start, end = map(int, card.locator("h2").inner_text()[1:].partition("]")[0].split(","))
    assert (start >= 5, card.locator(".frame").inner_text(), pause.inner_text()) == (
        True,
        f"Frame {start}",
        "Pause",
    )
    page.get_by_role("button", name="One frame back").click()
    page.clock.run_for(100)
    assert (card.locator(".frame").inner_text(), pause.inner_text()) == (f"Frame {end - 1}", "Play")
    small = card.locator("canvas").bounding_box()["height"]
    card.locator("canvas").click()
    assert card.locator("canvas").bounding_box()["height"] > 1.5 * small
    pause.click()
    page.clock.run_for(40)
    expect(card.locator(".frame")).to_have_text(f"Frame {start}")


def test_a_finding_counts_frames_as_its_loops_range_does():
    said = (
        "It freezes for 2 frames from frame 69 back to frame 0 of loop-32-102. Frames 3 to 5, 12 pixels off."
    )
    assert in_clip(said, Loop((32, 102), "review", (), 0, True)) == (
        "It freezes for 2 frames from frame 101 back to frame 32 of the clip. Frames 35 to 37, 12 pixels off."
    )
