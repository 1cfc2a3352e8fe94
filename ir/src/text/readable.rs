//! Chooses names for values that a person can follow: `%A` for a buffer, `%i` for an induction variable, `%acc` for an
//! `iter_arg`, and the op's name for a result.
//!
//! A name depends only on the structure of its function, so it survives printing and parsing. Parameters are named by
//! their types alone, so they have the same names before and after a pass.

use rustc_hash::FxHashSet;

use crate::{Attr, BlockId, Module, OpId, OpKind, Type, ValueDef, ValueId};

const COUNTERS: [&str; 4] = ["i", "j", "k", "l"];
const ARRAYS: &[&str] = &["A", "B", "C", "D", "E", "F", "G", "H"];
const LAUNCH_ARGUMENTS: [&str; 12] =
    ["bx", "by", "bz", "tx", "ty", "tz", "grid_x", "grid_y", "grid_z", "block_x", "block_y", "block_z"];

/// The names that the values of one function have been given.
#[derive(Clone, Default)]
pub(super) struct Taken(FxHashSet<String>);

impl Taken {
    /// A name for `value`, without the `%`.
    pub fn name(&mut self, module: &Module, value: ValueId) -> String {
        match module.def(value) {
            ValueDef::Result(op, _) => self.first_free(&[&result_stem(module, op, value)]),
            ValueDef::Argument(block, position) => self.argument(module, block, position as usize),
        }
    }

    fn argument(&mut self, module: &Module, block: BlockId, position: usize) -> String {
        let is_entry = module.block_region(block).is_some_and(|region| module.blocks(region)[0] == block);
        let Some(owner) = module.block_owner(block).filter(|_| is_entry) else { return self.first_free(&["arg"]) };
        // A counter is named by its depth, so loops that follow each other share names.
        if position < count_counters(module, owner) {
            let depth = module.ancestors(owner).map(|outer| count_counters(module, outer)).sum::<usize>() + position;
            return COUNTERS.get(depth).map_or_else(|| format!("i{depth}"), |&name| name.into());
        }
        let arguments = module.arguments(block);
        self.first_free(match module.kind(owner) {
            OpKind::AffineFor | OpKind::ScfFor | OpKind::ScfWhile | OpKind::TosaWhileLoop => &["acc"],
            OpKind::ScfForall => &["out"],
            OpKind::ScfReduce | OpKind::GpuAllReduce if position == 0 => &["lhs"],
            OpKind::ScfReduce | OpKind::GpuAllReduce => &["rhs"],
            OpKind::LinalgGeneric if position >= module.segment(owner, 0).len() => &["out"],
            OpKind::LinalgReduce if position >= arguments.len() / 2 => &["out"],
            OpKind::LinalgGeneric | OpKind::LinalgReduce | OpKind::LinalgMap => &["in"],
            OpKind::GpuLaunch if position < LAUNCH_ARGUMENTS.len() => &LAUNCH_ARGUMENTS[position..=position],
            _ => parameter_stems(module.type_of(arguments[position])),
        })
    }

    /// The first of `stems` that is free. When all are taken they are tried with a number, as in `%load_2`.
    fn first_free(&mut self, stems: &[&str]) -> String {
        let numbered = (2u64..).flat_map(|number| stems.iter().map(move |stem| format!("{stem}_{number}")));
        let mut names = stems.iter().map(|&stem| stem.to_owned()).chain(numbered);
        let name = names.find(|name| !is_counter_name(name) && !self.0.contains(name)).expect("numbers do not end");
        self.0.insert(name.clone());
        name
    }
}

fn is_counter_name(name: &str) -> bool {
    COUNTERS.contains(&name) || name.strip_prefix('i').is_some_and(|depth| depth.parse::<usize>().is_ok())
}

/// How many of the first arguments of the op's body are induction variables.
fn count_counters(module: &Module, op: OpId) -> usize {
    let arguments = module.entry_block(op, 0).filter(|_| module.regions(op).len() == 1);
    let arguments = arguments.map_or(0, |block| module.arguments(block).len());
    match module.kind(op) {
        OpKind::AffineFor | OpKind::ScfFor => arguments.min(1),
        OpKind::AffineParallel | OpKind::ScfParallel | OpKind::OmpLoopNest => arguments,
        OpKind::TensorGenerate | OpKind::TensorPad => arguments,
        OpKind::ScfForall => arguments.saturating_sub(module.results(op).len()),
        _ => 0,
    }
}

fn parameter_stems(ty: Type) -> &'static [&'static str] {
    match ty {
        Type::MemRef(_) | Type::Tensor(_) => ARRAYS,
        Type::Vector(_) => &["v", "w", "u"],
        Type::Index => &["n", "m", "p", "q"],
        Type::Int(1) => &["cond"],
        Type::Pointer(_) => &["ptr"],
        _ => &["x", "y", "z"],
    }
}

/// Whether `name` can follow a `%`, and is a word and not a number.
fn is_word(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

fn result_stem(module: &Module, op: OpId, value: ValueId) -> String {
    let kind = module.kind(op);
    match module.constant_attr(value) {
        Some(&Attr::Int(number, Type::Int(1))) => return (number != 0).to_string(),
        Some(&Attr::Int(number, Type::Index)) => return format!("c{number}"),
        Some(&Attr::Int(number, ty)) if is_word(&ty.to_string()) => return format!("c{number}_{ty}"),
        Some(_) => return "cst".into(),
        None => {}
    }
    let stem = match kind {
        OpKind::AffineFor | OpKind::ScfFor | OpKind::ScfWhile | OpKind::TosaWhileLoop => Some("loop"),
        OpKind::AffineParallel | OpKind::ScfParallel | OpKind::ScfForall => Some("loop"),
        OpKind::UnrealizedConversionCast => Some("cast"),
        OpKind::TensorExtractSlice => Some("slice"),
        OpKind::VectorTransferRead => Some("read"),
        OpKind::VectorTransferWrite => Some("written"),
        OpKind::MemRefGetGlobal => {
            module.attr(op, "name").and_then(Attr::as_symbol).and_then(<[_]>::last).map(|it| &**it)
        }
        _ => kind.name().rsplit('.').next(),
    };
    stem.filter(|stem| is_word(stem)).unwrap_or("result").into()
}
