"""Write the table of codes in findings.md from the registry of causes: `python -m docs.make_codes`."""

import re
from pathlib import Path

from aval_continuity.report.names import meanings

PAGE = Path(__file__).with_name("findings.md")


def with_codes(page: str) -> str:
    table = [
        "| Code | Meaning |",
        "|---|---|",
        *(f"| `{code}` | {text} |" for code, text in meanings().items()),
    ]
    return re.sub(r"\| Code \| Meaning \|\n(\|.*\n)+", lambda _: "\n".join(table) + "\n", page)


if __name__ == "__main__":
    PAGE.write_text(with_codes(PAGE.read_text()))
