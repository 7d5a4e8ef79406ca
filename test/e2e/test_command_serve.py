"""epicenter serve, on loopback, with a real Alertmanager among its senders."""

import contextlib
import gzip
import http.client
import json
import shutil
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

import pytest

from command import Command
from harness import free_port, wait_until

TOKEN = "token-of-this-test"
ALERTMANAGER = "/api/v1/alertmanager"


def webhook(table):
    alert = {"status": "firing", "labels": {"alertname": "Stale", "table": table, "topic": "clicks"},
             "startsAt": "2026-03-04T10:00:00Z", "fingerprint": table}
    return json.dumps({"version": "4", "status": "firing", "receiver": "epicenter", "alerts": [alert]}).encode()


def exchange(connection, method, path, body, headers):
    with contextlib.closing(connection):
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read()


class Server:
    def __init__(self, db, arguments, role):
        environment = Command(db, role).environment | {"EPICENTER_TOKEN": TOKEN}
        self.process = subprocess.Popen(["epicenter", "serve", "--listen", "0", *arguments], env=environment,
                                        stderr=subprocess.PIPE, text=True)
        self.url = self.wait_for("listening on").split()[-1]
        self.port = int(self.url.rpartition(":")[2])

    def wait_for(self, text):
        """The next line of the log that holds `text`."""
        return next(line for line in self.process.stderr if text in line)

    def send(self, path, body=None, token=TOKEN, method="POST", headers=None):
        headers = (headers or {}) | ({"Authorization": f"Bearer {token}"} if token else {})
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        status, reply = exchange(connection, method, path, body, headers)
        self.reply = json.loads(reply)
        return status


@pytest.fixture
def serve():
    servers = []

    def start(db, *arguments, role="importer"):
        servers.append(Server(db, arguments, role))
        return servers[-1]

    yield start
    for server in servers:
        server.process.terminate()
        server.process.communicate(timeout=30)
        assert server.process.returncode == 0


def assets(db):
    return [asset for asset, in db.rows("SELECT asset FROM epicenter.alerts ORDER BY id")]


def test_it_takes_alertmanager_and_openlineage(db, serve):
    server = serve(db)
    assert server.url.startswith("http://127.0.0.1:")
    assert server.send("/ready", method="GET") == 200
    assert (server.send(ALERTMANAGER, webhook("orders")), server.reply["fired"]) == (200, 1)
    assert (server.send(ALERTMANAGER, webhook("orders")), server.reply["fired"]) == (200, 0)
    assert server.send(ALERTMANAGER + "?asset_label=topic&source=kafka", webhook("x")) == 200
    assert server.reply["source"] == "kafka"
    # curl -d calls any body a form.
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert server.send(ALERTMANAGER, webhook("users") + b" " * 20_000, headers=form) == 200
    assert assets(db) == ["orders", "clicks", "users"]

    event = {"eventType": "COMPLETE", "eventTime": "2026-03-04T10:00:00Z", "producer": "test",
             "run": {"runId": "3f5e83fa-3480-44ff-99c5-ff943904e5e8"}, "job": {"namespace": "etl", "name": "load"},
             "inputs": [{"namespace": "postgres://db:5432", "name": "shop.raw.a"}],
             "outputs": [{"namespace": "postgres://db:5432", "name": "shop.marts.b"}]}
    zipped = gzip.compress(json.dumps(event).encode())
    assert server.send("/api/v1/lineage", zipped, headers={"Content-Encoding": "gzip"}) == 200
    assert server.send("/api/v1/lineage/batch", json.dumps([event])) == 200
    assert db.rows("SELECT upstream, downstream FROM epicenter.lineage") == [("shop.raw.a", "shop.marts.b")]

    with ThreadPoolExecutor(20) as senders:
        assert set(senders.map(lambda n: server.send(ALERTMANAGER, webhook(f"t{n}")), range(40))) == {200}
    assert sorted(assets(db)[-40:]) == sorted(f"t{n}" for n in range(40))
    assert db.value("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND usename <> user") <= 8


def test_slow_senders_hold_up_no_other(db, serve):
    server = serve(db)
    body = webhook("slow")
    head = f"POST {ALERTMANAGER} HTTP/1.1\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: {len(body)}\r\n\r\n"
    with contextlib.ExitStack() as stack:
        senders = [stack.enter_context(socket.create_connection(("127.0.0.1", server.port))) for _ in range(20)]
        for sender in senders:
            sender.sendall(head.encode())
        assert server.send(ALERTMANAGER, webhook("quick")) == 200
        for sender in senders:
            sender.sendall(body)
            assert sender.recv(100).startswith(b"HTTP/1.1 200")
    assert assets(db) == ["quick", "slow"]


