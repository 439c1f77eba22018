"""The felt: the opponents, the stock and pile, and the nearest seat's cards."""

import itertools
from collections.abc import Collection

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from ....table.controller import THROW_KEYS
from ....table.scene import NEW, Card, Player, Scene
from ....table.wording import MOST_AROUND, Narrator
from .art import (
    ALARM,
    BLUE,
    CREAM,
    GOLD,
    MUTED,
    Painter,
    badge,
    chip,
    key_label,
    lives_drawn,
    muted,
)
from .base import Spot

_WIDEST_LIST = 96


class Opponents(Horizontal):
    """Every seat but the nearest, in the order of play: side by side, or a line each."""

    def compose(self) -> ComposeResult:
        yield from (Spot(f"opponent-{place}") for place in range(1, MOST_AROUND))

    @staticmethod
    def heights(narrator: Narrator, painter: Painter) -> tuple[int, int]:
        """The rows that they take in play: without their `cards`, and with them."""
        seats = len(narrator.names)
        return seats // 2, seats - 1 if narrator.crowded else 2 + painter.smaller().height

    def draw(
        self, scene: Scene, front: int, narrator: Narrator, painter: Painter, cards: bool = True
    ) -> None:
        """Without `cards`, only those that were seen are named, and they take fewer rows."""
        count, width = len(scene.players), self.app.size.width
        seats = [(front + place) % count for place in range(1, count)]
        self.set_class(listed := narrator.crowded or not cards, "listed")
        if not listed:
            columns = [_panel(scene, n, narrator, painter, width // len(seats) - 1) for n in seats]
        else:
            parts = [seats] if cards else [seats[: count // 2], seats[count // 2 :]]
            room = min(width, _WIDEST_LIST) // len(parts) - 1
            columns = [[_line(scene, n, narrator, room, cards) for n in part] for part in parts]
        for spot, lines in itertools.zip_longest(self.query(Spot), columns):
            spot.display = bool(lines)
            spot.draw(lines or ())


class Middle(Horizontal):
    """The stock, the pile and the knock button."""

    def compose(self) -> ComposeResult:
        yield from (Spot("stock", "d"), Spot("pile", "p"), Spot("knock", "k"))

    def draw(
        self, scene: Scene, live: Collection[str], cursor: str, painter: Painter, no_knock: str
    ) -> None:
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
        self.query_one("#knock", Spot).draw([*knock, label("k", "Knock", no_knock)])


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
        about = [_title(narrator, seat, player), lives_drawn(player.lives, narrator.rules)]
        self.query_one("#seat", Spot).draw(
            [*[""] * (painter.height // 2), *about, Text(" ").join(_roles(player))]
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


def _panel(scene: Scene, seat: int, narrator: Narrator, painter: Painter, room: int) -> list[Text]:
    player, shown = scene.players[seat], not any(each.moving for each in scene.players)
    # Full size only for a showdown, and only if that leaves a gap between the hands.
    painter = painter if shown and 3 * painter.width + 3 <= room else painter.smaller()
    roles, notes = _roles(player)[: player.dealer], _roles(player)[player.dealer :]
    title = _title(narrator, seat, player)
    title.truncate(room - sum(len(role) + 1 for role in roles), overflow="ellipsis")
    return [
        Text(" ").join([title, *roles]),
        *painter.row(_as_seen(player), room),
        *([_total(player, room)] if shown else []),
        Text(" ").join([lives_drawn(player.lives, narrator.rules), *notes]),
    ]


def _line(scene: Scene, seat: int, narrator: Narrator, room: int, cards: bool) -> Text:
    """In columns: who, a letter for the knocker or dealer, lives, cards, and the latest news."""
    player = scene.players[seat]
    role = badge("K", GOLD) if player.knocked else badge("D", MUTED) if player.dealer else Text()
    held = Text(" ").join(map(chip, _as_seen(player) if cards else map(Card, player.known)))
    columns = [(role, 3), (lives_drawn(player.lives, narrator.rules), 13)]
    if not cards:
        columns.append((held, 4 * max(len(each.known) for each in scene.players) or 1))
    elif any(each.moving for each in scene.players):
        columns += (held, 15), (Text(player.last), 19)
    else:
        columns += (held, 12), (_total(player, 23), 23)
    title = _title(narrator, seat, player, with_level=cards)
    title.pad_left(2 * (cards and not player.moving))
    columns.insert(0, (title, room - sum(width + 1 for _, width in columns)))
    for text, width in columns:
        text.truncate(width, overflow="ellipsis", pad=True)
    return Text(" ").join(text for text, _ in columns)


def _roles(player: Player) -> list[Text]:
    return [badge("Dealer", MUTED)] * player.dealer + [badge("Knocked", GOLD)] * player.knocked


def _as_seen(player: Player) -> list[Card]:
    """The taken cards lie face up on the left, so that no card's place tells which was thrown."""
    return [*map(Card, player.known), *player.cards[len(player.known) :]]


def _title(narrator: Narrator, seat: int, player: Player, with_level: bool = True) -> Text:
    level = narrator.levels[seat] * with_level
    return Text.assemble(
        ("► " * player.moving + narrator.names[seat], f"bold {GOLD if player.moving else CREAM}"),
        (f" ({level})" if level else "", MUTED),
    )


def _total(player: Player, room: int) -> Text:
    paid = Text(" ").join([Text(), badge(f"Pays {player.paid}", ALARM)]) if player.paid else Text()
    fits = len(player.total) + len(paid) <= room
    return Text.assemble((player.total if fits else player.total.split(",")[0], "bold"), paid)
