"""One kind of time for all tables. Durations and row numbers become dates, and turn back at the end."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.preparation.durations import parsed_step, step_in_words
from cigraph.words import counted

MONDAY = pd.Timestamp("1970-01-05")
ROW = pd.Timedelta(nanoseconds=1000)  # stands for one row; too short for any calendar to matter


@dataclass(frozen=True, eq=False)
class Timeline:
    kind: Literal["dates", "durations", "rows"]
    times: pd.DatetimeIndex  # of each row of the table
    first_number: int = 0
    numbering: int = 1  # from one row's number to the next

    @classmethod
    def of(cls, index: pd.Index) -> Self:
        if isinstance(index, pd.DatetimeIndex):
            return cls("dates", index)
        if isinstance(index, pd.TimedeltaIndex):
            return cls("durations", MONDAY + index)
        numbers = index.to_numpy()
        distances = np.diff(numbers)
        numbering = int(np.gcd.reduce(distances))
        if np.mean(distances == numbering) < 0.3:  # labels, not row numbers
            return cls.of(pd.RangeIndex(len(index)))
        rows = pd.Index((numbers - numbers[0]) // numbering)
        return cls("rows", MONDAY + rows * ROW, int(numbers[0]), numbering)

    def labels(self, times: pd.DatetimeIndex) -> pd.Index:
        """These times as the table would give them."""
        if self.kind == "dates":
            return times
        if self.kind == "durations":
            return times - MONDAY
        return self.first_number + (times - MONDAY) // ROW * self.numbering

    def in_words(self, step: pd.Timedelta) -> str:
        return counted(step // ROW, "row") if self.kind == "rows" else step_in_words(step)

    def resampled_step(self, text: str, finest: pd.Timedelta) -> pd.Timedelta:
        """The step that the option `resample` asks for."""
        if self.kind == "rows":
            rows = len(self.times)
            if not (text.isdecimal() and 0 < int(text) <= rows):
                raise DataError(f"Without times, resample must be a number of rows, up to {rows:,}; not '{text}'.")
            return int(text) * ROW
        step = parsed_step(text, finest)
        if step < finest:
            raise DataError(f"The data's step is {step_in_words(finest)}, so resample must be at least that.")
        return step
