//! Writes a transform-dialect script that tests one transform op on a finished program.
//!
//! A writer marks an op of the program that the transform takes, and draws options that meet the preconditions in the
//! transform's description. It relies on no more than that: what the description leaves open, the tool must get right
//! or refuse.

mod loops;
mod packing;
mod patterns;
mod pipelining;
mod rewrites;
mod script;
mod space;
mod tiling;
mod writer;

pub use self::pipelining::assign_stages;
pub use self::script::Script;
pub use self::writer::ScriptRequest;
use self::writer::{Write, Writer};

fn writer_of(op: &str) -> Option<Write> {
    let name = op.strip_prefix("transform.")?;
    let mut all = [loops::OPS, packing::OPS, rewrites::OPS, tiling::OPS].into_iter().flatten();
    let own = all.find(|(known, _)| *known == name).map(|&(_, write)| write);
    own.or(name.starts_with("apply_patterns.").then_some(patterns::write))
}

impl Script {
    pub fn has_writer(op: &str) -> bool {
        writer_of(op).is_some()
    }

    /// `None` if the program has nothing that the op could be applied to. The program is then left as it was.
    pub fn write(request: ScriptRequest) -> Option<Self> {
        let write = writer_of(request.op)?;
        let mut writer = Writer::new(request);
        write(&mut writer)?;
        Some(writer.finish())
    }
}
