"""Telling this package's code from a user's, which may be unsafe in threads or too curious."""

import threading

from ...env.encodings import ENCODINGS
from ..policy import Policy

ONE_AT_A_TIME = threading.RLock()
"""Held while a user's code runs. There is one lock, since two agents may share a model."""


def is_ours(thing: object) -> bool:
    """Not a user's class, a subclass of one of ours, or an object with a method replaced."""
    kind = type(thing)
    return kind.__module__.startswith("thirtyone.") and not any(
        callable(getattr(kind, name, None)) for name in vars(thing)
    )


def has_our_encoding(thing: object) -> bool:
    """True also if it has none. An encoding's functions are handed whole states."""
    encoding = getattr(thing, "encoding", None)
    return encoding is None or any(encoding is each for each in ENCODINGS.values())


def may_see_states(agent: object) -> bool:
    """Whether all the code to which this agent would pass a state is this package's."""
    parts = agent, getattr(agent, "policy", agent)
    ours = all(is_ours(each) and has_our_encoding(each) for each in parts)
    return ours and ((wide := getattr(parts[1], "wide", None)) is None or may_see_states(wide))


def is_our_model(model: object) -> bool:
    """An ONNX session, or a policy's own `logits`. Both are safe in threads."""
    owner = getattr(model, "__self__", model)
    return is_ours(owner) and (owner is model or isinstance(owner, Policy))


def runs_users_code(agent: object) -> bool:
    """Whether a batched agent holds `ONE_AT_A_TIME` while it chooses."""
    model = getattr(getattr(agent, "policy", None), "model", getattr(agent, "choose", None))
    return not (may_see_states(agent) and (model is None or is_our_model(model)))
