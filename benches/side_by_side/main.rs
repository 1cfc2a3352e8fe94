//! Measures the release binary beside a peer in the same run, and prints one table. `docs/performance.md` has the method.

mod earlier;
mod measure;
mod programs;
mod proof;
mod residues;

use std::fs;
use std::path::PathBuf;

use measure::Bench;

const UPSTREAM: &str = "mlir-opt-22 --mlir-disable-threading";
const TO_LLVM: &str = "--one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops --scf-forall-to-for \
    --convert-vector-to-scf --expand-strided-metadata --lower-affine --convert-scf-to-cf --convert-vector-to-llvm \
    --convert-to-llvm --reconcile-unrealized-casts";
const RUNNER: &str =
    "mlir-runner-22 -O0 --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1";
const MEGABYTE: f64 = 1e6;

/// The name and the text of each program in `corpus/bench`.
fn kernels(bench: &Bench) -> Vec<(String, String)> {
    let paths = fs::read_dir(bench.root.join("corpus/bench")).expect("the corpus").flatten().map(|entry| entry.path());
    let read = |path: PathBuf| {
        let name = path.file_name()?.to_str()?.strip_suffix(".mlir")?.to_owned();
        Some((name, fs::read_to_string(&path).expect("a program of the corpus")))
    };
    let mut kernels: Vec<_> = paths.filter_map(read).collect();
    kernels.sort();
    kernels
}

/// Native code runs 100 times as long, and what compiling it takes is subtracted.
fn interpreter(bench: &mut Bench, name: &str, text: &str) -> Option<()> {
    bench.write("ours.mlir", text);
    let ours = bench.time(&format!("interpreter {name}/loopcheck"), "loopcheck run ours.mlir")?;
    let (before, rest) = text.split_once("%reps = arith.constant ").expect("a count of repetitions");
    let (count, after) = rest.split_once(' ').expect("its type");
    let mut native = |times: u32| {
        bench.write(
            "native.mlir",
            format!("{before}%reps = arith.constant {} {after}", count.parse::<u32>().ok()? * times),
        );
        bench.once(&format!("{UPSTREAM} native.mlir {TO_LLVM}"), "lowered.mlir");
        bench.time(&format!("interpreter {name}/native x{times}"), &format!("{RUNNER} lowered.mlir"))
    };
    let native = (native(100)?.cpu - native(0)?.cpu) / 100.0;
    bench.row(&format!("Interpreting `{name}`"), ours.cpu * 1e3, "native code at -O0", native * 1e3, "ms");
    Some(())
}

fn campaign(bench: &mut Bench, name: &str, subject: &str) -> Option<()> {
    const CASES: u32 = 3000;
    let each = |seconds: f64| seconds * 1e6 / f64::from(CASES);
    let fuzz = format!("loopcheck fuzz --seed 1 --cases {CASES} --jobs 1 --no-reduce {subject}");
    let ours = bench.time(&format!("{name}/loopcheck"), &fuzz)?;
    bench.once(&format!("loopcheck generate --seed 1 --cases {CASES} {subject}"), "cases.mlir");
    let theirs =
        bench.time(&format!("{name}/upstream"), &format!("{UPSTREAM} cases.mlir --affine-loop-tile=tile-size=3"))?;
    bench.row(&format!("One {name}"), each(ours.cpu), "mlir-opt-22 only tiling it", each(theirs.cpu), "µs");
    Some(())
}

/// The one measurement by the clock, so it needs two idle cores. `before` does only what precedes the work in question.
fn two_cores(bench: &mut Bench, name: &str, line: &str, before: &str) -> Option<()> {
    let (one, two) = (format!("taskset -c 0 {line}"), format!("taskset -c 0,1 {line}"));
    let seconds = bench.clock(&format!("cores {name}/in turns"), [before, &one, &two])?;
    let [before, one, two] = seconds.map(|time| time * 1e3);
    bench.row(&format!("{name} on one core"), one - before, "on two", two - before, "ms");
    Some(())
}

fn parsing(bench: &mut Bench) -> Option<()> {
    bench.write("large.mlir", programs::nests(57_000, false));
    let ours = bench.time("parsing/loopcheck", "loopcheck opt large.mlir")?;
    let theirs = bench.time("parsing/upstream", &format!("{UPSTREAM} large.mlir"))?;
    bench.row("Reading, verifying and printing 20 MB", ours.cpu * 1e3, "mlir-opt-22", theirs.cpu * 1e3, "ms");
    Some(())
}

fn growth(bench: &mut Bench, name: &str, arguments: &str, program: impl Fn(usize) -> String) -> Option<()> {
    let mut at = |scale| {
        bench.write("scaled.mlir", program(scale));
        bench.time(&format!("growth {name}/x{scale}"), &format!("loopcheck {arguments}"))
    };
    let (small, large) = (at(1)?, at(10)?);
    bench.row(&format!("{name}, at ten times the size"), large.cpu * 1e3, "at one", small.cpu * 1e3, "ms");
    Some(())
}

/// `prepare` writes the files for a scale, and gives the arguments of the command.
fn memory_growth(bench: &mut Bench, name: &str, prepare: impl Fn(&mut Bench, usize) -> &'static str) -> Option<()> {
    let mut at = |scale| {
        let arguments = prepare(bench, scale);
        Some(bench.time(&format!("memory/{name} x{scale}"), &format!("loopcheck {arguments}"))?.peak_bytes / MEGABYTE)
    };
    let (small, large) = (at(1)?, at(10)?);
    bench.row(&format!("Peak memory, {name}, at ten times the size"), large, "at one", small, "MB");
    Some(())
}

