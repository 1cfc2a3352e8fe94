//! Plants faults in the output of the GPU passes, and requires the oracle to find them on the generated programs.
//!
//! The seeds are fixed, so the counts are the same on every run, and `--nocapture` prints them. Each lower limit is a
//! little below its count.

use loopcheck_ir::dialect::arith::AtomicKind;
use loopcheck_ir::dialect::gpu::{Launch, SUBGROUP_SIZE};
use loopcheck_ir::{Builder, Module, OpId, OpKind, Type};
use loopcheck_oracle::{Class, Inputs, Judgement, Oracle, Side, Verdict};
use loopcheck_transforms::Pipeline;

use loopcheck_generate::{Choices, Generated, Profile, Request, random_bytes};

const PROGRAMS: u64 = 200;
const MAPPING: &str = "gpu-map-forall-to-blocks,gpu-map-nested-forall-to-threads";

/// A generated program before and after some passes.
struct Case {
    seed: u64,
    program: Generated,
    source: Module,
    target: Module,
}

impl Case {
    /// The ops of this kind that the passes added, in program order.
    fn added(&self, kind: OpKind) -> Vec<OpId> {
        let is_added = |op: OpId| self.target.kind(op) == kind && op.index() >= self.source.op_capacity();
        self.target.find_all(self.target.root(), is_added)
    }

    /// Compares the source with a copy of the target that `plant` has changed.
    fn judge(&self, plant: impl FnOnce(&mut Module)) -> Judgement {
        let mut target = self.target.clone();
        plant(&mut target);
        let inputs = Inputs::Given(&self.program.inputs, None);
        Oracle::default().judge(&Side::new(&self.source), &Side::new(&target), self.program.entry, inputs)
    }

    fn races_without(&self, barriers: &[OpId]) -> bool {
        let outcome = self.judge(|target| barriers.iter().for_each(|&barrier| target.erase(barrier))).outcome;
        // A lowered reduction of floats adds them in another order.
        let is_expected = matches!(outcome.verdict(), Verdict::Race | Verdict::Agrees | Verdict::Reassociated);
        assert!(is_expected, "seed {}: {outcome:?}", self.seed);
        outcome.verdict() == Verdict::Race
    }

    /// Judges the target with the condition of the `scf.if` `branch` replaced by `true`.
    fn without_predicate(&self, branch: OpId) -> Judgement {
        self.judge(|target| {
            let always = Builder::before(target, branch).const_int(1, Type::I1);
            target.set_operand(branch, 0, always);
        })
    }
}

fn class(judgement: &Judgement) -> Class {
    Oracle::default().class(judgement.verdict())
}

/// The programs of a profile, each checked to be correctly transformed as long as no fault is planted.
fn cases(profile: &str, passes: &str) -> impl Iterator<Item = Case> {
    let (profile, pipeline) = (Profile::named(profile).unwrap(), Pipeline::parse(passes).unwrap());
    (0..PROGRAMS).map(move |seed| {
        let (bytes, mut source) = (random_bytes(seed, 0), Module::new());
        let choices = &mut Choices::new(&bytes);
        // The tests look for accesses in the kernel itself, so it makes no calls.
        let lacking = &[OpKind::Call];
        let program = profile.generate(Request {
            steps: pipeline.passes(),
            lacking,
            ..Request::new(choices, &mut source, "case")
        });
        let mut target = source.clone();
        pipeline.run(&mut target);
        let case = Case { seed, program, source, target };
        assert_eq!(class(&case.judge(|_| {})), Class::Clean, "seed {seed}");
        case
    })
}

/// Whether some buffer is accessed on both sides of a barrier, at least once by a store. Subscripts are not compared.
fn has_conflict_across_barrier(module: &Module) -> bool {
    let (mut barriers, mut accesses) = (0, Vec::new());
    for op in module.find_all(module.root(), |_| true) {
        match module.kind(op) {
            OpKind::GpuBarrier => barriers += 1,
            OpKind::MemRefLoad => accesses.push((barriers, module.operands(op)[0], false)),
            OpKind::MemRefStore | OpKind::MemRefAtomicRmw => accesses.push((barriers, module.operands(op)[1], true)),
            _ => {}
        }
    }
    let mut stores = accesses.iter().filter(|&&(.., is_store)| is_store);
    stores.any(|&(phase, buffer, _)| accesses.iter().any(|&(other, accessed, _)| other != phase && accessed == buffer))
}

