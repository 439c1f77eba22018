"""A game as a replay or a review steps through it: the table after each deal and each move."""

from collections.abc import Iterator
from typing import NamedTuple

from ...agents.hosting.faults import KINDS
from ...env import View
from ...env.record import Record
from ...evaluation.games import Forfeit
from ..scene import Scene, Tabletop
from ..wording import Narrator


class Frame(NamedTuple):
    move: int
    """How many moves have been made."""
    open: Scene
    hidden: Scene
    """With every card face down that some seat has not seen."""
    says: str
    headline: str = ""
    verdict: str = ""
    winner: int | None = None
    view: View | None = None
    """What the mover knew, if a move or a forfeit led here."""
    action: int | None = None

    @property
    def number(self) -> int | None:
        """That move's place among the record's moves."""
        return self.move - 1 if self.view else None

    def seen_by(self, seat: int) -> Scene:
        players = list(self.hidden.players)
        players[seat] = self.open.players[seat]
        return self.open._replace(players=tuple(players))


def frames_of(record: Record, narrator: Narrator, forfeit: Forfeit | None = None) -> list[Frame]:
    """The hand in play is left out, unless a `forfeit` has ended the game in it."""
    frames, game = list(_every_frame(record, narrator)), record.replay()
    if forfeit:  # It counts as a move, as it does in a match's report.
        last, name = frames[-1], narrator.names[forfeit.seat]
        scenes = last.open._replace(mover=None), last.hidden._replace(mover=None)
        cause = f"{name} {KINDS.get(forfeit.kind, 'failed')}."
        words = f"{name} lost the game.", "A forfeit", cause
        return [*frames, Frame(last.move + 1, *scenes, *words, view=game.view(game.to_move))]
    if finished := [frame for frame in frames if frame.open.hand <= game.hands_played]:
        return finished
    players = tuple(player._replace(cards=()) for player in frames[0].hidden.players)
    bare = Scene(1, players, len(record.rules.cards), (), record.dealer, None)
    verdict = "A replay shows finished hands only, so that nobody can look at the hand in play."
    return [Frame(0, bare, bare, "", "No hand is finished yet", verdict)]


def _every_frame(record: Record, narrator: Narrator) -> Iterator[Frame]:
    top = Tabletop(record)
    game = top.game

    def frame_of(hand: int, move: int, says: str) -> Frame:
        if hand == game.hands_played:
            return Frame(move, top.scene(*range(game.num_players)), top.scene(), says)
        scene, winner = top.showdown(hand), game.winner if hand + 1 == game.hands_played else None
        return Frame(move, scene, scene, says, *top.outcome(hand, narrator), winner)

    def deals(first: int, move: int) -> Iterator[Frame]:
        """A dealt 31 ends its hand at once, so there may be several."""
        for hand in range(first, game.hands_played + (not game.over)):
            dealer = game.results[hand].dealer if hand < game.hands_played else game.dealer
            yield frame_of(hand, move, f"Hand {hand + 1}. {narrator.names[dealer]} dealt.")

    yield from deals(0, 0)
    for move, action in enumerate(record.moves, 1):
        hand, view = game.hands_played, game.view(game.to_move)
        top.step(action)
        says = narrator.turns(top.moves(hand)[-1:])
        yield frame_of(hand, move, says)._replace(view=view, action=action)
        yield from deals(hand + 1, move)
