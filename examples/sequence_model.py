"""A sequence model for the trainer: a GRU reads the game's events, and each suit is judged alike.

From this folder:

    thirtyone train --network sequence_model:Reader --encoding history --steps 5000000 --out run
    thirtyone evaluate run --vs medium
"""

import torch
from torch import nn

from thirtyone.env import RANK_VALUES, Encoding

RECENT, WIDTH = 24, 96


def mlp(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.ReLU())


class Reader(nn.Module):
    def __init__(self, encoding: Encoding) -> None:
        super().__init__()
        self.layout = encoding.layout
        self.register_buffer("values", torch.tensor(RANK_VALUES) / 11)
        self.events = nn.GRU(31, 32, batch_first=True)
        self.suit = nn.Sequential(mlp(4 * 13 + 6, WIDTH), mlp(WIDTH, WIDTH))
        self.table = nn.Sequential(mlp(2 * WIDTH + 32 + 22, 2 * WIDTH), mlp(2 * WIDTH, WIDTH))
        self.suit_in_context = mlp(2 * WIDTH, WIDTH)
        self.throws, self.openings = nn.Linear(WIDTH, 13), nn.Linear(WIDTH, 4)
        self.value = nn.Linear(WIDTH, 1)
        self.openings.bias.data[2] = -2  # Otherwise it knocks at once, and learns slowly.

    def remembered(self, events: torch.Tensor) -> torch.Tensor:
        return self.events(events[:, -RECENT:])[1][0]

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        seen = self.layout.split(observations)
        # [rows, suit, plane, rank]. The four suits share weights, so each teaches the others.
        planes = [seen["hand"], seen["pile_top"], seen["unseen"], seen["known"][:, 1]]
        cards = torch.stack([plane.unflatten(1, (4, 13)) for plane in planes], dim=2)
        totals, counts = cards @ self.values, cards.sum(dim=3)
        facts = totals[..., [0, 1, 3]], counts[..., :1], totals[..., :1] + totals[..., 1:2]
        lead = totals[..., :1] - totals[..., :1].amax(dim=1, keepdim=True)
        suits = self.suit(torch.cat([cards.flatten(2), *facts, lead], dim=2))

        names = "lives", "dealer", "to_move", "knocker", "throwing", "three_of_a_kind", "stock_size"
        rest = [*(seen[name] for name in names), seen["turns"] * 20]
        memory = self.remembered(seen["events"])
        table = self.table(torch.cat([suits.amax(dim=1), suits.mean(dim=1), memory, *rest], dim=1))

        suits = self.suit_in_context(torch.cat([suits, table[:, None].expand(-1, 4, -1)], dim=2))
        logits = torch.cat([self.openings(table), self.throws(suits).flatten(1)], dim=1)
        return logits, self.value(table)[:, 0]
