"""Training a counter-strategy against a frozen agent."""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from ..agents import Agent, Policy, PolicyAgent, load_agent
from ..agents.loading import AgentLike
from ..agents.policy import shipped_policy
from ..env import load_rules
from ..env.core.chance import key_from
from ..env.rules import RulesLike
from ..env.support.checks import one_of, whole_number
from ..evaluation import MatchResult, evaluate
from ..evaluation.matches.match import MAX_MATCH_GAMES
from ..evaluation.matches.names import label
from .config import DEFAULT_STEPS, Config
from .hardware import choose_device
from .ppo.learner import Learner
from .ppo.network import COMPACT, Network
from .ranks import Ranks
from .runtime.process import using_threads

# Roam widely at first. A frozen agent cannot strike back, so end with no randomness left.
_SEARCH: dict[str, Any] = {"players": 2, "entropy": 0.1, "final_entropy": 0.0, "barrier": 0.0}
_SEARCH |= {"minibatches": 32, "learning_rate": 1.5e-3}
# A strong start needs small steps, or the noise of learning undoes more than it gains.
# Its critic may be new, so it leans on real results.
_FINE_TUNING = {"learning_rate": 5e-4, "entropy": 0.01, "num_games": 1024, "gae_lambda": 0.85}


class Counter(NamedTuple):
    policy: Policy
    result: MatchResult
    """On games that played no part in training or choosing it."""
    start: str
    trials: dict[str, MatchResult]
    """By start: the match that chose between them, if there were several."""


def exploit(
    agent: AgentLike,
    rules: RulesLike = "county",
    seed: int = 0,
    progress: Callable[[float, float, str], None] = lambda done, total, note: None,
    games: int = 10_000,
    steps: int = DEFAULT_STEPS,
    start: str = "all",
    device: str = "cpu",
    threads: int | None = None,
) -> Counter:
    """Trains from each start (`scratch`, the agent's `own` weights, `net`'s) and plays the best."""
    games = whole_number(games, "games", 1, MAX_MATCH_GAMES)
    config = Config(steps=steps, seed=key_from(seed, "exploit"), rules=load_rules(rules), **_SEARCH)
    config = dataclasses.replace(config, device=device, threads=threads)
    hardware = choose_device(device)
    target, found, trials = load_agent(agent), {}, {}
    starts = _starts(target)
    if one_of(start, "start", ("all", *starts)) != "all":
        starts = {start: starts[start]}

    def match(policy: Policy, match_seed: int) -> MatchResult:
        counter = PolicyAgent(policy, name="counter-strategy")
        result = evaluate(counter, target, 2, games, config.rules[0], match_seed)
        return dataclasses.replace(result, opponent=label(agent))

    for place, each in enumerate(starts):
        with using_threads(threads):
            learner = _learner(target, config, starts[each], hardware)
            while learner.progress < 1:
                learner.iterate()
                progress(place + learner.progress, len(starts), f"start: {each}")
            found[each] = learner.policy()
            del learner
        if len(starts) > 1:
            trials[each] = match(found[each], key_from(seed, "choosing"))
    best = max(trials, key=lambda each: trials[each].win_rate, default=next(iter(starts)))
    return Counter(found[best], match(found[best], seed), best, trials)


def _starts(target: Agent) -> dict[str, Policy | None]:
    own = target.policy if isinstance(target, PolicyAgent) else None
    starts: dict[str, Policy | None] = {"scratch": None}
    if own is not None and own.encoding is COMPACT:
        starts["own"] = own
    if not own or own.tensors["policy.0.weight"] is not shipped_policy().tensors["policy.0.weight"]:
        starts["net"] = shipped_policy()
    return starts


def _learner(target: Agent, config: Config, start: Policy | None, device: torch.device) -> Learner:
    if start is None:
        network = Network(config.hidden, config.seed)
    else:
        network, config = Network.from_policy(start), dataclasses.replace(config, **_FINE_TUNING)
    return Learner(config, network, device, Ranks(), [target])
