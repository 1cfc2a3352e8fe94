//! The statements of a kernel, and the two ways to print them.
//!
//! WGSL has only barriers that the whole workgroup reaches together, but the lanes of one subgroup may shuffle
//! while the others do something else. If every meeting is under uniform control flow, it is printed as barriers
//! in its place. Otherwise the kernel runs in rounds: in each, a work item runs from where it stopped to its next
//! meeting, and then all of them come to the same two barriers and see who may go on.

use std::ops::Range;

use super::{Space, Word};

pub(super) enum Statement {
    Line(String),
    /// Says that what follows writes to this memory.
    Writes(Space),
    If(String, Vec<Statement>, Vec<Statement>),
    Loop(Vec<Statement>),
    Meet(Meeting),
}

/// A place where work items wait for each other. Afterwards, `slots_N` holds what each of them offered.
pub(super) struct Meeting {
    /// From 1 on, in the order of the text.
    pub number: u32,
    /// How many lanes of its subgroup an item waits for; `None` for the whole workgroup.
    pub lanes: Option<String>,
    pub offer: Option<(String, Word)>,
}

/// The numbers of the meetings among `statements`, if there are any.
fn meetings(statements: &[Statement]) -> Option<Range<u32>> {
    let hull = |a: Range<u32>, b: Range<u32>| a.start..b.end;
    let within = |statement: &Statement| match statement {
        Statement::Line(_) | Statement::Writes(_) => None,
        Statement::If(_, then, otherwise) => meetings(then).into_iter().chain(meetings(otherwise)).reduce(hull),
        Statement::Loop(body) => meetings(body),
        Statement::Meet(meeting) => Some(meeting.number..meeting.number + 1),
    };
    statements.iter().filter_map(within).reduce(hull)
}

/// What may have happened since the last barrier. WGSL has a barrier for each kind of memory, and each one adds
/// much to the time that a driver takes to compile, so only those that are needed are printed.
#[derive(Clone, Copy, Default)]
struct Unsettled {
    global: bool,
    workgroup: bool,
    /// Other items may still be reading `slots_N`.
    slots: bool,
}

impl Unsettled {
    fn or(self, other: Self) -> Self {
        Self {
            global: self.global | other.global,
            workgroup: self.workgroup | other.workgroup,
            slots: self.slots | other.slots,
        }
    }

    /// With everything that `statements` may do.
    fn and_all(self, statements: &[Statement]) -> Self {
        statements.iter().fold(self, |all, statement| match statement {
            Statement::Line(_) => all,
            Statement::Writes(Space::Global) => Self { global: true, ..all },
            Statement::Writes(Space::Workgroup) => Self { workgroup: true, ..all },
            Statement::If(_, then, otherwise) => all.and_all(then).and_all(otherwise),
            Statement::Loop(body) => all.and_all(body),
            Statement::Meet(meeting) => Self { slots: all.slots | meeting.offer.is_some(), ..all },
        })
    }
}

/// Whether the work item stopped at one of the meetings among `statements`.
fn stopped_in(statements: &[Statement]) -> String {
    match meetings(statements) {
        Some(Range { start, end }) => format!("(place >= {start} && place < {end})"),
        None => "false".into(),
    }
}

pub(super) const ROUND_DECLARATIONS: &str = "\
var<workgroup> places: array<i32, THREADS>;
// The last round in which an item had not finished, and the last in which one waited for its subgroup.
var<workgroup> last_busy: atomic<i32>;
var<workgroup> last_in_subgroup: atomic<i32>;
";

const BEFORE_ROUNDS: &str = "\
// 0 while the item runs, -1 once it has finished, and otherwise the meeting at which it waits.
var place = 0;
var lanes = -1;
var may_go_on = false;
if item == 0 {
    atomicStore(&last_busy, 0);
    atomicStore(&last_in_subgroup, 0);
}";

const END_OF_ROUND: &str = "\
places[item] = place;
if place > 0 {
    atomicStore(&last_busy, turn);
    if lanes >= 0 { atomicStore(&last_in_subgroup, turn); }
}
workgroupBarrier();
if atomicLoad(&last_busy) != turn { break; }
may_go_on = lanes >= 0 || atomicLoad(&last_in_subgroup) != turn;
for (var lane = 0; lane < lanes; lane++) {
    may_go_on &= places[(item & ~31) + lane] == place;
}";

