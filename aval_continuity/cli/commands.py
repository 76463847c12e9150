"""The commands, and the exit code for each kind of error."""

import importlib
from collections.abc import Sequence
from typing import cast

import click

from aval_continuity.cli.shared import COULD_NOT_CHECK, tell
from aval_continuity.errors import ContinuityError
from aval_continuity.version import __version__

_JOBS = {
    "Start from art": ("init", "update", "loops"),
    "Check and mend": ("check", "fix", "suggest", "review", "approve"),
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


def dispatch(arguments: Sequence[str] | None) -> int:
    """Run a command, and return its exit code. Raises `KeyboardInterrupt`."""
    try:
        # On Windows click would expand every word, even a --glob or a --note. Our path arguments do it.
        return int(
            cli.main(arguments, "avl-continuity", standalone_mode=False, windows_expand_args=False) or 0
        )
    except click.ClickException as error:
        error.show()
    except (ContinuityError, OSError) as error:
        tell(f"error: {error}")
    except MemoryError:
        tell("error: out of memory. Try --jobs 1.")
    except click.Abort as error:
        if isinstance(error.__cause__, EOFError):  # click takes any EOFError for the user's Ctrl-D
            raise error.__cause__ from None
        raise KeyboardInterrupt from None
    return COULD_NOT_CHECK
