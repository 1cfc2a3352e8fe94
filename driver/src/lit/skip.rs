//! The reasons for which a RUN line, or one command in it, is passed over.

/// A `String` here quotes the file.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum NotRun {
    /// This condition of an `XFAIL` line holds.
    ExpectedToFail(String),
    /// This condition of an `UNSUPPORTED` line holds.
    Unsupported(String),
    /// This condition of a `REQUIRES` line does not hold.
    Requires(String),
    /// It follows the `END.` at this line.
    AfterEnd(usize),
    /// The directive at this line breaks lit's rules.
    Malformed(usize, Malformed),
    /// Its command is in a branch of `%if` that is not taken.
    BranchNotTaken,
    /// The command stands after `not`.
    Negated,
    NoTool,
    /// The tool reads something other than the file as it is.
    OtherInput,
    NoPass,
    /// The passes of a later stage of a pipe cannot be given to one tool together with those before it.
    LaterStage,
    /// The RUN line at this line has the same flags.
    SameAs(usize),
    NoFlag(String),
    /// This name could make the tool load code, start a program or write a file.
    Unsafe(String),
    /// This word has a substitution that only lit knows.
    Substitution(String),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Malformed {
    /// It ends in a backslash, and no directive of its kind follows.
    Continuation,
    Condition,
    Definition,
    If,
    Quote,
    TooLong,
}
