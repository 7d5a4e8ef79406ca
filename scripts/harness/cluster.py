"""A scratch server, and the databases in it."""

from __future__ import annotations

import contextlib
import itertools
import os
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .installation import SUPERUSER, Installation, installation
from .support import CommandFailed, run, wait_until

if TYPE_CHECKING:
    import psycopg

Config = Mapping[str, object]

_DEFAULTS: Config = {
    "listen_addresses": "",
    "port": 5432,
    "timezone": "UTC",
    "log_timezone": "UTC",
    "datestyle": "ISO, MDY",
    "lc_messages": "C",
    "log_line_prefix": "%m [%p] %d ",
    # Killing a process loses nothing without fsync; only benchmarks need it on.
    "fsync": "off",
    "max_prepared_transactions": 10,
}


@dataclass(frozen=True)
class Database:
    """One database of a scratch server."""

    cluster: Cluster
    name: str

    @property
    def dsn(self) -> str:
        return f"host={self.cluster.host} port={self.cluster.port} user={SUPERUSER} dbname={self.name}"

    def environment(self) -> dict[str, str]:
        """An environment in which libpq programs reach this database."""
        return self.cluster.installation.environment() | {
            "PGHOST": self.cluster.host,
            "PGPORT": str(self.cluster.port),
            "PGUSER": SUPERUSER,
            "PGDATABASE": self.name,
        }

    def connect(self, autocommit: bool = True, **options: Any) -> psycopg.Connection[tuple[Any, ...]]:
        """A psycopg connection. Options are libpq's, such as `user`."""
        import psycopg  # Here, so that the demo runs without it.

        return psycopg.connect(self.dsn, autocommit=autocommit, **options)

    def rows(self, query: str, parameters: Sequence[object] | None = None) -> list[tuple[Any, ...]]:
        """Runs a statement on a connection of its own, and returns its rows, if any."""
        with self.connect() as connection:
            cursor = connection.execute(query, parameters)
            return cursor.fetchall() if cursor.description else []

    def value(self, query: str, parameters: Sequence[object] | None = None) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(query, parameters)
        return rows[0][0] if rows else None

    def run(self, program: str, *arguments: str | Path, **options: Any) -> str:
        """Runs a client program, such as pg_dump or pgbench, against this database."""
        return run([program, *arguments], env=self.environment(), **options)

    def psql(self, script: str) -> str:
        """Runs a psql script up to its first error, and returns the bare rows."""
        return self.run("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", input=script).rstrip("\n")

    def prompt(self) -> int:
        """Hands the terminal to psql, Ctrl-C included, and returns its exit status."""
        previous = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            return subprocess.run(["psql", "-X"], env=self.environment()).returncode
        finally:
            signal.signal(signal.SIGINT, previous)

    def drop(self) -> None:
        self.cluster.admin.psql(f'DROP DATABASE IF EXISTS "{self.name}" WITH (FORCE)')


