"""What happens when imports, people and renames all speak about the same assets."""

import psycopg
import pytest

from importing import edges, send, state


def model(name, *parents, project="shop", relation=None, stub=False, **meta):
    return {
        "unique_id": f"model.{project}.{name}", "resource_type": "model", "package_name": project, "name": name,
        "relation_name": relation or f"prod.marts.{name}", "original_file_path": "" if stub else f"{name}.sql",
        "path": "" if stub else f"{name}.sql", "meta": meta, "config": {"materialized": "table", "meta": meta},
        "depends_on": {"nodes": [p if "." in p else f"model.{project}.{p}" for p in parents]},
    }


def load(conn, *nodes, project="shop", sources=()):
    metadata = {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "project_name": project}
    manifest = {"metadata": metadata, "nodes": {node["unique_id"]: node for node in nodes},
                "sources": {source["unique_id"]: source for source in sources}}
    return send(conn, manifest, "dbt_manifest", force=True)


def assets(conn, columns="name"):
    rows = conn.execute(f"SELECT {columns} FROM epicenter.assets ORDER BY 1")
    return [row if len(row) > 1 else row[0] for row in rows]


def below(conn, name):
    return sorted(asset for asset, in conn.execute("SELECT asset FROM epicenter.blast_radius(%s)", [name]))


def test_owners_come_from_the_user_then_the_import_then_a_pattern(conn):
    conn.execute("SELECT epicenter.set_owner('%', 'pattern')")
    load(conn, model("a", owner="dbt"), model("b", "a", owner="dbt"), model("c", "b"))
    conn.execute("UPDATE epicenter.assets SET owner = 'user' WHERE name = 'prod.marts.a'")
    load(conn, model("a", owner="new"), model("b", "a", owner="new"), model("c", "b"))
    assert [owner for _, owner in assets(conn, "name, owner")] == ["user", "new", "pattern"]
    conn.execute("UPDATE epicenter.assets SET owner = NULL")
    assert [owner for _, owner in assets(conn, "name, owner")] == ["new", "new", "pattern"]


def test_a_dropped_model_stays_only_for_an_edge_or_an_edit(conn):
    load(conn, model("a"), model("edged", "a"), model("edited", "a"), model("gone", "a"))
    conn.execute("INSERT INTO epicenter.lineage VALUES ('model.shop.edged', 'report')")
    conn.execute("UPDATE epicenter.assets SET criticality = 'high' WHERE name = 'prod.marts.edited'")
    load(conn, model("a"))
    assert assets(conn) == ["prod.marts.a", "prod.marts.edged", "prod.marts.edited", "report"]
    assert edges(conn) == {("prod.marts.edged", "report")}


@pytest.mark.parametrize("name", ["ORDERS_V2", "marts.orders_v2", "orders"])
def test_a_row_cannot_capture_the_alerts_of_an_imported_asset(conn, name):
    load(conn, model("orders", relation="prod.marts.orders_v2"))
    with pytest.raises(psycopg.errors.InvalidParameterValue) as refused:
        conn.execute("INSERT INTO epicenter.lineage VALUES (%s, 'report')", [name])
    assert "prod.marts.orders_v2" in refused.value.diag.message_hint


@pytest.mark.parametrize("import_first", [True, False])
def test_a_leftover_short_name_gives_way(conn, import_first):
    conn.execute("INSERT INTO epicenter.lineage VALUES ('a', 'report')")
    steps = [lambda: load(conn, model("a"), model("b", "a")),
             lambda: conn.execute("DELETE FROM epicenter.lineage WHERE upstream = 'a'")]
    for step in steps if import_first else reversed(steps):
        step()
    assert below(conn, "a") == ["prod.marts.b"]


def test_twins_exist_only_while_one_source_builds_both(conn):
    upper, lower = model("upper", relation='prod.marts."Orders"'), model("lower", "upper", relation="prod.marts.orders")
    load(conn, upper, lower)
    before = state(conn)
    load(conn, lower, upper)
    assert state(conn) == before
    assert below(conn, "marts.Orders") == ["prod.marts.orders"]
    with pytest.raises(psycopg.errors.AmbiguousColumn):
        conn.execute("INSERT INTO epicenter.lineage VALUES ('PROD.MARTS.ORDERS', 'report')")
    conn.execute("INSERT INTO epicenter.lineage VALUES ('prod.marts.orders', 'prod.marts.Orders')")
    assert below(conn, "prod.marts.orders") == ["prod.marts.Orders"]
    conn.execute("DELETE FROM epicenter.lineage WHERE source = 'manual'")
    load(conn, upper)
    assert assets(conn) == ["prod.marts.Orders"]


@pytest.mark.parametrize("stub_first", [True, False])
def test_a_stub_is_the_model_that_another_project_builds(conn, stub_first):
    stub = model("orders", relation="guess.orders", stub=True, owner="stub")
    steps = [lambda: load(conn, stub, model("report", "model.shop.orders", project="bi"), project="bi"),
             lambda: load(conn, model("orders", owner="builder"))]
    for step in 2 * (steps if stub_first else steps[::-1]):
        step()
    assert assets(conn, "name, owner") == [("prod.marts.orders", "builder"), ("prod.marts.report", None)]
    assert below(conn, "model.shop.orders") == ["prod.marts.report"]


def test_two_projects_can_use_one_source_id_for_two_tables(conn):
    for project in ["eu", "us"]:
        source = {"unique_id": "source.package.shop.orders", "resource_type": "source", "package_name": "package",
                  "source_name": "shop", "name": "orders", "relation_name": f"prod.{project}.orders"}
        load(conn, model(project, source["unique_id"], project=project), project=project, sources=[source])
    assert below(conn, "eu.orders") == ["prod.marts.eu"]
    assert below(conn, "us.orders") == ["prod.marts.us"]


def test_a_rename_outlasts_an_import_that_has_not_heard_of_it(conn):
    load(conn, model("old"), model("b", "old"))
    conn.execute("SELECT epicenter.rename_asset('old', 'prod.marts.new')")
    load(conn, model("old"), model("b", "old"))
    assert edges(conn) == {("prod.marts.new", "prod.marts.b")}
    load(conn, model("new"), model("b", "new"))
    assert below(conn, "marts.old") == ["prod.marts.b"]
    load(conn, model("new"), model("b", "new"), model("old"))
    assert below(conn, "marts.old") == []


def test_a_recovery_plan_has_dbt_selectors(conn):
    source = {"unique_id": "source.shop.stripe.charges", "resource_type": "source", "package_name": "shop",
              "source_name": "stripe", "name": "charges", "relation_name": "prod.raw.stripe_charges"}
    load(conn, model("revenue", source["unique_id"], relation="prod.marts.fct_revenue"), sources=[source])
    conn.execute("INSERT INTO epicenter.lineage VALUES ('prod.marts.fct_revenue', 'report')")
    plan = conn.execute("SELECT dbt_selector FROM epicenter.recovery_plan(epicenter.raise_alert('connector.stripe'))")
    assert plan.fetchall() == [("source:stripe+",), ("source:stripe.charges+",), ("revenue+",), (None,)]
