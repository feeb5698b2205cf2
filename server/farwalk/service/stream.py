"""One headset's stream: its Hello, frames and events in, its Welcome and guidance out."""

import asyncio
import logging
from dataclasses import replace
from time import perf_counter

import grpc

from farwalk.errors import InputError
from farwalk.predict.sickness import RESUME_VERSION
from farwalk.recording.mcap_file import REQUESTS, RESPONSES, UNSENT
from farwalk.recording.recorder import Tape
from farwalk.redirect.guidance import MAX_WAYPOINTS
from farwalk.service.admission import admit, checked_room
from farwalk.service.eye_port import EyePort
from farwalk.service.hub import Hub
from farwalk.service.metrics import FRAME_S
from farwalk.service.outbox import Lateness, Outbox
from farwalk.service.pointing_stream import INTENT_EVENTS, take_intent_event, write_intent
from farwalk.service.refusal import Refusal, refusal_for
from farwalk.service.roster import Seat
from farwalk.service.solver import Solution
from farwalk.service.throttle import FRAME_BYTES, SETUP_BYTES, SETUP_HZ, Throttle
from farwalk.steer.field import Field
from farwalk.wire import farwalk_pb2 as pb
from farwalk.wire import setup
from farwalk.wire.frames import FrameReader
from farwalk.wire.guidance import GuidanceWriter
from farwalk.wire.rpc import MAX_FRAME_BYTES, MAX_TEXT

log = logging.getLogger(__name__)
Context = grpc.aio.ServicerContext[bytes, bytes]

RESUME_EVERY_NS = 1_000_000_000
LAST_WORDS_S = 1.0  # how long a stream that has failed may take to read its replies and status
MAX_ROUND_TRIP_S = 60.0
MIN_PAUSE_S = 0.002  # timers are no finer


