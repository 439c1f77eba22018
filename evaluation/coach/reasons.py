"""Why a move is advised, and what is wrong with another. A fact is given only if it is a cause."""

import functools
from collections.abc import Iterable, Iterator, Sequence

from ...env import DRAW, KNOCK, TAKE, THROW, View, card_name, score
from ...env.render import knocking
from ...env.render.description import score_text
from .analysis import MoveValue, move_name
from .reading import Reading

LONGEST = 300
"""Four lines of a small terminal. Sentences come weightiest first, and the rest are dropped."""
WORTH_A_KNOCK = 17
"""Nobody needs telling not to knock on less."""
HOPELESS = 0.95
"""The risk at which outs are beside the point. On a last turn, even one out is worth naming."""
_SURE = 0.995
DOUBTS = {
    "rivals": "its lead depends too much on who you are playing",
    "rare": "strong players hardly ever do it, so the coach suspects a fluke",
}
"""Why a move that scored clearly higher is not advised."""


def explain(
    view: View, moves: Sequence[MoveValue], ascii: bool = False, played: int | None = None
) -> str:
    """A few sentences on `moves`, from `analyse(view)`. A `played` mistake's fault comes first."""
    return _Case(view, moves, ascii).advice(played)


def explain_each(view: View, moves: Sequence[MoveValue]) -> dict[int, str]:
    """By action: what is wrong with a costly move, without naming the best; or why it is good."""
    case = _Case(view, moves, False)
    good = case.advice()
    return {move.action: _fitted(case.fault(move)) if move.charge else good for move in moves}


def _fitted(sentences: Iterable[str], closing: Sequence[str] = ()) -> str:
    said: list[str] = []
    for sentence in dict.fromkeys(filter(None, sentences)):
        if len(" ".join([*said, sentence, *closing])) <= LONGEST:
            said.append(sentence)
    return " ".join(each[0].upper() + each[1:] for each in (*said, *closing))


