"""How fast pages reach a slow receiver, and what a dead one costs the others."""

from __future__ import annotations

import argparse
import time
import urllib.request
from typing import Any

from e2e.receivers import SILENCE, Webhook
from harness import bench, wait_until

STORM = "INSERT INTO epicenter.alerts (asset, severity) SELECT %s || n, 'critical' FROM generate_series(1, %s) n"
REQUEST_SECONDS = 0.1
TARGET = 10


def route(conn: Any, receiver: Webhook, owner: str) -> None:
    receiver.add_to(conn, owner)
    conn.execute("SELECT epicenter.set_route(%(o)s, %(o)s), epicenter.set_owner(%(o)s || '%%', %(o)s)", {"o": owner})


def time_to_receive(conn: Any, receiver: Webhook, prefix: str, incidents: int) -> float:
    """From the INSERT until the receiver has answered the last page."""
    expected = len(receiver.accepted) + incidents
    start = time.monotonic()
    conn.execute(STORM, (prefix, incidents))
    wait_until(lambda: len(receiver.accepted) >= expected, timeout=300)
    return receiver.accepted[expected - 1].at + receiver.delay - start


def one_at_a_time(receiver: Webhook, sample: int) -> float:
    """Seconds a request when real pages are posted again, one after another."""
    requests = [urllib.request.Request(receiver.url, page.raw, page.headers) for page in receiver.accepted[:sample]]
    return bench.seconds(lambda: [urllib.request.urlopen(request).close() for request in requests]) / len(requests)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--incidents", type=int, default=1000)
    incidents = parser.parse_args().incidents

    with bench.server(preload=True) as cluster, Webhook(REQUEST_SECONDS) as slow, Webhook() as dead, Webhook() as fast:
        dead.always = SILENCE
        with cluster.create_database().connect() as conn:
            conn.execute("SELECT epicenter.configure('group_wait', 'off')")
            for owner, receiver in (("slow", slow), ("dead", dead), ("fast", fast)):
                route(conn, receiver, owner)
            took = time_to_receive(conn, slow, "slow", incidents)
            assert len(slow.messages) == len(slow.requests) == incidents
            serial = one_at_a_time(slow, 30) * incidents

            alone = time_to_receive(conn, fast, "fast_alone", 1)
            conn.execute(STORM, ("dead", incidents))
            pending = "SELECT pending >= %s FROM epicenter.destinations WHERE name = 'dead'"
            wait_until(lambda: conn.execute(pending, (incidents,)).fetchall() == [(True,)])
            time.sleep(1)
            beside_dead = time_to_receive(conn, fast, "fast_beside", 1)

        print(bench.machine(cluster))
        speedup = serial / took
        bench.print_table(
            f"{incidents:,} incidents to a receiver that takes {REQUEST_SECONDS * 1000:.0f} ms a request",
            ["INSERT to last page", "One at a time (from 30 requests)", "Speed-up", f"Target {TARGET}x"],
            [[f"{took:.1f} s", f"{serial:.0f} s", f"{speedup:.1f}x", bench.verdict(speedup >= TARGET)]],
        )
        bench.print_table(
            "INSERT to page, with group_wait off",
            ["Alone", f"Beside {incidents:,} messages for a destination that never answers"],
            [[f"{alone * 1000:.0f} ms", f"{beside_dead * 1000:.0f} ms"]],
        )


if __name__ == "__main__":
    main()
