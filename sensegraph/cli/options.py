"""The options that several commands share."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from sensegraph.embeddings.registry import DEFAULT_SPACE
from sensegraph.graph.nearest import MAX_K

k_option = click.option("-k", type=click.IntRange(1, MAX_K), default=10, show_default=True, help="How many.")


def space_option(choices: Iterable[str]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "--space",
        type=click.Choice(list(choices)),
        callback=lambda _context, _option, given: given or DEFAULT_SPACE,
        help=f"Default: {DEFAULT_SPACE} or, if that has no vectors, the space that has.",
    )
