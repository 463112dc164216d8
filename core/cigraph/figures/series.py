"""What preparation did to the readings."""

import math
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cigraph.figures.names import name_ticks, tick_hovers
from cigraph.figures.style import BLUE, GOLD, GREEN, GREY, ORANGE, PINK, RED, SEQUENTIAL, VIOLET, literal, new_figure
from cigraph.numerics import Floats, Integers
from cigraph.preparation.prepared import LEFT, SPIKES, Prepared

MOST_POINTS = 9000  # of one line: a year of hours is drawn whole
STRETCHES = 1000  # of a longer one: more than the figure has pixels across
COVERAGE_COLUMNS = 180
_REMOVED = (ORANGE, GREEN, PINK, GOLD, VIOLET, RED)


def thinned(values: Floats) -> Integers:
    """The rows to draw: the lowest and highest of each stretch, so that no spike is lost and long gaps stay open."""
    if len(values) <= MOST_POINTS:
        return np.arange(len(values))
    length = math.ceil(len(values) / STRETCHES)
    stretches = np.pad(values, (0, -len(values) % length), constant_values=np.nan).reshape(-1, length)
    missing, starts = np.isnan(stretches), np.arange(0, len(values), length)
    lowest, highest = np.where(missing, np.inf, stretches).argmin(1), np.where(missing, -np.inf, stretches).argmax(1)
    return np.union1d(starts + lowest, starts + highest)


def series_figure(prepared: Prepared, channel: str, height: int = 440) -> go.Figure:
    """One channel as it was read, as the model sees it, and the weight of each moment."""
    place, times = prepared.channels.index(channel), _times(prepared)
    raw, values, observed = prepared.raw[:, place], prepared.values[:, place], prepared.observed[:, place]
    rows = {"yaxis": ("As read", 0.6, 1), "yaxis2": ("Prepared", 0.18, 0.56), "yaxis3": ("Weight", 0, 0.13)}
    axes = {
        axis: {"title": {"text": title, "font": {"size": 12}}, "domain": domain, "fixedrange": True}
        for axis, (title, *domain) in rows.items()
    }
    axes["yaxis3"] |= {"range": [0, 1.05], "tickvals": [0, 1]}
    traces = [_trace(times, raw, "Readings", GREY, showlegend=False)]
    if prepared.transforms[place] == "none":
        traces.append(_trace(times, prepared.trend[:, place], "Level and drift", ORANGE, width=2))
    traces += [
        _trace(times, np.where(observed, values, np.nan), "Prepared", BLUE, yaxis="y2", showlegend=False),
        _trace(times, prepared.weights, "Weight", GREY, yaxis="y3", showlegend=False),
    ]
    for name, colour, rows_marked, heights, axis in (
        ("Set aside", RED, prepared.faulty[:, place], raw, "y"),
        ("Filled in", GREY, ~observed, values, "y2"),
    ):
        dots = {"mode": "markers", "marker": {"size": 3.5, "color": colour}, "yaxis": axis}
        traces.append(_trace(times[rows_marked], heights[rows_marked], name, colour) | dots)
    figure = new_figure(height, xaxis={"anchor": "y3", "range": times[[0, -1]]}, showlegend=True, **axes)
    return figure.update_layout(legend_itemsizing="constant").add_traces(traces)


def cycle_excerpt(prepared: Prepared) -> int:
    """Rows that show the cycles well: seven of the shortest, or two years of daily readings."""
    rows = 731 if prepared.step == pd.Timedelta(days=1) else 7 * (prepared.cycle_rows or 24)
    return min(rows, len(prepared.values))


def cycle_figure(prepared: Prepared, channel: str, first_row: int = 0, height: int = 400) -> go.Figure:
    """The fitted cycles over the readings, without their level, for one `cycle_excerpt`."""
    part = np.s_[first_row : first_row + cycle_excerpt(prepared), prepared.channels.index(channel)]
    times = _times(prepared)[part[0]]
    readings = _trace(times, prepared.transformed[part] - prepared.trend[part], "Readings less their level", GREY, 1.2)
    cycles = _trace(times, prepared.cycles[part], "Cycles that were removed", ORANGE, 2.5)
    return new_figure(height, yaxis={"fixedrange": True}).add_traces([readings, cycles])


