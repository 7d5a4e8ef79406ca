"""The launcher and its workers, on servers that preload the library."""

import os
import signal
import time

import pytest

from clockwork import (
    WAITING, fire, health, launcher, make_pruning_run, settled_roots, wait_for_sleeper, wait_until_asleep, workers,
)
from harness import Database, bench, wait_until
from receivers import Webhook

pytest_plugins = ["paging"]

# The launcher takes one.
ONE_SLOT = {"max_worker_processes": 2, "max_logical_replication_workers": 0}


@pytest.fixture
def server(new_cluster):
    return new_cluster(preload=True)


def test_an_incident_runs_its_whole_life_with_no_call(server, open_site):
    site = open_site(server.create_database()).prepare()
    hook = site.receiver(Webhook, "ingest")
    wait_until_asleep(site.database)
    site.alert("raw")
    wait_until(lambda: hook.purposes == ["page"])
    site.call("configure", "sweep_interval", "1 second")
    site.alert("raw", status="cleared")
    wait_until(lambda: hook.purposes == ["page", "resolved"])
    assert site.rows("SELECT status, resolution FROM epicenter.incidents") == [("resolved", "auto")]
    assert site.rows("SELECT item, detail FROM epicenter.health WHERE NOT ok") == []
    assert site.value("SELECT epicenter_internal.clock_running()")
    server.stop()
    assert "WARNING" not in server.log() and "ERROR" not in server.log()


def test_a_restart_between_a_childs_alert_and_its_parents_makes_one_incident(server):
    db = server.create_database()
    db.psql("INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('parent', 'child'), ('parent', 'sibling')")
    fire(db, "child")
    assert settled_roots(db) == ["child"]
    # This one is still a draft when the server dies, and nothing wakes the next launcher.
    with db.connect(autocommit=False) as settler:
        settler.execute("SELECT epicenter.sweep()")
        fire(db, "sibling")
        server.kill()
        settler.close()
    server.start()
    assert settled_roots(db) == ["child", "sibling"]
    fire(db, "parent")
    assert settled_roots(db) == ["parent"]
    assert db.rows("SELECT id, alert_count FROM epicenter.open_incidents") == [(1, 3)]


def test_a_database_can_be_switched_off_copied_and_renamed(server):
    db = server.create_database("original")
    server.admin.psql("ALTER DATABASE original SET epicenter.workers = off")
    wait_until(lambda: not workers(server))
    fire(db, "orders")
    assert health(db)["clock"] == (False, "epicenter.workers is off, so nothing is swept or sent")

    # A copy has the extension though no CREATE EXTENSION ran in it, and not the parameter.
    server.admin.psql("CREATE DATABASE copy TEMPLATE original")
    assert settled_roots(Database(server, "copy")) == ["orders"]
    assert db.value(WAITING) == 1
    server.admin.psql("ALTER DATABASE original RESET epicenter.workers")
    assert settled_roots(db) == ["orders"]

    # These two wait five seconds for other sessions to leave, and then fail.
    db.value("SELECT epicenter.configure('sweep_interval', '1 second')")
    server.admin.psql("CREATE DATABASE second_copy TEMPLATE original; ALTER DATABASE copy RENAME TO renamed")
    fire(Database(server, "renamed"), "users")
    assert settled_roots(Database(server, "renamed")) == ["orders", "users"]


@pytest.mark.parametrize("options", ["", "WITH (FORCE)"])
def test_its_owner_can_drop_a_database_whose_workers_are_busy(server, options):
    db = server.create_database("doomed")
    server.admin.psql("CREATE ROLE keeper LOGIN; ALTER DATABASE doomed OWNER TO keeper")
    db.value("SELECT epicenter.configure('sweep_interval', '1 second')")
    make_pruning_run(db, "PERFORM pg_sleep(600)")
    wait_for_sleeper(server.admin)
    with server.admin.connect(user="keeper") as keeper:
        keeper.execute(f"DROP DATABASE doomed {options}")
    wait_until(lambda: not workers(server))


def test_the_extension_can_be_dropped_and_made_again_under_its_workers(server):
    db = server.create_database()
    with db.connect() as conn:
        for round_ in range(3):
            fire(db, f"asset{round_}")
            assert settled_roots(db) == [f"asset{round_}"]
            fire(db, "more")
            conn.execute("DROP EXTENSION pg_epicenter; CREATE EXTENSION pg_epicenter")
        conn.execute("DROP EXTENSION pg_epicenter")
        conn.execute("SELECT pg_reload_conf()")  # Spares the test the wait for a worker to look again.
    wait_until(lambda: not workers(server))
    assert "WARNING" not in server.log() and "ERROR" not in server.log()


def test_a_failing_job_stops_no_other_and_is_retried(server, open_site):
    site = open_site(server.create_database()).prepare()
    hook = site.receiver(Webhook, "ingest")
    site.conn.execute("""
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'the disk is full'; END $$;
        CREATE TRIGGER refuse BEFORE UPDATE OF swept_at ON epicenter_internal.settler EXECUTE FUNCTION refuse();
        SELECT epicenter.configure('sweep_interval', '1 second')""")
    ok, detail = wait_until(lambda: health(site.database).get("job sweep"))
    assert not ok and detail.endswith("the disk is full")
    before = workers(server, "% settle")
    site.alert("raw")
    wait_until(lambda: hook.purposes == ["page"])
    assert workers(server, "% settle") == before

    site.conn.execute("DROP TRIGGER refuse ON epicenter_internal.settler")
    wait_until(lambda: health(site.database)["job sweep"][0])
    assert health(site.database)["job sweep"][1].startswith("working again")
    assert 'pg_epicenter job "sweep" failed: the disk is full' in server.log()


