"""How closely channels move together, from slow changes to fast ones: measured, and as the model has it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cigraph.figures.names import hover_text, lines_of, name_ticks, short_names, tick_hovers
from cigraph.figures.style import BLUE, FAINT, GREEN, GREY, ORANGE, WASH, literal, new_figure, small_title
from cigraph.model.base import Model
from cigraph.model.nonparametric import nonparametric_spectra
from cigraph.model.spectra import Spectra
from cigraph.numerics import Floats, one_blas_thread

LEGIBLE_CHANNELS = 8
KINDS = {
    "partial_coherence": ("Direct", BLUE),
    "coherence": ("Overall", ORANGE),
    "power": ("Power", GREEN),
}
_UNITS = {"y": 365.25 * 86400, "d": 86400, "h": 3600, "min": 60, "s": 1, "ms": 1e-3, "µs": 1e-6}
# The most familiar first: a tick is left out if an earlier one is too near.
_PERIODS = "24 h,1 y,7 d,1 h,1 min,1 s,30 d,6 h,3 h,2 d,90 d,10 min,10 s,10 y,3 y,100 ms,10 ms,1 ms,100 µs,10 µs"
_MOST_POINTS = 36
_GAP = 0.07  # between the cells of the grid


@dataclass(frozen=True, eq=False)
class ModelSpectra:
    """All that the figures of this module draw for one model."""

    graph: nx.Graph
    step: pd.Timedelta | None
    measured: Spectra
    modelled: Spectra

    @classmethod
    def of(cls, model: Model) -> Self:
        prepared = model.prepared
        with one_blas_thread():
            measured = nonparametric_spectra(model.filtered.aligned)
            slowest = min(measured.frequencies[0], 0.02)
            frequencies = np.union1d(np.geomspace(slowest, 0.5, 60), np.linspace(0.1, 0.5, 40))
            return cls(model.graph, prepared.step, measured, model.spectra(frequencies))

    def curves(self, kind: str, a: str, b: str) -> list[tuple[Floats, Floats]]:
        """Measured and modelled values, each against a logarithmic axis from 0 (slowest) to 1 (fastest)."""
        first, second = map(self.measured.channels.index, (a, b))
        cell = np.s_[:, first] if kind == "power" else np.s_[:, first, second]
        (x, y), modelled = ((self.place(s.frequencies), getattr(s, kind)[cell]) for s in (self.measured, self.modelled))
        # The axis crowds the fast bands together, where they would be a blur: average those that lie close.
        _, groups, sizes = np.unique((x * _MOST_POINTS).astype(int), return_inverse=True, return_counts=True)
        return [(np.bincount(groups, x) / sizes, np.bincount(groups, y) / sizes), modelled]

    def place(self, frequency: Any) -> Any:
        slowest = self.modelled.frequencies[0]
        return np.log(frequency / slowest) / np.log(0.5 / slowest)

    def ticks(self, apart: float, margin: float = 0.0) -> dict[float, str]:
        """Round periods by their place on the axis."""
        if self.step is None:
            periods = {f"{rows} rows": float(rows) for rows in (10, 100, 1000, 3, 30, 300)}
        else:
            spelled = (period.split() for period in _PERIODS.split(","))
            periods = {f"{n} {unit}": int(n) * _UNITS[unit] / self.step.total_seconds() for n, unit in spelled}
        ticks: dict[float, str] = {}
        for label, steps in periods.items():
            place = float(self.place(1 / steps))
            if margin <= place <= 1 - margin and all(abs(place - other) >= apart for other in ticks):
                ticks[place] = label
        return dict(sorted(ticks.items()))


def leading_channels(graph: nx.Graph, start: Sequence[str] = ()) -> list[str]:
    """As many channels as a grid can show: from `start`, or the most linked one, on along the strongest edges."""
    chosen = list(start) or [max(graph, key=lambda name: graph.degree(name, weight="strength"))]
    while len(chosen) < min(LEGIBLE_CHANNELS, len(graph)):
        others = (name for name in graph if name not in chosen)
        chosen.append(max(others, key=lambda name: nx.cut_size(graph, [name], chosen, weight="strength")))
    return [name for name in graph if name in chosen]


def spectra_grid(
    spectra: ModelSpectra, channels: Sequence[str] | None = None, selected: Sequence[str] = (), height: int = 600
) -> go.Figure:
    """Partial coherence above the diagonal, coherence below, both from 0 to 1, and log power on it.

    All cells share one pair of axes, as plotly takes seconds to lay out many. A cell's `customdata` is `[a, b]`.
    """
    channels = channels or leading_channels(spectra.graph)
    n, inner = len(channels), 1 - _GAP
    lines: dict[tuple[str, int], list[Floats]] = {(kind, source): [] for kind in KINDS for source in (0, 1)}
    boxes, spots = [], []
    for row, a in enumerate(channels):
        for column, b in enumerate(channels):
            kind = _kind_at(row, column)
            curves = spectra.curves(kind, a, b)
            bottom = n - 1 - row
            for source, (x, y) in enumerate(_stretched(curves) if kind == "power" else curves):
                lines[kind, source] += [
                    np.column_stack([column + inner * x, bottom + inner * y]),
                    np.full((1, 2), np.nan),
                ]
            linked = row < column and spectra.graph.has_edge(a, b)
            boxes.append(_box(column, bottom, linked, chosen={a, b} == set(selected)))
            if row != column:
                spots.append((column + inner / 2, bottom + inner / 2, [a, b], hover_text(f"{a} – {b}")))
    ticks = spectra.ticks(apart=(0.09 if spectra.step is None else 0.045) * n, margin=0.018 * n)
    axis = {"showgrid": False, "fixedrange": True, "range": [-0.02, n - _GAP + 0.02]}
    font = {"size": 12 if max(map(len, channels)) * n <= 80 else 10}
    middles = np.arange(n) + inner / 2
    rows = name_ticks(channels, 20) | {"tickvals": middles[::-1], "tickfont": font}
    columns = {"tickvals": middles, "ticktext": _headings(channels), "tickfont": font, "tickangle": 0}
    figure = new_figure(
        height,
        xaxis=axis
        | {"tickvals": [c + inner * x for c in range(n) for x in ticks], "ticktext": [*ticks.values()] * n}
        | {"tickfont": {"size": 10}, "tickangle": 0, "ticks": "outside", "ticklen": 3, "tickcolor": GREY}
        | {"title": small_title(_grid_title(n, len(spectra.graph)))},
        xaxis2=axis | columns | {"overlaying": "x", "side": "top"},
        yaxis=axis | rows,
        yaxis2=axis | _scale(n),
        annotations=tick_hovers(rows, channels, "left") + tick_hovers(columns, channels, "top"),
        shapes=boxes,
        legend={
            "y": 0,
            "yref": "container",
            "traceorder": "normal",
            "itemclick": False,
            "itemdoubleclick": False,
            "font": {"size": 11},
        },
        hoverdistance=-1,
        margin={"t": 44},
    )
    traces = [_line(np.vstack(points).T, kind, source, 1.2) for (kind, source), points in lines.items() if points]
    handles = dict(zip(("x", "y", "customdata", "hovertext"), zip(*spots, strict=True), strict=False))
    unseen = {"mode": "markers", "marker": {"size": 0.6 * height / n, "color": "rgba(0,0,0,0)"}, "hoverinfo": "text"}
    drawn = [*traces, {**handles, **unseen, "xaxis": "x2", "yaxis": "y2"}]
    return figure.add_traces([*_grid_key(), *(trace | {"showlegend": False} for trace in drawn)])


def _kind_at(row: int, column: int) -> str:
    if row == column:
        return "power"
    return "partial_coherence" if row < column else "coherence"


def _grid_title(shown: int, channels: int) -> str:
    title = "Length of the swings, slow to fast"
    return title if shown == channels else f"{title}. Shown: {shown} of the {channels} channels"


def _scale(rows: int) -> dict[str, Any]:
    """0 and 1 beside each row but the last, which ends in a cell of power."""
    marks = [bottom + height for bottom in range(1, rows) for height in (0.08, 1 - _GAP - 0.08)]
    return {
        "overlaying": "y",
        "side": "right",
        "tickvals": marks,
        "ticktext": ["0", "1"] * (rows - 1),
        "tickfont": {"size": 10},
    }


def _grid_key() -> list[dict[str, Any]]:
    lines = {name: {"color": colour} for name, colour in KINDS.values()}
    lines |= {"Measured": {"color": GREY}, "Model": {"color": GREY, "dash": "4px,3px"}}
    return [{"x": [None], "y": [None], "mode": "lines", "name": name, "line": line} for name, line in lines.items()]


def pair_figure(spectra: ModelSpectra, a: str, b: str, height: int = 300) -> go.Figure:
    """One pair's coherence and partial coherence, with the level that chance reaches."""
    ticks = spectra.ticks(apart=0.14)
    title = {"text": "Length of the swings, slow to fast", "standoff": 6, "font": {"size": 12}}
    figure = new_figure(
        height,
        xaxis={"tickvals": list(ticks), "ticktext": list(ticks.values()), "range": [0, 1], "title": title},
        yaxis={"rangemode": "tozero", "maxallowed": 1.02},
        legend={"font": {"size": 11}},
        dragmode=False,
    )
    chance = spectra.measured.partial_coherence_by_chance
    figure.add_shape(type="rect", x0=0, x1=1, y0=0, y1=chance, fillcolor=FAINT, line_width=0, layer="below")
    for kind in ("coherence", "partial_coherence"):
        for source, (x, y) in enumerate(spectra.curves(kind, a, b)):
            hover = {"hoverinfo": "text", "hovertext": [f"{('Measured', 'Model')[source]}: {v:.2f}" for v in y]}
            figure.add_trace(_line(np.array([x, y]), kind, source, 1.7) | hover | {"showlegend": not source})
    return figure


