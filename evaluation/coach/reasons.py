"""Why the best move is best. A fact is given only if it argues for that move."""

from collections.abc import Iterator, Sequence

from ...env import DRAW, KNOCK, TAKE, THROW, View, card_name, score
from ...env.render.text import score_text
from .analysis import MoveValue, move_name
from .reading import Reading

LONGEST = 300
"""Four lines of a small terminal. Sentences come weightiest first, and the rest are dropped."""
WORTH_A_KNOCK = 17
"""Nobody needs telling not to knock on less."""
HOPELESS = 0.95
"""The risk at which outs are beside the point. On a last turn, even one out is worth naming."""
_UNPROVEN = "Measured higher, but the gain is unproven"
_SURE = 0.995


def explain(view: View, moves: Sequence[MoveValue], ascii: bool = False) -> str:
    """A few sentences on `moves`, which come from `analyse(view)`."""
    closing = [
        f"{heading}: {', '.join(names)}."
        for heading, unproven in (("As good, within the noise", False), (_UNPROVEN, True))
        if (
            names := [
                move_name(view, move.action, ascii)
                for move in moves[1:]
                if move.equal_to_best and move.gain_unproven == unproven
            ]
        )
    ]
    said: list[str] = []
    for sentence in _Case(view, moves, ascii).sentences():
        fresh = sentence and sentence not in said
        if fresh and len(" ".join([*said, sentence, *closing])) <= LONGEST:
            said.append(sentence)
    return " ".join(said + closing)


def explain_each(view: View, moves: Sequence[MoveValue]) -> dict[int, str]:
    """By action: what is wrong with a costly move, without naming the best; or why it is good."""
    good = explain(view, moves)
    return {
        move.action: good
        if move.equal_to_best
        else f"You would lose a life {move.life_risk:.0%} of the time."
        for move in moves
    }


