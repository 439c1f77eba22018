"""The help that `?` opens."""

from ..env import Rules
from ..env.render import knocking
from .wording import rules_text

KEYS = (
    "D draws from the stock, or shows the hands when the stock is empty.",
    "P takes the pile card. K knocks. 1 to 4 throw a card, counted from the left.",
    "H gives a hint. Q quits; the game is saved after every move.",
)


Point = str | tuple[str, str]
"""A sentence, or a row of a table."""

# In words, since the help must open while the engine is still being compiled.
WORKED_SCORES = (
    ("A♠ K♠ Q♠", "31, the best hand: 11 + 10 + 10"),
    ("A♥ K♥ 9♣", "21 in hearts; the club adds nothing"),
    ("10♥ 7♥ 2♥", "19, with all three in one suit"),
    ("A♣ 5♥ 4♥", "11, since the ace alone beats 5 + 4"),
    ("8♠ 6♥ 3♦", "8, the highest card of three suits"),
)
TIPS = (
    "Collect one suit, and hold on to aces.",
    "Knock sooner than feels safe: with about 21 in your first two turns, and 22 in the next two. "
    "Against several players, a little less will do at first. Waiting for 27 or 28 loses games.",
    "If just two cards make your 20 or 21, play on: there is room for a third.",
    "With 30 early in a hand, wait. You may make 31, or catch a rival in a failed knock.",
    "Do not play safer when you are nearly out. On your last life, knock sooner still.",
    "Whoever takes a heart is collecting hearts. Do not throw the next player a 7 or higher of "
    "their suit; a low card does no harm.",
    "On a last turn, a pile card that lifts you off the bottom beats a gamble on the stock.",
)


def help_sections(rules: Rules, more_keys: tuple[str, ...] = ()) -> dict[str, tuple[Point, ...]]:
    overlooked = f"Overlooking three of a kind, which scores {rules.three_of_a_kind} here."
    sevens = f"{rules.three_of_a_kind}, for three of a kind"
    usual = (rules.failed_knock, rules.tied_knocker) == (Rules.failed_knock, Rules.tied_knocker)
    caution = "These tips were measured under other rules of knocking, so they are a rough guide."
    return {
        "Rules": (
            "Your three cards score their best total in one suit. An ace is 11, and a king, queen "
            "or jack is 10.",
            "On your turn, draw from the stock or take the pile card, then throw one. Or knock: "
            "the others get one last turn, and the hands are compared. 31 is shown at once.",
            *[knocking.when_allowed(rules)] * rules.opening_knock,  # Else the next point says when.
            f"{rules_text(rules)} The last player in wins.",
        ),
        "Scores": (
            *WORKED_SCORES,
            ("7♠ 7♥ 7♦", sevens if rules.three_of_a_kind else "7, since the suits differ"),
        ),
        "Who pays": (
            ("Someone makes 31", "everyone else pays one, a knocker too"),
            ("Lowest, and did not knock", "pays one, as does anyone tied for lowest"),
            ("Lowest alone, and knocked", knocking.failure(rules)),
            ("Tied for lowest with the knocker", f"pays one, and {knocking.tie(rules)}"),
        ),
        "Keys": KEYS + more_keys,
        "Tips": TIPS if usual and rules.opening_knock else (caution, *TIPS),
        "Common mistakes": (
            "Adding up cards of different suits.",
            *[f"Forgetting that {knocking.failure(rules)}."] * (rules.failed_knock > 1),
            "Trying to throw back the card that you have just taken.",
            *([overlooked] if rules.three_of_a_kind else []),
        ),
    }
