"""dbt's artifacts, as dbt-core wrote them for test/fixtures/dbt/shop, and with single things changed."""

import json
import os
import re
import shutil

import psycopg
import pytest

import dbt_shop
from harness import ROOT
from importing import edges, firing, roots, send, state

PAYMENTS, REFUNDS = "shop.analytics.stg_payments", "shop.analytics.stg_refunds"
REVENUE, REPORT = "shop.analytics.revenue", "shop.analytics.rpt_countries"
CUSTOMERS = "shop.analytics.dim_customers"
FAILED_TEST = [(REVENUE, "skipped"), (REPORT, "skipped"), (PAYMENTS, "nulls"), (PAYMENTS, "uniqueness")]
SHOP_EDGES = {
    ("connector.stripe", "shop.raw.payments"), ("connector.stripe", "shop.raw.refunds"),
    ("connector.crm", "shop.raw.crm_customers"), ("shop.raw.payments", PAYMENTS), ("shop.raw.refunds", REFUNDS),
    (PAYMENTS, REVENUE), (REFUNDS, REVENUE), (REVENUE, REPORT), (CUSTOMERS, REPORT),
    ("shop.raw.crm_customers", CUSTOMERS), ("shop.analytics.countries", CUSTOMERS),
    (REPORT, "exposure.shop.board_report")}


@pytest.fixture
def shop():
    return {name: json.loads(text) for name, text in dbt_shop.committed().items()}


def entry(section, start):
    """The one node or result whose unique id starts so."""
    entries = section.values() if isinstance(section, dict) else section
    [found] = [e for e in entries if e["unique_id"].startswith(start)]
    return found


def live_through_the_day(conn, shop):
    send(conn, shop["manifest"])
    assert edges(conn) == SHOP_EDGES
    send(conn, shop["1_build_passes"])
    assert roots(conn) == []

    send(conn, shop["2_test_fails"])
    assert firing(conn) == FAILED_TEST
    assert ("not_null_stg_payments_amount", "amount") in firing(conn, "monitor, column_name")
    send(conn, shop["3_stale"])
    trouble = FAILED_TEST + [("shop.raw.payments", "freshness")]
    assert firing(conn) == trouble

    before = state(conn)
    assert "dbt compile" in send(conn, shop["4_compile"])["note"]
    for name, reason in [("dev_manifest", "would move 6 of 6"), ("5_dev_build", "other relations"),
                         ("6_dev_test", "other relations")]:
        with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match=reason):
            send(conn, shop[name])
    for name in ["manifest", "1_build_passes", "2_test_fails", "3_stale"]:
        send(conn, shop[name])
    assert state(conn) == before

    for name in ["dev_manifest", "5_dev_build", "6_dev_test"]:
        send(conn, shop[name], source="ci")
    assert firing(conn) == trouble

    send(conn, shop["7_model_errors"])
    assert firing(conn) == sorted(trouble + [(REFUNDS, "technical_error")], key=str)
    send(conn, shop["8_build_passes"])
    send(conn, shop["9_fresh"])
    assert roots(conn) == []


def test_a_bad_day(conn):
    live_through_the_day(conn, dbt_shop.committed())


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("dbt"), reason="dbt is not installed")
def test_a_bad_day_with_dbt_itself(conn, cluster, tmp_path):
    artifacts = dbt_shop.run_dbt(cluster, tmp_path)
    if os.environ.get("KEEP_DBT_FIXTURES"):
        dbt_shop.commit(artifacts)
    live_through_the_day(conn, artifacts)


def test_assets_have_types_owners_and_names(conn, shop):
    send(conn, shop["manifest"])
    rows = conn.execute("SELECT name, asset_type, owner, criticality FROM epicenter.assets")
    assets = {row[0]: row[1:] for row in rows}
    assert set(assets) == {name for edge in SHOP_EDGES for name in edge}
    assert assets["connector.stripe"] == ("connector", "payments-team", "normal")
    assert assets["shop.raw.payments"] == ("source", "payments-team", "normal")
    assert assets[REVENUE] == ("table", "finance-team", "critical")
    assert assets[CUSTOMERS] == ("table", "crm-team", "normal")
    assert assets["exposure.shop.board_report"] == ("dashboard", "board@example.com", "normal")
    for name in ["model.shop.fct_revenue", "fct_revenue", "revenue"]:
        assert conn.execute("SELECT epicenter.lineage_path('stripe', %s)", [name]).fetchone()[0][3:] == [REVENUE]


