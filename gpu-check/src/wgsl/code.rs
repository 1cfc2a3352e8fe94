//! The statements of a kernel, and how its synchronisation points are printed.
//!
//! A WGSL barrier must be reached by the whole workgroup together. In MLIR, the lanes of one subgroup may shuffle while
//! other threads do something else. There are therefore two ways to print a kernel:
//!
//! If every synchronisation point is under uniform control flow, each is printed as barriers where it stands.
//!
//! Otherwise the kernel runs in rounds. In each round, a thread resumes where it stopped and runs to its next
//! synchronisation point. All threads then reach the same barriers and work out which of them may continue.

use std::ops::Range;

use super::hazards::Accesses;
use super::{Space, Word};

pub(super) enum Statement {
    Line(String),
    /// Says how the next statements access memory. It prints as nothing.
    Accesses(Accesses),
    If(String, Vec<Statement>, Vec<Statement>),
    /// A body, and the most iterations that it can have, if that is known.
    Loop(Vec<Statement>, Option<u64>),
    Sync(SyncPoint),
}

/// A barrier, shuffle or reduction, at which threads wait for each other.
pub(super) struct SyncPoint {
    /// Synchronisation points are numbered from 1, in program order.
    pub number: u32,
    /// How many lanes of its subgroup a thread waits for. `None` means the whole workgroup.
    pub lanes: Option<String>,
    /// The value that the thread shares with the others. Afterwards it is in `slots_32` or `slots_64`, at `first_slot`
    /// plus the thread's index.
    pub exchanged: Option<(String, Word)>,
    /// Whether the accesses of other threads before this point are ordered before those after it.
    pub orders_memory: bool,
}

/// Returns the numbers of the synchronisation points in `statements`, if there are any.
fn sync_points(statements: &[Statement]) -> Option<Range<u32>> {
    let hull = |a: Range<u32>, b: Range<u32>| a.start..b.end;
    let within = |statement: &Statement| match statement {
        Statement::Line(_) | Statement::Accesses(_) => None,
        Statement::If(_, then, otherwise) => sync_points(then).into_iter().chain(sync_points(otherwise)).reduce(hull),
        Statement::Loop(body, _) => sync_points(body),
        Statement::Sync(point) => Some(point.number..point.number + 1),
    };
    statements.iter().filter_map(within).reduce(hull)
}

/// Returns all that `statements` may do to memory.
fn accesses(statements: &[Statement]) -> Accesses {
    statements.iter().fold(Accesses::default(), |all, statement| match statement {
        Statement::Line(_) | Statement::Sync(_) => all,
        Statement::Accesses(more) => all | *more,
        Statement::If(_, then, otherwise) => all | accesses(then) | accesses(otherwise),
        Statement::Loop(body, _) => all | accesses(body),
    })
}

