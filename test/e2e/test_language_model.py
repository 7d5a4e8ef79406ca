"""The language model's protocol and limits, against a stand-in. They say nothing of a real model's judgement."""

import json
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from chat_server import DESCRIPTION, ChatServer, Reply, completion, judging, verdicts
from command import login
from harness import wait_until

KEY = "key-of-this-test"
INCIDENT = """
    INSERT INTO epicenter.lineage (upstream, downstream)
    VALUES ('raw', 'staging'), ('staging', 'revenue'), ('staging', 'users'), ('users', 'churn'), ('staging', 'late');
    SELECT epicenter.set_owner('%', 'ingest'), epicenter.set_owner('users', 'growth');
    INSERT INTO epicenter.alerts (asset, kind, severity, message, details)
    VALUES ('raw', 'freshness', 'critical', 'connector is down', '{"password": "in-details"}'),
           ('revenue', 'freshness', 'critical', 'stale for 9h', '{"row": "in-details"}'),
           ('users', 'volume', 'critical', 'someone deleted rows', NULL),
           ('churn', 'volume', 'critical', 'too few rows', NULL);"""
ROUTE = "SELECT epicenter.add_destination('pager', 'notify'), epicenter.set_route('*', page_to => 'pager');"
TOGETHER = {1: ["churn", "raw", "revenue", "users"]}


@pytest.fixture
def model():
    server = ChatServer()
    yield server
    server.close()


def set_model(db, model):
    db.rows("SELECT epicenter.set_language_model(%s, 'stand-in', %s)", [model.url, KEY])


def configure(db, **settings):
    for name, value in settings.items():
        db.rows("SELECT epicenter.configure(%s, %s::text)", [name, value])


def tick(db):
    db.rows("CALL epicenter.tick()")


def groups(db):
    return dict(db.rows("SELECT incident_id, array_agg(asset ORDER BY asset) "
                        "FROM epicenter.incident_members GROUP BY 1"))


def health(db):
    return db.rows("SELECT ok, detail FROM epicenter.health WHERE item = 'language model'")[0]


def description(db):
    return db.rows("SELECT description_source, description FROM epicenter.incidents WHERE id = 1")[0]


def pass_time(db, interval):
    db.psql(f"""UPDATE epicenter_internal.model_work SET noticed_at = noticed_at - interval '{interval}';
                UPDATE epicenter_internal.model_call SET started_at = started_at - interval '{interval}',
                                                         pause_until = pause_until - interval '{interval}'""")


@pytest.fixture
def ready(db, model):
    db.psql(INCIDENT)
    set_model(db, model)
    return db


def test_what_is_sent_is_what_the_preview_shows(db, model):
    db.psql(INCIDENT)
    tick(db)
    assert description(db)[0] == "template"
    assert len(db.rows("SELECT * FROM epicenter.preview_model_calls(1)")) == 2
    db.rows("SELECT epicenter.set_language_model(%s, 'stand-in', %s, '{\"temperature\": 0}')", [model.url, KEY])
    db.rows("SELECT epicenter.raise_alert('late', 'freshness')")
    preview = db.rows("SELECT body FROM epicenter.preview_model_calls(1)")
    assert model.requests == []

    tick(db)
    assert [(request.text,) for request in model.requests] == preview
    judge, describe = model.requests
    assert (judge.path, judge.authorization) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (judge.body["model"], judge.body["temperature"]) == ("stand-in", 0)
    assert judge.facts["root"]["message"] == "connector is down"
    assert judge.members == ["churn", "users", "late", "revenue"]  # another kind, then far, then late
    assert judge.facts["members"][1]["path"] == ["raw", "staging", "users"]
    assert "freshness" in judge.facts["members"][1]["rule"]
    assert describe.facts["affected_owners"] == ["ingest", "growth"]
    assert "in-details" not in judge.text + describe.text

    assert description(db) == ("model", DESCRIPTION)
    assert health(db)[0]
    tick(db)
    assert len(model.requests) == 2


