import numpy as np
import pytest

from farwalk.engine import Engine
from farwalk.redirect.guidance import GUIDANCE
from farwalk.steer.methods import Steering
from farwalk.tracking.frame import FRAME
from farwalk.wire import farwalk_pb2 as pb
from farwalk.wire.frames import FrameReader, bytes_of, requests_of
from farwalk.wire.guidance import GuidanceWriter, read_guidance
from walking import SQUARE, frames, stroll


@pytest.mark.parametrize("flip", [1, -1])
def test_frames_survive_the_wire(flip):
    columns = stroll(2)
    extras = ("body_x", "body_y", "body_z", "body_qx", "body_qy", "body_qz", "body_qw")
    extras += ("openness_right", "pupil_left_mm", "heart_rate_bpm")
    columns |= dict(zip(extras, np.random.default_rng(0).random((10, 180)), strict=True))
    sent, back = frames(columns), np.zeros(180, FRAME)
    for index, row in enumerate(sent):
        FrameReader(0, flip).read(requests_of(row, flip)[-1].frame, 0.0, bytes_of(back), index)
    assert (sent == back).all()


def test_openxr_forward_is_minus_z_and_a_right_turn_is_negative_about_y():
    frame = requests_of(frames(stroll())[0], -1)[0].frame  # at z = 1.5, facing +x
    assert (frame.head.position_m.z, frame.head.orientation.y) == pytest.approx((-1.5, -(0.5**0.5)))


@pytest.mark.parametrize("flip", [1, -1])
def test_guidance_survives_the_wire(models, flip):
    engine, writer = Engine(models, 2), GuidanceWriter(flip)
    for _ in range(2):
        engine.share_room(engine.join(Steering(SQUARE)), 0)
    rows = frames(stroll())
    for pair in np.column_stack([rows, rows]):
        pair["slot"][1], pair["head_m"][1] = 1, -pair["head_m"][0]
        sent, back = engine.step(pair)[:1], np.zeros(1, GUIDANCE)
        writer.write(bytes_of(sent), 0)
        guidance = pb.WalkResponse.FromString(writer.response.SerializeToString()).guidance
        read_guidance(guidance, flip, bytes_of(back), 0)
        for name in ("policy", "path_x", "path_z", "saccade_probability", "faults", "sickness"):
            np.testing.assert_equal(back[name].tolist(), sent[name].tolist())
    np.testing.assert_allclose(back["path"]["offset_m"], sent["path"]["offset_m"], atol=1e-6)
    assert back["policy"]["crowd"]["count"] == 1
