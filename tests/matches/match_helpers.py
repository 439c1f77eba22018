"""Agents for the tests of matches, as functions and as files."""

import textwrap
import time
from pathlib import Path

import psutil

from thirtyone.env import KNOCK, THROW, score


def steady(view):
    if len(view.hand) == 4:
        return max(view.legal_actions, key=lambda throw: score(set(view.hand) - {throw - THROW}))
    return KNOCK if KNOCK in view.legal_actions and score(view.hand) > 19 else view.legal_actions[0]


def unlucky(view):
    """Whether this is one of the few positions in which a faulty agent goes wrong."""
    return view.hand[0] == 0


def entry(name, source, **beside):
    """Write `class/NAME/agent.py`, and other modules beside it."""
    folder = Path("class", name)
    folder.mkdir(parents=True, exist_ok=True)
    for module, text in {"agent": source, **beside}.items():
        (folder / f"{module}.py").write_text(textwrap.dedent(text), "utf-8")
    return str(folder / "agent.py")


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def running(processes):
    def alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [each for each in processes if alive(each)]
