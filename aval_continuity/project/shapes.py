"""Read parsed JSON into the `schema` types, reporting every mismatch and not only the first."""

import json
import re
from typing import Any

from msgspec import inspect as types

from aval_continuity.project import schema
from aval_continuity.project.issues import Issues, JsonPath
from aval_continuity.words import did_you_mean, listing

_DOCUMENT = types.type_info(schema.Document)
_BROKEN: Any = object()
_ID_RULE = "an id: a lower-case letter, then at most 63 of a-z, 0-9, '.', '_' and '-'"


def read_document(data: dict[str, Any], issues: Issues) -> dict[str, Any]:
    """Return the fields of `schema.Document` by attribute name.

    A broken field, or a broken entry of a top-level list, is None. The rest can still be validated.
    """
    assert isinstance(_DOCUMENT, types.StructType)
    fields = _fields(data, _DOCUMENT, (), issues)
    return {name: None if value is _BROKEN else value for name, value in fields.items()}


def _read(value: Any, expected: types.Type, path: JsonPath, issues: Issues) -> Any:
    match expected:
        case types.AnyType():
            return value
        case types.UnionType():
            if value is None and expected.includes_none:
                return None
            choices = [choice for choice in expected.types if not isinstance(choice, types.NoneType)]
            if len(choices) == 1:
                return _read(value, choices[0], path, issues)
            if isinstance(value, dict):
                return _tagged(value, choices, path, issues)
        case types.StructType() if isinstance(value, dict):
            fields = _fields(value, expected, path, issues)
            return _BROKEN if _BROKEN in fields.values() else expected.cls(**fields)
        case types.ListType() if isinstance(value, list):
            items = [_read(item, expected.item_type, (*path, i), issues) for i, item in enumerate(value)]
            if len(path) == 1:
                return [None if item is _BROKEN else item for item in items]
            return _BROKEN if _BROKEN in items else items
        case types.TupleType() if isinstance(value, list) and len(value) == len(expected.item_types):
            items = [_read(value[i], item, (*path, i), issues) for i, item in enumerate(expected.item_types)]
            return _BROKEN if _BROKEN in items else tuple(items)
        case types.IntType() if type(value) is int or (type(value) is float and value.is_integer()):
            if expected.le is not None and value > expected.le:
                issues.add(path, f"{_show(value)} is over the limit of {expected.le}")
                return _BROKEN
            if expected.ge is None or value >= expected.ge:
                return int(value)
        case types.StrType() if isinstance(value, str):
            if expected.pattern is None or re.match(expected.pattern, value):
                return value
        case types.BoolType() if isinstance(value, bool):
            return value
        case types.LiteralType() if not isinstance(value, bool) and value in expected.values:
            return value
    issues.add(path, f"expected {_describe(expected)}, but found {_show(value)}")
    return _BROKEN


def _tagged(value: dict[str, Any], choices: list[types.Type], path: JsonPath, issues: Issues) -> Any:
    structs = [choice for choice in choices if isinstance(choice, types.StructType)]
    key = str(structs[0].tag_field)
    for struct in structs:
        if value.get(key) == struct.tag:
            return _read(value, struct, path, issues)
    tags = listing([_show(struct.tag) for struct in structs], "or")
    if key in value:
        issues.add((*path, key), f"expected {tags}, but found {_show(value[key])}")
    else:
        near = [other for other in value if did_you_mean(other, [key])]
        hint = f"; is {near[0]!r} a misspelling of it?" if near else ""
        issues.add(path, f"the key {key!r} is missing: it must be {tags}{hint}")
    return _BROKEN


def _fields(
    value: dict[str, Any], struct: types.StructType, path: JsonPath, issues: Issues
) -> dict[str, Any]:
    known = {field.encode_name: field for field in struct.fields}
    absent = [key for key in known if key not in value]
    hints = set()
    for key in value:
        if key not in known and key != struct.tag_field:
            hint = did_you_mean(key, absent) or did_you_mean(key, known)
            hints.add(hint)
            issues.add(
                (*path, key), f"unknown key {key!r}{hint or '; the keys here are ' + ', '.join(known)}"
            )
    fields = {}
    for key, field in known.items():
        if key in value:
            fields[field.name] = _read(value[key], field.type, (*path, key), issues)
        elif field.required:
            fields[field.name] = _BROKEN
            if did_you_mean(key, [key]) not in hints:  # a misspelt key is one problem, not two
                issues.add(path, f"the key {key!r} is missing")
    return fields


def _describe(expected: types.Type) -> str:
    match expected:
        case types.IntType():
            return "a whole number" + ("" if expected.ge is None else f" of at least {expected.ge}")
        case types.StrType():
            return _ID_RULE if expected.pattern else "a string"
        case types.BoolType():
            return "true or false"
        case types.LiteralType():
            return listing([_show(value) for value in expected.values], "or")
        case types.ListType():
            return "a list"
        case types.TupleType():
            return f"a list of {len(expected.item_types)}"
    return "an object"


def _show(value: Any) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else f"a list of {len(value)}"
    text = json.dumps(value)
    return text if len(text) <= 80 else text[:77] + "..."
