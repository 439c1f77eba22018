"""The commands for people who play."""
