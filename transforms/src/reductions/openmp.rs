//! Turns an `scf.parallel` into an OpenMP worksharing loop.
//!
//! Each reduction gets a stack cell that holds its initial value. Threads accumulate into private copies that start
//! from the exact identity (-0.0 for `addf`). The initial value is therefore counted once, whatever the number of
//! threads.

use loopcheck_ir::dialect::arith::{AtomicKind, Cast, FloatPredicate, IntPredicate};
use loopcheck_ir::dialect::scf::ScfParallel;
use loopcheck_ir::{Attr, BlockId, Builder, Module, OpId, OpKind, OpState, Point, Type, ValueId, same_op};

use super::build;
use crate::loops::Values;
use crate::pass::Context;
use crate::reduction::identity;
use crate::{Plan, Refusal};

#[derive(Debug)]
struct Reduction {
    kind: AtomicKind,
    combiner: OpKind,
    identity: Attr,
    /// The type of the cell. It is `i64` for an `index`, which the LLVM dialect lacks.
    stored: Type,
}

#[derive(Debug)]
pub struct Worksharing {
    target: ScfParallel,
    reductions: Vec<Reduction>,
}

/// Checks converting `target`. Each combiner must be one `arith` op, or a comparison and a select.
///
/// ```
/// # use loopcheck_ir::{OpKind, dialect::scf::ScfParallel};
/// # use loopcheck_transforms::{Plan, reductions::openmp};
/// let mut module = loopcheck_ir::parse(
///     "func.func @f(%A: memref<?xf32>, %n: index, %init: f32) -> f32 {
///        %zero = arith.constant 0 : index
///        %one = arith.constant 1 : index
///        %r = scf.parallel (%i) = (%zero) to (%n) step (%one) init (%init) -> f32 {
///          %x = memref.load %A[%i] : memref<?xf32>
///          scf.reduce(%x : f32) {
///          ^bb0(%a: f32, %b: f32):
///            %larger = arith.maximumf %a, %b : f32
///            scf.reduce.return %larger : f32
///          }
///        }
///        return %r : f32
///      }",
/// )?;
/// let op = module.find_all(module.root(), |op| module.kind(op) == OpKind::ScfParallel)[0];
/// openmp::check(&module, ScfParallel(op)).unwrap().apply(&mut module);
/// assert_eq!(module.symbol_name(module.first_op(module.top()).unwrap()), Some("reduce_maximumf_f32"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check(module: &Module, target: ScfParallel) -> Result<Worksharing, Refusal> {
    if module.ancestors(target.0).any(|around| matches!(module.kind(around), OpKind::GpuLaunch | OpKind::GpuModule)) {
        return Err(Refusal::unsuitable(module, target.0, "is inside a GPU kernel"));
    }
    let end = module.last_op(module.body(target.0)).expect("a loop ends in `scf.reduce`");
    let reduction = |position: usize| {
        let ty = module.type_of(module.operands(end)[position]);
        let stored = Some(if ty == Type::Index { Type::I64 } else { ty }).filter(|ty| ty.is_scalar())?;
        let kind = kind_of(module, module.entry_block(end, position)?)?;
        Some(Reduction { kind, combiner: kind.combiner()?, identity: identity(kind, stored)?, stored })
    };
    let reductions = (0..module.operands(end).len()).map(reduction).collect::<Option<_>>();
    let unknown = || Refusal::unsuitable(module, end, "has a combiner that is no known reduction of scalars");
    Ok(Worksharing { target, reductions: reductions.ok_or_else(unknown)? })
}

