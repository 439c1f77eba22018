"""The server, as any program can reach it."""

import asyncio
import dataclasses
import json
import os
import shutil
import signal
import socket
import stat
import struct
import subprocess
import sys
import threading
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ifaddr
import platformdirs
import pytest
import uvicorn
from helpers import COMMAND, SAMPLES
from table_helpers import ALONE, PEOPLE, command, data_folder, press, sit, stacked  # noqa: F401
from web_helpers import Client, cards_in, data_in, names, played, saved

from thirtyone.env import Rules
from thirtyone.env.record import Record, Seat, load_record
from thirtyone.table.controller import Pace, Stage
from thirtyone.table.history.catalogue import list_games
from thirtyone.table.seating import named, resumed
from thirtyone.table.setup import Setup, remember_setup
from thirtyone.web.server import links, listening, live_table, room

# An imported fixture is named again as an argument.
# ruff: noqa: F811
pytestmark = pytest.mark.usefixtures("data_folder")

HANDS = "KH QH 2S", "KS QS 9D"
DEAL = {"seats": [{"name": "Sam"}, {"agent": "easy"}]}


def next_key(state, turns=0):
    return "k" if turns % 5 == 4 and "k" in state["keys"] else state["cursor"]


def test_a_phone_is_never_sent_a_hidden_card_or_the_seed(serve):
    record = Record.new(Rules(lives=2), (*PEOPLE[:2], Seat("Ada", "medium")), seed=987654321)
    screen = serve().resume(record)
    phones, path = screen.phones(), list_games().games[0].path
    for phone in phones:
        phone.state()
    turns = 0
    while (
        now := screen.until(
            lambda state: (
                "computer" not in str(state.get("prompt"))
                and "think" not in str(state.get("prompt"))
            )
        )
    )["stage"] != "over":
        if now["stage"] == "showdown":
            screen.press("enter")
        else:
            mover, turns = phones[now["table"]["mover"]], turns + 1
            mover.until(lambda state: state["stage"] == "turn")
            if turns == 1:
                mover.ok("/api/hint", {"position": now["position"]})
            mover.press(next_key(mover.state(), turns))
    record = load_record(path)
    games = [game.copy() for game, _ in record.positions()] + [record.replay()]
    for seat, device in [*enumerate(phones), (None, screen)]:
        states = [heard for heard in device.heard if "table" in heard]
        assert len(states) > 20 and str(record.seed) not in str(device.heard)
        for state in states:
            game, hand = games[int(state["position"].split("-")[2])], state["table"]["hand"] - 1
            view = game.view(seat or 0)
            if hand < game.hands_played:
                moves = view.histories[hand]
                may_see = [*sum(game.results[hand].hands, ()), *(move.card for move in moves)]
                may_see.append(record.decks[hand][3 * sum(map(bool, game.results[hand].hands))])
            else:
                own = () if seat is None else view.hand
                may_see = [*own, *view.pile, *sum(view.known, ()), *(m.card for m in view.history)]
            assert cards_in(state) <= set(names(set(may_see) - {None}))
    review = phones[1].review()
    assert all(frame["open"][::2] == frame["hidden"][::2] for frame in review["frames"])
    assert {frame["note"]["seat"] for frame in review["frames"] if "note" in frame} == {1}


def test_a_seat_moves_only_for_itself_and_can_be_taken_back(serve):
    screen = serve().resume(stacked(*HANDS))
    ann, bob = screen.phones()
    position = ann.state()["position"]
    for device in (bob, screen):
        for key in ("enter", "d"):
            assert device.ask("/api/press", {"key": key, "position": position})[0] == 409
        assert device.ask("/api/hint", {"position": position})[0] == 409
    stream = ann.events()
    assert next(stream)["stage"] == "turn"
    screen.ok("/api/take-back", {"seat": 0})
    assert not list(stream) and ann.ask("/api/table")[0] == 403
    assert screen.state()["stage"] == "cover"


