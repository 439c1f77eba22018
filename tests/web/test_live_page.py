"""The live table in a real browser."""

import dataclasses
import re

import pytest
from playwright.sync_api import expect
from table_helpers import ALONE, data_folder, press, sit, stacked  # noqa: F401
from web_helpers import (
    DESKTOP,
    MARKUP,
    PHONE,
    READ_TABLE,
    act,
    check_looks,
    played,
    saved,
    stage_of,
)

from thirtyone.env import Rules
from thirtyone.env.record import Seat, load_record
from thirtyone.table.history.catalogue import list_games
from thirtyone.web.server import live_table

pytestmark = pytest.mark.usefixtures("data_folder")

HANDS = "KH QH 2S", "KS QS 9D"


def take_turn(page, by_keyboard, knock):
    press, tap = page.keyboard.press, page.click
    if knock:
        return (
            act(page, press, "k")
            if by_keyboard
            else act(page, tap, "text=Knock >> visible=true >> nth=-1")
        )
    act(page, press, "d") if by_keyboard else act(page, tap, ".stock button")
    if by_keyboard:
        press("ArrowLeft")
    return act(page, press, "Enter") if by_keyboard else act(page, tap, ".hand button >> nth=0")


@pytest.mark.parametrize(("size", "by_keyboard"), [(DESKTOP, True), (PHONE, False)])
def test_a_whole_game_from_the_start_page_to_its_review(serve, visit, size, by_keyboard):
    page = visit(serve(host=None).address, size)
    page.fill("[aria-label='Name in seat 1']", MARKUP)
    page.select_option("#seat-1", "medium")
    page.select_option("#seat-2", "easy")
    page.select_option("#preset", "house")
    page.select_option("#lives", "1")
    expect(page.locator("#about-rules")).to_contain_text("no coins")
    page.keyboard.press("Tab"), page.click("#deal")
    turns = 0
    while (stage := stage_of(page)) != "over":
        if stage == "showdown":
            assert "?" not in str(page.evaluate(READ_TABLE)["hands"])
            act(page, page.keyboard.press, "Enter") if by_keyboard else act(
                page, page.click, "text=Continue"
            )
        else:
            turns += 1
            take_turn(page, by_keyboard, turns > 1 and page.is_enabled("[data-key=k]"))
    (game,) = list_games().games
    assert game.finished and game.seats == ((MARKUP, None), ("Ada", "medium"), ("Bruno", "easy"))
    expect(page.locator(".seat:has(.won) .name")).to_have_text(game.seats[game.winner][0])
    with page.context.expect_page() as opened:
        page.keyboard.press("r") if by_keyboard else page.click("#review")
    expect(opened.value.locator(".legend")).to_contain_text(MARKUP[:15])
    opened.value.close()
    act(page, page.click, "text=Rematch")
    page.click("#leave")
    expect(page.locator(".games li")).to_have_count(2)
    expect(page.locator("#progress")).to_contain_text("easy + medium")
    expect(page.locator("[aria-label='Name in seat 1']")).to_have_value(MARKUP)
    check_looks(page)


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_controls_follow_the_turn(serve, visit, size):
    saved(stacked(*HANDS, seats=ALONE, pile="5H", stock="2C 3C 4C 5C"))
    page = visit(serve(host=None).address, size)
    page.click("text=Resume")
    own = page.locator("[data-place='0']")
    expect(own.locator(".total")).to_have_text("20 in hearts")
    expect(own.locator(".idle")).to_have_attribute("data-card", "2S")
    expect(page.locator(".piles button")).to_have_count(2)
    page.click("text=Hint")
    expect(page.locator("#hint tbody tr")).to_have_count(3)
    check_looks(page)
    page.click("#rules")
    expect(page.locator("dialog")).to_contain_text("An ace is 11")
    page.keyboard.press("PageDown")
    page.wait_for_function("dialog.querySelector('.content').scrollTop > 0")
    page.keyboard.press("d")
    page.keyboard.press("Escape")
    page.click("#hint")
    page.click(".pile button")
    expect(own.locator(".keep")).to_have_attribute("data-card", "5H")
    expect(own.locator("button")).to_have_count(3)
    expect(own.locator("button .keep")).to_have_count(0)
    expect(page.locator("[data-key=k]")).to_be_disabled()
    page.wait_for_timeout(700)  # Sooner, it would be taken for a double tap.
    page.click(".keep")
    expect(page.locator("#prompt")).to_contain_text("You must keep the card")
    page.get_by_label("Throw the 2 of spades").dblclick()
    expect(page.locator(".caption")).to_contain_text("Ada")
    assert load_record(list_games().games[0].path).moves[:2] == (1, 5)


