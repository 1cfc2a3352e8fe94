//! Writes a failing test case as a file with a `@main`, checks that the file fails by itself, and explains why.

use loopcheck_driver::ToolError;
use loopcheck_ir::pipeline::PassSpec;
use loopcheck_ir::program::{count_ops, is_script};
use loopcheck_ir::{
    Attr, Module, OpId, OpKind, ParseOptions, PrintOptions, SymbolTable, parse_unverified, parse_with,
    print_op_readable, print_readable, verify,
};
use loopcheck_oracle::explain::{Explanation, explain};
use loopcheck_oracle::{NamedArgument, Outcome, Side, Subject, Verdict};
use loopcheck_reduce::TestCase;

use super::evidence;
use super::runner::Runner;
use super::shrink::{Failing, Shrinking};
use crate::catalogue::{blamed_pass, trusts_caller};
use crate::harness::{self, Printing};
use crate::renderer::{Description, Renderer};
use crate::results::{Evidence, FORMAT, Failure, Finding, Header, Label, Needs, Origin, footer};

/// A crash that comes from corrupted memory may not happen every time, so a finding must crash this often in a row.
const RUNS_OF_A_CRASH: usize = 3;

/// Our own print of a module nests as deep as the module does, and that has passed the user's limit already.
const OWN_TEXT: ParseOptions = ParseOptions { release: None, max_nesting: u32::MAX, first_line: 1 };

pub(super) struct Reproducer<'a> {
    pub runner: &'a Runner,
    pub renderer: &'a dyn Renderer,
    pub origin: Origin,
}

/// The test case with a new entry, `@main`, which calls the old one on its input and prints the results.
fn with_main(subject: &Subject, case: &TestCase, printing: Printing) -> Option<TestCase> {
    let mut module = case.module.clone();
    let main = harness::add_main(&mut module, [(case.entry?, &case.input)].into_iter(), printing).ok()?;
    if subject.as_tool().is_some_and(|tool| matches!(tool.reads(harness::VECTOR_PRINT), Ok(false))) {
        harness::print_by_calls(&mut module, main);
    }
    verify(&module).ok()?;
    Some(TestCase { module, entry: Some(main), input: Vec::new(), passes: case.passes.clone() })
}

/// `file`, with a `@main` whose calls must not be inlined.
fn without_inlining(mut file: TestCase) -> TestCase {
    let module = &mut file.module;
    let calls = file.entry.map(|main| module.find_all(main.0, |op| module.kind(op) == OpKind::Call));
    calls.into_iter().flatten().for_each(|call| module.set_attr(call, "no_inline", Attr::Unit));
    file
}

fn at_fault(Failing { case, subject, .. }: &Failing) -> String {
    let has_no_pass = case.passes.is_empty() && subject.as_tool().is_some_and(|tool| tool.has_own_parser());
    if has_no_pass { "no-pass".into() } else { blamed_pass(&case.passes, &case.module) }
}

/// The program as its finding shows it.
fn text(subject: &Subject, case: &TestCase) -> String {
    print_readable(&case.module, &subject.print_options())
}

fn print_some(module: &Module, options: &PrintOptions, is_shown: impl Fn(OpId) -> bool) -> String {
    module.ops(module.top()).filter(|&op| is_shown(op)).map(|op| print_op_readable(module, op, options)).collect()
}

/// Prints and parses the module, so that its values have the names which the reader of the finding sees.
fn with_printed_names(module: &Module, options: &PrintOptions) -> Option<Module> {
    parse_with(&print_readable(module, options), &OWN_TEXT).ok()
}

