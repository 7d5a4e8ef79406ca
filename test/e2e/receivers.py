"""Stand-ins for Slack, PagerDuty and a Standard Webhooks consumer, on loopback.

Each refuses what the real service documents that it refuses, and can be told to misbehave:

    with Webhook() as hook:
        hook.add_to(conn, "ops")
        hook.answers += [status(500), SILENCE, GARBAGE]   # then it behaves again
"""

from __future__ import annotations

import base64
import hashlib
import hmac
import json
import re
import ssl
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any


@dataclass
class Request:
    path: str
    headers: dict[str, str]
    raw: bytes
    at: float

    @property
    def json(self) -> Any:
        return json.loads(self.raw.decode("utf-8"))


def status(code: int, body: str = "", **headers: object) -> bytes:
    """A reply as it goes on the wire. Write `retry_after=2` for the header Retry-After."""
    content = body.encode()
    lines = [f"HTTP/1.1 {code} Status", f"Content-Length: {len(content)}"]
    lines += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", ""]).encode() + content


SILENCE = b"silence"  # reads the request and never answers
HANG_UP = b""
GARBAGE = b"\x00\xff\xfe this is not HTTP\r\n\r\n"


class Refusal(Exception):
    """The request breaks one of the service's rules."""


def require(condition: object, rule: str) -> None:
    if not condition:
        raise Refusal(rule)


