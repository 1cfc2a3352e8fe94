//! Generates `linalg.generic` ops on tensors or buffers, with varied indexing maps and reductions.

use loopcheck_ir::Type;
use loopcheck_ir::dialect::arith::AtomicKind;

use super::scripts::Script;
use super::{kinds, named};
use crate::text::{Feed, Size, Text, Value, list, op, put, typed};

pub type Container = fn(&[i64], Type) -> Type;

/// The iteration space of one op.
pub struct Space {
    pub ranges: Vec<Size>,
    pub is_reduced: Vec<bool>,
}

pub fn any(text: &mut Text) {
    let container = container(text);
    if text.chance(30) {
        named::simple(text, container)
    } else {
        generic(text, container, None)
    };
    // The result of an op with overlapping operands depends on the order of its iterations. Only the built-in passes
    // promise to keep that order.
    if !text.request.steps.is_empty() && text.chance(8) {
        overlapping(text);
    }
}

/// Writes one op, and a transform script for it.
pub fn scripted(text: &mut Text, script: Script) {
    let container = if script == Script::Tile || script == Script::Vectorize { container(text) } else { Type::tensor };
    let is_named = !script.needs_reduction() && text.chance(25);
    let space = if is_named { named::simple(text, container) } else { generic(text, container, Some(script)) };
    text.script = script.write(text, &space);
}

pub fn container(text: &mut Text) -> Container {
    if text.chance(30) { Type::memref } else { Type::tensor }
}

/// The range of each of `count` loops. Most fit the vector sizes that a built-in pass was given.
pub fn ranges(text: &mut Text, count: usize) -> Vec<Size> {
    let (lanes, is_for_tool) = (text.option("vector-sizes"), text.request.steps.is_empty());
    let range = |level| {
        let given: Option<i64> = lanes.get(level).copied().filter(|_| !text.chance(3));
        let size = text.between(1, given.unwrap_or(if count > 3 { 3 } else { 6 }).min(6));
        match text.chance(if given.is_some() || is_for_tool { 20 } else { 2 }) {
            true => Size([size, text.between(0, size - 1), size + text.between(0, 1)]),
            false => Size::fixed(size),
        }
    };
    (0..count).map(range).collect()
}

/// Writes `head`, which is followed by the op's region if it has one, and returns the op's results.
pub fn results(text: &mut Text, outputs: &[Value], head: &str) -> Vec<Value> {
    let results: Vec<Value> =
        outputs.iter().filter(|it| it.ty.as_tensor().is_some()).map(|it| text.fresh(it.ty)).collect();
    put!(text, "{}{}{head}", list(&results), if results.is_empty() { "" } else { " = " });
    text.results.extend(&results);
    results
}

pub fn arrow(results: &[Value]) -> String {
    if results.is_empty() { String::new() } else { format!("-> ({})", list(results.iter().map(|result| result.ty))) }
}

/// The subscripts of an operand, each with the size of its dimension.
type Subscripts = Vec<(String, Size)>;

fn projected_permutation(
    text: &mut Text,
    ranges: &[Size],
    mut keeps: impl FnMut(&mut Text, usize) -> bool,
) -> Subscripts {
    let order = kinds::order(text, ranges.len(), 30);
    order.into_iter().filter(|&level| keeps(text, level)).map(|level| (format!("d{level}"), ranges[level])).collect()
}

/// Draws subscripts that are not a projected permutation, such as `d0 + d1`. Returns `None` if a loop that it picks has
/// a dynamic range.
fn complex_subscript(text: &mut Text, ranges: &[Size]) -> Option<Subscripts> {
    let [a, b] = [(); 2].map(|()| text.choices().below(ranges.len()));
    let (last_a, last_b, by) = (ranges[a].as_static()? - 1, ranges[b].as_static()? - 1, text.between(2, 3));
    let (subscript, last) = match text.choices().below(6) {
        0 => (format!("d{a} floordiv {by}"), last_a / by),
        1 => (format!("d{a} * {by} + d{b}"), last_a * by + last_b),
        2 => (format!("d{a} + d{b}"), last_a + last_b),
        3 => (format!("{last_a} - d{a}"), last_a),
        4 => (format!("d{a} + {by}"), last_a + by),
        _ => return Some(vec![(format!("d{a}"), ranges[a]); 2]),
    };
    Some(vec![(subscript, Size::fixed(last + 1))])
}

/// Computes a random expression of `cells`, which are block arguments of one type.
fn term(text: &mut Text, cells: &[Value], loops: usize) -> Value {
    let (mut value, ty) = (cells[0], cells[0].ty);
    let is_float = ty.float_kind().is_some();
    let mut operands = cells[1..].to_vec();
    match text.choices().below(8) {
        0..4 => {}
        4 => operands.push(text.scalar(ty, Feed::Any)),
        5 => operands.push(text.constant(-3, ty)),
        _ => {
            let level = text.choices().below(loops);
            let index = op!(text, Type::Index, "linalg.index {level} : index");
            let integer = if is_float { Type::I32 } else { ty };
            let index = op!(text, integer, "arith.index_cast {index} : index to {integer}");
            operands.push(if is_float { op!(text, ty, "arith.sitofp {index} : i32 to {ty}") } else { index });
        }
    }
    for operand in operands {
        let names = if is_float { ["mulf", "mulf", "addf", "subf"] } else { ["muli", "muli", "xori", "subi"] };
        value = match names.get(text.choices().below(5)) {
            Some(name) => op!(text, ty, "arith.{name} {value}, {operand} : {ty}"),
            None => {
                let is_less = op!(
                    text,
                    Type::I1,
                    "arith.{}, {value}, {operand} : {ty}",
                    if is_float { "cmpf olt" } else { "cmpi slt" }
                );
                op!(text, ty, "arith.select {is_less}, {operand}, {value} : {ty}")
            }
        };
    }
    value
}

