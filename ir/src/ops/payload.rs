//! The regions that the custom form of `linalg`'s named ops leaves out, op for op as upstream builds them.

use super::Op;
use super::arith::float_width;
use crate::dialect::arith::Cast;
use crate::{Attr, Builder, Location, Module, NamedAttr, OpKind, OpState, Point, RegionId, Type};

/// Names without the dialect; the rank of each operand, where `*` is that of the output; and what is computed.
/// `=` stands for the op's own name.
pub(super) const NAMED: &[(&str, &str, &str)] = &[
    ("fill", "0*", "cast"),
    ("copy", "**", "cast"),
    ("add sub mul div div_unsigned max min powf", "***", "="),
    ("select", "****", "="),
    ("abs ceil floor negf exp log sqrt rsqrt square tanh erf round reciprocal", "**", "="),
    ("elementwise", "", "kind"),
    ("contract", "", "contract"),
    ("dot", "110", "contract"),
    ("matvec", "211", "contract"),
    ("vecmat", "121", "contract"),
    ("conv_1d", "111", "contract"),
    ("matmul matmul_transpose_a matmul_transpose_b conv_2d", "222", "contract"),
    (
        "batch_matmul batch_matmul_transpose_a batch_matmul_transpose_b conv_3d conv_1d_nwc_wcf conv_1d_ncw_fcw",
        "333",
        "contract",
    ),
    ("batch_reduce_matmul", "332", "contract"),
    ("batch_matvec", "322", "contract"),
    ("batch_vecmat", "232", "contract"),
    ("mmt4d conv_2d_nhwc_hwcf conv_2d_nhwc_fhwc conv_2d_nchw_fchw", "444", "contract"),
    (
        "batch_mmt4d conv_2d_ngchw_fgchw conv_2d_ngchw_gfchw conv_2d_nhwgc_gfhwc conv_3d_ncdhw_fcdhw conv_3d_ndhwc_dhwcf",
        "555",
        "contract",
    ),
    ("depthwise_conv_1d_nwc_wc depthwise_conv_1d_ncw_cw", "323", "contract"),
    ("depthwise_conv_1d_nwc_wcm", "334", "contract"),
    ("depthwise_conv_2d_nhwc_hwc depthwise_conv_2d_nchw_chw", "434", "contract"),
    ("depthwise_conv_2d_nhwc_hwcm", "445", "contract"),
    ("depthwise_conv_3d_ndhwc_dhwc depthwise_conv_3d_ncdhw_cdhw", "545", "contract"),
    ("depthwise_conv_3d_ndhwc_dhwcm", "556", "contract"),
    ("quantized_matmul", "22002", "contract"),
    ("quantized_batch_matmul", "33003", "contract"),
    ("conv_2d_nhwc_hwcf_q conv_2d_nhwc_fhwc_q conv_2d_nchw_fchw_q", "44004", "contract"),
    ("conv_2d_ngchw_gfchw_q conv_2d_nhwgc_gfhwc_q conv_3d_ndhwc_dhwcf_q", "55005", "contract"),
    ("depthwise_conv_2d_nhwc_hwc_q", "43004", "contract"),
    ("depthwise_conv_2d_nhwc_hwcm_q", "44005", "contract"),
    (
        "pooling_nwc_sum pooling_nwc_max pooling_nwc_min pooling_nwc_max_unsigned pooling_nwc_min_unsigned pooling_ncw_sum pooling_ncw_max",
        "313",
        "pool",
    ),
    (
        "pooling_nhwc_sum pooling_nhwc_max pooling_nhwc_min pooling_nhwc_max_unsigned pooling_nhwc_min_unsigned",
        "424",
        "pool",
    ),
    ("pooling_nchw_sum pooling_nchw_max", "424", "pool"),
    ("pooling_ndhwc_sum pooling_ndhwc_max pooling_ndhwc_min", "535", "pool"),
];

