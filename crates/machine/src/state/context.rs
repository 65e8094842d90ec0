//! Handles the events that the operations of `llvet_semantics` raise.

use std::fmt;

use llvet_memory::{ObjectKind, Pointer};
use llvet_report::{Fault, Outcome, Role};
use llvet_semantics::decoded::Processor;
use llvet_semantics::float::Environment;
use llvet_semantics::{Choice, Context, Denormals, Extent, Origin, Provenance, Rule, Scalar, Stop};

use super::{Engine, Machine};

impl<E: Engine> Context for Machine<'_, E> {
    fn poison(&mut self, rule: Rule, why: fmt::Arguments<'_>) -> Option<Origin> {
        let point = self.point();
        (self.options.checks.has(rule) && !self.suppresses_poison(rule)).then(|| self.origins.poison(point, rule, why))
    }

    fn undefined(&mut self, rule: Rule, why: fmt::Arguments<'_>) -> Result<(), Stop> {
        self.breach(Fault::Stated(Some(rule), why.to_string()), Vec::new())
    }

    #[inline]
    fn require_defined(&mut self, rule: Rule, role: &str, value: &Scalar) -> Result<(), Stop> {
        match value.origin() {
            None => Ok(()),
            Some(_) => self.undefined_use(rule, Role::Operand(role.to_owned()), value, Vec::new()),
        }
    }

    fn warn(&mut self, rule: Rule, why: fmt::Arguments<'_>, culprit: Option<Origin>) -> Result<(), Stop> {
        if culprit.is_some_and(|origin| self.origins.is_reported(origin)) || !self.would_warn(rule) {
            return Ok(());
        }
        let history = culprit.map(|origin| self.history(origin)).unwrap_or_default();
        self.report_warning(self.finding(Fault::Stated(Some(rule), why.to_string()), history))
    }

    fn unsupported(&mut self, what: fmt::Arguments<'_>) -> Stop {
        self.end_with(Outcome::Unsupported, what)
    }

    fn choose(&mut self, choice: Choice, options: u64) -> u64 {
        if options < 2 { 0 } else { self.choices.choose(choice, options) }
    }

    fn choose_processor(&mut self, options: u64) -> u64 {
        let chosen = self.chosen_processor.unwrap_or_else(|| self.choose(Choice::Float, options));
        *self.chosen_processor.insert(chosen)
    }

    fn choices_incomplete(&mut self, why: &'static str) {
        if !self.findings.incomplete_choices.contains(&why) {
            self.findings.incomplete_choices.push(why);
        }
    }

    fn extent(&mut self, provenance: Option<Provenance>, address: u64) -> Option<Extent> {
        if (provenance, address) == (None, 0) {
            return self.null_may_be_valid().then_some(Extent { base: 0, size: u64::MAX >> 1 });
        }
        let slot = self.memory.object_of(Pointer { address, provenance })?;
        let object = &self.memory.objects()[slot];
        (object.kind != ObjectKind::Unknown).then_some(object.extent)
    }

    fn expose(&mut self, provenance: Provenance) {
        self.memory.expose(Some(provenance));
    }

    fn vscale(&self) -> u32 {
        self.options.vscale
    }

    #[inline]
    fn float_environment(&mut self) -> Option<&mut Environment> {
        self.program.has_float_environment.then_some(&mut self.thread.float_environment)
    }

    fn fuses_multiply_add(&self) -> bool {
        matches!(self.program.triple.processor, Processor::AArch64 | Processor::RiscV64)
    }

    fn denormals(&self) -> Denormals {
        // The library is compiled apart, and a global's initialiser is in no function.
        match self.thread.top() {
            frame if frame.is_host() => Denormals::IEEE,
            _ => self.program.header_contract(self.point().routine).denormals,
        }
    }
}
