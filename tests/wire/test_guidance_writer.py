import numpy as np

from farwalk.redirect.guidance import GUIDANCE
from farwalk.wire.frames import bytes_of
from farwalk.wire.guidance import GuidanceWriter


def test_the_message_is_renewed_so_that_it_cannot_grow_and_nothing_is_lost_by_that():
    rows, writer, messages = np.zeros(1, GUIDANCE), GuidanceWriter(1), []
    rows["path"]["valid"], rows["sickness"]["level"] = True, 3.0
    for _ in range(400):
        writer.write(bytes_of(rows), 0)
        messages.append(writer.response)
    assert len(set(map(id, messages))) > 2
    assert len({message.SerializeToString() for message in messages}) == 1
