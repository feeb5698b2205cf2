"""NVIDIA's PyTriton, serving farwalk's own ONNX files. It runs in an environment of its own.

usage: pytriton_server.py MODELS QUEUE_DELAY_US

It gets every favour: the features arrive ready-made, nothing is steered, a frame is one request on
a stream, and one callback runs the slow models only for the rows that are due.
"""

import gc
import json
import os
import socket
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from pytriton.decorators import batch
from pytriton.model_config import DynamicBatcher, ModelConfig, Tensor
from pytriton.triton import Triton, TritonConfig

NAMES = ("saccade", "path", "sickness")  # a row has their features, NaN if one is not due
MAX_BATCH = 256


class Networks:
    def __init__(self, models: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.parts, self.inputs, self.outputs = [], 0, 0
        for name in NAMES:
            session = onnxruntime.InferenceSession(Path(models, f"{name}.onnx"), options)
            shape = session.get_inputs()[0].shape[1:]
            example = {"features": np.zeros((1, *shape), np.float32)}
            inputs = slice(self.inputs, self.inputs + example["features"].size)
            outputs = slice(self.outputs, self.outputs + session.run(None, example)[0].size)
            self.parts.append((session, shape, inputs, outputs))
            self.inputs, self.outputs = inputs.stop, outputs.stop

    def infer(self, features: Any) -> dict[str, Any]:
        results = np.zeros((len(features), self.outputs), np.float32)
        for session, shape, inputs, outputs in self.parts:
            if (due := ~np.isnan(features[:, inputs.start])).any():
                rows = features[due, inputs].reshape(-1, *shape)
                results[due, outputs] = session.run(None, {"features": rows})[0]
        return {"results": results}


def main(models: str, queue_delay_us: str) -> None:
    networks = Networks(models)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = TritonConfig(
        grpc_address="127.0.0.1", grpc_port=port, allow_http=False, allow_metrics=False
    )
    with redirect_stdout(None), Triton(config=config) as triton:  # it prints its log
        batcher = DynamicBatcher(max_queue_delay_microseconds=int(queue_delay_us))
        triton.bind(
            "farwalk",
            batch(networks.infer),
            [Tensor(name="features", dtype=np.float32, shape=(networks.inputs,))],
            [Tensor(name="results", dtype=np.float32, shape=(networks.outputs,))],
            config=ModelConfig(max_batch_size=MAX_BATCH, batcher=batcher),
        )
        gc.freeze()
        print(json.dumps({"address": f"127.0.0.1:{port}"}), file=sys.__stdout__, flush=True)
        os.read(0, 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
