"""Runs dbt on the project in test/fixtures/dbt/shop, through a bad day, and collects what it writes."""

import json
import os
import shutil
import subprocess

from harness import ROOT

FIXTURES = ROOT / "test/fixtures/dbt"

RAW_TABLES = """
    CREATE SCHEMA raw;
    CREATE TABLE raw.payments AS SELECT 1 AS id, 1 AS customer_id, 30 AS amount, now() AS loaded_at;
    CREATE TABLE raw.refunds AS SELECT 1 AS payment_id, 5 AS amount;
    CREATE TABLE raw.crm_customers AS SELECT 1 AS id, 'KE' AS code;
"""

# In order: a change to the warehouse, dbt's arguments, and the artifacts to keep with their new names.
STEPS = [
    (RAW_TABLES, "build", {"manifest": "manifest", "run_results": "1_build_passes"}),
    ("INSERT INTO raw.payments VALUES (1, 1, NULL, now())", "build", {"run_results": "2_test_fails"}),
    ("UPDATE raw.payments SET loaded_at = now() - interval '20 hours'", "source freshness", {"sources": "3_stale"}),
    (None, "compile", {"run_results": "4_compile"}),
    ("DELETE FROM raw.payments WHERE amount IS NULL; UPDATE raw.payments SET loaded_at = now()",
     "build --target dev", {"manifest": "dev_manifest", "run_results": "5_dev_build"}),
    (None, "test --target dev", {"run_results": "6_dev_test"}),
    ("ALTER TABLE raw.refunds RENAME amount TO total", "run", {"run_results": "7_model_errors"}),
    ("ALTER TABLE raw.refunds RENAME total TO amount", "build", {"run_results": "8_build_passes"}),
    (None, "source freshness", {"sources": "9_fresh"}),
]


def committed():
    """The artifacts of an earlier run, by name."""
    return {path.stem: path.read_text() for path in FIXTURES.glob("*.json")}


def run_dbt(cluster, folder):
    """The artifacts of a run now, by name."""
    warehouse = cluster.create_database("shop", extension=False)
    project = shutil.copytree(FIXTURES / "shop", folder / "shop")
    environment = {**warehouse.environment(), "DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
    environment.pop("PYTHONPATH", None)
    artifacts = {}
    for change, arguments, kept in STEPS:
        if change:
            warehouse.psql(change)
        for artifact in kept:
            (project / f"target/{artifact}.json").unlink(missing_ok=True)
        done = subprocess.run(["dbt", *arguments.split()], cwd=project, env=environment, capture_output=True, text=True)
        assert done.returncode in (0, 1), done.stdout + done.stderr
        for artifact, name in kept.items():
            artifacts[name] = (project / f"target/{artifact}.json").read_text().replace(str(project), ".")
    return artifacts


def commit(artifacts):
    """Saves them as the fixtures, without dbt's own macros, which are nine tenths of a manifest."""
    for name, text in artifacts.items():
        artifact = json.loads(text)
        if "macros" in artifact:
            artifact.update(macros={}, docs={})
        (FIXTURES / f"{name}.json").write_text(json.dumps(artifact) + os.linesep)
