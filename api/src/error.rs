//! Why a request could not be carried out. A finding is a result, and never one of these.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use loopcheck_campaign::{CampaignError, CasesError, ReduceError, ReplayError, Skipped, Unwritable};
use loopcheck_driver::files::ReadError;
use loopcheck_driver::{ToolError, ToolFailure};
use loopcheck_ir::Diagnostic;
use loopcheck_oracle::{CheckError, InputError, MissingBackend};
use loopcheck_transforms::PipelineError;

use crate::source::Text;

#[derive(Debug)]
pub enum Error {
    Usage(Usage),
    /// `can_raise_limit` says whether the user could have set another limit on the size of files.
    Read {
        path: PathBuf,
        error: ReadError,
        can_raise_limit: bool,
    },
    /// The file is bytecode. If there is a tool, this is how it failed to read it.
    Bytecode {
        path: PathBuf,
        diagnostic: Box<Diagnostic>,
        tool: Option<ToolFailure>,
    },
    /// The text does not parse or verify. If there is a tool, this is how it failed to read it too.
    Invalid {
        text: Arc<Text>,
        diagnostic: Box<Diagnostic>,
        tool: Option<ToolFailure>,
    },
    NoMlirFiles(PathBuf),
    /// A file and the transformed file that it is to be compared with have different numbers of chunks.
    ChunkCounts {
        source: usize,
        target: usize,
        target_name: String,
    },
    /// The corpus has no function that can be mutated. This is the first part of it that was skipped.
    EmptyCorpus(PathBuf, Option<Skipped>),
    Write(PathBuf, io::Error),
    Io(io::Error),
    /// The error arose in the file of this name.
    InFile(String, Box<Error>),
    /// loopcheck itself panicked.
    Bug,
    Tool(ToolError),
    Backend(MissingBackend),
    Pipeline(PipelineError),
    Input(InputError),
    Check(CheckError),
    Cases(CasesError),
    Campaign(CampaignError),
    Reduce(ReduceError),
    Replay(PathBuf, ReplayError),
    Unwritable(Unwritable),
}

/// A request whose parts do not fit together.
#[derive(Debug)]
pub enum Usage {
    ToolWithoutFlags,
    UnclosedQuoteInLowering,
    AgainstNeedsOneFile,
    JunitOverMlir(PathBuf),
    /// The function of this name has arguments, and none was given.
    NoArguments(String),
    NoPredicate,
    TwoFolders,
    ResumeWithoutFolder,
    ShardWithoutSeed,
    /// The stored campaign ran this tool with these flags, and the request names no tool.
    ResumeWithoutTool(Vec<String>),
    NoProfiles,
    /// No kernel of the self-test has this name, or this text in its name.
    NoSuchKernel(String),
}

macro_rules! wraps {
    ($($variant:ident($inner:ty),)*) => {
        $(impl From<$inner> for Error {
            fn from(error: $inner) -> Self {
                Self::$variant(error)
            }
        })*
    };
}

wraps! {
    Usage(Usage),
    Io(io::Error),
    Tool(ToolError),
    Backend(MissingBackend),
    Pipeline(PipelineError),
    Input(InputError),
    Check(CheckError),
    Cases(CasesError),
    Campaign(CampaignError),
    Reduce(ReduceError),
    Unwritable(Unwritable),
}
