"""The felt: the opponents, the coach's hint, the stock and pile, and the nearest seat's cards."""

import itertools
from collections.abc import Collection
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from ....env import Rules
from ....env.render.description import lives_text
from ....table.controller import THROW_KEYS
from ....table.hints import Hint, move_lines
from ....table.scene import NEW, Card, Player, Scene
from ....table.wording import MOST_AROUND, Narrator
from .art import ALARM, BLUE, CREAM, GOLD, MUTED, Painter, badge, bright, chip, key_label, muted
from .base import Spot

_WIDEST_LIST = 96


class Felt(NamedTuple):
    """What to draw, and how. `front` is the nearest seat."""

    scene: Scene
    front: int
    narrator: Narrator
    painter: Painter


class Opponents(Horizontal):
    """Every seat but the nearest, in the order of play: side by side, or a line each."""

    def compose(self) -> ComposeResult:
        yield from (Spot(f"opponent-{place}") for place in range(1, MOST_AROUND))

    @staticmethod
    def heights(narrator: Narrator, painter: Painter) -> tuple[int, int]:
        """The rows that they take in play: without their `cards`, and with them."""
        seats = len(narrator.names)
        return seats // 2, seats - 1 if narrator.crowded else 2 + painter.smaller().height

    def draw(self, felt: Felt, cards: bool) -> None:
        """Without `cards`, only those that were seen are named, and they take fewer rows."""
        count, width = len(felt.scene.players), self.app.size.width
        seats = [(felt.front + place) % count for place in range(1, count)]
        self.set_class(listed := felt.narrator.crowded or not cards, "listed")
        if not listed:
            columns = [_panel(felt, seat, width // len(seats) - 1) for seat in seats]
        else:
            parts = [seats] if cards else [seats[: count // 2], seats[count // 2 :]]
            room = min(width, _WIDEST_LIST) // len(parts) - 1
            columns = [[_line(felt, seat, room, cards) for seat in part] for part in parts]
        for spot, lines in itertools.zip_longest(self.query(Spot), columns):
            spot.display = bool(lines)
            spot.draw(lines or ())


class HintPanel(Spot):
    def show(self, hint: Hint) -> int:
        """Returns the rows that it takes."""
        heading, best, *others = move_lines(hint.moves)
        reason = Text(hint.reason).wrap(self.app.console, min(self.app.size.width - 2, 100))
        for line in reason:
            line.rstrip()
        self.draw(lines := [muted(heading), bright(best), *others, *reason])
        return len(lines)


class Middle(Horizontal):
    """The stock, the pile and the knock button."""

    def compose(self) -> ComposeResult:
        yield from (Spot("stock", "d"), Spot("pile", "p"), Spot("knock", "k"))

    def draw(self, felt: Felt, live: Collection[str], cursor: str, no_knock: str) -> None:
        def label(key: str, meaning: str, idle: str) -> Text:
            return key_label(key.upper(), meaning, key == cursor) if key in live else muted(idle)

        scene, painter = felt.scene, felt.painter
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

    def draw(self, felt: Felt, live: Collection[str] = (), cursor: str = "") -> None:
        scene, seat, narrator, painter = felt
        player, gap = scene.players[seat], [""] * (painter.height // 2)
        about = _title(felt, seat), _lives(player, narrator.rules)
        self.query_one("#seat", Spot).draw([*gap, *about, Text(" ").join(_roles(scene, seat))])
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


def _panel(felt: Felt, seat: int, room: int) -> list[Text]:
    scene, _, narrator, painter = felt
    player, shown, deals = scene.players[seat], scene.mover is None, seat == scene.dealer
    # Full size only for a showdown, and only if that leaves a gap between the hands.
    painter = painter if shown and 3 * painter.width + 3 <= room else painter.smaller()
    roles, notes = _roles(scene, seat)[:deals], _roles(scene, seat)[deals:]
    title = _title(felt, seat)
    title.truncate(room - sum(len(role) + 1 for role in roles), overflow="ellipsis")
    return [
        Text(" ").join([title, *roles]),
        *painter.row(_as_seen(player), room),
        *([_total(player, room)] if shown else []),
        Text(" ").join([_lives(player, narrator.rules), *notes]),
    ]


def _line(felt: Felt, seat: int, room: int, cards: bool) -> Text:
    """In columns: who, a letter for the knocker or dealer, lives, cards, and the latest news."""
    scene, player = felt.scene, felt.scene.players[seat]
    role = {scene.dealer: badge("D", MUTED), scene.knocker: badge("K", GOLD)}.get(seat, Text())
    held = Text(" ").join(map(chip, _as_seen(player) if cards else map(Card, player.known)))
    columns = [(role, 3), (_lives(player, felt.narrator.rules), 13)]
    if not cards:
        columns.append((held, 4 * max(len(each.known) for each in scene.players) or 1))
    elif scene.mover is not None:
        columns += (held, 15), (Text(player.last), 19)
    else:
        columns += (held, 12), (_total(player, 23), 23)
    title = _title(felt, seat, with_level=cards)
    title.pad_left(2 * (cards and seat != scene.mover))
    columns.insert(0, (title, room - sum(width + 1 for _, width in columns)))
    for text, width in columns:
        text.truncate(width, overflow="ellipsis", pad=True)
    return Text(" ").join(text for text, _ in columns)


def _roles(scene: Scene, seat: int) -> list[Text]:
    roles = (badge("Dealer", MUTED), scene.dealer), (badge("Knocked", GOLD), scene.knocker)
    return [role for role, holder in roles if holder == seat]


def _lives(player: Player, rules: Rules) -> Text:
    tokens, words = player.lives - rules.county, lives_text(player.lives, rules)
    if tokens < 1:
        return Text.assemble((words, f"italic {ALARM}" if player.lives else MUTED))
    return Text.assemble(("●" * tokens + " " if rules.county and tokens < 6 else "", GOLD), words)


def _as_seen(player: Player) -> list[Card]:
    """The taken cards lie face up on the left, so that no card's place tells which was thrown."""
    return [*map(Card, player.known), *player.cards[len(player.known) :]]


def _title(felt: Felt, seat: int, with_level: bool = True) -> Text:
    level, moving = felt.narrator.levels[seat] * with_level, seat == felt.scene.mover
    name = "► " * moving + felt.narrator.names[seat], f"bold {GOLD if moving else CREAM}"
    return Text.assemble(name, (f" ({level})" if level else "", MUTED))


def _total(player: Player, room: int) -> Text:
    paid = Text(" ").join([Text(), badge(f"Pays {player.paid}", ALARM)]) if player.paid else Text()
    fits = len(player.total) + len(paid) <= room
    return Text.assemble((player.total if fits else player.total.split(",")[0], "bold"), paid)