class _Server(ThreadingHTTPServer):
    request_queue_size = 512
    receiver: Receiver

    def handle_error(self, *_: object) -> None:
        """A sender that is killed or gives up resets its connection."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: _Server

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.receiver.receive(Request(self.path, headers, raw, time.monotonic()))
        self.close_connection = not reply.startswith(b"HTTP")
        self.wfile.write(reply)


class Receiver:
    """`requests` holds everything that came, and `accepted` what the service acted on."""

    type = ""
    secret_path = "/T000/s3cret-path"

    def __init__(self, delay: float = 0, certificate: Path | None = None) -> None:
        self.delay = delay
        self.answers: list[bytes] = []
        self.always: bytes | None = None
        self.requests: list[Request] = []
        self.accepted: list[Request] = []
        self.violations: list[str] = []
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.receiver = self
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate)
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self._server.server_port}{self.secret_path}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()
        assert not self.violations, self.violations

    def options(self) -> dict[str, object]:
        return {"url": self.url}

    def add_to(self, conn: Any, name: str, **options: object) -> None:
        """Adds a destination that leads here."""
        conn.execute(
            "SELECT epicenter.add_destination(%s, %s, %s)", (name, self.type, json.dumps(self.options() | options))
        )

    def receive(self, request: Request) -> bytes:
        with self._lock:
            self.requests.append(request)
            reply = self.answers.pop(0) if self.answers else self.always
            if reply is None:
                reply = self._judge(request)
        self._closed.wait(None if reply == SILENCE else self.delay)
        return reply

    def _judge(self, request: Request) -> bytes:
        try:
            require(request.path.startswith(self.secret_path), "the path is kept")
            require(request.headers["content-type"].startswith("application/json"), "the body is JSON")
            reply = self.serve(request)
        except (Refusal, LookupError, ValueError) as problem:
            self.violations.append(repr(problem))
            return status(400)
        if reply.startswith(b"HTTP/1.1 2") and b'"ok": false' not in reply:
            self.accepted.append(request)
        return reply

    def serve(self, request: Request) -> bytes:
        raise NotImplementedError


class Webhook(Receiver):
    type = "webhook"
    secret = "whsec_" + base64.b64encode(b"a key of thirty-two bytes, s3cret"[:32]).decode()

    def options(self) -> dict[str, object]:
        return {"url": self.url, "secret": self.secret}

    def serve(self, request: Request) -> bytes:
        identity, moment = request.headers["webhook-id"], request.headers["webhook-timestamp"]
        require("." not in identity, "an id holds no dot")
        require(abs(int(moment) - time.time()) < 300, "the timestamp is recent")
        key = base64.b64decode(self.secret.removeprefix("whsec_"))
        digest = hmac.digest(key, f"{identity}.{moment}.".encode() + request.raw, hashlib.sha256)
        require(request.headers["webhook-signature"] == "v1," + base64.b64encode(digest).decode(), "it is signed")
        require(len(request.raw) <= 20_000, "a payload is under 20 kB")
        require(set(request.json) == {"type", "timestamp", "data"}, "it has a type, a timestamp and data")
        return status(204)

    @property
    def messages(self) -> list[Any]:
        """The payloads accepted, each once however often it came."""
        return list({request.headers["webhook-id"]: request.json["data"] for request in self.accepted}.values())

    @property
    def purposes(self) -> list[str]:
        return [message["purpose"] for message in self.messages]


class PagerDuty(Receiver):
    """`alerts` maps (routing key, dedup key) to the last action that reached that alert."""

    type = "pagerduty"

    def __init__(self, delay: float = 0) -> None:
        self.alerts: dict[tuple[str, str], str] = {}
        super().__init__(delay)

    def options(self) -> dict[str, object]:
        return {"url": self.url, "routing_key": "s3cret".ljust(32, "0")}

    def serve(self, request: Request) -> bytes:
        event = request.json
        alert = event["routing_key"], event["dedup_key"]
        require(len(request.raw) <= 512 * 1024, "an event is at most 512 KB")
        require(len(event["routing_key"]) == 32, "a routing key has 32 characters")
        require(0 < len(event["dedup_key"]) <= 255, "dedup_key is at most 255 characters")
        if event["event_action"] == "trigger":
            payload = event["payload"]
            require(0 < len(payload["summary"]) <= 1024 and payload["source"], "it has a short summary and a source")
            require(payload["severity"] in ("critical", "error", "warning", "info"), "the severity is known")
        else:
            require(event["event_action"] in ("acknowledge", "resolve"), "the action is known")
            # The real service answers 202 and drops it.
            require(alert in self.alerts, "it goes through the routing key that opened the alert")
        self.alerts[alert] = event["event_action"]
        return status(202, json.dumps({"status": "success", "dedup_key": event["dedup_key"]}))

    def states(self) -> list[tuple[str, str]]:
        """For each alert in order: the first letter of its routing key, and its last action."""
        return [(key[0], action) for (key, _), action in self.alerts.items()]


class SlackWebhook(Receiver):
    """Takes a short burst, and then a message a second."""

    type = "slack"
    burst = 5

    def serve(self, request: Request) -> bytes:
        if len(self.accepted) >= self.burst and request.at - self.accepted[-self.burst].at < 1:
            return status(429, "rate_limited", retry_after=1)
        message = request.json
        blocks = message["blocks"]
        require(0 < len(message["text"]) <= 4000, "text is at most 4,000 characters")
        require(len(blocks) <= 50 and sum(len(block["text"]["text"]) for block in blocks) < 13_000, "few blocks")
        for block in blocks:
            require(0 < len(block["text"]["text"]) <= {"header": 150, "section": 3000}[block["type"]], "a block fits")
        for text in [message["text"], *(block["text"]["text"] for block in blocks)]:
            require(not re.search(r"[<>]|&(?!amp;|lt;|gt;)", text), "& < > are escaped")
            require(not re.search(r"@(channel|here|everyone)", text), "nobody is mentioned")
        return self.post(request)

    def post(self, request: Request) -> bytes:
        return status(200, "ok")

    @property
    def texts(self) -> list[str]:
        return [request.json["text"] for request in self.accepted]


class SlackBot(SlackWebhook):
    """`posts` maps each message's ts to what the channel now shows."""

    token = "xoxb-s3cret"

    def __init__(self, delay: float = 0) -> None:
        self.posts: dict[str, Any] = {}
        super().__init__(delay)

    def options(self) -> dict[str, object]:
        return {"url": self.url, "token": self.token, "channel": "#data"}

    def post(self, request: Request) -> bytes:
        def answer(**fields: object) -> bytes:
            return status(200, json.dumps({"ok": "error" not in fields, **fields}))

        message = request.json
        if request.headers["authorization"] != f"Bearer {self.token}":
            return answer(error="invalid_auth")
        if request.path.endswith("/chat.update"):
            require(message["channel"] == "C123", "an edit names the channel by its id")
            if message["ts"] not in self.posts:
                return answer(error="message_not_found")
            ts = message["ts"]
        else:
            require(request.path == self.secret_path + "/chat.postMessage", "the method is known")
            ts = f"1700000000.{len(self.requests):06}"
        self.posts[ts] = message
        return answer(channel="C123", ts=ts)
