"""The rules again, in plain Python and sharing nothing with the engine, to check it against."""

DRAW, TAKE, KNOCK, SHOW = range(4)


def worth(hand, three_of_a_kind):
    if three_of_a_kind and len({card % 13 for card in hand}) == 1:
        return three_of_a_kind
    totals = [0] * 4
    for card in hand:
        totals[card // 13] += 11 if card % 13 == 0 else min(card % 13 + 1, 10)
    return max(totals)


class Reference:
    def __init__(self, lives, dealer, three_of_a_kind, deck_of, **house):
        self.house, turn_limit = house, house.get("turn_limit", 200)
        self.lives, self.dealer, self.three_of_a_kind = list(lives), dealer, three_of_a_kind
        self.deck_of, self.turn_limit, self.results = deck_of, turn_limit, []
        self.deal()

    @property
    def seats(self):
        return [seat for seat, lives in enumerate(self.lives) if lives]

    def left_of(self, seat):
        return next((other for other in self.seats if other > seat), self.seats[0])

    def scores(self):
        return {seat: worth(self.hands[seat], self.three_of_a_kind) for seat in self.seats}

    def deal(self):
        self.stock = list(self.deck_of(len(self.results)))
        self.hands, seat = [[] for _ in self.lives], self.dealer
        for _ in range(3 * len(self.seats)):
            seat = self.left_of(seat)
            self.hands[seat].append(self.stock.pop(0))
        self.pile = [self.stock.pop(0)]
        self.mover, self.knocker, self.taken, self.turns = self.left_of(self.dealer), None, None, 0
        self.waiting = set() if self.house.get("opening_knock", True) else set(self.seats)
        if 31 in self.scores().values():
            self.end("dealt_31", {seat: 1 for seat, score in self.scores().items() if score < 31})

    def legal(self):
        if len(self.seats) == 1:
            return []
        if len(hand := self.hands[self.mover]) == 4:
            return sorted(4 + card for card in hand if card != self.taken)
        may_knock = self.knocker is None and not self.waiting
        return sorted([DRAW if self.stock else SHOW, TAKE] + [KNOCK] * may_knock)

    def step(self, action):
        hand = self.hands[self.mover]
        if action in (DRAW, TAKE):
            hand.append(self.pile.pop() if action == TAKE else self.stock.pop(0))
            self.taken = hand[-1] if action == TAKE else None
            return None
        if action == SHOW:
            return self.compare("show")
        if action == KNOCK:
            self.knocker = self.mover
        else:
            hand.remove(action - 4)
            self.pile.append(action - 4)
            if worth(hand, None) == 31:
                return self.end(
                    "thirty_one", {seat: 1 for seat in self.seats if seat != self.mover}
                )
        self.waiting.discard(self.mover)
        self.mover, self.turns = self.left_of(self.mover), self.turns + 1
        if self.mover == self.knocker:
            return self.compare("knock")
        if self.turns == self.turn_limit and self.knocker is None:
            return self.compare("turn_limit")
        return None

    def compare(self, ending):
        scores = self.scores()
        lowest = [seat for seat in scores if scores[seat] == min(scores.values())]
        if lowest == [self.knocker]:
            self.end(ending, {self.knocker: self.house.get("failed_knock", 2)})
        elif self.house.get("tied_knocker") == "pays":
            self.end(ending, dict.fromkeys(lowest, 1))
        else:
            self.end(ending, {seat: 1 for seat in lowest if seat != self.knocker})

    def end(self, ending, owed):
        lost = [min(owed.get(seat, 0), lives) for seat, lives in enumerate(self.lives)]
        if lost == self.lives:
            ending, lost = "void", [0] * len(lost)
        hands = tuple(tuple(sorted(hand)) for hand in self.hands)
        scores = tuple(self.scores().get(seat, 0) for seat in range(len(lost)))
        self.results.append((hands, scores, tuple(lost), self.knocker, self.dealer, ending))
        self.lives = [lives - paid for lives, paid in zip(self.lives, lost, strict=True)]
        if ending != "void":
            self.dealer = self.left_of(self.dealer)
        if len(self.seats) > 1:
            self.deal()
