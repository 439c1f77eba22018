"""Getting the games played: in batches, in threads, and in other processes."""
