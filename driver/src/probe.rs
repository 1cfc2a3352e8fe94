//! Finds out about a tool by trying it: which passes and ops it has, and how its passes must be nested.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::PoisonError;
use std::sync::atomic::Ordering;

use loopcheck_ir::pipeline::PassSpec;

use crate::batch::{SEPARATOR, SPLIT};
use crate::flags::name_and_value;
use crate::help::{Help, PassListing, Takes, Vocabulary};
use crate::process::End;
use crate::spelling::Spelling;
use crate::tool::{ALLOW_UNREGISTERED, EMPTY_MODULE, Reply, Request, Tool};
use crate::{ToolError, ToolFailure, UnrepeatedCrash, stderr, unsafe_flags};

/// Where a pass may have to be anchored, in the order in which they are tried.
const ANCHORS: [&[&str]; 4] = [
    &["builtin.module"],
    &["builtin.module", "func.func"],
    &["builtin.module", "gpu.module"],
    &["builtin.module", "gpu.module", "gpu.func"],
];

/// An op with seven regions and nine results, which the verifier of any registered op refuses.
fn malformed_op(name: &str) -> String {
    let escaped: String = name.bytes().map(|byte| format!("\\{byte:02X}")).collect();
    let (regions, results) = (["{}"; 7].join(", "), ["none"; 9].join(", "));
    format!("%0:9 = \"{escaped}\"() ({regions}) : () -> ({results})")
}

impl Vocabulary for Tool {
    fn help(&self) -> &Help {
        self.learned.help.get_or_init(|| self.read_help("--help"))
    }

    /// A tool that names its release of LLVM is not asked, unless it refuses a flag.
    fn spelling(&self) -> Spelling {
        let is_known = self.release.is_some() && !self.learned.has_refused.load(Ordering::Relaxed);
        if is_known { Spelling::MLIR } else { Spelling::of(self.help()) }
    }

    /// The list with the hidden settings is ten times as long, so it is only asked for when the short one lacks a name.
    fn setting(&self, name: &str) -> Option<Takes> {
        let listed = &self.help().settings;
        let hidden = || &self.learned.hidden_help.get_or_init(|| self.read_help("--help-hidden")).settings;
        listed.get(name).or_else(|| if listed.is_empty() { None } else { hidden().get(name) }).copied()
    }
}

impl Tool {
    /// A tool that cannot start lists nothing here, and gives its error at its next run.
    fn read_help(&self, flag: &str) -> Help {
        // A plugin adds its passes to the list.
        let plugins = self.flags().iter().filter(|it| matches!(name_and_value(it), ("load-pass-plugin", Some(_))));
        let finished = self.run(Command::new(self.program()).args(plugins).arg(flag), "", self.limits.time, 1);
        finished.map(|finished| Help::parse(&finished.stdout)).unwrap_or_default()
    }

    /// The passes that the tool lists in its `--help`.
    pub fn listed_passes(&self) -> &PassListing {
        &self.help().passes
    }

    /// Whether `flag` could make the tool load code, start a program or write a file.
    pub fn is_unsafe(&self, flag: &str) -> bool {
        unsafe_flags::unsafe_part(flag, self).is_some()
    }

    /// Keeps crashes from runs that only served to find out about the tool, for [`Self::take_kept_crashes`].
    pub fn keep_crashes(&self, crashes: impl IntoIterator<Item = UnrepeatedCrash>) {
        self.learned.crashes.lock().unwrap_or_else(PoisonError::into_inner).extend(crashes);
    }

