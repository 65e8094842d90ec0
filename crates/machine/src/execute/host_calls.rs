//! Calls between the program and the host, in both directions.

use llvet_ir::{AttributeKind, EntityRef, FloatKind, MemoryLocation, Module, Type, TypeData};
use llvet_semantics::{Bits, Provenance, Rule, Scalar, State, Stop, Value};
use smallvec::SmallVec;

use super::calls::Arguments;
use super::{CallSite, Callee, Departure, Event, Flow};
use crate::machine::{Engine, Machine};
use crate::memory::{Access, ObjectKind};
use crate::promise::RegionTerms;
use crate::thread::{Frame, Window};
use crate::trace::{Point, Routine};
use crate::{Family, HostFunction, Kind, Pointer};

/// The call that the host is about to get.
#[derive(Debug)]
pub(crate) struct PendingCall {
    pub args: Vec<Value>,
    pub kinds: Vec<Kind>,
    pub result: Kind,
}

impl Default for PendingCall {
    fn default() -> Self {
        Self { args: Vec::new(), kinds: Vec::new(), result: Kind::Void }
    }
}

/// What a call of a host function promises, whatever its arguments.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HostTerms {
    /// A bit for each of the first arguments that is `readonly` or `readnone`.
    unwritable: u64,
    writes_no_memory: bool,
    has_no_outside_effect: bool,
    is_tail: bool,
}

/// What the declaration and the call of the running host function promise that it will not write.
#[derive(Debug, Default)]
pub(crate) struct HostPromises {
    /// The provenance of each `readonly` or `readnone` argument that no other argument shares, with its index.
    unwritable: SmallVec<[(Provenance, u32); 2]>,
    writes_no_memory: bool,
    has_no_outside_effect: bool,
}

impl HostPromises {
    pub fn clear(&mut self) {
        self.unwritable.clear();
        (self.writes_no_memory, self.has_no_outside_effect) = (false, false);
    }
}

pub(crate) fn kind_of(module: &Module, ty: Type) -> Kind {
    match module[ty] {
        TypeData::Void => Kind::Void,
        TypeData::Int(width) => Kind::Int(width),
        TypeData::Pointer(_) => Kind::Pointer,
        TypeData::Float(kind @ (FloatKind::Float | FloatKind::Double | FloatKind::X86Fp80 | FloatKind::Fp128)) => {
            Kind::Float(kind.bits())
        }
        _ => Kind::Other,
    }
}

impl<'m, E: Engine> Machine<'m, E> {
    pub(super) fn enter_host(
        &mut self,
        site: Option<CallSite<'m>>,
        routine: Routine,
        function: HostFunction,
        args: Arguments,
    ) -> Result<Flow, Stop> {
        let module = self.module;
        self.host_call.kinds.clear();
        match site {
            Some(site) => {
                self.host_call.kinds.extend((0..args.len()).map(|index| kind_of(module, site.arg_type(module, index))))
            }
            // The host passes only integers and pointers, and a pointer-sized integer does for either.
            None => self.host_call.kinds.extend(args.iter().map(|arg| match arg {
                Value::Scalar(scalar) if scalar.bits.width() == self.pointer_width => Kind::Pointer,
                Value::Scalar(scalar) => Kind::Int(scalar.bits.width()),
                Value::List(_) => Kind::Other,
            })),
        }
        self.host_call.result = site.map_or(Kind::Other, |site| kind_of(module, site.result()));
        let terms = self.host_terms(site, routine, args.len());
        self.host_call.args.clear();
        self.host_call.args.extend(args);
        self.begin_host_call(routine, function, terms)
    }

    pub fn host_terms(&self, site: Option<CallSite<'m>>, routine: Routine, arg_count: usize) -> HostTerms {
        let lists = self.attribute_lists(site, routine);
        let region: RegionTerms = self.promised_effects(site, lists);
        let is_unwritable =
            |&index: &usize| lists.iter().any(|list| self.terms[list.param(index).index()].pointer.forbids_writing());
        let writes = |location| region.effects.get(location).writes();
        HostTerms {
            unwritable: (0..arg_count.min(64)).filter(is_unwritable).fold(0, |mask, index| mask | 1 << index),
            writes_no_memory: !writes(MemoryLocation::Argument) && !writes(MemoryLocation::Other),
            has_no_outside_effect: !region.allows_outside_effects(),
            is_tail: site.is_some_and(|site| site.is_tail()),
        }
    }

