"""How long does a replay take to make, and how large is it? The peer is playing the game."""

import statistics
import time

from thirtyone.env import Rules
from thirtyone.web import replay
from thirtyone.web.watching import play_watched

GAMES = 20

replay(play_watched(["net", "net"], Rules(), 0).record)
for players in (2, 4):
    playing, making, sizes = [], [], []
    for seed in range(GAMES):
        began = time.perf_counter()
        record = play_watched(["net"] * players, Rules(), seed).record
        played = time.perf_counter()
        sizes.append(len(replay(record).html.encode()) / 1000)
        making.append(time.perf_counter() - played)
        playing.append(played - began)
    print(
        f"{players} players, {GAMES} games: {statistics.median(making):.2f} s a page "
        f"(at most {max(making):.2f}), {sum(making) / sum(playing):.1f} times as long as playing; "
        f"{statistics.median(sizes):.0f} KB (at most {max(sizes):.0f})"
    )
