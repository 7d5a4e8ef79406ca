"""What the scripts in bench/ share: a server that flushes to disk, timing, and Markdown tables."""

from __future__ import annotations

import os
import re
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from .cluster import Cluster, Config


def server(config: Config | None = None, *, preload: bool = False) -> Cluster:
    """A cluster for a `with` block, as durable as a production server."""
    return Cluster({"fsync": "on", "shared_buffers": "512MB", "max_wal_size": "8GB", **(config or {})}, preload=preload)


def seconds(work: Callable[[], object]) -> float:
    """How long one call takes by the clock."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object], runs: int = 5, before: Callable[[], object] = lambda: None) -> float:
    """The median of several timed calls. `before` runs ahead of each, untimed."""
    times = []
    for _ in range(runs):
        before()
        times.append(seconds(work))
    return statistics.median(times)


def cpu_seconds(pid: int) -> float:
    """The processor time that a process, such as a backend, has used. Steadier than the clock on a busy machine."""
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def memory_mb(pid: int, field: str = "RssAnon") -> float:
    """A process's private memory, or another field of /proc/PID/status such as the peak, `VmHWM`."""
    found = re.search(rf"^{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE)
    assert found, f"no {field} for process {pid}"
    return int(found[1]) / 1024


def machine(cluster: Cluster) -> str:
    """One line on what the figures were measured on."""
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    processor = model[1] if model else os.uname().machine
    return f"PostgreSQL {cluster.installation.version}, {os.cpu_count()} cores of {processor}"


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints a Markdown table that also reads well in a terminal."""
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(len(cell) for cell in column) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n### {title}\n")
    for line in lines:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(line, widths)) + " |", flush=True)
