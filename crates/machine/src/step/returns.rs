//! Returning, and handing the result to the caller (LangRef, "'ret' Instruction").

use llvet_ir::{AttributeKind, Function, Type};
use llvet_memory::{Departure, Routine};
use llvet_report::{CallProblem, Fault, Hop, Note};
use llvet_semantics::{Context, Rule, Scalar, State, Stop, Value, apply_fast_math, filled, require_holdable};

use super::contracts::{Stated, Subject};
use crate::program::{CallSite, Operand, same_representation};
use crate::state::{Engine, Event, Flow, Machine};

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
    pub(super) fn ret(&mut self, function: &'m Function, operand: Option<Operand>) -> Result<Flow, Stop> {
        let mut value = operand.map_or(Ok(Value::VOID), |operand| self.operand(operand))?;
        let routine = self.thread.top().routine;
        self.check_may_return()?;
        self.check_returned_argument(&value)?;
        self.check_no_undef_created(&value)?;
        let contract = &self.program.param_contract(function.attributes.result).value;
        self.hold(
            &mut value,
            function.result,
            &[Stated { contract, header: Some(routine) }],
            Subject::Result(routine),
        )?;
        self.follow(&mut value, Hop::Returned);
        self.rekey_for_return(&mut value)?;
        self.pop_frame(Departure::Return);

        let Some(site) = self.call_site_at(self.thread.depth()) else {
            return Ok(Flow::Event(Event::Returned(Box::new(value))));
        };
        // The `ret` of a frame that has given way is no step of the program.
        self.steps.base -= i64::from(site.replaces_caller());
        if site.result() != function.result && site.result() != Type::VOID {
            if let Some(crossed) = self.result_across(site, routine, &value)? {
                return self.deliver(site, routine, crossed);
            }
            self.expose_if_retyped(&value, function.result, site.result());
            if !same_representation(self.module, function.result, site.result(), true) {
                value = self.missing_result(site.result())?;
            }
        }
        self.deliver(site, routine, value)
    }

    /// `noreturn` on the newest frame's function.
    pub(super) fn check_may_return(&mut self) -> Result<(), Stop> {
        let routine = self.thread.top().routine;
        if !self.program.header_contract(routine).noreturn {
            return Ok(());
        }
        let remarks = vec![self.header_remark(routine, Note::Promised("noreturn"))];
        self.breach(Fault::Call(self.program.name_of(routine), CallProblem::Returns), remarks)
    }

    /// `returned`.
    fn check_returned_argument(&mut self, result: &Value) -> Result<(), Stop> {
        let promised = self.thread.existing_extra().and_then(|extra| extra.must_return.take());
        let Some((index, _)) = promised.filter(|(_, argument)| !is_same_value(argument, result)) else { return Ok(()) };
        let promise = self.promise_of_call(Some(index as u32));
        let fault = Fault::Call(self.program.name_of(promise.callee), CallProblem::OtherResult(index));
        self.breach(fault, self.promise_remarks(promise, AttributeKind::Returned))
    }

    /// Gives each pointer that the newest frame returns the permission that `captures(ret: ...)` grants it.
    fn rekey_for_return(&mut self, value: &mut Value) -> Result<(), Stop> {
        let (depth, mut limit) = (self.thread.depth(), None);
        value.for_each_scalar_mut(&mut |scalar| {
            let Some(provenance) = scalar.provenance() else { return };
            match self.memory.key_for_return(depth, provenance.into()) {
                Ok(key) => scalar.state = State::Pointer(key.provenance().unwrap_or(provenance)),
                Err(reached) => limit = Some(reached),
            }
        });
        limit.map_or(Ok(()), |limit| Err(self.end_at_limit(limit)))
    }

    /// Ends the running call with the result that its callee gave.
    pub(super) fn deliver(&mut self, site: CallSite<'m>, callee: Routine, mut value: Value) -> Result<Flow, Stop> {
        if self.program.function_contract(site.call.attributes.function).noreturn {
            self.breach(Fault::Call(self.program.name_of(callee), CallProblem::CallReturns), Vec::new())?;
        }
        if site.result() != Type::VOID {
            let module = self.module;
            apply_fast_math(self, module, site.function[site.inst].flags, site.result(), &mut value)?;
            self.hold_result(site, callee, &mut value)?;
            E::set(self, site.inst.into(), value);
        }
        Ok(Flow::Moved)
    }

    /// The value of a result that the callee did not give.
    pub(super) fn missing_result(&mut self, ty: Type) -> Result<Value, Stop> {
        let module = self.module;
        require_holdable(self, module, ty)?;
        let origin = self.poison(Rule::CallSignature, format_args!("the callee gives no such result"));
        let scalar = |width| origin.map_or(Scalar::int(width, 0), |origin| Scalar::poison(width, origin));
        Ok(filled(module, ty, self.options.vscale, &scalar))
    }
}
