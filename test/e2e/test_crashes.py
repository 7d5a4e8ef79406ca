"""Processes are killed at random while eight writers raise and clear alerts. Nothing may be lost."""

import collections
import contextlib
import os
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

from clockwork import WAITING, launcher, workers
from grouping_oracle import Oracle, check_latest_event_decides, check_nothing_lost
from harness import wait_until
from receivers import Webhook

WRITERS = 8
ASSETS = 60


def random_lineage(chance):
    """Each asset's parents. Edges lead to higher numbers, so there is no cycle."""
    parents = {}
    for child in range(ASSETS):
        above = range(child // 6 * 6, child)
        parents[f"a{child}"] = {f"a{parent}" for parent in chance.sample(above, min(len(above), chance.randint(0, 2)))}
    return parents


def ancestors(parents, asset):
    return parents[asset].union(*(ancestors(parents, parent) for parent in parents[asset]))


class Writers:
    """Each alert's message is unique, and is filed under what its writer knows of its transaction."""

    def __init__(self, db):
        self.db = db
        self.committed, self.rolled_back, self.in_doubt = set(), set(), set()
        self.stopping = threading.Event()

    def write(self, seed):
        chance = random.Random(seed)
        while not self.stopping.wait(0.02):
            # Any other error, such as a deadlock or a serialization failure, fails the test.
            try:
                with self.db.connect(application_name="writer") as conn:
                    while not self.stopping.wait(chance.uniform(0, 0.1)):
                        self.transaction(conn, chance)
            except psycopg.OperationalError as error:
                if error.sqlstate and not error.sqlstate.startswith("57P"):
                    raise

    def transaction(self, conn, chance):
        tokens = [f"{chance.getrandbits(64):x}" for _ in range(chance.randint(1, 4))]
        commits = chance.random() < 0.85
        # Most alerts clear, so that incidents keep ending and new ones keep being paged.
        rows = [(f"a{chance.randrange(ASSETS)}", "firing" if chance.random() < 0.15 else "cleared") for _ in tokens]
        (self.in_doubt if commits else self.rolled_back).update(tokens)
        conn.execute("BEGIN ISOLATION LEVEL " + chance.choice(["READ COMMITTED", "REPEATABLE READ"]))
        for (asset, status), token in zip(rows, tokens):
            conn.execute(
                "INSERT INTO epicenter.alerts (asset, severity, status, message) VALUES (%s, 'critical', %s, %s)",
                (asset, status, token),
            )
        conn.execute("COMMIT" if commits else "ROLLBACK")
        if commits:
            self.committed.update(tokens)


def assert_invariants(db, parents):
    """I1 to I4 on the settled tables, since the views promise them only once writers have stopped.
    These alerts have no kind, so a failure explains all that lie below it."""
    with db.connect() as conn:
        conn.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")

        def rows(query):
            return conn.execute(query).fetchall()

        roots = dict(rows("SELECT id, root_asset FROM epicenter_internal.incident WHERE resolved_at IS NULL"))
        members = rows("SELECT asset, incident_id FROM epicenter_internal.failure WHERE open")
        failing = {asset for asset, _ in members}
        assert sorted(roots.values()) == sorted(a for a in failing if not ancestors(parents, a) & failing), "I1, I3"
        assert len(failing) == len(members), "I2"
        assert all(roots[incident] in {asset, *ancestors(parents, asset)} for asset, incident in members), "I2"

        conn.execute("""
            CREATE TEMP VIEW settled AS
            SELECT * FROM epicenter.alerts WHERE id NOT IN (SELECT unnest(alert_ids) FROM epicenter_internal.draft)""")
        firing = rows("SELECT id FROM settled WHERE status = 'firing' ORDER BY id")
        linked = """SELECT id FROM epicenter_internal.alert_link, unnest(alert_ids) id JOIN epicenter.alerts USING (id)
                    WHERE status = 'firing' ORDER BY id"""
        assert rows(linked) == firing, "I4"
        counted = "SELECT coalesce(sum(alert_count), 0) FROM epicenter_internal.incident WHERE merged_into IS NULL"
        assert rows(counted) == [(len(firing),)], "I4"
        latest = dict(rows("SELECT asset, status FROM settled ORDER BY occurred_at, id"))
        shown = {asset for (asset,) in rows("SELECT asset FROM epicenter_internal.failure WHERE open AND firing")}
        assert shown == {asset for asset in latest if latest[asset] == "firing"}, "what fires is in an open incident"
        conn.execute("ROLLBACK")


def strike(server, chance, victim):
    if victim == "machine":
        server.kill()
        server.start()
    elif victim == "postmaster":
        children = Path(f"/proc/{server.pid}/task/{server.pid}/children")
        os.kill(server.pid, signal.SIGSTOP)
        orphans = children.read_text().split()
        os.kill(server.pid, signal.SIGKILL)
        # Left to themselves, they all have to notice and leave.
        wait_until(lambda: not server.running and not any(map(is_alive, orphans)))
        server.start()
    else:
        kind, how = victim.split()
        writers = "SELECT array_agg(pid) FROM pg_stat_activity WHERE application_name = 'writer'"
        find = {"backend": lambda: server.admin.value(writers), "worker": lambda: workers(server),
                "launcher": lambda: launcher(server) and [launcher(server)]}[kind]
        recoveries = server.log().count("ready to accept")
        with contextlib.suppress(ProcessLookupError):
            os.kill(chance.choice(wait_until(find)), signal.SIGKILL if how == "killed" else signal.SIGTERM)
            if how == "killed":
                wait_until(lambda: server.log().count("ready to accept") > recoveries)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


VICTIMS = ["backend killed", "worker killed", "postmaster", "worker terminated", "machine", "backend terminated",
           "launcher terminated"]


@pytest.mark.parametrize("kills", [4, pytest.param(100, marks=pytest.mark.slow)])
def test_nothing_is_lost(new_cluster, kills):
    chance = random.Random(kills)
    server = new_cluster(preload=True)
    db = server.create_database()
    parents = random_lineage(chance)
    writers = Writers(db)
    # The delay keeps requests in flight when their sender dies.
    with Webhook(delay=0.1) as hook:
        with db.connect() as conn:
            conn.cursor().executemany("INSERT INTO epicenter.lineage (upstream, downstream) VALUES (%s, %s)",
                                      [(parent, child) for child in parents for parent in parents[child]])
            hook.add_to(conn, "hook")
            conn.execute("""SELECT epicenter.set_route('*', 'hook'), epicenter.configure('group_wait', '0'),
                                   epicenter.configure('sweep_interval', '1'),
                                   epicenter.configure('flap_window', '0')""")
        with ThreadPoolExecutor(WRITERS) as pool:
            running = [pool.submit(writers.write, seed) for seed in range(WRITERS)]
            try:
                for kill in range(kills):
                    time.sleep(chance.uniform(0.2, 1.3))
                    strike(server, chance, VICTIMS[kill] if kill < len(VICTIMS) else chance.choice(VICTIMS))
                    assert_invariants(db, parents)
            finally:
                writers.stopping.set()
            for writer in running:
                writer.result()

        unpaged = """
            SELECT id FROM epicenter.open_incidents o
            WHERE failing_assets > 0 AND status = 'open' AND NOT EXISTS (
                SELECT FROM epicenter.notifications n JOIN epicenter.incidents i ON i.id = n.incident_id
                WHERE n.purpose = 'page' AND o.id IN (i.id, i.merged_into)
                  AND (n.status = 'sent' OR n.reason = 'already_handled'))"""
        unsent = "SELECT id FROM epicenter.notifications WHERE status IN ('pending', 'failed')"
        with contextlib.suppress(TimeoutError):
            wait_until(lambda: db.value(WAITING) == 0 and not db.rows(unpaged) and not db.rows(unsent))
        assert (db.value(WAITING), db.rows(unpaged), db.rows(unsent)) == (0, [], [])
        pages = db.rows("SELECT incident_id FROM epicenter.notifications WHERE purpose = 'page' AND status = 'sent'")
        arrived = [(message["incident_id"],) for message in hook.messages if message["purpose"] == "page"]
        assert pages and not collections.Counter(pages) - collections.Counter(arrived)

    with db.connect() as conn:
        conn.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        Oracle(conn).check()
        check_nothing_lost(conn)
        check_latest_event_decides(conn)
    stored = [message for (message,) in db.rows("SELECT message FROM epicenter.alerts")]
    assert len(stored) == len(set(stored))
    assert writers.committed and writers.committed <= set(stored) <= writers.in_doubt
    assert writers.rolled_back and writers.rolled_back.isdisjoint(stored)
    assert db.rows("SELECT * FROM epicenter.health WHERE item LIKE 'job %'") == []
    print(f"{kills} kills: {len(stored)} alerts, {len(pages)} pages, {len(hook.requests) - len(hook.messages)} repeats")
