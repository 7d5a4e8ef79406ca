"""Simulated nights: faults whose truth is known, the alerts that they cause, and how a grouping of them scores.

Nothing here knows how the extension groups. docs/accuracy.md describes the simulation.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from accuracy_graphs import Warehouse

FAULT_TYPES = ("stale table", "dead connector", "failed job", "schema change", "spreading nulls", "unrelated fault",
               "stale leaf")
UNRELATED_KINDS = ("format", "value_range", "value_list", "uniqueness", "nulls", "duplicates", "distribution",
                   "referential_integrity")
COLUMNS = ("id", "user_id", "account_id", "email", "amount", "status", "country", "created_at")
MISS_RATE = 0.2
MESSAGES = {"freshness": "No new rows since yesterday", "volume": "Row count is far below the usual",
            "technical_error": "The job failed", "schema_change": "A column was dropped"}


class Check(NamedTuple):
    asset: str
    kind: str
    column: str = ""


class Alert(NamedTuple):
    check: Check
    firing: bool
    minute: float  # since the night began
    message: str = ""


@dataclass(eq=False)
class Fault:
    type: str
    origin: str
    onset: float
    # The checks that should fail, each with its hops from the origin. Some do not exist, and some miss.
    effects: dict[Check, int]


class Incident(NamedTuple):
    root_asset: str
    inferred: bool
    roots: Sequence[Check]  # earliest first
    members: Sequence[Check]


@dataclass
class Night:
    faults: list[Fault]
    failures: list[Alert]
    passes: list[Alert]
    culprit: dict[Check, Fault]

    def fault_of(self, incident: Incident) -> Fault:
        """The fault that an incident is rooted in. Each incident counts for only one."""
        if not incident.inferred:
            return self.culprit[incident.roots[0]]
        votes = Counter(self.culprit[member] for member in incident.members)
        return max(self.faults, key=lambda fault: (votes[fault] > 0 and fault.origin == incident.root_asset,
                                                   votes[fault]))


class Simulator:
    """Nights in one warehouse. `coverage` is the share of tables that have checks; connectors never do."""

    def __init__(self, warehouse: Warehouse, coverage: float, seed: int, misses_pass: bool = False) -> None:
        self.warehouse = warehouse
        self.misses_pass = misses_pass
        self.rng = rng = random.Random(f"{warehouse.name} {coverage} {seed}")
        # A monitored table has one check that shows late data, and one of every other kind.
        self.lateness_kind = {table: "freshness" if rng.random() < 0.75 else "volume"
                              for table in warehouse.tables if rng.random() < coverage}
        self.missing: dict[Check, bool] = {}

    def fires(self, check: Check) -> bool:
        return check.asset in self.lateness_kind and not self.missing.setdefault(check, self.rng.random() < MISS_RATE)

    def staleness(self, hops: dict[str, int], offset: int = 0) -> dict[Check, int]:
        return {Check(asset, self.lateness_kind.get(asset, "freshness")): offset + n for asset, n in hops.items()}

    def pick(self, assets: Sequence[str], *, inputs: bool | None = None, readers: bool | None = None) -> str | None:
        for asset in (self.rng.choice(assets) for _ in range(200 if assets else 0)):
            if (inputs in (None, bool(self.warehouse.parents[asset]))
                    and readers in (None, bool(self.warehouse.children[asset]))):
                return asset
        return None

    def origin(self, fault_type: str, others: list[Fault]) -> str | None:
        tables = self.warehouse.tables
        if fault_type == "dead connector":
            return self.pick(self.warehouse.connectors)
        if fault_type == "unrelated fault":
            return self.pick(sorted({asset for fault in others
                                     for asset, hops in self.warehouse.below(fault.origin).items() if hops}))
        if fault_type == "failed job":
            return self.pick(tables, inputs=True)
        return self.pick(tables, readers=fault_type != "stale leaf")

    def effects(self, fault_type: str, origin: str) -> dict[Check, int]:
        rng, warehouse = self.rng, self.warehouse
        if fault_type == "unrelated fault":
            kind = rng.choice(UNRELATED_KINDS)
            return {Check(origin, kind, "" if kind == "duplicates" else rng.choice(COLUMNS)): 0}
        if fault_type == "spreading nulls":
            column, hops, queue = rng.choice(COLUMNS), {origin: 0}, [origin]
            for asset in queue:
                for child in warehouse.children[asset]:
                    if child not in hops and rng.random() < 0.6:
                        hops[child] = hops[asset] + 1
                        queue.append(child)
            return {Check(asset, "nulls", column): n for asset, n in hops.items()}
        if fault_type == "schema change":
            readers = warehouse.children[origin]
            broken = [reader for reader in readers if rng.random() < 0.6] or [rng.choice(readers)]
            return {Check(origin, "schema_change"): 0, **{Check(job, "technical_error"): 1 for job in broken},
                    **self.staleness(warehouse.below(*broken), 1)}
        stale = self.staleness(warehouse.below(origin))
        return {Check(origin, "technical_error"): 0, **stale} if fault_type == "failed job" else stale

    def draw_faults(self) -> list[Fault]:
        """A fault that sets off no alert is beyond any grouping, so it is drawn again."""
        faults: list[Fault] = []
        wanted = self.rng.randint(2, 8)
        for _ in range(100):
            fault_type = self.rng.choice(FAULT_TYPES)
            for _ in range(50):
                origin = self.origin(fault_type, faults)
                if origin is None:
                    break
                effects = self.effects(fault_type, origin)
                if all(origin != fault.origin for fault in faults) and any(map(self.fires, effects)):
                    faults.append(Fault(fault_type, origin, self.rng.uniform(0, 120), effects))
                    break
            if len(faults) == wanted:
                break
        return faults

    def night(self) -> Night:
        self.missing.clear()
        rng, faults = self.rng, self.draw_faults()
        culprit: dict[Check, Fault] = {}
        reached: dict[Check, float] = {}
        for fault in faults:
            minutes_a_hop = rng.uniform(2, 15)
            for check, hops in fault.effects.items():
                reached[check] = min(reached.get(check, 1e9), fault.onset + hops * minutes_a_hop)
                if check not in culprit or hops < culprit[check].effects[check]:
                    culprit[check] = fault
        # Checks run hourly, each at its own minute.
        failures = [Alert(check, True, minute + rng.uniform(0, 60), MESSAGES.get(check.kind, "The check failed"))
                    for check, minute in reached.items() if self.fires(check)]
        end = max((alert.minute for alert in failures), default=0.0)
        passes = []
        for asset, kind in self.lateness_kind.items():
            check = Check(asset, kind)
            passing = check not in reached or (self.misses_pass and not self.fires(check))
            passes.append(Alert(check, False, (end if passing else reached[check]) - rng.uniform(0, 60)))
        return Night(faults, failures, passes, culprit)


@dataclass
class Score:
    """Counts by type of fault."""

    faults: Counter[str] = field(default_factory=Counter)
    needless: Counter[str] = field(default_factory=Counter)
    hidden: Counter[str] = field(default_factory=Counter)
    named: Counter[str] = field(default_factory=Counter)

    def add(self, night: Night, incidents: Iterable[Incident]) -> None:
        rooted: dict[Fault, list[str]] = {fault: [] for fault in night.faults}
        for incident in incidents:
            rooted[night.fault_of(incident)].append(incident.root_asset)
        for fault, roots in rooted.items():
            self.faults[fault.type] += 1
            self.needless[fault.type] += max(0, len(roots) - 1)
            self.hidden[fault.type] += not roots
            self.named[fault.type] += fault.origin in roots

    def __add__(self, other: Score) -> Score:
        return Score(self.faults + other.faults, self.needless + other.needless, self.hidden + other.hidden,
                     self.named + other.named)

    def rate(self, counts: Counter[str]) -> float:
        return counts.total() / max(1, self.faults.total())
