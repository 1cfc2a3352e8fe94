//! What a user can do about a function that got no judgement.

use loopcheck_api::driver::ToolFailure;
use loopcheck_api::interp::{Resource, Stop, Unsupported};
use loopcheck_api::ir::{DYNAMIC, Type};
use loopcheck_api::oracle::{
    Checked, FloatDoubt, InputError, Mismatch, Outcome, TransformFailure, TypedScalar, Undecided, WhichSide,
};

const LOWER_OPS: &str = "describe it in loopcheck.toml, or lower it to supported ops with --lower";
const LOWER_OR_REPORT: &str = "lower it to upstream's dialects with --lower, or report this text to loopcheck";
const IF_FINITE_ONLY: &str = "if the passes may ignore NaN, infinities and the sign of zero, say so with --finite";
const IF_APPROXIMATE: &str =
    "if the passes may approximate, say how far with --ulp, --rtol or --atol, and where with --range";
const FIX_REDUCTION: &str = "use a reduction that is associative and commutative";

/// What `--arg` can change about a function. Help must not offer more.
#[derive(Clone, Copy)]
struct Arguments {
    has_any: bool,
    /// Whether there is an integer or a dynamic dimension.
    has_sizes: bool,
}

impl Arguments {
    fn of(types: &[Type]) -> Self {
        let is_size = |ty: &Type| match ty.shape() {
            Some(shape) => shape.contains(&DYNAMIC),
            None => ty.int_width().is_some() || ty.element() != *ty,
        };
        Self { has_any: !types.is_empty(), has_sizes: types.iter().any(is_size) }
    }

    fn any_or(self, with_arguments: &'static str, otherwise: &'static str) -> &'static str {
        if self.has_any { with_arguments } else { otherwise }
    }

    fn for_limit(self, resource: Resource) -> &'static str {
        match (resource, self.has_sizes) {
            (Resource::Fuel, true) => "raise --fuel, or give smaller sizes with --arg",
            (Resource::Fuel, false) => "raise --fuel",
            (Resource::Memory, true) => "raise --max-memory, or give smaller sizes with --arg",
            (Resource::Memory, false) => "raise --max-memory",
            (Resource::CallDepth, true) => "raise --max-call-depth, or give a smaller input with --arg",
            (Resource::CallDepth, false) => "raise --max-call-depth",
            (Resource::Time, _) => "raise --time",
        }
    }
}

fn for_stop(stop: &Stop, side: WhichSide, arguments: Arguments) -> Option<&'static str> {
    Some(match (stop, side) {
        (Stop::Ub(_) | Stop::Race(_) | Stop::OrderDependent(_), WhichSide::Target) | (Stop::Device, _) => return None,
        (Stop::Ub(_) | Stop::Race(_), _) => arguments
            .any_or("mend the test; or, if it is defined on other inputs, give one with --arg", "mend the test"),
        (Stop::OrderDependent(_), _) => FIX_REDUCTION,
        (Stop::OutOf(resource, _), _) => arguments.for_limit(*resource),
        (Stop::Unsupported(Unsupported::ControlFlowOp(_), _), _) => {
            "replace the op with a loop or a branch of scf, or lower it with --lower"
        }
        (Stop::Unsupported(Unsupported::Call(_), _), _) => {
            "the passes changed or added the declaration; give the function a body"
        }
        (Stop::Unsupported(..), WhichSide::Source) => LOWER_OPS,
        (Stop::Unsupported(..), WhichSide::Target) => "leave out the passes that bring it in, or lower it with --lower",
    })
}

