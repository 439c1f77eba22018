"""The table in play. It draws what the `TableController` says, and hands it the keys."""

import asyncio
import time

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from thirtyone.text import printable

from ...env import PRESETS
from ...table.background import in_background
from ...table.controller import MOVE_KEYS, Pace, RefusedKeyError, Stage, TableController
from ...table.hints import Hint, hint_for
from ...table.scene import Card, Scene
from .help import HelpScreen
from .parts.art import ALARM, GOLD, badge, bright, key_label, muted
from .parts.base import KeyScreen, Spot, key_spot, start_task, top_bar
from .parts.board import Felt, Hand, HintPanel, Middle, Opponents
from .parts.held_keys import RepeatFilter
from .walkthrough import ReviewScreen

SMALLEST = (70, 23)
_CRAMPED = f"The table needs {SMALLEST[0]} columns and {SMALLEST[1]} rows.\nQ saves and quits."
_STEPS = {"left": -1, "up": -1, "shift+tab": -1, "right": 1, "down": 1, "tab": 1}
_CONFIRM = ("enter", " ")
_HARMLESS = (*_STEPS, "?", "f", "h", "q")
_ENDINGS = {"n": "Rematch", "r": "Review", "q": "Quit"}


class TableScreen(KeyScreen):
    def __init__(self, controller: TableController, pace: Pace) -> None:
        super().__init__()
        self.controller, self._pace, self._fast = controller, pace, False
        self._cursor = self._refusal = ""
        self._hint: Hint | None = None
        self._hint_wanted = False
        self._changed_at = 0.0
        self._repeats = RepeatFilter(self, self.press, quiet=2.3 * pace.guard)

    def compose(self) -> ComposeResult:
        yield top_bar()
        with Vertical(id="board"):
            yield Opponents()
            with Vertical(id="playing"):
                yield from (HintPanel("hint", "h"), Middle(), Spot("news"), Spot("prompt"))
            with Vertical(id="finished"), Vertical(id="panel"):
                yield Spot("verdict")
                with Horizontal(classes="buttons"):
                    yield Spot("continue", "enter", key_label("Press any key", "", chosen=True))
                    yield from (Spot(meaning.lower(), key) for key, meaning in _ENDINGS.items())
            yield Hand()
        yield Vertical(Spot("pass"), Spot("lift", "enter"), Spot("let-go"), id="cover")
        yield Spot("cramped", text=_CRAMPED)
        with Horizontal(classes="bar"):
            yield from (key_spot("help", "?", "Help"), key_spot("ask", "H", "Hint"))
            yield from (Spot("pace", "f"), key_spot("leave", "Q", "Quit"), Spot("saving"))

    def on_mount(self) -> None:
        self._moved_on()

    def on_enter(self, event: events.Enter) -> None:
        """The mouse has come on to something."""
        if isinstance(event.node, Spot) and event.node.key in self._choices():
            self._cursor = event.node.key
            self.redraw()

    def clicked(self, event: events.Click) -> None:
        if self.controller.stage is Stage.SHOWDOWN:
            self.press("enter")

    def typed(self, key: str, pause: float | None) -> None:
        """Among several people, a held key must not reach past the end of its owner's turn."""
        controller = self.controller
        mid_turn = controller.stage is Stage.TURN and len(controller.cards()) == 4
        safe = len(controller.people) == 1 or mid_turn or key in _HARMLESS
        if not self._repeats.offer(key, None if safe else pause):
            other = "Enter" if key == " " else "Space"
            self._refusal = f"That key seems held down. Let go for a moment, or press {other}."
            self.redraw()

    def press(self, key: str) -> None:
        stage, choices = self.controller.stage, self._choices()
        self._refusal = ""
        if key in _CONFIRM and choices:
            key = self._cursor
        if key == "q":
            self.app.exit()
        elif self.spot("cramped").display:
            return
        elif key == "?":
            self.app.push_screen(HelpScreen(self.controller.game.rules))
        elif key == "f":
            self._fast = not self._fast
        elif key in _STEPS and choices:
            self._cursor = choices[(choices.index(self._cursor) + _STEPS[key]) % len(choices)]
        elif stage in (Stage.SHOWDOWN, Stage.COVER) and self._just_changed():
            return  # A key pressed twice must not skip a showdown, or lift the next player's cover.
        elif stage is Stage.SHOWDOWN:
            self.controller.leave_showdown()
            self._moved_on()
        elif stage is Stage.COVER:
            if key in _CONFIRM:
                self.controller.lift_cover()
                self._moved_on()
        elif stage is Stage.OVER:
            self._after_game(key)
        else:
            self._in_play(key)
        self.redraw()

    def _just_changed(self) -> bool:
        return time.monotonic() - self._changed_at < self._pace.guard

    def _in_play(self, key: str) -> None:
        if key in ("h", "escape") and self._hint_wanted:
            self._hint_wanted = False
            self.workers.cancel_group(self, "hint")
        elif key == "h" and self.controller.stage is Stage.TURN:
            self._hint_wanted = True
            start_task(self, self._fetch_hint, group="hint")
        elif key in (*MOVE_KEYS, "h"):
            try:
                self.controller.press(key)
            except RefusedKeyError as refusal:
                self._refusal, self._hint_wanted = str(refusal), False  # It may hide the prompt.
            else:
                self._moved_on()

    def _after_game(self, key: str) -> None:
        if key == "n":
            self.controller.rematch()
            self._moved_on()
        elif key == "r":
            self.app.push_screen(ReviewScreen(self.controller.record))

    def _choices(self) -> list[str]:
        """The keys that the arrows move between."""
        over = self.controller.stage is Stage.OVER
        return list(_ENDINGS if over else self.controller.live_keys())

    def _moved_on(self) -> None:
        self._hint, self._hint_wanted, self._refusal = None, False, ""
        self.workers.cancel_group(self, "hint")
        self._changed_at = time.monotonic()
        self._repeats.forget()
        self._cursor = self.controller.likeliest_key() or next(iter(self._choices()), "")
        if self.controller.stage in (Stage.COMPUTER, Stage.PLAY_OUT):
            start_task(self, self._computer_moves)
        self.redraw()

    async def _computer_moves(self) -> None:
        controller = self.controller
        pause = asyncio.sleep(controller.pause(self._pace, self._fast))
        action, _ = await asyncio.gather(in_background(controller.computer_move), pause)
        controller.play(action)
        while controller.stage is Stage.PLAY_OUT:
            controller.play(await in_background(controller.computer_move))
        self._moved_on()

    async def _fetch_hint(self) -> None:
        if self._hint is None:
            self._hint = await in_background(hint_for, self.controller.view())
        keys = self.controller.live_keys()
        self._cursor = next(key for key in keys if keys[key] == self._hint.moves[0].action)
        self.redraw()

    def redraw(self) -> None:
        controller = self.controller
        scene, stage, keys = controller.scene(), controller.stage, controller.live_keys()
        finished = stage in (Stage.SHOWDOWN, Stage.OVER)
        self.query_one("#board").display = stage is not Stage.COVER
        self.query_one("#cover").display = stage is Stage.COVER
        self.query_one("#playing").display = not finished
        self.query_one("#finished").display = finished
        warning = controller.warning() if stage is Stage.TURN else ""
        apart = bool(warning and (self._refusal or len(warning) > SMALLEST[0] - 2))
        shown = self._share_out_rows(apart)
        felt = Felt(scene, controller.front, controller.narrator, self.painter)
        self.query_one(Opponents).draw(felt, cards=finished or "their cards" in shown)
        self.query_one(Hand).draw(felt, keys, self._cursor)
        if finished:
            self._draw_outcome()
        elif stage is Stage.COVER:
            self._draw_cover()
        else:
            self.query_one(Middle).draw(felt, keys, self._cursor, controller.knock_note())
            self.spot("news").draw([badge(warning, GOLD) if apart else controller.caption()])
            self.spot("prompt").draw([self._prompt("" if apart else warning)])
        self._draw_bars(scene)

    def _prompt(self, warning: str) -> Text:
        controller = self.controller
        if self._refusal:
            return badge(self._refusal, ALARM)
        if controller.stage in (Stage.COMPUTER, Stage.PLAY_OUT):
            return muted(controller.waiting())
        if self._hint_wanted and self._hint is None:
            return muted("The coach is thinking… The very first hint takes longer.")
        throwing = len(controller.cards()) == 4
        ask = "Throw a card." if throwing else "Your turn."
        if warning:
            return badge(f"{warning} {ask}" if throwing else warning, GOLD)
        return bright(ask)

    def _draw_outcome(self) -> None:
        controller, over = self.controller, self.controller.stage is Stage.OVER
        (headline, verdict), news = controller.outcome(), "" if over else controller.caption()
        self.spot("verdict").draw([bright(headline), *([muted(news)] if news else []), verdict])
        self.spot("continue").display = not over
        for key, meaning in _ENDINGS.items():
            self.spot(meaning.lower()).display = over
            self.spot(meaning.lower()).draw([key_label(key.upper(), meaning, key == self._cursor)])

    def _draw_cover(self) -> None:
        name = self.controller.narrator.names[self.controller.game.to_move]
        cards = self.painter.row([Card()] * 3, room=SMALLEST[0])
        words = bright(f"Pass the keyboard to {name}."), "Everyone else, look away."
        self.spot("pass").draw([*cards, "", *words, ""])
        self.spot("lift").draw([key_label("Enter", f"shows {name}'s cards", chosen=True)])
        self.spot("let-go").draw(["", muted(self._refusal)])

    def _share_out_rows(self, warning_in_news: bool) -> set[str]:
        """Shows any hint, and returns the parts that fit too. Your hand and all coins stay."""
        painter, rows, panel = self.painter, self.app.size.height, self.query_one(HintPanel)
        coins, rivals = Opponents.heights(self.controller.narrator, painter)
        own_hand, keys, padding = painter.height + 2, 1, 2 * self.has_class("-tall")
        spare = rows - own_hand - coins - keys - padding
        heights = {"Middle": painter.height + 1, "#prompt": 1}
        heights |= {"#news": 2} if warning_in_news else {}
        heights |= {"their cards": rivals - coins, ".top": rows > SMALLEST[1], "#news": 2}
        panel.display = self._hint_wanted and self._hint is not None
        if self._hint and panel.display:
            spare -= panel.show(self._hint)
            if len(self.controller.cards()) == 4:  # The stock and pile have had their use.
                heights["Middle"] = heights.pop("Middle")
        shown = set()
        for part, height in heights.items():
            if height <= spare:
                shown.add(part)
                spare -= height
        for part in ("Middle", "#prompt", "#news"):
            self.query_one(part).display = part in shown
        self.query_one(".top").display = ".top" in shown and rows > SMALLEST[1]
        return shown

    def _draw_bars(self, scene: Scene) -> None:
        controller, (columns, rows) = self.controller, self.app.size
        rules = controller.game.rules
        about = f" · {rules if rules in PRESETS.values() else 'house rules'} · hand {scene.hand}"
        self.spot("title").draw([bright(" Thirty-One") + about])
        wins = controller.wins()
        self.spot("tally").draw([controller.narrator.tally(wins) if any(wins) else ""])
        self.spot("pace").draw([key_label("F", "Slower" if self._fast else "Faster")])
        problem = printable(controller.save_file.problem)
        self.spot("saving").draw([Text(problem, f"bold {ALARM}")])
        self.spot("cramped").display = columns < SMALLEST[0] or rows < SMALLEST[1]
