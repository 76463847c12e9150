"""The `avl-continuity` program."""

import ctypes
import gc
import importlib
import io
import os
import platform
import signal
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn, cast

import click

from aval_continuity.cli.shared import COULD_NOT_CHECK, tell
from aval_continuity.errors import ContinuityError
from aval_continuity.version import __version__

_INTERRUPTED = 128 + signal.SIGINT
_JOBS = {
    "Start from art": ("init", "loops"),
    "Check and mend": ("check", "fix", "suggest", "approve"),
    "Understand a project": ("inspect", "plan", "preview"),
    "Ship": ("expand", "batch", "merge"),
}


class _Commands(click.Group):
    """Each command lives in the module of its name, which is imported only if it is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _JOBS.values() for name in names]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for job, names in _JOBS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(job):
                formatter.write_dl(
                    [(f"{name:7}", c.get_short_help_str(formatter.width - 12)) for name, c in commands if c]
                )

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(
            f"aval_continuity.cli.{'batch' if cmd_name == 'merge' else cmd_name}"
        )
        return cast(click.Command, getattr(module, cmd_name))


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def cli() -> None:
    """Find the seams that will glitch in an AVAL project.

    PROJECT is a project file, or a folder that holds motion.json; the default is the current folder.
    Most commands also take an .avl file, or a folder of them.
    """


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code."""
    try:
        return int(cli.main(arguments, "avl-continuity", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except (ContinuityError, OSError) as error:
        tell(f"error: {error}")
    except MemoryError:
        tell("error: out of memory. Try --jobs 1.")
    except (click.Abort, KeyboardInterrupt) as error:
        if isinstance(error.__cause__, EOFError):  # click takes any EOFError for the user's Ctrl-D
            raise error.__cause__ from None
        return _INTERRUPTED
    return COULD_NOT_CHECK


def _keep_freed_memory() -> None:
    """glibc would give each frame's pages back to the system, and fault new ones in for the next."""
    if platform.libc_ver()[0] == "glibc":
        mallopt, trim_above, map_above = ctypes.CDLL(None).mallopt, -1, -3
        mallopt(trim_above, 256 << 20)
        mallopt(map_above, 32 << 20)


def run() -> NoReturn:
    """The entry point: `main`, with settings that only the owner of the process may make."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin on the cores that we decode on
    if sys.argv[1:2] != ["batch"]:  # which loads no kernels itself, and must stay small however long it runs
        gc.set_threshold(200_000)  # importing numba makes many objects and frees few
        _keep_freed_memory()
    sys.setswitchinterval(0.0002)  # decoding threads get the GIL back promptly during that import
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that scratch files are removed
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        code = main()
    except Exception as error:  # Python's own exit code, 1, would tell a script that seams need review
        if os.environ.get("AVL_TRACEBACK"):
            traceback.print_exc()
        tell(
            f"error: a bug in avl-continuity: {error!r}. Run it with AVL_TRACEBACK=1, and report the output."
        )
        code = COULD_NOT_CHECK
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    os._exit(code)  # tearing numba down takes a tenth of a whole check
