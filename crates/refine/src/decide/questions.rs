//! The questions that are put to the solver, and the verdict that follows from its answers.
//!
//! A proof needs that no input leads to a fault or to anything that is not modelled. A refutation needs an input that
//! leads to a fault whatever the source chooses, and past nothing that is only approximated.

use crate::encode::memory::{DEAD, POISON, UNDEF};
use crate::encode::objects::{BASE, HEAP, OBJECT, SIZE, WRITABLE};
use crate::encode::{Behaviour, Encoding, Incident, any_of};
use crate::solve::{Answer, Problem, Session, Unknown};
use crate::term::{Evaluator, Model, Node, Oracle, Role, SOURCE_ROLES, Term};
use crate::witness::{self, Replay};
use crate::{FunctionRef, Reason, Verdict};

/// A verdict, and what a deeper encoding might change about it.
pub struct Finding {
    pub verdict: Verdict,
    /// Whether it is undecided since the target passes the bound where the source has ended.
    pub outruns_source: bool,
    /// Whether the target may repeat a quiet call.
    pub repeats_calls: bool,
    /// Whether the target looks at one undef twice for one value.
    pub repeats_looks: bool,
}

impl From<Verdict> for Finding {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, outruns_source: false, repeats_calls: false, repeats_looks: false }
    }
}

pub fn not_modelled(what: &str) -> String {
    format!("llvet does not model {what}")
}

pub struct Questions<'a, 'm> {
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
    pub fn new(subjects: [FunctionRef<'m>; 2], encoding: &'a Encoding<'m>, session: Session<'a>, unroll: u32) -> Self {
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
    pub fn finding(&self, is_last: bool) -> Result<Finding, Unknown> {
        let doubts = &self.encoding.world.doubts;
        let anything = self.fault | self.is_vague | self.outruns;
        let sure = self.fault & !Term::any(doubts.iter().map(|doubt| doubt.condition));
        let Some(first) = self.find(anything)? else { return self.right(is_last).map(Finding::from) };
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
        Ok(self.faultless(&first))
    }

    /// The incidents in some `lists` of both sides, each with its side.
    fn incidents(&self, lists: fn(&Behaviour) -> [&[Incident]; 2]) -> Vec<(usize, &Incident)> {
        let sides = self.encoding.sides.iter().enumerate();
        sides.flat_map(|(side, it)| lists(it).into_iter().flatten().map(move |incident| (side, incident))).collect()
    }

    /// The finding when there is no fault, but on `model` the target outruns the source or something is not modelled.
    fn faultless(&self, model: &Model) -> Finding {
        if Evaluator::new(model).holds(self.is_vague) {
            let reason = self.blame(model, &self.incidents(|side| [&side.cuts, &side.gaps]), &not_modelled);
            return Verdict::Undecided(reason).into();
        }
        let describe = |what: &str| format!("the source ends, but in the target {what} goes on past --unroll");
        let reason = self.blame(model, &self.incidents(|side| [&side.bounds, &[]]), &describe);
        Finding { outruns_source: true, ..Verdict::Undecided(reason).into() }
    }

    /// The verdict when nothing is wrong within the bound. It is a proof if no input is shown to go further.
    fn right(&self, is_last: bool) -> Result<Verdict, Unknown> {
        let model = match self.is_long {
            never if never.is_never() => return self.proof(is_last),
            // The encoding that follows has the last word.
            _ if !is_last => Model::default(),
            // Each choice of the source's may fail in its own way, so the two are asked for together.
            is_long => match self.solve(self.session.share(0.5), self.body(is_long | self.fault | self.is_vague)) {
                Ok(None) => return self.proof(is_last),
                answer => answer.ok().flatten().unwrap_or_default(),
            },
        };
        let describe = |what: &str| match self.encoding.exits[0].returns.is_never() {
            true => format!(
                "the source never returns within {} repeats (--unroll), so little was compared: {what} goes on",
                self.unroll
            ),
            false => format!("nothing is wrong up to {} repeats (--unroll), but {what} may go on", self.unroll),
        };
        Ok(Verdict::Bounded(self.blame(&model, &self.incidents(|side| [&side.bounds, &[]]), &describe)))
    }

    fn proof(&self, is_last: bool) -> Result<Verdict, Unknown> {
        let placement = &self.encoding.placement;
        // With no way to place the objects, anything would be proved.
        if placement.has_choices && self.session.satisfy(placement.facts)?.is_none() {
            return Ok(Verdict::Undecided(Reason::new("the address space is too small for these objects")));
        }
        Ok(Verdict::Proved(is_last.then(|| self.vacuity(self.session.share(0.05))).flatten()))
    }

    /// A warning, if the source is found to have UB on every input.
    pub fn vacuity(&self, session: Session<'_>) -> Option<Reason> {
        let undefined = &self.encoding.sides[0].undefined;
        let is_vacuous = !undefined.is_empty() && matches!(self.solve(session, self.body(Term::truth(true))), Ok(None));
        is_vacuous.then(|| {
            let certain = undefined.iter().find(|incident| incident.condition.is_always());
            Reason {
                message: "the source has undefined behaviour on every input, so any target refines it".to_owned(),
                location: certain.map(|incident| witness::location(self.subjects[0].0, incident.site)),
            }
        })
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
