//! The GPU backend: each scalar op against the reference, and what happens when a driver or its process fails.
//! Kernels with expected results are in `corpus/gpu/`.
#![cfg(feature = "gpu")]

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use loopcheck_api::interp::{Options, Program};
use loopcheck_api::ir::dialect::arith::{FloatPredicate, IntBinary, IntPredicate};
use loopcheck_api::ir::dialect::math::{FloatClass, IntUnary};
use loopcheck_api::ir::{FloatKind, parse};
use loopcheck_api::oracle::{Backend, Executor};
use loopcheck_report::Describe;

/// The backend as a program that cannot be its own worker opens it.
fn gpu() -> Option<Box<dyn Executor>> {
    Backend::Gpu.open().unwrap_or_else(|missing| {
        let missing = missing.describe();
        assert!(std::env::var_os("LOOPCHECK_NO_SKIP").is_none(), "{missing}");
        // Past the test harness, which hides what a passing test prints.
        let _ = writeln!(std::io::stderr(), "skipped: {missing}");
        None
    })
}

/// A kernel that has a thread for each pair `%a`, `%b` of some values, and prints what ops make of them.
struct Table {
    ty: String,
    values: Vec<String>,
    body: String,
    ops: Vec<String>,
}

impl Table {
    fn new(ty: &str, values: Vec<String>, setup: &str) -> Self {
        Self { ty: ty.into(), values, body: setup.into(), ops: Vec::new() }
    }

    /// `op` gives a value of type `ty`, where `T` is the table's type.
    fn add(&mut self, op: &str, ty: &str) {
        let (ty, n) = (ty.replace('T', &self.ty), self.ops.len());
        let as_i64 = match ty.as_str() {
            "i64" => format!("%w{n} = arith.bitcast %r{n} : i64 to i64"),
            "f32" | "f64" => format!(
                "%n{n} = math.isnan %r{n} : {ty}
                 %q{n} = arith.constant 77.0 : {ty}
                 %s{n} = arith.select %n{n}, %q{n}, %r{n} : {ty}
                 %b{n} = arith.bitcast %s{n} : {ty} to i{bits}
                 %w{n} = arith.{widen} %b{n} : i{bits} to i64",
                bits = &ty[1..],
                widen = if ty == "f32" { "extsi" } else { "bitcast" }
            ),
            _ => format!("%w{n} = arith.extsi %r{n} : {ty} to i64"),
        };
        let store = format!("%c{n} = arith.constant {n} : index\nmemref.store %w{n}, %out[%c{n}, %i, %j] : OUT");
        writeln!(self.body, "%r{n} = {op}\n{as_i64}\n{store}").unwrap();
        self.ops.push(op.into());
    }

    fn text(&self) -> String {
        let (count, ops, values, body) = (self.values.len(), self.ops.len(), self.values.join(", "), &self.body);
        let text = format!(
            "memref.global constant @values : memref<{count}xT> = dense<[{values}]>
             func.func @main() -> OUT {{
               %one = arith.constant 1 : index
               %count = arith.constant {count} : index
               %values = memref.get_global @values : memref<{count}xT>
               %out = memref.alloc() : OUT
               gpu.launch blocks(%i, %by, %bz) in (%gx = %count, %gy = %one, %gz = %one)
                          threads(%j, %ty, %tz) in (%sx = %count, %sy = %one, %sz = %one) {{
                 %a = memref.load %values[%i] : memref<{count}xT>
                 %b = memref.load %values[%j] : memref<{count}xT>
                 {body}
                 gpu.terminator
               }}
               return %out : OUT
             }}"
        );
        text.replace("OUT", &format!("memref<{ops}x{count}x{count}xi64>")).replace('T', &self.ty)
    }

