//! Calls: finding the callee, checking what is passed, and entering its frame (LangRef, "'call' Instruction").

use llvet_ir::{
    AttributeKind, AttributeList, AttributeSet, Call, ConstantKind, Convention, EntityRef, Function, GlobalKind, Inst,
    Module, TailKind, Type,
};
use llvet_semantics::{Context, Rule, State, Stop, Value, call_intrinsic, filled};
use smallvec::SmallVec;

use super::{Callee, Departure, Flow};
use crate::Pointer;
use crate::analysis::Operand;
use crate::machine::{Engine, Machine};
use crate::memory::{Access, Key, Life, Mode, ObjectKind};
use crate::origins::Step;
use crate::promise::{PointerTerms, Promise, RegionTerms, Role};
use crate::thread::{Frame, Window};
use crate::trace::{Routine, Trace};

#[derive(Clone, Copy, Debug)]
pub(crate) struct CallSite<'m> {
    pub function: &'m Function,
    pub inst: Inst,
    pub call: &'m Call,
}

impl CallSite<'_> {
    pub fn result(&self) -> Type {
        self.function[self.inst].ty
    }

    pub fn arg_type(&self, module: &Module, index: usize) -> Type {
        module.type_of(self.function, self.call.args[index])
    }

    pub fn is_tail(&self) -> bool {
        matches!(self.call.tail, Some(TailKind::Tail | TailKind::MustTail))
    }

    /// Whether the caller's frame must be gone before the callee's is made.
    pub fn replaces_caller(&self) -> bool {
        const TAILCC: Convention = Convention(18);
        const SWIFTTAILCC: Convention = Convention(20);
        let then_returns = || {
            let next = self.function.layout.next_inst(self.inst).map(|next| &self.function[next].kind);
            matches!(next, Some(&llvet_ir::InstKind::Ret { value }) if value.is_none_or(|value| value == self.inst.into()))
                && self.result() == self.function.result
        };
        match self.call.tail {
            Some(TailKind::MustTail) => true,
            Some(TailKind::Tail) => {
                [TAILCC, SWIFTTAILCC].contains(&self.call.convention)
                    && self.call.convention == self.function.convention
                    && then_returns()
            }
            _ => false,
        }
    }
}

/// What a call must keep track of until it ends.
#[derive(Clone, Debug)]
pub(crate) struct CallPromises {
    /// The index of each argument, its terms, and the bytes that it makes `writable`.
    pub scopes: Vec<(u32, PointerTerms, u64)>,
    /// The `allocptr` arguments.
    pub unrestricted: Vec<u32>,
    pub region: RegionTerms,
    /// The argument that must come back.
    pub returned: Option<usize>,
}

pub(super) type Arguments = SmallVec<[Value; 4]>;

impl<'m, E: Engine> Machine<'m, E> {
    pub(super) fn call(&mut self, site: CallSite<'m>) -> Result<Flow, Stop> {
        let module = self.module;
        let routine = match site.call.callee.as_constant().map(|callee| &module[callee].kind) {
            Some(ConstantKind::InlineAsm(assembly)) => return self.inline_assembly(site, assembly),
            Some(&ConstantKind::Global(global))
                if module.function(global).is_some() && self.placed_global(global) != Some(Pointer::NULL) =>
            {
                global.into()
            }
            _ => {
                let callee = self.defined_operand(site.call.callee, Rule::UndefinedAddress, "the callee")?;
                self.routine_at(Pointer::of(&callee))?
            }
        };
        let callee = self.callees[routine.index()];
        if matches!(callee, Callee::Builtin(super::Builtin::Nothing)) {
            return Ok(Flow::Next);
        }
        if matches!(callee, Callee::Defined | Callee::Host(_)) {
            self.check_call_rules(site, routine)?;
        }
        let mut args = Arguments::new();
        for &arg in &site.call.args {
            args.push(self.operand(arg)?);
        }
        let mut result = match callee {
            Callee::Unknown => return Err(self.unknown_callee(routine)),
            Callee::Defined => {
                self.check_signature(site, routine, &args)?;
                self.constrain_arguments(Some(site), routine, &mut args)?;
                return self.enter(Some(site), routine, args);
            }
            Callee::Host(function) => {
                self.constrain_arguments(Some(site), routine, &mut args)?;
                return self.enter_host(Some(site), routine, function, args);
            }
            Callee::Pure(intrinsic) => {
                self.constrain_arguments(Some(site), routine, &mut args)?;
                let types: SmallVec<[_; 4]> = (0..args.len()).map(|index| site.arg_type(module, index)).collect();
                call_intrinsic(self, module, intrinsic, site.function[site.inst].flags, site.result(), &types, &args)?
            }
            Callee::Builtin(builtin) => {
                self.constrain_arguments(Some(site), routine, &mut args)?;
                self.builtin(site, builtin, &args)?
            }
        };
        if site.result() != Type::VOID {
            self.constrain_at_site(site, routine, &mut result)?;
        }
        self.finish(site.inst, site.result(), result);
        Ok(self.next_or_switch())
    }