class _Case:
    def __init__(self, view: View, moves: Sequence[MoveValue], ascii: bool) -> None:
        self.view, self.moves, self.ascii = view, moves, ascii
        self.best, self.now = moves[0], score(view.hand, view.rules)
        self.knocked, self.penalty = view.knocker is not None, knocking.failure(view.rules)
        self.can_pay_more = min(view.rules.failed_knock, view.lives[view.seat]) > 1
        self.ends_on_31 = self.best.makes_31 > 0.5 and self._worth(self.best) == 31

    @functools.cached_property
    def reading(self) -> Reading:
        return Reading(self.view, self.ascii)

    def advice(self, played: int | None = None) -> str:
        for move in self.moves:
            if move.action == played and move.charge:
                return _fitted([*self.fault(move), *self._merits(), *self._close_calls()])
        return _fitted(self._merits(), list(self._close_calls()))

    def fault(self, move: MoveValue) -> list[str]:
        """Why it is worse than the advised move, which is not named."""
        risk, least = move.life_risk, self.best.life_risk
        worse = f"loses a life {risk:.0%} of the time, not {least:.0%}"
        worse = worse if risk >= least + 0.02 else "wins less often"
        measured = f"The coach sees no simple cause, but in its trials {self._doing(move)} {worse}."
        return list(self._causes(move)) or [measured]

    def _doing(self, move: MoveValue) -> str:
        verb, *rest = move_name(self.view, move.action, self.ascii).split()
        return " ".join([verb.removesuffix("e") + "ing", *rest])

    def _kept(self, move: MoveValue) -> tuple[int, ...]:
        """The hand after a move, where that is certain. After a take, the one that scores most."""
        hand = self.view.hand
        if move.action != TAKE:
            return tuple(card for card in hand if card != move.action - THROW)
        swaps = ((*hand[:at], *hand[at + 1 :], self.view.pile[-1]) for at in range(len(hand)))
        return max(swaps, key=lambda kept: (score(kept, self.view.rules), sum(self._draws(kept))))

    def _worth(self, move: MoveValue) -> float:
        return score(self._kept(move), self.view.rules)

    def _draws(self, hand: tuple[int, ...], past: float = 0) -> list[float]:
        """The score that each unseen card would give, where that is `past` a figure."""
        after = (score((*hand, card), self.view.rules) for card in self.reading.unseen)
        return [each for each in after if each > past]

    def _of_unseen(self, outs: Sequence[float]) -> str:
        return f"{len(outs)} of the {len(self.reading.unseen)} unseen cards"

    def _more_outs(self, hand: tuple[int, ...], other: tuple[int, ...]) -> tuple[int, ...]:
        """For each hand, the cards that would pass the other's score, if the first has more."""
        outs = [len(self._draws(each, score(other, self.view.rules))) for each in (hand, other)]
        return tuple(outs) if outs[0] >= outs[1] + 3 and not self.knocked else ()

    def _merits(self) -> Iterator[str]:
        best, least_risk = self.best, min(move.life_risk for move in self.moves)
        if self.ends_on_31:
            yield f"{self._doing(best)} makes 31, which wins the hand at once."
        elif least_risk > (_SURE if self.knocked else HOPELESS):
            sure = least_risk > 1 - 1e-9 and self.knocked and len(self.reading.known) == 3
            yield self.reading.to_beat()
            yield f"Whatever you play, you {'will' if sure else 'are all but sure to'} lose a life."
            could_knock = any(move.action == KNOCK for move in self.moves[1:])
            yield f"{self.penalty}." * (self.can_pay_more and could_knock)
        elif best.action >= THROW:
            yield from self._throw()
        else:
            yield from {TAKE: self._take, DRAW: self._draw}.get(best.action, self._stop)()
            worse = [move for move in self.moves if move.charge or self._worth(move) == 31]
            for move in worse[:1] if best.action == KNOCK else worse:
                if move.action != KNOCK or self.now >= WORTH_A_KNOCK:
                    yield from self._causes(move)
            if knocking.too_early(self.view) and self.now >= WORTH_A_KNOCK:
                yield f"{knocking.NOT_YET}."

    def _throw(self) -> Iterator[str]:
        """It answers the player who would keep as many points as they can."""
        best, worth = self.best, self._worth(self.best)
        greedy = max(self.moves[1:], key=lambda move: (self._worth(move), move.charge))
        most, kept = self._worth(greedy), score_text(self._kept(best), self.view.rules)
        yield f"{self._doing(best)} keeps {kept}{', the most that you can' * (worth >= most)}."
        if most > worth or (most == worth and greedy.charge):
            yield from (self.fault if greedy.charge >= 0.01 else self._causes)(greedy)
        can_go_back = most > worth and not self.knocked and self.reading.one_rival
        if can_go_back and self.reading.beats(most):
            card = card_name(best.action - THROW, self.ascii)
            yield f"If your rival knocks, you can take {card} back for {most}."

    def _take(self) -> Iterator[str]:
        worth, doing = self._worth(self.best), self._doing(self.best)
        if worth > self.now:
            yield f"{doing} lifts you from {self.now} to {worth}."
        elif outs := self._more_outs(self._kept(self.best), self.view.hand):
            more = f"more cards would then raise your {self.now} ({outs[0]} against {outs[1]})"
            yield f"{doing} adds no points yet, but {more}."
        else:
            yield f"{doing} adds no points, but it does well in the coach's trials."
        yield self.reading.to_beat() * self.knocked

    def _draw(self) -> Iterator[str]:
        outs, beats = self._draws(self.view.hand, self.now), self.reading.beats
        yield self.reading.to_beat() * self.knocked
        if not self.knocked and outs:
            to_31 = outs.count(31)
            makes = f", and {to_31} would make 31" if to_31 < len(outs) else " to 31"
            raising = f"{self._of_unseen(outs)} would raise your {self.now}"
            yield f"If you draw, {raising}{makes * bool(to_31)}."
        elif not self.knocked or not outs:
            yield f"A draw lets you keep your {self.now}, since the new card can go back."
        elif beats(self.now) >= 0.5 and (risk := self.best.life_risk) < 0.5:
            verb = "is" if risk < 1e-9 else "is probably" if risk < 0.3 else "may be"
            yield f"Your {self.now} {verb} enough already, and a draw cannot lower it."
        elif saving := [each for each in outs if beats(each) >= 0.5]:
            verb = "would" if beats(min(saving)) == 1 else "would probably"
            yield f"{self._of_unseen(saving)} {verb} save you, with {min(saving)} or more."
        else:
            yield f"A draw can make {max(outs)} at most, which is probably too low."

    def _stop(self) -> Iterator[str]:
        view, best = self.view, self.best
        why = f"a knock {_fails(best)}" if best.action == KNOCK else "the stock is empty"
        yield f"You hold {score_text(view.hand, view.rules)}, and {why}."
        yield self.reading.to_beat() * (best.life_risk < 0.5)
        if best.action == KNOCK and view.rules.failed_knock == 1:
            yield f"{self.penalty} at this table."
        elif best.action == KNOCK and view.rules.lives > 1 and not self.can_pay_more:
            yield "On your last life, a failed knock is no worse than any other loss."

    def _causes(self, move: MoveValue) -> Iterable[str]:
        if self.ends_on_31:
            return [f"{self._doing(move)} passes up 31."]
        if self._worth(move) == 31:
            fails = f"A rival's knock will probably fail, and {self.penalty}."
            trap = self.best.catches_knock > 0.5 and self.view.rules.failed_knock > 1
            return [f"{fails} A 31 costs them only one."] * trap
        kinds = {KNOCK: self._poor_knock, TAKE: self._poor_take, DRAW: self._poor_draw}
        return kinds.get(move.action, self._poor_keep)(move)

    def _poor_keep(self, move: MoveValue) -> Iterator[str]:
        """A throw, or a show."""
        best, worth, doing = self.best, self._worth(move), self._doing(move)
        if worth < self._worth(best):
            yield f"{doing} keeps only {worth}, where you could have {self._worth(best)}."
        elif move.action >= THROW:
            causes = [self.reading.gift(move.action - THROW, best.action - THROW)]
            if outs := self._more_outs(self._kept(best), self._kept(move)):
                causes.append(f"fewer cards lift you past {worth} ({outs[1]} against {outs[0]})")
            if said := ", and ".join(filter(None, causes)):
                yield f"{doing} would keep {worth}, but {said}."

    def _poor_take(self, move: MoveValue) -> Iterator[str]:
        worth, doing = self._worth(move), self._doing(move)
        if worth < self.now:
            yield f"{doing} would break up your {self.now}, as you cannot throw it straight back."
        elif self.best.action == KNOCK:
            yield from self._poor_draw(move)
        elif worth == self.now:
            yield f"{doing} adds no points, so it wastes your turn."
        else:
            (spare,) = set(self.view.hand) - set(self._kept(move))
            if gift := self.reading.gift(spare):
                yield f"After {doing} you would throw {card_name(spare, self.ascii)}, and {gift}."
            if self.best.action == DRAW and (better := self._draws(self.view.hand, worth)):
                yield f"{doing} makes only {worth}, and {len(better)} unseen cards would make more."

    def _poor_draw(self, move: MoveValue) -> Iterator[str]:
        best, worth = self.best, self._worth(self.best)
        if best.action == KNOCK and move.life_risk > best.life_risk:
            others = "your rival" if self.reading.one_rival else "the others"
            risk = f"you lose a life {move.life_risk:.0%} of the time"
            yield f"{self._doing(move)} gives {others} time to improve, and {risk}."
        elif best.action == TAKE and worth > self.now:
            outs = self._draws(self.view.hand, worth)
            yield f"{f'Only {self._of_unseen(outs)}' if outs else 'No draw'} would beat {worth}."
        elif best.action == TAKE and self._more_outs(self._kept(best), self.view.hand):
            yield "A draw passes up a card that gives you more ways to improve."

    def _poor_knock(self, knock: MoveValue) -> Iterator[str]:
        best, risk, reading = self.best, knock.life_risk, self.reading
        risky = risk >= 0.05 and (1 + self.can_pay_more) * risk > best.life_risk
        if (gain := _upside(best, knock)) and (not risky or best.catches_knock > 2 * risk):
            yield f"A knock {_fails(knock)}. Waiting can win more, since it {gain}."
        elif risky:
            yield f"A knock {_fails(knock)}, since {reading.threat(self.now, risk)}."
            compared = reading.to_31(self.view.pile[-1]) < 0.5
            yield f"{self.penalty}." * (self.can_pay_more and compared)
            yield f"{knocking.tie(self.view.rules)}." * (reading.ties_pay and compared)
            yield reading.to_beat()

    def _close_calls(self) -> Iterator[str]:
        """On the moves that are not clearly worse: why one's figures look better, or worse."""
        best, (_, *close) = self.best, [move for move in self.moves if not move.charge]
        if not close:
            return
        if (top := close[0]).doubt in DOUBTS or top.win_chance >= best.win_chance + 0.01:
            doubt = DOUBTS.get(top.doubt, "too unsteadily for the coach to trust it")
            yield f"{self._doing(top)} scored higher, but {doubt}."
        else:
            names = " or ".join(map(self._doing, close)).replace("or throwing", "or")
            yield f"{names} is about as good."
        other = max(close, key=lambda move: abs(move.life_risk - best.life_risk))
        safe, risky = sorted([best, other], key=lambda move: move.life_risk)
        luck = "" if other.doubt in DOUBTS else "its effect on the game is too small to be sure of"
        offset = self.penalty * (safe.action == KNOCK and self.can_pay_more) or _upside(risky, safe)
        if risky.life_risk >= safe.life_risk + 0.05 and (offset or luck):
            risks = f"({risky.life_risk:.0%} against {safe.life_risk:.0%})"
            more = f"{self._doing(risky)} risks a life more than {self._doing(safe)} {risks}"
            yield f"{more}, but {offset or luck}."


def _upside(move: MoveValue, other: MoveValue) -> str:
    """What `move` wins, beyond safety, more often than `other`."""
    gains = {
        "catches a rival in a failed knock": move.catches_knock - other.catches_knock,
        "makes 31": move.makes_31 - other.makes_31,
    }
    said = " or ".join(gain for gain, more in gains.items() if more >= 0.03)
    return said and f"more often {said}"


def _fails(knock: MoveValue) -> str:
    if 1 - _SURE <= knock.life_risk <= _SURE:
        return f"would fail {knock.life_risk:.0%} of the time"
    return "is all but " + ("sure to fail" if knock.life_risk > _SURE else "safe")
