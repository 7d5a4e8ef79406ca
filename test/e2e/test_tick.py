"""CALL epicenter.tick(), by hand and under pg_cron."""

import psycopg
import pytest

from clockwork import WAITING, fire, health, make_pruning_run
from harness import free_port, installation, wait_until
from receivers import Webhook

pytest_plugins = ["paging"]


def test_an_admin_who_is_no_superuser_gets_an_alert_paged_in_one_tick(site):
    hook = site.receiver(Webhook, "ingest")
    site.conn.execute("CREATE ROLE clock LOGIN IN ROLE epicenter_admin")
    site.alert("raw")
    assert not site.value("SELECT epicenter_internal.clock_running()")
    with site.database.connect(user="clock", options="-c default_transaction_isolation=serializable") as conn:
        session = "SELECT current_user, current_setting('search_path'), current_setting('lock_timeout')"
        before = conn.execute(session).fetchone()
        conn.execute("CALL epicenter.tick()")
        assert conn.execute(session).fetchone() == before
        conn.execute("DO $$ BEGIN CALL epicenter.tick(); END $$")
    assert hook.purposes == ["page"]
    assert site.value("SELECT epicenter_internal.clock_running()")


def test_health_notices_when_the_ticks_stop(db):
    db.psql("CALL epicenter.tick(); UPDATE epicenter_internal.last_run SET at = now() - interval '20 minutes'")
    assert health(db)["clock"] == (False, "tick() last ran 20 minutes ago: call it every minute")


def test_a_failing_job_is_raised_after_the_others_have_run(site):
    hook = site.receiver(Webhook, "ingest")
    make_pruning_run(site.database, "RAISE 'the disk is full'")
    site.alert("raw")
    with pytest.raises(psycopg.Error, match='job "prune" failed: the disk is full'):
        site.tick()
    assert hook.purposes == ["page"]
    assert not health(site.database)["job prune"][0]
    make_pruning_run(site.database, "NULL")
    site.tick()
    assert health(site.database)["job prune"][0]


def test_pages_go_out_before_slow_work_and_a_timeout_leaves_the_session_sound(site):
    hook = site.receiver(Webhook, "ingest")
    make_pruning_run(site.database, "PERFORM pg_cancel_backend(pg_backend_pid()), pg_sleep(600)")
    site.conn.execute("SET ROLE epicenter_admin")
    site.alert("raw")
    with pytest.raises(psycopg.errors.QueryCanceled):
        site.tick()
    assert hook.purposes == ["page"]
    assert site.rows("SELECT current_user, count(*) FROM epicenter.open_incidents") == [("epicenter_admin", 1)]
    assert "job prune" not in health(site.database)


def test_what_an_observer_finds_is_paged_in_the_same_tick(site):
    hook = site.receiver(Webhook, "*")
    site.conn.execute("""
        CREATE TABLE orders AS SELECT now() - interval '3 days' AS loaded_at;
        SELECT epicenter.create_observer('orders', ARRAY['public.orders']);
        SELECT epicenter.add_rule('orders', 'freshness',
                                  '{"time_column": "loaded_at", "threshold": "1 day"}')""")
    site.tick()
    assert hook.purposes == ["page"]


def test_health_names_whoever_holds_the_settlers_lock(db):
    holder = "SELECT * FROM epicenter_internal.stuck_settler('0')"
    with db.connect() as conn:
        conn.execute("BEGIN; SAVEPOINT s; SELECT epicenter.sweep(); RELEASE s")
        assert db.rows(holder) == [(f"process {conn.info.backend_pid}",)]
        conn.execute("PREPARE TRANSACTION 'held'")
        assert db.rows(holder) == [("a prepared transaction",)]
        conn.execute("ROLLBACK PREPARED 'held'")
    assert db.rows(holder) == []


def test_health_includes_every_features_view(db):
    views = db.rows(r"SELECT viewname FROM pg_views WHERE viewname LIKE 'health\_%'")
    definition = db.value("SELECT pg_get_viewdef('epicenter.health')")
    assert views and [view for (view,) in views if view not in definition] == []


@pytest.fixture
def cron(new_cluster):
    """Starts a server with pg_cron, and with whatever else is to be preloaded."""
    if not installation().has_extension("pg_cron"):
        pytest.skip("pg_cron is not installed")

    def start(*libraries):
        # pg_cron logs in over TCP.
        server = new_cluster({"shared_preload_libraries": ",".join(["pg_cron", *libraries]), "cron.host": "127.0.0.1",
                              "listen_addresses": "127.0.0.1", "port": free_port()})
        server.admin.psql("""
            CREATE EXTENSION pg_cron;
            CREATE EXTENSION pg_epicenter;
            CREATE ROLE clock LOGIN IN ROLE epicenter_admin;
            GRANT USAGE ON SCHEMA cron TO clock""")
        return server

    return start


def schedule(server, when):
    with server.admin.connect(user="clock") as conn:
        conn.execute("SELECT cron.schedule(%s, 'CALL epicenter.tick()')", [when])


def runs(server):
    query = "SELECT status, return_message FROM cron.job_run_details WHERE end_time IS NOT NULL"
    return set(server.admin.rows(query))


def test_pg_cron_pages_without_preloading(cron, open_site):
    server = cron()
    site = open_site(server.admin).prepare()
    hook = site.receiver(Webhook, "ingest")
    site.alert("raw")
    # Runs at the next start, which spares the wait for a whole minute.
    schedule(server, "@reboot")
    server.restart()
    assert wait_until(lambda: runs(server)) == {("succeeded", "CALL")}
    assert hook.purposes == ["page"]


def test_pg_cron_and_workers_together_do_nothing_twice(cron, open_site):
    server = cron()
    site = open_site(server.admin).prepare()
    hook = site.receiver(Webhook, "*")
    hook.delay = 0.3
    assets = ["a", "b", "c"]
    fire(server.admin, *assets)
    for _ in range(3):
        schedule(server, "@reboot")
    # They all start at once, and find the same alerts waiting.
    server.restart({"shared_preload_libraries": "pg_cron,pg_epicenter"})
    db = server.admin
    assert wait_until(lambda: runs(server)) == {("succeeded", "CALL")}
    wait_until(lambda: db.value("SELECT count(sent_at) FROM epicenter.notifications") >= len(assets))

    db.psql("SELECT epicenter.configure('sweep_interval', '1 second')")
    db.psql("INSERT INTO epicenter.alerts (asset, status) SELECT root_asset, 'cleared' FROM epicenter.incidents")
    wait_until(lambda: db.psql("CALL epicenter.tick()") or hook.purposes.count("resolved") == len(assets))
    assert sorted(request.json["data"]["purpose"] for request in hook.requests) == ["page"] * 3 + ["resolved"] * 3
    actions = db.rows("SELECT action, count(*) FROM epicenter.incident_activity GROUP BY 1 ORDER BY 1")
    assert actions == [("opened", 3), ("recovering", 3), ("resolved", 3)]


@pytest.mark.slow
def test_the_documented_schedule_ticks_each_minute(cron):
    server = cron()
    fire(server.admin, "orders")
    schedule(server, "* * * * *")
    assert wait_until(lambda: runs(server), timeout=90, interval=1) == {("succeeded", "CALL")}
    assert server.admin.value(WAITING) == 0
