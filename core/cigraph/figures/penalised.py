"""The penalised estimator's path and blocks."""

import math

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cigraph.estimators.penalised.model import PenaltyPath
from cigraph.estimators.penalised.solution import PenalisedSolution
from cigraph.figures.names import hover_text, name_ticks, tick_hovers
from cigraph.figures.style import BLUE, DIVERGING, FAINT, ORANGE, new_figure
from cigraph.numerics import Floats

MOST_NAMES = 30  # on the axis of a heat map
BLOCKS_ACROSS = 3
BLOCK_LETTERS = 16  # of a name beside a block


def scores_figure(path: PenaltyPath, row: int, height: int = 320) -> go.Figure:
    """The path's own scores, with the fit in `row` ringed."""
    table = path.table.assign(delta=lambda table: table["score"] - table["score"].min())
    return path_figure(table, row - 1, "Score, above the best", height)


def path_figure(table: pd.DataFrame, shown: int | None, title: str, height: int = 320) -> go.Figure:
    """`table` has lambda1, edges and delta. A point's `customdata` is its row; the row `shown` is ringed."""
    figure = new_figure(
        height,
        xaxis={"type": "log", "title": "λ1", "dtick": 1, "tickformat": "~g"},
        yaxis=_compressed_axis(table["delta"].abs().max()) | {"title": title},
        showlegend=False,
    )
    heights = np.arcsinh(table["delta"] / 10)
    figure.add_scatter(
        x=table["lambda1"],
        y=heights,
        mode="lines+markers",
        line={"color": BLUE},
        cliponaxis=False,
        customdata=[[row] for row in range(len(table))],
        hovertext=[f"λ1 = {row.lambda1:g}: {row.edges} edges, {row.delta:+,.1f}" for row in table.itertuples()],
        hoverinfo="text",
        unselected={"marker": {"opacity": 1}},
    )
    if shown is not None:
        ring = {"symbol": "circle-open", "size": 16, "color": ORANGE, "line": {"width": 3}}
        figure.add_scatter(
            x=[table["lambda1"][shown]], y=[heights[shown]], marker=ring, cliponaxis=False, hoverinfo="skip"
        )
    return figure


def _compressed_axis(reach: float) -> dict[str, object]:
    """Scores span thousands while differences of ten matter, so heights are arcsinh(score / 10)."""
    powers = 10 ** np.arange(1, np.log10(max(reach, 10)) + 1).astype(int)
    ticks = np.concatenate([-powers[::-1], [0], powers])
    return {"tickvals": np.arcsinh(ticks / 10), "ticktext": [f"{tick:,}" for tick in ticks], "rangemode": "tozero"}


def blocks_figure(fit: PenalisedSolution, order: list[str]) -> go.Figure:
    """A heat map for each lag: sources down, targets across. Colour follows the root, so that weak links show."""
    places = [fit.space.names.index(name) for name in order]
    blocks = fit.link_sizes[:, places][:, :, places].astype(np.float32)
    across = min(len(blocks), BLOCKS_ACROSS)
    down = math.ceil(len(blocks) / across)
    marks = np.array([-1, -0.3, -0.05, 0, 0.05, 0.3, 1])
    bar = {"tickvals": _root(marks), "ticktext": [f"{mark:g}" for mark in marks], "thickness": 10}
    bar |= {"len": 0.8 / down, "y": 1, "yanchor": "top"}
    name_pixels = 7 * min(max(map(len, order)), BLOCK_LETTERS)  # the names stand upright below each block
    row_pixels = (520 if across == 1 and len(order) > 12 else 330) + name_pixels
    filled = 1 - (name_pixels + 50) / row_pixels
    figure = new_figure(
        down * row_pixels,
        coloraxis={"colorscale": DIVERGING, "cmin": -1, "cmax": 1, "colorbar": bar},
    )
    named = len(order) <= MOST_NAMES
    axis = {"showgrid": False, "fixedrange": True, "constrain": "domain", "showline": True, "mirror": True}
    axis |= {"linecolor": FAINT, "showticklabels": named, "tickfont": {"size": 9 if len(order) > 12 else 12}}
    axis |= name_ticks(order, BLOCK_LETTERS)
    notes = []
    for lag, block in enumerate(blocks):
        row, column = divmod(lag, across)
        x, y = (f"{letter}{lag + 1 if lag else ''}" for letter in "xy")
        left, top = column / across, 1 - row / down
        figure.layout[f"xaxis{lag + 1}"] = axis | {
            "anchor": y,
            "domain": [left, left + 0.94 / across],
            "tickangle": -90,
        }
        figure.layout[f"yaxis{lag + 1}"] = axis | {
            "anchor": x,
            "domain": [top - (filled if down > 1 else 0.99) / down, top],
            "autorange": "reversed",
            "scaleanchor": x,
            "showticklabels": named and column == 0,
        }
        figure.add_heatmap(
            z=np.where(block == 0, np.nan, _root(block)),
            hovertext=_cell_hovers(block, order),
            hoverinfo="text",
            hoverongaps=False,
            xaxis=x,
            yaxis=y,
            coloraxis="coloraxis",
        )
        place = {"x": 0.5, "y": 1, "xref": f"{x} domain", "yref": f"{y} domain", "yshift": 12}
        notes.append(place | {"text": f"Lag {lag}" if lag else "Same time", "showarrow": False, "yanchor": "middle"})
        if named:
            notes += tick_hovers(axis | {"tickangle": -90}, order, "bottom", x[1:])
            notes += tick_hovers(axis, order, "left", x[1:]) if column == 0 else []
    return figure.update_layout(annotations=notes)


def _cell_hovers(block: Floats, names: list[str]) -> list[list[str]]:
    hovers = [[""] * len(names) for _ in names]
    for source, target in np.argwhere(block):
        hovers[source][target] = hover_text(f"{names[source]} with {names[target]}: {block[source, target]:+.3f}")
    return hovers


def _root(values: Floats) -> Floats:
    return np.sign(values) * np.sqrt(np.abs(values))
