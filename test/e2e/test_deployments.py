"""A hot standby and its promotion, PgBouncer, and two-phase commit."""

import shutil
import subprocess

import psycopg
import pytest

import story
from clockwork import fire, health, launcher, settled_roots, wait_until_asleep, workers
from harness import Database, wait_until
from receivers import Webhook

pytest_plugins = ["paging"]

ROOTS = "SELECT root_asset, alert_count FROM epicenter.open_incidents ORDER BY 1"


def catch_up(standby, primary):
    written = primary.admin.value("SELECT pg_current_wal_flush_lsn()::text")
    wait_until(lambda: standby.admin.value("SELECT pg_last_wal_replay_lsn() >= %s::pg_lsn", [written]))


def test_a_standby_answers_sends_nothing_and_takes_over_when_promoted(new_cluster):
    primary = new_cluster()
    db = story.tell(primary.create_database())
    standby = new_cluster(preload=True, standby_of=primary)
    replica = Database(standby, db.name)
    assert story.read(replica) == story.read(db)
    for (view,) in db.rows("SELECT viewname FROM pg_views WHERE schemaname = 'epicenter'"):
        replica.rows(f"TABLE epicenter.{view}")
    assert health(replica)["clock"] == (True, "this is a standby: the primary does the background work")
    with pytest.raises(psycopg.errors.ReadOnlySqlTransaction, match="cannot run on a standby"):
        replica.rows("CALL epicenter.tick()")
    assert launcher(standby) is None and workers(standby) == []

    primary.kill()
    story.assert_work_goes_on(replica, start=lambda: standby.admin.value("SELECT pg_promote()"))


def test_a_standbys_sessions_follow_lineage_and_alerts_and_outlive_its_promotion(new_cluster, open_site):
    primary = new_cluster()
    site = open_site(primary.create_database()).prepare()
    hook = site.receiver(Webhook, "*")
    standby = new_cluster(preload=True, standby_of=primary)
    reader = open_site(Database(standby, site.database.name))

    def assert_follows():
        catch_up(standby, primary)
        for query in ROOTS, "SELECT asset FROM epicenter.blast_radius('raw')":
            assert reader.rows(query) == site.rows(query)

    assert_follows()
    site.conn.execute("INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('mart', 'export')")
    site.alert("export")
    assert_follows()
    # A transaction that the standby first sees as running, and then as committed.
    with site.database.connect(autocommit=False) as slow:
        slow.execute("INSERT INTO epicenter.alerts (asset, severity) VALUES ('raw', 'critical')")
        site.alert("mart")
        assert_follows()
    assert_follows()
    site.call("sweep")
    assert_follows()
    assert hook.requests == []

    primary.kill()
    standby.admin.value("SELECT pg_promote()")
    reader.alert("dash")
    wait_until(lambda: "page" in hook.purposes)
    assert reader.rows(ROOTS) == [("raw", 4)]
    assert hook.purposes.count("page") == 1


@pytest.fixture
def pooled(new_cluster):
    """A preloaded database, and a way to connect to it through two server connections in transaction mode."""
    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
    if not program:
        pytest.skip("pgbouncer is not installed")
    server = new_cluster(preload=True)
    db = server.create_database()
    config = server.folder / "pgbouncer.ini"
    config.write_text(f"""
[databases]
{db.name} = {db.dsn}
[pgbouncer]
unix_socket_dir = {server.folder}
listen_port = 6432
auth_type = any
pool_mode = transaction
default_pool_size = 2
server_round_robin = 1
""")
    config.chmod(0o644)
    with subprocess.Popen([program, "-q", config], **server.installation.as_server()) as bouncer:
        try:
            wait_until((server.folder / ".s.PGSQL.6432").exists)
            yield db, lambda: db.connect(port=6432, prepare_threshold=None)
        finally:
            bouncer.terminate()


def test_clients_share_backends_behind_pgbouncer(pooled):
    db, connect = pooled
    with connect() as first, connect() as second, connect() as third:
        first.execute("INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('raw', 'stg'), ('stg', 'mart')")
        first.execute("BEGIN; INSERT INTO epicenter.alerts (asset) VALUES ('raw')")
        second.execute("INSERT INTO epicenter.alerts (asset) VALUES ('mart')")
        assert third.execute(ROOTS).fetchall() == [("mart", 1)]
        first.execute("ROLLBACK")

        backends = set()
        for count, client in enumerate([first, second, third] * 2, start=2):
            client.execute("INSERT INTO epicenter.alerts (asset) VALUES ('stg')")
            assert client.execute(ROOTS).fetchall() == [("stg", count)]
            backends.add(client.execute("SELECT pg_backend_pid()").fetchone())
        assert len(backends) == 2
        assert settled_roots(db) == ["stg"]

        second.execute("SELECT epicenter.clear_alert('stg'), epicenter.clear_alert('mart')")
        third.execute("SELECT epicenter.configure('sweep_interval', '1 second')")
        wait_until(lambda: first.execute("CALL epicenter.tick()") and not second.execute(ROOTS).fetchall())


def test_two_phase_commit(new_cluster, open_site):
    server = new_cluster(preload=True)
    site = open_site(server.create_database()).prepare()
    hook = site.receiver(Webhook, "*")

    def prepare(name, asset):
        site.conn.execute("BEGIN")
        site.alert(asset)
        site.conn.execute(f"PREPARE TRANSACTION '{name}'")

    prepare("kept", "raw")
    prepare("dropped", "elsewhere")
    prepare("survivor", "late")
    assert site.rows(ROOTS) == []
    fire(site.database, "mart")
    wait_until(lambda: hook.purposes == ["page"])

    site.database.rows("ROLLBACK PREPARED 'dropped'")
    site.database.rows("COMMIT PREPARED 'kept'")
    settled_roots(site.database)
    assert site.rows(ROOTS) == [("raw", 2)]

    server.kill()
    db = Database(server.start(), site.database.name)
    wait_until_asleep(db)
    db.rows("COMMIT PREPARED 'survivor'")
    assert settled_roots(db) == ["late", "raw"]
    wait_until(lambda: "late" in [message["root_asset"] for message in hook.messages])
    assert "elsewhere" not in [message["root_asset"] for message in hook.messages]