fn entry(kind: OpKind) -> Option<(&'static str, &'static str, &'static str)> {
    let name = kind.name().strip_prefix("linalg.")?;
    let &(_, ranks, recipe) = NAMED.iter().find(|(names, ..)| names.split(' ').any(|other| other == name))?;
    Some((name, ranks, recipe))
}

pub(super) fn ranks(kind: OpKind) -> &'static str {
    entry(kind).map_or("", |(_, ranks, _)| ranks)
}

/// The type that a payload sees of an operand.
pub(super) fn lane(ty: Type) -> Type {
    if ty.as_vector().is_some() { ty } else { ty.element() }
}

/// A block as a list of ops. Values are numbered: the arguments, then the result of each op.
pub(super) struct Payload {
    types: Vec<Type>,
    steps: Vec<(OpKind, Vec<usize>, Vec<NamedAttr>)>,
    yielded: usize,
}

impl Payload {
    fn new(operands: &[Type]) -> Self {
        Self { types: operands.iter().copied().map(lane).collect(), steps: Vec::new(), yielded: 0 }
    }

    pub fn of(kind: OpKind, attrs: &[NamedAttr], operands: &[Type]) -> Option<Self> {
        let (mut payload, output) = (Self::new(operands), operands.len().checked_sub(1)?);
        let Some((name, _, recipe)) = entry(kind) else { return Some(payload) };
        let keyword = |name| attrs.iter().find(|attr| attr.name == name).and_then(|attr| attr.value.as_keyword());
        let unsigned = keyword("cast") == Some("cast_unsigned") || name.ends_with("_unsigned");
        let to = payload.types[output];
        payload.yielded = match (recipe, output) {
            ("cast", 1) => payload.cast(0, to, unsigned),
            ("=", _) => payload.apply(name, &(0..output).collect::<Vec<_>>())?,
            ("kind", _) => payload.apply(keyword("kind")?, &(0..output).collect::<Vec<_>>())?,
            ("pool", 2) => {
                let input = payload.cast(0, to, unsigned);
                payload.apply(
                    name.splitn(3, '_').last().map(|word| if word == "sum" { "add" } else { word })?,
                    &[output, input],
                )?
            }
            ("contract", 2 | 4) => {
                let mut factor = |input| {
                    let value = payload.cast(input, to, unsigned);
                    let zero_point = (output == 4).then(|| payload.cast(input + 2, to, false));
                    zero_point.map_or(Some(value), |zero_point| payload.apply("sub", &[value, zero_point]))
                };
                let factors = [factor(0)?, factor(1)?];
                let product = payload.apply("mul", &factors)?;
                payload.apply("add", &[output, product])?
            }
            _ => return None,
        };
        Some(payload)
    }

    /// The short form of `linalg.map` or `linalg.reduce`.
    pub fn single(module: &mut Module, mut inner: OpState, operands: &[Type], output_first: bool) -> Option<Self> {
        let (mut payload, output) = (Self::new(operands), operands.len().checked_sub(1)?);
        if let Some(spec) = super::of(inner.kind) {
            spec.complete(module, &mut inner);
        }
        payload.yielded = payload.push(
            inner.kind,
            output_first.then_some(output).into_iter().chain(0..output).collect(),
            payload.types[output],
        );
        payload.steps[0].2.extend(inner.attrs);
        Some(payload)
    }

    fn push(&mut self, kind: OpKind, operands: Vec<usize>, ty: Type) -> usize {
        self.steps.push((kind, operands, Vec::new()));
        self.types.push(ty);
        self.types.len() - 1
    }

