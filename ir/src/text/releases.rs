//! The differences between the text of MLIR 19 and that of MLIR 22.
//!
//! A module in memory always has MLIR 22's form. The parser converts 19's spellings to it, and the printer converts
//! back when it prints for 19.

mod tosa_from_19;
mod tosa_to_19;

use std::borrow::Cow;

pub(super) use self::tosa_to_19::converted_copy;
use super::parser::Parser;
use super::printer::Printer;
use crate::dialect::arith::AtomicKind;
use crate::dialect::tosa::Tosa;
use crate::ops::{self, Op, SEGMENTS};
use crate::{
    Attr, BlockId, DYNAMIC, Diagnostic, Module, NamedAttr, OpId, OpKind, OpState, Release, Severity, Type, ValueId,
};

/// The reduction kinds in the order of MLIR 19's numbers.
const KINDS_19: [AtomicKind; 15] = {
    use AtomicKind::*;
    [AddF, AddI, Assign, MaximumF, MaxS, MaxU, MinimumF, MinS, MinU, MulF, MulI, OrI, AndI, MaxNumF, MinNumF]
};

/// The names of `omp.wsloop`'s attributes in 19 and in 22.
const WSLOOP_NAMES: [(&str, &str); 2] = [("reductions", "reduction_syms"), ("reduction_vars_byref", "reduction_byref")];

/// The attribute that is `[1, 2]` in 19 and `array<i64: 1, 2>` in 22.
fn integer_list(kind: OpKind) -> Option<&'static str> {
    match kind {
        OpKind::VectorMultiReduction => Some("reduction_dims"),
        OpKind::VectorShuffle => Some("mask"),
        OpKind::VectorConstantMask => Some("mask_dim_sizes"),
        _ => None,
    }
}

fn kinds_attr(kind: OpKind) -> &'static str {
    if kind == OpKind::AffineParallel { "reductions" } else { "kind" }
}

/// Applies `renumber` to a kind or to an array of them.
fn renumbered(attr: &Attr, renumber: &impl Fn(usize) -> Option<usize>) -> Attr {
    match attr {
        Attr::Array(items) => Attr::array(items.iter().map(|item| renumbered(item, renumber))),
        Attr::Int(number, ty) => Attr::Int(renumber(*number as usize).map_or(-1, |number| number as i64), *ty),
        other => other.clone(),
    }
}

/// Whether MLIR 19 and 22 accept this reduction. In `affine.parallel` they accept fewer than later releases do.
fn fits_up_to_22(op: OpKind, kind: AtomicKind, ty: Type) -> bool {
    use AtomicKind::*;
    match (op, kind) {
        (OpKind::AffineParallel, MaxNumF | MinNumF | XOrI) => false,
        (OpKind::AffineParallel, MaxS | MinS) => matches!(ty, Type::SignedInt(_)),
        (OpKind::AffineParallel, MaxU | MinU) => matches!(ty, Type::UnsignedInt(_)),
        _ => ops::reduction_fits(kind, ty),
    }
}

/// The op's reduction kinds under one numbering, if they all fit their types.
fn reduction_kinds(module: &Module, op: OpId, numbering: &[AtomicKind]) -> Option<Vec<AtomicKind>> {
    let attr = module.attr(op, kinds_attr(module.kind(op)))?;
    let numbers = attr.as_array().unwrap_or(std::slice::from_ref(attr));
    let kind = |(number, &result): (&Attr, &ValueId)| {
        let kind = *numbering.get(number.as_int()? as usize)?;
        fits_up_to_22(module.kind(op), kind, module.type_of(result)).then_some(kind)
    };
    numbers.iter().zip(module.results(op)).map(kind).collect()
}

