//! The statements of a kernel, and how its synchronisation points are printed.
//!
//! A WGSL barrier must be reached by the whole workgroup together. In MLIR, the lanes of one subgroup may shuffle while
//! other threads do something else. There are therefore two ways to print a kernel:
//!
//! If every synchronisation point is under uniform control flow, each is printed as barriers where it stands.
//!
//! Otherwise the kernel runs in rounds. In each round, a thread resumes where it stopped and runs to its next
//! synchronisation point. All threads then reach the same two barriers and work out which of them may continue.

use std::ops::Range;

use super::{Space, Word};

pub(super) enum Statement {
    Line(String),
    /// Marks the next statements as writing to this memory space. It prints as nothing.
    Writes(Space),
    If(String, Vec<Statement>, Vec<Statement>),
    Loop(Vec<Statement>),
    Sync(SyncPoint),
}

/// A barrier, shuffle or reduction, at which threads wait for each other.
pub(super) struct SyncPoint {
    /// Synchronisation points are numbered from 1, in program order.
    pub number: u32,
    /// How many lanes of its subgroup a thread waits for. `None` means the whole workgroup.
    pub lanes: Option<String>,
    /// The value that the thread shares with the others. Afterwards it is in the thread's cell of `slots_32` or
    /// `slots_64`.
    pub exchanged: Option<(String, Word)>,
}

/// Returns the numbers of the synchronisation points in `statements`, if there are any.
fn sync_points(statements: &[Statement]) -> Option<Range<u32>> {
    let hull = |a: Range<u32>, b: Range<u32>| a.start..b.end;
    let within = |statement: &Statement| match statement {
        Statement::Line(_) | Statement::Writes(_) => None,
        Statement::If(_, then, otherwise) => sync_points(then).into_iter().chain(sync_points(otherwise)).reduce(hull),
        Statement::Loop(body) => sync_points(body),
        Statement::Sync(point) => Some(point.number..point.number + 1),
    };
    statements.iter().filter_map(within).reduce(hull)
}

/// The accesses since the last barrier that the next one must order. WGSL has one barrier for each kind of memory, and
/// each adds much to the driver's compile time, so only the necessary ones are printed.
#[derive(Clone, Copy, Default)]
struct Hazards {
    /// Global memory may have been written.
    global: bool,
    /// Workgroup memory may have been written.
    workgroup: bool,
    /// Other threads may still be reading the values that were last exchanged.
    slots: bool,
}

impl Hazards {
    fn or(self, other: Self) -> Self {
        Self {
            global: self.global | other.global,
            workgroup: self.workgroup | other.workgroup,
            slots: self.slots | other.slots,
        }
    }

    /// Adds the hazards of everything that `statements` may do.
    fn after(self, statements: &[Statement]) -> Self {
        statements.iter().fold(self, |all, statement| match statement {
            Statement::Line(_) => all,
            Statement::Writes(Space::Global) => Self { global: true, ..all },
            Statement::Writes(Space::Workgroup) => Self { workgroup: true, ..all },
            Statement::If(_, then, otherwise) => all.after(then).after(otherwise),
            Statement::Loop(body) => all.after(body),
            Statement::Sync(point) => Self { slots: all.slots | point.exchanged.is_some(), ..all },
        })
    }
}

/// Returns the WGSL condition that the thread is waiting at a synchronisation point in `statements`.
fn waits_in(statements: &[Statement]) -> String {
    match sync_points(statements) {
        Some(Range { start, end }) => format!("(waiting_at >= {start} && waiting_at < {end})"),
        None => "false".into(),
    }
}

pub(super) const ROUND_DECLARATIONS: &str = "\
var<workgroup> sync_point_of: array<i32, THREADS>;
// The last round in which a thread was unfinished, and the last in which one waited for its subgroup.
var<workgroup> last_unfinished: atomic<i32>;
var<workgroup> last_subgroup_wait: atomic<i32>;
";

const BEFORE_ROUNDS: &str = "\
// This is 0 while the thread runs, -1 once it has finished, and otherwise the number of its sync point.
var waiting_at = 0;
var lanes = -1;
var may_resume = false;
if thread_index == 0 {
    atomicStore(&last_unfinished, 0);
    atomicStore(&last_subgroup_wait, 0);
}";

const END_OF_ROUND: &str = "\
sync_point_of[thread_index] = waiting_at;
if waiting_at > 0 {
    atomicStore(&last_unfinished, round_number);
    if lanes >= 0 { atomicStore(&last_subgroup_wait, round_number); }
}
workgroupBarrier();
if atomicLoad(&last_unfinished) != round_number { break; }
may_resume = lanes >= 0 || atomicLoad(&last_subgroup_wait) != round_number;
for (var lane = 0; lane < lanes; lane++) {
    may_resume &= sync_point_of[(thread_index & ~31) + lane] == waiting_at;
}";

