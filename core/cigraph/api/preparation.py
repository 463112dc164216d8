"""The public way into preparation."""

from typing import Any

import numpy as np
import pandas as pd

from cigraph.preparation.prepared import Prepared
from cigraph.progress import ProgressCallback, silent
from cigraph.settings.preparation import PreparationSettings

Series = pd.DataFrame | np.ndarray | Prepared


def prepare(series: Series, *, progress: ProgressCallback = silent, **options: Any) -> Prepared:
    """Standardise a complete, evenly spaced table. `options` are the fields of `PreparationSettings`."""
    if isinstance(series, Prepared):
        return series
    settings = PreparationSettings.from_options(options)
    frame = pd.DataFrame(series).rename(columns=str)
    frame = frame[list(settings.channels or frame.columns)]
    values = frame.to_numpy(float)
    scales = values.std(axis=0)
    return Prepared(
        channels=tuple(frame.columns),
        index=frame.index,
        values=(values - values.mean(axis=0)) / scales,
        observed=np.isfinite(values),
        weights=np.ones(len(values)),
        scales=scales,
        step=None,
        cycle_rows=None,
        notes=(),
        settings=settings,
    )
