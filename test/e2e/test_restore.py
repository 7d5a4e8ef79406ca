"""pg_dump and pg_restore keep everything, also while workers are watching the database fill."""

import pytest

import story
from clockwork import WAITING, fire, health, settled_roots
from harness import wait_until

# State that describes one server's work, or that is rebuilt from the rest.
LEFT_OUT = {
    "advisor_progress", "model_work", "observer_distribution", "observer_series", "observer_turn",
    "stamp", "settler", "agenda_progress", "replan_request", "sender", "destination_state", "job_error", "last_run",
}

RELATIONS = """
    SELECT relname, filter
    FROM pg_class
    LEFT JOIN (SELECT relation, filter FROM pg_extension, unnest(extconfig, extcondition) dumped (relation, filter)
               WHERE extname = 'pg_epicenter') dumped ON relation = pg_class.oid
    WHERE relkind IN ('r', 'p', 'S') AND relnamespace IN ('epicenter'::regnamespace, 'epicenter_internal'::regnamespace)
      AND filter IS DISTINCT FROM ''"""


def restore_plain(source, target, folder, *options):
    target.psql(source.run("pg_dump", *options))


def restore_inserts(source, target, folder):
    restore_plain(source, target, folder, "--inserts")


def restore_parallel(source, target, folder):
    source.run("pg_dump", "-Fd", "-j4", "-f", folder / "dump")
    target.run("pg_restore", "-j4", "--exit-on-error", "-d", target.name, folder / "dump")


def test_every_table_and_sequence_is_dumped_whole_or_known_to_be_left_out(db):
    assert dict(db.rows(RELATIONS)) == dict.fromkeys(LEFT_OUT, "WHERE false")
    db.psql("CREATE TABLE epicenter_internal.forgotten ()")
    assert ("forgotten", None) in db.rows(RELATIONS)


def test_the_clock_writes_nothing_in_an_empty_database_for_a_dump_to_collide_with(db):
    before = story.everything(db)
    db.rows("CALL epicenter.tick()")
    assert story.everything(db) == before


@pytest.mark.parametrize("restore", [restore_plain, restore_inserts, restore_parallel])
def test_a_restore_into_the_same_cluster_keeps_everything(db, cluster, restore, tmp_path):
    story.tell(db)
    copy = cluster.create_database(extension=False)
    restore(db, copy, tmp_path)
    assert story.everything(copy) == story.everything(db)
    story.assert_work_goes_on(copy)


@pytest.mark.parametrize("restore", [restore_plain, restore_parallel])
def test_workers_take_over_after_a_restore_into_a_fresh_cluster(db, new_cluster, restore, tmp_path):
    # The drafts then carry transaction ids that the new cluster has yet to reach.
    db.psql("DO $$ BEGIN FOR i IN 1..2000 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END $$")
    story.tell(db)
    copy = new_cluster(preload=True).create_database(extension=False)
    restore(db, copy, tmp_path)
    settled_roots(copy)
    assert story.read(copy) == story.read(db)
    story.assert_work_goes_on(copy)


def test_no_job_runs_on_half_a_dump(db, new_cluster, tmp_path):
    story.tell(db).run("pg_dump", "-Fc", "-f", tmp_path / "dump")
    items = db.run("pg_restore", "-l", tmp_path / "dump").splitlines()
    first = [item for item in items if " EXTENSION " in item or " epicenter_internal draft " in item]
    scripts = []
    for part in first, [item for item in items if item not in first]:
        (tmp_path / "list").write_text("\n".join(part))
        scripts.append(db.run("pg_restore", "-L", tmp_path / "list", "-f", "-", tmp_path / "dump"))

    copy = new_cluster(preload=True).create_database(extension=False)
    with copy.connect() as loader:
        # As one of pg_restore's sessions, which has loaded its table and waits for the others.
        loader.execute("SET check_function_bodies = off; SET row_security = off; CREATE EXTENSION pg_epicenter")
        copy.psql(scripts[0])
        with copy.connect() as conn:
            notices = []
            conn.add_notice_handler(lambda notice: notices.append(notice.message_primary))
            conn.execute("CALL epicenter.tick()")
        assert notices == ["tick() stopped: a dump is being restored into this database"]
        assert copy.value(WAITING) == db.value(WAITING)
        copy.psql(scripts[1])
        assert f"process {loader.info.backend_pid} " in wait_until(lambda: health(copy)["restore"][1])
        assert copy.value(WAITING) == db.value(WAITING)
    settled_roots(copy)
    assert story.read(copy) == story.read(db)


def test_a_reporter_whose_session_looks_like_a_restore_stops_nothing(db):
    db.psql("CREATE ROLE loader LOGIN IN ROLE epicenter_reporter")
    with db.connect(user="loader", options="-c check_function_bodies=off -c row_security=off") as loader:
        loader.execute("INSERT INTO epicenter.alerts (asset) VALUES ('orders')")
        db.rows("CALL epicenter.tick()")
        assert db.value(WAITING) == 0


@pytest.mark.slow
def test_a_session_left_open_after_a_restore_stops_the_clock_for_a_minute_only(new_cluster):
    db = new_cluster(preload=True).create_database(extension=False)
    with db.connect() as loader:
        loader.execute("SET check_function_bodies = off; SET row_security = off; CREATE EXTENSION pg_epicenter")
        fire(db, "orders")
        assert "restore" in health(db)
        wait_until(lambda: db.value(WAITING) == 0, timeout=90, interval=1)
