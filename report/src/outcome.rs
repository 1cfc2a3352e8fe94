//! The grounds of a verdict.

use loopcheck_api::driver::ToolFailure;
use loopcheck_api::interp::Stop;
use loopcheck_api::oracle::explain::Explanation;
use loopcheck_api::oracle::{
    BackendError, BackendMismatch, Difference, FloatDoubt, Leak, LineKind, Mismatch, Outcome, Output, Place, Undecided,
    WhichSide, message_pattern,
};

use crate::places::Places;
use crate::words::shortened;
use crate::{Describe, stop};

/// A printed line is cut after this many characters.
const LINE_WIDTH: usize = 120;

const OTHER_PURE_CALLS: &str = "the passes changed an op whose meaning is not known, or its operands";

const NO_LOOP_FINISHED: &str = "the source finished on no input that reaches a loop";

const ROUNDING_STEERED: &str = "rounding may be why: it made a comparison of floats go another way";

fn line_noun(kind: LineKind) -> &'static str {
    match kind {
        LineKind::Printed => "printed line",
        LineKind::Event => "event",
    }
}

impl Describe for Place {
    fn describe(&self) -> String {
        let whole = match &self.output {
            Output::Result(position) => format!("result {position}"),
            Output::Argument(position) => format!("argument {position}"),
            Output::Global(name) => format!("@{name}"),
            Output::InitialGlobal(name) => format!("the initial value of @{name}"),
            Output::Line { kind, number, .. } => format!("{} {number}", line_noun(*kind)),
        };
        match (&self.output, self.index.as_deref()) {
            (Output::Line { kind: LineKind::Event, text, .. }, Some([value])) => {
                format!("value {value} of {whole}, {text},")
            }
            (Output::Line { .. }, Some([value])) => format!("value {value} of {whole}"),
            (_, Some(index)) => format!("element {index:?} of {whole}"),
            (_, None) => whole,
        }
    }
}

/// Gives `%A[1]` where the parameter's name is known.
fn named_place(place: &Place, places: Places) -> String {
    let Output::Argument(position) = place.output else { return place.describe() };
    let index = place.index.as_ref().map(|index| format!("{index:?}")).unwrap_or_default();
    places.parameter(position).map_or_else(|| place.describe(), |name| name + &index)
}

/// `first` and `second` are what the sentence calls the two runs that were compared.
fn difference(difference: &Difference, first: &str, second: &str, places: Places) -> String {
    let place = named_place(&difference.place, places);
    let both = |ours: String, theirs: String| format!("{ours} in the {first} and {theirs} in the {second}");
    let quoted =
        |line: &Option<String>| line.as_ref().map_or("missing".into(), |it| format!("{:?}", shortened(it, LINE_WIDTH)));
    let sentence = match (&difference.mismatch, &difference.place.output) {
        (
            Mismatch::Value { source, target }
            | Mismatch::LastDigits { source, target }
            | Mismatch::Poison { source, target },
            _,
        ) => {
            format!("{place} is {}", both(source.describe(), target.describe()))
        }
        (Mismatch::Shape { source, target }, _) => {
            format!("the shape of {place} is {}", both(format!("{source:?}"), format!("{target:?}")))
        }
        (Mismatch::Rank, _) => format!("{place} is a scalar on one side only"),
        (Mismatch::Text { source, target }, _) => format!("{place} is {}", both(quoted(source), quoted(target))),
        (Mismatch::MissingGlobal, _) => format!("the public global {place} is missing from the {second}"),
        (Mismatch::Deallocated, _) => format!("only the {second} deallocates {place}"),
        (Mismatch::LinesUnordered { last }, Output::Line { kind, number, .. }) => {
            format!("{}s {number} to {last} have an order in the {first} only", line_noun(*kind))
        }
        (Mismatch::TargetOrder | Mismatch::LinesUnordered { .. }, _) => {
            format!("{place} in the {second} depends on the order of parallel work")
        }
        (Mismatch::SourceOrder, _) => format!("{place} in the {first} depends on the order of parallel work"),
    };
    sentence + if difference.is_reordering { "; the same events come in another order" } else { "" }
}

impl Describe for Difference {
    fn describe(&self) -> String {
        difference(self, "source", "target", Places::default())
    }
}

