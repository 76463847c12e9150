"""Commands whose reports a build relies on."""

from collections.abc import Callable, Mapping
from typing import Any

import click


class Gate(click.Command):
    """If the arguments are bad, `withdraw` gets those that could be read, to remove earlier results."""

    def __init__(
        self, *arguments: Any, withdraw: Callable[[Mapping[str, Any]], None], **options: Any
    ) -> None:
        super().__init__(*arguments, **options)
        self._withdraw = withdraw

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, list(args))
        except click.UsageError:
            lenient = self.make_context(
                ctx.info_name, args, resilient_parsing=True, ignore_unknown_options=True
            )
            self._withdraw(lenient.params)
            raise
