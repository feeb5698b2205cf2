"""Runs every kernel once, so that no live frame ever waits for the compiler."""

import logging
import math
import subprocess
import sys

import numba
import numpy as np

from farwalk.engine import Engine
from farwalk.jit import can_keep_kernels, kernels_of
from farwalk.predict.model import Models, load_models
from farwalk.redirect.limits import Limits
from farwalk.redirect.room import Room
from farwalk.service.pointing_warmup import warm_up_intents
from farwalk.steer.crowd import uncertainty_m
from farwalk.steer.field import solve
from farwalk.steer.methods import Steering
from farwalk.steer.planner import compile_for
from farwalk.tracking import frame as parts

log = logging.getLogger(__name__)

_FRAMES, _RATE_HZ = 90, 60


def compile_elsewhere() -> None:
    """Fill an empty cache from a child process. One that has compiled stays 180 MB larger."""
    done = kernels_of(__name__) / f"{sys.implementation.cache_tag}-numba-{numba.__version__}"
    if not done.exists() and can_keep_kernels():
        log.info("compiling, which only the first start does")
        command, nothing = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
        subprocess.run(command, stdin=nothing, stdout=nothing, check=True)
        done.mkdir(parents=True, exist_ok=True)


def warm_up(models: Models) -> None:
    room = Room.rectangle(2.0, 2.0)
    _walk(models, Steering(room))  # the classical methods, which stand in until a room is solved
    warm_up_intents(models)
    uncertainty_m(0.0)  # the live view calls it from Python
    # Last, because the demo compiles this part on its other core meanwhile.
    compile_for(solve(room, Limits()))


def _walk(models: Models, steering: Steering) -> None:
    engine, frames = Engine(models), np.zeros(1, parts.FRAME)
    engine.join(steering)
    frames["present"], frames["eye_count"] = parts.HEAD_POSE, 1
    frames["head_q"] = (0, 0, 0, 1)
    frames["eyes"]["present"], frames["eyes"]["gaze"] = parts.GAZE, (0, 0, 1)
    for i in range(_FRAMES):
        frames["time_ns"] = frames["eyes"]["time_ns"] = i * 1e9 / _RATE_HZ
        frames["head_m"] = (0, 1.6, 0.5 * math.sin(i / _RATE_HZ))
        engine.step(frames)
    engine.catch_up()


if __name__ == "__main__":
    warm_up(load_models())
