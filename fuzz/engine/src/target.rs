//! The bodies of the cargo-fuzz targets.

use std::sync::LazyLock;

use loopcheck_oracle::{Class, Oracle, Subject, Verdict};

use crate::Cases;
use crate::finding::Finding;

/// Lets `bytes` choose a program and a pipeline of built-in passes, and judges the result on the reference.
/// A failure comes back as the text of a finding. So does a program with UB, which is the generator's fault.
pub fn fuzz_built_in_passes(bytes: &[u8]) -> Result<Verdict, String> {
    static SETUP: LazyLock<(Cases, Oracle)> = LazyLock::new(|| (Cases::new(0, None), Oracle::default()));
    let (cases, oracle) = &*SETUP;
    let case = cases.decode(0, bytes);
    let Subject::BuiltIn(pipeline) = &*case.subject else { unreachable!("no subject was named") };
    let judgement = case.judge_pipeline(oracle, pipeline);
    let verdict = judgement.symptom.verdict;
    if oracle.class(verdict) != Class::Finding && verdict != Verdict::SourceUb {
        return Ok(verdict);
    }
    let finding = Finding {
        module: &case.module,
        function: case.entry,
        input: judgement.input.as_ref().unwrap_or(&case.inputs[0]),
        subject: &case.subject,
        symptom: &judgement.symptom,
        origin: "libFuzzer".into(),
    };
    Err(finding.reproducer(oracle).map_or_else(|error| error.to_string(), |reproducer| reproducer.text))
}
