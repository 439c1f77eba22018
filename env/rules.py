"""The choices that a table can make about the rules."""

import dataclasses
import numbers
import os
from collections.abc import Mapping
from typing import Any

from .core.state import MAX_LIVES
from .support.checks import flag, known_keys, one_of, shown, unversioned, whole_number
from .support.files import PathLike, naming, read_toml

FORMAT_VERSION = 1


@dataclasses.dataclass(frozen=True)
class Rules:
    """House rules. `county` only changes how lives are shown: as coins, one fewer."""

    lives: int = 4
    three_of_a_kind: float | None = None
    county: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "lives", whole_number(self.lives, "lives", 1, MAX_LIVES))
        object.__setattr__(self, "county", flag(self.county, "county"))
        worth = self.three_of_a_kind
        if worth is not None:
            if not isinstance(worth, numbers.Real) or worth not in (30, 30.5):
                raise ValueError(
                    f"three_of_a_kind must be 30 or 30.5, or be left out, not {shown(worth)}"
                )
            object.__setattr__(self, "three_of_a_kind", 30 if worth == 30 else 30.5)

    @staticmethod
    def preset(name: str) -> "Rules":
        return PRESETS[one_of(name, "the preset", PRESETS)]

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Rules":
        if not isinstance(values, Mapping):
            raise ValueError(f"rules must be keys and values, not {shown(values)}")
        known_keys(values, [field.name for field in dataclasses.fields(cls)])
        return cls(**values)

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    @property
    def triple(self) -> int:
        """Three of a kind in the engine's half points; 0 if it is nothing special."""
        return int(2 * (self.three_of_a_kind or 0))

    def __str__(self) -> str:
        for name, preset in PRESETS.items():
            if preset == self:
                return name
        lives = "1 life" if self.lives == 1 else f"{self.lives} lives"
        worth = f", three of a kind {self.three_of_a_kind}" if self.three_of_a_kind else ""
        return f"house ({lives}{worth})"


PRESETS = {"county": Rules(), "three-lives": Rules(lives=3, three_of_a_kind=30.5, county=False)}

RulesLike = Rules | PathLike


def load_rules(rules: RulesLike) -> Rules:
    """A `Rules`, from itself, a preset's name or the path of a TOML file."""
    if isinstance(rules, Rules):
        return rules
    if isinstance(rules, str) and rules in PRESETS:
        return PRESETS[rules]
    if not isinstance(rules, str | os.PathLike) or not os.path.exists(rules):
        raise ValueError(
            f"unknown rules {shown(rules)}: choose {', '.join(PRESETS)} or the path of a rules file"
        )
    with naming(rules):
        return Rules.from_dict(unversioned(read_toml(rules), FORMAT_VERSION))
