//! Checks a module against one that has been transformed already.
//!
//! A pass may fit a private function to its callers, and here it cannot be run again with the function made public.
//! So among several functions, a private one that does not agree is judged through its callers.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Mutex;

use loopcheck_ir::Module;
use loopcheck_ir::dialect::func::Func;
use rustc_hash::{FxHashMap, FxHashSet};

use super::functions::remaining;
use super::{Checked, is_private, lock};
use crate::{Class, Oracle, Side, Undecided};

/// The results that cannot be delivered yet, by position.
#[derive(Default)]
struct Pending {
    judged: FxHashSet<usize>,
    doubtful: BTreeMap<usize, Checked>,
    others: FxHashMap<usize, Checked>,
    next: usize,
}

/// For each public one of `functions`, the positions of the private ones that it may call, in order.
fn private_callees(source: &Side, functions: &[Func]) -> Vec<Vec<usize>> {
    let private = functions.iter().enumerate().filter(|(_, function)| is_private(source.module, **function));
    let private: FxHashMap<_, _> = private.map(|(position, function)| (function.0, position)).collect();
    let callees = |caller: &Func| {
        let may_call = !private.is_empty() && !private.contains_key(&caller.0);
        let symbols = if may_call { source.reachable_symbols(caller.0) } else { Vec::new() };
        let mut positions: Vec<_> = symbols.iter().filter_map(|symbol| private.get(symbol).copied()).collect();
        positions.sort_unstable();
        positions
    };
    functions.iter().map(callees).collect()
}

impl Oracle {
    /// Judges `functions` of `source`, taking `target` as what some passes made of it.
    pub fn check_pair(&self, source: &Module, target: &Module, functions: Vec<Func>) -> Vec<Checked> {
        let mut all = Vec::new();
        self.check_pair_in_order(source, target, functions, |checked| all.push(checked));
        all
    }

    /// As [`Self::check_pair`], and delivers each result as soon as it and all before it are known.
    pub fn check_pair_in_order(
        &self,
        source: &Module,
        target: &Module,
        functions: Vec<Func>,
        deliver: impl FnMut(Checked) + Send,
    ) {
        let described = self.dialects.describe_pair(source, target);
        let (source, target) = described.as_ref().map_or((source, target), |(source, target)| (source, target));
        let (source, target, is_named) = (Side::described(source), Side::described(target), functions.len() == 1);
        let functions = remaining(&source, &target, functions);
        let callees = private_callees(&source, &functions);
        let callees_of = |position: usize| callees.get(position).into_iter().flatten();
        let state = Mutex::new((Pending::default(), deliver));
        let Ok(()) = self.check_sides(&source, &target, functions.clone(), |position, checked| {
            let (pending, deliver) = &mut *lock(&state);
            pending.judged.insert(position);
            match !is_named && self.is_failing_private(source.module, &checked) {
                true => pending.doubtful.insert(position, checked),
                false => pending.others.insert(position, checked),
            };
            while callees_of(pending.next).copied().chain([pending.next]).all(|it| pending.judged.contains(&it)) {
                if let Some(caller) = pending.others.remove(&pending.next) {
                    let fitted = callees_of(pending.next).filter(|it| pending.doubtful.contains_key(it));
                    let fitted_callees = fitted.map(|&it| functions[it].name(source.module).into()).collect();
                    deliver(Checked { fitted_callees, ..caller });
                }
                pending.next += 1;
            }
            Ok::<_, Infallible>(())
        });
        let (pending, deliver) = &mut *lock(&state);
        let called: FxHashSet<_> = callees.iter().flatten().collect();
        for (_, mut private) in std::mem::take(&mut pending.doubtful).into_iter().filter(|it| !called.contains(&it.0)) {
            if private.judgement.verdict().class() == Class::Finding {
                private.judgement.outcome = Undecided::UncalledPrivate(Box::new(private.judgement.outcome)).into();
            }
            deliver(private);
        }
    }
}