def test_with_an_empty_stock_the_knock_button_shows_the_hands(serve, visit):
    rules = Rules(2, deck="KH QH 2S KS QS 9D 2C")
    record = stacked(*HANDS, seats=ALONE)
    record = dataclasses.replace(record, rules=rules, decks=(record.decks[0][:7],))
    page = visit(serve(host=None).resume(record).address)
    expect(page.locator("#prompt")).to_contain_text('"Show hands" ends the hand, and the lowest')
    page.click("button:has-text('Show hands')")
    expect(page.locator(".headline")).to_have_text("Showdown: the stock ran out")


def test_a_double_tap_or_a_held_key_never_lifts_the_cover(serve, visit):
    screen = serve(host=None).resume(stacked(*HANDS, pile="5H", stock="2C 3C"))
    page = visit(screen.address, PHONE)

    def still_covered(name, hand):
        expect(page.locator("#cover h2")).to_have_text(f"{name}'s turn")
        assert stage_of(page) == screen.state()["stage"] == "cover"
        assert not [card for card in hand.split() if f'data-card="{card}"' in page.content()]

    still_covered("Ann", HANDS[0])
    act(page, page.keyboard.press, "Enter")
    act(page, page.keyboard.press, "d")
    act(page, page.keyboard.down, "Enter")
    stage_of(page)
    for _ in range(3):
        page.keyboard.down("Enter")
    page.keyboard.up("Enter")
    still_covered("Bob", HANDS[1])
    expect(page.locator("#cover")).to_contain_text("Ann drew and threw")
    check_looks(page)
    page.click("text=Show my cards")
    act(page, page.click, ".stock button")
    page.evaluate("""() => new MutationObserver(() => cover.querySelector("button")?.click())
        .observe(cover, { childList: true })""")
    page.click(".hand button >> nth=3")
    still_covered("Ann", HANDS[0])


def test_two_phones_see_each_move_and_come_back_when_cut_off(serve, visit):
    screen = visit(serve().resume(stacked(*HANDS, pile="5H", rules=Rules(lives=1))).address)
    expect(screen.locator("dialog img")).to_have_count(2)
    check_looks(screen)
    links = screen.locator("dialog a").all_text_contents()
    ann, bob = (visit(link, PHONE, refusals=True) for link in links)
    expect(screen.locator("dialog")).to_be_hidden()
    ann.tap(".pile button")
    for page in (bob, screen):
        expect(page.locator(".caption")).to_have_text("Ann took 5♥.")
    assert bob.evaluate(READ_TABLE)["hands"] == [["5H", "?", "?", "?"], ["9D", "KS", "QS"]]
    assert screen.evaluate(READ_TABLE)["hands"][1] == ["?"] * 3
    bob.context.set_offline(True)
    expect(bob.locator("#trouble")).to_contain_text("Connection lost")
    ann.get_by_label("Throw the 2 of spades").tap()
    expect(ann.locator("#prompt")).to_contain_text("Waiting for Bob")
    bob.context.set_offline(False)
    expect(bob.locator("#trouble")).to_be_hidden()
    bob.tap("[data-key=k]")
    ann.reload()
    expect(ann.locator("#prompt")).to_have_text("Bob knocked: this is your last turn.")
    take_turn(ann, by_keyboard=False, knock=False)
    for page in (ann, bob):
        expect(page.locator(".headline")).to_have_text("Showdown: Bob knocked")
    check_looks(bob)
    ann.tap("text=Continue")
    expect(bob.locator(".headline")).to_contain_text("won the game")


