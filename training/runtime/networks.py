"""The network that a run starts from."""

import dataclasses

import numpy as np

from ...agents import PolicyAgent, load_agent
from ...agents.adapters.custom import import_named
from ...agents.hosting.digests import digest
from ...env import get_encoding
from ...env.core.chance import key_from
from ...env.core.state import NARROW
from ...env.support.checks import shown
from ...env.support.files import naming
from ..config import Config
from ..ppo.network import ActorCritic, Network, critic_widths, load_arrays
from ..ppo.own_network import OwnNetwork
from .run_folder import RunFolder


def blank_network(config: Config) -> ActorCritic:
    seed, encoding = key_from(config.seed, "weights"), get_encoding(config.encoding)
    if config.network is None:
        return Network(config.hidden, seed, config.critic_in_use, encoding)
    build = import_named(config.network, "network")
    return OwnNetwork(build, config.network, encoding, seed, config.critic_in_use)


def first_network(config: Config) -> tuple[Config, ActorCritic, str | None]:
    """The config with any widths that `init` brought, the network, and a digest of `init`."""
    if config.init is None:
        return config, blank_network(config), None
    if config.network is not None:
        return _continued(config, RunFolder(config.init))
    start = load_agent(config.init)
    if not isinstance(start, PolicyAgent):
        raise ValueError(
            f"init must be net, a policy file or a run without --network, not {shown(config.init)}"
        )
    with naming(config.init):
        wide = get_encoding(config.encoding).layout.seats > NARROW
        policy = start.policy.widened() if wide else start.policy
        if policy.encoding.name != config.encoding:
            raise ValueError(f"it observes {policy.encoding.name}; give that as the encoding")
        critic = critic_widths(policy) or config.critic
        config = dataclasses.replace(config, hidden=policy.widths[:-1], critic=critic)
        seed = key_from(config.seed, "weights")
        network = Network.from_policy(policy, seed, config.critic_in_use)
        return config, network, _digest(policy.tensors)


def _continued(config: Config, start: RunFolder) -> tuple[Config, ActorCritic, str]:
    saved = start.load() if start.holds_run() and start.config().network else None
    if saved is None:
        raise ValueError(
            f"with your own network, init must be a run of it, not {shown(config.init)}"
        )
    config = dataclasses.replace(config, critic=start.config().critic)
    network = blank_network(config)
    kept = {
        k: v for k, v in network.stored().items() if k in saved.tensors or k.startswith("policy.")
    }
    with naming(start.checkpoint):
        load_arrays(kept, saved.tensors)
    return config, network, _digest({name: saved.tensors[name] for name in kept})


def _digest(weights: dict[str, np.ndarray]) -> str:
    parts = ((f"{k} {v.shape}", v.astype("<f4").tobytes()) for k, v in sorted(weights.items()))
    return digest(*(each for pair in parts for each in pair))
