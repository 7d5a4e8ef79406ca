"""Seeded histories in which people merge, split and resolve among everything else that moves failures."""
import itertools
import os
import random

import pytest

KINDS = ["freshness", "freshness", "freshness", "volume", "nulls", "schema_change", None]
STORIES = int(os.environ.get("EPICENTER_STORIES", "8"))


class Story:
    def __init__(self, conn, seed):
        self.conn = conn
        self.random = random.Random(seed)
        self.log = []
        self.assets = [f"s{seed}_{i}" for i in range(self.random.randint(4, 9))]
        self.cyclic = self.random.random() < 0.3
        self.hour = 0
        self.firing = {}  # by check, which is (asset, kind)
        self.fired = 0
        self.together = set()
        self.apart = set()
        self.first_incident = self.run("SELECT coalesce(max(id), 0) + 1 FROM epicenter.incidents")[0][0]
        for _ in range(len(self.assets) + 2):
            self.add_edge()

    def run(self, sql, *params):
        self.log.append(f"{sql} {params}")
        cursor = self.conn.execute(sql, params or None)
        return cursor.fetchall() if cursor.description else []

    def members(self):
        rows = self.conn.execute(
            """SELECT m.asset, m.kind, m.incident_id, m.firing FROM epicenter.incident_members m
               JOIN epicenter.open_incidents i ON i.id = m.incident_id""").fetchall()
        found = {(asset, kind): (incident, firing) for asset, kind, incident, firing in rows}
        assert len(found) == len(rows)
        return found

    def checks_in(self, incident):
        return [check for check, (home, _) in self.members().items() if home == incident]

    def incidents(self):
        return self.conn.execute("SELECT id, root_asset, root_inferred FROM epicenter.open_incidents").fetchall()

    def root_check(self, incident):
        """Empty if the root is a suspected cause."""
        return self.run("SELECT root_asset, root_kind FROM epicenter.incidents WHERE id = %s AND NOT root_inferred",
                        incident)

    def forget(self, checks):
        for pairs in (self.together, self.apart):
            pairs -= {pair for pair in pairs if set(pair) & set(checks)}

    def add_edge(self):
        ends = self.random.sample(self.assets, 2)
        self.run("INSERT INTO epicenter.lineage (upstream, downstream) VALUES (%s, %s)",
                 *(ends if self.cyclic else sorted(ends)))

    def remove_edge(self):
        self.run("DELETE FROM epicenter.lineage WHERE downstream = %s", self.random.choice(self.assets))

    def report(self, check, firing):
        self.run("""INSERT INTO epicenter.alerts (asset, kind, status, occurred_at)
                    VALUES (%s, %s, %s, now() + %s * interval '1 hour')""",
                 *check, "firing" if firing else "cleared", self.hour)
        self.firing[check] = firing
        self.fired += firing

    def fire(self):
        self.report((self.random.choice(self.assets[1:]), self.random.choice(KINDS)), True)

    def clear(self):
        self.report(self.random.choice([*self.firing, (self.assets[0], "freshness")]), False)

    def sweep(self):
        self.hour += self.random.choice([0, 0, 0, 2, 25])
        before = self.members()
        self.run("SELECT epicenter.sweep(now() + %s * interval '1 hour')", self.hour)
        ended = {row[0] for row in self.run("SELECT id FROM epicenter.incidents WHERE status = 'resolved'")}
        self.forget([check for check, (incident, _) in before.items() if incident in ended])

    def settled_incidents(self):
        self.sweep()
        return self.incidents()

    def merge(self):
        incidents = self.settled_incidents()
        if len(incidents) < 2:
            return
        (loser, _, _), (survivor, _, _) = self.random.sample(incidents, 2)
        moved, hosts = self.checks_in(loser), self.checks_in(survivor)
        self.run("SELECT epicenter.merge_incidents(%s, %s)", loser, survivor)
        self.apart -= {(a, b) for a, b in self.apart if {a, b} <= {*moved, *hosts}}
        roots = self.root_check(survivor)
        self.together |= set(itertools.product(moved, moved + [check for check in roots if check in hosts]))

    def split(self):
        choices = [(incident, root, check) for incident, root, _ in self.settled_incidents()
                   for check in self.checks_in(incident) if check[0] != root]
        if not choices:
            return
        incident, root, (asset, _) = self.random.choice(choices)
        checks = self.checks_in(incident)
        parted = [check for check in checks if check[0] == asset]
        roots = self.root_check(incident)
        self.run("SELECT epicenter.split_incident(%s, %s)", incident, asset)
        self.together -= {pair for pair in self.together if set(pair) & set(parted)}
        self.apart |= set(itertools.product(parted, roots))

    def withdraw(self):
        for incident, _, inferred in self.settled_incidents():
            if inferred:
                return self.run("SELECT epicenter.withdraw_cause(%s)", incident)

    def resolve(self):
        for incident, _, _ in self.settled_incidents()[:1]:
            checks = self.checks_in(incident)
            self.run("SELECT epicenter.resolve(%s)", incident)
            self.forget(checks)
            self.firing.update(dict.fromkeys(checks, False))

    def check(self):
        members = self.members()
        assert {check for check, (_, firing) in members.items() if firing} == {
            check for check, firing in self.firing.items() if firing}
        assert [(a, b) for a, b in self.together if members[a][0] != members[b][0]] == [], "a merge was undone"
        assert [(a, b) for a, b in self.apart if members[a][0] == members[b][0]] == [], "a split was undone"
        for incident, root, inferred in self.incidents():
            assets = {asset for (asset, _), (home, _) in members.items() if home == incident}
            assert assets and (inferred or root in assets), f"incident {incident} has lost its root"
        counted = self.conn.execute("SELECT coalesce(sum(alert_count), 0) FROM epicenter.incidents WHERE id >= %s",
                                    [self.first_incident]).fetchone()[0]
        assert counted == self.fired

    def tell(self):
        steps = [self.fire] * 9 + [self.clear, self.merge, self.split] * 2 + [
            self.sweep, self.add_edge, self.add_edge, self.remove_edge, self.withdraw]
        for _ in range(30):
            self.random.choice(steps if self.random.random() < 0.97 else [self.resolve])()
            self.check()
        for check in list(self.firing):
            self.report(check, False)
        self.run("SELECT epicenter.sweep(now() + %s * interval '1 hour')", self.hour + 2)
        assert self.incidents() == []


@pytest.mark.parametrize("seed", range(STORIES))
def test_merges_and_splits_last_and_nothing_is_lost(conn, seed):
    story = Story(conn, seed)
    try:
        story.tell()
    except Exception:
        print("\n".join(" ".join(entry.split()) for entry in story.log))
        raise