LONG_NAMES = "Grandmother Alexandria A", "Grandmother Alexandria B"
WIDE_NAMES = "山田\u3000太郎", "👩\u200d🍳 Lee"
SIZES = [(320, 568), (360, 640), (568, 320), (667, 375), (768, 1024), (1024, 600), (1280, 620)]
# What is off the screen, cut short, or under something else.
HIDDEN_AMONG = """(selector) => [...document.querySelectorAll(selector)].filter((each) => {
    const { left, right, top, bottom } = each.getBoundingClientRect();
    const corners = [[left + 5, top + 5], [right - 5, bottom - 5]];
    return corners.some(([x, y]) => !each.contains(document.elementFromPoint(x, y)))
        || (each.id && each.scrollWidth > each.clientWidth);
}).map((each) => each.outerHTML.slice(0, 80))"""
# What sticks out of its tile, or has too little room. Only a name may end in an ellipsis.
CUT_OFF = """(selector) => [...document.querySelectorAll(selector)].filter((each) => {
    const [own, tile] = [each, each.closest(".tile")].map((it) => it.getBoundingClientRect());
    const outside = own.left < tile.left || own.right > tile.right || own.bottom > tile.bottom;
    const short = each.matches(".lives, .last") && each.scrollWidth > each.clientWidth;
    return !own.width || outside || short;
}).map((each) => each.outerHTML.slice(0, 80))"""
OVERLAP = """([one, other]) => {
    const boxes = (selector) => [...document.querySelectorAll(selector)]
        .map((each) => each.getBoundingClientRect()).filter((box) => box.width);
    return boxes(one).flatMap((a) => boxes(other).map((b) =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom));
}"""


NAMES = (
    *LONG_NAMES,
    *WIDE_NAMES,
    "Maximilian Featherstonehaugh",
    "Jo",
    "Bartholomew III",
    "Pri",
    "Sam",
)
MORE_HANDS = "3D 4D 5S", "7C 8C 2D", "JH 3C 6S", "JS 3H 6D", "JD 3S 6C", "JC 7D 6H", "10H 4C 7S"


def crowded_last_turn(seats, last="d"):
    """Every rival holds a card that was seen, the first has knocked, and the second must throw."""
    hands, people = (*HANDS, *MORE_HANDS)[:seats], list(map(Seat, NAMES[:seats]))
    press(
        controller := sit(stacked(*hands, seats=people, pile="5H")), "p1" * 2 * seats + "k" + last
    )
    return controller.record


@pytest.mark.parametrize("seats", [4, 9])
def test_a_hint_is_whole_and_covers_no_card_at_any_size(serve, visit, monkeypatch, seats):
    hint_for, reason = live_table.hint_for, ("The longest reason has 300 letters. " * 9)[:300]
    monkeypatch.setattr(live_table, "hint_for", lambda view: hint_for(view)._replace(reason=reason))
    page = visit(serve().resume(crowded_last_turn(seats)).phones()[1].address, PHONE)
    page.tap("[data-key=h]")
    expect(page.locator("#hint .reason")).to_have_text(reason)
    expect(page.locator(".tile .seen:visible")).to_have_count(8 if seats == 9 else 0)
    for width, height in SIZES:
        page.set_viewport_size({"width": width, "height": height})
        parts = "#hint, #hint .reason, .piles .slot, .hand button"
        assert page.evaluate(HIDDEN_AMONG, parts) == [], (width, height)
        assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize("seats", [4, 9])
