"""What the tests of the clock and of operations share."""

import time

from harness import wait_until

# Polls of the settled tables, which the views would hide: they show an alert before any worker has.
WAITING = "SELECT count(*) FROM epicenter_internal.draft"
SETTLED_ROOTS = "SELECT root_asset FROM epicenter_internal.incident WHERE resolved_at IS NULL ORDER BY 1"


def fire(db, *assets):
    db.rows("INSERT INTO epicenter.alerts (asset, severity) SELECT unnest(%s::text[]), 'critical'", [list(assets)])


def settled_roots(db):
    """The roots of the open incidents, once the clock has settled every alert."""
    with db.connect() as conn:
        wait_until(lambda: conn.execute(WAITING).fetchone() == (0,))
        return [root for (root,) in conn.execute(SETTLED_ROOTS)]


def workers(cluster, name="pg_epicenter %"):
    """The ids of the running workers, or of those with a name such as 'pg_epicenter settle'."""
    query = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'pg_epicenter worker' AND application_name LIKE %s"
    return [pid for (pid,) in cluster.admin.rows(query, [name])]


def launcher(cluster):
    return cluster.admin.value("SELECT pid FROM pg_stat_activity WHERE backend_type = 'pg_epicenter launcher'")


def wait_until_asleep(db):
    """Until no worker is left to come upon new work by chance. Without a wake-up, the next visit is a minute
    away, and waiting for it times out."""

    def asleep():
        # This sends them away at once, for one more visit.
        db.cluster.admin.rows(f'ALTER DATABASE "{db.name}" RESET ALL')
        time.sleep(0.5)
        return not workers(db.cluster)

    wait_until(asleep)


def health(db):
    return {item: (ok, detail) for item, ok, detail in db.rows("SELECT * FROM epicenter.health")}


def make_pruning_run(db, body):
    """Has the next pruning run some PL/pgSQL, as a stand-in for any slow or broken job."""
    db.psql(f"""
        CREATE OR REPLACE FUNCTION epicenter_internal.prune_test(timestamptz, int) RETURNS int
        LANGUAGE plpgsql AS $$ BEGIN {body}; RETURN 0; END $$;
        SELECT epicenter.configure('retention', '1 year')""")


def wait_for_sleeper(db):
    return wait_until(lambda: db.value("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))
