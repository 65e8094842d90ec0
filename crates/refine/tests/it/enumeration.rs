//! Generated pairs at narrow widths: the verdict must be the one that running every input and every choice gives.

use std::ops::Range;

use llvet_ir::Module;
use llvet_refine::{Options, Verdict};
use llvet_semantics::{Origin, Scalar, Value};

use crate::runs::{Behaviour, behaviours};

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
        let agrees = matches!((&verdict, is_right), (Verdict::Proved(_), true) | (Verdict::Refuted(_), false));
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
