//! The named ops of `linalg`: contractions, ops that move data, and convolutions with strides and dilations.

use loopcheck_ir::Type;
use loopcheck_ir::dialect::linalg::{Computation, LinalgNamed};

use super::linalg::{self, Container, Space, arrow, ranges, results};
use super::{kinds, scripts};
use crate::text::{Feed, Size, Text, Value, list, put, typed};

/// An op to generate, with its loops and subscripts in the notation of `NamedOp`.
struct Row {
    name: &'static str,
    loops: &'static str,
    subscripts: Vec<&'static str>,
    /// Whether the op casts two inputs to the type of its output.
    casts_inputs: bool,
}

#[derive(Clone, Copy)]
enum Choice {
    /// An op from the table of named ops. An elementwise op gets two loops.
    Named(LinalgNamed),
    /// An op whose maps follow from its `dimensions` or `permutation`: its name, loops, input and output.
    Listed(&'static str, &'static str, [&'static str; 2]),
}

impl Choice {
    fn row(self) -> Row {
        match self {
            Self::Listed(name, loops, subscripts) => {
                Row { name, loops, subscripts: subscripts.into(), casts_inputs: false }
            }
            Self::Named(named) => {
                let op = named.row();
                let loops = if op.is_elementwise() { "ij" } else { op.loops };
                let subscripts = op.operands.iter().map(|&it| if it == "*" { loops } else { it }).collect();
                let casts_inputs = matches!(op.payload, Computation::MultiplyAdd | Computation::Pool(_));
                Row { name: op.name, loops, subscripts, casts_inputs }
            }
        }
    }
}

const SIMPLE: &[Choice] = &[
    Choice::Named(LinalgNamed::Matmul),
    Choice::Named(LinalgNamed::Matvec),
    Choice::Named(LinalgNamed::Vecmat),
    Choice::Named(LinalgNamed::Dot),
    Choice::Named(LinalgNamed::BatchMatmul),
    Choice::Named(LinalgNamed::BatchMatvec),
    Choice::Named(LinalgNamed::BatchVecmat),
    Choice::Named(LinalgNamed::Sub),
    Choice::Named(LinalgNamed::Copy),
    Choice::Listed("linalg.reduce", "ij", ["ij", "i"]),
    Choice::Listed("linalg.reduce", "ijk", ["ijk", "j"]),
    Choice::Listed("linalg.broadcast", "ijk", ["ik", "ijk"]),
    Choice::Listed("linalg.transpose", "ijk", ["kij", "ijk"]),
];

/// An op that is listed twice is drawn twice as often. In their subscripts, `w` is the output's column, `q` the
/// filter's, and `W` the input's column that the two select.
const CONVOLUTIONS: &[LinalgNamed] = &[
    LinalgNamed::Conv1d,
    LinalgNamed::Conv1dNwcWcf,
    LinalgNamed::Conv1dNwcWcf,
    LinalgNamed::Conv1dNcwFcw,
    LinalgNamed::Conv1dNcwFcw,
    LinalgNamed::DepthwiseConv1dNwcWc,
    LinalgNamed::DepthwiseConv1dNwcWc,
    LinalgNamed::DepthwiseConv1dNcwCw,
    LinalgNamed::DepthwiseConv1dNwcWcm,
    LinalgNamed::PoolingNwcSum,
    LinalgNamed::PoolingNwcMax,
    LinalgNamed::PoolingNwcMin,
    LinalgNamed::PoolingNcwSum,
    LinalgNamed::PoolingNcwMax,
];

/// The operands of a row. The inputs of an op that casts them may be narrower than its output.
fn operands(
    text: &mut Text,
    row: &Row,
    container: Container,
    element: Type,
    feed: Feed,
    size: impl Fn(char) -> Size,
) -> Vec<Value> {
    let casts = row.casts_inputs && matches!(element, Type::I32 | Type::I64) && text.chance(25);
    let operand = |(position, letters): (usize, &&str)| {
        let element = if casts && position < 2 { Type::I8 } else { element };
        text.array(container, &letters.chars().map(&size).collect::<Vec<_>>(), element, feed)
    };
    row.subscripts.iter().enumerate().map(operand).collect()
}

fn ins_and_outs(operands: &[Value]) -> String {
    let (inputs, output) = operands.split_at(operands.len() - 1);
    format!("ins({}) outs({})", typed(inputs), typed(output))
}

pub fn simple(text: &mut Text, container: Container) -> Space {
    let (row, element) = (&text.pick(SIMPLE).row(), kinds::element(text));
    let &Row { name, loops, ref subscripts, .. } = row;
    let (ranges, kind) = (ranges(text, loops.len()), kinds::kind(text, element));
    let size = |letter| ranges[loops.find(letter).expect("a loop of the row")];
    let operands = operands(text, row, container, element, kinds::feed(kind), size);
    let (input, output) = (subscripts[0], subscripts[subscripts.len() - 1]);
    let missing_from =
        |letters: &str| list(loops.char_indices().filter(|(_, letter)| !letters.contains(*letter)).map(|it| it.0));
    let (before, after) = match name {
        "linalg.reduce" => (format!("{{ {} }}", kinds::name(kind)), format!("dimensions = [{}]", missing_from(output))),
        "linalg.broadcast" => (String::new(), format!("dimensions = [{}]", missing_from(input))),
        "linalg.transpose" => {
            (String::new(), format!("permutation = [{}]", list(output.chars().filter_map(|letter| input.find(letter)))))
        }
        _ => Default::default(),
    };
    let results =
        results(text, &operands[operands.len() - 1..], &format!("{name} {before} {}", ins_and_outs(&operands)));
    put!(text, "{}", if after.is_empty() { arrow(&results) } else { after });
    Space { is_reduced: loops.chars().map(|letter| !output.contains(letter)).collect(), ranges }
}

pub fn convolutions(text: &mut Text) {
    let (named, element, container) = (text.pick(CONVOLUTIONS), kinds::element(text), linalg::container(text));
    let (row, has_strides) = (&Choice::Named(named).row(), named.row().has_attribute("strides"));
    let &Row { name, loops, .. } = row;
    let [stride, dilation] = [(); 2].map(|()| if has_strides { text.pick(&[1, 1, 2, 3]) } else { 1 });
    let (ranges, slack) = (ranges(text, loops.len()), text.pick(&[0, 0, 0, 0, 1]));
    let may_be_dynamic = !text.request.steps.is_empty();
    let range = |letter| ranges[loops.find(letter).expect("a loop of the row")];
    let size = |letter| match letter {
        'W' => Size::fixed((range('w').0[0] - 1) * stride + (range('q').0[0] - 1) * dilation + 1 + slack),
        'n' | 'c' | 'f' if may_be_dynamic => range(letter),
        _ => Size::fixed(range(letter).0[0]),
    };
    let operands = operands(text, row, container, element, Feed::Any, size);
    let steps = format!("{{strides = dense<{stride}> : tensor<1xi64>, dilations = dense<{dilation}> : tensor<1xi64>}}");
    let head = format!("{name} {} {}", if has_strides { &steps } else { "" }, ins_and_outs(&operands));
    let results = results(text, &operands[2..], &head);
    put!(text, "{}", arrow(&results));
    text.script = scripts::vectorize("");
}
