//! Rules for scalable vectors.

#[allow(non_upper_case_globals)]
pub(super) const rule: crate::builder::Rule = |_, _| None;
