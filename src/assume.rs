//! The flags that state assumptions and tolerances.

use clap::Args;
use loopcheck_api::oracle::Assumption;

fn parser(name: &'static str) -> impl Fn(&str) -> Result<Assumption, String> + Clone {
    move |text| Assumption::parse(name, Some(text))
}

#[derive(Args)]
#[command(next_help_heading = "Assumptions, which can also stand in loopcheck.toml or in a `// loopcheck:` comment")]
pub struct AssumptionFlags {
    /// Give only finite floats, and compare neither results that are not finite nor the signs of zeros
    #[arg(long)]
    finite: bool,
    /// Give only values in this range, as in -1..1, or %x=0..255 for one argument
    #[arg(long, value_name = "LOW..HIGH", value_parser = parser("range"), allow_hyphen_values = true)]
    range: Vec<Assumption>,
    /// Accept floats that are at most this many units in the last place apart
    #[arg(long, value_name = "N", value_parser = parser("ulp"))]
    ulp: Option<Assumption>,
    /// Accept floats that differ by at most this share of the source's, plus --atol
    #[arg(long, value_name = "X", value_parser = parser("rtol"))]
    rtol: Option<Assumption>,
    /// Accept floats that differ by at most this much
    #[arg(long, value_name = "X", value_parser = parser("atol"))]
    atol: Option<Assumption>,
    /// Make it a finding when the target does not free a buffer that the source frees
    #[arg(long)]
    leaks: bool,
    /// Accept calls of declared functions, and unregistered ops, in another order
    #[arg(long)]
    unordered_events: bool,
}

impl AssumptionFlags {
    pub fn assumptions(&self) -> Vec<Assumption> {
        let switches = [
            (self.finite, Assumption::Finite),
            (self.leaks, Assumption::Leaks),
            (self.unordered_events, Assumption::UnorderedEvents),
        ];
        let values = self.range.iter().chain(&self.ulp).chain(&self.rtol).chain(&self.atol).cloned();
        switches.into_iter().filter_map(|(is_given, it)| is_given.then_some(it)).chain(values).collect()
    }
}
