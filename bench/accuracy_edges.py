"""Removes real edges from lineage, replays nights, and counts what `suggested_edges` finds and what it invents."""

from __future__ import annotations

import argparse
import random
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from pathlib import Path

from accuracy import insert, prepare, warehouses
from accuracy_graphs import Edge, Warehouse
from accuracy_nights import Alert, Night, Simulator
from harness import Cluster, bench

REMOVED, LEAST_CROSSINGS = 30, 5
COUNTS = ("removed", "showed", "bridged", "exact", "indirect", "reversed", "shared cause", "invented")


def judge(truth: Warehouse, edge: Edge) -> str:
    """How a suggestion stands to the whole lineage."""
    upstream, downstream = edge
    if downstream in truth.children[upstream]:
        return "exact"
    if downstream in truth.below(upstream):
        return "indirect"
    if upstream in truth.below(downstream):
        return "reversed"
    above = Warehouse("", ((b, a) for a, b in truth.edges))
    return "shared cause" if above.below(upstream).keys() & above.below(downstream).keys() else "invented"


def removable(truth: Warehouse, nights: Sequence[Night]) -> list[Edge]:
    """The edges that faults kept crossing, and that are the only way between their ends. No other would be missed."""
    crossings: Counter[Edge] = Counter()
    for night in nights:
        hit = {check.asset for check in night.culprit}
        crossings.update((asset, child) for asset in hit for child in truth.children[asset] if child in hit)
    return sorted((a, b) for (a, b), times in crossings.items()
                  if times >= LEAST_CROSSINGS and b not in truth.below(*(c for c in truth.children[a] if c != b)))


def trial(cluster: Cluster, truth: Warehouse, coverage: float, count: int, seed: int) -> Counter[str]:
    """Counts each outcome, and the edges removed.

    One has `showed` if both its ends fired on three nights, and is `bridged` if a suggestion spans it.
    """
    simulator = Simulator(truth, coverage, seed)
    nights = [simulator.night() for _ in range(count)]
    choices = removable(truth, nights)
    removed = random.Random(seed).sample(choices, min(REMOVED, len(choices)))
    db = prepare(cluster, Warehouse(truth.name, set(truth.edges) - set(removed)), {})
    with db.connect() as conn:
        # A self-loop keeps an asset that has lost its only edge.
        conn.execute("INSERT INTO epicenter.lineage SELECT a, a FROM unnest(%s::text[]) a",
                     [[asset for edge in removed for asset in edge]])
        for days_ago, night in zip(range(count, 0, -1), nights):
            start = datetime.now(timezone.utc) - timedelta(days=days_ago)
            insert(conn, night.failures, start)
            conn.execute("SELECT epicenter.sweep()")
            insert(conn, [Alert(alert.check, False, 720) for alert in night.failures], start)
            conn.execute("SELECT epicenter.sweep(%s)", [start + timedelta(hours=13)])
        suggested = [(row[0], row[1]) for row in conn.execute("SELECT * FROM epicenter.suggested_edges")]
    db.drop()
    fired = [{alert.check.asset for alert in night.failures} for night in nights]
    showed = sum(sum(assets.issuperset(edge) for assets in fired) >= 3 for edge in removed)
    bridged = sum(any(a in truth.below(upstream) and downstream in truth.below(b) for upstream, downstream in suggested)
                  for a, b in removed)
    return Counter([judge(truth, edge) for edge in suggested]) + Counter(removed=len(removed), showed=showed,
                                                                         bridged=bridged)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graph", type=Path, action="append", default=[], help="a CSV file of upstream,downstream")
    parser.add_argument("--nights", type=int, default=180)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rows = []
    with Cluster({"jit": "off"}) as cluster:
        for warehouse in warehouses(options.graph):
            for coverage in (0.3, 0.7):
                counts = trial(cluster, warehouse, coverage, options.nights, options.seed)
                rows.append([warehouse.name, f"{coverage:.0%}", *(counts[name] for name in COUNTS)])
    bench.print_table(f"Suggested edges after {options.nights} nights",
                      ["Graph", "Monitored", *(name.capitalize() for name in COUNTS)], rows)


if __name__ == "__main__":
    main()
