"""`thirtyone replay` and `thirtyone watch`."""

import contextlib
import hashlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import platformdirs
import typer

from thirtyone.text import printable

from ....table.history.folder import data_folder, drop_oldest
from ...output import announce_compiling, notice, progress_bar
from ..options import AGENT_NAMES, RulesOption, count_option, file_option, name_argument
from ..playing.review import GameArgument, game_file
from .browser import has_desktop, open_in_browser

if TYPE_CHECKING:
    from ....web import Page

_MOST_KEPT = 50  # Pages in the data folder.

ReviewOption = Annotated[bool, typer.Option("--review", help="Add the coach's view of each move.")]
OutOption = Annotated[Path | None, file_option("--out", help="Save it here, and open nothing.")]


def replay(
    game: GameArgument = None,
    review: ReviewOption = False,
    out: OutOption = None,
    move: Annotated[int, count_option("--move", help="Open at this move, counted from 1.")] = 0,
    seat: Annotated[
        int | None, count_option("--seat", help="The seat to draw nearest and to review, from 0.")
    ] = None,
) -> None:
    """Watch a saved game in the browser. The page is one HTML file, which can be passed on."""
    announce_compiling()
    from ....env.record import load_record
    from ....evaluation import notes_of
    from ....web.replay_page import replay_of

    _check_out(out)
    path = game_file(game, "Replaying")
    record, notes, seats = load_record(path), notes_of(path), None if seat is None else [seat]
    with progress_bar("Reviewing") as report:
        page = replay_of(record, review, notes, move=move, seats=seats, progress=report)
    _show(page, out)


def watch(
    agents: Annotated[list[str], name_argument("AGENT...", f"Two to nine of {AGENT_NAMES}.")],
    seed: Annotated[int | None, count_option(help="The same seed plays the same game.")] = None,
    rules: RulesOption = "county",
    review: ReviewOption = False,
    out: OutOption = None,
) -> None:
    """Play one game among agents, and watch it in the browser."""
    announce_compiling()
    from ....env import load_rules
    from ....web.replay_page import replay_of
    from ....web.watching import play_watched

    _check_out(out)
    with contextlib.redirect_stdout(sys.stderr):  # An agent may print.
        record, notes, probabilities = play_watched(agents, load_rules(rules), seed)
    if seed is None:
        notice(f"To see this game again, add --seed {record.seed}")
    with progress_bar("Reviewing") as report:
        page = replay_of(record, review, notes, probabilities, progress=report)
    _show(page, out)
    if notes.forfeit:
        raise ValueError(f"{notes.forfeit.message}. The page shows the game up to there")


def _check_out(out: Path | None) -> None:
    from ....env.support.files import check_destination

    if out is None:
        return
    check_destination(out)
    if out.exists() and out.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"{out} is not a page, and would be lost: end --out with .html")


def _show(page: "Page", out: Path | None) -> None:
    if out:
        page.save(path := out)
    else:
        path = readable = _kept_in(data_folder() / "replays", page)
        # A browser from a snap may read no hidden folder, and Linux's data folder is in one.
        if has_desktop() and any(part.startswith(".") for part in path.resolve().parts):
            with contextlib.suppress(OSError):
                readable = _kept_in(platformdirs.user_downloads_path() / "thirtyone", page)
        open_in_browser(address := readable.resolve().as_uri())
        notice(f"No browser opened? Give one this address: {address}")
    print(printable(path))


def _kept_in(folder: Path, page: "Page") -> Path:
    """Any page can be made again, so only the latest are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    drop_oldest(folder.glob("replay-??????????.html"), _MOST_KEPT)
    path = folder / f"replay-{hashlib.sha256(page.html.encode()).hexdigest()[:10]}.html"
    page.save(path)
    return path
