"""How soon does the server answer a move, with 20 tables in play, and does its memory stay flat?

Each table has a person against net, and a page that listens. A move is timed from its request
until that page has the new position. The peer is a request that does nothing, in the same run.
`waits` times what one person waits for: each hint, and the review at the end of their game.
"""

import argparse
import contextlib
import http.client
import json
import multiprocessing
import os
import random
import tempfile
import threading
import time
import urllib.parse
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
import psutil

from thirtyone.table.controller import Pace
from thirtyone.web.server.listening import Server


class Client:
    def __init__(self, host: str, key: str) -> None:
        self.host, self.key, self.hints = host, key, []

    def _open(self, path: str, body: object = None, **query: str) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection(self.host)
        target = f"{path}?{urllib.parse.urlencode({'key': self.key, **query})}"
        connection.request("POST" if body else "GET", target, body and json.dumps(body))
        response = connection.getresponse()
        assert response.status == 200, response.read()
        return response

    def ask(self, path: str, body: object = None, **query: str) -> bytes:
        return self._open(path, body, **query).read()

    def table(self, lives: int, players: int = 2) -> "Client":
        seats = [{"name": "Sam"}, *[{"agent": "net"}] * (players - 1)]
        asked = {"seats": seats, "rules": {"lives": lives}}
        return Client(self.host, json.loads(self.ask("/api/deal", asked))["key"])

    def states(self) -> Iterator[dict[str, Any]]:
        with self._open("/api/events") as stream:
            yield from (json.loads(line[6:]) for line in stream if line.startswith(b"data: {"))

    def play(self, until: float = float("inf"), think: float = 0, hints: bool = False) -> list:
        """The seconds that each move took, up to the game's end or a time."""
        waits, asked, answered = [], 0.0, None
        for state in self.states():
            if state["position"] == answered:
                continue
            if asked:
                waits.append(time.perf_counter() - asked)
            asked = 0.0
            if state["stage"] == "over" or time.time() > until:
                break
            if state["stage"] != "waiting":
                time.sleep(think * random.uniform(0.5, 1.5))
                knock = "k" in state.get("keys", ()) and random.random() < 0.2
                press = {"key": "k" if knock else state.get("cursor", "enter")}
                press["position"] = answered = state["position"]
                if hints and state["stage"] == "turn":
                    asked = time.perf_counter()
                    self.ask("/api/hint", press)
                    self.hints.append(time.perf_counter() - asked)
                asked = time.perf_counter()
                if b'"position"' in self.ask("/api/press", press):  # The page draws this answer.
                    waits.append(time.perf_counter() - asked)
                    asked = 0.0
        return waits


def run_server(pace: Pace, folder: str, pipe: Connection) -> None:
    os.environ["THIRTYONE_DATA"] = folder
    server = Server(0, pace=pace)
    server.start()
    pipe.send(server.address)
    server.wait()


@contextlib.contextmanager
def serving(pace: Pace) -> Iterator[tuple[Client, psutil.Process]]:
    ours, theirs = multiprocessing.Pipe()
    with tempfile.TemporaryDirectory() as folder:
        process = multiprocessing.get_context("spawn").Process(
            target=run_server, args=(pace, folder, theirs)
        )
        process.start()
        try:
            address = urllib.parse.urlsplit(ours.recv())
            host = Client(address.netloc, address.query.removeprefix("key="))
            host.table(1).play(hints=True)  # Everything is compiled, and there is a game to review.
            yield host, psutil.Process(process.pid)
        finally:
            process.kill()
            process.join()


def empty_requests(host: Client, until: float) -> list[float]:
    waits = []
    while time.time() < until:
        began = time.perf_counter()
        host.ask("/api/ready")
        waits.append(time.perf_counter() - began)
        time.sleep(0.05)
    return waits


def reviews(host: Client, stop: threading.Event) -> None:
    for game in json.loads(host.ask("/api/games"))["games"]:
        while not stop.is_set() and b'"done"' in host.ask("/replay", game=game["id"], review="1"):
            pass


def cpu(*processes: psutil.Process) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in processes)


def latency(tables: int, seconds: float) -> None:
    print(f"{'Milliseconds':<34} Moves  Median   95th  Peer 95th  Ratio   CPU")
    with serving(Pace()) as (host, server), ThreadPoolExecutor(tables + 3) as pool:
        for title in (f"{tables} tables", "with a hint always due", "with a review running"):
            clients, stop = [host.table(4) for _ in range(tables)], threading.Event()
            until, spent = time.time() + seconds, cpu(server)
            jobs = [pool.submit(client.play, until, think=1) for client in clients]
            if "hint" in title:
                pool.submit(host.table(9).play, until, hints=True)
            elif "review" in title:
                pool.submit(reviews, host, stop)
            peer = 1000 * np.percentile(empty_requests(host, until), 95)
            stop.set()
            waits = [wait for job in jobs for wait in job.result()]
            median, slow = 1000 * np.percentile(waits, [50, 95])
            work = 1000 * (cpu(server) - spent) / len(waits)  # The server's own, for each move.
            moves = f"{len(waits):>6}{median:>8.1f}{slow:>7.1f}"
            print(f"{title:<34}{moves}{peer:>11.1f}{slow / peer:>7.1f}{work:>6.1f}")


def waits(lives: int, players: int, think: float) -> None:
    with serving(Pace(0.25, 0.25)) as (host, server):
        time.sleep(4)  # The coach starts, and catches up with the first game.
        (client := host.table(lives, players)).play(think=think, hints=True)
        began, spent = time.perf_counter(), cpu(server)
        while b'"done"' in client.ask("/replay", review="1"):
            pass
        print(f"Review: {time.perf_counter() - began:.2f} s, {cpu(server) - spent:.2f} s of CPU")
        median, slow = 1000 * np.percentile(client.hints, [50, 95])
        print(f"{len(client.hints)} hints: median {median:.0f} ms, 95th percentile {slow:.0f} ms")
        time.sleep(2)
        spent = cpu(server, *server.children())
        time.sleep(3)
        print(f"Waiting for 3 s: {cpu(server, *server.children()) - spent:.2f} s of CPU")


def memory(games: int) -> None:
    with serving(Pace(0, 0)) as (host, process):
        for done in range(1, games + 1):
            host.table(2).play()
            if done % (games // 4) == 0:
                sizes = (each.memory_info().rss / 2**20 for each in (process, *process.children()))
                print(f"After {done} games: {' + '.join(f'{size:.1f}' for size in sizes)} MiB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["moves", "waits", "memory"])
    parser.add_argument("--tables", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--lives", type=int, default=4)
    parser.add_argument("--players", type=int, default=2)
    parser.add_argument("--think", type=float, default=1.5)
    options = parser.parse_args()
    if options.only in (None, "moves"):
        latency(options.tables, options.seconds)
    if options.only in (None, "waits"):
        waits(options.lives, options.players, options.think)
    if options.only in (None, "memory"):
        memory(options.games)
