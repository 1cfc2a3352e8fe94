//! Tests the readable names that findings are printed with.

mod common;

use loopcheck_ir::*;

fn readable(text: &str) -> String {
    print_readable(&parse(text).unwrap(), &PrintOptions::default())
}

#[test]
fn values_are_named_by_their_role() {
    let expected = "\
module {
  memref.global @i : memref<i32>
  func.func @f(%A: memref<?x4xi32>, %n: index, %x: i32, %B: memref<4xi32>) -> i32 {
    %c1_i32 = arith.constant 1 : i32
    %c1_i32_2 = arith.constant 1 : i32
    %true = arith.constant true
    %i_2 = memref.get_global @i : memref<i32>
    %loop = affine.for %i = 0 to %n iter_args(%acc = %x) -> (i32) {
      affine.parallel (%j, %k) = (0, 0) to (4, 4) {
        %load = affine.load %A[%j, %k] : memref<?x4xi32>
      }
      affine.for %j = 0 to 4 {
        %load_2 = affine.load %B[%j] : memref<4xi32>
      }
      %addi = arith.addi %acc, %c1_i32 : i32
      affine.yield %addi : i32
    }
    return %loop : i32
  }
}
";
    let numbered = print(&parse(expected).unwrap(), &PrintOptions::default());
    assert!(!numbered.contains("%A"), "{numbered}");
    assert_eq!(readable(&numbered), expected);
}

#[test]
fn readable_text_is_the_same_program_and_keeps_its_names() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus/syntax")).unwrap();
    let texts: Vec<_> = folder.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    assert!(!texts.is_empty());
    for text in texts {
        let (module, printed) = (parse(&text).unwrap(), readable(&text));
        let again = parse(&printed).unwrap_or_else(|error| panic!("{error}\n{printed}"));
        assert!(same_op(&module, module.root(), &again, again.root()), "{printed}");
        assert_eq!(readable(&printed), printed);
        let upstream = common::mlir_opt("mlir-opt-22", &["--allow-unregistered-dialect"], &printed);
        assert!(upstream.as_ref().is_none_or(Result::is_ok), "{upstream:?}\n{printed}");
    }
}
