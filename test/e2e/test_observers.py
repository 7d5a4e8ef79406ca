"""Rules judging measurements, and what they learn from."""

import json
import sys

import pytest
from harness import ROOT, wait_until
from observing import STEADY, Observer, firing, value

sys.path.append(str(ROOT / "bench"))
import detector  # noqa: E402
import series  # noqa: E402


def statuses(conn):
    return [status for (status,) in conn.execute("SELECT status FROM epicenter.alerts ORDER BY id")]


def test_a_rule_agrees_with_score_series_however_the_points_arrive(conn):
    observer = Observer(conn, "remote", volume={})
    values = [1000 + run * 37 % 50 for run in range(70)]
    for start in range(0, 70, 7):
        observer.report(values[start:start + 7], last=f"{63 - start} days")
        observer.run()
    observer.report([3000], last="50.5 days")  # behind the saved detector
    observer.report([870])
    observer.run()
    by_rule = conn.execute("SELECT expected, low, high, confidence FROM epicenter.observer_metrics").fetchone()
    assert by_rule == conn.execute(
        """SELECT s.expected, s.low, s.high, s.confidence
           FROM (SELECT array_agg(measured_at) AS times, array_agg(value) AS vals FROM epicenter.measurements) m,
                epicenter.score_series(times, vals) s ORDER BY measured_at DESC LIMIT 1"""
    ).fetchone()


def test_learning_passing_firing_and_clearing(conn):
    observer = Observer(conn, "remote", volume={})
    assert observer.run() == {"volume": "learning"}
    observer.report([100, 101, 99, 100, 102], last="4 days")
    assert observer.run() == {"volume": "learning"}
    assert statuses(conn) == []
    observer.report([98, 100, 101], last="1 day")
    assert observer.run() == {"volume": "passing"}
    observer.report([0])
    assert observer.run() == observer.run() == {"volume": "critical"}
    assert firing(conn, "asset, monitor, round(confidence), message") == [
        ("remote", "o:volume", 100, "row_count is 0, expected 90 to 112 (confidence 100)")
    ]
    observer.report([None, "nan", "inf"], step="1 ms")
    assert observer.run() == {"volume": "critical"}
    observer.report([100])
    assert observer.run() == {"volume": "passing"}
    assert statuses(conn) == ["cleared", "firing", "cleared"]


def test_a_fault_between_runs_is_reported_but_not_one_in_history(conn):
    observer = Observer(conn, "remote", volume={})
    observer.report(STEADY + [0] + STEADY, last="3 hours")
    observer.run()
    assert statuses(conn) == ["cleared"]
    observer.report([5000, 100], step="1 hour")
    observer.run()
    assert statuses(conn) == ["cleared", "firing", "cleared"]


def test_a_report_sent_twice_does_not_clear_its_own_alert(conn):
    observer = Observer(conn, "remote", volume={"threshold": 10})
    observer.report([100, 50])
    observer.run()
    conn.execute("""INSERT INTO epicenter.measurements (asset, metric, value, measured_at)
                    SELECT asset, metric, value, measured_at FROM epicenter.measurements WHERE value = 50""")
    assert observer.run() == {"volume": "critical"}


def test_a_measurement_that_commits_late_is_judged(db, conn):
    observer = Observer(conn, "remote", volume={})
    observer.report(STEADY, last="1 day")
    with db.connect(autocommit=False) as slow:
        slow.execute("INSERT INTO epicenter.measurements (asset, metric, value) VALUES ('remote', 'row_count', 0)")
        observer.report([100], last="1 hour")
        assert observer.run() == {"volume": "passing"}
    assert observer.run() == {"volume": "critical"}


def test_correcting_history_or_the_rule_clears_the_alert(conn):
    observer = Observer(conn, "remote", volume={})
    observer.report(STEADY + [50])
    assert observer.run() == {"volume": "critical"}
    conn.execute("""SELECT epicenter.alter_rule('o', 'volume', '{"significance": 60}')""")
    assert observer.run() == {"volume": "passing"}
    conn.execute("UPDATE epicenter.measurements SET value = 0 WHERE value = 50")
    assert observer.run() == {"volume": "critical"}
    conn.execute("DELETE FROM epicenter.measurements")
    assert observer.run() == {"volume": "learning"}
    assert firing(conn) == []


def test_a_band_of_100_to_100_is_the_default(conn):
    observer = Observer(conn, "remote", volume={"band": [100, 100]})
    observer.report(STEADY + [0])
    assert observer.run() == {"volume": "critical"}


def test_a_column_is_one_check(conn):
    observer = Observer(conn, "remote", data_drift={})
    observer.report([100] * 8 + [70], "completeness", "amount")
    observer.report(STEADY + [900], "mean", "amount")
    observer.report(STEADY + [100], "mean", "tax")
    observer.run()
    assert firing(conn) == [("data_drift", "amount", "critical")]
    observer.report([100], "completeness", "amount")
    observer.run()
    assert firing(conn, "details ->> 'metric'") == [("mean",)]