    /// The function that a defined pointer points to.
    pub fn routine_at(&mut self, pointer: Pointer) -> Result<Routine, Stop> {
        let is_code = |&routine: &Routine| match self.facts.get(routine.index()) {
            Some(_) => matches!(self.module[routine.global()].kind, GlobalKind::Function(_) | GlobalKind::IFunc { .. }),
            None => routine.index() < self.callees.len(),
        };
        if let Some(routine) = self.image.routine_at(pointer.address).filter(is_code) {
            return Ok(routine);
        }
        let slot = self.object_of(pointer);
        let target = match slot {
            _ if pointer.is_null() => "null".to_owned(),
            Some(slot) => self.describe_place(slot, pointer),
            None => format!("address {:#x}", pointer.address),
        };
        let remarks = slot.map(|slot| self.object_remarks(slot)).unwrap_or_default();
        Err(self.end_at_ub(self.finding(
            Some(Rule::InvalidCallee),
            format!("the callee is {target}, which is not a function"),
            remarks,
        )))
    }

    pub(super) fn unknown_callee(&mut self, routine: Routine) -> Stop {
        let name = self.routine_name(routine);
        match self.defined_or_declared(routine) {
            None => self.unsupported(format_args!("call of the ifunc {name}")),
            Some(_) if name.starts_with("@llvm.") => {
                self.unsupported(format_args!("call of the intrinsic {name}, which llvet does not model"))
            }
            Some(_) => {
                self.unsupported(format_args!("call of {name}, which no input defines and llvet does not provide"))
            }
        }
    }

    /// The attributes of the call and of the callee.
    pub fn attribute_lists(&self, site: Option<CallSite<'m>>, routine: Routine) -> [&'m AttributeList; 2] {
        static NONE: AttributeList =
            AttributeList { function: AttributeSet::EMPTY, result: AttributeSet::EMPTY, params: Vec::new() };
        [
            site.map_or(&NONE, |site| &site.call.attributes),
            self.defined_or_declared(routine).map_or(&NONE, |callee| &callee.attributes),
        ]
    }

    pub(super) fn constrain_arguments(
        &mut self,
        site: Option<CallSite<'m>>,
        routine: Routine,
        args: &mut [Value],
    ) -> Result<(), Stop> {
        let ([ours, theirs], terms, point) = (self.attribute_lists(site, routine), self.terms.clone(), self.point());
        let is_intrinsic = matches!(self.callees[routine.index()], Callee::Pure(_) | Callee::Builtin(_));
        for (index, arg) in args.iter_mut().enumerate() {
            let sets = [ours.param(index), theirs.param(index)];
            if sets != [AttributeSet::EMPTY; 2] {
                let declared =
                    self.defined_or_declared(routine).and_then(|callee| callee.params.get(index)).map(|param| param.ty);
                let ty = site.map(|site| site.arg_type(self.module, index)).or(declared).unwrap_or(Type::VOID);
                let promises = [(&terms[sets[0].index()].value, None), (&terms[sets[1].index()].value, Some(routine))];
                self.constrain(arg, ty, &promises, Role::Argument(routine, index))?;
            }
            if !is_intrinsic {
                self.origins.follow(arg, point, Step::Passed);
            }
        }
        Ok(())
    }

