"""A known table, written in random layouts, comes back as it was or raises a question. It is never another table."""

import csv
import io
import os

import numpy as np
import pandas as pd
import pytest

from cigraph import Ambiguous
from tests.reading.samples import reading

STAMPS = [
    (["time"], ["%Y-%m-%d %H:%M:%S"]),
    (["Datum"], ["%Y-%m-%dT%H:%M+0100"]),
    (["when"], ["%Y-%m-%d %H:%M:%S +01:00"]),
    (["when"], ["%d %b %Y %H:%M"]),
    (["Date", "Time"], ["%d/%m/%Y", "%H:%M"]),
    (["Date", "Time"], ["%m/%d/%y", "%I:%M %p"]),
    (["Datum", "Zeit"], ["%d.%m.%Y", "%H.%M.%S"]),
    (["stamp"], ["%Y%m%d%H%M"]),
    (["date", "hhmm"], ["%Y%m%d", "%H%M"]),
    (["year", "month", "day", "hour", "minute"], ["%Y", "%m", "%d", "%H", "%M"]),
    (["Year", "DOY", "PST"], ["%Y", "%j", "%H%M"]),
    (["date", "seconds after midnight"], ["%Y-%m-%d", "{second}"]),
    (["year", "decimal doy"], ["%Y", "{day}"]),
    (["ts"], ["{unix}"]),
    (["Date"], ["{serial}"]),
]
QUANTITIES = ["CO", "NO2", "PM2.5", "temp", "rh", "flow", "level"]
TITLES = [[], [["Export 12"], []], [["Logger", "A7"], ["Height", "12"], ["End time:", "2024-01-05 12:00"]], [["# raw"]]]
FOOTERS = [[], [[], ["End of report"]], [["Total", "12", "13"]]]


def known_table(random):
    """Smooth series with gaps, at one or two sites."""
    step = random.choice(["10min", "h", "h", "D"])
    start = pd.Timestamp("2021-01-01") + pd.Timedelta(days=int(random.integers(0, 700)))
    index = pd.date_range(start, periods=24 * random.integers(2, 6), freq=step)
    sites = ["North", "South"][: random.integers(1, 3)]
    columns = pd.MultiIndex.from_product([sites, random.choice(QUANTITIES, random.integers(2, 5), replace=False)])
    sizes = random.choice([0.5, 20, 1000, 40_000], len(columns))
    values = sizes * np.exp(0.03 * random.normal(size=(len(index), len(columns))).cumsum(axis=0))
    values = np.column_stack([own.round(random.choice([0, 1, 2, 3]) + (own[0] < 100)) for own in values.T])
    values[1:-1][random.random(values[1:-1].shape) < 0.05] = np.nan
    return pd.DataFrame(values, index, columns)


class Writer:
    def __init__(self, random):
        self.random = random
        self.separator = self.any(",;\t| ")
        self.time_names, self.formats = self.any(STAMPS)
        self.marks = self.any([".", ".", ",", ".,", ",."])  # for decimals, and for thousands
        self.gap = self.any(["NA", "-", "-99999", *[""] * (self.separator != " ")])
        self.flagged = random.random() < 0.25

    def any(self, options):
        return options[self.random.integers(len(options))]

    def number(self, value):
        text = f"{value:,.10g}" if len(self.marks) > 1 else f"{value:.10g}"
        return text.translate(str.maketrans({".": self.marks[0], ",": self.marks[1:]}))

    def time(self, moment):
        second = 3600 * moment.hour + 60 * moment.minute
        counts = {"day": moment.day_of_year + second / 86400, "serial": moment.timestamp() / 86400 + 25569}
        counts = {name: f"{value:.6f}".replace(".", self.marks[0]) for name, value in counts.items()}
        return [
            f"{moment:{form}}".format(second=second, unix=int(moment.timestamp()), **counts) for form in self.formats
        ]

    def names(self, names):
        return [cell for name in names for cell in [name, f"{name}_flag"][: 1 + self.flagged]]

    def cells(self, values):
        if self.flagged:
            return [cell for x in values for cell in (["0", "invalid"] if np.isnan(x) else [self.number(x), "ok"])]
        return [self.gap if np.isnan(x) else self.number(x) for x in values]

    def wide(self, frame):
        names = [f"{quantity}_{site}" for site, quantity in frame]
        rows = [[*self.time(time), *self.cells(row)] for time, *row in frame.itertuples()]
        return [[*self.time_names, *self.names(names)], *rows[:: self.any([1, 1, -1])]]

    def long(self, frame):
        rows = [
            [site, *self.time(time), quantity, *self.cells([value]), "ppb"]
            for (site, quantity), values in frame.items()
            for time, value in values.items()
        ]
        return [["station", *self.time_names, "parameter", *self.names(["value"]), "unit"], *rows]

    def blocks(self, frame):
        rows = []
        for site in frame.columns.unique(0):
            own = frame[site].sample(frac=1, axis=1, random_state=self.random)
            rows += [[site], [*self.time_names, *self.names(own)]]
            rows += [[*self.time(time), *self.cells(row)] for time, *row in own.itertuples()]
        return rows

    def hours(self, frame):
        if frame.index.freq != "h":
            return self.long(frame)
        heading, self.flagged = self.any(["H{:02}", "{:02}:00", "{}"]), False
        rows = [
            [site, quantity, f"{values.index[start]:%Y-%m-%d}", *self.cells(values.iloc[start : start + 24])]
            for (site, quantity), values in frame.items()
            for start in range(0, len(frame), 24)
        ]
        return [["site", "parameter", "date", *map(heading.format, range(24))], *rows]

    def written(self, frame):
        rows = self.any([self.wide, self.long, self.blocks, self.hours])(frame)
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.separator, lineterminator=self.any(["\n", "\r\n"]))
        writer.writerows([*self.any(TITLES), *rows, *self.any(FOOTERS)])
        return text.getvalue()


def outcomes(text, depth=3, **options):
    """The tables to which the answers to the reader's questions lead."""
    try:
        return [reading(text, **options).frame]
    except Ambiguous as question:
        assert depth and question.lines, question
        answers = [options | {question.option: value} for value in question.choices.values()]
        return [frame for answer in answers for frame in outcomes(text, depth - 1, **answer)]


def is_same(found, expected):
    if found.shape != expected.shape or not found.index.tz_localize(None).equals(expected.index):
        return False
    for (site, quantity), values in expected.items():
        several = expected.columns.unique(0).size > 1
        names = [name for name in found if quantity in name and (site in name or not several)]
        if len(names) != 1 or not np.allclose(found[names[0]], values, equal_nan=True):
            return False
    return True


@pytest.mark.parametrize("seed", range(int(os.environ.get("CIGRAPH_LAYOUTS", 120))))
def test_a_known_table_comes_back_or_an_answer_brings_it_back(seed):
    random = np.random.default_rng(seed)
    frame = known_table(random)
    text = Writer(random).written(frame)
    assert any(is_same(found, frame) for found in outcomes(text)), text[:600]
