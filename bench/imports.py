"""Imports: a large dbt manifest beside a cast to jsonb, its results, and single OpenLineage events."""

from __future__ import annotations

import argparse
import json
import random
import statistics
from typing import Any

import psycopg

from harness import ROOT, Cluster, bench

Json = dict[str, Any]


def manifest(megabytes: int, sql_lines: int) -> Json:
    """The test project's manifest, grown to this size by copies of a model with two tests, in a layered graph."""
    small = json.loads((ROOT / "test/fixtures/dbt/manifest.json").read_text())
    model = small["nodes"]["model.shop.dim_customers"]
    test = next(node for key, node in small["nodes"].items() if key.startswith("test.shop.not_null_stg"))
    sql = "".join(f'    coalesce("source"."column_{n}", 0) as column_{n},\n' for n in range(sql_lines))
    columns = {f"column_{n}": {"name": f"column_{n}", "description": "One of the table's columns.", "meta": {},
                               "data_type": None, "constraints": [], "quote": None, "tags": []} for n in range(10)}
    model = {**model, "raw_code": sql, "compiled_code": sql, "columns": columns}
    choose = random.Random(1)
    nodes: Json = {}
    for number in range(megabytes * 10**6 // len(json.dumps([model, test, test]))):
        key = f"model.shop.table_{number}"
        parents = [f"model.shop.table_{choose.randrange(max(0, number - 500), number)}" for _ in range(min(number, 2))]
        nodes[key] = {**model, "unique_id": key, "name": f"table_{number}", "depends_on": {"nodes": parents},
                      "relation_name": f'"shop"."analytics"."table_{number}"'}
        for column in ("column_0", "column_1"):
            name = f"not_null_table_{number}_{column}"
            nodes[f"test.shop.{name}.1f0c2ab9d4"] = {**test, "name": name, "attached_node": key, "column_name": column,
                                                     "depends_on": {"nodes": [key]}}
    return {**small, "nodes": nodes}


def store(conn: psycopg.Connection[Any], name: str, document: Json) -> None:
    conn.execute("CREATE TABLE IF NOT EXISTS docs (name text, doc text)")
    conn.execute("ALTER TABLE docs ALTER doc SET STORAGE EXTERNAL")
    conn.execute("INSERT INTO docs VALUES (%s, %s)", [name, json.dumps(document)])


def cost(dsn: str, expression: str, name: str) -> tuple[float, float]:
    """Processor seconds, and the growth of a new backend's peak memory in MB, the document itself included."""
    with psycopg.connect(dsn, autocommit=True) as conn:
        pid = conn.info.backend_pid
        before = bench.cpu_seconds(pid), bench.memory_mb(pid, "VmHWM"), bench.memory_mb(pid, "RssShmem")
        conn.execute(f"SELECT {expression} FROM docs WHERE name = %s", [name])
        shared = bench.memory_mb(pid, "RssShmem") - before[2]
        return bench.cpu_seconds(pid) - before[0], bench.memory_mb(pid, "VmHWM") - before[1] - shared


def manifest_row(cluster: Cluster, megabytes: int, sql_lines: int) -> list[object]:
    database = cluster.create_database()
    document = manifest(megabytes, sql_lines)
    results = [{"unique_id": key, "status": "pass" if key.startswith("test") else "success"}
               for key in document["nodes"]]
    with database.connect() as conn:
        store(conn, "manifest", document)
        store(conn, "results", {**json.loads((ROOT / "test/fixtures/dbt/1_build_passes.json").read_text()),
                                "results": results})
    size = database.value("SELECT octet_length(doc) FROM docs WHERE name = 'manifest'") / 2**20
    cast = min(cost(database.dsn, "pg_column_size(doc::jsonb)", "manifest")[0] for _ in range(2))
    first, memory = cost(database.dsn, "epicenter.import_dbt_manifest(doc)", "manifest")
    again, more_memory = cost(database.dsn, "epicenter.import_dbt_manifest(doc)", "manifest")
    run, _ = cost(database.dsn, "epicenter.import_dbt_results(doc)", "results")
    database.drop()
    peak = max(memory, more_memory) / size
    return [f"{megabytes} MB", f"{len(results):,}", f"{cast:.2f} s",
            *(f"{own:.2f} s, {cast / own:.1f}x, {bench.verdict(cast >= 2 * own)}" for own in (first, again)),
            f"{peak:.1f}x, {bench.verdict(peak <= 3)}", f"{run:.2f} s"]


def event_row(cluster: Cluster, jobs: int) -> list[object]:
    def event(job: int, minute: int) -> Json:
        return {"eventType": "COMPLETE", "eventTime": f"2026-03-01T02:{minute:02}:00Z",
                "run": {"runId": f"{job}.{minute}"}, "job": {"namespace": "airflow", "name": f"job_{job}"},
                "inputs": [{"namespace": "postgres://db", "name": f"db.s.t{job // n}"} for n in (2, 3)],
                "outputs": [{"namespace": "postgres://db", "name": f"db.s.t{job}"}]}

    database = cluster.create_database()
    stamp = "SELECT value FROM epicenter_internal.stamp WHERE topic = 'lineage'"
    with database.connect() as conn:
        def send(document: object) -> float:
            text = json.dumps(document)
            return bench.seconds(lambda: conn.execute("SELECT epicenter.import_openlineage(%s)", [text]))

        batch = send([event(job, 0) for job in range(jobs)])
        before = database.value(stamp)
        single = statistics.median(send(event(job, 1)) for job in range(200))
    kept = database.value(stamp) == before
    return [f"{jobs:,}", f"{batch:.2f} s", f"{single * 1000:.1f} ms", bench.verdict(kept)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, nargs="*", default=[50, 100, 200], help="sizes of manifest")
    parser.add_argument("--sql-lines", type=int, default=40, help="of each model; fewer means more nodes")
    parser.add_argument("--jobs", type=int, nargs="*", default=[1000, 4000], help="numbers of OpenLineage jobs")
    options = parser.parse_args()
    with bench.server() as cluster:
        print(bench.machine(cluster))
        bench.print_table(
            "dbt, in processor time (targets: 2x the speed of the cast, 3x the size in memory)",
            ["Manifest", "Nodes", "Cast to jsonb", "First import", "Again", "Peak memory", "Results of all nodes"],
            [manifest_row(cluster, size, options.sql_lines) for size in options.megabytes])
        bench.print_table("OpenLineage", ["Jobs", "All in one document", "One more event", "Caches kept"],
                          [event_row(cluster, jobs) for jobs in options.jobs])


if __name__ == "__main__":
    main()
