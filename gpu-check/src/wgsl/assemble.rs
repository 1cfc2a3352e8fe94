//! Builds a complete shader around the translated statements: its bindings, its entry point, the final status report,
//! and the library functions that it calls.

use super::code::{Printer, ROUND_DECLARATIONS};
use super::value::Space;
use super::{Parameter, Shader, Status, Translator, Word, library};

const ENTRY: &str = "\
fn main(
    @builtin(workgroup_id) block_id: vec3<u32>,
    @builtin(local_invocation_id) thread_id: vec3<u32>,
    @builtin(local_invocation_index) linear_id: u32,
) {
    let thread_index = i32(linear_id);
";

/// The trip count of a loop at the end of each shader that detects an iteration limit in the driver. Once that limit is
/// reached, every loop runs just once, so any count above 1 works.
const LIMIT_CHECK_TRIPS: i32 = 3;

impl Translator<'_> {
    pub(super) fn threads(&self) -> u64 {
        self.block.iter().fold(1, |threads, &size| threads.saturating_mul(size.into()))
    }

    fn body(&mut self) -> String {
        let trips = self.parameter(Parameter::Opaque(LIMIT_CHECK_TRIPS));
        // The status flags are in this array.
        self.state.arrays.insert((Space::Global, Word::I32));
        let (state, mut printer) = (&self.state, Printer::new());
        state.variables.iter().for_each(|declaration| printer.line(declaration));
        if state.needs_rounds {
            printer.in_rounds(&state.code, &state.exchanged_words);
        } else {
            printer.uniform(&state.code);
        }
        if state.has_loops || state.needs_rounds {
            printer.line("// Some drivers silently end all loops after a number of iterations.\nvar trips = 0;");
            printer.line(&format!("loop {{ trips++; if trips >= {trips} {{ break; }} }}"));
            printer.line(&format!("if trips != {LIMIT_CHECK_TRIPS} {{ status = {}; }}", Status::HitLoopLimit as u32));
        }
        printer.line("store_global_32(status, 1);");
        printer.text
    }

    /// Declares the array for one memory space and word, with its load and store functions.
    fn memory(&self, space: Space, word: Word) -> String {
        let (name, is_atomic) = (format!("{}_{word}", space.name()), self.state.atomic.contains(&(space, word)));
        let (cell, load, store) = match is_atomic {
            true => (
                format!("atomic<i{word}>"),
                format!("atomicLoad(&{name}[at])"),
                format!("atomicStore(&{name}[at], value)"),
            ),
            false => (format!("i{word}"), format!("{name}[at]"), format!("{name}[at] = value")),
        };
        let array = match space {
            Space::Global => {
                format!("@group(0) @binding({}) var<storage, read_write> {name}: array<{cell}>;", word as u32 + 1)
            }
            Space::Workgroup => {
                format!("var<workgroup> {name}: array<{cell}, {}>;", self.state.workgroup[word as usize].max(1))
            }
        };
        format!(
            "{array}\nfn load_{name}(at: i32) -> i{word} {{ return {load}; }}\n\
             fn store_{name}(at: i32, value: i{word}) {{ {store}; }}\n"
        )
    }

    pub(super) fn assemble(mut self) -> Shader {
        let (body, threads, [x, y, z]) = (self.body(), self.threads(), self.block);
        let (functions, state) = (library::link(&body), &self.state);
        let mut text = String::from(if state.uses_f64 { "enable wgpu_f64;\n" } else { "" });
        let rows = state.parameters.len().div_ceil(4);
        text += &format!("const THREADS = {threads};\nvar<private> status: i32 = {};\n", Status::Finished as u32);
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
                text += &format!("var<workgroup> slots_{word}: array<i{word}, THREADS>;\n");
                cells = cells.saturating_add(threads);
            }
            workgroup_bytes = workgroup_bytes.saturating_add(cells.saturating_mul((word.bits() / 8).into()));
        }
        if state.needs_rounds {
            text += ROUND_DECLARATIONS;
            workgroup_bytes = workgroup_bytes.saturating_add(threads.saturating_add(2).saturating_mul(4));
        }
        text += &format!("\n@compute @workgroup_size({x}, {y}, {z})\n{ENTRY}{body}}}\n{functions}");
        Shader {
            text,
            uses_i64: state.uses_i64 || state.arrays.iter().any(|&(_, word)| word == Word::I64),
            uses_f64: state.uses_f64,
            workgroup_bytes,
            uses_i64_atomics: state.atomic.iter().any(|&(_, word)| word == Word::I64),
            scratch: state.scratch,
            parameters: self.state.parameters,
            float_requirements: self.state.float_requirements,
        }
    }
}
