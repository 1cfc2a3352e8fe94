//! The result of judging one function, with the facts that its verdict rests on.

use std::any::Any;
use std::sync::Arc;

use loopcheck_driver::ToolFailure;
use loopcheck_interp::{Global, Input, Stop, Unspecified, Warning};

use loopcheck_ir::Diagnostic;
use loopcheck_ir::dialect::func::Func;

use crate::backend::{Backend, BackendError};
use crate::difference::{Difference, Mismatch};
use crate::inputs::{InputError, Unreached};
use crate::proof::{Proof, Unknown};
use crate::verdict::{Class, Verdict};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum WhichSide {
    Source,
    Target,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Agrees,
    Unchanged,
    /// The order of evaluation explains every float that differs. This is the first of them.
    Reassociated(Box<Difference>),
    Differs(Box<Difference>),
    /// The source ran to its end on no input, or it reached something that cannot be run.
    SourceStopped(Stop),
    TargetStopped(Stop),
    /// The source failed this assertion, and the target ran to its end.
    LostAssertion(Stop),
    Leaks(Leak),
    /// The target was still running after `fuel` ops, which is far more than the source needed.
    EndlessTarget {
        fuel: u64,
        source_ops: u64,
    },
    /// Another backend contradicts the reference's run of the target. `device` names the GPU, if it ran on one.
    BackendMismatch {
        backend: Backend,
        device: Option<String>,
        mismatch: BackendMismatch,
    },
    NoTarget(TransformFailure),
    Undecided(Undecided),
    /// The work was [cancelled](crate::Jobs::cancel) before there was a verdict.
    OutOfTime,
    Proved(Box<Proof>),
    Unknown(Box<Unknown>),
}

/// What the source frees and the target does not.
#[derive(Clone, Copy, Debug)]
pub enum Leak {
    Argument(usize),
    /// How many of its own buffers each side leaves behind.
    Allocations {
        source: usize,
        target: usize,
    },
}

#[derive(Clone, Debug)]
pub enum BackendMismatch {
    /// The backend met UB that the reference did not.
    Stopped(Stop),
    Differs(Box<Difference>),
}

/// Why a subject gave no target.
#[derive(Clone, Debug)]
pub enum TransformFailure {
    Tool(ToolFailure),
    /// A transform in this process panicked, with this message.
    Panicked(Option<String>),
    /// A transform in this process left IR that does not verify. This is the verifier's message.
    InvalidIr(String),
    /// A user's transform returned this error.
    Declined(String),
    Raised(Exception),
    /// Our parser cannot read the text that a [callback](crate::Callback) returned.
    UnknownSyntax(Box<Diagnostic>),
}

/// What a [callback](crate::Callback) raised.
#[derive(Clone, Debug)]
pub struct Exception {
    /// Otherwise the callback declined the program.
    pub is_crash: bool,
    pub message: String,
    /// The exception itself, for the front end to hand back to its user.
    pub object: Arc<dyn Any + Send + Sync>,
}

/// Why the two sides could not be compared.
#[derive(Clone, Debug)]
pub enum Undecided {
    NoFunction,
    /// The tool can read the source, and our parser cannot read even its generic form.
    UnreadableSource(ToolFailure),
    MissingFromTarget,
    /// The signatures differ, and correspond in no known way or in more than one.
    ChangedSignature,
    /// The target needs copies of the source's buffers, and two arguments are one buffer.
    AliasedCopies,
    /// With its scalable sizes fixed, this side does not verify. This is the verifier's message.
    NotScalable(WhichSide, String),
    LoweringFailed(WhichSide, ToolFailure),
    RemovedByLowering,
    NoInput(InputError),
    /// The source finished only on inputs that enter none of its loops. This is why it stopped on another input.
    NoLoopFinished(Stop),
    /// Nearly all results were NaN or infinite on every input, and such results would agree with almost any.
    NonFiniteResults,
    /// Every output of the source was poison or uninitialised, and the target may give anything for those.
    NothingDefined,
    /// The target failed in this way, but a comparison of floats that differ only by rounding went the other way in it.
    RoundingSteered(Box<Outcome>),
    /// A private function differs, and no public one calls it. A pass may fit such a function to its callers.
    UncalledPrivate(Box<Outcome>),
    /// The target failed in this way, but it calls pure ops of unknown meaning otherwise than the source does.
    OtherPureCalls(Box<Outcome>),
    /// Floats differ, and rounding may or may not explain it.
    Floats(Box<Difference>, FloatDoubt),
    /// The target failed in this way, but the source did something whose outcome MLIR does not specify.
    Unspecified(Box<Outcome>, Unspecified),
}

