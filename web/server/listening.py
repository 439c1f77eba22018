"""The server itself: its socket, its addresses and its thread."""

import asyncio
import errno
import ipaddress
import re
import socket
import threading
from collections.abc import Callable, Sequence

import ifaddr
import uvicorn

from ...env import Game
from ...env.record import Seat
from ...env.support.checks import shown, whole_number
from ...table.controller import USUAL_PACE, Pace
from ...table.hints import hint_for
from ...table.seating import DEFAULT_OPPONENT, FIRST_OPPONENT, warm_up
from .guard import OwnPagesOnly, name_in
from .room import Room
from .routes import Routes

_LOOPBACK = "127.0.0.1"
_VIRTUAL = re.compile(r"virtual|vbox|vmnet|veth|docker|virbr|^(br-|bridge|u?tun|tap|wg)", re.I)


class Server:
    """It listens as soon as it is made. With a `host`, seats can be handed to other devices."""

    def __init__(
        self,
        port: int,
        host: str | None = None,
        agents: Sequence[str] = (),
        report: Callable[[str], None] = print,
        pace: Pace = USUAL_PACE,
        allowed: Sequence[str] = (),
    ) -> None:
        """`allowed` are other names under which a tunnel or a proxy leads here."""
        if unclear := [name for name in allowed if not name_in(name)]:
            raise ValueError(
                f"--allow-host needs one name, such as hub.example.org, not {shown(unclear[0])}"
            )
        self._socket = _listen(host or _LOOPBACK, whole_number(port, "--port", 0, 65535))
        bound, port = self._socket.getsockname()[:2]
        if ipaddress.ip_address(bound).is_unspecified:
            own = "::1" if ":" in bound else _LOOPBACK
            reachable = network_addresses() or [own]
        else:
            own, reachable = bound, [host] if host else []
        origins = [_origin(name, port) for name in reachable]
        self._routes = Routes(Room(agents, pace, report), origins, bool(host or allowed))
        self.address = f"{_origin(own, port)}/?key={self._routes.host_key}"
        names = own, *reachable, _LOOPBACK, "::1", "localhost", socket.gethostname()
        app = OwnPagesOnly(
            self._routes.app(), [name.lower() for name in names], list(map(name_in, allowed))
        )
        config = uvicorn.Config(
            app, log_level="error", lifespan="off", ws="none", proxy_headers=False
        )
        self._uvicorn = uvicorn.Server(config)
        # Every move is on the disk before it is shown, so nothing need wait for these threads.
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()
        threading.Thread(target=self._get_ready, daemon=True).start()

    def wait(self) -> None:
        while self._thread.is_alive():
            self._thread.join(0.2)  # On Windows, Ctrl-C cannot break a join without a limit.

    def _run(self) -> None:
        # Windows' default loop closes the listening socket if a client resets while it connects.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(self._uvicorn.serve([self._socket]))

    def _get_ready(self) -> None:
        try:
            warm_up([Seat("", FIRST_OPPONENT), Seat("", DEFAULT_OPPONENT)])
        finally:
            self._routes.engine_ready.set()
        game = Game(seed=0)
        hint_for(game.view(game.to_move))


def network_addresses() -> list[str]:
    """This computer's, read from its adapters. The likeliest to reach a phone comes first."""
    ranked = []
    for adapter in ifaddr.get_adapters():
        for ip in (each.ip for each in adapter.ips if isinstance(each.ip, str)):
            first, *_, last = (address := ipaddress.IPv4Address(ip)).packed
            # At home the router has the .1. A computer has it on a network of its own making.
            virtual = bool(_VIRTUAL.search(adapter.nice_name)), last == 1
            if not address.is_loopback:  # Homes use 192 and 10, and containers 172.
                ranked.append((address.is_link_local, virtual, first != 192, first != 10, ip))
    return [ip for *_, ip in sorted(ranked)]


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        both = host == "::" and socket.has_dualstack_ipv6()
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=both)
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None)
        if code in (errno.EADDRINUSE, errno.EACCES):
            state = "already in use" if code == errno.EADDRINUSE else "not open to you"
            raise ValueError(f"port {port} is {state}: choose another with --port") from None
        raise ValueError(
            f"--host {shown(host)} is not an address of this computer. Give one alone, without "
            "a port, or 0.0.0.0 for all of them"
        ) from None
    # Without this, a small answer can wait 40 ms for the one before it to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _origin(name: str, port: int) -> str:
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
