//! Builds a complete shader around the translated statements: its bindings, its entry point, the final status report,
//! and the library functions that it calls.

use super::code::{Printer, ROUND_DECLARATIONS, Statement, max_iterations};
use super::hazards::Accesses;
use super::value::Space;
use super::{Flag, Parameter, Shader, Translator, Word, library};

/// The 32-bit storage array, after the counters of [`Header`](super::Header).
const GLOBAL_32: &str = "\
struct Global32 {
    finished: atomic<u32>,
    flags: atomic<u32>,
    record_cells: atomic<u32>,
    cells: ARRAY,
}
@group(0) @binding(1) var<storage, read_write> global_32: Global32;";

/// No grid is large enough for this to be anything but zero. A driver cannot know that, even if it specialises the shader
/// for its parameters, as lavapipe does. That would fold the parameters that must stay opaque, and compile a second time.
const HIDDEN_ZERO: &str = "let hidden_zero = vec4(i32(block_id.z >> 16u));";

const _: () = assert!(super::MAX_GRID >> 16 == 0, "the hidden zero must be zero");

/// A kernel whose loops have at most this many iterations in all stays below the only known limit of a driver, 65535.
const SAFE_ITERATIONS: u64 = 1 << 14;

/// The trip count of a loop at the end of each shader that detects an iteration limit in the driver. Once that limit is
/// reached, every loop runs just once, so any count above 1 works.
const LIMIT_CHECK_TRIPS: i32 = 3;

