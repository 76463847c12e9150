"""`pulse`: the picture stays put, but its compression noise or grain is renewed at once."""

from collections.abc import Iterator

import cv2
import numpy as np

from aval_continuity import remedies
from aval_continuity.features.images import LEVEL, largest_change
from aval_continuity.features.registration import flow
from aval_continuity.project import Project, Seam
from aval_continuity.remedies.sentences import fix_for
from aval_continuity.results import Finding, Region, Size
from aval_continuity.thresholds import Threshold
from aval_continuity.verdict.hypothesis import Cause, Hypothesis
from aval_continuity.verdict.phrases import crossing, whereabouts
from aval_continuity.verdict.renewal import Renewal
from aval_continuity.verdict.site import Site

_STAYS_PUT = Threshold(0.35, "cells that nearly all of the picture may move, beyond the steps beside it")
_WIDESPREAD = Threshold(0.15, "of the subject's area, whose change is beyond that in the steps beside")
_FAINT = Threshold(0.1, "sRGB, from 0 to 1, that nearly every cell's extra change stays under")
_GRAINY = Threshold(0.6, "of the extra change, that may outlast a slight blur")
_VISIBLE = Threshold(2, "levels RMS over the blocks that are renewed", "visible")
_VISIBLE_REDUCED = Threshold(1, "the same on the subject's grid, whose cells average noise away", "visible")


def at_step(site: Site) -> Iterator[Hypothesis]:
    pairs = [(site.look(tick), site.look(tick + 1)) for tick in (-1, 1)]
    beside = [(a.image, b.image) for a, b in pairs if a and b]
    if not site.is_suspect or not beside:
        return
    if site.strength_in("sharpness") >= 1:  # one side is blurred
        return
    before, after = (look.image for look in site.pair)
    usual = cv2.dilate(np.max([largest_change(*pair) for pair in beside], axis=0), np.ones((3, 3), np.uint8))
    change = largest_change(before, after)
    renewed = change > np.maximum(1.5 * usual, LEVEL / 2)
    if renewed.sum() < _WIDESPREAD * site.grid.area or np.quantile(change[renewed], 0.98) > _FAINT:
        return
    noise = (after - before) * renewed[..., None]
    if cv2.norm(cv2.GaussianBlur(noise, (0, 0), 1.5)) > _GRAINY * cv2.norm(noise):
        return
    moved = [np.quantile(flow(*pair)[renewed], 0.95) for pair in [(before, after), *beside]]
    if moved[0] > max(moved[1:]) + _STAYS_PUT:
        return
    levels = round(float(np.sqrt(np.square(noise[renewed][:, :3]).mean())) / LEVEL, 1)
    if levels < _VISIBLE_REDUCED and not site.is_broken:
        return
    x, y, width, height = cv2.boundingRect(renewed.view(np.uint8))
    message = f"The picture stays put {crossing(site.seam)}, but its noise or grain is renewed all at once."
    remedy = remedies.Reencode(unit=site.target.unit.id, levels=levels)
    yield Hypothesis(
        remedy, message, Size(levels, "levels"), Region(*site.grid.on_canvas((x, y, width, height)))
    )


def if_visible(seam: Seam, renewal: Renewal, project: Project) -> Iterator[Finding]:
    if renewal.within < _VISIBLE:
        return
    x, y, width, height = renewal.box
    across, down = project.width / renewal.size[0], project.height / renewal.size[1]
    left, top = round(x * across), round(y * down)
    region = Region(left, top, round((x + width) * across) - left, round((y + height) * down) - top)
    levels = round(renewal.levels, 1)
    message = (
        f"The picture stays put {crossing(seam)}, but the noise in the {whereabouts(region)} is renewed all "
        f"at once: a change of {levels:g} levels RMS, against {renewal.beside:.1f} beside it."
    )
    remedy = remedies.Reencode(unit=seam.entry.unit.id, levels=levels)
    yield CAUSE.finding(
        message, fix_for(remedy, project), remedy.unit, Size(levels, "levels"), region, remedy
    )


CAUSE = Cause(
    "pulse", "The picture stays put, but its noise is renewed.", harm=2, complexity=8, at_step=at_step
)
