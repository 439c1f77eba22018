"""The algorithm. Start at `learner.py`; nothing here knows of files or signals."""
