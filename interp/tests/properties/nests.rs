//! Compares nests with the plain path. One random computation is written as `for` loops, as a parallel loop, over vectors, or as a
//! `linalg.generic`, with sizes that need several tiles, and operands that may alias or be out of bounds.

use std::sync::atomic::{AtomicU32, Ordering};

use loopcheck_interp::{Argument, Array, Options, Scalar};
use loopcheck_ir::{FloatKind, parse};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;

const SHAPE: [usize; 2] = [45, 80];
const SIZES: &[[i64; 3]] = &[
    [1, 1, 40],
    [2, 3, 4],
    [5, 5, 5],
    [3, 37, 2],
    [19, 11, 13],
    [40, 33, 1],
    [1, 41, 29],
    [7, 1, 43],
    [2, 46, 3],
    [4, 0, 4],
];

/// The subscripts of an operand, in the loops `%i`, `%j` and `%k`.
const SUBSCRIPTS: &[&str] = &[
    "%i, %j",
    "%i, %j",
    "%i, %j",
    "%i, %k",
    "%k, %j",
    "%j, %i",
    "%i, 0",
    "0, %j",
    "1, 1",
    "%i, %j + %k",
    "%i, %j + 1",
    "%i, %j * 2",
    "%i, %j * 2 + 1",
    "44 - %i, %j",
    "%k, %k",
    "%i floordiv 2, %j mod 7",
];

/// `$a` and `$b` stand for earlier values, and `$t` for their type.
const FLOAT_OPS: &[&str] = &[
    "arith.addf $a, $b",
    "arith.addf $a, $b",
    "arith.mulf $a, $b",
    "arith.subf $a, $b",
    "arith.divf $a, $b",
    "arith.maximumf $a, $b",
    "arith.minnumf $a, $b",
    "math.fma $a, $b, $a",
    "math.exp $a",
    "arith.negf $a",
    "arith.addf $a, $b fastmath<fast>",
];
const INT_OPS: &[&str] = &[
    "arith.addi $a, $b",
    "arith.addi $a, $b",
    "arith.muli $a, $b",
    "arith.subi $a, $b",
    "arith.maxsi $a, $b",
    "arith.xori $a, $b",
    "arith.muli $a, $b overflow<nsw>",
    "arith.divsi $a, $b",
    "arith.shli $a, $b",
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Loops,
    /// The result is carried through all loops, and stored after them.
    Carried,
    Vectors,
    /// The loops `%i` and `%j` are one parallel loop.
    Parallel,
    GenericOnBuffers,
    GenericOnTensors,
}

#[derive(Debug)]
struct Computation {
    form: Form,
    element: &'static str,
    sizes: [i64; 3],
    /// The buffer and the subscripts of two inputs and the output.
    operands: [(&'static str, &'static str); 3],
    ops: Vec<(Index, [Index; 2])>,
    /// The last op combines the output with an earlier value.
    accumulates: bool,
    outer: &'static str,
}

impl Computation {
    /// The ops that compute `%new` from `%x0`, `%x1` and `%x2`, the old value of the output.
    fn payload(&self, ty: &str) -> String {
        let mut values = vec!["%x0".to_owned(), "%x1".into()];
        values.extend((!self.accumulates && self.ops.len() > 1).then(|| "%x2".into()));
        let mut text = String::new();
        for (number, (op, [a, b])) in self.ops.iter().enumerate() {
            let is_last = number + 1 == self.ops.len();
            let result = if is_last { "%new".into() } else { format!("%v{number}") };
            let mut operands = [a.get::<String>(&values).as_str(), values.last().unwrap()];
            if is_last && self.accumulates {
                operands[0] = "%x2";
            }
            operands.rotate_left(b.index(2));
            let op = op.get(if self.element.contains('f') { FLOAT_OPS } else { INT_OPS });
            text += &format!("{result} = {} : {ty}\n", op.replace("$a", operands[0]).replace("$b", operands[1]));
            values.push(result);
        }
        text
    }

