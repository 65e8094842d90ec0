//! One worker: takes batches of seeds and tests them.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::Sender;
use std::time::Duration;

use llvet_diagnostic::Failure;
use llvet_ir::{Module, Release};

use super::plan::Job;
use super::triage::{self, Triaged};
use super::{Campaign, Event, Source, lock};
use crate::trial::StageResult;
use crate::{PrintedModule, Verdict, batch};

/// How many seeds make a batch. More would save little, and a batch that differs is tested again program by program.
const BATCH_SIZE: u64 = 8;

/// Tests batches until there are none left or the campaign is over.
pub(super) fn work(campaign: &Campaign<'_>, events: &Sender<Event>) -> Result<(), Failure> {
    let worker = Worker { campaign, events };
    while let Some(seeds) = worker.take_batch() {
        match worker.test_batch(&seeds) {
            // The rest of the batch stays untested, for the campaign to resume.
            Err(Failure::Interrupted) => break,
            result => result?,
        }
    }
    Ok(())
}

struct Worker<'a> {
    campaign: &'a Campaign<'a>,
    events: &'a Sender<Event>,
}

/// A batch's programs for one release, and the jobs that they must still go through one by one.
struct Doubts {
    release: Release,
    modules: Vec<Result<Module, String>>,
    jobs: Vec<Job>,
    is_open: Vec<bool>,
}

impl Worker<'_> {
    /// The seeds of the next batch that have no verdict. Batches start at multiples of their size, so that a seed meets the same
    /// compilers however the campaign is sharded or resumed.
    fn take_batch(&self) -> Option<Vec<u64>> {
        let (mut remaining, folder) = (lock(&self.campaign.remaining), lock(&self.campaign.folder));
        let size = self.batch_size();
        let start = folder.current_plan().first_to_test(remaining.start);
        if start >= remaining.end || self.campaign.is_over(Duration::ZERO) {
            return None;
        }
        remaining.start = (start - start % size).saturating_add(size).min(remaining.end);
        Some((start..remaining.start).filter(|&seed| folder.current_plan().first_to_test(seed) == seed).collect())
    }

    /// Csmith's programs are large enough by themselves, and some of them never end.
    fn batch_size(&self) -> u64 {
        if matches!(self.campaign.plan.source, Source::Generator(_)) { BATCH_SIZE } else { 1 }
    }

    fn test_batch(&self, seeds: &[u64]) -> Result<(), Failure> {
        let doubts = self.campaign.plan.releases().into_iter().map(|release| self.test_together(seeds, release));
        let doubts = doubts.collect::<Result<Vec<_>, _>>()?;
        for (index, &seed) in seeds.iter().enumerate() {
            let mut is_decided = true;
            for doubts in doubts.iter().filter(|doubts| doubts.is_open.contains(&true)) {
                if index > 0 && self.campaign.is_over(Duration::ZERO) {
                    return Ok(());
                }
                match surviving_panics(|| self.test_alone(seed, &doubts.modules[index], doubts))? {
                    Ok(Triaged::Done) => {}
                    Ok(Triaged::Interrupted) => return Ok(()),
                    Ok(Triaged::Undecided(why)) | Err(why) => {
                        is_decided = false;
                        if lock(&self.campaign.backoff).is_news(&why) {
                            let _ = self.events.send(Event::Undecided { seed, why });
                        }
                    }
                }
            }
            lock(&self.campaign.folder).mark_tested(seed, is_decided);
        }
        Ok(())
    }

    fn test_together(&self, seeds: &[u64], release: Release) -> Result<Doubts, Failure> {
        let Campaign { plan, trial, .. } = self.campaign;
        let make = |&seed: &u64| Ok(surviving_panics(|| plan.source.module(seed, release, trial.limits))?.flatten());
        let modules = seeds.iter().map(make).collect::<Result<Vec<_>, Failure>>()?;
        let jobs = plan.jobs(release, seeds[0] / self.batch_size());
        let mut is_open = vec![true; jobs.len()];
        if modules.len() > 1 && modules.iter().all(Result::is_ok) {
            let together = surviving_panics(|| {
                let Some(Ok(program)) =
                    batch::join(modules.iter().flatten()).map(|it| PrintedModule::print(&it, release))
                else {
                    return Ok(None);
                };
                Ok(self.run_jobs(&program, &jobs, &is_open)?.ok())
            });
            if let Ok(Some(verdicts)) = together? {
                is_open = verdicts.iter().map(|verdict| !matches!(verdict, Verdict::Agrees)).collect();
            }
        }
        Ok(Doubts { release, modules, jobs, is_open })
    }

    /// The verdict of each job, or why the program is of no use. Jobs that are neither open nor needed by one agree.
    fn run_jobs(
        &self,
        program: &PrintedModule,
        jobs: &[Job],
        is_open: &[bool],
    ) -> Result<Result<Vec<Verdict>, String>, Failure> {
        let trial = self.campaign.trial;
        let subject = trial.subject(program);
        if subject.observation.behaviour.is_none() {
            return Ok(Err(format!("the input {}", subject.observation.obstacle())));
        }
        let (mut verdicts, mut outputs) = (Vec::new(), Vec::<Option<Box<PrintedModule>>>::new());
        for (index, job) in jobs.iter().enumerate() {
            let is_needed =
                is_open[index] || jobs.iter().zip(is_open).any(|(it, &open)| open && it.after == Some(index));
            // Where `opt` has gone wrong, `llc` takes the program itself.
            let input = job.after.and_then(|earlier| outputs[earlier].as_deref()).unwrap_or(program);
            let step = if is_needed { trial.step(&subject, input, &job.compiler)? } else { StageResult::Passed(None) };
            let (verdict, output) = match step {
                StageResult::Passed(output) => (Verdict::Agrees, output),
                StageResult::Ended(verdict) => (verdict, None),
            };
            verdicts.push(verdict);
            outputs.push(output);
        }
        Ok(Ok(verdicts))
    }

    fn test_alone(&self, seed: u64, module: &Result<Module, String>, doubts: &Doubts) -> Result<Triaged, Failure> {
        let program =
            module.as_ref().map_err(String::clone).and_then(|module| PrintedModule::print(module, doubts.release));
        let verdicts = match program {
            Ok(program) => self.run_jobs(&program, &doubts.jobs, &doubts.is_open)?,
            Err(why) => Err(why),
        };
        let mut result = Triaged::Done;
        for verdict in verdicts.unwrap_or_else(|why| vec![Verdict::Undecided(why)]) {
            let triaged = match verdict {
                Verdict::Agrees => Triaged::Done,
                Verdict::InputUb(it) => {
                    Triaged::Undecided(format!("the input has undefined behaviour: {}", it.message()))
                }
                Verdict::Undecided(why) => Triaged::Undecided(why),
                Verdict::Differs(fault) => triage::triage(self.campaign, seed, &fault, self.events)?,
            };
            result = result.max(triaged);
        }
        Ok(result)
    }
}

/// A bug in llvet that one program meets should not end a campaign of millions. The panic's message has been printed.
fn surviving_panics<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<Result<T, String>, Failure> {
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result.map(Ok),
        Err(_) => Ok(Err("llvet stopped at a bug of its own; please report it".to_owned())),
    }
}
