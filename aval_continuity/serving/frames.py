"""Frames at full size and without loss, decoded when the page asks for them."""

import threading
from collections import OrderedDict
from contextlib import closing

import cv2
import numpy as np

from aval_continuity.errors import UsageError
from aval_continuity.media import source_reader
from aval_continuity.project import Project
from aval_continuity.project.compiled.load import as_encoded
from aval_continuity.project.seams import WINDOW
from aval_continuity.serving.latest import Check, LatestCheck

_MEMORY = 256 << 20  # bytes of PNGs


class FullFrames:
    """Video is decoded from its start, so a frame's neighbours, which are asked for next, are kept too."""

    def __init__(self, latest: LatestCheck) -> None:
        self._latest, self._lock = latest, threading.Lock()
        self._kept = OrderedDict[tuple[int, str, str, int], bytes]()

    def png(self, revision: int, version: str, unit: str, frame: int) -> bytes:
        """`frame` counts from the unit's start. Raises a `ContinuityError` if it cannot be had."""
        with self._lock:
            if (key := (revision, version, unit, frame)) not in self._kept:
                check = self._latest.check
                self._vouch_for(revision)
                made = _decoded(_version_of(check, version), unit, frame)
                self._vouch_for(revision)
                while self._kept and sum(map(len, self._kept.values())) > _MEMORY:
                    self._kept.popitem(last=False)
                self._kept |= {(revision, version, unit, at): png for at, png in made.items()}
            return self._kept[key]

    def _vouch_for(self, revision: int) -> None:
        if not self._latest.is_current() or revision != self._latest.check.revision:
            raise UsageError("the art has changed since this page was made")


def _version_of(check: Check, name: str) -> Project:
    project = check.project
    if name == "Source" and not project.encoding:
        return project
    for encoding in project.bundle.encodings if project.bundle else ():
        if encoding.name == name:
            return as_encoded(project, encoding)
    raise UsageError("there is no such encoding")


def _decoded(project: Project, name: str, frame: int) -> dict[int, bytes]:
    unit = project.units.get(name)
    if unit is None or not 0 <= frame < unit.length:
        raise UsageError("there is no such frame")
    wanted = range(unit.start + max(frame - WINDOW + 1, 0), unit.start + min(frame + WINDOW, unit.length))
    made: dict[int, bytes] = {}
    with closing(source_reader(project, unit.source).read(wanted)) as pictures:
        for pending in pictures:
            rgba = pending.load().rgba(project.width, project.height)
            visible = np.where(rgba[..., 3:] > 0, rgba, np.uint8(0))
            png = cv2.imencode(".png", cv2.cvtColor(visible, cv2.COLOR_RGBA2BGRA))[1].tobytes()
            made |= dict.fromkeys((number - unit.start for number in pending.numbers), png)
    return made
