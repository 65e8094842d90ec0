//! What the loop has seen of each operation.

use std::hash::Hash;
use std::ops::{Index, IndexMut, Range};

use super::{Halt, Session};
use crate::dispatch::{self, Core, Detours, Exit, Watcher};

/// What has happened this often is expected to go on happening.
const HABIT: u8 = 8;

/// What is known of one operation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site {
    /// How often the loop has done it.
    pub runs: u32,
    /// The compiler's number for entering here, or zero.
    pub entry: u32,
    /// Whether the loop stops here for that entry.
    is_worth_entering: bool,
    /// Those that it has ever taken.
    pub detours: Detours,
    refusals: u8,
    resumptions: u8,
    /// How often the loop has done it after compiled code could not.
    retries: u8,
    give_ups: u8,
}

impl Site {
    /// Whether the loop often starts here.
    pub fn is_resumed(&self) -> bool {
        self.resumptions >= HABIT
    }

    /// Whether it often needs more than compiled code does, but no more than the loop does.
    pub fn is_retried(&self) -> bool {
        self.retries >= HABIT
    }

    /// Whether it often takes the general path, which may leave poison or undef in its result.
    pub fn gives_up(&self) -> bool {
        self.give_ups >= HABIT
    }

    /// Whether compiled code that is entered here keeps finding the registers other than it assumes.
    pub fn is_refused(&self) -> bool {
        self.refusals == u8::MAX
    }

    pub(super) fn note_refusal(&mut self) {
        self.refusals = self.refusals.saturating_add(1);
    }

    /// All that code is made differently for.
    pub(super) fn habits(&self) -> impl Hash {
        (self.detours, self.is_refused(), self.is_resumed(), self.is_retried(), self.gives_up())
    }

    pub(super) fn note_resumption(&mut self) {
        self.resumptions = self.resumptions.saturating_add(1);
    }

    #[inline(always)]
    fn note_run(&mut self, core: &mut Core<'_>) {
        self.runs = self.runs.saturating_add(1);
        if core.detours != Detours::default() {
            std::hint::cold_path();
            let Detours { second_try, exposure, races, bare, repeat } = std::mem::take(&mut core.detours);
            self.detours.second_try |= second_try;
            self.detours.exposure |= exposure;
            self.detours.races |= races;
            self.detours.bare |= bare;
            self.detours.repeat |= repeat;
        }
    }
}

/// The sites, by `pc`.
#[derive(Clone, Debug)]
pub(super) struct Profile {
    sites: Vec<Site>,
    period: u32,
    /// The operations until the next sample.
    countdown: u32,
}

/// Counts operations, and stops the loop for a sample or where there is compiled code.
struct Counter<'a> {
    sites: &'a mut [Site],
    countdown: u32,
    last: usize,
}

impl Watcher for Counter<'_> {
    #[inline(always)]
    fn stops(&mut self, core: &mut Core<'_>, done: usize, next: usize) -> bool {
        self.sites[done].note_run(core);
        (self.countdown, self.last) = (self.countdown - 1, next);
        self.countdown == 0 || self.sites[next].is_worth_entering
    }
}

impl Profile {
    pub fn new(period: u32) -> Self {
        Self { sites: Vec::new(), period, countdown: period }
    }

    #[inline(always)]
    pub fn cover(&mut self, count: usize) {
        if self.sites.len() < count {
            self.sites.resize(count, Site::default());
        }
    }

    #[inline(always)]
    pub fn sites(&self) -> &[Site] {
        &self.sites
    }

    /// The loop goes on through the start of a function that `is_short`, since passing control there and back takes longer.
    pub fn set_entries(&mut self, pcs: Range<u32>, entries: Vec<(u32, u32)>, is_short: bool) {
        pcs.clone().for_each(|pc| (self[pc].entry, self[pc].is_worth_entering) = (0, false));
        for (pc, entry) in entries {
            (self[pc].entry, self[pc].is_worth_entering) = (entry, pc != pcs.start || !is_short);
        }
    }

    /// Runs the loop, for at least one operation. Gives the next `pc`, and the work to charge if a sample is due.
    pub fn interpret(&mut self, session: &mut Session<'_, '_>, pc: u32) -> (Result<u32, Halt>, u64) {
        let mut counter = Counter { sites: &mut self.sites, countdown: self.countdown, last: pc as usize };
        let first = session.arrival(pc);
        session.core.detours = Detours::default();
        let (exit, pc) = dispatch::run(session.core, session.registers, first, &mut counter);
        let Counter { countdown, last, .. } = counter;
        self.countdown = if countdown == 0 { self.period } else { countdown };
        if let Exit::Watched = exit {
            return (Ok(pc), if countdown == 0 { self.period.into() } else { 0 });
        }
        self.note_halt(session, last as u32, exit);
        (Err(Halt { exit, pc }), 0)
    }

    /// Has the loop do an operation that compiled code could not.
    #[inline]
    pub fn redo(&mut self, session: &mut Session<'_, '_>, pc: u32) -> Result<u32, Halt> {
        session.core.detours = Detours::default();
        let next = session.step(pc);
        match next {
            Ok(_) => {
                let site = &mut self[pc];
                site.retries = site.retries.saturating_add(1);
                site.note_run(session.core);
            }
            Err(halt) => self.note_halt(session, pc, halt.exit),
        }
        next
    }

    #[inline]
    fn note_halt(&mut self, session: &mut Session<'_, '_>, pc: u32, exit: Exit) {
        let site = &mut self[pc];
        site.note_run(session.core);
        site.give_ups = site.give_ups.saturating_add(matches!(exit, Exit::GaveUp).into());
    }
}

impl Index<u32> for Profile {
    type Output = Site;

    #[inline(always)]
    fn index(&self, pc: u32) -> &Site {
        &self.sites[pc as usize]
    }
}

impl IndexMut<u32> for Profile {
    #[inline(always)]
    fn index_mut(&mut self, pc: u32) -> &mut Site {
        &mut self.sites[pc as usize]
    }
}
