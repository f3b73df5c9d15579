"""The `sensegraph` command group, and what all commands share: common options, output and exit codes."""

import functools
import json
import logging
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from sensegraph.api import connect
from sensegraph.cli.file_lists import FileListCommand
from sensegraph.core.json_values import plain
from sensegraph.core.progress import log
from sensegraph.errors import BusyError, RejectedError, SensegraphError, UsageError

home_option = click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for the managed database and caches. Default: SENSEGRAPH_HOME, or your data folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
quiet_option = click.option("--quiet", "-q", is_flag=True, help="Show no progress, only warnings and errors.")


# Click exits with 1 for a failure and 2 for misuse.
class _Rejected(click.ClickException):
    exit_code = 3


class _Busy(click.ClickException):
    exit_code = 4


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="sensegraph")
@home_option
@json_option
@quiet_option
def main(home: Path | None, as_json: bool, quiet: bool) -> None:
    """Freebase and Wikipedia in one Neo4j graph, with vectors on its nodes. Start with `sensegraph demo`."""
    log.handlers = [logging.StreamHandler()]


def command(
    show: Callable[[Any], str], example: str, job: bool = False
) -> Callable[[Callable[..., Any]], click.Command]:
    """Returns a decorator that registers a function as a command. Its first argument is the `Graph`.

    `show` formats the function's result as text. `example` holds the arguments for the example in the help. A
    `job` may run unattended, so its log lines begin with the time unless they go to a terminal.
    """

    def register(function: Callable[..., Any]) -> click.Command:
        @functools.wraps(function)
        def run(home: Path | None, as_json: bool, quiet: bool, **arguments: Any) -> None:
            outer = click.get_current_context().find_root().params
            log.setLevel(logging.WARNING if quiet or outer["quiet"] else logging.INFO)
            if job and not sys.stderr.isatty():
                log.handlers[0].setFormatter(
                    logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%dT%H:%M:%S%z")
                )
            try:
                with connect(home or outer["home"]) as graph:
                    _print(function(graph, **arguments), show, as_json or outer["as_json"])
            except BrokenPipeError:
                raise  # Click ends quietly.
            except UsageError as error:
                raise click.UsageError(str(error)) from error
            except RejectedError as error:
                _print(error.runs, show, as_json or outer["as_json"])
                raise _Rejected(str(error)) from error
            except BusyError as error:
                raise _Busy(str(error)) from error
            except (SensegraphError, OSError) as error:
                raise click.ClickException(str(error)) from error
            except MemoryError as error:
                raise click.ClickException(f"Out of memory. {error}") from error

        epilog = f"\b\nExample:\n  sensegraph {function.__name__} {example}"
        return quiet_option(json_option(home_option(main.command(cls=FileListCommand, epilog=epilog)(run))))

    return register


def _print(result: Any, show: Callable[[Any], str], as_json: bool) -> None:
    """Prints a result. An iterator's items are printed as they come, in JSON as a list with one on a line."""
    if not isinstance(result, Iterator):
        click.echo(json.dumps(plain(result), ensure_ascii=False, indent=2) if as_json else show(result))
    elif as_json:
        click.echo("[", nl=False)
        for number, item in enumerate(result):
            click.echo(("," if number else "") + "\n" + json.dumps(plain(item), ensure_ascii=False), nl=False)
        click.echo("\n]")
    else:
        for item in result:
            click.echo(show(item))