def test_a_connector_does_not_capture_a_table_of_its_name(conn, shop):
    entry(shop["manifest"]["sources"], "source.shop.stripe.refunds")["source_name"] = "payments"
    send(conn, shop["manifest"])
    conn.execute("INSERT INTO epicenter.alerts (asset) VALUES ('payments')")
    assert roots(conn) == ["shop.raw.payments"]


def test_each_test_lands_on_its_asset_and_column(conn, shop):
    send(conn, shop["manifest"])
    for result in shop["1_build_passes"]["results"]:
        result["status"] = "fail" if result["unique_id"].startswith("test.") else "success"
    send(conn, shop["1_build_passes"])
    assert set(firing(conn, "asset, column_name, kind")) == {
        (PAYMENTS, "id", "uniqueness"), (PAYMENTS, "amount", "nulls"), (REVENUE, "id", "nulls"),
        (REVENUE, "customer_id", "referential_integrity"), ("shop.raw.refunds", "payment_id", "referential_integrity"),
        (REPORT, "amount", "metric_sum")}


def test_a_failed_build_is_one_incident(conn, shop):
    send(conn, shop["manifest"])
    send(conn, shop["7_model_errors"])
    assert firing(conn) == [(REVENUE, "skipped"), (REPORT, "skipped"), (REFUNDS, "technical_error")]
    assert roots(conn) == [REFUNDS]


def test_a_skipped_exposure_does_not_wait_for_a_manifest(conn, shop):
    send(conn, shop["manifest"])
    shop["7_model_errors"]["results"].append({"unique_id": "exposure.shop.board_report", "status": "skipped"})
    assert send(conn, shop["7_model_errors"])["note"] is None


def test_other_skips_neither_fire_nor_clear(conn, shop):
    send(conn, shop["manifest"])
    send(conn, shop["2_test_fails"])
    for result in shop["8_build_passes"]["results"]:
        result["status"] = "skipped"
    entry(shop["8_build_passes"]["results"], "model.shop.rpt_countries")["status"] = "error"
    counts = send(conn, shop["8_build_passes"])
    assert counts["fired"] == 1
    assert set(firing(conn)) == set(FAILED_TEST) - {(REPORT, "skipped")} | {(REPORT, "technical_error")}


def test_a_test_that_cannot_run_does_not_clear(conn, shop):
    send(conn, shop["manifest"])
    send(conn, shop["2_test_fails"])
    entry(shop["8_build_passes"]["results"], "test.shop.not_null_stg_payments")["status"] = "error"
    send(conn, shop["8_build_passes"])
    assert firing(conn) == [(PAYMENTS, "nulls"), (PAYMENTS, "technical_error")]


@pytest.mark.parametrize("source", [None, "prod"])
def test_results_find_their_place_when_the_manifest_comes(conn, shop, source):
    assert "No manifest" in send(conn, shop["7_model_errors"], source=source)["note"]
    [(incident, root)] = conn.execute("SELECT id, root_asset FROM epicenter.open_incidents")
    assert root.endswith("model.shop.stg_refunds")
    send(conn, shop["manifest"], source=source)
    assert roots(conn) == [REFUNDS]
    assert firing(conn, "incident_id, asset") == [(incident, REVENUE), (incident, REPORT), (incident, REFUNDS)]
    before = state(conn)
    send(conn, shop["manifest"], source=source)
    send(conn, shop["7_model_errors"], source=source)
    assert state(conn) == before
    send(conn, shop["8_build_passes"], source=source)
    assert roots(conn) == []


