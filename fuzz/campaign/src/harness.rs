//! Adds a `@main` that feeds functions their inputs and prints all that the oracle observes.
//!
//! It uses only what upstream's tools lower and run. Floats are printed by their bits, every NaN as the same one.

use loopcheck_interp::{Argument, Array, Execution, Global, Input, Value, expected_alignment};
use loopcheck_ir::dialect::arith::{Cast, FloatPredicate};
use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::dialect::{Mixed, Slice};
use loopcheck_ir::{Attr, Builder, DYNAMIC, Layout, MemRefType, Module, OpId, OpKind, OpState, Point, Type, ValueId};
use ndarray::Dimension;
use rustc_hash::FxHashSet;

/// The type of an argument that `@main` cannot make, or of a result that it cannot print.
#[derive(Debug)]
pub struct Unwritable(pub Type);

/// Past this many, cells are printed only by loops.
const MAX_SINGLE_CELLS: usize = 1024;

/// How arrays are printed.
#[derive(Clone, Copy)]
pub(crate) enum Printing<'a> {
    Loops,
    /// Each cell is printed by its own load, unless it is poison in this run. There must be only one call.
    DefinedCells(&'a Execution),
}

struct Harness<'m> {
    builder: Builder<'m>,
    main: Func,
    inputs: usize,
    alignment: u64,
    /// The names of the top-level symbols.
    taken: FxHashSet<String>,
}

pub(crate) fn add_main<'i>(
    module: &mut Module,
    calls: impl Iterator<Item = (Func, &'i Input)>,
    printing: Printing,
) -> Result<Func, Unwritable> {
    add_main_setting(module, &[], calls, printing)
}

/// As [`add_main`], and `@main` first writes `written` to the globals of those names.
pub(crate) fn add_main_setting<'i>(
    module: &mut Module,
    written: &[Global],
    calls: impl Iterator<Item = (Func, &'i Input)>,
    printing: Printing,
) -> Result<Func, Unwritable> {
    let is_observed = |&op: &_| module.kind(op) == OpKind::MemRefGlobal && module.attr(op, "constant").is_none();
    let globals: Vec<_> = module.ops(module.top()).filter(is_observed).collect();
    let taken = module.ops(module.top()).filter_map(|op| module.symbol_name(op)).map(Into::into).collect();
    let top = Point::End(module.top());
    let main = Builder::new(module, top).func("main", &[], &[]);
    let body = Point::End(module.body(main.0));
    let alignment = expected_alignment(module);
    let mut harness = Harness { builder: Builder::new(module, body), main, inputs: 0, alignment, taken };
    for &op in &globals {
        let global = written.iter().find(|it| harness.builder.symbol_name(op) == Some(&it.name));
        if let Some((global, ty)) = global.zip(harness.builder.attr(op, "type").and_then(Attr::as_type)) {
            let buffers = [harness.array(&global.contents, ty)?, harness.get_global(&global.name, ty)];
            harness.builder.simple(OpKind::MemRefCopy, &buffers);
        }
    }
    for (function, input) in calls {
        harness.call(function, input, printing)?;
    }
    for global in globals {
        let name = harness.builder.symbol_name(global).map(str::to_owned);
        if let Some((name, ty)) = name.zip(harness.builder.attr(global, "type").and_then(Attr::as_type)) {
            let handle = harness.get_global(&name, ty);
            match printing {
                Printing::Loops => harness.print(handle)?,
                Printing::DefinedCells(run) => {
                    let touched = run.globals.iter().find(|global| global.name == name);
                    touched.map_or(Ok(()), |global| harness.print_cells(handle, &global.contents))?;
                }
            }
        }
    }
    harness.builder.simple(OpKind::Return, &[]);
    Ok(main)
}

/// A tool that cannot read this gets a `@main` that [prints by calls](print_by_calls).
pub(crate) const VECTOR_PRINT: &str = r#""func.func"() <{function_type = (i32) -> (), sym_name = "f"}> ({
^bb0(%x: i32):
  "vector.print"(%x) <{punctuation = #vector.punctuation<newline>}> : (i32) -> ()
  "func.return"() : () -> ()
}) : () -> ()
"#;

