"""The agent that asks a language model for each move, and asks again after a bad answer."""

import inspect
from collections.abc import Callable
from typing import Self

import msgspec

from thirtyone.text import counted

from ...env import View
from ...env.support.checks import shown, whole_number
from ..base import Agent, AgentError, SeededAgent, checked_action, for_game, name_of
from ..loading import AgentLike, load_agent
from . import prompts
from .parser import CutOff, parse_move

Ask = Callable[[str], str | None]
Prompt = Callable[[View], str]

MOST_RETRIES = 100
MOST_CALLS_AT_ONCE = 1024


class Exchange(msgspec.Struct, frozen=True):
    """One call of `ask`. `problem` says what was wrong with the reply, or is empty."""

    prompt: str
    reply: str
    problem: str
    cut_off: bool = False


class Asked(msgspec.Struct):
    """The calls that a text agent made for one move."""

    seat: int
    exchanges: list[Exchange]
    fell_back: bool = False


class TextAgent(SeededAgent):
    """What `from_text` returns. Its copies for each game share `ask`, and nothing else."""

    def __init__(
        self,
        ask: Ask,
        retries: int,
        concurrency: int,
        fallback: Agent | None,
        name: str,
        prompt: Prompt,
    ) -> None:
        super().__init__()
        self.ask, self.retries, self.concurrency = ask, retries, concurrency
        self.fallback, self.name, self.prompt = fallback, name, prompt
        self.asked: Asked | None = None
        """The calls behind its latest move or fault."""

    def for_game(self, seed: int | None) -> Self:
        twin = super().for_game(seed)
        if self.fallback is not None:
            twin.fallback = for_game(self.fallback, twin._key)
        return twin

    def act(self, view: View) -> int:
        """Whatever `ask` raises passes through."""
        self.asked = None
        if len(prompts.legal_moves(view)) == 1:
            return view.legal_actions[0]
        if not isinstance(question := self.prompt(view), str):
            raise AgentError(f"agent {self.name}: prompt must return text, not {shown(question)}")
        self.asked = asked = Asked(view.seat, log := [])
        for attempt in range(1, self.retries + 2):
            try:
                reply = self._reply_to(question)
            except Exception as error:
                log.append(Exchange(question, "", f"ask raised {type(error).__name__}"))
                raise
            try:
                action = parse_move(reply, view)
            except ValueError as error:
                log.append(Exchange(question, str(reply), str(error), isinstance(reply, CutOff)))
                # Complaints add up, so a model that never varies still meets a new prompt.
                question += f"\n\nYour reply {attempt} was not accepted. {error}"
            else:
                log.append(Exchange(question, str(reply), ""))
                return action
        if self.fallback is None:
            raise AgentError(
                f"agent {self.name} gave no legal move in {counted(len(log), 'reply', 'replies')}, "
                f"and has no fallback. It last replied {shown(log[-1].reply)}, "
                f"and was told: {log[-1].problem.removesuffix('.')}"
            )
        asked.fell_back = True
        return checked_action(self.fallback, view)

    def _reply_to(self, question: str) -> str:
        reply = self.ask(question)
        if reply is None:  # Providers send this for a reply that was withheld or cut short.
            return ""
        if not isinstance(reply, str):
            raise AgentError(
                f"agent {self.name}: ask must return the reply's text, not {shown(reply)}"
            )
        return reply


def from_text(
    ask: Ask,
    retries: int = 2,
    concurrency: int = 1,
    fallback: AgentLike | None = None,
    name: str | None = None,
    prompt: Prompt | None = None,
) -> TextAgent:
    """An agent from a function that sends a prompt to a language model and returns its reply.

    After a bad answer it asks again, up to `retries` times. Then `fallback` moves; without one,
    that is a fault. A match has at most `concurrency` calls of `ask` in flight, each in a thread.
    `prompt(view)` replaces the package's prompt.
    """
    if not callable(ask):
        raise ValueError(f"ask must be a function from a prompt to a reply, not {shown(ask)}")
    if inspect.iscoroutinefunction(ask):
        raise ValueError("ask must be a plain function, not async: concurrency overlaps its calls")
    if name is not None and not isinstance(name, str):
        raise ValueError(f"name must be text, not {shown(name)}")
    if prompt is not None and not callable(prompt):
        raise ValueError(f"prompt must be a function from a view to text, not {shown(prompt)}")
    return TextAgent(
        ask,
        whole_number(retries, "retries", 0, MOST_RETRIES),
        whole_number(concurrency, "concurrency", 1, MOST_CALLS_AT_ONCE),
        None if fallback is None else load_agent(fallback),
        name or name_of(ask),
        prompt or prompts.prompt,
    )