fn generic(text: &mut Text, container: Container, script: Option<Script>) -> Space {
    let (element, loops) = (kinds::element(text), text.pick(&[1, 2, 2, 2, 3, 3]));
    let (mut ranges, needs_reduction) = (ranges(text, loops), script.is_some_and(Script::needs_reduction));
    let mut is_reduced = vec![false; loops];
    if needs_reduction || text.chance(65) {
        let level = if text.chance(60) { loops - 1 } else { text.choices().below(loops) };
        is_reduced[level] = true;
        match script {
            Some(Script::SplitReduction) => ranges[level] = Size::fixed(6),
            _ => is_reduced[0] |= text.chance(30),
        }
    }
    let outputs = if !needs_reduction && text.chance(15) { 2 } else { 1 };
    let kinds: Vec<AtomicKind> = (0..outputs).map(|_| kinds::kind(text, element)).collect();
    let feed = if kinds.contains(&AtomicKind::MulF) { Feed::Factors } else { Feed::Any };

    let mut maps = vec![projected_permutation(text, &ranges, |_, _| true)];
    for _ in 0..text.between(0, 2) {
        let complex = text.chance(20).then(|| complex_subscript(text, &ranges)).flatten();
        maps.push(complex.unwrap_or_else(|| projected_permutation(text, &ranges, |text, _| !text.chance(35))));
    }
    let (inputs, divides) = (maps.len(), maps.len() > 1 && element.float_kind().is_none() && text.chance(20));
    maps.extend(kinds.iter().map(|_| projected_permutation(text, &ranges, |_, level| !is_reduced[level])));
    let operand = |(position, map): (usize, &Subscripts)| {
        let feed = if divides && position == inputs - 1 { Feed::Positive } else { feed };
        text.array(container, &map.iter().map(|(_, size)| *size).collect::<Vec<_>>(), element, feed)
    };
    let operands: Vec<Value> = maps.iter().enumerate().map(operand).collect();

    let dimensions = list((0..loops).map(|level| format!("d{level}")));
    let maps =
        list(maps.iter().map(|map| format!("affine_map<({dimensions}) -> ({})>", list(map.iter().map(|it| &it.0)))));
    let iterators =
        list(is_reduced.iter().map(|&is_reduced| if is_reduced { "\"reduction\"" } else { "\"parallel\"" }));
    let (ins, outs) = (typed(&operands[..inputs]), typed(&operands[inputs..]));
    let head =
        format!("linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}} ins({ins}) outs({outs})");
    let results = results(text, &operands[inputs..], &head);
    let cells: Vec<Value> = operands.iter().map(|_| text.fresh(element)).collect();
    put!(text, "{{\n^bb0({}):", list(cells.iter().map(|cell| format!("{cell}: {element}"))));
    let mut term =
        if feed == Feed::Factors { cells[0] } else { term(text, &cells[..inputs - usize::from(divides)], loops) };
    if divides {
        let name = text.pick(&["divsi", "divui", "remsi", "remui"]);
        term = op!(text, element, "arith.{name} {term}, {} : {element}", cells[inputs - 1]);
    }
    let next = |(&kind, &old): (&AtomicKind, &Value)| match text.choices().below(16) {
        0..10 => kinds::combine(text, kind, old, term),
        10.. if !is_reduced.contains(&true) => term,
        _ => kinds::combine(text, kind, term, old),
    };
    let yielded: Vec<Value> = kinds.iter().zip(&cells[inputs..]).map(next).collect();
    put!(text, "linalg.yield {}\n}} {}", typed(&yielded), arrow(&results));
    Space { ranges, is_reduced }
}

/// Writes an op whose output is its input, or the last element of that. Any other overlap would be a race.
fn overlapping(text: &mut Text) {
    let (cells, reduces) = (text.between(2, 4), text.between(0, 1) == 1);
    let buffer = text.array(Type::memref, &[Size::fixed(cells)], Type::I32, Feed::Any);
    let (whole, last) = (buffer.ty, cells - 1);
    if reduces {
        let cell = format!("memref<i32, strided<[], offset: {last}>>");
        let output = op!(text, whole, "memref.subview {buffer}[{last}] [1] [1] : {whole} to {cell}");
        put!(text, "linalg.reduce {{ arith.addi }} ins({buffer} : {whole}) outs({output} : {cell}) dimensions = [0]");
    } else {
        put!(text, "linalg.add ins({buffer}, {buffer} : {whole}, {whole}) outs({buffer} : {whole})");
    }
}
