"""Work out the strategy guide's tables and picture from the shipped network."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from generate_tables import fill_in, markdown

from thirtyone.agents import PolicyAgent
from thirtyone.agents.policy import shipped_policy
from thirtyone.agents.search.simulation import outcomes_of, play_out
from thirtyone.env import KNOCK, RANK_VALUES, THROW
from thirtyone.env.stepping.arena import Arena, tables_of
from thirtyone.evaluation import evaluate
from thirtyone.evaluation.charts import new_figure, save_figure
from thirtyone.evaluation.intervals import rate_interval

NET = PolicyAgent(shipped_policy())
SIZES, TURNS, SEED = (2, 3, 4, 6), 6, 3131
TOTALS = 16, 17, 18, 19, 20, 21, 24, 27
LIVES = {"3 or 4 lives": (3, 4), "2 (one coin)": (2,), "1 (on the county)": (1,)}
VALUES = np.array(RANK_VALUES)


def held(hands: np.ndarray) -> np.ndarray:
    """[hand, suit, rank]"""
    return (hands[:, None] >> np.arange(52) & 1).reshape(-1, 4, 13)


def totals(hands: np.ndarray) -> np.ndarray:
    return (held(hands) @ VALUES).max(axis=1)


def own(states: np.ndarray, field: np.ndarray) -> np.ndarray:
    return field[np.arange(len(states)), states["table"]["to_move"]]


def may_knock(states: np.ndarray) -> np.ndarray:
    return (states["table"]["knocker"] < 0) & (states["table"]["throwing"] == 0)


def self_play(players: int, hands: int, random_lives: bool) -> Iterator[tuple[np.ndarray, ...]]:
    """The positions of that many hands, a move at a time, with the network's moves."""
    arena = Arena(
        hands, tables_of(players, "county"), "compact", "lives", "raise", "hand", random_lives
    )
    arena.seed(SEED)
    arena.begin(rows := arena.rows)
    rng = np.random.default_rng(SEED)
    while len(rows):
        moves = NET.act_rows(arena.states, rows, rng.integers(2**62, size=len(rows)))
        yield arena.states[rows], moves
        arena.play(rows, moves)
        rows = rows[~arena.done[rows]]


def best_but_knock(states: np.ndarray) -> np.ndarray:
    rows = np.arange(len(states), dtype=np.int64)
    logits, masks = NET.policy.rows_logits(states, rows)
    masks[:, KNOCK] = 0
    return np.where(masks, logits, -np.inf).argmax(axis=1)


def gain(states: np.ndarray, moves: np.ndarray, instead_of: np.ndarray) -> list[str]:
    """In points of winning chance, with both moves played out on the real cards."""
    ends = play_out(states, np.stack([moves, instead_of]), [NET], SEED)
    one, other = outcomes_of(ends, states).win_chance
    gains = 100 * (one - other)
    margin = 1.96 * gains.std() / np.sqrt(len(gains))
    return [f"{gains.mean():+.1f} ± {margin:.1f} ({len(gains):,})"]


def knock_shares(players: int, hands: int) -> dict[str, np.ndarray]:
    """By lives, [turn, total]: how often the network knocks when it may. NaN if seldom seen."""
    chances, knocks = np.zeros((2, 5, TURNS, 32))
    for states, moves in self_play(players, hands, random_lives=True):
        turn = states["table"]["turns"] // players
        lives, total = own(states, states["table"]["lives"]), totals(own(states, states["hands"]))
        counted = may_knock(states) & (turn < TURNS)
        cells = lives[counted], turn[counted], total[counted]
        np.add.at(chances, cells, 1)
        np.add.at(knocks, cells, moves[counted] == KNOCK)
    found = {}
    for name, lives in LIVES.items():
        seen, knocked = chances[list(lives)].sum(axis=0), knocks[list(lives)].sum(axis=0)
        found[name] = knocked / np.where(seen >= 20, seen, np.nan)
    return found


def lowest_knocks(shares: np.ndarray) -> list[int | None]:
    return [int(row.argmax()) if row.any() else None for row in shares >= 1 / 3]


def first_turns(players: int, hands: int) -> tuple[dict[int, np.ndarray], list[list[str]]]:
    """By total, the knocks on a hand's very first turn that failed and survived; and gains."""
    states, _ = next(self_play(players, hands, random_lives=False))
    states = states[totals(own(states, states["hands"])) >= 16]
    hand, knock = own(states, states["hands"]), np.full(len(states), KNOCK)
    ends = play_out(states, knock[None], [NET], SEED)
    survived, total = outcomes_of(ends, states).lost_life[0] == 0, totals(hand)
    counts = {t: np.bincount(survived[total == t], minlength=2) for t in range(16, 31)}
    flush, modest = held(hand).sum(axis=2).max(axis=1) == 3, (total == 20) | (total == 21)
    kinds = modest & flush, modest & ~flush
    return counts, [gain(states[k], knock[k], best_but_knock(states[k])) for k in kinds]


