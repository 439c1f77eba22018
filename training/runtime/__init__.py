"""The plumbing of a run: its folder, ranks, signals, devices and log."""
