//! Decides whether a fault ends the run, and keeps those that do not.
//!
//! A run that keeps going reports each cause once: one place, one piece of poison or undef, or one broken promise.

use std::fmt;

use llvet_memory::{Breach, Key, Point, Pointer, Promise, Routine};
use llvet_report::{Fault, Finding, Limit, Note, Outcome, Remark, Role, Site, Suppressible, Taint};
use llvet_semantics::{Origin, Rule, Scalar, Stop, Value};
use rustc_hash::FxHashSet;

use super::origins::{DeferredLoad, Node};
use super::suppression::Suppressed;
use super::{Engine, Machine};

/// The most calls that a finding lists.
pub(crate) const FRAMES_SHOWN: usize = 48;

/// Something that the user has been told of, and need not hear of again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Told {
    Undefined(Option<Rule>, Option<Site>),
    Warning(Option<Rule>, Option<Site>),
    /// The place where poison or undef was made. For uninitialised memory, also the first place that it went to.
    Source(Point, Option<Point>),
    /// A promise of a function, or of its argument.
    Promise(Rule, Routine, Option<u32>),
    /// An access has run off the end of the object that was born with this key.
    Overrun(Key),
    /// An instruction has gone on with a poison or undef address, so whatever it then meets follows from that.
    Derailed(Point),
}

/// What a run has found so far.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub outcome: Option<Outcome>,
    /// What the entry point returned.
    pub result: Option<Value>,
    pub passed_over: Vec<Finding>,
    pub warnings: Vec<Finding>,
    pub hints: FxHashSet<String>,
    pub incomplete_choices: Vec<&'static str>,
    pub suppressed: Suppressed,
    told: FxHashSet<Told>,
}

