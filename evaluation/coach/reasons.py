"""Why the best move is best. A fact is given only if it argues for that move."""

from collections.abc import Iterable, Iterator, Sequence

from ...env import DRAW, KNOCK, TAKE, THROW, View, card_name, score
from ...env.render.text import score_text
from .analysis import MoveValue, move_name
from .reading import Reading

LONGEST = 300
"""Four lines of a small terminal. Sentences come weightiest first, and the rest are dropped."""


def explain(view: View, moves: Sequence[MoveValue], ascii: bool = False) -> str:
    """A few sentences on `moves`, which come from `analyse(view)`."""
    equal = [move_name(view, move.action, ascii) for move in moves[1:] if move.equal_to_best]
    closing = [f"As good, within the noise: {', '.join(equal)}."] if equal else []
    said: list[str] = []
    for sentence in _Case(view, moves, ascii).sentences():
        if len(" ".join([*said, sentence, *closing])) <= LONGEST:
            said.append(sentence)
    return " ".join(said + closing)


class _Case:
    def __init__(self, view: View, moves: Sequence[MoveValue], ascii: bool) -> None:
        self.view, self.moves, self.ascii = view, moves, ascii
        self.best, self.now = moves[0], score(view.hand, view.rules)
        self.reading = Reading(view)
        seen = {*view.hand, *view.pile, *(card for cards in view.known for card in cards)}
        self.unseen = [card for card in view.rules.cards if card not in seen]

    def sentences(self) -> Iterator[str]:
        action, view = self.best.action, self.view
        if action >= THROW:
            yield from self._throw(action - THROW)
        elif action == KNOCK:
            yield from self._knock()
        else:
            yield from {TAKE: self._take, DRAW: self._draw}.get(action, self._show)()
            yield from self._against_knocking()
        runner_up = next((move for move in self.moves[1:] if move.action != KNOCK), None)
        safer = runner_up and runner_up.life_risk >= self.best.life_risk + 0.02
        if action != KNOCK and runner_up and safer and not runner_up.equal_to_best:
            yield (
                f"You then lose a life {self.best.life_risk:.0%} of the time, against "
                f"{runner_up.life_risk:.0%} if you {move_name(view, runner_up.action, self.ascii)}."
            )

    def _name(self, card: int) -> str:
        return card_name(card, self.ascii)

    def _outs(self, hand: Iterable[int]) -> tuple[int, int]:
        """How many unseen cards would raise a score, and how many would make 31."""
        now = score(hand, self.view.rules)
        after = [score((*hand, card), self.view.rules) for card in self.unseen]
        return sum(each > now for each in after), after.count(31)

    def _feeding(self, card: int) -> str:
        """What the card would do for the next player, if that is worth a warning."""
        to_31, rises = self.reading.fed_by(card)
        if to_31 == 1:
            return "would hand them 31"
        if to_31 >= 0.15:
            return f"would hand them 31 about {to_31:.0%} of the time"
        return "would probably raise their score" if rises >= 0.5 else ""

    def _throw(self, card: int) -> Iterator[str]:
        view, reading = self.view, self.reading
        kept = {
            m.action - THROW: tuple(c for c in view.hand if c != m.action - THROW)
            for m in self.moves
        }
        worth = {each: score(hand, view.rules) for each, hand in kept.items()}
        if worth[card] == 31:
            yield f"Throwing {self._name(card)} makes 31."
            return
        yield f"Throwing {self._name(card)} keeps {score_text(kept[card], view.rules)}."
        if 31 in worth.values() and self.best.catches_knock > 0.5:
            yield "The knocker is probably lowest and pays two, but only one for a 31."
        # Warn of a card only if keeping it is a choice: it is no costlier to throw.
        spare = [each for each in kept if each != card and worth[each] >= worth[card]]
        fed = max(spare, key=reading.fed_by, default=card)
        if reading.fed_by(fed) > reading.fed_by(card) and (danger := self._feeding(fed)):
            if reading.seat == reading.next_seat:
                yield f"{reading.holding(self.ascii)} {self._name(fed)} {danger}."
            else:
                yield f"The next player still has a turn, and {self._name(fed)} {danger}."
        elif spare and view.knocker is None:
            outs, others = self._outs(kept[card])[0], max(self._outs(kept[c])[0] for c in spare)
            if outs > others:
                yield f"{outs} unseen cards would then raise it, against {others} otherwise."

    def _take(self) -> Iterator[str]:
        view, top = self.view, self.view.pile[-1]
        after = score((*view.hand, top), view.rules)
        if after > self.now:
            yield f"{self._name(top)} lifts you from {self.now} to {after}."
        elif view.knocker is None and self.reading.fed_by(top)[1] >= 0.5:
            yield f"Taking {self._name(top)} keeps it from the next player."
        else:
            yield f"{self._name(top)} adds no points yet, but it works out best in play."
        if view.knocker is not None and self.now < after < 31:
            yield self.reading.holding(self.ascii)

    def _draw(self) -> Iterator[str]:
        view, (outs, to_31) = self.view, self._outs(self.view.hand)
        if outs:
            makes = f", and {to_31} would make 31" if 0 < to_31 < outs else " to 31" * bool(to_31)
            unseen = len(self.unseen)
            yield f"{outs} of the {unseen} unseen cards would raise your {self.now}{makes}."
        else:
            yield f"A draw lets you keep your {self.now}, since the new card can go back."
        if score((*view.hand, view.pile[-1]), view.rules) == self.now:
            yield f"{self._name(view.pile[-1])} adds nothing."
        if view.knocker is not None:
            yield self.reading.holding(self.ascii)

    def _show(self) -> Iterator[str]:
        yield f"You hold {score_text(self.view.hand, self.view.rules)}, so show."

    def _knock(self) -> Iterator[str]:
        view, best = self.view, self.best
        waiting = next(move for move in self.moves if move.action != KNOCK)
        yield f"You hold {score_text(view.hand, view.rules)}."
        if best.life_risk < 0.5:
            yield self.reading.holding(self.ascii)
        if best.life_risk < waiting.life_risk:
            yield (
                f"A knock would fail {best.life_risk:.0%} of the time; play on, and they have time "
                f"to improve, so you pay in {waiting.life_risk:.0%} of hands."
            )
        if view.lives[view.seat] == 1:
            yield "On your last life, a failed knock costs no more than any other loss."

    def _against_knocking(self) -> Iterator[str]:
        view, best = self.view, self.best
        knock = next((move for move in self.moves if move.action == KNOCK), None)
        if knock is None:
            return
        costs_two = view.lives[view.seat] > 1
        if knock.life_risk > best.life_risk or (costs_two and 2 * knock.life_risk > best.life_risk):
            price = ", and a failed knock costs two" if costs_two else ""
            yield f"A knock would fail {knock.life_risk:.0%} of the time{price}."
            if best.makes_31 < 1 and (knock.life_risk >= 0.3 or any(view.known)):
                yield self.reading.holding(self.ascii)
        if knock.life_risk < 0.2 and best.makes_31 < 1:
            rivals_lives = max(lives for seat, lives in enumerate(view.lives) if seat != view.seat)
            caught = f"in {best.catches_knock:.0%} of hands a rival knocks into you and pays two"
            gains = [caught] * (best.catches_knock >= 0.1 and rivals_lives > 1)
            gains += [f"you make 31 in {best.makes_31:.0%} of hands"] * (best.makes_31 >= 0.05)
            if gains:
                yield f"Waiting pays: {', and '.join(gains)}. A knock wins only one life."
