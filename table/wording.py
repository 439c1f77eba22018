"""What the table says. Events are told in the past tense, which fits "You" and "Ada" alike."""

import itertools
import os
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from rich.cells import cell_len, set_cell_size

from thirtyone.text import counted, printable

from ..env import HandResult, Move, Rules, card_name, card_names
from ..env.core.state import TURN_LIMIT
from ..env.record import Seat
from ..env.render import knocking
from ..env.render.description import PAST_TENSE, lives_text

YOU = "You"
MOST_AROUND = 4
"""The seats that are drawn with room to spare. At a larger table, each rival gets a line."""
_FEW_LETTERS = 4
_VERBS = PAST_TENSE | {"show": "called for a show"}


def rules_text(rules: Rules) -> str:
    start = f"Everyone starts with {counted(rules.lives, 'life', 'lives')}."
    if rules.county:
        coins = counted(rules.lives - 1, "coin") if rules.lives > 1 else "no coins"
        start = f'Everyone starts with {coins}, and has one last life "on the county".'
    worth = f"scores {rules.three_of_a_kind}" if rules.three_of_a_kind else "is nothing special"
    sentences = [start, f"Three of a kind {worth}."]
    clauses = knocking.failure(rules), knocking.tie(rules), knocking.NOT_YET
    sentences += map(knocking.sentence, clauses[:-1] if rules.opening_knock else clauses)
    if rules.deck:
        sentences.append(f"The pack has {len(rules.cards)} cards: {card_names(rules.cards)}.")
    if rules.turn_limit != TURN_LIMIT:
        turns = counted(rules.turn_limit, "turn")
        sentences.append(f"If nobody has knocked after {turns}, the hands are compared.")
    return " ".join(sentences)


def deeds(turn: Iterable[Move]) -> list[str]:
    """Such as "took Q♥" and "threw 4♣"."""
    return [
        _VERBS[kind] + ("" if card is None else f" {card_name(card)}") for _, kind, card in turn
    ]


