"""A user's network as an ONNX file, which plays without the module and without torch."""

import contextlib
import io
import json
import logging
import warnings
from typing import Any

import numpy as np
import torch

from ...agents.adapters.onnx import FORMAT, FORMAT_VERSION, onnx_agent, onnx_runtime
from ...agents.policy import MAX_FILE_BYTES
from ...env.support.extras import need_extra
from ..ppo.own_network import OwnSnapshot


class Exporter:
    """Tracing a module takes many seconds, so it is done once. Each save swaps the weights in."""

    def __init__(self, first: OwnSnapshot) -> None:
        need_extra("train", "training your own network", "onnxscript", "onnxruntime")
        onnx_runtime()  # Before torch's exporter can import it with telemetry on.
        network, actor = first.network, first.actor()
        if sum(each.nbytes for each in first.tensors.values()) > MAX_FILE_BYTES:
            raise ValueError(f"{network.owner} is over the limit of {MAX_FILE_BYTES >> 20} MiB")
        seen = network.examples()[0]
        try:
            self._model = _traced(actor, seen[:3])
            agent: Any = onnx_agent(self.exported(first), network.name)
            found = agent.policy.model(seen.numpy())
        except Exception as error:
            while error.__cause__:
                error = error.__cause__
            reason = (str(error).strip() or type(error).__name__).splitlines()[0]
            raise ValueError(f"{network.owner} cannot be exported to ONNX: {reason}") from error
        if not np.allclose(found, actor(seen)[0].detach(), rtol=1e-3, atol=1e-3, equal_nan=True):
            raise ValueError(f"{network.owner} gives other logits once exported to ONNX")

    def exported(self, snapshot: OwnSnapshot) -> bytes:
        from onnx import helper, numpy_helper

        for stored in self._model.graph.initializer:
            if (weights := snapshot.tensors.get(f"policy.{stored.name}")) is not None:
                dtype = helper.tensor_dtype_to_np_dtype(stored.data_type)
                stored.CopyFrom(numpy_helper.from_array(weights.astype(dtype), stored.name))
        header = {"format": FORMAT, "version": FORMAT_VERSION}
        header |= {"encoding": snapshot.network.encoding.name, "temperature": snapshot.temperature}
        helper.set_model_props(self._model, {"thirtyone": json.dumps(header)})
        return self._model.SerializeToString()


def _traced(actor: torch.nn.Module, observations: torch.Tensor) -> Any:
    """Without optimisation, which would fold weights together and lose their names."""
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
            program: Any = torch.onnx.export(
                actor,
                (observations,),
                input_names=["observations_in"],
                output_names=["logits_out", "values_out"],  # No buffer may share a name.
                dynamic_shapes=({0: torch.export.Dim("rows", max=2**31)},),  # For torch 2.7.
                dynamo=True,
                optimize=False,
                verbose=False,
            )
    finally:
        logging.disable(logging.NOTSET)
    model = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        del part.metadata_props[:]  # They hold the module's source lines and this machine's paths.
    return model