impl Parser<'_> {
    /// Converts an op that was written in MLIR 19's form to 22's, and records that the text comes from 19.
    pub(super) fn normalise(&mut self, state: &mut OpState, generic: bool) {
        let mut old = false;
        match state.kind {
            OpKind::AffineDelinearizeIndex if state.get("static_basis").is_none() => {
                state.set("static_basis", Attr::i64_array(&vec![DYNAMIC; state.operands.len().saturating_sub(1)]));
                old = true;
            }
            OpKind::MemRefAssumeAlignment if state.results.is_empty() => {
                state.results.extend(self.module.types_of(&state.operands));
                old = true;
            }
            // These are converted once the whole file is read, since they need new constants.
            OpKind::Tosa(member) => {
                let operands = self.module.types_of(&state.operands);
                old = tosa_from_19::old_attributes(member, &operands, |name| state.get(name).is_some()).is_some();
            }
            OpKind::Other(name) if &*name == "tosa.int_div" => (state.kind, old) = (Tosa::IntDiv.into(), true),
            OpKind::OmpWsloop => old = self.normalise_wsloop(state),
            OpKind::OmpDeclareReduction if state.regions.len() == 4 => {
                state.regions.insert(0, self.module.new_region());
                state.regions.push(self.module.new_region());
                old = true;
            }
            OpKind::LinalgMap => {
                if let (Some(&init), Some(block)) = (state.operands.last(), self.entry(state))
                    && self.module.arguments(block).len() + 1 == state.operands.len()
                {
                    self.module.add_argument(block, self.module.type_of(init).element());
                    old = generic;
                }
            }
            kind => {
                if let Some(name) = integer_list(kind)
                    && let Some(values) =
                        state.get(name).filter(|list| list.as_array().is_some()).and_then(Attr::to_ints)
                {
                    state.set(name, Attr::i64_array(&values));
                    old = true;
                }
            }
        }
        if old {
            self.detected_release = Some(Release::V19);
        }
    }

    fn entry(&self, state: &OpState) -> Option<BlockId> {
        self.module.blocks(*state.regions.first()?).first().copied()
    }

    fn normalise_wsloop(&mut self, state: &mut OpState) -> bool {
        if let Some(&[linear, steps, reductions, chunk]) = state.get(SEGMENTS).and_then(Attr::as_int_array) {
            state.set(SEGMENTS, Attr::IntArray(32, [0, 0, linear, steps, 0, reductions, chunk].into()));
            for attr in &mut state.attrs {
                attr.name = WSLOOP_NAMES.iter().find(|names| names.0 == attr.name).map_or(attr.name, |names| names.1);
            }
        }
        let last = self.entry(state).and_then(|block| self.module.last_op(block));
        let terminator = last.filter(|&op| self.module.kind(op) == OpKind::OmpTerminator);
        terminator.inspect(|&op| self.module.erase(op)).is_some()
    }

    /// Decides which release's numbering the reduction kinds in generic form follow, and converts them to 22's.
    ///
    /// A release that the caller named wins. Next comes the only numbering under which all kinds fit their types, and
    /// then any other spelling that only one release prints. Otherwise 22 is assumed, with a warning at each ambiguous
    /// op.
    pub(super) fn resolve_release(&mut self) {
        let module = &mut self.module;
        if self.detected_release.is_some() {
            tosa_from_19::convert(module);
        }
        let kinds_under =
            |numbering| self.numbered.iter().map(|&op| reduction_kinds(module, op, numbering)).collect::<Vec<_>>();
        let (old, new) = (kinds_under(&KINDS_19), kinds_under(AtomicKind::ALL));
        let by_types = match (old.iter().all(Option::is_some), new.iter().all(Option::is_some)) {
            (true, false) => Some(Release::V19),
            (false, true) => Some(Release::V22),
            _ => None,
        };
        module.release = module.release.or(by_types).or(self.detected_release);
        for ((&op, old), new) in self.numbered.iter().zip(old).zip(new) {
            let name = kinds_attr(module.kind(op));
            match (module.release, module.attr(op, name), old, new) {
                (Some(Release::V19), Some(attr), ..) => {
                    let attr = renumbered(attr, &|number| KINDS_19.get(number).map(|&kind| kind as usize));
                    module.set_attr(op, name, attr);
                }
                (None, _, Some(old), Some(new)) if old != new => {
                    let [old, new] =
                        [old, new].map(|kinds| kinds.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", "));
                    let message =
                        format!("this reduction is read as MLIR 22's `{new}`; from MLIR 19 it would mean `{old}`");
                    let warning = Diagnostic::new(Severity::Warning, module.location(op), message);
                    module.warnings.push(warning.note("custom form names the kind, and means the same in both"));
                }
                _ => {}
            }
        }
    }
}

