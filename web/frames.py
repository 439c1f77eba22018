"""A game as a replay steps through it: the table after each deal and each move."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from ..agents.hosting.faults import KINDS
from ..env.record import Record
from ..evaluation.games import Forfeit
from ..table.scene import Scene, Tabletop
from ..table.wording import Narrator
from .drawing import Drawing, draw_player, draw_table, sparse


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


def frames_of(record: Record, narrator: Narrator, forfeit: Forfeit | None = None) -> list[Frame]:
    """The hand in play is left out, unless a `forfeit` has ended the game in it."""
    frames = list(_every_frame(record, narrator))
    if forfeit:
        return [*frames, _forfeit_frame(frames[-1], forfeit, narrator)]
    finished_hands = record.replay().hands_played
    if finished := [frame for frame in frames if frame.open.hand <= finished_hands]:
        return finished
    players = tuple(player._replace(cards=(), moving=False) for player in frames[0].hidden.players)
    bare = Scene(1, players, len(record.rules.cards))
    verdict = "A replay shows finished hands only, so that nobody can look at the hand in play."
    return [Frame(0, bare, bare, "", "No hand is finished yet", verdict)]


def draw_frames(frames: list[Frame], record: Record, only: int | None) -> tuple[list[Drawing], ...]:
    """The frames, and the players' drawings that they share. `only` is the one seat to show."""
    places: dict[str, int] = {}

    def places_of(scene: Scene) -> list[int]:
        drawn = (json.dumps(draw_player(player, record.rules)) for player in scene.players)
        return [places.setdefault(drawing, len(places)) for drawing in drawn]

    def allowed(frame: Frame) -> Scene:
        pairs = enumerate(zip(frame.open.players, frame.hidden.players, strict=True))
        players = (shown if only in (None, seat) else hidden for seat, (shown, hidden) in pairs)
        return frame.open._replace(players=tuple(players))

    drawings = [
        {
            "move": frame.move,
            "table": draw_table(frame.open, frame.winner),
            "open": places_of(allowed(frame)),
            "hidden": places_of(frame.hidden),
            "says": frame.says,
            **sparse(headline=frame.headline, verdict=frame.verdict),
        }
        for frame in frames
    ]
    return drawings, list(map(json.loads, places))


def _forfeit_frame(last: Frame, forfeit: Forfeit, narrator: Narrator) -> Frame:
    """It counts as a move, as it does in a match's report."""
    shown, hidden = (
        scene._replace(players=tuple(each._replace(moving=False) for each in scene.players))
        for scene in (last.open, last.hidden)
    )
    name = narrator.names[forfeit.seat]
    cause = f"{name} {KINDS.get(forfeit.kind, 'failed')}."
    return Frame(last.move + 1, shown, hidden, f"{name} lost the game.", "A forfeit", cause)


def _every_frame(record: Record, narrator: Narrator) -> Iterator[Frame]:
    top = Tabletop(record)
    game = top.game

    def frame_of(hand: int, move: int, says: str) -> Frame:
        if hand == game.hands_played:
            return Frame(move, top.scene(*range(game.num_players)), top.scene(), says)
        result, scene = game.results[hand], top.showdown(hand)
        verdict = narrator.verdict(result, top.lives_after(hand))
        winner = game.winner if hand + 1 == game.hands_played else None
        verdict += "" if winner is None else f" {narrator.winner(winner)}"
        return Frame(move, scene, scene, says, narrator.headline(result), verdict, winner)

    def deals(first: int, move: int) -> Iterator[Frame]:
        """A dealt 31 ends its hand at once, so there may be several."""
        for hand in range(first, game.hands_played + (not game.over)):
            dealer = game.results[hand].dealer if hand < game.hands_played else game.dealer
            yield frame_of(hand, move, f"Hand {hand + 1}. {narrator.names[dealer]} dealt.")

    yield from deals(0, 0)
    for move, action in enumerate(record.moves, 1):
        hand = game.hands_played
        top.step(action)
        yield frame_of(hand, move, narrator.turns(top.moves(hand)[-1:]))
        yield from deals(hand + 1, move)
