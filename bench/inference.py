"""What inference adds to settling, beside what inserting the alerts cost. Times are the backend's CPU."""

from __future__ import annotations

import random
import statistics
from collections.abc import Callable

from harness import bench
from warehouse import LAYER, Connection, copy_rows, layered, layered_name

ASSETS, TABLES_A_CONNECTOR, RUNS = 100_000, 40, 5
SIZES = (1_250, 2_500, 5_000)
INSERT = "INSERT INTO epicenter.alerts (asset, kind) SELECT unnest(%s::text[]), 'freshness'"


def sample(layer: int, count: int) -> list[str]:
    return [layered_name(layer * LAYER + n) for n in random.Random(1).sample(range(LAYER), count)]


# No asset of a layer is above another, so each alert is a root.
STORMS: dict[str, Callable[[int], list[str]]] = {
    "dead connectors": lambda count: [layered_name(n) for n in range(count)],
    "the middle layer": lambda count: sample(10, count),
    "the last layer": lambda count: sample(ASSETS // LAYER - 1, count),
}


def cpu_ms(conn: Connection, query: str, *parameters: object) -> float:
    before = bench.cpu_seconds(conn.info.backend_pid)
    conn.execute(query.encode(), parameters)
    return (bench.cpu_seconds(conn.info.backend_pid) - before) * 1000


def night(conn: Connection, assets: list[str], infer: bool) -> tuple[float, float, float, int]:
    """The time to insert, to sweep and to sweep again, and the incidents left."""
    conn.execute("VACUUM")
    with conn.transaction(force_rollback=True):
        conn.execute("SELECT epicenter.configure('infer_causes', %s), epicenter.sweep()", [infer])
        insert = cpu_ms(conn, INSERT, assets)
        first, again = (cpu_ms(conn, "SELECT epicenter.sweep()") for _ in range(2))
        return insert, first, again, len(conn.execute("SELECT FROM epicenter.open_incidents").fetchall())


def main() -> None:
    with bench.server({"jit": "off"}) as cluster, cluster.create_database().connect() as conn:
        connectors = [(f"connector.c{n // TABLES_A_CONNECTOR}", layered_name(n)) for n in range(LAYER)]
        copy_rows(conn, "epicenter.lineage (upstream, downstream)", layered(ASSETS).edges + connectors)
        rows = []
        for title, storm in STORMS.items():
            for size in SIZES:
                runs = [[night(conn, storm(size), infer) for infer in (False, True)] for _ in range(RUNS)]
                (insert, without, idle_without, _), (_, inferring, idle, left) = (
                    [statistics.median(figure) for figure in zip(*side)] for side in zip(*runs))
                rows.append([title, f"{size:,}", f"{left:,.0f}",
                             *(f"{ms:.0f} ms" for ms in (insert, without, inferring)),
                             f"{idle_without:.0f}, {idle:.0f} ms", bench.verdict(inferring - without <= insert)])
        bench.print_table(f"Inference on {ASSETS:,} assets ({bench.machine(cluster)})",
                          ["Stale", "Roots", "Incidents left", "Insert", "Sweep, inference off", "Sweep, on",
                           "Idle sweep, off and on", "Adds no more than the insert"], rows)


if __name__ == "__main__":
    main()
