"""Inserting alerts, beside a table with no trigger and the triggers of baseline.sql, all in one run."""

from __future__ import annotations

import argparse
import random
import re
import statistics
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import warehouse
from harness import Database, bench
from warehouse import Connection

Alert = tuple[str, str, str | None]  # asset, kind, column
Row = list[str]

KINDS = ["freshness", "volume", "technical_error", "schema_change", "nulls", "uniqueness", "format", "metric_sum"]
BY_COLUMN = {"nulls", "uniqueness", "format", "metric_sum"}
COLUMNS = ["id", "customer_id", "email", "amount", "status", "created_at"]

FORGET = """TRUNCATE plain, alerts, incidents, open_assets, epicenter.alerts, epicenter_internal.draft,
                     epicenter_internal.incident, epicenter_internal.failure, epicenter_internal.alert_link,
                     epicenter_internal.activity, epicenter_internal.check_state;
            UPDATE epicenter_internal.stamp SET value = DEFAULT WHERE topic = 'incidents';
            DROP TRIGGER IF EXISTS correlate ON alerts"""


@dataclass(frozen=True)
class Contender:
    table: str
    trigger: str = ""

    def insert(self, values: str, source: str = "") -> str:
        """`values` are an asset, a kind and a column."""
        if self.table != "alerts":
            return f"INSERT INTO {self.table} (asset, kind, column_name) SELECT {values} {source}"
        return f"""INSERT INTO alerts (asset, kind, monitor, severity)
                   SELECT a, k, concat(k, c), 2 FROM (SELECT {values} {source}) v (a, k, c)"""

    def reset(self, conn: Connection) -> None:
        """Starts over, with the alerts of table `earlier` open."""
        conn.execute("BEGIN; SELECT epicenter_internal.lock_topic('incidents');" + FORGET + "; COMMIT")
        # The baseline's quickest way to take them in.
        conn.execute(f"CREATE TRIGGER correlate {SET_TRIGGER.trigger}".encode())
        conn.execute(self.insert("asset, kind, column_name", "FROM earlier ORDER BY n").encode())
        conn.execute("DROP TRIGGER correlate ON alerts; DISCARD PLANS")
        if self.trigger:
            conn.execute(f"CREATE TRIGGER correlate {self.trigger}".encode())
        conn.execute("SELECT epicenter.sweep()")
        # Loads this connection's caches, whose cost has a row of its own.
        conn.execute("SELECT epicenter.clear_alert('nothing')")
        conn.execute("CHECKPOINT")


PLAIN = Contender("plain")
OURS = Contender("epicenter.alerts")
ROW_TRIGGERS = [Contender("alerts", f"BEFORE INSERT ON alerts FOR EACH ROW EXECUTE FUNCTION correlate_{depth}()")
                for depth in ("unbounded", "5_hops")]
SET_TRIGGER = Contender("alerts",
                        "AFTER INSERT ON alerts REFERENCING NEW TABLE AS n EXECUTE FUNCTION correlate_batch()")


def stage(conn: Connection, table: str, alerts: Sequence[Alert]) -> None:
    conn.execute(f"""DROP TABLE IF EXISTS {table};
                     CREATE TABLE {table} (n int PRIMARY KEY, asset text, kind text, column_name text)""".encode())
    warehouse.copy_rows(conn, table, ((number, *alert) for number, alert in enumerate(alerts)))
    conn.execute(f"VACUUM ANALYZE {table}".encode())


def shuffled_storm(assets: Sequence[str], mixed: bool, size: int = 20_000) -> list[Alert]:
    """Each asset has one failing check, which fires several times."""
    chance = random.Random(2)
    kinds = [chance.choice(KINDS) if mixed else "freshness" for _ in assets]
    checks = [(asset, kind, chance.choice(COLUMNS) if kind in BY_COLUMN else None)
              for asset, kind in zip(assets, kinds)]
    alerts = [checks[number % len(checks)] for number in range(size)]
    chance.shuffle(alerts)
    return alerts


def ratio(times: float, target: float, percent: bool = False) -> str:
    shown = f"{times:.0%}" if percent else f"{times:.1f}x"
    return shown if times >= target else f"{shown} MISSED"


def timed(conn: Connection, contender: Contender, work: Callable[[Contender], object], runs: int) -> float:
    return bench.median_seconds(lambda: work(contender), runs, before=lambda: contender.reset(conn))


def one_statement(conn: Connection, title: str) -> Row:
    def insert(contender: Contender) -> None:
        conn.execute(contender.insert("asset, kind, column_name", "FROM storm").encode())

    def insert_and_settle(contender: Contender) -> None:
        insert(contender)
        conn.execute("SELECT epicenter.sweep()")

    plain, ours = timed(conn, PLAIN, insert, 7), timed(conn, OURS, insert, 7)
    settled = timed(conn, OURS, insert_and_settle, 7)
    incidents = conn.execute("SELECT count(*) FROM epicenter.open_incidents").fetchall()[0][0]
    rival = min(timed(conn, trigger, insert, 1) for trigger in ROW_TRIGGERS)
    return [title, f"{incidents:,}", f"{ours * 1000:.0f} ms", ratio(plain / ours, 0.5, True), ratio(rival / ours, 10),
            ratio(rival / settled, 5)]


def small_statements(conn: Connection, title: str) -> Row:
    def insert(contender: Contender) -> None:
        sql = contender.insert("asset, kind, column_name", "FROM storm WHERE n BETWEEN %s AND %s").encode()
        for first in range(0, 20_000, 100):
            conn.execute(sql, (first, first + 99))

    plain, ours, rival = (timed(conn, contender, insert, runs) for contender, runs in
                          ((PLAIN, 5), (OURS, 5), (SET_TRIGGER, 1)))
    return [title, f"{ours * 1000 / 200:.2f} ms", f"{plain / ours:.0%}", ratio(rival / ours, 10)]