#[derive(Clone, Debug)]
pub enum FloatDoubt {
    /// The run that would tell reordering from a wrong result stopped early.
    ExactRunStopped(Stop),
    FastMath,
    /// The source ran a function such as `math.exp`, whose last digits differ between implementations.
    ApproximateFunction,
}

impl TransformFailure {
    pub fn verdict(&self) -> Verdict {
        use ToolFailure::*;
        match self {
            Self::Tool(Crashed(_)) | Self::Panicked(_) => Verdict::Crash,
            Self::Raised(Exception { is_crash: true, .. }) => Verdict::Crash,
            Self::Raised(_) => Verdict::Rejected,
            Self::UnknownSyntax(_) => Verdict::Unsupported,
            Self::Tool(OverLimit(_)) => Verdict::Timeout,
            Self::Tool(Rejected(_)) | Self::Declined(_) => Verdict::Rejected,
            Self::Tool(FailsVerifier(_) | NoOutput | UnreadableOutput(_)) | Self::InvalidIr(_) => Verdict::InvalidIr,
            Self::Tool(NeverRoundTrips(_) | UnknownSyntax(_)) => Verdict::Unsupported,
        }
    }
}

impl Outcome {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Agrees => Verdict::Agrees,
            Self::Unchanged => Verdict::Unchanged,
            Self::Reassociated(_) => Verdict::Reassociated,
            Self::Differs(difference) => match difference.mismatch {
                Mismatch::Value { .. } | Mismatch::LastDigits { .. } => Verdict::WrongResult,
                Mismatch::Shape { .. } | Mismatch::Rank | Mismatch::Text { .. } => Verdict::WrongResult,
                Mismatch::MissingGlobal => Verdict::WrongResult,
                Mismatch::Poison { .. } | Mismatch::Deallocated => Verdict::NewUb,
                Mismatch::TargetOrder | Mismatch::LinesUnordered { .. } => Verdict::Race,
                Mismatch::SourceOrder => Verdict::Unsupported,
            },
            Self::LostAssertion(_) | Self::Leaks(_) => Verdict::WrongResult,
            Self::SourceStopped(Stop::Ub(_) | Stop::Race(_)) => Verdict::SourceUb,
            Self::TargetStopped(Stop::Ub(_)) => Verdict::NewUb,
            Self::TargetStopped(Stop::Race(_) | Stop::OrderDependent(_)) => Verdict::Race,
            Self::SourceStopped(Stop::OutOf(..)) | Self::TargetStopped(Stop::OutOf(..)) => Verdict::OutOfFuel,
            Self::SourceStopped(_) | Self::TargetStopped(_) | Self::Undecided(_) => Verdict::Unsupported,
            Self::EndlessTarget { .. } => Verdict::Timeout,
            Self::BackendMismatch { .. } => Verdict::BackendMismatch,
            Self::NoTarget(failure) => failure.verdict(),
            Self::OutOfTime => Verdict::OutOfTime,
            Self::Proved(proof) if proof.is_for_reals => Verdict::ProvedAsReals,
            Self::Proved(_) => Verdict::Proved,
            Self::Unknown(_) => Verdict::Unknown,
        }
    }

    /// Where the source stopped, if that is the reason for the verdict.
    pub fn source_stop(&self) -> Option<&Stop> {
        match self {
            Self::SourceStopped(stop) | Self::Undecided(Undecided::NoLoopFinished(stop)) => Some(stop),
            _ => None,
        }
    }
}

