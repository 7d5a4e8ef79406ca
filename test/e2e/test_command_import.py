"""epicenter import: dbt's folder, JSON files, and CSV as people save it."""

import gzip
import json
import signal
import subprocess
from datetime import datetime, timezone

import pytest

from command import Command
from harness import wait_until

EDGES = "upstream,downstream\nraw_orders,stg_orders\nstg_orders,übersicht\n"
ALERTS = ('asset,kind,severity,confidence,message,occurred_at\n'
          'raw_orders,freshness,critical,97.5,"stale, ""very""\nstale \\N",2026-03-04 10:15:00\n'
          'übersicht,volume,,,,2026-03-14 11:00:00\n')

SAVED_AS = {
    "clean": lambda text: text.encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "semicolons": lambda text: text.replace(",", ";").encode(),
    "tabs": lambda text: text.replace(",", "\t").encode(),
    "spaces": lambda text: text.replace(",", " ,\u00a0").encode(),
    "header case": lambda text: text.replace("upstream,downstream", '"UpStream"," DOWNSTREAM"').encode(),
    "other headings": lambda text: text.replace("upstream,downstream", "source,target").encode(),
    "title": lambda text: ('"Lineage" of the "shop\nAsset,all\n\n' + text).encode(),
    "sep line": lambda text: ("sep=;\n" + text.replace(",", ";")).encode(),
    "blank rows": lambda text: text.replace("\n", "\n\n  \n,\n").encode(),
    "last separator": lambda text: text.replace("\n", ",\n").encode(),
    "index column": lambda text: "".join(f"{n or ''},{row}\n" for n, row in enumerate(text.split())).encode(),
    "joined files": lambda text: text.encode("utf-8-sig") * 2,
    "separate accents": lambda text: text.replace("ü", "u\u0308").encode(),
}


@pytest.fixture
def epicenter(db):
    return Command(db, "importer")


def test_edges_are_the_same_however_they_were_saved(db, epicenter):
    for name, save in SAVED_AS.items():
        epicenter("import", "-", "--source", name, stdin=save(EDGES))
        edges = db.rows("DELETE FROM epicenter.lineage RETURNING upstream, downstream, source")
        assert sorted(edges) == [("raw_orders", "stg_orders", name), ("stg_orders", "übersicht", name)]


def test_alerts_keep_their_text_and_empty_cells_take_defaults(db, epicenter):
    assert epicenter.json("import", "-", stdin=ALERTS.encode()) == [{"file": "-", "format": "alerts_csv", "rows": 2}]
    european = ('Asset;Kind;Severity;Confidence;Message;Occurred At;Ticket\n'
                'raw_orders;freshness;critical;97,5;"stale, ""very""\nstale \\N";04.03.2026 10:15;7\n'
                'übersicht;volume;;;;14.03.2026 11:00;8\n').encode("cp1252")
    done = epicenter.run("import", "-", "--encoding", "windows-1252", "--date-order", "dmy", stdin=european)
    assert 'ignored the column "Ticket"' in done.stderr
    alerts = db.rows("SELECT asset, severity, confidence, message, occurred_at FROM epicenter.alerts ORDER BY id")
    assert alerts == 2 * [
        ("raw_orders", "critical", 97.5, 'stale, "very"\nstale \\N', datetime(2026, 3, 4, 10, 15, tzinfo=timezone.utc)),
        ("übersicht", "warning", None, None, datetime(2026, 3, 14, 11, tzinfo=timezone.utc))]

    epicenter("import", "-", stdin=b'asset,message\nt,column "x" is gone\n')
    assert db.value("SELECT message FROM epicenter.alerts WHERE asset = 't'") == 'column "x" is gone'


def test_a_doubtful_file_is_refused_with_its_line_and_changes_nothing(db, epicenter, tmp_path):
    refusals = [
        (b"", "the file is empty"),
        (b"raw_orders,stg_orders\n", "found no CSV header"),
        (b"asset,owner\nraw_orders,ingest\n", "found no CSV header"),
        (b"asset,kind,Kind\na,b,c\n", 'two columns are named "Kind"'),
        (EDGES.encode("cp1252"), "line 3 is not valid UTF-8"),
        (EDGES.encode("utf-16-le"), "line 1 holds a NUL byte"),
        (gzip.compress(EDGES.encode())[:-9], "cut short"),
        (EDGES.encode() + b"(2 rows)\n", 'line 4: the row that begins "(2 rows)" has 1 value'),
        ((EDGES + ALERTS).encode(), 'line 4: the row that begins "asset" has 6 values'),
        (EDGES.encode() + b"a,\n", "line 4: downstream is empty"),
        (EDGES.encode() + b'a,"b\nc,d\n', "line 4: a quote is never closed"),
        (EDGES.encode() + b'"a"."b",c\n', "line 4: a quoted value goes on"),
        (b"asset,message\na,late, again\n", "line 2: the row that begins \"a\" has 3 values"),
        (ALERTS.encode() + b"Total,,,97.5,,\n", 'line 5: "Total" looks like a row of totals'),
        (ALERTS.encode() + b"\na,,,most,,\n", "line 6: invalid input syntax"),
        (ALERTS.encode() + b"a,,dire,,,\n", '"dire"'),
        (ALERTS.encode() + b"a,,,,,04/03/2026\n", "--date-order"),
        (ALERTS.encode() + b"a,,,,,04-Mar-26\n", "--date-order"),
        (ALERTS.encode() + b"a,,,,,46085.427\n", "is a number, not a time"),
        (b'{"receiver": "x", "alerts": [', "standard input: "),
    ]
    (tmp_path / "good.csv").write_text(EDGES)
    for content, message in refusals:
        assert message in epicenter.error("import", tmp_path / "good.csv", "-", stdin=content)
    assert "No such file" in epicenter.error("import", tmp_path / "good.csv", tmp_path / "missing.json")
    assert "unknown encoding" in epicenter.error("import", tmp_path, "--encoding", "klingon")
    assert "rows 2" in epicenter("import", "--dry-run", tmp_path)
    assert db.value("SELECT (SELECT count(*) FROM epicenter.lineage) + (SELECT count(*) FROM epicenter.alerts)") == 0


