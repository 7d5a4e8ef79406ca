"""Suspected causes as people are paged for them, and short runs of the accuracy benchmarks."""

import argparse
import sys

from chat_server import ChatServer, completion, verdicts
from harness import ROOT
from receivers import Webhook

sys.path.append(str(ROOT / "bench"))

import accuracy  # noqa: E402
import accuracy_edges  # noqa: E402
from accuracy_graphs import generate  # noqa: E402
from accuracy_nights import Check, Fault, Incident, Night, Score, Simulator  # noqa: E402

pytest_plugins = ["paging"]

WAREHOUSE = generate("test", 40, 7)


def test_a_dead_connector_pages_its_owner_once(site):
    site.conn.execute("""
        INSERT INTO epicenter.lineage (upstream, downstream) SELECT 'loader', 't' || n FROM generate_series(1, 40) n;
        SELECT epicenter.set_owner('loader', 'ingest'), epicenter.set_owner('t%', 'core')""")
    ingest, core = site.receiver(Webhook, "ingest"), site.receiver(Webhook, "core")
    site.conn.execute("""INSERT INTO epicenter.alerts (asset, kind, severity)
                         SELECT 't' || n, 'freshness', 'critical' FROM generate_series(1, 38) n""")
    site.drain()
    assert site.rows("SELECT owner FROM epicenter.notifications WHERE purpose = 'page'") == [("ingest",)]
    assert len(ingest.messages) == 1 and "38 of its 40 tables" in str(ingest.messages[0])
    assert len(core.messages) <= 1


def test_scoring_counts_each_incident_for_one_fault():
    a, b, c, leaf = (Check(name, "freshness") for name in ("a", "b", "c", "leaf"))
    wide, lone = Fault("stale table", "origin", 0, {}), Fault("stale leaf", "leaf", 0, {})
    night = Night([wide, lone], [], [], {a: wide, b: wide, c: wide, leaf: lone})
    score = Score()
    score.add(night, [Incident("origin", True, [], [a, b, leaf]), Incident("c", False, [c], [c])])
    assert (+score.needless, +score.hidden, +score.named) == ({"stale table": 1}, {"stale leaf": 1}, {"stale table": 1})


def test_defaults_beat_the_classic_settings(cluster):
    nights = [Simulator(WAREHOUSE, 0.3, seed).night() for seed in range(60)]
    classic, default = (accuracy.replay(accuracy.prepare(cluster, WAREHOUSE, accuracy.SETTINGS[name]), nights, False, 2)
                        for name in ("classic", "default"))
    assert default.needless.total() <= classic.needless.total() / 10
    assert default.hidden.total() <= classic.hidden.total() / 2
    assert default.named.total() > classic.named.total()


def test_the_benchmark_takes_a_model_endpoint(cluster):
    nights = [Simulator(WAREHOUSE, 0.7, 1).night()]
    plain = accuracy.replay(accuracy.prepare(cluster, WAREHOUSE, {}), nights, False, 1)
    server, problems = ChatServer(), []
    server.answer = lambda request: completion(verdicts(request, unrelated=request.members))
    try:
        options = argparse.Namespace(model_url=server.url, model="sceptic", batches=1)
        judged = accuracy.replay_with_model(cluster, WAREHOUSE, nights, False, options, problems)
    finally:
        server.close()
    assert problems == [None] * len(server.requests) != []
    assert judged.needless.total() > plain.needless.total()


def test_removed_edges_are_suggested_again(cluster):
    counts = accuracy_edges.trial(cluster, generate("test", 20, 7), 0.7, 90, 1)
    print(dict(counts))
    assert counts["bridged"] >= counts["removed"] / 5
    assert counts["invented"] + counts["reversed"] <= 1
    assert counts["exact"] + counts["indirect"] > 2 * counts["shared cause"]