impl Translator<'_> {
    pub(super) fn threads(&self) -> u64 {
        self.target.block.iter().fold(1, |threads, &size| threads.saturating_mul(size.into()))
    }

    /// Returns the attributes and the head of the entry point.
    fn entry(&self) -> String {
        let [x, y, z] = self.target.block;
        let head = "fn main(\n    @builtin(workgroup_id) block_id: vec3<u32>,\n    \
                    @builtin(local_invocation_index) linear_id: u32,";
        if !self.state.uses_subgroups {
            return format!(
                "@compute @workgroup_size({x}, {y}, {z})\n{head}\n    \
                 @builtin(local_invocation_id) thread_id: vec3<u32>,\n) {{\n"
            );
        }
        // Only in a block of one dimension do drivers make subgroups of consecutive threads.
        format!(
            "@compute @workgroup_size(THREADS)\n{head}\n    @builtin(subgroup_size) subgroup_size: u32,\n    \
             @builtin(subgroup_invocation_id) subgroup_lane: u32,\n) {{\n    \
             let thread_id = vec3(linear_id % {x}u, linear_id / {x}u % {y}u, linear_id / {}u);\n",
            x * y
        )
    }

    /// Returns the end of the kernel, where each thread reports its flags and counts itself as finished.
    fn ending(&mut self) -> Vec<Statement> {
        let is_short = max_iterations(&self.state.code).is_some_and(|iterations| iterations <= SAFE_ITERATIONS);
        let kernel = std::mem::take(&mut self.state.code);
        if !is_short || self.state.calls_loops || self.state.needs_rounds {
            self.line("// Some drivers silently end all loops after a number of iterations.\nvar trips = p0.x;".into());
            self.line(format!("loop {{ trips++; if trips >= {LIMIT_CHECK_TRIPS} {{ break; }} }}"));
            self.flag_if(Flag::HitLoopLimit, &format!("trips != {LIMIT_CHECK_TRIPS}"));
        }
        if self.state.sets_flags {
            self.line("if flags != 0u { atomicOr(&global_32.flags, flags); }".into());
        }
        self.line("atomicAdd(&global_32.finished, 1u);".into());
        std::mem::replace(&mut self.state.code, kernel)
    }

    fn body(&mut self) -> String {
        let ending = self.ending();
        let (state, mut printer) = (&self.state, Printer::new());
        printer.line(&format!("let thread_index = i32(linear_id);\n{HIDDEN_ZERO}"));
        for row in 0..state.parameters.len().div_ceil(4) {
            printer.line(&format!("let p{row} = parameters[{row}] ^ hidden_zero;"));
        }
        if state.sets_flags {
            printer.line(&format!("var flags = {};", self.initial_flags()));
        }
        if !state.exchanged_words.is_empty() {
            printer.line("var first_slot = 0;");
        }
        state.variables.iter().for_each(|declaration| printer.line(declaration));
        if state.needs_rounds {
            printer.in_rounds(&state.code, &state.exchanged_words);
        } else {
            printer.uniform(&state.code, Accesses::default());
        }
        printer.uniform(&ending, Accesses::default());
        printer.text
    }

    /// Declares the array for one memory space and word, with its load and store functions.
    fn memory(&self, space: Space, word: Word) -> String {
        let (name, cells) = (format!("{}_{word}", space.name()), space.cells(word));
        let (cell, load, store) = match self.state.atomic.contains(&(space, word)) {
            true => (
                format!("atomic<i{word}>"),
                format!("atomicLoad(&{cells}[at])"),
                format!("atomicStore(&{cells}[at], value)"),
            ),
            false => (format!("i{word}"), format!("{cells}[at]"), format!("{cells}[at] = value")),
        };
        let array = match (space, word) {
            (Space::Global, Word::I32) => GLOBAL_32.replace("ARRAY", &format!("array<{cell}>")),
            (Space::Global, Word::I64) => {
                format!("@group(0) @binding(2) var<storage, read_write> {name}: array<{cell}>;")
            }
            (Space::Workgroup, _) => {
                format!("var<workgroup> {name}: array<{cell}, {}>;", self.state.workgroup[word as usize].max(1))
            }
        };
        format!(
            "{array}\nfn load_{name}(at: i32) -> i{word} {{ return {load}; }}\n\
             fn store_{name}(at: i32, value: i{word}) {{ {store}; }}\n"
        )
    }

    pub(super) fn assemble(mut self) -> Shader {
        // The header is in this array.
        self.state.arrays.insert((Space::Global, Word::I32));
        let (body, threads, state) = (self.body(), self.threads(), &self.state);
        let mut text = String::from(if state.uses_f64 { "enable wgpu_f64;\n" } else { "" });
        let rows = state.parameters.len().div_ceil(4);
        text += &format!("const THREADS = {threads};\n");
        text += &format!("@group(0) @binding(0) var<uniform> parameters: array<vec4<i32>, {rows}>;\n");
        let mut workgroup_bytes = 0u64;
        for word in Word::ALL {
            for space in [Space::Global, Space::Workgroup] {
                if state.arrays.contains(&(space, word)) {
                    text += &self.memory(space, word);
                }
            }
            if state.parameters.contains(&Parameter::Scratch(word)) {
                text += &format!("const SCRATCH_{word} = {};\n", state.scratch[word as usize]);
            }
            let mut cells = state.workgroup[word as usize];
            if state.exchanged_words.contains(&word) {
                let slots = threads.saturating_mul(if state.needs_rounds { 1 } else { 2 });
                text += &format!("var<workgroup> slots_{word}: array<i{word}, {slots}>;\n");
                cells = cells.saturating_add(slots);
            }
            workgroup_bytes = workgroup_bytes.saturating_add(cells.saturating_mul((word.bits() / 8).into()));
        }
        if state.needs_rounds {
            text += ROUND_DECLARATIONS;
            workgroup_bytes = workgroup_bytes.saturating_add(threads.saturating_add(2).saturating_mul(4));
        }
        text += &format!("\n{}{body}}}\n{}", self.entry(), library::link(&body));
        Shader {
            text,
            uses_i64: state.uses_i64 || state.arrays.iter().any(|&(_, word)| word == Word::I64),
            uses_f64: state.uses_f64,
            workgroup_bytes,
            uses_i64_atomics: state.atomic.iter().any(|&(_, word)| word == Word::I64),
            scratch: state.scratch,
            parameters: self.state.parameters,
            unmet: self.state.unmet,
            record_sites: self.state.record_sites,
        }
    }
}