impl Printer<'_> {
    fn targets_19(&self) -> bool {
        self.options.release == Release::V19
    }

    /// Whether the release reads the op's custom form as it is printed here.
    pub(super) fn release_accepts_custom_form(&self, op: Op) -> bool {
        use OpKind::*;
        match op.kind() {
            _ if self.options.release == Release::Later && ops::may_change_form(op) => false,
            BufferizationToBuffer
            | BufferizationToTensor
            | OmpWsloop
            | OmpLoopNest
            | TosaReduce(_)
            | Tosa(_)
            | TosaCondIf => !self.targets_19(),
            VectorSplat => self.targets_19(),
            LinalgPack | LinalgUnpack => !self.targets_19(),
            _ => true,
        }
    }

    pub(super) fn results_for_release<'m>(&self, op: Op<'m>) -> &'m [ValueId] {
        let unused = || !op.results.iter().any(|&result| self.module.is_used(result));
        if self.targets_19() && op.kind() == OpKind::MemRefAssumeAlignment && unused() { &[] } else { op.results }
    }

    pub(super) fn regions_for_release<'m>(&self, op: Op<'m>) -> &'m [crate::RegionId] {
        match op.regions() {
            [_, shared @ .., _] if self.targets_19() && op.kind() == OpKind::OmpDeclareReduction => shared,
            all => all,
        }
    }

    pub(super) fn end_block_for_release(&mut self, block: BlockId) {
        match self.module.block_owner(block).filter(|_| self.targets_19()).map(|op| self.module.kind(op)) {
            Some(OpKind::GpuModule) if self.options.generic => self.newline().text("\"gpu.module_end\"() : () -> ()"),
            Some(OpKind::OmpWsloop) => self.newline().text("\"omp.terminator\"() : () -> ()"),
            _ => self,
        };
    }

    /// The arguments that the release gives a block.
    pub fn arguments_for_release<'m>(&self, module: &'m Module, block: BlockId) -> &'m [ValueId] {
        let in_map =
            self.targets_19() && module.block_owner(block).is_some_and(|op| module.kind(op) == OpKind::LinalgMap);
        match module.arguments(block) {
            [inputs @ .., init] if in_map && !module.is_used(*init) => inputs,
            all => all,
        }
    }

    /// The name and the attributes of the op's generic form.
    pub(super) fn spelling_for_release<'m>(&self, op: Op<'m>) -> (&'static str, Cow<'m, [NamedAttr]>) {
        let kind = op.kind();
        let name = match kind {
            OpKind::BufferizationToBuffer if self.targets_19() => "bufferization.to_memref",
            OpKind::VectorSplat if !self.targets_19() => "vector.broadcast",
            _ if !op.operands.is_empty() => kind.name_in(self.options.release),
            _ => kind.name(),
        };
        if !self.targets_19() {
            return (name, op.attrs().into());
        }
        let old = |attr: &NamedAttr| {
            let value = match (kind, attr.name, &attr.value) {
                (OpKind::AffineParallel | OpKind::MemRefAtomicRmw, name, value) if name == kinds_attr(kind) => {
                    renumbered(value, &|number| KINDS_19.iter().position(|&kind| kind as usize == number))
                }
                (_, name, Attr::IntArray(_, values)) if integer_list(kind) == Some(name) => {
                    Attr::array(values.iter().copied().map(Attr::i64))
                }
                (OpKind::OmpWsloop, SEGMENTS, Attr::IntArray(_, sizes)) if sizes.len() == 7 => {
                    Attr::IntArray(32, [sizes[2], sizes[3], sizes[5], sizes[6]].into())
                }
                (OpKind::AffineDelinearizeIndex, "static_basis", Attr::IntArray(_, basis))
                    if basis.len() + 1 == op.operands.len() =>
                {
                    return None;
                }
                (OpKind::TosaReduce(_) | OpKind::Tosa(_), "nan_mode", Attr::Enum(_, "PROPAGATE")) => return None,
                (OpKind::OmpLoopNest, "collapse_num_loops", _) => return None,
                (OpKind::GpuSubgroupReduce, "cluster_stride", Attr::Int(1, Type::Int(32))) => return None,
                (OpKind::LinalgNamed(_), "indexing_maps", maps) if ops::default_maps(kind).as_ref() == Some(maps) => {
                    return None;
                }
                (_, _, value) => value.clone(),
            };
            let renamed = WSLOOP_NAMES.iter().find(|names| kind == OpKind::OmpWsloop && names.1 == attr.name);
            Some(NamedAttr { name: renamed.map_or(attr.name, |names| names.0), value })
        };
        (name, op.attrs().iter().filter_map(old).collect())
    }
}
