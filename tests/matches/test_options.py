"""A result follows from the agents, the rules and the seed, and from no option."""

import importlib
import itertools
import sys
import textwrap
from pathlib import Path

import pytest
from helpers import SAMPLES

from thirtyone.agents import from_logits, load_agent
from thirtyone.agents.hosting import isolation
from thirtyone.agents.hosting.child import Child
from thirtyone.env import Rules
from thirtyone.evaluation import evaluate
from thirtyone.evaluation.matches import match
from thirtyone.evaluation.matches.playing import executor

SETTINGS = """
    import dataclasses
    @dataclasses.dataclass(slots=True)
    class Settings:
        place: int = 0
    settings = Settings()
"""
KINDS = """
    import functools, random, threading, zlib
    import numpy as np
    from thirtyone.agents import from_logits, from_policy, from_text
    from kind_settings import settings

    def function(view):
        return view.legal_actions[sum(view.hand) % len(view.legal_actions)]

    def tuned(view):
        import kind_settings
        return view.legal_actions[min(settings.place, kind_settings.settings.place)]

    class Class:
        def __init__(self, step=1):
            self.step = step
        def reset(self, seed):
            self.turn = seed
        def act(self, view):
            self.turn += self.step
            return view.legal_actions[self.turn % len(view.legal_actions)]

    class Learner:
        "Its reset forgets nothing, and leaves its generator alone."
        def __init__(self, lock=None):
            self.games, self.rng, self.lock = 0, random.Random(), lock
        def reset(self, seed):
            self.games += 1
        def act(self, view):
            return self.rng.choice(view.legal_actions[: self.games + 1])

    def logits(seen):
        return seen[:, :8] + seen[:, 8:16]

    def ask(prompt):
        return ("Move: knock", "Move: draw", "Hmm")[zlib.crc32(prompt.encode()) % 3]

    partial = functools.partial(Class, 2)
    learner, locked = Learner(), Learner(threading.Lock())
    model = from_logits(logits, temperature=1.0)
    recurrent = from_logits(lambda seen, old: (logits(seen) + old, old + seen[:, 16:24]), memory=8)
    batched = from_policy(lambda seen, masks: (masks * (9 + logits(seen))).argmax(1), batched=True)
    single = from_policy(lambda seen, mask: int(np.flatnonzero(mask)[-1]))
    text, overlapping = (from_text(ask, 1, calls, "easy") for calls in (1, 2))
"""
SPIEL = """
    from open_spiel.python.policy import UniformRandomPolicy
    from thirtyone.agents import from_open_spiel
    from thirtyone.env import Rules
    from thirtyone.env.open_spiel import ThirtyOneGame
    agent = from_open_spiel(UniformRandomPolicy(ThirtyOneGame(rules=Rules(lives=1))))
"""
OBJECTS = "function tuned Class partial learner locked model recurrent batched single text"
NAMED = "easy", "net", "kinds.py:Class", "spiel.py", str(SAMPLES / "policy-v1.onnx")
NET = load_agent("net-v1").policy
OPPONENTS = "easy", from_logits(NET.logits, NET.encoding.name)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The agents' folder, and idle processes that have it on their path. Each costs a second."""
    folder, idle = tmp_path_factory.mktemp("kinds"), []
    for name, source in {"kinds": KINDS, "kind_settings": SETTINGS, "spiel": SPIEL}.items():
        (folder / f"{name}.py").write_text(textwrap.dedent(source))
    yield folder, idle
    for child in idle:
        child.stop()


@pytest.fixture
def kinds(home, monkeypatch):
    folder, idle = home

    class Borrowed:
        def __init__(self, name):
            self.child, self.alive = idle.pop() if idle else Child(name), True

        def __getattr__(self, name):
            return getattr(self.child, name)

        def stop(self):
            idle.extend([self.child] * self.alive)
            self.alive = False

    monkeypatch.syspath_prepend(folder)
    for module in (executor, isolation):
        monkeypatch.setattr(module, "Child", Borrowed)
    for name in ("_SECONDS_ALONE", "_SECONDS_WORTH_WORKERS"):
        monkeypatch.setattr(executor, name, -1)
    # Grading is slow, and begins only when the games are over.
    monkeypatch.setattr(match, "grade_games", lambda games, *_: len(games))
    yield importlib.import_module("kinds")
    del sys.modules["kinds"], sys.modules["kind_settings"]


@pytest.mark.parametrize("kind", [*OBJECTS.split(), *NAMED], ids=lambda kind: Path(kind).name)
def test_no_option_changes_a_result(kinds, home, kind):
    kinds.settings.place = 1
    given = {"text": [kinds.text, kinds.overlapping], "tuned": ["kinds:tuned"]}
    agents = given.get(kind) or [
        str(home[0] / kind) if ".py" in kind else getattr(kinds, kind, kind)
    ]
    games = 4 if kind == "text" else 12  # Each of its replies waits for the disk.
    folders, found = map(str, itertools.count()), {}
    for agent, seconds in itertools.product(agents, (None, 30)):
        with (
            match.entered([agent], 2, True, seconds) as (entrant,),
            match.entered(OPPONENTS, 2, True, None) as opponents,
        ):
            for workers, *flags in itertools.product((1, 2), *[(False, True)] * 3):
                # Each opponent gets every other mix, and so every mix of any four of the options.
                opponent = opponents[(workers + sum(flags) + bool(seconds)) % 2]
                options = dict(zip(("save", "forfeit", "grade"), flags, strict=True))
                options |= {"save": next(folders) if flags[0] else None, "workers": workers}
                result = evaluate(entrant, opponent, 2, games, Rules(lives=1), **options)
                assert result.faults == {"agent": 0, "opponent": 0}
                found.setdefault(opponent.name, set()).add(result.outcomes.tobytes())
    assert [len(each) for each in found.values()] == [1, 1]


def test_a_setting_that_was_changed_after_the_import_counts_everywhere(kinds):
    usual = evaluate("kinds:tuned", "easy", games=40, workers=1)
    kinds.settings.place = 1
    assert evaluate("kinds:tuned", "easy", games=40, workers=2) != usual
    Path("apart").mkdir()
    Path("apart/bot.py").write_text(
        "import kind_settings as s\nact = lambda view: view.legal_actions[s.settings.place]"
    )
    changed = evaluate("kinds:tuned", "easy", games=40, workers=1)
    timed = evaluate(Path("apart/bot.py").absolute(), "easy", games=40, move_seconds=30)
    assert timed.outcomes.tolist() == changed.outcomes.tolist()
    with match.entered(["apart/bot.py", "kinds:tuned", "net"], 2, False, None) as entrants:
        assert [each.portable for each in entrants] == [False, False, True]


def test_each_games_copy_of_an_object_has_its_own_random_numbers(kinds):
    games = []
    evaluate(kinds.learner, "easy", games=40, on_game=games.append)
    openings = {
        game.moves[0] for game in games if game.fixture.start(game.deal).to_move == game.seat
    }
    assert len(openings) == 2 and kinds.learner.games == 0
