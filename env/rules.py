"""The choices that a table can make about the rules."""

import dataclasses
import functools
import numbers
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from .core.cards import card_names, mask_of, members, parse_cards
from .core.state import MAX_LIVES, MAX_PLAYERS, SETUP, TURN_LIMIT
from .support.checks import (
    flag,
    items,
    known_keys,
    name_meant,
    one_of,
    shown,
    unversioned,
    whole_number,
)
from .support.files import PathLike, exists, naming, read_toml

FORMAT_VERSION = 1
TIED_KNOCKER = ("safe", "pays")


@dataclasses.dataclass(frozen=True)
class Rules:
    """House rules. `county` only changes how lives are shown: as coins, one fewer.

    `deck` lists the cards of a short pack, as `parse_cards` reads them; `None` is all 52.
    """

    lives: int = 4
    three_of_a_kind: float | None = None
    county: bool = True
    deck: str | None = None
    turn_limit: int = TURN_LIMIT
    failed_knock: int = 2
    """The lives that a knocker loses for being lowest alone: 2 or 1."""
    tied_knocker: str = "safe"
    """Whether a knocker who ties for lowest is "safe", or "pays" one life as the others do."""
    opening_knock: bool = True
    """If false, nobody may knock until everyone has had a turn in the hand."""

    def __post_init__(self) -> None:
        tied = name_meant(self.tied_knocker, TIED_KNOCKER) or self.tied_knocker
        vars(self).update(
            lives=whole_number(self.lives, "lives", 1, MAX_LIVES),
            county=flag(self.county, "county"),
            turn_limit=whole_number(self.turn_limit, "turn_limit", 1, TURN_LIMIT),
            failed_knock=whole_number(self.failed_knock, "failed_knock", 1, 2),
            tied_knocker=one_of(tied, "tied_knocker", TIED_KNOCKER),
            opening_knock=flag(self.opening_knock, "opening_knock"),
        )
        if self.deck is not None:
            object.__setattr__(self, "deck", _in_order(self.deck))
            self.check_table(2)
        worth = self.three_of_a_kind
        if worth is not None:
            if not isinstance(worth, numbers.Real) or worth not in (30, 30.5):
                raise ValueError(
                    f"three_of_a_kind must be 30 or 30.5, or be left out, not {shown(worth)}"
                )
            object.__setattr__(self, "three_of_a_kind", 30 if worth == 30 else 30.5)

    @staticmethod
    def preset(name: str) -> "Rules":
        return PRESETS[one_of(_preset_meant(name) or name, "the preset", PRESETS)]

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Rules":
        if not isinstance(values, Mapping):
            raise ValueError(f"rules must be keys and values, not {shown(values)}")
        known_keys(values, [field.name for field in dataclasses.fields(cls)])
        return cls(**values)

    def to_dict(self) -> dict[str, Any]:
        """The first three keys, and any other that is not at its default."""
        usual = [(field.name, field.default) for field in dataclasses.fields(self)[3:]]
        return dict(item for item in dataclasses.asdict(self).items() if item not in usual)

    @property
    def cards(self) -> tuple[int, ...]:
        """The pack, ascending."""
        return _cards(self.deck)

    @property
    def most_players(self) -> int:
        """Each needs three cards, and one more starts the pile."""
        return min((len(self.cards) - 1) // 3, MAX_PLAYERS)

    def check_table(self, players: int) -> None:
        if players > self.most_players:
            raise ValueError(
                f"a pack of {len(self.cards)} cards is too small for {players} players, "
                f"who need at least {3 * players + 1}"
            )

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
        others = {
            f", {len(self.cards)} cards": self.deck,
            f", turn limit {self.turn_limit}": self.turn_limit != TURN_LIMIT,
            ", failed knock 1": self.failed_knock == 1,
            ", tied knocker pays": self.tied_knocker == "pays",
            ", no opening knock": not self.opening_knock,
        }
        return f"house ({lives}{worth}{''.join(filter(others.get, others))})"


def _in_order(deck: Any) -> str | None:
    """One spelling for each pack, so that equal rules compare equal."""
    try:
        listed = [deck] if isinstance(deck, str) else items(deck, "it")
        cards = [
            c for each in listed for c in (parse_cards(each) if isinstance(each, str) else [each])
        ]
        pack = members(mask_of(cards))
    except ValueError as error:
        raise ValueError(f"deck: {error}") from None
    return None if len(pack) == 52 else card_names(pack, ascii=True)


@functools.cache
def _cards(deck: str | None) -> tuple[int, ...]:
    return tuple(range(52)) if deck is None else parse_cards(deck)


@functools.cache
def setup_of(rules: Rules) -> np.ndarray:
    """An array of one `Setup`, for compiled code. Never write to it."""
    game = mask_of(rules.cards), rules.turn_limit, rules.triple, rules.lives
    knocks = rules.failed_knock, rules.tied_knocker == "pays", rules.opening_knock
    return np.array([(*game, *knocks)], SETUP)


def _preset_meant(typed: object) -> str | None:
    """Also as people say it: "Three Lives", "3 lives" or "county rules"."""
    said = {name: name for name in PRESETS} | {"3 lives": "three-lives"}
    said |= {f"{words} rules": name for words, name in said.items()}
    return said.get(name_meant(typed, said) or "")


PRESETS = {
    "county": Rules(),
    "three-lives": Rules(lives=3, three_of_a_kind=30.5, county=False),
    "tiny": Rules(1, county=False, deck="KS QS 5S KH QH 5H KD QD", turn_limit=2),
    "small": Rules(1, county=False, deck="AS KS QS 5S KH QH 5H KD QD 5D", turn_limit=4),
}

RulesLike = Rules | PathLike | Mapping[str, Any]


def load_rules(rules: RulesLike) -> Rules:
    """A `Rules`, from itself, a preset's name, the path of a TOML file, or a dict of its keys."""
    if isinstance(rules, Rules):
        return rules
    if isinstance(rules, Mapping):
        return Rules.from_dict(rules)
    if isinstance(rules, str) and rules in PRESETS:
        return PRESETS[rules]
    if isinstance(rules, str) and (name := _preset_meant(rules)) and not os.path.isfile(rules):
        return PRESETS[name]
    if not isinstance(rules, str | os.PathLike) or not exists(rules):
        raise ValueError(
            f"unknown rules {shown(rules)}: choose {', '.join(PRESETS)} or the path of a rules file"
        )
    with naming(rules):
        return Rules.from_dict(unversioned(read_toml(rules), FORMAT_VERSION))
