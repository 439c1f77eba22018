"""Practising a review's mistakes, in the saved file."""

import dataclasses
from pathlib import Path

import pytest
from playwright.sync_api import expect
from table_helpers import data_folder, stacked  # noqa: F401
from test_replay_page import address_in, address_of, middle_of, reviewed, type_key
from web_helpers import DESKTOP, PHONE, READ_TABLE, cards_in, check_looks, names, played

from thirtyone.env import DRAW, KNOCK, SHOW, TAKE, THROW, card_name, load_rules
from thirtyone.table.history.reviews import KeptReview
from thirtyone.table.report import reason_for_each
from thirtyone.web import replay
from thirtyone.web.replay_page import replay_of

pytestmark = pytest.mark.usefixtures("data_folder")


def control_for(page, action):
    if action >= THROW:
        return page.locator(f"button:has([data-card='{card_name(action - THROW, ascii=True)}'])")
    name = {DRAW: "Draw from the stock", TAKE: "Take the", KNOCK: "Knock", SHOW: "Show hands"}
    return page.get_by_role("button", name=name[action])


def right_and_wrong(made):
    return [m for m in made.moves if not m.charge], [m for m in made.moves if m.charge]


def practising(visit, saved, size=DESKTOP):
    page = visit(address_of(saved), size)
    page.press("#practise", "Enter")
    return page


def page_of_one(monkeypatch, review, made, *moves):
    """A review of one decision, with these figures, as that seat's phone would get it."""
    made, seat = dataclasses.replace(made, moves=moves), made.view.seat
    person = next(each for each in review.people if each.seat == seat)
    person = dataclasses.replace(person, decisions=(made,))
    review = dataclasses.replace(review, decisions=(made,), people=(person,))
    monkeypatch.setattr(KeptReview, "finish", lambda *_: review)
    return replay_of(review.record, review=True, only=seat)


def check_shows_only(page, view):
    """The table is the seat's view, and no word on the page names an unseen card or a figure."""
    shown = page.evaluate(READ_TABLE)
    for seat, hand in enumerate(shown["hands"]):
        known = view.hand if seat == view.seat else view.known[seat]
        assert [card for card in hand if card != "?"] == names(known)
        assert bool(shown["totals"][seat]) == (seat == view.seat)
    assert (shown["stock"], shown["pile"]) == (view.stock_size, [None, *names(view.pile[-1:])][-1])
    public = [move.card for move in view.history if move.card is not None]
    words = page.inner_text("body")
    assert cards_in(words.split()) <= set(names([*view.hand, *view.pile, *public]))
    assert "%" not in words and not page.is_visible(".plot") and not page.is_visible(".idle")
    assert page.evaluate("document.activeElement.id") == "count"


def test_each_mistake_comes_up_costliest_first_as_its_seat_saw_it(visit):
    _, review, saved = reviewed()
    page = practising(visit, saved)
    for person in review.people:
        if person.seat:
            page.select_option("#whose", str(person.seat))
        for at, made in enumerate(person.mistakes):
            count = f"Mistake {at + 1} of {len(person.mistakes)}"
            expect(page.locator("#count")).to_have_text(count)
            check_shows_only(page, made.view)
            (right, wrong), why = right_and_wrong(made), reason_for_each(made)
            for tried in wrong * (at % 3 == 1):
                control_for(page, tried.action).dispatch_event("click")
                said = page.inner_text("#feedback")
                assert f"costs {tried.cost:.1%}" in said and why[tried.action] in said
                assert page.locator("#feedback table").count() == 0
            if at % 3 == 2:
                page.keyboard.press("a")
            else:
                control_for(page, right[-1].action).dispatch_event("click")
                said = page.inner_text("#feedback")
                assert "is right" in said and why[right[-1].action] in said
            expect(page.locator("#feedback .played")).to_contain_text(made.played.move)
            page.keyboard.press("n")
        total = len(person.mistakes)
        said = page.inner_text("#feedback")
        assert f"You found {total - total // 3} of {total}." in said
        assert total > 1 and f"{(total + 1) // 3} of those took more than one try" in said
    page.keyboard.press("Escape")
    expect(page.locator(".plot")).to_be_visible()


def test_a_move_as_good_as_the_best_is_right(visit, monkeypatch):
    _, review, _ = reviewed()
    made = next(made for made in review.decisions if made.cost and len(made.moves) > 2)
    other = next(move for move in made.moves[1:] if move is not made.played)
    tied = dataclasses.replace(other, equal_to_best=True)
    page = practising(
        visit, page_of_one(monkeypatch, review, made, made.moves[0], tied, made.played)
    )
    control_for(page, tied.action).click()
    page.keyboard.press("n")
    expect(page.locator("#feedback")).to_have_text("You found 1 of 1.")


