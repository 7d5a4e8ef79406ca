"""`make demo` and `make psql`, as a newcomer runs them."""

import gzip
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT, wait_until


def make(*arguments, **options):
    command = ["make", "-s", "-C", ROOT, *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)


def story(*arguments):
    done = make("demo", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def table_under(text, column):
    """The rows of the first psql table that has this column."""
    lines = text.splitlines()
    start = next(at for at, line in enumerate(lines) if column in map(str.strip, line.split("│")))
    cells = [[cell.strip() for cell in line.split("│")] for line in lines[start:lines.index("", start)]]
    return [dict(zip(cells[0], row)) for row in cells[2:]]


def assert_one_incident_that_resolves(text):
    alerts = table_under(text, "message")
    [incident] = table_under(text, "root_asset")
    [ending] = table_under(text, "resolution")
    assert len(alerts) == 30
    assert incident["alert_count"] == "30"
    assert (ending["id"], ending["status"], ending["resolution"]) == (incident["id"], "resolved", "auto")
    return incident


def manifest_of_chain(length):
    nodes = {
        f"model.shop.m{n}": {
            "unique_id": f"model.shop.m{n}", "resource_type": "model", "package_name": "shop", "name": f"m{n}",
            "database": "db", "schema": "main", "alias": f"m{n}", "config": {"materialized": "table"},
            "depends_on": {"nodes": [f"model.shop.m{n - 1}"] if n else []},
        }
        for n in range(length)
    }
    version = "https://schemas.getdbt.com/dbt/manifest/v12.json"
    return json.dumps({"metadata": {"dbt_schema_version": version, "project_name": "shop"}, "nodes": nodes,
                       "sources": {}}).encode()


def test_sample_storm_becomes_one_incident_and_resolves():
    text = story()
    assert assert_one_incident_that_resolves(text)["root_asset"] == "raw.orders"
    assert table_under(text, "message")[0]["asset"] != "raw.orders"
    assert "recovering" in text.partition("The fix")[2]


@pytest.mark.parametrize("name, models", [("it's my manifest.json", 1), ("manifest.json.gz", 40)])
def test_demo_on_a_manifest(tmp_path, name, models):
    document = manifest_of_chain(models)
    (tmp_path / name).write_bytes(gzip.compress(document) if name.endswith(".gz") else document)
    assert assert_one_incident_that_resolves(story(f"MANIFEST={tmp_path / name}"))["root_asset"] == "db.main.m0"


@pytest.mark.slow
def test_demo_on_every_real_manifest(data_dir):
    manifests = sorted(data_dir.glob("dbt/*/manifest.json*"))
    assert manifests
    for manifest in manifests:
        assert_one_incident_that_resolves(story(f"MANIFEST={manifest}"))


def test_truncated_manifest_is_named_without_a_traceback(tmp_path):
    (tmp_path / "cut.json").write_bytes(manifest_of_chain(3)[:-20])
    done = make("demo", f"MANIFEST={tmp_path}/cut.json")
    assert done.returncode != 0
    assert "cut.json" in done.stderr and "Traceback" not in done.stderr


def test_machine_without_postgres_gets_one_line_to_run(tmp_path):
    for program, script in {"pg_config": "false", "dpkg-query": "false", "sudo": "false", "id": "echo 1000"}.items():
        (tmp_path / program).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / program).chmod(0o755)
    machine = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}

    demo, build = make("demo", env=machine), make(env=machine)
    [line] = [line for line in demo.stderr.splitlines() if "apt-get install" in line]
    assert demo.returncode != 0 and "postgresql-server-dev" in line and "pytest" not in line
    assert build.returncode != 0 and "server development files were not found" in build.stderr
    assert "warning" not in demo.stderr + build.stderr


def test_psql_opens_in_the_storm_and_cleans_up():
    typed = "\\a\\t\nSELECT 'root ' || root_asset FROM epicenter.open_incidents; SHOW data_directory;"
    done = make("psql", input=typed)
    assert "root raw.orders" in done.stdout, done.stderr
    assert not Path(done.stdout.splitlines()[-1]).parents[1].exists()


def test_server_and_folder_go_even_when_their_owner_is_killed():
    command = [sys.executable, ROOT / "scripts/scratch.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as owner:
        owner.stdin.write("COPY (SELECT current_setting('data_directory')) TO STDOUT;\n")
        owner.stdin.flush()
        data = Path(owner.stdout.readline().strip())
        postmaster = Path("/proc", (data / "postmaster.pid").read_text().split()[0])
        os.kill(owner.pid, signal.SIGKILL)
    wait_until(lambda: not data.parents[1].exists())
    wait_until(lambda: not (postmaster / "cwd").is_symlink() or not (postmaster / "cmdline").read_bytes())
