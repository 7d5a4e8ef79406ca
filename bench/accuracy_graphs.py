"""The warehouses that the accuracy benchmark breaks: generated ones, and any `upstream,downstream` file."""

from __future__ import annotations

import csv
import gzip
import random
from collections.abc import Iterable
from pathlib import Path

Edge = tuple[str, str]


class Warehouse:
    def __init__(self, name: str, edges: Iterable[Edge]) -> None:
        self.name = name
        # Names that differ only by case are one asset to the extension, so they are here too.
        self.edges = sorted({(a.lower(), b.lower()) for a, b in edges if a.lower() != b.lower()})
        self.assets = sorted({asset for edge in self.edges for asset in edge})
        self.children: dict[str, list[str]] = {asset: [] for asset in self.assets}
        self.parents: dict[str, list[str]] = {asset: [] for asset in self.assets}
        for upstream, downstream in self.edges:
            self.children[upstream].append(downstream)
            self.parents[downstream].append(upstream)
        self.connectors = [asset for asset in self.assets if asset.startswith("connector.")]
        self.tables = [asset for asset in self.assets if not asset.startswith("connector.")]

    def below(self, *starts: str) -> dict[str, int]:
        """The starts and everything downstream of them, with hops."""
        hops = dict.fromkeys(starts, 0)
        queue = list(starts)
        for asset in queue:
            for child in self.children[asset]:
                if child not in hops:
                    hops[child] = hops[asset] + 1
                    queue.append(child)
        return hops


def read(path: Path) -> Warehouse:
    """A CSV file, plain or gzipped, with a header and the two names first."""
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    rows = [row for row in csv.reader(content.decode("utf-8-sig").splitlines()) if row][1:]
    return Warehouse(path.name.split(".")[0], [(row[0], row[1]) for row in rows])


def generate(name: str, connectors: int, seed: int) -> Warehouse:
    """A dbt-style warehouse: connectors, sources, staging, intermediate models, shared dimensions, marts, reports."""
    rng = random.Random(seed)
    edges: list[Edge] = []

    def build(asset: str, inputs: Iterable[str]) -> str:
        edges.extend((source, asset) for source in inputs)
        return asset

    def some(assets: list[str], most: int) -> list[str]:
        return rng.sample(assets, rng.randint(1, min(most, len(assets))))

    domains: list[list[str]] = []
    for domain in range(connectors):
        sources = [build(f"raw.d{domain}_t{n}", [f"connector.d{domain}"])
                   for n in range(min(60, int(2 * rng.paretovariate(0.9))))]
        models = [build(source.replace("raw.", "staging."), [source]) for source in sources if rng.random() < 0.9]
        for n in range(len(models) // 2):
            models.append(build(f"intermediate.d{domain}_m{n}", some(models, 3)))
        if models:
            domains.append(models)

    dimensions = [build(f"core.dim_{n}", some(rng.choice(domains), 3)) for n in range(max(2, connectors // 6))]
    for domain, models in enumerate(domains):
        marts: list[str] = []
        for n in range(1 + len(models) // 3):
            inputs = some(models + marts, 3)
            for chance, others in ((0.5, ["core.dim_date"]), (0.3, dimensions), (0.2, rng.choice(domains))):
                if rng.random() < chance:
                    inputs.append(rng.choice(others))
            marts.append(build(f"marts.d{domain}_f{n}", inputs))
        for n in range(len(marts)):
            build(f"reports.d{domain}_r{n}", some(marts, 2))
    return Warehouse(name, edges)
