#!/usr/bin/env bash
# Builds the cargo-fuzz targets that need no GPU, and puts each in $OUT with its seeds.
set -euo pipefail

cargo fuzz build --release
for target in affine gpu reductions printer parser; do
  cp "fuzz/target/x86_64-unknown-linux-gnu/release/$target" "$OUT/"
  zip -qj "$OUT/${target}_seed_corpus.zip" "fuzz/seeds/$target"/*
done
