"""Everything that a training run depends on, and its TOML form."""

import dataclasses
import tomllib
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, NamedTuple

import tomli_w
from msgspec import Meta

from ..agents.adapters.custom import IMPORTABLE
from ..agents.loading import DESCRIPTIONS, is_code
from ..agents.policy import MAX_LAYERS, MAX_WIDTH
from ..env import PRESETS, Rules, get_encoding, load_rules
from ..env.core.state import MAX_PLAYERS
from ..env.support.checks import known_keys, name_meant, shown, unversioned, whole_number
from ..env.support.files import PathLike, exists, naming, read_toml
from .schema import checked, plain, setting, settings, several

FORMAT_VERSION = 1
DEFAULT_STEPS = 10_000_000
DEFAULT_CRITIC = (96, 64)
MAX_BATCH = 2**20
MAX_MINIBATCH = 2**16
MAX_PARAMETERS = 16_000_000
CHANGEABLE = ("steps", "minutes", "device", "precision", "threads", "temperature", "keep_every")
CHANGEABLE += ("save_critic", "save_seconds", "eval_every", "eval_games", "eval_against")
_WHOLE_RUN = (*CHANGEABLE, "seed", "init", "rules", "hidden", "critic", "referee", "precondition")
_WHOLE_RUN += ("network", "encoding", "loss", "loss_options", "finish", "finish_share")
_MAY_NAME_CODE = ("network", "loss", "init", "opponents", "eval_against")

Decisions = Annotated[int, Meta(ge=1)]
Fraction = Annotated[float, Meta(ge=0, le=1)]
Bonus = Annotated[float, Meta(ge=0, le=10)]
Weight = Annotated[float, Meta(ge=0, le=100)]
Width = Annotated[int, Meta(ge=1, le=MAX_WIDTH)]
Size = Annotated[int, Meta(ge=1, le=1024)]
_SOME = Meta(min_length=1, max_length=64)


def _whole(value: float | None) -> Any:
    """TOML reads 1e7 as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _rules(value: object) -> tuple[Rules, ...]:
    return tuple(map(load_rules, several(value)))


def _lower(name: object) -> Any:
    return name.lower() if isinstance(name, str) else name


def _opponents(value: object) -> tuple[Any, ...]:
    """As in `load_agent`, a file that exists comes before a name in another letter case."""
    meant = ((each, name_meant(each, ("self", "past", *DESCRIPTIONS))) for each in several(value))
    return tuple(name if name and not exists(typed) else typed for typed, name in meant)


def _options(value: Any) -> dict[str, Any] | None:
    """As they come back from the run's `config.toml`, so that a resumed loss gets the same."""
    if value is None:
        return None
    try:
        return tomllib.loads(tomli_w.dumps({k: plain(v) for k, v in value.items()})) or None
    except (AttributeError, TypeError):
        raise ValueError(
            f"loss_options must be a table of plain values, not {shown(value)}"
        ) from None


def _finish(value: Mapping[str, Any] | None) -> dict[str, Any] | None:
    if value is None:
        return None
    if not isinstance(value, Mapping):
        raise ValueError(f"finish must be a table of settings, not {shown(value)}")
    fields = {field.name: field for field in dataclasses.fields(Config)}
    known_keys(value, fields)
    if fixed := [name for name in value if name in _WHOLE_RUN]:
        raise ValueError(f"finish cannot change {fixed[0]}, which holds for the whole run")
    return {name: checked(fields[name], each, f"finish.{name}") for name, each in value.items()}


_COUNTY, _THREE_LIVES = PRESETS["county"], PRESETS["three-lives"]
_MIXED_RULES = (*[_COUNTY] * 6, *[_THREE_LIVES] * 2, Rules(9), Rules(6, three_of_a_kind=30))


class Stage(NamedTuple):
    """The settings for the part of a run between two shares of its budget."""

    config: "Config"
    start: float
    end: float


