//! Passes over the faults that the user knows of, and over what merely follows from them.
//!
//! A suppressed fault must hide no other. So it is weeded out before [`findings`](super::findings) notes its place or
//! its cause as reported, and each occurrence is judged anew by its own stack. That is cheap, since nothing is worded.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::Range;

use llvet_memory::{Breach, Point, Pointer, Slot};
use llvet_report::{Fault, Finding, Note, Remark, Site};
use llvet_semantics::{Origin, Rule, Scalar, State, Stop, Undef};
use rustc_hash::FxHashMap;

use super::origins::Node;
use super::{Engine, FRAMES_SHOWN, Machine};
use crate::boundary::Match;

/// What a run has passed over.
#[derive(Debug, Default)]
pub(crate) struct Suppressed {
    counts: BTreeMap<usize, u64>,
    matches: FxHashMap<(Rule, Site), Match>,
    /// The fault that was counted last.
    latest: Option<Occurrence>,
    /// The step that goes on with a poison or undef address, so that whatever it meets follows from that.
    pub derailed_step: Option<u64>,
    broken_pointer: Option<BrokenPointer>,
    /// The latest overrun of each instruction.
    scans: FxHashMap<Point, Scan>,
}

/// Overruns of one object by one instruction, each of which went on in the same direction.
#[derive(Debug, Default)]
struct Scan {
    object: Option<Slot>,
    address: u64,
    direction: Option<Ordering>,
    length: u32,
}

impl Suppressed {
    /// How many faults each suppression that was used has covered.
    pub fn counts(&self) -> BTreeMap<usize, u64> {
        self.counts.iter().map(|(&suppression, &count)| (suppression, count.max(1))).collect()
    }
}

#[derive(Clone, Copy, Debug)]
struct Occurrence {
    suppression: usize,
    step: u64,
    /// Whether a sanitizer's check found it, ahead of the operation.
    is_check: bool,
}

impl Occurrence {
    /// Whether it is the same fault: on another byte of one library call, or in the operation that a check was about.
    fn repeats(self, earlier: Self) -> bool {
        const STEPS_AFTER_CHECK: u64 = 6;
        let reach = if earlier.is_check && !self.is_check { STEPS_AFTER_CHECK } else { 0 };
        self.suppression == earlier.suppression && self.step.abs_diff(earlier.step) <= reach
    }
}

/// The latest pointer that broke a promise where that is suppressed.
#[derive(Clone, Debug)]
struct BrokenPointer {
    rule: Rule,
    addresses: Range<u64>,
}

