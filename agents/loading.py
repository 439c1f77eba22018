"""From a name to an agent."""

import os
from collections.abc import Callable

from ..env import View
from ..env.support.checks import name_meant, shown
from ..env.support.files import PathLike, exists
from .adapters.custom import IMPORTABLE, as_agent, import_named
from .adapters.files import PYTHON_FILE, agent_in_file
from .adapters.models import ModelAgent
from .adapters.onnx import ONNX_FILE, load_onnx
from .base import Agent
from .policy import POLICY_FILE, Policy, PolicyAgent, shipped_policy
from .scripted.levels import SCRIPTED, Level

AgentLike = Agent | PathLike | Callable[[View], int] | type

DESCRIPTIONS = {
    "easy": ("for beginners", "Keeps its best suit, waits for 27, and often slips"),
    "medium": ("a casual player", "Counts the odds of a draw, and knocks at 25"),
    "hard": ("a good player", "Remembers your takes, and plays hands out before it knocks"),
    "expert": ("a strong player", "Reads your throws, will not feed your suit, and never slips"),
    "net": ("very strong", "A neural network that taught itself; stronger than Expert"),
    "net-v1": ("very strong", "The first network, for up to four, which never changes"),
    "coach": ("very strong", "The network, thinking twice about close calls"),
    "random": ("the weakest", "Plays any legal move"),
}
"""How strong each built-in agent is, and how it plays."""


def load_agent(name: AgentLike, seed: int | None = 0) -> Agent:
    """The agent with this name, path or `module:name`. Agents, classes and functions work too."""
    if not isinstance(name, str | os.PathLike):
        return as_agent(name, seed=seed)
    text = os.fsdecode(name)
    if name in SCRIPTED:
        return Level(text, seed)
    if name in ("net", "net-v1"):
        net = shipped_policy()
        return PolicyAgent(net if name == "net" else Policy(net.encoding, net.tensors), seed, text)
    if name == "coach":
        from .search.coach import Coach

        return Coach(seed)
    if _is_python_file(text):
        return _own_copy(agent_in_file(text, seed), seed)
    if exists(text):
        return _from_file(text, seed)
    if meant := name_meant(name, DESCRIPTIONS):
        return load_agent(meant, seed)
    if IMPORTABLE.fullmatch(text):
        return _own_copy(as_agent(import_named(text, "agent"), text, seed), seed)
    raise ValueError(
        f"unknown agent {shown(text)}: choose {', '.join(DESCRIPTIONS)}, "
        "a policy or .onnx file, a training run's folder, a .py file, or module:name"
    )


def is_code(name: PathLike) -> bool:
    """Whether loading this name runs the user's Python: `module:name`, or a `.py` file."""
    text = os.fsdecode(name)
    return _is_python_file(text) or bool(IMPORTABLE.fullmatch(text) and not exists(text))


def _is_python_file(text: str) -> bool:
    """`bots.py:act` could also be the module `py` of a package. A file that exists comes first."""
    found = PYTHON_FILE.fullmatch(text)
    if found is None or os.path.isdir(os.path.expanduser(text)):
        return False
    return exists(found["path"]) or not (IMPORTABLE.fullmatch(text) and exists(found["path"][:-3]))


def path_as_name(path: PathLike) -> str:
    """Text that names this file or folder, even if a built-in agent has the same name."""
    text = os.fsdecode(path)
    mistakable = text.lower() in (*DESCRIPTIONS, "self", "past") or text.startswith("-")
    return os.path.join(os.curdir, text) if mistakable else text


def _from_file(path: str, seed: int | None) -> Agent:
    exported = os.path.join(path, ONNX_FILE)
    model = exported if exists(exported) else path
    if model.lower().endswith(".onnx") and not exists(os.path.join(path, POLICY_FILE)):
        return _own_copy(load_onnx(model, path), seed)
    return PolicyAgent(Policy.load(path), seed, path)


def _own_copy(agent: Agent, seed: int | None) -> Agent:
    """Two seats that name one model must not share its memory or its random choices."""
    return agent.for_game(seed) if isinstance(agent, ModelAgent) else agent