def test_each_route_needs_its_own_kind_of_key(serve):
    host = serve()
    screen = host.resume(stacked(*HANDS))
    phone, strangers = screen.phones()[0], [host.holding(key) for key in ("", "é", host.key[:-1])]
    hosts = [("/",), ("/api/games",), ("/api/deal", DEAL), ("/api/resume", {"game": "game"})]
    screens = [("/api/links",), ("/api/take-back", {"seat": 1})]
    seats = [(f"/{path}",) for path in ("table", "replay", "api/table", "api/state", "api/events")]
    seats += [(f"/api/{path}", {"position": ""}) for path in ("press", "hint", "help")]
    for requests, refused in [(hosts, [screen, phone]), (screens, [phone]), (seats, [])]:
        for client in (*refused, *strangers):
            assert [client.ask(*request)[0] for request in requests] == [403] * len(requests)
    assert phone.ask("/replay", game="game")[0] == 403
    assert phone.ask("/replay")[0] == 409


@pytest.mark.parametrize(
    ("host", "origin", "fetched", "status"),
    [
        ("localhost:8000", "http://localhost:8000", "same-origin", 200),  # A forwarded port.
        ("[::1]:8000", None, None, 200),
        ("Hub.Test", "https://hub.test", None, 200),
        ("xn--bcher-kva.test:8000", None, None, 200),
        ("127.0.0.1:1", "https://hub.test", None, 200),  # Proxies that rewrite the host.
        ("127.0.0.1:1", "http://localhost:8000", "same-origin", 200),
        ("127.0.0.1:1", "http://127.0.0.1:2", None, 403),
        ("localhost:1", "http://localhost:2", "same-site", 403),
        ("hub.test", "http://hub.test:2", None, 403),
        ("example.test", "http://example.test", "same-origin", 403),
        ("hub.test.example.test", None, None, 403),
        ("localhost", "null", None, 403),
        ("localhost", "http://a", None, 403),
        ("[", None, None, 403),
    ],
)
def test_any_port_and_the_allowed_names_get_in_and_other_sites_do_not(
    serve, host, origin, fetched, status
):
    client = serve(allowed=["https://hub.test:8443/user/ann/", "Bücher.test"])
    headers = {"Host": host, "Origin": origin, "Sec-Fetch-Site": fetched}
    headers = {name: value for name, value in headers.items() if value}
    assert client.ask("/", None, headers)[0] == client.ask("/api/help", {}, headers)[0] == status


def test_without_a_host_it_listens_on_loopback_and_offers_no_seat(serve):
    host = serve(host=None)
    assert host.address.startswith("http://127.0.0.1:")
    assert host.resume(stacked(*HANDS)).ask("/api/links")[0] == 403


def test_bad_requests_get_a_4xx_and_load_nothing(serve, tmp_path, caplog):
    (tmp_path / "trap.py").write_text("open('sprung', 'w')")
    saved(Record.new(Rules(), (Seat("You"), Seat("Ada", str(tmp_path / "trap.py"))), 1), "trap")
    host, elsewhere = serve(), shutil.copy(SAMPLES / "game-v1.json", tmp_path)
    bodies = [b"", b"{", b"\xff", b"[" * 4000, b" " * 5000, [], {"seats": 1}, {"seats": [{}] * 10}]
    bodies += [{"seats": [{}, {"agent": agent}]} for agent in ("trap:act", "trap.py", "")]
    bodies += [DEAL | {"rules": rules} for rules in ("x.toml", {"lives": 0}, {"deck": "AS"})]
    bodies += [
        {"seats": seats} for seats in ([{}], [{"name": "x" * 41}, {}], [{"agent": "easy"}] * 2)
    ]
    requests = [("/api/deal", body) for body in bodies] + [("/api/press",), ("/nothing",)]
    requests += [("/api/resume", {"game": id}) for id in ("trap", elsewhere, "../games/trap", "\0")]
    for request in requests:
        assert 400 <= host.ask(*request)[0] < 500, request
    assert host.ask("/replay", game=elsewhere)[0] == 404
    assert not Path("sprung").exists() and not caplog.records and len(list_games().games) == 1


def test_presses_at_one_position_move_once_even_through_two_servers(serve):
    path = saved(stacked(*HANDS, seats=ALONE))
    screens = [serve().resume(), serve().resume()]
    body = {"key": "d", "position": screens[0].state()["position"]}
    with ThreadPoolExecutor(6) as pool:
        statuses = pool.map(lambda screen: screen.ask("/api/press", body)[0], screens * 3)
    assert sorted(statuses) == [200] + [409] * 5
    assert load_record(path).moves == (0,)


