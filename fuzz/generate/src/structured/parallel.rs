//! Generates `scf.parallel` loops with reductions of every kind, over ranges that may be empty or have one element.

use loopcheck_ir::Type;
use loopcheck_ir::dialect::arith::AtomicKind;

use super::kinds;
use crate::text::{Feed, Size, Text, Value, list, op, put, typed};

/// The size of each buffer dimension. Every induction variable stays below it.
const CELLS: i64 = 7;

#[derive(Clone, Copy)]
struct Reduction {
    kind: AtomicKind,
    element: Type,
    /// Whether a minimum or maximum is written as a comparison and a select.
    selects: bool,
    /// Whether the combiner uses its arguments in reverse order.
    is_swapped: bool,
}

pub fn reductions(text: &mut Text) {
    // Upstream's conversion to OpenMP fails for the whole module if it does not recognise one combiner, so an external
    // tool mostly gets combiners that it does.
    let known_combiners_only = text.request.steps.is_empty() && text.chance(85);
    let reduction = |text: &mut Text| {
        let element = if !known_combiners_only && text.chance(8) { Type::Index } else { kinds::element(text) };
        let kind = match kinds::kind(text, element) {
            AtomicKind::MaxNumF if known_combiners_only => AtomicKind::MaximumF,
            AtomicKind::MinNumF if known_combiners_only => AtomicKind::MinimumF,
            kind => kind,
        };
        Reduction {
            kind,
            element,
            selects: known_combiners_only || text.chance(50),
            is_swapped: !known_combiners_only && text.chance(15),
        }
    };
    let reductions: Vec<_> = (0..text.pick(&[1, 1, 1, 2, 3, 0])).map(|_| reduction(text)).collect();
    let results = parallel(text, &reductions, &[]);
    text.results.extend(results);
}

fn combiner(text: &mut Text, reduction: Reduction) {
    use AtomicKind::*;
    let (ty, mut both) = (reduction.element, [(); 2].map(|()| text.fresh(reduction.element)));
    put!(text, "{{\n^bb0({}: {ty}, {}: {ty}):", both[0], both[1]);
    both.rotate_left(reduction.is_swapped.into());
    let [lhs, rhs] = both;
    // The first two predicates are true if the first operand is the result, and the last two if the second is.
    let predicates = match reduction.kind {
        MaxS => ["cmpi sgt", "cmpi sge", "cmpi slt", "cmpi sle"],
        MinS => ["cmpi slt", "cmpi sle", "cmpi sgt", "cmpi sge"],
        MaxU => ["cmpi ugt", "cmpi uge", "cmpi ult", "cmpi ule"],
        MinU => ["cmpi ult", "cmpi ule", "cmpi ugt", "cmpi uge"],
        MaximumF => ["cmpf ogt", "cmpf uge", "cmpf olt", "cmpf ule"],
        MinimumF => ["cmpf olt", "cmpf ule", "cmpf ogt", "cmpf uge"],
        _ => [""; 4],
    };
    let which = text.choices().below(4);
    let combined = if reduction.selects && !predicates[which].is_empty() {
        // With a NaN or zeros of both signs, the result of a comparison and a select would depend on the order.
        if ty.float_kind().is_some() {
            (text.excluded.nan, text.excluded.both_zeros) = (true, true);
        }
        let holds = op!(text, Type::I1, "arith.{}, {lhs}, {rhs} : {ty}", predicates[which]);
        op!(text, ty, "arith.select {holds}, {}, {} : {ty}", both[which / 2], both[1 - which / 2])
    } else {
        kinds::combine(text, reduction.kind, lhs, rhs)
    };
    put!(text, "scf.reduce.return {combined} : {ty}\n}}");
}

/// Writes a loop inside the loops with the induction variables `outer`. Its iterations access distinct elements.
fn parallel(text: &mut Text, reductions: &[Reduction], outer: &[Value]) -> Vec<Value> {
    let rank = if outer.is_empty() { text.between(1, 2) } else { 1 };
    let bounds = |text: &mut Text| {
        let (lower, upper) = (text.pick(&[0, 0, 1, 2]), text.between(3, CELLS));
        let uppers =
            if text.chance(40) { Size([upper, lower + 1, text.pick(&[upper, lower, -1])]) } else { Size::fixed(upper) };
        [Size::fixed(lower), uppers, Size::fixed(text.pick(&[1, 1, 1, 2, 3]))].map(|size| text.index(size))
    };
    let bounds: Vec<[Value; 3]> = (0..rank).map(|_| bounds(text)).collect();
    let [lower, upper, step] = [0, 1, 2].map(|part| list(bounds.iter().map(|bounds| bounds[part])));
    let own: Vec<Value> = bounds.iter().map(|_| text.fresh(Type::Index)).collect();
    let inits: Vec<Value> = reductions.iter().map(|it| text.scalar(it.element, kinds::feed(it.kind))).collect();
    let results: Vec<Value> = inits.iter().map(|init| text.fresh(init.ty)).collect();
    let head = format!("scf.parallel ({}) = ({lower}) to ({upper}) step ({step})", list(&own));
    match inits[..] {
        [] => put!(text, "{head} {{"),
        _ => put!(
            text,
            "{} = {head} init ({}) -> ({}) {{",
            list(&results),
            list(&inits),
            list(inits.iter().map(|it| it.ty))
        ),
    }
    let ivs = [outer, &own].concat();
    let (sizes, at) = (vec![Size::fixed(CELLS); ivs.len()], list(&ivs));
    let load = |text: &mut Text, element, feed| {
        let buffer = text.array(Type::memref, &sizes, element, feed);
        (buffer, op!(text, element, "memref.load {buffer}[{at}] : {}", buffer.ty))
    };
    if reductions.is_empty() || text.chance(40) {
        let (buffer, old) = load(text, Type::I32, Feed::Any);
        let new = kinds::combine(text, AtomicKind::MulI, old, old);
        put!(text, "memref.store {new}, {buffer}[{at}] : {}", buffer.ty);
    }
    let terms = match ivs.len() == 1 && text.chance(25) {
        true => parallel(text, reductions, &ivs),
        false => reductions.iter().map(|it| load(text, it.element, kinds::feed(it.kind)).1).collect(),
    };
    for (position, &reduction) in reductions.iter().enumerate() {
        put!(text, "{}", if position == 0 { format!("scf.reduce({})", typed(&terms)) } else { ",".into() });
        combiner(text, reduction);
    }
    put!(text, "}}");
    results
}
