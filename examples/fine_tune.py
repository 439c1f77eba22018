"""Teach a small language model the game, on a CPU. It needs `pip install trl`, and two files:

thirtyone dataset --positions 2000 --out train.jsonl --seed 1
thirtyone dataset --positions 300 --out test.jsonl --seed 2
"""

import json
from pathlib import Path

import numpy as np
from datasets import Dataset, load_dataset
from transformers import AutoModelForCausalLM, pipeline, set_seed
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from thirtyone.agents import move_reward

MODEL, TUNED = "HuggingFaceTB/SmolLM2-135M-Instruct", "tuned"
ON_A_CPU = {"use_cpu": True, "activation_checkpointing": False, "save_steps": 50}


def shortened(line: dict) -> dict:
    """Without the rules and the earlier turns, a prompt has a fifth of the tokens to pay for.

    The tuned model knows only such prompts, so seat it with a `prompt=` that cuts the same way.
    """
    text = line["prompt"][0]["content"]
    return {"prompt": [{"role": "user", "content": text[text.index("Stock:") :]}]}


def measure(model: str, test: Dataset, label: str) -> None:
    set_seed(0)
    chat = pipeline("text-generation", model, dtype="bfloat16")
    settings = {"do_sample": True, "temperature": 0.7, "max_new_tokens": 48, "batch_size": 20}
    replies = [each[0]["generated_text"][-1:] for each in chat(list(test["prompt"]), **settings)]
    Path(f"replies-{label}.json").write_text(json.dumps(replies))
    rewards = np.array(move_reward(replies, **test.to_dict()))
    by_chance = np.array([max(values) - np.mean(values) for values in test["values"]])
    given_up = np.where(rewards == -1, by_chance, -rewards)  # A refusal counts as a random move.
    print(f"{label}: {np.mean(rewards == -1):.1%} of {len(test)} replies were refused")
    figures = {"gives up": given_up, "random": by_chance, "gain": by_chance - given_up}
    for name, chances in figures.items():
        print(f"  {name}: {chances.mean():.2%} ± {1.96 * chances.std() / len(test) ** 0.5:.2%}")


data = load_dataset("json", data_files={"train": "train.jsonl", "test": "test.jsonl"})
data = data.map(shortened)

# Only the top third of the layers learn, to save time.
model = AutoModelForCausalLM.from_pretrained(MODEL, dtype="bfloat16").requires_grad_(False)
model.model.layers[-10:].float().requires_grad_()
settings = SFTConfig(TUNED, learning_rate=1e-3, warmup_steps=10, num_train_epochs=1, **ON_A_CPU)
trainer = SFTTrainer(model, settings, train_dataset=data["train"])
trainer.train()
trainer.save_model()
measure(MODEL, data["test"], "before")
measure(TUNED, data["test"], "after")

# Reinforcement learning takes the same lines. A few steps only show how it is set up.
settings = GRPOConfig("grpo", max_steps=3, max_completion_length=16, logging_steps=1, **ON_A_CPU)
GRPOTrainer(TUNED, move_reward, settings, train_dataset=data["train"]).train()