def test_a_game_passes_between_the_browser_and_the_terminal(serve, command):
    host = serve()
    path = saved(stacked(*HANDS, seats=ALONE))
    stale = (screen := host.resume()).press("d")
    _, terminal = resumed(path)
    status, answer = screen.ask("/api/press", {"key": "4", "position": stale["position"]})
    assert (status, answer["error"]) == (409, live_table.IN_USE)
    terminal.release()
    assert command("play", "--resume", typed="4d")[0] == 0
    moves = load_record(path).moves
    assert screen.ask("/api/press", {"key": "1", "position": stale["position"]})[0] == 409
    assert screen.state()["position"].endswith(f"-{len(moves)}") and len(moves) > 3
    assert load_record(path).moves == moves


def test_a_table_that_was_closed_opens_again_and_follows_its_rematch(serve, monkeypatch):
    monkeypatch.setattr(room, "_MOST_OPEN", 1)
    host = serve()
    screen = host.resume(stacked(*HANDS, rules=Rules(lives=1), stock="2D 3D"))
    screen.press("enter", "k", "enter", "p", "1", "enter")
    before = screen.press("n")
    host.ok("/api/deal", DEAL)
    assert screen.state() == before and before["position"].startswith("1-")
    assert sorted(game.finished for game in list_games().games) == [False, False, True]


def test_old_links_do_not_open_another_game_in_the_same_file(serve):
    first = serve()
    old = first.resume(record := stacked(*HANDS)).phones()[0]
    saved(dataclasses.replace(record, seed=2))
    assert old.ask("/api/table")[0] == 409
    assert serve().holding(old.key).ask("/api/table")[0] == 403


def test_links_of_version_1_open_and_only_their_owner_can_read_new_ones(serve, data_folder):
    serve().resume(stacked(*HANDS))
    assert os.name == "nt" or stat.S_IMODE((data_folder / "links.json").stat().st_mode) == 0o600
    shutil.copy(SAMPLES / "links-v1.json", data_folder / "links.json")
    assert [kept.opened_by("the-second-seat") for kept in links.kept_links()] == [[1]]
    assert links.home_key() == links.home_key() and len(links.kept_links()) == 1


def test_links_of_version_2_open(data_folder):
    data_folder.mkdir()
    shutil.copy(SAMPLES / "links-v2.json", data_folder / "links.json")
    (kept,) = links.kept_links()
    assert (links.home_key(), kept.phones, kept.winners) == ("the-start-page", [1], [0])


def test_a_second_server_honours_no_revoked_link_and_follows_a_rematch(serve):
    first, second = serve(), serve()
    screen = first.resume(stacked(*HANDS, rules=Rules(lives=1), stock="2D 3D"))
    ann, other_screen = screen.phones()[0], second.holding(screen.key)
    next(stream := second.holding(ann.key).events())
    screen.ok("/api/take-back", {"seat": 0})
    other_screen.press("enter", "k", "enter", "p", "1", "enter")
    assert not list(stream)
    screen.press("n")
    assert other_screen.state() == screen.state() and screen.state()["position"].startswith("1-")
    for server in (first, second, serve()):
        assert server.holding(ann.key).ask("/api/table")[0] == 403


@pytest.mark.parametrize("agent", ["trap:act", "trap.py", "{}/trap.py", "{}/trap.py:act"])
def test_no_stored_file_makes_the_server_or_the_table_import_code(
    serve, command, data_folder, monkeypatch, agent
):
    Path("trap.py").write_text("open('sprung', 'w').close()")
    monkeypatch.syspath_prepend(Path.cwd())
    seats = Seat("You"), Seat("Ada", agent.format(Path.cwd()))
    record = stacked(*HANDS, seats=ALONE)
    screen = (host := serve()).resume(record)
    saved(dataclasses.replace(record, seats=seats))  # Under an open table, and behind kept links.
    remember_setup(Setup(seats, Rules()))
    assert screen.ask("/api/table")[0] == serve().holding(screen.key).ask("/table")[0] == 409
    assert "never trusted" in serve().ask("/api/resume", {"game": "game"})[1]["error"]
    assert [seat["agent"] for seat in data_in(host.ok("/"))["seats"]] == [None, "easy"]
    assert host.ok("/api/games")["games"] and host.review(game="game")["frames"]
    assert "never trusted" in command("play", "--resume")[2]
    assert not Path("sprung").exists()