def test_freshness_follows_the_rhythm_of_updates(conn):
    observer = Observer(conn, "remote", freshness={})
    observer.report([hour * 3600 + 600 for hour in range(24)] * 14, "freshness", step="1 hour", last="9 hours")
    assert observer.run() == {"freshness": "passing"}
    observer.report([hour * 3600 + 600 for hour in range(24, 33)], "freshness", step="1 hour")
    assert observer.run() == {"freshness": "critical"}
    assert firing(conn, "message") == [("last updated 32.2 hours ago, expected at most 26.6 hours (confidence 99.9)",)]


@pytest.mark.parametrize(
    ("blackout", "outcome"),
    [("NULL, NULL", "critical"), ("'remote', '{volume}'", "critical"), ("'other', NULL", "passing"),
     ("NULL, '{freshness}'", "passing")],
)
def test_a_blackout_stays_out_of_training_even_when_added_afterwards(conn, blackout, outcome):
    conn.execute("INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('remote', 'other')")
    observer = Observer(conn, "remote", volume={})
    observer.report(STEADY * 2 + [30, 31, 30, 29, 30, 31], last="1 day")
    assert observer.run() == {"volume": "passing"}
    spell = "now() - interval '6.5 days', now() - interval '1 hour'"
    conn.execute(f"SELECT epicenter.add_blackout({spell}, 'migration', {blackout})")
    observer.report([30])
    assert observer.run() == {"volume": outcome}


@pytest.mark.parametrize(
    ("resolution", "outcome"), [("expected", "passing"), ("false_positive", "passing"), ("fixed", "critical")]
)
def test_a_resolution_teaches_it(conn, resolution, outcome):
    observer = Observer(conn, "remote", volume={})
    observer.report(STEADY + [400], last="9 days")
    assert observer.run() == {"volume": "critical"}
    observer.report(STEADY, last="1 day")
    observer.run()
    conn.execute("SELECT epicenter.resolve(id, %s) FROM epicenter.open_incidents", [resolution])
    observer.report([402])
    assert observer.run() == {"volume": outcome}
    observer.report([0])
    assert observer.run() == {"volume": "critical"}


def test_a_reported_schema_is_compared_with_the_last(conn):
    observer = Observer(conn, "remote", schema_drift={"column_added": "none", "column_retyped": "critical"})

    def report(schema):
        insert = "INSERT INTO epicenter.measurements (asset, metric, details) VALUES ('remote', 'schema', %s)"
        conn.execute(insert, [json.dumps(schema)])
        observer.run()
        return firing(conn, "column_name, severity")

    assert report({"a": "int", "b": "text"}) == []
    assert report({"a": "text", "b": "text", "c": "date"}) == [("a", "critical")]
    assert report(None) == [("a", "critical"), (None, "critical")]
    conn.execute("SELECT epicenter_internal.prune_observers(now(), 100)")
    assert report({"a": "int", "c": "date"}) == [("b", "critical")]
    conn.execute("UPDATE epicenter_internal.observer_check SET reported_at = reported_at - interval '25 hours'")
    assert observer.run() == {"schema_drift": "passing"}


def test_alerts_go_out_under_the_name_that_lineage_knows(conn):
    conn.execute("CREATE TABLE raw_orders AS SELECT generate_series(1, 100) AS id")
    observer = Observer(conn, "raw_orders", volume={"threshold": 10, "runs": 7})
    observer.run()
    conn.execute("TRUNCATE raw_orders")
    observer.run()
    assert firing(conn, "asset") == [(f"{conn.info.dbname}.public.raw_orders",)]
    conn.execute("INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('raw_orders', 'revenue')")
    observer.run()
    assert firing(conn, "asset") == [("raw_orders",)]
    assert value(conn, "SELECT status FROM epicenter.asset_status WHERE asset = 'revenue'") == "suspect"


def test_a_watched_table_is_the_asset_of_catalog_lineage(conn):
    conn.execute('CREATE TABLE "Odd.Name" (id int); CREATE VIEW report AS TABLE "Odd.Name"')
    conn.execute("""SELECT epicenter.import_catalog_lineage(), epicenter.watch('"Odd.Name"')""")
    assert value(conn, "SELECT assets = ARRAY[upstream] FROM epicenter.observers, epicenter.lineage") is True


def test_a_shared_suffix_or_an_imports_row_reaches_no_profiled_table(conn):
    conn.execute("CREATE SCHEMA a CREATE TABLE t (id int); CREATE SCHEMA b CREATE TABLE t (id int)")
    Observer(conn, "a.t", "b.t", volume={"threshold": 10})
    conn.execute("""INSERT INTO epicenter.measurements (asset, metric, value, source)
                    VALUES ('t', 'row_count', 50, NULL), ('a.t', 'row_count', 50, 'airflow'),
                           ('b.t', 'row_count', 50, NULL)""")
    assert conn.execute("SELECT status FROM epicenter.run_observer('o')").fetchall() == [("learning",), ("firing",)]