impl<E: Engine> Machine<'_, E> {
    /// Whether a breach of `rule` by the running instruction is to be passed over. If so, it is counted.
    #[inline]
    pub(crate) fn suppresses(&mut self, rule: Rule) -> bool {
        self.options.suppressor.is_some() && {
            let found = self.suppression_here(rule);
            self.count(found)
        }
    }

    /// The same for making poison. If so, the operation gives what hardware would.
    pub(crate) fn suppresses_poison(&mut self, rule: Rule) -> bool {
        if !matches!(rule, Rule::Inbounds | Rule::GepWrap) {
            return self.suppresses(rule);
        }
        // An engine may work an address out at each of its uses, so it is the faulty accesses that count.
        let found = self.options.suppressor.as_ref().and_then(|_| self.suppression_here(rule));
        found.inspect(|&suppression| _ = self.findings.suppressed.counts.entry(suppression).or_default()).is_some()
    }

    /// The same for a breach that memory has found.
    pub(crate) fn suppresses_breach(&mut self, rule: Rule, breach: &Breach) -> bool {
        self.findings.suppressed.derailed_step == Some(self.step_count())
            || self.follows_broken_pointer(breach.address)
            || self.suppresses(rule)
    }

    /// The same for a use of poison or undef, which goes by the rule of the use or by the one that made the poison.
    pub(crate) fn suppresses_use(&mut self, rule: Rule, origin: Origin) -> bool {
        let cause = match self.origins.node(self.origins.source(origin)) {
            (_, Node::Poison { rule, .. }) => Some(*rule),
            _ => None,
        };
        self.suppresses(rule) || cause.is_some_and(|cause| self.suppresses(cause))
    }

    /// The same for a finding.
    pub(crate) fn suppresses_finding(&mut self, finding: &Finding) -> bool {
        let found = self.suppression_of(finding);
        self.count(found)
    }

    /// The same for the blocks that were lost at one place. All leaks are found in one step, and each counts.
    pub(crate) fn suppresses_leak(&mut self, leak: &Finding) -> bool {
        self.findings.suppressed.latest = None;
        self.suppresses_finding(leak)
    }

    /// The suppression that covers a finding. Either of two accesses that race may be the one that it names.
    pub(super) fn suppression_of(&mut self, finding: &Finding) -> Option<usize> {
        self.options.suppressor.as_ref()?;
        let rule = finding.rule()?;
        let raced = finding.remarks.iter().filter(|remark| matches!(remark.note, Note::Raced(_)));
        let mut stacks = [&finding.stack].into_iter().chain(raced.map(|remark| &remark.stack));
        stacks.find_map(|stack| self.suppression_in(rule, |_, index| stack.get(index).copied().map(Some)))
    }

    /// Whether it is suppressed that `scalar`, which is poison or undef, breaks `noundef`. If so, no later use of this
    /// copy is reported either.
    pub(crate) fn excuses_undefined(&mut self, scalar: &mut Scalar) -> bool {
        let (State::Poison(origin) | State::Undef(Undef { origin, .. })) = &mut scalar.state else { return false };
        let is_excused = self.options.suppressor.is_some()
            && !self.origins.is_reported(*origin)
            && self.suppresses_use(Rule::NoUndef, *origin);
        if is_excused {
            *origin = self.origins.reported(self.point());
        }
        is_excused
    }

    /// Reports that a value breaks a promise. If it is a pointer to `length` bytes and the breach is suppressed, then
    /// so are the faults of those bytes, as long as a suppressed function is active.
    #[cold]
    pub(crate) fn breach_by_value(
        &mut self,
        value: &Scalar,
        length: u64,
        fault: Fault,
        remarks: Vec<Remark>,
    ) -> Result<(), Stop> {
        let is_of_pointer = |rule: &Rule| !matches!(rule, Rule::Range | Rule::NoFpClass);
        if let Some(rule) = fault.rule().filter(is_of_pointer) {
            let address = Pointer::of(value).address;
            if self.suppresses(rule) {
                let addresses = address..address.saturating_add(length.max(1));
                self.findings.suppressed.broken_pointer = Some(BrokenPointer { rule, addresses });
                return Ok(());
            }
            if self.follows_broken_pointer(address) {
                return Ok(());
            }
        }
        self.breach(fault, remarks)
    }

    /// Notes an overrun that the run is about to go on from. Tells whether it belongs to a loop that seeks something
    /// outside its object. That finds nothing, since such bytes are not kept.
    pub(crate) fn is_endless_overrun(&mut self, breach: &Breach) -> bool {
        const LONGEST_SCAN: u32 = 1 << 16;
        let point = self.point();
        let scan = self.findings.suppressed.scans.entry(point).or_default();
        let direction = Some(breach.address.cmp(&scan.address)).filter(|order| order.is_ne());
        let goes_on = scan.object == breach.object && direction.is_some() && direction == scan.direction;
        let length = if goes_on { scan.length + 1 } else { 0 };
        *scan = Scan { object: breach.object, address: breach.address, direction, length };
        length > LONGEST_SCAN
    }

    fn follows_broken_pointer(&mut self, address: u64) -> bool {
        let broken = self.findings.suppressed.broken_pointer.as_ref().filter(|it| it.addresses.contains(&address));
        let Some(rule) = broken.map(|it| it.rule) else { return false };
        let stack = self.sites(&self.thread.frames, FRAMES_SHOWN);
        stack.into_iter().any(|site| matches!(self.match_at(rule, site), Match::Suppression(_)))
    }

    fn suppression_here(&mut self, rule: Rule) -> Option<usize> {
        self.suppression_in(rule, |machine, index| {
            let frames = machine.thread.frames.iter().rev().map(|frame| frame.point());
            machine.evaluating_for.into_iter().chain(frames).nth(index).map(|point| machine.program.site(point))
        })
    }

    /// `call` gives the calls of a stack by their index from the innermost. One that only the host knows has no site.
    fn suppression_in(&mut self, rule: Rule, call: impl Fn(&Self, usize) -> Option<Option<Site>>) -> Option<usize> {
        for index in 0..FRAMES_SHOWN {
            match call(self, index)?.map_or(Match::AskCaller, |site| self.match_at(rule, site)) {
                Match::Suppression(suppression) => return Some(suppression),
                Match::AskCaller => {}
                Match::None => break,
            }
        }
        None
    }

    fn match_at(&mut self, rule: Rule, site: Site) -> Match {
        let Some(suppressor) = &self.options.suppressor else { return Match::None };
        let judge = || suppressor.judge(self.module, rule, site);
        *self.findings.suppressed.matches.entry((rule, site)).or_insert_with(judge)
    }

    /// Says whether there is a suppression to count.
    fn count(&mut self, suppression: Option<usize>) -> bool {
        let Some(suppression) = suppression else { return false };
        let now = Occurrence {
            suppression,
            step: self.step_count(),
            is_check: self.program.is_sanitizer_handler(self.thread.top().routine),
        };
        let suppressed = &mut self.findings.suppressed;
        if !suppressed.latest.is_some_and(|latest| now.repeats(latest)) {
            suppressed.latest = Some(now);
            *suppressed.counts.entry(suppression).or_default() += 1;
        }
        true
    }
}
