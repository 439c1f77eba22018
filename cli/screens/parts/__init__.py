"""What the screens are made of: cards, the felt, choosers, and the handling of keys."""
