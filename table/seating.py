"""Who plays: seats from the user's choices, and the agents that fill the computers' seats."""

import os
from collections.abc import Sequence
from pathlib import Path

from thirtyone.text import counted

from ..agents import DESCRIPTIONS, checked_action, load_agent
from ..agents.adapters.files import PYTHON_FILE
from ..agents.base import for_game, seatable
from ..agents.loading import is_code
from ..env import Game, View, score
from ..env.core.chance import key_from
from ..env.core.state import MAX_PLAYERS
from ..env.record import Record, Seat, check_seats
from ..env.support.checks import shown, whole_number
from ..env.support.files import naming
from .history.folder import remember_game
from .saves import SaveFile
from .wording import YOU

DEFAULT_OPPONENT = "net"
FIRST_OPPONENT = "easy"
"""What a start screen suggests to someone who has never played."""
_COMPUTER_NAMES = ("Ada", "Bruno", "Cleo", "Dmitri", "Elif", "Femi", "Greta", "Hiro", "Ines")


def seats_from_flags(humans: int, names: Sequence[str], vs: Sequence[str]) -> tuple[Seat, ...]:
    """The people first, then the computers."""
    humans = whole_number(humans, "--humans", 1, MAX_PLAYERS)
    if len(names) > humans:
        raise ValueError(
            f"there are {len(names)} names for {counted(humans, 'person', 'people')}: "
            f"add --humans {len(names)}"
        )
    agents = list(vs) or [DEFAULT_OPPONENT] * (humans == 1)
    if humans + len(agents) > MAX_PLAYERS:
        raise ValueError(
            f"--humans and --vs ask for {humans + len(agents)} seats; a table has {MAX_PLAYERS}"
        )
    people = [Seat(name) for name in [*names, *[""] * (humans - len(names))]]
    return named([*people, *(Seat("", portable(agent)) for agent in agents)])


def named(seats: Sequence[Seat]) -> tuple[Seat, ...]:
    """The same seats, with a name for each that has none."""
    taken = {seat.name.strip().casefold() for seat in seats}
    spare = (name for name in _COMPUTER_NAMES if name.casefold() not in taken)
    alone = sum(seat.agent is None for seat in seats) == 1

    def default(number: int, seat: Seat) -> str:
        return next(spare) if seat.agent is not None else YOU if alone else f"Player {number}"

    names = (seat.name.strip() or default(number, seat) for number, seat in enumerate(seats, 1))
    return check_seats([Seat(name, seat.agent) for name, seat in zip(names, seats, strict=True)])


def typed_name(number: int, seat: Seat) -> str:
    """What to show in seat `number`'s name field: nothing, if `named` would supply the name."""
    return "" if seat.agent or seat.name in (YOU, f"Player {number}") else seat.name


def resumed(path: Path, allowed: Sequence[str] = ()) -> tuple[Record, SaveFile]:
    """An unfinished game. `allowed` are the opponents that the user has named again."""
    save_file = SaveFile(path, exists=True)
    if path.exists():
        save_file.hold()
    try:
        record = save_file.read()
        with naming(path):
            if record.replay().over:
                raise ValueError("this game is finished; `thirtyone review` goes through it")
            check_resumable(record, allowed)
    except ValueError:
        save_file.release()
        raise
    remember_game(path)
    return record, save_file


def check_resumable(record: Record, allowed: Sequence[str]) -> None:
    """A file must not be able to run code, so the user has to repeat any module that it names."""
    if all(seat.agent is not None for seat in record.seats):
        raise ValueError("no person has a seat in this game")
    for agent in allowed:
        if portable(agent) not in [seat.agent for seat in record.seats]:
            raise ValueError(f"--vs {agent} does not play in this game, and seats cannot change")
    for agent in imported_agents(record):
        if agent not in map(portable, allowed):
            raise ValueError(
                f"its opponent {shown(agent)} is not built in, and a saved game is never trusted "
                f"to import code. If you trust it, add --vs {shown(agent)}"
            )


def imported_agents(record: Record) -> list[str]:
    """The opponents that are the user's own code, each once."""
    return list(dict.fromkeys(s.agent for s in record.seats if s.agent and _is_code(s.agent)))


class Computer:
    """An agent in one game, which plays the same whether or not that game was interrupted."""

    def __init__(self, record: Record, seat: int, name: str) -> None:
        self._name, self._seat, self._seed = name, seat, record.seed
        agent = load_agent(name, seed=key_from(self._seed, f"agent-{seat}"))
        self._agent = seatable(agent, len(record.seats), os.path.basename(name))
        if _is_code(name):
            # A user's class may remember things, so it sees its earlier turns again.
            for game, _ in record.positions():
                if game.to_move == seat:
                    checked_action(self._agent, game.view(seat), name)

    def choose(self, view: View, moves_made: int) -> int:
        agent = self._agent
        if not _is_code(self._name):
            agent = for_game(agent, key_from(self._seed, f"agent-{self._seat}-{moves_made}"))
        return checked_action(agent, view, self._name)


def warm_up(seats: Sequence[Seat]) -> None:
    """Compile or load, on a spare game, what the table and these seats' agents will need."""
    game = Game(len(seats), seed=0)
    view = game.view(game.to_move)
    score(view.hand)
    game.deck(0)
    game.step(game.legal_actions()[0])
    for agent in {seat.agent for seat in seats}:
        if agent is not None and not _is_code(agent):
            seatable(load_agent(agent, seed=0), len(seats), os.path.basename(agent)).act(view)


def _is_code(agent: str) -> bool:
    """Anything but a built-in name or a policy's full path could lead to an import."""
    return agent not in DESCRIPTIONS and (not os.path.isabs(agent) or is_code(agent))


def portable(agent: str) -> str:
    """As a saved game names it: a built-in name in lower case, or a file's path in full."""
    code = PYTHON_FILE.fullmatch(agent)
    on_disk = os.path.exists(agent) or (code and os.path.isfile(code["path"]))
    if on_disk and agent not in DESCRIPTIONS:
        return os.path.abspath(agent)
    return agent.lower() if agent.lower() in DESCRIPTIONS else agent
