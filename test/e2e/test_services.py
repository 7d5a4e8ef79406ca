"""What Slack, PagerDuty, a webhook and a listener get over an incident's life."""

import json

import pytest

from receivers import PagerDuty, SlackBot, SlackWebhook, Webhook, status

pytest_plugins = ["paging"]


def key(letter):
    return letter * 32


def test_one_page_one_notice_each_and_one_summary(site):
    pager = site.receiver(PagerDuty, "ingest")
    finance = site.receiver(SlackWebhook, "finance")
    bi = site.receiver(Webhook, "bi")
    everyone = site.receiver(SlackWebhook, "everyone", routed=False)
    site.call("configure", "summary_to", "everyone")

    site.alert("mart", message="row 7 has ssn 123")
    site.fire("raw", message="row 8 has ssn 456")
    assert "ssn 456" in pager.accepted[0].json["payload"]["custom_details"]["text"]
    assert [message["assets"] for message in bi.messages] == [["dash"]]
    assert "nothing for you to fix" in finance.texts[0] and "dash" not in finance.texts[0]

    site.call("acknowledge", site.value("SELECT id FROM epicenter.open_incidents"))
    site.tick()
    assert pager.states() == [("s", "acknowledge")]
    site.end("raw", "mart")
    assert pager.states() == [("s", "resolve")]
    assert bi.purposes == ["notice", "update", "resolved"]
    assert len(everyone.texts) == 3 and "ssn" not in "".join(everyone.texts + finance.texts)


def test_promotion_closes_each_alert_through_the_key_that_opened_it(site):
    pager = site.receiver(PagerDuty, "finance", routing_key=key("f"))
    pager.add_to(site.conn, "ingest", routing_key=key("i"))
    site.call("set_route", "ingest", "ingest")
    site.fire("mart")
    site.call("alter_destination", "finance", json.dumps({"routing_key": key("n")}))
    site.fire("raw")
    assert pager.states() == [("f", "resolve"), ("i", "trigger")]

    site.call("remove_route", "ingest")
    site.call("remove_destination", "ingest")
    site.end("raw", "mart")
    assert pager.states() == [("f", "resolve"), ("i", "resolve")]
    assert site.value("SELECT count(opened_with) FROM epicenter_internal.message") == 0


def test_a_merge_pages_the_new_owner_and_closes_both_old_alerts(site):
    pager = site.receiver(PagerDuty, "finance", routing_key=key("f"))
    for owner in ("bi", "core"):
        pager.add_to(site.conn, owner, routing_key=key(owner[0]))
        site.call("set_route", owner, owner)
    site.fire("mart")
    site.fire("dash")
    site.fire("stg")
    assert pager.states() == [("f", "resolve"), ("b", "resolve"), ("c", "trigger")]


def test_forty_stale_tables_make_one_page_to_the_suspected_causes_owner(site):
    pager = site.receiver(PagerDuty, "ingest")
    finance = site.receiver(Webhook, "finance")
    site.conn.execute("""
        INSERT INTO epicenter.lineage (upstream, downstream) SELECT 'connector', 't' || n FROM generate_series(1, 40) n;
        SELECT epicenter.set_owner('connector', 'ingest'), epicenter.set_owner('t%', 'finance');
        INSERT INTO epicenter.alerts (asset, kind, severity)
        SELECT 't' || n, 'freshness', 'critical' FROM generate_series(1, 40) n""")
    site.tick()
    [page] = pager.accepted
    assert "Suspected cause: connector" in page.json["payload"]["custom_details"]["text"]
    assert finance.purposes == ["notice"]


def test_escalation_opens_a_new_alert_even_when_acknowledged(site):
    pager = site.receiver(PagerDuty, "ingest")
    site.fire("raw", "warning")
    site.call("acknowledge", 1)
    site.fire("raw", "critical")
    triggers = [request.json["payload"]["severity"] for request in pager.accepted if "payload" in request.json]
    assert triggers == ["warning", "critical"]
    assert pager.states() == [("s", "acknowledge"), ("s", "trigger")]
    site.end("raw")
    assert pager.states() == [("s", "resolve")] * 2


def test_a_bot_keeps_one_message_an_incident(site):
    bot = site.receiver(SlackBot, "ingest")
    site.fire("raw")
    site.fire("stg")
    assert len(bot.requests) == 1, "edits are limited"
    site.call("configure", "edit_interval", "off")
    site.tick()
    [shown] = bot.posts.values()
    assert "2 assets failing" in shown["text"]
    site.end("raw", "stg")
    [shown] = bot.posts.values()
    assert shown["text"].startswith("[resolved]")


