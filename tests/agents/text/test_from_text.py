import pytest
from helpers import action, dealt

from thirtyone.agents import AgentError, CutOff, from_text, prompt
from thirtyone.env import TAKE


@pytest.fixture
def view():
    return dealt("AS KS QH", "2C 3D 5H").view(0)


class Script:
    """Gives its replies in order, raises those that are exceptions, and keeps the prompts."""

    def __init__(self, *replies):
        self.replies, self.asked = list(replies), []

    def __call__(self, text):
        self.asked.append(text)
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        return reply


def test_a_bad_answer_is_asked_again_with_what_was_wrong(view):
    ask = Script(None, "Move: show", "Move: knock")
    assert from_text(ask).act(view) == action("knock")
    first, second, third = ask.asked
    assert first == prompt(view) and second.startswith(first) and third.startswith(second)
    assert "empty" in second.removeprefix(first)
    assert "the stock is not empty" in third.removeprefix(second)


@pytest.mark.parametrize("retries", [0, 1, 3])
def test_spent_retries_are_a_fault_unless_there_is_a_fallback(view, retries):
    ask = Script(*["Move: pass"] * 10)
    with pytest.raises(AgentError, match=r"agent parrot gave no legal move.*Move: pass"):
        from_text(ask, retries, name="parrot").act(view)
    assert len(ask.asked) == retries + 1
    agent = from_text(ask, retries, fallback=lambda view: TAKE)
    assert agent.act(view) == TAKE
    assert (len(agent.asked.exchanges), agent.asked.fell_back) == (retries + 1, True)


@pytest.mark.parametrize("error", [ConnectionError("lost"), ValueError("bad key")])
def test_the_fallback_never_hides_an_exception_and_earlier_calls_are_kept(view, error):
    agent = from_text(Script("Hmm.", error), fallback="medium")
    with pytest.raises(type(error)) as raised:
        agent.act(view)
    kept = agent.asked.exchanges
    assert raised.value is error
    assert [each.reply for each in kept] == ["Hmm.", ""] and "ask raised" in kept[1].problem


def test_it_is_not_asked_when_only_one_move_is_legal(view, monkeypatch):
    monkeypatch.setattr(type(view), "legal_actions", (TAKE,))
    agent = from_text(Script())
    assert (agent.act(view), agent.asked) == (TAKE, None)


def test_a_random_fallback_follows_its_games_seed_whatever_other_games_do(view):
    agent = from_text(lambda text: "", retries=0, fallback="random")
    one, twin, other = (agent.for_game(seed) for seed in (1, 1, 2))
    alone = [one.act(view) for _ in range(20)]
    mixed, others = zip(*[(twin.act(view), other.act(view)) for _ in range(20)], strict=True)
    assert alone == list(mixed) != list(others)


def test_a_reply_that_is_not_text_is_the_programs_fault_and_not_the_models(view):
    with pytest.raises(AgentError, match="must return the reply's text"):
        from_text(Script({"content": "Move: draw"}), fallback="medium").act(view)


def test_a_reply_that_was_cut_off_is_a_bad_answer_whatever_it_says(view):
    agent = from_text(Script(CutOff("Move: knock"), "Move: take"))
    assert agent.act(view) == TAKE
    cut, whole = agent.asked.exchanges
    assert (cut.cut_off, whole.cut_off) == (True, False)
    assert cut.reply == "Move: knock" and "cut off" in whole.prompt


def test_a_prompt_of_ones_own_replaces_the_packages_and_keeps_the_retries(view):
    ask = Script("Hmm.", "Move: take")
    agent = from_text(ask, prompt=lambda view: f"Seat {view.seat}?")
    assert agent.for_game(1).act(view) == TAKE
    assert ask.asked[0] == "Seat 0?" and ask.asked[1].startswith("Seat 0?\n\nYour reply 1")
    assert from_text(ask).prompt is prompt
    with pytest.raises(AgentError, match="prompt must return text"):
        from_text(ask, fallback="medium", prompt=lambda view: None).act(view)


async def awaited(text):
    return text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"ask": "gpt"}, "ask must be a function"),
        ({"ask": awaited}, "not async"),
        ({"retries": -1}, "retries"),
        ({"concurrency": 0}, "concurrency"),
        ({"fallback": "mediun"}, "unknown agent"),
        ({"name": 3}, "name must be text"),
        ({"prompt": "Your move?"}, "prompt must be a function"),
    ],
)
def test_bad_arguments_are_refused_at_once(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        from_text(**{"ask": str, **arguments})
