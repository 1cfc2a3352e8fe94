//! The exit codes.

use std::process::ExitCode;

use loopcheck_api::oracle::Class;

/// Over several results, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Result(Class),
    /// Bad usage or input, which has been shown already.
    Error,
}

impl From<Class> for Exit {
    fn from(class: Class) -> Self {
        Self::Result(class)
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Result(Class::Clean) => 0,
            Exit::Result(Class::Finding) => 1,
            Exit::Error => 2,
            Exit::Result(Class::Inconclusive) => 3,
        })
    }
}
