"""What a replay shows beside its moves: the coach, an agent's probabilities, a model's replies."""

from collections.abc import Mapping, Sequence

from thirtyone.text import counted

from ..env import View, card_names, win_chances
from ..env.record import Record
from ..evaluation.coach.analysis import move_name
from ..evaluation.games import Asked, Notes
from ..evaluation.review import Decision, Performance, Review
from ..table.report import grade, reason_for
from ..table.wording import Narrator
from .drawing import Drawing, draw_advice, sparse
from .frames import Frame
from .practice import draw_exercise
from .watching import Probabilities

_ROOM_FOR_REPLIES = 200_000  # Characters in one page, so that it can still be mailed.


def notes_by_frame(
    frames: Sequence[Frame],
    record: Record,
    notes: Notes,
    probabilities: Probabilities,
    review: Review | None,
) -> dict[int, Drawing]:
    judged = {made.number: made for made in review.decisions} if review else {}
    longest = _longest_reply(notes.asked)
    frame_after, game, found = _frames_by_move(frames), record.start(), {}
    for number, action in enumerate([*record.moves, None]):
        view, note = game.view(game.to_move), {}
        if number in judged:
            note |= _coached(judged[number])
        if number in probabilities:
            note["probabilities"] = _likeliest_first(probabilities[number], view, action)
        if number in notes.asked:
            note |= _replies(notes.asked[number], longest)
        if action is None and notes.forfeit:
            note["fault"] = notes.forfeit.summary
        if note and number + 1 in frame_after:
            found[frame_after[number + 1]] = {"seat": view.seat, "position": _held(view), **note}
        if action is not None:
            game.step(action)
    return found


def graph_lines(frames: Sequence[Frame], review: Review, narrator: Narrator) -> list[Drawing]:
    """The coach's figure at each of a seat's moves, and the lives' own at each showdown."""
    frame_after, lines = _frames_by_move(frames), []
    for person in review.people:
        points = {0: person.start}
        points |= {
            frame_after[made.number + 1]: made.played.win_chance for made in person.decisions
        }
        for at, frame in enumerate(frames):
            if frame.winner is not None:
                points[at] = float(frame.winner == person.seat)
            elif at and frame.open.hand > frames[at - 1].open.hand:
                points[at] = _chance_before(frame, frames[at - 1])[person.seat]
        mistakes = [
            _draw_mistake(made, frames, frame_after[made.number + 1], narrator)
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
        "exercise": draw_exercise(made, frames[at - 1].open, narrator),
    }


def _frames_by_move(frames: Sequence[Frame]) -> dict[int, int]:
    """The frame in which each move, counted from 1, is made."""
    return {frame.move: at for at, frame in reversed(list(enumerate(frames)))}


def _chance_before(deal: Frame, showdown: Frame) -> tuple[float, ...]:
    dealer = next(seat for seat, player in enumerate(deal.open.players) if player.dealer)
    return win_chances([player.lives for player in showdown.open.players], dealer)


def _summary(person: Performance, narrator: Narrator) -> str:
    cost = f", which cost {-100 * person.skill:.1f} points in all" if person.mistakes else ""
    mistakes, decisions = counted(len(person.mistakes), "clear mistake"), len(person.decisions)
    return f"{narrator.names[person.seat]}: {mistakes} in {counted(decisions, 'decision')}{cost}."


def _held(view: View) -> str:
    offered = f", with {card_names(view.pile[-1:])} on the pile" if len(view.hand) == 3 else ""
    return f"Held {card_names(view.hand)}{offered}."


def _coached(made: Decision) -> Drawing:
    verdict = grade(made)
    return sparse(
        grade=f"{verdict[0].upper()}{verdict[1:]}.",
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
