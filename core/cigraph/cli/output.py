"""Results go to standard output; notes and progress go to standard error."""

import json
import re
import signal
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cigraph.errors import Cancelled, DataError
from cigraph.outputs import EXPORT, REPORT, SAVED, TABLE, OutputKind, check_output, write_output
from cigraph.progress import Progress, ProgressCallback

if TYPE_CHECKING:
    import pandas as pd

QUIET_SECONDS = 2  # a log file hears of progress only when the work is this slow


@dataclass(frozen=True)
class Outputs:
    as_json: bool = False
    report: Path | None = None
    export: Path | None = None
    save: Path | None = None
    csv: Path | None = None

    def check(self, inputs: Sequence[str]) -> None:
        check_outputs([(self.report, REPORT), (self.export, EXPORT), (self.save, SAVED), (self.csv, TABLE)], inputs)


def say(text: str = "", err: bool = False) -> None:
    """Print text that may hold users' names, without letting control characters in them drive the terminal."""
    click.echo(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text), err=err)


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        say(f"Note: {note}", err=True)


def print_json(result: dict[str, Any]) -> None:
    click.echo(json.dumps(result, indent=2, allow_nan=False))


def print_table(table: "pd.DataFrame", **formats: str) -> None:
    """Print the columns, text to the left and numbers to the right. `formats` are format specs by column name."""
    from rich.cells import cell_len

    columns = []
    for name, column in table.items():
        spec = formats.get(str(name), {"f": ".4g", "i": ","}.get(column.dtype.kind, ""))
        cells = [str(name), *("" if gap else format(x, spec) for x, gap in zip(column, column.isna(), strict=True))]
        width = max(map(cell_len, cells))
        pads = [" " * (width - cell_len(cell)) for cell in cells]
        numeric = column.dtype.kind in "fiu"
        columns.append([pad + cell if numeric else cell + pad for cell, pad in zip(cells, pads, strict=True)])
    say("\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True)))


def write_file(path: Path, content: str | bytes, kind: OutputKind) -> None:
    write_output(path, content, kind)
    say(f"Wrote {path}", err=True)


def check_outputs(outputs: Iterable[tuple[Path | None, OutputKind]], inputs: Sequence[str] = ()) -> None:
    """Refuse, before any work, an output that would replace an input, another output or a data file."""
    paths = [check_output(path, kind, inputs).resolve() for path, kind in outputs if path]
    if len(set(paths)) < len(paths):
        raise DataError("Two outputs cannot be the same file. Give them different names.")


@contextmanager
def progress_display() -> Iterator[ProgressCallback]:
    """A callback that shows progress. The first Ctrl-C cancels through it, which keeps the best result so far."""
    from rich import progress as bars
    from rich.console import Console

    interrupted, started = False, time.monotonic()
    stages_logged: set[str] = set()

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        signal.signal(signal.SIGINT, usual_handler)

    def report(progress: Progress) -> None:
        if interrupted:
            raise Cancelled
        display.update(task, description=progress.stage, completed=progress.fraction or 0)
        if display.disable and time.monotonic() - started > QUIET_SECONDS and progress.stage not in stages_logged:
            stages_logged.add(progress.stage)
            say(f"{progress.stage}...", err=True)

    stage = bars.TextColumn("{task.description}", markup=False)
    columns = (bars.SpinnerColumn(), stage, bars.BarColumn(), bars.TimeElapsedColumn())
    display = bars.Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    task = display.add_task("Reading", total=1.0001)  # a finished stage must not stop the clock
    usual_handler = signal.signal(signal.SIGINT, interrupt)
    try:
        with display:
            yield report
    finally:
        signal.signal(signal.SIGINT, usual_handler)
