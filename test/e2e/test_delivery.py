"""The outbox: retries, order, crashes, secrets and restores."""

import json
import os
import signal
import subprocess
import threading

import psycopg
import pytest

from harness import wait_until
from receivers import GARBAGE, HANG_UP, SILENCE, PagerDuty, SlackBot, SlackWebhook, Webhook, status

pytest_plugins = ["paging"]


def storm(site, incidents, prefix="lone"):
    site.conn.execute(
        "INSERT INTO epicenter.alerts (asset, severity) SELECT %s || n, 'critical' FROM generate_series(1, %s) n",
        (prefix, incidents),
    )


def test_retries_keep_their_key_and_their_order(site):
    hook = site.receiver(Webhook, "ingest", timeout=1)
    hook.answers += [status(500), GARBAGE, HANG_UP, SILENCE]
    site.fire("raw")
    assert site.outbox() == [("pending", 1, "HTTP 500")]
    assert site.health() == (False, "destination ingest is retrying: HTTP 500 (0 failed, 1 pending)")
    site.end("raw")
    while len(hook.accepted) < 2:
        site.hurry()
    assert hook.purposes == ["page", "resolved"]
    assert len({request.headers["webhook-id"] for request in hook.requests[:5]}) == 1
    assert [(state, reason) for state, _, reason in site.outbox()] == [("sent", None)] * 2
    assert site.health()[0]


def test_retries_back_off_and_end_after_a_day(site):
    site.receiver(Webhook, "*").always = HANG_UP
    site.alert("raw")
    waits = []
    for _ in range(11):
        before = site.value("SELECT now()")
        site.hurry()
        waits.append((site.value("SELECT next_attempt_at FROM epicenter.notifications") - before).total_seconds())
    assert all(wait >= least for wait, least in zip(waits, [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]))
    assert waits[-1] < 500
    site.conn.execute("UPDATE epicenter_internal.message SET first_tried_at = now() - interval '25 hours'")
    site.hurry()
    assert site.outbox()[0][:2] == ("failed", 12)


def test_retry_after_pauses_the_whole_destination_and_no_other(site):
    slack = site.receiver(SlackWebhook, "*")
    hook = site.receiver(Webhook, "ingest")
    slack.answers.append(status(429, retry_after=3600))
    storm(site, 3)
    site.tick()
    site.alert("raw")
    site.hurry()
    assert (len(slack.requests), hook.purposes) == (1, ["page"])
    site.call("retry_destination", "*")
    site.tick()
    assert len(slack.accepted) == 3


def test_one_tick_paces_a_burst_within_slacks_rate_limit(site):
    slack = site.receiver(SlackWebhook, "*")
    storm(site, 6)
    site.tick()
    assert len(set(slack.texts)) == len(slack.requests) == 6


def test_a_refusal_is_final_and_shows_in_health_until_it_is_put_right(site):
    pager = site.receiver(PagerDuty, "*")
    pager.always = status(400, "Invalid routing key s3cret")
    site.fire("raw")
    site.fire("ended")
    site.end("ended")
    site.hurry()
    assert site.outbox() == [("failed", 1, "HTTP 400")] * 2
    assert site.health() == (False, "destination * is failing: HTTP 400 (2 failed, 0 pending)")

    pager.always = None
    site.call("alter_destination", "*", json.dumps({"routing_key": "n" * 32}))
    site.tick()
    assert pager.states() == [("n", "trigger")], "only the open incident is paged again"
    assert site.health()[0]


def test_410_disables_a_destination(site):
    hook = site.receiver(Webhook, "*")
    hook.answers.append(status(410))
    site.fire("one")
    site.fire("two")
    assert len(hook.requests) == 1 and "disabled" in site.outbox()[1][2]
    site.call("retry_destination", "*")
    site.tick()
    assert hook.purposes == ["page", "page"]


