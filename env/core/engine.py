"""The rules of Thirty-One. Every environment, bot, search and screen plays through these."""

from ..support.jit import inlined, kernel
from .bits import count
from .cards import DRAW, KNOCK, SHOW, TAKE, THROW
from .chance import mix, pick, shuffle_into
from .journal import record_hand
from .scoring import THIRTY_ONE, half_points
from .state import (
    DEALT_31,
    KIND,
    KNOCKED,
    MADE_31,
    MAX_PLAYERS,
    NO_CARD,
    NOBODY,
    OFFERED,
    OUT_OF_TURNS,
    PLAYING,
    SEAT,
    SHOWN,
    THROWN,
    VOID,
    Setup,
    State,
    Table,
)


@inlined
def left_of(table: Table, seat: int) -> int:
    """The next seat that is still in."""
    while True:
        seat = seat + 1 if seat + 1 < table.players else 0
        if table.lives[seat]:
            return seat


@kernel
def seats_in(table: Table) -> int:
    """The seats that are still in, as a set."""
    seats = 0
    for seat in range(table.players):
        seats |= (table.lives[seat] > 0) << seat
    return seats


@kernel
def pile_top(table: Table) -> int:
    return table.pile[table.pile_size - 1] if table.pile_size else NO_CARD


@kernel
def unseen_by(table: Table, hand: int) -> int:
    """The cards whose place the holder of `hand` does not know."""
    return table.pack & ~(hand | table.seen)


@kernel
def start(state: State, players: int, setup: Setup, dealer: int, key: int) -> None:
    """Open a game whose lives are already set. With NOBODY as dealer, the key picks one."""
    table = state.table
    table.pack, table.turn_limit, table.triple = setup.pack, setup.turn_limit, setup.triple
    table.failed_knock, table.tied_knock = setup.failed_knock, setup.tied_knock
    table.opening_knock = setup.opening_knock
    table.players, table.winner = players, NOBODY
    for seat in range(players, MAX_PLAYERS):
        state.hands[seat] = table.known[seat] = table.lost[seat] = table.lives[seat] = 0
    table.dealer = pick(seats_in(table), mix(key, -1)) if dealer == NOBODY else dealer
    state.key, state.deals, state.journal.written = key, 0, 0


@inlined
def shuffle(state: State) -> None:
    pack = state.table.pack
    shuffle_into(state.deck, 52 - count(pack), pack, mix(state.key, state.deals))


@kernel
def deal(state: State) -> None:
    """Deal a hand from `state.deck`. A dealt 31 ends it at once."""
    table = state.table
    if state.deals:
        record_hand(state)
    state.deals += 1
    table.still_in = 0
    for seat in range(table.players):
        state.hands[seat] = table.known[seat] = table.lost[seat] = 0
        table.still_in += table.lives[seat] > 0
    seat = table.dealer
    top: int = 52 - count(table.pack)
    dealt = top + 3 * table.still_in
    for position in range(top, dealt):
        seat = left_of(table, seat)
        state.hands[seat] |= 1 << state.deck[position]
    table.pile[0], table.pile_size = state.deck[dealt], 1
    table.piled = table.seen = 1 << state.deck[dealt]
    table.stock_size = 51 - dealt
    table.dealt_by, table.to_move = table.dealer, left_of(table, table.dealer)
    table.knocker, table.keep, table.ending = NOBODY, NO_CARD, PLAYING
    table.turns = table.logged = table.throwing = 0
    table.knock_from = 0 if table.opening_knock else table.still_in
    for seat in range(table.players):
        if half_points(state.hands[seat], 0) == THIRTY_ONE:
            pay_for_31(state, DEALT_31)
            return


@inlined
def may_knock(table: Table) -> bool:
    """Whether the mover may, at the start of a turn."""
    return (table.knocker == NOBODY) & (table.turns >= table.knock_from)


@inlined
def legal(table: Table, seat: int, hand: int) -> int:
    """The actions open to `seat`, as a set."""
    if seat != table.to_move or table.ending != PLAYING:
        return 0
    if table.throwing:
        return (hand if table.keep == NO_CARD else hand ^ 1 << table.keep) << THROW
    source = DRAW if table.stock_size else SHOW
    return 1 << source | 1 << TAKE | may_knock(table) << KNOCK


