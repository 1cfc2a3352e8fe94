//! Spends further runs on a reduced and confirmed failure: to name the rewrite, to confirm it natively, and to get the
//! stack of a crash.

use loopcheck_driver::{NativeRun, Termination, Tool};
use loopcheck_interp::Options;
use loopcheck_ir::program::{program_ops, unused_symbol};
use loopcheck_ir::{Builder, Module, OpId, OpKind, Point, print};
use loopcheck_oracle::{Failed, Oracle, Rewriter, Verdict};
use loopcheck_reduce::TestCase;

use super::reading;
use super::shrink::Failing;
use crate::results::{Evidence, Failure, Native, NativeResult};

/// A finding holds at most this many of the values that a native run printed.
const SHOWN_VALUES: usize = 64;

/// `file` is the failing program with its `@main`, and `target` is what the passes made of that.
pub(super) fn gather(
    oracle: &Oracle,
    failing @ Failing { case, subject, outcome }: &Failing,
    failure: &Failure,
    file: &TestCase,
    target: Option<&Module>,
) -> Evidence {
    let Some(tool) = subject.as_tool() else { return Evidence::default() };
    let failed = Failed { module: &case.module, function: case.entry, input: Some(&case.input), outcome };
    let rewrite = oracle.bad_rewrite(tool, failed);
    let is_miscompile = failure.verdict.is_miscompile();
    let native = |target| native(tool, &oracle.limits, file, target, rewrite.as_ref().map(|it| &it.by));
    let stack =
        (failure.verdict == Verdict::Crash).then(|| tool.stack_trace(&print(&file.module, &tool.print_options())));
    let evidence = Evidence {
        native: target.filter(|_| is_miscompile).and_then(native),
        stack: stack.unwrap_or_default(),
        rewrite,
        ..Evidence::default()
    };
    Evidence { reading: reading::of(failing, failure, &evidence), ..evidence }
}

/// The words of an output, with those around the first that differs from `other` if there are too many.
fn excerpt(printed: &str, other: &str) -> String {
    let words: Vec<_> = printed.split_whitespace().collect();
    let same = words.iter().zip(other.split_whitespace()).take_while(|(ours, theirs)| **ours == *theirs).count();
    let start = if same < SHOWN_VALUES || same == words.len() { 0 } else { same - SHOWN_VALUES / 2 };
    let end = words.len().min(start + SHOWN_VALUES);
    let dots = |is_cut: bool| is_cut.then_some("...");
    dots(start > 0)
        .iter()
        .chain(&words[start..end])
        .chain(&dots(end < words.len()))
        .copied()
        .collect::<Vec<_>>()
        .join(" ")
}

/// The stored form of a run. It is no sentence, since both outputs stand in one field of a header.
fn output(run: &Option<NativeRun>, other: &Option<NativeRun>) -> String {
    match (run, other) {
        (Some(NativeRun::Printed(ours)), _) if ours.trim().is_empty() => "(nothing)".into(),
        (Some(NativeRun::Printed(ours)), Some(NativeRun::Printed(theirs))) => excerpt(ours, theirs),
        (Some(NativeRun::Printed(ours)), _) => excerpt(ours, ours),
        (Some(NativeRun::Died(Termination::Signal(signal))), _) => format!("(signal {signal})"),
        (Some(NativeRun::Died(Termination::ExitCode(code))), _) => format!("(exit code {code})"),
        (Some(NativeRun::Endless), _) => "(no end)".into(),
        (None, _) => "(not run)".into(),
    }
}

fn native(tool: &Tool, limits: &Options, file: &TestCase, target: &Module, by: Option<&Rewriter>) -> Option<Native> {
    let command = tool.native_tools()?.command_line();
    let main = file.entry.filter(|entry| entry.name(&file.module) == "main" && file.input.is_empty());
    let expected: String = main.and(file.run(limits))?.output.iter().map(|line| line.text.as_str()).collect();
    let is_expected = |run: &Option<NativeRun>| matches!(run, Some(NativeRun::Printed(text)) if text.split_whitespace().eq(expected.split_whitespace()));
    let run = |module: &Module| tool.run_natively(&print(module, &tool.print_options()));
    let (mut source, mut confirms) = (run(&file.module), NativeResult::Confirms);
    // Every lowering folds, so the source may go wrong in the same way as the target.
    if let Some(by) = by.filter(|_| source.is_some() && !is_expected(&source))
        && let Some(unfolded) = Some(run(&with_opaque_operands(&file.module, by.op()))).filter(is_expected)
    {
        (source, confirms) = (unfolded, NativeResult::ConfirmsUnfolded);
    }
    let target = source.as_ref().and_then(|_| run(target));
    let result = match &source {
        Some(NativeRun::Printed(_)) if !is_expected(&source) => NativeResult::SourceDiffers,
        Some(NativeRun::Printed(_)) if is_expected(&target) => NativeResult::ShowsNothing,
        Some(NativeRun::Printed(_)) if target.is_some() => confirms,
        _ => NativeResult::CannotRun,
    };
    Some(Native { result, command, source: output(&source, &target), target: output(&target, &source) })
}

/// `module`, in which each op called `name` gets its operands through a function that returns its argument.
fn with_opaque_operands(module: &Module, name: &str) -> Module {
    let mut module = module.clone();
    let ops: Vec<OpId> = program_ops(&module).into_iter().filter(|&op| module.kind(op).name() == name).collect();
    for op in ops {
        for (position, operand) in module.operands(op).to_vec().into_iter().enumerate() {
            let (ty, callee, top) = (module.type_of(operand), unused_symbol(&module, "opaque"), module.top());
            // The operands that TOSA wants to be constants are its shapes.
            if !ty.element().is_scalar() && ty.element().parts().is_none() {
                continue;
            }
            let identity = Builder::new(&mut module, Point::End(top)).func(&callee, &[ty], &[ty]);
            let body = module.body(identity.0);
            let argument = module.arguments(body)[0];
            Builder::new(&mut module, Point::End(body)).simple(OpKind::Return, &[argument]);
            let call = Builder::before(&mut module, op).call(&callee, &[operand], &[ty]);
            module.set_operand(op, position, module.result(call));
        }
    }
    module
}
