"""Working out hints and reviews while people think.

It is done in another process, at the lowest priority, because a thread would compete with the
table for the interpreter. Nothing waits for it: what is not ready is worked out when it is wanted.
"""

import collections
import contextlib
import dataclasses
import os
import subprocess
import sys
import threading
import time
from typing import Any

import cloudpickle

from ...env.record import Record
from ...env.support.cores import one_thread_each
from ...evaluation.coach.analysis import examined, ranked
from ...evaluation.coach.luck import gains
from ...evaluation.coach.ready import READY, WORKING_AHEAD
from ...evaluation.review import Choice, figures_for, judge, seats_to_review
from ..hints import hint_for
from ..report import reason_for, reason_for_each
from .reviews import KeptReview

_MOST_READY, _MOST_WAITING = 10_000, 2_000
_WORKER = f"""import contextlib, os, sys
with contextlib.suppress(AttributeError, OSError):
    os.nice(19)
    os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))  # Linux then counts its core free.
sys.path[:] = sys.argv[1:]
from {__name__} import work
work()"""
_changed, _latest = threading.Condition(), dict[int, Record]()
_backlog = collections.deque[Record](maxlen=_MOST_WAITING)


def think_ahead(record: Record) -> None:
    """Call it after each move. Every game's latest position goes before the moves that are made."""
    if os.environ.get("THIRTYONE_THINK_AHEAD") == "0":
        return
    with _changed:
        _latest[record.seed] = record
        _backlog.extend([record] * bool(record.moves))
        _changed.notify()
        if _feeder.ident is None:
            _feeder.start()


def _prepare_position(record: Record) -> None:
    """One analysis gives the hint, and judges each move that the person may make."""
    game, looks = record.replay(), []
    if not game.over and game.to_move in seats_to_review(record):
        view = game.view(game.to_move)
        whole = examined(view, enough=lambda look: bool(looks.append(look)))
        hint_for(view, moves=ranked(view, whole))
        for action in view.legal_actions:
            figures_for(view, action, looks=looks)


def _prepare_last_move(record: Record) -> None:
    *earlier, action = record.moves
    before = dataclasses.replace(record, moves=tuple(earlier)).replay()
    view, people = before.view(before.to_move), seats_to_review(record)
    if view.seat in people:
        reason_for(made := judge(Choice(len(earlier), view, action)))
        if made.cost:
            reason_for_each(made)
    if set(people) - {view.seat}:
        gains(view, len(earlier), action)
    if record.replay().hands_played > before.hands_played:
        KeptReview(record).finish()


def work() -> None:
    """The other process, which ends when its input does."""
    WORKING_AHEAD.set()
    while True:
        (prepare, record), known = cloudpickle.load(sys.stdin.buffer), len(READY)
        with one_thread_each():
            prepare(record)
        _send([*READY.items()][known:], sys.stdout.buffer)


def _feed() -> None:
    time.sleep(0.5)  # The first hand is shown first, and a game from a script may be over by then.
    command = [sys.executable, "-P", "-c", _WORKER, *sys.path]
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    idle = getattr(subprocess, "IDLE_PRIORITY_CLASS", 0)  # Windows' way to be nice.
    with contextlib.suppress(Exception):  # However the process is lost, the table plays on.
        worker: Any = subprocess.Popen(command, creationflags=idle, **pipes)
        while True:
            with _changed:
                _changed.wait_for(lambda: _latest or _backlog)
                prepare = _prepare_position if _latest else _prepare_last_move
                record = _latest.popitem()[1] if _latest else _backlog.popleft()
            _send((prepare, record), worker.stdin)
            READY.update(cloudpickle.load(worker.stdout))


def _send(message: object, pipe: Any) -> None:
    """Both processes also forget their oldest results here."""
    pipe.write(cloudpickle.dumps(message))
    pipe.flush()
    while len(READY) > _MOST_READY:
        del READY[next(iter(READY))]


_feeder = threading.Thread(target=_feed, daemon=True)