class Narrator:
    """Puts a game into words, with names that are safe to print and at most `longest` long."""

    def __init__(self, seats: Sequence[Seat], rules: Rules, longest: int | None = None) -> None:
        self.rules, self.crowded = rules, len(seats) > MOST_AROUND
        self.names = _shortened([printable(_no_folders(seat)) for seat in seats], longest)
        agents = [printable(os.path.basename(seat.agent or "")) for seat in seats]
        self.levels = _shortened(agents, longest)

    def title(self, seat: int) -> str:
        """Such as "Ada (expert)"."""
        name, level = self.names[seat], self.levels[seat]
        return f"{name} ({level})" if level not in name else name

    def listed(self, seats: Iterable[int], opening: bool = True) -> str:
        """Such as "Ada, Bruno and you"."""
        names = ["you" if self.names[seat] == YOU else self.names[seat] for seat in seats]
        if opening and names[0] == "you":
            names[0] = YOU
        return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))

    def turns(self, moves: Iterable[Move]) -> str:
        """Such as "Ada took Q♥ and threw 4♣. Bruno knocked."."""
        turns = itertools.groupby(moves, key=lambda move: move.seat)
        return " ".join(f"{self.names[seat]} {' and '.join(deeds(turn))}." for seat, turn in turns)

    def since_turn_of(self, seat: int, moves: Sequence[Move]) -> str:
        """What the others did between `seat`'s last throw or knock and now."""
        missed: list[Move] = []
        for move in moves:
            if move.seat != seat:
                missed.append(move)
            elif move.kind in ("throw", "knock"):
                missed.clear()
        return self.turns(missed)

    def headline(self, result: HandResult) -> str:
        """How a hand ended."""
        if result.ending == "knock" and result.knocker is not None:
            return f"Showdown: {self.listed([result.knocker], opening=False)} knocked"
        return {
            "show": "Showdown: the stock ran out",
            "turn_limit": f"Showdown: nobody knocked in {counted(self.rules.turn_limit, 'turn')}",
            "thirty_one": "Thirty-one!",
            "dealt_31": "A dealt thirty-one!",
            "void": "A void hand",
        }[result.ending]

    def verdict(self, result: HandResult, lives_after: Sequence[int]) -> str:
        """Who paid, the rule that made them, and where it left them."""
        payers = [seat for seat, lost in enumerate(result.lost) if lost]
        sentences = [self._reason(result, payers)]
        for lives in (1, 0) if self.rules.county else (0,):
            if there := [seat for seat in payers if lives_after[seat] == lives]:
                place = lives_text(lives, self.rules)
                sentences.append(f"That put {self.listed(there, opening=False)} {place}.")
        return " ".join(sentences)

    def winner(self, seat: int) -> str:
        return f"{self.names[seat]} won the game!"

    def tally(self, wins: Sequence[int]) -> str:
        pairs = zip(self.names, wins, strict=True)
        scores = (f"{name} {won}" for name, won in pairs if won or not self.crowded)
        return f"Games won: {', '.join(scores)}"

    def _reason(self, result: HandResult, payers: list[int]) -> str:
        if result.ending == "void":
            return "The tie would have put everyone out, so nobody pays. The hand is dealt again."
        if not payers:
            return "Everyone held 31 from the deal, so nobody pays."
        if result.ending in ("thirty_one", "dealt_31"):
            safe = [seat for seat, hand in enumerate(result.hands) if hand and seat not in payers]
            deed = "made 31" if result.ending == "thirty_one" else "held 31 from the deal"
            knocker = ", even the knocker" if result.knocker in payers else ""
            rest = "the rest" if len(payers) >= MOST_AROUND else self.listed(payers, opening=False)
            return (
                f"{self.listed(safe)} {deed}, so {rest} paid: "
                f"a 31 costs every other player one{knocker}."
            )
        who, lowest, paid = self.listed(payers), result.scores[payers[0]], sum(result.lost)
        if payers == [result.knocker]:
            short = f", but {self.listed(payers, opening=False)} had only one life left"
            rule = knocking.failure(self.rules) + (short if paid < self.rules.failed_knock else "")
            return f"{who} knocked and had the lowest hand, {lowest}. {knocking.sentence(rule)}"
        if result.knocker is not None and result.scores[result.knocker] == lowest:
            tied = "tied" if result.knocker in payers else "tied with the knocker"
            return f"{who} {tied} on {lowest} and paid one: {knocking.tie(self.rules)}."
        if len(payers) > 1:
            return f"{who} tied for the lowest hand, {lowest}, and paid one each."
        return f"{who} had the lowest hand, {lowest}, and paid one."


def shared_start(name: str, names: Iterable[str]) -> str:
    """The start that does not tell `name` from the others, so that it is the part to shorten."""
    others = tuple(other for other in names if other != name)
    starts = (name[:end] for end in range(len(name), 0, -1))
    start = next((each for each in starts if any(other.startswith(each) for other in others)), "")
    words = start[: start.rfind(" ") + 1]
    return words if len(start) - len(words) < _FEW_LETTERS else start


def _shortened(names: Sequence[str], longest: int | None) -> list[str]:
    def cut(text: str, cells: int) -> str:
        return text if cell_len(text) <= cells else set_cell_size(text, cells - 1).rstrip() + "…"

    def short(name: str) -> str:
        if longest is None or cell_len(name) <= longest:
            return name
        start = shared_start(name, names)
        rest = name.removeprefix(start)
        return cut(cut(start, longest // 2) + rest if rest else name, longest)

    shorts = {name: short(name) for name in names}
    alike = len(set(shorts.values())) < len(shorts)
    return [
        cut(f"{number} {shorts[name]}", longest) if alike and longest else shorts[name]
        for number, name in enumerate(names, 1)
    ]


def _no_folders(seat: Seat) -> str:
    """A match names a seat after its agent's path, which is no business of whoever watches."""
    is_path = seat.agent and os.path.isabs(seat.agent)
    return "/".join(PurePath(seat.name).parts[-2:]) if is_path else seat.name
