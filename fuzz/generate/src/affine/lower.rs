//! Builds the IR of a plan.
//!
//! Affine expressions are built in the form that MLIR's parser simplifies them to. Otherwise a program would look
//! changed after a tool had only parsed and printed it.

use loopcheck_ir::dialect::affine::{Applied, GroupedBounds};
use loopcheck_ir::dialect::arith::{AtomicKind, Cast, FloatPredicate, IntPredicate};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{
    AffineExpr, AffineMap, AffineOp, Attr, BlockId, Builder, IntegerSet, Module, OpId, OpKind, Point, Type, ValueId,
};
use smallvec::SmallVec;

use super::memory::memref_type;
use super::plan::{Block, Condition, Expression, Index, Plan, Statement, Storage, Variable};

pub(super) type Values = SmallVec<[ValueId; 6]>;

pub(super) struct Lowering<'p, 'm> {
    pub plan: &'p Plan,
    pub builder: Builder<'m>,
    pub function: Func,
    pub name: &'p str,
    /// How many globals and callees there are so far.
    pub helpers: usize,
    /// Each buffer, and its alias if it has one.
    pub buffers: SmallVec<[[ValueId; 2]; 8]>,
    symbols: Values,
    loops: Values,
    pub scope: Vec<ValueId>,
    hoisted: SmallVec<[(i64, ValueId); 6]>,
}

pub(super) fn function(plan: &Plan, name: &str, module: &mut Module) -> Func {
    let outer = plan.buffers.iter().filter(|buffer| buffer.storage == Storage::Argument);
    let mut inputs = SmallVec::<[Type; 12]>::from_elem(Type::Index, plan.tile_sizes);
    inputs.extend(outer.map(|buffer| memref_type(buffer, plan.element, buffer.is_dynamic)));
    let first_symbol = inputs.len();
    inputs.extend(plan.symbols.iter().map(|_| Type::Index));
    inputs.extend((0..plan.scalars).map(|_| plan.element));
    let defined = |statement: &Statement| match statement {
        Statement::For { body, .. } | Statement::Parallel { body, .. } => body.yields.len(),
        other => usize::from(matches!(other, Statement::Let(_))),
    };
    let results = vec![plan.element; plan.body.iter().map(defined).sum()];

    let top = Point::End(module.top());
    let function = Builder::new(module, top).func(name, &inputs, &results);
    let entry = module.body(function.0);
    let arguments: SmallVec<[ValueId; 12]> = module.arguments(entry).into();
    let (symbols, scalars) = arguments[first_symbol..].split_at(plan.symbols.len());
    let mut lowering = Lowering {
        plan,
        builder: Builder::new(module, Point::End(entry)),
        function,
        name,
        helpers: 0,
        buffers: SmallVec::new(),
        symbols: symbols.into(),
        loops: Values::new(),
        scope: scalars.to_vec(),
        hoisted: SmallVec::new(),
    };
    lowering.buffers(&arguments[plan.tile_sizes..first_symbol]);
    plan.body.iter().for_each(|statement| lowering.statement(statement));
    for (buffer, [memref, _]) in plan.buffers.iter().zip(lowering.buffers) {
        if buffer.storage == Storage::Local && buffer.padding == 0 {
            lowering.builder.simple(OpKind::MemRefDealloc, &[memref]);
        }
    }
    lowering.builder.simple(OpKind::Return, &lowering.scope[plan.scalars..]);
    function
}

