"""Loading, walking and writing a large lineage graph, beside plain SQL and pgRouting. Times are the backend's CPU."""

from __future__ import annotations

import statistics
from typing import Any

import psycopg

from harness import bench

ASSETS, LAYER, EDGES, RADIUS = 100_000, 5_000, 250_000, 10_000

# Each asset reads from two or three nearby ones in the layer above.
PLAIN_TABLES = f"""
SELECT setseed(0.5);
CREATE TABLE nodes (id int PRIMARY KEY, name text NOT NULL UNIQUE);
CREATE TABLE edges (src int, dst int, PRIMARY KEY (src, dst));
CREATE INDEX ON edges (dst, src);
INSERT INTO nodes SELECT i, format('prod.layer_%s.table_%s', i / {LAYER}, i) FROM generate_series(0, {ASSETS - 1}) i;
INSERT INTO edges
SELECT DISTINCT (dst / {LAYER} - 1) * {LAYER} + (dst + (random() * 130)::int) % {LAYER}, dst
FROM (SELECT {LAYER} + i % {ASSETS - LAYER} AS dst FROM generate_series(1, {EDGES}) i) d
"""
LOAD = """INSERT INTO epicenter.lineage
          SELECT u.name, d.name FROM edges JOIN nodes u ON u.id = src JOIN nodes d ON d.id = dst"""
RECURSIVE = """
WITH RECURSIVE down (id, hops) AS (
    SELECT {start}, 0 UNION SELECT dst, hops + 1 FROM down JOIN edges ON src = id)
SELECT count(name) FROM (SELECT id, min(hops) FROM down WHERE hops > 0 GROUP BY id) d JOIN nodes USING (id)"""
PGROUTING = """
SELECT count(*) - 1
FROM pgr_breadthFirstSearch('SELECT 1 AS id, src AS source, dst AS target, 1 AS cost FROM edges', {start})"""


def cpu_ms(conn: psycopg.Connection[Any], sql: str) -> float:
    before = bench.cpu_seconds(conn.info.backend_pid)
    conn.execute(sql.encode())
    return (bench.cpu_seconds(conn.info.backend_pid) - before) * 1000


def median_ms(conn: psycopg.Connection[Any], sql: str, runs: int = 15) -> float:
    return statistics.median(cpu_ms(conn, sql) for _ in range(runs))


def main() -> None:
    with bench.server({"max_parallel_workers_per_gather": 0, "jit": "off"}) as cluster:
        db = cluster.create_database()
        conn = db.connect()
        conn.execute(PLAIN_TABLES.encode())
        rows = [["Insert the whole graph", f"{cpu_ms(conn, LOAD):.0f} ms", "", ""]]
        conn.execute("VACUUM ANALYZE")

        loads, memory = [], 0.0
        for _ in range(7):
            with db.connect() as fresh:
                before = bench.memory_mb(fresh.info.backend_pid)
                loads.append(cpu_ms(fresh, "SELECT epicenter.blast_radius('prod.layer_0.table_0', 0)"))
                memory = bench.memory_mb(fresh.info.backend_pid) - before
        load, copy = statistics.median(loads), median_ms(conn, "COPY edges TO '/dev/null'")
        rows.append(["First query of a connection", f"{load:.1f} ms", f"{load / copy:.2f}x COPY of the edges",
                     f"at most 2x: {bench.verdict(load <= 2 * copy)}"])
        rows.append(["Its memory", f"{memory:.1f} MB", "", f"20 MB: {bench.verdict(memory <= 20)}"])

        start, name, size = db.rows(f"""
            SELECT id, name, size
            FROM (SELECT * FROM nodes WHERE id IN (SELECT src FROM edges) ORDER BY id LIMIT 200) n,
                 LATERAL (SELECT count(*) FROM epicenter.blast_radius(name)) r (size)
            ORDER BY abs(size - {RADIUS}) LIMIT 1""")[0]
        ours = median_ms(conn, f"SELECT count(asset) FROM epicenter.blast_radius('{name}')", 101)
        rivals = [("a recursive CTE", RECURSIVE, 20)]
        if cluster.installation.has_extension("pgrouting"):
            conn.execute("CREATE EXTENSION pgrouting CASCADE")
            rivals.append(("pgRouting", PGROUTING, 100))
        for rival, template, target in rivals:
            sql = template.format(start=start)
            assert db.value(sql) == size, f"{rival} disagrees"
            ratio = median_ms(conn, sql, 5) / ours
            rows.append([f"Blast radius of {size:,}", f"{ours:.2f} ms", f"{ratio:.0f}x as fast as {rival}",
                         f"{target}x: {bench.verdict(ratio >= target)}"])

        singles = sum(cpu_ms(conn, f"INSERT INTO epicenter.lineage VALUES ('{name}', 'new_{i}')") for i in range(1000))
        rows.append(["Insert one edge", f"{singles / 1000:.2f} ms", "", ""])
        rows.append(["set_owner on every asset", f"""{cpu_ms(conn, "SELECT epicenter.set_owner('%', 'a')"):.0f} ms""",
                     "", ""])
        rows.append(["Delete every edge", f"{cpu_ms(conn, 'DELETE FROM epicenter.lineage'):.0f} ms", "", ""])
        bench.print_table(f"Lineage of {ASSETS:,} assets ({bench.machine(cluster)})",
                          ["Work", "Result", "Compared", "Target"], rows)


if __name__ == "__main__":
    main()
