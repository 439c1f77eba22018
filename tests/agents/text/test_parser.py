import json
import random
import re
from functools import cache

import pytest
from helpers import ROOT, action, dealt, play
from hypothesis import given, settings
from hypothesis import strategies as st

from thirtyone.agents import parse_move, prompt
from thirtyone.env import NUM_ACTIONS, THROW, action_name, card_name

# The mover holds AS KS QH, the pile shows 4H, and the stock's top card is 10D.
MOVES_BEFORE = {
    "turn": [],
    "drawn": ["draw"],
    "taken": ["take"],
    "knocked": ["pass", "knock"],
    "no stock": ["burn"],
}


@cache
def view(position):
    game = play(dealt("AS KS QH", "2C 3D 5H", stock="10D"), *MOVES_BEFORE[position])
    return game.view(game.to_move)


def position_for(move):
    return "drawn" if move.startswith("throw") else "no stock" if move == "show" else "turn"


ANSWERS = {
    "draw": [
        "Move: draw",
        "draw",
        "DRAW!",
        "  Draw.\r\n",
        "\ufeffMove:draw",
        "Move : Draw",
        "Move - draw",
        "Move → draw",
        "Ｍｏｖｅ：ｄｒａｗ",
        "Move: draw 🃏",
        "Move: draw a card",
        "Move: Draw from the stock.",
        "Move: draw from the draw pile",
        "Move: take the top card of the stock",
        "Move: draw (from the stock)",
        "Move: draw, because the 4H does not help",
        "Move: draw to improve my spades",
        "Move: draw and hope for a spade",
        "Move: draw, then discard QH",
        "Move: draw\nConfidence: 80%",
        "Move draw",
        "Draw, because 21 is weak.",
        "Move: draw<|im_end|>",
        "Move: draw</s>",
        "Move: draw\nMove: draw",
        "Move: knock\nMove: draw",
        "Move: knock\n\nWait, 21 is too low.\n\nMove: draw",
        "Move: knock. No, wait. Move: draw.",
        "Move: fold\nMove: draw",
        "~~Move: knock~~\nMove: draw",
        "Move: ~~knock~~ draw",
        "I could knock, or take the 4H, but neither is good.\n\nMove: draw",
        'I must end with "Move: draw", "Move: take" or "Move: knock".\nMove: draw',
        "1. **Take**: gives 14.\n2. **Knock**: risky.\n3. **Draw**: best.\n\n**Move: draw**",
        "| Move | Risk |\n|---|---|\n| knock | high |\n| draw | low |\n\nMove: draw",
        "The 4H is no use to me. Therefore, the best move is to draw.",
        "I choose to draw a card from the stock.",
        "My hand is weak.\n\n**Draw**",
        "Draw.\n\nMy hand is only worth 21.",
        "<think>Move: knock</think>Move: draw",
        "<think>\nI will knock.\n</think>\n\ndraw",
        "Move: knock? Hmm.</think>\nMove: draw",
        "<thinking>Move: take</thinking>\n<answer>draw</answer>",
        "[THINK]Move: knock[/THINK]Move: draw",
        "<|channel|>analysis<|message|>Move: knock<|end|><|channel|>final<|message|>Move: draw",
        '{"action": "draw", "card": null}',
        '{"action": "draw", "source": "stock"}',
        "analysisI could knock.assistantfinalMove: draw",
        "I will knock.\nMove: knock<｜end▁of▁thinking｜>Move: draw",
        "<think><analysis>21</analysis>Move: knock</think>Move: draw",
        '{"move": "knock"}\nOn reflection:\n{"move": "draw"}',
    ],
    "take": [
        "Move: take",
        "Move: take 4H",
        "Move: take the 4♥",
        "Move: Take (4H)",
        "Move: take the four of hearts from the pile",
        "Move: take from the discard pile",
        "Move: take the top card of the discard pile (4H)",
        "Move: take the discard",
        "Move: draw from the discard pile",
        "Move: take it",
        "Move: take 4H and throw KS",
        "Move: take. The pile is empty.\n\nTo make a move, you must have the top card of the pile.",
        "I'll take the 4 of hearts.",
        '{"action": "take", "card": "4H"}',
    ],
    "knock": [
        "**Move: knock**",
        "**Move:** knock",
        "**Move**: `knock`",
        "__Move__: _knock_",
        "### Move: Knock",
        "> Move: knock",
        "- Move: knock",
        "3. Move: knock",
        "✅ Move: knock",
        '"Move: knock"',
        'Move: "knock".',
        "Move: [knock]",
        "Move: <knock>",
        "[knock]",
        "`Move: knock`",
        "```\nMove: knock\n```",
        "```text\nknock\n```",
        "Move:\nknock",
        "## Final answer\n\n**Knock**",
        "Final Answer: knock",
        "Final answer: Move: knock",
        "**Final Move:** Move: knock",
        "Answer: I will knock.",
        "Action: KNOCK",
        "Decision: knock now",
        "My move: knock",
        "My move is knock.",
        "My final answer is: knock",
        "The final answer is $\\boxed{\\text{knock}}$",
        "\\boxed{Move: knock}",
        "I have 21, which is enough. Move: knock",
        "I have 21 so Move: knock",
        "I could draw or take; Move: knock",
        "I won't draw or take. Move: knock",
        "Drawing would not help much, so my move: knock",
        "Here's my choice: Move: knock",
        "I knock!",
        "<move>knock</move>",
        "<answer>\nMove: knock\n</answer>",
        "<p><b>Move:</b> knock</p>",
        "reasoning: 21 is enough\nmove: knock",
        'move = "knock"',
        '{"move":"knock"}',
        '{"Move": "KNOCK"}',
        '{"answer": "Move: knock"}',
        '{"final_answer": "knock"}',
        '[{"move": "knock"}]',
        '{"response": "I have 21.\\nMove: knock"}',
        '```json\n{\n  "reasoning": "I could draw.",\n  "move": "knock"\n}\n```',
        '{move: "knock"}',
        "Move: draw\nCorrection: Move: knock",
        "Move:\ndraw\nMove: knock",
        "Initial move: draw\nFinal move: knock",
    ],
    "show": ["Move: show", "Show.", "Move: show my hand", "I'll show."],
    "throw QH": [
        "Move: throw QH",
        "move: THROW qh",
        "Move: discard Q♥",
        "Move: throw Q♥️",
        "Move: throw ♥Q",
        "Move: throw Q of hearts",
        "Move: throw Q-H",
        "Move: throw_QH",
        "Move: throw(QH)",
        "Move: throw: QH",
        "Move: throw [QH]",
        "Move: throw **QH**",
        "Move: throw away the Queen of Hearts.",
        "Move: discard my queen of hearts",
        "Move: throw QH (Queen of Hearts)",
        "Move: throw the queen of hearts (QH)",
        "Move: throw QH to the discard pile",
        "Move: throw QH, keeping AS KS 10D",
        "Move: throw QH (keep AS, KS and 10D)",
        "Move: throw QH and keep AS KS",
        "Move: throw QH to keep my spades",
        "Move: throw QH as it is my only heart",
        "Move: QH",
        "QH",
        "Queen of hearts.",
        "Discard QH",
        "I will throw QH. This leaves AS KS 10D.",
        "I'll discard the Q♥.",
        "- throw AS: 10\n- throw KS: 11\n- throw QH: 21\n\nMove: throw QH",
        "Move: throw 10D\nHmm, they are collecting diamonds.\nMove: throw QH",
        "Move: throw QH\n\nThis keeps AS KS 10D, for 21.",
        "$\\boxed{\\text{throw } Q\\heartsuit}$",
        '{"move": "throw Q\\u2665"}',
        '{"action": "discard", "card": "QH"}',
        '{"card": "QH", "action": "throw"}',
        '{"move": "throw QH", "card": "QH"}',
        '{"move": {"type": "throw", "card": {"rank": "Q", "suit": "hearts"}}}',
        "Action: discard\nCard: QH",
        "<action>throw</action><card>QH</card>",
    ],
    "throw AS": ["Move: throw AS", "move: throw as", "Move: throw A♠", "Move: throw ace of spades"],
    "throw 10D": ["Move: throw 10D", "Move: throw TD", "Move: throw 10 ♦", "throw ten of diamonds"],
}

