import gc
import json
import shutil
import subprocess
import sys
import threading
import traceback
import weakref
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest

import loopcheck

EXAMPLES = Path(__file__).parents[2] / "docs/examples"

SUBTRACT = """func.func @f(%a: i32, %b: i32) -> i32 {
  %0 = arith.subi %a, %b : i32
  return %0 : i32
}
"""
WRONG = SUBTRACT.replace("subi", "addi")
FORCED_TILING = "affine-loop-tile{tile-size=2 force}"


def verdicts(*arguments, **options):
    return [(result.verdict, result.ok) for result in loopcheck.check(*arguments, **options)]


def failing_pass(text):
    raise LookupError(f"at line 1\n  no rule for {len(text)} letters\n")


def test_a_proof_can_be_asked_for():
    product = SUBTRACT.replace("subi", "muli")
    assert verdicts(product, against=product.replace("%a, %b :", "%b, %a :"), prove=True) == [("proved", True)]


def test_a_result_has_the_fields_of_the_commands_json():
    stencil = EXAMPLES / "stencil.mlir"
    command = [sys.executable, "-m", "loopcheck", "check", stencil, "--json", "--passes", FORCED_TILING]
    printed = json.loads(subprocess.run(command, capture_output=True).stdout)
    [result] = loopcheck.check(stencil, passes=FORCED_TILING)
    assert result.verdict == "wrong-result"
    assert vars(result) == {**printed, "ok": False, "exception": None}
    assert loopcheck.Result.__annotations__.keys() <= vars(result).keys()


def test_texts_are_compared_chunk_by_chunk():
    source, target = (f"\ufeff{SUBTRACT}// -----\n{it}".replace("\n", "\r\n") for it in [SUBTRACT, WRONG])
    results = loopcheck.check(source, against=target)
    assert [(it.file, it.line, it.ok) for it in results] == [("<text>", 1, True), ("<text>", 6, False)]
    assert "wrong-result" in repr(results[1])


def test_options_are_the_flags():
    assert verdicts(SUBTRACT, against=WRONG, arg={"%b": 0}) == [("agrees", True)]
    assert verdicts(SUBTRACT, against=WRONG, arg={1: np.int32(-1)}, backend=["interp"]) == [("wrong-result", False)]
    assert verdicts(SUBTRACT, against=WRONG, fuel=0, time=timedelta(hours=1), leaks=False) == [("out-of-fuel", False)]
    with pytest.raises(loopcheck.Error, match=r"^invalid value '0' for '--jobs <N>'[^\n]*$"):
        loopcheck.check(SUBTRACT, against=WRONG, jobs=0)
    for options in [{"strict_flaot": False}, {"json": True}, {"help": True}, {"passes": "cse"}, {"generic": True}]:
        with pytest.raises(TypeError, match=next(iter(options))):
            loopcheck.check(SUBTRACT, against=WRONG, **options)


def test_assumptions_come_from_keywords_and_from_the_settings_of_the_working_directory():
    assert verdicts(SUBTRACT, against=WRONG, range=["%a=-9..9", "%b=0..0"]) == [("agrees", True)]
    Path("loopcheck.toml").write_text('[assume]\nrange = "0..0"')
    [result] = loopcheck.check(SUBTRACT, against=WRONG)
    assert (result.verdict, len(result.assumptions)) == ("agrees", 1)


def test_a_tool_takes_flags_from_the_call_or_from_run_lines():
    if not shutil.which("mlir-opt-22"):
        pytest.skip("mlir-opt-22 is not installed")
    assert verdicts(EXAMPLES / "matmul.mlir", tool=["mlir-opt-22", "--lower-affine"]) == [("agrees", True)]
    with pytest.warns(loopcheck.LoopcheckWarning, match="passed over .*unroll.mlir:27: it expects errors"):
        found = verdicts(EXAMPLES / "lit", tool="mlir-opt-22", run_lines=True)
    assert found == [("agrees", True), ("wrong-result", False)]


def test_bad_input_is_an_error_that_keeps_the_other_results():
    with pytest.raises(loopcheck.Error, match="<text>:6:1") as raised:
        loopcheck.check(f"{SUBTRACT}// -----\nnot MLIR", transform=str)
    assert [result.verdict for result in raised.value.results] == ["unchanged"]
    with pytest.raises(loopcheck.Error, match="no-such-opt"):
        loopcheck.check(SUBTRACT, tool=["no-such-opt", "--cse"])
    with pytest.raises(loopcheck.Error, match="cannot read missing"):
        loopcheck.check(Path("missing"), transform=str)
    with pytest.raises(loopcheck.InconclusiveError, match="it expects errors"):
        loopcheck.check(f"// expected-error @+1 {{{{no}}}}\n{SUBTRACT}", transform=str)


def test_a_transform_gets_the_text_on_the_calling_thread():
    calls = []

    def transform(text):
        calls.append((text, threading.current_thread()))
        return text.replace("subi", "addi")

    assert verdicts(SUBTRACT, transform=transform) == [("wrong-result", False)]
    assert calls == [(SUBTRACT, threading.current_thread())]
    assert verdicts(SUBTRACT, transform=transform, generic=True) == [("wrong-result", False)]
    assert '"arith.subi"(' in calls[1][0]


def test_a_transform_may_call_loopcheck():
    def transform(text):
        return WRONG if loopcheck.run(text, "f", 5, 3) == [2] else text

    assert verdicts(SUBTRACT, transform=transform, jobs=1) == [("wrong-result", False)]


def test_output_is_blamed_only_if_it_parses_and_does_not_verify():
    assert verdicts(SUBTRACT, transform=lambda text: text.replace("-> i32", "-> i8")) == [("invalid-ir", False)]
    [result] = loopcheck.check(SUBTRACT, transform=lambda text: text.replace("arith.subi", "my.sub"))
    assert (result.verdict, result.ok, "line 2" in result.detail) == ("unsupported", False, True)
    assert not loopcheck.check(SUBTRACT, transform=lambda text: "")[0].ok
    with pytest.raises(TypeError, match="must return MLIR text as a str, not NoneType"):
        loopcheck.check(SUBTRACT, transform=lambda text: None)


def test_an_exception_is_raised_again_with_its_traceback():
    with pytest.raises(LookupError, match="no rule") as raised:
        loopcheck.check(SUBTRACT, transform=failing_pass, crashes=ValueError)
    assert raised.traceback[-1].name == "failing_pass"


def test_an_exception_of_a_named_class_is_a_verdict_and_is_kept():
    [crash] = loopcheck.check(SUBTRACT, transform=failing_pass, crashes=Exception)
    assert (crash.verdict, crash.ok) == ("crash", False)
    assert crash.detail == f"the transform raised LookupError in failing_pass: no rule for {len(SUBTRACT)} letters"
    assert traceback.extract_tb(crash.exception.__traceback__)[-1].name == "failing_pass"
    [rejected] = loopcheck.check(SUBTRACT, transform=failing_pass, crashes=Exception, rejects=(OSError, LookupError))
    assert (rejected.verdict, rejected.ok, type(rejected.exception)) == ("rejected", False, LookupError)


def test_the_transform_is_not_kept_alive():
    def transform(text):
        return text

    loopcheck.check(SUBTRACT, transform=transform)
    reference = weakref.ref(transform)
    del transform
    gc.collect()
    assert reference() is None
