//! The named ops of `linalg`: contractions, ops that move data, and convolutions with strides and dilations.

use loopcheck_ir::Type;

use super::linalg::{self, Container, Space, arrow, ranges, results};
use super::{kinds, scripts};
use crate::generate::text::{Feed, Size, Text, Value, list, put, typed};

/// A name, one letter for each loop, and the subscripts of each operand.
type Row = (&'static str, &'static str, &'static [&'static str]);

const SIMPLE: &[Row] = &[
    ("matmul", "mnk", &["mk", "kn", "mn"]),
    ("matvec", "mk", &["mk", "k", "m"]),
    ("vecmat", "nk", &["k", "kn", "n"]),
    ("dot", "k", &["k", "k", ""]),
    ("batch_matmul", "bmnk", &["bmk", "bkn", "bmn"]),
    ("batch_matvec", "bmk", &["bmk", "bk", "bm"]),
    ("batch_vecmat", "bnk", &["bk", "bkn", "bn"]),
    ("sub", "ij", &["ij", "ij", "ij"]),
    ("copy", "ij", &["ij", "ij"]),
    ("reduce", "ij", &["ij", "i"]),
    ("reduce", "ijk", &["ijk", "j"]),
    ("broadcast", "ijk", &["ik", "ijk"]),
    ("transpose", "ijk", &["kij", "ijk"]),
];

/// `w` is the output's column, `q` the tap, and `W` the input's column that they reach.
const CONVOLUTIONS: &[Row] = &[
    ("conv_1d", "wq", &["W", "q", "w"]),
    ("conv_1d_nwc_wcf", "nwfqc", &["nWc", "qcf", "nwf"]),
    ("conv_1d_nwc_wcf", "nwfqc", &["nWc", "qcf", "nwf"]),
    ("conv_1d_ncw_fcw", "nfwcq", &["ncW", "fcq", "nfw"]),
    ("conv_1d_ncw_fcw", "nfwcq", &["ncW", "fcq", "nfw"]),
    ("depthwise_conv_1d_nwc_wc", "nwcq", &["nWc", "qc", "nwc"]),
    ("depthwise_conv_1d_nwc_wc", "nwcq", &["nWc", "qc", "nwc"]),
    ("depthwise_conv_1d_ncw_cw", "nwcq", &["ncW", "cq", "ncw"]),
    ("depthwise_conv_1d_nwc_wcm", "nwcmq", &["nWc", "qcm", "nwcm"]),
    ("pooling_nwc_sum", "nwcq", &["nWc", "q", "nwc"]),
    ("pooling_nwc_max", "nwcq", &["nWc", "q", "nwc"]),
    ("pooling_nwc_min", "nwcq", &["nWc", "q", "nwc"]),
    ("pooling_ncw_sum", "ncwq", &["ncW", "q", "ncw"]),
    ("pooling_ncw_max", "ncwq", &["ncW", "q", "ncw"]),
];

/// The operands of a row. The inputs of an op that casts them may be narrower than its output.
fn operands(
    text: &mut Text,
    row: Row,
    container: Container,
    element: Type,
    feed: Feed,
    size: impl Fn(char) -> Size,
) -> Vec<Value> {
    let casts = row.2.len() == 3 && row.0 != "sub" && matches!(element, Type::I32 | Type::I64) && text.chance(25);
    let operand = |(position, letters): (usize, &&str)| {
        let element = if casts && position < 2 { Type::I8 } else { element };
        text.array(container, &letters.chars().map(&size).collect::<Vec<_>>(), element, feed)
    };
    row.2.iter().enumerate().map(operand).collect()
}

fn ins_and_outs(operands: &[Value]) -> String {
    let (inputs, output) = operands.split_at(operands.len() - 1);
    format!("ins({}) outs({})", typed(inputs), typed(output))
}

pub fn simple(text: &mut Text, container: Container) -> Space {
    let (row @ (name, loops, subscripts), element) = (text.pick(SIMPLE), kinds::element(text));
    let (ranges, kind) = (ranges(text, loops.len()), kinds::kind(text, element));
    let size = |letter| ranges[loops.find(letter).expect("a loop of the row")];
    let operands = operands(text, row, container, element, kinds::feed(kind), size);
    let (input, output) = (subscripts[0], subscripts[subscripts.len() - 1]);
    let missing_from =
        |letters: &str| list(loops.char_indices().filter(|(_, letter)| !letters.contains(*letter)).map(|it| it.0));
    let (before, after) = match name {
        "reduce" => (format!("{{ {} }}", kinds::name(kind)), format!("dimensions = [{}]", missing_from(output))),
        "broadcast" => (String::new(), format!("dimensions = [{}]", missing_from(input))),
        "transpose" => {
            (String::new(), format!("permutation = [{}]", list(output.chars().filter_map(|letter| input.find(letter)))))
        }
        _ => Default::default(),
    };
    let results =
        results(text, &operands[operands.len() - 1..], &format!("linalg.{name} {before} {}", ins_and_outs(&operands)));
    put!(text, "{}", if after.is_empty() { arrow(&results) } else { after });
    Space { is_reduced: loops.chars().map(|letter| !output.contains(letter)).collect(), ranges }
}

pub fn convolutions(text: &mut Text) {
    let (row @ (name, loops, _), element, container) =
        (text.pick(CONVOLUTIONS), kinds::element(text), linalg::container(text));
    let [stride, dilation] = [(); 2].map(|()| if name == "conv_1d" { 1 } else { text.pick(&[1, 1, 2, 3]) });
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
    let head = format!("linalg.{name} {} {}", if name == "conv_1d" { "" } else { &steps }, ins_and_outs(&operands));
    let results = results(text, &operands[2..], &head);
    put!(text, "{}", arrow(&results));
    text.script = scripts::vectorize("");
}