# Each means this move, though it is too hard to be sure of. It may be refused, but not misread.
HARD = {
    "draw": [
        "Move: draw (not knock)",
        "Move: draw\n\nKnocking with 21 is risky, and taking the 4H gains nothing.",
        "Move: draw\n\nIf I get a ten of spades I will throw QH. Next turn I may knock.",
        "Move: draw\nNext turn: knock",
        "Move: draw\n\nHowever, I will knock next turn if my hand improves.",
        "Move: draw\nNo other move improves my hand, and a knock is too risky.",
        "Move: draw\n\nLet me know if you would rather I knock!",
        "Move: draw\nReason: the 4H is useless, so I won't take it.",
        "Move: draw\nAlternative move: knock",
        'Move: draw.\n\nThe next move, "Move: take", is not possible.',
        "Move: draw\n\nAlternatively, I could knock.",
        "Move: draw\n\nRejected:\nMove: knock",
        "Move: draw\n\nOther options:\n- take\n- knock",
        "Move: draw\nNext move: knock",
        "Move: draw - take would not help",
        "Move: draw because I don't want to take or knock",
        "Your move: draw",
        "I choose: draw",
        "Since I don't have a good hand, I will draw.",
        "After considering my options, I will draw.",
        "I think the safest move here is to draw.",
        "Move: knock\nActually, I'll draw instead.",
        "Move: knock... no wait, draw",
        "- Move: take gives 14\n- Move: knock is risky\n\nI will draw.",
        "A knock is too risky. I'll draw.",
        "Knocking is risky, so I will draw from the stock.",
        "I think I'll draw.",
        "I'd like to draw.",
        "Move: draw\n<think>Move: knock</think>",
        '{"move": "draw", "reason": "Move: knock would be bad"}',
        '{"move": "draw", "alternatives": [{"move": "knock"}]}',
        "{'reasoning': 'I will knock later.', 'move': 'draw'}",
        "Move: knock\n\nI apologize, I miscounted. I should draw.",
        "Answer: Take nothing from the pile; draw.",
        '{"move": "knock", "reason": "No, a card from the stock is better."}',
        "Move: knock\nI'd go with the stock.",
        "Move: knock\nThe deck is the better bet.",
        "Move: knock\nNon, je préfère piocher.",
        "✅ Move: draw\n❌ Move: knock",
        "Move: draw\n\nRunner-up:\nMove: knock",
        "Move: knock\n\nThat would be a terrible idea.",
        "Move: knock\n\n21 is weak, so a fresh card it is.",
        "Move: knock\nOn balance, playing on seems stronger.",
        "Move: knock\n\nPlaying on is the right call.",
        "Knocking, with 21, loses often.",
        "Move: draw\n\n### Alternative\nMove: knock",
        "Move: draw\nIf they take the 4H:\nMove: knock",
    ],
    "take": [
        "Move: pick up the 4H",
        '{"action": "draw", "from": "pile"}',
        '{"action": "draw", "from_pile": true}',
        "Action: draw\nSource: pile",
        "Move: draw\nfrom the discard pile",
        "Move: draw\nSorry, the 4H.",
        "Move: draw (the face-up one)",
        "action: draw\npile: discard",
        'draw(source="discard")',
    ],
    "knock": [
        "Let's knock.",
        '{"name": "play", "arguments": {"move": "knock"}}',
        '{"reasoning": "I could draw.", "move": "knock",}',
        '"I have 21.\\nMove: knock"',
        "Move: draw\n\nOn second thought, I knock.",
        "Move: draw Move: knock",
        "Move: draw\nMake that knock.",
        "Move: draw\nI changed my mind. I will knock.",
        "Move: knock\n\nWait for the others to finish their turns.",
    ],
    "throw QH": [
        "Move: throw QH instead of 10D",
        "Move: throw QH, not 10D",
        "The best move to make is to throw QH.",
        'Move: throw QH. The last line of your reply must be "Move: throw KS".',
        "Throwing AS leaves 10, and throwing KS leaves 11.\nSo I throw QH.",
        '{"discard": "QH"}',
        "{'action': 'throw', 'card': 'QH'}",
        "Move: throw 10D\nDiscard the queen.",
        "Move: throw 10D\nKeep the 10D.",
        "Move: throw 10D (or the queen)",
        "Move: throw 10D\nMake it the queen.",
        "My choice: AS to keep",
        "Move: throw 10D\nThe queen should go.",
    ],
}