def test_tick_runs_what_is_due_and_no_more(conn):
    conn.execute("CREATE TABLE t (id int)")
    for name in ("hourly", "paused"):
        Observer(conn, "t", name=name, volume={})
    conn.execute("SELECT epicenter.alter_observer('paused', enabled => false)")
    runs = "SELECT array_agg(source) FROM epicenter.measurements"
    conn.execute("CALL epicenter.tick()")
    conn.execute("CALL epicenter.tick()")
    assert value(conn, runs) == ["hourly"]
    conn.execute("""UPDATE epicenter_internal.observer_turn SET began_at = began_at - interval '200 minutes';
                    UPDATE epicenter_internal.observer_target SET ran_at = ran_at - interval '200 minutes'""")
    conn.execute("CALL epicenter.tick()")
    assert value(conn, runs) == ["hourly", "hourly"]
    wait = "SELECT round(extract(epoch FROM next_run_at - now()) / 600) FROM epicenter.observers WHERE enabled"
    assert value(conn, wait) == 4, "turns keep their phase"


def test_tick_does_not_wait_for_a_run_left_open(db, conn):
    conn.execute("CREATE TABLE t (id int)")
    Observer(conn, "t", name="held", volume={})
    Observer(conn, "t", name="free", volume={})
    with db.connect(autocommit=False) as person:
        person.execute("SELECT epicenter.run_observer('held')")
        conn.execute("CALL epicenter.tick()")
        assert value(conn, "SELECT array_agg(source) FROM epicenter.measurements") == ["free"]


def test_the_worker_runs_observers_and_outlives_a_timeout(new_cluster):
    with new_cluster(preload=True).create_database().connect() as conn:
        conn.execute("CREATE VIEW slow AS SELECT pg_sleep(60)::text AS s; CREATE TABLE t AS SELECT 1 AS id")
        Observer(conn, "slow", name="slow", settings={"timeout": "100 ms"}, data_drift={})
        Observer(conn, "t", settings={"every": "1 second"}, volume={"threshold": 10, "runs": 50})
        wait_until(lambda: value(conn, "SELECT count(*) FROM epicenter.measurements WHERE metric = 'row_count'"))
        conn.execute("DELETE FROM t")
        wait_until(lambda: firing(conn, "kind") == [("technical_error",), ("volume",)])


def test_a_restored_observer_carries_on(cluster, db, conn):
    observer = Observer(conn, "remote", volume={})
    observer.report(STEADY + [0])
    observer.run()
    copy = cluster.create_database(extension=False)
    copy.psql(db.run("pg_dump"))
    with copy.connect() as observer.conn:
        assert observer.run() == {"volume": "critical"}
        observer.report([100])
        assert observer.run() == {"volume": "passing"}
        assert firing(observer.conn) == []


def test_old_profiles_go_and_what_was_learned_stays(conn):
    conn.execute("CREATE TABLE t (id int)")
    observer = Observer(conn, "t", volume={})
    observer.run()
    conn.execute("UPDATE epicenter.measurements SET measured_at = now() - interval '121 days'")
    observer.report([0] * 6, last="200 days")
    observer.run()
    assert value(conn, "SELECT count(source) FROM epicenter.measurements") == 1
    assert value(conn, "SELECT epicenter_internal.prune_observers(now() - interval '1 day', 100)") == 6
    assert observer.run() == {"volume": "passing"}


def test_a_run_reads_no_more_as_history_grows(conn):
    def rows_read(name, history):
        observer = Observer(conn, name, name=name, volume={})
        observer.report([100 + run % 7 for run in range(history)], step="1 hour", last="1 hour")
        observer.run()
        conn.execute("ANALYZE")
        observer.report([103])
        read = """SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_all_tables
                  WHERE relid = 'epicenter_internal.measurement'::regclass"""
        with conn.transaction():
            before = value(conn, read)
            assert observer.run() == {"volume": "passing"}
            return value(conn, read) - before

    assert 0 < rows_read("long", 6000) < 30


def test_the_detector_meets_its_target_on_simulated_tables(conn):
    ours, z_score = detector.compare(conn, series.simulated(detector.HELD_OUT_SEED, 3))["all"]
    assert detector.meets_simulated_target(ours), ours
    assert z_score.share_found < 0.5


def test_the_detector_meets_its_target_on_real_series(conn, data_dir):
    ours, z_score = detector.compare(conn, series.nab(data_dir / "nab"))["all"]
    assert detector.meets_nab_target(ours, z_score), (ours, z_score)


@pytest.mark.parametrize(
    "usual, since, status",
    [
        (100, [0] * 100, "critical"),
        (70, [0.1] * 100, "critical"),
        (3, [0] * 100, "critical"),
        (1, [0.7], "critical"),
        (1, [0.995], "passing"),
        (0, [0.5], "passing"),
        (70, [100] * 8, "passing"),
    ],
)
def test_a_column_that_empties_keeps_firing_and_one_that_fills_is_relearned(conn, usual, since, status):
    observer = Observer(conn, "far.away", data_drift={})
    observer.report([usual] * 300 + since, "completeness", "c", step="1 hour")
    assert observer.run() == {"data_drift": status}
