"""Setting up hands as they would lie on a table, and running the command."""

import os
import random
import subprocess
import sys
from pathlib import Path

from thirtyone.env import DRAW, KNOCK, SHOW, TAKE, THROW, Game, load_rules, parse_cards

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "tests" / "samples"
QUIET_DECK = list(range(52))  # Deals nobody 31.
MOVES = {"draw": DRAW, "take": TAKE, "knock": KNOCK, "show": SHOW}
HOUSE_RULES = [
    {"failed_knock": cost, "tied_knocker": tie, "opening_knock": opening}
    for cost in (2, 1)
    for tie in ("safe", "pays")
    for opening in (True, False)
]
COMMAND = [sys.executable, "-m", "thirtyone"]


def deck_for(*hands, pile="4H", stock=""):
    """`hands` start at the dealer's left."""
    rounds = zip(*(parse_cards(hand) for hand in hands if hand), strict=True)
    top = [*(card for each in rounds for card in each), *parse_cards(f"{pile} {stock}")]
    return top + [card for card in range(52) if card not in top]


def dealt(*hands, pile="4H", stock="", rules="county", lives=None):
    """Seat 0 moves first. A seat that is out has the hand ""."""
    decks = [deck_for(*hands, pile=pile, stock=stock), QUIET_DECK]
    return Game(len(hands), load_rules(rules), 0, len(hands) - 1, lives, decks)


def action(move):
    return MOVES[move] if move in MOVES else THROW + parse_cards(move.removeprefix("throw"))[0]


def play(game, *moves):
    """Here "pass" draws a card and throws it, and "burn" passes until the stock is empty."""
    for move in moves:
        if move == "burn":
            play(game, *["pass"] * game.view(0).stock_size)
        elif move == "pass":
            before = game.hands[game.to_move]
            game.step(DRAW)
            game.step(THROW + (set(game.hands[game.to_move]) - set(before)).pop())
        else:
            game.step(action(move))
    return game


def patient_move(game, rng, knocks=0.1):
    """A random move that seldom knocks, so that hands grow long."""
    legal = game.legal_actions()
    return rng.choice([each for each in legal if each != KNOCK or rng.random() < knocks])


def positions(seed, players=2, rules="county", every=1):
    """Copies of one game, as it goes."""
    game, rng, moves = Game(players, load_rules(rules), seed), random.Random(seed), 0
    while not game.over:
        if moves % every == 0:
            yield game.copy()
        game.step(patient_move(game, rng))
        moves += 1


def run(*arguments, command=COMMAND, env=None, **options):
    options.setdefault("input", "")
    return subprocess.run(
        [*command, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONUTF8": "1"} | (env or {}),
        timeout=600,
        **options,
    )


def python(*arguments, **options):
    return run(*arguments, command=[sys.executable], **options)


def thirtyone(capsys, *arguments):
    """Run the command in this process: (exit status, stdout, stderr)."""
    from thirtyone.cli.main import main

    usual, sys.argv = sys.argv, ["thirtyone", *map(str, arguments)]
    try:
        main()
    except SystemExit as exit:
        status = exit.code or 0
    finally:
        sys.argv = usual
    return status, *capsys.readouterr()


def refusal(capsys, *arguments):
    """The one line with which the command turns these arguments down."""
    status, out, err = thirtyone(capsys, *arguments)
    lines = [line for line in err.splitlines() if not line.startswith("Compiling")]
    assert status != 0 and out == "" and len(lines) == 1, (status, out, err)
    return lines[0]
