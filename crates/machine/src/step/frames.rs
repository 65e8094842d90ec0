//! Makes a callee's frame and puts it under the call's promises, and ends a frame with all that it owns.

use llvet_ir::Function;
use llvet_memory::{
    Content, Departure, Effects, Key, Leftover, LeftoverCause, Life, Location, ObjectKind, Point, Pointer, Promise,
    Routine, ScopedAccess, StackRequest, Trace, Watched,
};
use llvet_report::{CallProblem, Fault, Limit, Note};
use llvet_semantics::{Byte, Context, Rule, State, Stop, Value};

use super::calls::Arguments;
use crate::program::{CallPromises, CallSite, Operand};
use crate::state::{Cleanup, Engine, Flow, Frame, Machine, Window};

/// What a `byval` argument pointed to when the call was made.
struct ByValue {
    index: usize,
    bytes: Vec<Byte>,
    align: u64,
}

impl<'m, E: Engine> Machine<'m, E> {
    /// Enters a defined function with arguments that fit it. A call by the host has no site.
    pub(super) fn enter(
        &mut self,
        site: Option<CallSite<'m>>,
        routine: Routine,
        mut args: Arguments,
    ) -> Result<Flow, Stop> {
        let callee = self.program.function(routine);
        let promises = self.call_promises(site, routine);
        let promise = Promise { call: self.point(), callee: routine, argument: None };
        let is_norecurse = self.program.header_contract(routine).norecurse;
        if is_norecurse && self.thread.is_active(routine) {
            let remarks = vec![self.header_remark(routine, Note::Promised("norecurse"))];
            self.breach(Fault::Call(self.program.name_of(routine), CallProblem::Recursion), remarks)?;
        }

        // All that needs the caller's frame comes first, since a guaranteed tail call ends that.
        site.map_or(Ok(()), |site| self.check_argument_memory(site, routine, &args))?;
        let may_create_undef = self.may_create_undef(site, routine, &args);
        let copies = self.read_byval_arguments(site, routine, &args)?;
        let replaces_caller = site.is_some_and(|site| site.replaces_caller());
        let scoped = if site.is_some() && !replaces_caller { self.scopes_of_call()? } else { None };
        if replaces_caller {
            self.give_way_to(callee)?;
        }

        let (window, pc) = E::open(self, routine)?;
        self.push_frame(Frame::new(routine, 0, pc, window))?;
        if is_norecurse {
            self.thread.last_entered.insert(routine, self.thread.depth());
        }
        for ByValue { index, bytes, align } in copies {
            let copy = self.allocate_arguments(ObjectKind::ByValue, &bytes, align, promise)?;
            args[index] = copy.to_scalar(args[index].scalar().width()).into();
        }
        if may_create_undef {
            self.thread.extra().had_undefined_argument = true;
        }
        if let Some(index) = promises.returned {
            self.thread.extra().must_return = Some((index, args[index].clone()));
        }
        if !replaces_caller && site.is_some_and(|site| site.is_tail()) {
            self.begin_tail_call();
        }
        self.open_scoped_call(scoped);
        self.open_region(&promises, promise);
        for (index, arg) in (0..).zip(&mut args) {
            if let Value::Scalar(scalar) = arg
                && let Some(provenance) = scalar.provenance()
            {
                let key = self.open_argument(&promises, promise, index, Pointer::of(scalar))?;
                scalar.state = State::Pointer(key.provenance().unwrap_or(provenance));
            }
        }
        if callee.variadic {
            let variadic = self.on_behalf_of(promise.call, |machine| {
                machine.lay_out_variadic(site, promise, &args, callee.params.len())
            })?;
            self.thread.variadics.set(&self.thread.frames, variadic);
        }
        for (index, arg) in (0..callee.params.len() as u32).zip(args) {
            E::set(self, Operand::Param(index), arg);
        }
        Ok(self.moved_or_paused())
    }

    /// Ends the newest frame for a guaranteed tail call.
    ///
    /// A call's promises bind it until it returns, and that is when the last function of the chain does. So the first
    /// frame of a chain stays, without what it owns, and only the later ones go.
    fn give_way_to(&mut self, callee: &Function) -> Result<(), Stop> {
        if callee.variadic && self.thread.variadics.get(&self.thread.frames).is_some() {
            return Err(self.unsupported(format_args!("`musttail` that forwards variadic arguments")));
        }
        let depth = self.thread.depth();
        if self.has_given_way(depth - 1) {
            self.pop_frame(Departure::Abandon);
            return Ok(());
        }
        self.memory.release_locals_from(depth, self.point());
        if let Some(extra) = self.thread.existing_extra() {
            extra.jump_targets.clear();
        }
        Ok(())
    }

