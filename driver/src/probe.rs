//! Finds out about a tool by trying it: which passes and ops it has, and how its passes must be nested.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use loopcheck_ir::pipeline::PassSpec;

use crate::ToolError;
use crate::tool::{Reply, Request, Tool};

/// The passes that a tool has, each with the names of its options.
pub type PassListing = BTreeMap<String, BTreeSet<String>>;

/// Where a pass may have to be anchored, in the order in which they are tried.
const ANCHORS: [&[&str]; 4] = [
    &["builtin.module"],
    &["builtin.module", "func.func"],
    &["builtin.module", "gpu.module"],
    &["builtin.module", "gpu.module", "gpu.func"],
];

/// Reads the list in `--help`, where an option is indented further than its pass.
fn passes_in(help: &str) -> PassListing {
    let (mut passes, mut current) = (PassListing::new(), None);
    for line in help.lines() {
        let depth = line.len() - line.trim_start().len();
        let Some(name) = line.trim_start().strip_prefix("--").and_then(|rest| rest.split([' ', '=']).next()) else {
            continue;
        };
        match current {
            Some((pass, outer)) if depth > outer => {
                _ = passes.entry(String::from(pass)).or_default().insert(name.into())
            }
            _ => {
                passes.entry(name.into()).or_default();
                current = Some((name, depth)).filter(|_| depth > 2);
            }
        }
    }
    passes
}

impl Tool {
    /// The passes that the tool lists in its `--help`.
    pub fn listed_passes(&self) -> Result<PassListing, ToolError> {
        Ok(passes_in(&self.run(Command::new(self.program()).arg("--help"), "", self.limits.time, 1)?.stdout))
    }

    /// Whether the op `name` is unregistered in the tool. The tool is given such an op with seven regions and nine
    /// results, which the verifier of any registered op refuses.
    pub fn is_unregistered(&self, name: &str) -> Result<bool, ToolError> {
        let known = || self.unregistered.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(&answer) = known().get(name) {
            return Ok(answer);
        }
        let escaped: String = name.bytes().map(|byte| format!("\\{byte:02X}")).collect();
        let (regions, results) = (["{}"; 7].join(", "), ["none"; 9].join(", "));
        let probe = format!("%0:9 = \"{escaped}\"() ({regions}) : () -> ({results})\n");
        let answer = matches!(self.ask(Request::Reread, &probe, 1)?, Reply::Output(_));
        known().insert(name.into(), answer);
        Ok(answer)
    }

    fn can_schedule(&self) -> Result<bool, ToolError> {
        match self.with_time_limit(self.limits.time / 4).ask(Request::Transform, "module {}\n", 1) {
            Err(ToolError::Flags { is_about_nesting: true, .. }) => Ok(false),
            reply => reply.map(|_| true),
        }
    }

    /// The same tool and passes. If the tool cannot schedule the passes as given, each is nested in the op that it needs.
    pub fn nested(&self) -> Result<Self, ToolError> {
        let mut passes = self.passes();
        if passes.is_empty() || self.can_schedule()? {
            return Ok(self.clone());
        }
        for pass in &mut passes {
            let own = Some(pass.anchors.clone()).filter(|anchors| !anchors.is_empty());
            for anchors in own.into_iter().chain(ANCHORS.map(|names| names.iter().map(|&name| name.into()).collect())) {
                let anchored = PassSpec { anchors, ..pass.clone() };
                if self.with_passes(std::slice::from_ref(&anchored)).can_schedule()? {
                    *pass = anchored;
                    break;
                }
            }
        }
        Ok(self.with_passes(&passes))
    }
}