    /// Fails on a cell that the reference defines and the GPU gets wrong. An error says why the GPU could not tell.
    fn compare(&self, gpu: &dyn Executor) -> Result<(), String> {
        let module = parse(&self.text()).unwrap();
        let (program, main, options) = (Program::new(&module), module.functions()[0], Options::default());
        let (reference, on_gpu) = (
            program.run(main, &[], &options),
            gpu.run(&program, main, &[], &options).map_err(|error| error.describe())?,
        );
        assert!(reference.stop.is_none(), "{:?}", reference.stop);
        on_gpu.stop.map_or(Ok(()), |stop| Err(stop.describe()))?;
        let [loopcheck_api::interp::Value::Array(expected), loopcheck_api::interp::Value::Array(got)] =
            [&reference.results[0], &on_gpu.results[0]]
        else {
            panic!("the result is a memref")
        };
        let wrong = expected.indexed_iter().zip(got).filter(|((_, a), b)| !a.is_poison() && a.bits() != b.bits());
        let shown = wrong.take(8).map(|((at, a), b)| {
            let (op, lhs, rhs) = (&self.ops[at[0]], &self.values[at[1]], &self.values[at[2]]);
            format!("{op} of {lhs}, {rhs} with T = {}: {:#x}, not {:#x}\n", self.ty, b.bits(), a.bits())
        });
        let shown: String = shown.collect();
        assert!(shown.is_empty(), "{shown}");
        Ok(())
    }
}

fn int_table(width: u32) -> Table {
    let smallest = i64::MIN >> (64 - width);
    let edges = [0, 1, -1, 2, -2, 7, -7, 31, smallest, smallest + 1, !smallest, 1 << 40, 0x1234_5678_9abc_def1];
    let values = edges.map(|value| (value << (64 - width) >> (64 - width)).to_string());
    // A divisor that is neither 0 nor, under the smallest value, -1. Any other is left as it is.
    let setup = format!(
        "%zero = arith.constant 0 : T
         %unit = arith.constant 1 : T
         %least = arith.constant {smallest} : T
         %is_zero = arith.cmpi eq, %b, %zero : T
         %is_least = arith.cmpi eq, %a, %least : T
         %d = arith.select %is_zero, %unit, %b : T
         %not_least = arith.select %is_least, %zero, %a : T
         %sum, %carry = arith.addui_extended %a, %b : T, i1
         %low, %high = arith.mulsi_extended %a, %b : T
         %ulow, %uhigh = arith.mului_extended %a, %b : T\n"
    );
    let mut table = Table::new(&format!("i{width}"), values.into(), &setup);
    for op in IntBinary::ALL {
        let operands = match op {
            IntBinary::IPowI => "%d, %a",
            _ if op.may_trap() && op.name().ends_with("si") => "%not_least, %d",
            _ if op.may_trap() => "%a, %d",
            _ => "%a, %b",
        };
        table.add(&format!("{} {operands} : T", op.name()), "T");
    }
    IntUnary::ALL.iter().for_each(|op| table.add(&format!("{} %a : T", op.name()), "T"));
    IntPredicate::ALL.iter().for_each(|it| table.add(&format!("arith.cmpi {}, %a, %b : T", it.name()), "i1"));
    for (result, ty) in [("sum", "T"), ("carry", "i1"), ("low", "T"), ("high", "T"), ("uhigh", "T")] {
        table.add(&format!("arith.ori %{result}, %{result} : {ty}"), ty);
    }
    for other in [1, 8, 33, 64].into_iter().filter(|&other| other != width) {
        for cast in if other < width { &["trunci"][..] } else { &["extsi", "extui"] } {
            table.add(&format!("arith.{cast} %a : T to i{other}"), &format!("i{other}"));
        }
    }
    // Drivers rewrite what they see of a widened value, above all beside a constant.
    for cast in ["extsi", "extui"].into_iter().filter(|_| width == 32) {
        table.body += &format!("%{cast} = arith.{cast} %a : T to i64\n%{cast}_d = arith.{cast} %d : T to i64\n");
        table.add(&format!("arith.floordivsi %{cast}, %{cast}_d : i64"), "i64");
        for (number, constant) in [0, -7, 1i64 << 31, -1 << 40].into_iter().enumerate() {
            table.body += &format!("%{cast}_{number} = arith.constant {constant} : i64\n");
            for predicate in ["slt", "sge", "ugt", "eq"] {
                table.add(&format!("arith.cmpi {predicate}, %{cast}, %{cast}_{number} : i64"), "i1");
            }
        }
    }
    for (cast, float) in [("sitofp", "f32"), ("uitofp", "f32"), ("sitofp", "f64"), ("uitofp", "f64")] {
        table.add(&format!("arith.{cast} %a : T to {float}"), float);
    }
    table
}

