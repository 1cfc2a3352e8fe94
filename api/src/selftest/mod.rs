//! Tests an adapter on a fixed set of kernels: tables of single ops, and generated programs of fixed seeds.

mod tables;

use loopcheck_campaign::Programs;
use loopcheck_gpu_check::{Adapter, CannotTell};
use loopcheck_ir::{Module, PrintOptions, parse, print};
use loopcheck_oracle::{Backend, BackendError, Backends, Class, Inputs, Oracle, Outcome, Side, Subject, open_gpu};
use loopcheck_transforms::Pipeline;

use crate::gpu::shaders;
use crate::{Context, Error, Usage};

/// The start of a name, the generator's profile, the passes that make the launches, and the number of seeds.
const GENERATED: [(&str, &str, &str, u64); 5] = [
    ("kernels", "gpu-kernels", "gpu-kernel-outlining", 40),
    ("reductions", "gpu-kernels", "gpu-lower-all-reduce", 10),
    ("foralls", "gpu-foralls", "gpu-map-forall-to-blocks,gpu-map-nested-forall-to-threads", 30),
    ("parallel", "gpu-parallel", "gpu-pipeline", 20),
    ("affine", "affine-kernels", "gpu-pipeline", 20),
];

pub enum KernelResult {
    Agrees,
    NoResult(BackendError),
    /// The reference did not run the program to its end, so the adapter did not get it.
    NoReference(Outcome),
    Mismatch(Outcome),
}

/// A self-test whose adapter is open and probed, and whose kernels have yet to run.
pub struct ReadySelfTest {
    pub adapter: Adapter,
    /// What each probe tests, and whether the adapter computes that as IEEE 754 does.
    pub probes: Vec<(String, Result<bool, CannotTell>)>,
    kernels: Vec<(String, Module)>,
    oracle: Oracle,
}

pub struct SelfTest {
    pub kernels: Vec<(String, KernelResult)>,
    has_failed_probe: bool,
}

/// Whether the driver hung or failed. A missing feature, a limit and inexact floats are no failures.
fn is_failure(error: &CannotTell) -> bool {
    matches!(error, CannotTell::Timeout(_) | CannotTell::Died(_) | CannotTell::Driver(_) | CannotTell::Unavailable(_))
}

impl SelfTest {
    pub fn class(&self) -> Class {
        let any = |test: fn(&KernelResult) -> bool| self.kernels.iter().any(|(_, result)| test(result));
        let has_failed = any(|it| matches!(it, KernelResult::NoResult(BackendError::Gpu(error)) if is_failure(error)));
        if any(|it| matches!(it, KernelResult::Mismatch(_))) {
            Class::Finding
        } else if has_failed || self.has_failed_probe || !any(|it| matches!(it, KernelResult::Agrees)) {
            Class::Inconclusive
        } else {
            Class::Clean
        }
    }
}

impl ReadySelfTest {
    pub fn kernel_count(&self) -> usize {
        self.kernels.len()
    }

    fn result(&self, module: &Module) -> KernelResult {
        let (side, main) = (Side::new(module), module.function("main").expect("each program has a @main"));
        let mut judgement = self.oracle.judge(&side, &side, main, Inputs::Given(&[Vec::new()], None));
        match judgement.left_out.pop() {
            _ if self.oracle.is_finding(&judgement.outcome) => KernelResult::Mismatch(judgement.outcome),
            Some((_, error)) => KernelResult::NoResult(error),
            None if judgement.backends.contains(&Backend::Gpu) => KernelResult::Agrees,
            None => KernelResult::NoReference(judgement.outcome),
        }
    }

    pub fn run(self) -> SelfTest {
        let run = |_, (name, module): &(String, Module)| (name.clone(), self.result(module));
        SelfTest {
            kernels: self.oracle.jobs.map(self.kernels.iter().collect(), run),
            has_failed_probe: self.probes.iter().any(|(_, result)| result.as_ref().is_err_and(is_failure)),
        }
    }
}

/// Whether the program has launches, and each has a form in WGSL. That is the same on every adapter.
fn is_translatable(module: &Module) -> bool {
    let shaders = shaders(module);
    !shaders.is_empty() && shaders.iter().all(|shader| matches!(shader.wgsl, Some(Ok(_))))
}

impl Context {
    /// `None` if the passes or the `@main` could not be made of it.
    fn generated_kernel(&self, profile: &str, passes: &str, seed: u64) -> Result<Option<Module>, Error> {
        let subject = Subject::BuiltIn(Pipeline::parse(passes)?);
        let cases = self.cases(seed, Some(subject.clone()), Programs::Profiles(vec![profile.into()]))?;
        let Ok(text) = cases.text(1, true) else { return Ok(None) };
        Ok(subject.apply(&parse(&text).expect("a generated program is valid"), || &text)?.ok())
    }

    /// The kernels whose names `is_wanted`. It is an error if there are none, which shows `asked`.
    fn kernels(&self, asked: &str, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<(String, Module)>, Error> {
        let tables = tables::all().into_iter().filter(|table| is_wanted(&table.name));
        let mut all =
            Vec::from_iter(tables.map(|it| (it.name.clone(), parse(&it.program()).expect("a table is valid"))));
        for (start, profile, passes, seeds) in GENERATED {
            for (seed, name) in (0..seeds).map(|seed| (seed, format!("{start}-{seed}"))).filter(|it| is_wanted(&it.1)) {
                all.extend(self.generated_kernel(profile, passes, seed)?.map(|module| (name, module)));
            }
        }
        all.retain(|(_, module)| is_translatable(module));
        if all.is_empty() { Err(Usage::NoSuchKernel(asked.into()).into()) } else { Ok(all) }
    }

    /// Opens and probes the adapter. `only` selects the kernels that have it in their names.
    pub fn selftest(&self, only: Option<&str>) -> Result<ReadySelfTest, Error> {
        let (gpu, only) = (open_gpu()?, only.unwrap_or_default());
        let kernels = self.kernels(only, |name| name.contains(only))?;
        let (adapter, probes) = (gpu.adapter().clone(), gpu.probes());
        let backends = Backends::only(Backend::Gpu, Box::new(gpu));
        Ok(ReadySelfTest {
            adapter,
            probes,
            kernels,
            oracle: Oracle { backends, ..self.oracle.with_jobs(&self.check_jobs) },
        })
    }

    /// The program of the self-test's kernel of this name. This needs no adapter.
    pub fn selftest_program(&self, name: &str) -> Result<String, Error> {
        Ok(print(&self.kernels(name, |it| it == name)?[0].1, &PrintOptions::default()))
    }
}
