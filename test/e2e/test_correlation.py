"""Seeded random histories through SQL, from several connections, against the brute-force oracle."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

import pytest
from grouping_oracle import Oracle, check_latest_event_decides, check_nothing_lost

KINDS = ["freshness", "volume", "duplicates", "schema_change", "technical_error", "nulls", "data_drift", "format",
         "metric_sum", "referential_integrity", "skipped", None]
START = datetime(2020, 1, 6, tzinfo=timezone.utc)


class Story:
    def __init__(self, seed, assets):
        self.random = random.Random(seed)
        self.assets = assets
        self.kinds = self.random.sample(KINDS, self.random.randint(1, 6))
        self.hours = self.random.choice([1, 30, 300])

    def add_edge(self, conn):
        ends = self.random.sample(self.assets, 2)
        if self.random.random() < 0.9:
            ends.sort()
        columns = self.random.choices("xy", k=2) if self.random.random() < 0.2 else [None, None]
        conn.execute("INSERT INTO epicenter.lineage VALUES (%s, %s, %s, %s)", ends + columns)

    def change_something(self, conn):
        choice = self.random.randrange(4)
        if choice == 0:
            self.add_edge(conn)
        elif choice == 1:
            conn.execute("DELETE FROM epicenter.lineage WHERE upstream = %s", [self.random.choice(self.assets)])
        else:
            name, values = self.random.choice([("max_depth", ["0", "1", "2", "off"]),
                                               ("grouping", ["strict", "lineage", "balanced"]),
                                               ("promotion_window", ["1 hour", "off"]),
                                               ("recency_window", ["5 hours", "off"])])
            conn.execute("SELECT epicenter.configure(%s, %s::text)", [name, self.random.choice(values)])

    def insert(self, conn):
        alerts = []
        for _ in range(self.random.choice([1, 1, 2, 8])):
            kind = self.random.choice(self.kinds)
            column = self.random.choice(["x", "y", None]) if kind in ("nulls", "data_drift", "format") else None
            alerts.append((self.random.choice(self.assets), kind, column, self.random.choice(["firing"] * 3 + ["ok"]),
                           START + timedelta(hours=self.random.randrange(self.hours))))
        conn.execute("INSERT INTO epicenter.alerts (asset, kind, column_name, status, occurred_at) VALUES "
                     + ", ".join(["(%s, %s, %s, %s, %s)"] * len(alerts)), [value for row in alerts for value in row])
        return len(alerts)


def check_everything(conn):
    Oracle(conn).check()
    check_nothing_lost(conn)
    check_latest_event_decides(conn)


@pytest.mark.parametrize("seed", range(20))
def test_invariants_hold_after_every_step(db, conn, seed):
    story = Story(seed, [f"t{n}" for n in range(7)])
    conn.execute("SELECT epicenter.configure('infer_causes', false)")
    for _ in range(story.random.randint(3, 12)):
        story.add_edge(conn)
    with db.connect() as second:
        for _ in range(20):
            writer, reader = story.random.sample([conn, second], 2)
            step = story.random.random()
            if step < 0.7:
                story.insert(writer)
            elif step < 0.8:
                with writer.transaction(force_rollback=True):
                    story.insert(writer)
                    check_everything(writer)
            else:
                story.change_something(writer)
                reader.execute("SELECT epicenter.sweep(%s)", [START + timedelta(hours=story.hours + 12)])
            check_everything(reader)


def test_racing_writers_never_wait_or_fail(db, conn):
    assets = [f"t{n:02}" for n in range(16)]
    story = Story(1, assets)
    conn.execute("SELECT epicenter.configure('infer_causes', false)")
    for _ in range(24):
        story.add_edge(conn)

    def write(number):
        own, committed = Story(1, assets), 0
        own.random.seed(number)
        with db.connect() as writer:
            writer.execute("SET lock_timeout = '1s'")
            isolation = "REPEATABLE READ" if number % 2 else "READ COMMITTED"
            writer.execute(f"SET default_transaction_isolation = '{isolation}'")
            for _ in range(60):
                with writer.transaction():
                    committed += own.insert(writer)
                    with writer.transaction(force_rollback=True):
                        own.insert(writer)
                    committed += own.insert(writer)
        return committed

    with db.connect(autocommit=False) as held, ThreadPoolExecutor(8) as pool:
        committed = story.insert(held)
        writers = [pool.submit(write, number) for number in range(8)]
        while not all(writer.done() for writer in writers):
            story.change_something(conn)
            conn.execute("SELECT epicenter.sweep()")
        committed += sum(writer.result() for writer in writers)
    conn.execute("SELECT epicenter.sweep()")
    assert db.value("SELECT count(*) FROM epicenter.alerts") == committed
    check_everything(conn)


def test_inserts_settle_a_pile_of_drafts_when_no_clock_does(db, conn):
    conn.execute("CREATE ROLE regress_monitor LOGIN IN ROLE epicenter_reporter")
    with db.connect(user="regress_monitor") as monitor:
        for number in range(200):
            monitor.execute("INSERT INTO epicenter.alerts (asset) VALUES (%s)", [f"t{number}"])
        time.sleep(5.1)
        with monitor.transaction():
            monitor.execute("INSERT INTO epicenter.alerts (asset) VALUES ('last')")
            # It takes the settler's lock only as it commits.
            with conn.transaction(force_rollback=True):
                conn.execute("SET LOCAL lock_timeout = '1s'")
                conn.execute("SELECT epicenter.sweep()")
    assert db.value("SELECT count(*) FROM epicenter_internal.draft") == 0
    assert db.value("SELECT count(*) FROM epicenter_internal.incident") == 201


def test_a_forgotten_action_cannot_hold_the_settler_for_good(conn):
    with conn.transaction():
        conn.execute("SELECT epicenter.acknowledge(epicenter.raise_alert('a'))")
        assert conn.execute("SHOW idle_in_transaction_session_timeout").fetchone() == ("5min",)
    assert conn.execute("SHOW idle_in_transaction_session_timeout").fetchone() == ("0",)
