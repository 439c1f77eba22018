"""One match's kept games: a saved game for each that has ended, and notes beside some of them."""

import contextlib
import dataclasses
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from ....agents import prompt
from ....agents.hosting.digests import prompt_digest
from ....agents.hosting.replies import kept_replies
from ....env import Rules
from ....env.core.state import MAX_PLAYERS
from ....env.record import load_record, save_record
from ....env.support.checks import whole_number
from ....env.support.files import PathLike, naming, unless_damaged, write_atomic
from ...games import SIDES, Fixture, PlayedGame, game_file, has_won, is_decided
from ..playing.identity import QUESTIONS, Script, identity_of
from ..playing.loop import Pairing
from .folder import MANIFEST, Folder, claimed, read_manifest
from .notes import notes_of, notes_path, notes_text

_GAME_FILE = re.compile(r"game-(\d{6,})\.json")


class AnotherAgent(ValueError):
    """The folder's games were played by another agent of the same name."""


@dataclasses.dataclass(frozen=True)
class KeptMatch:
    folder: Path
    fixture: Fixture
    has_text: bool
    """Then every game has notes, without which a fallback's moves would pass for the model's."""

    def games(self, count: int | None = None) -> Iterator[PlayedGame]:
        """Those among the first `count`, in order. One that is damaged counts as missing."""
        found = map(_GAME_FILE.fullmatch, os.listdir(self.folder))
        for index in sorted(int(each[1]) - 1 for each in found if each):
            if (count is None or index < count) and (game := self._game(index)):
                yield game

    def _game(self, index: int) -> PlayedGame | None:
        fixture, path, record, notes = self.fixture, game_file(self.folder, index), None, None
        with unless_damaged():
            record = load_record(path)
        with unless_damaged():
            notes = notes_of(path)
        if record is None or notes is None or (self.has_text and not notes_path(path).exists()):
            return None
        deal, seat = divmod(index, fixture.players)
        dealt = fixture.rules, fixture.deal_seed(deal), fixture.seatings[seat]
        if (record.rules, record.seed, record.seats) != dealt:
            raise ValueError(f"{path} is not this match's game; move it elsewhere")
        if not (is_decided(game := record.replay(), seat) or notes.forfeit):
            return None
        won = has_won(game, seat, notes.forfeit)
        return PlayedGame(fixture, index, bytes(record.moves), won, notes, path)

    def keep(self, game: PlayedGame) -> PlayedGame:
        """Only what was paid for waits for the disk. A game lost to a power cut is played again."""
        if game.notes.forfeit and game.notes.forfeit.kind == "outage":
            return game
        path = game_file(self.folder, game.index)
        if self.has_text or game.notes.forfeit:  # First, so that a game which exists has its notes.
            write_atomic(notes_path(path), notes_text(game.notes), self.has_text)
        else:
            notes_path(path).unlink(missing_ok=True)
        save_record(path, game.record, self.has_text)
        for seat in range(self.fixture.players * self.has_text):
            game_file(self.folder, game.index, seat).unlink(missing_ok=True)
        return dataclasses.replace(game, path=path)


@contextlib.contextmanager
def kept_match(save: PathLike, pairing: Pairing) -> Iterator[KeptMatch]:
    fixture, sides = pairing.fixture, dict(zip(SIDES, pairing.fixture.names, strict=True))
    with claimed(save, sides, fixture.players, fixture.rules, fixture.seed) as folder:
        kept = KeptMatch(folder.path, fixture, bool(pairing.concurrency))
        for replies in folder.path.glob("game-*.replies.jsonl"):
            kept_replies(replies)  # Those of a later release are refused now, and not in a game.
        identities = {SIDES[side]: _identity(folder, kept, pairing, side) for side in (0, 1)}
        folder.record(identity=identities)
        yield kept


def _identity(folder: Folder, kept: KeptMatch, pairing: Pairing, side: int) -> dict[str, Any]:
    """What the manifest is to say of this side, unless it is not the one that played here."""
    now, key = identity_of(pairing.entrants[side], pairing.fixture), SIDES[side]
    if not folder.kept:
        return now.to_dict()
    with naming(folder.path / MANIFEST):
        found = msgspec.convert(folder.kept.get("identity", {}), dict[str, dict[str, Any]])
        msgspec.convert(found.get(key, {}).get("answers", []), list[float])
    if not (before := found.get(key)):  # Version 1 had one digest at most, and one prompt.
        before = {each: folder.kept.get(f"{key}_{each}") for each in ("weights", "code")}
        before["prompt"] = now.digests.get("prompt") and prompt_digest(prompt, now.views)
        before = {name: each for name, each in before.items() if each}
    differences = now.differences(before)
    if "answers" not in before and not differences and now.disowns(*_asked(kept, pairing, side)):
        differences = ["other moves in its kept games"]
    if differences:
        raise AnotherAgent(
            f"{folder.path} holds the games of another {pairing.fixture.names[side]}: "
            f"the {key} had {' and '.join(differences)}. "
            "Save to another folder, or delete this one to start again"
        )
    return now.digests | before


def _asked(kept: KeptMatch, pairing: Pairing, side: int) -> tuple[list[Script], list[int]]:
    """One side's first positions in the kept games, and the moves that it made there."""
    scripts, moves, seats = [], [], range(kept.fixture.players)
    for game in kept.games(QUESTIONS):
        check_terms(game, pairing)
        for seat in (each for each in seats if (each != game.seat) == side):
            own = [(e.view(seat), move) for e, move in game.record.positions() if e.to_move == seat]
            if own := own[: QUESTIONS - len(moves)]:
                scripts.append((pairing.seed(side, game.deal, seat), [view for view, _ in own]))
                moves += [move for _, move in own]
    return scripts, moves


def check_terms(game: PlayedGame, pairing: Pairing) -> None:
    """A kept forfeit counts only under the terms that it was given under."""
    if (lost := game.notes.forfeit) and not pairing.forfeit:
        raise ValueError(f"{game.path} was forfeited, so this match needs --forfeit (forfeit=True)")
    if lost and lost.kind == "late" and (lost.move_seconds or 0) != pairing.move_seconds:
        raise ValueError(
            f"{game.path} was forfeited under another --move-seconds: {lost.message}. "
            "Give that limit, or save to another folder"
        )


def kept_games(folder: PathLike) -> Iterator[PlayedGame]:
    """The games that `evaluate(..., save=folder)` kept, in order. Nobody is asked to move."""
    manifest = read_manifest(folder := Path(os.path.expanduser(folder)))
    with naming(folder / MANIFEST):
        if "opponent" not in manifest:
            raise ValueError("this folder holds several matches, each in a folder of its own")
        names = msgspec.convert([manifest.get(side) for side in SIDES], tuple[str, str])
        players = whole_number(manifest.get("players"), "players", 2, MAX_PLAYERS)
        rules, seed = Rules.from_dict(manifest.get("rules", {})), manifest.get("seed")
        fixture = Fixture(names, players, rules, whole_number(seed, "seed"))
        sides = msgspec.convert(manifest.get("identity", {}), dict[str, dict[str, Any]]).values()
    return KeptMatch(folder, fixture, any(each.get("kind") == "text" for each in sides)).games()
