"""Everything that a training run depends on, and its TOML form."""

import dataclasses
import json
import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..agents.policy import MAX_LAYERS, MAX_WIDTH
from ..env import PRESETS, Rules, load_rules
from ..env.support.checks import (
    flag,
    items,
    known_keys,
    one_of,
    real_number,
    shown,
    unversioned,
    whole_number,
)
from ..env.support.files import PathLike, naming, read_toml

FORMAT_VERSION = 1
DEFAULT_STEPS = 10_000_000
DEFAULT_CRITIC = (96, 64)
MAX_BATCH = 2**20
MAX_MINIBATCH = 2**16
MAX_PARAMETERS = 16_000_000
CHANGEABLE = ("steps", "minutes", "device", "precision", "threads", "temperature")
CHANGEABLE += ("save_critic", "save_seconds", "eval_every", "eval_games", "eval_against")
_WHOLE_RUN = (*CHANGEABLE, "seed", "init", "rules", "hidden", "critic", "referee", "precondition")
_WHOLE_RUN += ("finish", "finish_share")

Check = Callable[[Any, str], Any]


def _whole(low: int | None, high: int | None) -> Check:
    return lambda value, key: whole_number(value, key, low, high)


def _decisions(high: int | None) -> Check:
    def checked(value: Any, key: str) -> int:
        whole = isinstance(value, float) and value.is_integer()  # TOML reads 1e7 as a float.
        return whole_number(int(value) if whole else value, key, 1, high)

    return checked


def _real(low: float, high: float) -> Check:
    return lambda value, key: real_number(value, key, low, high)


def _optional(check: Check) -> Check:
    return lambda value, key: None if value is None else check(value, key)


def _list(check: Check, least: int = 1, most: int = 64) -> Check:
    def checked(value: Any, key: str) -> tuple[Any, ...]:
        alone = isinstance(value, str | int | Rules | Mapping | os.PathLike)
        several = [value] if alone else items(value, key)
        if not least <= len(several) <= most:
            raise ValueError(f"{key} must list {least} to {most} entries, not {len(several)}")
        return tuple(check(each, f"each of {key}") for each in several)

    return checked


def _text(value: Any, key: str) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"{key} must be text in quotes, not {shown(value)}")
    return os.fsdecode(value)


def _rules(value: Any, key: str) -> Rules:
    return Rules.from_dict(value) if isinstance(value, Mapping) else load_rules(value)