def test_it_refuses_what_it_should(db, serve):
    server = serve(db, "--max-body", "10kB")
    for token in (None, "wrong", TOKEN[:-1], TOKEN * 2):
        assert server.send(ALERTMANAGER, webhook("orders"), token=token) == 401
    assert server.send("/ready", method="GET", token=None) == 401
    assert server.send("/elsewhere", webhook("orders")) == 404
    assert server.send(ALERTMANAGER, method="GET") == 405

    large = webhook("orders") + b" " * 1_000_000
    assert server.send(ALERTMANAGER, large) == 413
    assert server.send(ALERTMANAGER, iter([large])) == 413  # chunked
    assert server.send(ALERTMANAGER, gzip.compress(large), headers={"Content-Encoding": "gzip"}) == 413
    assert "--max-body" in server.reply["hint"]

    for body in (b"", webhook("orders")[:-9], b"\xff\x00", b"[" * 5000):
        assert server.send(ALERTMANAGER, body) in (400, 413)
    assert server.send("/api/v1/lineage", webhook("orders")) == 400
    assert server.send(ALERTMANAGER, b"--x--", headers={"Content-Type": "multipart/form-data; boundary=x"}) == 400
    assert assets(db) == []

    epicenter = Command(db, "importer")
    epicenter.environment["EPICENTER_TOKEN"] = ""
    assert "needs a bearer token" in epicenter.error("serve", "--listen", "0")
    epicenter.environment["EPICENTER_TOKEN"] = TOKEN
    assert "already in use" in epicenter.error("serve", "--listen", server.port)
    assert "cannot listen" in epicenter.error("serve", "--listen", "127.0.0.1:99999")


def test_success_means_committed(db, serve):
    server = serve(db, "--timeout", "1")
    db.psql("""CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'not today'; END$$;
               CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON epicenter.alerts INITIALLY DEFERRED
               FOR EACH ROW EXECUTE FUNCTION refuse()""")
    assert server.send(ALERTMANAGER, webhook("orders")) == 503
    server.wait_for("not today")
    db.psql("DROP TRIGGER at_commit ON epicenter.alerts")

    with db.connect(autocommit=False) as blocker:
        blocker.execute("LOCK epicenter.alerts")
        assert server.send(ALERTMANAGER, webhook("orders")) == 503
        wait_until(lambda: not db.value("SELECT count(*) FROM pg_locks WHERE NOT granted"))
    assert assets(db) == []

    # A missing grant is ours to fix, so the sender should keep the alert.
    unprivileged = serve(db, role="reader")
    assert unprivileged.send(ALERTMANAGER, webhook("orders")) == 503
    assert unprivileged.send("/ready", method="GET") == 503


def test_https_with_a_token_file(db, serve, tmp_path):
    certificate, key, token = tmp_path / "certificate.pem", tmp_path / "key.pem", tmp_path / "token"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test", "-addext",
                    "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate],
                   check=True, capture_output=True)
    token.write_text("from-a-file\r\n")
    server = serve(db, "--tls-cert", certificate, "--tls-key", key, "--token-file", token)
    trust = ssl.create_default_context(cafile=certificate)
    connection = http.client.HTTPSConnection("127.0.0.1", server.port, context=trust)
    assert exchange(connection, "POST", ALERTMANAGER, webhook("a"), {"Authorization": "bearer from-a-file"})[0] == 200
    assert assets(db) == ["a"]


@contextlib.contextmanager
def alertmanager(folder, url):
    """Yields a function that gives Alertmanager an alert, as Prometheus would."""
    program = shutil.which("prometheus-alertmanager") or pytest.skip("prometheus-alertmanager is not installed")
    receiver = {"url": url, "send_resolved": True, "http_config": {"authorization": {"credentials": TOKEN}}}
    (folder / "config.yml").write_text(json.dumps({
        "route": {"receiver": "epicenter", "group_by": ["alertname"], "group_wait": "0s", "group_interval": "1s"},
        "receivers": [{"name": "epicenter", "webhook_configs": [receiver]}]}))
    port = free_port()

    def post(*alerts):
        with contextlib.suppress(ConnectionRefusedError):
            return exchange(http.client.HTTPConnection("127.0.0.1", port), "POST", "/api/v2/alerts", json.dumps(alerts),
                            {"Content-Type": "application/json"})[0] == 200

    process = subprocess.Popen([program, f"--config.file={folder}/config.yml", f"--storage.path={folder}",
                                f"--web.listen-address=127.0.0.1:{port}", "--cluster.listen-address="])
    try:
        wait_until(post)
        yield post
    finally:
        process.kill()  # asked nicely, it takes seconds
        process.wait(30)


def test_a_real_alertmanager_fires_retries_through_an_outage_and_resolves(new_cluster, serve, tmp_path):
    cluster = new_cluster()
    db = cluster.create_database()
    db.psql("INSERT INTO epicenter.lineage (upstream, downstream) VALUES ('orders', 'revenue')")
    server = serve(db)
    started = datetime.now(timezone.utc).isoformat()
    orders, revenue = ({"labels": {"alertname": "Stale", "table": table, "severity": "critical"}, "startsAt": started}
                       for table in ("orders", "revenue"))

    with alertmanager(tmp_path, server.url + ALERTMANAGER) as post:
        assert post(revenue)
        wait_until(lambda: assets(db) == ["revenue"])

        cluster.stop()
        assert post(orders)
        server.wait_for(": 503 ")
        cluster.start()
        wait_until(lambda: assets(db) == ["revenue", "orders"])
        assert db.rows("SELECT root_asset, alert_count FROM epicenter.open_incidents") == [("orders", 2)]

        ended = {"endsAt": datetime.now(timezone.utc).isoformat()}
        assert post(orders | ended, revenue | ended)
        wait_until(lambda: not db.value("SELECT bool_or(firing) FROM epicenter.incident_members"))

    # A restart between two requests costs neither of them a retry.
    cluster.restart()
    assert server.send(ALERTMANAGER, webhook("users")) == 200