def test_redirects_are_not_followed_and_replies_are_capped(site):
    hook = site.receiver(Webhook, "*")
    with Webhook() as elsewhere:
        hook.answers.append(status(307, location=elsewhere.url))
        site.fire("one")
        assert elsewhere.requests == []
    hook.answers.append(status(200, "x" * 100_000))
    bot = site.receiver(SlackBot, "ingest")
    bot.answers.append(status(200, json.dumps({"ok": True, "padding": "x" * 300_000})))
    site.alert("two")
    site.fire("raw")
    assert sorted(site.outbox()) == [
        ("failed", 1, "HTTP 307; redirects are not followed"),
        ("pending", 1, "the reply is longer than 262144 bytes"),
        ("sent", 1, None),
    ]


def test_an_untrusted_certificate_is_sent_nothing(site, tmp_path):
    pem = tmp_path / "self-signed.pem"
    options = "req -x509 -newkey ed25519 -nodes -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *options.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    hook = site.receiver(lambda: Webhook(certificate=pem), "*")
    site.fire("raw")
    assert hook.requests == [] and "certificate" in site.outbox()[0][2]


def test_two_ticks_at_once_send_each_message_once(site):
    hook = site.receiver(Webhook, "*")
    hook.delay = 0.02
    storm(site, 150)
    ticks = [threading.Thread(target=site.database.psql, args=("CALL epicenter.tick()",)) for _ in range(3)]
    for tick in ticks:
        tick.start()
    for tick in ticks:
        tick.join()
    site.drain()
    assert sorted(request.json["data"]["incident_id"] for request in hook.requests) == list(range(1, 151))


def test_a_send_holds_no_transaction_and_can_be_cancelled(site):
    hook = site.receiver(Webhook, "*", timeout=60)
    hook.always = SILENCE
    site.alert("raw")
    seen = []

    def look_and_cancel():
        wait_until(lambda: hook.requests)
        seen.extend(site.database.rows("SELECT status, attempts FROM epicenter.notifications"))
        site.database.rows("SELECT FROM epicenter_internal.message FOR UPDATE NOWAIT")
        site.conn.cancel()

    watcher = threading.Thread(target=look_and_cancel)
    watcher.start()
    with pytest.raises(psycopg.errors.QueryCanceled):
        site.tick()
    watcher.join()
    assert seen == [("pending", 1)]


def test_an_admins_open_transaction_delays_no_page(site):
    hook = site.receiver(Webhook, "ingest")
    with site.database.connect(autocommit=False) as admin:
        admin.execute("SELECT epicenter.retry_destination('ingest'), epicenter.set_route('ingest', 'ingest')")
        admin.execute("SELECT epicenter.mute('raw', now() + '1 hour', 'not committed')")
        site.fire("raw")
        assert hook.purposes == ["page"]


def test_workers_page_past_dead_destinations_and_resend_after_being_killed(new_cluster, open_site):
    cluster = new_cluster(preload=True)
    site = open_site(cluster.create_database()).prepare()
    dead = site.receiver(Webhook, "*", timeout=60)
    dead.always = SILENCE
    storm(site, 40)
    wait_until(lambda: len(dead.requests) >= 32)

    hook = site.receiver(Webhook, "ingest", timeout=60)
    site.alert("raw")
    wait_until(lambda: hook.messages)
    wait_until(lambda: site.value("SELECT count(sent_at) FROM epicenter.notifications"))
    hook.answers.append(SILENCE)
    site.call("resolve", hook.messages[0]["incident_id"])
    wait_until(lambda: len(hook.requests) == 2)
    assert len(dead.requests) == 32, "none of that waited for the dead destination to time out"

    # The request has arrived and nothing is recorded.
    os.kill(site.value("SELECT max(claimed_by) FROM epicenter_internal.message"), signal.SIGTERM)
    wait_until(lambda: hook.purposes == ["page", "resolved"])
    first, again = hook.requests[1:]
    assert (first.headers["webhook-id"], first.raw) == (again.headers["webhook-id"], again.raw)


