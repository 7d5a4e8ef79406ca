"""What observers cost: a profile beside one query a column, a sampled one, and scoring as history grows."""

from __future__ import annotations

import argparse
import statistics
from collections.abc import Callable
from typing import Any

import psycopg
from harness import bench

Connection = psycopg.Connection[Any]

NUMBERS = {
    "id": "i",
    "customer": "(random() * 50000)::int",
    "product": "(random() * 800)::int",
    "quantity": "1 + (random() * 9)::int",
    "session": "(random() * 1e15)::bigint",
    "price": "round((random() * 500)::numeric, 2)",
    "tax": "round((random() * 40)::numeric, 2)",
    "discount": "CASE WHEN random() < 0.2 THEN round((random() * 30)::numeric, 2) END",
    "weight": "random() * 20",
    "score": "ln(1 - random())",
}
TEXTS = {
    "status": "(ARRAY['new', 'paid', 'shipped', 'returned'])[1 + (random() * 3)::int]",
    "country": "'C' || (random() * 60)::int",
    "email": "'user' || (random() * 50000)::int || '@example.com'",
    "reference": "md5(i::text)",
    "note": "CASE WHEN random() < 0.3 THEN repeat('x', (random() * 60)::int) END",
    "channel": "(ARRAY['web', 'app', 'shop'])[1 + (random() * 2)::int]",
}
TIMES = {
    "created_at": "now() - random() * interval '1 year'",
    "shipped_on": "current_date - (random() * 365)::int",
}
OTHERS = {"gift": "random() < 0.1", "token": "gen_random_uuid()"}


def column_query(column: str) -> str:
    """The same figures as a profile takes, except the distribution."""
    figures = ["count(*)", f"count({column})", f"count(DISTINCT {column})"]
    if column in NUMBERS or column in TIMES:
        figures += [f"min({column})", f"max({column})"]
    if column in NUMBERS:
        figures += [f"avg({column})", f"stddev({column})"]
    if column in TEXTS:
        figures.append(f"avg(length({column}))")
    return f"SELECT {', '.join(figures)} FROM orders"


def cpu_time(conn: Connection, work: Callable[[], object], runs: int) -> float:
    """The median of the backend's processor time."""
    times = []
    for _ in range(runs):
        before = bench.cpu_seconds(conn.info.backend_pid)
        work()
        times.append(bench.cpu_seconds(conn.info.backend_pid) - before)
    return statistics.median(times)


def run_observer(conn: Connection, name: str) -> None:
    statuses = conn.execute("SELECT status, detail FROM epicenter.run_observer(%s)", [name]).fetchall()
    assert statuses and all(status != "error" for status, _ in statuses), statuses


def report_profile(conn: Connection, rows: int, runs: int) -> None:
    columns = NUMBERS | TEXTS | TIMES | OTHERS
    values = ", ".join(f"{value} AS {name}" for name, value in columns.items())
    conn.execute(f"CREATE TABLE orders AS SELECT {values} FROM generate_series(1, {rows}) i")
    conn.execute("VACUUM ANALYZE orders")
    conn.execute("SELECT epicenter.watch('orders', 'created_at')")
    baseline = cpu_time(conn, lambda: [conn.execute(column_query(column)) for column in columns], runs)
    table = [["one query a column", f"{baseline:.2f}", "", ""]]
    for name, budget in (("full profile", rows), ("a tenth, sampled", rows // 10)):
        conn.execute("SELECT epicenter.alter_observer('public.orders', row_budget => %s)", [budget])
        seconds = cpu_time(conn, lambda: run_observer(conn, "public.orders"), runs)
        target = bench.verdict(baseline >= 3 * seconds) if budget == rows else ""
        table.append([name, f"{seconds:.2f}", f"{baseline / seconds:.1f}x", target])
    bench.print_table(
        f"Profiling {rows:,} rows of {len(columns)} columns", ["method", "CPU seconds", "faster", "target: 3x"], table
    )


def scoring_times(conn: Connection, history: int) -> tuple[float, float]:
    """Milliseconds for the first run over a history, and for a run that has one new point to judge."""
    name, new_points = f"history_{history}", 96
    insert = """INSERT INTO epicenter.measurements (asset, metric, value, measured_at)
                SELECT %s, 'row_count', round(1000 + 300 * sin(i * pi() / 12) + 50 * random()),
                       date_trunc('hour', now()) + i * interval '1 hour'
                FROM generate_series(%s::int, %s::int) i"""
    conn.execute("SELECT epicenter.add_rule(epicenter.create_observer(%s, ARRAY[%s]), 'volume')", [name, name])
    conn.execute(insert, [name, -history - new_points, -new_points - 1])
    conn.execute("ANALYZE")
    first = cpu_time(conn, lambda: run_observer(conn, name), 1)
    later = []
    for hour in range(-new_points, 0):
        conn.execute(insert, [name, hour, hour])
        later.append(cpu_time(conn, lambda: run_observer(conn, name), 1))
    return 1000 * first, 1000 * statistics.mean(later)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    # With no parallel workers, one process does all the work on both sides.
    with bench.server({"max_parallel_workers_per_gather": "0", "work_mem": "64MB"}) as cluster:
        print(bench.machine(cluster))
        with cluster.create_database().connect() as conn:
            report_profile(conn, arguments.rows, arguments.runs)
            times = {history: scoring_times(conn, history) for history in (1_000, 10_000, 100_000)}
            bench.print_table(
                "Scoring as history grows",
                ["measurements", "first run, CPU ms", "run with one new point, CPU ms"],
                [[f"{history:,}", f"{first:.1f}", f"{later:.2f}"] for history, (first, later) in times.items()],
            )


if __name__ == "__main__":
    main()
