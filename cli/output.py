"""Printing. Results go to stdout; progress, notices and errors go to stderr."""

import atexit
import contextlib
import datetime
import functools
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import typer
from rich.console import Console

from thirtyone import __version__
from thirtyone.tables import Section, as_text, lay_out
from thirtyone.text import ascii_only, printable

_PLAY_LEVELS = """from thirtyone.agents.scripted.levels import STATE, Level, np
for name in "expert", "easy":
    Level(name).act_rows(np.zeros(0, STATE), *np.zeros((2, 0), np.int64))"""


def console(stderr: bool = False) -> Console:
    """A console that never reads markup or emoji codes in what it prints."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def notice(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def print_json(content: dict[str, Any]) -> None:
    print(json.dumps({"version": __version__, **content}))


def print_report(sections: Iterable[Section]) -> None:
    screen, rule = console(), "-" if ascii_only() else "─"
    width = screen.width if screen.is_terminal else None  # A file or a pipe has no edge to fold at.
    for section in sections:
        if isinstance(section, str):
            print(as_text(section))
        else:
            head, line, body = "\n".join(lay_out(section, rule, width)).partition(f"\n{rule}")
            typer.echo(typer.style(head, bold=True) + line + body)


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Callable[..., None]]:
    """Yields `report(done, total, note="")`. Without a terminal it prints a line each tenth."""
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    title, screen = printable(title), console(stderr=True)
    if not screen.is_terminal:
        tenths, began = 0, time.monotonic()

        def report_line(done: float, total: float, note: str = "") -> None:
            nonlocal tenths
            if total and int(10 * done / total) > tenths:
                tenths = int(10 * done / total)
                left = round((time.monotonic() - began) * (total / done - 1))
                told = note, f"{datetime.timedelta(seconds=left)} left" * (done < total)
                notice(f"{title}: {done / total:.0%} {', '.join(filter(None, told))}".rstrip())

        yield report_line
        return
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=20),
        TextColumn("{task.percentage:>3.0f}%"),
        TimeRemainingColumn(),
        TextColumn("{task.fields[note]}", markup=False),
    )
    options: dict[str, Any] = {"transient": True, "redirect_stdout": False}
    # One game of a slow agent can outlast the 30 seconds that Rich would measure speed over.
    with Progress(*columns, console=screen, speed_estimate_period=3600, **options) as bar:
        task = bar.add_task(title, total=None, note="")
        yield lambda done, total, note="": bar.update(task, completed=done, total=total, note=note)


@functools.cache
def announce_compiling() -> None:
    """Say so, once, if the engine has to be compiled. Call it at the start of a command."""
    from numba.core import event

    class Announcer(event.Listener):
        said = False

        def on_start(self, event: Any) -> None:
            if not self.said and _reaches_stderr():
                self.said = True
                notice("Compiling for this machine. This happens once; later runs start at once.")
                _compile_levels_aside()

        def on_end(self, event: Any) -> None:
            pass

    event.register("numba:compile", Announcer())


def _compile_levels_aside() -> None:
    """They take longest and are needed last, so another core puts them in the cache meanwhile."""
    from ..env.support.code_cache import cache_root
    from ..env.support.cores import usable_cores

    if usable_cores() > 1 and cache_root():
        command = [sys.executable, "-P", "-c", _PLAY_LEVELS]
        atexit.register(subprocess.Popen(command, stderr=subprocess.DEVNULL).kill)


def _reaches_stderr() -> bool:
    """A progress bar passes notices on above itself, while a full-screen app drops them."""
    try:
        return sys.stderr.fileno() == 2
    except (OSError, ValueError):
        return False
