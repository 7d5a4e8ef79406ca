"""How well incidents match the faults of simulated nights, through the real extension. See docs/accuracy.md."""

from __future__ import annotations

import argparse
import os
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta, timezone
from pathlib import Path

from accuracy_graphs import Warehouse, generate, read
from accuracy_nights import FAULT_TYPES, Alert, Check, Incident, Night, Score, Simulator
from harness import Cluster, Database, bench, data_dir
from warehouse import Connection, copy_rows

SETTINGS: dict[str, dict[str, str]] = {
    "classic": {"grouping": "lineage", "max_depth": "5", "infer_causes": "off", "promotion_window": "off",
                "recency_window": "off"},
    "no inference": {"infer_causes": "off"},
    "strict": {"grouping": "strict"},
    "default": {},
}
WITH_MODEL = "default and model"
COVERAGES = (0.3, 0.7)
NEEDLESS_TARGET, HIDDEN_TARGET = 0.1, 0.5

INCIDENTS = """
SELECT i.id, i.root_asset, i.root_inferred, m.is_root, m.asset, m.kind, coalesce(m.column_name, '')
FROM epicenter.open_incidents i JOIN epicenter.incident_members m ON m.incident_id = i.id
ORDER BY i.id, m.first_seen"""

# Coverage, whether passes are reported, and settings.
Scores = dict[tuple[float, bool, str], Score]


def prepare(cluster: Cluster, warehouse: Warehouse, settings: Mapping[str, str]) -> Database:
    db = cluster.create_database()
    with db.connect() as conn:
        copy_rows(conn, "epicenter.lineage (upstream, downstream)", warehouse.edges)
        for setting in settings.items():
            conn.execute("SELECT epicenter.configure(%s, %s::text)", setting)
    return db


def insert(conn: Connection, alerts: Sequence[Alert], start: datetime) -> None:
    copy_rows(conn, "epicenter.alerts (asset, kind, column_name, status, occurred_at, message)",
              ((alert.check.asset, alert.check.kind, alert.check.column or None,
                "firing" if alert.firing else "cleared", start + timedelta(minutes=alert.minute), alert.message or None)
               for alert in alerts))


def deliver(conn: Connection, night: Night, passes: bool, batches: int) -> None:
    """Sends the night's alerts in random order, with a sweep after each batch."""
    alerts = night.failures + (night.passes if passes else [])
    random.Random(len(alerts)).shuffle(alerts)
    start = datetime.now(timezone.utc) - timedelta(hours=12)
    for batch in range(batches):
        insert(conn, alerts[batch::batches], start)
        conn.execute("SELECT epicenter.sweep()")


def open_incidents(conn: Connection) -> Iterator[Incident]:
    found: dict[int, tuple[str, bool, list[Check], list[Check]]] = {}
    for number, root_asset, inferred, is_root, *check in conn.execute(INCIDENTS):
        _, _, roots, members = found.setdefault(number, (root_asset, inferred, [], []))
        members.append(Check(*check))
        if is_root:
            roots.append(Check(*check))
    return (Incident(*incident) for incident in found.values())


def replay(db: Database, nights: Sequence[Night], passes: bool, batches: int) -> Score:
    """Each night starts from no alerts, since the one before is rolled back."""
    score = Score()
    with db.connect() as conn:
        for number, night in enumerate(nights):
            with conn.transaction(force_rollback=True):
                deliver(conn, night, passes, batches)
                score.add(night, open_incidents(conn))
            if number % 10 == 9:
                conn.execute("VACUUM")
    return score


def replay_with_model(cluster: Cluster, warehouse: Warehouse, nights: Sequence[Night], passes: bool,
                      options: argparse.Namespace, problems: list[str | None]) -> Score:
    """The model sees only what is committed, so each night has a database of its own."""
    score = Score()
    for night in nights:
        db = prepare(cluster, warehouse, dict.fromkeys(("describe_incidents", "model_storm_limit", "model_daily_limit"),
                                                       "off"))
        with db.connect() as conn:
            conn.execute("SELECT epicenter.set_language_model(%s, %s, %s)",
                         (options.model_url, options.model, os.environ.get("EPICENTER_MODEL_KEY")))
            deliver(conn, night, passes, options.batches)
            calls: list[str | None] | None = None
            while calls != (now := [row[0] for row in conn.execute("SELECT problem FROM epicenter.model_calls")]):
                calls = now
                conn.execute("CALL epicenter.tick()")
            problems += now
            score.add(night, open_incidents(conn))
        db.drop()
    return score


