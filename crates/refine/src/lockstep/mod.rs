//! Proves a pair whose two sides take the same steps, for every trip count and however large they are.
//!
//! Both become [traces](steps) over one [graph](graph) of values. The target's events are [matched](matching) with the
//! source's, and so are the heads of its loops, which makes the proof an induction. What is equal needs no meaning and
//! no solver. What is not is [taken apart](prover) until the pieces that differ are small enough for a [query](query).
//!
//! It never refutes: a pair that it cannot prove is left to the encoding of whole functions.

mod graph;
mod guesses;
mod induction;
mod locals;
mod matching;
mod memory;
mod paths;
mod prover;
mod query;
mod source;
mod steps;
mod subjects;
mod trace;

use llvet_ir::Module;
use llvet_semantics::decoded::Contract;

use self::graph::{Graph, SidedType};
use self::guesses::Guesses;
use self::matching::Matcher;
use self::memory::{Object, Origin};
use self::paths::Paths;
use self::prover::Prover;
use self::source::Source;
use self::subjects::Subjects;
use self::trace::{Inputs, trace};
use crate::encode::{Calculator, reachable_globals};
use crate::globals::namesake;
use crate::solve::Session;
use crate::term::{Term, until};
use crate::{FunctionRef, Options, Side, is_unchanged};

/// How many ways of pairing the variables of loops, and the allocas, are tried.
const MOST_ATTEMPTS: usize = 24;

/// Whether `functions[1]` is shown to refine `functions[0]`, as is every changed function that they may call.
pub fn proves(functions: [FunctionRef<'_>; 2], options: &Options, session: Session<'_>) -> bool {
    let [(before, _), (after, _)] = functions;
    let is_right = |callee| match namesake(after, callee, before) {
        Some(twin) => {
            is_unchanged((before, twin), (after, callee)) || is_proved([(before, twin), (after, callee)], session)
        }
        None => false,
    };
    let is_defined = |&global: &_| after.function(global).is_some_and(|function| !function.is_declaration());
    let mut callees = reachable_globals(functions[1]).into_iter().skip(1).filter(is_defined);
    is_proved(functions, session) && (options.trusts_callees || std::ptr::eq(before, after) || callees.all(is_right))
}

fn is_proved(functions: [FunctionRef<'_>; 2], session: Session<'_>) -> bool {
    let is_proved = until(session.deadline, || prove(functions, session)).flatten().is_some() && Paths::are_exact();
    Paths::forget_all();
    Term::forget_all();
    is_proved
}

fn prove(functions: [FunctionRef<'_>; 2], session: Session<'_>) -> Option<()> {
    let subjects = Some(Subjects::new(functions)).filter(|it| it.are_declared_alike() && !it.may_show_new_address())?;
    let calculator = Calculator::new(functions, session).ok()?;
    let mut graph = Graph::default();
    graph.layout.longest_offset = functions.iter().map(|(module, _)| longest_offset(module)).min()?;
    let inputs = inputs(&mut graph, &subjects);
    let source = trace(&mut graph, &subjects, Side::Source, &inputs)?;
    let target = trace(&mut graph, &subjects, Side::Target, &inputs)?;
    let mut guesses = Guesses::new(&graph, &source, &target);
    let source = Source::settle(&mut graph, &subjects, source, inputs.memory);
    let mut prover = Prover::new(graph, &subjects, &source, calculator, session);
    let start = prover.mark();
    for _ in 0..MOST_ATTEMPTS {
        let Err(step) = Matcher::new(&mut prover, &target, &mut guesses).run() else { return Some(()) };
        guesses.revise(&prover.graph, &target, step).then_some(())?;
        prover.go_back(start);
    }
    None
}

fn longest_offset(module: &Module) -> u64 {
    let spaces = module.types.iter().filter_map(|(ty, _)| module.types.address_space(ty));
    let narrowest = spaces.map(|space| module.data_layout().pointer(space).index_bits).fold(42, u32::min);
    1 << narrowest.saturating_sub(2)
}

fn inputs(graph: &mut Graph, subjects: &Subjects<'_>) -> Inputs {
    let ((module, function), Contract { params, .. }) = (subjects.of(Side::Source), subjects.contract(Side::Source));
    let arguments = function.params.iter().zip(params).map(|(param, contract)| {
        let symbol = graph.symbol(subjects.ty(Side::Source, param.ty));
        if module.types.address_space(param.ty).is_some() {
            let size = contract.value.dereferenceable.max(contract.byval.map_or(0, |byval| byval.size));
            let (size, may_be_null) =
                if size > 0 { (size, false) } else { (contract.value.dereferenceable_or_null, true) };
            let origin = Origin::Argument { noalias: contract.pointer.noalias };
            graph.layout.objects.insert(symbol, Object { origin, size, align: 1, may_be_null });
        }
        symbol
    });
    Inputs { arguments: arguments.collect(), memory: graph.symbol(SidedType::VOID) }
}
