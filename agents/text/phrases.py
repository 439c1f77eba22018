"""The words for one move, such as "knock" or "discard the queen of hearts"."""

from ...env import DRAW, KNOCK, SHOW, TAKE, THROW, View, card_name, parse_cards
from ...env.support.checks import shown
from .words import pattern

LONGEST = 300
"""How many characters are read for one move. The rest is explanation."""

_RANK = "(?:ace|two|three|four|five|six|seven|eight|nine|ten|jack|queen|king|10|[2-9atjqk])"
_SYMBOL = "[♠♥♦♣♤♡♢♧❤]"
_SUIT = f"(?:spades?|hearts?|diamonds?|clubs?|{_SYMBOL})"
_NOT_AN_ACE = (  # "Throw a spade", and "throw QH as it is alone".
    rf"(?-i:a) {_SUIT}|(?-i:as) (?!because|since|and|or|instead|from|to)\w"
)
_CARD = (
    rf"(?!{_NOT_AN_ACE})"
    rf"(?:\b{_RANK}(?:[ -]of[ -]{_SUIT}|[ -]?(?:{_SUIT}|[shdc]))|(?<!\w){_SUIT} ?{_RANK})"
    r"(?![a-z0-9]|'[a-z])"
)
_VERBS = {
    "draw": DRAW,
    "take": TAKE,
    "pick up": TAKE,
    "knock": KNOCK,
    "show": SHOW,
    "throw": THROW,
    "discard": THROW,
    "drop": THROW,
    "toss": THROW,
}
_VERB = rf"\b(?:{'|'.join(_VERBS)})\b"
_INTENT = (
    "(?:I think )?(?:I|we)(?:'ll| will| shall|(?:'m| am) going to|(?:'d| would) like to)?"
    "(?: now| just| simply)?(?:(?: have|'ve)? (?:choose|chosen|decided?|opt)(?: to)?| go with)?:?"
    "|let's|to|move|play"
)
_FILLER = (
    "a|an|the|my|our|it|one|new|top|card|cards|hand|hands|away|out|from|of|off|on|onto|to|face|up"
    "|down|stock|stockpile|deck|pile|draw(?= pile)|(?<!to )discard|now|please"
)
_PHRASE = pattern(
    rf"""[ "'<(]*+(?:(?:{_INTENT}) )?["']?(?P<verb>{_VERB})?"""
    rf"""(?P<object>(?:[ :("'<=-]*+(?:{_CARD}|\b(?:{_FILLER})\b)|'s\b)*+)(?P<rest>.*)"""
)

# What may follow a move, and what may not.
_EXPLANATION = pattern(
    r"""[ "'>)]*+(?:$|[^\w ?]|(?:because|since|as|so|for|with|which|given|rather|instead|while"""
    r"|here|this turn|[a-z]+ing|and (?:keep|hope|end|see))\b)"
)
_THEN_THROW = pattern(r"[ ,;)]*+(?:and |then |-> |→ )*+(?:throw|discard)\b")
_DOUBT = r"\?|(?:but )?(?:only )?(?:or|if|unless|otherwise|else|maybe|perhaps|vs|no|too|bad)\b"
_ANOTHER = (  # "Draw, take", but not "draw (take is bad)".
    rf"(?:and |then |also )*+(?:{_VERB}(?! (?:pile|is|would|gives|later|next)\b)"
    rf"|{_CARD}\W*+(?:$|{_CARD}|and\b|or\b))"
)
_ALTERNATIVE = (  # "Draw to be safe, or else knock", but not "draw (better than take or knock)".
    rf"(?<!draw )(?<!take )(?<!knock )\b(?:or|otherwise|else|then I),? (?:\w+ ){{0,3}}?{_VERB}"
)
_SECOND_THOUGHT = pattern(rf"[^\w.!?]*+(?:{_DOUBT}|{_ANOTHER})|[^.!?]*?{_ALTERNATIVE}")