class Cluster:
    """A server with a folder and a Unix socket of its own. As a context manager it starts, and is then removed."""

    def __init__(
        self,
        config: Config | None = None,
        *,
        preload: bool = False,
        install: Installation | None = None,
        standby_of: Cluster | None = None,
    ) -> None:
        self.installation: Installation = install or (standby_of.installation if standby_of else installation())
        self.folder = self.installation.server_folder("cluster-")
        self.data = self.folder / "data"
        self.host: str = str(self.folder)
        self.admin: Database = Database(self, "postgres")
        self.config: dict[str, object] = {**_DEFAULTS, **(standby_of.config if standby_of else {})}
        if preload:
            self.config["shared_preload_libraries"] = "pg_epicenter"
        self.config |= config or {}
        self._postmaster: subprocess.Popen[bytes] | None = None
        self._numbers = itertools.count(1)
        if standby_of:
            self.run_as_server("pg_basebackup", "-d", standby_of.admin.dsn, "-D", self.data, "-RN", "-c", "fast")
        else:
            self.run_as_server("cp", "-a", self.installation.empty_data, self.data)

    def __enter__(self) -> Cluster:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.remove()

    @property
    def port(self) -> int:
        return int(str(self.config["port"]))

    @property
    def pid(self) -> int:
        assert self._postmaster, "the server was never started"
        return self._postmaster.pid

    @property
    def running(self) -> bool:
        return self._postmaster is not None and self._postmaster.poll() is None

    def log(self) -> str:
        """All that the server has logged, across restarts."""
        return (self.folder / "server.log").read_text(errors="replace")

    def run_as_server(self, program: str, *arguments: str | Path) -> str:
        """Runs a program that works on data directories, such as pg_upgrade, in this cluster's folder."""
        return run([program, *arguments], **self.installation.as_server() | {"cwd": self.folder})

    def start(self, config: Config | None = None) -> Cluster:
        """Starts the server, with any further settings, and waits until it takes connections."""
        self.config |= config or {}
        settings = self.config | {"unix_socket_directories": self.host}
        quoted = {name: str(value).replace("'", "''") for name, value in settings.items()}
        (self.data / "postgresql.conf").write_text("".join(f"{name} = '{value}'\n" for name, value in quoted.items()))
        with open(self.folder / "server.log", "ab") as log:
            # In a session of its own, so that Ctrl-C at a psql prompt does not reach it.
            self._postmaster = subprocess.Popen(
                [self.installation.bindir / "postgres", "-D", self.data],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self.installation.as_server(),
            )
        self.wait_ready()
        return self

    def wait_ready(self) -> None:
        """Waits until the server takes connections, as after it has recovered from a crashed backend."""

        def ready() -> bool:
            if not self.running:
                raise CommandFailed(f"the server is not running:\n{self.log()[-4000:]}")
            probe = [str(self.installation.bindir / "pg_isready"), "-q", "-d", self.admin.dsn]
            return subprocess.run(probe, env=self.installation.environment()).returncode == 0

        wait_until(ready, timeout=120)

    def stop(self, mode: str = "fast") -> None:
        """Shuts down as pg_ctl does: `smart`, `fast` or `immediate`."""
        if self._postmaster and self.running:
            signals = {"smart": signal.SIGTERM, "fast": signal.SIGINT, "immediate": signal.SIGQUIT}
            self._postmaster.send_signal(signals[mode])
            self._postmaster.wait(timeout=120)

    def restart(self, config: Config | None = None) -> None:
        self.stop()
        self.start(config)

    def kill(self) -> None:
        """Ends the postmaster and its children with SIGKILL. The next start recovers."""
        assert self._postmaster and self.running, "the server is not running"
        self._postmaster.send_signal(signal.SIGSTOP)  # So that it forks no more.
        children = [pid for pid, parent in _live_processes().items() if parent == self.pid]
        for pid in children:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self._postmaster.kill()
        self._postmaster.wait()
        wait_until(lambda: _live_processes().keys().isdisjoint(children))
        (self.data / "postmaster.pid").unlink()

    def remove(self) -> None:
        self.stop("immediate")
        shutil.rmtree(self.folder)

    def create_database(self, name: str | None = None, *, extension: bool = True, encoding: str = "UTF8") -> Database:
        """A fresh database, by default with the extension."""
        database = Database(self, name or f"db{next(self._numbers)}")
        locale = "" if encoding == "UTF8" else "LOCALE 'C'"
        script = f"CREATE DATABASE \"{database.name}\" TEMPLATE template0 ENCODING '{encoding}' {locale};\n"
        if extension:
            script += f'\\connect "{database.name}"\nCREATE EXTENSION pg_epicenter;'
        self.admin.psql(script)
        return database


def _live_processes() -> dict[int, int]:
    """Each running process's parent, by process id."""
    parents = {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, parent = file.read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                parents[int(file.parent.name)] = int(parent)
    return parents
