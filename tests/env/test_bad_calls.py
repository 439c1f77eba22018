"""The engine has no bounds checks, so nothing wrong may get as far as it."""

import pickle

import gymnasium
import numpy as np
import pytest

from thirtyone.agents import load_agent
from thirtyone.env import ENV_ID, BatchEnv, Game, Rules, aec_env, score
from thirtyone.evaluation import analyse, evaluate

BAD_ACTIONS = [-1, 56, 2**63, 10**30, 1.5, 1.0, np.nan, None, "0", True, [0], np.zeros((1, 1), int)]
DECK = list(range(52))
BAD_SETUPS = [
    ({"decks": [[0, *DECK[:-1]]]}, "repeats A♠ and lacks K♣"),
    ({"decks": [DECK[:-1]]}, "52 cards"),
    ({"decks": [[*DECK[:-1], 52]]}, "0 to 51"),
    ({"decks": DECK}, "each deck"),
    ({"lives": [4]}, "one number for each"),
    ({"lives": [4, 10]}, "0 to 9"),
    ({"lives": [4, -1]}, "0 to 9"),
    ({"lives": [4, 0]}, "two seats"),
    ({"lives": 4}, "list"),
    ({"dealer": 2}, "dealer"),
    ({"dealer": -1}, "dealer"),
    ({"dealer": 0.0}, "dealer"),
]


def started(env):
    env.reset(seed=0)
    return env


SINGLES = {
    "game": lambda: Game(seed=0),
    "aec": lambda: started(aec_env()),
    "compact aec": lambda: started(aec_env(encoding="compact")),
    "gymnasium": lambda: started(gymnasium.make(ENV_ID).unwrapped),
}
BATCHES = {"batch": lambda: BatchEnv(2), "vector": lambda: gymnasium.make_vec(ENV_ID, 2)}


@pytest.mark.parametrize("make", SINGLES.values(), ids=SINGLES)
def test_a_malformed_action_raises_and_changes_nothing(make):
    env = make()
    before = pickle.dumps(env)
    for action in BAD_ACTIONS:
        with pytest.raises(ValueError, match="an action must be a whole number from 0 to"):
            env.step(action)
    assert pickle.dumps(env) == before


@pytest.mark.parametrize("make", SINGLES.values(), ids=SINGLES)
@pytest.mark.parametrize("draw", [np.int8(0), np.uint64(0), np.array(0)])
def test_numpy_integers_simply_work(make, draw):
    env = make()
    env.step(draw)
    assert 4 in map(len, getattr(env, "game", env).hands)


@pytest.mark.parametrize("make", BATCHES.values(), ids=BATCHES)
def test_malformed_batches_of_actions(make):
    env, twin = started(make()), started(make())
    wrong = [[0, each] for each in BAD_ACTIONS if each is not True]
    for actions in [*wrong, 0, None, [0], [[0, 0]], np.array([0, 2**64 - 1], np.uint64)]:
        with pytest.raises(ValueError, match="action"):
            env.step(actions)
    np.testing.assert_equal(env.step(np.zeros(4, np.uint8)[::2]), twin.step([0, 0]))


@pytest.mark.parametrize(
    "make", [aec_env, lambda: gymnasium.make(ENV_ID).unwrapped, *BATCHES.values()]
)
def test_a_step_before_reset(make):
    with pytest.raises(RuntimeError, match="reset"):
        make().step(0)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_step_after_the_end():
    game = Game(seed=0)
    while not game.over:
        game.step(game.legal_actions()[-1])
    with pytest.raises(ValueError, match="over"):
        game.step(0)
    single, aec = SINGLES["gymnasium"](), SINGLES["aec"]()
    for env in (single, aec):
        env.step(3)
    with pytest.raises(ValueError, match="must be None"):
        aec.step(0)
    for _ in aec.agent_iter():
        aec.step(None)
    for env in (single, aec):
        with pytest.raises(RuntimeError, match="over"):
            env.step(0)


@pytest.mark.parametrize(("setup", "said"), BAD_SETUPS, ids=[said for _, said in BAD_SETUPS])
def test_impossible_decks_lives_and_dealers(setup, said):
    with pytest.raises(ValueError, match=said):
        Game(**setup)
    for env in (SINGLES["aec"](), SINGLES["gymnasium"]()):
        game = env.game
        with pytest.raises(ValueError, match=said):
            env.reset(options=setup)
        assert env.game is game


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: Game(10), "num_players"),
        (lambda: Game(3, lives=[0, 1, 1], dealer=0), "cannot be the dealer"),
        (lambda: Game(seed=1.5), "seed"),
        (lambda: Game().view(2), "seat"),
        (lambda: Game().view(-1), "seat"),
        (lambda: Rules(lives=0), "lives"),
        (lambda: Rules(three_of_a_kind=31), "three_of_a_kind"),
        (lambda: score([0, 0, 1]), "twice"),
        (lambda: score([0, 1, 64]), "0 to 51"),
        (lambda: aec_env(encoding="pixels"), "cards, compact"),
        (lambda: aec_env(rules="country"), "county, three-lives"),
        (lambda: started(aec_env()).observe("player_2"), "player_0, player_1"),
        (lambda: BatchEnv(0), "number of games"),
        (lambda: BatchEnv(10**9), "131,072"),
        (lambda: gymnasium.make_vec(ENV_ID, 10**9), "131,072"),
        (lambda: gymnasium.make(ENV_ID, opponents=[]), "opponents"),
        (lambda: load_agent("hard").act(Game(seed=0, dealer=0).view(0)), "turn"),
        (lambda: load_agent("net").act(Game()), "View"),
        (lambda: analyse(Game(seed=0, dealer=0).view(0)), "turn"),
        (lambda: evaluate("easy", "easy", games=0), "games"),
    ],
)
def test_other_wrong_arguments_say_what_is_wrong(call, said):
    with pytest.raises(ValueError, match=said):
        call()


@pytest.mark.parametrize("seed", [2**64 - 1, np.uint64(2**63), np.array(7)])
def test_wide_seeds_simply_work(seed):
    assert Game(seed=seed).hands == Game(seed=int(seed)).hands != Game(seed=int(seed) - 1).hands
    np.testing.assert_equal(BatchEnv(2, seed=seed).reset(), BatchEnv(2).reset(int(seed)))
    for env in (gymnasium.make(ENV_ID), gymnasium.make_vec(ENV_ID, 2)):
        np.testing.assert_equal(env.reset(seed=seed), env.reset(seed=int(seed)))