@settings
class Config:
    """Training settings. In a list of rules, players or opponents, a repeat adds weight."""

    steps: Annotated[int, Meta(ge=1, le=10**13)] | None = setting(
        "Decisions to learn from; 10,000,000 without `minutes`", default=None, converter=_whole
    )
    minutes: Annotated[float, Meta(ge=0.001, le=1e6)] | None = setting(
        "A time budget; with `steps`, whichever ends first", default=None
    )
    seed: int = setting("Fixes the first weights and every deal", default=0)
    rules: Annotated[tuple[Rules, ...], _SOME] = setting(
        "Presets, rules files or inline tables; each hand draws one",
        default=_MIXED_RULES,
        converter=_rules,
    )
    players: Annotated[tuple[Annotated[int, Meta(ge=2, le=MAX_PLAYERS)], ...], _SOME] = setting(
        "Table sizes; each hand draws one", default=(2, 2, 2, 2, 2, 2, 3, 4), converter=several
    )
    opponents: Annotated[tuple[str, ...], _SOME] = setting(
        "`self`, `past`, levels or policies; they share the games evenly",
        default=("self",),
        converter=_opponents,
    )
    init: str | None = setting("A policy or a run to start from", default=None)
    device: str = setting(
        "`cpu`, `cuda`, `cuda:N`, `mps`, or `auto` for the best", default="cpu", converter=_lower
    )
    precision: Literal["auto", "float32", "bfloat16"] = setting(
        "`float32`, `bfloat16`, or `auto` for bfloat16 where the hardware has it",
        default="auto",
        converter=_lower,
    )
    threads: Annotated[int, Meta(ge=1, le=256)] | None = setting(
        "Threads in each process; if unset, one for torch and up to two for the games", default=None
    )
    hidden: Annotated[tuple[Width, ...], Meta(min_length=1, max_length=MAX_LAYERS - 1)] = setting(
        "Layer widths; `init` brings its own", default=(256, 256, 128), converter=several
    )
    critic: Annotated[tuple[Size, ...], Meta(min_length=1, max_length=4)] = setting(
        "The privileged critic's layer widths; `init` may bring its own",
        default=DEFAULT_CRITIC,
        converter=several,
    )
    num_games: Annotated[int, Meta(ge=1, le=2**15)] = setting(
        "Games played at once, in each process", default=512
    )
    rollout_steps: Annotated[int, Meta(ge=16, le=4096)] = setting(
        "Decisions in each game between updates", default=128
    )
    epochs: Annotated[int, Meta(ge=1, le=64)] = setting("Passes over each rollout", default=1)
    minibatches: Size = setting("Optimiser steps in each pass", default=16)
    update_share: Annotated[float, Meta(ge=0.01, le=1)] = setting(
        "The share of decisions that a pass samples, by the size of their gradient", default=0.25
    )
    precondition: bool = setting("Optimise with SOAP; false is plain Adam", default=True)
    refresh_every: Annotated[int, Meta(ge=1)] = setting(
        "Optimiser steps between turns of SOAP's bases, which use the CPU", default=20
    )
    learning_rate: Fraction = setting("At the start; it falls linearly to 0", default=2e-3)
    entropy: Bonus = setting("The entropy bonus at the start", default=0.1)
    final_entropy: Bonus = setting("The entropy bonus at the end", default=0.012)
    barrier: Bonus = setting("A penalty on any legal move's chance nearing 0", default=0.004)
    clip: Annotated[float, Meta(ge=0.001, le=10)] = setting("PPO's clipping range", default=0.2)
    gae_lambda: Fraction = setting("GAE's λ, along each seat's own decisions", default=0.5)
    value_weight: Weight = setting("The value loss's weight", default=2.0)
    hands_weight: Weight = setting("The weight of guessing the other hands", default=0.5)
    referee: bool = setting("Use the privileged critic and its control variates", default=True)
    even_stakes: bool = setting("Scale rewards so that every hand matters equally", default=True)
    max_grad_norm: Annotated[float, Meta(ge=1e-6, le=1e6)] = setting(
        "Gradients are clipped to this norm", default=0.5
    )
    temperature: Weight = setting(
        "How the saved policy plays: 0 takes the likeliest move, 1 samples", default=0.0
    )
    save_critic: bool = setting("Keep the critic in the policy file too, for `init`", default=True)
    snapshot_every: Decisions = setting(
        "Decisions between the snapshots that `past` plays", default=1_000_000, converter=_whole
    )
    snapshots: Annotated[int, Meta(ge=1, le=16)] = setting(
        "How many of the latest snapshots `past` keeps", default=4
    )
    snapshot_noise: Bonus = setting(
        "Noise on the weights that `past` plays, as a share of their spread", default=0.0
    )
    finish: dict[str, Any] | None = setting(
        "A table of the settings that change for the end of the run",
        default=None,
        converter=_finish,
    )
    finish_share: Annotated[float, Meta(ge=0.001, le=0.999)] = setting(
        "The share of the budget for `finish`", default=0.1
    )
    eval_every: Decisions = setting(
        "Decisions between logged win rates", default=2_500_000, converter=_whole
    )
    eval_games: Annotated[int, Meta(ge=0, le=10**6)] = setting(
        "Games against each opponent; 0 for none", default=400
    )
    eval_against: Annotated[tuple[str, ...], Meta(min_length=0, max_length=64)] = setting(
        "Those opponents", default=("easy", "medium", "hard", "expert"), converter=several
    )
    save_seconds: Annotated[float, Meta(ge=0, le=86_400)] = setting(
        "Seconds between saves", default=10.0
    )
    keep_every: Decisions | None = setting(
        "Decisions between the agents that are saved in `kept/`", default=None, converter=_whole
    )
    network: str | None = setting("Your own `torch.nn.Module`, as `module:Class`", default=None)
    loss: str | None = setting("Your own loss, as `module:name`", default=None)
    loss_options: dict[str, Any] | None = setting(
        "A table of its keyword arguments", default=None, converter=_options
    )
    encoding: str = setting(
        "What the network observes: `compact`, `cards`, `history`, or a wide form",
        default="compact",
        converter=_lower,
    )
    episode: Literal["hand", "game"] | None = setting(
        "`hand` or `game`; if unset, whole games whenever a seat can remember",
        default=None,
        converter=_lower,
    )

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(
                self, field.name, checked(field, getattr(self, field.name), field.name)
            )
        if self.steps is None and self.minutes is None:
            object.__setattr__(self, "steps", DEFAULT_STEPS)
        most = max(*self.players, *(self.finish or {}).get("players", self.players))
        object.__setattr__(self, "encoding", get_encoding(self.encoding, most).name)
        if self.network is not None and not IMPORTABLE.fullmatch(self.network):
            raise ValueError(f"network must be module:Class, not {shown(self.network)}")
        if self.loss is not None and not IMPORTABLE.fullmatch(self.loss):
            raise ValueError(f"loss must be module:name, not {shown(self.loss)}")
        for rules in self.rules:
            rules.check_table(min(self.players))
        batch = self.num_games * self.rollout_steps
        whole_number(batch, "num_games × rollout_steps", self.minibatches, MAX_BATCH)
        whole_number(batch // self.minibatches, "the size of a minibatch", 1, MAX_MINIBATCH)
        whole_number(len(self.opponents), "the number of opponents", 1, self.num_games)
        weights = sum(a * b for a, b in zip(self.hidden, self.hidden[1:], strict=False))
        whole_number(weights, "the number of weights between hidden layers", 0, MAX_PARAMETERS)
        self.stages()  # The finish's settings must fit together too.

    def share_spent(self, steps: int, seconds: float) -> float:
        """Of the budget, after so many decisions and seconds of training."""
        by_time = seconds / (60 * self.minutes) if self.minutes else 0
        return min(max(steps / self.steps if self.steps else 0, by_time), 1)

    def stages(self) -> list[Stage]:
        if self.finish is None:
            return [Stage(self, 0, 1)]
        last, turn = dataclasses.replace(self, finish=None, **self.finish), 1 - self.finish_share
        return [Stage(self, 0, turn), Stage(last, turn, 1)]

    @property
    def tables(self) -> list[tuple[int, Rules]]:
        """Each size of table with each of the rules whose pack is large enough for it."""
        return [(n, rules) for n in self.players for rules in self.rules if n <= rules.most_players]

    @property
    def critic_in_use(self) -> tuple[int, ...]:
        return self.critic if self.referee else ()

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Config":
        given = unversioned(values, FORMAT_VERSION)
        known_keys(given, [field.name for field in dataclasses.fields(cls)])
        return cls(**given)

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
        return tomli_w.dumps(self.to_dict())

    def named_code(self) -> dict[str, str]:
        """By setting, as in `finish.opponents`: a name in it that runs a user's Python."""
        values = {key: getattr(self, key) for key in _MAY_NAME_CODE}
        values["finish.opponents"] = (self.finish or {}).get("opponents")
        return {
            key: name
            for key, value in values.items()
            for name in several(value or ())
            if key in ("network", "loss") or is_code(name)
        }

    def refuse_code(self, typed: Collection[str] = ()) -> None:
        """For settings from a file, which may name code only where the user `typed` it again."""
        for key, name in self.named_code().items():
            if key not in typed and key.partition(".")[0] not in typed:
                again = f" or --{key} {name}" if key in ("network", "loss") else ""
                raise ValueError(
                    f"the setting {key} names the code {shown(name)}, and a file never runs code "
                    f"unasked. If you trust it, add --trust-code{again}; in Python, pass a Config"
                )
