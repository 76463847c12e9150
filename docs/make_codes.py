"""Copy what each code means from the registry of causes: `python -m docs.make_codes`.

Reports read their copy from a file, since the registry loads numpy and OpenCV.
"""

import re
from pathlib import Path

from aval_continuity.report.json_format import to_json
from aval_continuity.report.names import MEANINGS_FILE
from aval_continuity.verdict.causes import all_causes

PAGE = Path(__file__).with_name("findings.md")


def registered() -> dict[str, str]:
    return {cause.code: cause.meaning for cause in sorted(all_causes(), key=lambda cause: -cause.harm)}


def with_codes(page: str) -> str:
    rows = "".join(f"| `{code}` | {text} |\n" for code, text in registered().items())
    return re.sub(r"(\| Code \| Meaning \|\n.*\n)(\|.*\n)+", lambda found: found[1] + rows, page)


if __name__ == "__main__":
    PAGE.write_text(with_codes(PAGE.read_text()))
    MEANINGS_FILE.write_text(to_json(registered()))
