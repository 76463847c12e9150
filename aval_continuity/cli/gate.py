"""Commands whose reports a build relies on."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, cast

import click

from aval_continuity.cli.shared import PATH


class Gate(click.Command):
    """If the arguments are bad, `withdraw` is called to remove earlier results.

    It gets the values of the option called `output`, and every other word as a path: once one word is wrong,
    any of them may have been meant as an input.
    """

    def __init__(
        self,
        *arguments: Any,
        output: str,
        withdraw: Callable[[Sequence[Path], Sequence[Path]], None],
        **options: Any,
    ) -> None:
        super().__init__(*arguments, **options)
        self._output, self._withdraw = output, withdraw

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, list(args))
        except click.UsageError:
            lenient = self.make_context(
                ctx.info_name, list(args), resilient_parsing=True, ignore_unknown_options=True
            )
            given = lenient.params[self._output] or ()
            outputs = [given] if isinstance(given, Path) else given
            words = Counter(cast(Path, PATH(value)) for word in args for value in _values_in(word) if value)
            self._withdraw(outputs, list(words - Counter(outputs)))
            raise


def _values_in(word: str) -> list[str]:
    """What it may hold, read as `value`, `--option=value` or `-ovalue`."""
    is_short = word.startswith("-") and not word.startswith("--")
    return [word, word.partition("=")[2], word[2:] * is_short]