    /// Whether the frame at `depth`, which is not the newest, is only there for its promises.
    pub fn has_given_way(&self, depth: u32) -> bool {
        let is_in_library = self.thread.frames[depth as usize + 1].is_host();
        !is_in_library && self.call_site_at(depth).is_some_and(|site| site.replaces_caller())
    }

    fn read_byval_arguments(
        &mut self,
        site: Option<CallSite<'m>>,
        routine: Routine,
        args: &[Value],
    ) -> Result<Vec<ByValue>, Stop> {
        let lists = self.program.attribute_lists(site, routine);
        let mut copies = Vec::new();
        for (index, arg) in args.iter().enumerate() {
            let contracts = lists.map(|list| self.program.param_contract(list.param(index)));
            let (Some(byval), Value::Scalar(pointer)) = (contracts[0].byval.or(contracts[1].byval), arg) else {
                continue;
            };
            self.require_defined(Rule::UndefinedAddress, "the `byval` argument", pointer)?;
            let bytes = self.read_bytes(Pointer::of(pointer), byval.size)?.into_vec();
            let align = contracts.iter().filter_map(|contract| contract.value.align).max().unwrap_or(byval.type_align);
            copies.push(ByValue { index, bytes, align: align.bytes() });
        }
        Ok(copies)
    }

    /// Makes a stack object of the newest frame that holds what its call passed.
    pub(super) fn allocate_arguments(
        &mut self,
        kind: ObjectKind,
        bytes: &[Byte],
        align: u64,
        promise: Promise,
    ) -> Result<Pointer, Stop> {
        let pointer = self.reserve_arguments(kind, bytes.len() as u64, align, promise.call)?;
        let start = Location { slot: pointer.key().slot(), offset: 0, address: pointer.address };
        self.memory.overwrite(start, bytes.len() as u64, Content::Bytes(bytes));
        Ok(pointer)
    }

    /// The same with unwritten bytes, for the call at `call`.
    #[inline]
    pub fn reserve_arguments(&mut self, kind: ObjectKind, size: u64, align: u64, call: Point) -> Result<Pointer, Stop> {
        let (depth, made) = (self.thread.depth(), Trace::at(call));
        let pointer = self.memory.allocate_local(StackRequest { kind, life: Life::Live, size, align, depth, made });
        let pointer = pointer.map_err(|limit| self.end_at_limit(limit))?;
        self.thread.top_mut().needs(Cleanup::Locals);
        Ok(pointer)
    }

    /// The alias scopes of the running call, if it has any, with the objects through which it could break them.
    #[inline]
    pub fn scopes_of_call(&mut self) -> Result<Option<(ScopedAccess, Watched)>, Stop> {
        let Some(site) = self.claims().scoped else { return Ok(None) };
        Ok(Some((site, E::watched_objects(self)?)))
    }

    /// Puts the newest frame under the alias scopes of its call.
    #[inline]
    pub fn open_scoped_call(&mut self, scoped: Option<(ScopedAccess, Watched)>) {
        if let Some((site, watched)) = scoped {
            self.memory.open_scoped_call(self.thread.depth(), site, watched);
            self.thread.top_mut().needs(Cleanup::Everything);
        }
    }

    /// Puts the newest frame under its call's `memory(...)` and `nofree`. This comes before its arguments are opened.
    #[inline]
    pub fn open_region(&mut self, promises: &CallPromises, promise: Promise) {
        if promises.effects != Effects::ANY {
            self.memory.open_region(self.thread.depth(), promises.effects, promise);
            self.thread.top_mut().needs(Cleanup::Everything);
        }
    }

