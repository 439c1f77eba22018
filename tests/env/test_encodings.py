import numpy as np
import pytest
from helpers import HOUSE_RULES, dealt, play, positions

from thirtyone.env import card_name, card_names, card_value, decode, get_encoding, score
from thirtyone.env.encodings import history

CARDS, COMPACT = get_encoding("cards"), get_encoding("compact")


def views(players):
    for number, game in enumerate(
        positions(players, players, "three-lives", every=3 if players < 5 else 17)
    ):
        yield game.view(number % players)


def observed(encoding, view):
    return get_encoding(encoding, len(view.lives)).observe(view)


def read(encoding, view):
    return dict(line.split(": ", 1) for line in decode(observed(encoding, view)[0]).splitlines())


@pytest.mark.parametrize("players", [2, 3, 4, 9])
def test_the_cards_decoder_agrees_with_the_view(players):
    for view in views(players):
        said = read(CARDS, view)

        def place(seat, view=view):
            return "none" if seat is None else f"+{(seat - view.seat) % players}"

        assert said["hand"] == (card_names(view.hand) or "none")
        assert said["pile"] == (card_names(sorted(view.pile)) or "none")
        assert said["pile_top"] == (card_names(view.pile[-1:]) or "none")
        assert said["stock_size"] == str(view.stock_size)
        assert said["lives"].split() == list(map(str, np.roll(view.lives, -view.seat)))
        assert (said["dealer"], said["knocker"]) == (place(view.dealer), place(view.knocker))
        for seat in range(players):
            for kind, block in [("take", "taken"), ("throw", "thrown")]:
                cards = {move.card for move in view.history if move[:2] == (seat, kind)}
                assert said[f"{block} {place(seat)}"] == (card_names(sorted(cards)) or "none")
        turns = [index for index, move in enumerate(view.history) if move.kind != "throw"]
        recent = [
            f"{place(seat)} {kind}" + ("" if card is None else f" {card_name(card)}")
            for seat, kind, card in view.history[turns[-16:][0] if turns else 0 :]
        ]
        assert said["history"] == (", ".join(recent) or "none")


@pytest.mark.parametrize("players", [2, 3, 4, 9])
def test_the_compact_decoder_agrees_with_the_view(players):
    for view in (view for view in views(players) if view.hand):
        said = read(COMPACT, view)
        values = sorted(int(card[:-1]) for card in said["hand"].split())
        assert values == sorted(map(card_value, view.hand))
        assert float(said["score"]) == score(view.hand, view.rules)
        assert said["stock_size"] == str(view.stock_size)
        assert said["lives"].split() == [str(n) for n in np.roll(view.lives, -view.seat) if n]


@pytest.mark.parametrize("encoding", [CARDS, COMPACT], ids=["cards", "compact"])
@pytest.mark.parametrize("players", [2, 3, 4, 9])
def test_masks_name_exactly_the_legal_moves_and_values_stay_in_range(encoding, players):
    for view in views(players):
        observation, mask = observed(encoding, view)
        meant = sorted(encoding.action(view, each) for each in np.flatnonzero(mask))
        assert meant == list(view.legal_actions)
        assert 0 <= observation.min() <= observation.max() <= 1


def test_a_pile_card_passed_over_for_a_draw_is_left():
    said = read(CARDS, play(dealt("KH QH 2C", "8S 6H 3C", pile="4H"), "pass").view(1))
    assert (said["left +1"], said["left +0"]) == ("4♥", "none")


def test_compact_does_not_care_which_suit_is_which():
    hearts = play(dealt("KH QH 2C", "8S 6H 3C", pile="4S", stock="9D"), "draw")
    clubs = play(dealt("KC QC 2D", "8H 6C 3D", pile="4H", stock="9S"), "draw")
    np.testing.assert_equal(COMPACT.observe(hearts.view(0)), COMPACT.observe(clubs.view(0)))


def test_the_decoder_refuses_what_is_no_observation():
    with pytest.raises(ValueError, match="not shape"):
        decode(np.zeros(7))


@pytest.mark.parametrize("players", [2, 3, 4, 9])
def test_history_tells_the_games_latest_events_across_hands(players):
    for game in positions(5, players, every=7 if players < 5 else 97):
        view, told = game.view(game.to_move), []
        for moves, result in zip(view.histories, view.results, strict=True):
            told += [(move.seat, move.kind) for move in moves if move.kind != "throw"]
            told += [(seat, result.scores[seat]) for seat, hand in enumerate(result.hands) if hand]
        told += [(move.seat, move.kind) for move in view.history if move.kind != "throw"]
        observation, layout = observed("history", view)[0], get_encoding("history", players).layout
        events = layout.split(observation)["events"]
        seen = []
        for event in map(
            (history.EVENT if players < 5 else history.WIDE_EVENT).split, events[events.any(axis=1)]
        ):
            kinds = "draw", "take", "knock", "show", round(31 * event["score"][0])
            seat = (event["seat"].argmax() + view.seat) % players
            seen.append((seat, kinds[event["kind"].argmax()]))
        assert seen == told[-history.WINDOW :]
        assert f"hand: {card_names(view.hand)}" in decode(observation)
        assert ("earlier hands: none" in decode(observation)) == (not view.results)


@pytest.mark.parametrize("name", ["cards", "compact", "history"])
def test_a_wide_form_shows_the_house_rules_and_all_that_the_narrow_one_does(name):
    narrow, wide = get_encoding(name), get_encoding(f"{name}-9")
    places = narrow.layout.places_in(wide.layout)
    for number, house in enumerate(HOUSE_RULES):
        for game in positions(number, 2 + number % 3, house, every=29):
            view = game.view(game.to_move)
            (few, mask), (many, same_mask) = narrow.observe(view), wide.observe(view)
            np.testing.assert_allclose(many[places], few, rtol=0.03)  # Turns are out of 209.
            np.testing.assert_equal(mask, same_mask)
            flags = [house[key] != HOUSE_RULES[0][key] for key in house]
            assert wide.layout.split(many)["house_rules"].tolist() == flags
            assert np.delete(many, places).sum() == sum(flags)
            assert ("a tied knocker pays" in decode(many)) == flags[1]


@pytest.mark.parametrize("name", ["cards", "compact", "history"])
def test_a_narrow_form_refuses_a_fifth_seat(name):
    game, said = next(positions(0, 5)), f"room for 4 players, not 5.*reads {name}-9"
    with pytest.raises(ValueError, match=said):
        get_encoding(name).observe(game.view(0))
    with pytest.raises(ValueError, match=said):
        get_encoding(name).observe_rows(game.states, np.arange(1))