impl From<Undecided> for Outcome {
    fn from(reason: Undecided) -> Self {
        Self::Undecided(reason)
    }
}

impl From<TransformFailure> for Outcome {
    fn from(failure: TransformFailure) -> Self {
        Self::NoTarget(failure)
    }
}

impl From<ToolFailure> for Outcome {
    fn from(failure: ToolFailure) -> Self {
        TransformFailure::Tool(failure).into()
    }
}

/// What must happen, besides a call with the input, to show an outcome.
#[derive(Clone, Debug, Default)]
pub enum Setup {
    #[default]
    None,
    /// Another module has written these globals.
    Globals(Vec<Global>),
    /// These calls take the place of the one with the input. The last of them shows the outcome.
    Calls(Vec<Call>),
}

#[derive(Clone, Debug)]
pub struct Call {
    /// A function of the source.
    pub function: Func,
    pub input: Input,
}

/// What the author of a lit test is taken not to have meant.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Leniency {
    /// An argument is negative where it is a size, or not positive where it is a step.
    SizesAndSteps,
    OrderOfPlaceholders,
}

/// All that was learned about one function.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub outcome: Outcome,
    /// Whether the passes changed the function or anything that it refers to.
    pub changed: bool,
    /// The input that shows the outcome.
    pub input: Option<Input>,
    pub setup: Setup,
    pub inputs_tried: u32,
    /// The inputs on which the source ran to its end.
    pub inputs_defined: u32,
    /// The ops that the source executed, over all defined inputs.
    pub ops_executed: u64,
    /// Whether the target was run and has a GPU launch.
    pub has_launch: bool,
    /// The backends that gave a result.
    pub backends: Vec<Backend>,
    /// The backends that had something to run and gave no result.
    pub left_out: Vec<(Backend, BackendError)>,
    /// What the interpreter warned of while it ran the target.
    pub target_warnings: Vec<Warning>,
    /// The regions that no generated input entered, in a function that agrees.
    pub unreached: Vec<Unreached>,
    /// The same for the target, with its loops that never had a second iteration.
    pub unreached_in_target: Vec<Unreached>,
    /// The values of `vscale` for which the outcome holds. It is empty if neither side depends on that.
    pub vscales: Vec<u32>,
    /// Without these, the outcome would be a finding.
    pub leniencies: Vec<Leniency>,
}

impl Judgement {
    /// A judgement for which nothing was run.
    pub fn of(outcome: impl Into<Outcome>) -> Self {
        Self {
            outcome: outcome.into(),
            changed: false,
            input: None,
            setup: Setup::None,
            inputs_tried: 0,
            inputs_defined: 0,
            ops_executed: 0,
            has_launch: false,
            backends: Vec::new(),
            left_out: Vec::new(),
            target_warnings: Vec::new(),
            unreached: Vec::new(),
            unreached_in_target: Vec::new(),
            vscales: Vec::new(),
            leniencies: Vec::new(),
        }
    }

    pub fn verdict(&self) -> Verdict {
        self.outcome.verdict()
    }

    /// What is left of a judgement that was cancelled: only how far it got.
    pub(crate) fn cut_short(&self) -> Self {
        let Self { changed, inputs_tried, inputs_defined, .. } = *self;
        Self { changed, inputs_tried, inputs_defined, ..Self::of(Outcome::OutOfTime) }
    }

    /// Records that the passes left the function alone. Then only UB in it, or a finding, is still worth reporting.
    pub(crate) fn mark_unchanged(&mut self) {
        (self.changed, self.unreached, self.unreached_in_target) = (false, Vec::new(), Vec::new());
        if self.verdict() != Verdict::SourceUb && self.verdict().class() != Class::Finding {
            (self.outcome, self.input, self.setup) = (Outcome::Unchanged, None, Setup::None);
        }
    }
}
