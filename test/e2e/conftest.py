"""Fixtures for the end-to-end tests. A test fails if a server process crashed while it ran."""

import pytest

import harness
from harness.testing import assert_no_crash, shared_cluster


@pytest.fixture
def cluster():
    """The shared server, without workers. Never stop or reconfigure it: use `new_cluster` for that."""
    with shared_cluster() as shared:
        yield shared


@pytest.fixture
def db(cluster):
    """A fresh database with the extension."""
    return cluster.create_database()


@pytest.fixture
def conn(db):
    """An autocommit connection to `db`, as the superuser."""
    with db.connect() as connection:
        yield connection


@pytest.fixture
def new_cluster():
    """Starts servers of the test's own. Takes the arguments of `Cluster`."""
    started = []

    def start(*arguments, **options):
        started.append(harness.Cluster(*arguments, **options))
        return started[-1].start()

    yield start
    logs = "".join(own.log() for own in started)
    for own in started:
        own.remove()
    assert_no_crash(logs)


@pytest.fixture(scope="session")
def data_dir():
    """The corpus of real inputs. Skips the test when there is none."""
    return harness.data_dir() or pytest.skip("EPICENTER_DATA names no folder")
