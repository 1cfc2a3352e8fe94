#!/usr/bin/env python3
"""Lowers generated programs to the llvm dialect with upstream, and compares loopcheck's run of each with a native one.

    benches/lowered.py [COUNT [LOOPCHECK [LLVM-ROOT]]]

Each program whose runs differ is kept in the current folder, as lowered-SEED.mlir.
"""

import collections
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROFILES = "arith index math cf scf affine memref vector tensor linalg complex-arithmetic mixed".split()
PASSES = """
    func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,lower-vector-multi-reduction,lower-vector-mask)
    convert-elementwise-to-linalg one-shot-bufferize{bufferize-function-boundaries=1} convert-linalg-to-loops
    convert-bufferization-to-memref scf-forall-to-for convert-vector-to-scf expand-realloc expand-strided-metadata
    lower-affine convert-complex-to-standard arith-expand convert-scf-to-cf convert-vector-to-llvm convert-math-to-llvm
    convert-math-to-libm convert-to-llvm reconcile-unrealized-casts
""".split()

# A program prints the bits of each float. LLVM leaves the last digits of these ops open, and later ops may magnify
# them.
OPEN_FLOATS = re.compile(r"(intr\.|@)(a?(sin|cos|tan)|exp|log|pow|erf|cbrt|fmuladd)|fastmath")
LAST_DIGITS = 64

# Upstream's passes do not end on a few programs, and fill the memory.
LIMITS = ["prlimit", f"--data={4 << 30}", "timeout", "20"]


def output(command: list[str], text: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(LIMITS + command, input=text, text=True, errors="replace", capture_output=True, check=False)


def are_near(ours: str, native: str) -> bool:
    """Whether the outputs have as many numbers, and no two differ by more than LAST_DIGITS."""
    left, right = (list(map(int, re.findall(r"-?\d+", text))) for text in (ours, native))
    return len(left) == len(right) and all(abs(a - b) <= LAST_DIGITS for a, b in zip(left, right, strict=True))


def judge(seed: int, loopcheck: str, root: Path) -> str:
    tool = str(root / "bin/mlir-opt")
    profile = PROFILES[seed % len(PROFILES)]
    generate = [loopcheck, "generate", f"--seed={seed}", "--main", f"--profile={profile}", "--passes=lower-affine"]
    source = output(generate).stdout
    lowered = output(
        [tool, "--mlir-disable-threading", f"--pass-pipeline=builtin.module({','.join(PASSES)})"], source
    ).stdout
    if "llvm.func" not in lowered or re.search(r"^ *(%\S+ = )?\"?(?!llvm\.)[a-z]+\.[a-z]", lowered, re.MULTILINE):
        return "not lowered to the end by upstream"
    libraries = ",".join(map(str, root.glob("lib/libmlir_*runner_utils.so.*")))
    runner = [str(root / "bin/mlir-runner"), "--entry-point-result=void", f"--shared-libs={libraries}"]
    ours, native = output([loopcheck, "run", "-"], lowered), output(runner, lowered)
    if ours.returncode == 0 == native.returncode and ours.stdout == native.stdout:
        return "print the same"
    Path(f"lowered-{seed}.mlir").write_text(lowered)
    if ours.returncode != 0:
        return "undefined once lowered" if ours.returncode == 1 else "stopped here"
    if native.returncode != 0:
        return "failed natively"
    return "differ in last digits" if OPEN_FLOATS.search(lowered) and are_near(ours.stdout, native.stdout) else "differ"


def main(count: str = "6000", loopcheck: str = "target/release/loopcheck", root: str = "/usr/lib/llvm-22") -> None:
    seeds: dict[str, list[int]] = collections.defaultdict(list)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for seed, result in enumerate(pool.map(lambda seed: judge(seed, loopcheck, Path(root)), range(int(count)))):
            seeds[result].append(seed)
    for result, found in sorted(seeds.items(), key=lambda item: -len(item[1])):
        print(f"{len(found):6} {result}" + (f": {found}" if len(found) <= 100 else ""))


if __name__ == "__main__":
    main(*sys.argv[1:])
