"""The commands for people who train and measure agents."""
