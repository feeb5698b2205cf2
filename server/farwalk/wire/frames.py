"""Frame messages to and from FRAME rows."""

import math
import struct
from collections.abc import Sequence

import numpy as np

from farwalk.jit import Record, Records
from farwalk.tracking import frame as parts
from farwalk.tracking.frame import EYE, FRAME, HAND, MAX_EYE_SAMPLES
from farwalk.wire import farwalk_pb2 as pb
from farwalk.wire.layout import flat_format

Numbers = Sequence[float]

_CORE = struct.Struct(flat_format(FRAME, before="eyes"))
_EYE = struct.Struct(flat_format(EYE))
_FRAME_BYTES, _EYE_BYTES, _EYES_AT = FRAME.itemsize, EYE.itemsize, _CORE.size
_HAND = struct.Struct(flat_format(HAND))
_HANDS_AT = _EYES_AT + MAX_EYE_SAMPLES * _EYE_BYTES
_NO_POSE: tuple[float, ...] = (0.0,) * 7
_READINGS = (
    ("heart_rate_bpm", parts.HEART_RATE),
    ("skin_conductance_us", parts.SKIN_CONDUCTANCE),
)
_EYE_READINGS = (
    ("openness_left", parts.OPENNESS_LEFT),
    ("openness_right", parts.OPENNESS_RIGHT),
    ("pupil_left_mm", parts.PUPIL_LEFT),
    ("pupil_right_mm", parts.PUPIL_RIGHT),
)


def _read_pose(pose: pb.Pose, flip: int, placed: int, turned: int) -> tuple[int, tuple[float, ...]]:
    """Each call into protobuf is dear, so it asks only of a zero whether it was given."""
    p, q = pose.position_m, pose.orientation
    y, w = p.y, q.w
    if not (y or pose.HasField("position_m")):
        placed = 0
    if not (w or pose.HasField("orientation")):
        turned = 0
    return placed | turned, (p.x, y, flip * p.z, flip * q.x, flip * q.y, q.z, w)


def _read_transform(pose: pb.Pose, flip: int) -> tuple[float, ...]:
    p, q = pose.position_m, pose.orientation
    y, w = flip * q.y, q.w
    yaw_rad = 2 * math.atan2(y, w) if y or w or not pose.HasField("orientation") else math.nan
    return p.x, p.y, flip * p.z, yaw_rad


def _read_eye(eye: pb.EyeSample, flip: int, rows: memoryview, start: int) -> None:
    has, gaze = eye.HasField, eye.gaze
    z, left, right = gaze.z, eye.openness_left, eye.openness_right
    left_mm, right_mm = eye.pupil_left_mm, eye.pupil_right_mm
    present = (
        (parts.GAZE if z or has("gaze") else 0)
        | (parts.OPENNESS_LEFT if left or has("openness_left") else 0)
        | (parts.OPENNESS_RIGHT if right or has("openness_right") else 0)
        | (parts.PUPIL_LEFT if left_mm or has("pupil_left_mm") else 0)
        | (parts.PUPIL_RIGHT if right_mm or has("pupil_right_mm") else 0)
    )
    _EYE.pack_into(
        rows, start, eye.time_ns, present, gaze.x, gaze.y, flip * z, left, right, left_mm, right_mm
    )


def _read_hands(frame: pb.Frame, flip: int, rows: memoryview, start: int) -> None:
    for hand in (frame.left, frame.right):
        present, pose = _read_pose(hand.pose, flip, parts.HAND_POSITION, parts.HAND_ORIENTATION)
        _HAND.pack_into(rows, start, present | parts.GRIP * hand.HasField("grip"), *pose, hand.grip)
        start += HAND.itemsize


