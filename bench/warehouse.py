"""The graphs that the benchmarks run on, loaded into the extension and into the plain-SQL baseline alike."""

from __future__ import annotations

import csv
import gzip
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import psycopg

from harness import bench, data_dir

Connection = psycopg.Connection[Any]
LAYER = 5_000


@dataclass
class Graph:
    title: str
    edges: list[tuple[str, str]]
    children: dict[str, list[str]] = field(init=False)

    def __post_init__(self) -> None:
        self.children = defaultdict(list)
        for upstream, downstream in self.edges:
            self.children[upstream].append(downstream)

    @cached_property
    def assets(self) -> list[str]:
        return list(dict.fromkeys(name for edge in self.edges for name in edge))

    def below(self, root: str) -> list[str]:
        """The root and its blast radius, nearest first."""
        reached, seen = [root], {root}
        for asset in reached:
            for child in self.children.get(asset, ()):
                if child not in seen:
                    seen.add(child)
                    reached.append(child)
        return reached

    def storm(self, size: int) -> list[str]:
        """A root and the assets nearest below it: `size` in all, or the most that any of the first sources has."""
        fed = {downstream for _, downstream in self.edges}
        widest: list[str] = []
        for source in [asset for asset in self.assets if asset not in fed][:300]:
            widest = max(widest, self.below(source), key=len)
            if len(widest) >= size:
                break
        return widest[:size]


def layered_name(number: int, layer: int = LAYER) -> str:
    return f"prod.layer_{number // layer}.table_{number}"


def layered(assets: int = 100_000, layer: int = LAYER) -> Graph:
    """Each asset reads from two or three nearby ones in the layer above."""
    chance = random.Random(1)
    edges = {((number // layer - 1) * layer + (number + offset) % layer, number)
             for number in range(layer, assets)
             for offset in [0, *chance.sample(range(1, 130), 1 + (chance.random() < 0.65))]}
    return Graph(f"layered, {assets:,} assets", [(layered_name(a, layer), layered_name(b, layer))
                                                 for a, b in sorted(edges, key=lambda edge: edge[::-1])])


def real_graphs() -> Iterator[Graph]:
    """Those of the corpus, if there is one. Names are folded, since the baseline knows no name rules."""
    corpus = data_dir()
    for path in sorted(corpus.glob("graphs/*.csv.gz")) if corpus else []:
        with gzip.open(path, "rt") as file:
            edges = {(a.lower(), b.lower()) for a, b in list(csv.reader(file))[1:] if a.lower() != b.lower()}
        yield Graph(path.name.split(".")[0], sorted(edges))


def unrelated_failures(assets: Sequence[str], count: int) -> list[tuple[str, str, str]]:
    """An asset, kind and column for failures that no rule joins, on the last of these assets."""
    return [(asset, "value_range", f"column_{number}") for number, asset in enumerate(assets[len(assets) - count:])]


def cpu_ms(conn: Connection, sql: str) -> float:
    """The backend's processor time for one statement, planning included."""
    before = bench.cpu_seconds(conn.info.backend_pid)
    conn.execute(sql.encode(), prepare=False)
    return (bench.cpu_seconds(conn.info.backend_pid) - before) * 1000


def copy_rows(conn: Connection, target: str, rows: Iterable[Sequence[object]]) -> None:
    with conn.cursor().copy(f"COPY {target} FROM STDIN".encode()) as copy:
        for row in rows:
            copy.write_row(row)


def load(conn: Connection, graph: Graph) -> None:
    """Fills epicenter.lineage, and the baseline's tables in schema public."""
    copy_rows(conn, "epicenter.lineage (upstream, downstream)", graph.edges)
    conn.execute((Path(__file__).parent / "baseline.sql").read_bytes())
    ids = {name: number for number, name in enumerate(graph.assets)}
    copy_rows(conn, "nodes", ((number, name) for name, number in ids.items()))
    copy_rows(conn, "edges", ((ids[upstream], ids[downstream]) for upstream, downstream in graph.edges))
    conn.execute("CREATE TABLE plain (LIKE epicenter.alerts INCLUDING ALL)")
    conn.execute("VACUUM ANALYZE")
