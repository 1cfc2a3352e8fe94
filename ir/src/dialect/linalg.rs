//! The table of `linalg`'s named ops: their indexing maps, iterators, payloads and attributes.
//!
//! The parser, the verifier, the interpreter, the transforms and the generator all read this table, so a new named
//! op is one row. A wrong row would be wrong on both sides of a comparison, where no campaign could see it. For that
//! reason `ir/tests/linalg.rs` compares every row with upstream's `--linalg-generalize-named-ops`.
//!
//! In memory a named op holds its payload region, as it does in generic form.

use crate::{AffineExpr, AffineMap, Attr, Module, NamedAttr, OpId, Release};

/// One row of the table.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct NamedOp {
    /// The full name, such as `linalg.matmul`.
    pub name: &'static str,
    /// One letter for each loop, outermost first. It is empty if the op works at any rank.
    pub loops: &'static str,
    /// The subscripts of each input and then of the output, with one letter for each dimension.
    ///
    /// A lower-case letter is that loop. `D`, `H` and `W` are sliding windows: `W` is `w * stride + q * dilation`,
    /// and `D` and `H` are the same over `d` and `r`, and over `h` and `p`. An operand given as `*` has the shape of
    /// the output or is a scalar. The list is empty if only the op's `indexing_maps` say what its operands are.
    pub operands: &'static [&'static str],
    pub payload: Computation,
    /// The attributes that upstream defines for the op.
    pub attributes: &'static [&'static str],
}

/// What a named op computes at each point of its iteration space.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Computation {
    /// `output = cast(input)`.
    Cast,
    /// `output = function(inputs)`.
    Apply(Function),
    /// As `Apply`, with the function that the attribute `kind` names.
    ApplyKind,
    /// `output = function(cast(inputs))`, with the function that the attribute `fun` names, or else this one.
    CastAndApply(Function),
    /// A number between the first two inputs that is hashed from the point and the third input.
    Random,
    /// `output += cast(lhs) * cast(rhs)`. A quantized op first subtracts a zero point from each factor.
    MultiplyAdd,
    /// `output = function(output, cast(input))`. The second input only gives the window its size.
    Pool(Function),
}

named_enum! {
    /// A scalar function in a payload. The names are those of `#linalg.elementwise_kind`.
    Function {
        Exp "exp",
        Log "log",
        Abs "abs",
        Ceil "ceil",
        Floor "floor",
        Negf "negf",
        Reciprocal "reciprocal",
        Round "round",
        Sqrt "sqrt",
        Rsqrt "rsqrt",
        Square "square",
        Tanh "tanh",
        Erf "erf",
        Add "add",
        Sub "sub",
        Mul "mul",
        Div "div",
        DivUnsigned "div_unsigned",
        MaxSigned "max_signed",
        MinSigned "min_signed",
        MaxUnsigned "max_unsigned",
        MinUnsigned "min_unsigned",
        Powf "powf",
        Select "select",
    }
}

impl Function {
    /// The number of its operands.
    pub fn arity(self) -> usize {
        use Function::*;
        match self {
            Select => 3,
            Add | Sub | Mul | Div | DivUnsigned | MaxSigned | MinSigned | MaxUnsigned | MinUnsigned | Powf => 2,
            _ => 1,
        }
    }
}

/// For each sliding window: its letter, the loop over the output, and the loop over the filter.
const WINDOWS: [(char, char, char); 3] = [('D', 'd', 'r'), ('H', 'h', 'p'), ('W', 'w', 'q')];

