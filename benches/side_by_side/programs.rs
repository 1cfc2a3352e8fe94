//! Programs of any size.

/// `nests` small nests, all in one function or each in its own.
pub fn nests(nests: usize, is_one_function: bool) -> String {
    let nest = |number: usize| {
        format!(
            "  affine.for %i = 0 to 9 {{
    affine.for %j = 0 to 9 {{
      %a = affine.load %A[%i + {}, %j] : memref<16x16xi32>
      %b = affine.load %B[%i, %j] : memref<16x16xi32>
      %sum = arith.addi %a, %b : i32
      affine.store %sum, %B[%i, %j] : memref<16x16xi32>
    }}
  }}\n",
            number % 7
        )
    };
    let function = |number, body: String| {
        format!("func.func @f{number}(%A: memref<16x16xi32>, %B: memref<16x16xi32>) {{\n{body}  return\n}}\n")
    };
    match is_one_function {
        true => function(0, (0..nests).map(nest).collect()),
        false => (0..nests).map(|number| function(number, nest(number))).collect(),
    }
}

/// Fills `rows` rows of 1,000 `i32`, and then doubles each cell in a loop of this kind. The store at the end of a row
/// keeps that loop from running as a nest, which would need no race detection.
pub fn sweep(rows: usize, is_parallel: bool, repeats: usize) -> String {
    let outer = if is_parallel {
        format!("affine.parallel (%i) = (0) to ({rows})")
    } else {
        format!("affine.for %i = 0 to {rows}")
    };
    format!(
        "func.func @main() {{
  %cells = memref.alloc() : memref<{rows}x1000xi32>
  %one = arith.constant 1 : i32
  linalg.fill ins(%one : i32) outs(%cells : memref<{rows}x1000xi32>)
  {outer} {{
    affine.for %repeat = 0 to {repeats} {{
      affine.for %j = 0 to 1000 {{
        %cell = affine.load %cells[%i, %j] : memref<{rows}x1000xi32>
        %twice = arith.addi %cell, %cell : i32
        affine.store %twice, %cells[%i, %j] : memref<{rows}x1000xi32>
      }}
    }}
    affine.store %one, %cells[%i, 0] : memref<{rows}x1000xi32>
  }}
  return
}}\n"
    )
}

/// A chain of `ops` sums, each of the last result and the first tensor.
pub fn layers(elements: usize, ops: usize) -> String {
    let ty = format!("tensor<{elements}xf32>");
    let layer = |number: usize| {
        format!(
            "  %empty{number} = tensor.empty() : {ty}
  %t{} = linalg.add ins(%t0, %t{number} : {ty}, {ty}) outs(%empty{number} : {ty}) -> {ty}\n",
            number + 1
        )
    };
    format!(
        "func.func @main() {{
  %one = arith.constant 1.0 : f32
  %t0 = tensor.splat %one : {ty}
{}  return
}}\n",
        (0..ops).map(layer).collect::<String>()
    )
}

/// 1,024 cells each add up a neighbour, 2,000 times over: as one block with barriers, or as loops.
pub fn neighbours(is_block: bool) -> String {
    let step = |from: &str, to: &str| {
        let work = format!(
            "%next{to} = arith.addi %t, %c1 : index
      %at{to} = arith.remui %next{to}, %c1024 : index
      %theirs{to} = memref.load %{from}[%at{to}] : memref<1024xindex>
      %sum{to} = arith.addi %theirs{to}, %t : index
      memref.store %sum{to}, %{to}[%t] : memref<1024xindex>"
        );
        if is_block {
            work + "\ngpu.barrier\n"
        } else {
            format!("scf.for %t = %c0 to %c1024 step %c1 {{\n{work}\n}}\n")
        }
    };
    let rounds = format!("scf.for %round = %c0 to %c1000 step %c1 {{\n{}{}}}\n", step("a", "b"), step("b", "a"));
    let launch = "gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) \
                  threads(%t, %ty, %tz) in (%sx = %c1024, %sy = %c1, %sz = %c1)";
    let constants: String =
        [0, 1, 1000, 1024].map(|value| format!("%c{value} = arith.constant {value} : index\n")).concat();
    format!(
        "func.func @main() {{\n{constants}%a = memref.alloc() : memref<1024xindex>\n%b = memref.alloc() : memref<1024xindex>
        linalg.fill ins(%c1 : index) outs(%a : memref<1024xindex>)\n{}return\n}}\n",
        if is_block { format!("{launch} {{\n{rounds}gpu.terminator\n}}\n") } else { rounds }
    )
}

pub fn chunks(count: usize) -> String {
    vec![nests(1, false); count].join("// -----\n")
}

/// One function that writes each of `count` globals.
pub fn globals(count: usize) -> String {
    let global = |number| format!("memref.global @g{number} : memref<i32> = dense<0>\n");
    let store = |number| {
        format!(
            "%g{number} = memref.get_global @g{number} : memref<i32>\naffine.store %one, %g{number}[] : memref<i32>\n"
        )
    };
    let (globals, stores): (String, String) = (0..count).map(|number| (global(number), store(number))).unzip();
    format!("{globals}func.func @main() {{\n%one = arith.constant 1 : i32\n{stores}return\n}}\n")
}

/// Allocates `count` buffers of one element, and frees none.
pub fn small_buffers(count: usize) -> String {
    format!(
        "func.func @main() {{\naffine.for %i = 0 to {count} {{\n%cell = memref.alloc() : memref<1xi32>\n}}\nreturn\n}}\n"
    )
}

pub const FIRST_ELEMENT: &str = "func.func @first(%cells: memref<?xf32>) -> f32 {
  %cell = affine.load %cells[0] : memref<?xf32>
  return %cell : f32
}\n";

/// A NumPy file of `count` zeros of type `float32`.
pub fn npy(count: usize) -> Vec<u8> {
    let header = format!("{:117}\n", format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({count},), }}"));
    let mut bytes = [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes()].concat();
    bytes.resize(bytes.len() + 4 * count, 0);
    bytes
}
