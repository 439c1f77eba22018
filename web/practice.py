"""A player's mistakes as positions to try again, with what the coach says to each try."""

from ..env import SHOW, TAKE, View
from ..evaluation.coach.analysis import move_name
from ..evaluation.review import Decision
from ..table.controller import keys_for, refusals, warning_for
from ..table.report import Verdict, verdicts
from ..table.scene import Scene
from ..table.wording import Narrator
from .drawing import Drawing, sparse


def draw_exercise(made: Decision, before: Scene, narrator: Narrator) -> Drawing:
    """`before` is the table on which the move was made. The keys are those of a live table."""
    view = made.view
    keys = keys_for(view.legal_actions, before.players[view.seat].cards)
    key_of = {action: key for key, action in keys.items()}
    return sparse(
        says="" if narrator.crowded else narrator.since_turn_of(view.seat, view.history),
        asks=f"{warning_for(view, narrator)} {_question(view)}".lstrip(),
        show=SHOW in view.legal_actions,
        tries={key_of[each.action]: _draw_try(each) for each in verdicts(made)},
        refusals=refusals(keys, view),
    )


def _question(view: View) -> str:
    if TAKE not in view.legal_actions:
        return "Which card do you throw?"
    *others, final = (move_name(view, action) for action in view.legal_actions)
    return f"Do you {', '.join(others)} or {final}?"


def _draw_try(verdict: Verdict) -> Drawing:
    move = verdict.move[0].upper() + verdict.move[1:]
    wrong = f"costs {verdict.cost:.1%} in win chance. Try again"
    says = f"{move} {'is right' if verdict.right else wrong}."
    return sparse(right=verdict.right, says=says, why=verdict.why)
