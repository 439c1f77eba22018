"""The calls and characters that one game costs a language model which never needs a retry."""

import argparse

import numpy as np

from thirtyone.agents import load_agent, prompt, rules_prompt
from thirtyone.env import Game


def prompt_lengths(player: str, seed: int) -> list[int]:
    """Of the prompts that `player` would be sent in one game against Medium."""
    game, seat, lengths = Game(2, seed=seed), seed % 2, []
    agents = {seat: load_agent(player, seed), 1 - seat: load_agent("medium", seed + 1)}
    while not game.over:
        view = game.view(game.to_move)
        if view.seat == seat and len(view.legal_actions) > 1:
            lengths.append(len(prompt(view)))
        game.step(agents[view.seat].act(view))
    return lengths


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=300)
    games = parser.parse_args().games
    print(f"The rules are {len(rules_prompt()):,} characters of every prompt.")
    for player in ("random", "easy", "medium", "net"):
        played = [prompt_lengths(player, seed) for seed in range(games)]
        costs = np.array([(len(each), sum(each)) for each in played])
        (calls, sent), (calls_error, sent_error) = costs.mean(0), 1.96 * costs.std(0) / games**0.5
        print(
            f"{player}: {calls:.0f} ± {calls_error:.0f} calls (at most {costs[:, 0].max()}) "
            f"and {sent:,.0f} ± {sent_error:,.0f} characters a game, {sent / calls:,.0f} a call"
        )
