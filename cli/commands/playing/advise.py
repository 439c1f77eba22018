"""`thirtyone advise`"""

from __future__ import annotations

import re
import textwrap
from typing import TYPE_CHECKING, Annotated

import typer

from thirtyone.tables import Table
from thirtyone.text import counted, percent_range

from ...output import announce_compiling, ascii_only, print_json, print_report
from ..options import JsonOption, RulesOption, SeedOption, count_option

if TYPE_CHECKING:
    from ....env import Rules
    from ....evaluation import Advice

Text = str | None


def advise(
    hand: Annotated[str, typer.Option(help="Your three cards, or four to ask which to throw.")],
    pile: Annotated[Text, typer.Option(help="The pile's top card.")] = None,
    lives: Annotated[
        Text, typer.Option(help="Each seat's lives, as in 4,2. You are seat 0; seat 1 plays next.")
    ] = None,
    coins: Annotated[Text, typer.Option(help="Or coins, as in 3,1; 0 is on the county.")] = None,
    turns: Annotated[
        int | None, count_option(help="Turns played so far in this hand, by everyone together.")
    ] = None,
    knocked: Annotated[int | None, count_option(help="The seat that has knocked.")] = None,
    taken: Annotated[Text, typer.Option(help="Which of four cards came from the pile.")] = None,
    took: Annotated[
        list[str] | None, typer.Option(help="[SEAT:]CARD from the pile; repeat, oldest first.")
    ] = None,
    threw: Annotated[
        list[str] | None, typer.Option(help="[SEAT:]CARD thrown; repeat, oldest first.")
    ] = None,
    rules: RulesOption = "county",
    seed: SeedOption = 0,
    json: JsonOption = False,
) -> None:
    """Say what to play in a position from a real table."""
    from .... import evaluation
    from ....env import load_rules, parse_cards
    from ....env.core.state import MAX_PLAYERS

    announce_compiling()
    in_play = load_rules(rules)
    takes, throws = _seat_cards(took, "--took"), _seat_cards(threw, "--threw")
    last_seat = max(1, knocked or 0, *(seat or 0 for seat, _ in takes + throws))
    table = _lives(lives, coins, in_play) or (in_play.lives,) * min(last_seat + 1, MAX_PLAYERS)
    position = evaluation.Position(
        hand=parse_cards(hand),
        pile=None if pile is None else _one_card(pile, "--pile"),
        lives=table,
        turns=turns,
        knocked=knocked,
        taken=None if taken is None else _one_card(taken, "--taken"),
        took=_seated(takes, table, "--took"),
        threw=_seated(throws, table, "--threw"),
        rules=in_play,
    )
    advice = evaluation.advise(position, seed)
    assumed = _assumptions(advice, lives is None and coins is None, turns is None)
    reason = evaluation.explain(advice.view, advice.moves, ascii_only() and not json)
    if json:
        moves = [move.to_dict() for move in advice.moves]
        print_json({"moves": moves, "reason": reason, "assumed": assumed})
    else:
        _print_advice(advice, reason, assumed)


def _one_card(text: str, flag: str) -> int:
    from ....env import parse_cards

    if len(cards := parse_cards(text)) != 1:
        raise ValueError(f"{flag} takes one card, such as QH, not {len(cards)}")
    return cards[0]


def _seat_cards(given: list[str] | None, flag: str) -> list[tuple[int | None, int]]:
    """Each card, with its seat if one is named."""
    from ....env import parse_cards

    found = []
    for text in given or ():
        match = re.fullmatch(r"(?:\s*([0-9]{1,3})\s*:)?([^:]*)", text)
        if not match or not (cards := parse_cards(match[2])):
            raise ValueError(f"{flag} takes SEAT:CARD, such as 1:QH, not {text!r}")
        found += [(int(match[1]) if match[1] else None, card) for card in cards]
    return found


def _seated(
    cards: list[tuple[int | None, int]], lives: tuple[int, ...], flag: str
) -> tuple[tuple[int, int], ...]:
    """A card that names no seat is the only opponent's."""
    opponents = [seat for seat, left in enumerate(lives) if seat and left] or [1]
    if len(opponents) > 1 and any(seat is None for seat, _ in cards):
        raise ValueError(f"with {len(opponents)} opponents, {flag} takes SEAT:CARD, such as 1:QH")
    return tuple((opponents[0] if seat is None else seat, card) for seat, card in cards)


def _lives(lives: Text, coins: Text, rules: Rules) -> tuple[int, ...] | None:
    if lives is not None and coins is not None:
        raise ValueError("give --lives or --coins, not both")
    text, flag, extra = (lives, "--lives", 0) if coins is None else (coins, "--coins", 1)
    if text is None:
        return None
    words = text.replace(",", " ").split()
    most = rules.lives - extra
    if not words or not all(re.fullmatch("[0-9]", word) and int(word) <= most for word in words):
        raise ValueError(
            f"{flag} takes a number from 0 to {most} for each seat, such as {most},1, not {text!r}"
        )
    return tuple(int(word) + extra for word in words)


def _assumptions(advice: Advice, no_lives: bool, no_turns: bool) -> list[str]:
    from ....env.render.knocking import too_early

    position, assumed = advice.position, []
    if no_lives:
        lives = counted(position.rules.lives, "life", "lives")
        assumed.append(f"{len(position.lives)} players with {lives} each")
    if no_turns:
        gone = counted(n, "turn has", "turns have") if (n := position.turns) else "no turn has"
        assumed.append(f"{gone} gone in this hand (set --turns)")
    if position.knocked is None:
        assumed.append(
            "it is too early to knock" if too_early(advice.view) else "nobody has knocked"
        )
    if len(position.hand) == 4 and position.taken is None:
        assumed.append("you drew from the stock (else set --taken)")
    if position.taken is not None and position.pile not in (None, position.taken):
        assumed.append("the card under the one you took does not matter")
    if (position.turns or 0) > (position.knocked is not None):
        short = position.takes_needed(position.turns or 0) > len(position.took)
        opening = "a draw, or a take where the stock was too small," if short else "a draw"
        assumed.append(f"any turn not described was {opening} and an ordinary throw")
    return [*assumed, f"{position.rules} rules", "everyone plays about as well as the network"]


def _print_advice(advice: Advice, reason: str, assumed: list[str]) -> None:
    from ....table.hints import move_rows, top_group
    from ...ascii import to_ascii

    group, rows = top_group(advice.moves), []
    for value, row in zip(advice.moves, move_rows(advice.moves), strict=True):
        ends = [end for each in (group if value in group else [value]) for end in each.ci95]
        interval = percent_range((min(ends), max(ends))) if row.wins else ""
        cells = row.move, row.wins, interval, row.risk, row.note
        rows.append([to_ascii(cell) if ascii_only() else cell for cell in cells])
    print_report([Table(("Move", "Win the game", "95% interval", "Lose a life", "Verdict"), rows)])
    for paragraph in (reason, f"Assumed: {'; '.join(assumed)}."):
        print("\n" + textwrap.fill(paragraph, 79))
