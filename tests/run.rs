//! `run --json` and `run --save`. The Python tests read the saved files with NumPy itself.

pub mod common;

use std::fs;

use common::Desk;
use serde_json::json;

const MIXED: &str = "func.func @f(%n: i8, %A: memref<2x2xf32>) -> (i8, i1, tensor<3xf64>, memref<2xi32>) {
  %zero = arith.constant 0 : index
  %half = arith.constant 0.5 : f32
  memref.store %half, %A[%zero, %zero] : memref<2x2xf32>
  %true = arith.constant true
  %odd = arith.constant dense<[0x7FF8000000000000, 0xFFF0000000000000, -0.0]> : tensor<3xf64>
  %fresh = memref.alloc() : memref<2xi32>
  %wide = arith.extsi %n : i8 to i32
  memref.store %wide, %fresh[%zero] : memref<2xi32>
  vector.print %wide : i32
  %quotient = arith.divsi %n, %n : i8
  return %n, %true, %odd, %fresh : i8, i1, tensor<3xf64>, memref<2xi32>
}";

#[test]
fn json_holds_results_buffers_and_what_was_printed() {
    let ended = Desk::new().with_input("run - --entry f --arg %n=-3 --json", MIXED).with_code(0);
    assert_eq!(ended.out.lines().count(), 1);
    let run = ended.json();
    assert_eq!(
        json!([run["format"], run["status"], run["error"], run["printed"]]),
        json!([1, "returned", null, "-3\n"])
    );
    let results = json!([
        { "type": "i8", "shape": [], "values": [-3] },
        { "type": "i1", "shape": [], "values": [true] },
        { "type": "tensor<3xf64>", "shape": [3], "values": ["nan", "-inf", -0.0] },
        { "type": "memref<2xi32>", "shape": [2], "values": [-3, null] },
    ]);
    assert_eq!(run["results"].to_string(), results.to_string());
    assert_eq!(run["arguments"][0], json!({ "type": "i8", "shape": null, "values": null }));
    assert_eq!(json!([run["arguments"][1]["shape"], run["arguments"][1]["values"][0]]), json!([[2, 2], 0.5]));
    assert!(run["input"].as_str().unwrap().contains("%A: memref<2x2xf32> = [["), "{run}");
}

#[test]
fn json_says_why_there_are_no_results() {
    let desk = Desk::new();
    let run = desk.with_input("run - --entry f --arg %n=0 --json --save out", MIXED).with_code(1).json();
    assert_eq!(
        json!([run["status"], run["error"]["line"], run["printed"], run["results"]]),
        json!(["ub", 11, "0\n", null])
    );
    assert_eq!(fs::read_dir(desk.path("out")).unwrap().count(), 0);

    let endless = "func.func @main() { cf.br ^again\n^again: cf.br ^again }";
    assert_eq!(desk.with_input("run - --json --fuel 99", endless).with_code(3).json()["status"], "out-of-fuel");
    let poison = "func.func @main() -> i8 { %0 = ub.poison : i8\nreturn %0 : i8 }";
    let run = desk.with_input("run - --json", poison).with_code(1).json();
    assert_eq!(json!([run["status"], run["error"]["line"], run["results"]]), json!(["ub", null, null]));
}

#[test]
fn saved_files_serve_as_arguments_and_mark_poison() {
    let desk = Desk::new();
    let saved = desk.with_input("run - --entry f --arg %n=-3 --save a/b", MIXED).with_code(0);
    assert!(saved.err.contains("result 3 is poison or uninitialised in 1 element"), "{}", saved.err);
    let names = || {
        let entries = fs::read_dir(desk.path("a/b")).unwrap();
        let mut names: Vec<_> = entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names.join(" ")
    };
    assert_eq!(names(), "arg1.npy result0.npy result1.npy result2.npy result3.npy result3.poison.npy");

    let identity =
        "func.func @f(%n: i8, %t: tensor<?xf64>, %p: tensor<?xi1>) -> (i8, tensor<?xf64>, tensor<?xi1>, i8) {
      return %n, %t, %p, %n : i8, tensor<?xf64>, tensor<?xi1>, i8
    }";
    let files = "--arg 0=a/b/result0.npy --arg 1=a/b/result2.npy --arg 2=a/b/result3.poison.npy";
    let again = desk.with_input(&format!("run - --entry f {files} --save a/b"), identity).with_code(0);
    assert_eq!(again.out, "-3\nresult 1 = [NaN, -inf, -0.0]\nresult 2 = [0, 1]\n-3\n");
    assert!(!names().contains("poison"));
}

#[test]
fn a_folder_that_cannot_be_made_fails_before_the_run() {
    let desk = Desk::new();
    fs::write(desk.path("file"), "kept").unwrap();
    let ended = desk.with_input("run - --entry f --arg %n=1 --save file", MIXED).with_code(2);
    assert!(ended.out.is_empty() && ended.err.contains("cannot write file"), "{}", ended.err);
    assert_eq!(fs::read_to_string(desk.path("file")).unwrap(), "kept");
}
