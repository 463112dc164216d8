"""Links in time: by the step at which they show, and by their delay."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cigraph.evidence.evidence import Evidence
from cigraph.figures.names import hover_text, short_names
from cigraph.figures.style import BLUE, FAINT, GREY, SEQUENTIAL, literal, new_figure
from cigraph.model.scales import duration, time_unit
from cigraph.result import PAIR_COLUMNS, pairs_in

MOST_ROWS = 24
FEWEST_DELAYS = 12  # steps either way


def scales_figure(evidence: Evidence, height: int | None = None) -> go.Figure:
    """Each link's strength at each step, main links first. The `customdata` of a cell is `[a, b]`."""
    table, scales = evidence.table, evidence.wording.scales
    linked = table[table["verdict"] == "linked"].sort_values(["main", "strongest"], ascending=False, kind="stable")
    pairs = pairs_in((linked if len(linked) else table).head(MOST_ROWS))
    strengths = evidence.by_scale.pivot(index=PAIR_COLUMNS, columns="scale", values="strength")
    strengths = strengths.reindex(index=pairs, columns=[scale.label for scale in scales]).to_numpy()
    names = short_names(evidence.wording.channels, 16)
    axis = {"showgrid": False, "fixedrange": True}
    figure = new_figure(
        height or 90 + 26 * len(pairs),
        xaxis=axis | {"tickvals": np.arange(len(scales)), "ticktext": [scale.words for scale in scales], "side": "top"},
        yaxis=axis | {"tickvals": np.arange(len(pairs)), "range": [len(pairs) - 0.5, -0.5]},
        showlegend=False,
    )
    figure.update_yaxes(ticktext=[literal(f"{names[a]} – {names[b]}") for a, b in pairs])
    colours = {"zmin": 0, "zmax": 1.2, "colorscale": SEQUENTIAL, "showscale": False}  # pale enough to read text on
    figure.add_heatmap(z=np.sqrt(strengths), xgap=2, ygap=2, hoverinfo="skip", **colours)
    cells = [(row, column, float(value)) for (row, column), value in np.ndenumerate(strengths)]
    return figure.add_scatter(
        x=[column for _, column, _ in cells],
        y=[row for row, *_ in cells],
        mode="markers+text",
        marker={"symbol": "square", "size": 22, "color": "rgba(0,0,0,0)"},
        text=[f"{value:.2g}" if value > 0 else "" if value == 0 else "not recorded" for *_, value in cells],
        customdata=[list(pairs[row]) for row, *_ in cells],
        hovertext=[hover_text(f"{' – '.join(pairs[row])}, step {scales[column].words}") for row, column, _ in cells],
        hoverinfo="text",
    )


def delay_figure(correlations: pd.DataFrame, a: str, b: str, step: pd.Timedelta | None, height: int = 260) -> go.Figure:
    """`correlations` is `Model.cross_correlation(a, b)`. It opens on the delays around zero and the peak."""
    delays, values, chance = correlations.index.to_numpy(), correlations["correlation"], correlations["chance"]
    clear = delays[np.abs(values) > np.maximum(2 * chance, np.abs(values).max() / 2)]
    reach = max(FEWEST_DELAYS, 1.3 * np.abs(clear).max(initial=0)) + 0.5
    unit, steps = time_unit(reach, step)
    names = short_names([a, b], 18)
    title = literal(f"← {names[b]} leads      Delay in {unit}s      {names[a]} leads →")
    figure = new_figure(
        height,
        xaxis={"range": [max(-reach, delays[0] - 0.5) / steps, min(reach, delays[-1] + 0.5) / steps], "title": title},
        yaxis={"title": "Partial correlation", "zeroline": True, "zerolinecolor": GREY},
        showlegend=False,
    )
    figure.update_xaxes(title_font_size=12).update_yaxes(title_font_size=12)
    band = {"mode": "lines", "line": {"width": 0}, "fill": "toself", "fillcolor": FAINT, "hoverinfo": "skip"}
    figure.add_scatter(x=np.r_[delays, delays[::-1]] / steps, y=np.r_[chance, -chance[::-1]], **band)
    hovers = [f"{duration(abs(delay), step)}: {value:+.2f}" for delay, value in zip(delays, values, strict=True)]
    return figure.add_bar(
        x=delays / steps,
        y=values,
        marker={"color": BLUE, "line": {"width": 0.5, "color": BLUE}},
        hovertext=hovers,
        hoverinfo="text",
    )
