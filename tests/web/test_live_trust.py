"""What a family relies on, in a real browser: gestures, privacy, restarts, patience and proxies."""

import contextlib
import http.client
import http.server
import threading

import pytest
from playwright.sync_api import expect
from table_helpers import ALONE, PEOPLE, data_folder, press, sit, stacked  # noqa: F401
from web_helpers import DESKTOP, PHONE, act, check_looks, saved, stage_of

from thirtyone.env import DRAW, KNOCK, TAKE, THROW, Rules, parse_cards
from thirtyone.env.record import load_record
from thirtyone.table.controller import Pace

pytestmark = pytest.mark.usefixtures("data_folder")

HANDS = "KH QH 2S", "KS QS 9D"
PATIENT = Pace(0, 0, showdown=600)
FACES = ".hand [data-card]"
NO_STORAGE = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("Blocked", "SecurityError"); } })"""


def centre(page, selector):
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def at_last_showdown(*hands, seats=None):
    """With one life each, the first knocks and the others pass."""
    record = stacked(*hands, seats=seats, rules=Rules(lives=1), stock="2D 3D")
    press(controller := sit(record), "k" + "d4" * (len(hands) - 1))
    return controller.record


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["mouse", "finger"])
def test_one_gesture_is_one_move(serve, visit, size):
    host, page = serve(host=None), visit("about:blank", size, motion="no-preference")
    # The browser's own clock would stretch a gesture on a busy machine.
    page.add_init_script("Object.defineProperty(Event.prototype, 'timeStamp', { value: 0 })")
    tap = page.touchscreen.tap if size is PHONE else page.mouse.click
    for place, move in [(".stock button", DRAW), (".pile button", TAKE), (None, DRAW)]:
        id = f"{move}-{bool(place)}"
        path = saved(stacked(*HANDS, seats=ALONE, pile="5H"), id)
        page.goto(host.resume(id=id).address)
        stage_of(page)
        spot = place and centre(page, place)
        for _ in range(3):
            tap(*spot) if spot else page.keyboard.press("Enter")
            page.wait_for_selector(".hand button")
            page.evaluate("document.getAnimations().forEach((flight) => flight.pause())")
        page.wait_for_timeout(100)
        assert load_record(path).moves == (move,)
    page.evaluate("document.getAnimations().forEach((flight) => flight.finish())")
    spot = centre(page, "#rules")
    tap(*spot)
    page.wait_for_selector("dialog[open]")
    tap(*spot)  # On the Close button, or on the backdrop.
    assert page.is_visible("dialog")


@pytest.mark.parametrize(
    ("draw", "throw"), [(("в", "KeyD"), ("2", "Digit2")), (("d", "KeyH"), ("é", "Digit2"))]
)
def test_the_keys_work_on_any_layout(serve, visit, draw, throw):
    path = saved(stacked(*HANDS, seats=ALONE))
    page = visit(serve(host=None).resume().address)
    script = "([key, code]) => dispatchEvent(new KeyboardEvent('keydown', { key, code }))"
    for key in (draw, throw):
        stage_of(page)
        act(page, lambda key: page.evaluate(script, key), key)
    assert load_record(path).moves[:2] == (DRAW, THROW + parse_cards("QH")[0])


def test_a_shared_screen_is_covered_whenever_someone_else_may_be_at_it(serve, visit):
    host = serve()
    screen = host.resume(stacked(*HANDS, "3D 4D 5S"))
    page = visit(host.address)

    def is_covered_and_then_lifted():
        expect(page.locator("#cover h2")).to_have_text("Ann's turn")
        assert not page.locator(FACES).count()
        page.evaluate("dialog.close()")
        page.click("text=Show my cards")
        expect(page.locator(FACES)).to_have_count(3)

    screen.press("enter")
    page.click("text=Resume")
    page.wait_for_selector("dialog img")
    is_covered_and_then_lifted()
    phone = visit(screen.phones()[1].address, PHONE, refusals=True)
    expect(phone.locator(FACES)).to_have_count(3)
    page.click("#phones")
    expect(page.locator("dialog li:has(button) img")).to_have_count(1)  # Bob can scan it again.
    page.click("text=Play on this screen")
    expect(phone.locator("#trouble")).to_contain_text("This link does not open")
    assert not phone.locator("[data-card], .total").count()
    is_covered_and_then_lifted()
    phone.reload()
    expect(phone.locator("main.panel")).to_contain_text("ask the host")
    check_looks(phone)


def test_a_restart_keeps_the_phones_the_score_and_the_way_home(serve, visit):
    host = serve()
    screen = host.resume(at_last_showdown(*HANDS))
    tally = screen.press("enter")["verdict"]
    screen.press("n")
    for phone in (phones := screen.phones()):
        phone.state()
    while (now := screen.state())["stage"] != "over":
        mover = phones[now["table"].get("mover", 0)]
        keys = mover.state().get("keys", ["enter"])
        mover.press("k" if "k" in keys else keys[0])
    before = now["verdict"]
    assert tally == "Games won: Ann 1, Bob 0" and before[11:] in ("Ann 2, Bob 0", "Ann 1, Bob 1")
    page = visit(host.address, refusals=True)
    (start := page.context.new_page()).goto(host.address)
    page.goto(screen.address)
    stage_of(page)
    host.server.stop()
    page.click("text=Rematch"), start.click("#help")
    expect(page.locator("#trouble")).to_contain_text("Connection lost")
    expect(start.locator("#problem")).to_contain_text("cannot be reached")

    serve(port=host.port)
    expect(page.locator("#trouble")).to_be_hidden()
    expect(start.locator("#problem")).to_be_hidden()
    expect(page.locator(".verdict")).to_have_text(before)
    assert "reached" not in page.inner_text("main")
    phones[0].press("n"), phones[1].press("n")
    expect(page.locator("#prompt")).to_contain_text("who plays on a phone")
    page.click("#leave")
    expect(page.locator("#deal")).to_be_visible()


def test_a_phones_hand_stays_off_the_screen_even_if_no_phone_can_come_back(serve, visit):
    (screen := serve().resume(stacked(*HANDS))).phones()[0].state()
    page = visit(serve(host=None).holding(screen.key).address)
    expect(page.locator("#prompt")).to_have_text("Waiting for Ann, who plays on a phone…")
    page.click("#phones")
    page.click("text=Play on this screen")
    expect(page.locator("#cover h2")).to_have_text("Ann's turn")


def test_nobody_is_hurried_from_a_showdown_or_a_result(serve, visit):
    screen = serve(pace=PATIENT).resume(at_last_showdown("2H 3H 2S", HANDS[1]))
    (ann, bob), page = screen.phones(), visit(screen.phones()[0].address, PHONE)
    expect(page.locator(".verdict")).to_contain_text("costs two, but Ann had only one life left")
    expect(page.locator(".paid")).to_have_text("Paid 1")
    stage_of(page)
    assert bob.press("enter")["prompt"] == "Waiting for Ann…"
    page.tap("text=Continue")
    expect(page.locator(".headline")).to_have_text("Bob won the game!")
    page.goto("about:blank")  # As when she is in the review.
    assert bob.press("n")["prompt"] == "Waiting for Ann…"
    page.goto(ann.address)
    expect(page.locator("#prompt")).to_contain_text("when everyone is ready")
    expect(page.locator("#review")).to_be_visible()
    act(page, page.tap, "text=Rematch")
    assert bob.state()["position"].startswith("1-")


@pytest.fixture
def proxy():
    """Leads from another port on loopback to a server, and returns the host's address there."""
    proxies, done = [], threading.Event()

    def start(host, prefix="", rewrite=False, hold=False):
        class Forward(http.server.BaseHTTPRequestHandler):
            def forward(self):
                if not self.path.startswith(f"{prefix}/"):
                    return self.send_error(404)
                headers = {**self.headers, **({"Host": host.host} if rewrite else {})}
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                upstream = http.client.HTTPConnection(host.host)
                with contextlib.closing(upstream), contextlib.suppress(OSError, http.client.error):
                    upstream.request(self.command, self.path.removeprefix(prefix), body, headers)
                    answer = upstream.getresponse()
                    if hold and "event-stream" in answer.headers["content-type"]:
                        return done.wait()
                    self.send_response(answer.status)
                    self.send_header("content-type", answer.headers["content-type"])
                    self.end_headers()
                    while chunk := answer.read1():
                        self.wfile.write(chunk)

            do_GET = do_POST = forward

            def log_message(self, *_):
                pass

        proxies.append(server := http.server.ThreadingHTTPServer(("127.0.0.1", 0), Forward))
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}{prefix}/?key={host.key}"

    yield start
    done.set()
    for server in proxies:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize(
    "kind",
    [{}, {"prefix": "/user/ann/proxy/3131", "rewrite": True}, {"hold": True}],
    ids=["another port", "a prefix", "events held back"],
)
def test_a_game_is_played_through_a_proxy_with_storage_blocked(serve, proxy, visit, kind):
    path = saved(stacked(*HANDS, seats=ALONE, rules=Rules(lives=1), stock="2D 3D"))
    page = visit(proxy(serve(host=None, pace=Pace(0.1)), **kind), script=NO_STORAGE)
    page.click("text=Resume")
    page.click("[data-key=k]")
    page.click("text=Continue", timeout=9000)  # At 10 seconds, a silent page would join afresh.
    with page.context.expect_page() as opened:
        page.click("#review")
    opened.value.wait_for_selector("#slider")
    opened.value.close()
    page.click("#leave")
    expect(page.locator("#finished li")).to_have_count(1)
    assert load_record(path).moves[0] == KNOCK


def test_ones_own_move_shows_with_no_event_and_no_poll(serve, visit):
    page = visit("about:blank")
    for route in ("events", "state"):
        page.route(f"**/api/{route}?*", lambda _: None)
    page.goto(serve(host=None).resume(stacked(*HANDS, seats=ALONE)).address)
    page.click(".stock button")
    expect(page.locator(".hand button")).to_have_count(4, timeout=9000)
    page.unroute_all(behavior="ignoreErrors")


def test_under_an_allowed_name_the_seats_links_carry_that_name(serve, proxy, visit):
    saved(stacked(*HANDS, seats=PEOPLE[:2]))
    address = proxy(serve(host=None, allowed=["hub.localhost"]), prefix="/cards")
    page = visit(address := address.replace("127.0.0.1", "hub.localhost"))
    page.click("text=Resume")
    link = page.inner_text("dialog a >> nth=0")
    assert link.startswith(f"{address.partition('?')[0]}table?key=")
    expect(visit(link, PHONE).locator(FACES)).to_have_count(3)