def test_a_phone_is_offered_real_networks_before_virtual_ones(monkeypatch):
    adapters = {
        "lo": "127.0.0.1",
        "Ethernet 2": "192.168.56.1",
        "VMware Virtual Ethernet Adapter": "192.168.80.7",
        "docker0": "172.17.0.1",
        "utun3": "10.8.0.6",
        "eth1": "169.254.3.4",
        "wlan0": "172.20.10.2",
    }
    found = [ifaddr.Adapter(n, n, [ifaddr.IP(ip, 24, n)]) for n, ip in adapters.items()]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: found)
    first, *others = listening.network_addresses()
    assert first == "172.20.10.2" and len(others) == 5


def test_the_server_does_not_use_the_systems_default_loop(serve, monkeypatch):
    """On Windows, that one stops listening when a client resets while it is being accepted."""
    loops = []
    monkeypatch.setattr(asyncio.events, "new_event_loop", None)
    monkeypatch.setattr(uvicorn.Server, "run", None)
    monkeypatch.setattr(room, "kept_links", lambda: loops.append(asyncio.get_running_loop()) or [])
    host = serve()
    with socket.create_connection(("127.0.0.1", host.port)) as rude:
        linger = struct.pack("hh" if os.name == "nt" else "ii", 1, 0)
        rude.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
    assert host.ask("/api/table")[0] == 403
    assert [type(loop) for loop in loops] == [asyncio.SelectorEventLoop]


def test_a_replay_in_a_hidden_folder_is_opened_from_one_that_a_snap_can_read(
    command, monkeypatch, tmp_path
):
    monkeypatch.setenv("THIRTYONE_DATA", str(tmp_path / ".local"))
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.setattr(platformdirs, "user_downloads_path", lambda: tmp_path / "Downloads")
    opened = []
    monkeypatch.setattr(webbrowser, "open", lambda address: opened.append(address) or True)
    saved(played())
    _, output, errors = command("replay")
    (copy,) = (tmp_path / "Downloads" / "thirtyone").iterdir()
    assert opened == [copy.as_uri()] and copy.as_uri() in errors
    assert copy.read_bytes() == Path(output.strip()).read_bytes()


def test_a_showdown_waits_for_every_phone_but_not_for_ever(serve):
    for limit, stage in [(60, "showdown"), (0, "turn")]:
        host = serve(pace=Pace(0, 0, showdown=limit))
        ann, bob = host.resume(stacked(*HANDS), id=f"{limit}").phones()
        next(bobs_page := bob.events())
        ann.press("k"), bob.press("d", "4")
        ann.press("enter")
        assert bob.until(lambda state: state["stage"] == stage)  # noqa: B023
        bobs_page.close()


def test_nine_phones_join_and_one_that_is_out_holds_nobody_up(serve):
    hands = ["2S 3H 4D", *(f"{rank}S {rank}H {rank}D" for rank in "56789JQK")]
    seats = [Seat(f"Guest {number}") for number in range(9)]
    screen = serve(pace=Pace(0, 0, showdown=600)).resume(
        stacked(*hands, seats=seats, rules=Rules(1))
    )
    loser, *others = phones = screen.phones()
    assert [phone.state()["front"] for phone in phones] == screen.state()["phones"] == [*range(9)]
    pages = [phone.events() for phone in phones]
    assert [len(cards_in(next(page))) for page in pages] == [4] * 9  # Its hand, and the pile.
    loser.press("k")
    for phone in others:
        phone.press("d", "4")
    stages = [phone.press("enter")["stage"] for phone in others]
    assert stages[:-1] == ["showdown"] * 7 and stages[-1] != "showdown"
    assert loser.state()["prompt"].startswith("You are out.")


def test_once_the_last_person_is_out_the_result_comes_at_once(serve):
    hands = ["2S 3H 4D", *(f"{rank}S {rank}H {rank}D" for rank in "56789JQK")]
    seats = named([Seat("Sam"), *[Seat("", "medium")] * 8])
    controller = sit(stacked(*hands, seats=seats, rules=Rules(2)))
    press(controller, "k")
    while controller.stage is Stage.COMPUTER:
        controller.play(controller.computer_move())
    screen = serve(pace=Pace(600, 600, showdown=600)).resume(controller.record)
    screen.press("enter")
    assert "won the game" in screen.until(lambda state: state["stage"] == "over")["headline"]


