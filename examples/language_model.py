"""Play a language model on any OpenAI-compatible server. It needs `pip install openai`."""

import argparse
import os
import sys

from openai import OpenAI

from thirtyone.agents import from_text
from thirtyone.evaluation import evaluate

SETTINGS = "OPENAI_BASE_URL", "OPENAI_API_KEY", "OPENAI_MODEL"
if missing := [name for name in SETTINGS if not os.environ.get(name)]:
    sys.exit(f"Set {' and '.join(missing)} in the environment.")
address, key, model = (os.environ[name] for name in SETTINGS)

# After a rate limit (429) or a lost connection, the client itself waits and tries again.
client = OpenAI(base_url=address, api_key=key, max_retries=6)


def ask(text: str) -> str:
    reply = client.chat.completions.create(
        model=model, messages=[{"role": "user", "content": text}]
    )
    return (reply.choices[0].message.content or "") if reply.choices else ""


# A random fallback lends the model no skill, and the result says how often it moved.
agent = from_text(ask, concurrency=8, fallback="random", name=model)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vs", default="medium")
    parser.add_argument("--games", type=int, default=10)
    parser.add_argument("--save", help="a folder for the games, with their prompts and replies")
    options = parser.parse_args()
    try:
        print(evaluate(agent, options.vs, games=options.games, save=options.save))
    except ValueError as error:
        sys.exit(str(error))
