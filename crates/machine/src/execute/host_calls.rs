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

pub(super) fn kind_of(module: &Module, ty: Type) -> Kind {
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
        self.note_host_promises(site, routine, &args);
        self.host_call.args.clear();
        self.host_call.args.extend(args);
        let end = self.thread.top().window.end;
        self.push_frame(Frame::new(routine, Point::HEADER, 0, Window { start: end, end }))?;
        if self.thread.frames[self.thread.depth() - 1].needs_cleanup {
            self.bar_for_tail_call(site);
        }
        Ok(Flow::Event(Event::HostCall(function)))
    }

    fn note_host_promises(&mut self, site: Option<CallSite<'m>>, routine: Routine, args: &[Value]) {
        let lists = self.attribute_lists(site, routine);
        let terms: RegionTerms = self.promised_effects(site, lists);
        let promises = &mut self.host_promises;
        promises.writes_no_memory =
            ![MemoryLocation::Argument, MemoryLocation::Other].iter().any(|&it| terms.effects.get(it).writes());
        promises.has_no_outside_effect = !terms.allows_outside_effects();
        let is_unwritable =
            |index| lists.iter().any(|list| self.terms[list.param(index).index()].pointer.forbids_writing());
        let provenance = |index: usize| {
            args[index]
                .parts()
                .first()
                .and_then(|arg| if let Value::Scalar(arg) = arg { arg.provenance() } else { None })
        };
        for (index, its) in
            (0..args.len()).filter(|&index| is_unwritable(index)).filter_map(|index| Some((index, provenance(index)?)))
        {
            if (0..args.len()).all(|other| provenance(other) != Some(its) || is_unwritable(other)) {
                promises.unwritable.push((its, index as u32));
            }
        }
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
        let routine = self.thread.top().routine;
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
