import os
import tempfile
import uuid
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# What the developer keeps with `pase config` must not reach the tests.
os.environ["PASE_CONFIG"] = str(Path(tempfile.gettempdir(), f"pase-{uuid.uuid4().hex}", "config.toml"))
# Only the tests of search by meaning load a model.
os.environ["PASE_EMBEDDING_MODEL"] = "none"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgresql():
    from benchmarks import postgresql_server as postgresql

    if not (postgresql.INITDB or os.environ.get("CI")):
        pytest.skip("PostgreSQL's server is not installed")
    with postgresql.running() as server:
        yield server