def test_an_agent_that_cannot_see_so_many_seats_is_refused_before_the_deal(serve, command):
    host, seats = serve(), [{"name": "Sam"}, *[{"agent": "net-v1"}] * 4]
    status, answer = host.ask("/api/deal", {"seats": seats})
    assert status == 400 and "net-v1 cannot play here" in answer["error"]
    for arguments in (["play", *["--vs", "net-v1"] * 4], ["watch", *["net-v1"] * 5]):
        assert "cannot play here" in command(*arguments)[2]
    assert not list_games().games and len(data_in(host.ok("/"))["seats"]) == 2


def test_a_slow_hint_and_a_failed_agent_stop_only_their_own_tables(serve, monkeypatch):
    Path("bot.py").write_text("def act(view):\n    raise KeyError(view)\n")
    asked, answered = threading.Event(), threading.Event()
    hint_for = live_table.hint_for
    monkeypatch.setattr(
        live_table, "hint_for", lambda view: (asked.set(), answered.wait(60), hint_for(view))[2]
    )
    host = serve(["bot.py"])
    failing = host.resume(stacked(*HANDS, seats=(ALONE[0], Seat("Ada", os.path.abspath("bot.py")))))
    hinted, other = (host.resume(stacked(*HANDS, seats=ALONE), id) for id in "ab")
    with ThreadPoolExecutor() as pool:
        hint = pool.submit(hinted.ok, "/api/hint", {"position": hinted.state()["position"]})
        assert asked.wait(60)
        failing.press("k")
        stopped = failing.until(lambda state: "stopped" in state)
        assert other.press("d")["stage"] == "turn" and not hint.done()
        answered.set()
    assert hint.result()["key"] in "dpk"
    assert "KeyError" in stopped["stopped"] and not cards_in(stopped["stopped"])
    assert "K♠" in host.reports[0]


def test_the_start_page_remembers_the_table_and_gives_the_figures_of_stats(serve, command):
    saved(played(rules=Rules(lives=1)))
    host = serve()
    host.ok("/api/deal", DEAL | {"rules": {"lives": 2}})
    offered = data_in(host.ok("/"))
    assert offered["seats"] == [{"name": "Sam", "agent": None}, {"name": "", "agent": "easy"}]
    assert offered["rules"]["lives"] == 2
    host.review(game="game")
    past, stats = host.ok("/api/games"), json.loads(command("stats", "--json")[1])
    assert past["progress"].items() < stats.items() and stats["reviewed"]
    assert [game["resumable"] for game in past["games"]] == [True, False]


@pytest.mark.skipif(os.name == "nt", reason="it sends signals")
def test_a_killed_server_goes_on_from_the_last_move_and_ctrl_c_stops_it():
    def started(port):
        arguments = [*COMMAND, "serve", "--no-open", "--host", "127.0.0.1", "--port", str(port)]
        return subprocess.Popen(arguments, stdout=-1, stderr=-1, text=True)

    with started(0) as first:
        try:
            host = Client(first.stdout.readline().strip())
            phone = host.resume(stacked(*HANDS)).phones()[0]
            before = phone.press("d")
        finally:
            first.kill()
    with started(host.port) as second:
        try:
            second.stdout.readline()
            assert phone.state() == before and host.ask("/")[0] == 403
            next(open_page := phone.events())
            second.send_signal(signal.SIGINT)
            assert second.wait(30) == 0 and "Traceback" not in second.stderr.read()
            open_page.close()
        finally:
            second.kill()


def test_what_stops_it_from_starting_is_said_in_one_line(command, monkeypatch):
    def refusal(*flags):
        status, output, errors = command("serve", "--no-open", *flags)
        assert (status, output, errors.count("\n")) == (1, "", 1)
        return errors

    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refusal("--port", taken.getsockname()[1])
    assert "--port must be" in refusal("--port", 70000)
    assert "needs one name" in refusal("--allow-host", "*.example.test")
    assert "unknown agent" in refusal("--vs", "nobody")
    monkeypatch.setitem(sys.modules, "segno", None)
    assert "thirtyone[web]" in refusal()
