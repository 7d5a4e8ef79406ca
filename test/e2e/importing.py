"""What the import tests share."""

import gzip
import json

from psycopg.rows import dict_row

from harness import ROOT

FIXTURES = ROOT / "test/fixtures"


def read(path):
    return gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text()


def send(conn, doc, function="document", **options):
    """Imports text, or a value as JSON, and returns the counts."""
    arguments = "".join(f", {name} => %s" for name in options)
    text = doc if isinstance(doc, str) else json.dumps(doc)
    with conn.cursor(row_factory=dict_row) as cursor:
        cursor.execute(f"SELECT * FROM epicenter.import_{function}(%s{arguments})", [text, *options.values()])
        return cursor.fetchone()


def edges(conn):
    return set(conn.execute("SELECT upstream, downstream FROM epicenter.lineage"))


def column_edges(conn):
    return set(conn.execute("""SELECT upstream, upstream_column, downstream, downstream_column
                               FROM epicenter.lineage WHERE upstream_column IS NOT NULL"""))


def firing(conn, columns="asset, kind"):
    """The failures that are firing, in order."""
    return sorted(conn.execute(f"SELECT {columns} FROM epicenter.incident_members WHERE firing"), key=str)


def roots(conn):
    """The roots of the incidents that a sweep leaves open."""
    conn.execute("SELECT epicenter.sweep()")
    return sorted(root for root, in conn.execute("SELECT root_asset FROM epicenter.open_incidents"))


def state(conn):
    """Differs after any import that changed lineage, or added an alert or a measurement."""
    return conn.execute("""SELECT (SELECT value FROM epicenter_internal.stamp WHERE topic = 'lineage'),
                                  (SELECT count(*) FROM epicenter.alerts),
                                  (SELECT count(*) FROM epicenter.measurements)""").fetchone()
