//! Builds the IR for the buffers of a plan, their aliases, and each form of load and store.

use loopcheck_interp::{Cells, Style};
use loopcheck_ir::dialect::affine::Applied;
use loopcheck_ir::dialect::{Mixed, Slice};
use loopcheck_ir::{AffineExpr, AffineMap, Attr, DYNAMIC, Layout, MemRefType, OpKind, OpState, Point, Type, ValueId};
use smallvec::SmallVec;

use super::lower::{Lowering, Values};
use super::plan::{Access, Alias, Buffer, Form, Storage};

type Sizes = SmallVec<[i64; 4]>;

fn sizes(buffer: &Buffer) -> Sizes {
    buffer.shape().iter().map(|&size| size as i64).collect()
}

fn strides(shape: &[i64]) -> Vec<i64> {
    (1..=shape.len()).map(|inner| shape[inner..].iter().product()).collect()
}

fn strided(element: Type, shape: Vec<i64>, strides: Vec<i64>, offset: i64) -> Type {
    MemRefType { element, layout: Layout::Strided { strides, offset }, space: None }.shaped(Some(&shape))
}

fn slice(offsets: impl Iterator<Item = Mixed>, sizes: &[i64]) -> Slice {
    let (strides, sizes) = (vec![Mixed::Static(1); sizes.len()], sizes.iter().copied().map(Mixed::Static).collect());
    Slice { offsets: offsets.collect(), sizes, strides }
}

pub(super) fn memref_type(buffer: &Buffer, element: Type, is_dynamic: bool) -> Type {
    let mut shape = sizes(buffer);
    shape.first_mut().into_iter().filter(|_| is_dynamic).for_each(|size| *size = DYNAMIC);
    Type::memref(&shape, element)
}

/// Translates subscripts of the buffer into the subscripts of the same element in its alias.
fn aliased(buffer: &Buffer, subscripts: &[AffineExpr]) -> Vec<AffineExpr> {
    let mut subscripts = subscripts.to_vec();
    match buffer.alias {
        Some(Alias::Transposed) => subscripts.reverse(),
        Some(Alias::Collapsed) => {
            let scaled = subscripts.into_iter().zip(strides(&sizes(buffer))).map(|(subscript, by)| subscript * by);
            subscripts = vec![scaled.fold(AffineExpr::Const(0), |sum, term| sum + term)];
        }
        Some(Alias::Expanded) => {
            let last = subscripts.pop().expect("a buffer with an alias has a dimension");
            subscripts.extend([last.clone().floor_div(2), last.modulo(2)]);
        }
        Some(Alias::UnitDim) => subscripts.insert(0, AffineExpr::Const(0)),
        _ => {}
    }
    subscripts
}

impl Lowering<'_, '_> {
    fn helper_name(&mut self, role: &str) -> String {
        self.helpers += 1;
        format!("{}_{role}_{}", self.name, self.helpers)
    }

    pub fn buffers(&mut self, mut arguments: &[ValueId]) {
        for buffer in &self.plan.buffers {
            let memref = match buffer.storage {
                Storage::Argument => *arguments.split_off_first().expect("an argument for each such buffer"),
                Storage::Local => self.local_buffer(buffer),
                Storage::Global => self.global_buffer(buffer),
            };
            let alias = buffer.alias.map_or(memref, |alias| self.alias(buffer, alias, memref));
            self.buffers.push([memref, alias]);
        }
    }

    /// Allocates a buffer and fills it with the first scalar argument.
    fn local_buffer(&mut self, buffer: &Buffer) -> ValueId {
        let kind = if buffer.padding == 2 { OpKind::MemRefAlloca } else { OpKind::MemRefAlloc };
        let memref = self.builder.alloc(kind, memref_type(buffer, self.plan.element, false), &[]);
        let after = self.builder.point;
        let mut variables = Values::new();
        for size in sizes(buffer) {
            let fill = self.counted_loop(OpKind::AffineFor, size);
            let body = self.builder.body(fill);
            variables.push(self.builder.arguments(body)[0]);
            self.builder.point = Point::Before(self.builder.at_end(body).simple(OpKind::AffineYield, &[]));
        }
        let identity = AffineMap::identity(variables.len() as u32);
        self.builder.affine_store(self.scope[0], memref, Applied::new(&identity, &variables));
        self.builder.point = after;
        memref
    }

