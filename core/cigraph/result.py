"""What every result offers, whichever function made it."""

import math
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from cigraph.errors import enough_memory

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from cigraph.analysis.analysis import Analysis

PAIR_COLUMNS = ["channel_a", "channel_b"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """A result has a `summary` in plain words, a `table`, `notes`, JSON and a figure."""

    # Set by `cigraph.load`, so that saving or reporting the result again loses nothing.
    saved_analysis: "Analysis | None" = field(default=None, init=False)

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON, which is what its command prints with `--json`."""
        raise NotImplementedError

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that an export holds, by file name."""
        raise NotImplementedError

    @enough_memory()
    def plot(self) -> "go.Figure":
        """Draw the result as the dashboard does.

        Returns
        -------
        plotly.graph_objects.Figure
            A notebook shows it; elsewhere, call its `show` or `write_html`.

        Examples
        --------
        >>> frame, _ = cigraph.simulate(channels=4, rows=500)
        >>> figure = cigraph.rank_graphs(frame).plot()
        """
        from cigraph.figures.results import figure_of

        return figure_of(self)

    def _display(self) -> tuple[str, pd.DataFrame]:
        """The sentence and the table that stand for the result in a terminal or a notebook."""
        raise NotImplementedError

    def __repr__(self) -> str:
        text, table = self._display()
        return f"{text}\n{table.to_string(float_format=_short_number, max_rows=60)}"

    def _repr_html_(self) -> str:
        text, table = self._display()
        return f"<p>{escape(text)}</p>{table.to_html(float_format=_short_number, max_rows=60)}"


def pairs_in(table: pd.DataFrame) -> list[tuple[str, str]]:
    return list(zip(table["channel_a"], table["channel_b"], strict=True))


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows as strict JSON, with the columns `channel_a` and `channel_b` as one `pair`."""
    rows = [{name: _plain(value) for name, value in row.items()} for row in table.to_dict("records")]
    if "channel_a" not in table:
        return rows
    return [{"pair": [row.pop("channel_a"), row.pop("channel_b")]} | row for row in rows]


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return value.isoformat()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _short_number(value: float) -> str:
    return f"{value:.2f}" if abs(value) >= 1 else f"{value:.3g}"