def write_target(folder):
    def metadata(artifact):
        return {"dbt_schema_version": f"https://schemas.getdbt.com/dbt/{artifact}.json", "project_name": "shop",
                "generated_at": datetime.now(timezone.utc).isoformat()}

    def model(name, *parents):
        return f"model.shop.{name}", {
            "unique_id": f"model.shop.{name}", "resource_type": "model", "package_name": "shop", "name": name,
            "database": "prod", "schema": "marts", "alias": name, "config": {"materialized": "table"},
            "depends_on": {"nodes": [f"model.shop.{parent}" for parent in parents]}}

    manifest = {"metadata": metadata("manifest/v12"), "sources": {},
                "nodes": dict([model("orders"), model("revenue", "orders")])}
    results = {"metadata": metadata("run-results/v6"), "args": {"which": "build"}, "elapsed_time": 1, "results": [
        {"unique_id": "model.shop.orders", "status": "error", "message": "no such column", "timing": []},
        {"unique_id": "model.shop.revenue", "status": "skipped", "timing": []}]}
    (folder / "run_results.json").write_text(json.dumps(results), encoding="utf-16")
    (folder / "manifest.json.gz").write_bytes(gzip.compress(json.dumps(manifest).encode()))
    (folder / "catalog.json").write_text(json.dumps({"metadata": metadata("catalog/v1"), "nodes": {}}))


def test_a_failed_dbt_build_becomes_one_incident(db, epicenter, tmp_path):
    write_target(tmp_path)
    manifest, results = epicenter.json("import", tmp_path)
    assert (manifest["format"], manifest["edges_added"]) == ("dbt_manifest", 1)
    assert (results["file"], results["fired"]) == (str(tmp_path / "run_results.json"), 2)
    assert db.rows("SELECT root_asset, alert_count FROM epicenter.open_incidents") == [("prod.marts.orders", 2)]

    again = epicenter("import", tmp_path / "run_results.json", tmp_path / "manifest.json.gz").splitlines()
    assert [line.split()[1] for line in again] == ["FORMAT", "dbt_manifest", "dbt_results"]
    assert db.value("SELECT count(*) FROM epicenter.alerts") == 2


def test_a_long_import_shows_progress_and_ctrl_c_cancels_it(db, epicenter, tmp_path):
    def waiting():
        return db.value("SELECT count(*) FROM pg_stat_activity WHERE datname = %s AND wait_event_type = 'Lock'",
                        [db.name])

    (tmp_path / "alerts.csv").write_text(ALERTS)
    with db.connect(autocommit=False) as blocker:
        blocker.execute("LOCK epicenter.alerts")
        with subprocess.Popen(["epicenter", "import", tmp_path], env=epicenter.environment, text=True,
                              stderr=subprocess.PIPE) as process:
            assert "alerts.csv" in process.stderr.readline()
            wait_until(waiting)
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == -signal.SIGINT
        wait_until(lambda: not waiting())
    assert db.value("SELECT count(*) FROM epicenter.alerts") == 0


def test_real_files(db, epicenter, data_dir):
    edges = data_dir / "graphs" / "tuva.csv.gz"
    rows = set(gzip.decompress(edges.read_bytes()).splitlines()[1:])
    epicenter("import", edges)
    assert db.value("SELECT count(*) FROM epicenter.lineage") == len(rows)

    imported = epicenter.json("import", data_dir / "dbt" / "v12_redshift_ticketswap")
    assert [file["format"] for file in imported] == ["dbt_manifest", "dbt_results", "dbt_results"]
    events = epicenter.json("import", data_dir / "openlineage" / "captured" / "spark_dataproc_simple_producer_test")
    assert [file["file"].rpartition("/")[2] for file in events[:3]] == ["1.json", "2.json", "3.json"]