def test_a_confident_unrelated_is_split_and_paged_until_a_person_overrules(ready, model):
    db = ready
    db.psql(ROUTE)
    configure(db, group_wait="0", describe_incidents="off")
    model.answer = lambda request: completion(
        verdicts(request, ["users", "churn"] if request.facts["root"]["asset"] == "raw" else []))
    tick(db)
    tick(db)
    assert groups(db) == {1: ["raw", "revenue"], 2: ["churn", "users"]}
    assert db.rows("SELECT incident_id FROM epicenter.notifications WHERE purpose = 'page' ORDER BY 1") == [(1,), (2,)]
    activity = db.rows("SELECT action, detail FROM epicenter.incident_activity WHERE incident_id = 1 "
                       "AND actor = 'language model' AND detail LIKE '%its message says so%'")
    assert [action for action, _ in activity] == ["reviewed", "split"]
    assert "revenue (freshness): related" in activity[0][1]
    for asset in ("users", "revenue"):
        assert "its message says so" in str(db.rows("SELECT * FROM epicenter.why(%s)", [asset]))

    db.psql("""INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('raw', 'users');
               SELECT epicenter.raise_alert('users', 'volume'), epicenter.sweep()""")
    assert len(groups(db)) == 2

    db.psql("SELECT epicenter.merge_incidents(2, 1)")
    asked = len(model.requests)
    tick(db)
    assert (groups(db), len(model.requests)) == (TOGETHER, asked)
    assert description(db)[0] == "template"


def test_a_hesitant_unrelated_splits_nothing_and_a_new_root_asks_again(ready, model):
    configure(ready, describe_incidents="off")
    model.answer = judging(["users"], confidence=60)
    tick(ready)
    assert groups(ready) == TOGETHER
    ready.psql("""INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('connector', 'raw');
                  SELECT epicenter.raise_alert('connector', 'technical_error')""")
    tick(ready)
    assert sorted(model.requests[1].members) == TOGETHER[1]


def test_a_member_split_from_a_suspected_cause_stays_apart(db, model):
    set_model(db, model)
    model.answer = judging(["table_1"])
    db.psql("""INSERT INTO epicenter.lineage (upstream, downstream)
               SELECT 'connector', 'table_' || n FROM generate_series(1, 5) n;
               INSERT INTO epicenter.alerts (asset, kind) SELECT downstream, 'freshness' FROM epicenter.lineage""")
    tick(db)
    db.rows("SELECT epicenter.sweep()")
    assert model.requests[0].facts["root"]["suspected_with_no_alert_of_its_own"]
    assert db.rows("SELECT root_asset, failing_assets FROM epicenter.open_incidents ORDER BY 1") == [
        ("connector", 4), ("table_1", 1)]


def unasked(request):
    answer = verdicts(request, ["users"])
    answer["verdicts"].append(answer["verdicts"][0] | {"member": 99})
    return completion(answer)


def test_a_bad_reply_leaves_the_rules_standing_and_shows_in_health(ready, model):
    db = ready
    configure(db, describe_incidents="off", model_timeout="1 second", model_storm_limit="off")
    splitting = judging(["users"])
    replies = [
        (lambda _: Reply(b"", 429), "429"),
        (lambda _: Reply(f"Incorrect API key {KEY}".encode() + b"\xff\x00", 401), "check the API key"),
        (lambda _: Reply(b"", 500), "500"),
        (lambda _: Reply(b"", 307, {"Location": model.url + "/elsewhere"}), "redirects are not followed"),
        (lambda _: Reply(b"<html>"), "not a chat completion"),
        (lambda request: Reply(splitting(request).body + b" " * 2_000_000), "failed"),
        (lambda request: Reply(splitting(request).body, headers={"Content-Length": 9999}), "failed"),
        (lambda request: completion(json.dumps(verdicts(request, ["users"]))[:-20], "length"), "cut off"),
        (lambda _: completion("users is unrelated"), "not one whole JSON object"),
        (lambda request: completion(verdicts(request, ["users"]) | {"resolve": True}), "outside the schema"),
        (unasked, "not asked about"),
        (None, "time"),
    ]
    for number, (answer, problem) in enumerate(replies, 1):
        model.answer = answer or splitting
        if not answer:
            model.released.clear()
        tick(db)
        ok, detail = health(db)
        assert (ok, groups(db), len(model.requests)) == (False, TOGETHER, number), problem
        assert problem in detail.lower() or problem in detail
        pass_time(db, "25 hours")
        set_model(db, model)
    assert db.value("SELECT reply FROM epicenter.model_calls WHERE id = 2").startswith("Incorrect API key [hidden]")

    model.released.set()
    tick(db)
    assert health(db)[0] and len(groups(db)) == 2


