"""The environment ids. A change to released observations or rewards gets a new id beside these."""

import gymnasium
import pettingzoo

ENV_ID = "thirtyone/ThirtyOne-v0"


def register() -> None:
    # The single-seat environments need opponents, so they are named here and imported on demand.
    if ENV_ID not in gymnasium.registry:
        gymnasium.register(
            ENV_ID,
            entry_point="thirtyone.agents.single_seat:SingleSeatEnv",
            vector_entry_point="thirtyone.agents.vector:make_vector_env",
        )
        pettingzoo.register("aec", ENV_ID, entry_point="thirtyone.env.aec:aec_env")
