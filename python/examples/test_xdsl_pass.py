"""Tests a pass that is written with xDSL, in the same process: `pip install xdsl pytest`, then `pytest` this file.

The pass moves the constant of a comparison to the right, so that `4 < x` becomes `x > 4`. The last test leaves out the
turning of the predicate, and shows loopcheck finding that.
"""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects import arith, builtin, get_all_dialects
from xdsl.parser import Parser
from xdsl.passes import ModulePass
from xdsl.printer import Printer
from xdsl.rewriter import Rewriter
from xdsl.utils.exceptions import ParseError, VerifyException

import loopcheck


@dataclass(frozen=True)
class ConstantsToTheRight(ModulePass):
    name = "constants-to-the-right"

    turns_predicate: bool = True

    def apply(self, ctx: Context, op: builtin.ModuleOp) -> None:
        for it in list(op.walk()):
            if isinstance(it, arith.CmpiOp) and isinstance(it.lhs.owner, arith.ConstantOp):
                predicate = arith.CMPI_COMPARISON_OPERATIONS[it.predicate.value.data]
                if self.turns_predicate:
                    predicate = predicate.translate(str.maketrans("lg", "gl"))
                Rewriter.replace_op(it, arith.CmpiOp(it.rhs, it.lhs, predicate))


class UnreadableError(Exception):
    """xDSL does not have all of MLIR, and a program that it cannot read says nothing about the pass."""


def as_transform(xdsl_pass: ModulePass) -> Callable[[str], str]:
    """The adapter for any xDSL pass. It needs `generic=True`, since xDSL lacks the custom syntax of many ops."""
    context = Context()
    for name, dialect in get_all_dialects().items():
        context.register_dialect(name, dialect)

    def transform(text: str) -> str:
        if re.search(r"dense<[^>]*0x", text):
            raise UnreadableError("xDSL 0.75 reads the bits of a float in a dense attribute as an integer")
        try:
            module = Parser(context, text).parse_module()
            module.verify()
        except (ParseError, VerifyException, NotImplementedError) as error:
            raise UnreadableError(str(error)) from error
        xdsl_pass.apply(context, module)
        Printer(output := io.StringIO(), print_generic_format=True).print_op(module)
        return output.getvalue()

    return transform


def fuzz(xdsl_pass: ModulePass) -> loopcheck.Summary:
    transform = as_transform(xdsl_pass)
    return loopcheck.fuzz(
        transform=transform, generic=True, rejects=UnreadableError, profile="arith", cases=200, seed=1
    )


def test_it_rewrites_a_comparison_and_keeps_its_meaning() -> None:
    program = """func.func @is_large(%x: i32) -> i1 {
      %four = arith.constant 4 : i32
      %0 = arith.cmpi slt, %four, %x : i32
      return %0 : i1
    }"""
    [result] = loopcheck.check(program, transform=as_transform(ConstantsToTheRight()), generic=True)
    assert result.verdict == "agrees", result


def test_it_is_right_on_random_programs() -> None:
    summary = fuzz(ConstantsToTheRight())
    assert summary.ok, str(summary)


def test_it_would_be_wrong_with_the_same_predicate() -> None:
    findings = fuzz(ConstantsToTheRight(turns_predicate=False)).findings
    assert findings and all("arith.cmpi" in finding.source for finding in findings)
