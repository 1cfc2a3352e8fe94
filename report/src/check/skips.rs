//! Why a file, a chunk or a RUN line was passed over.

use loopcheck_api::Skip;
use loopcheck_api::driver::lit::{Malformed, NotRun};

use crate::Describe;

impl Describe for Skip {
    fn describe(&self) -> String {
        match self {
            Self::RunLine(reason) => reason.describe(),
            Self::NoRunLine => "it has no RUN line".into(),
            Self::ExpectsErrors => "it expects errors".into(),
            Self::NoFunction => "it has no function with a body".into(),
        }
    }
}

impl Describe for NotRun {
    fn describe(&self) -> String {
        const HINT: &str = "--lit-feature names the features that you have";
        match self {
            Self::ExpectedToFail(condition) => format!("lit expects the test to fail (XFAIL: {condition})"),
            Self::Unsupported(condition) => format!("lit would not run the test (UNSUPPORTED: {condition})"),
            Self::Requires(condition) => format!("the test has `REQUIRES: {condition}`; {HINT}"),
            Self::AfterEnd(line) => format!("lit reads no further than the `END.` at line {line}"),
            Self::Malformed(line, how) => format!("the directive at line {line} {}", how.describe()),
            Self::BranchNotTaken => format!("its command is in a branch of %if that is not taken; {HINT}"),
            Self::Negated => "its command stands after `not`, so it is expected to fail".into(),
            Self::NoTool => "its RUN line starts no *-opt tool".into(),
            Self::OtherInput => "its RUN line gives the tool something other than this file".into(),
            Self::NoPass => "its RUN line gives the tool no pass".into(),
            Self::LaterStage => "a later stage of its pipe cannot run in one tool with the stages before it".into(),
            Self::SameAs(line) => format!("its RUN line has the same flags as line {line}"),
            Self::NoFlag(word) => format!("its RUN line has the argument `{word}`, which is no flag"),
            Self::Unsafe(name) => {
                format!("its RUN line has `{name}`, which could make the tool run code or write a file")
            }
            Self::Substitution(word) => format!("its RUN line has `{word}`, with a substitution that only lit knows"),
        }
    }
}

impl Describe for Malformed {
    fn describe(&self) -> String {
        let words = match self {
            Self::Continuation => "ends in a backslash, and no directive of its kind follows",
            Self::Condition => "has a condition that cannot be read",
            Self::Definition => "is not of the form `%{name} = value`",
            Self::If => "has an %if whose `%{` and `%}` do not match",
            Self::Quote => "has a quote that is not closed",
            Self::TooLong => "is too long once its substitutions are made",
        };
        words.into()
    }
}
