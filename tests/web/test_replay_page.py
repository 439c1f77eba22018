"""The replay in a real browser."""

import functools
import itertools
import math
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from table_helpers import data_folder  # noqa: F401
from web_helpers import DESKTOP, MARKUP, PHONE, READ_TABLE, check_looks, data_in, names, played

from thirtyone.env import KNOCK, Rules, parse_cards, score
from thirtyone.env.record import Seat
from thirtyone.env.render.description import lives_text
from thirtyone.evaluation.coach.reasons import LONGEST
from thirtyone.table.hints import move_rows
from thirtyone.table.history.reviews import KeptReview
from thirtyone.web import Page, commentary, pages, replay

pytestmark = pytest.mark.usefixtures("data_folder")

STEP_THROUGH = f"""() => Array.from({{ length: Number(slider.max) + 1 }}, () => {{
    document.body.hidden = true;  // Laying out each table would take most of the time.
    const table = ({READ_TABLE})();
    document.getElementById("forward").click();
    return table;
}})"""

SIZES = [(360, 640), (667, 375), (844, 390), (1024, 600)]
BOXES = """(selectors) => selectors.map((each) => {
    const { x, y, width, height } = document.querySelector(each).getBoundingClientRect();
    return [x, y, width, height].map(Math.round);
})"""
# As Safari does.
LIMIT_HISTORY = """const times = [], replace = history.replaceState.bind(history);
history.replaceState = (...given) => {
    if (times.at(-100) > performance.now() - 10000) throw new DOMException("", "SecurityError");
    times.push(performance.now());
    replace(...given);
};"""


@functools.cache
def reviewed():
    """A game of two people and two bots, its review, and the page of that."""
    seats = [Seat(MARKUP), Seat("W" * 40), Seat("玩家" * 20, "easy"), Seat("ليلى", MARKUP)]
    record = played(4, Rules(lives=1), seats=seats)
    page = replay(record, review=True)
    return record, KeptReview(record).review(), page


def address_in(page):
    """Playwright's own copy of it can lag behind a tap."""
    return page.evaluate("location.href")