/// The mapping puts a barrier after every loop, needed or not, and often two in a row. So all are dropped at once.
#[test]
fn a_mapping_without_barriers_races_where_its_loops_conflict() {
    let (mut conflicts, mut races) = (0, 0);
    for case in cases("gpu-foralls", MAPPING) {
        let has_race = case.races_without(&case.added(OpKind::GpuBarrier));
        let has_conflict = has_conflict_across_barrier(&case.target);
        assert!(has_conflict || !has_race, "seed {}: a race without a conflict", case.seed);
        conflicts += usize::from(has_conflict);
        races += usize::from(has_race);
    }
    println!("mapping, all barriers: {races} of {conflicts} programs with a conflict race");
    // A conflict on a buffer is no race if no two threads access the same element of it.
    assert!(conflicts >= 90 && races * 100 >= conflicts * 80, "{races} of {conflicts}");
}

/// The lowering adds two barriers for each `gpu.all_reduce`. The first separates the stores of the partial results
/// from their loads, so any two threads need it. The second separates those loads from the stores of the next
/// iteration, so it is needed only in a loop, and only between subgroups: the shuffles of the next iteration already
/// synchronise the threads of one subgroup.
#[test]
fn a_lowered_all_reduce_races_without_exactly_the_barriers_that_it_needs() {
    let (mut needed, mut redundant) = (0, 0);
    for case in cases("gpu-kernels", "gpu-lower-all-reduce") {
        let target = &case.target;
        for (position, barrier) in case.added(OpKind::GpuBarrier).into_iter().enumerate() {
            let enclosing = |kind| target.ancestors(barrier).find(|&op| target.kind(op) == kind);
            let block_size = Launch(enclosing(OpKind::GpuLaunch).unwrap()).block_size(target);
            let threads: i64 = block_size.iter().map(|&size| target.constant_int(size).unwrap()).product();
            let is_needed = match position % 2 {
                0 => threads > 1,
                _ => threads > SUBGROUP_SIZE as i64 && enclosing(OpKind::ScfFor).is_some(),
            };
            assert_eq!(case.races_without(&[barrier]), is_needed, "seed {}, barrier {position}", case.seed);
            *if is_needed { &mut needed } else { &mut redundant } += 1;
        }
    }
    println!("all-reduce, one barrier: {needed} are needed and race, {redundant} are redundant and do not");
    assert!(needed >= 280 && redundant >= 270, "{needed} needed, {redundant} redundant");
}

/// Whether all writes in `branch` are atomic updates that have no further effect when they are repeated.
fn only_has_idempotent_writes(module: &Module, branch: OpId) -> bool {
    use AtomicKind::*;
    let writes = module.find_all(branch, |op| matches!(module.kind(op), OpKind::MemRefStore | OpKind::MemRefAtomicRmw));
    let mut kinds = writes.iter().map(|&op| module.attr(op, "kind").and_then(AtomicKind::from_attr));
    kinds.all(|kind| matches!(kind, Some(MaxS | MinS | MaxU | MinU | AndI | OrI | MaximumF | MinimumF)))
}

/// Without a predicate, extra threads run the guarded code. That is harmless if they only repeat an atomic update that
/// is idempotent, such as a maximum, or store the value that another thread stores too, which gives a warning.
#[test]
fn a_mapping_without_one_predicate_is_caught_unless_it_is_harmless() {
    let (mut predicates, mut caught, mut unexplained) = (0, 0, 0);
    for case in cases("gpu-foralls", MAPPING) {
        for branch in case.added(OpKind::ScfIf) {
            let (judgement, target) = (case.without_predicate(branch), &case.target);
            let is_caught = class(&judgement) == Class::Finding;
            let is_benign_race =
                judgement.target_warnings.iter().any(|warning| warning.message.contains("store the same value"));
            let is_harmless = is_benign_race || only_has_idempotent_writes(target, branch);
            unexplained += usize::from(!is_caught && !is_harmless);
            predicates += 1;
            caught += usize::from(is_caught);
        }
    }
    println!("mapping, one predicate: {caught} of {predicates} are caught");
    assert!(predicates >= 240 && caught * 100 >= predicates * 70, "{caught} of {predicates}");
    // A few are harmless only on their data: the write is in a branch that is not taken, or an `xori` cancels itself.
    assert!(unexplained <= 4, "{unexplained} are neither caught nor harmless");
}

#[test]
fn a_tiled_parallel_loop_without_its_bounds_check_is_caught() {
    let (mut predicates, mut caught) = (0, 0);
    for case in cases("gpu-parallel", "scf-parallel-to-mapped-forall{tile-sizes=4,3}") {
        for branch in case.added(OpKind::ScfIf) {
            predicates += 1;
            caught += usize::from(class(&case.without_predicate(branch)) == Class::Finding);
        }
    }
    println!("tiling, the predicate: {caught} of {predicates} are caught");
    // A loop with a dynamic bound always gets a predicate. It is always true if the tile size happens to divide the
    // trip count on every input.
    assert!(predicates >= 120 && caught * 100 >= predicates * 88, "{caught} of {predicates}");
}