    /// The promises of a call to a defined function that its text does not prove.
    pub fn call_promises(&mut self, site: Option<CallSite<'m>>, routine: Routine) -> CallPromises {
        let (facts, callee, lists) =
            (self.analyse(routine), self.function(routine), self.attribute_lists(site, routine));
        let region = facts.usage.unproved_effects(self.promised_effects(site, lists));
        let (mut scopes, mut unrestricted, mut returned) = (Vec::new(), Vec::new(), None);
        for (index, param) in callee.params.iter().enumerate() {
            let [ours, theirs] = lists.map(|list| &self.terms[list.param(index).index()]);
            if (ours.returned || theirs.returned) && facts.usage.always_returns != Some(index as u32) {
                returned = Some(index);
            }
            if self.module.types.address_space(param.ty).is_none() {
                continue;
            }
            let mut terms = ours.pointer.and(theirs.pointer);
            if (ours.allocptr || theirs.allocptr) && !self.options.strict {
                unrestricted.push(index as u32);
                terms = PointerTerms::default();
            }
            let terms = PointerTerms {
                marks_argument: region.tells_arguments_apart(),
                ..facts.usage.unproved(callee, index, terms)
            };
            let writable = [ours, theirs].map(|it| if it.value.writable { it.value.dereferenceable } else { 0 });
            scopes.extend((!terms.is_empty()).then_some((index as u32, terms, writable[0].max(writable[1]))));
        }
        CallPromises { scopes, unrestricted, region, returned }
    }

    pub(super) fn promised_effects(&self, site: Option<CallSite<'m>>, lists: [&AttributeList; 2]) -> RegionTerms {
        let [ours, theirs] = lists.map(|list| &self.module[list.function]);
        // An operand bundle may add effects to the callee's own.
        let has_bundles = site.is_some_and(|site| !site.call.bundles.is_empty());
        let effects = if has_bundles { ours.memory() } else { ours.memory().intersect(theirs.memory()) };
        RegionTerms {
            effects: if self.options.checks.has(Rule::MemoryEffects) { effects } else { RegionTerms::NONE.effects },
            nofree: self.options.checks.has(Rule::NoFree)
                && (ours.has(AttributeKind::NoFree) || theirs.has(AttributeKind::NoFree)),
        }
    }

    /// The registers for a new frame of `count` of them.
    pub fn window_above(&mut self, count: usize, bytes_each: usize) -> Result<Window, Stop> {
        let (start, limit) = (self.thread.top().window.end, self.options.max_memory);
        // Registers take more room here than natively, so a small limit on memory does not count them.
        match u32::try_from(start as usize + count)
            .ok()
            .filter(|&end| u64::from(end) * bytes_each as u64 <= limit.max(2 << 30))
        {
            Some(end) => Ok(Window { start, end }),
            None => Err(self.limit(format_args!(
                "the program's frames need more than {limit} bytes; --max-memory raises the limit"
            ))),
        }
    }

    #[inline]
    pub(super) fn push_frame(&mut self, frame: Frame) -> Result<(), Stop> {
        let most = self.options.max_frames;
        if self.thread.frames.len() > most {
            return Err(
                self.limit(format_args!("the program nests more than {most} calls; --max-frames raises the limit"))
            );
        }
        self.counter += self.thread.top().reached();
        self.thread.frames.push(frame);
        Ok(())
    }

