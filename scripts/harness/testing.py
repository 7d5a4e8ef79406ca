"""What every suite shares: one server a process, a fresh database a test, and a watch for crashes."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Iterator

from .cluster import Cluster, Database

# SIGKILL is left out: tests send it on purpose.
_CRASH = re.compile(r"terminated by signal (?!9\b)\d+|ERROR: AddressSanitizer|: runtime error: |^TRAP:", re.MULTILINE)

_DROP_LEFTOVERS = r"""
SELECT format('DROP DATABASE %I WITH (FORCE)', datname) FROM pg_database
WHERE datname NOT IN ('postgres', 'template0', 'template1') \gexec
SELECT format('DROP OWNED BY %I', rolname), format('DROP ROLE %I', rolname) FROM pg_roles
WHERE rolname !~ '^(pg_.*|postgres|epicenter_(reader|reporter|importer|responder|admin))$' \gexec
"""


def assert_no_crash(log: str) -> None:
    if crash := _CRASH.search(log):
        raise AssertionError(f"a server process crashed:\n{log[max(0, crash.start() - 1000):crash.end() + 5000]}")


@functools.cache
def _shared_cluster() -> Cluster:
    return Cluster().start()


@contextlib.contextmanager
def shared_cluster() -> Iterator[Cluster]:
    """Lends the process's server, which has no workers. Databases and roles made meanwhile are dropped."""
    cluster = _shared_cluster()
    start = len(cluster.log())
    try:
        yield cluster
    finally:
        log = cluster.log()[start:]
        try:
            cluster.wait_ready()
            cluster.admin.psql(_DROP_LEFTOVERS)
        except Exception:
            _shared_cluster.cache_clear()  # The next test must not inherit the mess.
            raise
        assert_no_crash(log)


@contextlib.contextmanager
def fresh_database() -> Iterator[Database]:
    """A new database with the extension. Its name is fixed, since expected output can show it."""
    with shared_cluster() as cluster:
        yield cluster.create_database("regression")