    pub fn take_kept_crashes(&self) -> Vec<UnrepeatedCrash> {
        std::mem::take(&mut self.learned.crashes.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Whether the op `name` is unregistered in the tool.
    pub fn is_unregistered(&self, name: &str) -> Result<bool, ToolError> {
        let known = || self.learned.unregistered.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&answer) = known().get(name) {
            return Ok(answer);
        }
        let answer = matches!(self.ask(Request::Reread, malformed_op(name) + "\n", 1)?, Reply::Output(_));
        known().insert(name.into(), answer);
        Ok(answer)
    }

    /// Whether the tool can read `text`.
    pub fn reads(&self, text: &'static str) -> Result<bool, ToolError> {
        let known = || self.learned.readable.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&answer) = known().get(text) {
            return Ok(answer);
        }
        let finished = self.without_frames().run(&mut self.command(Request::Reread), text, self.limits.time, 1)?;
        let answer = finished.end != End::Exit(1);
        known().insert(text, answer);
        Ok(answer)
    }

    /// Those of the ops `names` that the tool does not have. A tool that does not answer as MLIR does lacks none.
    ///
    /// The tool gets a malformed op of each name, and has the op if its verifier complains of the form.
    pub fn lacking_ops<'n>(&self, names: &[&'n str]) -> Result<Vec<&'n str>, ToolError> {
        if self.has_own_parser() {
            // An op that breaks off after its name is refused by the parser either way, but for another reason.
            let texts: Vec<_> = names.iter().map(|name| format!("\"{name}\"(")).collect();
            let replies = self.with_flags(Vec::new()).try_each(&texts, &|| true)?.replies;
            let is_unknown = |reply: &Reply| matches!(reply, Reply::Failed(ToolFailure::Rejected(Some(it))) if stderr::is_about_unknown_op(it));
            return Ok(names.iter().zip(replies).filter(|(_, it)| is_unknown(&it.0)).map(|(&name, _)| name).collect());
        }
        // Every tool refuses the op at each end, which shows that it has looked at all those between.
        let probed = [&["builtin.module"], names, &["builtin.module"]].concat();
        let modules: Vec<_> = probed.iter().map(|name| format!("module {{ {} }}", malformed_op(name))).collect();
        // MLIR 19 stops at the first module that does not verify, so it needs chunks, which take ten times as long.
        for (separator, flag) in [("\n", None), (SEPARATOR, Some(SPLIT))] {
            let mut command = self.command(Request::Reread);
            let allows = self.flags().iter().any(|it| name_and_value(it).0 == name_and_value(ALLOW_UNREGISTERED).0);
            command.args((!allows).then_some(ALLOW_UNREGISTERED)).args(flag);
            let said = self.run(&mut command, modules.join(separator), self.limits.time, 1)?.stderr;
            // MLIR 19 places the errors of a chunk on the separator before it.
            let lines = separator.matches('\n').count();
            let refused = stderr::errors(&said).filter(|(_, message)| !stderr::is_about_unknown_op(message));
            let known: BTreeSet<_> =
                refused.filter_map(|(line, _)| Some((line? + lines).checked_sub(2)? / lines)).collect();
            if !known.contains(&0) {
                break;
            } else if known.contains(&(probed.len() - 1)) {
                return Ok((1..).zip(names).filter(|(at, _)| !known.contains(at)).map(|(_, &name)| name).collect());
            }
        }
        Ok(Vec::new())
    }

    fn can_schedule(&self) -> Result<bool, ToolError> {
        let empty = if self.has_own_parser() { EMPTY_MODULE } else { "module {}\n" };
        let ask = || self.with_time_limit(self.limits.time / 4).ask(Request::Transform, empty, 1);
        let mut reply = ask();
        // A crash that comes every time will show on the programs too. One that does not may never show again.
        if let Ok(Reply::Failed(ToolFailure::Crashed(crash))) = reply {
            reply = ask();
            if !matches!(reply, Ok(Reply::Failed(ToolFailure::Crashed(_)))) {
                self.keep_crashes([UnrepeatedCrash {
                    crash,
                    flags: self.flags().into(),
                    text: empty.into(),
                    programs: 0..1,
                }]);
            }
        }
        match reply {
            Err(ToolError::Flags { is_about_nesting: true, .. }) => Ok(false),
            reply => reply.map(|_| true),
        }
    }

    /// The same tool and passes. If the tool cannot schedule the passes as given, each is nested in the op that it
    /// needs.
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
