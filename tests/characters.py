"""Rings and clips of our rendered character."""

from functools import cache

import numpy as np

from fixtures.character import CAST, render
from tests.support import FACINGS, body, ring_document, save

SIDE = 96


@cache
def picture(facing, phase, name="walker"):
    return render(CAST[name], SIDE, SIDE, facing=facing, phase=phase)


def stride(facing=90, length=12, name="walker"):
    return [picture(facing, frame / length, name) for frame in range(length)]


def ring_clips(length=12, name="walker"):
    return [np.array(stride(45 * index, length, name)) for index in range(8)]


def save_ring(folder, clips, portals=(), **ring):
    """`portals` maps a position in the ring to its portal frames."""
    doc = ring_document(FACINGS[: len(clips)], size=(SIDE, SIDE), **ring)
    starts = np.cumsum([0, *map(len, clips)]).tolist()
    doc["sources"][0]["frameCount"] = starts[-1]
    doc["units"] = [
        body(unit["id"], starts[index], len(clips[index]), dict(portals).get(index))
        for index, unit in enumerate(doc["units"])
    ]
    return save(folder, doc, [frame for clip in clips for frame in clip])


def causes(report):
    """The named causes, by seam."""
    named = {seam.id: [f.code for f in seam.findings if f.code != "jump"] for seam in report.seams}
    return {seam: codes for seam, codes in named.items() if codes}
