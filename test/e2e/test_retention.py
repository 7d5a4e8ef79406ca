"""The setting `retention`. Rather than wait, these tests make history older."""

import psycopg
import pytest

from clockwork import WAITING
from receivers import Webhook, status

pytest_plugins = ["paging"]


def age(site, by="31 days"):
    site.conn.execute(f"""
        SET session_replication_role = replica;  -- alerts refuses updates
        UPDATE epicenter.alerts SET received_at = received_at - interval '{by}';
        UPDATE epicenter_internal.incident SET resolved_at = resolved_at - interval '{by}';
        UPDATE epicenter_internal.message SET created_at = created_at - interval '{by}';
        RESET session_replication_role""")


def prune(site):
    site.conn.execute("SELECT epicenter.configure('retention', '30 days'); DELETE FROM epicenter_internal.last_run")
    site.tick()


def history(site):
    """The roots of all incidents, and the assets of all alerts."""
    return [
        [name for (name,) in site.rows(query)]
        for query in ("SELECT root_asset FROM epicenter.incidents ORDER BY id",
                      "SELECT asset FROM epicenter.alerts ORDER BY id")
    ]


def rows_left(site):
    tables = ["incident", "failure", "alert_link", "activity", "message"]
    return sum(site.value(f"SELECT count(*) FROM epicenter_internal.{table}") for table in tables)


def test_everything_is_kept_by_default(site):
    site.fire("raw")
    site.end("raw")
    age(site, "50 years")
    site.tick()
    assert history(site) == [["raw"], ["raw", "raw"]]


def test_an_old_incident_goes_whole_and_a_recent_one_stays_whole(site):
    site.receiver(Webhook, "*")
    for asset in "mart", "dash", "raw", "lately":
        site.fire(asset)
    site.end("mart", "dash", "raw", "never failed")
    age(site)
    site.end("lately", "passed today")
    prune(site)
    assert history(site) == [["lately"], ["lately", "lately", "passed today"]]
    assert site.rows("SELECT DISTINCT incident_id FROM epicenter.notifications") == site.rows(
        "SELECT id FROM epicenter.incidents"
    )
    age(site)
    prune(site)
    assert (history(site), rows_left(site)) == ([[], []], 0)

    site.fire("raw")
    assert site.rows("SELECT root_asset, alert_count FROM epicenter.open_incidents") == [("raw", 1)]


def test_an_open_incident_keeps_its_history_and_the_incidents_merged_into_it(site):
    site.receiver(Webhook, "*")
    for asset in "mart", "dash", "raw":
        site.fire(asset)
    site.end("dash")
    age(site, "5 years")
    before = history(site), rows_left(site)
    assert site.value("SELECT count(merged_into) FROM epicenter.incidents") == 1
    prune(site)
    assert (history(site), rows_left(site)) == before


def test_an_incident_stays_until_its_end_is_delivered(site):
    hook = site.receiver(Webhook, "*")
    site.fire("raw")
    hook.answers.append(status(503, retry_after=600))
    site.end("raw")
    age(site)
    prune(site)
    assert history(site)[0] == ["raw"]


def test_a_known_error_keeps_the_incident_that_explains_it(site):
    site.fire("raw")
    site.call("resolve", 1, "known_error")
    age(site)
    prune(site)
    site.fire("raw")
    assert site.rows("SELECT resolution FROM epicenter.incidents") == [("known_error",)]


def test_an_unsettled_alert_is_not_expired(site):
    site.alert("settled", status="cleared")
    site.tick()
    site.alert("unsettled", status="cleared")
    age(site)
    assert site.value(WAITING) == 1
    assert site.value("SELECT epicenter_internal.expired_alerts(now() - interval '30 days', 10)") == [1]


def test_a_large_incident_goes_in_small_batches(site):
    site.conn.execute("""
        INSERT INTO epicenter.alerts (asset, monitor) SELECT 'raw', 'check ' || n FROM generate_series(1, 2500) n;
        SELECT epicenter.resolve(1);
        CREATE TABLE deleted (xid xid8, relation text, rows bigint);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            INSERT INTO public.deleted SELECT pg_current_xact_id(), TG_TABLE_NAME, count(*) FROM gone;
            RETURN NULL;
        END $$""")
    for table in "epicenter.alerts", "epicenter_internal.failure", "epicenter_internal.alert_link":
        site.conn.execute(f"""CREATE TRIGGER note AFTER DELETE ON {table}
                              REFERENCING OLD TABLE gone EXECUTE FUNCTION note()""")
    age(site)
    prune(site)
    assert (history(site), rows_left(site)) == ([[], []], 0)
    assert site.value("SELECT max(sum) FROM (SELECT sum(rows) FROM deleted GROUP BY xid, relation) batches") == 1000


@pytest.mark.parametrize("value", ["90", "6m", "6 M", "0 days", "-1 day", "soon"])
def test_a_value_that_would_prune_by_mistake_is_refused(site, value):
    with pytest.raises(psycopg.errors.InvalidParameterValue, match=value):
        site.call("configure", "retention", value)


def test_a_very_long_retention_prunes_nothing(site):
    site.end("raw")
    site.call("configure", "retention", "9000 years")
    site.tick()
    assert history(site) == [[], ["raw"]]
