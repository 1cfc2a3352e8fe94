//! What a reduced program keeps, and what it loses.

#![cfg(unix)]

pub mod common;

use common::Desk;

/// The text without indentation and empty lines.
fn trimmed(text: &str) -> String {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Reduces `program` for as long as it holds each of `words`.
fn reduced_to(words: &[&str], program: &str) -> String {
    let desk = Desk::new();
    let test: Vec<_> = words.iter().map(|word| format!("grep -q '{word}' \"$1\"")).collect();
    let script = desk.script("holds.sh", &test.join(" && "));
    trimmed(&desk.with_input(&format!("reduce - --test {script}"), program).with_code(0).out)
}

/// The finding for `program` under a tool that only replaces text, as the `sed` command `edit` says.
fn finding_under(edit: &str, flags: &str, program: &str) -> String {
    let desk = Desk::new();
    let body = format!("input=-\nfor word; do [ -f \"$word\" ] && input=$word; done\nsed '{edit}' \"$input\"");
    let tool = desk.script("faulty-opt", &body);
    trimmed(&desk.with_input(&format!("reduce - -- {tool} {flags}"), program).with_code(0).out)
}

#[test]
fn a_generic_loses_operands_loops_and_its_odd_type_but_stays_a_reduction() {
    let program = r#"
        func.func @f(%a: tensor<?x3xf64>, %b: tensor<3xf64>, %sum: tensor<?xf64>) -> tensor<?xf64> {
          %r = linalg.generic {
            indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>],
            iterator_types = ["parallel", "reduction"]}
            ins(%a, %b : tensor<?x3xf64>, tensor<3xf64>) outs(%sum : tensor<?xf64>) attrs = {marked} {
          ^bb0(%x: f64, %y: f64, %partial: f64):
            %term = arith.mulf %x, %y : f64
            %next = arith.addf %partial, %term : f64
            linalg.yield %next : f64
          } -> tensor<?xf64>
          return %r : tensor<?xf64>
        }"#;
    let reduced = reduced_to(&["\"reduction\"", " ins("], program);
    assert!(reduced.contains(r#"iterator_types = ["reduction"]} ins(%arg0 : tensor<1xi32>) outs("#), "{reduced}");
    assert!(reduced.contains("arith.addi") && !reduced.contains("marked"), "{reduced}");
}

#[test]
fn an_input_is_not_merged_with_the_output() {
    let program = "
        func.func @f(%a: memref<4xi8, strided<[2]>>, %b: memref<4xi8>) {
          linalg.copy ins(%a : memref<4xi8, strided<[2]>>) outs(%b : memref<4xi8>)
          return
        }";
    let reduced = reduced_to(&["linalg.copy"], program);
    assert!(reduced.contains("linalg.copy ins(%arg0 : memref<1xi32>) outs(%arg1 : memref<1xi32>)"), "{reduced}");
}

#[test]
fn an_overlap_that_the_failure_does_not_need_goes() {
    let program = "
        func.func @f(%a: memref<4xi32>) {
          linalg.copy ins(%a : memref<4xi32>) outs(%a : memref<4xi32>)
          return
        }";
    let reduced = reduced_to(&["linalg.copy"], program);
    assert_eq!(
        reduced.lines().find(|line| line.contains("@f(")).map(|it| it.matches("memref<1xi32>").count()),
        Some(2)
    );
}

#[test]
fn a_loop_is_not_left_empty_without_need() {
    let program = "
        func.func @f() {
          affine.for %i = 7 to 3 {
            vector.print %i : index
          }
          return
        }";
    let reduced = reduced_to(&["affine.for"], program);
    assert!(reduced.contains("= 0 to 1 {"), "{reduced}");
}

#[test]
fn a_script_loses_needless_steps_and_large_sizes() {
    let program = r#"
        module attributes {transform.with_named_sequence} {
          transform.named_sequence @__transform_main(%root: !transform.any_op) {
            %op = transform.structured.match attributes {target} in %root : (!transform.any_op) -> !transform.any_op
            %plain = transform.structured.generalize %op : (!transform.any_op) -> !transform.any_op
            %tiled:2 = transform.structured.tile_using_for %plain tile_sizes [0, 32] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
            transform.apply_patterns to %root {
              transform.apply_patterns.canonicalization
            } : !transform.any_op
            transform.yield
          }
        }"#;
    let reduced = reduced_to(&["tile_using_for"], &format!("func.func @f() {{\nreturn\n}}\n{program}"));
    assert!(reduced.contains("%op = ") && reduced.contains("tile_using_for %op tile_sizes [0, 2]"), "{reduced}");
    assert!(!reduced.contains("generalize") && !reduced.contains("apply_patterns"), "{reduced}");
}

const COPY: &str = "
    func.func @f(%from: memref<5xi32>, %to: memref<5xi32>) {
      affine.for %i = 0 to 5 {
        %cell = affine.load %from[%i] : memref<5xi32>
        affine.store %cell, %to[%i] : memref<5xi32>
      }
      return
    }";

#[test]
fn an_access_out_of_bounds_becomes_a_wrong_result_where_it_can() {
    let finding = finding_under("/affine.load/s/]/ + 1]/", "--shift", COPY);
    assert!(finding.contains("// VERDICT: wrong-result"), "{finding}");
}

#[test]
fn a_load_out_of_bounds_still_reaches_an_output() {
    let finding = finding_under("/affine.load/s/]/ - 99]/", "--shift", COPY);
    assert!(finding.contains("// VERDICT: new-ub"), "{finding}");
    assert!(finding.contains("affine.store %load") || finding.contains("return %load"), "{finding}");
}

#[test]
fn a_dead_load_out_of_bounds_is_made_to_reach_an_output() {
    let dead = COPY.replace("affine.store %cell, %to[%i] : memref<5xi32>", "");
    let finding = finding_under("/affine.load/s/]/ - 99]/", "--shift", &dead);
    assert!(finding.contains("return %load : i32"), "{finding}");
}

#[test]
fn an_option_that_disables_something_stays() {
    let finding =
        finding_under("/affine.load/s/]/ - 99]/", "'--shift=disable-rules=Fold region-simplify=normal depth=1'", COPY);
    assert!(finding.lines().next().is_some_and(|run| run.ends_with(" --shift=disable-rules=Fold")), "{finding}");
}

#[test]
fn a_switch_and_block_arguments_go() {
    let program = "
        func.func @f(%flag: i32, %again: i1) {
          cf.switch %flag : i32, [default: ^loop(%flag, %again : i32, i1), 1: ^end]
        ^loop(%value: i32, %unused: i1):
          vector.print %value : i32
          cf.cond_br %again, ^end, ^loop(%value, %again : i32, i1)
        ^end:
          return
        }";
    let reduced = reduced_to(&["cf.cond_br"], program);
    assert!(
        !reduced.contains("cf.switch") && !reduced.lines().any(|it| it.starts_with('^') && it.contains('(')),
        "{reduced}"
    );
}
