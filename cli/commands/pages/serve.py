"""`thirtyone serve`."""

import contextlib
import sys
from typing import Annotated

import typer

from ...interrupts import tidy_on_sigterm
from ...output import notice
from ..options import AGENT_NAMES, agent_option, count_option, name_option
from .browser import open_in_browser


def serve(
    port: Annotated[int, count_option("--port", help="0 takes any free port.")] = 3131,
    host: Annotated[
        str | None,
        typer.Option(
            "--host",
            metavar="HOST",
            help="Listen on this address, and offer each seat to a phone. 0.0.0.0 is every "
            "address. Use it only on a network that you trust.",
        ),
    ] = None,
    vs: Annotated[
        list[str] | None, agent_option(f"An opponent to offer; repeat for more: {AGENT_NAMES}.")
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
    allow_host: Annotated[
        list[str] | None,
        name_option(
            metavar="NAME",
            help="Also answer to this host name, as behind a tunnel or a notebook hub; repeat "
            "for more.",
        ),
    ] = None,
) -> None:
    """Play in a browser, at one screen or with a phone for each player."""
    from ....env.support.extras import need_extra

    need_extra("web", "serve", "starlette", "sse_starlette", "uvicorn", "segno", "ifaddr")
    from ....agents import load_agent
    from ....web.server.listening import Server

    with contextlib.redirect_stdout(sys.stderr):  # The address must be the first line.
        for agent in vs or []:
            load_agent(agent)
    server = Server(port, host and host.strip(" []"), vs or [], notice, allowed=allow_host or [])
    with tidy_on_sigterm(), contextlib.suppress(KeyboardInterrupt):
        server.start()
        print(server.address, flush=True)
        notice("Open that address in a browser. It holds a secret. Ctrl-C stops the server.")
        if not no_open:
            open_in_browser(server.address)
        server.wait()
    notice("Stopped. Each game is saved as far as its last move.")
