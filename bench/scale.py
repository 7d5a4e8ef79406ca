"""Every public view and function, on the demo's incident alone, among 10,000 others, and after years of history."""

from __future__ import annotations

import argparse
import statistics
from collections.abc import Sequence

from psycopg import sql

import warehouse
from harness import ROOT, Cluster, bench
from warehouse import Connection, Graph

ASSET, ROOT_ASSET = "'core.orders'", "'raw.orders'"
INCIDENT = "{incident}"

# A view is filtered by the first of these columns that it has.
FILTERS = {"incident_id": INCIDENT, "asset": ASSET, "upstream": ASSET}
OWN_FILTERS = {"incidents": f"id = {INCIDENT}", "open_incidents": f"id = {INCIDENT}", "assets": f"name = {ASSET}",
               "asset_status": f"asset = {ASSET}", "alerts": "id = {alert}"}

READS = [f"blast_radius({ROOT_ASSET})", f"upstream({ASSET})", f"lineage_path({ROOT_ASSET}, {ASSET})", f"why({ASSET})",
         f"summary({INCIDENT})", f"draw({INCIDENT})", f"recovery_plan({INCIDENT})",
         f"assert_upstream_healthy({ROOT_ASSET})"]

# The calls of a line run in order, in one transaction that is rolled back.
WRITES = [
    [f"raise_alert({ASSET}, 'nulls')", f"clear_alert({ASSET})"],
    ["sweep()"],
    [f"acknowledge({INCIDENT})", f"assign({INCIDENT}, 'ops')", f"comment({INCIDENT}, 'hello')",
     f"snooze({INCIDENT}, '1 hour')", f"split_incident({INCIDENT}, {ASSET})",
     f"merge_incidents((SELECT currval('epicenter_internal.incident_id')), {INCIDENT})", f"resolve({INCIDENT})"],
    ["withdraw_cause({suspected})"],
    [f"rename_asset({ASSET}, 'core.sales')", "set_owner('finance.%', 'money')"],
    ["configure('max_depth', 9)", "allow_grouping('a', 'b')", "forbid_grouping('a', 'b')", "reset_grouping('a', 'b')"],
    ["add_destination('d', 'notify')", """alter_destination('d', '{{"channel": "c"}}')""", "test_destination('d')",
     "retry_destination('d')", "set_route('o', 'd')", "remove_route('o')", "remove_destination('d')",
     "pause_delivery()", "resume_delivery()"],
    [f"mute({ASSET}, now() + '1 day', 'why')", f"unmute({ASSET})", "add_blackout(now(), now() + '1 day', 'why')",
     "alter_blackout((SELECT max(id) FROM epicenter.blackouts), reason => 'because')",
     "remove_blackout((SELECT max(id) FROM epicenter.blackouts))",
     "set_operating_hours('o', 'mon', '09:00', '17:00', 'UTC')", "remove_operating_hours('o')"],
    ["watch('nodes')", "unwatch('nodes')", "create_observer('o', '{{nodes}}')", "add_rule('o', 'volume')",
     "alter_rule('o', 'volume', '{{}}')", "alter_observer('o', every => '1 day')", "run_observer('o')",
     "remove_rule('o', 'volume')", "drop_observer('o')", "score_series(ARRAY[now()], ARRAY[1.0])"],
    ["set_language_model('http://127.0.0.1:1/v1', 'none')", f"preview_model_calls({INCIDENT})",
     "remove_language_model()"],
    ["import_dbt_manifest({manifest})", "import_dbt_results({results})", "import_document({manifest})",
     "expect_report('dbt', '1 day')", "remove_source('dbt')"],
    ["import_openlineage({event})", "import_alertmanager({webhook})", "import_catalog_lineage()"],
]
FIXTURES = {"manifest": "dbt/manifest.json", "results": "dbt/2_test_fails.json", "event": "openlineage/*",
            "webhook": "alertmanager/*"}


