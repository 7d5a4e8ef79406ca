"""The epicenter command's subcommands for people and pipelines."""

import os
import re
import subprocess
import unicodedata

import pytest

from command import Command
from harness import ROOT
from harness.support import run


@pytest.fixture
def storm(db):
    """Two incidents: 1 is critical, below raw_orders; 2 is a warning on 注文."""
    db.psql("""
        INSERT INTO epicenter.lineage (upstream, downstream)
        VALUES ('raw_orders', 'stg_orders'), ('stg_orders', 'fct_revenue'), ('fct_revenue', '売上'), ('注文', '売上');
        SELECT epicenter.set_owner('%orders', 'ingest');
        INSERT INTO epicenter.alerts (asset, kind, severity, message)
        VALUES ('raw_orders', 'freshness', 'critical', 'stale for 11h'), ('fct_revenue', 'freshness', 'critical', '9h');
        INSERT INTO epicenter.alerts (asset, kind) VALUES ('注文', 'volume');""")
    return db


def test_a_reader_lists_and_shows_incidents(storm):
    epicenter = Command(storm, "reader")
    heading, worst, other = epicenter("incidents").splitlines()
    assert heading.split() == "ID STATUS SEVERITY OWNER ALERTS FAILING DOWNSTREAM OPENED TITLE".split()
    assert worst.split()[:7] == ["1", "open", "critical", "ingest", "2", "2", "3"]
    assert "注文" in other
    assert [row["root_asset"] for row in epicenter.json("incidents")] == ["raw_orders", "注文"]
    assert [row["id"] for row in epicenter.json("incidents", "--owner", "Ingest")] == [1]
    assert len(epicenter.json("incidents", "--limit", 1)) == 1
    assert epicenter.json("incidents", "--owner", "nobody") == []
    assert epicenter("incidents", "--owner", "nobody") == "No open incidents.\n"

    shown = epicenter("show", "#1")
    assert storm.value("SELECT epicenter.summary(1)") in shown
    assert storm.value("SELECT epicenter.draw(1)") in shown
    incident = epicenter.json("show", 1)
    assert [member["asset"] for member in incident["members"]] == ["raw_orders", "fct_revenue"]
    assert incident["activity"][0]["action"] == "opened"
    assert epicenter("show", 1, "--draw", "dot").startswith("digraph")
    assert "99" in epicenter.error("show", 99)


def test_blast_radius_lines_up_wide_characters(storm):
    epicenter = Command(storm, "reader")
    lines = epicenter("blast-radius", "RAW_ORDERS").splitlines()
    assert [line.split()[:2] for line in lines[1:]] == [["stg_orders", "1"], ["fct_revenue", "2"], ["売上", "3"]]
    assert lines[3].index("3") + 2 == lines[0].index("HOPS")
    assert [row["asset"] for row in epicenter.json("blast-radius", "raw_orders", "--max-depth", 1)] == ["stg_orders"]
    assert "no_such_table" in epicenter.error("blast-radius", "no_such_table")


def test_check_tells_firing_from_healthy_from_unknown(storm):
    epicenter = Command(storm, "reader")
    assert "raw_orders" in epicenter("check", "stg_orders", status=1)
    assert epicenter.json("check", "stg_orders", status=1)["healthy"] is False
    assert epicenter.json("check", "raw_orders") == {"asset": "raw_orders", "healthy": True}
    storm.psql("SELECT epicenter.clear_alert('raw_orders'), epicenter.clear_alert('fct_revenue')")
    epicenter("check", "売上")
    epicenter("check", "売上", "--min-severity", "warning", status=1)
    epicenter.error("check", "no_such_table")
    epicenter.error("check", "売上", "--min-severity", "dire")
    epicenter.error("check", "売上", "--dbname", "no_such_database")


def test_a_responder_acknowledges_and_resolves(storm):
    epicenter = Command(storm, "responder")
    assert "permission denied" in Command(storm, "reader").error("ack", 1)
    epicenter.error("ack", 1, 99)
    assert storm.value("SELECT count(*) FROM epicenter.incidents WHERE status = 'open'") == 2

    assert [row["status"] for row in epicenter.json("ack", 1, 2)] == ["acknowledged"] * 2
    actors = storm.rows("SELECT DISTINCT actor FROM epicenter.incident_activity WHERE action = 'acknowledged'")
    assert actors == [(epicenter.environment["PGUSER"],)]

    storm.psql("SELECT epicenter.merge_incidents(2, 1)")
    assert epicenter.json("show", 2)["id"] == 1
    assert "false_positive" in epicenter.error("resolve", 2, "--as", "whatever")
    [resolved] = epicenter.json("resolve", 2, "--as", "expected")
    assert (resolved["id"], resolved["resolution"]) == (1, "expected")
    assert [row["status"] for row in epicenter.json("incidents", "--all")] == ["merged", "resolved"]


def test_health_fails_when_an_item_does(storm):
    items = Command(storm, "reader").json("health", status=1)
    assert any(not item["ok"] for item in items)


def test_alert_text_cannot_steer_a_terminal(db):
    planted = "x\x1b]0;title\x07\x1b[2J\r\x9b31m\x7f\u202ey"
    db.rows("INSERT INTO epicenter.alerts (asset, monitor, message) VALUES (%s, %s, %s)", [planted] * 3)
    db.rows("SELECT epicenter.comment(1, %s)", [planted])
    epicenter = Command(db, "reader")
    outputs = [epicenter(*arguments, *form) for arguments in (["incidents"], ["show", 1]) for form in ([], ["--json"])]
    outputs += [epicenter.error("blast-radius", planted + "z"), epicenter.error(planted)]
    for output in outputs:
        assert "title" in output
        assert [c for c in output if c == "\u202e" or unicodedata.category(c) == "Cc" and c != "\n"] == []
    assert epicenter.json("show", 1)["members"][0]["monitor"] == db.value(
        "SELECT monitor FROM epicenter.incident_members")


def test_help_and_mistakes(db):
    epicenter = Command(db, "reader")
    subcommands = re.findall(r"^  ([a-z][a-z-]+)", epicenter("--help").partition("Subcommands:")[2], re.MULTILINE)
    assert {"import", "incidents", "show", "blast-radius", "ack", "resolve", "check", "serve"} <= set(subcommands)
    for name in subcommands:
        assert "Needs the role epicenter_" in epicenter(name, "--help")
    version = db.value("SELECT extversion FROM pg_extension WHERE extname = 'pg_epicenter'")
    assert epicenter("--version") == f"epicenter {version}\n"
    assert "Usage" in epicenter.error()
    assert '"twelve" is not a whole number' in epicenter.error("show", "twelve")
    assert "CREATE EXTENSION" in epicenter.error("-d", "postgres", "incidents")
    with open("/dev/full", "w") as full:
        assert subprocess.run(["epicenter", "incidents"], env=epicenter.environment, stdout=full).returncode == 2


def test_the_extension_installs_without_the_commands_libraries(tmp_path):
    def plan(**environment):
        return run(["make", "--dry-run", "-C", ROOT, "install", f"DESTDIR={tmp_path}"], env=os.environ | environment)

    assert re.search(rf"/epicenter '{tmp_path}/", plan())
    without = plan(PKG_CONFIG_LIBDIR=str(tmp_path))
    assert "Building only the extension" in without and "pg_epicenter.so" in without and "/epicenter '" not in without
