//! Decides a pair by encodings of both functions as a whole, from the cheapest to the fullest.

mod questions;

use std::time::{Duration, Instant};

use llvet_ir::{Global, Module};
use llvet_semantics::decoded::{Effect, Intrinsic};

use self::questions::{Finding, Questions, not_modelled};
use crate::encode::memory::UNDEF;
use crate::encode::{Depth, Refusal, STRING_FUNCTIONS, encode, reachable_globals};
use crate::globals::{is_final, namesake};
use crate::solve::{Problem, Session, Unknown};
use crate::term::{Role, Term, until};
use crate::{FunctionRef, Options, Reason, Verdict, is_unchanged};

/// How long a proof waits to learn whether the source always has UB.
const TIME_FOR_WARNING: Duration = Duration::from_millis(100);

/// The verdict, with whether a refutation is only of a spreading copy.
pub fn decide(subjects: [FunctionRef<'_>; 2], options: &Options, session: Session<'_>) -> Verdict {
    let mut counterexample = match decide_in_stages(subjects, options, session) {
        Verdict::Refuted(counterexample) if !options.allows_spreading_copies && has_copies(subjects[0]) => {
            counterexample
        }
        verdict => return verdict,
    };
    match decide_in_stages(subjects, &Options { allows_spreading_copies: true, ..options.clone() }, session) {
        // That is the more telling of the two.
        other @ Verdict::Refuted(_) => return other,
        Verdict::Proved(_) | Verdict::Bounded(_) => counterexample.spreads_copy = true,
        Verdict::Undecided(_) => {}
    }
    Verdict::Refuted(counterexample)
}

/// Callees that both sides share are first taken as unknown: a proof for any callee holds for these too, and costs
/// nothing for their size.
fn decide_in_stages(subjects: [FunctionRef<'_>; 2], options: &Options, session: Session<'_>) -> Verdict {
    let abstracted =
        shares_callees(subjects, options).then(|| decide_with(subjects, false, options, session.share(0.4)));
    if let Some(proved @ Verdict::Proved(_)) = abstracted {
        return proved;
    }
    match (decide_with(subjects, true, options, session), abstracted) {
        (Verdict::Undecided(_), Some(bounded @ Verdict::Bounded(_))) => bounded,
        (verdict, _) => verdict,
    }
}

fn has_copies(subject @ (module, _): FunctionRef<'_>) -> bool {
    reachable_globals(subject).into_iter().any(|global| {
        matches!(Intrinsic::of(module, global), Some(Intrinsic::Effect(Effect::MemCopy(_) | Effect::MemMove(_))))
            || matches!(&*module.global_name(global), "memcpy" | "memmove" | "memcmp" | "bcmp" | "strcmp" | "strncmp")
    })
}

/// The verdict on a pair that has been proved in another way.
pub fn proof(source: FunctionRef<'_>, session: Session<'_>) -> Verdict {
    let session = Session { deadline: session.deadline.min(Instant::now() + TIME_FOR_WARNING), ..session };
    let depth = Depth { follows_calls: true, ..Depth::default() };
    let vacuity =
        || Questions::new([source; 2], &encode([source; 2], depth, false, session).ok()?, session, 0).vacuity(session);
    Verdict::Proved(until(session.deadline, vacuity).flatten())
}

/// Whether the source has calls that could be followed, and all the functions that either side reaches are the same in
/// both modules, or trusted to be right.
fn shares_callees([source, target]: [FunctionRef<'_>; 2], options: &Options) -> bool {
    let callees = |(module, own): FunctionRef<'_>| {
        let is_defined = |&global: &Global| module.function(global).is_some_and(|function| !function.is_declaration());
        let reached: Vec<Global> = reachable_globals((module, own)).into_iter().filter(is_defined).collect();
        let calls_own = |&global: &Global| {
            let function = module.function(global).expect("it is defined");
            function
                .layout
                .insts()
                .flat_map(|inst| function[inst].kind.operands())
                .any(|it| module.as_global(it) == Some(own))
        };
        // A function that is reached again is its own callee, and has changed.
        (!reached.iter().any(calls_own)).then(|| reached[1..].to_vec())
    };
    let is_shared = |module: &Module, other: &Module, global: Global| {
        std::ptr::eq(module, other)
            || namesake(module, global, other).is_some_and(|twin| match options.trusts_callees {
                true => is_final(module, global) && is_final(other, twin),
                false => is_unchanged((module, global), (other, twin)),
            })
    };
    let uses_strings =
        reachable_globals(source).into_iter().any(|it| STRING_FUNCTIONS.contains(&&*source.0.global_name(it)));
    callees(source).zip(callees(target)).is_some_and(|(before, after)| {
        (!before.is_empty() || uses_strings)
            && before.iter().all(|&global| is_shared(source.0, target.0, global))
            && after.iter().all(|&global| is_shared(target.0, source.0, global))
    })
}

fn decide_with(
    subjects: [FunctionRef<'_>; 2],
    follows_calls: bool,
    options: &Options,
    session: Session<'_>,
) -> Verdict {
    let mut depth = Depth {
        unroll: [options.unroll; 2],
        follows_calls,
        callees_choose: false,
        spreads_copies: options.allows_spreading_copies,
        ..Depth::default()
    };
    let mut finding = decide_at(subjects, depth, options, session);
    if finding.outruns_source {
        // A loop that was split or peeled may need more turns for the same work.
        depth.unroll[1] = options.unroll.saturating_add(1).saturating_mul(2);
        finding = decide_at(subjects, depth, options, session);
    }
    let further = [
        (
            finding.repeats_calls,
            Depth { callees_choose: true, ..depth },
            "repeats a call, and is wrong if the callee makes a choice, as `freeze` does",
        ),
        (
            finding.repeats_looks,
            Depth { is_undef_partial: true, ..depth },
            "uses a value twice, and is wrong if that is partly undef",
        ),
    ];
    let mut verdict = finding.verdict;
    for (_, depth, fault) in further.into_iter().filter(|&(is_needed, ..)| is_needed) {
        if !matches!(verdict, Verdict::Proved(_) | Verdict::Bounded(_)) {
            break;
        }
        verdict = match decide_at(subjects, depth, options, session).verdict {
            Verdict::Refuted(_) => Verdict::Undecided(Reason::new(format!("the target {fault}"))),
            other => other,
        };
    }
    verdict
}

/// Inputs that are never undef come first: that is far cheaper, and finds the plainer counterexamples.
fn decide_at(subjects: [FunctionRef<'_>; 2], depth: Depth, options: &Options, session: Session<'_>) -> Finding {
    let attempt =
        |depth, has_undef_inputs, session: Session<'_>| match encode(subjects, depth, has_undef_inputs, session) {
            Ok(encoding) => {
                let is_last = has_undef_inputs || !options.undef_inputs || !encoding.world.could_take_undef;
                let session = if is_last { session } else { session.share(0.7) };
                let finding = Questions::new(subjects, &encoding, session, options.unroll).finding(is_last);
                (
                    finding.map(|finding| Finding {
                        repeats_calls: encoding.sides[1].repeats_calls(),
                        repeats_looks: encoding.world.repeats_looks,
                        ..finding
                    }),
                    is_last,
                )
            }
            Err(Refusal::Unmodelled(what)) => (Ok(Verdict::Undecided(Reason::new(not_modelled(&what.0))).into()), true),
            Err(Refusal::Unknown(why)) => (Err(why), true),
        };
    let attempt = |depth, has_undef_inputs, session: Session<'_>| {
        until(session.deadline, || attempt(depth, has_undef_inputs, session)).unwrap_or((Err(Unknown::Timeout), true))
    };
    let give_up = |why: Unknown, rest: &str| {
        Finding::from(Verdict::Undecided(Reason::new(match why {
            Unknown::Timeout => format!("no answer in time (--timeout){rest}"),
            Unknown::TooLarge => format!("the formula is too large{rest}"),
            Unknown::Failed(message) => format!("{message}{rest}"),
        })))
    };
    match attempt(depth, false, session) {
        (first, true) | (first @ Ok(Finding { verdict: Verdict::Refuted(_) | Verdict::Undecided(_), .. }), _) => {
            first.unwrap_or_else(|why| give_up(why, ""))
        }
        (first, false) => match (
            first,
            attempt(
                Depth { definite_arguments: definite_arguments(subjects[0], session.share(0.1)), ..depth },
                true,
                session,
            )
            .0,
        ) {
            (_, Ok(finding)) => finding,
            (Ok(_), Err(why)) => give_up(why, "; nothing is wrong unless an input is undef (--no-undef-inputs)"),
            (Err(why), Err(_)) => give_up(why, ""),
        },
    }
}

/// A bit for each scalar argument that gives the source UB before its first loop repeats, if it is undef.
fn definite_arguments(source: FunctionRef<'_>, session: Session<'_>) -> u64 {
    let Some(Ok(encoding)) = until(session.deadline, || encode([source; 2], Depth::default(), true, session)) else {
        return 0;
    };
    let early = encoding.sides[0].undefined.iter().filter(|incident| incident.condition.has(Role::Picked)).take(4);
    let is_defined = !Term::any(early.map(|incident| incident.condition));
    if is_defined.is_always() {
        return 0;
    }
    let is_definite = |&index: &usize| {
        let body = is_defined & Term::ask(&format!("argument {index} 0.{UNDEF}"), &[], 1);
        let problem = Problem { body, lazy: &[], hints: &[] };
        encoding.arguments[index].len() == 1 && matches!(session.share(0.3).solve(problem), Ok(None))
    };
    (0..encoding.arguments.len().min(64)).filter(is_definite).map(|index| 1 << index).sum()
}