    /// Enters a defined function with arguments that fit it.
    pub(super) fn enter(
        &mut self,
        site: Option<CallSite<'m>>,
        routine: Routine,
        mut args: Arguments,
    ) -> Result<Flow, Stop> {
        let (callee, lists, call) = (self.function(routine), self.attribute_lists(site, routine), self.point());
        let promises = self.call_promises(site, routine);
        let copies = self.read_byval_arguments(lists, &args)?;
        let replaces_caller = site.is_some_and(|site| site.replaces_caller());
        let mut forwarded = None;
        if replaces_caller {
            forwarded = self.take_variadic_arguments();
            self.pop_frame(Departure::Abandon);
        }
        let depth = self.thread.depth() + 1;
        let mut has_locals = !copies.is_empty() || callee.variadic;
        for (index, bytes, align) in copies {
            let copy = self.allocate_local(
                depth,
                (bytes.len() as u64, align),
                (ObjectKind::Arguments, Life::Live),
                Trace::at(call),
            )?;
            self.write_bytes(Access::bulk(Mode::Write, copy, bytes.len() as u64), &bytes)?;
            args[index] = copy.to_scalar(args[index].scalar().bits.width()).into();
        }
        let variadic = match (callee.variadic, forwarded) {
            (false, _) => None,
            (true, Some(_)) => {
                return Err(self.unsupported(format_args!("`musttail` that forwards variadic arguments")));
            }
            (true, None) => self.lay_out_variadic(site, callee, &args, depth)?,
        };
        has_locals &= self.thread.stack.locals.last().is_some_and(|local| local.depth as usize == depth);

        let (window, pc) = E::open(self, routine)?;
        self.push_frame(Frame { needs_cleanup: has_locals, ..Frame::new(routine, 0, pc, window) })?;
        if variadic.is_some() {
            self.thread.extra().variadic = variadic;
        }
        if !replaces_caller && site.is_some_and(|site| site.is_tail()) {
            self.bar_for_tail_call();
        }
        if let Some(index) = promises.returned {
            self.thread.extra().must_return = Some((index, args[index].clone()));
        }
        if promises.region != RegionTerms::NONE {
            self.open_region(promises.region, Promise { call, callee: routine, param: None });
        }
        for (index, mut arg) in (0..callee.params.len() as u32).zip(args) {
            if let Value::Scalar(scalar) = &mut arg
                && let State::Pointer(provenance) = &mut scalar.state
            {
                let mut key = Key::from(*provenance);
                if promises.unrestricted.contains(&index) {
                    key = self.unrestricted(key);
                }
                if let Some(&(_, terms, writable)) = promises.scopes.iter().find(|scope| scope.0 == index) {
                    let argument = Pointer { address: scalar.bits.low_u64(), provenance: key.provenance() };
                    key = self.open_scope(
                        argument,
                        terms,
                        writable,
                        Promise { call, callee: routine, param: Some(index) },
                    );
                }
                *provenance = key.provenance().unwrap_or(*provenance);
            }
            E::set(self, Operand::Param(index), arg);
        }
        Ok(self.moved_or_paused())
    }

    /// Keeps the newest frame off its caller's stack objects, as `tail` promises.
    pub fn bar_for_tail_call(&mut self) {
        if self.options.checks.has(Rule::TailCall) && self.bar_locals(self.thread.depth() as u32 - 1, true) {
            self.thread.extra().is_tail_call = true;
        }
    }

    /// The index, the bytes and the alignment of each `byval` argument.
    fn read_byval_arguments(
        &mut self,
        lists: [&AttributeList; 2],
        args: &[Value],
    ) -> Result<Vec<(usize, Vec<llvet_semantics::Byte>, u64)>, Stop> {
        let mut copies = Vec::new();
        for (index, arg) in args.iter().enumerate() {
            let sets = lists.map(|list| list.param(index));
            let Some(layout) = sets.iter().find_map(|set| self.module.layout_of(self.terms[set.index()].byval?)) else {
                continue;
            };
            let Value::Scalar(pointer) = arg else { continue };
            self.require_defined(Rule::UndefinedAddress, "the `byval` argument", pointer)?;
            let pointer = Pointer::of(pointer);
            let location = if layout.size == 0 {
                None
            } else {
                self.check_access(Access::bulk(Mode::Read, pointer, layout.size))?
            };
            let mut bytes = vec![llvet_semantics::Byte::UNWRITTEN; layout.size as usize];
            if layout.size > 0 {
                self.read_checked(pointer, location, &mut bytes);
            }
            let align = sets.iter().filter_map(|&set| self.module[set].align()).map(|align| align.bytes()).max();
            copies.push((index, bytes, align.unwrap_or(layout.align.bytes())));
        }
        Ok(copies)
    }

    /// The value of a result that the callee did not give.
    pub(super) fn missing_result(&mut self, ty: Type) -> Result<Value, Stop> {
        let module = self.module;
        llvet_semantics::require_holdable(self, module, ty)?;
        let state = self
            .poison(Rule::CallSignature, format_args!("the callee gives no such result"))
            .map_or(State::Defined, State::Poison);
        Ok(filled(self.module, ty, self.options.vscale, &|width| llvet_semantics::Scalar {
            state: state.clone(),
            ..llvet_semantics::Scalar::int(width, 0)
        }))
    }
}
