"""Training a counter-strategy against a frozen agent."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

from ..agents import Agent, Policy, PolicyAgent, load_agent
from ..agents.loading import AgentLike
from ..agents.policy import shipped_policy
from ..env import load_rules
from ..env.chance import key_from
from ..env.checks import one_of, whole_number
from ..env.rules import RulesLike
from ..evaluation import MatchResult, evaluate
from ..evaluation.matches import MAX_MATCH_GAMES, label
from .config import Config
from .learner import Learner
from .network import ENCODING, Network
from .process import using_threads
from .ranks import Ranks, choose_device

STARTS = ("trained", "scratch")
# A strong start needs small steps, or the noise of learning undoes more than it gains.
_FINE_TUNING = {"learning_rate": 5e-4, "entropy": 0.01, "num_games": 1024}


class Exploit(NamedTuple):
    result: MatchResult
    """The better counter-strategy, on games that played no part in training or choosing it."""
    policy: Policy
    start: str
    trials: dict[str, MatchResult]
    """By start, the matches that chose it; empty if only one was tried."""


def exploit(
    agent: AgentLike,
    steps: int,
    games: int,
    rules: RulesLike,
    seed: int,
    start: str,
    progress: Callable[[float, float, str], None] | None,
) -> Exploit:
    starts = STARTS if one_of(start, "start", ("both", *STARTS)) == "both" else (start,)
    games = whole_number(games, "games", 1, MAX_MATCH_GAMES)
    config = Config(steps=steps, seed=key_from(seed, "exploit"), rules=load_rules(rules), players=2)
    target, found, trials = load_agent(agent), {}, {}
    report = progress or (lambda done, total, note: None)

    def match(policy: Policy, match_seed: int) -> MatchResult:
        counter = PolicyAgent(policy, name="counter-strategy")
        result = evaluate(counter, target, 2, games, config.rules[0], match_seed)
        return dataclasses.replace(result, opponent=label(agent))

    for place, each in enumerate(starts):
        with using_threads(1):
            learner = _learner(target, config, each)
            while learner.progress < 1:
                learner.iterate()
                report(place + learner.progress, len(starts), f"start: {each}")
        found[each] = learner.policy()
        if len(starts) > 1:
            trials[each] = match(found[each], key_from(seed, "choosing"))
    best = max(trials, key=lambda each: trials[each].win_rate, default=starts[0])
    return Exploit(match(found[best], seed), found[best], best, trials)


def _learner(target: Agent, config: Config, start: str) -> Learner:
    if start == "scratch":
        network = Network(config.hidden, config.seed)
    else:
        own = isinstance(target, PolicyAgent) and target.policy.encoding is ENCODING
        network = Network.from_policy(target.policy if own else shipped_policy())  # pyright: ignore[reportAttributeAccessIssue]
        config = dataclasses.replace(config, **_FINE_TUNING)
    return Learner(config, network, choose_device("cpu"), Ranks(), [target])
