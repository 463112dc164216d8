"""The papers' experiments.

[The papers](../papers.md) explains these tables. Each figure comes from 50 seeded series, with n channels and lag p.
"""

from collections.abc import Iterator

import cigraph
from benchmarks.measure import Table, reference_file
from cigraph.experiments.papers import LAMBDA1, LAMBDA2, SAMPLES_PER_ROW, convergence, exactness, solver_race


def tables() -> Iterator[Table]:
    yield from (_exactness(), _convergence(), _air_pollution(), _solvers())


def _exactness() -> Table:
    models = exactness().groupby(["channels", "lag"])["rank_n"]
    rows = [(*map(int, model), *(f"{share:.0%}" for share in shares)) for model, shares in models]
    note = "The columns give the number of samples as a multiple of n(p+1). With fewer, the moment matrix is singular."
    header = ("n", "p", *(f"× {ratio}" for ratio in SAMPLES_PER_ROW))
    return Table("Figure 1: the share of series for which the relaxation is exact", header, rows, note)


def _convergence() -> Table:
    rows = [(*row, row.unconstrained / row.constrained) for row in convergence().itertuples(index=False)]
    header = ("Samples", "Constrained", "Unconstrained", "Ratio")
    note = "Here n = p = 6, and the true graph has 7 of the 15 possible edges."
    return Table("Figure 2: the mean Kullback–Leibler divergence from the true model", header, rows, note)


def _air_pollution() -> Table:
    ranking = cigraph.rank_graphs(cigraph.read(reference_file("series/air_pollution_2006.csv")), top=3, plain=True)
    rows = [
        (model.row, model.lag, ", ".join(map("–".join, model.absent)), model.score - ranking.best.score)
        for model in ranking
    ]
    return Table("Figure 3: the best models of the air pollution", ("Rank", "Lag", "Without an edge", "ΔBIC"), rows)


def _solvers() -> Table:
    race = solver_race()
    rows = [
        (row.channels, row.periods, row.published_admm / row.published_quadratic, row.admm / row.quadratic)
        for row in race.itertuples()
    ]
    note = (
        f"Ours is a ratio of median processor times on series of 1,000 rows, with λ1 = {LAMBDA1}, λ2 = {LAMBDA2} and "
        f"the same duality gap. The two solvers' minima differ by at most {race['difference'].max():.6f}."
    )
    title = "Table 1: how many times faster the quadratic solver is than ADMM"
    return Table(title, ("Channels", "Periods", "Published", "Ours"), rows, note)
