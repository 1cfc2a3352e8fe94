//! Tests whether an adapter follows IEEE 754 where WGSL does not require it to.
//!
//! A probe runs one float op on a fixed sample of operands, and compares the bits with the host's. It can therefore
//! show that an adapter is inexact, but not that it is exact.

use loopcheck_ir::{FloatKind, OpKind, Type, parse};

use crate::wgsl::{FloatRequirement, Word};
use crate::{Buffer, CannotTell, Input, Launch};

const SAMPLES: usize = 4096;

/// Runs the probe for `requirement` through `run`, and returns whether every result has the bits that IEEE 754 defines.
pub(crate) fn is_met(
    requirement: FloatRequirement,
    run: impl FnOnce(&mut Launch) -> Result<(), CannotTell>,
) -> Result<bool, CannotTell> {
    let (word, op, exact): (_, _, fn(f64, f64) -> f64) = match requirement {
        FloatRequirement::Denormals(word) => (word, "arith.addf %a, %b", |a, b| a + b),
        FloatRequirement::Division(word) => (word, "arith.divf %a, %b", |a, b| a / b),
        FloatRequirement::Sqrt(word) => (word, "math.sqrt %a", |a, _| a.sqrt()),
    };
    let kind = if word == Word::I32 { FloatKind::F32 } else { FloatKind::F64 };
    let sample = |number: usize| {
        // Multiples of 2^64 divided by the golden ratio are spread evenly over the 64-bit integers.
        let bits = (number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        match requirement {
            FloatRequirement::Denormals(_) => bits >> 44,
            _ => kind.round(bits as f64 / 1e18),
        }
    };
    let [mut left, mut right]: [Vec<u64>; 2] = [0, SAMPLES].map(|first| (first..first + SAMPLES).map(sample).collect());
    let expected: Vec<_> =
        left.iter().zip(&right).map(|(&a, &b)| kind.round(exact(kind.to_f64(a), kind.to_f64(b)))).collect();

    let (element, memref) = (Type::Float(kind), Type::memref(&[SAMPLES as i64], Type::Float(kind)));
    let text = format!(
        "gpu.module @probe {{ gpu.func @probe(%left: {memref}, %right: {memref}) kernel {{
           %at = gpu.global_id x
           %a = memref.load %left[%at] : {memref}
           %b = memref.load %right[%at] : {memref}
           %result = {op} : {element}
           memref.store %result, %left[%at] : {memref}
           gpu.return
         }} }}"
    );
    let module = &parse(&text).expect("a valid probe");
    let kernel = module.find_all(module.root(), |op| module.kind(op) == OpKind::GpuFunc)[0];
    let view = |buffer| Input::MemRef { buffer, offset: 0, sizes: &[SAMPLES as i64], strides: &[1] };
    let inputs = module.arguments(module.body(kernel)).iter().copied().zip([0, 1].map(view)).collect();
    let buffers = vec![Buffer { element, cells: &mut left }, Buffer { element, cells: &mut right }];
    run(&mut Launch { module, kernel, grid: [SAMPLES as u64 / 64, 1, 1], block: [64, 1, 1], inputs, buffers })?;
    Ok(left == expected)
}
