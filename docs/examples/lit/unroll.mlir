// RUN: mlir-opt %s -allow-unregistered-dialect -split-input-file -verify-diagnostics \
// RUN:   -affine-loop-unroll="unroll-factor=2" -cse | FileCheck %s

// CHECK-LABEL: func @visit
// CHECK: step 2
func.func @visit() {
  affine.for %i = 0 to 7 {
    "my.visit"(%i) : (index) -> ()
  }
  return
}

// -----

// The output has the expected shape, and the wrong value.
// CHECK-LABEL: func @fibonacci
// CHECK: step 2
func.func @fibonacci(%first: i32, %second: i32) -> i32 {
  %last:2 = affine.for %i = 0 to 6 iter_args(%a = %first, %b = %second) -> (i32, i32) {
    %sum = arith.addi %a, %b : i32
    affine.yield %b, %sum : i32, i32
  }
  return %last#1 : i32
}

// -----

func.func @no_step() {
  // expected-error @+1 {{expected step to be representable as a positive signed integer}}
  affine.for %i = 0 to 7 step -1 {
  }
  return
}
