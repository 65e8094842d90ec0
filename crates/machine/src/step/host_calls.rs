//! Calls between the program and the host, in both directions.

use llvet_ir::{Type, TypeData};
use llvet_memory::{Departure, Point, Pointer, Routine};
use llvet_report::{CallProblem, Fault, Note, Outcome};
use llvet_semantics::{Bits, Scalar, State, Stop, Value};
use smallvec::SmallVec;

use super::calls::Arguments;
use crate::boundary::{HostFunction, Kind};
use crate::program::{CallSite, Callee, LibraryContract, kind_of};
use crate::state::{Cleanup, Engine, Event, Flow, Frame, Machine, Window};

impl<'m, E: Engine> Machine<'m, E> {
    /// Enters a host function. A call by the host itself has no site.
    pub(super) fn enter_host(
        &mut self,
        site: Option<CallSite<'m>>,
        routine: Routine,
        function: HostFunction,
        args: Arguments,
    ) -> Result<Flow, Stop> {
        let (module, pointer_width) = (self.module, self.pointer_width());
        let kind_of_argument = |(index, arg): (usize, &Value)| match (site, arg) {
            (Some(site), _) => kind_of(module, site.arg_type(module, index)),
            // The host passes only integers and pointers, and a pointer-sized integer does for either.
            (None, Value::Scalar(scalar)) if scalar.width() == pointer_width => Kind::Pointer,
            (None, Value::Scalar(scalar)) => Kind::Int(scalar.width()),
            (None, Value::List(_)) => Kind::Other,
        };
        let kinds: SmallVec<[_; 8]> = args.iter().enumerate().map(kind_of_argument).collect();
        let result = site.map_or(Kind::Other, |site| kind_of(module, site.result()));
        let contract = self.program.library_contract(site, routine, args.len());
        let scoped = if site.is_some() { self.scopes_of_call()? } else { None };

        self.library_call.prepare(args, &kinds, result);
        self.push_host_frame(routine, contract, site.is_some_and(|site| self.program.is_tail_call_of_host(site)))?;
        self.open_scoped_call(scoped);
        Ok(Flow::Event(Event::HostCall(function)))
    }

    /// Makes the frame of a host function whose arguments have been prepared.
    #[inline]
    pub fn push_host_frame(&mut self, routine: Routine, contract: LibraryContract, is_tail: bool) -> Result<(), Stop> {
        let Frame { window: Window { end, .. }, cleanup, .. } = *self.thread.top();
        self.push_frame(Frame::new(routine, Point::HEADER, 0, Window { start: end, end }))?;
        self.begin_library_contract(contract);
        // A library function reads a `byval` argument where its caller has it.
        if is_tail && !contract.has_byval && cleanup != Cleanup::Nothing {
            self.begin_tail_call();
        }
        Ok(())
    }

    /// Gives a value of the host's the widths of `ty`. `None` if it has another shape.
    fn fit(&mut self, value: Value, ty: Type) -> Option<Value> {
        let module = self.module;
        let width = match module[ty] {
            TypeData::Int(width) | TypeData::Byte(width) => width,
            TypeData::Pointer(_) => self.width_of_pointer(ty),
            TypeData::Float(kind) => {
                return matches!(&value, Value::Scalar(scalar) if scalar.bits.width() == kind.bits()).then_some(value);
            }
            _ => {
                let Value::List(parts) = value else { return None };
                let count = match module[ty] {
                    TypeData::Vector { lanes, scalable, .. } => {
                        u64::from(lanes) * if scalable { self.options.vscale.into() } else { 1 }
                    }
                    TypeData::Array { length, .. } => length,
                    _ => module.types.parts(ty).len() as u64,
                };
                let types = module.types.parts(ty).iter().cycle();
                return (parts.len() as u64 == count).then(|| {
                    parts
                        .into_iter()
                        .zip(types)
                        .map(|(part, &ty)| self.fit(part, ty))
                        .collect::<Option<_>>()
                        .map(Value::List)
                })?;
            }
        };
        let Value::Scalar(scalar) = value else { return None };
        if scalar.bits.width() == width {
            return Some(scalar.into());
        }
        let resize = |bits: &Bits| Bits::new(width, bits.low_u128());
        let state = match scalar.state {
            State::Undef(undef) if resize(&undef.mask).low_u128() != 0 => {
                State::Undef(llvet_semantics::Undef { mask: resize(&undef.mask), ..undef })
            }
            state @ State::Poison(_) => state,
            _ => State::Defined,
        };
        Some(Scalar { bits: resize(&scalar.bits), state }.into())
    }