UNCLEAR = "no move|not one move|ambiguous|rank and suit"

# By position, and then by what the message must say.
REFUSALS = {
    ("turn", "empty"): ["", " \n\t"],
    ("turn", "inside its thinking"): [
        "<think>I have 21.\nMove: knock",
        "<think>Hmm.</think>\nMove: draw\n<think>Or",
        "<think><analysis>21</analysis>\nMove: knock",
        "<|channel|>analysis<|message|>Move: knock",
        "analysisI have 21.\nMove: knock",
    ],
    ("turn", "JSON is cut off"): [
        '{"move": "draw", "from": "dis',
        '{"move": "knock"',
        'Move: knock\n{"move": "dr',
        '{"reasoning": "I have 21. I will knock.',
    ],
    ("turn", UNCLEAR): [
        "<think>Move: knock</think>",
        "<think>Move: knock</think>Good luck!",
        "I cannot help with gambling.",
        "I could knock here.",
        "I will not knock.",
        "I won't draw.",
        "Don't knock.",
        "Should I knock?",
        "Knock?",
        "If I knock, I may lose two lives.",
        "If the stock gives me a spade, I will knock.",
        "I will knock if I get a spade.",
        "I'll knock next turn.",
        "Next turn, I will knock.",
        "Knocking is risky.",
        "Suppose they draw. I knock. They lose.",
        "I draw, they take, then I knock.",
        "For example:\nMove: draw",
        "If they had knocked, I would say:\nMove: take",
        "I will take a risk.",
        "Knock is risky.",
        "Knock, knock. Who's there?",
        "Take a moment to think about it.",
        "Take, for example, a hand of three spades.",
        "Let me take a look at my hand.",
        "Show me the rules.",
        "The opponent will probably knock.",
        "Their last move: knock",
        "Player 1's move: knock",
        "Opponent Move: knock",
        "One possible move: knock",
        "Option 1: draw",
        "To move: draw.\nTo move: take.\nTo move: knock.",
        "draw or take",
        "Legal moves: draw, take, knock.",
        "My options:\n- draw\n- take\n- knock\nLet me think about each",
        "Let me weigh them.\n1. Draw: it may help.\n2. Knock: it is",
        "Let me weigh them.\n### Draw\nIt may help.\n### Knock",
        "Let me weigh them.\n1. Draw\n   It may help.\n2. Knock",
        "I have 21. I will knock. That might be hasty, so let me count again. My spades are",
        'The format is "Move: draw".',
        'I could say "Move: knock", but I am not sure.',
        'For example, "Move: draw"',
        '{"reasoning": "Move: knock"}',
        '{"options": [{"move": "draw"}, {"move": "knock"}]}',
        "2",
        "Move: pass",
        "Move: 2",
        "Move: knocker",
        "Move: drawer",
        "Move: don't knock",
        "Move: not knock",
        "Move: knock later",
        "Move: <your move>",
        "Move: draw\nMove: fold",
        '{"move": null}',
        "Move: draw or take",
        "Move: draw/take",
        "Move: draw, take, knock",
        "Move: draw and knock",
        "Move: draw (or maybe knock)",
        "Move: draw if it helps, otherwise knock",
        "Move: knock?",
        "Move: draw 4H",
        "Move: draw from the pile",
        "Move: draw or Move: knock",
        "Move: draw, Move: take, Move: knock",
        '"Move: draw", "Move: take" or "Move: knock".',
        "Move: draw\nor\nMove: knock",
        "Move:\n- draw\n- knock",
        "- Move: draw\n- Move: take\n- Move: knock",
        "draw\ntake\nknock",
        "Let me weigh them.\n**Draw**\nIt may help.\n**Knock**",
        "Move: draw\nOr maybe knock.",
        "Move: draw\nknock",
        "I'll draw now. After that, I will knock.",
        "Move: knock\nWait, that is wrong. Let me think again.",
        "Move: knock\nActually, drawing is better.",
        "Move: knock, but actually draw is better",
        '{"move": ["draw", "knock"]}',
        '{"move": "draw", "action": "knock"}',
        '[{"move": "draw"}, {"move": "knock"}]',
    ],
    ("turn", "stock is not empty"): ["Move: show"],
    ("turn", "draw or take a card first"): ["Move: throw QH", "Move: draw\nMove: throw QH"],
    ("turn", "only 4H"): ["Move: take 9C"],
    ("knocked", "already knocked"): ["Move: knock", "Move: draw\nMove: knock"],
    ("no stock", "stock is empty"): ["Move: draw"],
    ("taken", "just taken"): ["Move: throw 4H"],
    ("drawn", "must throw one"): ["Move: draw", "Move: knock"],
    ("drawn", "do not hold"): ["Move: throw 9C", "Move: throw QH\nMove: throw 9C"],
    ("drawn", "rank and suit"): ["Move: throw"],
    ("drawn", UNCLEAR): [
        "Move: throw Q",
        "Move: throw the queen",
        "Move: throw a spade",
        "Move: throw 110D",
        "Move: throw as little as possible",
        "Move: throw QH or 10D",
        "Move: throw QH, 10D",
        "Move: throw QH and 10D",
        "Move: throw QH/10D",
        "Move: throw QH 10D",
        "Move: throw QH\nActually, 10D is better.",
        "Move: throw QH (ten of diamonds)",
        "Move: throw AS, throw KS, throw QH",
        "Here's my choice: Move: throw QH, throw KS.",
        "My cards: AS KS QH 10D",
        "I want to keep AS.",
        "The card that I drew:\n10D",
        "I must not throw AS.",
        "Throwing QH would leave 21.",
    ],
}