def test_it_waits_as_long_as_the_server_asks(ready, model):
    model.answer = lambda _: Reply(b"", 429, {"Retry-After": 180})
    tick(ready)
    model.answer = judging()
    pass_time(ready, "2 minutes")
    tick(ready)
    assert len(model.requests) == 1
    pass_time(ready, "2 minutes")
    tick(ready)
    assert (len(model.requests), health(ready)[0]) == (3, True)


def test_descriptions_follow_the_incident_at_a_limited_rate(ready, model):
    db = ready
    configure(db, validate_grouping="off")
    tick(db)
    model.answer = judging(description="Now with late.")
    db.rows("SELECT epicenter.raise_alert('late', 'freshness')")
    tick(db)
    assert description(db) == ("model", DESCRIPTION)
    pass_time(db, "5 minutes")
    tick(db)
    assert description(db) == ("model", "Now with late.")
    assert [request.wants_verdicts for request in model.requests] == [False, False]

    # One that cannot be rewritten would understate the incident.
    configure(db, model_daily_limit="2")
    db.rows("SELECT epicenter.raise_alert('staging', 'freshness')")
    tick(db)
    pass_time(db, "11 minutes")
    tick(db)
    assert (description(db)[0], len(model.requests)) == ("template", 2)
    assert "model_daily_limit" in health(db)[1]


def test_model_text_is_tamed_and_stays_out_of_the_broad_summary(ready, model):
    db = ready
    db.psql(ROUTE + "SELECT epicenter.add_destination('everyone', 'notify')")
    configure(db, summary_to="everyone")
    planted = "PLANTED <!channel>\n\x1b[2J\u202e'); DROP TABLE x; --"
    model.answer = judging(["users"], planted, reason=planted)
    tick(db)
    configure(db, group_wait="0")
    tick(db)
    assert description(db) == ("model", "PLANTED <!channel>  [2J '); DROP TABLE x; --")
    broad = db.rows("SELECT payload::text FROM epicenter.notifications WHERE destination = 'everyone'")
    assert broad and "PLANTED" not in str(broad)

    db.rows("SELECT epicenter.remove_language_model()")
    tick(db)
    assert description(db)[0] == "template"


@pytest.mark.parametrize("upstream", ["'raw'", "'source_' || n % 2000"], ids=["one incident", "many incidents"])
def test_a_storm_of_ten_thousand_alerts_takes_at_most_ten_calls(db, model, upstream):
    set_model(db, model)
    db.psql(f"""
        INSERT INTO epicenter.lineage (upstream, downstream)
        SELECT {upstream}, 'table_' || n FROM generate_series(1, 10000) n;
        INSERT INTO epicenter.alerts (asset, kind, message)
        SELECT name, CASE name WHEN 'table_9876' THEN 'volume' ELSE 'freshness' END, repeat('stale data ', 100)
        FROM epicenter.assets""")
    for minutes in (1, 1, 3, 4, 2, 20, 0):
        tick(db)
        pass_time(db, f"{minutes} minutes")
    assert 8 <= len(model.requests) <= 10
    assert max(len(request.text) for request in model.requests) < 3 * 4000
    asked = [asset for request in model.requests if request.wants_verdicts for asset in request.members]
    assert len(asked) == len(set(asked))
    assert upstream != "'raw'" or asked[0] == "table_9876"