def test_tests_group_alike_before_and_after_their_manifest(conn, shop):
    for result in shop["1_build_passes"]["results"]:
        result["status"] = "fail" if result["unique_id"].startswith("test.") else "success"
    singular = next(node for node in shop["manifest"]["nodes"].values()
                    if node["resource_type"] == "test" and not node.get("test_metadata"))
    singular["meta"] = singular["config"]["meta"] = {"epicenter": {"kind": "volume"}}
    outcomes = []
    for order in [["manifest", "1_build_passes"], ["1_build_passes", "manifest"]]:
        with conn.transaction(force_rollback=True):
            for name in order:
                send(conn, shop[name])
            outcomes.append((roots(conn), sorted(conn.execute("""
                SELECT root_asset, asset, monitor, column_name, kind, firing
                FROM epicenter.incident_members JOIN epicenter.open_incidents ON id = incident_id"""), key=str)))
            send(conn, shop["8_build_passes"])
            assert roots(conn) == []
    assert outcomes[0] == outcomes[1]
    assert len(outcomes[0][1]) == 6


def test_late_results_are_recorded_as_cleared(conn, shop):
    send(conn, shop["manifest"])
    send(conn, shop["8_build_passes"])
    assert [send(conn, shop["2_test_fails"])["fired"] for _ in range(2)] == [len(FAILED_TEST), 0]
    assert firing(conn) == []
    assert set(conn.execute("SELECT asset, kind FROM epicenter.incident_members")) == set(FAILED_TEST)
    assert roots(conn) == []


def test_a_pass_under_an_outdated_manifest_clears_when_the_newest_returns(conn, shop):
    send(conn, shop["manifest"])
    send(conn, shop["2_test_fails"])
    send(conn, {**shop["manifest"], "metadata": {**shop["manifest"]["metadata"], "generated_at": "2020-01-01T00:00Z"},
                "nodes": {key: node for key, node in shop["manifest"]["nodes"].items() if "not_null" not in key}})
    send(conn, shop["8_build_passes"])
    assert firing(conn) == [(PAYMENTS, "nulls")]
    send(conn, shop["manifest"])
    assert roots(conn) == []


def test_early_fusion_artifacts(conn, shop):
    shop["manifest"]["metadata"]["dbt_schema_version"] = "https://schemas.getdbt.com/dbt/manifest/v20.json"
    send(conn, shop["manifest"])
    del shop["2_test_fails"]["args"]
    for result in shop["2_test_fails"]["results"]:
        result["status"] = {"fail": "Error", "pass": "success"}.get(result["status"], result["status"])
    send(conn, shop["2_test_fails"])
    assert firing(conn) == FAILED_TEST


def test_a_removed_check_is_cleared_and_stays_so(conn, shop):
    send(conn, shop["manifest"])
    send(conn, shop["2_test_fails"])
    nodes = shop["manifest"]["nodes"]
    del nodes[entry(nodes, "test.shop.not_null_stg_payments")["unique_id"]]
    entry(nodes, "test.shop.unique_stg_payments")["config"]["enabled"] = False

    older = {**shop["manifest"], "metadata": {**shop["manifest"]["metadata"], "generated_at": "2020-01-01T00:00:00Z"}}
    assert send(conn, older)["cleared"] == 0
    assert send(conn, shop["manifest"])["cleared"] == 2
    assert send(conn, shop["2_test_fails"])["fired"] == 0
    assert firing(conn) == [(REVENUE, "skipped"), (REPORT, "skipped")]


@pytest.mark.parametrize("manifest_first", [True, False])
def test_a_test_that_fails_under_a_new_id_is_not_cleared_with_the_old(conn, shop, manifest_first):
    send(conn, shop["manifest"])
    send(conn, shop["2_test_fails"])
    old = entry(shop["manifest"]["nodes"], "test.shop.not_null_stg_payments")["unique_id"]
    manifest, run = (json.loads(json.dumps(shop[key]).replace(old, old + "0")) for key in ["manifest", "2_test_fails"])
    run["metadata"]["generated_at"] = shop["7_model_errors"]["metadata"]["generated_at"]
    manifest["metadata"]["generated_at"] = shop["8_build_passes"]["metadata"]["generated_at"]
    for document in [manifest, run] if manifest_first else [run, manifest]:
        send(conn, document)
    assert roots(conn) == [PAYMENTS, PAYMENTS]
    assert firing(conn) == FAILED_TEST