@pytest.mark.parametrize("gesture", ["tap", "Enter"])
def test_a_doubled_gesture_does_one_thing(visit, gesture):
    _, review, saved = reviewed()
    page = visit(address_of(saved), PHONE)

    def twice(control):
        spot = middle_of(control)
        control.focus()
        page.keyboard.press("Shift")  # Another key, or a pause, ends a gesture.
        page.wait_for_timeout(650 * (gesture == "tap"))
        for _ in range(2):
            page.touchscreen.tap(*spot) if gesture == "tap" else page.keyboard.press(gesture)

    twice(page.locator("#practise"))
    assert address_in(page).endswith("practise=0")
    twice(page.get_by_text("See the answer"))
    expect(page.locator("#count")).to_contain_text("Mistake 1 ")
    twice(page.get_by_role("button", name="Next", exact=True))
    assert address_in(page).endswith("practise=0c")
    twice(control_for(page, right_and_wrong(review.people[0].mistakes[1])[0][0].action))
    expect(page.locator("#count")).to_contain_text("Mistake 2 ")
    assert address_in(page).endswith("practise=0ca")


def test_on_a_phone_the_verdict_is_in_sight_and_a_reload_keeps_the_score(visit):
    _, review, saved = reviewed()
    first, second, *_ = review.people[1].mistakes
    page = visit(f"{address_of(saved)}#seat=1", PHONE)
    page.press("#practise", "Enter")
    control_for(page, right_and_wrong(first)[0][0].action).tap()
    expect(page.locator("#feedback > p").first).to_be_in_viewport(ratio=1)
    check_looks(page)
    page.keyboard.press("n")
    control_for(page, second.action).dispatch_event("click")
    page.reload()
    expect(page.locator("#count")).to_contain_text("Mistake 2 ")
    check_shows_only(page, second.view)
    control_for(page, right_and_wrong(second)[0][0].action).tap()
    assert address_in(page).endswith("&seat=1&practise=1ab")


def test_a_card_is_thrown_by_its_digit_on_a_french_layout(visit):
    _, review, saved = reviewed()
    at = next(at for at, made in enumerate(review.people[0].mistakes) if made.action >= THROW)
    page = visit(f"{address_of(saved)}#practise=0{'c' * at}")
    type_key(page, "в", "KeyD")
    expect(page.locator("#feedback")).to_contain_text("Throw a card first")
    type_key(page, "&", "Digit1")
    leftmost = page.locator("[data-place='0'] .card").first.get_attribute("data-card")
    assert cards_in(page.inner_text("#feedback h3").split()) == {leftmost}


def test_at_an_empty_stock_the_hands_can_be_shown(visit, monkeypatch):
    record = played(rules=dataclasses.replace(load_rules("small"), lives=1), moves=0)
    game, moves = record.start(), []
    while not game.over:
        moves.append(SHOW if SHOW in (legal := game.legal_actions()) else legal[0])
        game.step(moves[-1])
    review = KeptReview(record.extended(moves, game), [0, 1]).finish()
    made = next(made for made in review.decisions if made.action == SHOW)
    best = next(move for move in made.moves if move.action != SHOW)
    best = dataclasses.replace(best, equal_to_best=True)
    poor = dataclasses.replace(made.played, equal_to_best=False, cost=0.25)
    page = practising(visit, page_of_one(monkeypatch, review, made, best, poor))
    expect(page.locator("#feedback")).to_contain_text("The stock is empty")
    control_for(page, SHOW).click()
    expect(page.locator("#feedback")).to_contain_text("costs 25.0%")


def test_practising_works_in_a_notebooks_frame(visit):
    _, review, saved = reviewed()
    Path("notebook.html").write_text(f"<meta charset=utf-8>{saved._repr_html_()}", "utf-8")
    frame = visit(Path("notebook.html").resolve().as_uri()).frame_locator("iframe")
    frame.locator("#practise").press("Enter")
    control_for(frame, review.people[0].mistakes[0].action).click()
    expect(frame.locator("#feedback")).to_contain_text("Try again")


def test_a_replay_without_a_review_has_nothing_to_practise(visit):
    page = visit(f"{address_of(replay(played()))}#move=2&seat=7&practise=0a")
    expect(page.locator("#where")).to_contain_text("move 2 ")
    expect(page.locator("#viewer")).to_have_value("all")
    expect(page.locator("#practise")).to_be_hidden()
