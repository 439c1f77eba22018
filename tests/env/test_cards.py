import pytest
from hypothesis import given
from hypothesis import strategies as st

from thirtyone.env import action_name, card_names, parse_cards


@pytest.mark.parametrize(
    "text",
    [
        "AH 10H 9C",
        "ah,th,9c",
        "A♥ 10♥ 9♣",
        "A♥\ufe0f, Th;9♣\ufe0f",
        "AH10H9C",
        " A♡\u00a0１０h\t9c\n",
        "ace of hearts, ten of hearts and the nine of clubs",
        "Ace of Hearts 10 of hearts 9 clubs",
        "ace and ten of hearts, a nine of clubs",
        "an ace, 10 of ♥; nine-of-clubs",
        "♥A ♥10 ♣9",
        "♥\ufe0fA♥T♣9",
        "HA 10H c9",
        "A ♥ 10 ♥ 9 ♣",
        "heart ace, hearts 10, club nine",
    ],
)
def test_cards_are_read_as_people_type_them(text):
    assert parse_cards(text) == (13, 22, 47)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("AH 1H", "1H"),
        ("AX", "AX"),
        ("KH kh", "K♥"),
        ("KH, king of hearts", "K♥ is given twice"),
        ("2C ace of harts 3C", "'harts'"),
        ("2C ace of roses 3C", "'ace of roses'"),
        ("kings", "'kings'"),
        ("AH, K, QH", "'K'"),
        ("a 9 of clubs", "'a'"),  # The nine, or the ace and the nine?
        ("♥AK", "♥AK"),
    ],
)
def test_a_wrong_card_is_named(text, named):
    with pytest.raises(ValueError, match=named):
        parse_cards(text)


@given(st.lists(st.integers(0, 51), unique=True), st.booleans())
def test_names_read_back(cards, ascii):
    assert parse_cards(card_names(cards, ascii)) == tuple(cards)


@given(st.text() | st.text("AKQJT0123456789shdcſ♠♥♦♣\ufe0f ,\x1b"))
def test_any_text_is_read_or_refused_in_one_clean_line(text):
    try:
        cards = parse_cards(text)
    except ValueError as error:
        assert str(error).isprintable()
    else:
        assert set(cards) <= set(range(52)) and len(set(cards)) == len(cards)


def test_actions_have_names():
    assert [action_name(each) for each in (0, 1, 2, 3, 28)] == [
        *("draw", "take", "knock", "show", "throw Q♥")
    ]
