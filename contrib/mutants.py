#!/usr/bin/env python3
"""Measures the fuzzer: how many mutants of transforms/ does a campaign alone catch?

cargo-mutants lists the mutants, and a seeded sample of those that compile goes into a copy of the project. Each stands
behind a run-time switch, so that one build serves for nearly all. A mutant is caught if the campaign fails or hangs.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = "loopcheck-transforms"
SECONDS_OF_A_HANG = 300
SWITCH = """
fn is_mutant(number: usize) -> bool {
    static CHOSEN: std::sync::LazyLock<Option<usize>> =
        std::sync::LazyLock::new(|| std::env::var("MUTANT").ok()?.parse().ok());
    *CHOSEN == Some(number)
}
"""


@dataclass
class Mutant:
    name: str
    file: str
    span: tuple[int, int]
    replacement: str
    body: tuple[int, int] | None
    """Of its function, if two bodies can stand side by side there."""

    def applied(self, text: str, start: int, end: int) -> str:
        return text[start : self.span[0]] + self.replacement + text[self.span[1] : end]


def read_mutant(listed: dict[str, Any]) -> Mutant:
    text = (ROOT / listed["file"]).read_text()
    lines = text.splitlines(keepends=True)

    def offsets(span: dict[str, dict[str, int]]) -> tuple[int, int]:
        start, end = (sum(map(len, lines[: at["line"] - 1])) + at["column"] - 1 for at in (span["start"], span["end"]))
        return start, end

    body = None
    if function := listed["function"]:
        start, end = offsets(function["span"])
        brace = text.index("{", text.index("fn ", start))
        if "impl " not in function["return_type"] and "const fn" not in text[start:brace]:
            body = (brace, end)
    return Mutant(listed["name"], listed["file"], offsets(listed["span"]), listed["replacement"], body)


@contextmanager
def edited(tree: Path, texts: dict[str, str]) -> Iterator[None]:
    try:
        for file, text in texts.items():
            (tree / file).write_text(text)
        yield
    finally:
        for file in texts:
            shutil.copyfile(ROOT / file, tree / file)


def alone(mutant: Mutant) -> dict[str, str]:
    text = (ROOT / mutant.file).read_text()
    return {mutant.file: mutant.applied(text, 0, len(text))}


def behind_switches(mutants: list[Mutant]) -> dict[str, str]:
    texts = {"transforms/src/lib.rs": (ROOT / "transforms/src/lib.rs").read_text() + SWITCH}
    for file, (start, end) in sorted({(it.file, it.body) for it in mutants if it.body}, reverse=True):
        text = texts.get(file) or (ROOT / file).read_text()
        here = [(number, it) for number, it in enumerate(mutants) if (it.file, it.body) == (file, (start, end))]
        arms = "".join(f"if crate::is_mutant({number}) {it.applied(text, start, end)} else " for number, it in here)
        texts[file] = f"{text[:start]}{{ {arms}{text[start:end]} }}{text[end:]}"
    return texts


def sample(tree: Path, seed: int, count: int) -> list[Mutant]:
    listed = json.loads(subprocess.check_output(["cargo", "mutants", "-p", PACKAGE, "--list", "--json"], cwd=ROOT))
    random.Random(seed).shuffle(listed)
    mutants: list[Mutant] = []
    while listed and len(mutants) < count:
        mutant = read_mutant(listed.pop())
        with edited(tree, alone(mutant)):
            if subprocess.run(["cargo", "check", "-p", PACKAGE], cwd=tree, capture_output=True).returncode == 0:
                mutants.append(mutant)
    return mutants


def build(tree: Path, texts: dict[str, str], name: str) -> Path:
    with edited(tree, texts):
        command = ["cargo", "build", "--quiet", "--release", "--no-default-features", "-p", "loopcheck"]
        subprocess.run(command, cwd=tree, check=True)
    return Path(shutil.copy(tree / "target/release/loopcheck", tree / name))


def fate(binary: Path, number: int, cases: int) -> str:
    out = binary.parent / "campaigns" / str(number)
    shutil.rmtree(out, ignore_errors=True)
    flags = f"fuzz --seed 1 --cases {cases} --jobs 1 --no-reduce --backend interp".split()
    env, quiet = dict(os.environ, MUTANT=str(number)), subprocess.DEVNULL
    deadline = time.monotonic() + SECONDS_OF_A_HANG
    with subprocess.Popen([binary, *flags, "--out", out], env=env, stdout=quiet, stderr=quiet) as campaign:
        while campaign.poll() is None and not any(out.glob("findings/*.mlir")) and time.monotonic() < deadline:
            time.sleep(0.1)
        code = campaign.poll()
        campaign.kill()
    if findings := sorted(out.glob("findings/*.mlir")):
        return f"caught ({findings[0].stem})"
    return {0: "survived", None: "caught (it hangs)"}.get(code, f"caught (exit {code})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mutants", type=int, default=40)
    parser.add_argument("--cases", type=int, default=50_000)
    parser.add_argument("--only", type=int, nargs="+", help="run only the mutants with these numbers")
    parser.add_argument("--work", type=Path, default=ROOT / "target/mutants")
    args = parser.parse_args()
    tree = args.work.resolve()
    ignored = shutil.ignore_patterns("target", ".git")
    shutil.copytree(ROOT, tree, ignore=ignored, dirs_exist_ok=True, copy_function=shutil.copy)
    mutants = sample(tree, args.seed, args.mutants)
    switched = build(tree, behind_switches(mutants), "switched")
    if (control := fate(switched, len(mutants), args.cases)) != "survived":
        raise SystemExit(f"the campaign fails with no mutant at all: {control}")
    for number, mutant in enumerate(mutants):
        if args.only and number not in args.only:
            continue
        binary = switched if mutant.body else build(tree, alone(mutant), "alone")
        print(number, fate(binary, number, args.cases), mutant.name, sep="\t", flush=True)


if __name__ == "__main__":
    main()
