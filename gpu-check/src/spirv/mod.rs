//! Runs a launch as the SPIR-V binary that upstream's lowering made of its kernel.
//!
//! `interface` reads what the binary needs, `support` compares that with the adapter, and `arguments` lays the launch's
//! inputs out as the binary expects them. `guard` makes a second binary that a driver cannot rewrite.

mod arguments;
mod guard;
mod interface;
mod support;
mod types;

use std::sync::OnceLock;

use rspirv::binary::Assemble;
use rspirv::dr::Module;

use self::arguments::Arguments;
use self::interface::Interface;
use crate::launch::check_limit;
use crate::worker::{Dispatch, Source, Storage};
use crate::{CannotTell, Gpu, Launch, Unfit};

/// One entry point of a SPIR-V binary.
pub struct Binary {
    module: Module,
    words: Vec<u32>,
    entry_point: String,
    /// The number of the kernel's arguments, which take the first bindings.
    arguments: usize,
    interface: Interface,
    guarded: OnceLock<Result<Box<Binary>, Unfit>>,
}

/// What a run of the guarded binary has noticed.
#[derive(Clone, Copy, Default, Debug)]
pub struct Guarded {
    /// It ran an instruction whose result Vulkan does not fix for those operands.
    pub has_free_floats: bool,
    /// It computes with floats, or two of its arguments are one buffer. A driver may then rewrite it in ways that
    /// change its results.
    pub may_be_rewritten: bool,
}

impl Binary {
    /// Reads the entry point of this name, which stands for a kernel with so many arguments.
    pub fn new(bytes: &[u8], entry_point: &str, arguments: usize) -> Result<Self, Unfit> {
        let words = Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
        let module = rspirv::dr::load_words(&words).map_err(|error| Unfit::Unreadable(error.to_string()))?;
        Self::of(module, words, entry_point, arguments)
    }

    fn of(module: Module, words: Vec<u32>, entry_point: &str, arguments: usize) -> Result<Self, Unfit> {
        let interface = Interface::of(&module, entry_point, arguments)?;
        Ok(Self { module, words, entry_point: entry_point.into(), arguments, interface, guarded: OnceLock::new() })
    }

    /// Runs the launch and updates its buffers. A driver may have ended its loops early, or rewritten its floats.
    pub fn run(&self, gpu: &Gpu, launch: &mut Launch) -> Result<(), CannotTell> {
        let arguments = Arguments::of(launch, &self.interface)?;
        self.dispatch(gpu, launch, &arguments, &[]).map(drop)
    }

    /// As [`Self::run`], but each instruction is computed by itself. It fails if the driver has ended a loop early.
    pub fn run_guarded(&self, gpu: &Gpu, launch: &mut Launch) -> Result<Guarded, CannotTell> {
        let guarded = self.guarded.get_or_init(|| {
            let module = guard::guarded(self.module.clone(), self.interface.function, self.arguments as u32);
            let words = module.assemble();
            Self::of(module, words, &self.entry_point, self.arguments + 1).map(Box::new)
        });
        let arguments = Arguments::of(launch, &self.interface)?;
        let status = guarded.as_ref().map_err(Clone::clone)?.dispatch(gpu, launch, &arguments, &guard::STATUS)?;
        match status[guard::FLAGS] {
            flags if flags & guard::HIT_LOOP_LIMIT != 0 => Err(CannotTell::LoopCap),
            flags => Ok(Guarded {
                has_free_floats: flags & guard::HAS_FREE_FLOATS != 0,
                may_be_rewritten: self.interface.has_floats || arguments.has_aliases(),
            }),
        }
    }

    /// If `status` is not empty, it is bound after the arguments. Returns it as the kernel left it.
    fn dispatch(
        &self,
        gpu: &Gpu,
        launch: &mut Launch,
        arguments: &Arguments,
        status: &[u32],
    ) -> Result<Vec<u32>, CannotTell> {
        let adapter = gpu.adapter();
        support::check(&self.module, &self.interface, adapter)?;
        if self.interface.workgroup_size.map(u64::from) != launch.block {
            return Err(Unfit::WorkgroupSize { binary: self.interface.workgroup_size, launch: launch.block }.into());
        }
        launch.checked_block_size(adapter)?;
        let (mut buffers, mut bindings) = (arguments.storage(), arguments.bindings.clone());
        if !status.is_empty() {
            let bytes = size_of_val(status) as u64;
            bindings.push(buffers.len());
            buffers.push(Storage { bytes, filled: bytes });
        }
        check_limit(bindings.len() as u64, adapter.limits.buffers.into(), "buffers")?;
        let total = buffers.iter().map(|it| it.bytes).fold(0, u64::saturating_add);
        check_limit(total, adapter.limits.buffer_bytes.min(i32::MAX as u64), "bytes in a buffer")?;

        let mut memory = arguments.contents(launch);
        let end = memory.len();
        memory.extend(status.iter().flat_map(|word| word.to_le_bytes()));
        let source = Source::Spirv {
            words: self.words.clone(),
            entry_point: self.entry_point.clone(),
            bindings: bindings.len(),
        };
        let dispatch = Dispatch { grid: launch.grid.map(|size| size as u32), parameters: None, buffers, bindings };
        let memory = gpu.pool.submit((source, dispatch), memory)?;
        arguments.read_back(launch, &memory);
        Ok(memory[end..].as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }
}