fn for_undecided(reason: &Undecided, arguments: Arguments) -> Option<&'static str> {
    Some(match reason {
        Undecided::NoFunction => "loopcheck runs functions; put the ops in one, or lower to one with --lower",
        Undecided::UnreadableSource(_) => LOWER_OR_REPORT,
        Undecided::MissingFromTarget => {
            "the passes renamed the function or lowered it too far; leave out the last of them"
        }
        Undecided::ChangedSignature | Undecided::AliasedCopies => {
            "add a caller whose signature the passes keep, such as a @main"
        }
        Undecided::NotScalable(..) => "see whether mlir-opt accepts that op; `--vscale 1` checks the least sizes alone",
        Undecided::LoweringFailed(..) | Undecided::RemovedByLowering => {
            "try the flags of --lower on the file with the tool alone"
        }
        Undecided::NoInput(InputError::OverMemoryLimit) => arguments.for_limit(Resource::Memory),
        Undecided::NoInput(InputError::UnsupportedType(_)) => {
            "add a caller that makes the argument, or lower its type with --lower"
        }
        Undecided::NoInput(InputError::NoSuchArgument(_) | InputError::BadArgument { .. }) => return None,
        Undecided::NoInput(InputError::EmptyRange(_)) => "give each argument its own range, as in --range=%x=0..9",
        Undecided::OtherPureCalls(_) => "define the ops that are described as \"pure\" by functions, in loopcheck.toml",
        Undecided::NoLoopFinished(stop @ Stop::OutOf(..))
        | Undecided::Floats(_, FloatDoubt::ExactRunStopped(stop @ Stop::OutOf(..))) => {
            return for_stop(stop, WhichSide::Source, arguments);
        }
        Undecided::NoLoopFinished(_) => {
            arguments.any_or("give arguments on which the loops are defined, with --arg", "mend the test")
        }
        Undecided::NonFiniteResults => "give inputs on which the results stay finite, with --arg",
        Undecided::Floats(_, FloatDoubt::FastMath) => arguments.any_or(
            "remove the fastmath flags, or give inputs whose results are exact with --arg",
            "remove the fastmath flags",
        ),
        Undecided::Unspecified(..) => "change the source so that it does not depend on that",
        Undecided::NothingDefined => "initialise what the source reads, or have it return what it computes",
        Undecided::UncalledPrivate(_) => "if the passes had to keep its meaning, name it with --entry",
        Undecided::Floats(..) | Undecided::RoundingSteered(_) => {
            arguments.any_or("give inputs whose results are exact with --arg", "use constants whose results are exact")
        }
    })
}

/// What would help to get a judgement, or to accept this one.
pub(crate) fn advice(checked: &Checked) -> Option<&'static str> {
    let arguments = Arguments::of(&checked.parameters);
    match &checked.judgement.outcome {
        Outcome::Differs(difference) => match difference.mismatch {
            Mismatch::SourceOrder => Some(FIX_REDUCTION),
            Mismatch::Value { .. } | Mismatch::Text { .. } if difference.is_reordering => {
                Some("if these ops only stand in for work that may be reordered, pass --unordered-events")
            }
            Mismatch::Value { source, target } => {
                let value = |it: TypedScalar| Some(it.ty.float_kind()?.to_f64(it.value.bits()));
                match value(source).zip(value(target))? {
                    (ours, theirs) if !ours.is_finite() || ours == theirs => Some(IF_FINITE_ONLY),
                    (ours, theirs) => ((ours - theirs).abs() <= ours.abs() / 8.0).then_some(IF_APPROXIMATE),
                }
            }
            _ => None,
        },
        Outcome::SourceStopped(stop) => for_stop(stop, WhichSide::Source, arguments),
        Outcome::TargetStopped(stop) => for_stop(stop, WhichSide::Target, arguments),
        Outcome::NoTarget(TransformFailure::Tool(ToolFailure::Rejected(Some(_)))) => {
            Some("run the tool on the file to see its whole message")
        }
        Outcome::NoTarget(TransformFailure::Tool(ToolFailure::UnknownSyntax(_) | ToolFailure::NeverRoundTrips(_))) => {
            Some(LOWER_OR_REPORT)
        }
        Outcome::Undecided(reason) => for_undecided(reason, arguments),
        Outcome::OutOfTime => Some(arguments.for_limit(Resource::Time)),
        Outcome::Unknown(unknown) => crate::proof::advice(unknown),
        Outcome::Agrees
        | Outcome::Proved(_)
        | Outcome::Unchanged
        | Outcome::Reassociated(_)
        | Outcome::LostAssertion(_)
        | Outcome::Leaks(_)
        | Outcome::EndlessTarget { .. }
        | Outcome::BackendMismatch { .. }
        | Outcome::NoTarget(_) => None,
    }
}
