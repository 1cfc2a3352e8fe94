//! Orders the steps of a strip, so that as few as can be run lane by lane.

use smallvec::SmallVec;

use super::steps::{Column, Step, Strip, Work};
use crate::memory::Run;

/// How an access stands to the others of its loop.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Role {
    /// It can run on all lanes at once: a load before everything else, a store after.
    Free,
    /// A load of what this store wrote in the iteration before, which can be handed on as a carried value is.
    Follows(u8),
    Bound,
}

pub(super) type Roles = SmallVec<[Role; 8]>;

/// Steps that run after `wide`, none of which can fail.
#[derive(Debug)]
pub(super) enum Stage {
    Wide(Step),
    /// One value goes from `carried` through each step in turn, and on to the next lane.
    Chain {
        steps: Vec<Step>,
        carried: Column,
    },
    Serial(Vec<Step>),
}

#[derive(Default, Debug)]
pub(super) struct Schedule {
    /// What depends on no earlier iteration, and the first lane of each load that follows a store.
    pub wide: Vec<Step>,
    pub stages: Vec<Stage>,
    pub stores: Vec<Step>,
}

/// By their positions in a list.
type Steps = u128;

fn members(set: Steps) -> impl Iterator<Item = usize> {
    (0..Steps::BITS as usize).filter(move |at| set >> at & 1 == 1)
}

/// For each step, itself and all that it waits for in this or an earlier lane.
fn dependences(steps: &[Step]) -> Vec<Steps> {
    let waits = |step: &Step, other: &Step| {
        step.operands.contains(&other.to) || step.work.is_access() && other.work.is_access()
    };
    let direct =
        |(at, step)| (0..steps.len()).fold(1u128 << at, |all, it| all | Steps::from(waits(step, &steps[it])) << it);
    let mut sets: Vec<Steps> = steps.iter().enumerate().map(direct).collect();
    for through in 0..steps.len() {
        let further = sets[through];
        sets.iter_mut().filter(|set| **set >> through & 1 == 1).for_each(|set| *set |= further);
    }
    sets
}

impl Stage {
    /// For steps that all wait for each other.
    fn of(cycle: Vec<Step>) -> Self {
        let is_inside = |column: Column| cycle.iter().any(|step| step.to == column);
        let passes_on = |previous: Column, step: &Step| {
            let [a, b, _] = step.operands;
            step.work.is_binary() && (a == previous && !is_inside(b) || b == previous && !is_inside(a))
        };
        match &cycle[..] {
            &[step] if !step.work.is_access() && !matches!(step.work, Work::Carry) => Self::Wide(step),
            [steps @ .., Step { work: Work::Carry, to: carried, operands: [from, ..] }]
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

/// One stage for each cycle among `steps`, after those that it waits for.
fn stages(steps: &[Step]) -> Vec<Stage> {
    let sets = dependences(steps);
    // Steps wait for each other exactly if they wait for the same, and what waits for more comes later.
    let mut cycles = sets.clone();
    cycles.sort_unstable_by_key(|&set| (set.count_ones(), set));
    cycles.dedup();
    let stage = |set| Stage::of(members(set).filter(|&at| sets[at] == set).map(|at| steps[at]).collect());
    cycles.into_iter().map(stage).collect()
}

impl Strip {
    pub(super) fn roles(&self, runs: &[Run], trips: i64) -> Roles {
        let is_store = |number: usize| self.accesses[number].is_store;
        let met = |number: usize| {
            let matters = move |&other: &usize| other != number && (is_store(number) || is_store(other));
            (0..runs.len()).filter(matters).filter(move |&other| runs[number].may_meet(runs[other], trips))
        };
        let followed = |load: usize| {
            let mut stores = met(load);
            stores.next().filter(|&store| !is_store(load) && runs[load].trails(runs[store]) && stores.next().is_none())
        };
        // An access may leave its place in the loop if it meets others only within one iteration, and then moves
        // away from them: a load before all that follow it, a store after all that precede it.
        let is_free = |number: usize| {
            met(number).all(|other| {
                runs[other] == runs[number] && runs[number].stride != 0 && (other < number) == is_store(number)
                    || followed(other) == Some(number)
            })
        };
        let role = |number| match is_free(number) {
            true => Role::Free,
            false => followed(number).map_or(Role::Bound, |store| Role::Follows(store as u8)),
        };
        (0..runs.len()).map(role).collect()
    }

    /// `None` if a step that can fail would have to run after one that stores or carries.
    pub(super) fn schedule(&self, roles: &[Role]) -> Option<Schedule> {
        let stored = |store| self.steps.iter().find(|it| matches!(it.work, Work::Store(number) if number == store));
        let (mut schedule, mut later, mut carries) = (Schedule::default(), Vec::new(), Vec::new());
        let mut is_later = self.carried.iter().fold(0u128, |all, &(_, column)| all | 1 << column);
        for &step in &self.steps {
            let role =
                if let Work::Load(it) | Work::Store(it) = step.work { Some(roles[usize::from(it)]) } else { None };
            let waits = step.operands.iter().any(|column| is_later >> column & 1 == 1);
            match (step.work, role) {
                (Work::Store(_), Some(Role::Free)) => schedule.stores.push(step),
                (_, Some(Role::Free)) => schedule.wide.push(step),
                (_, Some(Role::Follows(store))) => {
                    is_later |= 1 << step.to;
                    schedule.wide.push(step);
                    carries.push(Step { work: Work::Carry, to: step.to, operands: stored(store)?.operands });
                }
                (Work::Carry, _) => carries.push(step),
                (_, None) if !waits => schedule.wide.push(step),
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
