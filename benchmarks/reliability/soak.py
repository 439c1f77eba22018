"""Play many decisions at every kind of table, and check what must always hold after each."""

import argparse

import numpy as np
import psutil

from thirtyone.env import DRAW, KNOCK, SHOW, TAKE, THROW, BatchEnv, Rules

GAMES = 2048
ALL_CARDS = (1 << 52) - 1
# Players who seldom knock, or nearly always take, reach the empty stock and the turn limit.
HOUSE = {"failed_knock": 1, "tied_knocker": "pays", "opening_knock": False}
LEANINGS = np.array([[1, 1, 1], [1, 1, 1], [1, 1, 0.2], [1, 0.1, 0.002], [0.01, 1, 0.001]])


def as_set(cards: np.ndarray, present: np.ndarray) -> np.ndarray:
    return (present.astype(np.int64) << cards).sum(axis=1)


def check_cards(states: np.ndarray) -> None:
    table = states["table"]
    pile = as_set(table["pile"], np.arange(48) < table["pile_size"][:, None])
    stock = as_set(states["deck"], np.arange(52) >= 52 - table["stock_size"][:, None])
    places = np.column_stack([states["hands"], pile, stock])
    # Sets that cover the pack, and add up to it with no carry, hold each card once.
    assert (np.bitwise_or.reduce(places, axis=1) == ALL_CARDS).all(), "a card is lost"
    assert (places.sum(axis=1) == ALL_CARDS).all(), "a card is in two places"


def check_masks(states: np.ndarray, masks: np.ndarray, taken: np.ndarray) -> None:
    table = states["table"]
    hand = states["hands"][np.arange(GAMES), table["to_move"]]
    waits = np.where(table["opening_knock"], 0, (table["lives"] > 0).sum(axis=1))
    opening = np.where(table["stock_size"] > 0, 1 << DRAW, 1 << SHOW) | 1 << TAKE
    opening |= ((table["knocker"] < 0) & (table["turns"] >= waits)) << KNOCK
    wanted = np.where(np.bitwise_count(hand) == 4, (hand & ~taken) << THROW, opening)
    packed = np.packbits(np.pad(masks, ((0, 0), (0, 8))), axis=1, bitorder="little")
    assert (packed.view("<i8")[:, 0] == wanted).all(), "a mask is wrong"


def soak(decisions: int) -> None:
    rules = ["county", "three-lives", Rules(1), Rules(9, 30), Rules(2, **HOUSE)]
    batch = BatchEnv(GAMES, range(2, 10), rules, reward="lives", illegal="raise")
    now, states, rng = batch.reset(), batch.arena.states, np.random.default_rng(0)
    table, leanings = states["table"], LEANINGS[np.arange(GAMES) % len(LEANINGS)]
    games = longest = empty = 0
    for step in range(1, (steps := -(-decisions // GAMES)) + 1):
        actions = batch.random_actions()
        opening = now.action_mask[:, TAKE] == 1
        choices = (rng.random((GAMES, 3)) * leanings * now.action_mask[:, :3]).argmax(axis=1)
        actions = np.where(opening & (actions != SHOW), choices, actions)
        top = table["pile"][np.arange(GAMES), table["pile_size"] - 1].astype(np.int64)
        lives = table["lives"].copy()
        now = batch.step(actions)
        check_cards(states)
        check_masks(states, now.action_mask, (actions == TAKE).astype(np.int64) << top)
        assert (table["lives"] <= lives)[~now.done].all() and (now.reward <= 0).all(), "lives rose"
        assert ((lives + now.reward > 0)[now.done].sum(axis=1) == 1).all(), "not one winner"
        games, longest = games + int(now.done.sum()), max(longest, int(table["turns"].max()))
        empty += int((actions == SHOW).sum())
        if step % max(steps // 10, 1) == 0:
            megabytes = psutil.Process().memory_info().rss / 1e6
            print(
                f"{step * GAMES:,} decisions, {games:,} games, {empty:,} shows, "
                f"longest hand {longest} turns, {megabytes:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=100_000_000)
    soak(parser.parse_args().decisions)