class FrameReader:
    """Reads one stream's frames. Events wait here for the frame that they take effect with."""

    def __init__(self, slot: int, flip: int, hands: bool = False) -> None:
        self.slot, self.flip, self._hands = slot, flip, hands
        self.teleported = False
        self.sickness_report: float | None = None
        self.susceptibility: float | None = None

    def note(self, event: pb.Event) -> None:
        """Keep what an event adds to the next frame, if anything."""
        kind = event.WhichOneof("kind")
        if kind == "teleported":
            self.teleported = True
        elif kind == "new_person":
            self.sickness_report = self.susceptibility = None
        elif kind == "sickness_report":
            self.sickness_report = event.sickness_report
        elif kind == "susceptibility":
            self.susceptibility = event.susceptibility

    def read(self, frame: pb.Frame, server_time_s: float, rows: memoryview, row: int) -> None:
        """Write one FRAME into `rows`, the bytes of a FRAME array: quicker than field by field."""
        flip, has, present = self.flip, frame.HasField, 0
        head = body = _NO_POSE
        heart_rate_bpm = skin_conductance_us = report = susceptibility = 0.0
        if has("head"):
            placed = parts.HEAD_POSITION | (0 if frame.height_unknown else parts.HEAD_HEIGHT)
            present, head = _read_pose(frame.head, flip, placed, parts.HEAD_ORIENTATION)
        if has("body"):
            bits, body = _read_pose(frame.body, flip, parts.BODY_POSITION, parts.BODY_ORIENTATION)
            present |= bits
        world = _read_transform(frame.room_to_world, flip)
        if has("heart_rate_bpm"):
            present, heart_rate_bpm = present | parts.HEART_RATE, frame.heart_rate_bpm
        if has("skin_conductance_us"):
            present |= parts.SKIN_CONDUCTANCE
            skin_conductance_us = frame.skin_conductance_us
        if self.sickness_report is not None:
            present, report = present | parts.SICKNESS_REPORT, self.sickness_report
        if self.susceptibility is not None:
            present, susceptibility = present | parts.SUSCEPTIBILITY, self.susceptibility
        eyes, start = frame.eyes[-MAX_EYE_SAMPLES:], row * _FRAME_BYTES
        # fmt: off
        _CORE.pack_into(
            rows, start, self.slot, frame.sequence, frame.time_ns, server_time_s,
            frame.round_trip_s, present, frame.origin_epoch, frame.unworn, self.teleported,
            frame.reset_id, frame.resetting, *head, *world, frame.injected_yaw_rad, *body,
            heart_rate_bpm, skin_conductance_us, report, susceptibility, len(eyes),
        )
        # fmt: on
        at = start + _EYES_AT
        for eye in eyes:
            _read_eye(eye, flip, rows, at)
            at += _EYE_BYTES
        if self._hands:
            _read_hands(frame, flip, rows, start + _HANDS_AT)
        self.teleported, self.sickness_report, self.susceptibility = False, None, None


def bytes_of(rows: Records) -> memoryview:
    return rows.view(np.uint8).data


def write_pose(pose: pb.Pose, position_m: Numbers | None, q: Numbers | None, flip: int) -> None:
    """Fill in whichever of the two is given, in Unity's axes."""
    if position_m is not None:
        into = pose.position_m
        into.x, into.y, into.z = position_m[0], position_m[1], flip * position_m[2]
    if q is not None:
        turn = pose.orientation
        turn.x, turn.y, turn.z, turn.w = flip * q[0], flip * q[1], q[2], q[3]


def requests_of(row: Record, flip: int = 1) -> list[pb.WalkRequest]:
    """The messages that stand for a FRAME: its events, if any, and then the frame."""
    (_, sequence, time_ns, _, round_trip_s, present, epoch, unworn, teleported, reset_id, resetting,
     *values, eye_count) = _CORE.unpack_from(data := row.tobytes())  # fmt: skip
    head, world, injected_rad, body = values[:7], values[7:11], values[11], values[12:19]
    *readings, report, susceptibility = values[19:]
    request = pb.WalkRequest()
    frame = request.frame
    frame.sequence, frame.time_ns, frame.round_trip_s = sequence, time_ns, round_trip_s
    frame.origin_epoch, frame.unworn, frame.injected_yaw_rad = epoch, bool(unworn), injected_rad
    frame.reset_id, frame.resetting = reset_id, bool(resetting)
    frame.height_unknown = not present & parts.HEAD_HEIGHT
    for pose, numbers, placed, turned in (
        (frame.head, head, parts.HEAD_POSITION, parts.HEAD_ORIENTATION),
        (frame.body, body, parts.BODY_POSITION, parts.BODY_ORIENTATION),
    ):
        position_m = numbers[:3] if present & placed else None
        write_pose(pose, position_m, numbers[3:] if present & turned else None, flip)
    if any(world):
        half_rad = world[3] / 2 if math.isfinite(world[3]) else math.nan
        turn = (0.0, math.sin(half_rad), 0.0, math.cos(half_rad))
        write_pose(frame.room_to_world, world[:3], turn, flip)
    _write_readings(frame, _READINGS, readings, present)
    for i in range(eye_count):
        eye_ns, given, x, y, z, *readings = _EYE.unpack_from(data, _EYES_AT + i * _EYE_BYTES)
        eye = frame.eyes.add(time_ns=eye_ns)
        if given & parts.GAZE:
            eye.gaze.x, eye.gaze.y, eye.gaze.z = x, y, flip * z
        _write_readings(eye, _EYE_READINGS, readings, given)
    for side, (given, *numbers, grip) in enumerate(_HAND.iter_unpack(data[_HANDS_AT:])):
        if given:
            hand, oriented = getattr(frame, parts.SIDES[side]), given & parts.HAND_ORIENTATION
            position_m = numbers[:3] if given & parts.HAND_POSITION else None
            write_pose(hand.pose, position_m, numbers[3:] if oriented else None, flip)
            _write_readings(hand, (("grip", parts.GRIP),), [grip], given)
    events = [pb.Event(teleported=pb.Notice())] if teleported else []
    if present & parts.SICKNESS_REPORT:
        events.append(pb.Event(sickness_report=report))
    if present & parts.SUSCEPTIBILITY:
        events.append(pb.Event(susceptibility=susceptibility))
    return [*(pb.WalkRequest(event=event) for event in events), request]


def _write_readings(
    message: object, fields: tuple[tuple[str, int], ...], values: list[float], present: int
) -> None:
    for (name, bit), value in zip(fields, values, strict=True):
        if present & bit:
            setattr(message, name, value)
