"""The help that `?` opens."""

from ...env import Rules
from .wording import rules_text

KEYS = (
    "D draws from the stock, or shows the hands when the stock is empty.",
    "P takes the pile card. K knocks. 1 to 4 throw a card, counted from the left.",
    "H gives a hint. Q quits; the game is saved after every move.",
)


def help_sections(rules: Rules, more_keys: tuple[str, ...] = ()) -> dict[str, tuple[str, ...]]:
    last_chance = "On your last coin" if rules.county else "With two lives left"
    overlooked = f"Overlooking three of a kind, which scores {rules.three_of_a_kind} here."
    return {
        "Rules": (
            "Your three cards score their best total in one suit. An ace is 11, and a king, queen "
            "or jack is 10.",
            "On your turn, draw from the stock or take the pile card, then throw one. Or knock: "
            "the others get one last turn, and the hands are compared.",
            "The lowest hand pays one. A knocker who is lowest alone pays two, but wins a tie.",
            "31 is shown at once, and everyone else pays one.",
            f"{rules_text(rules)} The last player in wins.",
        ),
        "Keys": KEYS + more_keys,
        "Tips": (
            "Collect one suit, and hold on to aces.",
            "In the first round or two, 20 or 21 can be enough to knock. Later, 27 or 28 is "
            "comfortable, though never certain.",
            "Whoever takes a heart is collecting hearts. Do not throw them another.",
            "On a last turn, a pile card that lifts you off the bottom beats a gamble on the "
            "stock.",
            f"{last_chance}, a failed knock puts you straight out.",
        ),
        "Common mistakes": (
            "Adding up cards of different suits.",
            "Forgetting that a failed knock costs two.",
            "Trying to throw back the card that you have just taken.",
            *([overlooked] if rules.three_of_a_kind else []),
        ),
    }