@pytest.mark.parametrize("other", [{"relation_name": "db.t"}, {"config": {"materialized": "ephemeral"}}])
def test_another_nodes_early_pass_on_the_same_asset_clears_nothing(conn, shop, other):
    nodes = {"model.shop.a": {"relation_name": "db.t", "depends_on": {"nodes": ["model.shop.b"]}},
             "model.shop.b": other}
    results = [{"unique_id": "model.shop.a", "status": "error"}, {"unique_id": "model.shop.b", "status": "success"}]
    send(conn, {**shop["7_model_errors"], "results": results})
    send(conn, {"metadata": shop["manifest"]["metadata"], "nodes": nodes})
    assert roots(conn) == ["db.t"]
    assert firing(conn) == [("db.t", "technical_error")]


def test_a_forced_move_takes_firing_checks_along(conn, shop):
    send(conn, shop["manifest"])
    send(conn, shop["2_test_fails"])
    send(conn, shop["dev_manifest"], force=True)
    assert firing(conn) == [(asset.replace("analytics", "dbt_dev"), kind) for asset, kind in FAILED_TEST]
    send(conn, shop["5_dev_build"])
    assert roots(conn) == []


@pytest.mark.parametrize("order", [(None, "ci"), ("ci", None), ("prod", "ci")])
def test_a_second_source_takes_nothing_from_production(conn, shop, order):
    for source in order * 2:
        send(conn, shop["dev_manifest" if source == "ci" else "manifest"], source=source)
    below = conn.execute("SELECT asset FROM epicenter.blast_radius('model.shop.fct_revenue')").fetchall()
    assert below == [(REPORT,), ("exposure.shop.board_report",)]
    assert ("shop.dbt_dev.rpt_countries", "exposure.shop.board_report") not in edges(conn)
    conn.execute("SELECT epicenter.remove_source('ci')")
    assert edges(conn) == SHOP_EDGES


def test_a_project_replaces_only_its_own_edges(conn, shop):
    send(conn, shop["manifest"])
    conn.execute("INSERT INTO epicenter.lineage (upstream, downstream) VALUES (%s, 'crm_sync')", [CUSTOMERS])
    stub = {**entry(shop["manifest"]["nodes"], "model.shop.fct_revenue"), "original_file_path": "", "group": None,
            "relation_name": "guessed.revenue", "config": {"materialized": "view", "meta": {"owner": "nobody"}}}
    send(conn, {
        "metadata": {**shop["manifest"]["metadata"], "project_name": "ads"},
        "sources": {"source.ads.shop.report": {"relation_name": REPORT.upper(), "source_name": "shop"}},
        "nodes": {stub["unique_id"]: stub,
                  "model.ads.spend": {"database": None, "schema": "ads", "name": "spend", "depends_on": {
                      "nodes": [stub["unique_id"], stub["unique_id"], "source.ads.shop.report"]}}}})
    entry(shop["manifest"]["nodes"], "model.shop.dim_customers")["depends_on"]["nodes"].remove("seed.shop.countries")
    assert send(conn, shop["manifest"])["edges_removed"] == 1
    assert edges(conn) == SHOP_EDGES - {("shop.analytics.countries", CUSTOMERS)} | {
        (CUSTOMERS, "crm_sync"), (REVENUE, "ads.spend"), (REPORT, "ads.spend"), ("connector.shop", REPORT)}
    described = conn.execute("SELECT asset_type, owner FROM epicenter.assets WHERE name = %s", [REVENUE]).fetchone()
    assert described == ("table", "finance-team")


def test_projects_that_share_a_package_keep_their_own_checks(conn, shop):
    shop["dev_manifest"]["metadata"]["project_name"] = "twin"
    send(conn, shop["manifest"])
    send(conn, shop["dev_manifest"])
    send(conn, shop["2_test_fails"])
    assert send(conn, shop["5_dev_build"])["cleared"] > 0
    assert firing(conn) == FAILED_TEST


