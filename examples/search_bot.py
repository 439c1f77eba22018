"""A search bot: imagine the hidden cards with `view.sample`, and try moves on them."""

import argparse
from statistics import fmean

from thirtyone.env import DRAW, KNOCK, SHOW, TAKE, THROW, Game, View, score
from thirtyone.evaluation import evaluate

SAMPLES = 30


def best_throw(hand: tuple[int, ...], throws: tuple[int, ...]) -> int:
    return max(throws, key=lambda throw: score(set(hand) - {throw - THROW}))


def score_after(game: Game, move: int) -> float:
    game = game.copy()
    game.step(move)
    return score(game.hands[game.to_move])  # In a sample every card is imagined, so we may look.


def survives_a_knock(game: Game) -> bool:
    game, seat, hand = game.copy(), game.to_move, game.hands_played
    game.step(KNOCK)
    while game.hands_played == hand:
        legal = game.legal_actions()
        game.step(best_throw(game.hands[game.to_move], legal) if legal[0] >= THROW else legal[0])
    return not game.results[hand].lost[seat]


def bot(view: View) -> int:
    if len(view.hand) == 4:
        return best_throw(view.hand, view.legal_actions)
    games = [view.sample(seed) for seed in range(SAMPLES)]
    taking = score_after(games[0], TAKE)
    # A sample deals the unseen cards evenly, but real hands improve, so ask for more each turn.
    enough = min(0.8 + 0.015 * len(view.history), 0.99)
    may_knock = KNOCK in view.legal_actions and taking < 31 and score(view.hand) >= 19
    if may_knock and fmean(map(survives_a_knock, games)) >= enough:
        return KNOCK
    if view.stock_size == 0:
        return TAKE if taking > score(view.hand) else SHOW
    return TAKE if taking > fmean(score_after(game, DRAW) for game in games) else DRAW


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    print(evaluate(bot, "medium", games=parser.parse_args().games).summary)