def measure(cluster: Cluster, warehouse: Warehouse, options: argparse.Namespace, problems: list[str | None]) -> Scores:
    seeds = range(options.seed, options.seed + options.nights)
    databases = {name: prepare(cluster, warehouse, settings) for name, settings in SETTINGS.items()}
    scores: Scores = {}
    for coverage in COVERAGES:
        nights = [Simulator(warehouse, coverage, seed, options.misses_pass).night() for seed in seeds]
        for passes in (False, True):
            for name, db in databases.items():
                scores[coverage, passes, name] = replay(db, nights, passes, options.batches)
            if options.model_url:
                scores[coverage, passes, WITH_MODEL] = replay_with_model(cluster, warehouse, nights, passes, options,
                                                                         problems)
    for db in databases.values():
        db.drop()
    return scores


def report(title: str, scores: Scores) -> None:
    rows = []
    for (coverage, passes, name), score in scores.items():
        classic = scores[coverage, passes, "classic"]
        needless = score.needless.total() / max(1, classic.needless.total())
        hidden = score.hidden.total() / max(1, classic.hidden.total())
        met = bench.verdict(needless <= NEEDLESS_TARGET and hidden <= HIDDEN_TARGET)
        rows.append([f"{coverage:.0%}", "yes" if passes else "no", name, score.faults.total(),
                     f"{score.rate(score.needless):.3f}", f"{needless:.3f}", f"{score.rate(score.hidden):.1%}",
                     f"{hidden:.2f}", f"{score.rate(score.named):.0%}", met if name.startswith("default") else ""])
    bench.print_table(title, ["Monitored", "Passes", "Settings", "Faults", "Needless pages a fault", "Of classic",
                              "Hidden", "Of classic", "Origin named", "Targets"], rows)


def report_by_type(scores: Scores) -> None:
    totals = [sum((score for (_, _, name), score in scores.items() if name == settings), Score())
              for settings in ("classic", "default")]
    rows = []
    for fault in FAULT_TYPES:
        faults = max(1, totals[0].faults[fault])
        rows.append([fault, *(f"{score.needless[fault] / faults:.2f}" for score in totals),
                     *(f"{score.hidden[fault] / faults:.1%}" for score in totals),
                     *(f"{score.named[fault] / faults:.0%}" for score in totals)])
    header = [f"{figure}, {name}" for figure in ("Needless", "Hidden", "Named") for name in ("classic", "default")]
    bench.print_table("By type of fault", ["Fault", *header], rows)


def warehouses(files: Sequence[Path]) -> list[Warehouse]:
    """The files given; or else a generated warehouse, and those of the corpus if there is one."""
    if files:
        return [read(path) for path in files]
    corpus = data_dir()
    return [generate("generated", 60, 1), *map(read, sorted(corpus.glob("graphs/*.csv.gz")) if corpus else [])]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graph", type=Path, action="append", default=[], help="a CSV file of upstream,downstream")
    parser.add_argument("--nights", type=int, help="for each graph and coverage (default 100, or 3 with a model)")
    parser.add_argument("--seed", type=int, default=1, help="of the first night")
    parser.add_argument("--batches", type=int, default=3, help="how many statements a night arrives in")
    parser.add_argument("--misses-pass", action="store_true", help="a check that misses reports a pass, not nothing")
    parser.add_argument("--model-url", help="an OpenAI-compatible endpoint; its key is read from EPICENTER_MODEL_KEY")
    parser.add_argument("--model", help="the model's name")
    options = parser.parse_args()
    if bool(options.model_url) != bool(options.model):
        parser.error("--model-url and --model go together")
    if options.nights is None:
        options.nights = 3 if options.model_url else 100
    if min(options.nights, options.batches) < 1:
        parser.error("--nights and --batches must be at least 1")
    return options


def main() -> None:
    options = parse_options()
    pooled: Scores = defaultdict(Score)
    problems: list[str | None] = []
    with Cluster({"jit": "off"}) as cluster:
        for warehouse in warehouses(options.graph):
            scores = measure(cluster, warehouse, options, problems)
            report(f"{warehouse.name}: {len(warehouse.assets):,} assets, {options.nights} nights", scores)
            for key, score in scores.items():
                pooled[key] += score
    report("All graphs", pooled)
    report_by_type(pooled)
    if options.model_url:
        failed = [problem for problem in problems if problem]
        print(f"\nModel calls: {len(problems)}, of which {len(failed)} failed.", *sorted(set(failed)), sep="\n")


if __name__ == "__main__":
    main()
