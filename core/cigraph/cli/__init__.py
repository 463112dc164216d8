"""The command line. Commands only pass options on and print results; each imports the library when it runs."""

import io
import os
import sys

import click

from cigraph import __version__
from cigraph.cli.analyses import (
    batch,
    check,
    compare,
    fit,
    multiperiod,
    open_saved,
    portfolio,
    rank,
    rolling,
    stability,
)
from cigraph.cli.dashboard import dashboard
from cigraph.cli.experiments import experiments
from cigraph.cli.output import say
from cigraph.cli.series import inspect, simulate
from cigraph.errors import Cancelled, DataError, enough_memory

_GRAPHS = (dashboard, inspect, rank, fit, open_saved)
_TRUST = (stability, rolling, compare, check, batch)
_PENALISED = (multiperiod, portfolio)


@click.group(
    commands=[*_GRAPHS, *_TRUST, *_PENALISED, simulate, experiments],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(__version__)
@click.pass_context
def cigraph(context: click.Context) -> None:
    """Find which channels of a time series depend on each other directly. Without a command, open the dashboard."""
    if context.invoked_subcommand is None:
        context.invoke(dashboard)


def main(arguments: list[str] | None = None) -> None:
    # Arrow's own allocator reserves gigabytes of address space, which fails under a memory cap.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a narrow encoding may lack λ, or a channel's name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with enough_memory():
            cigraph.main(arguments, prog_name="cigraph")
    except DataError as error:
        say(f"Error: {error}", err=True)
        sys.exit(2)
    except Cancelled:
        say("Cancelled.", err=True)
        sys.exit(130)
