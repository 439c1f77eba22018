"""ONNX files as users export them: each input is fed what it means, or is refused by name."""

import pickle

import numpy as np
import onnx
import pytest
from helpers import SAMPLES, dealt, python, refusal
from onnx import numpy_helper

from thirtyone.agents import Policy, load_agent
from thirtyone.evaluation import evaluate

WEIGHTS = np.random.default_rng(0).normal(size=(263, 8)).astype(np.float32)
PLAIN = Policy("compact", {"policy.0.weight": WEIGHTS.T, "policy.0.bias": np.zeros(8)}).agent()
SEEN, LOGITS = "float[N, 263] obs", "float[N, 8] out"
FILLED = "legal = Cast <to = 9> ({}) out = Where(legal, raw, low)"


def exported(inputs, body, outputs=LOGITS):
    """`raw` holds PLAIN's logits."""
    model = onnx.parser.parse_model(
        f'<ir_version: 9, opset_import: ["" : 18]> policy ({inputs}) => ({outputs})'
        "<float low = {-1e8}, float one = {1}>"
        f"{{ floats = Cast <to = 1> (obs) raw = MatMul(floats, weights) {body} }}"
    )
    model.graph.initializer.append(numpy_helper.from_array(WEIGHTS, "weights"))
    onnx.save(model, "model.onnx")
    return "model.onnx"


@pytest.mark.parametrize(
    "model",
    [
        (f"{SEEN}, bool[N, 8] action_masks", FILLED.format("action_masks")),
        (f"{SEEN}, float[N, 8] action_masks", FILLED.format("action_masks")),
        (f"{SEEN}, int64[N, A] Mask", FILLED.format("Mask")),
        ("int8[N, 8] masks, double[N, 263] obs", FILLED.format("masks")),
        (f"{SEEN}, float[N, 8] x1", FILLED.format("x1")),
        (f"{SEEN}, float[N, 8] x1", "shift = Log(x1) out = Add(raw, shift)"),
        (f"{SEEN}, float[N, 8] legal_moves", "out = Add(raw, legal_moves)"),
        (
            f"{SEEN}, float[N, 8] x1",
            FILLED.format("x1") + " chances = Softmax(out)",
            f"{LOGITS}, float[N, 8] chances",
        ),
        (
            f"{SEEN}, bool[N, 8] action_masks",
            FILLED.format("action_masks") + " actions = ArgMax <axis = 1, keepdims = 0> (out)",
            f"int64[N] actions, {LOGITS}",
        ),
        (
            f"{SEEN}, float[N, 8] h, bool[N, 8] action_masks",
            FILLED.format("action_masks") + " next = Add(h, one)",
            f"{LOGITS}, float[N, 8] next",
        ),
    ],
)
def test_a_model_that_takes_the_action_mask_plays_as_its_weights_do(model):
    agent = pickle.loads(pickle.dumps(load_agent(exported(*model))))
    ours, theirs = (evaluate(each, "random", games=60) for each in (PLAIN, agent))
    np.testing.assert_equal(theirs.outcomes, ours.outcomes)
    view = dealt("KH QH 2C", "2S 3D 5C").view(0)
    assert agent.act(view) == PLAIN.act(view)


@pytest.mark.parametrize(("name", "size"), [("x1", 8), ("x1", 5), ("hidden", 1)])
def test_an_input_that_comes_back_as_the_last_output_is_memory(name, size):
    body = f"next = Add({name}, one) total = ReduceMax({name}) out = Mul(raw, total)"
    outputs = f"{LOGITS}, float[N, {size}] next"
    agent = load_agent(exported(f"{SEEN}, float[N, {size}] {name}", body, outputs))
    game = dealt("KH QH 2C", "2S 3D 5C")
    assert list(agent.preferences(game.view(0)).values()) == pytest.approx([1 / 3] * 3)
    game.step(agent.act(game.view(0)))
    assert agent.preferences(game.view(0)) == pytest.approx(PLAIN.preferences(game.view(0)), 1e-3)


SAME, VALUED = "out = Identity(raw)", "out = Identity(raw) value = Add(extra, one)"


@pytest.mark.parametrize(
    ("model", "said"),
    [
        ((f"{SEEN}, float[N, 8] extra", "out = Add(raw, extra)"), "what its input 'extra' means"),
        ((f"{SEEN}, float[N, 3] extra", SAME), "what its input 'extra' means"),
        ((f"{SEEN}, bool[N, 64] padding_mask", SAME), "what its input 'padding_mask' means"),
        ((f"{SEEN}, float[N, 1] extra", VALUED, f"{LOGITS}, float[N, 1] value"), "'extra' means"),
        (
            (f"{SEEN}, float[N, 4] h, float[N, 4] extra", VALUED, f"{LOGITS}, float[N, 4] value"),
            "'extra' means",
        ),
        ((f"{SEEN}, bool[N, 8] mask", "out = Where(mask, low, raw)"), "'mask' bars the actions"),
        ((f"{SEEN}, bool[1, 8] mask", SAME), "'mask' takes exactly 1 rows"),
        ((f"{SEEN}, bool[N] episode_starts", SAME), "'episode_starts' must have the shape"),
        ((f"{SEEN}, string[N, 1] note", SAME), "'note' must hold numbers"),
        (("int64[N, 263] obs", SAME), "'obs' must hold floats"),
    ],
)
def test_any_other_input_is_refused_by_name(capsys, model, said):
    line = refusal(capsys, "evaluate", exported(*model))
    assert "model.onnx: " in line and said in line


@pytest.mark.parametrize(("chosen", "found"), [("", "1"), ("os.environ[KEY] = '0'", "0")])
def test_telemetry_is_off_before_the_import_unless_the_user_chose(chosen, found):
    done = python(
        "-c",
        "import os, sys\n"
        f"KEY = 'ORT_DISABLE_TELEMETRY'; os.environ.pop(KEY, None); {chosen}\n"
        "def stop_at_the_import(event, arguments):\n"
        "    if event == 'import' and arguments[0] == 'onnxruntime':\n"
        "        print(os.environ.get(KEY), flush=True)\n"
        "        os._exit(0)\n"
        "sys.addaudithook(stop_at_the_import)\n"
        "from thirtyone.agents import load_agent\n"
        f"load_agent({str(SAMPLES / 'policy-v1.onnx')!r})",
    )
    assert done.stdout.split() == [found], done.stderr
