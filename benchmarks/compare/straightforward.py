"""The straightforward design: the papers' three networks over their whole windows, every frame.

usage: straightforward.py FOLDER

It is the echo server plus the networks that `paper_networks.py` wrote to FOLDER. It checks no
sample and does no steering, and its features are the cheapest that fill the windows.
"""

import gc
import math
import sys
from functools import partial
from pathlib import Path

import numpy as np
from echo import Requests, Responses, serve

from farwalk.jit import Floats
from farwalk.loop import run_loop
from farwalk.predict.model import Model
from farwalk.wire import farwalk_pb2 as pb

NETWORKS = ("path", "saccade", "sickness")


class Window:
    def __init__(self, model: Model) -> None:
        self._run = model.session.run
        self._steps = np.zeros((1, *model.session.get_inputs()[0].shape[1:]), np.float32)

    def predict(self, *newest: float) -> Floats:
        self._steps[0, :-1] = self._steps[0, 1:]
        self._steps[0, -1, : len(newest)] = newest
        outputs: Floats = self._run(None, {"window": self._steps})[0][0]
        return outputs


async def walk(models: list[Model], requests: Requests, _: object) -> Responses:
    path, saccade, sickness = map(Window, models)
    last_x = last_z = last_yaw_rad = 0.0
    async for request in requests:
        if request.HasField("hello"):
            yield pb.WalkResponse(welcome={})
        elif request.HasField("frame"):
            frame = request.frame
            head, q = frame.head.position_m, frame.head.orientation
            gaze = frame.eyes[-1].gaze if frame.eyes else pb.Vector3()
            x, z, yaw_rad = head.x, head.z, 2 * math.atan2(q.y, q.w)
            moved = (x - last_x, z - last_z, yaw_rad - last_yaw_rad, gaze.x, gaze.y)
            last_x, last_z, last_yaw_rad = x, z, yaw_rad
            response = pb.WalkResponse()
            out, end_m = response.guidance, response.guidance.path.end_m
            out.sequence, out.time_ns = frame.sequence, frame.time_ns
            end_m.x, end_m.z = path.predict(*moved).tolist()
            out.saccade_probability = saccade.predict(moved[2]).item()
            out.sickness.level = sickness.predict(*moved).argmax().item()
            yield response


if __name__ == "__main__":
    loaded = [Model(Path(sys.argv[1], f"{name}.onnx")) for name in NETWORKS]
    gc.freeze()
    run_loop(serve(partial(walk, loaded)))
