//! Runs shaders that were changed as a faulty adapter might change them, and shaders for an adapter that fails a probe.

use std::io::Write as _;

use loopcheck_ir::{OpKind, Type, parse};

use super::*;
use crate::wgsl::{FloatProperty, Word};
use crate::{Buffer, Input};

fn gpu() -> Option<Gpu> {
    let opened = Config::from_env().and_then(Gpu::open).inspect_err(|reason| {
        assert!(*reason == Unavailable::NotBuilt || std::env::var_os("LOOPCHECK_NO_SKIP").is_none(), "{reason:?}");
        // Past the test harness, which hides what a passing test prints.
        let _ = writeln!(std::io::stderr(), "skipped: no GPU: {reason:?}");
    });
    opened.ok()
}

/// Makes a launch of one block with a thread for each of `cells`. `body` computes its cell's new value `%r` from the old
/// one, `%x`, and may use the first cell as `%first`.
fn with_launch<T>(element: Type, body: &str, cells: &mut [u64], run: impl FnOnce(&mut Launch) -> T) -> T {
    let (threads, memref) = (cells.len() as i64, Type::memref(&[cells.len() as i64], element));
    let text = format!(
        "gpu.module @m {{ gpu.func @k(%cells: {memref}, %first: {element}) kernel {{
           %at = gpu.thread_id x
           %x = memref.load %cells[%at] : {memref}
           {body}
           memref.store %r, %cells[%at] : {memref}
           gpu.return
         }} }}"
    );
    let module = &parse(&text).unwrap();
    let kernel = module.find_all(module.root(), |op| module.kind(op) == OpKind::GpuFunc)[0];
    let given = [Input::MemRef { buffer: 0, offset: 0, sizes: &[threads], strides: &[1] }, Input::Scalar(cells[0])];
    let inputs = module.arguments(module.body(kernel)).iter().copied().zip(given).collect();
    let buffers = vec![Buffer { element, cells }];
    run(&mut Launch { module, kernel, grid: [1; 3], block: [threads as u64, 1, 1], inputs, buffers })
}

/// Runs the launch with the first `old` in its shader replaced by `new`.
fn run_edited(gpu: &Gpu, launch: &mut Launch, old: &str, new: &str) -> Result<Option<Records>, CannotTell> {
    let mut shader = gpu.shader(launch, true)?;
    assert!(shader.text.contains(old), "no {old} in {}", shader.text);
    shader.text = shader.text.replacen(old, new, 1);
    gpu.run_shader(launch, &shader)
}

const F32: Type = Type::Float(loopcheck_ir::FloatKind::F32);

#[test]
fn a_kernel_is_complete_only_if_every_thread_finished() {
    let Some(gpu) = gpu() else { return };
    let start = "let thread_index = i32(linear_id);";
    for (killed, is_complete) in [("== 40u", true), ("== 39u", false), ("== 0u", false), (">= 0u", false)] {
        let edited = format!("{start} if linear_id {killed} {{ return; }}");
        let body = "%r = arith.addi %x, %x : i32";
        let result = with_launch(Type::I32, body, &mut [1; 40], |launch| run_edited(&gpu, launch, start, &edited));
        let unfinished = CannotTell::Driver("not every thread of the kernel finished".into());
        assert_eq!(result.err(), (!is_complete).then_some(unfinished), "{killed}");
    }
}

