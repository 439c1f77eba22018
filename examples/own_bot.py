"""A bot of your own: a function from a View to an action."""

from thirtyone.env import KNOCK, TAKE, THROW, View, score
from thirtyone.evaluation import evaluate


def bot(view: View) -> int:
    if len(view.hand) == 4:  # Throw whatever leaves the best score.
        return max(view.legal_actions, key=lambda throw: score(set(view.hand) - {throw - THROW}))
    if KNOCK in view.legal_actions and score(view.hand) >= 21 + len(view.history) // 4:
        return KNOCK
    if score([*view.hand, view.pile[-1]]) > score(view.hand) + 2:
        return TAKE
    return next(move for move in view.legal_actions if move not in (TAKE, KNOCK))


if __name__ == "__main__":
    for level in ("easy", "medium", "hard", "expert"):
        print(evaluate(bot, level, games=1000).summary)
