//! Leaving a frame, and handing its result to the caller.

use llvet_ir::{AttributeKind, EntityRef, Function, Type};
use llvet_semantics::{Rule, Scalar, State, Stop, Value, apply_fast_math};

use super::{CallSite, Callee, Departure, Event, Flow, same_representation};
use crate::analysis::Operand;
use crate::machine::{Engine, Machine};
use crate::origins::Step;
use crate::promise::Role;
use crate::trace::{Point, Routine, Trace};

/// Whether a function that returns `result` has returned `argument`. Poison may stand for anything.
fn is_same_value(argument: &Value, result: &Value) -> bool {
    let scalars = |value: &Value| {
        let mut scalars = Vec::<Scalar>::new();
        value.for_each_scalar(&mut |scalar| scalars.push(scalar.clone()));
        scalars
    };
    let (argument, result) = (scalars(argument), scalars(result));
    let agree = |(a, b): (&Scalar, &Scalar)| {
        a.origin().is_some() || matches!(b.state, State::Undef(_)) || (b.origin().is_none() && a.bits == b.bits)
    };
    argument.len() != result.len() || argument.iter().zip(&result).all(agree)
}

impl<'m, E: Engine> Machine<'m, E> {
    /// The call that the frame at `depth` is making, unless that is the host's frame.
    pub fn call_site_at(&self, depth: usize) -> Option<CallSite<'m>> {
        let (function, inst) = self.instruction_at(self.thread.frames[depth].point())?;
        Some(CallSite { function, inst, call: function[inst].kind.as_call()? })
    }

    pub(super) fn ret(&mut self, function: &'m Function, operand: Option<Operand>) -> Result<Flow, Stop> {
        let mut value = operand.map_or(Ok(Value::VOID), |operand| self.operand(operand))?;
        let (routine, point) = (self.thread.top().routine, self.point());
        self.check_departure(AttributeKind::NoReturn, Rule::NoReturn, "returns")?;
        if let Some((index, argument)) = self.thread.existing_extra().and_then(|extra| extra.must_return.take())
            && !is_same_value(&argument, &value)
        {
            let message =
                format!("{} does not return argument {}, which is `returned`", self.routine_name(routine), index + 1);
            let remarks = self.promise_remarks(self.promise_of_call(Some(index as u32)), AttributeKind::Returned);
            self.breach(Rule::Returned, message, remarks)?;
        }
        if operand.is_some() {
            let terms = self.terms.clone();
            let promise = (&terms[function.attributes.result.index()].value, Some(routine));
            self.constrain(&mut value, function.result, &[promise], Role::Result(routine))?;
            self.origins.follow(&mut value, point, Step::Returned);
            if self.thread.top().needs_cleanup {
                self.release_returned_pointers(&mut value);
            }
        }
        self.pop_frame(Departure::Return);
        let Some(site) = self.call_site_at(self.thread.depth()) else {
            return Ok(Flow::Event(Event::Returned(Box::new(value))));
        };
        if site.result() != function.result && site.result() != Type::VOID {
            self.expose_if_retyped(&value, function.result, site.result());
            if !same_representation(self.module, function.result, site.result(), true) {
                value = self.missing_result(site.result())?;
            }
        }
        self.deliver(site, routine, value)
    }

    /// The newest frame's call, as a promise names it.
    pub(super) fn promise_of_call(&self, param: Option<u32>) -> crate::promise::Promise {
        let call = self.thread.frames[..self.thread.depth()]
            .iter()
            .rfind(|frame| !frame.is_host())
            .map_or(Point::NONE, |frame| frame.point());
        crate::promise::Promise { call, callee: self.thread.top().routine, param }
    }

    /// Reports that the newest frame leaves in a way that its function promised not to.
    pub(super) fn check_departure(&mut self, attribute: AttributeKind, rule: Rule, how: &str) -> Result<(), Stop> {
        let routine = self.thread.top().routine;
        if !self
            .defined_or_declared(routine)
            .is_some_and(|function| self.module[function.attributes.function].has(attribute))
        {
            return Ok(());
        }
        let keyword = attribute.keyword();
        let remarks = vec![self.remark(Trace::at(Point::header(routine)), format!("`{keyword}` is promised here"))];
        self.breach(rule, format!("{} {how}, but is `{keyword}`", self.routine_name(routine)), remarks)
    }

    /// Ends the running call with the result that its callee gave.
    pub(super) fn deliver(&mut self, site: CallSite<'m>, callee: Routine, mut value: Value) -> Result<Flow, Stop> {
        if self.module[site.call.attributes.function].has(AttributeKind::NoReturn) {
            self.breach(
                Rule::NoReturn,
                format!("{} returns, but this call is `noreturn`", self.routine_name(callee)),
                Vec::new(),
            )?;
        }
        if site.result() != Type::VOID {
            let module = self.module;
            apply_fast_math(self, module, site.function[site.inst].flags, site.result(), &mut value)?;
            self.constrain_at_site(site, callee, &mut value)?;
            E::set(self, site.inst.into(), value);
        }
        Ok(Flow::Moved)
    }

    /// Applies what the running call's attributes and metadata promise of its result, and a declaration's attributes.
    pub fn constrain_at_site(&mut self, site: CallSite<'m>, callee: Routine, value: &mut Value) -> Result<(), Stop> {
        let (terms, facts) = (self.terms.clone(), self.facts_of(self.thread.top().routine).clone());
        let [ours, theirs] = self.attribute_lists(Some(site), callee).map(|list| &terms[list.result.index()].value);
        let mut promises = smallvec::SmallVec::<[_; 3]>::from_elem((ours, None), 1);
        promises.extend(facts.annotations.result(site.inst).map(|terms| (terms, None)));
        if !matches!(self.callees.get(callee.index()), Some(Callee::Defined)) {
            promises.push((theirs, Some(callee)));
        }
        self.constrain(value, site.result(), &promises, Role::Result(callee))
    }

    /// Ends the newest frame with all that it owns.
    pub fn pop_frame(&mut self, departure: Departure) {
        let (depth, frame) = (self.thread.depth(), *self.thread.top());
        if frame.needs_cleanup {
            self.clean_up(departure);
        }
        if self.thread.extras.pop_if(|extra| extra.depth == depth).is_some_and(|extra| extra.is_tail_call) {
            self.bar_locals(depth as u32 - 1, false);
        }
        self.thread.frames.pop();
        self.counter += frame.reached() - self.thread.top().reached();
    }

    /// Ends the newest frame's promises and stack objects.
    pub fn clean_up(&mut self, departure: Departure) {
        let (depth, at) = (self.thread.depth() as u32, Trace::at(self.point()));
        self.close_scopes(departure);
        if self.thread.regions.pop_if(|region| region.depth == depth).is_some() {
            self.update_watch();
        }
        self.thread.stack.pop_while(&mut self.objects, at, |_, local| local.depth >= depth);
        self.thread.top_mut().needs_cleanup = false;
    }
}