/// Recognises the kind of reduction that a block of `scf.reduce` computes.
fn kind_of(module: &Module, block: BlockId) -> Option<AtomicKind> {
    let &[first, second] = module.arguments(block) else { return None };
    let are_arguments = |values: &[ValueId]| values == [first, second] || values == [second, first];
    let returned = module.defining_op(module.operands(module.last_op(block)?)[0])?;
    match (module.ops(block).count(), module.operands(returned)) {
        (2, operands) if are_arguments(operands) => AtomicKind::of_combiner(module.kind(returned)),
        (3, [condition, chosen @ ..]) if module.kind(returned) == OpKind::Select && are_arguments(chosen) => {
            let compare = module.defining_op(*condition).filter(|&compare| are_arguments(module.operands(compare)))?;
            let [if_first, if_second] = min_max_kinds(module, compare)?;
            Some(if chosen == module.operands(compare) { if_first } else { if_second })
        }
        _ => None,
    }
}

/// Returns the reduction kinds of `select(compare(a, b), a, b)` and of `select(compare(a, b), b, a)`.
///
/// With a NaN or with zeros of both signs, the result of selecting floats depends on the order of the reduction, which
/// `scf.parallel` leaves open. `minimumf` and `maximumf` give one of the allowed results.
fn min_max_kinds(module: &Module, compare: OpId) -> Option<[AtomicKind; 2]> {
    use AtomicKind::*;
    let predicate = module.attr(compare, "predicate")?;
    if module.kind(compare) == OpKind::CmpF {
        use FloatPredicate::*;
        return match FloatPredicate::from_attr(predicate)? {
            Olt | Ole | Ult | Ule => Some([MinimumF, MaximumF]),
            Ogt | Oge | Ugt | Uge => Some([MaximumF, MinimumF]),
            _ => None,
        };
    }
    match IntPredicate::from_attr(predicate)? {
        IntPredicate::Slt | IntPredicate::Sle => Some([MinS, MaxS]),
        IntPredicate::Sgt | IntPredicate::Sge => Some([MaxS, MinS]),
        IntPredicate::Ult | IntPredicate::Ule => Some([MinU, MaxU]),
        IntPredicate::Ugt | IntPredicate::Uge => Some([MaxU, MinU]),
        IntPredicate::Eq | IntPredicate::Ne => None,
    }
}

fn pointer() -> Type {
    Type::POINTER
}

fn converted(builder: &mut Builder, value: ValueId, ty: Type) -> ValueId {
    if builder.type_of(value) == ty { value } else { builder.cast(Cast::IndexCast, value, ty) }
}

fn store(builder: &mut Builder, value: ValueId, cell: ValueId) {
    builder.build(OpState::new(OpKind::LlvmStore).operands(&[value, cell]));
}

impl Reduction {
    fn load(&self, builder: &mut Builder, cell: ValueId) -> ValueId {
        builder.value(OpState::new(OpKind::LlvmLoad).operands(&[cell]).result(self.stored))
    }

    /// Allocates a cell that holds `init`.
    fn cell(&self, builder: &mut Builder, init: ValueId) -> ValueId {
        let one = builder.const_int(1, Type::I64);
        let alloca = OpState::new(OpKind::LlvmAlloca).operands(&[one]).attr("elem_type", Attr::Type(self.stored));
        let (cell, init) = (builder.value(alloca.result(pointer())), converted(builder, init, self.stored));
        store(builder, init, cell);
        cell
    }

    /// Returns the symbol of this reduction's `omp.declare_reduction` in `table`, adding the declaration if it is
    /// missing.
    fn declare(&self, builder: &mut Builder, table: BlockId) -> Attr {
        let builder = &mut builder.at(builder.start_of(table));
        let mut regions = [(); 6].map(|()| builder.new_region());
        regions[1] =
            build::region(builder, &[self.stored], OpKind::OmpYield, |it, _| it.constant(self.identity.clone()));
        regions[2] = build::region(builder, &[self.stored; 2], OpKind::OmpYield, |it, both| {
            it.binary(self.combiner, both[0], both[1])
        });
        let state = OpState::new(OpKind::OmpDeclareReduction).attr("type", Attr::Type(self.stored));
        let new = builder.build(regions.into_iter().fold(state, OpState::region));
        let mut name = format!("reduce_{}_{}", self.kind.name(), self.stored);
        loop {
            builder.set_attr(new, "sym_name", Attr::string(&name));
            let existing = builder.ops(table).find(|&op| op != new && builder.symbol_name(op) == Some(&name));
            match existing {
                None => return Attr::symbol(&name),
                Some(old) if same_op(builder, old, builder, new) => {
                    builder.erase(new);
                    return Attr::symbol(&name);
                }
                Some(_) => name.push('_'),
            }
        }
    }
}

