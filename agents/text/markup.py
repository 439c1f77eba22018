"""From a reply as it was written to plain lines, without its thinking and its markup.

Every pattern is bounded or possessive, so the time is linear in the reply's length.
"""

import functools
import json
import re
import unicodedata
from typing import Any

pattern = functools.partial(re.compile, flags=re.IGNORECASE)

_STRESS = "my|our|the|final|chosen|selected|best|recommended|revised|corrected"
LABEL = rf"(?:(?:{_STRESS})[ _]?){{0,3}}(?:move|action|answer|decision|choice)"

_THOUGHT = "think|thought|reason|analysis|scratchpad|reflection"
_MARKER = pattern(
    rf"[<\[◁][|/\w:▁]{{0,20}}({_THOUGHT})[|\w]{{0,12}}(?: [^<>\n]{{0,200}}(?=>))?[>\]▷]"
    # A server may drop a channel's brackets, and leave only "analysis" and "assistantfinal".
    r"|(?-i:(?:<\|channel\|?>|assistant ?)(?:analysis|commentary|thought|final(?!ly))"
    r"|<channel\|>|\A\s*+(?:analysis(?!:)|final(?=[A-Z*])))"
)
_CLOSING = pattern(r"[<\[◁]\|?(?:/|end|channel\|>$)|final$")

_OBJECT = re.compile(r"""(?:\[\s*+)?\{\s*+["']""")
_ANSWER_KEY = pattern(LABEL)
_LABEL_OR_GAP = pattern(rf"\A{LABEL}:|[\s:]+")
_PROSE_KEY = pattern(f"{_THOUGHT}|expla|rationale|justif|comment|note|confidence")

_REWRITES = [
    (pattern(found), replacement)
    for found, replacement in (
        (r"~~[^~]{1,200}+~~", " "),  # Text that is struck out.
        (r"[\ufe0e\ufe0f\u200b-\u200d\u2060\ufeff]", ""),  # Invisible marks.
        ("’", "'"),
        (r"\\(spade|heart|diamond|club)suit", r" \1s"),
        (rf"\\boxed ?\{{|<\|begin_of_box\|>|<{LABEL}>|\[{LABEL}\]", "\nMove: "),
        (r"<(card|from|source)>", r" \1: "),
        # Other tags and tokens, except such as <knock>.
        (r"<(?!(?:draw|take|knock|show|[ajqkt][shdc])>)[/|]?[a-z_]{1,30}+\|?>|```\w*+", "\n"),
        (r"(?m)^[^\S\n]*+\*(?= )", "-"),  # Any other star is emphasis.
        (r"\\(?:text\w{0,2}|math\w{2})\b|[*`$\\]", ""),
        # A field that says which card, or from where, belongs to the move before it.
        (r"""[\s,;.:"'(—–-]{1,16}+(?:(?:card|source)["']? ?:|(from)\b)""", r" \1"),
        (r"""(?:[_{}\[\]<>"“”]|\B'|'\B|[^\S\n])++""", " "),
    )
]


def plain(reply: str) -> str:
    """What follows the thinking. An answer in JSON, a tag or a box becomes "Move: ..."."""
    said = _after_thinking(unicodedata.normalize("NFKC", reply))
    text = "\n".join(_with_json_read(said).splitlines())
    for found, replacement in _REWRITES:
        text = found.sub(replacement, text)
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def _after_thinking(reply: str) -> str:
    """Thinking may close without having opened, since some prompts end with the opening marker."""
    inside, start = None, 0
    for marker in _MARKER.finditer(reply):
        kind = (marker[1] or "channel").lower()
        if not _CLOSING.search(marker[0]):
            inside = inside or kind
        elif inside in (None, kind):
            inside, start = None, marker.end()
    if inside:
        raise ValueError("The reply ends inside its thinking")
    return reply[start:]


def _with_json_read(text: str) -> str:
    parts, at, decoder = [], 0, json.JSONDecoder(strict=False)
    while opening := _OBJECT.search(text, at):
        parts.append(text[at : opening.start()])
        try:
            value, at = decoder.raw_decode(text, opening.start())
            parts.append(_as_lines(value) if isinstance(value, dict) else _words(value))
        except (ValueError, RecursionError):
            raise ValueError("The reply's JSON is cut off, or is not valid") from None
    return "\n".join([*parts, text[at:]])


def _as_lines(fields: dict[str, Any]) -> str:
    """Reasoning stays before or after the answer. Every other field may be a part of the move."""
    before, move, details, after = [], [], [], []
    for key, value in fields.items():
        if _ANSWER_KEY.fullmatch(key):
            move.append(_words(value))
        elif _PROSE_KEY.search(key):
            (after if move else before).append(f"Reason {_words(value)}.")
        elif value is not None:
            details.append(_words(value))
    answer = " ".join(["Move:" if move else "No move in", *move, *details])
    return "\n".join([*before, answer, *after])


def _words(value: Any) -> str:
    if isinstance(value, dict | list):
        return " ".join(map(_words, value.values() if isinstance(value, dict) else value))
    return _LABEL_OR_GAP.sub(" ", str(value))  # So that no answer starts inside a field.