    fn loops(&self, memref: &str) -> String {
        let ([i, j, k], element, (output, place)) = (self.sizes, self.element, self.operands[2]);
        let (ty, kind, types, step) = match self.form {
            Form::Vectors => (format!("vector<4x{element}>"), "vector_", format!("{memref}, vector<4x{element}>"), 4),
            _ => (element.into(), "", memref.into(), 1),
        };
        let load = |at: usize| {
            format!("%x{at} = affine.{kind}load {}[{}] : {types}\n", self.operands[at].0, self.operands[at].1)
        };
        let body = load(0) + &load(1);
        if self.form == Form::Carried {
            return format!(
                "%start = affine.load {output}[0, 0] : {memref}
                 %all = affine.for %i = 0 to {i} iter_args(%a = %start) -> {ty} {{
                   %plane = affine.for %j = 0 to {j} iter_args(%b = %a) -> {ty} {{
                     %row = affine.for %k = 0 to {k} iter_args(%x2 = %b) -> {ty} {{ {body} {} affine.yield %new : {ty} }}
                     affine.yield %row : {ty}
                   }}
                   affine.yield %plane : {ty}
                 }}
                 affine.store %all, {output}[0, %p] : {memref}",
                self.payload(&ty)
            );
        }
        let old = if self.payload(&ty).contains("%x2") { load(2) } else { String::new() };
        let (outer, end) = match self.form {
            Form::Parallel => (format!("affine.parallel (%i, %j) = (0, 0) to ({i}, {j}) {{"), "}"),
            _ => (format!("affine.for %i = 0 to {i} {{ affine.for %j = 0 to {j} step {step} {{"), "} }"),
        };
        format!(
            "{outer} affine.for %k = 0 to {k} {{
               {body} {old} {} affine.{kind}store %new, {output}[{place}] : {types}
             }} {end}",
            self.payload(&ty)
        )
    }

    fn generic(&self, memref: &str) -> String {
        let ([i, j, k], element, on_tensors) = (self.sizes, self.element, self.form == Form::GenericOnTensors);
        let (mut text, mut types) = (format!("%space = memref.alloc() : memref<{i}x{j}x{k}xi8>\n"), Vec::new());
        for (at, (buffer, subscripts)) in self.operands.into_iter().enumerate() {
            let size = |(subscript, whole): (&str, usize)| {
                ["%i", "%j", "%k"]
                    .iter()
                    .position(|&it| it == subscript)
                    .map_or(whole, |it| whole.min(self.sizes[it] as usize))
            };
            let sizes: Vec<_> = subscripts.split(", ").zip(SHAPE).map(size).collect();
            let view = format!("memref<?x?x{element}, strided<[80, 1]>>");
            text += &format!(
                "%rows{at} = arith.constant {} : index\n%columns{at} = arith.constant {} : index
                 %view{at} = memref.subview {buffer}[0, 0] [%rows{at}, %columns{at}] [1, 1] : {memref} to {view}
                 %tensor{at} = bufferization.to_tensor %view{at} : {view} to tensor<?x?x{element}>\n",
                sizes[0], sizes[1]
            );
            types.push(view);
        }
        let maps =
            self.operands.map(|(_, it)| format!("affine_map<(i, j, k) -> ({})>", it.replace('%', ""))).join(", ");
        let kind = |name| if self.operands[2].1.contains(name) { "\"parallel\"" } else { "\"reduction\"" };
        let (name, ty) =
            if on_tensors { ("tensor", format!("tensor<?x?x{element}>")) } else { ("view", types[0].clone()) };
        let space = if on_tensors { format!("tensor<{i}x{j}x{k}xi8>") } else { format!("memref<{i}x{j}x{k}xi8>") };
        format!(
            "{text} %empty = tensor.empty() : tensor<{i}x{j}x{k}xi8>
             {} linalg.generic {{indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, {maps}], iterator_types = [{}]}}
               ins({}, %{name}0, %{name}1 : {space}, {ty}, {ty}) outs(%{name}2 : {ty}) {{
             ^bb0(%unused: i8, %x0: {element}, %x1: {element}, %x2: {element}):
               {} linalg.yield %new : {element}
             }} {}",
            if on_tensors { "%result =" } else { "" },
            ["%i", "%j", "%k"].map(kind).join(", "),
            if on_tensors { "%empty" } else { "%space" },
            self.payload(element),
            match on_tensors {
                true => format!(
                    "-> {ty}\nbufferization.materialize_in_destination %result in writable %view2 : ({ty}, {}) -> ()",
                    types[2]
                ),
                false => String::new(),
            },
        )
    }

    fn text(&self) -> String {
        let memref = format!("memref<45x80x{}>", self.element);
        let is_generic = matches!(self.form, Form::GenericOnBuffers | Form::GenericOnTensors);
        let body = if is_generic { self.generic(&memref) } else { self.loops(&memref) };
        format!("func.func @f(%A: {memref}, %B: {memref}, %C: {memref}) {{ {} {{ {body} }} return }}", self.outer)
    }

    fn buffer(&self, salt: usize, has_poison: bool) -> Argument {
        let cell = |at: usize| match (self.element, (at * 37 + salt) as i64 % 211 - 30) {
            _ if has_poison && at % 97 == 2 => Scalar::POISON,
            ("f16", value) => Scalar::float(value as f64 / 7.0, FloatKind::F16),
            ("f32", value) => Scalar::float(value as f64 / 7.0, FloatKind::F32),
            ("f64", value) => Scalar::float(value as f64 / 7.0, FloatKind::F64),
            (int, value) => Scalar::int(value, int[1..].parse().unwrap()),
        };
        Array::from_shape_fn(&SHAPE[..], |at| cell(at[0] * SHAPE[1] + at[1])).into()
    }
}

