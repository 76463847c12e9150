"""Words of a command that is printed for the user to paste. The review page has the same rules."""

import re
import shlex
import sys
from pathlib import PurePath

_ON_WINDOWS = sys.platform == "win32"


def shell_word(text: str) -> str:
    """On Windows, double quotes suit both shells. What they would not protect is quoted for PowerShell."""
    if not _ON_WINDOWS:
        return shlex.quote(text)
    if re.fullmatch(r"[\w./\\:-]+", text):
        return text
    if re.search('[$`"\u201c-\u201e]|%.*%', text):
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"
    return '"' + re.sub(r"\\+\Z", r"\g<0>\g<0>", text) + '"'


def path_word(path: PurePath) -> str:
    """A name that starts with a hyphen would be taken for an option."""
    return shell_word(f"./{path}" if str(path).startswith("-") else str(path))
