"""The words that frame an answer, as parts of regular expressions."""

import re

ANSWER = "move|action|answer|decision|choice|play"
STRESS = "my|our|the|final|chosen|selected|best|safest|optimal|recommended|correct|revised|actual"
LABEL = rf"(?:(?:{STRESS})[ _-]?){{0,3}}(?:{ANSWER})"
"""Such as "Move" or "my final answer"."""

CONCLUDING = (
    "so|thus|therefore|hence|finally|overall|conclusion|in conclusion|in short|but"
    "|ok|okay|sure|alright|yes|well|here is|here's|I think|assistant|for now|this turn"
)
RETRACTING = (
    "(?:no )?wait(?! for| until)|no[,.!]|oops|scratch that|ignore that|on second thoughts?"
    "|let me (?:reconsider|rethink)|I(?:'ve| have)? changed? my mind"
    "|that(?:'s| is| was| would be) (?:wrong|a mistake|too|(?:a )?bad|not (?:right|legal|good))"
)
"""These withdraw an answer, whatever follows them."""
CORRECTING = (
    f"{RETRACTING}|actually|hmm+|sorry|correct(?:ion|ed)|instead|on reflection|make that|final(?=:)"
)
HEDGING = (
    r"\w+n't|not|never|or|if|unless|when|could|would|might|may|maybe|must|suppose|consider\w*"
    r"|example|e\.g|such as|format|form|says?|said|asks?|option|possible|candidate|alternat\w+"
    "|other|another|previous|last|their|his|her|your|opponent|rival|player"
    "|next|later|future|then|after|afterwards|once|until|eventually"
    "|bad|wrong|worst|illegal|legal|rejected|avoid|likely|expected|backup|fallback"
)
"""A sentence with one of these only talks about a move."""


def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)
