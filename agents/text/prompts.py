"""What a language model is told: the rules, the position, and how to answer."""

from collections.abc import Iterable, Sequence

from thirtyone.text import counted

from ...env import THROW, HandResult, Move, Rules, View, action_name, card_names, load_rules, score
from ...env.render import knocking
from ...env.render.description import PAST_TENSE
from ...env.rules import RulesLike
from ...env.support.checks import shown
from ...env.view import first_pile_card

_RULES = """\
You are playing the card game Thirty-One. Your aim is to be the last player with a life left.

RULES
Cards: The pack {pack}. A card is written as its rank (A, 2 to 10, J, Q, K) and then its suit \
(S spades, H hearts, D diamonds, C clubs).
Score: An ace is worth 11, a king, queen or jack 10, and any other card its number. Your three \
cards score their highest total in a single suit. Cards of different suits never add up. The best \
score is 31. {three_of_a_kind}
Deal: The game is a series of hands. For each hand the whole pack is shuffled, and every player \
who is still in gets three hidden cards. One card is turned face up to start the pile. The rest \
lie face down as the stock. The player after the dealer moves first.
Turn: You must make one of these moves. You cannot pass.
- draw: add the stock's top card to your cards, unseen by the others. Then throw any of the four.
- take: add the pile's top card to your cards. Then throw one of the other three.
- knock: keep your cards. Each other player gets one last turn, and then the scores are compared. \
{when_allowed}
- show: the scores are compared at once. This replaces draw when the stock is empty, and is \
allowed only then. The pile is never shuffled back into the stock.
A thrown card goes face up on top of the pile. You choose it as a separate move, after you draw \
or take.
31: If a player has 31 after the deal or after a throw, the hand ends at once, even after a knock. \
Every player without 31 loses one life, and a knocker loses only that one.
Comparing scores: {who_loses}
Turn limit: If nobody has knocked when turn {turn_limit} of a hand ends, counting every player's \
turns, the scores are compared.
Lives: Each player starts with {lives}, and is out when none are left. However a hand ends, all \
players show their cards, and the next player who is still in deals. But if a hand would put \
every remaining player out, nobody loses a life, and the same dealer deals again."""

_PAST = PAST_TENSE | {"show": "showed"}


def prompt(view: View) -> str:
    """All that a reader needs to choose this seat's move. The rules come first."""
    answers = [f'"Move: {name}"' for name in legal_moves(view)]
    return (
        f"{rules_prompt(view.rules)}\n\n{position_prompt(view)}\n\n"
        f"You may reason first. End your reply with one line, {_either(answers)}. "
        "Which one move do you make?"
    )


def rules_prompt(rules: RulesLike = "county") -> str:
    """The start of every prompt under these rules, whatever the seat and the position."""
    rules = load_rules(rules)
    short = f"has only these {len(rules.cards)} cards: {rules.deck}"
    return _RULES.format(
        pack="is the usual 52 cards" if rules.deck is None else short,
        three_of_a_kind=_three_of_a_kind(rules),
        when_allowed=knocking.when_allowed(rules),
        who_loses=knocking.who_loses(rules),
        turn_limit=rules.turn_limit,
        lives=counted(rules.lives, "life", "lives"),
    )


def position_prompt(view: View) -> str:
    """What this seat knows of the hand in play, and its legal moves. It asks for nothing."""
    _check(view)
    seats = range(len(view.lives))
    playing = [seat for seat in seats if view.lives[seat]]
    order = sorted(playing, key=lambda seat: (seat - view.dealer - 1) % len(seats))
    lives = (f"{_player(view, seat)} has {view.lives[seat] or '0 and is out'}" for seat in seats)
    lines = [
        "POSITION",
        f"You are player {view.seat}.",
        f"Lives: {', '.join(lives)}.",
        f"Order of play: {', '.join(_player(view, seat) for seat in order)}. "
        f"The dealer is player {view.dealer}.",
        f"The pile began with {_cards([first_pile_card(view)])}.",
        *(_turns(view, view.history) or ["Nobody has moved yet in this hand."]),
        f"Stock: {counted(view.stock_size, 'card')}.",
        f"Pile, from bottom to top: {_cards(view.pile) or 'empty'}.",
        *_top(view),
        *(
            f"Cards that player {seat} is known to hold: {_cards(view.known[seat]) or 'none'}."
            for seat in playing
            if seat != view.seat
        ),
        _knock(view),
        *_own_turn(view),
    ]
    return "\n".join(lines)