fn float_table(kind: FloatKind, values: &[f64]) -> Table {
    let values = values.iter().map(|&value| format!("{:#x}", kind.round(value))).collect();
    let mut table = Table::new(kind.name(), values, "%sum = arith.addf %a, %b : T\n%product = arith.mulf %a, %b : T\n");
    for op in ["addf", "subf", "mulf", "divf", "minimumf", "maximumf", "minnumf", "maxnumf"] {
        table.add(&format!("arith.{op} %a, %b : T"), "T");
    }
    // What a driver's algebra would fold or fuse.
    for op in
        ["arith.subf %sum, %b", "arith.subf %a, %a", "arith.addf %product, %a", "arith.negf %a", "math.copysign %a, %b"]
    {
        table.add(&format!("{op} : T"), "T");
    }
    for op in ["absf", "ceil", "floor", "round", "roundeven", "trunc", "sqrt"] {
        table.add(&format!("math.{op} %a : T"), "T");
    }
    FloatClass::ALL.iter().for_each(|op| table.add(&format!("{} %a : T", op.name()), "i1"));
    FloatPredicate::ALL.iter().for_each(|it| table.add(&format!("arith.cmpf {}, %a, %b : T", it.name()), "i1"));
    for (cast, ty) in ["fptosi", "fptoui"].into_iter().flat_map(|cast| ["i8", "i32", "i64"].map(|ty| (cast, ty))) {
        table.add(&format!("arith.{cast} %a : T to {ty}"), ty);
    }
    match kind {
        FloatKind::F32 => table.add("arith.extf %a : T to f64", "f64"),
        _ => table.add("arith.truncf %a : T to f32", "f32"),
    }
    table
}

#[test]
fn integer_ops_match_the_reference() {
    let Some(gpu) = gpu() else { return };
    [1, 8, 16, 32, 64].into_iter().for_each(|width| int_table(width).compare(&*gpu).unwrap());
}

#[test]
fn float_ops_match_the_reference_bit_for_bit() {
    let Some(gpu) = gpu() else { return };
    let values =
        [0.0, -0.0, 1.0, 0.1, -0.3, 0.5, -1.5, 2.5, 0.49999997, 200.75, 3e9, -2147483648.0, 1e19, 1e20, 8388609.0];
    let values = [&values[..], &[f64::INFINITY, f64::NEG_INFINITY, f64::NAN]].concat();
    [FloatKind::F32, FloatKind::F64].into_iter().for_each(|kind| float_table(kind, &values).compare(&*gpu).unwrap());
}

#[test]
fn denormals_are_exact_or_no_judgement() {
    let Some(gpu) = gpu() else { return };
    for (kind, values) in [(FloatKind::F32, [1.0, 1e-20, 3e-38]), (FloatKind::F64, [1.0, 1e-310, 3e-308])] {
        if let Err(reason) = float_table(kind, &values).compare(&*gpu) {
            assert!(reason.contains("denormal"), "{reason}");
        }
    }
}

/// Exit code, standard output and standard error.
fn loopcheck(arguments: &[&str], settings: &[(&str, &str)], input: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loopcheck"));
    command.args(arguments).envs(settings.iter().copied());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

/// Prints the number of trips that its kernel made.
fn counting(trips: u64) -> String {
    format!(
        "func.func @main() {{
           %zero = arith.constant 0 : index
           %one = arith.constant 1 : index
           %trips = arith.constant {trips} : index
           %out = memref.alloc() : memref<index>
           gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
                      threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {{
             scf.for %i = %zero to %trips step %one {{
               %count = arith.addi %i, %one : index
               memref.store %count, %out[] : memref<index>
             }}
             gpu.terminator
           }}
           %count = memref.load %out[] : memref<index>
           vector.print %count : index
           return
         }}"
    )
}

const FILL: &str = "func.func @fill(%a: memref<2x3xi32>, %x: i32) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 {
      affine.store %x, %a[%i, %j] : memref<2x3xi32>
    }
  }
  return
}";

const RUN: [&str; 4] = ["run", "-", "--backend", "gpu"];

#[test]
fn a_long_loop_is_right_or_no_judgement() {
    let Some(_) = gpu() else { return };
    let (code, out, err) = loopcheck(&RUN, &[], &counting(100_000));
    assert!(
        (code, out.as_str()) == (0, "100000\n") || code == 3 && err.contains("cut the kernel's loops short"),
        "{out}{err}"
    );
}

#[test]
fn a_kernel_that_takes_too_long_is_killed() {
    let Some(_) = gpu() else { return };
    let (code, out, err) = loopcheck(&RUN, &[("LOOPCHECK_GPU_TIMEOUT", "0.000001")], &counting(3));
    assert!(code == 3 && out.is_empty() && err.contains("did not end within"), "{code} {out}{err}");
}

