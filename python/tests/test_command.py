"""The wheel's command does what the binary does, although Python starts it."""

import os
import signal
import subprocess
import sys
import sysconfig
from importlib.metadata import version
from pathlib import Path
from subprocess import PIPE

import pytest

import loopcheck

COMMAND = Path(sysconfig.get_path("scripts"), "loopcheck")
ENDLESS = "func.func @main() { cf.br ^again\n^again: cf.br ^again }"


def command(*arguments, text=""):
    return subprocess.run([COMMAND, *arguments], input=text, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("arguments", "text", "code"),
    [
        ("run -", "func.func @main() { return }", 0),
        ("run -", "func.func @main() -> i8 { %0 = ub.poison : i8\nreturn %0 : i8 }", 1),
        ("run -", "not MLIR", 2),
        ("run --no-such-flag", "", 2),
        ("run - --fuel 9", ENDLESS, 3),
        ("replay --bisect --no-such-flag", "", 128),
    ],
)
def test_exit_codes(arguments, text, code):
    ended = command(*arguments.split(), text=text)
    assert (ended.returncode, "Traceback" in ended.stderr) == (code, False)


def test_versions_agree():
    assert command("--version").stdout == f"loopcheck {loopcheck.__version__}\n"
    assert loopcheck.__version__ == version("loopcheck")


def test_a_file_name_need_not_be_utf8():
    Path(name := os.fsdecode(b"caf\xe9 $x.mlir")).write_text("func.func @main() { return }")
    assert (command("run", name).returncode, loopcheck.run(Path(name))) == (0, [])


def test_a_closed_pipe_ends_it_quietly():
    for arguments in [["generate", "--cases=30"], ["--help"]]:
        reader, writer = os.pipe()
        os.close(reader)
        ended = subprocess.run([COMMAND, *arguments], stdout=writer, stderr=PIPE)
        os.close(writer)
        assert (ended.returncode, ended.stderr) == (0, b"")


def test_deep_nesting_has_enough_stack():
    nested = "func.func @main() {" + "scf.execute_region {" * 4900 + "scf.yield }" * 4900 + "return }"
    assert command("run", "-", "--max-nesting=5000", text=nested).returncode == 0
    assert loopcheck.run(nested, max_nesting=5000) == []


def test_ctrl_c_ends_a_run_by_the_signal():
    with subprocess.Popen([COMMAND, "run", "-", f"--fuel={2**62}"], stdin=PIPE, stderr=PIPE) as process:
        # A pipe holds less than this, so the write ends only once the command is reading.
        process.stdin.write(ENDLESS.encode() + b"\n" * 2**22)
        process.stdin.close()
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", -signal.SIGINT)


def test_ctrl_c_ends_a_check_by_the_signal(hanging_tool):
    tool, wait_for_start = hanging_tool
    Path("in.mlir").write_text(ENDLESS)
    with subprocess.Popen([COMMAND, "check", "in.mlir", "--tool-timeout=1h", "--", *tool], stderr=PIPE) as process:
        wait_for_start()
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", -signal.SIGINT)


def test_ctrl_c_ends_a_campaign_in_good_order():
    with subprocess.Popen([COMMAND, "fuzz", "--time=1h", "--backend=interp"], stdout=PIPE, stderr=PIPE) as process:
        assert process.stderr.readline().startswith(b"seed")
        process.send_signal(signal.SIGINT)
        assert (b"--resume" in process.communicate()[1], process.returncode) == (True, 3)


def test_it_starts_without_numpy():
    script = "import sys, loopcheck.__main__; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script]) == b"False\n"
