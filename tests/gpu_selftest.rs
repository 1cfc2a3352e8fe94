//! `loopcheck gpu selftest`, on a sound adapter and on ones that are made to fail.
#![cfg(all(unix, feature = "gpu"))]

pub mod common;

use common::{Desk, Ended, has_gpu};

/// Runs `arguments` with a worker that gets each request after `sed` has applied `edit` to it.
fn with_edited_requests(desk: &Desk, edit: &str, arguments: &str) -> Ended {
    // A request is one line that ends in a length, and then that many bytes.
    let relay = r#"while read -r line; do
                     printf '%s\n' "$line" | sed "$EDIT"; length=${line##*,}; dd bs=1 count="${length%]}" 2>/dev/null
                   done | "$REAL" "$@""#;
    let worker = desk.script("worker", relay);
    let variables = [("LOOPCHECK_GPU_WORKER", &*worker), ("REAL", env!("CARGO_BIN_EXE_loopcheck")), ("EDIT", edit)];
    desk.with_variables(&variables, arguments, "")
}

#[test]
fn tables_and_generated_kernels_agree() {
    if !has_gpu() {
        return;
    }
    for (only, count) in [("arith.remsi", 4), ("math.log2", 1), ("foralls-29", 1)] {
        let page = Desk::new().run(&format!("gpu selftest --only {only}")).with_code(0).out;
        for part in [env!("CARGO_PKG_VERSION"), "adapter: ", "driver: ", "float division (f32)", "  0 mismatched"] {
            assert!(page.contains(part), "{page}");
        }
        assert!(page.contains(&format!("  {count} agreed")), "{page}");
    }
}

#[test]
fn a_wrong_adapter_gives_a_mismatch_that_can_be_reproduced() {
    if !has_gpu() {
        return;
    }
    let (desk, xor_as_or) = (Desk::new(), r"s/ \^ / | /g");
    let page = with_edited_requests(&desk, xor_as_or, "gpu selftest --only arith.xori.i32").with_code(1).out;
    assert!(page.contains("  1 mismatched") && page.contains("gpu selftest --print arith.xori.i32"), "{page}");
    std::fs::write(desk.path("kernel.mlir"), desk.run("gpu selftest --print arith.xori.i32").with_code(0).out).unwrap();
    let check = page.lines().last().unwrap().trim().strip_prefix("loopcheck ").unwrap();
    assert!(with_edited_requests(&desk, xor_as_or, check).with_code(1).out.contains("backend-mismatch"));
    desk.run(check).with_code(0);
}

#[test]
fn a_driver_that_fails_is_no_success() {
    if !has_gpu() {
        return;
    }
    let page = with_edited_requests(&Desk::new(), "s/@compute/@commute/", "gpu selftest --only arith.xori.i32")
        .with_code(3)
        .out;
    assert!(page.contains("  1 had no result") && page.contains("the shader was rejected"), "{page}");
}

#[test]
fn an_unknown_kernel_or_a_missing_adapter_is_an_error() {
    assert!(Desk::new().run("gpu selftest --print arith.xori").with_code(2).err.contains("no kernel of the self-test"));
    let ended = Desk::new().with_variables(&[("LOOPCHECK_GPU_WORKER", "/none")], "gpu selftest", "").with_code(2);
    assert!(ended.out.is_empty() && ended.err.contains("did not start"), "{}", ended.err);
}
