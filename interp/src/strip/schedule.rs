//! Orders the steps of a strip, so that as few as possible have to run one iteration (lane) at a time.
//!
//! Loads and stores are classified by the cells that they touch in this execution of the loop. The steps that depend on
//! an earlier iteration are then split into the strongly connected components of their dependence graph. Only a
//! component with a cycle or a memory access runs lane by lane.

use smallvec::SmallVec;

use super::steps::{Column, Step, StepOp, Strip};
use crate::memory::StridedRange;

/// How an access depends on the other accesses in its loop.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Role {
    /// It can run on all lanes at once: a load before all other steps, or a store after them.
    Independent,
    /// A load of the value that the store with this index wrote in the previous iteration. The value is forwarded like
    /// a loop-carried one.
    Forwarded(u8),
    /// It must keep its order with the other accesses, so it runs lane by lane.
    Ordered,
}

pub(super) type Roles = SmallVec<[Role; 8]>;

/// A group of steps that depends on earlier iterations. None of them can fail.
#[derive(Debug)]
pub(super) enum Stage {
    /// A step that is not part of a cycle, so it can run on all lanes at once.
    AllLanes(Step),
    /// A simple recurrence, such as a sum. One value starts in `carried`, passes through each step, and goes on to the
    /// next lane.
    Chain { steps: Vec<Step>, carried: Column },
    /// Any other cycle. It runs lane by lane.
    Serial(Vec<Step>),
}

#[derive(Default, Debug)]
pub(super) struct Schedule {
    /// The steps that depend on no earlier iteration. A forwarded load is also here, to read the value for its first
    /// lane.
    pub independent: Vec<Step>,
    pub stages: Vec<Stage>,
    pub stores: Vec<Step>,
}

/// A set of steps, as a bit mask of their positions in a list.
type Steps = u128;

fn members(set: Steps) -> impl Iterator<Item = usize> {
    (0..Steps::BITS as usize).filter(move |at| set >> at & 1 == 1)
}

/// For each step, the set of itself and all steps that it depends on, transitively, in the same or an earlier
/// iteration.
fn dependences(steps: &[Step]) -> Vec<Steps> {
    let depends = |step: &Step, other: &Step| {
        step.operands.contains(&other.to) || step.work.is_access() && other.work.is_access()
    };
    let direct =
        |(at, step)| (0..steps.len()).fold(1u128 << at, |all, it| all | Steps::from(depends(step, &steps[it])) << it);
    let mut sets: Vec<Steps> = steps.iter().enumerate().map(direct).collect();
    for through in 0..steps.len() {
        let further = sets[through];
        sets.iter_mut().filter(|set| **set >> through & 1 == 1).for_each(|set| *set |= further);
    }
    sets
}

impl Stage {
    /// The stage for one strongly connected component.
    fn of(cycle: Vec<Step>) -> Self {
        let is_inside = |column: Column| cycle.iter().any(|step| step.to == column);
        let passes_on = |previous: Column, step: &Step| {
            let [a, b, _] = step.operands;
            step.work.is_binary() && (a == previous && !is_inside(b) || b == previous && !is_inside(a))
        };
        match &cycle[..] {
            &[step] if !step.work.is_access() && !matches!(step.work, StepOp::Carry) => Self::AllLanes(step),
            [steps @ .., Step { work: StepOp::Carry, to: carried, operands: [from, ..] }]
                if (1..=3).contains(&steps.len())
                    && steps.iter().try_fold(*carried, |value, it| passes_on(value, it).then_some(it.to))
                        == Some(*from) =>
            {
                Self::Chain { steps: steps.into(), carried: *carried }
            }
            _ => Self::Serial(cycle),
        }
    }
}

/// Returns one stage for each strongly connected component of `steps`, in dependence order.
fn stages(steps: &[Step]) -> Vec<Stage> {
    let sets = dependences(steps);
    // Two steps are in one component exactly if their sets are equal. A component's set strictly contains the sets of
    // those that it depends on, so sorting by size gives a dependence order.
    let mut cycles = sets.clone();
    cycles.sort_unstable_by_key(|&set| (set.count_ones(), set));
    cycles.dedup();
    let stage = |set| Stage::of(members(set).filter(|&at| sets[at] == set).map(|at| steps[at]).collect());
    cycles.into_iter().map(stage).collect()
}

impl Strip {
    pub(super) fn roles(&self, ranges: &[StridedRange], trips: i64) -> Roles {
        let is_store = |number: usize| self.accesses[number].is_store;
        let overlapping = |number: usize| {
            let matters = move |&other: &usize| other != number && (is_store(number) || is_store(other));
            (0..ranges.len()).filter(matters).filter(move |&other| ranges[number].may_overlap(ranges[other], trips))
        };
        let forwarding_store = |load: usize| {
            let mut stores = overlapping(load);
            stores.next().filter(|&store| {
                !is_store(load) && ranges[load].is_one_iteration_behind(ranges[store]) && stores.next().is_none()
            })
        };
        // An access can run on all lanes at once if it overlaps others only within an iteration, and moving it keeps
        // that order. A load moves to the front, so it must precede them. A store moves to the end, so it must follow
        // them.
        let is_independent = |number: usize| {
            overlapping(number).all(|other| {
                ranges[other] == ranges[number] && ranges[number].stride != 0 && (other < number) == is_store(number)
                    || forwarding_store(other) == Some(number)
            })
        };
        let role = |number| match is_independent(number) {
            true => Role::Independent,
            false => forwarding_store(number).map_or(Role::Ordered, |store| Role::Forwarded(store as u8)),
        };
        (0..ranges.len()).map(role).collect()
    }

    /// Returns `None` if a step that can fail depends on an earlier iteration. It would then fail after stores had been
    /// made.
    pub(super) fn schedule(&self, roles: &[Role]) -> Option<Schedule> {
        let stored = |store| self.steps.iter().find(|it| matches!(it.work, StepOp::Store(number) if number == store));
        let (mut schedule, mut later, mut carries) = (Schedule::default(), Vec::new(), Vec::new());
        let mut is_later = self.carried.iter().fold(0u128, |all, &(_, column)| all | 1 << column);
        for &step in &self.steps {
            let role =
                if let StepOp::Load(it) | StepOp::Store(it) = step.work { Some(roles[usize::from(it)]) } else { None };
            let depends = step.operands.iter().any(|column| is_later >> column & 1 == 1);
            match (step.work, role) {
                (StepOp::Store(_), Some(Role::Independent)) => schedule.stores.push(step),
                (_, Some(Role::Independent)) => schedule.independent.push(step),
                (_, Some(Role::Forwarded(store))) => {
                    is_later |= 1 << step.to;
                    schedule.independent.push(step);
                    carries.push(Step { work: StepOp::Carry, to: step.to, operands: stored(store)?.operands });
                }
                (StepOp::Carry, _) => carries.push(step),
                (_, None) if !depends => schedule.independent.push(step),
                (work, _) if work.can_fail() => return None,
                _ => {
                    is_later |= 1 << step.to;
                    later.push(step);
                }
            }
        }
        later.extend(carries);
        Some(Schedule { stages: stages(&later), ..schedule })
    }
}
