//! The GPU backend: each scalar op and generated functions against the reference, and what happens when a driver or its process fails.
//! Kernels with expected results are in `corpus/gpu/`.
#![cfg(feature = "gpu")]

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use loopcheck_api::generate::{Choices, Profile, Request, random_bytes};
use loopcheck_api::interp::{Argument, Execution, Input, Options, Program};
use loopcheck_api::ir::dialect::arith::{FloatPredicate, IntBinary, IntPredicate};
use loopcheck_api::ir::dialect::func::Func;
use loopcheck_api::ir::dialect::math::{FloatClass, IntUnary};
use loopcheck_api::ir::{FloatKind, Module, PrintOptions, Type, parse, print};
use loopcheck_api::oracle::{Backend, BackendError, Backends, Executor, Inputs, Judgement, Oracle, Side, Verdict};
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
            "f16" | "bf16" | "f32" | "f64" => format!(
                "%n{n} = math.isnan %r{n} : {ty}
                 %q{n} = arith.constant 77.0 : {ty}
                 %s{n} = arith.select %n{n}, %q{n}, %r{n} : {ty}
                 %b{n} = arith.bitcast %s{n} : {ty} to i{bits}
                 %w{n} = arith.{widen} %b{n} : i{bits} to i64",
                bits = &ty[ty.len() - 2..],
                widen = if ty == "f64" { "bitcast" } else { "extsi" }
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

const FLOATS: [FloatKind; 4] = [FloatKind::F16, FloatKind::BF16, FloatKind::F32, FloatKind::F64];

fn int_table(width: u32) -> Table {
    let smallest = i64::MIN >> (64 - width);
    let edges = [0, 1, -1, 2, -2, 7, -7, 31, smallest, smallest + 1, !smallest, 1 << 40, 0x1234_5678_9abc_def1];
    // Rounding these to `f32` first would make a tie for `bf16`.
    let edges = [&edges[..], &[0x4040_0001, -0x0101_0000_0000_0001]].concat();
    let values = edges.iter().map(|value| (value << (64 - width) >> (64 - width)).to_string());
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
    let mut table = Table::new(&format!("i{width}"), values.collect(), &setup);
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
    for (cast, float) in ["sitofp", "uitofp"].into_iter().flat_map(|cast| FLOATS.map(|kind| (cast, kind.name()))) {
        table.add(&format!("arith.{cast} %a : T to {float}"), float);
    }
    table
}

fn float_table(kind: FloatKind, values: &[f64]) -> Table {
    let values = values.iter().map(|&value| format!("{:#x}", kind.round(value))).collect();
    let mut table = Table::new(kind.name(), values, "%sum = arith.addf %a, %b : T\n%product = arith.mulf %a, %b : T\n");
    for op in ["addf", "subf", "mulf", "divf", "remf", "minimumf", "maximumf", "minnumf", "maxnumf"] {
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
    for other in FLOATS.into_iter().filter(|other| other.width() != kind.width()) {
        let cast = if other.width() > kind.width() { "extf" } else { "truncf" };
        for operand in ["%a", "%product"] {
            table.add(&format!("arith.{cast} {operand} : T to {}", other.name()), other.name());
        }
    }
    if kind != FloatKind::F64 {
        table.body += "%negated = arith.negf %product : T\n";
        ["%a", "%negated", "%sum"].iter().for_each(|addend| table.add(&format!("math.fma %a, %b, {addend} : T"), "T"));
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
    FLOATS.into_iter().for_each(|kind| float_table(kind, &values).compare(&*gpu).unwrap());
    // The denormals of `f16` are normal in `f32`, so every adapter has them.
    float_table(FloatKind::F16, &[1.0, 6e-8, -2e-7, 6e-5, 0.5, 1e-3, 65504.0, 16.0]).compare(&*gpu).unwrap();
}

#[test]
fn denormals_are_exact_or_no_judgement() {
    let Some(gpu) = gpu() else { return };
    for (kind, values) in [
        (FloatKind::BF16, [1.5, 1e-39, 3e-38]),
        (FloatKind::F32, [1.0, 1e-20, 3e-38]),
        (FloatKind::F64, [1.0, 1e-310, 3e-308]),
    ] {
        if let Err(reason) = float_table(kind, &values).compare(&*gpu) {
            assert!(reason.contains("denormal"), "{reason}");
        }
    }
}

fn judge(backends: &Backends, module: &Module, inputs: &[Input]) -> Judgement {
    let (side, main) = (Side::new(module), *module.functions().last().unwrap());
    Oracle { backends: backends.clone(), ..Oracle::default() }.judge(&side, &side, main, Inputs::Given(inputs, None))
}

/// Adds a function that calls `entry` in a launch of one thread, and returns its scalars and vectors in memrefs.
fn called_in_a_launch(module: &Module, entry: Func) -> Module {
    let (signature, list) = (entry.signature(module), |items: Vec<String>| items.join(", "));
    let types = |types: &[Type]| list(types.iter().map(Type::to_string).collect());
    let (mut allocations, mut stores, mut names, mut memrefs) = (String::new(), String::new(), Vec::new(), Vec::new());
    let is_stored = |ty: &Type| ty.is_scalar() || ty.as_vector().is_some_and(|vector| vector.scalable == 0);
    for (n, ty) in signature.results.iter().enumerate().filter(|(_, ty)| is_stored(ty)) {
        let shape = ty.shape().unwrap_or(&[]);
        let (memref, zeros) = (Type::memref(shape, ty.element()), list(vec!["%zero".into(); shape.len()]));
        let (dialect, vector) = if ty.is_scalar() { ("memref", String::new()) } else { ("vector", format!(", {ty}")) };
        writeln!(allocations, "%out{n} = memref.alloc() : {memref}").unwrap();
        writeln!(stores, "{dialect}.store %r#{n}, %out{n}[{zeros}] : {memref}{vector}").unwrap();
        names.push(format!("%out{n}"));
        memrefs.push(memref);
    }
    let parameters = list(signature.inputs.iter().enumerate().map(|(n, ty)| format!("%a{n}: {ty}")).collect());
    let arguments = list((0..signature.inputs.len()).map(|n| format!("%a{n}")).collect());
    let results =
        if signature.results.is_empty() { String::new() } else { format!("%r:{} =", signature.results.len()) };
    let (inputs, outputs, memrefs) = (types(&signature.inputs), types(&signature.results), types(&memrefs));
    let (names, callees) = (list(names), print(module, &PrintOptions::default()));
    let text = format!(
        r#"{}
           func.func @main({parameters}) -> ({memrefs}) {{
             %zero = arith.constant 0 : index
             %one = arith.constant 1 : index
             {allocations}
             gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
                        threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {{
               {results} func.call @case({arguments}) : ({inputs}) -> ({outputs})
               {stores}
               gpu.terminator
             }}
             "func.return"({names}) : ({memrefs}) -> ()
           }} }}"#,
        callees.trim_end().strip_suffix('}').unwrap()
    );
    parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[test]
fn generated_functions_give_the_same_results_in_a_kernel() {
    let Some(_) = gpu() else { return };
    let backends = Backends::select(&[Backend::Gpu]).unwrap();
    for name in ["vector", "vector-shapes", "vector-reductions", "vector-transfers", "arith", "half-floats", "scf"] {
        let mut judged = 0;
        for number in 0..30 {
            let (bytes, mut module) = (random_bytes(1, number), Module::new());
            let generated =
                Profile::named(name).unwrap().generate(Request::new(&mut Choices::new(&bytes), &mut module, "case"));
            let module = called_in_a_launch(&module, generated.entry);
            let (judgement, module) =
                (judge(&backends, &module, &generated.inputs), print(&module, &PrintOptions::default()));
            assert_ne!(judgement.verdict(), Verdict::BackendMismatch, "{}\n{module}", judgement.outcome.describe());
            for (_, why) in &judgement.left_out {
                assert!(!why.describe().contains("the driver failed"), "{}\n{module}", why.describe());
            }
            judged += usize::from(judgement.backends.contains(&Backend::Gpu));
        }
        assert!(judged >= 5, "only {judged} programs of {name} ran on the GPU");
    }
}

/// A kernel that applies `op` to `%x`, for each of 64 evenly spaced values from `low` to `high`, and magnifies the last
/// digits of the result.
fn sampling(op: &str, ty: &str, [low, high]: [f64; 2]) -> Module {
    let values: Vec<_> = (0..64).map(|step| format!("{:.6}", low + (high - low) * f64::from(step) / 63.0)).collect();
    let text = format!(
        "memref.global constant @values : memref<64xT> = dense<[{}]>
         func.func @main() -> memref<64xT> {{
           %one = arith.constant 1 : index
           %count = arith.constant 64 : index
           %values = memref.get_global @values : memref<64xT>
           %out = memref.alloc() : memref<64xT>
           gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
                      threads(%i, %ty, %tz) in (%sx = %count, %sy = %one, %sz = %one) {{
             %x = memref.load %values[%i] : memref<64xT>
             %small = arith.constant 0.001 : T
             %y = math.{op} : T
             %digits = arith.remf %y, %small : T
             memref.store %digits, %out[%i] : memref<64xT>
             gpu.terminator
           }}
           return %out : memref<64xT>
         }}",
        values.join(", ")
    );
    parse(&text.replace('T', ty)).unwrap()
}

#[test]
fn math_functions_within_their_accuracy_are_judged() {
    let Some(_) = gpu() else { return };
    let backends = Backends::select(&[Backend::Gpu]).unwrap();
    let functions = [
        (&["exp", "exp2", "atan", "sinh", "cosh", "tanh", "asinh"][..], [-20.0, 20.0]),
        (&["log", "log2", "rsqrt", "powf %x,", "atan2 %small,"], [0.01, 20.0]),
        (&["sin", "cos", "tan"], [-3.1, 3.1]),
        (&["asin", "acos", "atanh"], [-0.99, 0.99]),
        (&["acosh"], [1.01, 50.0]),
    ];
    let all = functions.into_iter().flat_map(|(names, range)| names.iter().map(move |&name| (name, "f32", range)));
    for (name, ty, range) in all.chain([("exp", "f16", [-9.0, 9.0]), ("tanh", "bf16", [-4.0, 4.0])]) {
        let judgement = judge(&backends, &sampling(&format!("{name} %x"), ty, range), &[Vec::new()]);
        let problems = (judgement.outcome.describe(), &judgement.left_out);
        assert!(judgement.verdict() == Verdict::Unchanged && judgement.left_out.is_empty(), "{name}: {problems:?}");
    }
    let judgement = judge(&backends, &sampling("sin %x", "f32", [0.0, 4.0]), &[Vec::new()]);
    assert_eq!((judgement.verdict(), &judgement.backends[..]), (Verdict::Unchanged, &[Backend::Interp][..]));
    assert!(judgement.left_out[0].1.describe().contains("math.sin outside the range"));
}

/// The GPU backend, but running another program than it is given.
struct Swapped(Box<dyn Executor>, &'static str);

impl Executor for Swapped {
    fn run(&self, _: &Program, _: Func, input: &[Argument], options: &Options) -> Result<Execution, BackendError> {
        let module = sampling(self.1, "f32", [1.0, 2.0]);
        self.0.run(&Program::new(&module), module.functions()[0], input, options)
    }
}

#[test]
fn the_sign_of_a_computed_nan_is_never_a_mismatch() {
    let Some(_) = gpu() else { return };
    let backends = Backends::select(&[Backend::Gpu]).unwrap();
    // The shader's remainder makes another NaN than the reference's.
    for use_of_nan in ["arith.bitcast %nan : f32 to i32", "arith.fptosi %sign : f32 to i32"] {
        let module = parse(&format!(
            "func.func @main() -> memref<i32> {{
               %one = arith.constant 1 : index
               %out = memref.alloc() : memref<i32>
               gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
                          threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {{
                 %zero = arith.constant 0.0 : f32
                 %two = arith.constant 2.0 : f32
                 %nan = arith.remf %two, %zero : f32
                 %sign = math.copysign %two, %nan : f32
                 %result = {use_of_nan}
                 memref.store %result, %out[] : memref<i32>
                 gpu.terminator
               }}
               return %out : memref<i32>
             }}"
        ));
        let judgement = judge(&backends, &module.unwrap(), &[Vec::new()]);
        assert_eq!(judgement.verdict(), Verdict::Unchanged, "{}", judgement.outcome.describe());
    }
}

#[test]
fn a_math_function_excuses_no_other_difference() {
    for (on_gpu, verdict) in [("exp %x", Verdict::Unchanged), ("exp2 %x", Verdict::BackendMismatch)] {
        let Some(gpu) = gpu() else { return };
        let backends = Backends::only(Backend::Gpu, Box::new(Swapped(gpu, on_gpu)));
        assert_eq!(judge(&backends, &sampling("exp %x", "f32", [1.0, 2.0]), &[Vec::new()]).verdict(), verdict);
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
fn a_kernel_may_print_more_than_first_fits() {
    let Some(_) = gpu() else { return };
    let printing = counting(3000).replace("memref.store %count", "vector.print %count : index\nmemref.store %count");
    let expected: String = (1..=3000).chain([3000]).map(|number| format!("{number}\n")).collect();
    assert_eq!(loopcheck(&RUN, &[], &printing).1, expected);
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
fn a_campaign_counts_its_launches_and_those_that_the_gpu_judged() {
    let Some(_) = gpu() else { return };
    for (backends, judged) in [("gpu", 6), ("parallel", 0)] {
        let folder = tempfile::tempdir().unwrap();
        let flags = "fuzz --seed 1 --cases 6 --jobs 1 --passes gpu-kernel-outlining --profile gpu-kernels --backend";
        let arguments: Vec<_> = flags.split(' ').chain([backends, "--out", folder.path().to_str().unwrap()]).collect();
        let (_, out, err) = loopcheck(&arguments, &[], "");
        assert!(out.contains(&format!("cases with a launch: 6, judged on the GPU: {judged} ")), "{out}{err}");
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
    let with_tensor = counting(3).replace("gpu.terminator", "%t = tensor.empty() : tensor<2xi32>\ngpu.terminator");
    let (code, _, err) = loopcheck(&["gpu", "wgsl", "-"], &[], &with_tensor);
    assert!(code == 3 && err.contains("tensor.empty has no exact form in WGSL") && err.contains(":12:"), "{err}");
}
