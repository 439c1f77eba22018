"""Play a language model on any OpenAI-compatible server. It needs `pip install openai`."""

import argparse
import os
import sys

from openai import OpenAI

from thirtyone.agents import CutOff, from_text
from thirtyone.evaluation import evaluate

SETTINGS = "OPENAI_BASE_URL", "OPENAI_API_KEY", "OPENAI_MODEL"
if missing := [name for name in SETTINGS if not os.environ.get(name)]:
    sys.exit(f"Set {' and '.join(missing)} in the environment.")
address, key, model = (os.environ[name] for name in SETTINGS)

# After a rate limit (429) or a lost connection, the client itself waits and tries again.
client = OpenAI(base_url=address, api_key=key, max_retries=6)

# Servers have several words for each way in which a reply can end. Any other is their failure.
FINISHED = None, "stop", "eos", "eos_token", "stop_sequence", "end_turn"
CUT_OFF = "length", "max_tokens", "model_length"


def ask(text: str) -> str:
    """An exception is an outage, so a server's failure is never counted as the model's move."""
    request = client.chat.completions.with_raw_response.create
    body = request(model=model, messages=[{"role": "user", "content": text}]).http_response.json()
    choice = (body.get("choices") or [{}])[0]
    message, ending = choice.get("message"), choice.get("finish_reason")
    error = body.get("error") or choice.get("error")  # Some servers send one with status 200.
    if error or not message or ending not in FINISHED + CUT_OFF:
        raise ConnectionError(f"the server gave no reply: {error or ending or body}")
    reply = message.get("content") or ""
    if isinstance(reply, list):
        reply = "".join(part["text"] for part in reply if part["type"] == "text")
    if not reply.strip():  # Some servers file all that the model said under its reasoning.
        reply = message.get("reasoning_content") or message.get("reasoning") or ""
    return CutOff(reply) if ending in CUT_OFF else reply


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
