//! Judges an `ASSERT` about one call, which runs in a process of its own.

use llvet_ir::Module;
use llvet_machine::{Outcome, Run};
use llvet_run::call::{self, Entry, Surplus};
use llvet_run::{ending, values};
use llvet_semantics::{State, Value};

use crate::directives::Wanted;
use crate::tester::{TestFile, Unmet, evidence};

/// The functions that were added to the module for one assertion.
pub(crate) struct Entries {
    call: Entry,
    /// Returns the expected value, if there is one.
    expected: Option<Entry>,
}

impl Entries {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        [&self.call].into_iter().chain(&self.expected).map(|entry| &*entry.name)
    }
}

impl TestFile<'_> {
    pub(super) fn add_entries(&mut self, text: &str, wanted: &Wanted, line: u32) -> Result<Entries, Unmet> {
        let location = llvet_ir::Location { file: self.reporter.sources.newest_file(), line, column: 1 };
        let module = self.module()?;
        let call = call::add_call(module, text, Surplus::Ignore, location).map_err(Unmet::malformed)?;
        let constant = match wanted {
            Wanted::Value(text) => Some(text.clone()),
            Wanted::Poison => Some(format!("{} poison", module.display_type(call.result))),
            Wanted::Success | Wanted::Failure => None,
        };
        let expected = constant.map(|text| call::add_constant(module, &text, call.result, location));
        Ok(Entries { call, expected: expected.transpose().map_err(Unmet::malformed)? })
    }

    /// `part` is a part of the module that has the entries.
    pub(super) fn judge_call(&mut self, part: &Module, entries: &Entries, wanted: &Wanted) -> Result<(), Unmet> {
        let (run, _) = self.runner.run(part, &entries.call.name);
        let whole = self.module.as_ref().unwrap_or(part);
        let show = |value| values::typed(whole, entries.call.result, value);
        let found = match returned(&run) {
            Some(value) => format!("returned {}", show(value)),
            None => format!("ended as `{}`", ending::summary(&run.outcome)),
        };
        // With the same seed every global has the same address in both runs.
        let value = entries.expected.as_ref().map(|expected| self.runner.run(part, &expected.name).0.result);
        let (holds, expected) = match &value {
            Some(Some(value)) => (returned(&run).is_some_and(|result| is_same(result, value)), show(value)),
            Some(None) => (false, "a value".to_owned()),
            // What llvet cannot run to its end has neither failed nor succeeded.
            None if *wanted == Wanted::Failure => {
                (matches!(run.outcome, Outcome::Undefined(_) | Outcome::Abort(_)), "UB or an abort".to_owned())
            }
            None => (returned(&run).is_some() || run.outcome == Outcome::Exit(0), "success".to_owned()),
        };
        if holds {
            return Ok(());
        }
        Err(Unmet::failed(format!("expected {expected}, but the call {found}"), evidence(self.reporter, part, &run)))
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
        (State::Undef(found), State::Undef(wanted)) => found.mask == wanted.mask && !found.inexact && !found.is_poison,
        _ => found.origin().is_none() && wanted.origin().is_none() && found.bits == wanted.bits,
    }
}