/// Replaces each `vector.print` of an integer in `main` by calls of the functions in the runner's library.
pub(crate) fn print_by_calls(module: &mut Module, main: Func) {
    const NUMBER: &str = "printI64";
    const NEWLINE: &str = "printNewline";
    for (name, inputs) in [(NUMBER, &[Type::I64][..]), (NEWLINE, &[])] {
        if module.function(name).is_none() {
            let (body, signature) = (module.new_region(), Attr::signature(inputs, &[]));
            let state = OpState::new(OpKind::Func).attr("function_type", signature).region(body);
            let state = state.attr("sym_name", Attr::string(name)).attr("sym_visibility", Attr::string("private"));
            Builder::new(module, Point::Before(main.0)).build(state);
        }
    }
    for op in module.find_all(main.0, |op| module.kind(op) == OpKind::VectorPrint) {
        let (value, builder) = (module.operands(op)[0], &mut Builder::before(module, op));
        let wide = match builder.type_of(value) {
            Type::I64 => value,
            Type::I1 => builder.cast(Cast::ExtUI, value, Type::I64),
            Type::Index => builder.cast(Cast::IndexCast, value, Type::I64),
            Type::Int(..64) => builder.cast(Cast::ExtSI, value, Type::I64),
            _ => continue,
        };
        builder.call(NUMBER, &[wide], &[]);
        builder.call(NEWLINE, &[], &[]);
        module.erase(op);
    }
}

