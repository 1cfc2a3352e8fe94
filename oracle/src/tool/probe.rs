//! Finds out about a tool by trying it: which ops it has, and how its passes must be nested.

use super::{PassStep, Reply, Request, Tool, ToolError, messages};
use crate::Subject;

/// Where a pass may have to be anchored, in the order in which they are tried.
const ANCHORS: [&[&str]; 4] = [
    &["builtin.module"],
    &["builtin.module", "func.func"],
    &["builtin.module", "gpu.module"],
    &["builtin.module", "gpu.module", "gpu.func"],
];

impl Tool {
    /// Whether the tool knows nothing of the op `name`. If it did, it would refuse one with this absurd outline.
    pub(crate) fn is_unregistered(&self, name: &str) -> Result<bool, ToolError> {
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
        match self.hurried(self.limits.time / 4).ask(Request::Transform, "module {}\n", 1) {
            Err(ToolError::Flags { reason, .. }) if messages::is_about_nesting(&reason) => Ok(false),
            reply => reply.map(|_| true),
        }
    }

    /// The same passes, each nested in the op that it runs on if the flags as they are do not get it there.
    pub fn nested(&self) -> Result<Self, ToolError> {
        let subject = Subject::Tool(self.clone());
        let running = |steps: &[PassStep]| match subject.with_steps(steps) {
            Some(Subject::Tool(tool)) => tool,
            _ => unreachable!("a tool takes any steps"),
        };
        let mut steps = subject.steps();
        if steps.is_empty() || self.can_schedule()? {
            return Ok(self.clone());
        }
        for step in &mut steps {
            let own = Some(step.anchors.clone()).filter(|anchors| !anchors.is_empty());
            for anchors in own.into_iter().chain(ANCHORS.map(|names| names.iter().map(|&name| name.into()).collect())) {
                let anchored = PassStep { anchors, ..step.clone() };
                if running(std::slice::from_ref(&anchored)).can_schedule()? {
                    *step = anchored;
                    break;
                }
            }
        }
        Ok(running(&steps))
    }
}