pub(super) struct Printer {
    pub text: String,
    depth: usize,
    hazards: Hazards,
}

impl Printer {
    /// Starts at the indentation of a function's body.
    pub fn new() -> Self {
        Self { text: String::new(), depth: 1, hazards: Hazards::default() }
    }

    pub fn line(&mut self, text: &str) {
        for line in text.lines() {
            self.text.extend(std::iter::repeat_n("    ", self.depth).chain([line, "\n"]));
        }
    }

    fn block(&mut self, header: &str, body: impl FnOnce(&mut Self)) {
        self.line(&format!("{header} {{"));
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line("}");
    }

    /// Prints statements whose synchronisation points are all under uniform control flow.
    pub fn uniform(&mut self, statements: &[Statement]) {
        for statement in statements {
            let before = self.hazards;
            match statement {
                Statement::Line(text) => self.line(text),
                Statement::Writes(_) => self.hazards = before.after(std::slice::from_ref(statement)),
                Statement::If(condition, then, otherwise) => {
                    self.block(&format!("if {condition}"), |this| this.uniform(then));
                    let after_then = std::mem::replace(&mut self.hazards, before);
                    if !otherwise.is_empty() {
                        self.block("else", |this| this.uniform(otherwise));
                    }
                    self.hazards = self.hazards.or(after_then);
                }
                Statement::Loop(body) => {
                    self.hazards = before.after(body);
                    self.block("loop", |this| this.uniform(body));
                    self.hazards = before.after(body);
                }
                Statement::Sync(point) => self.synchronize(point),
            }
        }
    }

    /// Prints the barriers for one synchronisation point. Either kind of barrier makes all threads wait, which is
    /// enough to order a read before a later write.
    fn synchronize(&mut self, point: &SyncPoint) {
        let Hazards { global, workgroup, slots } = self.hazards;
        if global {
            self.line("storageBarrier();");
        }
        if let Some((value, word)) = &point.exchanged {
            if slots && !global {
                self.line("workgroupBarrier();");
            }
            self.line(&format!("slots_{word}[thread_index] = {value};"));
        }
        if point.exchanged.is_some() || workgroup || !global {
            self.line("workgroupBarrier();");
        }
        self.hazards = Hazards { slots: point.exchanged.is_some(), ..Hazards::default() };
    }

    /// Prints statements to run in rounds. `exchanged_words` lists the widths of the values that threads exchange.
    pub fn in_rounds(&mut self, statements: &[Statement], exchanged_words: &[Word]) {
        self.line(BEFORE_ROUNDS);
        exchanged_words.iter().for_each(|word| self.line(&format!("var exchanged_{word}: i{word};")));
        self.block("for (var round_number = 1; ; round_number++)", |this| {
            this.resumable(statements);
            this.line("if waiting_at == 0 { waiting_at = -1; lanes = -1; }\nstorageBarrier();");
            exchanged_words
                .iter()
                .for_each(|word| this.line(&format!("slots_{word}[thread_index] = exchanged_{word};")));
            this.line(END_OF_ROUND);
        });
    }

    /// Prints one round. A waiting thread skips all statements, but enters the branches and loops that lead to its
    /// synchronisation point.
    fn resumable(&mut self, statements: &[Statement]) {
        let has_no_sync = |statement: &Statement| sync_points(std::slice::from_ref(statement)).is_none();
        for run in statements.chunk_by(|a, b| has_no_sync(a) && has_no_sync(b)) {
            match run {
                [branch @ Statement::If(condition, then, otherwise)] if !has_no_sync(branch) => {
                    let header = format!("if (waiting_at == 0 && ({condition})) || {}", waits_in(then));
                    self.block(&header, |this| this.resumable(then));
                    if !otherwise.is_empty() {
                        let header = format!("else if waiting_at == 0 || {}", waits_in(otherwise));
                        self.block(&header, |this| this.resumable(otherwise));
                    }
                }
                [repeat @ Statement::Loop(body)] if !has_no_sync(repeat) => {
                    self.block(&format!("if waiting_at == 0 || {}", waits_in(body)), |this| {
                        this.block("loop", |this| {
                            this.resumable(body);
                            this.line("if waiting_at != 0 { break; }");
                        });
                    });
                }
                [Statement::Sync(SyncPoint { number, lanes, exchanged })] => {
                    self.block("if waiting_at == 0", |this| {
                        exchanged.iter().for_each(|(value, word)| this.line(&format!("exchanged_{word} = {value};")));
                        this.line(&format!("lanes = {};\nwaiting_at = {number};", lanes.as_deref().unwrap_or("-1")));
                    });
                    self.block(&format!("else if waiting_at == {number} && may_resume"), |this| {
                        this.line("waiting_at = 0;")
                    });
                }
                _ => self.block("if waiting_at == 0", |this| this.uniform(run)),
            }
        }
    }
}
