//! The questions that are put to the solver, and the verdict that follows from its answers.
//!
//! A proof needs that no input leads to a fault or to anything that is not modelled. A refutation needs an input that
//! leads to a fault whatever the source chooses, and past nothing that is only approximated.

use llvet_ir::{Global, Module};

use crate::encode::memory::{DEAD, POISON, UNDEF};
use crate::encode::objects::{BASE, HEAP, OBJECT, SIZE, WRITABLE};
use crate::encode::{Depth, Encoding, Incident, Refusal, any_of, encode, reachable_globals};
use crate::globals::namesake;
use crate::solve::{Answer, Problem, Session, Unknown};
use crate::term::{Evaluator, Model, Node, Oracle, Role, SOURCE_ROLES, Term};
use crate::witness::{self, Replay};
use crate::{FunctionRef, Options, Reason, Verdict, is_unchanged};

/// Callees that both sides share are first taken as unknown: a proof for any callee holds for these too, and costs
/// nothing for their size.
pub fn decide(subjects: [FunctionRef<'_>; 2], options: &Options, session: Session<'_>) -> Verdict {
    let abstracted = shares_callees(subjects).then(|| decide_with(subjects, false, options, session.share(0.4)));
    if let Some(proved @ Verdict::Proved(_)) = abstracted {
        return proved;
    }
    match (decide_with(subjects, true, options, session), abstracted) {
        (Verdict::Undecided(_), Some(bounded @ Verdict::Bounded(_))) => bounded,
        (verdict, _) => verdict,
    }
}

/// Whether the source reaches other defined functions, and all that either side reaches are the same in both modules.
fn shares_callees([source, target]: [FunctionRef<'_>; 2]) -> bool {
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
            || namesake(module, global, other).is_some_and(|twin| is_unchanged((module, global), (other, twin)))
    };
    callees(source).zip(callees(target)).is_some_and(|(before, after)| {
        !before.is_empty()
            && before.iter().all(|&global| is_shared(source.0, target.0, global))
            && after.iter().all(|&global| is_shared(target.0, source.0, global))
    })
}

/// A verdict, and what a deeper encoding might change about it.
struct Finding {
    verdict: Verdict,
    /// Whether it is undecided since the target passes the bound where the source has ended.
    outruns_source: bool,
    /// Whether the target may repeat a quiet call.
    repeats_calls: bool,
}

impl From<Verdict> for Finding {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, outruns_source: false, repeats_calls: false }
    }
}