def test_workers_wake_when_a_wait_ends(new_cluster, open_site):
    site = open_site(new_cluster(preload=True).create_database()).prepare()
    hook = site.receiver(Webhook, "*")
    site.call("configure", "group_wait", "0.5 seconds")
    site.value("SELECT epicenter.add_blackout(now(), now() + '1.5 seconds', 'brief', 'raw')")
    site.alert("raw")
    site.alert("other")
    wait_until(lambda: len(hook.messages) == 2, timeout=15)
    assert site.rows("""
        SELECT n.created_at >= greatest(i.opened_at + '0.5 seconds', b.ends_at)
        FROM epicenter.notifications n JOIN epicenter.incidents i ON i.id = n.incident_id
        LEFT JOIN epicenter.blackouts b ON b.asset = i.root_asset WHERE n.status <> 'suppressed'""") == [(True,)] * 2


def test_secrets_reach_no_reader_no_payload_and_no_log(new_cluster, open_site):
    cluster = new_cluster(preload=False)
    site = open_site(cluster.create_database()).prepare()
    receivers = [
        site.receiver(kind, owner)
        for kind, owner in ((PagerDuty, "ingest"), (SlackBot, "core"), (SlackWebhook, "bi"), (Webhook, "finance"))
    ]
    site.fire("raw")
    for receiver in receivers:
        receiver.always = status(403, json.dumps(receiver.options()))
    site.end("raw")
    assert [state for state, _, _ in site.outbox()] == ["sent"] * 4 + ["failed"] * 4

    shown = [cluster.log()]
    for options in ({"url": "ftp://s3cret/"}, {"url": "http://s3cret:x/"}, {"secret": "whsec_s3cret!"}):
        with pytest.raises(psycopg.errors.InvalidParameterValue) as refusal:
            site.call("alter_destination", "finance", json.dumps(options))
        shown.append(str(refusal.value))
    site.conn.execute("SET ROLE epicenter_reader")
    for (view,) in site.rows("SELECT table_name FROM information_schema.tables WHERE table_schema = 'epicenter'"):
        shown += [row for (row,) in site.rows(f"SELECT t::text FROM epicenter.{view} t")]
    everything = "\n".join(shown)
    assert "failed: HTTP 403" in shown[0]
    assert [secret for secret in ("s3cret", Webhook.secret[6:], "http://127") if secret in everything] == []


@pytest.mark.parametrize("how", ["dump", "template"])
def test_a_copy_holds_its_messages_until_resumed(site, cluster, open_site, how):
    pager = site.receiver(PagerDuty, "*")
    site.fire("told")
    pager.answers.append(status(500))
    site.fire("untold")
    site.conn.close()
    copy = cluster.create_database(extension=False)
    if how == "dump":
        copy.psql(site.database.run("pg_dump"))
    else:
        copy.drop()
        cluster.admin.psql(f'CREATE DATABASE "{copy.name}" TEMPLATE "{site.database.name}"')

    staging = open_site(copy)
    wait_until(lambda: not staging.value("SELECT epicenter_internal.restore_in_progress()"))
    staging.alert("new")
    staging.end("told")
    staging.hurry()
    assert len(pager.requests) == 2
    assert staging.health() == (
        False,
        "this database was restored or copied, so its messages are held until epicenter.resume_delivery()",
    )
    assert cluster.log().count(f'database "{copy.name}" was restored or copied') == 1
    assert "held" not in open_site(site.database).health()[1]

    staging.call("resume_delivery")
    staging.tick()
    assert pager.states() == [("s", "resolve"), ("s", "trigger"), ("s", "trigger")]


def test_a_promoted_standby_is_not_held(new_cluster, open_site):
    primary = new_cluster(preload=False)
    site = open_site(primary.create_database()).prepare()
    hook = site.receiver(Webhook, "ingest")
    standby = new_cluster(preload=False, standby_of=primary)
    standby.admin.value("SELECT pg_promote()")
    open_site(type(site.database)(standby, site.database.name)).fire("raw")
    assert hook.purposes == ["page"]


def test_pausing_loses_nothing(site):
    hook = site.receiver(Webhook, "ingest")
    site.call("pause_delivery")
    site.fire("raw")
    assert hook.requests == [] and "paused" in site.health()[1]
    site.call("resume_delivery")
    site.tick()
    assert hook.purposes == ["page"]