def feeding(players: int, hands: int) -> list[list[str]]:
    """Between two spare cards, one in a suit that the next player has taken and one not."""
    found = []
    for states, _ in self_play(players, hands, random_lives=False):
        states = states[(states["table"]["throwing"] == 1) & (states["table"]["knocker"] < 0)]
        table, hand = states["table"], own(states, states["hands"])
        wanted = held(table["known"][np.arange(len(states)), (table["to_move"] + 1) % players])
        cards = np.nonzero(held(hand).reshape(-1, 52))[1].reshape(-1, 4)
        scores = np.stack([totals(hand ^ 1 << cards[:, slot]) for slot in range(4)], axis=1)
        spare = (scores == scores.max(axis=1, keepdims=True)) & (cards != table["keep"][:, None])
        feeds = np.take_along_axis(wanted.any(axis=2), cards // 13, axis=1)
        both = (spare & feeds).any(axis=1) & (spare & ~feeds).any(axis=1)
        safe, fed = (cards[both, (spare & kind)[both].argmax(axis=1)] for kind in (~feeds, feeds))
        found.append((states[both], safe, fed))
    states, safe, fed = (
        np.concatenate(part, dtype=part[0].dtype) for part in zip(*found, strict=True)
    )
    high = VALUES[fed % 13] >= 7
    return [gain(states[kind], THROW + safe[kind], THROW + fed[kind]) for kind in (high, ~high)]


class Waiting(PolicyAgent):
    """The network, forbidden to knock below a total while its lives are among those given."""

    def __init__(self, least: int, lives: tuple[int, ...]) -> None:
        super().__init__(NET.policy)
        self.least, self.lives = least, lives

    def act_rows(self, states: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        moves = super().act_rows(states, rows, keys)
        knocking = states[rows[moves == KNOCK]]
        early = totals(own(knocking, knocking["hands"])) < self.least
        early &= np.isin(own(knocking, knocking["table"]["lives"]), self.lives)
        moves[moves == KNOCK] = np.where(early, best_but_knock(knocking), KNOCK)
        return moves


def rate_text(rate: float, interval: tuple[float, float], games: int) -> str:
    return f"{100 * rate:.1f} ± {50 * (interval[1] - interval[0]):.1f} ({games:,})"


def draw(path: Path, shares: np.ndarray, survival: dict[int, dict[int, np.ndarray]]) -> None:
    figure = new_figure(path, 9, 3.8)
    by_turn, by_total = figure.subplots(1, 2)
    percent = 100 * shares[:, 19:31].T
    edges = 0.5, TURNS + 0.5, 18.5, 30.5
    by_turn.imshow(percent, "Greens", origin="lower", extent=edges, aspect="auto", vmin=0, vmax=150)
    for (row, turn), value in np.ndenumerate(percent):
        by_turn.text(turn + 1, row + 19, f"{value:.0f}", ha="center", va="center", fontsize=9)
    by_turn.set(title="How often the network knocks, 2 players (%)", yticks=range(19, 31))
    by_turn.set(xlabel="Your turn", ylabel="Total")
    for (players, counts), marker in zip(survival.items(), "os^D", strict=True):
        survived = [100 * each[1] / max(each.sum(), 1) for each in counts.values()]
        by_total.plot(list(counts), survived, marker=marker, label=f"{players} players")
    by_total.set(title="A first-turn knock survives (%)", xlabel="Total")
    by_total.grid(alpha=0.3)
    by_total.legend()
    save_figure(figure, path)


def generate(page: Path, hands: int, games: int) -> None:
    shares = {players: knock_shares(players, hands) for players in SIZES}
    openings = {players: first_turns(players, hands) for players in SIZES}
    survival = {players: counts for players, (counts, _) in openings.items()}
    sizes = [f"{players} players" for players in SIZES]

    def by_size(heading: str, names: list[str], columns: list[list[list[str]]]) -> str:
        rows = [
            [name, *(cell[0] for cell in row)] for name, *row in zip(names, *columns, strict=True)
        ]
        return markdown([heading, *sizes], rows)

    def match(least: int, lives: tuple[int, ...], players: int) -> list[str]:
        result = evaluate(
            Waiting(least, lives), NET, players, games // (players - 1) ** 2, seed=SEED
        )
        return [rate_text(result.win_rate, result.ci95, result.games)]

    tables = {
        "thresholds": markdown(
            ["Players", "Your lives", *(f"Turn {turn + 1}" for turn in range(TURNS))],
            [
                [p, name, *(total or "–" for total in lowest_knocks(each))]
                for p in SIZES
                for name, each in shares[p].items()
            ],
        ),
        "survival": by_size(
            "Total",
            [str(total) for total in TOTALS],
            [
                [
                    [rate_text(n[1] / max(n.sum(), 1), rate_interval(n), n.sum())]
                    for n in map(each.get, TOTALS)
                ]
                for each in survival.values()
            ],
        ),
        "early": by_size(
            "Knocking at once with 20 or 21",
            ["from three cards", "from two cards"],
            [gains for _, gains in openings.values()],
        ),
        "waiting": by_size(
            "The network, but it waits",
            ["for 27", "for 28", "for 27 on its last coin only"],
            [
                [match(27, (1, 2, 3, 4), p), match(28, (1, 2, 3, 4), p), match(27, (2,), p)]
                for p in SIZES
            ],
        ),
        "feeding": by_size(
            "Throwing the other spare card",
            ["instead of their 7 or higher", "instead of their 2 to 6"],
            [feeding(players, hands // 2) for players in SIZES],
        ),
    }
    fill_in(page, tables)
    draw(page.parent / "images" / "strategy.png", shares[2]["3 or 4 lives"], survival)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--page", type=Path, default=Path(__file__).parents[1] / "strategy.md")
    parser.add_argument("--hands", type=int, default=120_000)
    parser.add_argument("--games", type=int, default=20_000)
    generate(**vars(parser.parse_args()))
