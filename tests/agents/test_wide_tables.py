"""Everything that takes a table takes one of nine, and the house rules."""

import gymnasium
import numpy as np
import pytest
from helpers import HOUSE_RULES, SAMPLES, positions, refusal

from thirtyone.agents import from_logits, from_policy, load_agent
from thirtyone.agents.policy import SHIPPED, shipped_policy
from thirtyone.agents.search.deals import likely_deals
from thirtyone.env import ENV_ID, BatchEnv, Game, Rules, get_encoding, score
from thirtyone.env.core.cards import members
from thirtyone.env.record import Record, Seat, load_record, save_record
from thirtyone.evaluation import analyse, evaluate
from thirtyone.evaluation.review import review_game

HOUSE = Rules(lives=1, **HOUSE_RULES[-1])
NO_ROOM = "room for 4 players, not 5.*train an agent that reads compact-9"


def first_legal(observation, mask):
    return mask.argmax(axis=-1)


def narrow_agents():
    logits = from_logits(load_agent("net-v1").policy.logits)
    return ["net-v1", logits, from_policy(first_legal), from_policy(first_legal, batched=True)]


@pytest.mark.parametrize("agent", narrow_agents(), ids=["v1", "logits", "one", "batched"])
def test_a_narrow_agent_is_refused_before_it_plays_but_may_play_house_rules(agent):
    for call in (
        lambda: evaluate(agent, "easy", players=5, games=5),
        lambda: evaluate("easy", agent, players=5, games=5),
        lambda: gymnasium.make(ENV_ID, opponents=[agent] * 4),
        lambda: gymnasium.make_vec(ENV_ID, 2, opponents=[agent] * 4),
        lambda: ((batch := BatchEnv(2, 5)).reset(), batch.actions(agent)),
    ):
        with pytest.raises(ValueError, match=NO_ROOM):
            call()
    assert evaluate(agent, "easy", players=4, games=8, rules=HOUSE).games == 8


@pytest.mark.parametrize("timed", [[], ["--move-seconds", 5]], ids=["untimed", "timed"])
def test_the_commands_refuse_a_narrow_agent_too(capsys, timed):
    assert "room for 4" in refusal(capsys, "evaluate", SHIPPED, "--players", 5, *timed)


def test_net_keeps_its_first_weights_for_the_tables_that_they_play():
    batch = BatchEnv(300, [2, 4, 5, 9], ["county", "three-lives", *HOUSE_RULES[1:3]], seed=1)
    batch.reset()
    states, rows, net = batch.arena.states, batch.arena.rows, shipped_policy()
    table = states["table"]
    first = (table["players"] <= 4) & (table["opening_knock"] == 1) & (table["tied_knock"] == 0)
    logits = net.rows_logits(states, rows)[0]
    for chosen, policy in [(first, load_agent("net-v1").policy), (~first, net.wide)]:
        expected = policy.rows_logits(states, rows[chosen])[0]
        np.testing.assert_allclose(logits[chosen], expected, atol=1e-4)


def test_the_wide_weights_add_no_more_than_three_megabytes():
    assert 0 < sum(each.stat().st_size for each in SHIPPED.parent.glob("wide/*")) <= 3_000_000


def test_a_widened_policy_plays_as_it_did():
    policy = load_agent("net-v1").policy
    wide, batch = policy.widened(), BatchEnv(64, [2, 3, 4], HOUSE_RULES, "compact")
    batch.reset()
    for _ in range(9):
        batch.step(batch.random_actions())
    scored = (each.rows_logits(batch.arena.states, batch.arena.rows)[0] for each in (wide, policy))
    assert wide.encoding is get_encoding("compact-9")
    np.testing.assert_allclose(*scored, atol=0.05)


@pytest.mark.parametrize("mode", ["sync", "vector_entry_point"])
def test_gymnasium_seats_eight_opponents(mode):
    envs = gymnasium.make_vec(ENV_ID, 3, mode, opponents=["medium", "net"] * 4, rules=HOUSE)
    (seen, info), ended = envs.reset(seed=0), 0
    for _ in range(60):
        seen, _, done, _, info = envs.step(info["action_mask"].argmax(axis=1))
        ended += done.sum()
    assert ended and seen.shape == (3, get_encoding("cards-9").layout.size)


def test_a_narrow_environment_cannot_grow_past_four_seats():
    with pytest.raises(ValueError, match="cards has room for 4"):
        gymnasium.make(ENV_ID).unwrapped.set_opponents(["easy"] * 4)


def test_a_game_of_nine_is_saved_and_reviewed(tmp_path):
    record = Record.new(HOUSE, [Seat(f"P{seat}", "net" if seat else None) for seat in range(9)], 3)
    game, moves, medium = record.start(), [], load_agent("medium")
    while game.hands_played < 1:
        moves.append(medium.act(game.view(game.to_move)))
        game.step(moves[-1])
    save_record(tmp_path / "nine.json", record := record.extended(moves, game))
    assert load_record(tmp_path / "nine.json") == record
    (person,) = review_game(record).people
    assert person.start == pytest.approx(1 / 9) and person.decisions


def test_a_wide_match_is_graded():
    result = evaluate("random", "easy", players=5, games=10, rules=HOUSE, grade=True)
    assert result.graded.ci95[0] <= result.graded.win_rate <= result.graded.ci95[1]
    assert sum(result.graded.costs.values()) > 0


def test_the_coachs_deals_at_nine_seats_hold_each_card_once_and_read_the_knocker():
    game, net = Game(9, seed=2), load_agent("net")
    while game.view(0).knocker is None:
        game.step(net.act(game.view(game.to_move)))
    view = game.view(game.to_move)
    deals = likely_deals(net.policy, view, 200, np.random.default_rng(0))
    for deal in deals:
        cards = [card for hand in deal["hands"].tolist() for card in members(hand)]
        assert sorted([*cards, *view.pile, *deal["deck"][52 - view.stock_size :]]) == [*range(52)]

    def knockers_score(hands):
        return np.mean([score(hand[view.knocker]) for hand in hands])

    read = knockers_score([list(map(members, each)) for each in deals["hands"].tolist()])
    assert read > knockers_score([view.sample(seed).hands for seed in range(200)]) + 2


def test_hints_at_a_wide_table_never_name_a_forbidden_knock():
    game = next(positions(0, 6, HOUSE))
    assert {each.move.split()[0] for each in analyse(game.view(game.to_move), 0, 30)} == {
        "draw",
        "take",
    }


def test_the_open_spiel_game_seats_nine_and_keeps_the_house_rules_in_its_name():
    from thirtyone.env.open_spiel import ThirtyOneGame, pyspiel

    game = pyspiel.load_game(str(ThirtyOneGame({"players": 9}, rules=HOUSE)))
    assert game.rules == HOUSE
    assert game.observation_tensor_size() == get_encoding("cards-9").layout.size
    pyspiel.random_sim_test(game, 2, serialize=False, verbose=False)


def test_a_saved_game_of_nine_from_this_release_opens():
    record = load_record(SAMPLES / "game-v1-nine.json")
    assert record.rules == HOUSE and len(record.seats) == 9 and record.replay().over
