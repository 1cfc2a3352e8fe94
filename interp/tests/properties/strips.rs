//! Compares the strip-mined execution of long loops with the plain path.

use loopcheck_interp::{Argument, Array, Options, Scalar};
use loopcheck_ir::{FloatKind, parse};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

const SIZE: usize = 700;

/// `$a` and `$b` stand for earlier values of type `i32`, `$m` for a buffer and `$s` for a subscript.
const STATEMENTS: &[&str] = &[
    "$r = affine.load $m[$s] : memref<700xi32>",
    "$r = affine.load $m[$s] : memref<700xi32>",
    "$r = affine.load $m[$s] : memref<700xi32>",
    "affine.store $a, $m[$s] : memref<700xi32>\n$r = arith.ori $a, $b : i32",
    "affine.store $a, $m[$s] : memref<700xi32>\n$r = arith.subi $a, $b : i32",
    "$r = arith.addi $a, $b : i32",
    "$r = arith.muli $a, $b : i32",
    "$r = arith.xori $a, $b : i32",
    "$r = arith.maxsi $a, $b : i32",
    "$r = arith.remsi $a, $b : i32",
    "$r = arith.muli $a, $b overflow<nsw> : i32",
    "$r = arith.index_cast %j : index to i32",
    "$r.0 = arith.cmpi slt, $a, $b : i32\n$r = arith.select $r.0, $a, $b : i32",
    "$r.0 = arith.cmpi sgt, $a, $b : i32\n$r = arith.select $r.0, $a, $b : i32",
    "$r.0 = arith.cmpi slt, $a, %seed : i32\n$r = arith.select $r.0, $a, $b : i32",
    "$r.0 = arith.muli %x, %seed : i32\n$r = arith.subi $a, $r.0 : i32",
    "$r.0 = affine.load $m[%j + 8] : memref<700xi32>\n$r = arith.subi $a, $r.0 : i32\naffine.store $r, $m[%j + 9] : memref<700xi32>",
    "$r.0 = affine.apply affine_map<(j) -> (j floordiv 3 + j * 5)>(%j)\n$r = arith.index_cast $r.0 : index to i32",
    "$r.0 = arith.sitofp $a : i32 to f32\n$r.1 = arith.mulf $r.0, %half : f32\n$r = arith.fptosi $r.1 : f32 to i32",
];

const SUBSCRIPTS: &[&str] = &[
    "%j + 9",
    "%j + 9",
    "%j + 9",
    "%j + 8",
    "%j + 11",
    "%j * 2 + 6",
    "%j * 2 + 7",
    "%j * 2 + 8",
    "400 - %j",
    "401 - %j",
    "%i",
    "%j + %i * 350 + 9",
    "%j + 420",
];

const BUFFERS: &[&str] = &["%A", "%A", "%B", "%B", "%C", "%C", "%local"];

fn program() -> impl Strategy<Value = String> {
    let statement = (select(STATEMENTS), select(BUFFERS), select(SUBSCRIPTS), any::<[Index; 2]>());
    let outer = select(
        &["affine.for %i = 0 to 2", "affine.parallel (%i) = (0) to (2)", "affine.parallel (%i) = (0) to (1)"][..],
    );
    (outer, -3..3, 14..300, 1..3, vec(statement, 1..7), any::<[Index; 2]>()).prop_map(|(outer, lower, upper, step, statements, yielded)| {
        let mut values = vec!["%x".to_owned(), "%y".into(), "%seed".into()];
        let mut body = String::new();
        for (text, buffer, subscript, [a, b]) in statements {
            let result = format!("%v{}", values.len());
            let text = text.replace("$a", a.get::<String>(&values)).replace("$b", b.get::<String>(&values));
            body += &(text.replace("$m", buffer).replace("$s", subscript).replace("$r", &result) + "\n");
            values.push(result);
        }
        let [x, y] = yielded.map(|index| index.get(&values).clone());
        format!(
            "func.func @f(%A: memref<700xi32>, %B: memref<700xi32>, %C: memref<700xi32>, %seed: i32, %half: f32) {{
               %local = memref.alloc() : memref<700xi32>
               {outer} {{
                 %last:2 = affine.for %j = {lower} to {upper} step {step} iter_args(%x = %seed, %y = %seed) -> (i32, i32) {{
                   {body}
                   affine.yield {x}, {y} : i32, i32
                 }}
                 affine.store %last#0, %C[%i + 690] : memref<700xi32>
                 affine.store %last#1, %C[%i + 695] : memref<700xi32>
               }}
               return
             }}"
        )
    })
}

proptest! {
    #![proptest_config(super::seeded(1000))]

    #[test]
    fn strips_agree_with_the_plain_path(text in program(), aliases: bool, fuel in prop_oneof![9 => Just(1 << 20), 1 => 100..2000u64]) {
        let module = parse(&text).unwrap();
        let buffer = |salt| Array::from_shape_fn(&[SIZE][..], |at| Scalar::int((at[0] as i64 * 37 + salt) % 211 - 9, 32)).into();
        let second = if aliases { Argument::SameBuffer(0) } else { buffer(5) };
        let arguments = [buffer(1), second, buffer(77), Scalar::int(3, 32).into(), Scalar::float(0.5, FloatKind::F32).into()];
        let options = Options { fuel, ..Options::default() };
        super::paths::assert_paths_agree(&module, module.functions()[0], &arguments, &options);
    }
}