pub(super) struct Printer {
    pub text: String,
    depth: usize,
    unsettled: Unsettled,
}

impl Printer {
    /// For the body of a function.
    pub fn new() -> Self {
        Self { text: String::new(), depth: 1, unsettled: Unsettled::default() }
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

    pub fn in_place(&mut self, statements: &[Statement]) {
        for statement in statements {
            let before = self.unsettled;
            match statement {
                Statement::Line(text) => self.line(text),
                Statement::Writes(_) => self.unsettled = before.and_all(std::slice::from_ref(statement)),
                Statement::If(condition, then, otherwise) => {
                    self.block(&format!("if {condition}"), |this| this.in_place(then));
                    let after_then = std::mem::replace(&mut self.unsettled, before);
                    if !otherwise.is_empty() {
                        self.block("else", |this| this.in_place(otherwise));
                    }
                    self.unsettled = self.unsettled.or(after_then);
                }
                Statement::Loop(body) => {
                    self.unsettled = before.and_all(body);
                    self.block("loop", |this| this.in_place(body));
                    self.unsettled = before.and_all(body);
                }
                Statement::Meet(meeting) => self.meet(meeting),
            }
        }
    }

    /// Either barrier makes all items wait, which is enough to order a read before a later write.
    fn meet(&mut self, meeting: &Meeting) {
        let Unsettled { global, workgroup, slots } = self.unsettled;
        if global {
            self.line("storageBarrier();");
        }
        if let Some((value, word)) = &meeting.offer {
            if slots && !global {
                self.line("workgroupBarrier();");
            }
            self.line(&format!("slots_{word}[item] = {value};"));
        }
        if meeting.offer.is_some() || workgroup || !global {
            self.line("workgroupBarrier();");
        }
        self.unsettled = Unsettled { slots: meeting.offer.is_some(), ..Unsettled::default() };
    }

    /// `offered` are the kinds of word that meetings offer.
    pub fn in_rounds(&mut self, statements: &[Statement], offered: &[Word]) {
        self.line(BEFORE_ROUNDS);
        offered.iter().for_each(|word| self.line(&format!("var offer_{word}: i{word};")));
        self.block("for (var turn = 1; ; turn++)", |this| {
            this.resumable(statements);
            this.line("if place == 0 { place = -1; lanes = -1; }\nstorageBarrier();");
            offered.iter().for_each(|word| this.line(&format!("slots_{word}[item] = offer_{word};")));
            this.line(END_OF_ROUND);
        });
    }

    /// An item that waits skips everything, but follows the branches that lead to its meeting.
    fn resumable(&mut self, statements: &[Statement]) {
        let is_plain = |statement: &Statement| meetings(std::slice::from_ref(statement)).is_none();
        for run in statements.chunk_by(|a, b| is_plain(a) && is_plain(b)) {
            match run {
                [branch @ Statement::If(condition, then, otherwise)] if !is_plain(branch) => {
                    let header = format!("if (place == 0 && ({condition})) || {}", stopped_in(then));
                    self.block(&header, |this| this.resumable(then));
                    if !otherwise.is_empty() {
                        let header = format!("else if place == 0 || {}", stopped_in(otherwise));
                        self.block(&header, |this| this.resumable(otherwise));
                    }
                }
                [repeat @ Statement::Loop(body)] if !is_plain(repeat) => {
                    self.block(&format!("if place == 0 || {}", stopped_in(body)), |this| {
                        this.block("loop", |this| {
                            this.resumable(body);
                            this.line("if place != 0 { break; }");
                        });
                    });
                }
                [Statement::Meet(Meeting { number, lanes, offer })] => {
                    self.block("if place == 0", |this| {
                        offer.iter().for_each(|(value, word)| this.line(&format!("offer_{word} = {value};")));
                        this.line(&format!("lanes = {};\nplace = {number};", lanes.as_deref().unwrap_or("-1")));
                    });
                    self.block(&format!("else if place == {number} && may_go_on"), |this| this.line("place = 0;"));
                }
                _ => self.block("if place == 0", |this| this.in_place(run)),
            }
        }
    }
}
