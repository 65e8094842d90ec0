//! All that a call can do on the interpreter.

use std::collections::BTreeSet;

use llvet_explore::Odometer;
use llvet_ir::Module;
use llvet_machine::{Choices, EngineKind, Outcome};
use llvet_run::Execution;
use llvet_semantics::{Choice, Rule, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Behaviour {
    Undefined,
    Poison,
    Returns(u64),
}

/// Counts through every sequence of `freeze` choices.
#[derive(Default)]
struct Freezes(Odometer);

impl Choices for Freezes {
    fn choose(&mut self, choice: Choice, options: u64) -> u64 {
        if self.is_settled(choice) { 0 } else { self.0.choose(choice, options) }
    }

    fn is_settled(&self, choice: Choice) -> bool {
        choice != Choice::Freeze
    }
}

pub fn behaviours(module: &Module, entry: &str, arguments: &[Value]) -> BTreeSet<Behaviour> {
    let (entry, arguments) = (entry.to_owned(), Some(arguments.to_vec()));
    let mut options =
        llvet_machine::Options { entry, arguments, engine: EngineKind::Reference, strict: true, ..Default::default() };
    options.checks.set(Rule::Tbaa, true);
    let (mut found, mut freezes) = (BTreeSet::new(), Freezes::default());
    loop {
        let run = Execution::new(module, &options).choices(&mut freezes).run();
        found.insert(match (&run.outcome, run.result.as_ref().map(Value::scalar)) {
            (Outcome::Undefined(_), _) => Behaviour::Undefined,
            (_, Some(result)) if result.poison_origin().is_some() => Behaviour::Poison,
            (_, Some(result)) if result.origin().is_none() => Behaviour::Returns(result.bits.low_u64()),
            _ => panic!("{run:?}"),
        });
        if !freezes.0.advance() {
            return found;
        }
    }
}
