"""Links, levels and correlations, group by group. Sectors of the wind are drawn as a rose."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from cigraph.figures.grids import MOST_LINES, NAME_LETTERS, grid_figure, of_all, pair_labels, strength_grid
from cigraph.figures.names import hover_text, lines_of, short_names
from cigraph.figures.stability import difference_figure
from cigraph.figures.style import (
    BLUE,
    FAINT,
    GREY,
    NEGATIVE,
    POSITIVE,
    literal,
    message_figure,
    new_figure,
    small_title,
)
from cigraph.model.space import Pair
from cigraph.numerics import Floats
from cigraph.result import pairs_in
from cigraph.stability.comparison import Comparison
from cigraph.stability.levels import by_swing, told_apart
from cigraph.stability.sectors import POINTS, widths_of

LINKS, LEVELS, PAIRS = "Direct links", "Levels", "Pair by pair"  # the parts of the view
HEIGHT = 380
PANELS = ([0.0, 0.45], [0.55, 1.0])
ROSE_PANELS = ([0.08, 0.42], [0.58, 0.92])


def comparison_figure(result: Comparison) -> go.Figure:
    """Each pair's strength in each group, clearest difference first."""
    if not any(result.samples):
        return message_figure("No group has enough rows that follow one another.")
    if len(result.names) == 2:
        return difference_figure(result)
    table = result.table[result.table[[*result.columns("linked"), "differs"]].any(axis=1)]
    if table.empty:
        return message_figure("No pair has an edge in any group.")
    shown = table.head(MOST_LINES)
    caption = "Strength; bold where the link differs" + of_all(len(shown), len(table), "pairs")
    rows = pair_labels(pairs_in(shown), result.model.channels)
    strengths = shown[result.columns("strength")].to_numpy(float)
    return strength_grid(strengths, rows, result.names, caption, shown["differs"].tolist())


def levels_figure(result: Comparison) -> go.Figure:
    """The channels' means, shaded by how far each lies from the channel's usual level."""
    channels = described_channels(result)
    shown = channels[:MOST_LINES]
    levels = result.levels.set_index("channel")
    shifts = np.array([levels.loc[name, "shift"] for name in shown])
    texts = [told_apart(*levels.loc[name, "mean"]) for name in shown]
    caption = "Mean reading; blue above the usual, red below" + of_all(len(shown), len(channels), "channels")
    return grid_figure(shifts / 1.5, texts, short_names(shown, 2 * NAME_LETTERS), result.names, caption, signed=True)


def correlations_figure(result: Comparison) -> go.Figure:
    """The plain correlations that differ most between the groups."""
    table = by_swing(result.correlations, result.undescribed).dropna(subset="swing")
    if table.empty:
        return message_figure("No two channels vary together within a group.")
    shown = table.head(MOST_LINES)
    values = shown[result.columns("correlation")].to_numpy(float)
    texts = [_signed(line) for line in values]
    caption = "Plain correlation, largest change first" + of_all(len(shown), len(table), "pairs")
    rows = pair_labels(pairs_in(shown), result.model.space.names)
    return grid_figure(values, texts, rows, result.names, caption, signed=True)


def level_figure(result: Comparison, channel: str) -> go.Figure:
    """One channel's mean by direction, or its quartiles in each group."""
    if result.rose is not None:
        return _level_rose(result.rose[channel].to_numpy(), channel)
    rows = result.levels[result.levels["channel"] == channel]
    places, quartiles = list(range(len(rows))), {"q1": rows["low"], "median": rows["median"], "q3": rows["high"]}
    boxes = {"type": "box", "x": places, "marker": {"color": BLUE}, "hoverinfo": "y", "name": "Middle half"}
    means = {"x": places, "y": rows["mean"], "mode": "markers", "name": "Mean", "hoverinfo": "y"}
    figure = new_figure(HEIGHT, xaxis=_group_axis(result.names, 60), yaxis={"title": small_title(literal(channel))})
    return figure.add_traces([boxes | quartiles, means | {"marker": {"symbol": "diamond", "size": 10}}])


def link_figure(result: Comparison, a: str, b: str) -> go.Figure:
    """One pair's strength in each group, beside its plain correlation."""
    table = result.pair(a, b)
    strengths, correlations = table["strength"].to_numpy(float), table["correlation"].to_numpy(float)
    panels = [
        (strengths, ["" if np.isnan(x) else f"{x:.3f}" for x in strengths], np.where(table["linked"], BLUE, GREY)),
        (correlations, _signed(correlations), np.where(correlations < 0, NEGATIVE, POSITIVE)),
    ]
    titles = ["Direct link's strength; grey without an edge", "Plain correlation; red if negative"]
    if np.isnan(strengths).all():
        titles[0] = "This pair's direct link is not compared"
    figure = new_figure(HEIGHT, showlegend=False, margin={"t": 64 if result.edges else 32, "b": 44})
    for place, (values, texts, colours) in enumerate(panels):
        reach = np.nanmax(np.abs(values), initial=(0.05, 0.5)[place])
        hovers = [hover_text(f"{name}: {text or 'not known'}") for name, text in zip(result.names, texts, strict=True)]
        looks = {"marker": {"color": colours, "opacity": 0.85}, "hovertext": hovers, "hoverinfo": "text"}
        draw = _add_petals if result.edges else _add_bars
        draw(figure, place, result, values, texts, reach, looks)
        above = {"x": np.mean(PANELS[place]), "y": 1, "xref": "paper", "yref": "paper", "yanchor": "bottom"}
        shift = 42 if result.edges else 6
        figure.add_annotation(above | small_title(titles[place]), xanchor="center", yshift=shift, showarrow=False)
    return figure