impl NamedOp {
    pub fn from_name(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|row| row.name == name)
    }

    /// Whether the op works on operands of any rank, element by element.
    pub fn is_elementwise(&self) -> bool {
        self.operands.last() == Some(&"*")
    }

    /// Whether the op subtracts a zero point from each factor.
    pub fn is_quantized(&self) -> bool {
        self.payload == Computation::MultiplyAdd && self.operands.len() == 5
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        self.attributes.contains(&name)
    }

    /// Whether `cast` decides how the payload converts the inputs. MLIR 22 defines the attribute for
    /// `batch_reduce_matmul` too, but builds a signed payload whatever it says.
    pub fn payload_follows_cast(&self) -> bool {
        self.has_attribute("cast") && self.name != "linalg.batch_reduce_matmul"
    }

    /// The number of sliding windows, which is 2 for a 2-D convolution and 0 for a matrix product.
    pub fn window_rank(&self) -> usize {
        self.operands.first().map_or(0, |input| input.matches(char::is_uppercase).count())
    }

    /// For each of [`Self::loops`], whether it is a reduction. A loop is one if it does not index the output.
    pub fn reduction_loops(&self) -> impl Iterator<Item = bool> {
        let output = self.operands.last().copied().unwrap_or("");
        self.loops.chars().map(move |letter| !output.contains(letter))
    }

    /// The indexing maps of an op that has the attributes `attrs` and operands of these `ranks`.
    ///
    /// This ignores an `indexing_maps` attribute, which takes precedence where there is one. It returns `None` if the
    /// row has no maps, or if `strides` or `dilations` is too short.
    pub fn indexing_maps(&self, attrs: &[NamedAttr], ranks: &[usize]) -> Option<Vec<AffineMap>> {
        if self.is_elementwise() {
            let loops = *ranks.iter().max()? as u32;
            let map = |&rank: &usize| AffineMap::new(loops, 0, (0..rank as u32).map(AffineExpr::Dim));
            return Some(ranks.iter().map(map).collect());
        }
        if self.operands.is_empty() {
            return None;
        }
        self.operands.iter().map(|subscripts| self.indexing_map(subscripts, attrs)).collect()
    }

    fn indexing_map(&self, subscripts: &str, attrs: &[NamedAttr]) -> Option<AffineMap> {
        let dimension = |letter| self.loops.find(letter).map(|position| AffineExpr::Dim(position as u32));
        let factor =
            |name: &str, window: usize| match attrs.iter().find(|attr| attr.name == name && self.has_attribute(name)) {
                Some(list) => list.value.to_ints()?.get(window).copied(),
                None => Some(1),
            };
        let (mut results, mut window) = (Vec::new(), 0);
        for letter in subscripts.chars() {
            let Some(&(_, output, filter)) = WINDOWS.iter().find(|letters| letters.0 == letter) else {
                results.push(dimension(letter)?);
                continue;
            };
            let (stride, dilation) = (factor("strides", window)?, factor("dilations", window)?);
            results.push(dimension(output)? * stride + dimension(filter)? * dilation);
            window += 1;
        }
        Some(AffineMap::new(self.loops.len() as u32, 0, results))
    }
}

/// Defines [`LinalgNamed`] and [`NamedOp::ALL`] from one list of rows.
macro_rules! named_ops {
    ($($member:ident $name:literal $loops:literal $operands:tt $payload:expr, $attributes:expr;)*) => {
        named_enum! {
            /// A named op.
            LinalgNamed { $($member concat!("linalg.", $name),)* }
        }

        impl NamedOp {
            /// Every row, in the order of [`LinalgNamed::ALL`].
            pub const ALL: &'static [Self] = {
                use {Computation::*, Function::*};
                &[$(NamedOp {
                    name: concat!("linalg.", $name),
                    loops: $loops,
                    operands: &$operands,
                    payload: $payload,
                    attributes: $attributes,
                },)*]
            };
        }
    };
}

impl LinalgNamed {
    pub fn row(self) -> &'static NamedOp {
        &NamedOp::ALL[self as usize]
    }

    pub fn exists_in(self, release: Release) -> bool {
        use LinalgNamed::*;
        match self {
            MatmulTransposeA
            | MatmulTransposeB
            | BatchMatmulTransposeA
            | BatchMatmulTransposeB
            | ElemwiseUnary
            | ElemwiseBinary => release == Release::V19,
            Elementwise | Contract | Conv2dNchwFchwQ | Conv2dNhwgcGfhwc | Conv2dNhwgcGfhwcQ => release != Release::V19,
            _ => true,
        }
    }
}

const NONE: &[&str] = &[];
const CAST: &[&str] = &["cast"];
const MAPS: &[&str] = &["cast", "indexing_maps"];
const KIND: &[&str] = &["kind", "indexing_maps"];
const FUN: &[&str] = &["fun", "cast"];
const WINDOW: &[&str] = &["strides", "dilations"];