#[cfg(unix)]
#[test]
fn a_process_that_dies_is_no_judgement() {
    let Some(_) = gpu() else { return };
    let folder = tempfile::tempdir().unwrap();
    // It passes on the two requests that open an adapter, and ends at the first kernel. A child writes it, since a
    // file that another thread's child has inherited open cannot be run.
    let script = "#!/bin/sh\n(read -r a; printf '%s\\n' \"$a\"; read -r b; printf '%s\\n' \"$b\"; read -r c) | \"$REAL\" \"$@\"\nexit 9\n";
    let worker = folder.path().join("worker");
    let install = Command::new("sh")
        .args(["-c", r#"printf %s "$1" > "$2" && chmod +x "$2""#, "sh", script])
        .arg(&worker)
        .status();
    assert!(install.unwrap().success());
    let settings = [("LOOPCHECK_GPU_WORKER", worker.to_str().unwrap()), ("REAL", env!("CARGO_BIN_EXE_loopcheck"))];
    let (code, out, err) = loopcheck(&RUN, &settings, &counting(3));
    assert!(code == 3 && out.is_empty() && err.contains("the GPU process died: exit status: 9"), "{code} {out}{err}");
}

#[test]
fn inputs_of_any_size_reach_the_kernel() {
    let Some(_) = gpu() else { return };
    for input in [3i64, -16384, 16385, -2147483649, 0x1_8000_0000] {
        let kernel = counting(1)
            .replace(
                "%out = memref.alloc",
                &format!(
                    "%given = arith.constant {input} : index\n%x = arith.muli %given, %one : index\n%out = memref.alloc"
                ),
            )
            .replace(
                "%count = arith.addi %i, %one",
                "%square = arith.muli %x, %x : index\n%count = arith.muli %square, %x",
            );
        assert_eq!(loopcheck(&RUN, &[], &kernel).1, format!("{}\n", input.wrapping_pow(3) as u64));
    }
}

#[test]
fn a_missing_backend_says_why() {
    let no_driver = [("VK_DRIVER_FILES", "/none"), ("VK_ICD_FILENAMES", "/none"), ("WGPU_BACKEND", "vulkan")];
    let cases = [
        (&no_driver[..], "no GPU adapter was found"),
        (&[("LOOPCHECK_GPU_WORKER", "/none")], "`/none` did not start"),
        (&[("LOOPCHECK_GPU_TIMEOUT", "soon")], "positive number of seconds"),
    ];
    for (settings, reason) in cases {
        let (code, _, err) = loopcheck(&RUN, settings, &counting(3));
        assert!(code == 2 && err.contains(reason), "{code} {err}");
        let (code, out, err) = loopcheck(&["check", "-", "--passes", "convert-affine-for-to-gpu"], settings, FILL);
        assert!(code == 0 && format!("{out}{err}").contains(reason), "{code} {out}{err}");
    }
}

#[test]
fn an_adapter_is_chosen_by_number_or_name() {
    let Some(gpu) = gpu() else { return };
    let device = gpu.device().unwrap();
    assert!(
        loopcheck(&["gpu", "adapters"], &[], "").1.lines().any(|line| line.starts_with('*') && line.contains(&device))
    );
    for choice in ["0", &device.to_uppercase()] {
        assert_eq!(loopcheck(&RUN, &[("LOOPCHECK_GPU_ADAPTER", choice)], &counting(3)).1, "3\n");
    }
    let (code, _, err) = loopcheck(&RUN, &[("LOOPCHECK_GPU_ADAPTER", "abacus")], &counting(3));
    assert!(code == 2 && err.contains("no GPU adapter matches `abacus`"), "{err}");
}

#[test]
fn wgsl_is_shown_or_the_op_that_has_none() {
    let (code, out, _) = loopcheck(&["gpu", "wgsl", "-"], &[], &counting(3));
    assert!(
        code == 0 && out.starts_with("// The launch on line 6.") && out.contains("@workgroup_size(1, 1, 1)"),
        "{out}"
    );
    let printing = counting(3).replace("gpu.terminator", "vector.print %tx : index\ngpu.terminator");
    let (code, _, err) = loopcheck(&["gpu", "wgsl", "-"], &[], &printing);
    assert!(code == 3 && err.contains("vector.print has no exact form in WGSL") && err.contains(":12:"), "{err}");
}
