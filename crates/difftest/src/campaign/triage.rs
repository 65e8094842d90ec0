//! From a difference to a stored finding: keep it, blame a pass, run that pass alone, and reduce.

use std::ops::ControlFlow;
use std::sync::mpsc::Sender;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use llvet_diagnostic::Failure;

use super::finding::{Finding, Kind, ORIGINAL, REDUCED, REPORT, State};
use super::{Campaign, Event, lock, report};
use crate::blame::{self, Blame};
use crate::reduce::{self, Goal, Reduction};
use crate::{Certainty, Fault, Stage, Symptom};

/// How long after the deadline a reduction that is under way may go on.
const GRACE: Duration = Duration::from_secs(10);
/// After this many duplicates in a row, a finding of their kind is passed over. Each further one doubles that number.
const PATIENCE: u32 = 3;
const MOST_DOUBLINGS: u32 = 5;
/// How many reasons for having no verdict are shown.
const MOST_REASONS: usize = 20;

/// What became of one program, from best to worst.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Triaged {
    Done,
    Undecided(String),
    /// The campaign ended first, so the seed is still to be tested.
    Interrupted,
}

/// Keeps one common bug from taking up the whole campaign.
#[derive(Default)]
pub(super) struct Backoff {
    /// For each kind: how many reductions in a row gave a duplicate, and how many findings to pass over now.
    kinds: FxHashMap<(Kind, Symptom), (u32, u32)>,
    reasons: FxHashSet<String>,
}

impl Backoff {
    fn passes_over(&mut self, kind: (Kind, Symptom)) -> bool {
        let (_, skips) = self.kinds.entry(kind).or_default();
        std::mem::replace(skips, skips.saturating_sub(1)) > 0
    }

    fn note_reduction(&mut self, kind: (Kind, Symptom), is_duplicate: bool) {
        let (streak, skips) = self.kinds.entry(kind).or_default();
        *streak = if is_duplicate { *streak + 1 } else { *streak / 2 };
        *skips = streak.checked_sub(PATIENCE).map_or(0, |excess| 1 << excess.min(MOST_DOUBLINGS));
    }

    /// Whether no reason that starts like this one has been shown.
    pub fn is_news(&mut self, why: &str) -> bool {
        let gist = why.chars().filter(|c| !c.is_ascii_digit()).take(60).collect();
        self.reasons.len() < MOST_REASONS && self.reasons.insert(gist)
    }
}

pub(super) fn triage(
    campaign: &Campaign<'_>,
    seed: u64,
    fault: &Fault,
    events: &Sender<Event>,
) -> Result<Triaged, Failure> {
    if let Certainty::Varying(why) = &fault.certainty {
        return Ok(Triaged::Undecided(why.clone()));
    }
    let mut finding = Finding::new(seed, campaign.plan.source.to_string(), fault);
    if lock(&campaign.folder).has_finished(&finding) {
        return Ok(Triaged::Done);
    }
    // A doubtful difference becomes a finding only if reducing removes the doubt.
    let is_sure = fault.doubt().is_none();
    if is_sure {
        store(campaign, &finding, fault, fault)?;
    }
    if campaign.is_over(Duration::ZERO) {
        return Ok(Triaged::Interrupted);
    }
    if !campaign.reduces {
        return Ok(fault.doubt().map_or(Triaged::Done, |doubt| Triaged::Undecided(doubt.to_owned())));
    }
    // Bisecting `llc` on a whole program is slow, and nearly always ends at instruction selection.
    let is_telling = finding.stage == Stage::Opt || finding.symptom == Symptom::Crash;
    let blame = if is_telling { blame::blame(campaign.trial, fault)? } else { None };
    finding.pass = blame.as_ref().map(|blame| blame.pass.clone());
    let kind = (finding.kind(), finding.symptom);
    let is_known_crash = finding.symptom == Symptom::Crash && lock(&campaign.folder).has_duplicate_of(&finding);
    let outcome = match is_known_crash || lock(&campaign.backoff).passes_over(kind.clone()) {
        true => Err("the difference is like others, and was not reduced to see whether it is a bug".to_owned()),
        false => shrink(campaign, fault, blame.as_ref())?,
    };
    let is_cut_short = campaign.is_over(GRACE);
    let smallest = match &outcome {
        Ok((reduced, blame)) => {
            finding.describe(reduced, blame.as_ref(), if is_cut_short { State::Pending } else { State::Reduced });
            reduced
        }
        Err(_) if is_cut_short => return Ok(Triaged::Interrupted),
        Err(why) if !is_sure => return Ok(Triaged::Undecided(why.clone())),
        Err(_) => {
            finding.state = State::Unreduced;
            fault
        }
    };
    let is_duplicate = lock(&campaign.folder).has_duplicate_of(&finding);
    store(campaign, &finding, fault, smallest)?;
    if outcome.is_ok() {
        lock(&campaign.backoff).note_reduction(kind, is_duplicate);
    }
    if !is_duplicate {
        let folder = lock(&campaign.folder).path_of(&finding);
        let _ = events.send(Event::Found { title: finding.title(), folder });
    }
    Ok(if is_cut_short { Triaged::Interrupted } else { Triaged::Done })
}

fn store(campaign: &Campaign<'_>, finding: &Finding, original: &Fault, smallest: &Fault) -> Result<(), Failure> {
    let report = report::write(finding, smallest);
    let mut files = vec![(ORIGINAL, original.input.text.as_str()), (REPORT, &report)];
    files.extend((finding.file() == REDUCED).then_some((REDUCED, smallest.input.text.as_str())));
    lock(&campaign.folder).store(finding, &files)
}

type Shrunk = Result<(Fault, Option<Blame>), String>;

/// One pass is quicker to run than a pipeline and makes a better report, so it is tried before reducing and after.
fn shrink(campaign: &Campaign<'_>, fault: &Fault, blame: Option<&Blame>) -> Result<Shrunk, Failure> {
    let trial = campaign.trial;
    let isolate = |fault, blame: Option<&Blame>| blame.map_or(Ok(None), |blame| blame::isolate(trial, fault, blame));
    let alone = isolate(fault, blame)?;
    let reduced = match reduce_fault(campaign, alone.as_ref().unwrap_or(fault))? {
        Ok(reduced) => reduced,
        Err(why) => return Ok(Err(why)),
    };
    if alone.is_some() {
        return Ok(Ok((reduced, blame.cloned())));
    }
    let blame = blame::blame(trial, &reduced)?;
    let again = match isolate(&reduced, blame.as_ref())? {
        Some(alone) => reduce_fault(campaign, &alone)?.ok(),
        None => None,
    };
    Ok(Ok((again.unwrap_or(reduced), blame)))
}

fn reduce_fault(campaign: &Campaign<'_>, fault: &Fault) -> Result<Result<Fault, String>, Failure> {
    let goal = Goal { compilers: vec![fault.compiler.clone()], test: None, release: fault.compiler.release };
    let mut watcher = |_: &_| if campaign.is_over(GRACE) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    Ok(match reduce::reduce(campaign.trial, &fault.input.module, &goal, &mut watcher)? {
        Reduction::Reduced(reduced) => reduced.fault.ok_or_else(String::new),
        Reduction::NotInteresting(why) => Err(why),
    })
}
