"""A game and its review, line by line, for pipes and screen readers."""

import contextlib
import sys
import textwrap
import time
from collections.abc import Iterator, Sequence

from thirtyone.text import printable

from ..env import SHOW, card_name, card_names
from ..env.record import Record
from ..env.render.description import lives_text
from ..table.controller import RefusedKeyError, Stage, TableController
from ..table.help import help_sections
from ..table.hints import hint_for, move_lines
from ..table.history.reviews import KeptReview
from ..table.report import decision_lines, summary_lines
from ..table.scene import KEEP, Scene
from ..table.wording import Narrator, rules_text
from .ascii import say
from .streams import stdout_is_gone
from .terminal import private_screen

# Longer than a keyboard's wait before a held key repeats.
HELD_KEY_SECONDS = 1.1
_WORDS = {"draw": "d", "show": "d", "take": "p", "pile": "p", "knock": "k", "hint": "h"}
_WORDS |= {"help": "?", "quit": "q", "review": "r", "new": "n"}


class _QuitError(Exception):
    pass


def play_plain(controller: TableController) -> None:
    """Play until the people quit or the input ends."""
    with contextlib.suppress(_QuitError):
        _PlainTable(controller).run()


class _PlainTable:
    def __init__(self, controller: TableController) -> None:
        self.controller, self.narrator = controller, controller.narrator
        self._hand_announced = 0
        self._problem_told = ""

    def run(self) -> None:
        controller = self.controller
        titles = (self.narrator.title(seat) for seat in range(controller.game.num_players))
        say(f"Thirty-One: {', '.join(titles)}. Type ? for help.")
        say(rules_text(controller.game.rules))
        while True:
            self._tell_save_problem()
            if controller.stage is Stage.OVER:
                self._game_over()
            elif controller.stage is Stage.PLAY_OUT:
                controller.play(controller.computer_move())
            elif controller.scene().hand != self._hand_announced:
                self._announce_hand()
            elif controller.stage is Stage.SHOWDOWN:
                self._showdown()
            else:
                self._turn()

    def _announce_hand(self) -> None:
        scene = self.controller.scene()
        self._hand_announced = scene.hand
        say(f"\nHand {scene.hand}. {self.narrator.names[scene.dealer]} dealt.")
        if self.controller.stage is not Stage.SHOWDOWN:
            say(self._lives(scene))
        if news := self.controller.news():  # A resumed hand.
            say(news)

    def _turn(self) -> None:
        """One seat's turn, which is then told to the whole table."""
        controller = self.controller
        turn = controller.game.to_move, controller.game.hands_played
        with self._behind_cover() if controller.stage is Stage.COVER else contextlib.nullcontext():
            while (controller.game.to_move, controller.game.hands_played) == turn:
                if controller.stage is Stage.COMPUTER:
                    controller.play(controller.computer_move())
                else:
                    self._decide()
                if controller.game.over:
                    break
        say(controller.last_turn())

    @contextlib.contextmanager
    def _behind_cover(self) -> Iterator[None]:
        name = self.narrator.names[self.controller.game.to_move]
        self._wait_for(name)
        self.controller.lift_cover()
        with private_screen():
            say(f"{name}'s turn. {self._lives(self.controller.scene())}")
            say(self.controller.news())
            yield

    def _wait_for(self, name: str) -> None:
        question = f"Pass the keyboard to {name}, who presses Enter:"
        while True:
            asked = time.monotonic()
            answer = self._ask(question)
            if answer == "?":
                self._help()
            elif answer or not sys.stdin.isatty() or time.monotonic() - asked > HELD_KEY_SECONDS:
                return
            else:
                question = f"Enter may be held down. {name} waits a moment, or types y, then Enter:"

    def _decide(self) -> None:
        question = self._describe_position()
        while True:
            key = self._ask(question)
            if key == "?":
                self._help()
            elif key == "h":
                hint = hint_for(self.controller.view())
                say("\n".join(f"  {line.rstrip()}" for line in move_lines(hint.moves)))
                say(f"Hint: {hint.reason}")
            else:
                try:
                    return self.controller.press(key)
                except RefusedKeyError as refusal:
                    say(str(refusal))

    def _describe_position(self) -> str:
        """Say what the mover sees, and return the question to ask."""
        scene, keys = self.controller.scene(), self.controller.live_keys()
        mover = scene.players[self.controller.game.to_move]
        names = [card_name(card.number) for card in mover.cards if card.number is not None]
        if "d" not in keys:
            got = "took {}, and must keep it" if mover.cards[-1].mark == KEEP else "drew {}"
            say(f"You {got.format(names[-1])}. Your best three make {mover.total}.")
            return f"Throw {', '.join(f'[{key}] {names[int(key) - 1]}' for key in keys)}:"
        if warning := self.controller.warning():
            say(warning)
        for seat, player in enumerate(scene.players):
            if player.known:
                say(f"{self.narrator.names[seat]} took and kept {card_names(player.known)}.")
        held, pile = " ".join(names), card_names(scene.pile[-1:])
        say(f"Your cards: {held}, {mover.total}. Pile: {pile}. Stock: {scene.stock_size}.")
        labels = {"d": "show hands" if keys["d"] == SHOW else "draw", "p": f"take {pile}"}
        choices = [f"[{key}] {labels.get(key, 'knock')}" for key in keys]
        return f"{', '.join(choices)}, [h] hint, [q] quit:"

    def _showdown(self) -> None:
        scene, (headline, verdict) = self.controller.scene(), self.controller.outcome()
        say(f"\n{headline}")
        width = max(map(len, self.narrator.names))
        for name, player in zip(self.narrator.names, scene.players, strict=True):
            if player.cards:
                cards = card_names(card.number for card in player.cards if card.number is not None)
                left = lives_text(player.lives, self.narrator.rules)
                paid = f"paid {player.paid}, now {left}" if player.paid else left
                say(f"  {name:<{width}}  {cards:<11}  {player.total:<14}  {paid}")
        say(verdict)
        self.controller.leave_showdown()
        if self.controller.stage is Stage.PLAY_OUT:
            say("\nThe computers play the game out.")

    def _game_over(self) -> None:
        say("\n".join(["", *self.controller.outcome()]))
        while (key := self._ask("[n] rematch, [r] review, or any other key to leave:")) == "r":
            print_review(self.controller.record)
        if key != "n":
            raise _QuitError
        self.controller.rematch()
        self._hand_announced = 0

    def _lives(self, scene: Scene) -> str:
        lives = (lives_text(player.lives, self.narrator.rules) for player in scene.players)
        return " ".join(
            f"{name}: {left}." for name, left in zip(self.narrator.names, lives, strict=True)
        )

    def _help(self) -> None:
        for heading, points in help_sections(self.narrator.rules).items():
            say(heading)
            for point in points:
                text = point if isinstance(point, str) else ": ".join(point)
                say(textwrap.fill(text, 79, initial_indent="- ", subsequent_indent="  "))

    def _tell_save_problem(self) -> None:
        problem = self.controller.save_file.problem
        if problem and not self._problem_told:
            say(printable(problem))
        self._problem_told = problem

    def _ask(self, question: str) -> str:
        say(question, end=" ")
        if stdout_is_gone():
            raise _QuitError  # Nobody can see the cards any more.
        line = sys.stdin.readline() if sys.stdin else ""
        answer = line.strip().strip("\ufeff").lower()
        if not line or not sys.stdin.isatty():
            say(printable(answer))  # A terminal would have echoed it.
        key = _WORDS.get(answer, answer)
        if not line or key == "q":
            raise _QuitError
        return key


def print_review(record: Record, seats: Sequence[int] | None = None) -> None:
    """Each decision as soon as it is judged, and then the summary, which stays on the screen."""
    kept, narrator = KeptReview(record, seats), Narrator(record.seats, record.rules)
    with contextlib.closing(kept.each_decision()) as decisions:
        for line in decision_lines(decisions, narrator):
            say(line)
    say("\n".join(summary_lines(kept.review(), narrator)))
