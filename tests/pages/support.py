"""Make pages, and look at them."""

import base64

import cv2
import numpy as np
from playwright.sync_api import expect

from aval_continuity.cli.main import main

HOSTILE = "it's <img src=x onerror=alert(1)> $(touch pwned) <!--<script>"
PHONE = {"width": 390, "height": 844}
STILL = {"reduced_motion": "reduce"}


def make_page(project, folder, *options):
    assert main(["check", str(project), "-o", str(folder / "report.html"), *map(str, options)]) == 0
    return folder / "report.html"


def settle(page):
    """Wait for the storage and the pictures that the page has asked for."""
    page.evaluate(
        """async () => {
          const names = ["stored.js", "pictures.js", "main.js"];
          const [{ stored }, { pictures }, { viewer }] = await Promise.all(names.map((name) => import(name)));
          await Promise.all([stored.ready, viewer.drawn, ...pictures.loading.values()]);
        }"""
    )


def reload(page):
    page.reload()
    settle(page)


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)
    settle(page)


def screen(page):
    return page.evaluate("document.getElementById('screen').toDataURL()")


def pixels(page):
    """What the viewer shows, premultiplied."""
    encoded = np.frombuffer(base64.b64decode(screen(page).partition(",")[2]), np.uint8)
    picture = cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED).astype(float)
    return picture[..., :3] * picture[..., 3:] / 255


def captions(page):
    """Of each frame of the take, in order."""
    return page.evaluate(
        """() => Array.from({ length: Number(scrub.max) + 1 }, (_, frame) => {
          scrub.value = frame;
          scrub.dispatchEvent(new Event("input"));
          return caption.textContent;
        })"""
    )


def overflow(page):
    """Pixels by which anything reaches past the window, whether or not a box would scroll to it."""
    boxes = page.locator("body *:visible").evaluate_all(
        "all => all.map(node => node.getBoundingClientRect().right)"
    )
    return max(max(boxes) - page.viewport_size["width"], 0)


def open_seam(page, seam):
    page.evaluate("seam => { location.hash = seam }", seam)
    expect(page.locator("#facts a")).to_have_text(seam)
    settle(page)
