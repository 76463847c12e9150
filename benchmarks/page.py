"""The size of large review pages, and how soon each can be used. Needs Chromium on PATH."""

import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import footage
from benchmarks.timing import OURS, WORK, prepare, print_table, run_once


def main() -> None:
    prepare()
    projects = {
        "The 1080p ring": footage.ring(),
        "Eight such rings": footage.character(8),
    }
    rows: list[list[str]] = []
    with tempfile.TemporaryDirectory(dir=WORK) as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, project in projects.items():
            output = Path(scratch, f"{len(rows)}.html")
            made = run_once([*OURS, "check", project, "-o", output])
            page, start = browser.new_page(), time.perf_counter()
            page.goto(output.as_uri())
            page.wait_for_selector("#caption:not(:empty)")  # the first seam is drawn
            usable, size = time.perf_counter() - start, output.stat().st_size / 1e6
            page.close()
            rows.append(
                [
                    name,
                    f"{size:.1f} MB",
                    f"{usable:.2f} s",
                    f"{made.seconds:.1f} s",
                    f"{made.megabytes:.0f} MB",
                ]
            )
    print_table(["Project", "Page", "Usable in", "Made in", "Peak memory"], rows)


if __name__ == "__main__":
    main()
