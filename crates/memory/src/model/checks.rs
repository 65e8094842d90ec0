//! Which rules a run checks.

use llvet_semantics::{Coverage, Rule};

/// A set of rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checks(u128);

const _: () = assert!(Rule::ALL.len() <= 128);

impl Checks {
    /// Whether `rule` is checked.
    #[inline]
    pub fn has(self, rule: Rule) -> bool {
        self.0 >> rule as u32 & 1 != 0
    }

    /// Turns `rule` on or off.
    pub fn set(&mut self, rule: Rule, on: bool) {
        self.0 = self.0 & !(1 << rule as u32) | u128::from(on) << rule as u32;
    }
}

impl Default for Checks {
    fn default() -> Self {
        let mut checks = Self(0);
        Rule::ALL.iter().for_each(|&rule| checks.set(rule, rule.coverage() == Coverage::Checked));
        checks
    }
}