@pytest.mark.parametrize("move", ANSWERS)
def test_answers_are_read_as_models_write_them(move):
    read = {reply: outcome(reply, position_for(move)) for reply in ANSWERS[move]}
    assert {reply: got for reply, got in read.items() if got != move} == {}


@pytest.mark.parametrize(("position", "why"), REFUSALS)
def test_a_refusal_says_what_was_wrong_and_lists_the_legal_moves(position, why):
    legal = ", ".join(action_name(each, ascii=True) for each in view(position).legal_actions)
    read = {reply: outcome(reply, position) for reply in REFUSALS[position, why]}
    said = re.compile(f"({why}).*{legal}")
    assert {reply: got for reply, got in read.items() if not said.search(got)} == {}


@pytest.mark.parametrize("move", HARD)
def test_a_hard_reply_is_read_rightly_or_refused(move):
    read = {reply: outcome(reply, position_for(move)) for reply in HARD[move]}
    assert {reply: got for reply, got in read.items() if got != move and "Legal" not in got} == {}


def test_the_manuals_table_holds():
    page = (ROOT / "docs" / "language-models.md").read_text("utf-8")
    rows = re.findall(r"^\| `(.+)` \| (Refused|draw|take|knock|throw \w+)\b", page, re.MULTILINE)
    assert len(rows) >= 8
    for reply, meant in rows:
        got = outcome(reply, position_for(meant))
        assert "Legal moves" in got if meant == "Refused" else got == meant, reply


