//! What depends on which function a call reaches: `!callees` and `norecurse`.
//!
//! Both are judged the first time that a site reaches a callee, so that later calls cost nothing.

use llvet_ir::{AttributeKind, MdValue};
use llvet_semantics::{Rule, Stop};

use super::CallSite;
use crate::analysis::underlying_global;
use crate::machine::{Engine, Machine};
use crate::trace::{Point, Routine, Trace};

impl<'m, E: Engine> Machine<'m, E> {
    /// The rule that the running call would break by reaching `callee`. A call that breaks none is not judged again.
    pub fn broken_call_rule(&mut self, site: CallSite<'m>, callee: Routine) -> Option<Rule> {
        let (module, checks) = (self.module, self.options.checks);
        let listed = module.symbols.find("callees").and_then(|kind| site.function[site.inst].attachments.get(kind));
        let forbids_recursion = self
            .defined_or_declared(callee)
            .is_some_and(|it| !it.is_declaration() && module[it.attributes.function].has(AttributeKind::NoRecurse));
        if listed.is_none() && !forbids_recursion || self.judged_calls.contains(&(self.point(), callee)) {
            return None;
        }
        let names_it = |entry: &MdValue| {
            entry.as_constant().and_then(|it| underlying_global(module, it)).map(Routine::from) == Some(callee)
        };
        if checks.has(Rule::Callees) && listed.is_some_and(|list| !module.node(list).operands.iter().any(names_it)) {
            return Some(Rule::Callees);
        }
        let is_active = || self.thread.frames.iter().any(|frame| frame.routine == callee);
        if checks.has(Rule::NoRecurse) && forbids_recursion && is_active() {
            return Some(Rule::NoRecurse);
        }
        self.judged_calls.insert((self.point(), callee));
        None
    }

    pub(super) fn check_call_rules(&mut self, site: CallSite<'m>, callee: Routine) -> Result<(), Stop> {
        let Some(rule) = self.broken_call_rule(site, callee) else { return Ok(()) };
        let name = self.routine_name(callee);
        if rule == Rule::Callees {
            return self.breach(
                rule,
                format!("this call reaches {name}, which its `!callees` does not list"),
                Vec::new(),
            );
        }
        let remarks = vec![self.remark(Trace::at(Point::header(callee)), "`norecurse` is promised here")];
        self.breach(rule, format!("{name} is called while it is active, but is `norecurse`"), remarks)
    }
}
