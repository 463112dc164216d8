"""One small table, and ways to write and read it."""

import numpy as np
import pandas as pd

from cigraph.api.reading import Upload, inspect


def table(rows=60, step="h", start="2021-03-12", seed=0):
    values = np.random.default_rng(seed).normal(20, 3, (rows, 2)).round(2)
    return pd.DataFrame(values, pd.date_range(start, periods=rows, freq=step), ["a", "b"])


def written(head, row, frame):
    """`row` is a format with the time `t`, the readings `a` and `b`, and the row's number `i`."""
    lines = [
        row.format(
            t=t, a=a, b=b, i=i, half="ap"[t.hour > 11], unix=int(t.timestamp()), serial=t.timestamp() / 86400 + 25569
        )
        for i, (t, a, b) in enumerate(frame.itertuples())
    ]
    return "\n".join([*filter(None, [head]), *lines, ""])


def reading(*texts, **options):
    files = [
        Upload(f"{name}.csv", text.encode() if isinstance(text, str) else text)
        for name, text in zip("pqrs", texts, strict=False)
    ]
    return inspect(files, **options)


def assert_same(found, expected):
    assert list(found.index.tz_localize(None)) == list(expected.index)
    np.testing.assert_allclose(found.to_numpy(), expected.to_numpy())
