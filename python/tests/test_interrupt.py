"""Each signal comes from another Python thread, which can run only if the call has released the GIL."""

import os
import signal
import threading
from pathlib import Path

import numpy as np
import pytest

import loopcheck

ENDLESS = "func.func @f(%x: i64) { cf.br ^again\n^again: cf.br ^again }"


def press_ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


def soon(function):
    threading.Timer(0.2, function).start()


def test_ctrl_c_ends_a_run():
    class Argument:
        def __array__(self, dtype=None, copy=None):
            soon(press_ctrl_c)
            return np.array(0)

    with pytest.raises(KeyboardInterrupt):
        loopcheck.run(ENDLESS, "f", Argument(), fuel=2**62)


def test_ctrl_c_ends_a_check():
    def transform(text):
        soon(press_ctrl_c)
        return text.replace("cf.br", "%0 = arith.addi %x, %x : i64\ncf.br", 1)

    with pytest.raises(KeyboardInterrupt):
        loopcheck.check(ENDLESS, transform=transform, fuel=2**62)


def test_ctrl_c_kills_the_tool(hanging_tool):
    (tool, wait_for_start), started = hanging_tool, []
    soon(lambda: (started.append(wait_for_start()), press_ctrl_c()))
    with pytest.raises(KeyboardInterrupt):
        loopcheck.check(ENDLESS, tool=tool, tool_timeout="1h")
    with pytest.raises(ProcessLookupError):
        os.kill(started[0], 0)


def test_ctrl_c_ends_a_campaign():
    def once_it_runs():
        press_ctrl_c() if Path("out/state.json").exists() else soon(once_it_runs)

    once_it_runs()
    with pytest.raises(KeyboardInterrupt):
        loopcheck.fuzz(time="1h", out="out", backend="interp")


@pytest.mark.filterwarnings("ignore::loopcheck.LoopcheckWarning")
def test_ctrl_c_in_a_transform_is_no_crash_and_spoils_no_case():
    calls = []

    def transform(text):
        calls.append(text)
        if len(calls) == 30:
            signal.raise_signal(signal.SIGINT)
        return text

    options = {"transform": transform, "crashes": Exception, "cases": 60, "seed": 1, "profile": "arith"}
    with pytest.raises(KeyboardInterrupt):
        loopcheck.fuzz(out="out", **options)
    assert len(calls) == 30
    assert loopcheck.fuzz(resume="out", **options).verdicts == {"unchanged": 60}