def _headings(channels: Sequence[str]) -> list[str]:
    """Each name on a few lines, as wide as a column of the grid."""
    width = max(96 // len(channels), 6)
    labels = short_names(channels, min(2 * width, 20))
    return ["<br>".join(map(literal, lines_of(labels[name], width))) for name in channels]


def _stretched(curves: list[tuple[Floats, Floats]]) -> list[tuple[Floats, Floats]]:
    """The logarithms, on one scale that fills a cell."""
    logs = [np.log(y) for _, y in curves]
    lowest, spread = np.concatenate(logs).min(), max(np.ptp(np.concatenate(logs)), np.log(100))
    return [(x, 0.05 + 0.9 * (log - lowest) / spread) for (x, _), log in zip(curves, logs, strict=True)]


def _line(points: Floats, kind: str, modelled: int, width: float) -> dict[str, Any]:
    (name, colour), (x, y) = KINDS[kind], points.astype(np.float32)
    return {
        "x": x,
        "y": y,
        "name": name,
        "legendgroup": kind,
        "mode": "lines",
        "line": {
            "color": colour,
            "width": width * (1.3 if modelled else 1),
            "dash": "4px,3px" if modelled else "solid",
        },
        "opacity": 1 if modelled else 0.75,
        "hoverinfo": "skip",
    }


def _box(left: int, bottom: int, linked: bool, chosen: bool) -> dict[str, Any]:
    return {
        "type": "rect",
        "x0": left,
        "x1": left + 1 - _GAP,
        "y0": bottom,
        "y1": bottom + 1 - _GAP,
        "fillcolor": "rgba(42,134,196,0.16)" if linked else WASH,
        "line": {"color": GREY, "width": 1.5 if chosen else 0},
        "layer": "below",
    }