/// Builds an op with one block, and moves the builder to the end of that block.
fn enter(builder: &mut Builder, state: OpState, arguments: &[Type]) -> BlockId {
    let region = builder.region_with(arguments);
    builder.build(state.region(region));
    let block = builder.blocks(region)[0];
    builder.point = Point::End(block);
    block
}

impl Plan for Worksharing {
    fn apply(self, module: &mut Module) {
        let (op, body) = (self.target.0, module.body(self.target.0));
        let table = module.ancestors(op).find(|&around| module.kind(around) == OpKind::Module).unwrap_or(module.root());
        let (table, inits) = (module.body(table), Values::from_slice(self.target.inits(module)));
        let (ivs, bounds) = (Values::from_slice(self.target.ivs(module)), module.operands(op).to_vec());
        let contributions = Values::from_slice(module.last_op(body).map_or(&[], |end| module.operands(end)));
        let builder = &mut Builder::before(module, op);
        let cells: Values = self.reductions.iter().zip(&inits).map(|(it, &init)| it.cell(builder, init)).collect();
        let mut wsloop = OpState::new(OpKind::OmpWsloop).segments(&[&[], &[], &[], &[], &[], &cells, &[]]);
        if !cells.is_empty() {
            let symbols = Attr::array(self.reductions.iter().map(|reduction| reduction.declare(builder, table)));
            wsloop = wsloop
                .attr("reduction_byref", Attr::IntArray(1, vec![0; cells.len()].into()))
                .attr("reduction_syms", symbols);
        }
        let team = enter(builder, OpState::new(OpKind::OmpParallel).segments(&[&[][..]; 6]), &[]);
        let wrapper = enter(builder, wsloop, &vec![pointer(); cells.len()]);
        let nest = OpState::new(OpKind::OmpLoopNest).operands(&bounds[..3 * ivs.len()]);
        let nest =
            enter(builder, nest.attr("collapse_num_loops", Attr::i64(ivs.len() as i64)), &vec![Type::Index; ivs.len()]);
        let scope = enter(builder, OpState::new(OpKind::MemRefAllocaScope), &[]);
        builder.move_body(body, Point::End(scope));
        for (position, (reduction, contribution)) in self.reductions.iter().zip(contributions).enumerate() {
            let private = builder.arguments(wrapper)[position];
            let (so_far, next) = (reduction.load(builder, private), converted(builder, contribution, reduction.stored));
            let combined = builder.binary(reduction.combiner, so_far, next);
            store(builder, combined, private);
        }
        for (block, terminator) in
            [(scope, OpKind::MemRefAllocaScopeReturn), (nest, OpKind::OmpYield), (team, OpKind::OmpTerminator)]
        {
            builder.at_end(block).simple(terminator, &[]);
        }
        for (position, iv) in ivs.into_iter().enumerate() {
            let new = builder.arguments(nest)[position];
            builder.replace_all_uses(iv, new);
        }
        builder.point = Point::Before(op);
        let result = |(reduction, (cell, init)): (&Reduction, (ValueId, ValueId))| {
            let (total, ty) = (reduction.load(builder, cell), builder.type_of(init));
            converted(builder, total, ty)
        };
        let results: Values = self.reductions.iter().zip(cells.into_iter().zip(inits)).map(result).collect();
        module.replace_op(op, &results);
    }
}

pub(crate) fn run(context: &mut Context) {
    context.on_ops(|kind| kind == OpKind::ScfParallel, |module, _, op| check(module, ScfParallel(op)));
}