    fn global_buffer(&mut self, buffer: &Buffer) -> ValueId {
        let (name, shape, element) = (self.helper_name("global"), sizes(buffer), self.plan.element);
        let count = shape.iter().product::<i64>() as usize;
        let mut cells = Cells::new(Style::Signed, count, self.helpers as u64);
        let contents = (0..count).map(|_| cells.scalar(element).bits()).collect();
        let ty = Type::memref(&shape, element);
        let global = OpState::new(OpKind::MemRefGlobal)
            .attr("initial_value", Attr::dense(Type::tensor(&shape, element), contents))
            .attr("sym_name", Attr::string(&name))
            .attr("type", Attr::Type(ty));
        self.builder.at(Point::Before(self.function.0)).build(global);
        self.builder.value(OpState::new(OpKind::MemRefGetGlobal).attr("name", Attr::symbol(&name)).result(ty))
    }

    fn alias(&mut self, buffer: &Buffer, alias: Alias, memref: ValueId) -> ValueId {
        let (element, mut shape) = (self.plan.element, sizes(buffer).to_vec());
        let (rank, mut strides) = (shape.len(), strides(&shape));
        let strided = |shape, strides, offset| strided(element, shape, strides, offset);
        let group = |dimensions: std::ops::Range<usize>| Attr::array(dimensions.map(|at| Attr::i64(at as i64)));
        let view = |kind| OpState::new(kind).operands(&[memref]);
        let state = match alias {
            Alias::Cast => view(OpKind::MemRefCast).result(memref_type(buffer, element, !buffer.is_dynamic)),
            Alias::SecondGetGlobal => {
                let first = self.builder.defining_op(memref).and_then(|op| self.builder.attr(op, "name"));
                let state = OpState::new(OpKind::MemRefGetGlobal).attr("name", first.expect("a global's name").clone());
                state.result(self.builder.type_of(memref))
            }
            Alias::Offset => {
                shape[0] -= 1;
                let slice = slice((0..rank).map(|dimension| Mixed::Static((dimension == 0).into())), &shape);
                let offset = strides[0];
                slice.state(OpKind::MemRefSubview, &[memref]).result(strided(shape, strides, offset))
            }
            Alias::UnitDim => {
                strides.insert(0, shape.iter().product());
                shape.insert(0, 1);
                let groups = (1..=rank).map(|last| group(if last == 1 { 0 } else { last }..last + 1));
                let expand = view(OpKind::MemRefExpandShape)
                    .attr("reassociation", Attr::array(groups))
                    .attr("static_output_shape", Attr::i64_array(&shape));
                let expanded = self.builder.value(expand.result(Type::memref(&shape, element)));
                let slice = slice((0..=rank).map(|_| Mixed::Static(0)), &shape);
                slice.state(OpKind::MemRefSubview, &[expanded]).result(strided(shape, strides, 0))
            }
            Alias::Transposed => {
                shape.reverse();
                strides.reverse();
                let reversal = AffineMap::new(rank as u32, 0, (0..rank as u32).rev().map(AffineExpr::Dim));
                view(OpKind::MemRefTranspose)
                    .attr("permutation", Attr::Map(reversal))
                    .result(strided(shape, strides, 0))
            }
            Alias::Collapsed => view(OpKind::MemRefCollapseShape)
                .attr("reassociation", Attr::array([group(0..rank)]))
                .result(Type::memref(&[shape.iter().product()], element)),
            Alias::Expanded => {
                shape[rank - 1] /= 2;
                shape.push(2);
                let groups = (0..rank).map(|first| group(first..if first + 1 == rank { rank + 1 } else { first + 1 }));
                view(OpKind::MemRefExpandShape)
                    .attr("reassociation", Attr::array(groups))
                    .attr("static_output_shape", Attr::i64_array(&shape))
                    .result(Type::memref(&shape, element))
            }
        };
        self.builder.value(state)
    }