    fn cast(&mut self, value: usize, to: Type, unsigned: bool) -> usize {
        let from = self.types[value];
        let by_sign = |signed, other| if unsigned { other } else { signed };
        let cast = match (from, to, float_width(from), float_width(to)) {
            (Type::Index, Type::Int(_), ..) => Cast::IndexCast,
            (Type::Int(from), Type::Int(to), ..) if from < to => by_sign(Cast::ExtSI, Cast::ExtUI),
            (Type::Int(from), Type::Int(to), ..) if from > to => Cast::TruncI,
            (Type::Int(_), _, _, Some(_)) => by_sign(Cast::SIToFP, Cast::UIToFP),
            (_, Type::Int(_), Some(_), _) => by_sign(Cast::FPToSI, Cast::FPToUI),
            (.., Some(from), Some(to)) if from < to => Cast::ExtF,
            (.., Some(from), Some(to)) if from > to => Cast::TruncF,
            _ => return value,
        };
        self.push(cast.into(), vec![value], to)
    }

    fn apply(&mut self, function: &str, operands: &[usize]) -> Option<usize> {
        let (last, mut operands) = (*operands.last()?, operands.to_vec());
        let ty = self.types[last];
        let (float, bit) = (float_width(ty).is_some(), ty == Type::I1);
        let name = match function {
            "add" | "sub" | "mul" | "div" if matches!(ty, Type::Opaque(_)) && !float => format!("complex.{function}"),
            "add" | "sub" | "mul" | "div" | "negf" if float => format!("arith.{}f", function.trim_end_matches('f')),
            "add" if bit => "arith.ori".into(),
            "mul" if bit => "arith.andi".into(),
            "add" | "sub" | "mul" => format!("arith.{function}i"),
            "div" => "arith.divsi".into(),
            "div_unsigned" => "arith.divui".into(),
            "max" | "min" | "max_signed" | "min_signed" | "max_unsigned" | "min_unsigned" => {
                let suffix = if float {
                    "imumf"
                } else if function.ends_with("unsigned") {
                    "ui"
                } else {
                    "si"
                };
                format!("arith.{}{suffix}", &function[..3])
            }
            "select" => "arith.select".into(),
            "abs" => "math.absf".into(),
            "square" => return self.apply("mul", &[last, last]),
            "reciprocal" => {
                operands.insert(0, self.push(OpKind::Constant, Vec::new(), ty));
                self.steps.last_mut()?.2.push(NamedAttr { name: "value", value: Attr::float(1.0, ty.float_kind()?) });
                "arith.divf".into()
            }
            _ => format!("math.{function}"),
        };
        Some(self.push(OpKind::from_name(&name), operands, ty))
    }

    pub fn build(self, module: &mut Module, location: Location) -> RegionId {
        let (arguments, results) = self.types.split_at(self.types.len() - self.steps.len());
        let region = module.new_region();
        let block = module.add_block(region, arguments);
        let mut values = module.arguments(block).to_vec();
        let mut builder = Builder::new(module, Point::End(block));
        builder.location = location;
        for ((kind, operands, attrs), &ty) in self.steps.into_iter().zip(results) {
            let mut state = OpState::new(kind).result(ty);
            state.operands.extend(operands.into_iter().map(|number| values[number]));
            state.attrs.extend(attrs);
            values.push(builder.value(state));
        }
        builder.simple(OpKind::LinalgYield, &[values[self.yielded]]);
        region
    }

    pub fn is_body_of(&self, op: Op) -> bool {
        let (module, mut values) = (op.module, op.arguments(0).to_vec());
        let mut body = module.ops(module.body(op.id)).map(|inner| Op::new(module, inner));
        let steps_match = self.steps.iter().all(|(kind, operands, attrs)| {
            let Some(inner) = body.next().filter(|inner| inner.kind() == *kind && inner.results.len() == 1) else {
                return false;
            };
            values.push(inner.results[0]);
            inner.attrs() == attrs && inner.operands.iter().copied().eq(operands.iter().map(|&number| values[number]))
        });
        steps_match
            && body
                .next()
                .is_some_and(|last| last.kind() == OpKind::LinalgYield && last.operands == [values[self.yielded]])
            && values.iter().map(|&value| module.type_of(value)).eq(self.types.iter().copied())
    }
}
