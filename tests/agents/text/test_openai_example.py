import http.server
import json
import os
import re
import runpy
import sys
import threading
from pathlib import Path

import pytest
from helpers import ROOT, dealt

from thirtyone.env import KNOCK, TAKE

EXAMPLE = str(ROOT / "examples" / "language_model.py")


def said(content, finish_reason="stop", **more):
    message = {"role": "assistant", "content": content, **more}
    return 200, {"choices": [{"message": message, "finish_reason": finish_reason}]}


class Model(http.server.BaseHTTPRequestHandler):
    """Plays the last move on offer, once it has given the server's `troubles`."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        move = re.findall(r'"(Move: [^"\n]+)"', request["messages"][0]["content"].split("?")[0])[-1]
        with self.server.lock:
            self.server.seen.append((self.path, self.headers["Authorization"], request["model"]))
            status, body = self.server.troubles.pop(0) if self.server.troubles else said(move)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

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


def test_it_plays_through_a_rate_limit_and_bad_replies_and_never_pays_twice(server, capsys):
    server.troubles += (429, {}), said(None), said("Move: draw", "length")
    runpy.run_path(EXAMPLE, run_name="__main__")
    report, requests = capsys.readouterr().out, len(server.seen)
    assert set(server.seen) == {("/v1/chat/completions", "Bearer a-key", "mock")}
    assert re.search(rf"mock +{requests - 3} +{requests - 1} +2 +0 +1\b", report), report

    runpy.run_path(EXAMPLE, run_name="__main__")
    assert capsys.readouterr().out == report.replace("0 of the 2 games", "2 of the 2 games")
    assert len(server.seen) == requests


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ((401, {}), "AuthenticationError"),
        ((200, {"error": {"message": "overloaded", "code": 502}}), "overloaded"),
        ((200, said("Move: draw")[1] | {"error": "overloaded"}), "overloaded"),
        ((200, {"choices": [{"message": {"content": ""}, "error": "overloaded"}]}), "overloaded"),
        ((200, {"choices": []}), "no reply"),
        (said("Move: draw", "error"), "no reply: error"),
        (said("Move: draw", "abort"), "no reply: abort"),
    ],
)
def test_a_servers_error_stops_the_match_though_there_is_a_fallback(server, trouble, cause):
    server.troubles += [trouble] * 100
    with pytest.raises(SystemExit, match=cause):
        runpy.run_path(EXAMPLE, run_name="__main__")
    assert not list(Path("kept").glob("game-??????.json"))


def part(kind, text):
    return {"type": kind, kind: text}


@pytest.mark.parametrize(
    ("reply", "read", "cut_off"),
    [
        (said([part("text", "Move: "), part("text", "take")]), True, False),
        (said([part("text", "Move: take"), part("thinking", "Move: draw")]), True, False),
        (said("Move: take", reasoning_content="Move: draw"), True, False),
        (said(None, reasoning_content="The 4H fits.\nMove: take"), True, False),
        (said("\n", reasoning="The 4H fits.\nMove: take"), True, False),
        (said(None, reasoning="Move: take\nHmm, is that wise?"), False, False),
        (said("Move: take", "length"), False, True),
        (said(None, "length", reasoning_content="Move: take"), False, True),
        (said(None, "length"), False, True),
    ],
)
def test_each_shape_of_reply_is_read_unless_it_was_cut_off(server, reply, read, cut_off):
    server.troubles.append(reply)
    agent = runpy.run_path(EXAMPLE)["agent"]
    assert agent.act(dealt("AS KS QH", "2C 3D 5H").view(0)) == (TAKE if read else KNOCK)
    assert agent.asked.exchanges[0].cut_off == cut_off


def test_a_missing_setting_is_named_before_any_call(server, monkeypatch):
    monkeypatch.delenv("OPENAI_MODEL")
    with pytest.raises(SystemExit, match="Set OPENAI_MODEL"):
        runpy.run_path(EXAMPLE, run_name="__main__")
    assert not server.seen