fn memory(bench: &mut Bench, name: &str, is_parallel: bool, width: usize) -> Option<()> {
    const MEGABYTES: usize = 40;
    let program = programs::sweep(MEGABYTES * 8000 / width, is_parallel, 1);
    bench.write("sweep.mlir", program.replace("i32", &format!("i{width}")));
    let peak = bench.time(&format!("memory/i{width} {name}"), "loopcheck run sweep.mlir")?.peak_bytes;
    let what = format!("Peak memory, `i{width}`, {name}");
    bench.row(&what, peak / MEGABYTE, "the program's data", MEGABYTES as f64, "MB");
    Some(())
}

fn tensor_memory(bench: &mut Bench) -> Option<()> {
    const ELEMENTS: usize = 10_000_000;
    bench.write("layers.mlir", programs::layers(ELEMENTS, 20));
    let peak = bench.time("memory/f32 tensors", "loopcheck run layers.mlir")?.peak_bytes;
    let data = (3 * ELEMENTS * size_of::<f32>()) as f64;
    bench.row(
        "Peak memory, 20 ops on `f32` tensors",
        peak / MEGABYTE,
        "the three that are live",
        data / MEGABYTE,
        "MB",
    );
    Some(())
}

fn campaign_memory(bench: &mut Bench) -> Option<()> {
    let fuzz = |cases| format!("loopcheck fuzz --seed 1 --jobs 1 --backend interp --cases {cases}");
    let short = bench.time("memory/campaign", &fuzz(1000))?.peak_bytes;
    let long = bench.once(&fuzz(100_000), "output").peak_bytes;
    bench.row("Peak memory, 100,000 cases", long / MEGABYTE, "1,000 cases", short / MEGABYTE, "MB");
    Some(())
}

fn barriers(bench: &mut Bench) -> Option<()> {
    let mut run = |name: &str, is_block| {
        bench.write("neighbours.mlir", programs::neighbours(is_block));
        bench.time(&format!("barriers/{name}"), "loopcheck run neighbours.mlir")
    };
    let (block, loops) = (run("block", true)?, run("loops", false)?);
    bench.row("1,024 threads with barriers", block.cpu * 1e3, "the same work as loops", loops.cpu * 1e3, "ms");
    Some(())
}

fn main() {
    let bench = &mut Bench::new();
    // First, while this process is small: a child's peak starts from its parent's.
    for width in [8, 16, 32] {
        memory(bench, "sequential", false, width);
        memory(bench, "in a parallel loop", true, width);
    }
    tensor_memory(bench);
    campaign_memory(bench);
    proof::tiled_matmul(bench);
    memory_growth(bench, "many chunks", |bench, scale| {
        bench.write("scaled.mlir", programs::chunks(1000 * scale));
        "check scaled.mlir --passes lower-affine"
    });
    memory_growth(bench, "many small buffers", |bench, scale| {
        bench.write("scaled.mlir", programs::small_buffers(50_000 * scale));
        "run scaled.mlir"
    });
    memory_growth(bench, "a `.npy` argument", |bench, scale| {
        bench.write("scaled.mlir", programs::FIRST_ELEMENT);
        bench.write("scaled.npy", programs::npy(900_000 * scale));
        "check scaled.mlir --arg 0=scaled.npy --passes lower-affine"
    });
    let kernels = kernels(bench);
    kernels.iter().for_each(|(name, text)| _ = interpreter(bench, name, text));
    campaign(bench, "case in process", "--passes affine-loop-tile{tile-size=3}");
    campaign(bench, "case through the tool", "-- mlir-opt-22 --affine-loop-tile=tile-size=3");
    two_cores(
        bench,
        "A campaign",
        "loopcheck fuzz --seed 1 --cases 6000 --passes affine-loop-tile",
        "loopcheck passes",
    );
    bench.write("sweep.mlir", programs::sweep(64, true, 500));
    two_cores(bench, "The rayon backend", "loopcheck run sweep.mlir --backend parallel", "loopcheck run sweep.mlir");
    barriers(bench);
    parsing(bench);
    growth(bench, "Parsing", "opt scaled.mlir", |scale| programs::nests(2000 * scale, false));
    growth(bench, "Checking", "check scaled.mlir --passes lower-affine", |scale| programs::nests(200 * scale, false));
    growth(bench, "Race detection", "run scaled.mlir", |scale| programs::sweep(500 * scale, true, 4));
    growth(bench, "Unrolling", "opt scaled.mlir --passes affine-loop-unroll", |scale| {
        programs::nests(1000 * scale, true)
    });
    growth(bench, "Tiling", "opt scaled.mlir --passes affine-loop-tile", |scale| programs::nests(1000 * scale, true));
    let check = "check scaled.mlir --passes lower-affine";
    growth(bench, "Checking many chunks", check, |scale| programs::chunks(1000 * scale));
    growth(bench, "Checking many functions of one chunk", check, |scale| {
        String::from_iter((0..2000 * scale).map(|number| format!("func.func @f{number}() {{\n  return\n}}\n")))
    });
    growth(bench, "Checking many globals", check, |scale| programs::globals(2000 * scale));
    proof::time_growth(bench);
    earlier::compare(bench, &kernels);
    // Last, since it makes this process large.
    residues::compare(bench, &kernels);
    bench.print_table();
}
