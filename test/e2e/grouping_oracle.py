"""The invariants of grouping, by brute force, from nothing but the public views."""

import itertools
from datetime import timedelta

FAR = 10**6


class Oracle:
    """Reads the lineage, rules, settings and open failures, and works out for itself how they must be grouped."""

    def __init__(self, conn):
        def rows(sql):
            return conn.execute(sql).fetchall()

        self.edges = rows("SELECT upstream, downstream, upstream_column, downstream_column FROM epicenter.lineage")
        self.rules = rows("SELECT cause, effect, reach, by_column FROM epicenter.grouping_rules")
        [(self.max_depth, self.promotion, self.recency)] = rows("""
            SELECT nullif(max(value) FILTER (WHERE name = 'max_depth'), 'off')::int,
                   nullif(max(value) FILTER (WHERE name = 'promotion_window'), 'off')::interval,
                   nullif(max(value) FILTER (WHERE name = 'recency_window'), 'off')::interval
            FROM epicenter.settings""")
        self.roots = {row[0]: row[1:] for row in rows("SELECT id, root_asset, root_kind FROM epicenter.open_incidents")}
        cursor = conn.execute("""SELECT * FROM epicenter.incident_members
                                 WHERE incident_id IN (SELECT id FROM epicenter.open_incidents)""")
        self.failures = [dict(zip((column.name for column in cursor.description), row)) for row in cursor]

    def hops(self, start, end):
        level, seen = {start}, set()
        for distance in itertools.count():
            if end in level or not level:
                return distance if level else FAR
            seen |= level
            level = {to for source, to, _, _ in self.edges if source in level} - seen

    def columns_connected(self, a, b):
        if a["asset"] == b["asset"]:
            return a["column_name"] == b["column_name"]
        declared = {(source, to) for source, to, column, _ in self.edges if column}
        reached, size = {(a["asset"], a["column_name"])}, 0
        while size != len(reached):
            size = len(reached)
            for (asset, column), (source, to, source_column, to_column) in itertools.product(set(reached), self.edges):
                if asset == source and (source, to) not in declared:
                    reached.add((to, column))
                elif asset == source and column == source_column:
                    reached.add((to, to_column))
        return (b["asset"], b["column_name"]) in reached

    def explains(self, a, b):
        hops = self.hops(a["asset"], b["asset"])
        never = timedelta.max
        if hops == FAR or (self.max_depth is not None and hops > self.max_depth):
            return False
        if a["first_seen"] - b["first_seen"] > (self.promotion or never):
            return False
        if b["first_seen"] - a["last_seen"] > (self.recency or never):
            return False
        if not a["kind"] or not b["kind"]:
            return True
        return any(
            cause in ("*", a["kind"]) and effect in ("*", b["kind"])
            and reach in ("both", "downstream" if hops else "same_asset")
            and (not by_column or not a["column_name"] or not b["column_name"] or self.columns_connected(a, b))
            for cause, effect, reach, by_column in self.rules)

    def check(self):
        """Asserts I1 and I2, and that hops are distances from the root."""
        failures, everyone = self.failures, set(range(len(self.failures)))
        effects = [{j for j, b in enumerate(failures) if a is not b and self.explains(a, b)} for a in failures]

        def chain(start, within):
            reached = {start}
            while more := set().union(*(effects[i] for i in reached)) & within - reached:
                reached |= more
            return reached

        below = [chain(i, everyone) for i in everyone]
        above = [frozenset(j for j in everyone if i in below[j]) for i in everyone]
        groups = {above[i] for i in everyone if above[i] <= below[i]}
        assert len(self.roots) == len(groups), "one open incident for each root group"
        assert {i for i in everyone if failures[i]["is_root"]} == set().union(*groups)
        for group in groups:
            root = min(group, key=lambda i: (failures[i]["first_seen"], failures[i]["asset"],
                                             failures[i]["monitor"] or "", failures[i]["column_name"] or ""))
            incident = failures[root]["incident_id"]
            members = {i for i in everyone if failures[i]["incident_id"] == incident}
            assert self.roots[incident] == (failures[root]["asset"], failures[root]["kind"])
            assert group <= members and chain(root, members) == members
            for i in members:
                assert failures[i]["hops"] == self.hops(failures[root]["asset"], failures[i]["asset"])


def check_nothing_lost(conn):
    """Asserts I4: every firing alert is linked to one incident, and counted once by each view."""
    assert conn.execute("""
        SELECT id FROM epicenter.alerts a
        LEFT JOIN (SELECT id, count(*) AS links FROM epicenter.incident_alerts GROUP BY id) l USING (id)
        WHERE status = 'firing' AND links IS DISTINCT FROM 1""").fetchall() == []
    assert conn.execute("""
        SELECT * FROM epicenter.incidents i
        LEFT JOIN (SELECT incident_id AS id, sum(occurrences) AS n FROM epicenter.incident_members
                   GROUP BY 1) m USING (id)
        LEFT JOIN (SELECT incident_id AS id, count(*) AS n FROM epicenter.incident_alerts WHERE status = 'firing'
                   GROUP BY 1) a USING (id)
        WHERE alert_count <> coalesce(m.n, 0) OR alert_count <> coalesce(a.n, 0)""").fetchall() == []


def check_latest_event_decides(conn):
    """Asserts that a check is firing if, and only if, its latest alert is. A person's resolve would break this."""
    expected = conn.execute("""
        SELECT asset, monitor, column_name FROM (
            SELECT DISTINCT ON (asset, monitor, column_name) * FROM epicenter.alerts
            ORDER BY asset, monitor, column_name, occurred_at DESC, id DESC) latest
        WHERE status = 'firing' ORDER BY 1, 2, 3""").fetchall()
    assert expected == conn.execute("""SELECT asset, monitor, column_name FROM epicenter.incident_members
                                       WHERE firing ORDER BY 1, 2, 3""").fetchall()
