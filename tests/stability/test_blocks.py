import numpy as np
from hypothesis import given, strategies as st

from cigraph.stability.blocks import Blocks
from tests.stability.series import steady


@given(st.lists(st.integers(0, 3), min_size=6, max_size=6).filter(any), st.integers(0, 3))
def test_pooled_sums_equal_the_covariance_of_the_repeated_windows(counts, lag):
    prepared = steady().best.prepared
    parts = np.array_split(prepared.sample_rows(lag), 6)
    repeated = np.concatenate([np.tile(part, count) for part, count in zip(parts, counts, strict=True)])
    moments = Blocks.of(prepared, lag, parts).pooled(np.array(counts))
    np.testing.assert_allclose(moments.matrix, np.cov(prepared.lag_vectors(lag, repeated).T, bias=True), atol=1e-9)
    assert moments.samples == len(repeated)
