//! The numbers that the source and the target mention. A fault usually needs an input that is next to one of them.

use std::collections::BTreeSet;

use loopcheck_ir::dialect::affine::AffineFor;
use loopcheck_ir::dialect::scf::ScfFor;
use loopcheck_ir::{AffineExpr, Attr, Module, OpId, OpKind, Type};

/// Only this many elements of one attribute are looked at.
const ELEMENTS: usize = 64;

/// A larger constant is not tried as a size or as a loop bound.
const LARGEST_EXTENT: i64 = 1 << 17;

/// A larger multiple of all steps would make a nest of loops too costly.
const LARGEST_MULTIPLE: i64 = 256;

/// Tiles and vectors have these sizes even where no constant says so, as when a bound is shifted.
const USUAL_EXTENTS: [i64; 6] = [16, 32, 64, 128, 256, 1024];

/// What one program mentions.
#[derive(Default)]
pub(super) struct Mentioned {
    integers: BTreeSet<i64>,
    /// As the bits of an `f64`.
    floats: BTreeSet<u64>,
    /// The sizes in types, and the counts at which a narrow integer wraps.
    extents: BTreeSet<i64>,
    /// The constant steps of loops.
    steps: BTreeSet<i64>,
}

fn constant_step(module: &Module, op: OpId) -> Option<i64> {
    match module.kind(op) {
        OpKind::AffineFor => Some(AffineFor(op).step(module)),
        OpKind::ScfFor => module.constant_int(ScfFor(op).step(module)),
        _ => None,
    }
}

impl Mentioned {
    pub fn of(module: &Module, symbols: &[OpId]) -> Self {
        let mut found = Self::default();
        for &symbol in symbols {
            module.walk(symbol, &mut |op| {
                module.attrs(op).iter().for_each(|attr| found.add(&attr.value));
                found.steps.extend(constant_step(module, op));
                module.results(op).iter().for_each(|&result| found.add_type(module, op, module.type_of(result)));
            });
        }
        found
    }

    fn add_type(&mut self, module: &Module, op: OpId, ty: Type) {
        self.extents.extend(ty.shape().unwrap_or(&[]));
        // A count may have been narrowed to this type, or may be kept in it.
        let may_count = module.operands(op).iter().any(|&it| module.type_of(it).int_width() > ty.int_width())
            || matches!(module.kind(op), OpKind::Constant);
        if let Some(width @ 4..=16) = ty.int_width().filter(|_| may_count) {
            self.extents.extend([1 << (width - 1), 1 << width]);
        }
    }

    fn add_expr(&mut self, expr: &AffineExpr) {
        match expr {
            AffineExpr::Const(value) => self.integers.extend([*value, value.saturating_neg()]),
            AffineExpr::Binary(_, sides) => sides.iter().for_each(|side| self.add_expr(side)),
            AffineExpr::Dim(_) | AffineExpr::Symbol(_) => {}
        }
    }

    fn add(&mut self, attr: &Attr) {
        match attr {
            Attr::Float(bits, kind) => _ = self.floats.insert(kind.to_f64(*bits).to_bits()),
            Attr::Int(value, _) => _ = self.integers.insert(*value),
            Attr::Map(map) => map.results.iter().for_each(|expr| self.add_expr(expr)),
            Attr::Set(set) => set.constraints.results.iter().for_each(|expr| self.add_expr(expr)),
            Attr::Dense(dense) => {
                let elements = dense.bits.iter().take(ELEMENTS);
                match dense.ty.scalar().float_kind() {
                    Some(kind) => self.floats.extend(elements.map(|&bits| kind.to_f64(bits).to_bits())),
                    None => self.integers.extend(elements.map(|&bits| bits as i64)),
                }
            }
            _ => self.integers.extend(attr.to_ints().into_iter().flatten().take(ELEMENTS)),
        }
    }

    fn possible_extents(&self) -> BTreeSet<i64> {
        let all = self.integers.iter().map(|value| value.saturating_abs()).chain(self.extents.iter().copied());
        all.filter(|value| (2..=LARGEST_EXTENT).contains(value)).collect()
    }
}

pub(super) struct Constants {
    pub integers: Vec<i64>,
    pub floats: Vec<f64>,
    /// The integers that are small enough for an `index`. Near the ends of its range, any rewriting of a bound overflows.
    pub indices: Vec<i64>,
    /// The numbers to try sizes and loop bounds next to. Those that only the target has come first, since the passes
    /// brought them in.
    pub extents: Vec<i64>,
    /// The least size above 1 that the step of each loop in the source divides, if there is a small one.
    pub multiple_of_steps: Option<i64>,
}

impl Constants {
    pub fn of(source: &Mentioned, target: &Mentioned) -> Self {
        let integers: Vec<i64> = source.integers.union(&target.integers).copied().collect();
        let floats: Vec<f64> = source.floats.union(&target.floats).map(|&bits| f64::from_bits(bits)).collect();
        let whole = integers.iter().copied().chain(floats.iter().map(|&value| value as i64));
        let indices = BTreeSet::from_iter(whole.filter(|value| value.unsigned_abs() <= 1 << 32));
        let (old, new) = (source.possible_extents(), target.possible_extents());
        let usual = USUAL_EXTENTS.iter().filter(|it| !old.contains(it) && !new.contains(it));
        let extents = new.difference(&old).chain(&old).chain(usual).copied().collect();
        let steps = Vec::from_iter(source.steps.range(2..));
        let multiple_of_steps =
            (2..=LARGEST_MULTIPLE).find(|size| !steps.is_empty() && steps.iter().all(|&step| size % step == 0));
        Self { integers, floats, indices: Vec::from_iter(indices), extents, multiple_of_steps }
    }
}
