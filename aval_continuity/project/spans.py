"""Where each value stands in a project file's text, to point at it or to change it in place."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from aval_continuity.project.issues import JsonPath

Token = re.Match[str]

_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[{}\[\]]|[^\s{}\[\],:"]+')


def text_of(content: bytes) -> str:
    """The text that `json.loads` read."""
    return content.decode(json.detect_encoding(content), "surrogatepass")


def value_spans(text: str) -> dict[JsonPath, tuple[int, int]]:
    """The start and end offset of every value in valid JSON."""
    spans: dict[JsonPath, tuple[int, int]] = {}
    tokens = _TOKEN.finditer(text)
    _walk(next(tokens), tokens, (), spans)
    return spans


def _walk(
    first: Token, rest: Iterator[Token], path: JsonPath, spans: dict[JsonPath, tuple[int, int]]
) -> None:
    last, opening = first, first[0]
    if opening in ("{", "["):
        for index, last in enumerate(rest):
            if (word := last[0]) in ("}", "]"):
                break
            if opening == "{":
                _walk(next(rest), rest, (*path, json.loads(word) if "\\" in word else word[1:-1]), spans)
            else:
                _walk(last, rest, (*path, index), spans)
    spans[path] = first.start(), last.end()


def with_values(content: bytes, values: Mapping[JsonPath, Any]) -> bytes:
    """The file with some existing values replaced, and its layout otherwise kept. Paths must not nest."""
    text = text_of(content)
    spans = value_spans(text)
    for path in sorted(values, key=spans.__getitem__, reverse=True):
        start, end = spans[path]
        text = text[:start] + json.dumps(values[path]) + text[end:]
    return text.encode(json.detect_encoding(content), "surrogatepass")
