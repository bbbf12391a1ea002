import pytest
from support.postgres import Postgres, query


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def url(postgres):
    """Of an empty database."""
    query(postgres.url(), "DROP SCHEMA IF EXISTS voxgauge CASCADE")
    return postgres.url()
