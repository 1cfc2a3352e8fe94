//! The two limits on the ops of a run, and the edges of its storage.

use loopcheck_interp::{Argument, Array, Execution, Options, Program, Resource, Scalar, Stop};

const MATMUL: &str = "func.func @f() {
  %one = arith.constant 1 : i32
  %ones = tensor.splat %one : tensor<50x50xi32>
  %product = linalg.matmul ins(%ones, %ones : tensor<50x50xi32>, tensor<50x50xi32>)
    outs(%ones : tensor<50x50xi32>) -> tensor<50x50xi32>
  return
}";

fn run(text: &str, input: &[Argument], fuel: u64, max_effort: u64) -> Execution {
    let module = loopcheck_ir::parse(text).unwrap();
    Program::new(&module).run(module.functions()[0], input, &Options { fuel, max_effort, ..Options::default() })
}

fn is_out_of_fuel(execution: &Execution) -> bool {
    matches!(execution.stop, Some(Stop::OutOf(Resource::Fuel, _)))
}

#[test]
fn ops_that_run_at_once_count_in_full_against_the_fuel_and_less_against_the_effort() {
    // Each point has four accesses and a payload of three ops.
    let ops = 4 + 50 * 50 + 7 * 50 * 50 * 50;
    let finished = run(MATMUL, &[], ops, ops / 10);
    assert_eq!((finished.stop, finished.ops_executed), (None, ops));
    assert!(is_out_of_fuel(&run(MATMUL, &[], ops - 1, ops)));
    assert!(is_out_of_fuel(&run(MATMUL, &[], ops, ops / 20)));
}

#[test]
fn an_endless_loop_ends_at_the_limit_on_effort() {
    let execution = run("func.func @f() { cf.br ^again ^again: cf.br ^again }", &[], u64::MAX, 1000);
    assert!(is_out_of_fuel(&execution));
    assert_eq!(execution.ops_executed, 1000);
}

#[test]
fn an_empty_buffer_with_a_strided_layout_comes_back_empty() {
    let empty = Array::from_elem(&[0][..], Scalar::POISON);
    let execution = run("func.func @f(%a: memref<0xf32, strided<[1]>>) { return }", &[empty.clone().into()], 10, 10);
    assert_eq!(execution.buffers, [Some(empty)]);
}
