"""The server's addresses. Each needs a key: the host's, a table's or a seat's."""

import asyncio
import functools
import json
import threading
from pathlib import Path

import msgspec
import segno
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from ...env.record import Record, load_record
from ...table.background import in_background
from ...table.history.catalogue import path_by_id
from ..pages import page
from ..replay_page import replay_of
from . import lobby
from .guard import as_json, body_of, refusal
from .links import SCREEN, Device, home_key, new_key, same_key
from .live_table import LiveTable, NotNowError
from .reviews import ReviewJob
from .room import Room

_HEARTBEAT = 4  # Seconds. A page that hears nothing for longer knows that it is cut off.
_MOST_REVIEWS = 32  # A game has one for each device at its table.
_NO_ENTRY = (
    "This link does not open anything here. If you are the host, use the address that "
    "the server printed when it last started. Otherwise, ask the host for your seat's link."
)


class _Press(msgspec.Struct):
    position: str
    key: str = ""


class _Game(msgspec.Struct):
    game: str


class _Seat(msgspec.Struct):
    seat: int


class Routes:
    def __init__(self, room: Room, origins: list[str], for_phones: bool) -> None:
        """`origins` are where other devices may reach the server, the likeliest first."""
        self.host_key, self._home_key, self.engine_ready = new_key(), home_key(), threading.Event()
        self._room, self._origins, self._for_phones = room, origins, for_phones
        self._review_of = functools.lru_cache(_MOST_REVIEWS)(ReviewJob)
        self._one_review = asyncio.Lock()

    def app(self) -> Starlette:
        reads = {
            "/": self._start_page,
            "/table": self._table_page,
            "/replay": self._replay,
            "/api/ready": self._ready,
            "/api/games": self._games,
            "/api/table": self._join,
            "/api/state": self._state,
            "/api/events": self._events,
            "/api/links": self._links,
        }
        writes = {
            "/api/deal": self._deal,
            "/api/resume": self._resume,
            "/api/help": self._help,
            "/api/press": self._press,
            "/api/hint": self._hint,
            "/api/take-back": self._take_back,
        }
        routes = [Route(path, answer) for path, answer in reads.items()]
        routes += [Route(path, answer, methods=["POST"]) for path, answer in writes.items()]
        refusals = dict.fromkeys((HTTPException, ValueError, OSError), _refuse)
        return Starlette(routes=routes, exception_handlers=refusals)

    def _is_host(self, request: Request) -> bool:
        return any(same_key(_key_of(request), key) for key in (self.host_key, self._home_key))

    def _host_only(self, request: Request) -> None:
        if not self._is_host(request):
            raise HTTPException(403, _NO_ENTRY)

    async def _seated(self, request: Request) -> tuple[LiveTable, Device]:
        found = await self._room.find(_key_of(request))
        if found and (found[1] is SCREEN or self._for_phones):
            return found
        raise HTTPException(403, _NO_ENTRY)

    async def _at_screen(self, request: Request) -> LiveTable:
        table, device = await self._seated(request)
        if device is not SCREEN:
            raise HTTPException(403, "Only the host's screen hands out seats.")
        return table

    async def _start_page(self, request: Request) -> Response:
        self._host_only(request)
        choices = lobby.choices(self._room) | {"home": self._home_key}
        return HTMLResponse(page("start/page", "Thirty-One", choices))

    async def _ready(self, request: Request) -> Response:
        self._host_only(request)
        return as_json({"ready": self.engine_ready.is_set()})

    async def _games(self, request: Request) -> Response:
        self._host_only(request)
        name = request.query_params.get("name") or None
        return as_json(await in_background(lobby.past_games, name))

    async def _deal(self, request: Request) -> Response:
        self._host_only(request)
        setup = lobby.setup_from(await body_of(request, lobby.TableAsked), self._room)
        return as_json({"key": (await self._room.deal(setup)).links.screen})

    async def _resume(self, request: Request) -> Response:
        self._host_only(request)
        path = await _saved((await body_of(request, _Game)).game)
        return as_json({"key": (await self._room.resume(path)).links.screen})

    async def _help(self, request: Request) -> Response:
        if not self._is_host(request):
            await self._seated(request)
        return as_json(lobby.help_for(await body_of(request, lobby.RuleValues)))

    async def _table_page(self, request: Request) -> Response:
        table, device = await self._seated(request)
        if device is SCREEN:  # Whoever opens the page may not be the one who left it.
            await table.cover()
        reach = {"origins": self._origins, "links": self._for_phones} if device is SCREEN else {}
        return HTMLResponse(page("live/page", "Thirty-One", reach))

    async def _join(self, request: Request) -> Response:
        table, device = await self._seated(request)
        await table.join(device)
        return as_json(await table.state(device))

    async def _state(self, request: Request) -> Response:
        table, device = await self._seated(request)
        return as_json(await table.state(device))

    async def _events(self, request: Request) -> Response:
        table, _ = await self._seated(request)
        events = (json.dumps(state) async for state in table.states(_key_of(request)))
        beat = functools.partial(ServerSentEvent, "-", event="beat")
        return EventSourceResponse(events, ping=_HEARTBEAT, ping_message_factory=beat)

    async def _press(self, request: Request) -> Response:
        await self._seated(request)
        press = await body_of(request, _Press)
        table, device = await self._seated(request)  # A slow body may outlast its key.
        await table.press(device, press.key, press.position)
        return await self._state(request)

    async def _hint(self, request: Request) -> Response:
        table, device = await self._seated(request)
        return as_json(await table.hint(device, (await body_of(request, _Press)).position))

    async def _links(self, request: Request) -> Response:
        seats = (await self._at_screen(request)).links.seats
        base = request.query_params.get("base") or next(iter(self._origins), None)
        if not (base and self._for_phones):
            raise HTTPException(403, "To hand out seats, start the server with --host.")
        return as_json(
            [_invitation(seat, f"{base}/table?key={key}") for seat, key in seats.items()]
        )

    async def _take_back(self, request: Request) -> Response:
        table = await self._at_screen(request)
        await table.take_back((await body_of(request, _Seat)).seat)
        return as_json({})

    async def _replay(self, request: Request) -> Response:
        record, only = await self._game_to_replay(request)
        if "review" in request.query_params:
            return HTMLResponse(await self._review_of(record, only, self._one_review).page())
        return HTMLResponse((await in_background(replay_of, record, only=only)).html)

    async def _game_to_replay(self, request: Request) -> tuple[Record, int | None]:
        """The host may see any saved game, and a seat its table's last one, as it saw it."""
        if "game" in request.query_params:
            self._host_only(request)
            path = await _saved(request.query_params["game"])
            return await in_background(load_record, path), None
        table, device = await self._seated(request)
        if table.last_finished is None:
            raise NotNowError("The review opens when the game is over.")
        return table.last_finished, device


def _key_of(request: Request) -> str:
    return request.query_params.get("key", "")


async def _saved(id: str) -> Path:
    """A request names a game by its id in the list, never by a path."""
    if path := await in_background(path_by_id, id):
        return path
    raise HTTPException(404, "There is no such game in the list.")


def _invitation(seat: int, link: str) -> dict[str, object]:
    return {"seat": seat, "link": link, "code": segno.make(link).svg_data_uri(light="#fff")}


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(request.scope, error.status_code, error.detail)
    return refusal(request.scope, 409 if isinstance(error, NotNowError) else 400, str(error))