    /// Stores `value`, or loads if there is none. Returns the value either way.
    pub fn access(&mut self, access: &Access, value: Option<ValueId>) -> ValueId {
        let buffer = &self.plan.buffers[access.buffer];
        let memref = self.buffers[access.buffer][usize::from(access.through_alias)];
        let mut skipped = i64::from(buffer.alias == Some(Alias::Offset) && !access.through_alias);
        let shifts = buffer
            .accessed
            .iter()
            .map(|accessed| std::mem::take(&mut skipped) - accessed.map_or(0, |accessed| accessed.low));
        let (mut map, operands) = self.map(access.subscripts.iter().zip(shifts));
        if access.through_alias {
            map = AffineMap::new(map.dims, map.symbols, aliased(buffer, &map.results));
        }
        let subscripts = Applied::new(&map, &operands);
        let mut indices =
            || -> Values { map.results.iter().map(|result| self.apply(&map, result, &operands)).collect() };
        match access.form {
            Form::Affine => self.affine_access(memref, subscripts, value),
            Form::Applied => {
                let indices = indices();
                self.affine_access(memref, Applied::new(&AffineMap::identity(indices.len() as u32), &indices), value)
            }
            Form::MemRef => {
                let indices = indices();
                self.memref_access(memref, &indices, value)
            }
            Form::Copied => {
                let indices = indices();
                self.copy_access(buffer, memref, &indices, value)
            }
            Form::Call => {
                let indices = indices();
                self.call(memref, &indices, value)
            }
            Form::Vector { kind: OpKind::AffineVectorLoad, lanes } => {
                let state = OpState::new(OpKind::AffineVectorLoad).operands(&[memref]).operands(&operands);
                self.vector_access(state.attr("map", Attr::Map(map.clone())), lanes, value)
            }
            Form::Vector { kind, lanes } => {
                let indices = indices();
                self.vector_access(OpState::new(kind).operands(&[memref]).operands(&indices), lanes, value)
            }
            Form::Dma { lanes, is_dynamic } => {
                self.dma_access((memref, subscripts), if value.is_some() { 1 } else { lanes.into() }, is_dynamic, value)
            }
        }
    }

    fn affine_access(&mut self, memref: ValueId, subscripts: Applied, value: Option<ValueId>) -> ValueId {
        let Some(value) = value else { return self.builder.affine_load(memref, subscripts) };
        self.builder.affine_store(value, memref, subscripts);
        value
    }

    fn memref_access(&mut self, memref: ValueId, indices: &[ValueId], value: Option<ValueId>) -> ValueId {
        let Some(value) = value else { return self.builder.load(memref, indices) };
        self.builder.store(value, memref, indices);
        value
    }

    fn copy_access(
        &mut self,
        buffer: &Buffer,
        memref: ValueId,
        indices: &[ValueId],
        value: Option<ValueId>,
    ) -> ValueId {
        let (element, ones) = (self.plan.element, vec![1; indices.len()]);
        let subview = slice(indices.iter().copied().map(Mixed::Dynamic), &ones).state(OpKind::MemRefSubview, &[memref]);
        let cell = self.builder.value(subview.result(strided(element, ones.clone(), strides(&sizes(buffer)), DYNAMIC)));
        let spare = self.builder.alloc(OpKind::MemRefAlloca, Type::memref(&ones, element), &[]);
        let first = vec![self.builder.const_index(0); indices.len()];
        value.into_iter().for_each(|value| _ = self.builder.store(value, spare, &first));
        self.builder.simple(OpKind::MemRefCopy, &if value.is_some() { [spare, cell] } else { [cell, spare] });
        value.unwrap_or_else(|| self.builder.load(spare, &first))
    }

    fn call(&mut self, memref: ValueId, indices: &[ValueId], value: Option<ValueId>) -> ValueId {
        let name = self.helper_name(if value.is_some() { "store" } else { "load" });
        let arguments = [&[memref], indices, value.as_slice()].concat();
        let (types, results) = (self.builder.types_of(&arguments), [self.plan.element]);
        let results = &results[..usize::from(value.is_none())];
        let callee = self.builder.at(Point::Before(self.function.0)).func(&name, &types, results);
        let (body, here) = (self.builder.body(callee.0), self.builder.point);
        let own = Values::from_slice(self.builder.arguments(body));
        self.builder.point = Point::End(body);
        let moved = self.memref_access(own[0], &own[1..=indices.len()], own.get(indices.len() + 1).copied());
        self.builder.simple(OpKind::Return, &[moved][..results.len()]);
        self.builder.point = here;
        let call = self.builder.call(&name, &arguments, results);
        value.unwrap_or_else(|| self.builder.result(call))
    }

