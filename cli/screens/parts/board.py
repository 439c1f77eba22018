"""The felt: the opponents, the stock and pile, and the nearest seat's cards."""

from collections.abc import Collection

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from ....env import card_names
from ....table.controller import THROW_KEYS
from ....table.scene import NEW, Card, Player, Scene
from ....table.wording import Narrator
from .art import ALARM, BLUE, CREAM, GOLD, MUTED, Painter, badge, key_label, lives_drawn, muted
from .base import Spot


class Opponents(Horizontal):
    """Every seat but the nearest, in the order of play."""

    def compose(self) -> ComposeResult:
        yield from (Spot(f"opponent-{place}") for place in (1, 2, 3))

    def draw(
        self, scene: Scene, front: int, narrator: Narrator, painter: Painter, cards: bool = True
    ) -> None:
        """Without `cards`, each seat takes two rows."""
        seats = len(scene.players)
        room = self.app.size.width // (seats - 1) - 1
        shown = any(player.total for seat, player in enumerate(scene.players) if seat != front)
        # Full size only for a showdown, and only if that leaves a gap between the hands.
        painter = painter if shown and 3 * painter.width + 3 <= room else painter.smaller()
        for place, spot in enumerate(self.query(Spot), 1):
            spot.display = place < seats
            if place >= seats:
                continue
            seat = (front + place) % seats
            player = scene.players[seat]
            dealer = [badge("Dealer", MUTED)] if player.dealer else []
            knocked = [badge("Knocked", GOLD)] if player.knocked else []
            roles, notes = dealer, knocked
            if not cards:
                roles = knocked or dealer
                notes = [Text(card_names(player.known))] if player.known else []
            title = _title(narrator, seat, player)
            title.truncate(room - sum(len(role) + 1 for role in roles), overflow="ellipsis")
            spot.draw(
                [
                    Text(" ").join([title, *roles]),
                    *(painter.row(_as_seen(player), room) if cards else []),
                    *([_total(player, room)] if shown else []),
                    Text(" ").join([lives_drawn(player.lives, narrator.rules), *notes]),
                ]
            )


class Middle(Horizontal):
    """The stock, the pile and the knock button."""

    def compose(self) -> ComposeResult:
        yield from (Spot("stock", "d"), Spot("pile", "p"), Spot("knock", "k"))

    def draw(self, scene: Scene, live: Collection[str], cursor: str, painter: Painter) -> None:
        def label(key: str, meaning: str, idle: str) -> Text:
            return key_label(key.upper(), meaning, key == cursor) if key in live else muted(idle)

        if scene.stock_size:
            stock = painter.back(str(scene.stock_size), lit="d" in live)
        else:
            stock = painter.empty_place("Show", "hands", lit="d" in live)
        source = "Draw" if scene.stock_size else "Show hands"
        pile = painter.pile(scene.pile, lit="p" in live)
        gap = [""] * ((painter.height - 5) // 2)
        knock = [*gap, *painter.button("KNOCK", "k" in live), *gap]
        self.query_one("#stock", Spot).draw([*stock, label("d", source, "Stock")])
        self.query_one("#pile", Spot).draw([*pile, label("p", "Take", "Pile")])
        self.query_one("#knock", Spot).draw([*knock, label("k", "Knock", "")])


class Hand(Horizontal):
    """The nearest seat. A fourth card lies to the right, so the other three never shift."""

    def compose(self) -> ComposeResult:
        yield Spot("seat")
        with Vertical(id="three"):
            yield Spot("total")
            yield Horizontal(*(Spot(f"card-{key}", key) for key in THROW_KEYS[:3]))
        yield Vertical(Spot("mark"), Spot("card-4", "4"), id="fourth")

    def draw(
        self,
        scene: Scene,
        seat: int,
        narrator: Narrator,
        painter: Painter,
        live: Collection[str] = (),
        cursor: str = "",
    ) -> None:
        player = scene.players[seat]
        roles = [badge("Dealer", MUTED)] * player.dealer + [badge("Knocked", GOLD)] * player.knocked
        about = [_title(narrator, seat, player), lives_drawn(player.lives, narrator.rules)]
        self.query_one("#seat", Spot).draw(
            [*[""] * (painter.height // 2), *about, Text(" ").join(roles)]
        )
        slot = painter.width + 2
        self.query_one("#three").styles.width = 3 * slot
        self.query_one("#total", Spot).draw([_total(player, 3 * slot)])
        mark = player.cards[-1].mark if player.cards else ""
        above = self.query_one("#mark", Spot)
        above.draw([mark and badge(mark, BLUE if mark == NEW else CREAM)])
        above.styles.width = slot
        for place, key in enumerate(THROW_KEYS):
            spot = self.query_one(f"#card-{key}", Spot)
            spot.styles.width = slot
            if place < len(player.cards):
                label = key_label(key, "", key == cursor) if key in live else ""
                spot.draw([*painter.card(player.cards[place], lit=key == cursor), label])
            else:
                spot.draw([""] * (painter.height + 1))


def _as_seen(player: Player) -> list[Card]:
    """The taken cards lie face up on the left, so that no card's place tells which was thrown."""
    return [*map(Card, player.known), *player.cards[len(player.known) :]]


def _title(narrator: Narrator, seat: int, player: Player) -> Text:
    level = narrator.levels[seat]
    return Text.assemble(
        ("► " * player.moving + narrator.names[seat], f"bold {GOLD if player.moving else CREAM}"),
        (f" ({level})" if level else "", MUTED),
    )


def _total(player: Player, room: int) -> Text:
    paid = Text(" ").join([Text(), badge(f"Pays {player.paid}", ALARM)]) if player.paid else Text()
    fits = len(player.total) + len(paid) <= room
    return Text.assemble((player.total if fits else player.total.split(",")[0], "bold"), paid)
