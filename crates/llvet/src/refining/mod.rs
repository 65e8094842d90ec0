//! What `refine` and `test` share: finding the functions to compare, and telling the verdicts.

pub mod pipeline;

use llvet_ir::{Global, Module};
use llvet_refine::{Solver, Verdict};
use serde_json::{Value, json};

use crate::shell::diagnostic::{Diagnostic, Severity};
use crate::shell::{Failure, Outcome, Shell, output, tool, visible};

pub const NO_PAIRS: &str = "the file defines no `@src` and `@tgt`";

/// From the best to the worst.
const OUTCOMES: [Outcome; 4] =
    [Outcome::new("proved", 0), Outcome::new("bounded", 3), Outcome::new("undecided", 3), Outcome::new("refuted", 1)];

/// z3 if it is on PATH.
pub fn usual_solver() -> Solver {
    tool::find("z3", "").map_or(Solver::BuiltIn, Solver::Z3)
}

/// Each `@srcX` with its `@tgtX`, or `None` if there are none.
pub fn pairs(module: &Module) -> Result<Option<Vec<(Global, Global)>>, String> {
    let pairs =
        llvet_refine::pairs(module).map_err(|name| format!("`@{name}` has no `@tgt{}`", &name["src".len()..]))?;
    Ok((!pairs.is_empty()).then_some(pairs))
}

/// The functions that both modules define, or only the one called `only`.
pub fn namesakes(before: &Module, after: &Module, only: Option<&str>) -> Vec<(Global, Global)> {
    let defined = |module: &Module, global| module.function(global).is_some_and(|function| !function.is_declaration());
    let pairs = before.functions().filter_map(|(source, _)| {
        let name = before.global_name(source);
        let is_unnamed_twin = |&other: &Global| after.global_name(other) == name;
        let target = after.find_global(&name).or_else(|| after.globals.ids().iter().copied().find(is_unnamed_twin))?;
        (only.is_none_or(|only| only == name) && defined(before, source) && defined(after, target))
            .then_some((source, target))
    });
    pairs.collect()
}

/// Why a pair is not proved.
pub fn diagnostic(verdict: &Verdict, shell: &Shell) -> Option<Diagnostic> {
    let reason = verdict.reason()?;
    let severity = if matches!(verdict, Verdict::Refuted(_)) { Severity::Error } else { Severity::Warning };
    let place = reason.location.and_then(|location| shell.place(location));
    Some(Diagnostic::new(severity, verdict.name(), &reason.message).at(place))
}

/// The verdicts so far.
#[derive(Default)]
pub struct Results {
    worst: usize,
    entries: Vec<Value>,
    /// The first counterexample that can be run.
    pub program: Option<String>,
}

impl Results {
    /// Shows the verdict on the pair called `name`. `pass` is the one at fault.
    pub fn tell(
        &mut self,
        shell: &mut Shell,
        name: &str,
        verdict: Verdict,
        pass: Option<String>,
    ) -> Result<(), Failure> {
        let rank = OUTCOMES.iter().position(|outcome| outcome.name == verdict.name()).unwrap_or(self.worst);
        let mut entry = json!({ "name": name, "outcome": verdict.name() });
        output::line(&visible(&format!("{name}: {}", verdict.name())))?;
        if let Some(diagnostic) = diagnostic(&verdict, shell) {
            entry["message"] = diagnostic.message.as_str().into();
            if rank > self.worst {
                shell.report.set("message", diagnostic.message.as_str());
            }
            shell.emit(&diagnostic);
        }
        if let Some(pass) = pass {
            output::line(&visible(&format!("the first pass at fault is {pass}")))?;
            entry["pass"] = pass.into();
        }
        if let Verdict::Refuted(counterexample) = verdict {
            counterexample.to_string().lines().try_for_each(|line| output::line(&visible(line)))?;
            entry["arguments"] = counterexample.arguments.into();
            entry["replayed"] = counterexample.unconfirmed.is_empty().into();
            self.program = self.program.take().or(counterexample.program);
        }
        self.worst = self.worst.max(rank);
        self.entries.push(entry);
        Ok(())
    }

    pub fn has_counterexample(&self) -> bool {
        self.worst == OUTCOMES.len() - 1
    }

    /// The worst outcome.
    pub fn finish(self, shell: &mut Shell) -> Outcome {
        if self.entries.len() > 1 {
            let count =
                |outcome: &Outcome| self.entries.iter().filter(|entry| entry["outcome"] == outcome.name).count();
            let parts = OUTCOMES.iter().filter(|it| count(it) > 0).map(|it| format!("{} {}", count(it), it.name));
            shell.say(&parts.collect::<Vec<_>>().join(", "));
        }
        shell.report.set("functions", self.entries);
        OUTCOMES[self.worst]
    }
}
