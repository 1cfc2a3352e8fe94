//! Rules for the ops whose values are spread over the lanes of a warp. Each gets a launch of one warp.

use loopcheck_ir::dialect::arith::IntBinary;
use loopcheck_ir::dialect::gpu::{Dimension, GpuId, GpuMma, MatrixRole, MatrixType, SUBGROUP_SIZE};
use loopcheck_ir::{Attr, Builder, FloatKind, OpKind, OpState, Type, ValueId};

use crate::builder::{Container, Effect, Generator};
use crate::range::Size;
use crate::rules::shared::state;

/// A new argument, so that no other op of the program has a claim on it.
fn buffer(g: &mut Generator, shape: &[i64], element: Type, effect: Effect) -> Option<ValueId> {
    let shape: Vec<_> = shape.iter().map(|&size| Size::fixed(size)).collect();
    let buffer = g.buffer_argument(Container::MemRef.with(&shape, element), &shape);
    g.claim_whole(buffer, effect).map(|()| buffer)
}

/// Builds a launch of one block. Its ops are built directly, since no value of theirs may enter the pool.
fn launch(g: &mut Generator, lanes: i64, fill: impl FnOnce(&mut Builder)) -> Option<()> {
    let (one, lanes) = (g.index(1), g.index(lanes));
    let launch = g.gpu_launch([one; 3], [lanes, one, one]);
    let body = g.body(launch.0);
    let kernel = &mut g.at_end(body);
    fill(kernel);
    kernel.simple(OpKind::GpuTerminator, &[]);
    Some(())
}

/// Each lane loads a part of a vector. Lane 0 combines the whole with another, and each lane stores a part of that.
pub(crate) fn warp_region(g: &mut Generator, kind: OpKind) -> Option<()> {
    // MLIR 19 has the op in another dialect.
    (g.is_on_host() && !g.is_parallel() && g.is_recent()).then_some(())?;
    let (lanes, length, element) = (g.pick(&[32, 32, 4, 16, 64]), g.pick(&[1, 2, 4]), g.pick(&[Type::I32, Type::I64]));
    let [first, second] = [(); 2].map(|()| buffer(g, &[lanes * length], element, Effect::Read));
    let (first, second, output) = (first?, second?, buffer(g, &[lanes * length], element, Effect::Write)?);
    let [part, whole] = [length, lanes * length].map(|size| Type::vector(&[size], element));
    let combiner = g.pick(&[IntBinary::AddI, IntBinary::SubI, IntBinary::MulI, IntBinary::XOrI, IntBinary::MaxSI]);
    let (stores_inside, zero, length) = (g.chance(30), g.index(0), g.index(length));
    launch(g, lanes, |kernel| {
        let lane = kernel.gpu_id(GpuId::ThreadId, Dimension::X);
        let start = kernel.binary(IntBinary::MulI, lane, length);
        let own = kernel.value(state(OpKind::VectorLoad, &[first, start], part));
        let (region, results) = (kernel.region_with(&[whole]), Vec::from_iter((!stores_inside).then_some(part)));
        let state_of_warp = OpState::new(kind).operands(&[lane, own]).results(&results).region(region);
        let op = kernel.build(state_of_warp.attr("warp_size", Attr::i64(lanes)));
        if let Some(&result) = kernel.results(op).first() {
            kernel.simple(OpKind::VectorStore, &[result, output, start]);
        }
        let body = kernel.body(op);
        let inside = &mut kernel.at_end(body);
        let (gathered, other) =
            (inside.arguments(body)[0], inside.value(state(OpKind::VectorLoad, &[second, zero], whole)));
        let combined = inside.binary(combiner, gathered, other);
        if stores_inside {
            inside.simple(OpKind::VectorStore, &[combined, output, zero]);
        }
        inside.simple(OpKind::GpuYield, (!stores_inside).then_some(combined).as_slice());
    })
}

/// A matrix in a buffer that may be larger, and may hold it transposed.
struct Tile {
    ty: MatrixType,
    address: [ValueId; 3],
    lead: i64,
    is_transposed: bool,
}

impl Tile {
    fn draw(g: &mut Generator, ty: MatrixType, effect: Effect) -> Option<Self> {
        let (is_transposed, margins) = (g.chance(25), [g.pick(&[0, 0, 1]), g.pick(&[0, 0, 8])]);
        let [rows, columns] = if is_transposed { [ty.shape[1], ty.shape[0]] } else { ty.shape };
        let (lead, element) =
            (columns + margins[1], if ty.element.int_width() == Some(8) { Type::I8 } else { ty.element });
        let address =
            [buffer(g, &[rows + margins[0], lead], element, effect)?, g.index(margins[0]), g.index(margins[1])];
        Some(Self { ty, address, lead, is_transposed })
    }

    fn access(&self, state: OpState) -> OpState {
        let state = state.operands(&self.address).attr("leadDimension", Attr::int(self.lead, Type::Index));
        if self.is_transposed { state.attr("transpose", Attr::Unit) } else { state }
    }

    fn load(&self, kernel: &mut Builder) -> ValueId {
        kernel.value(self.access(OpState::new(GpuMma::Load).result(self.ty.ty())))
    }
}

/// Multiplies two matrices, may combine the product with its accumulator once more, and stores it.
pub(crate) fn matrix_product(g: &mut Generator, kind: OpKind) -> Option<()> {
    (g.is_on_host() && !g.is_parallel()).then_some(())?;
    let half = Type::Float(FloatKind::F16);
    let (factor, sum) =
        g.pick(&[(half, Type::F32), (Type::SignedInt(8), Type::I32), (Type::UnsignedInt(8), Type::I32)]);
    let [m, n, k] = g.pick(&[[16, 16, 16], [32, 8, 16], [8, 32, 16]]);
    let matrix = |shape, element, role| MatrixType { shape, element, role };
    let lhs = Tile::draw(g, matrix([m, k], factor, MatrixRole::A), Effect::Read)?;
    let rhs = Tile::draw(g, matrix([k, n], factor, MatrixRole::B), Effect::Read)?;
    let result = Tile::draw(g, matrix([m, n], sum, MatrixRole::C), Effect::Write)?;
    let start = (kind == GpuMma::Constant.into() || g.chance(40)).then(|| g.scalar(sum));
    let names: &[_] = if sum == Type::I32 { &["addi", "subi", "muli"] } else { &["addf", "subf", "maxf", "minf"] };
    let elementwise = (kind == GpuMma::Elementwise.into() || g.chance(30)).then(|| g.pick(names));
    launch(g, SUBGROUP_SIZE as i64, |kernel| {
        let (a, b, ty) = (lhs.load(kernel), rhs.load(kernel), result.ty.ty());
        let c = match start {
            Some(start) => kernel.value(state(GpuMma::Constant, &[start], ty)),
            None => result.load(kernel),
        };
        let flags = [("a_transpose", &lhs), ("b_transpose", &rhs)].into_iter().filter(|(_, tile)| tile.is_transposed);
        let product =
            flags.fold(state(GpuMma::Compute, &[a, b, c], ty), |state, (name, _)| state.attr(name, Attr::Unit));
        let mut value = kernel.value(product);
        if let Some(name) = elementwise {
            let combination = state(GpuMma::Elementwise, &[value, c], ty);
            value = kernel.value(combination.attr("opType", Attr::Enum("gpu.mma_element_wise", name)));
        }
        kernel.build(result.access(OpState::new(GpuMma::Store).operands(&[value])));
    })
}
