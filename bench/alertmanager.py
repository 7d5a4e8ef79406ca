"""A storm on a real graph, from the first alert sent until its root cause can be read, beside Alertmanager.

Alertmanager has no graph, so each asset gets an inhibit rule that names its whole blast radius, and the root is the
one alert left uninhibited. It keeps alerts in memory only, while ours are flushed to disk.
"""

from __future__ import annotations

import contextlib
import json
import random
import re
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from http.client import HTTPConnection
from pathlib import Path

import warehouse
from harness import Database, bench, free_port, wait_until
from warehouse import Graph

RUNS = 5


def inhibit_rules(graph: Graph, transitive: bool) -> list[dict[str, list[str]]]:
    """With direct children only, a healthy asset in between would break the chain, but these storms have none."""
    def matcher(assets: Sequence[str]) -> list[str]:
        return ["asset=~" + json.dumps("|".join(re.escape(asset) for asset in assets))]

    return [{"source_matchers": ["asset=" + json.dumps(asset)],
             "target_matchers": matcher(graph.below(asset)[1:] if transitive else children)}
            for asset, children in list(graph.children.items())]


@contextlib.contextmanager
def alertmanager(program: str, rules: object) -> Iterator[HTTPConnection]:
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder) / "config.yml"
        config.write_text(json.dumps({"route": {"receiver": "nobody"}, "receivers": [{"name": "nobody"}],
                                      "inhibit_rules": rules}))
        process = subprocess.Popen([program, f"--config.file={config}", f"--storage.path={folder}",
                                    f"--web.listen-address=127.0.0.1:{port}", "--cluster.listen-address="],
                                   stderr=subprocess.DEVNULL)
        http = HTTPConnection("127.0.0.1", port)

        def ready() -> bool:
            try:
                http.request("GET", "/-/ready")
                return http.getresponse().read().startswith(b"OK")
            except OSError:
                http.close()
                return False

        try:
            wait_until(ready, timeout=120)
            yield http
        finally:
            process.kill()
            process.wait()


def theirs(http: HTTPConnection, root: str, storm: Sequence[str]) -> None:
    alerts = [{"labels": {"alertname": "stale", "asset": asset}} for asset in storm]
    http.request("POST", "/api/v2/alerts", json.dumps(alerts), {"Content-Type": "application/json"})
    http.getresponse().read()
    for _ in range(100):
        http.request("GET", "/api/v2/alerts?inhibited=false")
        if [alert["labels"]["asset"] for alert in json.loads(http.getresponse().read())] == [root]:
            return
    raise AssertionError("Alertmanager did not come to the root")


def ours(db: Database, root: str, storm: Sequence[str]) -> float:
    """On a new connection, so loading the graph counts."""
    with db.connect() as conn:
        def work() -> None:
            warehouse.copy_rows(conn, "epicenter.alerts (asset, kind)", ((asset, "freshness") for asset in storm))
            assert conn.execute("SELECT root_asset FROM epicenter.open_incidents").fetchall() == [(root,)]

        seconds = bench.seconds(work)
        conn.execute("SELECT epicenter.resolve(id) FROM epicenter.open_incidents")
    return seconds


def main() -> None:
    program = shutil.which("prometheus-alertmanager") or shutil.which("alertmanager")
    assert program, "Alertmanager is not installed"
    rows = []
    with bench.server(preload=True) as cluster:
        for graph in list(warehouse.real_graphs()) or [warehouse.layered(3_000, 300)]:
            db = cluster.create_database()
            with db.connect() as conn:
                warehouse.load(conn, graph)
            assets = graph.storm(10_000)
            root, storm = assets[0], random.Random(1).sample(assets, len(assets))
            our_time = statistics.median(ours(db, root, storm) for _ in range(RUNS))
            row = [graph.title, f"{len(storm):,}", f"{1000 * our_time:.0f} ms"]
            for transitive in (True, False):
                rules, times = inhibit_rules(graph, transitive), []
                for _ in range(3):
                    with alertmanager(program, rules) as http:
                        times.append(bench.seconds(lambda: theirs(http, root, storm)))
                ratio = statistics.median(times) / our_time
                row.append(f"{ratio:.0f}x" + ("" if ratio >= 10 else " MISSED"))
            rows.append(row)
        print(bench.machine(cluster))
    bench.print_table("From the first alert to the root cause", [
        "Graph", "Alerts", "Ours", "Over rules for blast radii (10x)", "Over rules for edges (10x)"], rows)


if __name__ == "__main__":
    main()
