"""A million alerts through open, page, clear and resolve. Memory and the cost of an insert should stay flat."""

from __future__ import annotations

import argparse
import statistics
import sys
import time
from typing import Any

from e2e.receivers import Webhook
from harness import Database, bench, wait_until

TREES = 400
TREE_SIZE = 50
# A tree fails for this many rounds, which is long enough to be paged, and then passes for the rest.
FAILING_ROUNDS = 150
PARTS = 10
# How far the last three parts may lie above the second to fourth. The first part warms up.
TOLERANCE = 1.25

REPORT = """INSERT INTO epicenter.alerts (asset, kind, severity, status, message)
            SELECT format('t%%s.a%%s', %s::int, n), 'freshness', 'critical', %s, 'stale for ' || n || ' hours'
            FROM generate_series(%s::int, 1, -1) n"""


def prepare(conn: Any, hook: Webhook) -> None:
    conn.execute(f"""
        INSERT INTO epicenter.lineage (upstream, downstream)
        SELECT format('t%s.a%s', tree, n / 2), format('t%s.a%s', tree, n)
        FROM generate_series(0, {TREES - 1}) tree, generate_series(2, {TREE_SIZE}) n""")
    hook.add_to(conn, "hook")
    conn.execute("""SELECT epicenter.set_route('*', 'hook'), epicenter.configure('group_wait', '0'),
                           epicenter.configure('sweep_interval', '1'), epicenter.configure('flap_window', '0')""")


def worker_pid(database: Database, name: str) -> int:
    query = "SELECT pid FROM pg_stat_activity WHERE application_name = %s"
    rows = wait_until(lambda: database.rows(query, [f"pg_epicenter {name}"]))
    return int(rows[0][0])


def soak(database: Database, alerts: int, rate: int) -> dict[str, list[float]]:
    """Each measure, at the end of each part of the run."""
    measures: dict[str, list[float]] = {}
    rounds = alerts // (2 * TREE_SIZE * PARTS)
    with database.connect() as writer, database.connect() as reader:
        start = time.monotonic()
        for part in range(PARTS):
            cpu = bench.cpu_seconds(writer.info.backend_pid)
            for number in range(part * rounds, (part + 1) * rounds):
                writer.execute(REPORT, (number % TREES, "firing", TREE_SIZE))
                writer.execute(REPORT, ((number - FAILING_ROUNDS) % TREES, "cleared", TREE_SIZE))
                if number % 200 == 0:
                    reader.execute("TABLE epicenter.open_incidents")
                    reader.execute("CALL epicenter.tick()")
                time.sleep(max(0, start + number * 2 * TREE_SIZE / rate - time.monotonic()))
            cpu = bench.cpu_seconds(writer.info.backend_pid) - cpu
            now = {"insert, CPU µs an alert": cpu * 1e6 * PARTS / alerts}
            pids = {"writer": writer.info.backend_pid, "reader and tick": reader.info.backend_pid}
            pids |= {name: worker_pid(database, name) for name in ("launcher", "settle", "deliver")}
            now |= {f"{name}, MB": bench.memory_mb(pid) for name, pid in pids.items()}
            for name, value in now.items():
                measures.setdefault(name, []).append(value)
    return measures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--alerts", type=int, default=1_000_000)
    parser.add_argument("--rate", type=int, default=5000, help="alerts a second, at most")
    arguments = parser.parse_args()

    with bench.server(preload=True) as cluster, Webhook() as hook:
        database = cluster.create_database()
        with database.connect() as conn:
            prepare(conn, hook)
        measures = soak(database, arguments.alerts, arguments.rate)
        stored, linked, resolved = database.rows("""
            SELECT (SELECT count(*) FROM epicenter.alerts WHERE status = 'firing'),
                   sum(alert_count), count(resolved_at) FROM epicenter.incidents WHERE merged_into IS NULL""")[0]
        print(f"{bench.machine(cluster)}\n{stored:,} alerts fired and {linked:,} were counted; "
              f"{resolved:,} incidents were resolved and {hook.purposes.count('page'):,} pages sent.")

    growth = {name: statistics.median(row[-3:]) / statistics.median(row[1:4]) for name, row in measures.items()}
    bench.print_table(
        f"Soak: {arguments.alerts:,} alerts",
        ["", *(f"{100 * (part + 1) // PARTS}%" for part in range(PARTS)), "growth", "flat"],
        [[name, *(f"{value:.1f}" for value in row), f"{growth[name]:.2f}x", bench.verdict(growth[name] <= TOLERANCE)]
         for name, row in measures.items()],
    )
    sys.exit(stored != linked or max(growth.values()) > TOLERANCE)


if __name__ == "__main__":
    main()