def test_a_worker_and_the_launcher_come_back_after_being_terminated(server):
    db = server.create_database()
    for asset, find in ("a", lambda: workers(server, "% settle")), ("b", lambda: [launcher(server)]):
        fire(db, asset)
        settled_roots(db)
        assert db.value("SELECT bool_or(pg_terminate_backend(pid, 5000)) FROM unnest(%s::int[]) pid", [find()])
    fire(db, "c")
    assert settled_roots(db) == ["a", "b", "c"]


def test_a_databases_defaults_do_not_reach_the_jobs(server):
    db = server.create_database("strict", extension=False)
    db.psql("""
        ALTER DATABASE strict SET default_transaction_isolation = serializable;
        ALTER DATABASE strict SET default_transaction_read_only = on;
        ALTER DATABASE strict SET search_path = public, pg_catalog;
        CREATE EXTENSION pg_epicenter;
        CREATE TABLE seen (isolation text, path text);
        CREATE FUNCTION epicenter_internal.prune_test(timestamptz, int) RETURNS int LANGUAGE sql AS $$
            INSERT INTO public.seen VALUES (current_setting('transaction_isolation'), current_setting('search_path'))
            RETURNING 0 $$;
        SELECT epicenter.configure('retention', '1 year')""")
    assert wait_until(lambda: db.rows("TABLE seen")) == [("read committed", "pg_catalog, pg_temp")]


def test_slow_work_delays_no_page(server, open_site):
    site = open_site(server.create_database()).prepare()
    hook = site.receiver(Webhook, "ingest")
    make_pruning_run(site.database, "PERFORM pg_sleep(600)")
    sleeper = wait_for_sleeper(site.database)
    site.alert("raw")
    wait_until(lambda: hook.purposes == ["page"])
    assert wait_for_sleeper(site.database) == sleeper


def test_one_slot_serves_every_database_even_behind_slow_work(new_cluster, open_site):
    server = new_cluster(ONE_SLOT, preload=True)
    sites = [open_site(server.create_database()).prepare() for _ in range(3)]
    hooks = [site.receiver(Webhook, "ingest") for site in sites]
    make_pruning_run(sites[0].database, "PERFORM pg_sleep(600)")
    wait_for_sleeper(server.admin)
    for site in sites:
        site.call("configure", "sweep_interval", "1 second")
        site.alert("raw")
    wait_until(lambda: all(hook.purposes == ["page"] for hook in hooks))


def test_health_says_when_even_the_launcher_has_no_slot(new_cluster):
    db = new_cluster({"max_worker_processes": 0}, preload=True).create_database()
    assert health(db)["clock"] == (False, "no background worker can start: raise max_worker_processes")


def test_a_stream_of_alerts_is_settled_about_once_a_second(server):
    db = server.create_database()
    db.value("SELECT epicenter.configure('sweep_interval', 'off')")
    start = time.monotonic()
    with db.connect() as conn:
        while time.monotonic() < start + 1.5:
            conn.execute("INSERT INTO epicenter.alerts (asset) VALUES ('orders')")
            time.sleep(0.01)
    settled_roots(db)
    # Each settling adds a row of links.
    assert db.value("SELECT count(*) FROM epicenter_internal.alert_link") <= time.monotonic() - start + 2


@pytest.mark.slow
def test_more_databases_than_the_launchers_queue_holds_can_be_woken_at_once(server):
    template = server.create_database()
    server.admin.psql("".join(f"CREATE DATABASE copy{number} TEMPLATE {template.name};" for number in range(80)))
    databases = [Database(server, f"copy{number}") for number in range(80)]
    wait_until(lambda: not workers(server), timeout=60)
    asleep = launcher(server)
    os.kill(asleep, signal.SIGSTOP)
    try:
        for db in databases:
            fire(db, "orders")
    finally:
        os.kill(asleep, signal.SIGCONT)
    assert all(settled_roots(db) == ["orders"] for db in reversed(databases))


@pytest.mark.slow
def test_health_and_the_log_say_when_no_worker_has_a_slot(new_cluster):
    server = new_cluster(ONE_SLOT | {"max_worker_processes": 1}, preload=True)
    db = server.create_database()
    wait_until(lambda: health(db)["clock"] == (False, "no background worker can start: raise max_worker_processes"))
    wait_until(lambda: "Raise max_worker_processes" in server.log())


@pytest.mark.slow
def test_an_idle_server_has_no_workers_and_a_sleeping_launcher(server):
    db = server.create_database()
    fire(db, "orders")
    settled_roots(db)
    wait_until(lambda: not workers(server))
    before = bench.cpu_seconds(launcher(server))
    time.sleep(5)
    assert bench.cpu_seconds(launcher(server)) - before < 0.005


@pytest.mark.slow
def test_settling_resumes_when_someone_lets_go_of_its_lock(server):
    db = server.create_database()
    with db.connect(autocommit=False) as forgetful:
        forgetful.execute("SELECT epicenter.sweep()")
        fire(db, "orders")
        _, detail = wait_until(lambda: health(db).get("settler lock"))
        assert detail.startswith(f"process {forgetful.info.backend_pid} ")
        assert "waiting for a lock" in health(db)["job settle"][1]
    assert settled_roots(db) == ["orders"]