_CARDS = pattern(_CARD)
_STOCK = pattern("stock|deck|draw pile|face.down")
_PILE = pattern("(?<!stock)(?<!stock )(?<!draw )pile|face.up|the discard")
_KEPT = pattern(rf"\b(?:keep|leav|hold)\w*+(?:[ ,]++(?:{_CARD}|(?:me|with|the|my|and)\b))++")
_MENTION = pattern(rf"\b(draw|tak|knock|show)(?:e|ing)?\b(?! pile)|({_CARD})")


def read_move(text: str, view: View) -> int:
    """The action, legal or not, that `text` starts by naming. An explanation may follow it."""
    verb, named, rest = _parts(text)
    cards = {_card(name) for name in _CARDS.findall(named)}
    kind, quoted = _VERBS.get(verb, THROW), shown(text[:LONGEST].strip())
    if verb and kind == THROW and not cards:
        raise ValueError(f"{quoted} does not name a card by its rank and suit")
    if not (verb or cards) or not _ends_there(kind, named, rest):
        many = (verb or cards) and _SECOND_THOUGHT.match(rest)
        raise ValueError(f"{quoted} is {'ambiguous: give just one move' if many else 'not a move'}")
    if len(cards) > 1:
        raise ValueError(f"{quoted} is ambiguous: it names more than one card")
    if kind == THROW:
        return THROW + cards.pop()
    if kind in (DRAW, TAKE):
        return _source(kind, named, cards, view, quoted)
    if cards:
        raise ValueError(f"{quoted} is ambiguous: {verb} is played without a card")
    return kind


def starts_with_verb(text: str) -> bool:
    return bool(_parts(text)[0])


def is_move(text: str) -> bool:
    """Whether `text` names one move, and at most goes on to explain it."""
    verb, named, rest = _parts(text)
    return _ends_there(_VERBS[verb], named, rest) if verb else is_bare_move(text)


def is_bare_move(text: str) -> bool:
    """Whether `text` names one move, and says nothing else."""
    verb, named, rest = _parts(text)
    return bool(verb or _CARDS.search(named)) and not any(c.isalnum() or c in "?:" for c in rest)


def mentioned(text: str) -> set[int]:
    """Every move that is named anywhere in `text`. A card that is not kept stands for its throw."""
    kinds = {"draw": DRAW, "tak": TAKE, "knock": KNOCK, "show": SHOW}
    return {
        THROW + _card(card) if card else kinds[kind.lower()]
        for kind, card in set(_MENTION.findall(_KEPT.sub(" ", text)))
    }


def _parts(text: str) -> tuple[str, str, str]:
    """The verb, the words that say which card or from where, and the rest."""
    found = _PHRASE.match(text[:LONGEST])
    assert found  # Each of its parts may be empty.
    return (found["verb"] or "").lower(), found["object"], found["rest"]


def _card(name: str) -> int:
    return parse_cards(name)[0]


def _ends_there(kind: int, named: str, rest: str) -> bool:
    if kind in (DRAW, TAKE) and _THEN_THROW.match(rest):  # The throw is asked for separately.
        return True
    explained = _EXPLANATION.match(rest) or named.lower().endswith(" to")
    return bool(explained) and not _SECOND_THOUGHT.match(rest)


def _source(kind: int, named: str, cards: set[int], view: View, quoted: str) -> int:
    """Rummy players "draw from the discard pile", so a source that is named outranks the verb."""
    stock, pile = _STOCK.search(named), _PILE.search(named)
    if stock and not (pile or cards):
        return DRAW
    if stock or (kind == DRAW and (cards or pile) and "discard" not in named.lower()):
        raise ValueError(f"{quoted} is ambiguous: draw is from the stock, and take from the pile")
    if cards and TAKE in view.legal_actions and cards != {view.pile[-1]}:
        top = card_name(view.pile[-1], ascii=True)
        raise ValueError(f"{quoted} is not legal: only {top}, on top of the pile, can be taken")
    return TAKE if pile else kind
