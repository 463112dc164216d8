"""How the score depends on the lag."""

import plotly.graph_objects as go

from cigraph.figures.style import BLUE, GREY, new_figure
from cigraph.model.ranking import Ranking
from cigraph.settings.ranking import CRITERIA


def lag_figure(ranking: Ranking, height: int = 220) -> go.Figure:
    """The best score found at each lag that was tried, less the best of all."""
    lags, best = list(ranking.lag_scores), ranking.best
    gaps = [max(score - best.score, 0) for score in ranking.lag_scores.values()]
    name = f"Δ{CRITERIA[ranking.settings.criterion]}"
    figure = new_figure(
        height,
        xaxis={"title": {"text": "Lag", "standoff": 10}, "dtick": 1 + (lags[-1] - lags[0]) // 13, "fixedrange": True},
        yaxis={"title": name, "rangemode": "tozero", "fixedrange": True},
        margin={"t": 8},
    )
    return figure.add_scatter(
        x=lags,
        y=gaps,
        mode="lines+markers",
        line={"color": GREY, "width": 1.5},
        marker={
            "color": [BLUE if lag == best.lag else GREY for lag in lags],
            "size": [11 if lag == best.lag else 6 for lag in lags],
            "opacity": 1,
        },
        cliponaxis=False,
        hovertemplate=f"Lag %{{x}}: {name} %{{y:,.1f}}<extra></extra>",
    )
