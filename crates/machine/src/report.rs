//! Wording findings, and deciding whether each ends the run.

use std::fmt;

use llvet_ir::{InstKind, Name};
use llvet_semantics::{Bits, Origin, Rule, Scalar, State, Stop};
use rustc_hash::FxHashSet;

use crate::machine::{Engine, Machine};
use crate::memory::{Life, ObjectKind, Slot};
use crate::origins::{Node, Step};
use crate::trace::{Point, Routine, Trace};
use crate::{Finding, Outcome, Remark, Site};

pub(crate) const FRAMES_SHOWN: usize = 48;

/// "1 byte", "4 bytes".
pub(crate) fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

/// What a run has found so far.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub outcome: Option<Outcome>,
    pub passed_over: Vec<Finding>,
    pub warnings: Vec<Finding>,
    pub hints: FxHashSet<String>,
    pub incomplete_choices: Vec<&'static str>,
    /// Each rule is told once a site as UB and once as a warning.
    told: FxHashSet<(Option<Rule>, Option<Site>, bool)>,
}

impl<E: Engine> Machine<'_, E> {
    pub fn finding(&self, rule: Option<Rule>, message: String, remarks: Vec<Remark>) -> Finding {
        let frames = &self.thread.frames;
        let mut stack = self.sites(frames, FRAMES_SHOWN);
        stack.splice(..0, self.evaluating_for.and_then(|point| self.site(point)));
        let omitted_frames = if stack.len() < FRAMES_SHOWN { 0 } else { frames.len().saturating_sub(FRAMES_SHOWN + 1) };
        Finding { rule, message, stack, omitted_frames, remarks }
    }

    pub fn remark(&self, trace: Trace, message: impl Into<String>) -> Remark {
        Remark { message: message.into(), stack: self.trace_sites(trace) }
    }

    pub fn end(&mut self, outcome: Outcome) -> Stop {
        self.findings.outcome.get_or_insert(outcome);
        Stop
    }

    /// Ends the run here, for a reason that is no rule.
    #[cold]
    pub fn end_with(&mut self, outcome: fn(Finding) -> Outcome, why: fmt::Arguments<'_>) -> Stop {
        self.end(outcome(self.finding(None, why.to_string(), Vec::new())))
    }

    pub fn limit(&mut self, why: fmt::Arguments<'_>) -> Stop {
        self.end_with(Outcome::Limit, why)
    }

    pub fn end_at_ub(&mut self, finding: Finding) -> Stop {
        self.end(Outcome::Undefined(finding))
    }

    /// Reports UB that the run cannot go on from, whatever the options say.
    #[cold]
    pub fn fatal(&mut self, rule: Rule, why: fmt::Arguments<'_>) -> Stop {
        self.end_at_ub(self.finding(Some(rule), why.to_string(), Vec::new()))
    }

    /// Reports UB. `Ok` means that the rule is off, or that the run keeps going.
    #[cold]
    pub fn breach(&mut self, rule: Rule, message: String, remarks: Vec<Remark>) -> Result<(), Stop> {
        if self.options.checks.has(rule) { self.report_ub(self.finding(Some(rule), message, remarks)) } else { Ok(()) }
    }

    fn report_ub(&mut self, finding: Finding) -> Result<(), Stop> {
        if !self.options.keep_going {
            return Err(self.end_at_ub(finding));
        }
        if self.findings.told.insert((finding.rule, finding.site(), false)) {
            self.notify(|monitor, _| monitor.passed_over(&finding));
            self.findings.passed_over.push(finding);
        }
        Ok(())
    }

    /// Whether a warning here would say anything new. Wording one is slow, and a loop may earn it every time round.
    pub fn would_warn(&self, rule: Rule) -> bool {
        self.options.checks.has(rule) && !self.findings.told.contains(&(Some(rule), self.site(self.point()), true))
    }

    #[cold]
    pub fn warning(&mut self, rule: Rule, message: String, remarks: Vec<Remark>) -> Result<(), Stop> {
        if self.options.checks.has(rule) {
            self.report_warning(self.finding(Some(rule), message, remarks))
        } else {
            Ok(())
        }
    }

    pub fn report_warning(&mut self, finding: Finding) -> Result<(), Stop> {
        if !self.findings.told.insert((finding.rule, finding.site(), true)) {
            return Ok(());
        }
        if self.options.deny_warnings {
            return self.report_ub(finding);
        }
        self.notify(|monitor, _| monitor.warning(&finding));
        self.findings.warnings.push(finding);
        Ok(())
    }

    /// Reports the use of a poison or undef scalar where that is UB.
    #[cold]
    pub fn undefined_use(
        &mut self,
        rule: Rule,
        role: &str,
        value: &Scalar,
        mut remarks: Vec<Remark>,
    ) -> Result<(), Stop> {
        let Some(origin) = value.origin().filter(|_| self.options.checks.has(rule)) else { return Ok(()) };
        if self.report_deferred(origin, role)? {
            return Ok(());
        }
        let inexact = matches!(&value.state, State::Undef(undef) if !undef.is_certain());
        if inexact && !self.would_warn(rule) {
            return Ok(());
        }
        remarks.extend(self.history(origin));
        let message = format!("{role} {}", describe_state(value));
        if inexact { self.warning(rule, message, remarks) } else { self.breach(rule, message, remarks) }
    }

    /// If poison comes from a load that might have been speculated, it has now mattered: reports that load.
    pub fn report_deferred(&mut self, origin: Origin, role: &str) -> Result<bool, Stop> {
        let Some(mut finding) = self.origins.take_deferred(origin) else { return Ok(false) };
        let here = self.trace();
        finding.remarks.push(self.remark(here, format!("what was read matters here, as {role}")));
        self.report_ub(finding).map(|()| true)
    }

    /// From where poison or undef was made to where it last moved.
    pub fn history(&self, origin: Origin) -> Vec<Remark> {
        let describe = |origin| {
            let (point, node) = self.origins.node(origin);
            let message = match node {
                Node::Poison { rule, why, shared: false, .. } => {
                    format!("the poison was made here: {why} [{}]", rule.name())
                }
                Node::Poison { rule, why, unworded, .. } => {
                    let worded = unworded.and_then(|operands| self.explain_poison(point, operands));
                    let (rule, why) = worded.unwrap_or_else(|| (*rule, why.clone()));
                    format!("the poison was made here; the last time, {why} [{}]", rule.name())
                }
                Node::Undef { why } => format!("the undef was made here: {why}"),
                Node::Literal if point == Point::NONE => "it comes from a constant `poison` or `undef`".to_owned(),
                Node::Literal => "it comes from the constant `poison` or `undef` here".to_owned(),
                Node::Unwritten if point == Point::NONE => "it comes from uninitialised memory".to_owned(),
                Node::Unwritten => "it comes from uninitialised bytes of the object made here".to_owned(),
                Node::Deferred { finding, .. } => format!("the poison was made here: {}", finding.message),
                Node::Step { step: Step::Stored, .. } => "then it was stored here".to_owned(),
                Node::Step { step: Step::Loaded, .. } => "then it was loaded here".to_owned(),
                Node::Step { step: Step::Passed, .. } => "then it was passed to this call".to_owned(),
                Node::Step { step: Step::Returned, .. } => "then it was returned here".to_owned(),
            };
            self.remark(Trace::at(point), message)
        };
        let mut remarks: Vec<_> = self.origins.path(origin).map(describe).collect();
        remarks.reverse();
        remarks
    }

    fn explain_poison(&self, point: Point, operands: [u64; 2]) -> Option<(Rule, String)> {
        let (function, inst) = self.instruction_at(point)?;
        let (data, InstKind::Binary { op, .. }) = (&function[inst], &function[inst].kind) else { return None };
        let llvet_ir::TypeData::Int(width) = self.module[data.ty] else { return None };
        llvet_semantics::explain_poison(*op, data.flags, operands.map(|bits| Bits::new(width, bits.into())).each_ref())
    }

    pub fn unwritten_origin(&mut self, slot: Slot) -> Origin {
        self.origins.unwritten(self.objects[slot].made.point)
    }

    /// "@f", for a function of the module or the host.
    pub fn routine_name(&self, routine: Routine) -> String {
        match routine.index().checked_sub(self.facts.len()) {
            None => format!("@{}", self.module.global_name(routine.global())),
            Some(extra) => {
                self.image.host_function_names.get(extra).map_or("the runtime".to_owned(), |name| format!("@{name}"))
            }
        }
    }

    /// "the 16-byte heap block".
    pub fn describe_object(&self, slot: Slot) -> String {
        let (object, size) = (&self.objects[slot], self.objects.extent(slot).size);
        let routine = object.made.point.routine;
        match object.kind {
            ObjectKind::Stack | ObjectKind::Private => {
                let alloca = self.instruction_at(object.made.point).map(|(function, inst)| &function[inst]);
                let name = alloca.filter(|it| matches!(it.kind, InstKind::Alloca { .. }) && it.name != Name::None);
                let name = name.map(|alloca| format!(" %{}", self.module.name_text(alloca.name))).unwrap_or_default();
                format!("the {size}-byte stack object{name}")
            }
            ObjectKind::Arguments => format!("the {size}-byte copy of arguments"),
            ObjectKind::Heap(_) => format!("the {size}-byte heap block"),
            ObjectKind::Global => format!("the {size}-byte global {}", self.routine_name(routine)),
            ObjectKind::HostVariable(name) => {
                format!("the library's {size}-byte {}", self.image.host_variable_names[name as usize])
            }
            ObjectKind::Unknown => format!("the external variable {}", self.routine_name(routine)),
            ObjectKind::Code => "the program's code".to_owned(),
        }
    }

    /// Where an object was made, and where it ended.
    pub fn object_remarks(&self, slot: Slot) -> Vec<Remark> {
        let object = &self.objects[slot];
        let (made, ended) = match (object.kind, object.life) {
            (ObjectKind::Global | ObjectKind::Unknown, _) => ("the global is defined here", None),
            (_, Life::Live) => ("the object was allocated here", None),
            (_, Life::Dormant) => ("the object was allocated here", Some("its lifetime ended here")),
            (ObjectKind::Heap(_), Life::Released) => ("the object was allocated here", Some("it was freed here")),
            (_, Life::Released) => ("the object was allocated here", Some("it was released here")),
        };
        let remarks = [Some(self.remark(object.made, made)), ended.map(|ended| self.remark(object.ended, ended))];
        remarks.into_iter().flatten().filter(|remark| !remark.stack.is_empty()).collect()
    }
}

/// Completes "the divisor ...".
pub(crate) fn describe_state(value: &Scalar) -> String {
    match &value.state {
        State::Defined | State::Pointer(_) => "is defined".to_owned(),
        State::Poison(_) => "is poison".to_owned(),
        State::Undef(undef) if !undef.is_certain() => "may depend on undef bits".to_owned(),
        State::Undef(undef) => {
            let (width, mask) = (undef.mask.width(), undef.mask.low_u128());
            if width <= 128 && mask.count_ones() < width {
                format!("has undef bits (mask {mask:#x})")
            } else {
                "is undef".to_owned()
            }
        }
    }
}
