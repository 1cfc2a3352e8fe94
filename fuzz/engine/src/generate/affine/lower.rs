//! Builds the IR of a plan.
//!
//! Affine expressions are written as MLIR's parser would leave them, so that a tool that does nothing
//! hands back the same function.

use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::dialect::arith::{Cast, FloatPredicate, IntPredicate};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{
    AffineExpr, AffineMap, AffineOp, Attr, BlockId, Builder, DYNAMIC, IntegerSet, Module, OpKind, Point, Type, ValueId,
};
use smallvec::SmallVec;

use super::plan::{Access, Block, Buffer, Expression, Index, Plan, Statement, Variable};

type Values = SmallVec<[ValueId; 6]>;

struct Lowering<'p, 'm> {
    plan: &'p Plan,
    builder: Builder<'m>,
    entry: BlockId,
    /// Each buffer, and its alias if it has one.
    buffers: SmallVec<[[ValueId; 2]; 8]>,
    symbols: Values,
    loops: Values,
    scope: Vec<ValueId>,
    hoisted: SmallVec<[(i64, ValueId); 6]>,
}

fn memref_type(buffer: &Buffer, element: Type, is_dynamic: bool) -> Type {
    let mut shape: SmallVec<[i64; 4]> = buffer.shape().iter().map(|&size| size as i64).collect();
    shape.first_mut().into_iter().filter(|_| is_dynamic).for_each(|size| *size = DYNAMIC);
    Type::memref(&shape, element)
}

pub(super) fn function(plan: &Plan, name: &str, module: &mut Module) -> Func {
    let outer = plan.buffers.iter().filter(|buffer| !buffer.is_local);
    let mut inputs: SmallVec<[Type; 12]> = outer.map(|it| memref_type(it, plan.element, it.is_dynamic)).collect();
    let first_symbol = inputs.len();
    inputs.extend(plan.symbols.iter().map(|_| Type::Index));
    inputs.extend((0..plan.scalars).map(|_| plan.element));
    let yielded = |statement: &Statement| if let Statement::For { inits, .. } = statement { inits.len() } else { 0 };
    let results = vec![plan.element; plan.body.iter().map(yielded).sum()];

    let top = Point::End(module.top());
    let function = Builder::new(module, top).func(name, &inputs, &results);
    let entry = module.body(function.0);
    let arguments: SmallVec<[ValueId; 12]> = module.arguments(entry).into();
    let (symbols, scalars) = arguments[first_symbol..].split_at(plan.symbols.len());
    let mut lowering = Lowering {
        plan,
        builder: Builder::new(module, Point::End(entry)),
        entry,
        buffers: SmallVec::new(),
        symbols: symbols.into(),
        loops: Values::new(),
        scope: scalars.to_vec(),
        hoisted: SmallVec::new(),
    };
    lowering.buffers(&arguments[..first_symbol]);
    plan.body.iter().for_each(|statement| lowering.statement(statement));
    for (buffer, [memref, _]) in plan.buffers.iter().zip(lowering.buffers) {
        if buffer.is_local && buffer.slack == 0 {
            lowering.builder.simple(OpKind::MemRefDealloc, &[memref]);
        }
    }
    lowering.builder.simple(OpKind::Return, &lowering.scope[plan.scalars..]);
    function
}

impl Lowering<'_, '_> {
    fn buffers(&mut self, mut arguments: &[ValueId]) {
        for buffer in &self.plan.buffers {
            let memref = match buffer.is_local {
                true => self.local_buffer(buffer),
                false => *arguments.split_off_first().expect("an argument for each buffer that is not local"),
            };
            let alias = buffer.has_alias.then(|| memref_type(buffer, self.plan.element, !buffer.is_dynamic));
            let alias = alias.map_or(memref, |ty| self.builder.cast(OpKind::MemRefCast, memref, ty));
            self.buffers.push([memref, alias]);
        }
    }