@inlined
def legal_now(state: State) -> int:
    return legal(state.table, state.table.to_move, state.hands[state.table.to_move])


@inlined
def step(state: State, action: int) -> None:
    """Play a legal action. A hand that ends is settled, and stays on the table until `deal`."""
    table = state.table
    seat = table.to_move
    if action >= THROW:
        _throw(state, action - THROW)
        return
    top = pile_top(table)
    turn, table.logged = table.turns, table.turns + 1
    table.log[turn, SEAT], table.log[turn, KIND] = seat, action
    table.log[turn, OFFERED], table.log[turn, THROWN] = top, NO_CARD
    if action == SHOW:
        compare(state, SHOWN)
        return
    if action == KNOCK:
        table.knocker = seat
        _end_turn(state)
        return
    table.throwing = 1
    if action == DRAW:
        state.hands[seat] |= 1 << state.deck[52 - table.stock_size]
        table.stock_size -= 1
    else:
        state.hands[seat] |= 1 << top
        table.known[seat] |= 1 << top
        table.piled ^= 1 << top
        table.pile_size -= 1
        table.keep = top


@inlined
def _throw(state: State, card: int) -> None:
    table = state.table
    seat = table.to_move
    state.hands[seat] ^= 1 << card
    table.known[seat] &= ~(1 << card)
    table.piled |= 1 << card
    table.seen |= 1 << card
    table.pile[table.pile_size] = table.log[table.turns, THROWN] = card
    table.pile_size += 1
    table.throwing, table.keep = 0, NO_CARD
    if half_points(state.hands[seat], 0) == THIRTY_ONE:
        table.turns += 1
        pay_for_31(state, MADE_31)
    else:
        _end_turn(state)


@inlined
def _end_turn(state: State) -> None:
    table = state.table
    table.turns += 1
    table.to_move = left_of(table, table.to_move)
    if table.to_move == table.knocker:
        compare(state, KNOCKED)
    elif table.knocker == NOBODY and table.turns == table.turn_limit:
        compare(state, OUT_OF_TURNS)


@kernel
def pay_for_31(state: State, ending: int) -> None:
    for seat in range(state.table.players):
        state.table.lost[seat] = half_points(state.hands[seat], 0) != THIRTY_ONE
    _settle(state, ending)


@kernel
def compare(state: State, ending: int) -> None:
    table = state.table
    lowest, tied = THIRTY_ONE, False
    for seat in range(table.players):
        if table.lives[seat]:
            score = half_points(state.hands[seat], table.triple)
            if score <= lowest:
                lowest, tied = score, score == lowest
    for seat in range(table.players):
        table.lost[seat] = half_points(state.hands[seat], table.triple) == lowest
    if table.knocker != NOBODY:
        table.lost[table.knocker] *= table.failed_knock + tied * (
            table.tied_knock - table.failed_knock
        )
    _settle(state, ending)


@kernel
def _settle(state: State, ending: int) -> None:
    """Show the hands, take the lives in `lost`, and pass the deal on."""
    table = state.table
    survivors = 0
    for seat in range(table.players):
        table.known[seat] = state.hands[seat]
        table.seen |= state.hands[seat]
        table.lost[seat] = min(table.lost[seat], table.lives[seat])
        survivors += table.lives[seat] > table.lost[seat]
    if survivors == 0:
        table.ending = VOID
        for seat in range(table.players):
            table.lost[seat] = 0
        return
    table.ending = ending
    for seat in range(table.players):
        table.lives[seat] -= table.lost[seat]
    table.dealer = left_of(table, table.dealer)
    if survivors == 1:
        table.winner = table.to_move = table.dealer
        record_hand(state)  # No later deal will.


@kernel
def deal_on(state: State) -> None:
    """After a hand, deal from the key until somebody must move or the game is over."""
    while state.table.ending != PLAYING and state.table.winner == NOBODY:
        shuffle(state)
        deal(state)
