"""Documents as people really save them, broken ones, and imports in unusual servers and sessions."""

import json
from datetime import datetime, timedelta, timezone

import psycopg
import pytest

import dbt_shop
from harness import wait_until
from importing import FIXTURES, edges, firing, roots, send, state

SHOP = dbt_shop.committed()
NIGHT = (FIXTURES / "openlineage/night.jsonl").read_text()
WEBHOOK = (FIXTURES / "alertmanager/mixed.json").read_text()
DOCUMENTS = [SHOP["manifest"], SHOP["2_test_fails"], json.dumps([json.loads(e) for e in NIGHT.splitlines()]), WEBHOOK]

SAVED_AS = {
    "byte order mark and CRLF": lambda text: "\ufeff" + json.dumps(json.loads(text), indent=2).replace("\n", "\r\n"),
    "sorted keys": lambda text: json.dumps(json.loads(text), sort_keys=True),
    "NaN, NUL and half an emoji": lambda text: text.replace("{", r'{"x": [NaN, -Infinity, "\u0000 \ud83d"],', 1),
}


def outcome(conn, documents):
    with conn.transaction(force_rollback=True):
        return [send(conn, document) for document in documents], edges(conn), firing(conn, "asset, monitor, kind")


def test_a_document_saved_another_way_gives_the_same(conn):
    clean = outcome(conn, DOCUMENTS)
    for name, save in SAVED_AS.items():
        assert outcome(conn, map(save, DOCUMENTS)) == clean, name


def test_a_bad_document_changes_nothing(conn):
    for document in DOCUMENTS:
        send(conn, document)
    before = state(conn)
    newer = SHOP["8_build_passes"]
    for document, function, cause in [
        *((text[:len(text) // 2], "document", "truncated") for text in DOCUMENTS),
        (NIGHT.replace("2026", "2027")[:-9], "openlineage", "truncated"),
        (NIGHT.replace("2026", "2027") + '{"job": {"name": "x"}}', "openlineage", "event 8 has no eventTime"),
        (newer, "dbt_manifest", "holds dbt results"),
        ("[]", "dbt_manifest", "is an empty list"),
        (SHOP["manifest"], "dbt_results", "holds a dbt manifest"),
        (SHOP["manifest"].replace("manifest/v12", "manifest/v13"), "dbt_manifest", '"v13" is not supported'),
        (newer.replace('"pass"', '"fine"'), "dbt_results", 'unknown status "fine"'),
        (WEBHOOK.replace("02:30:00Z", "half past"), "alertmanager", "endsAt is not a time"),
        ("[" * 100_000, "document", "nested too deeply"),
        ('{"alerts": [' + "0," * 3_000_000, "document", "too many values"),
    ]:
        with pytest.raises(psycopg.Error, match=cause):
            send(conn, document, function)
    assert state(conn) == before


def test_a_psql_variable_needs_no_cast(db):
    printed = db.psql(f"\\set doc `cat '{FIXTURES}/dbt/manifest.json'`\n"
                      "SELECT edges FROM epicenter.import_dbt_manifest(:'doc');")
    assert "12" in printed


def test_a_database_in_latin1(cluster):
    with cluster.create_database(encoding="LATIN1").connect() as conn:
        send(conn, WEBHOOK.replace("raw.payments", "caf\\u00e9").replace("TableStale on", "\\ud83d\\udd25"))
        assert ("café", "freshness") in firing(conn)


def test_a_long_import_can_be_cancelled(conn):
    datasets = [{"namespace": "db", "name": f"t{number}"} for number in range(2800)]
    event = {"eventTime": "2026-03-01T00:00:00Z", "job": {"name": "wide"},
             "inputs": datasets[:1400], "outputs": datasets[1400:]}
    conn.execute("SET statement_timeout = '50ms'")
    with pytest.raises(psycopg.errors.QueryCanceled):
        send(conn, event)


def test_a_restored_database_knows_what_it_has_seen(cluster, db, conn, tmp_path):
    for document in DOCUMENTS:
        send(conn, document)
    db.run("pg_dump", "--format=custom", f"--file={tmp_path}/dump")
    copy = cluster.create_database(extension=False)
    copy.run("pg_restore", "--exit-on-error", f"--dbname={copy.name}", f"{tmp_path}/dump")
    with copy.connect() as restored:
        before = state(restored)
        for document in DOCUMENTS:
            send(restored, document)
        assert state(restored) == before
        send(restored, SHOP["8_build_passes"])
        assert not [asset for asset, _ in firing(restored) if ".analytics." in asset]


def test_the_worker_notices_a_silent_source(new_cluster):
    with new_cluster(preload=True).create_database().connect() as conn:
        send(conn, WEBHOOK.replace("firing", "resolved"))
        conn.execute("SELECT epicenter.expect_report('alertmanager', '200 ms')")
        wait_until(lambda: firing(conn) == [("source:alertmanager", "freshness")])
        conn.execute("SELECT epicenter.expect_report('alertmanager', '1 hour')")
        assert roots(conn) == []


def test_results_from_a_clock_that_runs_fast_can_be_cleared_by_hand(conn):
    run = json.loads(SHOP["7_model_errors"])
    run["metadata"]["generated_at"] = (datetime.now(timezone.utc) + timedelta(hours=3)).isoformat()
    send(conn, run)
    conn.execute("SELECT epicenter.clear_alert('model.shop.stg_refunds')")
    assert roots(conn) == []