    /// What a call gets of the host's result.
    pub(super) fn fit_result(&mut self, site: CallSite<'m>, callee: Routine, value: Value) -> Result<Value, Stop> {
        let ty = site.result();
        if ty == Type::VOID {
            return Ok(Value::VOID);
        }
        if value == Value::VOID {
            return self.missing_result(ty);
        }
        if let (Value::Scalar(scalar), TypeData::Int(_)) = (&value, &self.module[ty]) {
            self.memory.expose(scalar.provenance());
        }
        self.fit(value, ty).ok_or_else(|| {
            let problem =
                CallProblem::ResultType { expected: self.module.display_type(ty).to_string(), returned: None };
            self.end_at_ub(Fault::Call(self.program.name_of(callee), problem), Vec::new())
        })
    }

    /// Ends the newest frame, which is the host's, if the engine takes its result. Says whether it did.
    #[inline]
    pub(crate) fn return_to_engine(&mut self, value: &Value) -> bool {
        let is_taken = !self.thread.top().leaves_slowly && E::take_host_result(self, value);
        if is_taken {
            self.pop_frame(Departure::Return);
        }
        is_taken
    }

    pub(crate) fn return_from_host(&mut self, value: Value) -> Result<Flow, Stop> {
        let routine = self.thread.top().routine;
        self.check_may_return()?;
        self.pop_frame(Departure::Return);
        let Some(site) = self.call_site_at(self.thread.depth()) else {
            return Ok(Flow::Event(Event::Returned(Box::new(value))));
        };
        let value = match self.assembly_of(site) {
            Some(assembly) => self.leave_kernel(site, assembly, value)?,
            None => self.fit_result(site, routine, value)?,
        };
        self.deliver(site, routine, value)
    }

    pub(crate) fn call_from_host(&mut self, callee: Pointer, args: Vec<Value>) -> Result<Flow, Stop> {
        let routine = self.routine_at(callee)?;
        match self.program.callees[routine.index()] {
            Callee::Defined => {}
            Callee::Host(function) => return self.enter_host(None, routine, function, args.into()),
            _ => return Err(self.unknown_callee(routine)),
        }
        let params = &self.program.function(routine).params;
        let mut args = args.into_iter();
        let mut next_for = |ty: Type| match self.module[ty] {
            // The host passes the members of a small structure one by one, and AArch64 takes them as one array.
            TypeData::Array { length: 2, .. } => self.fit(Value::List(args.by_ref().take(2).collect()), ty),
            _ => self.fit(args.next()?, ty),
        };
        let fitted: Option<Arguments> = params.iter().map(|param| next_for(param.ty)).collect();
        let Some(mut args) = fitted else {
            let fault = Fault::Call(self.program.name_of(routine), CallProblem::LibraryArguments);
            let mut finding = self.finding(fault, vec![self.header_remark(routine, Note::CalleeDefined)]);
            if finding.stack.is_empty() {
                finding.stack = finding.remarks.remove(0).stack;
            }
            return Err(self.end(Outcome::Undefined(finding)));
        };
        self.check_callback(routine)?;
        self.hold_arguments(None, routine, &mut args)?;
        self.enter(None, routine, args)
    }
}
