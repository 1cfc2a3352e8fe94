import os
import signal
import stat

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("LOOPCHECK_NO_SKIP"):
        report.outcome, report.longrepr = "failed", f"skipped under LOOPCHECK_NO_SKIP: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A shell starts a background job with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def hanging_tool(tmp_path):
    """A tool that never ends, and a function that waits until it has started and gives its process id."""
    os.mkfifo(pipe := tmp_path / "pid")
    tool = tmp_path / "hanging-opt"
    tool.write_text('#!/bin/sh\ncase "$*" in *--hang*) echo $$ > pid; exec sleep 3600;; esac\n')
    tool.chmod(tool.stat().st_mode | stat.S_IXUSR)
    return [str(tool), "--hang"], lambda: int(pipe.read_text())
