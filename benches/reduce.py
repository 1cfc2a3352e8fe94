#!/usr/bin/env python3
"""Times the reduction of one function of 5,000 ops, in which upstream's tiling miscompiles a single nest.

benches/reduce.py [LOOPCHECK [MLIR-OPT]]
"""

import random
import resource
import subprocess
import sys

OPS = 5000
BUFFERS = 6
TYPE = "memref<24x24xi32>"
FLAG = "--affine-loop-tile=tile-size=2"


def nest(chance: random.Random, is_guilty: bool) -> list[str]:
    """Only a guilty nest reads what it writes, at the distance (1, -1)."""
    written, *read = chance.sample(range(BUFFERS), 4)
    lines = [f"affine.for %i = 1 to {chance.randint(6, 12)} {{", f"affine.for %j = 0 to {chance.randint(6, 12)} {{"]
    lines.append(f"%v0 = affine.load %b{written}[{'%i - 1, %j + 1' if is_guilty else '%i, %j'}] : {TYPE}")
    for number, buffer in enumerate(read):
        lines.append(
            f"%r{number} = affine.load %b{buffer}[%i + {chance.randrange(4)}, %j + {chance.randrange(4)}] : {TYPE}"
        )
        lines.append(f"%v{number + 1} = arith.{chance.choice(['addi', 'subi', 'xori'])} %v{number}, %r{number} : i32")
    return [*lines, f"affine.store %v{len(read)}, %b{written}[%i, %j] : {TYPE}", "}", "}"]


def program() -> str:
    chance, nests = random.Random(1), OPS // 10
    guilty = chance.randrange(nests)
    arguments = ", ".join(f"%b{buffer}: {TYPE}" for buffer in range(BUFFERS))
    body = [line for number in range(nests) for line in nest(chance, number == guilty)]
    return "\n".join([f"func.func @large({arguments}) {{", *body, "return", "}"])


def cpu_seconds(command: list[str], text: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, input=text, text=True, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(loopcheck: str = "target/release/loopcheck", tool: str = "mlir-opt-22") -> None:
    text = program()
    once = cpu_seconds([tool, FLAG], text)
    reducing = cpu_seconds([loopcheck, "reduce", "-", "--", tool, FLAG], text)
    print(f"{reducing:.1f} CPU seconds, {reducing / once:.0f} times one run of the tool on the file")


main(*sys.argv[1:])
