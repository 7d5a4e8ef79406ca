"""Every real file in the corpus, against a reading of it that shares no code with the extension."""

import json
import re
from collections import defaultdict

import psycopg
import pytest

from importing import column_edges, edges, firing, read, send, state


def plain(name):
    return re.sub(r'["`]', "", name).lower()


def lower(rows):
    return {tuple(value and plain(value) for value in row) for row in rows}


def column_of(test):
    return test.get("column_name") or (test.get("test_metadata") or {}).get("kwargs", {}).get("column_name")


class Manifest:
    def __init__(self, text):
        manifest = json.loads(text)
        sections = ["nodes", "sources", "exposures", "metrics", "semantic_models"]
        self.nodes = {key: node for section in sections for key, node in (manifest.get(section) or {}).items()
                      if node.get("config", {}).get("enabled", True)}
        self.assets = {key: name for key in self.nodes if (name := self.asset(key))}

    def asset(self, key):
        node = self.nodes[key]
        if node["resource_type"] == "exposure":
            return key.lower()
        if node["resource_type"] not in ("model", "seed", "snapshot", "source"):
            return None
        if node["config"].get("materialized") == "ephemeral":
            return None
        parts = [node["database"], node["schema"], node.get("identifier") or node["alias"]]
        return plain(node.get("relation_name") or ".".join(filter(None, parts)))

    def parents(self, key):
        return [parent for parent in self.nodes[key].get("depends_on", {}).get("nodes", []) if parent in self.nodes]

    def inputs(self, key):
        return {asset for parent in self.parents(key)
                for asset in ({self.assets[parent]} if parent in self.assets else self.inputs(parent))}

    def edges(self):
        found = {(above, asset) for key, asset in self.assets.items() for above in self.inputs(key) if above != asset}
        return found | {("connector." + node["source_name"].lower(), self.assets[key])
                        for key, node in self.nodes.items() if node["resource_type"] == "source"}

    def tested(self, key):
        """The node that a test is on."""
        test, parents = self.nodes[key], self.parents(key)
        if test.get("attached_node") or len(parents) < 2:
            return test.get("attached_node") or next(iter(parents), None)
        model = re.findall(r"'(\w+)'", test["test_metadata"]["kwargs"]["model"])[-1]
        return next(parent for parent in parents if self.nodes[parent]["name"] == model)


def test_dbt_artifacts(conn, data_dir):
    folders = sorted(data_dir.glob("dbt/v*"))
    assert folders
    for folder in folders:
        files = {path.name.split(".")[0]: read(path) for path in folder.iterdir()}
        with conn.transaction(force_rollback=True):
            check_dbt_folder(conn, folder.name, files)
        if "catalog" in files:
            with pytest.raises(psycopg.DataError, match='"catalog" artifact'):
                send(conn, files["catalog"])


def check_dbt_folder(conn, label, files):
    manifest = Manifest(files["manifest"])
    send(conn, files["manifest"], "dbt_manifest")
    assert lower(edges(conn)) == manifest.edges(), label
    assets = {plain(name) for name, in conn.execute("SELECT name FROM epicenter.assets")}
    assert assets == {*manifest.assets.values(), *(above for above, _ in manifest.edges())}, label
    aliased = conn.execute("SELECT id, epicenter_internal.resolve_asset(id) FROM unnest(%s::text[]) id",
                           [list(manifest.assets)])
    assert lower(aliased) == lower(manifest.assets.items()), label

    failures, passes = set(), set()
    for run in [json.loads(files[name]) for name in ("run_results", "sources") if name in files]:
        send(conn, run, "dbt_results")
        for result in run["results"] if run.get("args", {}).get("which") != "generate" else []:
            key, status = result["unique_id"], result["status"]
            node = manifest.nodes.get(key, {})
            subject = manifest.tested(key) if node.get("resource_type") == "test" else key
            place = (manifest.assets.get(subject), column_of(node))
            if status in ("fail", "warn", "error") or (status == "skipped" and key in manifest.assets):
                failures.add(place)
            elif place[0]:
                passes.add(place)
    assert lower(firing(conn, "asset, column_name")) == lower(failures), label
    cleared = lower(conn.execute("SELECT asset, column_name FROM epicenter.alerts WHERE status = 'cleared'"))
    assert {place for place in cleared if place[0] in assets} == lower(passes), label

    before = state(conn)
    for name in sorted(files.keys() - {"catalog"}):
        conn.execute("SELECT epicenter.import_document(%s::jsonb)", [files[name]])
    assert state(conn) == before, label

    # No run fails every test, so make one that does.
    tests = {key: manifest.tested(key) for key, node in manifest.nodes.items() if node["resource_type"] == "test"}
    send(conn, {"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/run-results/v4.json",
                             "generated_at": "2026-12-31T00:00:00Z"},
                "results": [{"unique_id": key, "status": "fail"} for key in tests]})
    placed = lower(conn.execute("""SELECT details->>'unique_id', asset, column_name FROM epicenter.alerts
                                   WHERE occurred_at = '2026-12-31Z'"""))
    assert len(placed) == len(tests), label
    assert placed >= lower((key, manifest.assets[node], column_of(manifest.nodes[key]))
                           for key, node in tests.items() if node in manifest.assets), label


