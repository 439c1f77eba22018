"""The replay in a real browser."""

import itertools
from pathlib import Path

import pytest
from playwright.sync_api import expect
from table_helpers import data_folder  # noqa: F401
from web_helpers import DESKTOP, MARKUP, PHONE, READ_TABLE, check_looks, names, played

from thirtyone.env import Rules, parse_cards, score
from thirtyone.env.record import Seat
from thirtyone.env.render.text import lives_text
from thirtyone.table.hints import move_rows
from thirtyone.table.history.reviews import KeptReview
from thirtyone.web import replay

pytestmark = pytest.mark.usefixtures("data_folder")

STEP_THROUGH = f"""() => Array.from({{ length: Number(slider.max) + 1 }}, () => {{
    const table = ({READ_TABLE})();
    document.getElementById("forward").click();
    return table;
}})"""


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
    assert page.url == f"{address}#move=2"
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


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_review_leads_to_each_mistake_whatever_the_names(visit, size):
    seats = [Seat(MARKUP), Seat("W" * 40, "easy"), Seat("玩家" * 20, "easy"), Seat("ليلى", MARKUP)]
    record = played(4, Rules(lives=1), seats=seats)
    page = visit(address_of(replay(record, review=True)), size)
    mistakes = [made for made in KeptReview(record).decisions if made.cost]
    assert page.locator(".blunder").count() == len(mistakes) > 1
    for made in mistakes[:2]:
        page.click("#mistake")
        assert page.url.endswith(f"#move={made.number + 1}")
        assert page.locator("#note .meter").all_text_contents() == [
            row.wins for row in move_rows(made.moves) if row.wins
        ]
    page.locator(".blunder").last.click()
    assert page.url.endswith(f"#move={mistakes[-1].number + 1}")
    assert page.locator(".name").all_text_contents() == [seat.name for seat in seats]
    assert page.locator("img").count() == 0
    check_looks(page)
    page.select_option("#viewer", "1")
    expect(page.locator("#note")).to_contain_text("would show hidden cards")
    assert page.locator(".blunder").count() == 0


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
