import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or every full collection, of which statsmodels forces many, walks through all imported modules


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("CIGRAPH_REFERENCE_DATA")
    if not folder:
        pytest.skip("set CIGRAPH_REFERENCE_DATA to the folder of real series and exports")
    return Path(folder)


@pytest.fixture(scope="session")
def sample_data():
    return Path(__file__).parents[1] / "sample_data"
