"""Series with known faults for bench/detector.py: simulated table metrics, and NAB's real ones."""

from __future__ import annotations

import calendar
import csv
import gzip
import json
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from pathlib import Path


@dataclass
class Series:
    name: str
    times: list[datetime] = field(default_factory=list)
    values: list[float] = field(default_factory=list)
    faults: list[range] = field(default_factory=list)  # found if any point in the range alarms
    healthy: list[int] = field(default_factory=list)  # an alarm at one of these is false


@dataclass(frozen=True)
class Pattern:
    hourly: bool = False
    weekly: bool = False
    growth: bool = False
    total: bool = False  # the metric is the running total of the loads
    shift: bool = False
    month_end: bool = False
    missed_runs: bool = False
    jitter: bool = False
    heavy_tails: bool = False
    small_counts: bool = False
    null_rate: bool = False
    constant: bool = False
    one_load_a_day: bool = False


PATTERNS = {
    "steady": Pattern(),
    "constant": Pattern(constant=True),
    "weekdays": Pattern(weekly=True),
    "growing": Pattern(weekly=True, growth=True),
    "running total": Pattern(total=True, weekly=True),
    "lasting shift": Pattern(shift=True, weekly=True),
    "month ends": Pattern(month_end=True, weekly=True),
    "missed runs, total": Pattern(missed_runs=True, total=True, weekly=True),
    "jitter": Pattern(jitter=True, weekly=True),
    "heavy tails": Pattern(heavy_tails=True),
    "small counts": Pattern(small_counts=True),
    "null rate": Pattern(null_rate=True),
    "hourly": Pattern(hourly=True),
    "hourly, weekdays": Pattern(hourly=True, weekly=True, growth=True),
    "hourly total": Pattern(hourly=True, weekly=True, total=True, missed_runs=True, jitter=True),
    "hourly shift": Pattern(hourly=True, weekly=True, shift=True),
    "hourly month ends": Pattern(hourly=True, weekly=True, month_end=True),
    "hourly small counts": Pattern(hourly=True, small_counts=True),
    "hourly null rate": Pattern(hourly=True, null_rate=True),
    "hourly, one load a day": Pattern(hourly=True, total=True, one_load_a_day=True),
}

# Points after a lasting shift that count neither way: the shift is worth an alert.
SHIFT_GRACE = 5


def poisson(rng: random.Random, mean: float) -> int:
    if mean > 200:
        return max(0, round(rng.gauss(mean, math.sqrt(mean))))
    count, waited = 0, rng.expovariate(1)
    while waited < mean:
        count, waited = count + 1, waited + rng.expovariate(1)
    return count


def usual_load(pattern: Pattern, rng: random.Random, start: datetime) -> Callable[[datetime], float]:
    """The mean load of one table at any time, before noise, shifts and faults."""
    base = rng.uniform(15, 60) if pattern.small_counts else 10 ** rng.uniform(3, 6)
    weekend = rng.uniform(0.1, 0.7)
    weekdays = [rng.uniform(0.85, 1.15) * (weekend if day >= 5 else 1) for day in range(7)]
    swing, peak = rng.uniform(0.3, 0.8), rng.randrange(24)
    growth, month_end = rng.uniform(0.002, 0.012), rng.uniform(1.5, 4)

    def load(at: datetime) -> float:
        mean = base * (weekdays[at.weekday()] if pattern.weekly else 1)
        if pattern.one_load_a_day:
            return mean if at.hour == peak else 0
        if pattern.hourly:
            mean *= 1 + swing * math.cos((at.hour - peak) * math.pi / 12)
        if pattern.growth:
            mean *= (1 + growth) ** ((at - start) / timedelta(days=1))
        if pattern.month_end and at.day == calendar.monthrange(at.year, at.month)[1]:
            mean *= month_end
        return mean

    return load


def simulate(name: str, seed: int) -> Series:
    """One table's metric. Faults strike from the start, but the first weeks are not scored."""
    pattern, rng, series = PATTERNS[name], random.Random(f"{name} {seed}"), Series(name)
    step = timedelta(hours=1 if pattern.hourly else 24)
    length, warm_up = (24 * 49, 24 * 14) if pattern.hourly else (180, 28)
    start = datetime(2025, 1, 1, tzinfo=timezone.utc) + timedelta(hours=rng.randrange(24 * 365))
    load, noise = usual_load(pattern, rng, start), rng.uniform(0.02, 0.1)
    shift_at = rng.randrange(length // 3, length * 3 // 4) if pattern.shift else length
    shift = rng.choice([0.4, 0.6, 1.5, 2.5])
    null_share = rng.choice([0, 0.0005, 0.01, 0.05])
    total = load(start) * rng.uniform(0, 500)
    for run in range(length):
        at = start + run * step
        mean = load(at) * (shift if run >= shift_at else 1)
        missed = pattern.missed_runs and rng.random() < 0.05
        in_grace = 0 <= run - shift_at < SHIFT_GRACE
        rate = 0.01 if pattern.hourly and not pattern.one_load_a_day else 0.03
        faulty = rng.random() < rate and mean > 0 and not missed and not in_grace
        # Half of a small count is within its noise, so there only an empty load is a fault.
        factor = rng.choice([0.0] if pattern.small_counts else [0.0, 0.5, 2.0]) if faulty else 1
        error = rng.gauss(0, noise)
        if pattern.heavy_tails:
            error *= 0.7 / math.sqrt(rng.gammavariate(2, 0.5))  # Student's t with 4 degrees of freedom
        value: float
        if pattern.null_rate:
            value = poisson(rng, 2000 * (null_share + (rng.uniform(0.1, 0.5) if faulty else 0))) / 2000
        elif pattern.constant:
            value = round(mean * factor)
        else:
            value = poisson(rng, mean * factor * math.exp(error))
        total += value
        if missed:
            continue
        point = len(series.values)
        series.times.append(at + step * rng.uniform(-0.1, 0.1) if pattern.jitter else at)
        series.values.append(round(total) if pattern.total else value)
        if run >= warm_up and faulty:
            series.faults.append(range(point, point + 1))
        elif run >= warm_up and not in_grace:
            series.healthy.append(point)
    return series


def simulated(first_seed: int, tables: int) -> Iterator[Series]:
    """For each pattern, so many hourly tables or five times as many daily ones: about as many points."""
    for name, pattern in PATTERNS.items():
        for seed in range(tables if pattern.hourly else 5 * tables):
            yield simulate(name, first_seed + seed)


def nab(folder: Path) -> Iterator[Series]:
    """The Numenta Anomaly Benchmark averaged by hour. As there, the first 15% of a series is not scored."""
    for name, labels in sorted(json.loads((folder / "windows.json").read_text()).items()):
        path = folder / "data" / name
        text = path.read_text() if path.exists() else gzip.decompress(Path(f"{path}.gz").read_bytes()).decode()
        hours = defaultdict(list)
        for row in csv.DictReader(text.splitlines()):
            hours[datetime.fromisoformat(row["timestamp"][:13] + ":00+00:00")].append(float(row["value"]))
        series = Series(name, sorted(hours), [sum(hours[at]) / len(hours[at]) for at in sorted(hours)])
        for window in labels:
            first, last = (datetime.fromisoformat(end + "+00:00") for end in window)
            inside = [i for i, at in enumerate(series.times) if first - timedelta(hours=1) < at <= last]
            series.faults.append(range(inside[0], inside[-1] + 1))
        scored = range(len(series.times) * 15 // 100, len(series.times))
        series.healthy = [i for i in scored if not any(i in fault for fault in series.faults)]
        yield series
