//! What the writers of all transform ops share: choosing and marking targets, drawing sizes, and spelling ops.

use std::fmt::Display;

use loopcheck_ir::{Attr, Module, OpId, OpKind, Release};

use super::script::{HANDLE, Script};
use crate::{Choices, Generated};

/// Writes the script of one transform op. It gives `None`, and marks nothing, if the program has no target for it.
pub(super) type Write = fn(&mut Writer) -> Option<()>;

pub struct ScriptRequest<'r, 'b> {
    /// The full name of the transform op under test.
    pub op: &'r str,
    pub choices: &'r mut Choices<'b>,
    pub module: &'r mut Module,
    pub program: &'r Generated,
    pub release: Release,
    /// The tile size or factor that the program's trip counts and shapes were drawn around.
    pub size: i64,
}

pub(super) struct Writer<'r, 'b> {
    pub choices: &'r mut Choices<'b>,
    pub module: &'r mut Module,
    pub program: &'r Generated,
    pub release: Release,
    size: i64,
    pub script: Script,
}

/// `[a, b, c]`.
pub(super) fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

/// An attribute dictionary of the entries that are not empty.
pub(super) fn attributes(entries: &[&str]) -> String {
    let entries: Vec<_> = entries.iter().copied().filter(|entry| !entry.is_empty()).collect();
    if entries.is_empty() { String::new() } else { format!("{{{}}}", entries.join(", ")) }
}

/// `op`, which takes `operands` handles and gives `results` of them under the name `name`.
pub(super) fn application(name: &str, op: &str, arguments: &str, operands: usize, results: usize) -> String {
    let [inputs, outputs] = [operands, results].map(|count| vec![HANDLE; count].join(", "));
    let (names, outputs) = match results {
        1 => (format!("%{name}"), outputs),
        _ => (format!("%{name}:{results}"), format!("({outputs})")),
    };
    format!("{names} = {op} {} : ({inputs}) -> {outputs}", arguments.trim_end())
}

/// The type of a handle to ops of one name.
pub(super) fn handle_of(op: &str) -> String {
    format!("!transform.op<\"{op}\">")
}

/// Gives the name `name` to the ops of the function that fit `pattern`.
pub(super) fn matching(name: &str, pattern: &str, handle: &str) -> String {
    format!("%{name} = transform.structured.match {pattern} in %function : ({HANDLE}) -> {handle}")
}

impl<'r, 'b> Writer<'r, 'b> {
    pub fn new(ScriptRequest { op, choices, module, program, release, size }: ScriptRequest<'r, 'b>) -> Self {
        Self { choices, module, program, release, size, script: Script::empty(op) }
    }

    pub fn finish(self) -> Script {
        self.script
    }

    pub fn is_22(&self) -> bool {
        self.release != Release::V19
    }

    /// The ops of the entry function that `fit`.
    pub fn ops(&self, fit: impl Fn(&Module, OpId) -> bool) -> Vec<OpId> {
        self.module.find_all(self.program.entry.0, |op| fit(self.module, op))
    }

    pub fn one_of<T>(&mut self, mut items: Vec<T>) -> Option<T> {
        (!items.is_empty()).then(|| items.swap_remove(self.choices.below(items.len().min(256))))
    }

    /// Marks `op` with the discardable attribute `name`, and gives a handle of that name to it.
    pub fn mark_as(&mut self, op: OpId, name: &'static str, handle: &str) {
        self.module.set_attr(op, name, Attr::Unit);
        self.before(matching(name, &format!("attributes {{{name}}}"), handle));
    }

    pub fn mark(&mut self, op: OpId) {
        self.mark_as(op, "target", HANDLE);
    }

    /// Makes `%target` one of the ops that `fit`.
    pub fn target(&mut self, fit: impl Fn(&Module, OpId) -> bool) -> Option<OpId> {
        let op = self.one_of(self.ops(fit))?;
        self.mark(op);
        Some(op)
    }

    pub fn target_among(&mut self, kinds: &[OpKind]) -> Option<OpId> {
        self.target(|module, op| kinds.contains(&module.kind(op)))
    }

    /// Makes `%target` a second handle to the function, for an op that consumes it, if some op in the function `fits`.
    pub fn target_function(&mut self, fits: impl Fn(&Module, OpId) -> bool) -> Option<()> {
        self.ops(fits).first()?;
        self.before(matching("target", "ops{[\"func.func\"]}", HANDLE));
        Some(())
    }

    pub fn before(&mut self, line: String) {
        self.script.before.push(line);
    }

    /// Sets the text of the op under test, in which `OP` stands for its name.
    pub fn test_line(&mut self, line: &str) -> Option<()> {
        self.script.test = Some(line.replace("OP", &self.script.op));
        Some(())
    }

    /// Applies the op under test to one handle, which `arguments` start with.
    pub fn test(&mut self, arguments: &str, results: usize) -> Option<()> {
        match results {
            0 => self.test_line(&format!("OP {} : {HANDLE}", arguments.trim_end())),
            _ => self.test_line(&application("new", "OP", arguments, 1, results)),
        }
    }

    /// A tile size or a factor.
    pub fn size(&mut self) -> i64 {
        if self.choices.chance(60) { self.size } else { self.choices.between(1, 4) }
    }

    /// `word` in this many cases of a hundred, and otherwise nothing.
    pub fn maybe(&mut self, percent: u8, word: &'static str) -> &'static str {
        if self.choices.chance(percent) { word } else { "" }
    }
}

/// A list of sizes, in which the one at `scalable` is multiplied by `vscale`.
pub(super) fn sizes_list(sizes: &[i64], scalable: Option<usize>) -> String {
    list(sizes.iter().enumerate().map(|(at, size)| if Some(at) == scalable { list([size]) } else { size.to_string() }))
}
