"""Check each project named on standard input, and print its report on one line.

It imports nothing else of ours, so that it can be run against another release.
"""

import sys

import msgspec

from aval_continuity import check

if __name__ == "__main__":
    for line in sys.stdin:
        print(msgspec.json.encode(check(line.rstrip("\n"), jobs=1)).decode())
