import random
import re

import pytest
from gymnasium.utils.env_checker import check_env
from helpers import QUIET_DECK, deck_for, patient_move

from thirtyone.agents import CutOff, position_prompt, rules_prompt, text_env
from thirtyone.env import DRAW, action_name, parse_cards


def seated(*hands, opponent=lambda view: view.legal_actions[0], later=(), **options):
    env = text_env([opponent] * (len(hands) - 1), **options)
    decks = [deck_for(*hands, stock="10D 2S"), *later, QUIET_DECK]
    env.reset(seed=0, options={"decks": decks, "dealer": len(hands) - 1})
    return env


def chat(seed, **options):
    """Each step of an episode in which one reply in ten is bad."""
    env, rng, over = text_env(retries=9, **options), random.Random(seed), False
    yield env, env.reset(seed=seed)[0], 0
    while not over:
        reply = f"Move: {action_name(patient_move(env.game, rng))}" if rng.random() > 0.1 else "Eh"
        text, reward, over, truncated, _ = env.step(reply)
        assert not truncated and (over or not reward)
        yield env, text, reward


@pytest.mark.filterwarnings("ignore:.*not having a spec")
def test_gymnasium_accepts_it():
    check_env(text_env())


def test_nine_can_play_under_house_rules():
    rules = {"lives": 1, "failed_knock": 1, "tied_knocker": "pays", "opening_knock": False}
    *_, (env, text, reward) = chat(1, opponents=["medium"] * 8, rules=rules, episode="game")
    assert env.messages[0]["content"].startswith(rules_prompt(rules))
    assert "player 8 has 1" in env.messages[1]["content"]
    assert text.endswith("won the game." if reward > 0 else "out of the game.")


def test_each_message_tells_only_what_is_new():
    env = seated("AS KS QH", "2C 3D 5H")
    rules, first = env.messages
    assert rules["role"] == "system" and rules["content"].startswith(rules_prompt())
    assert first == {"role": "user", "content": position_prompt(env.game.view(0))}
    assert env.step("Move: draw")[0].splitlines()[:2] == [
        "Turn 1: player 0 (you) drew.",
        "Your cards: AS KS QH 10D. The best three that you can keep score 21.",
    ]
    text, *_, info = env.step("Move: throw QH")
    assert text.splitlines() == [
        "Turn 2: player 1 drew and threw 2S.",
        "Stock: 43 cards.",
        "Top of the pile: 2S.",
        "Nobody has knocked.",
        "Your cards: AS KS 10D. They score 21.",
        "Legal moves: draw, take or knock.",
    ]
    assert info == {"moves": ("draw", "take", "knock"), "refused": False}
    assert env.step("Move: knock")[0].splitlines()[-2:] == [
        "Result: player 0 (you) held AS KS 10D, scored 21 and lost 0 lives.",
        "Result: player 1 held 5H 3D 2C, scored 5 and lost 1 life.",
    ]


@pytest.mark.parametrize(
    ("hands", "reward"),
    [
        (("AS KS QH", "2C 3D 5H"), 1),
        (("2C 3D 5H", "AC KC QH"), -2),
        (("AS KS QH", "2C 3D 5H", "9C 8C 7H"), 0.5),
    ],
)
def test_a_hand_pays_the_rivals_mean_loss_less_ones_own(hands, reward):
    assert seated(*hands).step("Move: knock")[1:4] == (reward, True, False)


def test_a_hand_that_ends_before_the_seat_can_move_is_told_in_a_game():
    dealt_31 = deck_for("AH KH QH", "2C 3D 5S")
    text = seated("AS KS QH", "2C 3D 5H", later=[dealt_31], episode="game").step("Move: knock")[0]
    assert text.count("A new hand") == 2 and "player 1 held AH QH KH, scored 31" in text
    assert "31" not in seated("AS KS QH", "2C 3D 5H", later=[dealt_31]).step("Move: knock")[0]


@pytest.mark.parametrize("episode", ["hand", "game"])
def test_each_move_has_its_retries_and_then_the_reward_is_below_any_loss(episode):
    env = seated("AS KS QH", "2C 3D 5H", retries=1, episode=episode)
    text, reward, over, _, info = env.step("Move: show")
    assert "the stock is not empty" in text and (reward, over, info["refused"]) == (0, False, True)
    env.step("Move: draw")
    assert env.step("")[1:3] == (0, False)
    assert env.step(CutOff("Move: throw QH"))[1:3] == (-3, True)
    with pytest.raises(RuntimeError, match="call reset"):
        env.step("Move: throw QH")


@pytest.mark.parametrize("episode", ["hand", "game"])
@pytest.mark.parametrize("opponents", [["medium"], ["random", "easy", "medium"]])
def test_the_chat_only_grows_follows_its_seed_and_shows_no_hidden_card(episode, opponents):
    for seed in range(5):
        so_far, public = [], set()
        for env, text, reward in chat(seed, opponents=opponents, episode=episode):
            assert env.messages[: len(so_far)] == so_far and env.messages[-1]["content"] == text
            view, told = env.game.view(0), len(public)
            # Cards are dealt again, so only the hand in play and those just ended may be named.
            ended = range(told, len(view.results))
            public.update(ended)
            moves = [*view.history, *(move for hand in ended for move in view.histories[hand])]
            seen = {*view.hand, *view.pile, *(move.card for move in moves)}
            seen.update(
                card for hand in ended for held in view.results[hand].hands for card in held
            )
            assert {parse_cards(name)[0] for name in re.findall(r"\b\w\w?[SHDC]\b", text)} <= seen
            so_far = [dict(each) for each in env.messages]
            assert reward >= -2
        roles = [each["role"] for each in so_far]
        assert roles == ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"]
        assert list(chat(seed, opponents=opponents, episode=episode))[-1][0].messages == so_far
        if episode == "game":
            assert (reward == 1) == (env.game.winner == 0) == text.endswith("won the game.")


def test_every_turn_of_a_game_is_told_once():
    *_, (env, _, _) = chat(1, opponents=["easy", "medium"], episode="game")
    told = "\n".join(each["content"] for each in env.messages)
    turns = [move for hand in env.game.view(0).histories for move in hand if move.kind != "throw"]
    assert re.findall(r"Turn \d+: player (\d)", told) == [str(move.seat) for move in turns]


def test_a_reset_leaves_the_last_chat_whole():
    env = seated("AS KS QH", "2C 3D 5H")
    env.step("Move: knock")
    kept = env.messages
    env.reset()
    assert (len(kept), len(env.messages)) == (4, 2)


def test_mistakes_in_the_program_are_named():
    for options, cause in [({"episode": "turn"}, "hand, game"), ({"retries": -1}, "retries")]:
        with pytest.raises(ValueError, match=cause):
            text_env(**options)
    with pytest.raises(ValueError, match="the reply's text, not 0"):
        seated("AS KS QH", "2C 3D 5H").step(DRAW)
