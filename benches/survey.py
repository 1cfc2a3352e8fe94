#!/usr/bin/env python3
"""Measures the cases of a survey per CPU second, the tool included, beside the tool alone.

    benches/survey.py [SECONDS [LOOPCHECK...]]

Several binaries run at the same time, with one job each, so that a busy machine slows all of them alike. The tool
alone only reads, verifies and prints the programs of the survey's first round, in one process.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

TOOL = "mlir-opt-22"
PROGRAMS = 25_000
MISCOMPILES = ("wrong-result", "new-ub", "race")


def start(command: list[str], output: Path) -> subprocess.Popen[bytes]:
    with output.open("wb") as file:
        return subprocess.Popen(command, stdout=file, stderr=subprocess.DEVNULL)


def cpu_seconds(process: subprocess.Popen[bytes], codes: tuple[int, ...] = (0,)) -> float:
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in codes:
        sys.exit(f"{process.args!r} ended with {process.returncode}")
    return float(usage.ru_utime + usage.ru_stime)


def tool_alone(loopcheck: str, desk: Path) -> float:
    programs = desk / "programs.mlir"
    cpu_seconds(start([loopcheck, "generate", "--seed", "1", "--cases", str(PROGRAMS), "--", TOOL], programs))
    flags = ["--mlir-disable-threading", "--mlir-print-op-generic", "--mlir-print-local-scope"]
    return PROGRAMS / cpu_seconds(start([TOOL, str(programs), *flags], desk / "printed.mlir"))


def main(seconds: str = "600", *given: str) -> None:
    binaries = given or ("target/release/loopcheck",)
    with tempfile.TemporaryDirectory() as folder:
        desk = Path(folder)
        alone = tool_alone(binaries[0], desk)
        print(f"{TOOL} alone: {alone:.0f} programs a CPU second")
        fuzz = ["fuzz", "--seed", "1", "--time", f"{seconds}s", "--jobs", "1", "--json"]
        surveys = [
            start([binary, *fuzz, "--out", str(desk / str(number)), "--", TOOL], desk / f"{number}.json")
            for number, binary in enumerate(binaries)
        ]
        for number, (binary, survey) in enumerate(zip(binaries, surveys, strict=True)):
            cpu = cpu_seconds(survey, codes=(0, 1, 3))
            summary = json.loads((desk / f"{number}.json").read_text())
            groups, rate = summary["groups"], summary["cases"] / cpu
            reduced = sum(group["needs"] is not None for group in groups)
            passes = {group["pass"] for group in groups if group["verdict"] in MISCOMPILES}
            print(
                f"{binary}: {rate:.0f} cases a CPU second for {cpu:.0f} s, 1/{alone / rate:.1f} of the tool alone; "
                f"{len(groups)} groups, {reduced} of them reduced; {len(passes)} passes miscompile"
            )


main(*sys.argv[1:])
