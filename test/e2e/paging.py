"""What the routing and delivery tests share."""

from contextlib import ExitStack

import pytest

from harness import wait_until


class Site:
    """A database where raw (ingest's) feeds stg (core's), which feeds mart (finance's) and dash (bi's)."""

    def __init__(self, database, stack):
        self.database = database
        self.stack = stack
        self.conn = stack.enter_context(database.connect())

    def prepare(self):
        self.conn.execute("""
            INSERT INTO epicenter.lineage (upstream, downstream)
            VALUES ('raw', 'stg'), ('stg', 'mart'), ('stg', 'dash');
            SELECT epicenter.set_owner(asset, owner)
            FROM (VALUES ('raw', 'ingest'), ('stg', 'core'), ('mart', 'finance'), ('dash', 'bi')) v (asset, owner);
            SELECT epicenter.configure('group_wait', '0')""")
        return self

    def rows(self, query, *parameters):
        return self.conn.execute(query, parameters or None).fetchall()

    def value(self, query, *parameters):
        return self.rows(query, *parameters)[0][0]

    def call(self, function, *arguments):
        return self.value(f"SELECT epicenter.{function}({', '.join(['%s'] * len(arguments))})", *arguments)

    def receiver(self, kind, name, routed=True, **options):
        """A receiver, its destination, and the route of the owner of that name."""
        receiver = self.stack.enter_context(kind())
        receiver.add_to(self.conn, name, **options)
        if routed:
            self.call("set_route", name, name)
        return receiver

    def alert(self, asset, severity="critical", message=None, status="firing"):
        self.conn.execute(
            "INSERT INTO epicenter.alerts (asset, monitor, severity, message, status) VALUES (%s, 'probe', %s, %s, %s)",
            (asset, severity, message, status),
        )

    def tick(self):
        self.conn.execute("CALL epicenter.tick()")

    def fire(self, asset, severity="critical", message=None):
        self.alert(asset, severity, message)
        self.tick()

    def end(self, *assets):
        for asset in assets:
            self.alert(asset, status="cleared")
        self.call("sweep")
        self.tick()

    def hurry(self):
        """Makes retries due without their backoff."""
        self.conn.execute("UPDATE epicenter_internal.message SET next_attempt_at = now() WHERE status = 'pending'")
        self.tick()

    def drain(self):
        wait_until(lambda: self.tick() or "pending" not in [status for status, *_ in self.outbox()])

    def outbox(self):
        return self.rows("SELECT status, attempts, reason FROM epicenter.notifications ORDER BY id")

    def health(self):
        return self.rows("SELECT ok, detail FROM epicenter.health WHERE item = 'deliveries'")[0]


@pytest.fixture
def open_site():
    with ExitStack() as stack:
        yield lambda database: Site(database, stack)


@pytest.fixture
def site(db, open_site):
    return open_site(db).prepare()
