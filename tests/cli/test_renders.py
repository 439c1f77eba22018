"""The environments' text and picture, at the largest table."""

from helpers import dealt, play

from thirtyone.env import describe
from thirtyone.env.render import picture

HANDS = [f"{rank}S {rank}H {rank}D" for rank in (10, *"2356789J")]


def test_the_text_has_each_rivals_last_turn_and_a_line_for_each_shown_hand():
    game = play(dealt(*HANDS), *["pass"] * 9)
    assert all(f"player_{seat} drew" in describe(game.view(0)) for seat in range(1, 9))
    lines = describe(play(game, "knock", *["pass"] * 8).view(0)).splitlines()
    assert "  player_1 2♠ 2♥ 2♦ = 2, paid 1" in lines and max(map(len, lines)) <= 80


def test_no_card_in_the_picture_lies_on_another_seats_or_off_the_felt(monkeypatch):
    boxes = []

    def lay(image, cards, centre, top, gap):
        half = (gap * (len(cards) - 1) + 58) / 2
        boxes.append((centre - half, centre + half, top, top + 82))

    monkeypatch.setattr(picture, "_lay", lay)
    picture.draw(play(dealt(*HANDS), "pass", "draw").view(0))
    meetings = [
        a[0] < b[1] and b[0] < a[1] and a[2] < b[3] and b[2] < a[3] for a in boxes for b in boxes
    ]
    assert sum(meetings) == len(boxes) == 11
    assert all(
        0 < left < right < picture.WIDTH and 0 < top < foot < picture.HEIGHT
        for left, right, top, foot in boxes
    )