fn decide_with(
    subjects: [FunctionRef<'_>; 2],
    follows_calls: bool,
    options: &Options,
    session: Session<'_>,
) -> Verdict {
    let mut depth = Depth { unroll: [options.unroll; 2], follows_calls, callees_choose: false };
    let mut finding = decide_at(subjects, depth, options, session);
    if finding.outruns_source {
        // A loop that was split or peeled may need more turns for the same work.
        depth.unroll[1] = options.unroll.saturating_add(1).saturating_mul(2);
        finding = decide_at(subjects, depth, options, session);
    }
    if !finding.repeats_calls || !matches!(finding.verdict, Verdict::Proved(_) | Verdict::Bounded(_)) {
        return finding.verdict;
    }
    match decide_at(subjects, Depth { callees_choose: true, ..depth }, options, session).verdict {
        Verdict::Refuted(_) => Verdict::Undecided(Reason::new(
            "the target repeats a call, and is wrong if the callee makes a choice, as `freeze` does",
        )),
        verdict => verdict,
    }
}

/// Inputs that are never undef come first: that is far cheaper, and finds the plainer counterexamples.
fn decide_at(subjects: [FunctionRef<'_>; 2], depth: Depth, options: &Options, session: Session<'_>) -> Finding {
    let attempt = |has_undef_inputs, session: Session<'_>| match encode(subjects, depth, has_undef_inputs, session) {
        Ok(encoding) => {
            let is_last = has_undef_inputs || !options.undef_inputs || !encoding.world.could_take_undef;
            let session = if is_last { session } else { session.share(0.7) };
            let finding = Questions::new(subjects, &encoding, session, options.unroll).finding(is_last);
            (finding.map(|finding| Finding { repeats_calls: encoding.sides[1].repeats_calls(), ..finding }), is_last)
        }
        Err(Refusal::Unmodelled(what)) => (Ok(Verdict::Undecided(Reason::new(not_modelled(&what.0))).into()), true),
        Err(Refusal::Unknown(why)) => (Err(why), true),
    };
    let give_up = |why: Unknown, rest: &str| {
        Finding::from(Verdict::Undecided(Reason::new(match why {
            Unknown::Timeout => format!("no answer within {} s (--timeout){rest}", options.timeout.as_secs_f64()),
            Unknown::TooLarge => format!("the formula is too large{rest}"),
            Unknown::Failed(message) => format!("{message}{rest}"),
        })))
    };
    match attempt(false, session) {
        (first, true) | (first @ Ok(Finding { verdict: Verdict::Refuted(_) | Verdict::Undecided(_), .. }), _) => {
            first.unwrap_or_else(|why| give_up(why, ""))
        }
        (first, false) => match (first, attempt(true, session).0) {
            (_, Ok(finding)) => finding,
            (Ok(_), Err(why)) => give_up(why, "; nothing is wrong unless an input is undef (--no-undef-inputs)"),
            (Err(why), Err(_)) => give_up(why, ""),
        },
    }
}

fn not_modelled(what: &str) -> String {
    format!("llvet does not model {what}")
}

struct Questions<'a, 'm> {
    subjects: [FunctionRef<'m>; 2],
    encoding: &'a Encoding<'m>,
    session: Session<'a>,
    unroll: u32,
    /// That the target has UB or goes beyond the source, on paths that are followed to their ends.
    fault: Term,
    /// That a path meets something that is not modelled.
    is_vague: Term,
    /// That a path goes past the bound.
    is_long: Term,
    /// That the target does so where the source has come to its end.
    outruns: Term,
}

impl<'a, 'm> Questions<'a, 'm> {
    fn new(subjects: [FunctionRef<'m>; 2], encoding: &'a Encoding<'m>, session: Session<'a>, unroll: u32) -> Self {
        let sides = &encoding.sides;
        let [source_ends, target_ends] = sides.each_ref().map(|side| !any_of(&side.bounds) & !any_of(&side.cuts));
        let differs = Term::any(encoding.breaches.iter().map(|(condition, _)| *condition));
        let fault = source_ends & (any_of(&sides[1].undefined) | target_ends & differs);
        let is_vague = Term::any(sides.iter().map(|side| any_of(&side.cuts) | any_of(&side.gaps)));
        let is_long = Term::any(sides.iter().map(|side| any_of(&side.bounds)));
        let outruns = source_ends & any_of(&sides[1].bounds);
        Self { subjects, encoding, session, unroll, fault, is_vague, is_long, outruns }
    }

    /// That the source has no UB and `condition` holds, wherever it puts its locals.
    fn body(&self, condition: Term) -> Term {
        let placement = &self.encoding.placement;
        placement.facts & placement.is_valid.implies(!any_of(&self.encoding.sides[0].undefined) & condition)
    }

    fn solve(&self, session: Session<'_>, body: Term) -> Answer {
        let placement = &self.encoding.placement;
        session.solve(Problem { body, lazy: &placement.lazy_facts, hints: &placement.hints })
    }

    /// An input on which `condition` holds whatever the source chooses.
    fn find(&self, condition: Term) -> Answer {
        if condition.is_never() { Ok(None) } else { self.solve(self.session, self.body(condition)) }
    }

    /// `is_last` says that no encoding with more inputs follows.
    fn finding(&self, is_last: bool) -> Result<Finding, Unknown> {
        let doubts = &self.encoding.world.doubts;
        let anything = self.fault | self.is_vague | self.is_long;
        let sure = self.fault & !Term::any(doubts.iter().map(|doubt| doubt.condition));
        let Some(first) = self.find(anything)? else { return self.proof(is_last).map(Finding::from) };
        if let Some(model) = if sure == anything { Some(first.clone()) } else { self.find(sure)? } {
            return Ok(Finding::from(match self.replay(sure, model) {
                (counterexample, Replay::Confirmed | Replay::Partial) => Verdict::Refuted(Box::new(counterexample)),
                (_, Replay::Contradicted(how)) => Verdict::Undecided(Reason::new(format!(
                    "the solver found a counterexample, but on the interpreter {how}"
                ))),
            }));
        }
        if sure != self.fault
            && let Some(model) = self.find(self.fault)?
        {
            return self.doubtful(&model).map(Finding::from);
        }
        self.faultless(first)
    }

    /// The finding when there is no fault, but `first` meets a bound or something that is not modelled.
    fn faultless(&self, first: Model) -> Result<Finding, Unknown> {
        let incidents = |lists: fn(&crate::encode::Behaviour) -> [&[Incident]; 2]| {
            let sides = self.encoding.sides.iter().enumerate();
            sides
                .flat_map(move |(side, behaviour)| {
                    lists(behaviour).into_iter().flatten().map(move |incident| (side, incident))
                })
                .collect::<Vec<_>>()
        };
        let bounds = incidents(|side| [&side.bounds, &[]]);
        let open = if self.is_long.is_never() { Some(first.clone()) } else { self.find(self.is_vague | self.outruns)? };
        Ok(match open {
            Some(model) if Evaluator::new(&model).holds(self.outruns & !self.is_vague) => {
                let describe = |what: &str| format!("the source ends, but in the target {what} goes on past --unroll");
                Finding { outruns_source: true, ..Verdict::Undecided(self.blame(&model, &bounds, &describe)).into() }
            }
            Some(model) => {
                Verdict::Undecided(self.blame(&model, &incidents(|side| [&side.cuts, &side.gaps]), &not_modelled))
                    .into()
            }
            None => {
                let describe = |what: &str| {
                    format!("nothing is wrong up to {} repeats (--unroll), but {what} can go on", self.unroll)
                };
                Verdict::Bounded(self.blame(&first, &bounds, &describe)).into()
            }
        })
    }

    fn proof(&self, is_last: bool) -> Result<Verdict, Unknown> {
        let (placement, undefined) = (&self.encoding.placement, &self.encoding.sides[0].undefined);
        // With no way to place the objects, anything would be proved.
        if !placement.hints.is_empty() && self.session.satisfy(placement.facts)?.is_none() {
            return Ok(Verdict::Undecided(Reason::new("the address space is too small for these objects")));
        }
        let is_vacuous = is_last
            && !undefined.is_empty()
            && matches!(self.solve(self.session.share(0.05), self.body(Term::truth(true))), Ok(None));
        Ok(Verdict::Proved(is_vacuous.then(|| {
            let certain = undefined.iter().find(|incident| incident.condition.is_always());
            Reason {
                message: "the source has undefined behaviour on every input, so any target refines it".to_owned(),
                location: certain.map(|incident| witness::location(self.subjects[0].0, incident.site)),
            }
        })))
    }

    /// The verdict when every counterexample rests on something approximated.
    fn doubtful(&self, model: &Model) -> Result<Verdict, Unknown> {
        let doubts = &self.encoding.world.doubts;
        let firm = Term::any(doubts.iter().filter(|doubt| !doubt.yields_to_replay).map(|doubt| doubt.condition));
        if doubts.iter().any(|doubt| doubt.yields_to_replay)
            && let Some(model) = self.find(self.fault & !firm)?
            && let (counterexample, Replay::Confirmed) = self.replay(self.fault & !firm, model)
        {
            return Ok(Verdict::Refuted(Box::new(counterexample)));
        }
        let mut evaluator = Evaluator::new(model);
        let doubt = doubts.iter().find(|doubt| evaluator.holds(doubt.condition)).or(doubts.first());
        let what = doubt.map_or("", |doubt| &doubt.what);
        Ok(Verdict::Undecided(Reason::new(format!("the answer rests on {what}, which llvet only approximates"))))
    }

    fn blame(&self, model: &Model, incidents: &[(usize, &Incident)], describe: &dyn Fn(&str) -> String) -> Reason {
        let mut evaluator = Evaluator::new(model);
        match incidents.iter().find(|(_, incident)| evaluator.holds(incident.condition)).or(incidents.first()) {
            Some(&(side, incident)) => Reason {
                message: describe(&incident.what),
                location: Some(witness::location(self.subjects[side].0, incident.site)),
            },
            None => Reason::new(describe("something")),
        }
    }

    /// Makes a model of `condition` as plain as it can be made quickly, and replays it.
    fn replay(&self, condition: Term, mut model: Model) -> (crate::Counterexample, Replay) {
        let (mut body, session) = (self.body(condition), self.session.share(0.3));
        let terms = Term::within([body]);
        for wish in self.wishes(&terms) {
            if !Evaluator::new(&model).holds(wish) {
                let Ok(Some(plainer)) = self.solve(session.share(0.3), body & wish) else { continue };
                model = plainer;
            }
            body &= wish;
        }
        let has_choices = self.encoding.world.source_commits
            || body.contains(SOURCE_ROLES)
            || terms.iter().any(|term| term.origin().is_some() && !self.encoding.world.is_placement(*term));
        witness::from_model(self.subjects, self.encoding, &model, has_choices)
    }

    /// What makes a counterexample easy to read and possible to run, the most important first.
    fn wishes(&self, terms: &[Term]) -> Vec<Term> {
        let world = &self.encoding.world;
        let answers = |name: &str, argument: u32, width: u32| {
            let oracle = Oracle::named(name, argument, width);
            let is_asked = move |term: &Term| {
                matches!(term.node(), Node::Apply(asked, _) if asked == oracle)
                    && !term.contains(SOURCE_ROLES | Role::Late as u8)
            };
            terms.iter().copied().filter(is_asked)
        };
        let at_most = |limit: u64| {
            Term::all(answers(SIZE, OBJECT, world.width - 1).map(|size| size.resize(64).ule(Term::number(64, limit))))
        };
        let byte_key = crate::encode::memory::CALLS + OBJECT + world.width;
        let scalars = self.encoding.arguments.iter().flatten();
        let is_inside = |pointer: &crate::encode::value::Scalar| {
            let pointer = pointer.pinned();
            pointer.bits.ule(world.size(pointer.object()))
        };
        let mut wishes = vec![
            Term::all(answers(DEAD, OBJECT, 1).chain(answers(HEAP, OBJECT, 1)).map(|flag| !flag)),
            at_most(1 << 16),
            Term::all(answers(BASE, OBJECT, world.width).map(|base| base.resize(witness::ALIGNED_BITS).is_zero())),
            Term::all(scalars.clone().map(|scalar| !scalar.poison)),
            Term::all(
                answers(POISON, byte_key, world.poison_width).chain(answers(UNDEF, byte_key, 1)).map(Term::is_zero),
            ),
            at_most(64),
            Term::all(scalars.clone().filter(|scalar| scalar.provenance.is_some()).map(is_inside)),
            Term::all(answers(WRITABLE, OBJECT, 1)),
        ];
        wishes.extend(scalars.take(16).map(|scalar| !scalar.poison));
        wishes
    }
}
