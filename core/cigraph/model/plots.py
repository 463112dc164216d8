"""A model's figures. Each imports plotly only when it is asked for."""

from typing import TYPE_CHECKING, Any

from cigraph.errors import enough_memory
from cigraph.result import Result
from cigraph.settings.display import DisplaySettings

if TYPE_CHECKING:
    import plotly.graph_objects as go


class ModelPlots(Result):
    """A part of `Model`."""

    @enough_memory()
    def plot(self: Any, **display: Any) -> "go.Figure":
        """Draw the graph as the dashboard does.

        Parameters
        ----------
        **display
            The fields of `DisplaySettings`, such as `nodes="sites"`, `colour`, `fainter`, `scale` and `centre`.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> frame, _ = cigraph.simulate(channels=4, rows=500)
        >>> model = cigraph.rank_graphs(frame, sites={"x*": "Town", "x3": "Hill", "x4": "Hill"}).best
        >>> figure = model.plot(nodes="sites", coordinates={"Town": "47.37,8.54", "Hill": "47.35,8.49"})
        """
        from cigraph.figures.model import GraphDrawing

        return GraphDrawing(self, display=DisplaySettings.from_options(display)).figure()

    def plot_spectra(self: Any, *channels: str) -> "go.Figure":
        """Draw the model's spectra over those measured from the series, as the Spectra page does.

        Parameters
        ----------
        *channels : str
            Two names give that pair's figure, and more give a grid. By default, a grid of up to eight.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> frame, _ = cigraph.simulate(channels=4, rows=500)
        >>> figure = cigraph.rank_graphs(frame).best.plot_spectra("x1", "x2")
        """
        from cigraph.figures.spectra import ModelSpectra, pair_figure, spectra_grid

        names = [str(name) for name in channels]
        spectra = ModelSpectra.of(self.holding(*names) if names else self)
        return pair_figure(spectra, names[0], names[1]) if len(names) == 2 else spectra_grid(spectra, names)

    def plot_delays(self: Any, a: str, b: str) -> "go.Figure":
        """Draw `cross_correlation`.

        Parameters
        ----------
        a, b : str

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> frame, _ = cigraph.simulate(channels=3, rows=500)
        >>> figure = cigraph.rank_graphs(frame).best.plot_delays("x1", "x2")
        """
        from cigraph.figures.time import delay_figure

        return delay_figure(self.cross_correlation(a, b), str(a), str(b), self.prepared.step)

    def plot_scales(self: Any) -> "go.Figure":
        """Draw each link's strength at each step that was examined.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> frame, _ = cigraph.simulate(channels=3, rows=2000)
        >>> figure = cigraph.rank_graphs(frame).best.plot_scales()
        """
        from cigraph.figures.time import scales_figure

        return scales_figure(self.evidence)
