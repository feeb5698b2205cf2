import logging
import shutil

from farwalk.jit import kernels_of
from farwalk.service import warmup


def test_only_the_first_start_compiles_in_a_child(caplog):
    shutil.rmtree(kernels_of(warmup.__name__), ignore_errors=True)
    with caplog.at_level(logging.INFO, warmup.log.name):
        warmup.compile_elsewhere()
        warmup.compile_elsewhere()
    assert len(caplog.records) == 1
