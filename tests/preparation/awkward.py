"""Tables that a model was not made for: held, binary, sparse, quantised, nearly constant and nearly collinear."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def awkward_table(seed):
    """A table, and the kind of each of its channels after the first."""
    random = np.random.default_rng(seed)
    rows = int(random.choice([60, 150, 400, 1200]))
    steps = np.arange(rows)

    def smooth():
        return lfilter([1], [1, -random.choice([0, 0.7, 0.99])], random.standard_normal(rows))

    def pick(*choices):
        return choices[random.integers(len(choices))]

    makers = {
        "ordinary": lambda last: smooth(),
        "held": lambda last: smooth()[steps - steps % pick(2, 6, 24)].round(pick(0, 3)),
        "held at random": lambda last: smooth()[np.maximum.accumulate(steps * (random.random(rows) < 0.1))],
        "switch": lambda last: np.cumsum(random.random(rows) < pick(0.005, 0.05)) % 2,
        "timer": lambda last: steps % pick(2, 7.5, 24) < 1.5,
        "alarm": lambda last: random.poisson(pick(0.003, 0.05), rows),
        "one event": lambda last: steps == pick(0, 3, rows // 2, rows - 2, rows - 1),
        "one step": lambda last: steps >= pick(1, rows // 2, rows - 3),
        "quantised": lambda last: (smooth() / pick(2, 5)).round(),
        "nearly constant": lambda last: 1e6 + smooth() * pick(1e-3, 1e-6),
        "one huge value": lambda last: smooth() + 1e12 * (steps == rows // 3),
        "tiny": lambda last: smooth() * pick(1e-200, 1e-90, 1e150),
        "wave": lambda last: np.sin(steps / pick(1.3, 40, 900)) + pick(0, 1e-7, 1e-4) * smooth(),
        "filtered": lambda last: lfilter([1], np.poly([0.9] * 4), smooth()),
        "nearly a copy": lambda last: last + last.std() * pick(1e-9, 1e-5, 1e-2) * random.standard_normal(rows),
        "delayed": lambda last: np.roll(last, pick(1, 3, 11)),
        "changes": lambda last: np.diff(last, prepend=last[0]),
        "threshold": lambda last: last > np.median(last),
        "total": lambda last: np.cumsum(np.abs(last)),
    }
    kinds = [str(kind) for kind in random.choice(list(makers), random.integers(2, 6))]
    columns = [smooth()]
    with np.errstate(over="ignore", under="ignore"):
        for kind in kinds:
            columns.append(np.asarray(makers[kind](columns[-1]), float))
    table = pd.DataFrame(np.column_stack(columns)).add_prefix("x")
    table = table.mask(random.random((rows, pick(1, table.shape[1]))) + np.zeros(table.shape) < pick(0, 0, 0.02, 0.3))
    if random.random() < 0.7:
        table.index = pd.date_range("2024-01-01", periods=rows, freq=pick("10min", "h", "D"))
    if random.random() < 0.2:
        table.attrs["runs"] = [[f"run {row}", _label(table.index[row])] for row in range(0, rows, rows // 3)]
    return table, kinds


def _label(start):
    return start.isoformat() if isinstance(start, pd.Timestamp) else int(start)
