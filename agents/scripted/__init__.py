"""The four levels and the random player. Their play is frozen."""
