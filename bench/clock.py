"""How soon the workers settle and page, and what they cost when there is nothing to do."""

from __future__ import annotations

import statistics
import time
from pathlib import Path

from e2e.receivers import Webhook
from harness import Cluster, Database, bench, wait_until

ALERT = "INSERT INTO epicenter.alerts (asset, severity) VALUES (%s, 'critical')"
WORKERS = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'pg_epicenter worker'"
# Two of the workers' unprompted looks.
IDLE_SECONDS = 120


def delays(database: Database, hook: Webhook, asset: str) -> tuple[float, float]:
    """Seconds from an alert's commit until it is settled, and until its page arrives."""
    pages = len(hook.requests)
    with database.connect() as conn:
        conn.execute(ALERT, [asset])
        start = time.monotonic()
        settled = "SELECT FROM epicenter_internal.incident WHERE root_asset = %s"
        wait_until(lambda: conn.execute(settled, [asset]).rowcount > 0, interval=0.005)
        settling = time.monotonic() - start
    return settling, wait_until(lambda: hook.requests[pages:])[0].at - start


def server_cpu_seconds(cluster: Cluster) -> float:
    """The processor time of the launcher, and of every server process that has ended, as workers do."""
    launcher = cluster.admin.value("SELECT pid FROM pg_stat_activity WHERE backend_type = 'pg_epicenter launcher'")
    fields = Path(f"/proc/{cluster.pid}/stat").read_text().rpartition(")")[2].split()
    ticks_a_second = 100
    return bench.cpu_seconds(launcher) + (int(fields[13]) + int(fields[14])) / ticks_a_second


def main() -> None:
    with bench.server({"autovacuum": "off"}, preload=True) as cluster, Webhook() as hook:
        database = cluster.create_database()
        with database.connect() as conn:
            hook.add_to(conn, "hook")
            conn.execute("SELECT epicenter.set_route('*', 'hook'), epicenter.configure('group_wait', '0')")

        def after_idle(asset: str) -> tuple[float, float]:
            wait_until(lambda: not database.rows(WORKERS), interval=1)
            return delays(database, hook, asset)

        cases = {
            "no worker is running": [after_idle(f"cold{run}") for run in range(3)],
            "another alert has just been paged": [delays(database, hook, f"busy{run}") for run in range(10)],
        }
        print(bench.machine(cluster))
        bench.print_table(
            "From commit, median ms",
            ["When", "to settled", "to the page"],
            [[name, *(f"{1000 * statistics.median(column):.0f}" for column in zip(*runs))]
             for name, runs in cases.items()],
        )

        wait_until(lambda: not database.rows(WORKERS), interval=1)
        before = server_cpu_seconds(cluster)
        time.sleep(IDLE_SECONDS)
        used = server_cpu_seconds(cluster) - before
        print(f"\nIdle, with one database: {1000 * used * 60 / IDLE_SECONDS:.0f} ms of processor time a minute.")


if __name__ == "__main__":
    main()