impl Harness<'_> {
    fn call(&mut self, function: Func, input: &Input, printing: Printing) -> Result<(), Unwritable> {
        let signature = function.signature(&self.builder).clone();
        let mut arguments = Vec::new();
        for (argument, &ty) in input.iter().zip(&signature.inputs) {
            arguments.push(match (argument, ty) {
                (Argument::SameBuffer(position), _) => arguments[*position],
                (Argument::Value(Value::Array(array)), _) => self.array(array, ty)?,
                (Argument::Value(Value::Scalar(it)), Type::Float(kind)) => {
                    self.builder.constant(Attr::Float(it.bits(), kind))
                }
                (Argument::Value(Value::Scalar(it)), _) => self.builder.const_int(it.signed(), ty),
            });
        }
        let name = function.name(&self.builder).to_owned();
        let call = self.builder.call(&name, &arguments, &signature.results);
        let mut observed = self.builder.results(call).to_vec();
        if let Printing::DefinedCells(run) = printing {
            for (value, result) in observed.into_iter().zip(&run.results) {
                match result {
                    Value::Scalar(scalar) if scalar.is_poison() => {}
                    Value::Scalar(_) => self.print(value)?,
                    Value::Array(cells) => self.print_cells(value, cells)?,
                }
            }
            let mut buffers =
                arguments.into_iter().zip(&run.buffers).filter_map(|(it, cells)| Some((it, cells.as_ref()?)));
            return buffers.try_for_each(|(buffer, cells)| self.print_cells(buffer, cells));
        }
        observed.extend(arguments.iter().filter(|&&argument| self.builder.type_of(argument).as_memref().is_some()));
        observed.into_iter().try_for_each(|value| self.print(value))
    }

    /// Gives the buffer that `op` makes for an input the alignment that the program may expect of its arguments.
    fn align(&mut self, op: OpId) {
        if self.alignment > 1 {
            self.builder.set_attr(op, "alignment", Attr::i64(self.alignment as i64));
        }
    }

    fn get_global(&mut self, name: &str, ty: Type) -> ValueId {
        self.builder.value(OpState::new(OpKind::MemRefGetGlobal).attr("name", Attr::symbol(name)).result(ty))
    }

    fn global(&mut self, contents: Attr, shape: &[i64], element: Type) -> ValueId {
        let mut names = (self.inputs..).map(|number| format!("input_{number}"));
        let name = names.find(|name| !self.taken.contains(name)).expect("there is no last number");
        self.inputs += 1;
        self.taken.insert(name.clone());
        let global = OpState::new(OpKind::MemRefGlobal)
            .attr("initial_value", contents)
            .attr("sym_name", Attr::string(&name))
            .attr("sym_visibility", Attr::string("private"))
            .attr("type", Attr::Type(Type::memref(shape, element)));
        let global = self.builder.at(Point::Before(self.main.0)).build(global);
        self.align(global);
        self.get_global(&name, Type::memref(shape, element))
    }

    /// A copy of `dense` with the strides and the memory space of `wanted`. Strides that it leaves open are row-major.
    fn laid_out(&mut self, dense: ValueId, shape: &[i64], wanted: &MemRefType) -> Option<ValueId> {
        let (mut strides, offset) = match &wanted.layout {
            Layout::Strided { strides, offset } => (strides.clone(), (*offset).max(0)),
            _ => (vec![DYNAMIC; shape.len()], 0),
        };
        let extent = |strides: &[i64]| {
            let mut spans = strides.iter().zip(shape).filter(|(stride, _)| **stride != DYNAMIC);
            spans.try_fold(1i64, |sum, (stride, size)| sum.checked_add(stride.checked_mul((size - 1).max(0))?))
        };
        for dimension in (0..shape.len()).rev() {
            strides[dimension] = if strides[dimension] == DYNAMIC { extent(&strides)? } else { strides[dimension] };
        }
        let cells = extent(&strides)?.checked_add(offset).filter(|_| strides.iter().all(|&stride| stride >= 0))?;
        let typed = |shape: &[i64], layout| MemRefType { layout, ..wanted.clone() }.shaped(Some(shape));
        let flat = self.builder.alloc(OpKind::MemRefAlloc, typed(&[cells], Layout::Identity), &[]);
        self.align(self.builder.defining_op(flat)?);
        let fixed = |list: &[i64]| list.iter().copied().map(Mixed::Static).collect();
        let slice = Slice { offsets: fixed(&[offset]), sizes: fixed(shape), strides: fixed(&strides) };
        let state = slice.state(OpKind::MemRefReinterpretCast, &[flat]);
        let view = self.builder.value(state.result(typed(shape, Layout::Strided { strides, offset })));
        self.builder.simple(OpKind::MemRefCopy, &[dense, view]);
        Some(view)
    }

    fn array(&mut self, array: &Array, ty: Type) -> Result<ValueId, Unwritable> {
        let (element, shape) = (ty.element(), array.shape().iter().map(|&size| size as i64).collect::<Vec<_>>());
        let contents = |ty| Attr::dense(ty, array.iter().map(|cell| cell.bits()).collect());
        let (value, cast) = match ty {
            _ if !element.is_scalar() => return Err(Unwritable(ty)),
            // A scalable constant must be a splat.
            _ if ty.is_scalable() && array.iter().any(|it| Some(it) != array.first()) => return Err(Unwritable(ty)),
            Type::Vector(_) => return Ok(self.builder.constant(contents(ty))),
            Type::Tensor(_) => (self.builder.constant(contents(Type::tensor(&shape, element))), OpKind::TensorCast),
            Type::MemRef(memref) if memref.layout == Layout::Identity && memref.space.is_none() => {
                (self.global(contents(Type::tensor(&shape, element)), &shape, element), OpKind::MemRefCast)
            }
            Type::MemRef(memref) if !matches!(memref.layout, Layout::Other(_)) => {
                let dense = self.global(contents(Type::tensor(&shape, element)), &shape, element);
                (self.laid_out(dense, &shape, &memref).ok_or(Unwritable(ty))?, OpKind::MemRefCast)
            }
            _ => return Err(Unwritable(ty)),
        };
        Ok(if self.builder.type_of(value) == ty { value } else { self.builder.cast(cast, value, ty) })
    }

    fn print_cells(&mut self, value: ValueId, cells: &Array) -> Result<(), Unwritable> {
        let ty = self.builder.type_of(value);
        let read = match ty {
            Type::Vector(_) => return self.print(value),
            _ if cells.len() > MAX_SINGLE_CELLS || !ty.element().is_scalar() => return Err(Unwritable(ty)),
            Type::MemRef(_) => OpKind::MemRefLoad,
            _ => OpKind::TensorExtract,
        };
        let longest = cells.shape().iter().copied().max().unwrap_or(0);
        let subscripts: Vec<_> = (0..longest.min(cells.len())).map(|it| self.builder.const_index(it as i64)).collect();
        for (index, _) in cells.indexed_iter().filter(|(_, cell)| !cell.is_poison()) {
            let indices: Vec<_> = index.slice().iter().map(|&at| subscripts[at]).collect();
            let cell =
                self.builder.value(OpState::new(read).operands(&[value]).operands(&indices).result(ty.element()));
            self.print(cell)?;
        }
        Ok(())
    }

    fn print(&mut self, value: ValueId) -> Result<(), Unwritable> {
        let ty = self.builder.type_of(value);
        let (dim, read) = match ty {
            Type::MemRef(_) => (OpKind::MemRefDim, OpKind::MemRefLoad),
            Type::Tensor(_) => (OpKind::TensorDim, OpKind::TensorExtract),
            _ if ty.element().is_scalar() => {
                let exact = self.as_bits(value);
                self.builder.simple(OpKind::VectorPrint, &[exact]);
                return Ok(());
            }
            _ => return Err(Unwritable(ty)),
        };
        let (builder, mut indices) = (&mut self.builder, Vec::new());
        let shape = ty.shape().ok_or(Unwritable(ty))?;
        let zero_and_one = (!shape.is_empty()).then(|| [0, 1].map(|value| builder.const_index(value)));
        let size = |(dimension, &size): (usize, &i64)| match size {
            DYNAMIC => {
                let dimension = builder.const_index(dimension as i64);
                builder.value(OpState::new(dim).operands(&[value, dimension]).result(Type::Index))
            }
            _ => builder.const_index(size),
        };
        let sizes: Vec<_> = shape.iter().enumerate().map(size).collect();
        let after = builder.point;
        for (size, [zero, one]) in sizes.into_iter().zip(zero_and_one.into_iter().cycle()) {
            let each = builder.scf_for(zero, size, one, &[]);
            indices.push(each.iv(builder));
            let body = builder.body(each.0);
            builder.point = Point::Before(builder.at_end(body).simple(OpKind::ScfYield, &[]));
        }
        let cell = builder.value(OpState::new(read).operands(&[value]).operands(&indices).result(ty.element()));
        self.print(cell)?;
        self.builder.point = after;
        Ok(())
    }

    /// An integer, or a vector of them, that tells `value` from every other.
    fn as_bits(&mut self, value: ValueId) -> ValueId {
        let ty = self.builder.type_of(value);
        let Some(kind) = ty.element().float_kind() else { return value };
        let integer = ty.with_element(Type::Int(kind.width()));
        let all_ones = if ty.is_scalar() { Attr::int(-1, integer) } else { Attr::dense(integer, vec![u64::MAX]) };
        let nan = self.builder.constant(all_ones);
        let is_nan = self.builder.cmpf(FloatPredicate::Uno, value, value);
        let bits = self.builder.cast(Cast::Bitcast, value, integer);
        self.builder.select(is_nan, nan, bits)
    }
}

#[cfg(test)]
mod tests {
    use loopcheck_interp::{Options, Program, Scalar};
    use loopcheck_ir::{FloatKind, PrintOptions, parse, print};

    use super::*;

    #[test]
    fn main_prints_results_buffers_and_globals_exactly() {
        let mut module = parse(
            "memref.global @count : memref<i32> = dense<41>
             func.func @f(%x: f32, %cells: memref<?xf32>) -> f32 {
               %nan = arith.constant 0xFFC00001 : f32
               affine.store %x, %cells[1] : memref<?xf32>
               return %nan : f32
             }",
        )
        .unwrap();
        let float = |value| Scalar::float(value, FloatKind::F32);
        let input = vec![float(-0.0).into(), Array::from_elem(vec![2], float(1.0)).into()];
        let function = module.function("f").unwrap();
        add_main(&mut module, [(function, &input)].into_iter(), Printing::Loops).unwrap();

        let module = parse(&print(&module, &PrintOptions::default())).unwrap();
        let execution = Program::new(&module).run(module.function("main").unwrap(), &[], &Options::default());
        let printed: String = execution.output.iter().map(|line| line.text.as_str()).collect();
        assert_eq!(printed, "-1\n1065353216\n-2147483648\n41\n");
    }
}
