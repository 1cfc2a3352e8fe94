//! The programs of this family must expose a mapping that lacks a barrier or a predicate.

use loopcheck_ir::{Builder, Module, OpId, OpKind, Type};
use loopcheck_oracle::{Class, Inputs, Oracle, Side};
use loopcheck_transforms::Pipeline;
use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};

use crate::generate::{Choices, Profile, Request};

const CASES: u64 = 200;

/// In how many of the cases the oracle objects once `damage` is done to one new op of this kind.
fn caught(profile: &str, passes: &str, kind: OpKind, damage: fn(&mut Module, OpId)) -> usize {
    let (pipeline, oracle) = (Pipeline::parse(passes).unwrap(), Oracle::default());
    let is_caught = |&seed: &u64| {
        let (mut bytes, mut source) = ([0; 1024], Module::new());
        ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
        let choices = &mut Choices::new(&bytes);
        let request = Request { steps: pipeline.passes(), ..Request::new(choices, &mut source, "case") };
        let program = Profile::named(profile).unwrap().generate(request);
        let judge = |target: &Module| {
            let inputs = Inputs::Given(&program.inputs, None);
            oracle.class(oracle.judge(&Side::new(&source), &Side::new(target), program.entry, inputs).symptom.verdict)
        };
        let mut target = source.clone();
        pipeline.run(&mut target);
        assert_eq!(judge(&target), Class::Clean, "seed {seed}");
        let added = target.find_all(target.root(), |op| target.kind(op) == kind && op.index() >= source.op_capacity());
        !added.is_empty() && {
            damage(&mut target, choices.pick(&added));
            judge(&target) == Class::Finding
        }
    };
    let count = (0..CASES).filter(is_caught).count();
    println!("{passes}: a lost {} is caught in {count} of {CASES} cases", kind.name());
    count
}

const MAPPING: &str = "gpu-map-forall-to-blocks,gpu-map-nested-forall-to-threads";

#[test]
fn a_dropped_barrier_is_caught() {
    for (profile, passes) in [("gpu-foralls", MAPPING), ("gpu-kernels", "gpu-lower-all-reduce")] {
        assert!(caught(profile, passes, OpKind::GpuBarrier, Module::erase) >= 10, "{passes}");
    }
}

#[test]
fn a_dropped_predicate_is_caught() {
    let always = |module: &mut Module, branch| {
        let truth = Builder::before(module, branch).const_int(1, Type::I1);
        module.set_operand(branch, 0, truth);
    };
    for (profile, passes) in
        [("gpu-foralls", MAPPING), ("gpu-parallel", "scf-parallel-to-mapped-forall{tile-sizes=4,3}")]
    {
        assert!(caught(profile, passes, OpKind::ScfIf, always) >= 10, "{passes}");
    }
}