def single_rows(db: Database, conn: Connection, clients: int, flush: str) -> Row:
    """Every twentieth asset is failing at the start, and each transaction reports another."""
    each = 10_000 if clients == 1 else 5_000

    def rate(contender: Contender, transactions: int) -> float:
        contender.reset(conn)
        with tempfile.NamedTemporaryFile("w") as script:
            script.write(f"""\\set i :i + 1
                \\set k permute(:client_id * {each} + :i, 95000, 7)
                \\set n :k + :k / 19 + 1
                \\set layer :n / {warehouse.LAYER}
                {contender.insert("'prod.layer_' || :layer || '.table_' || :n, 'freshness', NULL::text")};""")
            script.flush()
            report = db.run("pgbench", "-n", "-M", "prepared", "-D", "i=0", "-c", str(clients), "-j", "1",
                            "-t", str(transactions), "-f", script.name)
        return float(re.findall(r"tps = ([\d.]+)", report)[0])

    conn.execute(f"ALTER DATABASE {db.name} SET synchronous_commit = {flush}".encode())
    pairs = [(rate(PLAIN, each), rate(OURS, each)) for _ in range(3)]
    plain, ours = (statistics.median(rates) for rates in zip(*pairs))
    rival = max(rate(trigger, each // 20) for trigger in ROW_TRIGGERS)
    conn.execute(f"ALTER DATABASE {db.name} RESET synchronous_commit".encode())
    return [str(clients), flush, f"{ours:,.0f}", ratio(ours / plain, 0.6 if clients == 1 else 0.5, True),
            ratio(ours / rival, 2 if clients > 1 else 0)]


def first_alert(db: Database, conn: Connection, title: str) -> Row:
    OURS.reset(conn)
    times, memory = [], 0.0
    for number in range(9):
        with db.connect() as fresh:
            before = bench.memory_mb(fresh.info.backend_pid)
            sql = OURS.insert(f"'{warehouse.layered_name(1 + number)}', 'freshness', NULL").encode()
            times.append(bench.seconds(lambda: fresh.execute(sql)))
            memory = bench.memory_mb(fresh.info.backend_pid) - before
    first = statistics.median(times)
    copy = bench.median_seconds(lambda: conn.execute("COPY edges TO '/dev/null'"), 9)
    return [title, f"{first * 1000:.0f} ms", f"{first / copy:.2f}x" + ("" if first <= 2 * copy else " MISSED"),
            f"{memory:.0f} MB" + ("" if memory <= 20 else " MISSED")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-worker", action="store_true", help="do not preload the library")
    parser.add_argument("--only", choices=["statement", "small", "single", "first"])
    options = parser.parse_args()
    tables: dict[str, list[Row]] = {name: [] for name in ("statement", "small", "single", "first")}

    def measure(name: str, work: Callable[[], Row]) -> None:
        if options.only in (None, name):
            tables[name].append(work())
            print(*tables[name][-1], sep=" | ", file=sys.stderr)

    with bench.server(preload=not options.no_worker) as cluster:
        for graph in [warehouse.layered(), *warehouse.real_graphs()]:
            db = cluster.create_database()
            conn = db.connect()
            warehouse.load(conn, graph)
            assets = graph.storm(10_000)
            taken = set(assets)
            outside = [asset for asset in graph.assets if asset not in taken]
            generated = graph.title.startswith("layered")
            cases = [("one kind", False, False), ("mixed kinds", True, False), ("mixed, 10,000 open", True, True)]
            for case, mixed, busy in cases if generated else cases[:2]:
                stage(conn, "storm", shuffled_storm(assets, mixed))
                stage(conn, "earlier", warehouse.unrelated_failures(outside, 10_000 if busy else 0))
                title = f"{graph.title.split(',')[0]}, {len(assets):,} failing, {case}"
                measure("statement", lambda: one_statement(conn, title))
                if not mixed:
                    measure("small", lambda: small_statements(conn, title))
            if generated:
                stage(conn, "earlier", [])
                measure("first", lambda: first_alert(db, conn, "nothing failing"))
                stage(conn, "earlier", [(warehouse.layered_name(n), "freshness", None) for n in range(0, 100_000, 20)])
                measure("first", lambda: first_alert(db, conn, "5,000 failing"))
                for clients, flush in ((1, "on"), (8, "on"), (1, "off"), (8, "off")):
                    measure("single", lambda: single_rows(db, conn, clients, flush))
            conn.close()
            db.drop()

        print(bench.machine(cluster) + (", no worker" if options.no_worker else ", worker running"))
        for name, title, header in (
            ("statement", "One statement of 20,000 shuffled alerts",
             ["Storm", "Incidents", "Time", "Of plain (50%)", "Over row trigger (10x)", "With settling (5x)"]),
            ("small", "The same in statements of 100 rows",
             ["Storm", "A statement", "Of plain", "Over set-based trigger (10x)"]),
            ("single", "Single-row transactions, each a newly failing asset",
             ["Clients", "synchronous_commit", "A second", "Of plain (60%, 50%)", "Over row trigger (2x at 8)"]),
            ("first", "The first alert of a connection", ["State", "Time", "Of a COPY (2x)", "Memory (20 MB)"]),
        ):
            bench.print_table(title, header, tables[name])


if __name__ == "__main__":
    main()
