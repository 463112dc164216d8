"""Sampling steps: as users type them, as notes spell them, and as jittered stamps stand for them."""

import re

import pandas as pd

from cigraph.errors import DataError
from cigraph.words import counted

DAY = pd.Timedelta(days=1)
MONTH = 365.25 * DAY / 12
_CALENDAR_STEP = re.compile(r"(\d*) ?(w|weeks?|m[se]|mo|months?|q[se]?|quarters?|y[se]?|years?|d|days?)")


def parsed_step(text: str, finest: pd.Timedelta) -> pd.Timedelta:
    try:
        if text.isdecimal():
            return int(text) * finest
        if not text.endswith("ms") and (match := _CALENDAR_STEP.fullmatch(text.strip().lower())):
            unit = {"d": DAY, "w": 7 * DAY, "m": MONTH, "q": 3 * MONTH, "y": 12 * MONTH}[match[2][0]]
            return int(match[1] or 1) * unit
        if not text.endswith("M"):  # months to some, minutes to others
            return pd.Timedelta((text if text[:1].isdigit() else "1" + text).lower())
    except (ValueError, OverflowError):
        pass
    raise DataError(f"The step '{text}' cannot be understood. Give one such as 30s, 10min, 1h, 1d, 1w or 1month.")


def step_in_words(step: pd.Timedelta) -> str:
    units = {"month": MONTH, "day": DAY} | {unit: pd.Timedelta(1, unit) for unit in ("hour", "minute", "second")}
    whole = (counted(step // length, unit) for unit, length in units.items() if not step % length)
    return next(whole, f"{step / pd.Timedelta(seconds=1):g} seconds")


def nominal_step(step: pd.Timedelta) -> pd.Timedelta:
    """The round step that a jittered or calendar interval stands for."""
    if step >= 27 * DAY and abs(step / MONTH - round(step / MONTH)) < 0.06:
        return round(step / MONTH) * MONTH
    for unit in ("1D", "1h", "5min", "1min", "5s", "1s"):
        rounded = step.round(unit)
        if abs(rounded - step) <= 0.015 * step and rounded <= 12 * pd.Timedelta(unit):
            return rounded
    return step
