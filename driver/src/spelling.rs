//! How a tool spells the flags that loopcheck adds to the user's.

use crate::help::Help;

/// `None` stands for a flag that the tool does not have.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Spelling {
    pub generic: Option<&'static str>,
    pub one_thread: Option<&'static str>,
    pub unverified: Option<&'static str>,
    pub local_scope: Option<&'static str>,
    pub chunks: Option<Chunks>,
    /// Whether passes can only be given as one list, and not each as a flag.
    pub lists_passes: bool,
}

/// How a tool that reads several chunks shows where each ends.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Chunks {
    /// It prints a marker of our choice, and its errors go to standard error.
    Marked,
    /// It prints the usual separator. With [`INLINE_ERRORS`], an error takes the place of a chunk's output.
    Separated,
}

pub(crate) const INLINE_ERRORS: [&str; 2] = ["--parsing-diagnostics", "--verify-diagnostics"];

/// The flag that takes the list of passes, where [`Spelling::lists_passes`] holds.
pub(crate) const PASSES: &str = "passes";

impl Spelling {
    pub const MLIR: Self = Self {
        generic: Some("--mlir-print-op-generic"),
        one_thread: Some("--mlir-disable-threading"),
        unverified: Some("--verify-each=false"),
        local_scope: Some("--mlir-print-local-scope"),
        chunks: Some(Chunks::Marked),
        lists_passes: false,
    };

    /// A text that does not list `--help` itself is no help, so it leaves MLIR's spelling.
    pub fn of(help: &Help) -> Self {
        let has = |flag: &str| help.flags.contains(flag.trim_start_matches('-').split('=').next().unwrap_or(flag));
        if !has("--help") {
            return Self::MLIR;
        }
        let first = |ours: Option<&'static str>, others: &[&'static str]| {
            ours.into_iter().chain(others.iter().copied()).find(|flag| has(flag))
        };
        let chunks = match has("--split-input-file") {
            true if has("--output-split-marker") => Some(Chunks::Marked),
            true if INLINE_ERRORS.into_iter().all(has) => Some(Chunks::Separated),
            _ => None,
        };
        Self {
            generic: first(Self::MLIR.generic, &["--print-op-generic"]),
            one_thread: first(Self::MLIR.one_thread, &[]),
            unverified: first(Self::MLIR.unverified, &["--disable-verify"]),
            local_scope: first(Self::MLIR.local_scope, &[]),
            chunks,
            lists_passes: has(PASSES) && !has("--pass-pipeline"),
        }
    }

    /// Whether the tool is built on MLIR's own parser and printer, as far as its flags show.
    pub fn is_mlir(&self) -> bool {
        self.generic == Self::MLIR.generic || self.generic.is_none() && !self.lists_passes
    }

    /// Whether `message` names one of the flags.
    pub fn is_named_in(&self, message: &str) -> bool {
        let flags = [self.generic, self.one_thread, self.unverified, self.local_scope].into_iter().flatten();
        flags.filter_map(|flag| flag.split('=').next()).any(|name| message.contains(&name[1..]))
    }
}