    /// Puts an argument of the newest frame, which has provenance, under its promises. Gives the key for the callee.
    #[inline]
    pub fn open_argument(
        &mut self,
        promises: &CallPromises,
        promise: Promise,
        index: u32,
        mut argument: Pointer,
    ) -> Result<Key, Stop> {
        if promises.unrestricted.contains(&index) {
            let key = self.memory.unrestricted(argument.key()).map_err(|limit| self.end_at_limit(limit))?;
            argument.provenance = key.provenance();
        }
        let Some((_, promises)) = promises.arguments.iter().find(|&&(its, _)| its == index) else {
            return Ok(argument.key());
        };
        self.thread.top_mut().needs(Cleanup::Scopes);
        let key = self.memory.open_scope(
            self.thread.depth(),
            argument,
            promises,
            Promise { argument: Some(index), ..promise },
        );
        key.map_err(|limit| self.end_at_limit(limit))
    }

    /// Keeps the newest frame off its caller's stack objects, as `tail` promises.
    #[inline]
    pub fn begin_tail_call(&mut self) {
        let depth = self.thread.depth();
        if self.options.checks.has(Rule::TailCall) && self.memory.begin_tail_call(depth, self.spared_by_tail(depth - 1))
        {
            self.thread.top_mut().needs(Cleanup::Locals);
        }
    }

    /// Puts the stack objects of the frame at `depth` out of reach, and says whether it has any.
    pub(super) fn hide_locals(&mut self, depth: u32) -> bool {
        self.options.checks.has(Rule::TailCall) && self.memory.hide_locals(depth, self.spared_by_tail(depth))
    }

    /// LLVM marks a call `tail` although it reads a `va_list` that lives elsewhere, and so the caller's arguments.
    pub fn spared_by_tail(&self, depth: u32) -> Option<ObjectKind> {
        self.program.is_lenient_at(self.thread.frames[depth as usize].point()).then_some(ObjectKind::Variadic)
    }

    /// The registers for a new frame that has `count` of them, each of `bytes_each`.
    pub fn window_above(&mut self, count: usize, bytes_each: usize) -> Result<Window, Stop> {
        let (start, limit) = (self.thread.top().window.end, self.options.max_memory);
        // Registers take more room here than natively, so they get this much however small the limit is.
        let fits = |&end: &u32| u64::from(end) * bytes_each as u64 <= limit.max(16 << 20);
        let end = u32::try_from(start as usize + count).ok().filter(fits);
        end.map(|end| Window { start, end }).ok_or_else(|| self.end_at_limit(Limit::FrameMemory(limit)))
    }

    #[inline]
    pub(super) fn push_frame(&mut self, frame: Frame) -> Result<(), Stop> {
        if self.thread.frames.len() > self.options.max_frames {
            return Err(self.end_at_limit(Limit::Frames(self.options.max_frames)));
        }
        self.steps.base += self.thread.top().reached();
        self.thread.frames.push(frame);
        Ok(())
    }

    /// Ends the newest frame with all that it owns.
    #[inline]
    pub fn pop_frame(&mut self, departure: Departure) {
        let frame = *self.thread.top();
        if frame.cleanup != Cleanup::Nothing {
            self.clean_up(departure);
        }
        self.thread.frames.pop();
        self.steps.base += frame.reached() - self.thread.top().reached();
    }

    fn clean_up(&mut self, departure: Departure) {
        let depth = self.thread.depth();
        for leftover in self.memory.end_call(depth, departure, self.point()) {
            self.leave_behind(leftover);
        }
        if self.thread.extras.last().is_some_and(|extra| extra.depth == depth) {
            self.thread.extras.truncate(self.thread.extras.len() - 1);
        }
    }

    /// Applies what `dead_on_return`, `dead_on_unwind` or `initializes` does to memory when a call ends.
    #[cold]
    fn leave_behind(&mut self, Leftover { at, length, cause, promise }: Leftover) {
        let argument = self.describe_promiser(promise);
        let byte = match cause {
            LeftoverCause::Dead(attribute) => {
                self.poison(Rule::DeadOnExit, format_args!("{argument} is `{}`", attribute.keyword())).map(Byte::poison)
            }
            LeftoverCause::Uninitialised => {
                let why = format_args!("{argument} promises `initializes`, but the call left these bytes unwritten");
                let origin = self.origins.undef(self.point(), why);
                Some(Byte { note: llvet_semantics::Note::Origin(origin), ..Byte::UNWRITTEN })
            }
        };
        if let Some(byte) = byte {
            self.memory.overwrite(at, length, Content::Fill(byte));
        }
    }
}
