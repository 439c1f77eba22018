"""How many ordinary, well-meant replies the parser refuses, and how many it misreads.

The replies are model-written and model-labelled, in the styles of chat models.
"""

import collections
import json
from pathlib import Path

from thirtyone.agents import parse_move
from thirtyone.env import DRAW, Game, action_name, parse_cards

top = parse_cards("AS 2C KS 3D QH 5H 4H 10D")  # The mover holds AS KS QH, and the pile shows 4H.
game = Game(2, seed=0, dealer=1, decks=[[*top, *(card for card in range(52) if card not in top)]])
turn = game.view(0)
game.step(DRAW)
counts = collections.Counter(read=0, refused=0, misread=0)
for line in map(json.loads, Path(__file__).with_name("replies.jsonl").read_bytes().splitlines()):
    try:
        action = parse_move(line["reply"], game.view(0) if "throw" in line["move"] else turn)
        outcome = "read" if action_name(action, ascii=True) == line["move"] else "misread"
    except ValueError:
        outcome = "refused"
    counts[outcome] += 1
    if outcome != "read":
        print(f"{outcome}: {line['reply']!r}")
print(f"Of {counts.total()} replies: {dict(counts)}")
