"""The words that frame an answer, as parts of regular expressions."""

import re

ANSWER = "move|action|answer|decision|choice|play"
STRESS = "my|our|the|final|chosen|selected|best|optimal|recommended|corrected|revised|actual"
LABEL = rf"(?:(?:{STRESS})[ _-]?){{0,3}}(?:{ANSWER})"
"""Such as "Move" or "my final answer"."""

CONCLUDING = (
    "so|thus|therefore|hence|finally|overall|conclusion|in conclusion|in short|but"
    "|ok|okay|sure|alright|yes|well|here is|here's|assistant|for now|this turn"
)
CORRECTING = "actually|wait|no(?=[,.!]| wait)|hmm+|oops|sorry|correction|instead|on reflection"
RETRACTING = (
    "wait|no[,.!]|oops|scratch that|ignore that|on second thoughts?|let me (?:reconsider|rethink)"
    "|that(?:'s| is| was| would be) (?:wrong|a mistake|too|bad|not (?:right|legal|good))"
)
HEDGING = (
    r"\w+n't|not|never|or|if|unless|when|could|would|might|may|maybe|must|suppose|consider\w*"
    r"|example|e\.g|such as|format|form|says?|said|asks?|option|possible|candidate|alternat\w+"
    "|other|another|previous|last|next|later|future|their|his|her|your|opponent|rival|player"
    "|bad|wrong|worst|illegal|legal|rejected|avoid|likely|expected|backup|fallback"
)
"""A sentence with one of these only talks about a move."""


def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)
