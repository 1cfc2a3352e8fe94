//! Keeps track of where the insertion point is: in which regions and loops, and what they allow.

use loopcheck_ir::{BlockId, OpId, OpKind, OpState, Point, RegionId, Type, ValueId};

use super::{Claims, Generator};
use crate::range::{INPUTS, PerInput, Range};

/// What holds at the insertion point. A nested region starts with a copy.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    /// The number of enclosing regions in the function.
    pub depth: u32,
    /// Whether statements come from the profile's list for a function, not from that for a loop body.
    pub is_top: bool,
    /// False for an input on which this code certainly does not run. There it need not be defined.
    pub runs: PerInput<bool>,
    /// The product of the enclosing loops' trip counts.
    pub repeats: i64,
    /// The position in the pool of the first value of this region.
    pub(super) first_value: usize,
    /// Whether this is the payload of a structured op, which computes on scalars and does not touch memory.
    pub has_only_scalars: bool,
    pub kernel: Option<Kernel>,
    /// Whether all threads of a block get here together.
    pub is_uniform: bool,
    /// The outermost loop of the nest that is being built in this function.
    pub nest: Option<OpId>,
}

impl Scope {
    pub(super) const FUNCTION: Self = Self {
        depth: 0,
        is_top: true,
        runs: [true; INPUTS],
        repeats: 1,
        first_value: 0,
        has_only_scalars: false,
        kernel: None,
        is_uniform: false,
        nest: None,
    };
}

/// Code that runs on a GPU, or will after a mapping pass.
#[derive(Clone, Copy)]
pub(crate) struct Kernel {
    /// The linear id of the thread in its block, if the launch is already there.
    pub thread: Option<ValueId>,
    pub grid: [i64; 3],
    pub block: [i64; 3],
}

/// One enclosing loop, or one dimension of a parallel loop.
pub(crate) struct Loop {
    /// The value that subscripts use for this loop. It may not be an `index` until the body has converted it.
    pub variable: ValueId,
    /// The least difference between the variable's values in two iterations.
    pub step: i64,
    /// The lower bound, the upper bound and the step of an `scf` loop.
    pub bounds: Option<[ValueId; 3]>,
    /// The values of a variable that is not an `index`, once it is converted. It is unsigned if they exceed its type.
    pub converted: Option<Range>,
    /// What the iterations access, if they must be independent.
    pub claims: Option<Claims>,
}

impl Loop {
    pub fn new(variable: ValueId, step: i64, claims: Option<Claims>) -> Self {
        Self { variable, step, bounds: None, converted: None, claims }
    }
}

impl Generator<'_, '_> {
    /// Runs `fill` at the end of `block`. The values and loops that it adds go out of scope afterwards.
    pub fn inside<T>(&mut self, block: BlockId, fill: impl FnOnce(&mut Self) -> T) -> T {
        let (point, scope, values, loops) = (self.point, self.scope, self.pool.len(), self.loops.len());
        let variables: smallvec::SmallVec<[ValueId; 4]> = self.loops.iter().map(|it| it.variable).collect();
        self.point = Point::End(block);
        self.scope = Scope { depth: scope.depth + 1, is_top: false, is_uniform: false, first_value: values, ..scope };
        let stores = self.dependences.stores();
        let result = fill(self);
        let has_ended_loop = self.loops.len() > loops;
        self.loops.truncate(loops);
        self.loops.iter_mut().zip(variables).for_each(|(it, variable)| it.variable = variable);
        self.pool.truncate(values);
        (self.point, self.scope) = (point, scope);
        self.end_stores(stores, has_ended_loop);
        result
    }

    /// Treats the values so far as those of enclosing regions, in a block that is not the function's own.
    pub fn start_region(&mut self) {
        self.scope = Scope { depth: self.scope.depth + 1, first_value: self.pool.len(), ..self.scope };
    }

    /// A new region of one block, which `fill` completes. It gets the block's arguments.
    pub fn region<T>(&mut self, arguments: &[Type], fill: impl FnOnce(&mut Self, &[ValueId]) -> T) -> (RegionId, T) {
        let region = self.region_with(arguments);
        let block = self.blocks(region)[0];
        let arguments = self.arguments(block).to_vec();
        (region, self.inside(block, |this| fill(this, &arguments)))
    }

    /// A region that computes on scalars only, and yields what `fill` returns.
    pub fn payload(
        &mut self,
        arguments: &[Type],
        terminator: OpKind,
        fill: impl FnOnce(&mut Self, &[ValueId]) -> Vec<ValueId>,
    ) -> RegionId {
        let complete = |this: &mut Self, arguments: &[ValueId]| {
            this.scope.has_only_scalars = true;
            let values = fill(this, arguments);
            this.simple(terminator, &values);
        };
        self.region(arguments, complete).0
    }

    /// Ends the current block with an op that yields `values`, after observing what nothing else uses.
    pub fn terminate(&mut self, kind: OpKind, values: &[ValueId]) -> OpId {
        self.terminate_with(OpState::new(kind).operands(values))
    }

    pub fn terminate_with(&mut self, terminator: OpState) -> OpId {
        self.end_block(&terminator.operands);
        self.build(terminator)
    }

    /// Runs `build` before the outermost loop of the current nest, if there is one and `values` are defined there.
    pub fn hoisted<T>(&mut self, mut values: impl Iterator<Item = ValueId>, build: impl FnOnce(&mut Self) -> T) -> T {
        let point = self.point;
        if let Some(nest) = self.scope.nest.filter(|&nest| values.all(|value| self.precedes(value, nest))) {
            self.point = Point::Before(nest);
        }
        let result = build(self);
        self.point = point;
        result
    }

    /// Whether a value that is visible here is also visible before the enclosing op `outer`. The regions of an op are
    /// often filled before the op is there, so this goes by the order in which values were made.
    fn precedes(&self, value: ValueId, outer: OpId) -> bool {
        let is_of_entry = self.defining_block(value) == Some(self.body(self.entry.0));
        is_of_entry || value.index() < self.arguments(self.body(outer))[0].index()
    }

    /// The variable of one of the enclosing loops.
    pub fn any_variable(&mut self) -> Option<ValueId> {
        let position = if self.loops.len() > 1 { self.below(self.loops.len()) } else { 0 };
        self.loops.get(position).map(|it| it.variable).filter(|&variable| self.type_of(variable) == Type::Index)
    }

    /// Whether the iterations of some enclosing loop may run in any order.
    pub fn is_parallel(&self) -> bool {
        self.loops.iter().any(|it| it.claims.is_some())
    }

    /// Whether ops with effects that only the host can have, such as allocating on the heap, may stand here.
    pub fn is_on_host(&self) -> bool {
        self.scope.kernel.is_none() && !self.scope.has_only_scalars
    }
}