def add_history(conn: Connection, alerts: int) -> None:
    """Nights on which 5,000 checks fire 19 times and clear, as the product itself stores them."""
    for night in range(alerts // 100_000):
        conn.execute("""
            INSERT INTO epicenter.alerts (asset, kind, status, occurred_at)
            SELECT name, 'technical_error', CASE n WHEN 20 THEN 'ok' ELSE 'firing' END,
                   %(at)s::timestamptz + n * interval '1 minute'
            FROM (SELECT name FROM nodes WHERE id %% 20 = %(night)s %% 20 LIMIT 5000) failing,
                 generate_series(1, 20) n""",
                     {"night": night, "at": f"{1000 + night}-01-01"})
        conn.execute("SELECT epicenter.sweep(%s)", [f"{1000 + night}-01-02"])


def prepare(cluster: Cluster, graph: Graph, history: int, open_failures: int) -> tuple[Connection, dict[str, str]]:
    db = cluster.create_database()
    conn = db.connect()
    warehouse.load(conn, graph)
    db.psql((ROOT / "examples/warehouse.sql").read_text())
    add_history(conn, history)
    warehouse.copy_rows(conn, "epicenter.alerts (asset, kind, column_name)",
                        warehouse.unrelated_failures(graph.assets, open_failures))
    db.psql((ROOT / "examples/storm.sql").read_text())
    conn.execute("""INSERT INTO epicenter.lineage SELECT 'loader', 'loaded_' || n FROM generate_series(1, 9) n;
                    INSERT INTO epicenter.alerts (asset, kind)
                    SELECT 'loaded_' || n, 'freshness' FROM generate_series(1, 9) n;
                    SELECT epicenter.add_destination('all', 'notify'), epicenter.set_route('*', 'all'),
                           epicenter.configure('group_wait', 0)""")
    conn.execute("CALL epicenter.tick()")
    conn.execute("VACUUM ANALYZE")
    values = {name: sql.quote(min((ROOT / "test/fixtures").glob(pattern)).read_text())
              for name, pattern in FIXTURES.items()}
    for name, query in (("incident", f"SELECT id FROM epicenter.open_incidents WHERE root_asset = {ROOT_ASSET}"),
                        ("suspected", "SELECT id FROM epicenter.open_incidents WHERE root_inferred"),
                        ("alert", "SELECT max(id) FROM epicenter.alerts")):
        values[name] = str(db.value(query))
    return conn, values


class Databases:
    """Times the same statements in each database by turns, so that a busy moment hits all alike."""

    def __init__(self, prepared: Sequence[tuple[Connection, dict[str, str]]]) -> None:
        self.prepared = prepared

    def medians(self, statements: Sequence[str], runs: int, end: str = "ROLLBACK") -> list[list[float]]:
        """Milliseconds, by statement and then database."""
        times: list[list[list[float]]] = [[[] for _ in self.prepared] for _ in statements]
        for _ in range(runs):
            for which, (conn, values) in enumerate(self.prepared):
                conn.execute("SELECT epicenter.clear_alert('nothing'); BEGIN")  # with its caches loaded
                for number, statement in enumerate(statements):
                    times[number][which].append(warehouse.cpu_ms(conn, statement.format(**values)))
                conn.execute(end.encode())
        return [[statistics.median(runs) for runs in statement] for statement in times]

    def row(self, title: str, statement: str, runs: int, base: int = 0, limit: float = 0) -> list[str]:
        return describe(title, self.medians([statement], runs, "COMMIT")[0], base, limit)


def describe(title: str, times: Sequence[float], base: int = 0, limit: float = 0) -> list[str]:
    growth = times[-1] / times[base]
    return [title, *(f"{time:,.2f}" for time in times), f"{growth:.1f}x" + (" MISSED" if 0 < limit < growth else "")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assets", type=int, default=100_000)
    parser.add_argument("--history", type=int, default=10_000_000, help="how many old alerts")
    options = parser.parse_args()
    large = warehouse.layered(options.assets, options.assets // 20)

    with bench.server({"autovacuum": "off", "max_parallel_workers_per_gather": 0}) as cluster:
        databases = Databases([prepare(cluster, Graph("none", []), 0, 0), prepare(cluster, large, 0, 10_000),
                               prepare(cluster, large, options.history, 10_000)])
        conn = databases.prepared[0][0]
        views = conn.execute("""SELECT table_name::text, array_agg(column_name::text) FROM information_schema.columns
                                WHERE table_schema = 'epicenter' GROUP BY 1 ORDER BY 1""").fetchall()
        calls = READS + [call for line in WRITES for call in line]
        functions = conn.execute("SELECT proname FROM pg_proc WHERE pronamespace = 'epicenter'::regnamespace")
        untimed = {name for name, in functions} - {call.split("(")[0] for call in calls} - {"tick"}
        assert not untimed, f"no call for {untimed}"

        print(f"{bench.machine(cluster)}. Processor milliseconds. Large: {options.assets:,} assets and 10,000 open "
              f"failures. Old: the same, after {options.history:,} alerts.")
        sizes = ["Alone", "Large", "Old"]
        one_alert = f"INSERT INTO epicenter.alerts (asset, kind) VALUES ({ASSET}, 'format')"
        bench.print_table("Work that must not follow history", ["Work", *sizes, "Old to large (1.5x)"], [
            databases.row(title, statement, 15, 1, 1.5) for title, statement in (
                ("one insert", one_alert), ("sweep()", "SELECT epicenter.sweep()"),
                ("open_incidents", "TABLE epicenter.open_incidents"))])

        filtered = {view: OWN_FILTERS.get(view) or next((f"{column} = {value}" for column, value in FILTERS.items()
                                                         if column in columns), None) for view, columns in views}
        bench.print_table("Reading about one incident or asset", ["View or function", *sizes, "Old to alone (2x)"], [
            *(databases.row(view, f"SELECT * FROM epicenter.{view} WHERE {condition}", 21, limit=2)
              for view, condition in filtered.items() if condition),
            *(databases.row(call.split("(")[0] + "()", f"SELECT * FROM epicenter.{call}", 21, limit=2)
              for call in READS)])

        bench.print_table("Reading whole views", ["View", *sizes, "Old to large"], [
            databases.row(view, f"SELECT sum(pg_column_size(v)) FROM epicenter.{view} v", 1, 1) for view, _ in views
            if view != "incident_impact"])

        bench.print_table("Changing things", ["Function", *sizes, "Old to large"], [
            describe(call.split("(")[0] + "()", times, 1) for line in WRITES
            for call, times in zip(line, databases.medians([f"SELECT epicenter.{call}" for call in line], 3))])
        idle = [statistics.median(warehouse.cpu_ms(each, "CALL epicenter.tick()") for _ in range(7))
                for each, _ in databases.prepared]
        bench.print_table("The clock", ["Procedure", *sizes, "Old to large"], [describe("tick(), idle", idle, 1)])


if __name__ == "__main__":
    main()
