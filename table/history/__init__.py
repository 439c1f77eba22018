"""What is kept between sittings: the list of games, their reviews, and a player's progress."""
