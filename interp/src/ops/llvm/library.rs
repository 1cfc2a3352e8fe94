//! The functions of the C library and of upstream's runner that lowered code calls.

use loopcheck_ir::dialect::arith::FloatBinary;
use loopcheck_ir::dialect::llvm::LlvmValue;
use loopcheck_ir::dialect::math::FloatUnary;
use loopcheck_ir::{AggregateType, FloatKind, Layout, MemRefType, Module, OpId, Type, ValueId};

use super::bytes::size_of_type;
use crate::arrays::Shaped;
use crate::fault::{Fallible, require, unsupported};
use crate::lower::has_values;
use crate::machine::Machine;
use crate::memory::{Memory, Origin, View};
use crate::scalar::{FastMath, ScalarOp};
use crate::shape::{Dims, for_each_index};
use crate::{Scalar, Ub};

/// The ops between the size of an array and that of its allocation, which adds room for alignment.
const MAX_SIZE_OPS: usize = 6;

/// The op that a function of the C library computes, and how many floats it takes.
fn math_function(name: &str, kind: FloatKind) -> Option<(ScalarOp, usize)> {
    let name = match kind {
        FloatKind::F32 => name.strip_suffix('f')?,
        FloatKind::F64 => name,
        _ => return None,
    };
    Some(match name {
        "fabs" => (ScalarOp::FloatUnary(FloatUnary::AbsF, kind), 1),
        "pow" => (ScalarOp::Float(FloatBinary::PowF, kind), 2),
        "atan2" => (ScalarOp::Float(FloatBinary::Atan2, kind), 2),
        "fma" => (ScalarOp::Fma(kind), 3),
        "absf" => return None,
        _ => (ScalarOp::FloatUnary(FloatUnary::from_name(&format!("math.{name}"))?, kind), 1),
    })
}

/// The element type that the name of a function such as `printMemrefF32` ends in.
fn printed_element(name: &str) -> Option<Type> {
    Some(match name.trim_start_matches("Shape") {
        "Ind" => Type::Index,
        "I8" => Type::I8,
        "I16" => Type::I16,
        "I32" => Type::I32,
        "I64" => Type::I64,
        other => Type::Float(FloatKind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(other))?),
    })
}

/// The scalar type whose size `bytes` was computed from, as upstream's lowering computes it: by a `getelementptr` on null.
/// Cells of that type are faster than bytes, and more ops can use them.
fn counted_element(module: &Module, bytes: ValueId) -> Option<Type> {
    let producer = |&op: &OpId| module.defining_op(*module.operands(op).first()?);
    let mut producers = std::iter::successors(module.defining_op(bytes), producer).take(MAX_SIZE_OPS);
    let gep = producers.find(|&op| module.kind(op) == LlvmValue::Gep.into())?;
    let mut ty = module.attr(gep, "elem_type")?.as_type()?;
    while let Some(&AggregateType::Array(_, element)) = ty.as_aggregate() {
        ty = element;
    }
    match ty.as_aggregate().and_then(|fields| fields.member(0)) {
        Some(part @ Type::Float(_)) if ty == Type::structure(&[part; 2]) => Some(Type::complex(part)),
        _ => Some(ty.element()).filter(|scalar| scalar.is_scalar() && has_values(*scalar)),
    }
}

