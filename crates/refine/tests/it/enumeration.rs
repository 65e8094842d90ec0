//! Generated pairs at narrow widths: the verdict must be the one that running every input and every choice gives.

use std::collections::BTreeSet;
use std::ops::Range;

use llvet_explore::Odometer;
use llvet_ir::Module;
use llvet_machine::{Choices, EngineKind, Outcome};
use llvet_refine::{Options, Verdict};
use llvet_run::Execution;
use llvet_semantics::{Choice, Origin, Scalar, Value};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Behaviour {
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

fn behaviours(module: &Module, entry: &str, arguments: &[Value]) -> BTreeSet<Behaviour> {
    let (entry, arguments) = (entry.to_owned(), Some(arguments.to_vec()));
    let options =
        llvet_machine::Options { entry, arguments, engine: EngineKind::Reference, strict: true, ..Default::default() };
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

fn refines(module: &Module, width: u32) -> bool {
    let inputs =
        || (0..1 << width).map(|value| Scalar::int(width, value)).chain([Scalar::poison(width, Origin::UNWRITTEN)]);
    inputs().flat_map(|a| inputs().map(move |b| [Value::from(a.clone()), b.into()])).all(|arguments| {
        let source = behaviours(module, "src", &arguments);
        let allows =
            |it: &Behaviour| source.contains(it) || *it != Behaviour::Undefined && source.contains(&Behaviour::Poison);
        source.contains(&Behaviour::Undefined) || behaviours(module, "tgt", &arguments).iter().all(allows)
    })
}

fn agree(seeds: Range<u64>, options: &Options) {
    let mut counts = [0, 0];
    for seed in seeds.clone() {
        let (width, text) = crate::programs::pair(seed);
        let module = crate::module(&text);
        let (verdict, is_right) = (crate::check(&module, options), refines(&module, width));
        let agrees = matches!((&verdict, is_right), (Verdict::Proved, true) | (Verdict::Refuted(_), false));
        assert!(agrees, "seed {seed}: enumeration says {is_right}, but the verdict is {verdict:#?} on\n{text}");
        counts[usize::from(is_right)] += 1;
    }
    println!("{} refuted, {} proved", counts[0], counts[1]);
    assert!(counts.iter().all(|&count| count > seeds.clone().count() / 10), "{counts:?}");
}

#[test]
fn the_solver_agrees_with_enumeration_on_a_thousand_pairs() {
    agree(0..1000, &Options { undef_inputs: false, ..crate::options() });
}

#[test]
fn the_search_on_the_interpreter_refutes_nothing_that_is_right() {
    agree(1000..1100, &Options { undef_inputs: false, trials: 24, ..crate::options() });
}
