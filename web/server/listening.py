"""The server itself: its socket, its addresses and its thread."""

import errno
import ipaddress
import socket
import threading
from collections.abc import Callable, Sequence

import ifaddr
import uvicorn

from ...env import Game
from ...env.record import Seat
from ...env.support.checks import shown, whole_number
from ...table.hints import hint_for
from ...table.seating import DEFAULT_OPPONENT, warm_up
from .guard import OwnPagesOnly
from .live_table import Pace
from .room import Room
from .routes import Routes

_LOOPBACK = "127.0.0.1"


class Server:
    """It listens as soon as it is made. With a `host`, seats can be handed to other devices."""

    def __init__(
        self,
        port: int,
        host: str | None = None,
        agents: Sequence[str] = (),
        report: Callable[[str], None] = print,
        pace: Pace = Pace(),  # noqa: B008
    ) -> None:
        self._socket = _listen(host or _LOOPBACK, whole_number(port, "--port", 0, 65535))
        bound, port = self._socket.getsockname()[:2]
        if ipaddress.ip_address(bound).is_unspecified:
            own = "::1" if ":" in bound else _LOOPBACK
            names = [*network_addresses(), own, socket.gethostname()]
        else:
            own, names = bound, [host or bound, bound]
        hosts = [_authority(name, port) for name in (*names, "localhost")]
        self._routes = Routes(Room(agents, pace, report), host and f"http://{hosts[0]}")
        self.address = f"http://{_authority(own, port)}/?key={self._routes.host_key}"
        app = OwnPagesOnly(self._routes.app(), hosts)
        config = uvicorn.Config(
            app, log_level="error", lifespan="off", ws="none", proxy_headers=False
        )
        self._uvicorn = uvicorn.Server(config)
        # Every move is on the disk before it is shown, so nothing need wait for these threads.
        self._thread = threading.Thread(
            target=self._uvicorn.run, args=[[self._socket]], daemon=True
        )

    def start(self) -> None:
        self._thread.start()
        threading.Thread(target=self._get_ready, daemon=True).start()

    def wait(self) -> None:
        while self._thread.is_alive():
            self._thread.join(0.2)  # On Windows, Ctrl-C cannot break a join without a limit.

    def stop(self) -> None:
        self._uvicorn.should_exit = self._uvicorn.force_exit = True
        self._thread.join()

    def _get_ready(self) -> None:
        try:
            warm_up([Seat("", DEFAULT_OPPONENT)])
        finally:
            self._routes.engine_ready.set()
        game = Game(seed=0)
        hint_for(game.view(game.to_move))


def network_addresses() -> list[str]:
    """This computer's, read from its adapters. The likeliest to reach a phone comes first."""
    found = (each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips)
    addresses = [ipaddress.IPv4Address(ip) for ip in found if isinstance(ip, str)]

    def unlikeliness(address: ipaddress.IPv4Address) -> tuple[bool, ...]:
        first = address.packed[0]  # Homes use 192 and 10, and containers 172.
        return address.is_loopback, address.is_link_local, first != 192, first != 10

    return [str(address) for address in sorted(addresses, key=unlikeliness)]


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


def _authority(name: str, port: int) -> str:
    """As a browser writes it in `Host`."""
    name = f"[{name}]" if ":" in name else name.lower()
    return name if port == 80 else f"{name}:{port}"
