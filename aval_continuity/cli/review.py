"""`review`."""

import threading
import webbrowser
from contextlib import closing
from pathlib import Path

import click

from aval_continuity.cli import shared
from aval_continuity.errors import ContinuityError
from aval_continuity.project import load_playable
from aval_continuity.report.names import headline
from aval_continuity.results.approvals.storage import load_approvals
from aval_continuity.results.baseline.storage import load_earlier


@click.command()
@shared.project_argument
@shared.compiled_option
@shared.baseline_option
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: any that is free]"
)
@click.option("--open/--no-open", "show", default=True, help="Show the page in a browser.  [default: open]")
@shared.jobs_option
def review(
    project_path: Path, compiled: Path | None, baseline: Path | None, port: int, show: bool, jobs: int | None
) -> int:
    """Look at seams and approve them in a browser."""
    from aval_continuity.serving.latest import LatestCheck
    from aval_continuity.serving.routes import Review
    from aval_continuity.serving.server import Server, listen

    project = load_playable(project_path, compiled)
    load_approvals(project)  # a damaged file is an error before any decoding
    earlier = load_earlier(baseline, project.path) if baseline else None
    with listen(port) as listener:
        with shared.progress_bar("Decoding frames") as progress:
            latest = LatestCheck(project_path, compiled, jobs, progress)
        pages = Review(latest, earlier)

        def tell_result() -> None:
            try:
                shared.tell(
                    f"error: {latest.error}" if latest.error else headline(pages.checked(latest.check).report)
                )
            except ContinuityError as error:
                shared.tell(f"error: {error}")

        with closing(latest):
            server = Server(listener, latest, pages)
            tell_result()
            shared.emit(f"{server.address}\n")
            shared.tell(f"Approvals are saved to {project.approvals_path} as you make them. Ctrl-C stops.")
            if show:  # some browsers do not return until they are closed
                threading.Thread(target=_show, args=(server.address,), daemon=True).start()
            server.run(tell_result)
    return 0


def _show(address: str) -> None:
    if not webbrowser.open(address):
        shared.tell("Found no browser. Open that address in one.")
