"""What the tests of observers share."""

import json

STEADY = [100, 101, 99, 100, 102, 98, 100, 101]


class Observer:
    """An observer named "o" of some assets, with rules given as kind=options."""

    def __init__(self, conn, *assets, name="o", settings=None, **rules):
        self.conn, self.name, self.asset = conn, name, assets[0]
        extra = "".join(f", {key} => '{value}'" for key, value in (settings or {}).items())
        conn.execute(f"SELECT epicenter.create_observer(%s, %s{extra})", [name, list(assets)])
        for kind, options in rules.items():
            conn.execute("SELECT epicenter.add_rule(%s, %s, %s)", [name, kind, json.dumps(options)])

    def run(self):
        """Each rule's status, or its severity if it fires. For an observer of one asset."""
        query = "SELECT rule, coalesce(severity, status) FROM epicenter.run_observer(%s)"
        return dict(self.conn.execute(query, [self.name]).fetchall())

    def report(self, values, metric="row_count", column=None, last="0", step="1 day"):
        """Inserts measurements `step` apart, the last of them `last` ago."""
        self.conn.execute(
            """INSERT INTO epicenter.measurements (asset, metric, column_name, value, measured_at)
               SELECT %s, %s, %s, value, now() - %s::interval - (%s - n) * %s::interval
               FROM unnest(%s::float8[]) WITH ORDINALITY v (value, n)""",
            [self.asset, metric, column, last, len(values), step, [v if v is None else float(v) for v in values]],
        )

    def age(self, days=10):
        """Gives the table a past in which it was always as it is now."""
        self.run()
        self.run()
        self.conn.execute(
            """INSERT INTO epicenter.measurements (asset, metric, column_name, value, measured_at)
               SELECT asset, metric, column_name, value, measured_at - day * interval '1 day'
               FROM epicenter.measurements, generate_series(1, %s) day
               WHERE metric <> 'schema' AND measured_at = (SELECT max(measured_at) FROM epicenter.measurements)""",
            [days],
        )

    def latest(self):
        """The last run's values by (metric, column)."""
        rows = self.conn.execute(
            """SELECT metric, column_name, value FROM epicenter.measurements
               WHERE measured_at = (SELECT max(measured_at) FROM epicenter.measurements)"""
        )
        return {(metric, column): value for metric, column, value in rows}


def value(conn, query, parameters=None):
    return conn.execute(query, parameters).fetchone()[0]


def firing(conn, columns="kind, column_name, severity"):
    """The checks whose latest alert fires."""
    return conn.execute(
        f"""SELECT {columns} FROM (SELECT DISTINCT ON (asset, monitor, column_name) * FROM epicenter.alerts
                                   ORDER BY asset, monitor, column_name, id DESC) latest
            WHERE status = 'firing' ORDER BY id"""
    ).fetchall()