def test_a_manifest_from_before_project_names_is_the_same_project(conn, shop):
    send(conn, shop["manifest"])
    before = state(conn)
    old = shop["manifest"]
    old["metadata"]["dbt_schema_version"] = "https://schemas.getdbt.com/dbt/manifest/v1.json"
    del old["metadata"]["project_name"]
    for node in [*old["nodes"].values(), *old["sources"].values()]:
        node.pop("attached_node", None)
        del node["relation_name"]
        node.get("depends_on", {}).get("nodes", []).reverse()
    send(conn, old)
    assert state(conn) == before
    assert conn.execute("SELECT scope FROM epicenter.source_scopes").fetchall() == [("shop",)]


def test_ephemeral_diamonds_take_linear_time(conn, shop):
    nodes = {"model.p.top": {}, "model.p.bottom": {"depends_on": {"nodes": ["model.p.a5000"]}}}
    above = ["model.p.top"]
    for level in range(5001):
        pair = [f"model.p.a{level}", f"model.p.b{level}"]
        nodes |= dict.fromkeys(pair, {"config": {"materialized": "ephemeral"}, "depends_on": {"nodes": above}})
        above = pair
    conn.execute("SET statement_timeout = '20s'")
    send(conn, {"metadata": shop["manifest"]["metadata"], "nodes": nodes})
    assert edges(conn) == {("model.p.top", "model.p.bottom")}


def test_the_published_kinds_are_the_ones_in_force(conn, shop):
    page = (ROOT / "docs/reference/imports.md").read_text().split("### Kinds of tests")[1].split("\n## ")[0]
    rows = [re.findall("`(.+?)`", line) for line in page.splitlines() if line.startswith("| `")]
    published = {test: kind for kind, *tests in rows for test in tests}
    code = (ROOT / "src/core/formats/test_kinds.cpp").read_text().split("table{")[1].split("return table")[0]
    assert {*published, *published.values()} == set(re.findall('"(.+?)"', code))

    nodes = {f"test.p.{test}": {"name": test, "test_metadata": {"name": test.replace("*", "x")}} for test in published}
    send(conn, {**shop["manifest"], "nodes": nodes})
    send(conn, {**shop["2_test_fails"], "results": [{"unique_id": key, "status": "fail"} for key in nodes]})
    assert dict(conn.execute("SELECT monitor, kind FROM epicenter.alerts").fetchall()) == published


def test_meta_overrides_a_severity_or_ignores_a_test(conn, shop):
    send(conn, shop["manifest"])
    send(conn, shop["2_test_fails"])
    nodes = shop["manifest"]["nodes"]
    entry(nodes, "test.shop.unique_stg_payments")["meta"] = {"epicenter": {"ignore": True}}
    entry(nodes, "test.shop.not_null_stg_payments")["config"]["meta"] = {"epicenter": {"severity": "Info"}}
    assert send(conn, shop["manifest"])["cleared"] == 1
    shop["2_test_fails"]["metadata"]["generated_at"] = conn.execute("SELECT now()").fetchone()[0].isoformat()
    send(conn, shop["2_test_fails"])
    latest = conn.execute("""SELECT DISTINCT ON (kind) kind, status, severity FROM epicenter.alerts
                             WHERE kind IN ('nulls', 'uniqueness') ORDER BY kind, id DESC""").fetchall()
    assert latest == [("nulls", "firing", "info"), ("uniqueness", "cleared", "info")]


def test_projects_that_share_a_package_keep_their_own_source_tables(conn, shop):
    send(conn, shop["manifest"])
    send(conn, json.dumps(shop["dev_manifest"]).replace('"project_name": "shop"', '"project_name": "twin"')
         .replace(r'\"raw\"', r'\"raw_eu\"'))
    assert ("shop.raw_eu.payments", "shop.dbt_dev.stg_payments") in edges(conn)
    assert ("shop.raw.payments", "shop.dbt_dev.stg_payments") not in edges(conn)
