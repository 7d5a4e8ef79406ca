"""A stand-in for an OpenAI-compatible chat server, on loopback."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DESCRIPTION = "The model's own words."


@dataclass
class Reply:
    body: bytes
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    authorization: str
    text: str

    @property
    def body(self):
        return json.loads(self.text)

    @property
    def facts(self):
        return json.loads(self.body["messages"][-1]["content"])

    @property
    def wants_verdicts(self):
        return "verdicts" in self.body["response_format"]["json_schema"]["schema"]["properties"]

    @property
    def members(self):
        return [member["asset"] for member in self.facts["members"]]


def completion(answer, finish_reason="stop"):
    message = {"role": "assistant", "content": answer if isinstance(answer, str) else json.dumps(answer)}
    return Reply(json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}).encode())


def verdicts(request, unrelated=(), confidence=95, reason="its message says so"):
    return {"verdicts": [{"member": member["member"], "reason": reason, "confidence": confidence,
                          "verdict": "unrelated" if member["asset"] in unrelated else "related"}
                         for member in request.facts["members"]]}


def judging(unrelated=(), description=DESCRIPTION, **options):
    """A well-behaved model that finds these assets unrelated."""
    return lambda request: completion(
        verdicts(request, unrelated, **options) if request.wants_verdicts else {"description": description})


class ChatServer:
    """Set `answer` to a function from Request to Reply. Clear `released` to hold replies back."""

    def __init__(self):
        self.requests = []
        self.answer = judging()
        self.released = threading.Event()
        self.released.set()
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                text = self.rfile.read(int(self.headers["Content-Length"])).decode()
                request = Request(self.path, self.headers["Authorization"], text)
                server.requests.append(request)
                server.released.wait(60)
                reply = server.answer(request)
                with contextlib.suppress(ConnectionError):
                    self.send_response(reply.status)
                    for name, value in ({"Content-Length": len(reply.body)} | reply.headers).items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(reply.body)

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.02,)).start()

    def close(self):
        self.released.set()
        self._http.shutdown()
        self._http.server_close()
