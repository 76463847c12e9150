"""The JSON report and its schema. `python -m aval_continuity.report.json_format` prints the schema."""

import msgspec

from aval_continuity.report.names import meanings
from aval_continuity.results import Report


def to_json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=2).decode() + "\n"


def report_schema() -> dict[str, object]:
    schema = msgspec.json.schema(Report)
    schema["$defs"]["Finding"]["properties"]["code"] = {"enum": list(meanings())}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


if __name__ == "__main__":
    print(to_json(report_schema()), end="")
