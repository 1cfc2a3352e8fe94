//! The start and the end of a run.
//!
//! At the start, arguments are copied into registers and new buffers. At the end, everything observable is collected:
//! the results, the final contents of memref arguments, and the mutable globals.

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::{OpId, Type, ValueId};

use crate::access::lane_shape;
use crate::code::RegClass;
use crate::dense::DenseArray;
use crate::fault::{Fallible, FaultKind, unsupported};
use crate::fuel::Fuel;
use crate::lower::has_values;
use crate::machine::Machine;
use crate::memory::{Memory, Origin, View};
use crate::registers::Object;
use crate::scalar::{ScalarType, exact};
use crate::shape::{Dims, Elements, array_of, require_shape, shape_of};
use crate::{Argument, Array, Execution, Global, Scalar, Value};

impl<M: Memory> Machine<'_, M> {
    /// Runs the function of the current frame from start to end.
    pub fn call_entry(&mut self, function: Func, arguments: &[Argument]) -> Execution {
        let mut execution = Execution::default();
        if let Err(fault) = self.enter_and_observe(function, arguments, &mut execution) {
            let FaultKind::Stop(stop) = *self.locate(fault).0 else { unreachable!("a located fault is a stop") };
            execution = Execution { stop: Some(stop), ..Execution::default() };
        }
        let progress = std::mem::take(&mut self.progress);
        let arithmetic = progress.arithmetic;
        self.progress.arithmetic.tracer = arithmetic.tracer;
        Execution {
            output: progress.output,
            reached: progress.reached,
            warnings: progress.warnings,
            ops_executed: progress.fuel.ops_executed(),
            effort: progress.fuel.effort().saturating_add(progress.extra_effort),
            zero_sign_is_free: arithmetic.zero_sign_is_free,
            rounding_is_free: arithmetic.rounding_is_free,
            used_approximate_function: arithmetic.used_approximate_function,
            device_functions: arithmetic.device_functions,
            float_order_is_free: arithmetic.float_order_is_free,
            unspecified: arithmetic.unspecified,
            rounding: arithmetic.rounding,
            used_addresses: progress.used_addresses,
            pure_calls: progress.pure_calls,
            heap: progress.heap,
            ..execution
        }
    }

    fn enter_and_observe(&mut self, function: Func, arguments: &[Argument], execution: &mut Execution) -> Fallible {
        let module = self.module;
        let parameters = module.arguments(module.body(function.0));
        if parameters.len() != arguments.len() {
            return Err(unsupported(format!("a call with {} of {} arguments", arguments.len(), parameters.len())));
        }
        let fuel = std::mem::replace(&mut self.progress.fuel, Fuel::unlimited());
        let passed = (0..arguments.len()).try_for_each(|position| self.pass(function, position, &arguments[position]));
        self.progress.fuel = fuel;
        passed?;

        self.run(0)?;
        let returned = module.operands(self.frame.op());
        self.close_scope(0)?;
        self.require_no_transfers()?;
        self.wait_for_tokens(returned);

        // Reading the outcome is not part of the program, so it costs no fuel and the watcher must not record it.
        let (fuel, watcher) = (std::mem::replace(&mut self.progress.fuel, Fuel::unlimited()), self.watcher.take());
        let observed = self.observe(parameters, returned, execution);
        (self.progress.fuel, self.watcher) = (fuel, watcher);
        observed
    }

    fn pass(&mut self, function: Func, position: usize, argument: &Argument) -> Fallible {
        let parameters = self.module.arguments(self.module.body(function.0));
        let (parameter, ty) = (parameters[position], self.module.type_of(parameters[position]));
        match (argument, ty) {
            // A value of an unsupported type is accepted, because the program may only pass it on.
            (Argument::Value(Value::Scalar(scalar)), _) if RegClass::of(ty) == RegClass::Scalar => {
                let num = ScalarType::of(ty).filter(|_| !scalar.is_symbolic());
                let value = num.map_or(*scalar, |num| num.with_bits(scalar.bits).with_flags(scalar.flags()));
                self.set_scalar(parameter, value);
                Ok(())
            }
            _ if !has_values(ty) => Err(unsupported(format!("an argument of type {ty}"))),
            (Argument::Value(Value::Array(array)), Type::MemRef(_)) => {
                let Elements { shape, data } = self.import(array, ty)?;
                let (shape, lanes) = shape.split_at(shape.len().saturating_sub(lane_shape(ty).len()));
                require_shape(lanes, lane_shape(ty))?;
                ty.shape().map_or(Ok(()), |expected| require_shape(shape, expected))?;
                let view = self.allocate(ty, shape, Origin::Argument(position), Some(data))?;
                self.set_view(parameter, view)
            }
            (Argument::Value(Value::Array(array)), _) if ty.element() != ty || ty.parts().is_some() => {
                let elements = self.import(array, ty)?;
                self.set_array(parameter, elements)
            }
            (&Argument::SameBuffer(earlier), Type::MemRef(_))
                if earlier < position && self.module.type_of(parameters[earlier]) == ty =>
            {
                self.set_view(parameter, self.view(parameters[earlier]))
            }
            _ => Err(unsupported(format!("this value for argument {position}, of type {ty}"))),
        }
    }

    /// The scalars of an array from the caller, for a value of type `ty`.
    pub fn import(&mut self, array: &Array, ty: Type) -> Fallible<Elements> {
        let (scalars, mut shape) = (array.as_standard_layout(), shape_of(array));
        let mut data = DenseArray::of(ScalarType::stored(ty.part()), scalars.as_slice().expect("a standard layout"));
        if self.options.exact_floats {
            data.make_residues_explicit();
        }
        if let Some((_, count)) = ty.scalar().parts() {
            require_shape(shape.pop().as_slice(), &[count as i64])?;
            data = DenseArray::of(ScalarType::INDEX, &self.join_all(&data.to_vec(), ty)?);
        }
        Ok(Elements { shape, data })
    }

    fn observe(&mut self, parameters: &[ValueId], returned: &[ValueId], execution: &mut Execution) -> Fallible {
        let module = self.module;
        for &value in returned {
            let ty = module.type_of(value);
            execution.results.push(match self.get(value) {
                Object::Scalar(scalar) if ty.parts().is_some() => {
                    Value::Array(self.export_array(&[], vec![scalar], ty)?)
                }
                Object::Scalar(scalar) => Value::Scalar(self.export_scalar(scalar, ScalarType::stored(ty))),
                Object::Array(elements) => {
                    Value::Array(self.export_array(&elements.shape, elements.data.to_vec(), ty)?)
                }
                Object::View(view) => {
                    self.progress.heap.hand_over(view.buffer);
                    Value::Array(self.contents(&view, ty)?)
                }
            });
        }
        for &parameter in parameters {
            let ty = module.type_of(parameter);
            let view = (RegClass::of(ty) == RegClass::View).then(|| self.view(parameter));
            let live = view.filter(|view| self.memory.allocation(view.buffer).is_ok());
            execution.buffers.push(live.map(|view| self.contents(&view, ty)).transpose()?);
        }
        for op in Vec::from_iter(self.globals.keys().copied()) {
            if module.attr(op, "constant").is_none() {
                execution.globals.push(self.global_contents(op)?);
            }
        }
        Ok(())
    }

    pub fn global_contents(&mut self, op: OpId) -> Fallible<Global> {
        let ty = self.module.global_type(op).ok_or_else(|| unsupported("a global of this type"))?;
        let (view, name) = (self.global(op)?, self.module.symbol_name(op).unwrap_or_default().into());
        Ok(Global { name, element: ty.part(), contents: self.contents(&view, ty)? })
    }

    fn contents(&mut self, view: &View, ty: Type) -> Fallible<Array> {
        let mut shape = view.sizes();
        shape.extend_from_slice(lane_shape(ty));
        self.note_shared_access(view.buffer, false);
        let allocation = self.memory.allocation(view.buffer)?;
        // The slow path reports an async op that still writes to the buffer.
        let whole = self.async_ops.is_idle()
            && view.key == view.buffer.generation
            && view.offset == 0
            && view.is_contiguous()
            && allocation.shape == shape
            // An empty buffer with a strided layout still has a cell.
            && !shape.contains(&0);
        let data = if whole { self.memory.snapshot(view.buffer) } else { self.load_all(view)?.to_vec() };
        self.export_array(&shape, data, ty)
    }

    /// Prepares a scalar for the caller. In a run with exact floats, its residue is made explicit.
    pub fn export_scalar(&self, scalar: Scalar, num: ScalarType) -> Scalar {
        if self.options.exact_floats { exact::make_explicit(scalar, num) } else { scalar }
    }

    fn export_array(&self, shape: &[i64], mut scalars: Vec<Scalar>, ty: Type) -> Fallible<Array> {
        let (num, mut shape) = (ScalarType::within(ty.part())?, Dims::from_slice(shape));
        if let Some((_, count)) = ty.scalar().parts() {
            scalars = scalars.into_iter().flat_map(|scalar| self.split(scalar, ty)).collect();
            shape.push(count as i64);
        }
        if self.options.exact_floats {
            scalars.iter_mut().for_each(|scalar| *scalar = exact::make_explicit(*scalar, num));
        }
        Ok(array_of(&shape, scalars))
    }
}
