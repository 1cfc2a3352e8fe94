//! What a user can do about a function that got no judgement.

use loopcheck_api::driver::ToolFailure;
use loopcheck_api::interp::{Resource, Stop, Unsupported};
use loopcheck_api::oracle::{FloatDoubt, InputError, Mismatch, Outcome, TransformFailure, Undecided, WhichSide};

const LOWER_OPS: &str = "lower it to supported ops with --lower";
const LOWER_OR_REPORT: &str = "lower it to upstream's dialects with --lower, or report this text to loopcheck";
const RAISE_MEMORY: &str = "raise --max-memory, or give smaller sizes with --arg";
const FIX_REDUCTION: &str = "use a reduction that is associative and commutative";

fn for_stop(stop: &Stop, side: WhichSide) -> Option<&'static str> {
    Some(match (stop, side) {
        (Stop::Ub(_) | Stop::Race(_) | Stop::OrderDependent(_), WhichSide::Target) | (Stop::Device, _) => return None,
        (Stop::Ub(_) | Stop::Race(_), _) => "mend the test; or, if it is defined on other inputs, give one with --arg",
        (Stop::OrderDependent(_), _) => FIX_REDUCTION,
        (Stop::OutOf(Resource::Fuel, _), _) => "raise --fuel, or give smaller sizes with --arg",
        (Stop::OutOf(Resource::Memory, _), _) => RAISE_MEMORY,
        (Stop::OutOf(Resource::CallDepth, _), _) => "raise --max-call-depth, or give a smaller input with --arg",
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

fn for_undecided(reason: &Undecided) -> Option<&'static str> {
    Some(match reason {
        Undecided::NoFunction => "loopcheck runs `func.func`; put the ops in one, or lower to one with --lower",
        Undecided::UnreadableSource(_) => LOWER_OR_REPORT,
        Undecided::MissingFromTarget => {
            "the passes renamed the function or lowered it too far; leave out the last of them"
        }
        Undecided::ChangedSignature => "add a caller whose signature the passes keep, such as a @main",
        Undecided::LoweringFailed(..) | Undecided::RemovedByLowering => {
            "try the flags of --lower on the file with the tool alone"
        }
        Undecided::NoInput(InputError::OverMemoryLimit) => RAISE_MEMORY,
        Undecided::NoInput(InputError::UnsupportedType(_)) => {
            "add a caller that makes the argument, or lower its type with --lower"
        }
        Undecided::NoInput(InputError::NoSuchArgument(_) | InputError::BadArgument { .. }) => return None,
        Undecided::NoLoopFinished(stop @ Stop::OutOf(..))
        | Undecided::Floats(_, FloatDoubt::ExactRunStopped(stop @ Stop::OutOf(..))) => {
            return for_stop(stop, WhichSide::Source);
        }
        Undecided::NoLoopFinished(_) => "give arguments on which the loops are defined, with --arg",
        Undecided::NonFiniteResults => "give inputs on which the results stay finite, with --arg",
        Undecided::Floats(_, FloatDoubt::FastMath) => {
            "remove the fastmath flags, or give inputs whose results are exact with --arg"
        }
        Undecided::Unspecified(..) => "change the source so that it does not depend on that",
        Undecided::Floats(..) => "give inputs whose results are exact with --arg",
    })
}

/// What would help to get a judgement, or to accept this one.
pub(crate) fn advice(outcome: &Outcome) -> Option<&'static str> {
    match outcome {
        Outcome::Differs(difference) => match difference.mismatch {
            Mismatch::SourceOrder => Some(FIX_REDUCTION),
            Mismatch::Value { .. } | Mismatch::Text { .. } if difference.is_reordering => {
                Some("if these ops only stand in for work that may be reordered, pass --unordered-events")
            }
            _ => None,
        },
        Outcome::SourceStopped(stop) => for_stop(stop, WhichSide::Source),
        Outcome::TargetStopped(stop) => for_stop(stop, WhichSide::Target),
        Outcome::NoTarget(TransformFailure::Tool(ToolFailure::Rejected(_))) => {
            Some("run the tool on the file to see its whole message")
        }
        Outcome::NoTarget(TransformFailure::Tool(ToolFailure::UnknownSyntax(_) | ToolFailure::NeverRoundTrips(_))) => {
            Some(LOWER_OR_REPORT)
        }
        Outcome::Undecided(reason) => for_undecided(reason),
        Outcome::Agrees
        | Outcome::Unchanged
        | Outcome::Reassociated(_)
        | Outcome::EndlessTarget { .. }
        | Outcome::BackendMismatch { .. }
        | Outcome::NoTarget(_) => None,
    }
}
