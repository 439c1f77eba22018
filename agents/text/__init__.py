"""Language models as players: the prompt, the reading of replies, and asking again."""
