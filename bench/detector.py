"""score_series beside the usual detector, a z-score above 3 over 14 days, on simulated and real series.

The detector's constants were chosen on simulation seeds below 2,000, so the default seeds are unseen. NAB's 24
series have all been used in choosing them.
"""

from __future__ import annotations

import argparse
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import psycopg
from harness import bench, data_dir
from series import Series, nab, simulated

ALARM_CONFIDENCE = 60
HELD_OUT_SEED = 2000


@dataclass
class Tally:
    faults: int = 0
    found: int = 0
    healthy: int = 0
    false_alarms: int = 0

    def add(self, series: Series, alarms: list[bool]) -> None:
        self.faults += len(series.faults)
        self.found += sum(any(alarms[point] for point in fault) for fault in series.faults)
        self.healthy += len(series.healthy)
        self.false_alarms += sum(alarms[point] for point in series.healthy)

    @property
    def share_found(self) -> float:
        return self.found / max(self.faults, 1)

    @property
    def false_in_1000(self) -> float:
        return 1000 * self.false_alarms / self.healthy

    def cells(self) -> list[str]:
        return [f"{self.share_found:.1%}", f"{self.false_in_1000:.2f}"]


def our_alarms(conn: psycopg.Connection[Any], series: Series) -> list[bool]:
    query = "SELECT confidence >= %s FROM epicenter.score_series(%s, %s::float8[], 'UTC')"
    return [row[0] for row in conn.execute(query, [ALARM_CONFIDENCE, series.times, list(map(float, series.values))])]


def z_score_alarms(series: Series) -> list[bool]:
    alarms, first = [], 0
    for point, (at, value) in enumerate(zip(series.times, series.values)):
        while series.times[first] < at - timedelta(days=14):
            first += 1
        window = series.values[first:point]
        if len(window) < 5:
            alarms.append(False)
            continue
        mean = sum(window) / len(window)
        deviation = math.dist(window, [mean] * len(window)) / math.sqrt(len(window) - 1)
        alarms.append(abs(value - mean) > 3 * deviation + 1e-12 * abs(mean))
    return alarms


def compare(conn: psycopg.Connection[Any], all_series: Iterable[Series]) -> dict[str, tuple[Tally, Tally]]:
    """Our tally and the z-score's for each name, and last for "all"."""
    tallies: dict[str, tuple[Tally, Tally]] = defaultdict(lambda: (Tally(), Tally()))
    for series in all_series:
        ours, theirs = our_alarms(conn, series), z_score_alarms(series)
        for name in (series.name, "all"):
            tallies[name][0].add(series, ours)
            tallies[name][1].add(series, theirs)
    tallies["all"] = tallies.pop("all")
    return tallies


def meets_simulated_target(ours: Tally) -> bool:
    return ours.share_found >= 0.95 and ours.false_in_1000 <= 1.5


def meets_nab_target(ours: Tally, theirs: Tally) -> bool:
    return ours.found >= 0.9 * theirs.found and ours.false_alarms <= 0.75 * theirs.false_alarms


def report_simulated(conn: psycopg.Connection[Any], seed: int, tables: int) -> None:
    tallies = compare(conn, simulated(seed, tables))
    bench.print_table(
        f"Simulated table metrics, from seed {seed}",
        ["pattern", "faults", "found", "false in 1,000", "z-score: found", "z-score: false in 1,000"],
        [[name, ours.faults, *ours.cells(), *theirs.cells()] for name, (ours, theirs) in tallies.items()],
    )
    print(f"\nTarget of 95% found with 1.5 false in 1,000: {bench.verdict(meets_simulated_target(tallies['all'][0]))}")


def report_nab(conn: psycopg.Connection[Any], real: list[Series]) -> None:
    tallies = compare(conn, real)
    bench.print_table(
        "NAB, averaged by hour",
        ["series", "windows", "found", "z-score: found", "false alarms", "z-score: false alarms"],
        [
            [name, ours.faults, ours.found, theirs.found, ours.false_alarms, theirs.false_alarms]
            for name, (ours, theirs) in tallies.items()
        ],
    )
    met = meets_nab_target(*tallies["all"])
    print(f"\nTarget of 0.9x the z-score's windows with 0.75x its false alarms: {bench.verdict(met)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=HELD_OUT_SEED, help="the first seed of the simulation")
    parser.add_argument("--tables", type=int, default=10, help="hourly tables a pattern; daily ones are five times it")
    arguments = parser.parse_args()
    with bench.server() as cluster, cluster.create_database().connect() as conn:
        report_simulated(conn, arguments.seed, arguments.tables)
        if (data := data_dir()) and (data / "nab").is_dir():
            report_nab(conn, list(nab(data / "nab")))
        else:
            print("\nNAB was skipped: EPICENTER_DATA names no folder with nab/ in it.")


if __name__ == "__main__":
    main()