def _changes(value: Any, key: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise ValueError(f"{key} must be a table of settings, not {shown(value)}")
    checks = {field.name: field.metadata["check"] for field in dataclasses.fields(Config)}
    known_keys(value, checks)
    for name in value:
        if name in _WHOLE_RUN:
            raise ValueError(f"{key} cannot change {name}, which holds for the whole run")
    return {name: checks[name](each, f"{key}.{name}") for name, each in value.items()}


def _setting(default: Any, check: Check, meaning: str) -> Any:
    return dataclasses.field(default=default, metadata={"check": check, "meaning": meaning})


_COUNTY, _THREE_LIVES = PRESETS.values()
_MIXED_RULES = (*[_COUNTY] * 6, *[_THREE_LIVES] * 2, Rules(9), Rules(6, three_of_a_kind=30))


class Stage(NamedTuple):
    """The settings for the part of a run between two shares of its budget."""

    config: "Config"
    start: float
    end: float


@dataclasses.dataclass(frozen=True, kw_only=True)
class Config:
    """Training settings. In a list of rules, players or opponents, a repeat adds weight."""

    steps: int | None = _setting(
        None, _optional(_decisions(10**13)), "Decisions to learn from; 10,000,000 without `minutes`"
    )
    minutes: float | None = _setting(
        None, _optional(_real(0.001, 1e6)), "A time budget; with `steps`, whichever ends first"
    )
    seed: int = _setting(0, _whole(None, None), "Fixes the first weights and every deal")
    rules: Any = _setting(
        _MIXED_RULES, _list(_rules), "Presets, rules files or inline tables; each hand draws one"
    )
    players: Any = _setting(
        (2, 2, 2, 2, 2, 2, 3, 4), _list(_whole(2, 4)), "Table sizes; each hand draws one"
    )
    opponents: Any = _setting(
        ("self",), _list(_text), "`self`, `past`, levels or policies; they share the games evenly"
    )
    init: str | None = _setting(None, _optional(_text), "A policy or a run to start from")
    device: str = _setting("cpu", _text, "`cpu`, `cuda`, `cuda:N`, `mps`, or `auto` for the best")
    precision: str = _setting(
        "auto",
        lambda value, key: one_of(value, key, ("auto", "float32", "bfloat16")),
        "`float32`, `bfloat16`, or `auto` for bfloat16 where the hardware has it",
    )
    threads: int = _setting(1, _whole(1, 256), "Threads in each process, for the games and torch")
    hidden: Any = _setting(
        (256, 256, 128),
        _list(_whole(1, MAX_WIDTH), most=MAX_LAYERS - 1),
        "Layer widths; `init` brings its own",
    )
    critic: Any = _setting(
        DEFAULT_CRITIC,
        _list(_whole(1, 1024), most=4),
        "The referee's layer widths; `init` brings its own, if it has them",
    )
    num_games: int = _setting(512, _whole(1, 2**15), "Games played at once, in each process")
    rollout_steps: int = _setting(128, _whole(16, 4096), "Decisions in each game between updates")
    epochs: int = _setting(1, _whole(1, 64), "Passes over each rollout")
    minibatches: int = _setting(32, _whole(1, 1024), "Optimiser steps in each pass")
    update_share: float = _setting(
        0.25, _real(0.01, 1), "The share of decisions, mostly surprising ones, that a pass uses"
    )
    precondition: bool = _setting(True, flag, "Optimise with SOAP; false is plain Adam")
    refresh_every: int = _setting(
        20, _whole(1, None), "Optimiser steps between turns of SOAP's bases, which use the CPU"
    )
    learning_rate: float = _setting(1.5e-3, _real(0, 1), "At the start; it falls linearly to 0")
    entropy: float = _setting(0.1, _real(0, 10), "The entropy bonus at the start")
    final_entropy: float = _setting(0.012, _real(0, 10), "The entropy bonus at the end")
    barrier: float = _setting(0.004, _real(0, 10), "A penalty on any legal move's chance nearing 0")
    clip: float = _setting(0.2, _real(0.001, 10), "PPO's clipping range")
    gae_lambda: float = _setting(0.5, _real(0, 1), "GAE's λ, along each seat's own decisions")
    value_weight: float = _setting(2.0, _real(0, 100), "The value loss's weight")
    hands_weight: float = _setting(0.5, _real(0, 100), "The weight of guessing the other hands")
    referee: bool = _setting(
        True, flag, "Judge moves knowing the hidden cards, less the luck of draws and moves"
    )
    even_stakes: bool = _setting(True, flag, "Scale rewards so that every hand matters equally")
    max_grad_norm: float = _setting(0.5, _real(1e-6, 1e6), "Gradients are clipped to this norm")
    temperature: float = _setting(
        0.0, _real(0, 100), "How the saved policy plays: 0 takes the likeliest move, 1 samples"
    )
    save_critic: bool = _setting(True, flag, "Keep the critic in the policy file too, for `init`")
    snapshot_every: int = _setting(
        1_000_000, _decisions(None), "Decisions between the snapshots that `past` plays"
    )
    snapshots: int = _setting(4, _whole(1, 16), "How many of the latest snapshots `past` keeps")
    snapshot_noise: float = _setting(
        0.0, _real(0, 10), "Noise on the weights that `past` plays, as a share of their spread"
    )
    finish: Any = _setting(
        None, _optional(_changes), "A table of the settings that change for the end of the run"
    )
    finish_share: float = _setting(0.1, _real(0.001, 0.999), "The share of the budget for `finish`")
    eval_every: int = _setting(2_500_000, _decisions(None), "Decisions between logged win rates")
    eval_games: int = _setting(400, _whole(0, 10**6), "Games against each opponent; 0 for none")
    eval_against: Any = _setting(
        ("easy", "medium", "hard", "expert"), _list(_text, least=0), "Those opponents"
    )
    save_seconds: float = _setting(10.0, _real(0, 86_400), "Seconds between saves")

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = field.metadata["check"](getattr(self, field.name), field.name)
            object.__setattr__(self, field.name, value)
        if self.steps is None and self.minutes is None:
            object.__setattr__(self, "steps", DEFAULT_STEPS)
        batch = self.num_games * self.rollout_steps
        whole_number(batch, "num_games × rollout_steps", self.minibatches, MAX_BATCH)
        whole_number(batch // self.minibatches, "the size of a minibatch", 1, MAX_MINIBATCH)
        whole_number(len(self.opponents), "the number of opponents", 1, self.num_games)
        weights = sum(a * b for a, b in zip(self.hidden, self.hidden[1:], strict=False))
        whole_number(weights, "the number of weights between hidden layers", 0, MAX_PARAMETERS)
        self.stages()  # The finish's settings must fit together too.

    def stages(self) -> list[Stage]:
        if self.finish is None:
            return [Stage(self, 0, 1)]
        last, turn = dataclasses.replace(self, finish=None, **self.finish), 1 - self.finish_share
        return [Stage(self, 0, turn), Stage(last, turn, 1)]

    @property
    def critic_in_use(self) -> tuple[int, ...]:
        return self.critic if self.referee else ()

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Config":
        settings = unversioned(values, FORMAT_VERSION)
        known_keys(settings, [field.name for field in dataclasses.fields(cls)])
        return cls(**settings)

    @classmethod
    def load(cls, path: PathLike) -> "Config":
        with naming(path):
            return cls.from_dict(read_toml(path))

    def resumed_as(self, wanted: "Config") -> "Config":
        """`wanted`, if it changes nothing that the run so far depends on."""
        if self.init is not None:
            wanted = dataclasses.replace(wanted, hidden=self.hidden, critic=self.critic)
        for key, value in vars(self).items():
            if key not in CHANGEABLE and getattr(wanted, key) != value:
                raise ValueError(
                    f"a resumed run cannot change {key}, only {', '.join(CHANGEABLE)}; "
                    "to go on with other settings, start a new run with --init"
                )
        return wanted

    def to_dict(self) -> dict[str, Any]:
        """Plain values, without the ones that are unset."""
        values = {key: value for key, value in vars(self).items() if value is not None}
        values["rules"] = [
            str(rules)
            if rules in PRESETS.values()
            else {key: value for key, value in rules.to_dict().items() if value is not None}
            for rules in self.rules
        ]
        return {"version": FORMAT_VERSION, **values}

    def to_toml(self) -> str:
        return "".join(f"{key} = {toml_value(value)}\n" for key, value in self.to_dict().items())


def toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml_value(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
