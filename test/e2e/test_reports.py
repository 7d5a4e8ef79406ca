"""Drawings as Graphviz reads them, and the cost of asking about one asset or incident."""

import html
import random
import re
import subprocess
from xml.etree import ElementTree

import pytest

from harness import Database

SVG = "{http://www.w3.org/2000/svg}"
ODD_NAMES = [
    'say "hi"]; n0 -> n1 [label="x', "back\\slash\\N\\", "<b>bold</b> &amp; #35;", "`code` *star* _under_ fa:fa-car",
    "%%{init: {}}%%", "a --> b|c", "end", "1. Übersicht 売上",
]


@pytest.fixture
def odd_incident(conn):
    for name in ODD_NAMES:
        conn.execute("INSERT INTO epicenter.lineage VALUES ('root', %s)", [name])
    conn.execute("SELECT epicenter.raise_alert('root', 'freshness'), epicenter.raise_alert('end', 'freshness')")
    return conn


def drawing(conn, form):
    return conn.execute("SELECT epicenter.draw(1, %s)", [form]).fetchone()[0]


def test_graphviz_shows_names_as_text_and_states_apart(odd_incident):
    rendered = subprocess.run(["dot", "-Tsvg"], input=drawing(odd_incident, "dot").encode(), capture_output=True)
    assert rendered.returncode == 0
    groups = list(ElementTree.fromstring(rendered.stdout).iter(SVG + "g"))
    fills = {g.find(SVG + "text").text: g.find(SVG + "path").get("fill") for g in groups if g.get("class") == "node"}
    assert sorted(fills) == sorted(["root", *ODD_NAMES])
    assert len({fills["root"], fills["end"], fills["a --> b|c"]}) == 3
    assert sum(g.get("class") == "edge" for g in groups) == len(ODD_NAMES)


def test_mermaid_labels_hold_no_syntax(odd_incident):
    labels = re.findall(r'^  n\d+\["([^"]*?)<br/>', drawing(odd_incident, "mermaid"), re.MULTILINE)
    assert not any(re.search(r"[<>`*|%&\\\[\]{}]|\b_|_\b|fa:fa|^\d+\. ", label) for label in labels)
    shown = [html.unescape(re.sub(r"#(\d+);", r"&#\1;", label)) for label in labels]
    assert sorted(shown) == sorted(["root", *ODD_NAMES])


def test_a_tree_is_ascii_where_lines_cannot_be_drawn(cluster):
    with cluster.create_database("latin", encoding="LATIN1").connect() as conn:
        conn.execute("INSERT INTO epicenter.lineage VALUES ('a', 'é'); SELECT epicenter.raise_alert('a')")
        assert drawing(conn, "tree") == "a  [ROOT CAUSE, failing]\n`- é  [suspect]"


def test_reports_run_on_a_standby(new_cluster):
    primary = new_cluster(preload=False)
    db = primary.create_database()
    db.psql("INSERT INTO epicenter.lineage VALUES ('a', 'b'); SELECT epicenter.raise_alert('a')")
    reports = """SELECT epicenter.draw(1), epicenter.why('a'), epicenter.assert_upstream_healthy('b'),
                        left(epicenter.summary(1), 40), epicenter.recovery_plan(1)::text,
                        ARRAY(SELECT s::text FROM epicenter.asset_status s)"""
    standby = new_cluster(preload=False, standby_of=primary)
    assert Database(standby, db.name).rows(reports) == db.rows(reports)


def test_asset_status_agrees_with_blast_radius_on_a_tangled_graph(conn):
    chance = random.Random(1)
    for _ in range(330):
        conn.execute("INSERT INTO epicenter.lineage VALUES (%s, %s)", [f"n{chance.randrange(300)}" for _ in range(2)])
    conn.execute("INSERT INTO epicenter.alerts (asset) SELECT name FROM epicenter.assets WHERE name LIKE '%17'")
    expected = conn.execute("""
        SELECT asset, min(status) FROM (
            SELECT asset, 'failing' FROM epicenter.alerts
            UNION SELECT b.asset, 'suspect' FROM epicenter.alerts a, epicenter.blast_radius(a.asset) b
            UNION SELECT name, 'unmonitored' FROM epicenter.assets) s (asset, status) GROUP BY asset""").fetchall()
    assert {status for _, status in expected} == {"failing", "suspect", "unmonitored"}
    assert sorted(conn.execute("SELECT asset, status FROM epicenter.asset_status").fetchall()) == sorted(expected)


def test_reports_on_one_thing_read_few_rows_of_a_large_database(conn):
    conn.execute("""
        INSERT INTO epicenter.lineage SELECT 'u' || i, 'd' || i FROM generate_series(1, 3000) i;
        INSERT INTO epicenter.alerts (asset, kind) SELECT name, 'nulls' FROM epicenter.assets;
        INSERT INTO epicenter.alerts (asset, kind, status) SELECT name, 'nulls', 'ok' FROM epicenter.assets;
        SELECT epicenter.sweep()""")
    incident = conn.execute("SELECT epicenter.raise_alert('u7', 'freshness'), epicenter.sweep()").fetchone()[0]
    conn.execute("ANALYZE")
    read = "SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0)) FROM pg_stat_xact_user_tables"
    for report in [
        f"epicenter.summary({incident})", "epicenter.summary(5)", f"epicenter.draw({incident})",
        f"epicenter.recovery_plan({incident})", "epicenter.why('d7')", "epicenter.assert_upstream_healthy('d7')",
        "epicenter.asset_status WHERE asset = 'd7'", "epicenter.check_stats WHERE asset = 'u7'",
    ]:
        conn.execute(f"SELECT * FROM {report}")  # loads the connection's caches
        with conn.transaction():
            before = conn.execute(read).fetchone()[0]
            assert conn.execute(f"SELECT * FROM {report}").fetchall()
            assert conn.execute(read).fetchone()[0] - before < 100, report
