"""Guidance messages to and from GUIDANCE rows."""

import math
import struct
from collections.abc import MutableSequence

import numpy as np

from farwalk.jit import Record
from farwalk.redirect.guidance import GAINS, GUIDANCE, MAX_NEIGHBOURS, NEIGHBOUR, POLICY, WINDOW
from farwalk.tracking.forecast import PATH, PATH_MODES, PATH_STEPS, SICKNESS
from farwalk.wire import farwalk_pb2 as pb
from farwalk.wire.layout import flat_format

_HEAD = struct.Struct(flat_format(GUIDANCE, before="policy"))
_PLAN = struct.Struct(flat_format(GAINS) + "dqq")  # and the standby heading, reset and hold
_WINDOW = struct.Struct(flat_format(WINDOW))
_NEIGHBOUR = struct.Struct(flat_format(NEIGHBOUR))
_PATH = struct.Struct(flat_format(PATH))
_SICKNESS = struct.Struct(flat_format(SICKNESS))
_POLICY_HEAD = flat_format(POLICY, before="gains")
# A row's parts that seldom change stay bytes, which are quick to compare with the last ones.
_ROW = struct.Struct(
    f"{_HEAD.format}{_POLICY_HEAD}{_PLAN.size}s{_WINDOW.size}sq"
    f"{MAX_NEIGHBOURS * _NEIGHBOUR.size}s{_PATH.size}s{_SICKNESS.size}s"
)
_ROW_BYTES = GUIDANCE.itemsize
_FAULTS = (pb.FAULT_TIME, pb.FAULT_HEAD, pb.FAULT_JUMP, pb.FAULT_EYE, pb.FAULT_SENSOR)  # by bit
_WRITES_PER_MESSAGE = 128
_SICKNESS_FIELDS = SICKNESS.names or ()


class GuidanceWriter:
    """Writes one stream's replies into one message, touching only the parts that changed."""

    def __init__(self, flip: int) -> None:
        self._flip = flip
        self._renew()

    def _renew(self) -> None:
        """A message frees nothing that was cleared from it until it is itself freed."""
        self._writes_left = _WRITES_PER_MESSAGE
        self.response = pb.WalkResponse()
        self.guidance = self.response.guidance
        self._status = (0, 0, False)
        self._plan = self._window = self._path = self._sickness = b""
        self._end_m: pb.FloorVector | None = None
        self._trajectories: list[tuple[pb.Trajectory, MutableSequence[float]]] = []
        self._neighbours: list[tuple[pb.Neighbour, pb.FloorVector, pb.FloorVector]] = []

    def write(self, rows: memoryview, row: int) -> bool:
        """Take one row from the bytes of a GUIDANCE array. Returns whether it has faults."""
        if not self._writes_left:
            self._renew()
        self._writes_left -= 1
        out = self.guidance
        # fmt: off
        (out.sequence, faults, set_aside, solved, path_x, path_z, saccade, _, out.time_ns, plan,
         window, others, crowd, path, sickness) = _ROW.unpack_from(rows, row * _ROW_BYTES)
        # fmt: on
        if math.isnan(saccade):
            out.ClearField("saccade_probability")
        else:
            out.saccade_probability = saccade
        if (status := (faults, set_aside, solved)) != self._status:
            self._status, out.set_aside_frames, out.room_solved = status, set_aside, solved
            out.faults[:] = [fault for bit, fault in enumerate(_FAULTS) if faults >> bit & 1]
        if plan != self._plan:
            self._write_plan(plan)
        if window != self._window:
            self._write_window(window)
        if others or self._neighbours:
            self._write_neighbours(crowd, others)
        if path != self._path:
            self._write_path(path)
        if (end_m := self._end_m) is not None:
            end_m.x, end_m.z = path_x, self._flip * path_z
        if sickness != self._sickness:
            self._write_sickness(sickness)
        return bool(faults)

    def _write_plan(self, data: bytes) -> None:
        self._plan, out, gains = data, self.guidance, self.guidance.gains
        # fmt: off
        (gains.translation, gains.rotation_left, gains.rotation_right, gains.curvature_rad_per_m,
         standby_rad, reset_after_id, out.hold) = _PLAN.unpack(data)
        # fmt: on
        if math.isnan(standby_rad):
            out.ClearField("standby_heading_rad")
        else:
            out.standby_heading_rad = standby_rad
        if reset_after_id < 0:
            out.ClearField("reset_after_id")
        else:
            out.reset_after_id = reset_after_id

    def _write_window(self, data: bytes) -> None:
        self._window, values = data, _WINDOW.unpack(data)
        if values[0]:
            window = self.guidance.window
            window.id, window.start_ns, window.end_ns, window.total_deg = values
        else:
            self.guidance.ClearField("window")

    def _write_neighbours(self, data: bytes, count: int) -> None:
        if count != len(self._neighbours):
            self.guidance.ClearField("neighbours")
            added = [self.guidance.neighbours.add() for _ in range(count)]
            self._neighbours = [(one, one.position_m, one.velocity_m_per_s) for one in added]
        rows = _NEIGHBOUR.iter_unpack(data)
        for (other, position, velocity), values in zip(self._neighbours, rows, strict=False):
            position.x, z, velocity.x, vz, other.uncertainty_m = values
            position.z, velocity.z = self._flip * z, self._flip * vz

    def _write_path(self, data: bytes) -> None:
        self._path, numbers = data, _PATH.unpack(data)
        if not numbers[0]:
            self.guidance.ClearField("path")
            self._end_m = None
            return
        path, size = self.guidance.path, 2 * PATH_STEPS
        if self._end_m is None:
            added = [path.trajectories.add() for _ in range(PATH_MODES)]
            self._end_m, self._trajectories = path.end_m, [(one, one.offsets_m) for one in added]
        path.radius_m, offsets_m = numbers[-1], list(numbers[1 + PATH_MODES :])
        if self._flip < 0:
            offsets_m[1::2] = [-z for z in offsets_m[1::2]]
        for i, (trajectory, along_m) in enumerate(self._trajectories):
            trajectory.probability = numbers[1 + i]
            along_m[:] = offsets_m[i * size : (i + 1) * size]

    def _write_sickness(self, data: bytes) -> None:
        self._sickness, values = data, _SICKNESS.unpack(data)
        if math.isnan(values[0]):
            self.guidance.ClearField("sickness")
        else:
            sickness = self.guidance.sickness
            for name, value in zip(_SICKNESS_FIELDS, values, strict=True):
                setattr(sickness, name, value)


