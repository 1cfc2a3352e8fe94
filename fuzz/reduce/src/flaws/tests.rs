use super::*;

/// The flaws of `@f`, which has the given arguments and body.
fn flaws(arguments: &str, body: &str) -> Flaws {
    let text = format!(
        "func.func @f({arguments}) {{
           %c0 = arith.constant 0 : index
           %c1 = arith.constant 1 : index
           {body}
           return
         }}"
    );
    let module = loopcheck_ir::parse(&text).unwrap_or_else(|error| panic!("{error:?}\n{text}"));
    Flaws::of(&TestCase { entry: module.function("f"), ..TestCase::of(&module) })
}

/// Checks that `body` has no flaw with `ordinary` in place of `$`, and has one with each of `flawed`.
#[track_caller]
fn check(arguments: &str, body: &str, ordinary: &str, flawed: &[&str]) {
    let before = flaws(arguments, &body.replace('$', ordinary));
    assert_eq!(before.0, [0; COUNTS.len()]);
    for text in flawed {
        assert!(flaws(arguments, &body.replace('$', text)).exceed(&before), "{text}");
    }
}

const BUFFERS: &str = "%a: memref<2xi32>, %b: memref<2xi32>, %t: memref<2xi32>, %k: i32";

#[test]
fn an_output_must_not_overlap_an_input() {
    let add = "%view = memref.cast %b : memref<2xi32> to memref<2xi32>
               linalg.add ins(%a, $ : memref<2xi32>, memref<2xi32>) outs(%b : memref<2xi32>)";
    check(BUFFERS, add, "%a", &["%b", "%view"]);
    let copy = "%r = linalg.copy ins($ : tensor<2xi32>) outs(%y : tensor<2xi32>) -> tensor<2xi32>";
    check("%x: tensor<2xi32>, %y: tensor<2xi32>", copy, "%x", &["%y"]);
}

#[test]
fn a_buffer_must_not_get_a_second_name() {
    let body = "%view = memref.cast $ : memref<2xi32> to memref<?xi32>
                affine.store %k, %view[0] : memref<?xi32>
                affine.store %k, %b[0] : memref<2xi32>";
    check(BUFFERS, body, "%a", &["%b"]);
}

#[test]
fn a_dma_keeps_its_own_tag_and_its_wait() {
    let start = "memref.dma_start %a[%c0], %b[%c0], %c1, %t[%c0] : memref<2xi32>, memref<2xi32>, memref<2xi32>\n$";
    let wait = "memref.dma_wait %t[%c0], %c1 : memref<2xi32>";
    check(
        BUFFERS,
        start,
        wait,
        &["", &wait.replace("%c1", "%c0"), &format!("{wait}\naffine.store %k, %t[1] : memref<2xi32>")],
    );
}

#[test]
fn a_local_buffer_that_is_read_must_be_written() {
    let body = "%local = memref.alloca() : memref<2xi32>
                affine.store %k, $[0] : memref<2xi32>
                %cell = affine.load %local[0] : memref<2xi32>";
    check(BUFFERS, body, "%local", &["%a"]);
}

#[test]
fn an_argument_is_not_freed() {
    let body = "%heap = memref.alloc() : memref<2xi32>\n%new = memref.realloc $ : memref<2xi32> to memref<4xi32>";
    check(BUFFERS, body, "%heap", &["%a"]);
}

#[test]
fn a_combiner_combines_its_two_arguments() {
    let body = "%sum = scf.parallel (%i) = (%c0) to (%c1) step (%c1) init (%k) -> i32 {
                  scf.reduce(%k : i32) {
                  ^bb0(%x: i32, %y: i32):
                    %z = $ : i32
                    scf.reduce.return %z : i32
                  }
                }";
    let flawed = ["arith.addi %x, %k", "arith.addi %x, %x", "arith.subi %x, %y", "arith.constant 0"];
    check(BUFFERS, body, "arith.maxsi %y, %x", &flawed);
}

#[test]
fn a_linalg_reduction_accumulates() {
    let body = "linalg.reduce ins(%a : memref<2xi32>) outs(%sum : memref<i32>) dimensions = [0] (%x: i32, %y: i32) {
                  %square = arith.muli %x, %x : i32
                  %z = $ : i32
                  linalg.yield %z : i32
                }";
    let flawed = ["arith.addi %x, %square", "arith.addi %y, %y", "arith.addi %y, %k"];
    check("%a: memref<2xi32>, %sum: memref<i32>, %k: i32", body, "arith.addi %square, %y", &flawed);
}

#[test]
fn an_atomic_body_uses_the_old_value_and_captures_none() {
    let body = "%old = memref.generic_atomic_rmw %a[%c0] : memref<2xi32> {
                ^bb0(%x: i32):
                  %z = $ : i32
                  memref.atomic_yield %z : i32
                }";
    check(BUFFERS, body, "arith.addi %x, %x", &["arith.addi %x, %k", "arith.constant 0"]);
}

#[test]
fn code_that_never_runs_must_still_be_defined() {
    let body = "scf.for %i = %c0 to %c0 step %c1 {\n$\n}";
    let flawed = [
        "scf.for %j = %c0 to %c0 step %c0 {\n}",
        "%r = arith.remui %i, %c0 : index",
        "%r = affine.apply affine_map<() -> (1 mod 0)>()",
    ];
    check("", body, "%r = arith.remui %i, %c1 : index", &flawed);
}

#[test]
fn shapes_stay_filled_and_mappings_whole() {
    check("", "%t = tensor.empty() : tensor<$xi32>", "1", &["0"]);
    check("", "scf.forall (%i) in (2) {\n} {mapping = [#gpu.block<linear_dim_$>]}", "0", &["3"]);
}

#[test]
fn a_subscript_of_a_linalg_op_stays_checked() {
    let generic = |subscript: &str, yielded: &str| {
        format!(
            "linalg.generic {{indexing_maps = [affine_map<(i) -> ({subscript})>, affine_map<(i) -> (i)>],
                              iterator_types = [\"parallel\"]}} ins(%a : memref<?xi32>) outs(%b : memref<2xi32>) {{
             ^bb0(%in: i32, %out: i32):
               linalg.yield {yielded} : i32
             }}"
        )
    };
    let arguments = "%a: memref<?xi32>, %b: memref<2xi32>, %k: i32";
    check(arguments, &generic("i + 1", "$"), "%in", &["%k"]);
    check(arguments, &generic("$", "%in"), "i * 2", &["i + 0", "i * 1"]);
}
