//! Makes an unconfirmed finding of a crash that no single case repeats.
//!
//! There is nothing to reduce, so the finding holds the whole input of the run that crashed.

use loopcheck_driver::{Tool, ToolFailure, UnrepeatedCrash};
use loopcheck_ir::parse;
use loopcheck_ir::program::count_ops;
use loopcheck_oracle::Outcome;
use loopcheck_oracle::explain::Explanation;

use crate::catalogue::blamed_pass;
use crate::renderer::Renderer;
use crate::results::{BucketKey, FORMAT, Failure, Finding, Guess, Header, Origin, PassCounts, Tally};

/// Counts the crash as one failure of the case with this number.
pub(super) fn add(
    tally: &mut Tally,
    renderer: &dyn Renderer,
    tool: &Tool,
    crash: UnrepeatedCrash,
    seed: u64,
    number: u64,
) {
    let UnrepeatedCrash { crash, flags, text, programs } = crash;
    let (tool, outcome) = (tool.with_flags(flags), Outcome::from(ToolFailure::Crashed(crash)));
    let module = parse(&text).unwrap_or_default();
    let failure = Failure::new(blamed_pass(&tool.passes(), &module), &outcome, None);
    let header = Header {
        run: &tool.run_line(),
        failure: Some(failure.clone()),
        detail: &renderer.finding(&outcome, &Explanation::default(), &[]).detail,
        why: vec![&renderer.unrepeated_crash(programs.len())],
        tool: tool.version().unwrap_or_default(),
        found_by: &Origin::Case { seed, number }.key(),
        format: Some(FORMAT),
        ..Header::default()
    }
    .to_string();
    let finding = Finding {
        failure: failure.clone(),
        needs: None,
        text: format!("{header}\n{text}"),
        is_confirmed: false,
        ops: count_ops(&module),
        source: if programs.len() == 1 { text } else { String::new() },
        target: None,
        picture: None,
        evidence: <_>::default(),
    };
    tally.counts.failures += 1;
    tally.counts.count_pass(failure.pass.clone(), PassCounts { failures: 1, ..PassCounts::default() });
    // The crash of a single case never has this guess, so these cannot take the place of its samples.
    let bucket = tally.bucket(&BucketKey { failure, guess: Guess::NoFeature, rewritten: Vec::new() });
    bucket.cases += 1;
    bucket.samples.entry(number).or_insert(finding);
}
