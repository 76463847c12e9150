"""Where each value stands in a project file's text, to point at it or to change it in place."""

import json
import re
from collections.abc import Mapping
from typing import Any

from aval_continuity.project.issues import JsonPath

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[{}\[\]]|[^\s{}\[\],:"]+')


def text_of(content: bytes) -> str:
    """The text that `json.loads` read."""
    return content.decode(json.detect_encoding(content), "surrogatepass")


def value_spans(text: str) -> dict[JsonPath, tuple[int, int]]:
    """The start and end offset of every value in valid JSON."""
    spans: dict[JsonPath, tuple[int, int]] = {}
    tokens = _TOKEN.finditer(text)

    def walk(first: re.Match[str], path: JsonPath) -> None:
        last = first
        if first.group() in ("{", "["):
            for index, last in enumerate(tokens):
                if last.group() in ("}", "]"):
                    break
                if first.group() == "{":
                    walk(next(tokens), (*path, json.loads(last.group())))
                else:
                    walk(last, (*path, index))
        spans[path] = first.start(), last.end()

    walk(next(tokens), ())
    return spans


def with_values(content: bytes, values: Mapping[JsonPath, Any]) -> bytes:
    """The file with some existing values replaced, and its layout otherwise kept. Paths must not nest."""
    text = text_of(content)
    spans = value_spans(text)
    for path in sorted(values, key=spans.__getitem__, reverse=True):
        start, end = spans[path]
        text = text[:start] + json.dumps(values[path]) + text[end:]
    return text.encode(json.detect_encoding(content), "surrogatepass")