def described_channels(result: Comparison) -> list[str]:
    """Those whose level differs most come first."""
    return [name for name in result.levels["channel"].unique() if name not in result.undescribed]


def channel_shown(result: Comparison, view: Mapping[str, Any]) -> str:
    """The user's choice, or else the channel whose level differs most."""
    channels = described_channels(result) or list(result.model.space.names)
    return view["compared_channel"] if view.get("compared_channel") in channels else channels[0]


def pair_shown(result: Comparison, view: Mapping[str, Any]) -> Pair:
    """The user's choice, or else the pair whose link differs most clearly, or else whose correlation does."""
    chosen = tuple(view.get("compared_pair", ()))
    if len(set(chosen) & set(result.model.space.names)) == 2:
        return chosen
    differing = result.table.query("differs")
    clear = differing[differing[result.columns("linked")].any(axis=1)]
    return [*pairs_in(clear), *pairs_in(by_swing(result.correlations, result.undescribed)), *pairs_in(result.table)][0]


def further_figures(result: Comparison, view: Mapping[str, Any], is_open: bool = True) -> dict[str, go.Figure]:
    """What a report shows besides the links, by heading. Groups by time have only the part that is on screen."""
    figures: dict[str, go.Figure] = {}
    is_condition, part = result.settings.by is not None, view.get("compared_view") if is_open else None
    if is_condition or part == LEVELS:
        channel = channel_shown(result, view)
        figures |= {"Levels": levels_figure(result), f"The level of {channel}": level_figure(result, channel)}
    if is_condition or part == PAIRS:
        a, b = pair_shown(result, view)
        figures |= {"Plain correlations": correlations_figure(result), f"{a} and {b}": link_figure(result, a, b)}
    return figures


def _signed(values: Floats) -> list[str]:
    return ["" if np.isnan(value) else f"{value:+.2f}" for value in values]


def _group_axis(names: Sequence[str], letters: int) -> dict[str, Any]:
    """`letters` fit across the whole axis."""
    width = max(letters // len(names), 10)
    labels = ["<br>".join(map(literal, lines_of(name, width))) for name in short_names(names, 40).values()]
    return {"tickvals": list(range(len(names))), "ticktext": labels, "fixedrange": True, "showgrid": False}


def _add_bars(
    figure: go.Figure, place: int, result: Comparison, values: Floats, texts: list[str], reach: float, looks: Any
) -> None:
    number = ("", "2")[place]
    xaxis = _group_axis(result.names, 32) | {"domain": PANELS[place], "anchor": f"y{number}"}
    yaxis = {"range": [-1.2 * reach * place, 1.2 * reach], "anchor": f"x{number}", "fixedrange": True}
    figure.update_layout({f"xaxis{number}": xaxis, f"yaxis{number}": yaxis})
    bars = {"type": "bar", "y": values, "text": texts, "textposition": "outside"}
    figure.add_trace(bars | looks | {"x": list(range(len(values))), "xaxis": f"x{number}", "yaxis": f"y{number}"})


def _add_petals(
    figure: go.Figure, place: int, result: Comparison, values: Floats, texts: list[str], reach: float, looks: Any
) -> None:
    subplot, widths = ("polar", "polar2")[place], widths_of(result.edges)
    middles = (np.array(result.edges) + widths / 2) % 360
    labels = [f"{name.split()[0]}<br>{text}" for name, text in zip(result.names, texts, strict=True)]
    polar = _compass(middles, labels, {"range": [0, reach], "showticklabels": False})
    figure.update_layout({subplot: polar | {"domain": {"x": ROSE_PANELS[place]}}})
    petals = {"type": "barpolar", "r": np.abs(values), "theta": middles, "width": 0.94 * widths, "subplot": subplot}
    figure.add_trace(petals | looks)


def _level_rose(means: Floats, channel: str) -> go.Figure:
    if np.isnan(means).all():
        return message_figure(f"{channel} has too few readings in every direction.")
    low, high = np.nanmin(means), np.nanmax(means)
    # Petals of a level such as the air's pressure would all look alike if they started at zero.
    centre = 0 if 0 <= low <= 0.85 * high else low - 0.25 * (high - low)
    degrees = np.arange(len(means)) * 360 / len(means)
    hovers = [f"{point}: {text}" for point, text in zip(POINTS, told_apart(*means), strict=True)]
    petals = {"type": "barpolar", "r": means - centre, "base": centre, "theta": degrees, "width": 0.94 * degrees[1]}
    looks = {"marker": {"color": BLUE, "opacity": 0.75}, "hovertext": hovers, "hoverinfo": "text"}
    radial = {"range": [centre, high], "angle": 90 - degrees[np.nanargmin(means)], "nticks": 5}
    radial["tickangle"] = radial["angle"]  # upright, along the shortest petal
    title = {"text": literal(f"Mean of {channel}, by direction"), "font": {"size": 12, "weight": 400}, "x": 0.5}
    title["xanchor"] = "center"
    polar = _compass(degrees[::2], POINTS[::2], radial)
    return new_figure(HEIGHT + 40, polar=polar, title=title, margin={"t": 64, "b": 32}).add_trace(petals | looks)


def _compass(degrees: Floats, labels: Sequence[str], radial: dict[str, Any]) -> dict[str, Any]:
    around = {"direction": "clockwise", "rotation": 90, "tickvals": degrees, "ticktext": list(labels)}
    lines = {"gridcolor": FAINT, "showline": False, "ticks": ""}
    return {"bgcolor": "rgba(0,0,0,0)", "angularaxis": around | lines, "radialaxis": radial | lines}
