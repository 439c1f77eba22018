"""One search: what are these moves worth on these deals, with these players playing on?

`deals` says where the deals come from, `simulation` plays them out, and `comparison` tells the
moves apart. The coach, the review, the local best response and grading all go through those three.
"""
