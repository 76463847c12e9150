"""A JSON Schema for the project file. `python -m aval_continuity.project.editor_schema` prints it."""

import json
from typing import Any

import msgspec

from aval_continuity.project import schema


def project_schema() -> dict[str, Any]:
    """It knows the keys and their types, but not the rules that join them, such as which ids exist."""
    text = msgspec.json.encode(msgspec.json.schema(schema.Document)).decode()
    found = json.loads(text.replace(r"\\Z", "$"))  # JavaScript spells the end of a text that way
    for definition in found["$defs"].values():
        definition["additionalProperties"] = False
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **found}


if __name__ == "__main__":
    print(json.dumps(project_schema(), indent=2))
