"""From a reply as it was written to plain lines, without its thinking and its markup.

Every pattern here is bounded or possessive, so the time is linear in the reply's length.
"""

from .json_moves import with_json_read
from .words import LABEL, pattern

_THOUGHT = "think|thinking|thoughts?|reason|reasoning|scratchpad|analysis|reflection|explanation"
_THOUGHT_MARK = pattern(
    rf"(?P<open><(?:\w{{1,12}}:)?(?P<tag>{_THOUGHT})(?: [^<>]{{0,200}})?>|[\[◁]think[\]▷]"
    r"|<\|begin_of_thought\|>|<\|channel\|>analysis)"
    rf"|</(?:\w{{1,12}}:)?(?P<end>{_THOUGHT}) ?>|[\[◁]/think[\]▷]"
    r"|<\|end_of_thought\|>|<\|channel\|>final"
)

_LOOKALIKES = (
    {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # Full-width letters.
    | dict.fromkeys(map(ord, "\ufe0e\ufe0f\u200b\u200c\u200d\u2060\ufeff\u00ad"))  # Invisible.
    | str.maketrans("‘’“”«»‑。", '\'\'""""-.')
    | str.maketrans("\u017f\u0131\u0130\u212a", "siIK")  # They match these if case is ignored.
)

_REWRITES = [
    (pattern(found), replacement)
    for found, replacement in (
        # Text that is struck out.
        (r"~~[^~\n]{1,200}+~~", " "),
        # Suits in LaTeX, and line ends that were escaped.
        (r"\\(spade|heart|diamond|club)suit", r" \1s"),
        (r"\\n", "\n"),
        # In JSON that did not parse, what stands under any other key is reasoning.
        (rf"""(["'])(?!(?:{LABEL}|card)\1)\w{{1,40}}+\1 ?: ?(["'])(?:(?!\2).)*+\2?""", " "),
        # A card in a field of its own.
        (r"(throw|discard)(?:</\w{1,12}>|\W){1,16}+card\W{0,2}[:>]", r"\1 "),
        # An answer in a box or a tag.
        (rf"\\(?:boxed|fbox) ?\{{|<\|begin_of_box\|>|<{LABEL}>|\[{LABEL}\]", "\nMove: "),
        # Tags and tokens that end a line, and then the other tags, except such as <knock>.
        (rf"</{LABEL}>|\[/{LABEL}\]|<br ?/?>|</?(?:p|div|li|s)>|<\|\w{{1,30}}\|>", "\n"),
        (r"<(?!(?:draw|take|knock|show|[ajqkt][shdc])>)/?[a-z_]{1,30}>", " "),
        # The language of a code block, and LaTeX's fonts and spaces.
        (r"```(?:json|text|txt|plaintext|markdown|python|yaml|xml)", " "),
        (r"\\(?:text\w{0,2}|math\w{2}|left|right|quad)\b|\\[ ,;:!()\[\]]", " "),
        # A star is a bullet if a space follows it at the start of a line, and otherwise emphasis.
        (r"(?m)^[^\S\n]*+\*(?= )", "-"),
        (r"[*`$\\]", ""),
        (r"(?:[_{}\[\]]|[^\S\n])++", " "),
    )
]


def without_thinking(reply: str) -> tuple[str, bool]:
    """What was said outside thinking blocks, and whether the last block was left open."""
    said: list[str] = []
    at, inside = 0, None
    for mark in _THOUGHT_MARK.finditer(reply):
        kind = (mark["tag"] or mark["end"] or "think").lower()
        if inside is None and mark["open"]:
            said.append(reply[at : mark.start()])
            inside = kind
        elif not mark["open"] and inside in (None, kind):
            if inside is None:  # Some servers open the block in the prompt, out of our sight.
                said.clear()
            at, inside = mark.end(), None
    if inside is None:
        said.append(reply[at:])
    return "\n".join(said), inside is not None


def plain_lines(text: str) -> list[str]:
    """The lines that are not blank. An answer in JSON, a tag or a box becomes "Move: ..."."""
    text = "\n".join(with_json_read(text).translate(_LOOKALIKES).splitlines())
    for found, replacement in _REWRITES:
        text = found.sub(replacement, text)
    return [line for line in map(str.strip, text.split("\n")) if line]