#[test]
fn a_failed_probe_stops_only_the_runs_that_depend_on_it() {
    use FloatProperty::*;
    let Some(gpu) = gpu() else { return };
    let [sum, product, quotient] = ["addf", "mulf", "divf"].map(|op| format!("%r = arith.{op} %first, %x : f32"));
    let chain = "%p = arith.mulf %first, %x : f32\n%r = arith.addf %p, %x : f32";
    let convert = |ty| format!("%i = arith.fptosi %x : f32 to {ty}\n%r = arith.sitofp %i : {ty} to f32");
    let (root, infinity) = ("%r = math.sqrt %x : f32", f32::INFINITY);
    let cases: [(_, (&str, _), (&str, _)); _] = [
        (Nan, (&sum, [1.0, f32::NAN]), (&sum, [1.0, infinity])),
        (Nan, (&quotient, [0.0, 1.0]), (&quotient, [1.0, 0.0])),
        (Nan, (root, [1.0, -1.0]), (root, [1.0, -0.0])),
        (Infinity, (&product, [1e10, 1e30]), (&product, [1e10, 1e20])),
        (Infinity, (&quotient, [1.0, 0.0]), (&quotient, [1.0, f32::NAN])),
        (NegativeZero, (&product, [-1.0, 0.0]), (&product, [1.0, 0.0])),
        (Denormals, (&sum, [2e-38, -1.9e-38]), (&sum, [2e-38, -2e-38])),
        (DenormalProducts, (&product, [1.0e-10, 1e-30]), (&product, [1e-10, 0.0])),
        (DenormalProducts, (&product, [1e10, 1e-40]), (&sum, [1e10, 1e-40])),
        (DenormalQuotients, (&quotient, [1e-30, 1e10]), (&quotient, [1e-30, infinity])),
        (NoContraction, (chain, [1.0, 2.0]), (&sum, [1.0, 2.0])),
        (IntToFloat(Word::I32), (&convert("i32"), [1.0, 2.0]), (&convert("i16"), [1.0, 2.0])),
    ];
    for (property, dependent, independent) in cases {
        let failed = FloatRequirement { property, word: Word::I32 };
        *lock(&gpu.probed) = FloatRequirement::all().map(|requirement| (requirement, requirement != failed)).collect();
        let error = |(body, cells): (&str, [f32; 2])| {
            with_launch(F32, body, &mut cells.map(|cell| cell.to_bits().into()), |launch| gpu.run(launch).err())
        };
        assert_eq!(error(dependent), Some(CannotTell::Inexact(property.name())), "{dependent:?}");
        assert_eq!(error(independent), None, "{independent:?}");
    }
}

#[test]
fn the_adapters_subgroup_ops_run_and_are_checked() {
    let Some(gpu) = gpu() else { return };
    if gpu.adapter().subgroup_sizes.is_none_or(|[least, most]| least < 4 || most > 32) {
        let _ = writeln!(std::io::stderr(), "skipped: the adapter has no subgroups of 4 to 32 lanes");
        return;
    }
    let shuffle =
        "%one = arith.constant 1 : i32\n%w = arith.constant 32 : i32\n%r, %ok = gpu.shuffle xor %x, %one, %w : i32";
    type ResultOfThread = fn(u64) -> u64;
    let cases: [(_, _, ResultOfThread); _] = [
        ("%r = gpu.all_reduce add %x uniform {} : (i32) -> i32", "subgroupAdd(v", |_| 703),
        (
            "%r = gpu.subgroup_reduce maxui %x uniform : (i32) -> i32",
            "subgroupMax(",
            |at| if at < 32 { 31 } else { 37 },
        ),
        ("%r = gpu.subgroup_reduce add %x uniform cluster(size = 2) : (i32) -> i32", "subgroupShuffle(", |at| {
            at + (at ^ 1)
        }),
        (shuffle, "subgroupShuffle(", |at| at ^ 1),
    ];
    for (body, native, expected) in cases {
        let mut cells = Vec::from_iter(0..38);
        let unsuitable = with_launch(Type::I32, body, &mut cells, |launch| {
            run_edited(&gpu, launch, "subgroupAdd(1u)", "subgroupAdd(2u)")
        });
        assert!(matches!(unsuitable, Ok(None)), "{unsuitable:?}");
        let suitable = with_launch(Type::I32, body, &mut cells, |launch| run_edited(&gpu, launch, native, native));
        assert!(matches!(suitable, Ok(Some(_))), "{suitable:?}");
        assert_eq!(cells, Vec::from_iter((0..38).map(expected)), "{body}");
    }
}

#[test]
fn only_an_accurate_result_of_a_function_is_passed_on() {
    let Some(gpu) = gpu() else { return };
    let passed_on = |operand: f32, function| {
        with_launch(F32, "%r = math.sin %x : f32", &mut [operand.to_bits().into()], |launch| {
            run_edited(&gpu, launch, "sin(", function).map(|records| records.unwrap().function_results.len())
        })
    };
    assert_eq!(passed_on(1.0, "sin("), Ok(1));
    assert_eq!(passed_on(1.0, "cos("), Ok(0));
    assert!(matches!(passed_on(1.0, "1e-3 + sin("), Err(CannotTell::Untranslatable { .. })));
    assert!(matches!(passed_on(4.0, "sin("), Err(CannotTell::Untranslatable { .. })));
}