def chat_rules(rules: Rules) -> str:
    """The first message of a chat, in which each later one comes from `news`."""
    return (
        f"{rules_prompt(rules)}\n\nEach message tells what is new, and lists your legal moves. "
        'You may reason first. End each reply with one line that has "Move:" and one of them.'
    )


def news(before: View, now: View, to_hands_end: bool = False) -> str:
    """What one seat has learned between two of its views, or up to the end of `before`'s hand."""
    lines, told, first = [], len(_turns(before, before.history)), len(before.results)
    for hand in range(first, len(now.results)):
        lines += ["A new hand was dealt."] if hand > first else []
        lines += [*_turns(now, now.histories[hand])[told:], *_ending(now, now.results[hand])]
        if to_hands_end:
            return "\n".join(lines)
        told = 0
    if not now.legal_actions:
        lines.append(
            "You have won the game." if now.lives[now.seat] else "You are out of the game."
        )
    elif len(now.results) > first:
        lines += "A new hand was dealt.", position_prompt(now)
    else:
        lines += _turns(now, now.history)[told:]
        if now.legal_actions[0] < THROW:
            lines += f"Stock: {counted(now.stock_size, 'card')}.", *_top(now), _knock(now)
        lines += _own_turn(now)
    return "\n".join(lines)


def legal_moves(view: View) -> list[str]:
    """As the prompt spells them. Refuses a view whose seat has no move to make."""
    _check(view)
    if not view.legal_actions:
        raise ValueError(f"it is not seat {view.seat}'s turn")
    return [action_name(action, ascii=True) for action in view.legal_actions]


def _either(choices: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(choices[:-1]), choices[-1]]))


def _check(view: View) -> None:
    if not isinstance(view, View):
        raise ValueError(f"a View from game.view(seat) is needed, not {shown(view)}")


def _three_of_a_kind(rules: Rules) -> str:
    if rules.three_of_a_kind is None:
        return "Three cards of one rank have no special value."
    return (
        f"As an exception, three of a kind (three cards of one rank) scores "
        f"{rules.three_of_a_kind}, whatever the rank. It does not end the hand."
    )


def _cards(cards: Iterable[int]) -> str:
    return card_names(cards, ascii=True)


def _player(view: View, seat: int) -> str:
    return f"player {seat} (you)" if seat == view.seat else f"player {seat}"


def _turns(view: View, moves: Sequence[Move]) -> list[str]:
    turns: list[str] = []
    for seat, kind, card in moves:
        done = _PAST[kind] if card is None else f"{_PAST[kind]} {_cards([card])}"
        if kind == "throw":
            turns[-1] += f" and {done}"
        else:
            turns.append(f"Turn {len(turns) + 1}: {_player(view, seat)} {done}")
    return [f"{turn}." for turn in turns]


def _ending(view: View, result: HandResult) -> list[str]:
    seats = enumerate(zip(result.hands, result.scores, result.lost, strict=True))
    return [
        f"Result: {_player(view, seat)} held {_cards(hand)}, scored {points} and lost "
        f"{counted(lost, 'life', 'lives')}."
        for seat, (hand, points, lost) in seats
        if hand
    ]


def _top(view: View) -> list[str]:
    return [f"Top of the pile: {_cards(view.pile[-1:])}."] if view.pile else []


def _knock(view: View) -> str:
    if knocking.too_early(view):
        return knocking.sentence(knocking.NOT_YET)
    if view.knocker is None:
        return "Nobody has knocked."
    last = " This is your last turn in this hand." if view.legal_actions else ""
    return f"Player {view.knocker} has knocked.{last}"


def _own_turn(view: View) -> list[str]:
    hand, legal = view.hand, view.legal_actions
    if not hand:
        return ["You are out of the game."]
    throws = [action - THROW for action in legal if action >= THROW]
    if throws:
        best = max(score(set(hand) - {card}, view.rules) for card in throws)
        kept = _cards(set(hand) - set(throws))
        lines = [
            f"Your cards: {_cards(hand)}. The best three that you can keep score {best}.",
            "You must now throw one card" + (f", but not the {kept} you took." if kept else "."),
        ]
    else:
        lines = [f"Your cards: {_cards(hand)}. They score {score(hand, view.rules)}."]
    if not legal:
        return [*lines, "It is not your turn."]
    return [*lines, f"Legal moves: {_either(legal_moves(view))}."]
