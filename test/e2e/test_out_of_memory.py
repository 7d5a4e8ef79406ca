"""Under a cap on its memory, a backend answers with an error, stays connected, and is right afterwards."""

import os
import subprocess

import psycopg
import pytest

from harness.bench import memory_mb

pytestmark = pytest.mark.skipif("EPICENTER_SERVER_PRELOAD" in os.environ, reason="a sanitizer needs the address space")

SIZE = 20_000
TREE = f"SELECT 'asset_' || n / 2, 'asset_' || n FROM generate_series(2, {SIZE}) n"
MANIFEST = f"""
    CREATE TABLE manifest AS SELECT json_build_object(
        'metadata', '{{"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json",
                       "project_name": "p"}}'::json,
        'sources', '{{}}'::json,
        'nodes', json_object_agg('model.p.m' || n, json_build_object(
            'resource_type', 'model', 'package_name', 'p', 'name', 'm' || n, 'database', 'd', 'schema', 's',
            'depends_on', json_build_object('nodes', ARRAY['model.p.m' || n / 2]))))::text AS doc
    FROM generate_series(1, {SIZE // 2}) n"""

# In order, each with its right answer.
STEPS = [
    (f"WITH added AS (INSERT INTO epicenter.lineage (upstream, downstream) {TREE} RETURNING 1) "
     "SELECT count(*) FROM added", SIZE - 1),
    ("SELECT count(*) FROM epicenter.blast_radius('asset_1')", SIZE - 1),
    (f"WITH added AS (INSERT INTO epicenter.alerts (asset) SELECT 'asset_' || n FROM generate_series(1, {SIZE}) n "
     "RETURNING 1) SELECT count(*) FROM added", SIZE),
    ("SELECT array_agg(alert_count) FROM epicenter.open_incidents", [SIZE]),
    ("SELECT epicenter.sweep()", 0),
    ("SELECT bool_and(epicenter.summary(id) LIKE '%asset_1%') FROM epicenter.open_incidents", True),
    ("SELECT assets FROM manifest, epicenter.import_dbt_manifest(doc)", SIZE // 2),
    ("SELECT array_agg(alert_count) FROM epicenter.open_incidents", [SIZE]),
]


def cap(db, pid, limit):
    subprocess.run(["prlimit", f"--pid={pid}", f"--as={limit}:"], check=True, **db.cluster.installation.as_server())


def test_out_of_memory_is_an_error_that_the_connection_survives(db):
    db.psql(MANIFEST)
    refusals = 0
    for statement, answer in STEPS:
        # A new backend has no freed memory to reuse. Its cap rises until the step fits, so it fails at many points.
        with db.connect(prepare_threshold=None) as conn:
            conn.execute("SELECT count(*) FROM epicenter.settings")
            pid = conn.info.backend_pid
            start, spare = memory_mb(pid, "VmSize"), 0.5
            while True:
                cap(db, pid, int((start + spare) * 2**20))
                try:
                    assert conn.execute(statement).fetchone()[0] == answer
                    break
                except psycopg.errors.OutOfMemory:
                    assert not conn.broken and spare < 500, statement
                    refusals += 1
                    spare *= 1.6
    assert refusals >= len(STEPS)
