"""What the steps subtract from the readings."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd


@dataclass(frozen=True, eq=False)
class Component:
    """One thing that was subtracted, in the units of the transformed readings."""

    kind: Literal["cycle", "drift", "step"]
    values: pd.DataFrame  # a row for each row of the series, and a column for each channel
