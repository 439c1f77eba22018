"""Stepping games for the environments: restarts, rewards and threads."""