@pytest.mark.parametrize("order", [("upstream", "downstream"), ("downstream", "upstream")])
def test_two_dbt_projects_join(conn, data_dir, order):
    texts = [read(data_dir / f"dbt/v12_postgres_mesh_{side}/manifest.json.gz") for side in order]
    for text in texts:
        send(conn, text)
    assert lower(edges(conn)) == Manifest(texts[0]).edges() | Manifest(texts[1]).edges()
    assert conn.execute("SELECT count(*) FROM epicenter.assets WHERE asset_type = 'seed'").fetchone() == (4,)


def dataset_name(dataset, known):
    space, name = dataset["namespace"], dataset["name"]
    for link in dataset.get("facets", {}).get("symlinks", {}).get("identifiers", []):
        known[space, name] = link["name"]
    if (space, name) in known or not re.match("(file|gs|s3|hdfs)(:|$)", space):
        return known.get((space, name), name)
    return ("file://" if space == "file" else space) + "/" + name.lstrip("/")


def expected_lineage(events):
    runs, known, columns = defaultdict(lambda: (set(), set())), {}, set()
    latest = {}
    for event in filter(lambda e: "job" in e, events):
        run = (event["job"]["name"], event.get("run", {}).get("runId"))
        for side, names in zip(("inputs", "outputs"), runs[run]):
            names |= {dataset_name(dataset, known) for dataset in event.get(side) or []}
        latest[run[0]] = run
        for output in event.get("outputs") or []:
            for column, field in output.get("facets", {}).get("columnLineage", {}).get("fields", {}).items():
                columns |= {(dataset_name(origin, known), origin["field"], dataset_name(output, known), column)
                            for origin in field["inputFields"]}
    columns = {edge for edge in columns if edge[0] != edge[2]}
    tables = {(above, below) for run in latest.values() for above in runs[run][0] for below in runs[run][1]}
    return {edge for edge in tables if edge[0] != edge[1]} | {(edge[0], edge[2]) for edge in columns}, columns


def test_openlineage_events(conn, data_dir):
    files = [path for path in sorted(data_dir.glob("openlineage/**/*.json*")) if "schema" not in path.parent.parts[-2:]]
    captures = [sorted(folder.iterdir(), key=lambda path: path.name.zfill(20))
                for folder in data_dir.glob("openlineage/captured/*")]
    assert files and captures
    for paths in [[path] for path in files] + captures:
        texts = [read(path) for path in paths]
        events = [event for doc in map(json.loads, texts) for event in (doc if isinstance(doc, list) else [doc])]
        with conn.transaction(force_rollback=True):
            for text in texts:
                send(conn, text, "openlineage")
            assert (edges(conn), column_edges(conn)) == expected_lineage(events), paths[0]
            failed = re.search(r'"eventType": *"FAIL"|"success": *false', "".join(texts))
            fired = conn.execute("SELECT FROM epicenter.alerts WHERE status = 'firing'").rowcount
            assert bool(fired) == bool(failed), paths[0]
            before = state(conn)
            send(conn, events)
            assert state(conn) == before, paths[0]


def test_alertmanager_webhooks(conn, data_dir):
    paths = sorted(data_dir.glob("alertmanager/*.json"))
    assert paths
    for path in paths:
        body = json.loads(read(path))
        expected = []
        for alert in body["alerts"]:
            labels = alert["labels"]
            status = alert.get("status") or body.get("status") or ("firing" if alert["endsAt"] < "1" else "resolved")
            asset = labels.get("instance") or labels.get("job") or labels["alertname"]
            expected.append((asset, "firing" if status == "firing" else "cleared"))
        with conn.transaction(force_rollback=True):
            for _ in range(2):
                send(conn, read(path), "alertmanager")
            assert conn.execute("SELECT asset, status FROM epicenter.alerts ORDER BY id").fetchall() == expected, path
            assert len(firing(conn)) == sum(status == "firing" for _, status in expected), path


def test_the_formats_schemas_are_not_documents(conn, data_dir):
    for path in [*data_dir.glob("dbt/schemas/*"), *data_dir.glob("openlineage/schema/**/*.json")]:
        with pytest.raises(psycopg.DataError, match="no format"):
            send(conn, read(path))
