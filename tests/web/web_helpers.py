"""Games to replay, a client for the server, and reading a page as a person would."""

import contextlib
import http.client
import json
import random
import re
import time
import urllib.parse

from axe_playwright_python.sync_playwright import Axe
from helpers import patient_move

from thirtyone.env import card_name, load_rules
from thirtyone.env.record import Record, Seat, save_record
from thirtyone.table.controller import Pace
from thirtyone.table.history.folder import games_folder

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
QUICK = Pace(0, 0, showdown=0.3)
MARKUP = "</script><img src=x onerror=alert(1)>&\"'"

READ_TABLE = """() => ({
    hands: [...document.querySelectorAll(".seat")].map((seat) =>
        [...seat.querySelectorAll(".card")].map((card) => card.dataset.card ?? "?").sort()),
    totals: [...document.querySelectorAll(".total")].map((total) => total.textContent),
    lives: [...document.querySelectorAll(".lives")].map((lives) => lives.textContent),
    pile: [...document.querySelectorAll(".pile .card")].at(-1)?.dataset.card ?? null,
    stock: Number(document.querySelector(".stock").dataset.size),
    knocker: document.querySelector(".seat:has(.knocked)")?.dataset.seat ?? null,
})"""


def names(cards):
    return sorted(card_name(card, ascii=True) for card in cards)


def played(players=2, rules="county", seed=1, seats=None, moves=10_000):
    """A game of patient random moves."""
    seats = seats or [Seat("You"), *(Seat(f"Bot {n}", "easy") for n in range(1, players))]
    record, rng, made = Record.new(load_rules(rules), seats, seed), random.Random(seed), []
    game = record.start()
    while not game.over and len(made) < moves:
        made.append(patient_move(game, rng, knocks=0.4))
        game.step(made[-1])
    return record.extended(made, game)


def saved(record, id="game"):
    games_folder().mkdir(parents=True, exist_ok=True)
    save_record(path := games_folder() / f"{id}.json", record)
    return path


def data_in(html):
    return json.loads(re.search(r'id="data">(.*?)</script>', html)[1])


def cards_in(content):
    """Every card that a message names, in either spelling."""
    text = json.dumps(content, ensure_ascii=False).translate(str.maketrans("♠♥♦♣", "SHDC"))
    return set(re.findall(r"(?<![\w-])(?:10|[2-9AJQK])[SHDC](?![\w-])", text))


def stage_of(page):
    """Once the table can be answered."""
    page.wait_for_selector("main [data-key]:enabled")
    return page.get_attribute("body", "data-stage")


def act(page, action, target):
    before = page.evaluate("JSON.stringify(document.body.dataset)")
    action(target)
    page.wait_for_function("was => JSON.stringify(document.body.dataset) !== was", arg=before)


def check_looks(page):
    """Axe finds nothing serious, and nothing sticks out at the sides."""
    found = Axe().run(page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert not [(each["id"], each["nodes"][0]["html"]) for each in serious]
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


class Client:
    """Whoever holds one address. `heard` is every answer that it has had."""

    def __init__(self, address):
        parts = urllib.parse.urlsplit(address)
        self.address, self.host, self.port = address, parts.netloc, parts.port
        self.key, self.heard = parts.query.removeprefix("key="), []

    def holding(self, key):
        return Client(f"http://{self.host}/table?key={key}")

    def _send(self, path, body=None, headers=(), **query):
        connection = http.client.HTTPConnection(self.host, timeout=120)
        target = f"{path}?{urllib.parse.urlencode({'key': self.key, **query})}"
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection.request("GET" if body is None else "POST", target, content, dict(headers))
        return connection

    def ask(self, *request, **query):
        with contextlib.closing(self._send(*request, **query)) as connection:
            response = connection.getresponse()
            text = response.read().decode()
        self.heard.append(json.loads(text) if "json" in response.headers["content-type"] else text)
        return response.status, self.heard[-1]

    def ok(self, *request, **query):
        status, answer = self.ask(*request, **query)
        assert status == 200, answer
        return answer

    def events(self):
        with contextlib.closing(self._send("/api/events")) as connection:
            for line in connection.getresponse():
                if line.startswith(b"data: {"):
                    self.heard.append(json.loads(line[6:]))
                    yield self.heard[-1]

    def resume(self, record=None, id="game"):
        if record:
            saved(record, id)
        return self.holding(self.ok("/api/resume", {"game": id})["key"])

    def phones(self):
        return [Client(each["link"]) for each in self.ok("/api/links")]

    def state(self):
        return self.ok("/api/table")

    def press(self, *keys):
        for key in keys:
            self.ok("/api/press", {"key": key, "position": self.state()["position"]})
        return self.state()

    def until(self, wanted):
        return next(state for state in self.events() if wanted(state))

    def review(self, **query):
        while "done" in (data := data_in(self.ok("/replay", review=1, **query))):
            time.sleep(0.05)
        return data
