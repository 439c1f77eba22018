"""Playing at a table: the turns, saving and messages that every front end shares."""