impl<E: Engine> Machine<'_, E> {
    /// A fault of the running instruction.
    pub(crate) fn finding(&self, fault: Fault, mut remarks: Vec<Remark>) -> Finding {
        remarks.extend(self.birth.iter().chain(&self.fuzz_input).cloned());
        let frames = &self.thread.frames;
        let mut stack = self.sites(frames, FRAMES_SHOWN);
        stack.splice(..0, self.evaluating_for.and_then(|point| self.program.site(point)));
        let omitted_frames = if stack.len() < FRAMES_SHOWN { 0 } else { frames.len().saturating_sub(FRAMES_SHOWN + 1) };
        Finding { stack, omitted_frames, remarks, ..Finding::without_place(fault) }
    }

    pub(crate) fn end(&mut self, mut outcome: Outcome) -> Stop {
        if let Outcome::Undefined(finding) = &mut outcome
            && self.suppression_of(finding).is_some()
        {
            finding.suppressible = Suppressible::NoThoughMatched;
        }
        self.findings.outcome.get_or_insert(outcome);
        Stop
    }

    /// Ends the run here, for a reason that is no rule.
    #[cold]
    pub(crate) fn end_with(&mut self, outcome: fn(Finding) -> Outcome, why: fmt::Arguments<'_>) -> Stop {
        self.end(outcome(self.finding(Fault::Stated(None, why.to_string()), Vec::new())))
    }

    /// Ends the run at a limit.
    #[cold]
    pub fn end_at_limit(&mut self, limit: Limit) -> Stop {
        self.end(Outcome::Limit(self.finding(Fault::Limit(limit), Vec::new())))
    }

    /// Reports UB that the run cannot go on from, whatever the options say.
    #[cold]
    pub(crate) fn end_at_ub(&mut self, fault: Fault, remarks: Vec<Remark>) -> Stop {
        self.end(Outcome::Undefined(self.finding(fault, remarks)))
    }

    /// The same, for a fault that an operation words itself.
    #[cold]
    pub(crate) fn end_at_stated_ub(&mut self, rule: Rule, why: fmt::Arguments<'_>) -> Stop {
        self.end_at_ub(Fault::Stated(Some(rule), why.to_string()), Vec::new())
    }

    /// Reports UB. `Ok` means that its rule is off, that it is suppressed, or that the run keeps going.
    #[cold]
    pub(crate) fn breach(&mut self, fault: Fault, remarks: Vec<Remark>) -> Result<(), Stop> {
        match fault.rule() {
            Some(rule) if !self.options.checks.has(rule) || self.suppresses(rule) => Ok(()),
            _ => self.report_ub(self.finding(fault, remarks)),
        }
    }

    pub(crate) fn report_ub(&mut self, mut finding: Finding) -> Result<(), Stop> {
        if self.suppresses_finding(&finding) {
            return Ok(());
        }
        finding.suppressible = Suppressible::Yes;
        if !self.options.keep_going {
            return Err(self.end(Outcome::Undefined(finding)));
        }
        if self.findings.told.insert(Told::Undefined(finding.rule(), finding.site())) {
            self.notify(|monitor, _| monitor.passed_over(&finding));
            self.findings.passed_over.push(finding);
        }
        Ok(())
    }

    /// Whether a breach of `rule` by the running access has a cause that has not been reported. It counts as reported
    /// from here on.
    pub(crate) fn has_new_cause(&mut self, rule: Rule, promise: Option<Promise>) -> bool {
        if self.suppresses(rule) {
            return false;
        }
        let point = self.point();
        let told = &self.findings.told;
        !told.contains(&Told::Undefined(Some(rule), self.program.site(point)))
            && !told.contains(&Told::Derailed(point))
            && self.is_new_promise(rule, promise)
    }

    /// Whether an access is not the second to run off the end of one object, as `strlen` does after a short `strcpy`.
    pub(crate) fn is_new_overrun(&mut self, breach: &Breach) -> bool {
        let Some(slot) = breach.object.filter(|_| self.options.keep_going) else { return true };
        if self.options.checks.has(Rule::OutOfBounds) && self.suppresses_breach(Rule::OutOfBounds, breach) {
            return false;
        }
        let object = &self.memory.objects()[slot];
        if !object.holds(breach.address, 0) {
            return true;
        }
        self.findings.told.insert(Told::Overrun(object.birth_key(slot)))
    }

    /// Whether no breach of this promise has been reported. It counts as reported from here on.
    fn is_new_promise(&mut self, rule: Rule, promise: Option<Promise>) -> bool {
        promise.is_none_or(|promise| self.findings.told.insert(Told::Promise(rule, promise.callee, promise.argument)))
    }

    /// Whether a breach of this promise has been reported, so that another says nothing new.
    pub(crate) fn is_known_broken(&self, rule: Option<Rule>, promise: Option<Promise>) -> bool {
        let told = |(rule, promise): (Rule, Promise)| Told::Promise(rule, promise.callee, promise.argument);
        rule.zip(promise).is_some_and(|breach| self.findings.told.contains(&told(breach)))
    }

    /// Whether a warning here would say anything new. Making one is slow, and a loop may earn it every time round.
    pub(crate) fn would_warn(&mut self, rule: Rule) -> bool {
        let warning = Told::Warning(Some(rule), self.program.site(self.point()));
        self.options.checks.has(rule) && !self.suppresses(rule) && !self.findings.told.contains(&warning)
    }

    pub(crate) fn report_warning(&mut self, mut finding: Finding) -> Result<(), Stop> {
        let warning = Told::Warning(finding.rule(), finding.site());
        if self.suppresses_finding(&finding) || !self.findings.told.insert(warning) {
            return Ok(());
        }
        finding.suppressible = Suppressible::Yes;
        if self.options.deny_warnings {
            return self.report_ub(finding);
        }
        self.notify(|monitor, _| monitor.warning(&finding));
        self.findings.warnings.push(finding);
        Ok(())
    }

    /// Tells the user something on the side, once for each text.
    pub(crate) fn give_hint(&mut self, text: String) {
        if !self.findings.hints.contains(&text) {
            self.notify(|monitor, _| monitor.hint(&text));
            self.findings.hints.insert(text);
        }
    }

    /// Reports the use of a poison or undef scalar where that is UB. On `Ok`, the run goes on with the scalar's bits.
    #[cold]
    pub(crate) fn undefined_use(
        &mut self,
        rule: Rule,
        role: Role,
        value: &Scalar,
        mut remarks: Vec<Remark>,
    ) -> Result<(), Stop> {
        let (Some(origin), Some(taint)) = (value.origin(), Taint::of(value)) else { return Ok(()) };
        let is_checked = self.options.checks.has(rule);
        let is_excused = is_checked && (self.origins.is_reported(origin) || self.suppresses_use(rule, origin));
        if is_checked && !is_excused && !self.report_deferred(origin, &role)? {
            let is_doubtful = taint == Taint::PerhapsUndef;
            if if is_doubtful { self.would_warn(rule) } else { self.is_new_source(origin) } {
                remarks.extend(self.history(origin));
                let finding = self.finding(Fault::UndefinedUse(Some(rule), role, taint), remarks);
                if is_doubtful { self.report_warning(finding)? } else { self.report_ub(finding)? }
            }
            if is_doubtful {
                return Ok(());
            }
        }
        if matches!(rule, Rule::UndefinedAddress | Rule::LibraryInput) && value.width() == self.pointer_width() {
            if is_excused {
                self.findings.suppressed.derailed_step = Some(self.step_count());
            } else if self.options.keep_going {
                self.findings.told.insert(Told::Derailed(self.point()));
            }
            self.go_on_with_address(Pointer::of(value));
        }
        Ok(())
    }

    /// Whether no use of the same poison or undef has been reported. This one counts as reported from here on.
    fn is_new_source(&mut self, origin: Origin) -> bool {
        let path: Vec<_> = self.origins.path(origin).collect();
        let (made_at, source) = self.origins.node(path[path.len() - 1]);
        let first_hop = match source {
            // One object may have several fields that were never written.
            Node::Unwritten => Some(path.iter().nth_back(1).map_or(self.point(), |&hop| self.origins.node(hop).0)),
            Node::Literal if made_at == Point::NONE => Some(self.point()),
            _ => None,
        };
        self.findings.told.insert(Told::Source(made_at, first_hop))
    }

    /// Poison and undef have no provenance. So that the run can go on as hardware would, the address reaches whatever
    /// object lies there.
    fn go_on_with_address(&mut self, pointer: Pointer) {
        if self.memory.object_of(pointer).is_none()
            && let Some(slot) = self.memory.objects().any_at(pointer.address)
        {
            self.memory.expose(self.memory.objects().birth_key(slot).provenance());
        }
    }

    /// If poison comes from a load that might have been speculated, it has now mattered: reports that load.
    pub(crate) fn report_deferred(&mut self, origin: Origin, role: &Role) -> Result<bool, Stop> {
        let Some(DeferredLoad { mut finding, promise }) = self.origins.take_deferred(origin) else { return Ok(false) };
        if finding.rule().is_some_and(|rule| !self.is_new_promise(rule, promise)) {
            return Ok(true);
        }
        let here = self.trace();
        finding.remarks.push(self.remark(here, Note::Matters(role.clone())));
        self.report_ub(finding).map(|()| true)
    }
}
