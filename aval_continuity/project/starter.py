"""The parts of a new project file, complete enough for `avl compile`, and its text."""

import json
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import msgspec

from aval_continuity.project.schema import Source

Json = dict[str, Any]

DEFAULT_RATE = Fraction(24)  # for frames that come with none
_NUMBERS = re.compile(r"\[\n[\s\d,]*\]")  # no string holds a raw line feed


def project_text(document: Json) -> bytes:
    """Indented, with each list of numbers on one line."""
    text = _NUMBERS.sub(lambda found: json.dumps(json.loads(found[0])), json.dumps(document, indent=2))
    return f"{text}\n".encode()


def default_encodings(width: int, height: int) -> list[Json]:
    rendition = {"id": "full", "width": width, "height": height, "crf": 20}
    return [{"codec": "h264", "preset": "slow", "renditions": [rendition]}]


def loops_document(
    size: tuple[int, int], rate: Fraction, source: Source, ranges: Mapping[str, tuple[int, int]]
) -> Json:
    """A looping state for each range of one source, under its name."""
    return {
        "projectVersion": "1.0",
        "alpha": "auto",
        "canvas": {
            "width": size[0],
            "height": size[1],
            "fit": "contain",
            "pixelAspect": [1, 1],
            "colorSpace": "srgb",
        },
        "frameRate": {"numerator": rate.numerator, "denominator": rate.denominator},
        "sources": [msgspec.to_builtins(source)],
        "encodings": default_encodings(*size),
        "units": [
            {
                "id": name,
                "kind": "body",
                "playback": "loop",
                "source": source.id,
                "range": [start, end],
                "ports": [{"id": "default", "entryFrame": 0, "portalFrames": [end - start - 1]}],
            }
            for name, (start, end) in ranges.items()
        ],
        "initialState": next(iter(ranges)),
        "states": [{"id": name, "bodyUnit": name} for name in ranges],
        "edges": [],
        "bindings": [],
    }