class Stream:
    def __init__(self, hub: Hub, context: Context, room_name: str) -> None:
        """Make it in the RPC's task."""
        self.room_name = room_name
        self.labels: dict[str, object] = {"peer": context.peer(), "room": room_name[:MAX_TEXT]}
        self.outbox = Outbox()
        self.eye_port = EyePort()
        self.seat: Seat | None = None
        self.tape: Tape | None = None
        self.refusal: Refusal | None = None
        self.heard_s = perf_counter()  # when the Hello or the newest frame came
        self.frames = self.late_frames = self.resets = 0
        self._frame = pb.Frame()  # the newest
        self.unaligned = False
        self._hub, self._engine, self._metrics = hub, hub.engine, hub.metrics
        self._solution: Solution | None = None
        self._lateness, self._late_s, self._wants_reply = Lateness(), 0.0, True
        self._setups = Throttle(SETUP_HZ)
        self._live = self._left_room = False
        self._time_ns = self._resumed_ns = self._reset_id = 0
        self._aligned_epoch: int | None = None
        self._writer = asyncio.current_task()
        self._last_words: asyncio.TimerHandle | None = None
        self._reader = asyncio.create_task(self._read(context))
        hub.streams.add(self)

    @property
    def round_trip_s(self) -> float:
        """As the client reports it, unchecked."""
        return self._frame.round_trip_s

    def close(self) -> None:
        self._reader.cancel()
        self._hub.batcher.flush()
        self._hub.streams.discard(self)
        self.eye_port.close()
        self._hub.live_streams -= self._live
        self._end_recording()
        self._solution = self._writer = None
        if self._last_words:
            self._last_words.cancel()
        if self.seat:
            self._hub.roster.disconnect(self.seat, self._left_room)
            self.seat = None
        self.outbox.close()

    def fail(self, error: Exception) -> None:
        """End the stream with the status that the error calls for. The first cause stands."""
        if self.refusal or not self._writer:
            return
        self.refusal, self._solution = refusal_for(error), None
        self._reader.cancel()
        self.outbox.close()
        # A client that never reads would otherwise keep the writer, and its seat, for ever.
        self._last_words = asyncio.get_running_loop().call_later(LAST_WORDS_S, self._writer.cancel)

    async def _read(self, context: Context) -> None:
        read, parse, hub = context.read, pb.WalkRequest.FromString, self._hub
        outbox, charge = self.outbox, Throttle(hub.settings.max_frame_hz).charge
        try:
            while isinstance(data := await read(), bytes):
                now_s, request = perf_counter(), parse(data)
                kind, cost = request.WhichOneof("kind"), 1 + len(data) // FRAME_BYTES
                if kind == "frame" and self.seat:
                    self._take_frame(request, data, now_s)
                    if outbox.lossless and outbox.full:
                        await outbox.room()
                elif kind == "event" and self.seat:
                    await self._take_event(request.event, data)
                elif kind == "hello" and not self.seat:
                    await self._take_hello(request.hello, data)
                elif self.seat:
                    raise InputError(
                        "hello came twice" if kind else "a request must hold a frame or an event"
                    )
                else:
                    raise InputError(f"hello must come first, before any {kind or 'other message'}")
                # With no other headset to protect, a replay or a test may run flat out.
                if hub.live_streams > self._live and (wait_s := charge(cost, now_s)) > MIN_PAUSE_S:
                    await self._pause(wait_s)
        except Exception as error:
            hub.batcher.flush()
            self.fail(error)
        else:
            hub.batcher.flush()
            outbox.close()

    async def _pause(self, wait_s: float) -> None:
        self._metrics.throttled += 1
        await asyncio.sleep(wait_s)

    async def _wait_for_setup(self, size_bytes: int) -> None:
        """It pays for the earlier ones only, so that one large world never holds up its frames."""
        if self._hub.live_streams > self._live:
            if (wait_s := self._setups.charge(0, perf_counter())) > MIN_PAUSE_S:
                await self._pause(wait_s)
            self._setups.charge(1 + size_bytes // SETUP_BYTES, perf_counter())

    def _take_frame(self, request: pb.WalkRequest, data: bytes, now_s: float) -> None:
        if len(data) > MAX_FRAME_BYTES:
            raise InputError(f"frame has {len(data)} bytes; the limit is {MAX_FRAME_BYTES}")
        batcher, frame = self._hub.batcher, request.frame
        row = batcher.reserve(self)
        if frame.reset_id != self._reset_id:
            self._reset_id, started = frame.reset_id, self.frames > 0
            self.resets += started
            self._metrics.resets += started
        if self.room_name and self._is_unaligned(frame.origin_epoch):
            # The others must keep clear of where this person was, not of where they now seem to be.
            frame.ClearField("head")
            data = request.SerializeToString()
        if self.eye_port.samples:
            self.eye_port.add_to(frame)
            data = request.SerializeToString()  # so that a recording replays
        self.frames += 1
        self._frame, self.heard_s, self._time_ns = frame, now_s, frame.time_ns
        self._late_s = late_s = self._lateness.of(self._time_ns, now_s)
        self._wants_reply = self.outbox.lossless or self._lateness.deserves_reply(late_s, now_s)
        self._frames.read(frame, now_s - late_s, batcher.rows, row)
        if self.tape:
            self.tape.add(REQUESTS, data, perf_counter())

    def _is_unaligned(self, origin_epoch: int) -> bool:
        """Whether the origin has moved since the room was last sent."""
        if self._aligned_epoch is None:
            self._aligned_epoch = origin_epoch
        self.unaligned = origin_epoch != self._aligned_epoch
        return self.unaligned

    def answer(self, replies: memoryview, row: int) -> None:
        writer, metrics = self._guidance, self._metrics
        if faults := writer.write(replies, row):
            metrics.set_aside.update(writer.guidance.faults)
        if self._intent:
            write_intent(self._intent, writer.guidance, self._frames.flip)
        if sent := self._wants_reply or faults:
            resumes = abs(self._time_ns - self._resumed_ns) >= RESUME_EVERY_NS
            data = self._once_a_second() if resumes else writer.response.SerializeToString()
            self.outbox.put(data)
        else:
            metrics.skipped_replies += 1
        now_s = perf_counter()
        metrics.reply.add(now_s - self.heard_s)
        if self._live and self._late_s + now_s - self.heard_s > FRAME_S:
            metrics.late_frames += 1
            self.late_frames += 1
        if self.tape and sent:
            self.tape.add(RESPONSES, data, now_s)
        elif self.tape:
            self.tape.add(UNSENT, writer.response.SerializeToString(), now_s)

    def _once_a_second(self) -> bytes:
        """The reply with a resume state in it."""
        self._resumed_ns, guidance = self._time_ns, self._guidance.guidance
        guidance.resume.version = RESUME_VERSION
        guidance.resume.values.extend(self._engine.sickness.resume_state(self._frames.slot))
        data = self._guidance.response.SerializeToString()
        guidance.ClearField("resume")
        if 0.0 < self.round_trip_s < MAX_ROUND_TRIP_S:
            self._metrics.round_trip.add(self.round_trip_s)
        return data

    async def _take_hello(self, hello: pb.Hello, data: bytes) -> None:
        hub, flip = self._hub, setup.read_axes(hello.axes)
        slot, welcome = await admit(hub, hello, self.room_name)
        self.seat = Seat(slot, self.room_name, hello.walker_id, self)
        hub.roster.add(self.seat, resumed=hello.HasField("resume"))
        self._frames = FrameReader(slot, flip, hands=welcome.features.grasp_intent)
        self._guidance, self._intent = GuidanceWriter(flip), self._engine.intents.asking.get(slot)
        if hello.HasField("susceptibility"):
            self._frames.susceptibility = hello.susceptibility
        self._solve()
        self.outbox.lossless = welcome.features.reply_to_every_frame
        self._live, self.heard_s = not self.outbox.lossless, perf_counter()
        hub.live_streams += self._live
        answer = pb.WalkResponse(welcome=welcome).SerializeToString()  # recorded without the token
        welcome.eye_camera_token, self.eye_port.flip = self.eye_port.token, flip
        self.outbox.put(pb.WalkResponse(welcome=welcome).SerializeToString())
        self.labels["walker"] = hello.walker_id
        if hub.recorder and hello.study.consent_to_record:
            self.tape = hub.recorder.begin({"room": self.room_name})
            self.tape.add(REQUESTS, data, self.heard_s)
            self.tape.add(RESPONSES, answer, self.heard_s)
            self.labels["file"] = self.tape.path.name
        log.info("stream began", extra={"details": self.labels})

    def _end_recording(self) -> None:
        if self.tape:
            self.tape.ended, self.tape = True, None

    def _solve(self) -> None:
        steering = self._engine.steering[self._frames.slot]
        if not (steering.room and steering.needs_field):
            return
        self._solution = self._hub.solver.solution(steering.room, steering.limits)
        if self._solution.field.done():
            self._take_field(self._solution.field)
        else:
            self._solution.field.add_done_callback(self._take_field)

    def _take_field(self, field: asyncio.Future[Field]) -> None:
        if not self._solution or self._solution.field is not field or field.cancelled():
            return
        if error := field.exception():  # the simpler controller goes on steering
            log.error("a room could not be solved", exc_info=error, extra={"details": self.labels})
        else:
            self._engine.room_solved(self._frames.slot, field.result())

    async def _take_event(self, event: pb.Event, data: bytes) -> None:
        hub, engine, kind = self._hub, self._engine, event.WhichOneof("kind")
        slot, flip = self._frames.slot, self._frames.flip
        if kind in ("room", "virtual_walls"):
            await self._wait_for_setup(len(data))
        hub.batcher.flush()
        self._frames.note(event)
        if kind == "room":
            room = await checked_room(hub, self.room_name, event.room, flip)
            engine.steer_by(slot, replace(engine.steering[slot], room=room, solved=None))
            self._aligned_epoch = None
            self._solve()
        elif kind == "virtual_walls":
            walls = await asyncio.get_running_loop().run_in_executor(
                hub.checker, setup.read_walls, event.virtual_walls, flip
            )
            engine.steer_by(slot, replace(engine.steering[slot], walls=walls))
        elif kind == "route":
            points = event.route.waypoints_m
            engine.set_route(slot, setup.read_world_points(points, flip, MAX_WAYPOINTS, "route"))
        elif kind == "new_person":
            engine.forget_person(slot)
            self.eye_port.forget_person()
            if self.tape and self.frames:  # the consent was the last person's
                log.warning("recording ended by a new person", extra={"details": self.labels})
                self._end_recording()
        elif kind in INTENT_EVENTS:
            take_intent_event(self._intent, event, flip)
        elif kind == "trial":
            setup.checked_text(event.trial, "trial")
        elif kind == "left_room":
            self._left_room = True
        if self.tape:
            self.tape.add(REQUESTS, data, perf_counter())
