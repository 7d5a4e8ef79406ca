"""Walking and writing a large lineage graph, beside plain SQL and pgRouting. Times are the backend's CPU."""

from __future__ import annotations

import statistics

import warehouse
from harness import bench
from warehouse import Connection, cpu_ms

RADIUS = 10_000

RECURSIVE = """
WITH RECURSIVE down (id, hops) AS (
    SELECT {start}, 0 UNION SELECT dst, hops + 1 FROM down JOIN edges ON src = id)
SELECT count(name) FROM (SELECT id, min(hops) FROM down WHERE hops > 0 GROUP BY id) d JOIN nodes USING (id)"""
PGROUTING = """
SELECT count(*) - 1
FROM pgr_breadthFirstSearch('SELECT 1 AS id, src AS source, dst AS target, 1 AS cost FROM edges', {start})"""


def median_ms(conn: Connection, sql: str, runs: int = 15) -> float:
    return statistics.median(cpu_ms(conn, sql) for _ in range(runs))


def main() -> None:
    with bench.server({"max_parallel_workers_per_gather": 0, "jit": "off"}) as cluster:
        db = cluster.create_database()
        conn = db.connect()
        graph = warehouse.layered()
        warehouse.load(conn, graph)
        rows = []

        start, name, size = db.rows(f"""
            SELECT id, name, size
            FROM (SELECT * FROM nodes WHERE id NOT IN (SELECT dst FROM edges) ORDER BY id LIMIT 200) n,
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
        load = """INSERT INTO epicenter.lineage
                  SELECT u.name, d.name FROM edges JOIN nodes u ON u.id = src JOIN nodes d ON d.id = dst"""
        rows.append([f"Insert {len(graph.edges):,} edges", f"{cpu_ms(conn, load):.0f} ms", "", ""])
        bench.print_table(f"Lineage of {len(graph.assets):,} assets ({bench.machine(cluster)})",
                          ["Work", "Result", "Compared", "Target"], rows)


if __name__ == "__main__":
    main()