impl Reproducer<'_> {
    /// The comments at the top of the file, and the description that they were made from.
    fn header(
        &self,
        failing: &Failing,
        failure: &Failure,
        explanation: &Explanation,
        needs: Option<&Needs>,
        evidence: &Evidence,
    ) -> (String, Description) {
        let Failing { case, subject, outcome } = failing;
        let input = case.entry.map(|entry| NamedArgument::all(&case.module, entry, &case.input)).unwrap_or_default();
        let description = self.renderer.finding(outcome, explanation, &input);
        let label = Label {
            is_test_pass: PassSpec::named(&failure.pass).is_test_pass(),
            trusts_caller: subject.as_tool().is_some() && trusts_caller(&failure.pass),
        };
        let header = Header {
            run: &subject.run_line().unwrap_or_default(),
            failure: Some(failure.clone()),
            has_verdict: true,
            detail: &description.detail,
            why: description.why.iter().map(String::as_str).collect(),
            label: label.key(),
            needs: needs.cloned(),
            rewriter: evidence.rewrite.as_ref().map(|rewrite| rewrite.by.clone()),
            reading: evidence.reading,
            native: evidence.native.as_ref(),
            stack: &evidence.stack,
            function: case.entry.map_or("", |entry| entry.name(&case.module)),
            input: &description.input,
            tool: subject.as_tool().and_then(|tool| tool.version()).unwrap_or_default(),
            found_by: &self.origin.key(),
            format: Some(FORMAT),
        };
        (header.to_string(), description)
    }

    /// The text of a finding that is neither confirmed nor explained.
    pub fn draft(&self, failing: &Failing) -> String {
        let Failing { case, subject, outcome } = failing;
        let failure = Failure::new(at_fault(failing), outcome, None);
        let program = text(subject, with_main(subject, case, Printing::Loops).as_ref().unwrap_or(case));
        format!("{}\n{program}", self.header(failing, &failure, &Explanation::default(), None, &Evidence::default()).0)
    }

    /// A finding for which nothing more is run.
    pub fn unconfirmed(&self, failing: &Failing) -> Finding {
        let Failing { case, subject, outcome } = failing;
        Finding {
            failure: Failure::new(at_fault(failing), outcome, None),
            needs: None,
            text: self.draft(failing),
            is_confirmed: false,
            ops: count_ops(&case.module),
            source: text(subject, case),
            target: None,
            picture: None,
            evidence: <_>::default(),
        }
    }

    /// Whether `file` shows the failure `outcome`, and its target.
    fn confirm(
        &self,
        subject: &Subject,
        file: &TestCase,
        outcome: &Outcome,
    ) -> Result<(bool, Option<Module>), ToolError> {
        let text = text(subject, file);
        let (again, target) = self.runner.run_alone(subject, file, Some(outcome))?;
        let must_abort = matches!(outcome, Outcome::LostAssertion(_));
        let runs = || must_abort || file.run(&self.runner.oracle.limits).is_none_or(|run| run.stop.is_none());
        let mut is_confirmed = outcome.is_same_failure(&again) && parse_unverified(&text, &OWN_TEXT).is_ok() && runs();
        if let (Subject::Tool(tool), verdict @ (Verdict::Crash | Verdict::InvalidIr)) = (subject, outcome.verdict()) {
            for _ in 0..if verdict == Verdict::Crash { RUNS_OF_A_CRASH } else { 1 } {
                is_confirmed = is_confirmed && tool.fails_as_typed(&text)?;
            }
        }
        Ok((is_confirmed, target))
    }

    /// The test case with a `@main`, whether that still shows the failure, and its target.
    fn file(
        &self,
        Failing { case, subject, outcome }: &Failing,
    ) -> Result<(TestCase, bool, Option<Module>), ToolError> {
        let file = with_main(subject, case, Printing::Loops).unwrap_or_else(|| case.clone());
        let (is_confirmed, target) = self.confirm(subject, &file, outcome)?;
        // The pass may fail on the loops that print, and those loops also print cells that are poison. So a second
        // form of `@main` prints each defined cell by itself.
        if !is_confirmed
            && outcome.verdict() != Verdict::Timeout
            && let Some(run) = case.run(&self.runner.oracle.limits)
            && let Some(without_loops) = with_main(subject, case, Printing::DefinedCells(&run))
            && let (true, target) = self.confirm(subject, &without_loops, outcome)?
        {
            return Ok((without_loops, true, target));
        }
        // An inliner would fold the inputs into the function, and so remove the ops that it goes wrong on.
        if !is_confirmed
            && outcome.verdict().is_miscompile()
            && let Some(uninlined) = with_main(subject, case, Printing::Loops).map(without_inlining)
            && let (true, target) = self.confirm(subject, &uninlined, outcome)?
        {
            return Ok((uninlined, true, target));
        }
        // A callback may lack the ops that a `@main` prints with.
        if !is_confirmed
            && matches!(subject, Subject::Callback(_))
            && let (true, target) = self.confirm(subject, case, outcome)?
        {
            return Ok((case.clone(), true, target));
        }
        Ok((file, is_confirmed, target))
    }

    pub fn finding(&self, failing: &Failing, is_reduced: bool) -> Result<Finding, ToolError> {
        let (file, is_confirmed, target) = self.file(failing)?;
        let (case, options) = (&failing.case, failing.subject.print_options());
        let mut shown = failing.clone();
        if let Some(module) = with_printed_names(&case.module, &options) {
            shown.case.entry = case.entry.and_then(|entry| module.function(entry.name(&case.module)));
            shown.case.module = module;
        }
        let mut explanation = Explanation::default();
        let miscompiled = target.as_ref().filter(|_| failing.outcome.verdict().is_miscompile());
        if let Some((entry, target)) = shown.case.entry.zip(miscompiled.and_then(|it| with_printed_names(it, &options)))
        {
            let again = self.runner.judge(&shown.case, &Side::new(&target), Some(&failing.outcome));
            if failing.outcome.is_same_failure(&again) {
                shown.outcome = again;
            }
            explanation = explain(&shown.case.module, entry, &case.input, &target, &self.runner.oracle.limits);
        }
        let needs = is_reduced.then(|| Needs::of(&case.module, &case.passes));
        let failure = Failure::new(at_fault(failing), &shown.outcome, explanation.effect);
        let gather = || evidence::gather(&self.runner.oracle, failing, &failure, &file, target.as_ref());
        let evidence = (is_reduced && is_confirmed).then(gather).unwrap_or_default();
        let (header, description) = self.header(&shown, &failure, &explanation, needs.as_ref(), &evidence);
        let footer = evidence.rewrite.as_ref().map(footer).unwrap_or_default();
        let is_harness = |name: &str| {
            let has = |module: &Module| SymbolTable::new(module).get(module.root(), name).is_some();
            has(&file.module) && !has(&case.module)
        };
        let print_target = |it: Module| {
            print_some(&it, &options, |op| !is_script(&it, op) && !it.symbol_name(op).is_some_and(is_harness))
        };
        Ok(Finding {
            failure,
            text: format!("{header}\n{}{footer}", text(&failing.subject, &file)),
            needs,
            is_confirmed,
            ops: count_ops(&case.module),
            source: print_some(&case.module, &options, |_| true),
            target: target.map(print_target),
            picture: description.picture,
            evidence: Evidence { iterations: description.iterations, ..evidence },
        })
    }

    /// `finding`, or the same with fewer patterns turned off, if it then still blames the same rewrite. First none is
    /// off, and then only those that the tool would try on this program.
    fn with_more_patterns(&self, failing: Failing, finding: Finding) -> Result<Finding, ToolError> {
        let Some(tool) = failing.subject.as_tool() else { return Ok(finding) };
        let Some(plain) = tool.with_patterns_again(|_| false) else { return Ok(finding) };
        let tries = plain.pattern_tries(&text(&failing.subject, &failing.case)).unwrap_or_default();
        let fewer = tool.with_patterns_again(|name| tries.iter().any(|it| it.pattern == name));
        for tool in std::iter::once(plain).chain(fewer) {
            let case = TestCase { passes: tool.passes(), ..failing.case.clone() };
            let simpler = self.finding(&Failing { case, subject: Subject::Tool(tool), ..failing.clone() }, true)?;
            if simpler.is_confirmed && simpler.rewriter() == finding.rewriter() {
                return Ok(simpler);
            }
        }
        Ok(finding)
    }

    /// The finding of the best program of a reduction. If that cannot be confirmed, a few earlier ones are tried.
    pub fn smallest_confirmed(&self, shrinking: &Shrinking) -> Result<Finding, ToolError> {
        let smallest = self.with_more_patterns(shrinking.best(), self.finding(&shrinking.best(), true)?)?;
        let history = &shrinking.search.history;
        let last = history.len().saturating_sub(1);
        let mut positions = vec![last, last * 3 / 4, last / 2, 0];
        positions.dedup();
        for (case, outcome) in positions.into_iter().filter_map(|position| history.get(position)) {
            if smallest.is_confirmed || outcome.verdict() == Verdict::Timeout {
                break;
            }
            let larger = self.finding(&shrinking.failing(case, outcome), true)?;
            if larger.is_confirmed {
                return Ok(larger);
            }
        }
        Ok(smallest)
    }
}
