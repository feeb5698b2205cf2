"""Turn FOLDER/features.npy into Triton's requests. It runs in PyTriton's environment.

usage: pytriton_requests.py FOLDER
"""

import pickle
import sys
from pathlib import Path

import numpy as np
from tritonclient.grpc.service_pb2 import ModelInferRequest


def main(folder: str) -> None:
    requests = []
    for row in np.load(Path(folder, "features.npy")):
        request = ModelInferRequest(model_name="farwalk", raw_input_contents=[row.tobytes()])
        request.inputs.add(name="features", datatype="FP32", shape=[1, len(row)])
        requests.append(request.SerializeToString())
    Path(folder, "requests.pickle").write_bytes(pickle.dumps(requests))


if __name__ == "__main__":
    main(*sys.argv[1:])
