"""What the start page is sent, and the table that it asks for."""

import os
from typing import Annotated

import msgspec

from thirtyone.text import printable

from ...agents import DESCRIPTIONS
from ...env import PRESETS, Rules
from ...env.core.state import MAX_PLAYERS
from ...env.record import MAX_NAME, Seat
from ...env.support.checks import shown
from ...table.help import help_sections
from ...table.history.catalogue import SavedGame, list_games
from ...table.history.progress import names_in, progress_of
from ...table.seating import FIRST_OPPONENT, named, typed_name
from ...table.setup import HOUSE_RULES, OFFERED_PRESETS, Setup, last_setup
from ...table.wording import YOU, rules_text
from ..drawing import Drawing
from .room import Room

RuleValues = dict[str, int | float | bool | str | None]

_KEYS = (
    "Tap the stock to draw, or the pile to take. Then tap a card to throw it.",
    "D draws, P takes, K knocks, and 1 to 4 throw a card, counted from the left.",
    "The arrows choose, and Enter plays the choice.",
    "H gives a hint, F changes the computers' pace, and ? opens this help.",
)


class SeatAsked(msgspec.Struct):
    name: str = ""
    agent: str | None = None


class TableAsked(msgspec.Struct):
    seats: Annotated[list[SeatAsked], msgspec.Meta(max_length=MAX_PLAYERS)]
    rules: RuleValues = {}


def setup_from(asked: TableAsked, room: Room) -> Setup:
    for seat in asked.seats:
        if seat.agent is not None and seat.agent not in room.agents:
            raise ValueError(f"{shown(seat.agent)} is not among the computers on offer")
    seats = named([Seat(seat.name, seat.agent) for seat in asked.seats])
    if all(seat.agent for seat in seats):
        raise ValueError("give a person a seat. To see computers play, run `thirtyone watch`")
    return Setup(seats, Rules.from_dict(asked.rules))


def choices(room: Room) -> Drawing:
    """It calls no compiled code, so that the page appears while the engine is compiled."""
    last = last_setup(room.agents) or Setup((Seat(YOU), Seat("", FIRST_OPPONENT)), Rules())
    seats = list(last.seats)
    if room.first_choice and room.first_choice not in [seat.agent for seat in seats]:
        seats = [next(seat for seat in (*seats, Seat(YOU)) if not seat.agent)]
        seats.append(Seat("", room.first_choice))
    return {
        "agents": list(map(_offer, room.agents)),
        "seats": [
            {"name": typed_name(number, seat), "agent": seat.agent}
            for number, seat in enumerate(seats, 1)
        ],
        "rules": last.rules.to_dict(),
        "presets": {name: PRESETS[name].to_dict() for name in OFFERED_PRESETS},
        "house": [
            [field, caption, getattr(Rules, field), list(labels.items())]
            for field, (caption, labels) in HOUSE_RULES.items()
        ],
        "limits": {"seats": MAX_PLAYERS, "name": MAX_NAME},
    }


def past_games(name: str | None) -> Drawing:
    """With the progress of `name`, as `thirtyone stats` gives it."""
    games, damaged = list_games()
    return {
        "games": list(map(_entry, games)),
        "damaged": list(map(printable, damaged.values())),
        "names": names_in(games),
        "progress": progress_of(games, name).to_dict(),
    }


def help_for(values: RuleValues) -> Drawing:
    rules = Rules.from_dict(values)
    return {"about": rules_text(rules), "sections": help_sections(rules) | {"Keys": _KEYS}}


def _offer(agent: str) -> Drawing:
    label, about = printable(os.path.basename(agent)), "Your own agent"
    if agent in DESCRIPTIONS:
        strength, about = DESCRIPTIONS[agent]
        label = f"{agent.capitalize()}: {strength}"
    return {"agent": agent, "label": label, "about": about}


def _entry(game: SavedGame) -> Drawing:
    cells = dict(zip(("played", "result", "table"), game.cells, strict=True))
    return {"id": game.id, **cells, "resumable": bool(game.people) and not game.finished}
