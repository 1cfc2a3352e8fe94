//! Compares the binary with the earlier one that `LOOPCHECK_BEFORE` names.

use crate::measure::Bench;

pub fn compare(bench: &mut Bench, kernels: &[(String, String)]) {
    let Ok(before) = std::env::var("LOOPCHECK_BEFORE") else {
        return println!("skipped: the rows that compare with an earlier build, since LOOPCHECK_BEFORE is not set");
    };
    let lines = |arguments: &str| ["loopcheck", &before].map(|binary| format!("{binary} {arguments}"));
    let cpu = |bench: &mut Bench, name: &str, [now, earlier]: &[String; 2]| {
        Some(bench.in_turns(&format!("earlier/{name}"), [now, earlier])?.map(|cost| cost.cpu * 1e3))
    };
    let mut kernel = |(name, text): &(String, String)| {
        bench.write("ours.mlir", text);
        cpu(bench, name, &lines("run ours.mlir"))
    };
    let all = kernels.iter().filter_map(&mut kernel).reduce(|[a, b], [c, d]| [a + c, b + d]);
    let campaign = cpu(bench, "campaign", &lines("fuzz --seed 1 --cases 3000 --jobs 1 --backend interp"));
    let gpu = lines("fuzz --seed 1 --cases 200 --jobs 1 --backend gpu --passes gpu-pipeline --json");
    // The two builds need not run the same number of those cases on the GPU.
    let each_kernel =
        cpu(bench, "gpu", &gpu).map(|costs| [0, 1].map(|side| costs[side] / cases_on_the_gpu(bench, &gpu[side])));
    for (what, costs) in [
        ("Interpreting all of `corpus/bench`", all),
        ("A campaign of 3,000 cases", campaign),
        ("One case on the `gpu` backend", each_kernel),
    ] {
        costs.into_iter().for_each(|[now, earlier]| bench.row(what, now, "an earlier build", earlier, "ms"));
    }
}

fn cases_on_the_gpu(bench: &Bench, campaign: &str) -> f64 {
    bench.once(campaign, "summary.json");
    let summary: serde_json::Value = serde_json::from_str(&bench.read("summary.json")).expect("a campaign's JSON");
    summary["backend_runs"]["gpu"].as_f64().expect("a count of cases")
}
