//! The exit codes.

use std::ffi::OsString;

use loopcheck_api::oracle::Class;

/// `git bisect run` skips a commit on this code.
const SKIP_COMMIT: u8 = 125;

/// `git bisect run` stops on any code above 127. It would take our usual 2 for a bad commit.
const ABORT_BISECTION: u8 = 128;

/// Over several results, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Result(Class),
    /// Under `replay --bisect`, the build shows neither the fault nor its absence.
    CannotTell,
    /// Bad usage or input, which has been shown already.
    Error,
}

/// This looks at the bare arguments, since it must also hold where they cannot be parsed, or the flag is misplaced.
fn is_bisecting(arguments: &[OsString]) -> bool {
    let has = |word: &str| arguments.iter().any(|it| it.to_string_lossy().split('=').next() == Some(word));
    has("replay") && has("--bisect")
}

/// Shows clap's error or help, and gives the exit code.
pub fn without_command(error: &clap::Error, arguments: &[OsString]) -> u8 {
    _ = error.print();
    if is_bisecting(arguments) { ABORT_BISECTION } else { error.exit_code() as u8 }
}

impl From<Class> for Exit {
    fn from(class: Class) -> Self {
        Self::Result(class)
    }
}

impl Exit {
    pub fn code(self, arguments: &[OsString]) -> u8 {
        match self {
            Exit::Result(Class::Clean) => 0,
            Exit::Result(Class::Finding) => 1,
            Exit::CannotTell => SKIP_COMMIT,
            Exit::Error if is_bisecting(arguments) => ABORT_BISECTION,
            Exit::Error => 2,
            Exit::Result(Class::Inconclusive) => 3,
        }
    }
}