    /// Allocates a buffer and fills it with the first scalar argument.
    fn local_buffer(&mut self, buffer: &Buffer) -> ValueId {
        let kind = if buffer.slack == 2 { OpKind::MemRefAlloca } else { OpKind::MemRefAlloc };
        let memref = self.builder.alloc(kind, memref_type(buffer, self.plan.element, false), &[]);
        let after = self.builder.point;
        let mut variables = Values::new();
        for size in buffer.shape() {
            let [lower, upper] = [0, size as i64].map(AffineMap::constant);
            let fill = self.builder.affine_for(Applied::new(&lower, &[]), Applied::new(&upper, &[]), 1, &[]);
            variables.push(fill.iv(&self.builder));
            let body = self.builder.body(fill.0);
            self.builder.point = Point::Before(self.builder.at_end(body).simple(OpKind::AffineYield, &[]));
        }
        let identity = AffineMap::identity(variables.len() as u32);
        self.builder.affine_store(self.scope[0], memref, Applied::new(&identity, &variables));
        self.builder.point = after;
        memref
    }

    /// One map for all of `indices`, each moved by its shift, over the variables in the order of their first use.
    fn map<'i>(&self, indices: impl Iterator<Item = (&'i Index, i64)>) -> (AffineMap, Values) {
        let (mut dims, mut symbols) = (Values::new(), Values::new());
        let position = |list: &mut Values, value: ValueId| {
            list.iter().position(|&known| known == value).unwrap_or_else(|| {
                list.push(value);
                list.len() - 1
            }) as u32
        };
        let expression = |(index, shift): (&Index, i64)| {
            let term = |&(variable, factor): &(Variable, i8)| match variable {
                Variable::Loop(depth) => (AffineExpr::Dim(position(&mut dims, self.loops[usize::from(depth)])), factor),
                Variable::Symbol(number) => {
                    (AffineExpr::Symbol(position(&mut symbols, self.symbols[usize::from(number)])), factor)
                }
            };
            let mut terms: SmallVec<[_; 4]> = index.terms.iter().map(term).collect();
            terms.sort_unstable();
            let sum =
                terms.into_iter().fold(AffineExpr::Const(0), |sum, (leaf, factor)| sum + leaf * i64::from(factor));
            match index.divided {
                Some((op, divisor)) if index.constant % divisor == 0 => {
                    let quotient = if op == AffineOp::Mod { 0 } else { index.constant / divisor };
                    AffineExpr::binary(op, sum, divisor) + (quotient + shift)
                }
                Some((op, divisor)) => AffineExpr::binary(op, sum + index.constant, divisor) + shift,
                None => sum + (index.constant + shift),
            }
        };
        let results: SmallVec<[AffineExpr; 4]> = indices.map(expression).collect();
        let map = AffineMap::new(dims.len() as u32, symbols.len() as u32, results);
        dims.extend(symbols);
        (map, dims)
    }

    fn unshifted(&self, indices: &[Index]) -> (AffineMap, Values) {
        self.map(indices.iter().map(|index| (index, 0)))
    }

    fn index_value(&mut self, index: &Index, shift: i64) -> ValueId {
        let (map, operands) = self.map([(index, shift)].into_iter());
        match map.results[0] {
            AffineExpr::Dim(_) => operands[0],
            AffineExpr::Const(value) => self.builder.const_index(value),
            _ => self.builder.affine_value(OpKind::AffineApply, Applied::new(&map, &operands)),
        }
    }

    /// Stores `value`, or loads if there is none. Returns the value either way.
    fn access(&mut self, access: &Access, value: Option<ValueId>) -> ValueId {
        let memref = self.buffers[access.buffer][usize::from(access.through_alias)];
        let shifts = self.plan.buffers[access.buffer].reach.iter().map(|reach| reach.map_or(0, |reach| -reach.low));
        let subscripts = access.subscripts.iter().zip(shifts);
        if access.is_plain {
            let indices: Values = subscripts.map(|(index, shift)| self.index_value(index, shift)).collect();
            let Some(value) = value else { return self.builder.load(memref, &indices) };
            self.builder.store(value, memref, &indices);
            return value;
        }
        let (map, operands) = self.map(subscripts);
        let Some(value) = value else { return self.builder.affine_load(memref, Applied::new(&map, &operands)) };
        self.builder.affine_store(value, memref, Applied::new(&map, &operands));
        value
    }

    fn constant(&mut self, value: i64) -> ValueId {
        let element = self.plan.element;
        let attr = element.float_kind().map_or(Attr::int(value, element), |kind| Attr::float(value as f64, kind));
        if !self.plan.hoists_constants {
            return self.builder.constant(attr);
        }
        if let Some(&(_, known)) = self.hoisted.iter().find(|(known, _)| *known == value) {
            return known;
        }
        let top = self.builder.start_of(self.entry);
        let constant = self.builder.at(top).constant(attr);
        self.hoisted.push((value, constant));
        constant
    }

    fn expression(&mut self, expression: &Expression) -> ValueId {
        let element = self.plan.element;
        match expression {
            Expression::Constant(value) => self.constant(*value),
            Expression::Value(position) => self.scope[*position],
            Expression::Load(access) => self.access(access, None),
            Expression::Index(index) => {
                let value = self.index_value(index, 0);
                match element {
                    Type::Index => value,
                    Type::Float(_) => {
                        let integer = self.builder.cast(Cast::IndexCast, value, Type::I32);
                        self.builder.cast(Cast::SIToFP, integer, element)
                    }
                    _ => self.builder.cast(Cast::IndexCast, value, element),
                }
            }
            Expression::Binary(kind, operands) => {
                let [lhs, rhs] = operands.each_ref().map(|operand| self.expression(operand));
                self.builder.binary(*kind, lhs, rhs)
            }
            Expression::Select(operands) => {
                let [lhs, rhs, other] = operands.each_ref().map(|operand| self.expression(operand));
                let is_less = match element {
                    Type::Float(_) => self.builder.cmpf(FloatPredicate::Olt, lhs, rhs),
                    _ => self.builder.cmpi(IntPredicate::Slt, lhs, rhs),
                };
                self.builder.select(is_less, other, lhs)
            }
            Expression::Spilled(inner) => {
                let value = self.expression(inner);
                let cell = self.builder.alloc(OpKind::MemRefAlloca, Type::memref(&[1], element), &[]);
                let first = AffineMap::constant(0);
                self.builder.affine_store(value, cell, Applied::new(&first, &[]));
                self.builder.affine_load(cell, Applied::new(&first, &[]))
            }
        }
    }

    /// Fills `into`, whose arguments after an induction variable are in scope inside it.
    fn block(&mut self, block: &Block, into: BlockId) {
        let (after, outside) = (self.builder.point, self.scope.len());
        self.builder.point = Point::End(into);
        self.scope.extend(self.builder.arguments(into).iter().skip(1));
        block.statements.iter().for_each(|statement| self.statement(statement));
        let yields: Values = block.yields.iter().map(|value| self.expression(value)).collect();
        self.builder.simple(OpKind::AffineYield, &yields);
        self.builder.point = after;
        self.scope.truncate(outside);
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Store(access, value) => {
                let value = self.expression(value);
                self.access(access, Some(value));
            }
            Statement::For { bounds, inits, body } => {
                let inits: Values = inits.iter().map(|init| self.expression(init)).collect();
                let (lower, upper) = (self.unshifted(&bounds.lower), self.unshifted(&bounds.upper));
                let (lower, upper) = (Applied::new(&lower.0, &lower.1), Applied::new(&upper.0, &upper.1));
                let op = self.builder.affine_for(lower, upper, bounds.step, &inits);
                self.loops.push(op.iv(&self.builder));
                self.block(body, self.builder.body(op.0));
                self.loops.pop();
                self.scope.extend(self.builder.results(op.0));
            }
            Statement::If { constraints, is_equality, then, otherwise } => {
                let (map, operands) = self.unshifted(constraints);
                let set = IntegerSet { constraints: map, equalities: vec![*is_equality; constraints.len()].into() };
                let results = vec![self.plan.element; then.yields.len()];
                let op = self.builder.affine_if(set, &operands, &results, otherwise.is_some()).0;
                for (region, block) in [then].into_iter().chain(otherwise).enumerate() {
                    self.block(block, self.builder.entry_block(op, region).expect("built with this block"));
                }
                self.scope.extend(self.builder.results(op));
            }
        }
    }
}
