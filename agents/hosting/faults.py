"""What an agent can do wrong, and how that is told."""

import traceback

from ..base import AgentError

KINDS = {
    "outage": "could not reach its model",
    "import": "could not be loaded",
    "exception": "raised an exception",
    "exit": "called exit",
    "illegal": "gave no legal move",
    "late": "ran out of time for a move",
    "stuck": "ran out of time while loading",
    "crash": "crashed its process",
    "withdrawn": "was not asked, after too many late or crashed games in a row",
}
MAX_MESSAGE = 2_000
_MAX_FRAMES = 20
_MACHINERY = "thirtyone", "importlib", "contextlib"


class Fault(AgentError):
    """An agent's error as plain text, which can leave its process and be kept."""

    def __init__(self, message: str, kind: str = "exception", trace: str = "") -> None:
        super().__init__(message)
        self.kind, self.trace = kind, trace


def as_fault(error: BaseException, kind: str | None = None) -> Fault:
    """From an error that names the agent, and whose cause is what the agent's code raised."""
    if isinstance(error, Fault):
        return Fault(str(error), kind or error.kind, error.trace)
    cause = error.__cause__
    raised = "exit" if isinstance(cause, SystemExit) else "exception"
    kind = kind or ("illegal" if cause is None else raised)
    return Fault(_shortened(str(error), MAX_MESSAGE), kind, _own_traceback(cause) if cause else "")


def _own_traceback(error: BaseException) -> str:
    """Without the frames of this package, and of the imports and calls that led to the agent."""
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if str(frame.f_globals.get("__name__")).partition(".")[0] not in _MACHINERY
    ]
    told = traceback.TracebackException(type(error), error, None)
    told.stack = traceback.StackSummary.extract(frames[-_MAX_FRAMES:])
    return _shortened("".join(told.format()).rstrip(), 5 * MAX_MESSAGE)


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]} ... {text[-limit // 2 :]}"
