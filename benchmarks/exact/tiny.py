"""What matters in `tiny`: its equilibrium, and what a seat loses without each kind of move.

Each variant of the game is solved by CFR+ in sequence form. Values are in lives a hand.
"""

import argparse
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from thirtyone.env import DRAW, KNOCK, TAKE, load_rules
from thirtyone.env.open_spiel import ThirtyOneGame

KINDS = {"knock": KNOCK, "draw": DRAW, "take": TAKE}


class Step(NamedTuple):
    seat: int
    seen: str
    everything: str
    action: int


class Ending(NamedTuple):
    steps: tuple[Step, ...]
    chance: float
    payoff: float


def endings(state: Any, steps: tuple[Step, ...] = (), chance: float = 1.0) -> Iterator[Ending]:
    if state.is_terminal():
        yield Ending(steps, chance, state.returns()[0])
    elif state.is_chance_node():
        for card, each in state.chance_outcomes():
            yield from endings(state.child(card), steps, chance * each)
    else:
        known = state.current_player(), state.information_state_string(), str(state)
        for action in state.legal_actions():
            yield from endings(state.child(action), (*steps, Step(*known, action)), chance)


class Player:
    """A sequence is a seat's own choices so far. Number 0 is the empty one."""

    def __init__(self, tree: list[Ending], seat: int, peeks: bool) -> None:
        numbers, states, rows, last = {}, {}, [(0, 0, 0)], []
        for ending in tree:
            parent = 0
            for depth, step in enumerate((s for s in ending.steps if s.seat == seat), start=1):
                state = states.setdefault(step.everything if peeks else step.seen, len(states) + 1)
                if (state, step.action) not in numbers:
                    numbers[state, step.action] = len(rows)
                    rows.append((parent, state, depth))
                parent = numbers[state, step.action]
            last.append(parent)
        self.last, (self.parent, self.state, depths) = np.array(last), np.array(rows).T
        self.levels = [np.flatnonzero(depths == depth) for depth in range(1, depths.max() + 1)]
        self.regret, self.total = np.zeros((2, len(rows)))

    def policy(self) -> np.ndarray:
        liked = self.regret + 1e-15
        return liked / np.bincount(self.state, liked)[self.state]

    def reach(self) -> np.ndarray:
        reach = self.policy()
        for level in self.levels:
            reach[level] *= reach[self.parent[level]]
        return reach

    def learn(self, payoffs: np.ndarray, weight: int) -> None:
        values, policy = np.bincount(self.last, payoffs, len(self.regret)), self.policy()
        for level in reversed(self.levels):
            shares, states = policy[level] * values[level], self.state[level]
            self.regret[level] += values[level] - np.bincount(states, shares)[states]
            values += np.bincount(self.parent[level], shares, len(values))
        self.regret = self.regret.clip(0)
        self.total += weight * self.reach()


def solve(tree: list[Ending], rounds: int, peeker: int | None = None) -> tuple[float, np.ndarray]:
    """Seat 0's value, and the chance of each ending."""
    first, second = (Player(tree, seat, seat == peeker) for seat in range(2))
    chances, payoffs = np.array([ending[1:] for ending in tree]).T
    for weight in range(1, rounds + 1):
        first.learn(chances * payoffs * second.reach()[second.last], weight)
        second.learn(-chances * payoffs * first.reach()[first.last], weight)
    for player in (first, second):
        chances = chances * player.total[player.last] / player.total[0]
    return float(chances @ payoffs), chances


def report(rules: Any, rounds: int) -> None:
    tree = list(endings(ThirtyOneGame(rules=load_rules(rules)).new_initial_state()))
    value, chances = solve(tree, rounds)
    states = {step.seen for ending in tree for step in ending.steps}
    print(f"{len(states):,} information states; the first seat's value is {value:+.4f}")
    for name, kind in KINDS.items():
        users = [{step.seat for step in ending.steps if step.action == kind} for ending in tree]
        first, second = (
            solve([e for e, used in zip(tree, users, strict=True) if seat not in used], rounds)[0]
            for seat in range(2)
        )
        print(
            f"{name}: in {chances[list(map(bool, users))].sum():.1%} of hands; without it the "
            f"seats lose {value - first:.4f} and {second - value:.4f}"
        )
    first, second = (solve(tree, rounds, seat)[0] for seat in range(2))
    print(f"Seeing the other hand gains them {first - value:.4f} and {value - second:.4f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", default="tiny")
    parser.add_argument("--rounds", type=int, default=1000)
    report(**vars(parser.parse_args()))