/// Returns the most times that any loop in `statements` can start its body, in all, if that is known.
pub(super) fn max_iterations(statements: &[Statement]) -> Option<u64> {
    statements.iter().try_fold(0u64, |total, statement| {
        total.checked_add(match statement {
            Statement::If(_, then, otherwise) => max_iterations(then)?.checked_add(max_iterations(otherwise)?)?,
            // The body starts once more to find that the loop has ended.
            Statement::Loop(body, trips) => ((*trips)? + 1).checked_mul(max_iterations(body)?.checked_add(1)?)?,
            _ => 0,
        })
    })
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
// This is a barrier too. WGSL requires it for a value that decides whether later barriers are reached.
if workgroupUniformLoad(&last_unfinished) != round_number { break; }
may_resume = lanes >= 0 || atomicLoad(&last_subgroup_wait) != round_number;
for (var lane = 0; lane < lanes; lane++) {
    may_resume &= sync_point_of[(thread_index & ~31) + lane] == waiting_at;
}";

pub(super) struct Printer {
    pub text: String,
    depth: usize,
    /// The accesses that no barrier has ordered yet.
    unordered: Accesses,
}

impl Printer {
    /// Starts at the indentation of a function's body.
    pub fn new() -> Self {
        Self { text: String::new(), depth: 1, unordered: Accesses::default() }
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

    /// Prints statements whose synchronisation points are all under uniform control flow. `afterwards` is what may run
    /// after them.
    pub fn uniform(&mut self, statements: &[Statement], afterwards: Accesses) {
        let mut later = vec![afterwards; statements.len()];
        for position in (1..statements.len()).rev() {
            later[position - 1] = later[position] | accesses(&statements[position..=position]);
        }
        for (statement, later) in statements.iter().zip(later) {
            let before = self.unordered;
            match statement {
                Statement::Line(text) => self.line(text),
                Statement::Accesses(more) => self.unordered = before | *more,
                Statement::If(condition, then, otherwise) => {
                    self.block(&format!("if {condition}"), |this| this.uniform(then, later));
                    let after_then = std::mem::replace(&mut self.unordered, before);
                    if !otherwise.is_empty() {
                        self.block("else", |this| this.uniform(otherwise, later));
                    }
                    self.unordered = self.unordered | after_then;
                }
                Statement::Loop(body, _) => {
                    let repeated = accesses(body);
                    self.unordered = before | repeated;
                    self.block("loop", |this| this.uniform(body, later | repeated));
                    self.unordered = before | repeated;
                }
                Statement::Sync(point) => self.synchronize(point, later),
            }
        }
    }

    /// Prints the barriers for one synchronisation point. Each kind of barrier orders only the accesses to its own
    /// kind of memory, and adds much to the driver's compile time, so only the necessary ones are printed.
    fn synchronize(&mut self, point: &SyncPoint, later: Accesses) {
        if let Some((value, word)) = &point.exchanged {
            // Exchanges take turns between two sets of slots. The reads of this set came before the last exchange's
            // barrier, so they need none of their own.
            self.line(&format!(
                "first_slot = THREADS - first_slot;\nslots_{word}[first_slot + thread_index] = {value};"
            ));
        }
        for (space, barrier) in [(Space::Global, "storageBarrier();"), (Space::Workgroup, "workgroupBarrier();")] {
            let exchanges = space == Space::Workgroup && point.exchanged.is_some();
            if exchanges || point.orders_memory && self.unordered.conflict_with(later, space) {
                self.line(barrier);
                self.unordered = self.unordered.without(space);
            }
        }
    }

    /// Prints statements to run in rounds. `exchanged_words` lists the widths of the values that threads exchange.
    pub fn in_rounds(&mut self, statements: &[Statement], exchanged_words: &[Word]) {
        self.line(BEFORE_ROUNDS);
        exchanged_words.iter().for_each(|word| self.line(&format!("var exchanged_{word}: i{word};")));
        self.block("for (var round_number = 1; ; round_number++)", |this| {
            this.resumable(statements);
            this.line("if waiting_at == 0 { waiting_at = -1; lanes = -1; }");
            // The second orders the reads of the last round before the writes below.
            this.line("storageBarrier();\nworkgroupBarrier();");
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
                [repeat @ Statement::Loop(body, _)] if !has_no_sync(repeat) => {
                    self.block(&format!("if waiting_at == 0 || {}", waits_in(body)), |this| {
                        this.block("loop", |this| {
                            this.resumable(body);
                            this.line("if waiting_at != 0 { break; }");
                        });
                    });
                }
                [Statement::Sync(SyncPoint { number, lanes, exchanged, .. })] => {
                    self.block("if waiting_at == 0", |this| {
                        exchanged.iter().for_each(|(value, word)| this.line(&format!("exchanged_{word} = {value};")));
                        this.line(&format!("lanes = {};\nwaiting_at = {number};", lanes.as_deref().unwrap_or("-1")));
                    });
                    self.block(&format!("else if waiting_at == {number} && may_resume"), |this| {
                        this.line("waiting_at = 0;")
                    });
                }
                _ => self.block("if waiting_at == 0", |this| this.uniform(run, Accesses::default())),
            }
        }
    }
}