class _Case:
    def __init__(self, view: View, moves: Sequence[MoveValue], ascii: bool) -> None:
        self.view, self.moves, self.ascii = view, moves, ascii
        self.best, self.now = moves[0], score(view.hand, view.rules)
        self.reading = Reading(view)
        self.holding = self.reading.holding(ascii)

    def sentences(self) -> Iterator[str]:
        action, view, last_turn = self.best.action, self.view, self.view.knocker is not None
        if action >= THROW and self._kept(action - THROW) == 31:
            yield f"Throwing {self._name(action - THROW)} makes 31, which wins the hand at once."
        elif action == TAKE and self._with(view.pile[-1]) == 31 and self.best.makes_31 > 0.5:
            yield f"Taking {self._name(view.pile[-1])} makes 31, which wins the hand at once."
        elif min(move.life_risk for move in self.moves) > (_SURE if last_turn else HOPELESS):
            yield from self._lost()
        elif action == KNOCK:
            yield from self._knock()
        else:
            opening = {TAKE: self._take, DRAW: self._draw}.get(action, self._show)
            yield from self._throw(action - THROW) if action >= THROW else opening()
            yield from self._against_31()
            yield from self._against_knocking()
            yield from self._safer()

    def _name(self, card: int) -> str:
        return card_name(card, self.ascii)

    def _with(self, card: int) -> float:
        return score((*self.view.hand, card), self.view.rules)

    def _without(self, card: int) -> tuple[int, ...]:
        return tuple(each for each in self.view.hand if each != card)

    def _kept(self, thrown: int) -> float:
        return score(self._without(thrown), self.view.rules)

    def _outs(self, hand: tuple[int, ...]) -> list[float]:
        """The score that each unseen card would give, if that is a rise."""
        now = score(hand, self.view.rules)
        after = (score((*hand, card), self.view.rules) for card in self.reading.unseen)
        return [each for each in after if each > now]

    def _lost(self) -> Iterator[str]:
        yield self.holding
        sure = min(move.life_risk for move in self.moves) > 1 - 1e-9
        sure = sure and self.view.knocker is not None and len(self.reading.known) == 3
        yield f"Whatever you play, you {'will' if sure else 'are all but sure to'} lose a life."
        if self.view.lives[self.view.seat] > 1 and KNOCK in self.view.legal_actions:
            yield "A failed knock costs two." * (self.best.action != KNOCK)

    def _throw(self, card: int) -> Iterator[str]:
        view, reading = self.view, self.reading
        yield f"Throwing {self._name(card)} keeps {score_text(self._without(card), view.rules)}."
        others = [move.action - THROW for move in self.moves[1:] if not move.equal_to_best]
        # Warn of a card only if keeping it is a choice: it is no costlier to throw.
        spare = [each for each in others if self._kept(each) >= self._kept(card)]
        fed = max(spare, key=reading.fed_by, default=card)
        if reading.fed_by(fed) > reading.fed_by(card) and (danger := self._feeding(fed)):
            if reading.seat == reading.next_seat:
                yield f"{self.holding} {self._name(fed)} {danger}."
            else:
                yield f"The next player still has a turn, and {self._name(fed)} {danger}."
        elif spare and view.knocker is None:
            rival = max(spare, key=self._kept)
            outs, fewer = (self._better_than(self._kept(rival), each) for each in (card, rival))
            if outs > fewer + 1:
                yield (
                    f"{outs} unseen cards would then lift you past {self._kept(rival)}, "
                    f"against {fewer} if you throw {self._name(rival)}."
                )

    def _better_than(self, worth: float, thrown: int) -> int:
        return sum(each > worth for each in self._outs(self._without(thrown)))

    def _feeding(self, card: int) -> str:
        """What the card would do for the next player, if that is worth a warning."""
        to_31, rises = self.reading.fed_by(card)
        if to_31 == 1:
            return "would hand them 31"
        if to_31 >= 0.15:
            return f"would hand them 31 about {to_31:.0%} of the time"
        return "would probably raise their score" if rises >= 0.5 else ""

    def _take(self) -> Iterator[str]:
        view, top = self.view, self.view.pile[-1]
        if (after := self._with(top)) > self.now:
            yield f"{self._name(top)} lifts you from {self.now} to {after}."
            yield self.holding * (view.knocker is not None)
        elif view.knocker is None and self.reading.fed_by(top)[1] >= 0.5:
            yield f"Taking {self._name(top)} keeps it from the next player."
        elif not any(move.equal_to_best for move in self.moves[1:]):
            yield f"{self._name(top)} adds no points, but taking it works out best in play."

    def _draw(self) -> Iterator[str]:
        view, top, outs = self.view, self.view.pile[-1], self._outs(self.view.hand)
        if view.knocker is not None:
            yield self.holding
            yield from self._last_draw(outs)
        elif outs:
            to_31 = outs.count(31)
            makes = f", and {to_31} would make 31" if to_31 < len(outs) else " to 31"
            yield f"{self._of_unseen(outs)} would raise your {self.now}{makes * bool(to_31)}."
        else:
            yield f"A draw lets you keep your {self.now}, since the new card can go back."
        if self._with(top) == self.now:
            yield f"{self._name(top)} adds no points."
        elif view.knocker is not None and self.reading.beats(self._with(top)) < 0.5:
            yield f"{self._name(top)} would only make {self._with(top)}."

    def _last_draw(self, outs: list[float]) -> Iterator[str]:
        """Here a card counts only if it lifts the hand off the bottom."""
        beats = self.reading.beats
        if beats(self.now) >= 0.5 and self.best.life_risk < 0.5:
            risk = self.best.life_risk
            verb = "is" if risk < 1e-9 else "is probably" if risk < 0.3 else "may be"
            yield f"Your {self.now} {verb} enough already, and a draw cannot lower it."
        elif saving := [each for each in outs if beats(each) >= 0.5]:
            verb = "would" if beats(min(saving)) == 1 else "would probably"
            yield f"{self._of_unseen(saving)} {verb} save you, with {min(saving)} or more."
        elif outs and beats(max(outs)) > beats(self.now):
            yield f"A draw can make {max(outs)} at most, which is probably too low."

    def _of_unseen(self, outs: list[float]) -> str:
        return f"{len(outs)} of the {len(self.reading.unseen)} unseen cards"

    def _show(self) -> Iterator[str]:
        yield f"You hold {score_text(self.view.hand, self.view.rules)}, and the stock is empty."
        yield self.holding

    def _knock(self) -> Iterator[str]:
        view, best, waiting = self.view, self.best, self.moves[1]
        yield f"You hold {score_text(view.hand, view.rules)}."
        yield self.holding * (best.life_risk < 0.5)
        if best.life_risk + 0.02 <= waiting.life_risk:
            yield (
                f"A knock {_fails(best)}; play on, and they have time to improve, so you pay in "
                f"{waiting.life_risk:.0%} of hands."
            )
        if view.lives[view.seat] == 1 < view.rules.lives and best.life_risk >= 0.05:
            yield "On your last life, a failed knock costs no more than any other loss."

    def _against_31(self) -> Iterator[str]:
        view = self.view
        can = 31 in (self.now, self._with(view.pile[-1]) if len(view.hand) == 3 else 0)
        if can and self.best.catches_knock > 0.5:
            yield "The knocker is probably lowest and pays two, but only one for a 31."

    def _against_knocking(self) -> Iterator[str]:
        view, best = self.view, self.best
        knock = next((move for move in self.moves if move.action == KNOCK), None)
        if knock is None or knock.equal_to_best or self.now < WORTH_A_KNOCK:
            return
        costs_two = view.lives[view.seat] > 1
        if knock.life_risk >= 0.05 and (1 + costs_two) * knock.life_risk > best.life_risk:
            yield f"A knock {_fails(knock)}{', and a failed knock costs two' * costs_two}."
            yield self.holding * (knock.life_risk >= 0.3 or bool(self.reading.known))
        if knock.life_risk < 0.2:
            lives = [lives for seat, lives in enumerate(view.lives) if seat != view.seat and lives]
            caught = f"in {best.catches_knock:.0%} of hands a rival knocks into you and pays two"
            gains = [caught] * (best.catches_knock >= 0.1 and min(lives) > 1)
            gains += [f"you make 31 in {best.makes_31:.0%} of hands"] * (best.makes_31 >= 0.05)
            if gains:
                yield f"Waiting pays: {', and '.join(gains)}."
                yield "A knock wins only one life." * (max(lives) > 1 or len(lives) > 1)

    def _tempting(self, action: int) -> bool:
        """A move that gives up points for nothing needs no arguing against."""
        if action >= THROW:
            return self._kept(action - THROW) >= self._kept(self.best.action - THROW)
        return self._with(self.view.pile[-1]) > self.now if action == TAKE else action != KNOCK

    def _safer(self) -> Iterator[str]:
        best = self.best
        other = next((move for move in self.moves[1:] if self._tempting(move.action)), best)
        if other.life_risk >= best.life_risk + 0.02 and not other.equal_to_best:
            yield (
                f"You lose a life {best.life_risk:.0%} of the time this way, against "
                f"{other.life_risk:.0%} if you {move_name(self.view, other.action, self.ascii)}."
            )


def _fails(knock: MoveValue) -> str:
    if knock.life_risk < 1 - _SURE:
        return "is all but safe"
    return f"would fail {knock.life_risk:.0%} of the time"