fn computation() -> impl Strategy<Value = Computation> {
    use Form::*;
    let operand = |buffers: &'static [&'static str]| (select(buffers), select(SUBSCRIPTS));
    let outer = &[
        "affine.for %p = 0 to 2",
        "affine.for %p = 0 to 1",
        "affine.parallel (%p) = (0) to (1)",
        "affine.parallel (%p) = (0) to (2)",
    ];
    (
        select(&[Loops, Loops, Carried, Vectors, Parallel, GenericOnBuffers, GenericOnTensors][..]),
        select(&["f32", "f32", "f64", "f16", "i32", "i64", "i8", "i13"][..]),
        select(SIZES),
        [operand(&["%A"]), operand(&["%A", "%B", "%B", "%C"]), operand(&["%C"])],
        vec(any::<(Index, [Index; 2])>(), 1..4),
        any::<bool>(),
        select(&outer[..]),
    )
        .prop_map(|(form, element, sizes, operands, ops, accumulates, outer)| Computation {
            form,
            element,
            sizes,
            operands,
            ops,
            accumulates,
            outer,
        })
}

#[test]
fn nests_agree_with_the_plain_path() {
    const CASES: u32 = 1200;
    let (faster, stopped) = (AtomicU32::new(0), AtomicU32::new(0));
    let fuel = prop_oneof![19 => Just(1 << 24), 1 => 100..5000u64];
    let cases = (computation(), prop::bool::weighted(0.2), fuel);
    let outcome = TestRunner::new(super::seeded(CASES)).run(&cases, |(computation, has_poison, fuel)| {
        // The verifier refuses some maps that are out of bounds.
        let module = parse(&computation.text()).map_err(|_| TestCaseError::reject("not valid"))?;
        let input = [computation.buffer(1, has_poison), computation.buffer(5, false), computation.buffer(77, false)];
        let options = Options { fuel, ..Options::default() };
        let [plain, eager] = super::paths::assert_paths_agree(&module, module.functions()[0], &input, &options);
        faster.fetch_add((eager.effort < plain.ops_executed).into(), Ordering::Relaxed);
        stopped.fetch_add(plain.stop.is_some().into(), Ordering::Relaxed);
        Ok(())
    });
    outcome.unwrap();
    let [faster, stopped] = [faster, stopped].map(AtomicU32::into_inner);
    assert!(faster > CASES / 6 && stopped > CASES / 6, "{faster} ran as nests, and {stopped} stopped");
}