    /// Builds a vector load or store from `state`, which is a load op with its memref and subscripts. A load returns
    /// the last lane, and a store writes `value` to every lane.
    fn vector_access(&mut self, mut state: OpState, lanes: u8, value: Option<ValueId>) -> ValueId {
        let (element, rank) = (self.plan.element, state.operands.len() as i64 - 1);
        let ty = Type::vector(&[lanes.into()], element);
        if state.kind == OpKind::VectorTransferRead {
            let segments = if value.is_some() { [1, 1, rank, 0] } else { [1, rank, 1, 0] };
            state.operands.extend(value.is_none().then_some(self.scope[0]));
            state = state
                .attr("in_bounds", Attr::array([Attr::bool(true)]))
                .attr("operandSegmentSizes", Attr::IntArray(32, segments.into()))
                .attr("permutation_map", Attr::Map(AffineMap::new(rank as u32, 0, [AffineExpr::Dim(rank as u32 - 1)])));
        }
        let Some(value) = value else {
            let vector = self.builder.value(state.result(ty));
            let last = Attr::i64_array(&[i64::from(lanes) - 1]);
            let extract = OpState::new(OpKind::VectorExtract).operands(&[vector]).attr("static_position", last);
            return self.builder.value(extract.result(element));
        };
        state.kind = match state.kind {
            OpKind::AffineVectorLoad => OpKind::AffineVectorStore,
            OpKind::VectorLoad => OpKind::VectorStore,
            _ => OpKind::VectorTransferWrite,
        };
        state.operands.insert(0, self.builder.cast(OpKind::VectorBroadcast, value, ty));
        self.builder.build(state);
        value
    }

    /// Moves `lanes` elements to or from a buffer in fast memory, and accesses the last of them there.
    fn dma_access(
        &mut self,
        slow: (ValueId, Applied),
        lanes: i64,
        is_dynamic: bool,
        value: Option<ValueId>,
    ) -> ValueId {
        let (element, space) = (self.plan.element, Some(Attr::i64(1)));
        let shape = [if is_dynamic { DYNAMIC } else { lanes }];
        let ty = MemRefType { element, layout: Layout::Identity, space }.shaped(Some(&shape));
        let mut hoisting_builder = self.hoisting_builder();
        let count = hoisting_builder.const_index(lanes);
        let fast = hoisting_builder.alloc(OpKind::MemRefAlloc, ty, &[count][..is_dynamic.into()]);
        let tag = hoisting_builder.alloc(OpKind::MemRefAlloc, Type::memref(&[1], Type::I32), &[]);
        let [first, last] = [0, lanes - 1].map(AffineMap::constant);
        let (first, last) = (Applied::new(&first, &[]), Applied::new(&last, &[]));
        let [mut source, mut destination] = [slow, (fast, first)];
        if value.is_some() {
            self.affine_access(fast, last, value);
            std::mem::swap(&mut source, &mut destination);
        }
        let with_end = |state: OpState, (name, (memref, at)): (&'static str, (ValueId, Applied))| {
            state.operands(&[memref]).operands(at.operands).attr(name, Attr::Map(at.map.clone()))
        };
        let ends = [("src_map", source), ("dst_map", destination), ("tag_map", (tag, first))];
        self.builder.build(ends.into_iter().fold(OpState::new(OpKind::AffineDmaStart), with_end).operands(&[count]));
        self.builder.build(with_end(OpState::new(OpKind::AffineDmaWait), ends[2]).operands(&[count]));
        let value = value.unwrap_or_else(|| self.builder.affine_load(fast, last));
        if !self.plan.hoists_constants {
            for buffer in [fast, tag] {
                self.builder.simple(OpKind::MemRefDealloc, &[buffer]);
            }
        }
        value
    }
}
