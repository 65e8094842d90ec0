//! Judges an `ASSERT` about one call, which runs in a process of its own.

use llvet_machine::{Outcome, Run};
use llvet_run::call::{self, Surplus};
use llvet_run::{ending, values};
use llvet_semantics::{State, Value};

use crate::directives::Wanted;
use crate::tester::{TestFile, Unmet};

impl TestFile<'_> {
    pub(super) fn judge_call(&mut self, text: &str, wanted: &Wanted, line: u32) -> Result<(), Unmet> {
        let location = llvet_ir::Location { file: self.reporter.sources.newest_file(), line, column: 1 };
        let module = self.module()?;
        let entry = call::add_call(module, text, Surplus::Ignore, location).map_err(Unmet::malformed)?;
        let constant = match wanted {
            Wanted::Value(text) => Some(text.clone()),
            Wanted::Poison => Some(format!("{} poison", module.display_type(entry.result))),
            Wanted::Success | Wanted::Failure => None,
        };
        let constant = constant.map(|text| call::add_constant(module, &text, entry.result, location));
        let constant = constant.transpose().map_err(Unmet::malformed)?;

        let (run, _) = self.run(&entry.name)?;
        let module = self.module()?;
        let found = match returned(&run) {
            Some(value) => format!("returned {}", values::typed(module, entry.result, value)),
            None => format!("ended as `{}`", ending::summary(&run.outcome)),
        };
        let (holds, expected) = match constant {
            // With the same seed every global has the same address in both runs.
            Some(constant) => match self.run(&constant.name)?.0.result {
                Some(value) => (
                    returned(&run).is_some_and(|result| is_same(result, &value)),
                    values::typed(self.module()?, entry.result, &value),
                ),
                None => (false, "a value".to_owned()),
            },
            // What llvet cannot run to its end has neither failed nor succeeded.
            None if *wanted == Wanted::Failure => {
                (matches!(run.outcome, Outcome::Undefined(_) | Outcome::Abort(_)), "UB or an abort".to_owned())
            }
            None => (returned(&run).is_some() || run.outcome == Outcome::Exit(0), "success".to_owned()),
        };
        match holds {
            true => Ok(()),
            false => Err(Unmet::failed(format!("expected {expected}, but the call {found}"), self.evidence(&run))),
        }
    }
}

/// The call's result, unless something went wrong afterwards, as in an exit handler.
fn returned(run: &Run) -> Option<&Value> {
    run.result.as_ref().filter(|_| matches!(run.outcome, Outcome::Exit(_) | Outcome::Indeterminate(_)))
}

/// Bit for bit, so a NaN equals only itself and the two zeros differ. Poison and undef equal only themselves.
fn is_same(found: &Value, wanted: &Value) -> bool {
    let (Value::Scalar(found), Value::Scalar(wanted)) = (found, wanted) else {
        return found.parts().iter().zip(wanted.parts()).all(|(found, wanted)| is_same(found, wanted));
    };
    match (&found.state, &wanted.state) {
        (State::Poison(_), State::Poison(_)) => true,
        (State::Undef(found), State::Undef(wanted)) => found.mask == wanted.mask && !found.inexact,
        _ => found.origin().is_none() && wanted.origin().is_none() && found.bits == wanted.bits,
    }
}
