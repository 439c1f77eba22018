import http.server
import json
import os
import re
import runpy
import sys
import threading

import pytest
from helpers import ROOT

EXAMPLE = str(ROOT / "examples" / "language_model.py")


class Model(http.server.BaseHTTPRequestHandler):
    """Plays the last move on offer, once it has given the server's `troubles`."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        move = re.findall(r'"(Move: [^"\n]+)"', request["messages"][0]["content"].split("?")[0])[-1]
        with self.server.lock:
            self.server.seen.append((self.path, self.headers["Authorization"], request["model"]))
            status, content = self.server.troubles.pop(0) if self.server.troubles else (200, move)
        body = json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]})
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.seen, server.troubles, server.lock = [], [], threading.Lock()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "a-key")
        monkeypatch.setenv("OPENAI_MODEL", "mock")
        monkeypatch.setattr(sys, "argv", [EXAMPLE, "--games", "2", "--save", "kept"])
        yield server
        server.shutdown()


def test_it_plays_through_a_rate_limit_and_empty_replies_and_never_pays_twice(server, capsys):
    server.troubles += (429, None), (200, ""), (200, None)
    runpy.run_path(EXAMPLE, run_name="__main__")
    report, requests = capsys.readouterr().out, len(server.seen)
    assert set(server.seen) == {("/v1/chat/completions", "Bearer a-key", "mock")}
    assert re.search(rf"mock +{requests - 3} +{requests - 1} +2 +0\b", report), report

    runpy.run_path(EXAMPLE, run_name="__main__")
    assert (capsys.readouterr().out, len(server.seen)) == (report, requests)


def test_a_refused_key_stops_the_match_though_there_is_a_fallback(server):
    server.troubles += [(401, None)] * 100
    with pytest.raises(SystemExit, match="AuthenticationError"):
        runpy.run_path(EXAMPLE, run_name="__main__")


def test_a_missing_setting_is_named_before_any_call(server, monkeypatch):
    monkeypatch.delenv("OPENAI_MODEL")
    with pytest.raises(SystemExit, match="Set OPENAI_MODEL"):
        runpy.run_path(EXAMPLE, run_name="__main__")
    assert not server.seen