// The columns are the fields of `NamedOp`.
named_ops! {
    Fill "fill" "" ["", "*"] Cast, NONE;
    Copy "copy" "" ["*", "*"] Cast, CAST;
    Add "add" "" ["*", "*", "*"] Apply(Add), NONE;
    Sub "sub" "" ["*", "*", "*"] Apply(Sub), NONE;
    Mul "mul" "" ["*", "*", "*"] Apply(Mul), NONE;
    Div "div" "" ["*", "*", "*"] Apply(Div), NONE;
    DivUnsigned "div_unsigned" "" ["*", "*", "*"] Apply(DivUnsigned), NONE;
    Max "max" "" ["*", "*", "*"] Apply(MaxSigned), NONE;
    Min "min" "" ["*", "*", "*"] Apply(MinSigned), NONE;
    Powf "powf" "" ["*", "*", "*"] Apply(Powf), NONE;
    Select "select" "" ["*", "*", "*", "*"] Apply(Select), NONE;
    Abs "abs" "" ["*", "*"] Apply(Abs), NONE;
    Ceil "ceil" "" ["*", "*"] Apply(Ceil), NONE;
    Floor "floor" "" ["*", "*"] Apply(Floor), NONE;
    Negf "negf" "" ["*", "*"] Apply(Negf), NONE;
    Exp "exp" "" ["*", "*"] Apply(Exp), NONE;
    Log "log" "" ["*", "*"] Apply(Log), NONE;
    Sqrt "sqrt" "" ["*", "*"] Apply(Sqrt), NONE;
    Rsqrt "rsqrt" "" ["*", "*"] Apply(Rsqrt), NONE;
    Square "square" "" ["*", "*"] Apply(Square), NONE;
    Tanh "tanh" "" ["*", "*"] Apply(Tanh), NONE;
    Erf "erf" "" ["*", "*"] Apply(Erf), NONE;
    Round "round" "" ["*", "*"] Apply(Round), NONE;
    Reciprocal "reciprocal" "" ["*", "*"] Apply(Reciprocal), NONE;
    Dot "dot" "k" ["k", "k", ""] MultiplyAdd, NONE;
    Matvec "matvec" "mk" ["mk", "k", "m"] MultiplyAdd, NONE;
    Vecmat "vecmat" "nk" ["k", "kn", "n"] MultiplyAdd, NONE;
    Matmul "matmul" "mnk" ["mk", "kn", "mn"] MultiplyAdd, MAPS;
    MatmulTransposeA "matmul_transpose_a" "mnk" ["km", "kn", "mn"] MultiplyAdd, CAST;
    MatmulTransposeB "matmul_transpose_b" "mnk" ["mk", "nk", "mn"] MultiplyAdd, CAST;
    BatchMatmul "batch_matmul" "bmnk" ["bmk", "bkn", "bmn"] MultiplyAdd, MAPS;
    BatchMatmulTransposeA "batch_matmul_transpose_a" "bmnk" ["bkm", "bkn", "bmn"] MultiplyAdd, NONE;
    BatchMatmulTransposeB "batch_matmul_transpose_b" "bmnk" ["bmk", "bnk", "bmn"] MultiplyAdd, NONE;
    BatchReduceMatmul "batch_reduce_matmul" "bmnk" ["bmk", "bkn", "mn"] MultiplyAdd, MAPS;
    BatchMatvec "batch_matvec" "bmk" ["bmk", "bk", "bm"] MultiplyAdd, NONE;
    BatchVecmat "batch_vecmat" "bnk" ["bk", "bkn", "bn"] MultiplyAdd, NONE;
    Mmt4d "mmt4d" "mnkxyz" ["mkxz", "nkyz", "mnxy"] MultiplyAdd, NONE;
    Conv1d "conv_1d" "wq" ["W", "q", "w"] MultiplyAdd, NONE;
    Conv2d "conv_2d" "hwpq" ["HW", "pq", "hw"] MultiplyAdd, NONE;
    Conv3d "conv_3d" "dhwrpq" ["DHW", "rpq", "dhw"] MultiplyAdd, NONE;
    Conv1dNwcWcf "conv_1d_nwc_wcf" "nwfqc" ["nWc", "qcf", "nwf"] MultiplyAdd, WINDOW;
    Conv1dNcwFcw "conv_1d_ncw_fcw" "nfwcq" ["ncW", "fcq", "nfw"] MultiplyAdd, WINDOW;
    Conv2dNhwcHwcf "conv_2d_nhwc_hwcf" "nhwfpqc" ["nHWc", "pqcf", "nhwf"] MultiplyAdd, WINDOW;
    Conv2dNhwcFhwc "conv_2d_nhwc_fhwc" "nhwfpqc" ["nHWc", "fpqc", "nhwf"] MultiplyAdd, WINDOW;
    Conv2dNchwFchw "conv_2d_nchw_fchw" "nfhwcpq" ["ncHW", "fcpq", "nfhw"] MultiplyAdd, WINDOW;
    DepthwiseConv1dNwcWc "depthwise_conv_1d_nwc_wc" "nwcq" ["nWc", "qc", "nwc"] MultiplyAdd, WINDOW;
    DepthwiseConv1dNcwCw "depthwise_conv_1d_ncw_cw" "nwcq" ["ncW", "cq", "ncw"] MultiplyAdd, WINDOW;
    DepthwiseConv1dNwcWcm "depthwise_conv_1d_nwc_wcm" "nwcmq" ["nWc", "qcm", "nwcm"] MultiplyAdd, WINDOW;
    DepthwiseConv2dNhwcHwc "depthwise_conv_2d_nhwc_hwc" "nhwcpq" ["nHWc", "pqc", "nhwc"] MultiplyAdd, WINDOW;
    PoolingNwcSum "pooling_nwc_sum" "nwcq" ["nWc", "q", "nwc"] Pool(Add), WINDOW;
    PoolingNwcMax "pooling_nwc_max" "nwcq" ["nWc", "q", "nwc"] Pool(MaxSigned), WINDOW;
    PoolingNwcMin "pooling_nwc_min" "nwcq" ["nWc", "q", "nwc"] Pool(MinSigned), WINDOW;
    PoolingNcwSum "pooling_ncw_sum" "ncwq" ["ncW", "q", "ncw"] Pool(Add), WINDOW;
    PoolingNcwMax "pooling_ncw_max" "ncwq" ["ncW", "q", "ncw"] Pool(MaxSigned), WINDOW;
    PoolingNhwcSum "pooling_nhwc_sum" "nhwcpq" ["nHWc", "pq", "nhwc"] Pool(Add), WINDOW;
    PoolingNhwcMax "pooling_nhwc_max" "nhwcpq" ["nHWc", "pq", "nhwc"] Pool(MaxSigned), WINDOW;
    PoolingNhwcMin "pooling_nhwc_min" "nhwcpq" ["nHWc", "pq", "nhwc"] Pool(MinSigned), WINDOW;
    PoolingNchwSum "pooling_nchw_sum" "nchwpq" ["ncHW", "pq", "nchw"] Pool(Add), WINDOW;
    PoolingNchwMax "pooling_nchw_max" "nchwpq" ["ncHW", "pq", "nchw"] Pool(MaxSigned), WINDOW;
    Elementwise "elementwise" "" [] ApplyKind, KIND;
    Contract "contract" "" [] MultiplyAdd, MAPS;
    BatchMmt4d "batch_mmt4d" "bmnkxyz" ["bmkxz", "bnkyz", "bmnxy"] MultiplyAdd, NONE;
    QuantizedMatmul "quantized_matmul" "mnk" ["mk", "kn", "", "", "mn"] MultiplyAdd, NONE;
    QuantizedBatchMatmul "quantized_batch_matmul" "bmnk" ["bmk", "bkn", "", "", "bmn"] MultiplyAdd, NONE;
    Conv2dNgchwFgchw "conv_2d_ngchw_fgchw" "ngfhwcpq" ["ngcHW", "fgcpq", "ngfhw"] MultiplyAdd, WINDOW;
    Conv2dNgchwGfchw "conv_2d_ngchw_gfchw" "ngfhwcpq" ["ngcHW", "gfcpq", "ngfhw"] MultiplyAdd, WINDOW;
    Conv2dNhwgcGfhwc "conv_2d_nhwgc_gfhwc" "nhwgfpqc" ["nHWgc", "gfpqc", "nhwgf"] MultiplyAdd, WINDOW;
    Conv3dNcdhwFcdhw "conv_3d_ncdhw_fcdhw" "nfdhwcrpq" ["ncDHW", "fcrpq", "nfdhw"] MultiplyAdd, WINDOW;
    Conv3dNdhwcDhwcf "conv_3d_ndhwc_dhwcf" "ndhwfrpqc" ["nDHWc", "rpqcf", "ndhwf"] MultiplyAdd, WINDOW;
    Conv2dNhwcHwcfQ "conv_2d_nhwc_hwcf_q" "nhwfpqc" ["nHWc", "pqcf", "", "", "nhwf"] MultiplyAdd, WINDOW;
    Conv2dNhwcFhwcQ "conv_2d_nhwc_fhwc_q" "nhwfpqc" ["nHWc", "fpqc", "", "", "nhwf"] MultiplyAdd, WINDOW;
    Conv2dNchwFchwQ "conv_2d_nchw_fchw_q" "nfhwcpq" ["ncHW", "fcpq", "", "", "nfhw"] MultiplyAdd, WINDOW;
    Conv2dNgchwGfchwQ "conv_2d_ngchw_gfchw_q" "ngfhwcpq" ["ngcHW", "gfcpq", "", "", "ngfhw"] MultiplyAdd, WINDOW;
    Conv2dNhwgcGfhwcQ "conv_2d_nhwgc_gfhwc_q" "nhwgfpqc" ["nHWgc", "gfpqc", "", "", "nhwgf"] MultiplyAdd, WINDOW;
    Conv3dNdhwcDhwcfQ "conv_3d_ndhwc_dhwcf_q" "ndhwfrpqc" ["nDHWc", "rpqcf", "", "", "ndhwf"] MultiplyAdd, WINDOW;
    DepthwiseConv2dNchwChw "depthwise_conv_2d_nchw_chw" "nhwcpq" ["ncHW", "cpq", "nchw"] MultiplyAdd, WINDOW;
    DepthwiseConv2dNhwcHwcm "depthwise_conv_2d_nhwc_hwcm" "nhwcmpq" ["nHWc", "pqcm", "nhwcm"] MultiplyAdd, WINDOW;
    DepthwiseConv2dNhwcHwcQ "depthwise_conv_2d_nhwc_hwc_q" "nhwcpq" ["nHWc", "pqc", "", "", "nhwc"] MultiplyAdd, WINDOW;
    DepthwiseConv2dNhwcHwcmQ "depthwise_conv_2d_nhwc_hwcm_q" "nhwcmpq" ["nHWc", "pqcm", "", "", "nhwcm"]
        MultiplyAdd, WINDOW;
    DepthwiseConv3dNdhwcDhwc "depthwise_conv_3d_ndhwc_dhwc" "ndhwrpqc" ["nDHWc", "rpqc", "ndhwc"] MultiplyAdd, WINDOW;
    DepthwiseConv3dNcdhwCdhw "depthwise_conv_3d_ncdhw_cdhw" "ndhwrpqc" ["ncDHW", "crpq", "ncdhw"] MultiplyAdd, WINDOW;
    DepthwiseConv3dNdhwcDhwcm "depthwise_conv_3d_ndhwc_dhwcm" "ndhwmrpqc" ["nDHWc", "rpqcm", "ndhwcm"]
        MultiplyAdd, WINDOW;
    PoolingNwcMaxUnsigned "pooling_nwc_max_unsigned" "nwcq" ["nWc", "q", "nwc"] Pool(MaxUnsigned), WINDOW;
    PoolingNwcMinUnsigned "pooling_nwc_min_unsigned" "nwcq" ["nWc", "q", "nwc"] Pool(MinUnsigned), WINDOW;
    PoolingNhwcMaxUnsigned "pooling_nhwc_max_unsigned" "nhwcpq" ["nHWc", "pq", "nhwc"] Pool(MaxUnsigned), WINDOW;
    PoolingNhwcMinUnsigned "pooling_nhwc_min_unsigned" "nhwcpq" ["nHWc", "pq", "nhwc"] Pool(MinUnsigned), WINDOW;
    PoolingNdhwcSum "pooling_ndhwc_sum" "ndhwcrpq" ["nDHWc", "rpq", "ndhwc"] Pool(Add), WINDOW;
    PoolingNdhwcMax "pooling_ndhwc_max" "ndhwcrpq" ["nDHWc", "rpq", "ndhwc"] Pool(MaxSigned), WINDOW;
    PoolingNdhwcMin "pooling_ndhwc_min" "ndhwcrpq" ["nDHWc", "rpq", "ndhwc"] Pool(MinSigned), WINDOW;
    ElemwiseUnary "elemwise_unary" "" ["*", "*"] CastAndApply(Exp), FUN;
    ElemwiseBinary "elemwise_binary" "" ["*", "*", "*"] CastAndApply(Add), FUN;
    FillRng2d "fill_rng_2d" "mn" ["", "", "", "mn"] Random, NONE;
}

/// How `linalg.pack` and `linalg.unpack` relate a plain shape to a packed one.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Packing {
    /// For each outer dimension of the packed shape, the plain dimension that it stands for.
    pub outer: Vec<usize>,
    /// For each tile, the plain dimension that it is cut from.
    pub inner: Vec<usize>,
}

impl Packing {
    /// That of a verified pack or unpack op whose plain operand has this rank.
    pub fn of(module: &Module, op: OpId, rank: usize) -> Self {
        let list = |name| {
            let entries = module.attr(op, name).and_then(Attr::as_int_array).unwrap_or(&[]);
            Vec::from_iter(entries.iter().map(|&dimension| dimension as usize))
        };
        let outer = Some(list("outer_dims_perm")).filter(|order| !order.is_empty());
        Self { outer: outer.unwrap_or_else(|| (0..rank).collect()), inner: list("inner_dims_pos") }
    }

    /// The number of the tile that is cut from a plain dimension.
    pub fn tile_of(&self, dimension: usize) -> Option<usize> {
        self.inner.iter().position(|&tiled| tiled == dimension)
    }
}
