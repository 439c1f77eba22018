"""What a replay shows beside its moves: the coach and its exercises, probabilities, and replies."""

from collections.abc import Iterator, Mapping, Sequence

from thirtyone.text import counted

from ..env import SHOW, TAKE, View, card_names, win_chances
from ..env.render.knocking import sentence
from ..evaluation.coach.analysis import MoveValue, move_name
from ..evaluation.games import Asked, Notes
from ..evaluation.review import Decision, Performance, Review
from ..table.controller import keys_for, refusals, warning_for
from ..table.history.frames import Frame
from ..table.report import grade, reason_for, reason_for_each
from ..table.wording import Narrator
from .drawing import Drawing, draw_advice, sparse
from .watching import Probabilities

_ROOM_FOR_REPLIES = 200_000  # Characters in one page, so that it can still be mailed.


def notes_on(
    frames: Sequence[Frame], notes: Notes, probabilities: Probabilities, review: Review | None
) -> Iterator[tuple[int, Drawing]]:
    """Each with its frame's place."""
    judged = {made.number: made for made in review.decisions} if review else {}
    longest = _longest_reply(notes.asked)
    for at, frame in enumerate(frames):
        if (view := frame.view) is None or (number := frame.number) is None:
            continue
        note = _coached(judged[number]) if number in judged else {}
        if number in probabilities:
            note["probabilities"] = _likeliest_first(probabilities[number], view, frame.action)
        if number in notes.asked:
            note |= _replies(notes.asked[number], longest)
        if frame.action is None and notes.forfeit:
            note["fault"] = notes.forfeit.summary
        if note:
            yield at, {"seat": view.seat, "position": _held(view), **note}


def graph_lines(frames: Sequence[Frame], review: Review, narrator: Narrator) -> list[Drawing]:
    """The coach's figure at each of a seat's moves, and the lives' own at each showdown."""
    frame_after, lines = {frame.number: at for at, frame in enumerate(frames)}, []
    for person in review.people:
        points = {0: person.start}
        points |= {frame_after[made.number]: made.played.win_chance for made in person.decisions}
        for at, frame in enumerate(frames):
            if frame.winner is not None:
                points[at] = float(frame.winner == person.seat)
            elif at and frame.open.hand > frames[at - 1].open.hand:
                lives = [player.lives for player in frames[at - 1].open.players]
                points[at] = win_chances(lives, frame.open.dealer)[person.seat]
        mistakes = [
            _draw_mistake(made, frames, frame_after[made.number], narrator)
            for made in person.mistakes
        ]
        lines.append(
            {
                "seat": person.seat,
                "summary": _summary(person, narrator),
                "points": [[at, round(chance, 3)] for at, chance in sorted(points.items())],
                "mistakes": mistakes,
            }
        )
    return lines


def _draw_mistake(made: Decision, frames: Sequence[Frame], at: int, narrator: Narrator) -> Drawing:
    return {
        "frame": at,
        "chance": round(made.played.win_chance, 3),
        "says": f"move {made.number + 1}, {made.played.move}, which cost {made.cost:.1%}",
        "exercise": _draw_exercise(made, frames[at - 1], narrator),
    }


def _draw_exercise(made: Decision, before: Frame, narrator: Narrator) -> Drawing:
    """`before` is the table on which the move was made. The keys are those of a live table."""
    view, why = made.view, reason_for_each(made)
    keys = keys_for(view.legal_actions, before.open.players[view.seat].cards)
    key_of = {action: key for key, action in keys.items()}
    return sparse(
        says="" if narrator.crowded else narrator.since_turn_of(view.seat, view.history),
        asks=f"{warning_for(view, narrator)} {_question(view)}".lstrip(),
        show=SHOW in view.legal_actions,
        tries={key_of[each.action]: _draw_try(each, why[each.action]) for each in made.moves},
        refusals=refusals(keys, view),
    )


def _question(view: View) -> str:
    if TAKE not in view.legal_actions:
        return "Which card do you throw?"
    *others, final = (move_name(view, action) for action in view.legal_actions)
    return f"Do you {', '.join(others)} or {final}?"


def _draw_try(tried: MoveValue, why: str) -> Drawing:
    verdict = f"costs {tried.charge:.1%} in win chance. Try again" if tried.charge else "is right"
    return sparse(right=not tried.charge, says=sentence(f"{tried.move} {verdict}"), why=why)


def _summary(person: Performance, narrator: Narrator) -> str:
    cost = f", which cost {-100 * person.skill:.1f} points in all" if person.mistakes else ""
    mistakes, decisions = counted(len(person.mistakes), "clear mistake"), len(person.decisions)
    return f"{narrator.names[person.seat]}: {mistakes} in {counted(decisions, 'decision')}{cost}."


def _held(view: View) -> str:
    offered = f", with {card_names(view.pile[-1:])} on the pile" if len(view.hand) == 3 else ""
    return f"Held {card_names(view.hand)}{offered}."


def _coached(made: Decision) -> Drawing:
    return sparse(
        grade=sentence(grade(made)),
        cost=f"{made.cost:.1%}" if made.cost else None,
        advice=draw_advice(made.moves, reason_for(made), made.action),
    )


def _likeliest_first(chances: Mapping[int, float], view: View, played: int | None) -> list[Drawing]:
    return [
        sparse(move=move_name(view, action), probability=f"{chance:.1%}", played=action == played)
        for action, chance in sorted(chances.items(), key=lambda item: -item[1])
    ]


def _longest_reply(asked: Mapping[int, Asked]) -> int:
    """The length to which the longest replies are cut, so that all of them fit."""
    lengths = sorted(len(each.reply) for move in asked.values() for each in move.exchanges)
    room = _ROOM_FOR_REPLIES
    for shorter, length in enumerate(lengths):
        if length > (share := room // (len(lengths) - shorter)):
            return max(share, 200)
        room -= length
    return _ROOM_FOR_REPLIES


def _replies(asked: Asked, longest: int) -> Drawing:
    def ending(reply: str) -> str:
        cut = len(reply) - longest
        return f"[{counted(cut, 'character')} left out] …{reply[cut:]}" if cut > 0 else reply

    replies = [
        sparse(text=ending(each.reply) or "(empty)", problem=each.problem)
        for each in asked.exchanges
    ]
    return sparse(replies=replies, fellBack=asked.fell_back)