    /// Enters a host function whose arguments are in `host_call`.
    #[inline]
    pub fn begin_host_call(
        &mut self,
        routine: Routine,
        function: HostFunction,
        terms: HostTerms,
    ) -> Result<Flow, Stop> {
        let (promises, args) = (&mut self.host_promises, &self.host_call.args);
        (promises.writes_no_memory, promises.has_no_outside_effect) =
            (terms.writes_no_memory, terms.has_no_outside_effect);
        let is_unwritable = |index: usize| terms.unwritable.checked_shr(index as u32).is_some_and(|bits| bits & 1 != 0);
        let provenance = |index: usize| if let Value::Scalar(arg) = &args[index] { arg.provenance() } else { None };
        for index in (0..args.len()).filter(|&index| is_unwritable(index)) {
            if let Some(its) = provenance(index)
                && (0..args.len()).all(|other| is_unwritable(other) || provenance(other) != Some(its))
            {
                promises.unwritable.push((its, index as u32));
            }
        }
        let Frame { window: Window { end, .. }, needs_cleanup, .. } = *self.thread.top();
        self.push_frame(Frame::new(routine, Point::HEADER, 0, Window { start: end, end }))?;
        if needs_cleanup && terms.is_tail {
            self.bar_for_tail_call();
        }
        Ok(Flow::Event(Event::HostCall(function)))
    }

    #[inline]
    pub fn check_host_write(&mut self, access: Access) -> Result<(), Stop> {
        let promises = &self.host_promises;
        let through = promises
            .unwritable
            .iter()
            .find(|(its, _)| Some(*its) == access.pointer.provenance)
            .map(|&(_, index)| index);
        if access.length == 0 || (through.is_none() && !promises.writes_no_memory) {
            return Ok(());
        }
        let Some(slot) = self.object_of(access.pointer) else { return Ok(()) };
        let (object, promise) = (&self.objects[slot], self.promise_of_call(through));
        let is_new = object.serial + 1 == self.objects.next_serial() && object.made.point == promise.call;
        if is_new || matches!(object.kind, ObjectKind::HostVariable(_) | ObjectKind::Heap(Family::Runtime)) {
            return Ok(());
        }
        let action = self.describe_access(access, slot);
        match through {
            Some(_) => self.forbidden(action, promise, AttributeKind::ReadOnly, Rule::ReadOnly),
            None => self.effects_breach(action, promise),
        }
    }

    pub fn check_host_effect(&mut self) -> Result<(), Stop> {
        if !self.host_promises.has_no_outside_effect {
            return Ok(());
        }
        self.effects_breach("input or output".to_owned(), self.promise_of_call(None))
    }

    /// Gives a value of the host's the widths of `ty`. `None` if it has another shape.
    fn fit(&mut self, value: Value, ty: Type) -> Option<Value> {
        let module = self.module;
        let width = match module[ty] {
            TypeData::Int(width) => width,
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
            self.objects.expose(scalar.provenance().into());
        }
        self.fit(value, ty).ok_or_else(|| {
            let (name, ty) = (self.routine_name(callee), self.module.display_type(ty).to_string());
            self.fatal(Rule::CallSignature, format_args!("this call expects {ty}, which {name} does not return"))
        })
    }

    pub fn return_from_host(&mut self, value: Value) -> Result<Flow, Stop> {
        let Frame { routine, leaves_slowly, .. } = *self.thread.top();
        if !leaves_slowly && E::take_host_result(self, &value) {
            self.pop_frame(Departure::Return);
            return Ok(Flow::Moved);
        }
        self.check_departure(AttributeKind::NoReturn, Rule::NoReturn, "returns")?;
        self.pop_frame(Departure::Return);
        let Some(site) = self.call_site_at(self.thread.depth()) else {
            return Ok(Flow::Event(Event::Returned(Box::new(value))));
        };
        let value = self.fit_result(site, routine, value)?;
        self.deliver(site, routine, value)
    }

    pub fn call_from_host(&mut self, callee: Pointer, args: Vec<Value>) -> Result<Flow, Stop> {
        let routine = self.routine_at(callee)?;
        match self.callees[routine.index()] {
            Callee::Defined => {}
            Callee::Host(function) => return self.enter_host(None, routine, function, args.into()),
            _ => return Err(self.unknown_callee(routine)),
        }
        let params = &self.function(routine).params;
        let fitted: Option<Arguments> =
            args.into_iter().zip(params).map(|(arg, param)| self.fit(arg, param.ty)).collect();
        let Some(mut args) = fitted.filter(|args| args.len() == params.len()) else {
            let message = format!("{} has other parameters than the library passes to it", self.routine_name(routine));
            let mut finding = self.finding(Some(Rule::CallSignature), message, vec![self.definition_remark(routine)]);
            if finding.stack.is_empty() {
                finding.stack = finding.remarks.remove(0).stack;
            }
            return Err(self.end_at_ub(finding));
        };
        self.constrain_arguments(None, routine, &mut args)?;
        self.enter(None, routine, args)
    }
}
