"""The rules of knocking in words, for the help, the prompts, the showdown and the coach."""

from ..core.cards import KNOCK, TAKE
from ..game import View
from ..rules import Rules

NOT_YET = "nobody may knock until everyone has had a turn in the hand"
NOT_YET_LABEL = "after a round"
"""For a knock button that cannot be pressed yet."""


def failure(rules: Rules) -> str:
    return f"a failed knock costs {'two' if rules.failed_knock == 2 else 'only one'}"


def tie(rules: Rules) -> str:
    return "a knocker wins a tie" if rules.tied_knocker == "safe" else "a knocker who ties pays too"


def when_allowed(rules: Rules) -> str:
    opening = (
        "on any turn, even the first" if rules.opening_knock else "once everyone has had a turn"
    )
    return f"You may knock {opening}, unless somebody has already knocked in this hand."


def who_loses(rules: Rules) -> str:
    """The whole comparison, for a reader who has nothing else to go by."""
    safe = rules.tied_knocker == "safe"
    tied = "except that a knocker in the tie loses nothing" if safe else "even a knocker in the tie"
    return (
        "The player with the lowest score loses one life. If several tie for lowest, each of them "
        f"loses one, {tied}. A knocker who is lowest alone loses "
        f"{'two lives' if rules.failed_knock == 2 else 'only one life'}."
    )


def too_early(view: View) -> bool:
    """Whether only the rule against an opening knock keeps this seat from knocking now."""
    return view.knocker is None and TAKE in view.legal_actions and KNOCK not in view.legal_actions


def sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."
