"""One look for all figures. The colours read on white and on near-black, and apart for colour-blind readers."""

import html
from typing import Any

import plotly.graph_objects as go

# After Okabe and Ito, with the darkest and lightest moved toward the middle.
BLUE, ORANGE, GREEN, PINK, SKY, RED, GOLD, VIOLET = PALETTE = (
    "#2A86C4",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#A89A2E",
    "#8A72D6",
)
GREY = "#8793A0"
FAINT = "rgba(135,147,160,0.25)"
WASH = "rgba(135,147,160,0.09)"
POSITIVE, NEGATIVE = BLUE, RED
# Zero is see-through, so that it takes the colour of the page in either theme.
SEQUENTIAL = [[0, "rgba(42,134,196,0.04)"], [1, "rgba(42,134,196,1)"]]
EDGE_SHADES = [[0, "rgba(42,134,196,0.25)"], [1, "rgba(42,134,196,1)"]]  # the weakest edge is still not "no edge"
# For cells that are left empty where there is no link: even the weakest link shows its sign.
DIVERGING = [
    [0, "rgba(190,70,0,1)"],
    [0.5, "rgba(230,120,20,0.45)"],
    [0.5, "rgba(60,155,220,0.45)"],
    [1, "rgba(20,105,180,1)"],
]

_AXIS = {"gridcolor": FAINT, "zeroline": False, "automargin": True}
# The dashboard replaces the template's colours with those of its theme.
_TEMPLATE = {"layout": {"font": {"family": "sans-serif", "color": "#1F2933"}, "xaxis": _AXIS, "yaxis": _AXIS}}

# For any page with figures. plotly takes a swipe for a zoom, so it is not told of touches: the page then scrolls, and a
# tap still arrives, as a click. Without a mouse its toolbar is always shown, so that gets a line of its own.
TOUCH_HTML = """<style>
@media (hover: none), (max-width: 640px) {
  .js-plotly-plot {margin-top: 22px; overflow: visible !important}
  .js-plotly-plot .plotly .modebar {top: -22px}
}
</style>
<script>
document.addEventListener("touchstart", event => {
  if (event.target.closest(".js-plotly-plot")) event.stopPropagation();
}, {capture: true, passive: true});
</script>"""


def new_figure(height: int, **layout: Any) -> go.Figure:
    """An empty figure in the house style, with tight margins and any legend above it."""
    figure = go.Figure(
        layout={
            "template": _TEMPLATE,
            "height": height,
            "colorway": PALETTE,
            "margin": {"l": 8, "r": 8, "t": 24, "b": 8},
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
            "hovermode": "closest",
        }
    )
    return figure.update_layout(**layout) if layout else figure


def message_figure(text: str) -> go.Figure:
    """Words in the place of a chart that would be empty."""
    note = {"text": literal(text), "x": 0.5, "y": 0.5, "xref": "paper", "yref": "paper", "showarrow": False}
    hidden = {"visible": False, "fixedrange": True}
    return new_figure(120, xaxis=hidden, yaxis=hidden, annotations=[note | {"font": {"size": 14}}])


def small_title(text: str) -> dict[str, Any]:
    return {"text": text, "font": {"size": 12}}


def literal(text: str) -> str:
    """Text that plotly shows as it is, and not as markup, a template or a formula."""
    return html.escape(text, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def chart_config(name: str, image_format: str = "png") -> dict[str, Any]:
    """plotly's configuration for a figure that the browser saves under this name. No button leads to another host."""
    return {
        "displaylogo": False,
        "showSendToCloud": False,
        "modeBarButtonsToRemove": ["select2d", "lasso2d", "zoomIn2d", "zoomOut2d", "autoScale2d", "pan2d", "zoom2d"],
        "toImageButtonOptions": {"format": image_format, "filename": name, "scale": 3 if image_format == "png" else 1},
    }