def test_a_crowded_phone_shows_every_name_mark_and_warning(serve, visit, seats):
    page = visit(serve().resume(crowded_last_turn(seats)).phones()[1].address, PHONE)
    expect(page.locator(".name")).to_have_text(list(NAMES[:seats]))
    assert page.locator(".name .shared + *").all_text_contents() == ["A", "B"]
    assert page.evaluate(HIDDEN_AMONG, ".knocked") == []
    overlaps = page.evaluate(OVERLAP, [".knocked", ".seen .mark, .name"])
    assert len(overlaps) >= seats and not any(overlaps)
    page.wait_for_timeout(700)  # Sooner, it would be taken for a double tap.
    page.tap(".stock .slot")
    expect(page.locator("#prompt")).to_have_text(
        "Grandmot…A knocked: this is your last turn. Throw a card first."
    )
    check_looks(page)


def test_nine_seats_show_all_that_they_hold_in_play_at_a_showdown_and_in_the_replay(serve, visit):
    def check_tiles(parts, sizes):
        for width, height in sizes:
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate(CUT_OFF, parts) == [], (width, height)
            assert sum(page.evaluate(OVERLAP, [".tile", ".tile, .piles, .verdict"])) == 8
            assert page.evaluate("document.documentElement.scrollWidth") == width

    host = serve()
    page = visit(host.resume(crowded_last_turn(9)).phones()[1].address, PHONE)
    expect(page.locator(".last")).to_have_text(["knocked", *[re.compile("took .+, threw .+")] * 7])
    check_tiles(".tile :is(.name, .lives, .last, .seen)", SIZES)
    page.goto(host.resume(crowded_last_turn(9, "d4" * 8), "ended").phones()[1].address)
    expect(page.locator(".paid")).not_to_have_count(0)
    check_tiles(".tile :is(.name, .lives, .total, .card, .paid)", SIZES)
    page.goto(f"http://{host.host}/replay?key={host.key}&game=ended#move=36")
    expect(page.locator(".last")).to_have_count(8)
    check_tiles(".tile :is(.name, .lives, .total, .last, .card)", [(360, 640)])
    check_looks(page)


def test_the_start_page_seats_nine_and_remembers_the_house_rules(serve, visit):
    page, house = (
        visit(serve(host=None).address, PHONE),
        Rules(failed_knock=1, tied_knocker="pays", opening_knock=False),
    )
    for seat in range(2, 9):
        page.select_option(f"#seat-{seat}", "medium")
    page.select_option("#preset", "house")
    chosen = {
        "A failed knock": "costs one",
        "A tied knocker": "pays too",
        "Knocking": "after a round",
    }
    for caption, choice in chosen.items():
        page.get_by_label(caption).select_option(label=choice)
    expect(page.locator("#about-rules")).to_contain_text("Nobody may knock until")
    page.click("#deal")
    expect(page.locator("[data-key=k]:disabled")).to_contain_text("after a round")
    record = load_record(list_games().games[0].path)
    assert (len(record.seats), record.rules) == (9, house)
    page.click("#leave")
    expect(page.locator("#seats select:visible")).to_have_count(9)
    expect(page.locator("#house :checked")).to_contain_text(list(chosen.values()))
    check_looks(page)


def test_the_start_page_suits_a_newcomer_and_deals_what_it_shows_after_back(serve, visit):
    saved(played(4, rules=Rules(lives=1)))
    page = visit(serve(host=None).address, PHONE)
    expect(page.locator("#seat-1 :checked")).to_have_text("Easy: for beginners")
    assert all(": " in label for label in page.locator("#seat-1 optgroup *").all_text_contents())
    expect(page.locator("#progress thead th")).to_have_count(6)
    assert page.evaluate("""[...document.querySelectorAll("#progress thead th")].every((cell) => {
        const words = document.createRange();
        words.selectNodeContents(cell);
        return words.getClientRects().length <= cell.textContent.split(" ").length;
    })""")
    page.select_option("#preset", "three-lives")
    page.click("a:text('Replay')")
    page.wait_for_selector("#slider")
    page.go_back()
    expect(page.locator(".games li")).to_have_count(1)
    shown = page.input_value("#preset")
    page.click("#deal")
    stage_of(page)
    assert str(load_record(list_games().games[0].path).rules) == shown