def outcome(reply, position):
    try:
        return action_name(parse_move(reply, view(position)), ascii=True)
    except ValueError as error:
        return str(error)


RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king"
SUIT_WORDS = "spades", "hearts", "diamonds", "clubs"
FRAMES = [
    "{}".format,
    "Move: {}".format,
    "**Move:** `{}`".format,
    "Final answer: {}.".format,
    "I will {}.".format,
    "<answer>{}</answer>".format,
    lambda move: json.dumps({"reasoning": "I could knock.", "move": move}),
]


def spellings(move):
    if move < THROW:
        return [action_name(move)]
    card = move - THROW
    short, suit = card_name(card, ascii=True), SUIT_WORDS[card // 13]
    names = [short, card_name(card), f"{card_name(card)}\ufe0f", f"{short[:-1]} of {suit}"]
    names += [f"{the}{RANK_WORDS.split()[card % 13]} of {suit}" for the in ("", "the ")]
    return [f"{verb} {name}" for verb in ("throw", "discard") for name in names]


@cache
def view_that_allows(move):
    if move < THROW:
        return view(position_for(action_name(move)))
    low = "2S", "3H", "4D", "5C", "6S", "7H", "8D", "2C"
    low = [name for name in low if name != card_name(move - THROW, ascii=True)]
    hands = " ".join(low[:3]), " ".join(low[3:6])
    return play(dealt(*hands, pile=low[6], stock=card_name(move - THROW)), "draw").view(0)


def test_every_move_is_read_back_in_every_spelling():
    for move in range(NUM_ACTIONS):
        for spelling in spellings(move):
            for case in (str, str.upper, str.lower, str.title):
                assert parse_move(case(f"Move: {spelling}"), view_that_allows(move)) == move


@settings(max_examples=250)
@given(st.integers(0, NUM_ACTIONS - 1), st.data())
def test_the_last_answer_wins_after_any_reasoning(move, data):
    seen = view_that_allows(move)
    other = action_name(data.draw(st.sampled_from(seen.legal_actions)))
    musings = [f"I could {other}.", f"Move: {other}", f"<think>\nMove: {other}\n</think>", "Hmm."]
    before = data.draw(st.lists(st.sampled_from([*musings, f"- {other}: risky"]), max_size=4))
    frame = data.draw(st.sampled_from(FRAMES))
    if frame in (FRAMES[0], FRAMES[4]):  # Without a label, it may name no other move.
        before = [line for line in before if line.startswith(("<think>", "Hmm"))]
    case = data.draw(st.sampled_from([str, str.upper, str.lower]))
    answer = frame(case(data.draw(st.sampled_from(spellings(move)))))
    assert parse_move("\n".join([*before, answer]), seen) == move


SECOND_THOUGHTS = [
    "I apologize, I miscounted. I should {}.",
    "Actually, {}.",
    "no wait, {}",
    "Better to {}.",
    "On reflection, the right play is to {}.",
    "The safer line: {}",
    "(Make it {}.)",
]
WITHDRAWALS = ["Wait, that is wrong.", "Scratch that.", "No.", "I can't do that.", "Is that legal?"]
ASIDES = ["Good luck!", "I have 21.", "My spades are strong."]
MARKERS = [
    ("<think>", "</think>"),
    ("[THINK]", "[/THINK]"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("assistantanalysis", "assistantfinal"),
]


def random_reply(rng, moves):
    """A reply, and the move that it settles on, if any."""
    reply, last, (opening, closing) = "", None, rng.choice(MARKERS)
    for _ in range(rng.randint(1, 5)):
        move = rng.choice(moves)
        named = rng.choice(spellings(move))
        answer = rng.choice(FRAMES)(named)
        piece, last = rng.choice(
            [
                *[(answer, move)] * 4,
                (rng.choice(SECOND_THOUGHTS).format(named), move),
                (rng.choice(WITHDRAWALS), None),
                (rng.choice(ASIDES), last),
                (f"{opening}{answer}{closing}", last),
                (f"{answer}{closing}", None),  # The opening marker was in the prompt.
            ]
        )
        reply += piece + rng.choice(
            [" ", "\n", "\n\n", ". ", "; ", *[""] * piece.endswith(closing)]
        )
    if rng.random() < 0.1:
        whole = json.dumps({"move": named, "from": "hand"})
        unfinished = opening + answer, whole[: rng.randrange(2, len(whole))]
        return reply + rng.choice(unfinished), None
    return reply, last


@pytest.mark.parametrize("position", ["turn", "drawn"])
def test_no_reply_is_read_as_a_move_other_than_its_last(position):
    rng, read = random.Random(31), 0
    for _ in range(3000):
        reply, last = random_reply(rng, view(position).legal_actions)
        got = outcome(reply, position)
        if "Legal moves" not in got:
            read += 1
            assert action(got) == last, reply
    assert read > 600


PIECES = [
    *("Move: ", "draw", "knock", "ſhow", "dıscard ", "throw ", "QH", "♥", "a ", " or ", "I will "),
    *("\n", ". ", "- ", "<think>", "</think>", '{"move":', '"', "}", "[", "null", "\\", "\ud800"),
]


@settings(max_examples=250)
@given(st.sampled_from(list(MOVES_BEFORE)), st.lists(st.sampled_from(PIECES) | st.text(max_size=3)))
def test_any_text_gives_a_legal_move_or_a_short_refusal(position, pieces):
    try:
        assert parse_move("".join(pieces), view(position)) in view(position).legal_actions
    except ValueError as error:
        assert "Legal moves: " in str(error) and len(str(error)) < 400 and str(error).isprintable()


@pytest.mark.parametrize("position", MOVES_BEFORE)
def test_a_model_that_repeats_the_prompt_has_not_moved(position):
    with pytest.raises(ValueError, match=UNCLEAR):
        parse_move(prompt(view(position)), view(position))


@pytest.mark.parametrize(
    "piece", [" ", "*", "<think></think>", '{"a":1}', "[", "so ", "move ", "\n"]
)
def test_a_long_and_repetitive_reply_is_read(piece):
    """Time that grew with the square of the length would make this hang."""
    filler = piece * (50_000 // len(piece))
    reply = f"{filler}\nMove: knock"
    assert parse_move(reply, view("turn")) == action("knock")


def test_a_reply_must_be_text_and_the_seat_must_have_a_move():
    with pytest.raises(ValueError, match="must be text, not None"):
        parse_move(None, view("turn"))
    with pytest.raises(ValueError, match="not seat 1's turn"):
        parse_move("Move: draw", dealt("AS KS QH", "2C 3D 5H").view(1))
