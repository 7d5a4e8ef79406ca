"""Loads story.sql, and checks a database that should hold it."""

from pathlib import Path

from clockwork import WAITING
from harness import wait_until

# What users see of the story, leaving out whatever depends on the time or on a version's wording.
READINGS = [
    "SELECT name, value FROM epicenter.settings WHERE value <> default_value",
    "SELECT upstream, downstream, upstream_column, downstream_column, source FROM epicenter.lineage",
    "SELECT name, asset_type, owner, criticality, source FROM epicenter.assets",
    "SELECT cause, effect, reach FROM epicenter.grouping_overrides",
    "SELECT id, asset, monitor, kind, status, severity, message, details, occurred_at FROM epicenter.alerts",
    "SELECT id, status, root_asset, severity, owner, alert_count, resolution, merged_into FROM epicenter.incidents",
    "SELECT incident_id, asset, is_root, firing, hops, first_seen, occurrences FROM epicenter.incident_members",
    "SELECT incident_id, id FROM epicenter.incident_alerts",
    "SELECT incident_id, actor, action FROM epicenter.incident_activity",
    "SELECT id, incident_id, purpose, destination, status FROM epicenter.notifications",
    "SELECT owner, page_to, page_at FROM epicenter.routes",
    "SELECT owner, days, time_zone FROM epicenter.operating_hours",
    "SELECT asset, until, reason FROM epicenter.mutes",
    "SELECT starts_at, ends_at, reason FROM epicenter.blackouts",
    "SELECT source, edges, expected_every FROM epicenter.sources",
    "SELECT name, every FROM epicenter.observers",
    "SELECT asset, metric, value, measured_at FROM epicenter.measurements",
]

DUMPED = """SELECT format('SELECT %s FROM %s', CASE relkind WHEN 'S' THEN 'last_value, is_called' ELSE '*' END,
                          relation::regclass)
            FROM pg_extension, unnest(extconfig, extcondition) dumped (relation, filter), pg_class
            WHERE extname = 'pg_epicenter' AND filter = '' AND pg_class.oid = relation"""

PAGES = """SELECT root_asset, count(*) FROM epicenter.notifications n JOIN epicenter.incidents i ON i.id = n.incident_id
           WHERE purpose = 'page' AND n.status = 'sent' GROUP BY 1"""


def tell(db):
    """Leaves the story in a database that no worker serves."""
    db.psql(Path(__file__).with_name("story.sql").read_text())
    assert db.value(WAITING) > 0
    return db


def read(db, queries=READINGS):
    """Each query's rows, as sorted text."""
    with db.connect() as conn:
        return {query: sorted(row for (row,) in conn.execute(f"SELECT q::text FROM ({query}) q")) for query in queries}


def everything(db):
    """The readings, and every row and counter that a dump should carry."""
    stored = [query for (query,) in db.rows(DUMPED)]
    return read(db, READINGS + stored)


def assert_work_goes_on(db, start=None):
    """The story continues where it stopped, once `start` has been called: by default, resume_delivery()."""
    figures = "SELECT id, status, root_asset, alert_count, failing_assets FROM epicenter.incidents ORDER BY id"
    incidents, pages = db.rows(figures), dict(db.rows(PAGES))
    start() if start else db.rows("SELECT epicenter.resume_delivery()")
    has_workers = db.value("SELECT current_setting('shared_preload_libraries') <> ''")

    def step():
        if not has_workers:
            db.rows("CALL epicenter.tick()")

    wait_until(lambda: step() or {"planned", "unsettled"} <= dict(db.rows(PAGES)).keys())
    assert db.rows(figures) == incidents, "settling changes nothing that the views showed"
    assert dict(db.rows(PAGES)) == pages | {"planned": 1, "unsettled": 1}, "nobody is paged twice"

    assert db.value("SELECT epicenter.raise_alert('afterwards', severity => 'critical')") > incidents[-1][0]
    wait_until(lambda: step() or "afterwards" in dict(db.rows(PAGES)))
    assert db.rows("SELECT status FROM epicenter.run_observer('shape')") == [("passing",)]
    db.rows("SELECT epicenter.clear_alert(asset) FROM epicenter.incident_members WHERE firing")
    db.rows("SELECT epicenter.sweep()")
    assert db.rows("SELECT root_asset FROM epicenter.open_incidents") == []
    assert db.value("SELECT sum(alert_count) FROM epicenter.incidents WHERE merged_into IS NULL") == db.value(
        "SELECT count(*) FROM epicenter.alerts WHERE status = 'firing'"
    )
    assert db.rows("SELECT * FROM epicenter.health WHERE item LIKE 'job %'") == []
