"""Did a change help? Finished runs, grouped by their settings and compared across seeds."""