impl Lowering<'_, '_> {
    /// A builder at the start of the function if the plan hoists constants, and otherwise here.
    pub fn hoisting_builder(&mut self) -> Builder<'_> {
        let top = self.builder.start_of(self.builder.body(self.function.0));
        self.builder.at(if self.plan.hoists_constants { top } else { self.builder.point })
    }

    /// Builds one map with a result for each of `indices`, plus its shift. Returns it with its operands, which are the
    /// dimensions and then the symbols, each in the order of first use.
    pub fn map<'i>(&self, indices: impl Iterator<Item = (&'i Index, i64)>) -> (AffineMap, Values) {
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
            if let Some((op, number)) = index.by_symbol {
                let symbol = AffineExpr::Symbol(position(&mut symbols, self.symbols[usize::from(number)]));
                return AffineExpr::binary(op, sum + index.constant, symbol) + shift;
            }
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

    /// The value of one result of a map.
    pub fn apply(&mut self, map: &AffineMap, result: &AffineExpr, operands: &[ValueId]) -> ValueId {
        match *result {
            AffineExpr::Dim(position) => operands[position as usize],
            AffineExpr::Const(value) => self.builder.const_index(value),
            _ => {
                let map = AffineMap::new(map.dims, map.symbols, [result.clone()]);
                self.builder.affine_value(OpKind::AffineApply, Applied::new(&map, operands))
            }
        }
    }

    pub fn constant(&mut self, value: i64) -> ValueId {
        let element = self.plan.element;
        let attr = match (element.float_kind(), value) {
            (Some(kind), i64::MIN | i64::MAX) => Attr::float(value as f64 * f64::INFINITY, kind),
            (Some(kind), _) => Attr::float(value as f64, kind),
            (None, i64::MIN | i64::MAX) => Attr::int(value >> (64 - element.int_width().unwrap_or(64)), element),
            (None, _) => Attr::int(value, element),
        };
        if let Some(&(_, known)) = self.hoisted.iter().find(|(known, _)| *known == value) {
            return known;
        }
        let constant = self.hoisting_builder().constant(attr);
        self.hoisted.extend(self.plan.hoists_constants.then_some((value, constant)));
        constant
    }

    fn index_as_element(&mut self, index: ValueId) -> ValueId {
        match self.plan.element {
            Type::Index => index,
            float @ Type::Float(_) => {
                let integer = self.builder.cast(Cast::IndexCast, index, Type::I32);
                self.builder.cast(Cast::SIToFP, integer, float)
            }
            integer => self.builder.cast(Cast::IndexCast, index, integer),
        }
    }

    fn is_less(&mut self, lhs: ValueId, rhs: ValueId) -> ValueId {
        match self.plan.element {
            Type::Float(_) => self.builder.cmpf(FloatPredicate::Olt, lhs, rhs),
            _ => self.builder.cmpi(IntPredicate::Slt, lhs, rhs),
        }
    }

    fn expression(&mut self, expression: &Expression) -> ValueId {
        let element = self.plan.element;
        match expression {
            Expression::Constant(value) => self.constant(*value),
            Expression::Value(position) => self.scope[*position],
            Expression::Load(access) => self.access(access, None),
            Expression::Index(index) => {
                let (map, operands) = self.unshifted(std::slice::from_ref(index));
                let value = self.apply(&map, &map.results[0], &operands);
                self.index_as_element(value)
            }
            Expression::MinMax(kind, indices) => {
                let (map, operands) = self.unshifted(&**indices);
                let value = self.builder.affine_value(*kind, Applied::new(&map, &operands));
                self.index_as_element(value)
            }
            Expression::Binary(kind, operands) => {
                let [lhs, rhs] = operands.each_ref().map(|operand| self.expression(operand));
                self.builder.binary(*kind, lhs, rhs)
            }
            Expression::Select(operands) => {
                let [lhs, rhs, other] = operands.each_ref().map(|operand| self.expression(operand));
                let is_less = self.is_less(lhs, rhs);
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

    /// Lowers `block` into `into`. The block arguments after the induction variable are in scope meanwhile.
    fn block(&mut self, block: &Block, into: BlockId) {
        let (after, outside) = (self.builder.point, self.scope.len());
        self.builder.point = Point::End(into);
        self.scope.extend(self.builder.arguments(into).iter().skip(1));
        block.statements.iter().for_each(|statement| self.statement(statement));
        let yields: Values = block.yields.iter().map(|value| self.expression(value)).collect();
        let owner = self.builder.block_owner(into).map(|owner| self.builder.kind(owner));
        let is_scf = matches!(owner, Some(OpKind::ScfFor | OpKind::ScfIf));
        self.builder.simple(if is_scf { OpKind::ScfYield } else { OpKind::AffineYield }, &yields);
        self.builder.point = after;
        self.scope.truncate(outside);
    }

    fn branch(&mut self, condition: &Condition, results: &[Type], with_else: bool) -> OpId {
        match condition {
            Condition::Set { constraints, is_equality } => {
                let (map, operands) = self.unshifted(constraints);
                let set = IntegerSet { constraints: map, equalities: vec![*is_equality; constraints.len()].into() };
                self.builder.affine_if(set, &operands, results, with_else).0
            }
            Condition::Less(operands) => {
                let [lhs, rhs] = operands.each_ref().map(|operand| self.expression(operand));
                let is_less = self.is_less(lhs, rhs);
                self.builder.scf_if(is_less, results, with_else)
            }
        }
    }

    /// A loop from 0, with an empty body.
    pub fn counted_loop(&mut self, kind: OpKind, trips: i64) -> OpId {
        if kind == OpKind::ScfFor {
            let [lower, upper, step] = [0, trips, 1].map(|bound| self.builder.const_index(bound));
            return self.builder.scf_for(lower, upper, step, &[]).0;
        }
        let [lower, upper] = [0, trips].map(AffineMap::constant);
        self.builder.affine_for(Applied::new(&lower, &[]), Applied::new(&upper, &[]), 1, &[]).0
    }

    fn loop_body(&mut self, op: OpId, body: &Block) {
        let block = self.builder.body(op);
        self.loops.push(self.builder.arguments(block)[0]);
        self.block(body, block);
        self.loops.pop();
        self.scope.extend(self.builder.results(op));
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
                self.loop_body(op.0, body);
            }
            Statement::Parallel { bounds, body } => {
                let sides = [self.unshifted(&bounds.lower), self.unshifted(&bounds.upper)];
                let [lower, upper] = sides.each_ref().map(|(map, operands)| GroupedBounds {
                    applied: Applied::new(map, operands),
                    group_sizes: vec![map.results.len() as i64],
                });
                let sums = vec![(AtomicKind::AddI, self.plan.element); body.yields.len()];
                let op = self.builder.affine_parallel(&lower, &upper, &[bounds.step], &sums);
                self.loop_body(op.0, body);
            }
            Statement::Repeat { kind, trips, body } => {
                let op = self.counted_loop(*kind, *trips);
                self.block(body, self.builder.body(op));
            }
            Statement::Let(value) => {
                let value = self.expression(value);
                self.scope.push(value);
            }
            Statement::Print(value) => {
                let mut value = self.expression(value);
                // The sign of a NaN is unspecified and native code may print it, so zero is printed instead of a NaN.
                if self.plan.element.float_kind().is_some() {
                    let (zero, is_nan) = (self.constant(0), self.builder.cmpf(FloatPredicate::Uno, value, value));
                    value = self.builder.select(is_nan, zero, value);
                }
                self.builder.simple(OpKind::VectorPrint, &[value]);
            }
            Statement::If { condition, then, otherwise } => {
                let op = self.branch(condition, &vec![self.plan.element; then.yields.len()], otherwise.is_some());
                for (region, block) in [then].into_iter().chain(otherwise).enumerate() {
                    self.block(block, self.builder.entry_block(op, region).expect("built with this block"));
                }
                self.scope.extend(self.builder.results(op));
            }
        }
    }
}
