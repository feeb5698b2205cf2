"""farwalk beside an echo server, the straightforward design and PyTriton. Linux, two cores or more.

usage: python benchmarks/compare TABLE [--runs 3] [--seconds 8] [--keep-docs]

TABLE should be recorded at 90 Hz, with gaze. It takes about a quarter of an hour, and rewrites the
tables in docs/benchmarks.md and the plot beside them.
"""

import argparse
import math
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import contenders
from contenders import Contender, Running, running
from generator import Figures, Walk, play
from results import Capacity, Results, write_docs, written

from farwalk.client.connection import Server
from farwalk.client.load import Load, run_load
from farwalk.client.load_script import Script
from farwalk.loop import run_loop
from farwalk.recording.sources import read_sources
from farwalk.redirect.limits import Limits
from farwalk.redirect.room import Room
from farwalk.steer.field_cache import solved
from farwalk.wire import farwalk_pb2 as pb
from farwalk.wire.setup import write_room

ROOM = Room.rectangle(6, 6)
COUNTS, CLIENT_COUNTS = (1, 8, 32), (1, 32)
MAX_LATE_SHARE = 0.01
FIRST_GUESS = {"echo": 100, "straightforward": 14, "PyTriton": 16, "farwalk": 72}  # saves time only
STRIDE, PRECISION = 1.2, 1.06
PROBE_S = 4.0
QUEUE_DELAY_US = 2000  # of 0, 500, 2,000 and 4,000, this gave PyTriton the most headsets


def capacity(probe: Callable[[int], Figures], count: int) -> Capacity:
    """The most headsets whose replies are in time: by strides from `count`, and then by halving."""
    good, bad, generator_share = 0, math.inf, 0.0
    while bad > max(good + 1, good * PRECISION):
        figures = probe(count)
        generator_share = max(generator_share, figures.generator_share)
        good, bad = (count, bad) if figures.late_share <= MAX_LATE_SHARE else (good, count)
        if bad == math.inf:
            count = math.ceil(good * STRIDE)
        else:
            count = round((good + bad) / 2) if good else math.floor(bad / STRIDE)
    return Capacity(good, generator_share)


def _probe(who: Contender, server: Running, script: Script, seconds: float, count: int) -> Figures:
    server.settle()
    figures = play(server.address, who.dialect, script, count, seconds, server.cpu_s)
    print(who.name, count, *(f"{value:.3f}" for value in figures), file=sys.stderr)
    return figures


def _through_client(server: Running, walk: Walk, seconds: float, count: int) -> Figures:
    """As `farwalk load` sees it. The CPU time includes the joins."""
    before_s, load = server.cpu_s(), Load(Server(server.address), walk.script, walk.hello, seconds)
    seen = run_loop(run_load(load, count)).figures
    keys = ("rtt_p50_ms", "rtt_p99_ms", "rtt_p999_ms", "late_share", "generator_cpu_share")
    return Figures(
        1e6 * (server.cpu_s() - before_s) / seen["answered"], *map(seen.__getitem__, keys)
    )


def _turn(who: Contender, script: Script, core: int, seconds: float, results: Results) -> None:
    """The search gets a fresh server, since 32 headsets overload two of them."""
    with running(who, {core}) as server:
        rows = [_probe(who, server, script, seconds, count) for count in COUNTS]
    with running(who, {core}) as server:
        found = capacity(partial(_probe, who, server, script, PROBE_S), FIRST_GUESS[who.name])
    results.capacity[who.name].append(found)
    for count, figures in zip(COUNTS, rows, strict=True):
        results.one_core[count, who.name].append(figures)


def measure(field: list[Contender], walk: Walk, runs: int, seconds: float) -> Results:
    results = Results(defaultdict(list), defaultdict(list), defaultdict(list))
    cores = os.sched_getaffinity(0)
    server_core, generator_core = sorted(cores)[:2]
    for _ in range(runs):
        os.sched_setaffinity(0, {generator_core})
        for who in field:
            try:
                _turn(who, walk.script, server_core, seconds, results)
            except ConnectionError as error:  # Triton now and then dies of an overload
                print(f"{who.name} failed, and gets a second try: {error}", file=sys.stderr)
                _turn(who, walk.script, server_core, seconds, results)
        os.sched_setaffinity(0, cores)
        for who in (field[0], field[-1]):
            with running(who, cores) as server:
                for count in CLIENT_COUNTS:
                    figures = _through_client(server, walk, seconds, count)
                    results.through_client[count, who.name].append(figures)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=8)
    parser.add_argument("--keep-docs", action="store_true", help="only print the tables")
    options = parser.parse_args()
    script = Script((source.chunks() for source in read_sources(options.table)), ROOM)
    walk = Walk(script, pb.Hello(room=write_room(ROOM)))
    solved(ROOM, Limits())  # so that the solve is not counted as the cost of frames
    with tempfile.TemporaryDirectory() as folder:
        field = [
            contenders.echo(walk),
            contenders.straightforward(walk, Path(folder)),
            contenders.pytriton(walk, Path(folder), QUEUE_DELAY_US),
            contenders.farwalk(walk),
        ]
        results = measure(field, walk, options.runs, options.seconds)
    print(written(results))
    if not options.keep_docs:
        write_docs(results)


if __name__ == "__main__":
    main()