impl<M: Memory> Machine<'_, M> {
    /// Runs the call, unless no library has a function of this name and type.
    pub(in crate::ops) fn call_c_library(&mut self, op: OpId, name: &str) -> Option<Fallible> {
        const POINTER: Type = Type::POINTER;
        let module = self.module;
        let (operands, inputs) = (module.operands(op), module.types_of(module.operands(op)));
        let value = |position: usize| self.scalar(operands[position]);
        let name = name.strip_prefix("_mlir_memref_to_llvm_").unwrap_or(name);
        Some(match (name, &*inputs, &*module.types_of(module.results(op))) {
            ("malloc" | "alloc", [Type::I64], [POINTER]) => self.heap_allocation(op, 1),
            ("aligned_alloc", [Type::I64, Type::I64], [POINTER]) => self.heap_allocation(op, value(0).signed()),
            ("free", [POINTER], []) => self.free_pointer(value(0)),
            ("abort", [], []) => Err(Ub::AssertionFailed("the program aborts".into()).into()),
            ("puts", [POINTER], []) => self.print_c_string(value(0), "\n"),
            ("printString", [POINTER], []) => self.print_c_string(value(0), ""),
            ("memrefCopy", [Type::I64, POINTER, POINTER], []) => self.copy_described(value(0), [value(1), value(2)]),
            (_, [Type::I64, POINTER], []) => {
                self.print_described(name.strip_prefix("printMemref")?, [value(0), value(1)])?
            }
            (_, [POINTER], []) => {
                let name = name.strip_prefix("_mlir_ciface_printMemref")?;
                printed_element(name)?;
                let fields = self.read_value(value(0), Type::descriptor(None, Type::POINTER));
                fields.map_or_else(|fault| Some(Err(fault)), |it| self.print_described(name, [it[0], it[1]]))?
            }
            (_, inputs, &[result @ Type::Float(kind)]) => {
                let (function, count) = math_function(name, kind)?;
                (inputs.len() == count && inputs.iter().all(|&ty| ty == result)).then_some(())?;
                let arguments = [0, 1, 2].map(|position| value(position.min(count - 1)));
                let result = self.progress.arithmetic.apply(function, FastMath::NONE, arguments);
                result.and_then(|result| self.set_result(op, &[result]))
            }
            _ => return None,
        })
    }

    fn heap_allocation(&mut self, op: OpId, alignment: i64) -> Fallible {
        require(alignment > 0 && (alignment as u64).is_power_of_two(), "the alignment is not a power of two")?;
        let bytes = *self.module.operands(op).last().expect("a size");
        let (size, element) = (self.count(bytes)?, counted_element(self.module, bytes).unwrap_or(Type::I8));
        let cell = size_of_type(element)?;
        let (element, cells) = if size % cell == 0 { (element, size / cell) } else { (Type::I8, size) };
        let buffer = self.allocate(element, &[cells], Origin::Heap(self.module.result(op)), None)?.buffer;
        self.memory.raise_alignment(buffer, alignment as u64);
        let pointer = self.address_of(buffer)?;
        self.set_result(op, &[pointer])
    }

    fn free_pointer(&mut self, pointer: Scalar) -> Fallible {
        if pointer.defined_int("the pointer")? == 0 {
            return Ok(());
        }
        let place = self.locate_pointer(pointer)?;
        if place.offset != 0 {
            return Err(Ub::BadDealloc(self.buffer_name(place.buffer)).into());
        }
        self.free(&View::scalar(place.buffer))
    }

    fn print_c_string(&mut self, pointer: Scalar, end: &str) -> Fallible {
        let mut bytes = Vec::new();
        loop {
            let at = Scalar { bits: pointer.bits.wrapping_add(bytes.len() as u64), ..pointer };
            match self.read_value(at, Type::I8)?[0].defined_int("the printed character")? {
                0 => break,
                byte => bytes.push(byte as u8),
            }
        }
        let text = String::from_utf8(bytes).map_err(|_| unsupported("printing a string that is not UTF-8"))?;
        self.emit_text(&(text + end))
    }

    fn print_described(&mut self, name: &str, unranked: [Scalar; 2]) -> Option<Fallible> {
        let memref = MemRefType { element: printed_element(name)?, layout: Layout::Identity, space: None }.shaped(None);
        let view = self.ranked_fields(&unranked).and_then(|fields| self.described(&fields, memref));
        Some(view.and_then(|view| self.print_memref(memref, Shaped::Buffer(view.into()), name.starts_with("Shape"))))
    }

    /// Runs `memrefCopy`, which takes the size of an element and pointers to two unranked descriptors.
    fn copy_described(&mut self, size: Scalar, descriptors: [Scalar; 2]) -> Fallible {
        let size = size.defined_int("a size")?;
        let [from, to] = descriptors.map(|pointer| {
            let unranked = self.read_value(pointer, Type::descriptor(None, Type::POINTER))?;
            let fields = self.ranked_fields(&unranked)?;
            fields[1..].iter().map(|field| field.defined_int("a descriptor")).collect::<Fallible<Dims>>()
        });
        let (from, to) = (from?, to?);
        require(from.len() == to.len(), "the memrefs of memrefCopy differ in rank")?;
        let rank = (from.len() - 2) / 2;
        let address = |fields: &[i64], index: &[i64]| {
            let steps = index.iter().zip(&fields[2 + rank..]).map(|(at, stride)| at.wrapping_mul(*stride));
            Scalar::index(steps.fold(fields[1], i64::wrapping_add).wrapping_mul(size).wrapping_add(fields[0]))
        };
        self.charge_array(&from[2..2 + rank])?;
        for_each_index(&from[2..2 + rank], |index| {
            self.move_bytes(address(&to, index), address(&from, index), size, false)
        })
    }
}