def coverage_figure(prepared: Prepared, height: int = 440) -> go.Figure:
    """The share of usable readings of each channel, through time."""
    names, times = prepared.all_channels, _times(prepared)
    first, span = times.min(), times.max() - times.min()
    count = min(COVERAGE_COLUMNS, max(len(times) // 3, 1))
    shares = np.array([_coverage(prepared.holding(name), name, first, span / count, count) for name in names])
    ticks = name_ticks(names) | {"tickfont": {"size": 11}}
    figure = new_figure(
        max(min(height, 90 + 45 * len(names)), 60 + 13 * len(names)),
        yaxis=ticks | {"autorange": "reversed", "showgrid": False, "fixedrange": True},
        xaxis={"showgrid": False},
        annotations=tick_hovers(ticks, names, "left"),
    )
    return figure.add_heatmap(
        x=first + span / count * pd.Index(np.arange(count) + 0.5),
        z=shares.astype(np.float32),
        zmin=0,
        zmax=1,
        ygap=2,
        colorscale=SEQUENTIAL,
        colorbar={
            "tickformat": ".0%",
            "thickness": 10,
            "outlinewidth": 0,
            "lenmode": "pixels",
            "len": 160,
            "y": 1,
            "yanchor": "top",
        },
        hovertemplate="%{x}: %{z:.0%} usable<extra></extra>",
    )


def _coverage(prepared: Prepared, channel: str, first: Any, width: Any, count: int) -> Floats:
    """The share of a channel's rows that are readings, in each column. A row of a slow channel may fill several."""
    places = np.asarray((_times(prepared) - first) / width, float)
    columns = places.astype(int).clip(0, count - 1)
    rows = np.bincount(columns, minlength=count)
    readings = np.bincount(columns, prepared.observed[:, prepared.channels.index(channel)], count)
    reach = int(np.median(np.diff(places)))
    shares = pd.Series(readings / np.where(rows > 0, rows, np.nan))
    return (shares.ffill(limit=reach) if reach else shares).fillna(0).to_numpy()


def variance_figure(prepared: Prepared, height: int = 440) -> go.Figure:
    """The share of each channel's variance that each step took out. A slow channel is shown at its own step."""
    names = prepared.all_channels
    shares = pd.DataFrame([prepared.holding(name).variance_shares.loc[name] for name in names]).fillna(0)
    colours = dict(zip(shares.columns.drop([SPIKES, LEFT]), cycle(_REMOVED), strict=False)) | {SPIKES: GREY, LEFT: BLUE}
    ticks = name_ticks(names) | {"tickfont": {"size": 11}}
    figure = new_figure(
        max(min(height, 110 + 45 * len(names)), 90 + 14 * len(names)),
        barmode="stack",
        yaxis=ticks | {"range": [len(names) - 0.5, -0.5], "showgrid": False, "fixedrange": True},
        xaxis={"tickformat": ".0%", "range": [0, 1.03], "fixedrange": True},
        annotations=tick_hovers(ticks, names, "left"),
        showlegend=True,
        legend_traceorder="normal",
    )
    for step, colour in colours.items():
        figure.add_bar(
            x=shares[step].to_numpy(),
            y=np.arange(len(names)),
            orientation="h",
            name=step.capitalize(),
            marker_color=colour,
            customdata=[literal(name) for name in names],
            hovertemplate=f"%{{customdata}}: %{{x:.0%}} {step}<extra></extra>",
        )
    return figure


def _times(prepared: Prepared) -> pd.Index:
    return prepared.index.tz_localize(None) if isinstance(prepared.index, pd.DatetimeIndex) else prepared.index


def _trace(times: pd.Index, values: Floats, name: str, colour: str, width: float = 0.8, **more: Any) -> dict[str, Any]:
    rows = thinned(values)
    line = {"color": colour, "width": width}
    return {"x": times[rows].to_numpy(), "y": values[rows], "name": name, "mode": "lines", "line": line, **more}