def middle_of(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def type_key(page, key, code, **more):
    """As a keyboard with another layout would, or one whose key is held."""
    page.dispatch_event("body", "keydown", {"key": key, "code": code, **more})


def address_of(page):
    page.save("game.html")
    return Path("game.html").resolve().as_uri()


def tables_of(record, viewer):
    """What the engine holds after each deal and move, as `viewer` may see it."""
    game, rules = record.start(), record.rules

    def in_play():
        view = game.view(0)
        hands = [
            names(hand)
            if viewer in (None, seat)
            else sorted(names(view.known[seat]) + ["?"] * (len(hand) - len(view.known[seat])))
            if hand
            else []
            for seat, hand in enumerate(game.hands)
        ]
        return {
            "hands": hands,
            "lives": [lives_text(lives, rules) for lives in game.lives],
            "pile": names(view.pile[-1:])[0] if view.pile else None,
            "stock": view.stock_size,
            "knocker": None if view.knocker is None else str(view.knocker),
        }

    shown = 0
    for action in [*record.moves, None]:
        for result in game.results[shown:]:
            yield {"hands": list(map(names, result.hands))}
        shown = game.hands_played
        if action is not None:
            yield in_play()
            game.step(action)


@pytest.mark.parametrize(
    ("players", "rules", "viewer"),
    [(2, "county", None), (3, "three-lives", 1), (4, Rules(lives=2), 3), (2, "small", 0)],
)
def test_each_step_shows_what_the_engine_holds(visit, players, rules, viewer):
    record = played(players, rules, seed=players)
    page = visit(address_of(replay(record)))
    page.select_option("#viewer", "all" if viewer is None else str(viewer))
    for shown, true in zip(page.evaluate(STEP_THROUGH), tables_of(record, viewer), strict=True):
        assert {key: shown[key] for key in true} == true
        for hand, total in zip(shown["hands"], shown["totals"], strict=True):
            if len(hand) == 3 and total:
                assert total.replace(",", " ").split()[0] == str(
                    score(parse_cards(" ".join(hand)), record.rules)
                )
            assert not (total and "?" in hand)


def test_every_control_works_by_pointer_and_by_keyboard(visit):
    record = played()
    second_hand = next(at for at, (game, _) in enumerate(record.positions()) if game.hands_played)
    page = visit(address := address_of(replay(record)))
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    steps = [
        ("Next move", "ArrowRight", "Hand 1 · move 1 "),
        ("Next hand", "Shift+ArrowRight", f"Hand 2 · move {second_hand} "),
        ("Previous move", "ArrowLeft", f"Hand 1 · move {second_hand} "),
        ("Previous hand", "PageUp", "Hand 1 · move 0 "),
    ]
    for by_key, (label, key, where) in itertools.product((True, False), steps):
        page.keyboard.press(key) if by_key else page.get_by_label(label).click()
        expect(page.locator("#where")).to_contain_text(where)
    page.locator("#moves button").nth(2).click()
    assert address_in(page) == f"{address}#move=2"
    page.locator("#slider").fill("1")
    expect(page.locator("#where")).to_contain_text("move 1 ")
    for key in "++ ":
        page.keyboard.press(key)
    expect(page.locator("#speed")).to_have_value("4")
    expect(page.locator("#where")).to_contain_text("move 3 ")
    page.get_by_label("Pause").click()
    page.keyboard.press("End")
    expect(page.locator(".caption")).to_contain_text("won the game")
    assert not requests
    expect(visit(f"{address}#move=3").locator("#where")).to_contain_text("move 3 ")
    expect(visit(address_of(replay(record, move=4))).locator("#where")).to_contain_text("move 4 ")


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_a_drawn_card_flies_from_the_stock_unless_motion_is_reduced(visit, motion):
    record = played()
    page = visit(f"{address_of(replay(record))}#move={record.moves.index(0)}", motion=motion)
    distance = page.evaluate("""() => {
        document.getElementById("forward").click();
        const [card, stock] = [".new", ".stock .card"].map((it) => document.querySelector(it));
        const middle = ({ x, y, width, height }) => [x + width / 2, y + height / 2];
        const [from, to] = [card, stock].map((it) => middle(it.getBoundingClientRect()));
        return Math.hypot(from[0] - to[0], from[1] - to[1]);
    }""")
    assert (distance < 2) == (motion != "reduce")


def test_the_review_leads_to_each_mistake_whatever_the_names(visit):
    record, review, saved = reviewed()
    page = visit(address_of(saved), DESKTOP)
    mistakes = [made for made in review.decisions if made.cost]
    assert page.locator(".blunder").count() == len(mistakes) > 1
    for made in mistakes[:2]:
        page.click("#mistake")
        assert address_in(page).endswith(f"#move={made.number + 1}")
        assert page.locator("#note .meter").all_text_contents() == [
            row.wins for row in move_rows(made.moves) if row.wins
        ]
    page.locator(".blunder").last.press("Enter")
    assert address_in(page).endswith(f"#move={mistakes[-1].number + 1}")
    assert page.locator(".name").all_text_contents() == [seat.name for seat in record.seats]
    assert page.locator("img").count() == 0
    check_looks(page)
    page.set_viewport_size(PHONE["viewport"])
    page.evaluate("() => new Promise(requestAnimationFrame)")
    check_looks(page)
    page.select_option("#viewer", "2")
    expect(page.locator("#note")).to_contain_text("would show hidden cards")
    assert page.locator(".blunder").count() == 0
    expect(page.locator("#practise")).to_be_disabled()


def test_the_costliest_mistake_is_named_and_crowded_dots_each_open_their_own_move(visit):
    _, review, saved = reviewed()
    worst, data = review.people[0].mistakes[0], data_in(saved.html)
    data["lines"] = [line := data["lines"][0]]
    costliest = line["mistakes"][0]
    crowd = [costliest["frame"] + later for later in (1, 4, 5, 6)]
    line["mistakes"] = [costliest, *({**costliest, "frame": at, "says": ""} for at in crowd)]
    page = visit(address_of(Page("", pages.page("replay/page", "Crowded", data))), PHONE)
    page.get_by_text(f"Costliest: move {worst.number + 1}, {worst.played.move}").tap()
    assert address_in(page).endswith(f"#move={worst.number + 1}")
    dots = [middle_of(dot) for dot in page.locator(".blunder").all()]
    assert math.dist(dots[2], dots[3]) < 6  # So each covers the middle of the one before.
    for spot, frame in zip([*dots[2:], dots[0]], [*crowd[1:], costliest["frame"]], strict=True):
        page.mouse.click(*spot)
        assert page.input_value("#slider") == str(frame)


def test_at_any_size_the_reason_is_whole_and_nothing_moves_under_the_finger(visit, monkeypatch):
    record, review, _ = reviewed()
    longest = ("A knock would fail 81% of the time, since they can take K♥. " * 6)[:LONGEST]
    reasons = itertools.cycle([longest, "Short."])
    monkeypatch.setattr(commentary, "reason_for", lambda _: next(reasons))
    monkeypatch.setattr(KeptReview, "finish", lambda *_: review)
    page = visit(address_of(replay(record, review=True)), PHONE)
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("() => new Promise(requestAnimationFrame)")
        page.evaluate("mistake.scrollIntoView()")
        places = page.evaluate(BOXES, steady := ["#mistake", "#slider", ".plot", "#moves"])
        for _ in range(5):
            page.evaluate("mistake.click()")
            *now, (_, top, _, tall) = page.evaluate(BOXES, [*steady, ".reason"])
            assert now == places and top + tall <= height
            assert page.evaluate("[note.scrollHeight, note.scrollWidth]") == page.evaluate(
                "[note.clientHeight, note.clientWidth]"
            )
            assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_knock_at_any_seat_of_four_does_not_widen_a_small_phone(visit):
    seats = [Seat("W" * 40), Seat("玩家" * 20, "easy"), Seat("Chen", "expert"), Seat("D", "net")]
    record = played(4, Rules(lives=2), seats=seats)
    page = visit(address := address_of(replay(record)), PHONE, motion="no-preference")
    at = next(
        at
        for at, (game, action) in enumerate(record.positions())
        if action == KNOCK and game.view(0).history
    )
    for seat in range(4):
        page.goto(f"{address}#move={at}&seat={seat}")
        expect(page.locator("#viewer")).to_have_value(str(seat))
        assert page.evaluate("forward.click(), document.documentElement.scrollWidth") == 360


def test_the_closed_menu_tells_long_names_apart_on_a_phone(visit):
    seats = [Seat(f"Grandmother Anna {end}") for end in ("Smithson", "Smithsen")]
    page, shown = visit(address_of(replay(played(seats=seats, moves=20))), PHONE), []
    for seat in "01":
        page.select_option("#viewer", seat)
        shown.append(page.locator("#viewer").screenshot())
    assert shown[0] != shown[1]
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_a_double_click_in_the_list_stays_on_its_move(visit):
    page = visit(address_of(replay(played(4))))
    (x, y, width, height), *_ = page.evaluate(BOXES, ["#moves"])
    page.mouse.click(*(spot := (x + width / 2, y + height - 10)))
    first = address_in(page)
    page.wait_for_timeout(650)  # Too slow for the guard: the entry itself must not have moved.
    page.mouse.click(*spot)
    assert address_in(page) == first and "#" in first


def test_space_plays_after_a_click_and_presses_a_button_that_was_tabbed_to(visit):
    page = visit(address_of(replay(played())))
    page.click("#hand-forward")
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_attribute("aria-label", "Pause")
    page.keyboard.press("Space")
    expect(page.locator("#play")).to_have_attribute("aria-label", "Play")
    page.keyboard.press("Home")
    page.click("#hand-back")
    for key in ("Tab", "Tab", "Tab", "Space"):
        page.keyboard.press(key)
    expect(page.locator("#where")).to_contain_text("move 1 ")
    expect(page.locator("#play")).to_have_attribute("aria-label", "Play")


def test_the_keys_work_on_a_russian_and_a_french_layout(visit):
    _, review, saved = reviewed()
    page = visit(address_of(saved))
    first, second, *_ = (made.number + 1 for made in review.decisions if made.cost)
    type_key(page, "ь", "KeyM")
    assert address_in(page).endswith(f"#move={first}")
    type_key(page, "m", "Semicolon")
    assert address_in(page).endswith(f"#move={second}")
    type_key(page, "м", "KeyV")
    expect(page.locator("#viewer")).to_have_value("0")
    type_key(page, "-", "Digit6")
    expect(page.locator("#speed")).to_have_value("0.5")


def test_a_reload_keeps_the_move_and_the_seat_after_many_steps_and_with_no_storage(visit):
    page = visit(address_of(replay(played(4))))
    page.add_init_script(LIMIT_HISTORY)
    for name in ("localStorage", "sessionStorage"):
        page.add_init_script(f"Object.defineProperty(window, '{name}', {{ get() {{ throw 1 }} }})")
    page.reload()
    page.select_option("#viewer", "2")
    page.evaluate("""() => {
        document.body.hidden = true;  // So that the steps are quick on any machine.
        for (let step = 0; step < 120; step++) forward.click();
        document.body.hidden = false;
    }""")
    before = page.inner_text("#where"), page.evaluate(READ_TABLE)
    hand, move, _ = re.findall(r"\d+", before[0])
    expect(page).to_have_url(re.compile(f"#(move={move}|hand={hand})&seat=2$"))
    page.reload()
    assert (page.inner_text("#where"), page.evaluate(READ_TABLE)) == before
    assert int(move) > 100 and "?" in before[1]["hands"][0] + before[1]["hands"][1]


def test_a_held_arrow_draws_once_for_each_paint_and_piles_up_no_flights(visit):
    page = visit(address_of(replay(played(4))), motion="no-preference")
    seen = page.evaluate("""async () => {
        const held = { key: "ArrowRight", repeat: true, bubbles: true };
        let drawn = 0;
        const counter = new MutationObserver((changes) => (drawn += changes.length));
        counter.observe(document.querySelector(".seats"), { childList: true });
        for (let paint = 0; paint < 3; paint++) {
            for (let n = 0; n < 10; n++)
                document.body.dispatchEvent(new KeyboardEvent("keydown", held));
            await new Promise(requestAnimationFrame);
        }
        return [Number(slider.value), drawn, document.getAnimations().length];
    }""")
    assert seen == [30, 3, 0]


def test_two_replays_in_one_notebook_keep_apart(visit):
    outputs = [replay(played(players))._repr_html_() for players in (2, 3)]
    Path("notebook.html").write_text(f"<meta charset=utf-8>{''.join(outputs)}", "utf-8")
    page = visit(Path("notebook.html").resolve().as_uri())
    first, second = (page.frame_locator("iframe").nth(at) for at in (0, 1))
    first.get_by_label("Next move").click()
    page.keyboard.press("ArrowRight")
    expect(first.locator("#where")).to_contain_text("move 2 ")
    expect(second.locator("#where")).to_contain_text("move 0 ")
    expect(second.locator(".seat")).to_have_count(3)
