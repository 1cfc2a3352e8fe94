//! What `--prove` costs.

use crate::measure::Bench;
use crate::{MEGABYTE, growth};

const TILE: &str = "--passes affine-loop-tile{tile-size=16}";

/// `C += A * B`, where `A` and `C` have `rows` rows, and every other dimension is 128.
fn matmul(rows: usize) -> String {
    let (tall, square) = (format!("memref<{rows}x128xf32>"), "memref<128x128xf32>");
    format!(
        "func.func @matmul(%A: {tall}, %B: {square}, %C: {tall}) {{
  affine.for %i = 0 to {rows} {{
    affine.for %j = 0 to 128 {{
      affine.for %k = 0 to 128 {{
        %a = affine.load %A[%i, %k] : {tall}
        %b = affine.load %B[%k, %j] : {square}
        %c = affine.load %C[%i, %j] : {tall}
        %product = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %product : f32
        affine.store %sum, %C[%i, %j] : {tall}
      }}
    }}
  }}
  return
}}\n"
    )
}

/// An `unknown` exits with 3, which ends the benchmark. So what is measured is a proof.
pub fn tiled_matmul(bench: &mut Bench) -> Option<()> {
    bench.write("matmul.mlir", matmul(128));
    let test = format!("loopcheck check matmul.mlir --backend interp {TILE}");
    let [proved, tested] = bench.in_turns("proof/matmul", [&format!("{test} --prove --solver none"), &test])?;
    let what = "Proving a tiled 128×128×128 product";
    bench.row(what, proved.cpu * 1e3, "testing it", tested.cpu * 1e3, "ms");
    bench.row("Peak memory of that", proved.peak_bytes / MEGABYTE, "testing it", tested.peak_bytes / MEGABYTE, "MB");
    Some(())
}

pub fn time_growth(bench: &mut Bench) -> Option<()> {
    let prove = format!("check scaled.mlir --backend interp {TILE} --prove --solver none");
    growth(bench, "Proving a product", &prove, |scale| matmul(32 * scale))
}
