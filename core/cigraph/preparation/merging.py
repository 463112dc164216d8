"""Steps that make one channel of several: a column that every site repeats, and replicate sensors."""

from dataclasses import replace

import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.preparation.directions import is_direction
from cigraph.preparation.logbook import Logbook
from cigraph.preparation.readings import Readings

REPEATED = "every site has the same readings, so one copy stands for all"
_FEWEST_TOGETHER = 30  # rows, to compare the sensors' levels on


def leave_out_repeats(readings: Readings) -> tuple[Readings, Logbook]:
    if not readings.settings.applies("screen_channels"):
        return readings, Logbook()
    kept = readings.catalogue.repeated
    repeats = [name for name in readings.channels if kept.get(name, name) != name and kept[name] in readings.table]
    return readings, Logbook(left_out=dict.fromkeys(repeats, REPEATED))


def average_replicates(readings: Readings) -> tuple[Readings, Logbook]:
    """Each average takes the place of its first sensor."""
    table, cadences, logbook = readings.table, dict(readings.cadences), Logbook()
    for name, columns in readings.catalogue.together.items():
        sensors = [column for column in columns if column in table]
        if not sensors:
            continue
        _check(readings, sensors)
        average = _average(table[sensors])
        table = table.drop(columns=sensors[1:]).rename(columns={sensors[0]: name})
        table[name], cadences[name] = average, cadences[sensors[0]]
        logbook.notes.append(f"{name} is the average of {short_list(sensors, 12)}, in the units of the first.")
    return replace(readings, table=table, cadences=cadences), logbook


def _check(readings: Readings, sensors: list[str]) -> None:
    listed = short_list(sensors)
    if len({readings.cadences[name].step for name in sensors}) > 1:
        raise DataError(f"{listed} are recorded at different steps, so they cannot be averaged. Keep them apart.")
    if any(is_direction(name, readings.table[name].dropna().to_numpy()) for name in sensors):
        raise DataError(f"{listed} hold a compass direction, which has no average. Choose one of them.")


def _average(sensors: pd.DataFrame) -> pd.Series:
    """Each is first put on the scale of the first, so that the average does not jump when one drops out."""
    together = sensors.dropna()
    compared = together if len(together) >= _FEWEST_TOGETHER and (together.std() > 0).all() else sensors
    signs = compared.corr().iloc[0].map(lambda correlation: -1 if correlation < 0 else 1)
    standardised = (sensors - compared.mean()) / compared.std() * signs
    return standardised.mean(axis=1) * compared.std().iloc[0] + compared.mean().iloc[0]
