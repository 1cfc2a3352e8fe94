//! The page that `loopcheck gpu selftest` prints.

use std::collections::BTreeMap;
use std::env::consts::{ARCH, OS};

use loopcheck_api::Error;
use loopcheck_api::selftest::{KernelResult, ReadySelfTest, SelfTest};

use crate::Describe;
use crate::terminal::emit_line;
use crate::words::{counted, joined};

/// A driver that is wrong throughout must not fill more than a page.
const MOST_SHOWN: usize = 12;

/// Shows what is known before the kernels run, which takes a while.
pub fn show_setup(test: &ReadySelfTest, only: Option<&str>) -> Result<(), Error> {
    let adapter = &test.adapter;
    let features = [
        ("i16", adapter.has_i16),
        ("i64", adapter.has_i64),
        ("i64 atomics", adapter.has_i64_atomics),
        ("f16", adapter.has_f16),
        ("f64", adapter.has_f64),
        ("subgroup ops", adapter.subgroup_sizes.is_some()),
        ("SPIR-V input", adapter.takes_spirv),
    ];
    emit_line(&format!("loopcheck {} on {OS} {ARCH}", env!("CARGO_PKG_VERSION")))?;
    emit_line(&format!("adapter: {}, {}", adapter.name, adapter.api))?;
    emit_line(&format!("driver: {}", if adapter.driver.is_empty() { "unknown" } else { &adapter.driver }))?;
    for (title, wanted) in [("has", true), ("lacks", false)] {
        let names = joined(features.iter().filter(|(_, has)| *has == wanted).map(|(name, _)| name), ", ");
        if !names.is_empty() {
            emit_line(&format!("{title}: {names}"))?;
        }
    }
    if let Some([least, most]) = adapter.subgroup_sizes {
        emit_line(&format!(
            "lanes in a subgroup: {least}{}",
            if least == most { String::new() } else { format!(" to {most}") }
        ))?;
    }
    emit_line("\nprobes")?;
    let mut by_result = BTreeMap::<_, Vec<_>>::new();
    for (name, result) in &test.probes {
        let result = match result {
            Ok(true) => "as IEEE 754".into(),
            Ok(false) => "not as IEEE 754".into(),
            Err(reason) => format!("no result, since {}", reason.describe()),
        };
        by_result.entry(result).or_default().push(name);
    }
    by_result.into_iter().try_for_each(|(result, names)| emit_line(&format!("  {result}: {}", joined(names, ", "))))?;
    let filter = only.map(|text| format!(", only those with `{text}` in their names")).unwrap_or_default();
    emit_line(&format!("\n{}{filter}", counted(test.kernel_count(), "kernel")))
}

pub fn show_results(test: &SelfTest) -> Result<(), Error> {
    let (mut agreed, mut reasons, mut mismatches) = (0, BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (name, result) in &test.kernels {
        match result {
            KernelResult::Agrees => agreed += 1,
            KernelResult::NoResult(error) => reasons.entry(error.describe()).or_default().push(name),
            KernelResult::NoReference(outcome) => reasons.entry(outcome.describe()).or_default().push(name),
            KernelResult::Mismatch(outcome) => mismatches.push((name, outcome)),
        }
    }
    emit_line(&format!("  {agreed} agreed\n  {} had no result", reasons.values().map(Vec::len).sum::<usize>()))?;
    let mut reasons = Vec::from_iter(reasons);
    reasons.sort_by_key(|(_, names)| std::cmp::Reverse(names.len()));
    for (reason, names) in &reasons {
        emit_line(&format!("    {}, such as {}: {reason}", names.len(), names[0]))?;
    }
    emit_line(&format!("  {} mismatched", mismatches.len()))?;
    let (shown, others) = mismatches.split_at(mismatches.len().min(MOST_SHOWN));
    shown.iter().try_for_each(|(name, outcome)| emit_line(&format!("    {name}: {}", outcome.describe())))?;
    if !others.is_empty() {
        emit_line(&format!("    and {}", joined(others.iter().map(|(name, _)| name), ", ")))?;
    }
    match shown.first() {
        Some((name, _)) => emit_line(&format!(
            "\nTo reproduce a mismatch, put its name in the first command.\n  \
             loopcheck gpu selftest --print {name} > kernel.mlir\n  \
             loopcheck check kernel.mlir --against kernel.mlir --backend gpu"
        )),
        None => Ok(()),
    }
}