impl Describe for Undecided {
    fn describe(&self) -> String {
        match self {
            Self::NoFunction => "there is no function with a body".into(),
            Self::UnreadableSource(ToolFailure::UnknownSyntax(message)) => {
                format!("loopcheck cannot read it: {message}")
            }
            Self::UnreadableSource(failure) => failure.describe(),
            Self::MissingFromTarget => "the target has no function of this name".into(),
            Self::ChangedSignature => "the function has another signature in the target".into(),
            Self::AliasedCopies => {
                "the target takes its buffers in another form, and copies of arguments that alias would come apart"
                    .into()
            }
            Self::NotScalable(side, message) => {
                let side = if *side == WhichSide::Source { "source" } else { "target" };
                format!("the {side} takes a scalable size for a fixed one: {message}")
            }
            Self::LoweringFailed(WhichSide::Source, why) => format!("lowering the source failed: {}", why.describe()),
            Self::LoweringFailed(WhichSide::Target, why) => format!("lowering the target failed: {}", why.describe()),
            Self::RemovedByLowering => "lowering removed the function".into(),
            Self::NoInput(error) => error.describe(),
            Self::NoLoopFinished(stop) => format!("{NO_LOOP_FINISHED}: {}", stop.describe()),
            Self::NonFiniteResults => "on every input tried, nearly all results are NaN or infinite".into(),
            Self::NothingDefined => {
                "every output of the source is poison or uninitialised, so nothing was compared".into()
            }
            Self::RoundingSteered(failure) => format!("{}, and {ROUNDING_STEERED}", failure.describe()),
            Self::UncalledPrivate(failure) => {
                format!("{}, but the function is private, and no public one calls it", failure.describe())
            }
            Self::OtherPureCalls(failure) => format!("{}, but {OTHER_PURE_CALLS}", failure.describe()),
            Self::Unspecified(failure, what) => {
                format!("{}, but the source {}, so its outcome is unspecified", failure.describe(), what.describe())
            }
            Self::Floats(first, doubt) => {
                let doubt = match doubt {
                    FloatDoubt::ExactRunStopped(stop) => stop.describe(),
                    FloatDoubt::FastMath => "fastmath flags allow another result".into(),
                    FloatDoubt::ApproximateFunction => {
                        "functions such as math.exp differ in their last digits between implementations".into()
                    }
                };
                format!("{}, and rounding may be why: {doubt}", first.describe())
            }
        }
    }
}

/// It is empty where the verdict says all.
impl Describe for Outcome {
    fn describe(&self) -> String {
        match self {
            Self::Agrees | Self::Unchanged => String::new(),
            Self::Reassociated(first) | Self::Differs(first) => first.describe(),
            Self::SourceStopped(_) | Self::TargetStopped(_) | Self::LostAssertion(_) => {
                in_finding(self, &Explanation::default())
            }
            Self::Leaks(Leak::Argument(position)) => format!("only the source deallocates argument {position}"),
            Self::Leaks(Leak::Allocations { source, target }) => {
                format!("the target frees fewer buffers than the source: it leaks {target}, and the source {source}")
            }
            Self::EndlessTarget { fuel, source_ops } => {
                format!("the target is still running after {fuel} ops; the source took {source_ops}")
            }
            Self::BackendMismatch { backend, device, mismatch } => {
                let name = format!("{} backend", backend.name());
                let sentence = match mismatch {
                    BackendMismatch::Stopped(stop) => format!("in the {name} only, {}", stop.describe()),
                    BackendMismatch::Differs(first) => difference(first, "reference", &name, Places::default()),
                };
                sentence + &device.as_ref().map(|device| format!(" (on {device})")).unwrap_or_default()
            }
            Self::NoTarget(failure) => failure.describe(),
            Self::Undecided(reason) => reason.describe(),
            Self::Proved(proof) => proof.describe(),
            Self::Unknown(unknown) => unknown.describe(),
            Self::OutOfTime => "--time ended before there was a verdict".into(),
        }
    }
}

/// The grounds as a finding gives them, with the lines and names that the explanation knows.
pub(crate) fn in_finding(outcome: &Outcome, explanation: &Explanation) -> String {
    let [source, target] = [&explanation.source, &explanation.target].map(Places::of);
    match outcome {
        Outcome::Reassociated(first) | Outcome::Differs(first) => difference(first, "source", "target", source),
        Outcome::SourceStopped(stop) => format!("in the source, {}", stop::sentence(stop, source)),
        Outcome::TargetStopped(stop) => format!("in the target, {}", stop::sentence(stop, target)),
        Outcome::LostAssertion(stop) => {
            format!("the target runs to its end, but in the source, {}", stop::sentence(stop, source))
        }
        _ => outcome.describe(),
    }
}

/// Why a case got no judgement, without the values and places of its program. `fuzz --json` counts cases by this.
pub(crate) fn reason(outcome: &Outcome) -> String {
    match outcome {
        Outcome::SourceStopped(Stop::Ub(_) | Stop::Race(_)) => outcome.cause().key(),
        Outcome::SourceStopped(stop) | Outcome::TargetStopped(stop) => stop::diagnostic(stop).message,
        Outcome::Unknown(unknown) => crate::proof::reason(&unknown.reason, false),
        Outcome::Differs(_) => "the source's result depends on order".into(),
        Outcome::NoTarget(failure) => message_pattern(&failure.describe()),
        Outcome::Undecided(Undecided::NoLoopFinished(_)) => NO_LOOP_FINISHED.into(),
        Outcome::Undecided(Undecided::OtherPureCalls(_)) => OTHER_PURE_CALLS.into(),
        Outcome::Undecided(Undecided::Unspecified(_, what)) => format!("the source {}", what.describe()),
        Outcome::Undecided(Undecided::Floats(..) | Undecided::RoundingSteered(_)) => {
            "floats differ, and another rounding may be allowed".into()
        }
        _ => outcome.describe(),
    }
}

impl Describe for BackendError {
    fn describe(&self) -> String {
        match self {
            Self::Missing(reason) => reason.describe(),
            Self::Gpu(error) => error.describe(),
            Self::TooManyLaunches(limit) => format!("the launches of one run took more than {limit:?}"),
            Self::Stopped(stop) => stop.describe(),
            Self::FloatOrder => "values differ, in a program whose floats may round otherwise".into(),
            Self::ReferenceOrder(first) => difference(first, "reference", "backend", Places::default()),
            Self::Spirv(error) => error.describe(),
        }
    }
}