def read_policy(guidance: pb.Guidance, flip: int, policy: Record) -> None:
    """Write the part of a message that a redirector acts on into a POLICY."""
    gains, window, has = guidance.gains, guidance.window, guidance.HasField
    others = [
        (n.position_m.x, flip * n.position_m.z, n.velocity_m_per_s.x, flip * n.velocity_m_per_s.z,
         n.uncertainty_m)
        for n in guidance.neighbours[:MAX_NEIGHBOURS]
    ]  # fmt: skip
    policy["received"], policy["time_ns"], policy["hold"] = True, guidance.time_ns, guidance.hold
    # A gain of 0 is a field that was left out; the redirector takes NaN as neutral.
    policy["gains"] = (
        gains.translation or math.nan,
        gains.rotation_left or math.nan,
        gains.rotation_right or math.nan,
        gains.curvature_rad_per_m,
    )
    policy["standby_heading_rad"] = (
        guidance.standby_heading_rad if has("standby_heading_rad") else math.nan
    )
    policy["reset_after_id"] = guidance.reset_after_id if has("reset_after_id") else -1
    policy["window"] = (window.id, window.start_ns, window.end_ns, window.total_deg)
    crowd = policy["crowd"]
    crowd["count"] = len(others)
    if others:
        crowd["others"][: len(others)] = others


def read_guidance(guidance: pb.Guidance, flip: int, row: Record) -> None:
    """Write a whole message into a blank GUIDANCE row."""
    has, path, sickness = guidance.HasField, guidance.path, guidance.sickness
    read_policy(guidance, flip, row["policy"])
    row["sequence"], row["set_aside_frames"] = guidance.sequence, guidance.set_aside_frames
    row["faults"] = sum(1 << bit for bit, fault in enumerate(_FAULTS) if fault in guidance.faults)
    row["room_solved"] = guidance.room_solved
    row["path_x"] = path.end_m.x if has("path") else math.nan
    row["path_z"] = flip * path.end_m.z if has("path") else math.nan
    row["saccade_probability"] = (
        guidance.saccade_probability if has("saccade_probability") else math.nan
    )
    if has("path"):
        into = row["path"]
        into["valid"], into["radius_m"] = True, path.radius_m
        into["probability"] = [one.probability for one in path.trajectories]
        offsets_m = np.array([list(one.offsets_m) for one in path.trajectories])
        into["offset_m"] = offsets_m.reshape(PATH_MODES, PATH_STEPS, 2) * (1, flip)
    row["grasp_probability"] = (
        guidance.left_grasp.probability if has("left_grasp") else math.nan,
        guidance.right_grasp.probability if has("right_grasp") else math.nan,
    )
    row["sickness"] = tuple(getattr(sickness, name) for name in _SICKNESS_FIELDS)
    if not has("sickness"):
        for name in ("level", "low", "high", "in_a_minute"):
            row["sickness"][name] = math.nan
