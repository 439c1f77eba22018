"""An entry that cannot be imported, because its helper was never handed in."""

from strategy import act

agent = act
