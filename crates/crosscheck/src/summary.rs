//! What a check came to.

use std::collections::BTreeMap;
use std::fmt;

/// Two runs that should have been alike.
#[derive(Clone, Debug)]
pub struct Difference {
    /// The subject, which is fit to be a file's name.
    pub name: String,
    /// What differed, and the flags that show it.
    pub account: String,
    /// The module's text.
    pub module: String,
    /// The text that it was made from, if the difference is between two shapes.
    pub original: Option<String>,
}

/// Counts of what was tried, and each difference.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// Programs that were checked as they are.
    pub programs: u64,
    /// Mutants of those.
    pub mutants: u64,
    /// Other shapes of either.
    pub shapes: u64,
    /// How many mutants had each ending in their stricter run. UB is listed by its rule.
    pub endings: BTreeMap<String, u64>,
    /// How many mutants drew a warning under each rule in that run.
    pub warnings: BTreeMap<&'static str, u64>,
    /// Faults of llvet.
    pub disagreements: Vec<Difference>,
    /// Results that a pass of LLVM changed, as the engines agree. The fault may be LLVM's.
    pub changed_by_llvm: Vec<Difference>,
}

impl Summary {
    /// Adds another's counts and differences.
    pub fn absorb(&mut self, other: Self) {
        self.programs += other.programs;
        self.mutants += other.mutants;
        self.shapes += other.shapes;
        other.endings.into_iter().for_each(|(ending, count)| *self.endings.entry(ending).or_default() += count);
        other.warnings.into_iter().for_each(|(rule, count)| *self.warnings.entry(rule).or_default() += count);
        self.disagreements.extend(other.disagreements);
        self.changed_by_llvm.extend(other.changed_by_llvm);
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (ending, count) in &self.endings {
            writeln!(out, "{count:>7} mutants ended in {ending}")?;
        }
        for (rule, count) in &self.warnings {
            writeln!(out, "{count:>7} mutants were warned of {rule}")?;
        }
        for (kind, differences) in [("changed by LLVM", &self.changed_by_llvm), ("disagreement", &self.disagreements)] {
            for Difference { name, account, .. } in differences {
                writeln!(out, "{kind}: {name}: {}", account.replace('\n', "\n    "))?;
            }
        }
        write!(out, "{} programs, {} mutants and {} other shapes: ", self.programs, self.mutants, self.shapes)?;
        write!(out, "{} disagreements, {} changed by LLVM", self.disagreements.len(), self.changed_by_llvm.len())
    }
}
