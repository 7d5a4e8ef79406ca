"""OpenLineage events, alone and in batches."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

import dbt_shop
from importing import FIXTURES, column_edges, edges, firing, roots, send, state

NIGHT = (FIXTURES / "openlineage/night.jsonl").read_text()
EVENTS = [json.loads(line) for line in NIGHT.splitlines()]


def table(name, **more):
    return {"namespace": "postgres://db:5432", "name": name, **more}


def event(kind, minute, run, inputs="", outputs="", job="load"):
    return {"eventType": kind, "eventTime": f"2026-03-02T02:{minute:02}:00Z", "run": {"runId": f"run-{run}"},
            "job": {"namespace": "airflow", "name": job},
            "inputs": [table(name) for name in inputs], "outputs": [table(name) for name in outputs]}


def assert_night(conn):
    assert edges(conn) == {
        ("s3://exports/stripe/payments.csv", "lake.payments"), ("lake.payments", "shop.raw.payments")}
    assert column_edges(conn) == {("lake.payments", "cents", "shop.raw.payments", "amount")}
    assert firing(conn, "asset, kind, column_name") == [
        ("lake.payments", "nulls", "cents"), ("shop.raw.payments", "technical_error", None)]
    assert set(conn.execute("SELECT name, asset_type, owner FROM epicenter.assets")) == {
        ("s3://exports/stripe/payments.csv", "file", None), ("lake.payments", "table", "ingest-team"),
        ("shop.raw.payments", "table", "payments-team")}
    measured = conn.execute("SELECT asset, value FROM epicenter.measurements ORDER BY measured_at").fetchall()
    assert measured == [("lake.payments", 1200), ("lake.payments", 90000)]


@pytest.mark.parametrize("documents", [[NIGHT], [EVENTS], EVENTS], ids=["lines", "array", "one at a time"])
def test_a_night_of_events(conn, documents):
    for document in documents:
        send(conn, document)
    assert_night(conn)
    before = state(conn)
    for document in documents:
        send(conn, document)
    assert state(conn) == before


def test_the_order_of_arrival_does_not_matter(conn):
    for seed in range(12):
        with conn.transaction(force_rollback=True):
            for shuffled in random.Random(seed).sample(EVENTS, len(EVENTS)):
                send(conn, shuffled)
            assert_night(conn)


def test_events_from_several_connections_at_once(db, conn):
    def post(one):
        with db.connect() as own:
            send(own, one)

    with ThreadPoolExecutor(4) as senders:
        list(senders.map(post, EVENTS * 2))
    conn.execute("SELECT epicenter.sweep()")
    assert_night(conn)


def test_credentials_are_stored_nowhere(db, conn):
    send(conn, NIGHT)
    send(conn, {**event("FAIL", 0, 1), "job": {"namespace": "spark://me:hunter2@master", "name": "copy"},
                "outputs": [{"namespace": "sftp://me:hunter2@files?password=hunter2", "name": "/out.csv"}]})
    dump = db.run("pg_dump")
    assert "sftp://files/out.csv" in dump and "postgres://db:5432/shop" in dump
    assert "hunter2" not in dump


@pytest.mark.parametrize("dbt_first", [True, False])
def test_a_dataset_joins_the_asset_that_dbt_named(conn, dbt_first):
    documents = [dbt_shop.committed()["manifest"], NIGHT.replace("shop.raw.payments", "SHOP.RAW.PAYMENTS")]
    for document in documents if dbt_first else reversed(documents):
        send(conn, document)
    path = conn.execute("SELECT epicenter.lineage_path('s3://lake/warehouse/payments', 'fct_revenue')").fetchone()[0]
    assert [name.lower() for name in path] == [
        "lake.payments", "shop.raw.payments", "shop.analytics.stg_payments", "shop.analytics.revenue"]


def test_the_latest_run_replaces_a_jobs_edges(conn):
    send(conn, [event("COMPLETE", 1, 1, "ab", "c"), event("COMPLETE", 1, 2, "c", "d", job="other")])
    stamp = state(conn)[0]
    for unchanging in [event("START", 2, 3), event("RUNNING", 3, 3, "a", "c"), event("COMPLETE", 4, 3, "b"),
                       event("FAIL", 5, 4, "", "c"), event("COMPLETE", 6, 5), event("COMPLETE", 0, 0, "z", "c")]:
        send(conn, unchanging)
        assert state(conn)[0] == stamp
    send(conn, event("COMPLETE", 7, 6, "bc", "c"))
    assert edges(conn) == {("b", "c"), ("c", "d")}
    conn.execute("SELECT epicenter.remove_source('openlineage', scope => 'airflow/load')")
    assert edges(conn) == {("c", "d")}


def test_a_failure_with_no_datasets_fires_on_the_usual_outputs(conn):
    send(conn, event("COMPLETE", 1, 1, "a", "bc"))
    send(conn, event("FAIL", 3, 2))
    failures = [("b", "technical_error"), ("c", "technical_error")]
    for other in [event("COMPLETE", 2, 3), event("ABORT", 4, 4), event("COMPLETE", 5, 5, "a", "b", job="other")]:
        send(conn, other)
        assert firing(conn) == failures
    send(conn, event("COMPLETE", 6, 6, "a", "b"), source="staging")
    assert firing(conn) == failures
    send(conn, event("COMPLETE", 7, 7, "a", "b"))
    assert roots(conn) == []


def test_a_sibling_run_clears_only_what_it_wrote(conn):
    send(conn, [event("START", 1, 1, "a", "b"), event("START", 1, 2, "a", "c"), event("FAIL", 2, 1)])
    send(conn, event("COMPLETE", 3, 2))
    assert firing(conn) == [("b", "technical_error")]


def test_a_job_with_no_known_output_fails_under_its_own_name(conn):
    send(conn, event("FAIL", 1, 1))
    assert roots(conn) == ["job:airflow/load"]
    send(conn, event("COMPLETE", 2, 2))
    assert roots(conn) == []


@pytest.mark.parametrize("side, group", [("inputs", "inputFacets"), ("inputs", "facets"), ("outputs", "facets"),
                                         ("outputs", "outputFacets")])
def test_assertions_fire_and_clear(conn, side, group):
    def checked(minute, *successes):
        assertions = [{"assertion": "unique", "column": "id", "success": success} for success in successes]
        return {**event("COMPLETE", minute, minute),
                side: [table("a", **{group: {"dataQualityAssertions": {"assertions": assertions}}})]}

    send(conn, checked(1, False, True))
    assert firing(conn) == [("a", "uniqueness")]
    send(conn, checked(2, True))
    assert roots(conn) == []


@pytest.mark.parametrize("order", [1, -1])
def test_one_jobs_assertion_does_not_clear_anothers(conn, order):
    def checked(minute, job, success):
        facets = {"dataQualityAssertions": {"assertions": [{"assertion": "not_null_a_id", "success": success}]}}
        return {**event("COMPLETE", minute, minute, job=job), "inputs": [table("db.a", facets=facets)]}

    for one in [checked(1, "first", False), checked(2, "second", True)][::order]:
        send(conn, one)
    assert firing(conn) == [("db.a", "nulls")]
    send(conn, checked(3, "first", True))
    assert roots(conn) == []


@pytest.mark.parametrize("order", [1, -1])
def test_the_complete_that_spark_sends_after_a_fail_clears_nothing(conn, order):
    spark = {"producer": "https://github.com/OpenLineage/OpenLineage/tree/1.44.0/integration/spark"}
    fail = {**event("FAIL", 1, 1, "a", "b"), **spark}
    echo = {**fail, "eventType": "COMPLETE", "eventTime": "2026-03-02T02:01:00.2Z"}
    for one in [fail, echo][::order] * 2:
        send(conn, one)
    assert firing(conn, "asset, occurrences") == [("b", 1)]
    send(conn, {**event("COMPLETE", 2, 2, "a", "b"), **spark})
    assert roots(conn) == []


@pytest.mark.parametrize("outputs", ["b", "c", ""])
def test_a_late_failure_is_recorded_as_cleared(conn, outputs):
    send(conn, event("COMPLETE", 2, 2, "a", outputs))
    assert [send(conn, event("FAIL", 1, 1, "a", "b"))["fired"] for _ in range(2)] == [1, 0]
    assert conn.execute("SELECT asset, firing FROM epicenter.incident_members").fetchall() == [("b", False)]
    assert roots(conn) == []


def test_rows_written_do_not_mix_with_a_tables_size(conn):
    runs = [{**event("COMPLETE", minute, minute), "outputs": [table("a", facets={facet: {"rowCount": rows}})]}
            for minute, (facet, rows) in enumerate([("outputStatistics", 5), ("outputStatistics", 6),
                                                    ("dataQualityMetrics", 900), ("outputStatistics", 7)])]
    assert [send(conn, runs)["measurements"] for _ in range(2)] == [4, 0]
    assert conn.execute("SELECT metric, value FROM epicenter.measurements ORDER BY measured_at").fetchall() == [
        ("row_count", 5), ("row_count", 6), ("row_count", 900), ("rows_written", 7)]


def test_a_job_with_too_many_edges_is_refused(conn):
    names = [f"t{number}" for number in range(3000)]
    with pytest.raises(psycopg.errors.ProgramLimitExceeded, match="too many edges"):
        send(conn, event("COMPLETE", 1, 1, names[:1500], names[1500:]))
    assert edges(conn) == set()


def test_job_and_dataset_events_declare_without_clearing(conn):
    send(conn, event("FAIL", 1, 1, "a", "b"))
    declared = event("COMPLETE", 2, 0, "ax", "bc")
    del declared["run"]
    declared["outputs"][1]["facets"] = {"lineage": {"inputs": [table("x", type="DATASET")]}}
    owned = table("x", facets={"ownership": {"owners": [{"name": "team:x"}]}})
    send(conn, [declared, {"eventTime": "2026-03-02T02:03:00", "dataset": owned}])
    assert edges(conn) == {("a", "b"), ("x", "b"), ("x", "c")}
    assert firing(conn) == [("b", "technical_error")]
    assert conn.execute("SELECT owner FROM epicenter.assets WHERE name = 'x'").fetchone() == ("team:x",)


def test_a_clock_far_ahead_hides_nothing(conn):
    send(conn, {**event("COMPLETE", 0, 1, "a", "b"), "eventTime": "2999-01-01T00:00:00Z"})
    now = conn.execute("SELECT clock_timestamp()").fetchone()[0].isoformat()
    send(conn, {**event("FAIL", 0, 2), "eventTime": now})
    assert firing(conn) == [("b", "technical_error")]


def test_old_runs_are_forgotten(conn):
    send(conn, [event("COMPLETE", run % 60, run, "a", "b") for run in range(300)])
    assert conn.execute("SELECT count(*) FROM epicenter_internal.openlineage_run").fetchone()[0] <= 11
