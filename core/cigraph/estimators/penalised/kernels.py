"""Compiled loops for the quadratic form tr(L D R D), where the symmetric D is sparse and given by its entries.

R is (nT, nT). L covers the last k rows and columns only, and `work` is D·L, of shape (nT, k).
Plain loops and no allocation keep the first compilation short.
"""

from cigraph.estimators.penalised.compiling import compiled
from cigraph.numerics import Flags, Floats, Integers

Cells = tuple[Integers, int, int]  # entries, and the layout's channel count and first period


@compiled
def apply_form(  # noqa: C901
    cells: Cells, active: Flags, left: Floats, right: Floats, vector: Floats, scratch: Floats, sums: Floats
) -> None:
    """Sum R·D·L over the cells of each active entry, where `vector` fills D. If k = nT, L must equal R."""
    entries, n, first = cells
    size, k = len(right), len(left)
    past, work, turned = size - k, scratch[0], scratch[1]
    for a in range(size):
        for i in range(k):
            work[a, i] = 0.0
    for e in range(len(entries)):
        target, lag, source, value = entries[e, 0], entries[e, 1], entries[e, 2], vector[e]
        for period in range(max(first, lag), size // n if value else 0):
            a, b = (period - lag) * n + source, period * n + target
            for _ in range(2 if a != b and a >= past else 1):
                for i in range(k):
                    work[a, i] += value * left[b - past, i]
                a, b = b, a
    for i in range(k):
        for a in range(size):
            turned[i, a] = work[a, i]
    for e in range(len(entries)):
        target, lag, source = entries[e, 0], entries[e, 1], entries[e, 2]
        total = 0.0
        for period in range(max(first, lag), size // n if active[e] else 0):
            a, b = (period - lag) * n + source, period * n + target
            for _ in range(2 if a != b and a >= past > 0 else 1):
                for i in range(size):
                    total += right[a, i] * turned[b - past, i]
                a, b = b, a
        sums[e] = total if past or (lag == 0 and source == target) else 2 * total


@compiled
def curvatures(cells: Cells, left: Floats, right: Floats, sums: Floats) -> None:
    """The form's value for each entry alone."""
    entries, n, first = cells
    past = len(right) - len(left)
    for e in range(len(entries)):
        target, lag, source = entries[e, 0], entries[e, 1], entries[e, 2]
        total = 0.0
        for period in range(max(first, lag), len(right) // n):
            a, b = (period - lag) * n + source, period * n + target
            for other in range(max(first, lag), len(right) // n):
                c, d = (other - lag) * n + source, other * n + target
                total += right[a, c] * left[b - past, d - past]
                if a != b and a >= past:
                    total += right[b, d] * left[a - past, c - past] + 2 * right[a, d] * left[b - past, c - past]
        sums[e] = total


@compiled
def sweep(  # noqa: C901
    cells: Cells,
    left: Floats,
    right: Floats,
    coupling: tuple[Integers, Integers, Floats],
    gradient: Floats,
    curvature: Floats,
    penalty: Floats,
    values: Floats,
    step: Floats,
    work: Floats,
    panel: Floats,
) -> float:
    """One round of coordinate descent, which updates `step` (D) and `work`. Returns Σ curvature · change².

    `coupling` is Q in compressed rows. `panel` holds the columns of `work` for one target, where they read quickly.
    """
    entries, n, first = cells
    size, k = work.shape
    past, periods = size - k, size // n
    starts, partners, strengths = coupling
    moved = 0.0
    for e in range(len(entries)):
        target, lag, source = entries[e, 0], entries[e, 1], entries[e, 2]
        if e == 0 or target != entries[e - 1, 0]:
            for i in range(size):
                for period in range(first, periods):
                    panel[period, i] = work[i, period * n + target - past]
        slope = 0.0
        for period in range(max(first, lag), periods):
            a, b = (period - lag) * n + source, period * n + target
            for i in range(size):
                slope += right[a, i] * panel[period, i]
            if a != b and a >= past > 0:
                for i in range(size):
                    slope += right[b, i] * work[i, a - past]
        slope = gradient[e] + (slope if past or (lag == 0 and source == target) else 2 * slope)
        for i in range(starts[e], starts[e + 1]):
            slope += strengths[i] * step[partners[i]]

        wanted, threshold = values[e] + step[e] - slope / curvature[e], penalty[e] / curvature[e]
        new = -values[e]
        if abs(wanted) > threshold:
            new += wanted - threshold if wanted > 0 else wanted + threshold
        change = new - step[e]
        if change == 0:
            continue
        step[e] = new
        moved += curvature[e] * change * change
        for period in range(max(first, lag), periods):
            a, b = (period - lag) * n + source, period * n + target
            for _ in range(2 if a != b and a >= past else 1):
                for i in range(k):
                    work[a, i] += change * left[b - past, i]
                for other in range(first, periods):
                    panel[other, a] = work[a, other * n + target - past]
                a, b = b, a
    return moved
