//! Makes a function whose signature the passes changed comparable with its source.
//!
//! A copy of the target gets one more function, the *adapter*. It takes what the source takes, converts that, calls the
//! changed function, and converts back what the source gives. Where the two signatures could correspond in more than one
//! way, there is no adapter.

mod buffers;
mod equivalent;
mod form;
mod llvm;
mod plan;
mod values;

use loopcheck_ir::dialect::func::Func;
use loopcheck_ir::program::unused_symbol;
use loopcheck_ir::{Attr, Builder, Module, OpKind, ValueId};

use self::form::{Convention, Form, Passing};
use self::plan::{Plan, Returned};
use crate::side::Side;

/// A target with an adapter. Its other ops have the ids and the locations that they have in the target.
pub(crate) struct Adapted {
    pub module: Module,
    pub adapter: Func,
    /// Whether the changed function gets copies of buffers. Then arguments that are one buffer would come apart.
    pub copies_buffers: bool,
}

impl Adapted {
    /// Adapts `changed` of `target` to the signature of `function` of `source`.
    pub fn new(source: &Side, function: Func, target: &Side, changed: Func) -> Option<Self> {
        let plan = Plan::new(source.module, function, target.module, changed)?;
        let copies_buffers = plan.arguments.iter().any(|it| matches!(it.form, Form::Copy(..)));
        if copies_buffers && may_free_arguments(source, function) {
            return None;
        }
        let mut module = target.module_for(changed);
        let name = unused_symbol(&module, &format!("{}.adapter", changed.name(&module)));
        let adapter = build(&mut Builder::before(&mut module, changed.0), &name, &plan, changed);
        Some(Self { module, adapter, copies_buffers })
    }

    pub fn side(&self) -> Side<'_> {
        let mut side = Side::new(&self.module);
        side.adapter = Some(self.adapter);
        side
    }
}

/// The adapter would read its copy of such an argument after the call.
fn may_free_arguments(source: &Side, function: Func) -> bool {
    use OpKind::*;
    let module = source.module;
    let is_own = |&buffer: &ValueId| {
        module.defining_op(buffer).is_some_and(|op| matches!(module.kind(op), MemRefAlloc | MemRefRealloc | GpuAlloc))
    };
    let frees_another = |op| {
        let mut buffers = module.operands(op).iter().filter(|&&it| module.type_of(it).as_memref().is_some());
        matches!(module.kind(op), MemRefDealloc | MemRefRealloc | GpuDealloc | BufferizationDealloc)
            && !buffers.all(is_own)
    };
    source.reachable_symbols(function.0).into_iter().any(|it| !module.find_all(it, frees_another).is_empty())
}

fn build(builder: &mut Builder, name: &str, plan: &Plan, changed: Func) -> Func {
    let inputs: Vec<_> = plan.arguments.iter().map(|it| it.outer).collect();
    let adapter = builder.func(name, &inputs, &[]);
    let body = builder.body(adapter.0);
    let builder = &mut builder.at_end(body);

    let mut outer: Vec<(&Passing, ValueId)> = plan.arguments.iter().zip(builder.arguments(body).to_vec()).collect();
    for result in &plan.results {
        if let Returned::OutParameter(passing) = result {
            outer.push((passing, buffers::allocate(builder, OpKind::MemRefAlloc, passing.outer, &[])));
        }
    }
    let is_argument = |position| position < plan.arguments.len();
    let inner: Vec<_> = (outer.iter().enumerate())
        .map(|(position, &(passing, value))| pass(builder, passing, value, is_argument(position)))
        .collect();
    let mut given = call(builder, plan, changed, &inner.concat()).into_iter();
    for (&(passing, value), inner) in outer.iter().zip(&inner) {
        if let Form::Copy(placement) = &passing.form {
            buffers::copy_back(builder, placement, inner[0], value);
        }
    }

    let mut out_parameters = outer[plan.arguments.len()..].iter();
    let mut result = |result: &Returned| match result {
        Returned::Result(passing) => receive(builder, passing, given.next().expect("the plan has a value for it")),
        Returned::OutParameter(_) => out_parameters.next().expect("a buffer was made for it").1,
        Returned::Argument(position) => outer[*position].1,
    };
    let results: Vec<_> = plan.results.iter().map(&mut result).collect();
    builder.simple(OpKind::Return, &results);
    let signature = Attr::signature(&inputs, &builder.types_of(&results));
    builder.set_attr(adapter.0, "function_type", signature);
    adapter
}

/// The arguments of the changed function that stand for `value`.
fn pass(builder: &mut Builder, passing: &Passing, value: ValueId, has_contents: bool) -> Vec<ValueId> {
    match &passing.form {
        Form::Value => vec![values::convert(builder, value, passing.inner[0])],
        Form::Copy(placement) => vec![buffers::copy(builder, placement, value, passing.inner[0], has_contents)],
        Form::Llvm(form) => llvm::pass(builder, *form, value, &passing.inner),
    }
}

fn receive(builder: &mut Builder, passing: &Passing, value: ValueId) -> ValueId {
    match &passing.form {
        Form::Value => values::convert(builder, value, passing.outer),
        Form::Copy(placement) => buffers::copy_result(builder, placement, value, passing.outer),
        Form::Llvm(form) => llvm::receive(builder, *form, value, passing.outer),
    }
}

/// Calls the changed function, and gives one value for each [`Returned::Result`].
fn call(builder: &mut Builder, plan: &Plan, changed: Func, arguments: &[ValueId]) -> Vec<ValueId> {
    let (name, results) = (changed.name(builder).to_owned(), changed.signature(builder).results.clone());
    if plan.convention == Convention::Builtin {
        let call = builder.call(&name, arguments, &results);
        return builder.results(call).to_vec();
    }
    let returned = |result: &Returned| if let Returned::Result(it) = result { Some(it.inner[0]) } else { None };
    llvm::call(builder, &name, arguments, &results, &Vec::from_iter(plan.results.iter().filter_map(returned)))
}