def test_a_bot_replies_to_page_since_an_edit_alerts_nobody(site):
    bot = site.receiver(SlackBot, "ingest")
    site.call("alter_destination", "ingest", json.dumps({"url": bot.url + "/chat.postMessage"}))
    site.fire("raw", "warning")
    site.fire("raw", "critical")
    first, second = bot.posts
    assert (bot.posts[second]["thread_ts"], bot.posts[second]["reply_broadcast"]) == (first, True)
    site.end("raw")
    assert bot.posts[first]["text"].startswith("[resolved]")


def test_a_bot_posts_again_when_its_message_was_deleted(site):
    bot = site.receiver(SlackBot, "ingest")
    site.fire("raw")
    bot.posts.clear()
    site.call("acknowledge", 1)
    site.drain()
    site.end("raw")
    assert [post["text"][:10] for post in bot.posts.values()] == ["[resolved]"]


def test_slacks_failure_under_status_200_is_a_failure(site):
    bot = site.receiver(SlackBot, "ingest", token="xoxb-wrong")
    bot.answers.append(status(200, "<html>a proxy's page</html>"))
    site.fire("raw")
    assert site.outbox() == [("pending", 1, "the reply is not Slack's")]
    site.hurry()
    assert site.outbox() == [("failed", 2, "Slack answered invalid_auth")]


def test_a_webhook_given_no_secret_is_signed_with_the_one_returned(site):
    with Webhook() as hook:
        hook.secret = site.call("add_destination", "hook", "webhook", json.dumps({"url": hook.url}))
        site.call("test_destination", "hook")
        site.tick()
        assert [message["event"] for message in hook.messages] == ["test"]


def test_a_trial_leaves_no_pager_alert_open(site):
    pager = site.receiver(PagerDuty, "ingest")
    site.call("test_destination", "ingest")
    site.tick()
    assert pager.states() == [("s", "resolve")]


def listen(site):
    heard = []
    site.conn.add_notify_handler(lambda notify: heard.append(json.loads(notify.payload)))
    site.conn.execute('LISTEN "On call"')
    site.call("add_destination", "listener", "notify", json.dumps({"channel": "On call"}))
    return heard


def test_5000_members_with_awkward_text_fit_every_service(site):
    awkward = '<!channel> @here & "}], \\ \n\x1b[2J \u202e\U0001f525é' * 30
    site.conn.execute(
        "INSERT INTO epicenter.lineage (upstream, downstream) "
        "SELECT 'raw', 'table_' || n || repeat('\U0001f525&<', CASE WHEN n < 99 THEN 200 ELSE 1 END) "
        "FROM generate_series(1, 5000) n"
    )
    site.call("set_owner", "table%", "<!here> team")
    heard = listen(site)
    kinds = (PagerDuty, SlackWebhook, SlackBot, Webhook)
    receivers = [site.receiver(kind, kind.__name__, routed=False) for kind in kinds]
    site.conn.execute(
        "INSERT INTO epicenter.alerts (asset, kind, severity, message) "
        "SELECT name, 'freshness', 'critical', CASE WHEN length(name) NOT BETWEEN 5 AND 99 THEN %s END "
        "FROM epicenter.assets",
        (awkward,),
    )
    # Every destination gets the page, and then the notice.
    for owner in ("ingest", "<!here> team"):
        for name in ["listener", *(kind.__name__ for kind in kinds)]:
            site.call("set_route", owner, name)
            site.tick()
            site.conn.execute("TRUNCATE epicenter_internal.message")
        site.call("remove_route", owner)
    assert [len(receiver.accepted) for receiver in receivers] == [2] * 4
    assert [(message["purpose"], message["failing_assets"]) for message in heard] == [("page", 5004), ("notice", 5004)]
    assert "4,9" in heard[0]["text"] and not {"\x1b", "\u202e"} & set(heard[0]["text"])


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_text_arrives_as_utf8_from_any_database(cluster, open_site, encoding):
    site = open_site(cluster.create_database(encoding=encoding))
    site.conn.execute("SET client_encoding = 'UTF8'")
    slack = site.prepare().receiver(SlackWebhook, "*")
    site.fire("café", message="@zoë: trop âgé")
    assert "café (probe): @\u200bzoë: trop âgé" in slack.texts[0]


def test_a_message_that_is_not_utf8_stops_no_page(cluster, open_site):
    site = open_site(cluster.create_database(encoding="SQL_ASCII"))
    site.conn.execute("SET client_encoding = 'UTF8'")
    hook = site.prepare().receiver(Webhook, "*")
    site.alert("cut inside a character", message="x" + "é" * 2000)
    site.conn.execute(r"INSERT INTO epicenter.alerts (asset, message) VALUES ('latin', E'caf\xe9')")
    site.tick()
    texts = {message["purpose"]: message["text"] for message in hook.messages}
    assert "xéé" in texts["page"] and "caf\ufffd" in texts["notice"]
    assert site.value("SELECT count(*) FROM epicenter.incidents, epicenter.preview_model_calls(id)") == 2