def test_pages_and_other_ticks_do_not_wait_for_the_model(ready, model):
    db = ready
    db.psql(ROUTE)
    configure(db, group_wait="0")
    model.answer = judging(["users"])
    model.released.clear()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(tick, db)
        wait_until(lambda: model.requests)
        db.rows("SELECT epicenter.raise_alert('elsewhere', severity => 'critical')")
        tick(db)
        assert db.rows("SELECT status FROM epicenter.notifications WHERE purpose = 'page'") == [("sent",)] * 2
        assert len(model.requests) == 1

        db.rows("SELECT epicenter.remove_language_model()")
        model.released.set()
        waiting.result()
    assert groups(db)[1] == TOGETHER[1]


def test_a_tick_pages_while_it_waits_for_the_model(ready, model):
    ready.psql(ROUTE)
    configure(ready, group_wait="1 hour", model_timeout="5 minutes")
    model.released.clear()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(tick, ready)
        wait_until(lambda: model.requests)
        configure(ready, group_wait="0")
        wait_until(lambda: ready.value("SELECT count(sent_at) FROM epicenter.notifications"))
        assert ready.value("SELECT finished_at FROM epicenter.model_calls") is None
        model.released.set()
        waiting.result()
    assert description(ready)[0] == "model"


def test_workers_call_the_model_and_page_while_it_thinks(new_cluster, model):
    db = new_cluster(preload=True).create_database()
    db.psql(ROUTE)
    configure(db, group_wait="1 second")
    set_model(db, model)
    model.answer = judging(["revenue"])
    model.released.clear()
    db.psql(INCIDENT)

    def paged():
        return db.value("SELECT count(*) FROM epicenter.notifications WHERE purpose = 'page' AND status = 'sent'")

    wait_until(lambda: model.requests and paged() == 1)
    assert db.value("SELECT finished_at FROM epicenter.model_calls") is None
    model.released.set()
    wait_until(lambda: paged() == 2 and description(db)[0] == "model")


def test_only_an_admin_sets_it_and_nobody_reads_the_key(ready, model):
    with ready.connect(user=login(ready, "responder")) as responder:
        for statement in ("SELECT epicenter.remove_language_model()", "SELECT epicenter.preview_model_calls(1)",
                          f"SELECT epicenter.set_language_model('{model.url}', 'm')", "TABLE epicenter.model_calls"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                responder.execute(statement)
        assert responder.execute("SELECT ok FROM epicenter.health WHERE item = 'language model'").fetchone()[0]
    with ready.connect(user=login(ready, "admin")) as admin:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            admin.execute("TABLE epicenter_internal.language_model")
        assert admin.execute("TABLE epicenter.language_model").fetchall() == [
            (model.url.removesuffix("/v1"), "stand-in", True, {})]
        admin.execute("SELECT epicenter.set_language_model(%s, 'other')", [model.url])
    tick(ready)
    assert {request.authorization for request in model.requests} == {None}


def test_a_restored_copy_sends_nothing_until_told_to(ready, model):
    copy = ready.cluster.create_database(extension=False)
    copy.psql(ready.run("pg_dump"))
    tick(copy)
    assert model.requests == [] and "resume_delivery" in health(copy)[1]
    copy.rows("SELECT epicenter.resume_delivery()")
    tick(copy)
    assert model.requests[0].authorization == f"Bearer {KEY}"


def test_a_database_that_is_not_utf8_takes_the_text_too(cluster, model):
    db = cluster.create_database(encoding="LATIN1")
    db.psql(INCIDENT)
    set_model(db, model)
    model.answer = judging(["users"], "It\u2019s late", reason="注文")
    tick(db)
    assert (description(db), len(groups(db))) == (("model", "It?s late"), 2)


def test_retention_keeps_the_calls_that_the_limits_count(ready, model):
    tick(ready)
    prune = "SELECT epicenter_internal.prune_advisor(now(), 100)"
    assert ready.value(prune) == 0
    pass_time(ready, "25 hours")
    assert ready.value(prune) == 2
    ready.psql("DELETE FROM epicenter_internal.failure; DELETE FROM epicenter_internal.incident")
    assert ready.value(prune) == 4
