"""Awkward graphs and storms, each at two sizes, to show that no step grows faster than its input."""

from __future__ import annotations

import argparse
import itertools
import random
from collections.abc import Callable, Sequence

import warehouse
from harness import Database, bench
from warehouse import Graph

Edges = list[tuple[str, str]]
Alerts = Sequence[tuple[str, str, str | None, str]]  # asset, kind, column, status
Shape = Callable[[int], tuple[Edges, Alerts]]
STEPS = ["Lineage", "Storm", "Sweep", "200 more rows", "Views", "Reports", "Clear, sweep"]


def stale(assets: Sequence[str]) -> Alerts:
    return [(asset, "freshness", None, "firing") for asset in random.Random(1).sample(assets, len(assets))]


def chain(length: int) -> Edges:
    return [(f"t{n}", f"t{n + 1}") for n in range(length - 1)]


def deep_warehouse(size: int) -> tuple[Edges, Alerts]:
    graph = warehouse.layered(size, size // 26)
    return graph.edges, stale(random.Random(1).sample(graph.assets, size // 10))


def fan_out(size: int) -> tuple[Edges, Alerts]:
    return [("hub", f"t{n}") for n in range(size)], stale(["hub", *(f"t{n}" for n in range(size))])


def fan_out_with_no_alert_above(size: int) -> tuple[Edges, Alerts]:
    return fan_out(size)[0], stale([f"t{n}" for n in range(size)])


def hourglass(size: int) -> tuple[Edges, Alerts]:
    edges = [(f"s{n}", "hub") for n in range(size)] + fan_out(size)[0]
    return edges, stale([f"s{size // 2}", *(f"t{n}" for n in range(size))])


def many_roots_one_hub(size: int) -> tuple[Edges, Alerts]:
    return hourglass(size)[0], stale([f"s{n}" for n in range(size)])


def cycle(size: int) -> tuple[Edges, Alerts]:
    return [*chain(size), (f"t{size - 1}", "t0")], stale([f"t{n}" for n in range(size)])


def long_chain(size: int) -> tuple[Edges, Alerts]:
    return chain(size), stale([f"t{n}" for n in range(size)])


def broom(size: int) -> tuple[Edges, Alerts]:
    edges = chain(size) + [(f"t{size - 1}", f"leaf{n}") for n in range(size)]
    return edges, stale(["t0", *(f"leaf{n}" for n in range(size))])


def unrelated(size: int) -> tuple[Edges, Alerts]:
    return [(f"s{n}", f"t{n}") for n in range(size)], stale([f"s{n}" for n in range(size)])


def unrelated_columns(size: int) -> tuple[Edges, Alerts]:
    graph = warehouse.layered(size * 5, size // 4)
    return graph.edges, [(asset, "nulls", f"c{n}", "firing") for n, asset in enumerate(graph.assets[::5])]


def wide_table(size: int) -> tuple[Edges, Alerts]:
    return chain(2), [(asset, "nulls", f"c{n}", "firing") for n in range(size // 2) for asset in ("t0", "t1")]


def flapping(size: int) -> tuple[Edges, Alerts]:
    return chain(2), [("t0", "freshness", None, "cleared" if n % 2 else "firing") for n in range(2 * size - 1)]


SHAPES: list[tuple[str, Shape, int]] = [
    ("26 layers, a tenth failing", deep_warehouse, 104_000), ("fan-out", fan_out, 50_000),
    ("fan-out, cause inferred", fan_out_with_no_alert_above, 50_000), ("fan-in, then fan-out", hourglass, 50_000),
    ("every source of a hub failing", many_roots_one_hub, 10_000), ("cycle", cycle, 2_400),
    ("chain", long_chain, 100_000), ("healthy chain, then fan-out", broom, 50_000),
    ("unrelated incidents", unrelated, 10_000), ("unrelated columns", unrelated_columns, 20_000),
    ("columns of one table", wide_table, 4_000), ("one check flapping", flapping, 1_000_000)]


def measure(db: Database, edges: Edges, alerts: Alerts) -> list[float]:
    """The backend's processor time for each of STEPS, in milliseconds."""
    with db.connect() as conn:
        def run(*statements: str) -> None:
            for statement in statements:
                conn.execute(statement.encode())

        def more_rows() -> None:
            for number, (asset, kind, column, _) in zip(range(200), itertools.cycle(alerts)):
                conn.execute("INSERT INTO epicenter.alerts (asset, kind, column_name, monitor) VALUES (%s, %s, %s, %s)",
                             (asset, kind, column, f"other {number}"))

        incident = f"(SELECT incident_id FROM epicenter.incident_members WHERE asset = '{alerts[-1][0]}' LIMIT 1)"
        steps: list[Callable[[], object]] = [
            lambda: warehouse.copy_rows(conn, "epicenter.lineage (upstream, downstream)", edges),
            lambda: warehouse.copy_rows(conn, "epicenter.alerts (asset, kind, column_name, status)", alerts),
            lambda: run("SELECT epicenter.sweep()"),
            more_rows,
            lambda: run(*(f"SELECT sum(pg_column_size(v)) FROM epicenter.{view} v" for view in (
                "open_incidents", "incident_members", "incident_alerts", "asset_status", "lineage_gaps"))),
            lambda: run(*(f"SELECT epicenter.{report}({incident})" for report in ("summary", "draw", "recovery_plan")),
                        f"SELECT epicenter.why('{alerts[-1][0]}')"),
            lambda: run("""INSERT INTO epicenter.alerts (asset, monitor, kind, column_name, status)
                           SELECT asset, monitor, kind, column_name, 'ok' FROM epicenter.incident_members""",
                        "SELECT epicenter.sweep()")]
        times = []
        for step in steps:
            before = bench.cpu_seconds(conn.info.backend_pid)
            step()
            times.append(1000 * (bench.cpu_seconds(conn.info.backend_pid) - before))
        assert db.value("SELECT count(*) FROM epicenter.open_incidents") == 0
    db.drop()
    return times


def churn(db: Database, graph: Graph) -> list[str]:
    """What one alert costs when each comes on a new connection, and when an edge is added before each."""
    insert = "INSERT INTO epicenter.alerts (asset, kind) VALUES (%s, 'freshness')"
    assets = iter(random.Random(1).sample(graph.assets, 100))

    def on_new_connection() -> None:
        with db.connect() as fresh:
            fresh.execute(insert, [next(assets)])

    with db.connect() as conn:
        warehouse.copy_rows(conn, "epicenter.lineage (upstream, downstream)", graph.edges)
        conn.execute("VACUUM ANALYZE")
        times = [bench.median_seconds(on_new_connection, 21), *(
            bench.median_seconds(lambda: conn.execute(insert, [next(assets)]), 21, before) for before in (
                lambda: conn.execute("INSERT INTO epicenter.lineage VALUES (%s, gen_random_uuid())", graph.assets[:1]),
                lambda: None))]
    db.drop()
    return [f"{len(graph.assets):,}", *(f"{1000 * time:,.1f}" for time in times)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="run the shapes whose title has this, or 'alert'")
    parser.add_argument("--shrink", type=int, default=1, help="divide every size by this")
    options = parser.parse_args()
    with bench.server({"autovacuum": "off"}) as cluster:
        rows = []
        for title, shape, full_size in SHAPES:
            if options.only in title:
                size = full_size // options.shrink
                small, large = (measure(cluster.create_database(), *shape(n)) for n in (size // 4, size))
                rows.append([title, f"{size:,}", *(f"{b:,.0f} ({b / max(a, 1):.0f}x)" for a, b in zip(small, large))])
        print(f"{bench.machine(cluster)}. Processor milliseconds, and the growth from a quarter of the size.")
        bench.print_table("Shapes", ["Shape", "Size", *STEPS], rows)
        if options.only in "one alert":
            header = ["Assets", "New connection", "After a new edge", "Otherwise"]
            bench.print_table("One alert, in milliseconds", header, [
                churn(cluster.create_database(), warehouse.layered(size, size // 20))
                for size in (10_000 // options.shrink, 100_000 // options.shrink, 1_000_000 // options.shrink)])


if __name__ == "__main__":
    main()
