//! The machine as the host sees it.

use std::fmt;
use std::ops::Range;

use llvet_ir::AtomicOrdering;
use llvet_memory::{
    Access, Atomic, AtomicKind, Content, Contents, Family, Memory, Mode, ObjectKind, Paging, Point, Pointer, Style,
    SyncId, ThreadId,
};
use llvet_report::{Fault, Note, Outcome, Remark, Role, Taint};
use llvet_semantics::decoded::Triple;
use llvet_semantics::{Byte, Context, Origin, Rule, Scalar, State, Stop, Undef, Value};

use crate::boundary::{Compatibility, Continuation, Guest, HostFunction, Kind, Options};
use crate::state::{Engine, Machine, Status, Thread};

impl<E: Engine> Machine<'_, E> {
    /// The host cannot be stopped here. If this ends the run, the driver notices once the host has replied.
    fn use_lock(&mut self, operation: impl FnOnce(&mut Memory<E::Backend>)) {
        let _ = self.synchronise(|machine| {
            operation(&mut machine.memory);
            Ok(())
        });
    }

    /// Notes if any of `length` bytes, up to the first that is `end`, is of a pointer.
    #[inline]
    fn watch_read(&mut self, pointer: Pointer, length: u64, end: Option<u8>) {
        if !self.options.watches_library {
            return;
        }
        let mut bytes = (0..length).map_while(|offset| self.peek_byte(pointer.offset(offset)));
        if bytes.find(|byte| byte.is_of_pointer() || Some(byte.bits) == end).is_some_and(|byte| byte.is_of_pointer()) {
            self.choices_incomplete(Options::LIBRARY_READS_ADDRESS);
        }
    }

    /// Notes if a copy of `length` bytes takes only a part of some pointer.
    #[inline]
    fn watch_copy(&mut self, from: Pointer, length: u64) {
        if self.options.watches_library
            && length > 0
            && let (Some(first), Some(last)) = (self.peek_byte(from), self.peek_byte(from.offset(length - 1)))
            && Byte::cut_pointer([first, last], self.pointer_width())
        {
            self.choices_incomplete(Options::LIBRARY_READS_ADDRESS);
        }
    }
}

impl<E: Engine> Guest for Machine<'_, E> {
    fn pointer_width(&self) -> u32 {
        Machine::pointer_width(self)
    }

    fn is_big_endian(&self) -> bool {
        self.memory.layout().big_endian
    }

    fn triple(&self) -> Triple {
        self.program.triple
    }

    fn load(&mut self, pointer: Pointer, kind: Kind) -> Result<Scalar, Stop> {
        let scalar = self.load_scalar(pointer, kind, Style::Bulk)?;
        if kind != Kind::Pointer || scalar.provenance().is_none() {
            self.watch_read(pointer, scalar.width().div_ceil(8).into(), None);
        }
        Ok(scalar)
    }

    fn peek_scalar(&mut self, pointer: Pointer, kind: Kind) -> Option<Scalar> {
        Machine::peek_scalar(self, pointer, kind)
    }

    fn function_name(&self, address: u64) -> Option<String> {
        let routine = self.image.routine_at(address).filter(|&routine| self.program.declaration(routine).is_some())?;
        Some(self.program.name_of(routine))
    }

    fn compare_function_type(&mut self, pointer: &str, address: u64) -> Compatibility {
        let Some(callee) = self.image.routine_at(address) else { return Compatibility::Unknown };
        self.program.compare_function_type(self.point().routine, pointer, callee)
    }

    fn room_at(&mut self, pointer: Pointer) -> Option<u64> {
        self.memory.locate(pointer).map(|(_, room)| room)
    }

    fn is_called_by_unoptimised_code(&self) -> bool {
        self.program.header_contract(self.point().routine).is_unoptimised()
    }

    fn sanitizer_check_failed(&mut self, check: crate::boundary::SanitizerCheck) -> Result<(), Stop> {
        self.judge_minimal_handler(check)
    }

    fn store(&mut self, pointer: Pointer, value: &Scalar) -> Result<(), Stop> {
        self.store_scalar(pointer, value, Style::Bulk)
    }

    fn read(&mut self, pointer: Pointer, length: u64) -> Result<Vec<Byte>, Stop> {
        self.watch_read(pointer, length, None);
        self.read_bytes(pointer, length).map(|bytes| bytes.into_vec())
    }

    fn peek(&mut self, pointer: Pointer, limit: u64) -> &[u8] {
        self.peek_data(pointer, limit)
    }

    fn inspect(&mut self, pointer: Pointer, length: u64) -> Result<&[u8], Stop> {
        self.watch_read(pointer, length, None);
        self.inspect_data(pointer, length)
    }

    fn inspect_until(&mut self, pointer: Pointer, end: u8, limit: u64) -> Result<&[u8], Stop> {
        self.watch_read(pointer, limit, Some(end));
        self.inspect_data_until(pointer, end, limit)
    }

    fn write(&mut self, pointer: Pointer, bytes: &[u8]) -> Result<(), Stop> {
        Machine::write(self, &Access::bulk(Mode::Write, pointer, bytes.len() as u64), Content::Data(bytes))
    }

    fn fill(&mut self, pointer: Pointer, byte: Byte, length: u64) -> Result<(), Stop> {
        self.fill_bytes(pointer, byte, length, Style::Bulk)
    }

    fn copy(&mut self, to: Pointer, from: Pointer, length: u64) -> Result<(), Stop> {
        self.watch_copy(from, length);
        self.copy_bytes(to, from, length, Style::Bulk)
    }

    fn copy_disjoint(&mut self, to: Pointer, from: Pointer, length: u64) -> Result<(), Stop> {
        self.watch_copy(from, length);
        self.copy_disjoint_bytes(to, from, length, Style::Bulk)
    }

    fn allocate(&mut self, family: Family, size: u64, align: u64, zeroed: bool) -> Result<Option<Pointer>, Stop> {
        self.allocate_block(family, size, align, if zeroed { Contents::Zero } else { Contents::Unwritten })
    }

    fn block_size(&mut self, family: Family, pointer: Pointer) -> Result<u64, Stop> {
        self.size_of_block(family, pointer)
    }

    fn free(&mut self, family: Family, pointer: Pointer, size: Option<u64>) -> Result<(), Stop> {
        self.free_block(family, pointer, size)
    }

    fn check_layout(&mut self, operation: &str, pointer: Pointer, size: u64, align: u64) -> Result<(), Stop> {
        self.check_block_layout(operation, pointer, size, align)
    }

    fn watch_block(&mut self, block: Pointer) {
        self.memory.watch_block(block.key().slot());
    }

    fn heap_in_use(&self) -> u64 {
        self.memory.heap_in_use()
    }

    fn place_stack(&mut self, thread: ThreadId, size: u64) -> Option<u64> {
        self.memory.place_stack(thread, size)
    }

    fn is_writable(&mut self, pointer: Pointer) -> bool {
        self.memory.is_writable(pointer)
    }

    fn reserve(&mut self, address: Option<u64>, size: u64) -> Result<Option<Pointer>, Stop> {
        self.reserve_mapping(address, size)
    }

    fn unmap(&mut self, addresses: &Range<u64>) -> Result<(), Stop> {
        self.unmap_pages(addresses)
    }

    fn pages(&mut self) -> &mut dyn Paging {
        &mut self.memory
    }

    fn check_room(&mut self) -> Result<(), Stop> {
        self.require_room()
    }

    fn mentions(&self, name: &str) -> bool {
        self.module.find_global(name).is_some()
    }

    fn define_variable(&mut self, name: &str, size: u64, align: u64) -> Result<Pointer, Stop> {
        let names = &mut self.program.host_variable_names;
        names.push(name.to_owned());
        let kind = ObjectKind::HostVariable(names.len() as u32 - 1);
        self.place((size, align.max(1).next_power_of_two()), kind, Point::NONE)
    }

    fn make_constant(&mut self, pointer: Pointer) {
        self.memory.make_constant(pointer);
    }

    fn symbol(&mut self, name: &str) -> Option<Pointer> {
        let global = self.module.find_global(name)?;
        let data = &self.module[global];
        let is_ours = (!data.is_declaration() && !data.linkage.is_local()) || self.image.is_thread_local(global);
        is_ours.then(|| self.global_pointer(global).ok()).flatten()
    }

    fn function_pointer(&mut self, name: &str, function: HostFunction) -> Result<Pointer, Stop> {
        self.host_function_pointer(name, function)
    }

    fn next_variadic(&mut self, list: Pointer, kind: Kind) -> Result<Scalar, Stop> {
        let pointer = self.take_variadic(list, self.class_of_kind(kind))?;
        self.load_scalar(pointer, kind, Style::Bulk)
    }

    fn outside_effect(&mut self) -> Result<(), Stop> {
        // The order of two threads' output is behaviour too.
        self.scheduler.switch_offered = true;
        self.input_output()
    }

    fn fatal(&mut self, rule: Rule, why: fmt::Arguments<'_>) -> Stop {
        self.end_at_stated_ub(rule, why)
    }

    fn abort(&mut self, why: fmt::Arguments<'_>) -> Stop {
        self.end_with(Outcome::Abort, why)
    }

    fn kill(&mut self, signal: i32, why: fmt::Arguments<'_>) -> Stop {
        self.end(Outcome::Abort(self.finding(Fault::Signal(signal, why.to_string()), Vec::new())))
    }

    fn limit(&mut self, why: fmt::Arguments<'_>) -> Stop {
        self.end_with(Outcome::Limit, why)
    }

    fn refuse(&mut self, why: fmt::Arguments<'_>) -> Stop {
        self.end_with(Outcome::Invalid, why)
    }

    fn name_input(&mut self, name: Option<String>) {
        self.fuzz_input = name.map(|name| Remark { note: Note::FuzzInput(name), stack: Vec::new() });
    }

    fn hint(&mut self, text: String) {
        self.give_hint(text);
    }

    fn undef(&mut self, why: fmt::Arguments<'_>) -> Origin {
        let point = self.point();
        self.origins.undef(point, why)
    }

    fn resolver(&self, index: usize) -> Option<Pointer> {
        self.image.resolvers.get(index).map(|&(_, resolver)| resolver)
    }

    fn resolver_returned(&mut self, index: usize, value: Value) -> Result<(), Stop> {
        self.bind_ifunc(index, &value)
    }

    fn constructors(&self) -> Vec<Pointer> {
        self.image.constructors.clone()
    }

    fn destructors(&self) -> Vec<Pointer> {
        self.image.destructors.clone()
    }

    fn entry(&mut self) -> Result<(Pointer, Option<Vec<Value>>), Stop> {
        let entry = self.entry_function()?;
        let mut arguments = self.options.arguments.clone();
        // Poison or undef that comes from outside the run is like the constant.
        for argument in arguments.iter_mut().flatten() {
            argument.for_each_scalar_mut(&mut |scalar| {
                if let State::Poison(origin) | State::Undef(Undef { origin, .. }) = &mut scalar.state {
                    *origin = self.origins.literal(Point::NONE);
                }
            });
        }
        Ok((self.global_pointer(entry)?, arguments))
    }

    fn entry_is_fuzz_target(&self) -> bool {
        self.options.entry == "main" && crate::loader::fuzz_target(self.module).is_some()
    }

    fn entry_returned(&mut self, value: Value) -> Result<i32, Stop> {
        self.findings.result = Some(value.clone());
        let Value::Scalar(status) = value else { return Ok(0) };
        let entry = self.entry_function()?;
        if let (Some(origin), Some(taint)) = (status.origin(), Taint::of(&status)) {
            let role = Role::Result(self.program.name_of(entry.into()));
            self.on_behalf_of(self.origins.node(origin).0, |machine| {
                if machine.report_deferred(origin, &role)? || machine.origins.is_reported(origin) {
                    return Ok(());
                }
                let mut finding = machine.finding(Fault::UndefinedUse(None, role, taint), machine.history(origin));
                finding.remarks.pop_if(|last| last.stack == finding.stack);
                Err(machine.end(Outcome::Indeterminate(finding)))
            })?;
        }
        let is_float =
            self.module.function(entry).is_some_and(|entry| self.module.types.float_kind(entry.result).is_some());
        Ok(if is_float { 0 } else { status.bits.low_u64() as i32 })
    }

    fn end_promises(&mut self) {
        self.end_library_contract();
        if self.program.is_lenient_anywhere() {
            self.memory.void_promises();
        }
    }

    fn has_landing_pads(&self) -> bool {
        let mut calls = self.thread.frames.iter().filter_map(|frame| self.program.instruction_at(frame.point()));
        calls.any(|(function, inst)| matches!(function[inst].kind, llvet_ir::InstKind::Invoke { .. }))
    }

    fn jump_target(&mut self) -> u64 {
        self.make_jump_target(self.thread.depth().saturating_sub(1))
    }

    fn now(&self) -> u64 {
        self.clock()
    }

    fn busy_time(&self) -> u64 {
        self.own_step_count()
    }

    fn thread(&self) -> ThreadId {
        self.thread.id
    }

    fn spawn(&mut self, body: Continuation) -> Result<ThreadId, Stop> {
        self.start_thread(body)
    }

    fn wake(&mut self, thread: ThreadId) {
        if let Some(Thread { status: status @ Status::Waiting { .. }, .. }) = self.find_thread(thread) {
            *status = Status::Waking { timed_out: false };
        }
    }

    fn interrupt(&mut self, thread: ThreadId) {
        if let Some(thread) = self.find_thread(thread) {
            thread.is_interrupted = true;
        }
    }

    fn threads(&self) -> Vec<ThreadId> {
        let mut ids: Vec<_> = Machine::threads(self).map(|thread| thread.id).collect();
        ids.sort();
        ids
    }

    fn signal_context(&mut self) -> Result<Pointer, Stop> {
        if let Some(context) = self.image.signal_context {
            return Ok(context);
        }
        let context = self.place((0, 16), ObjectKind::Unknown, Point::NONE)?;
        Ok(*self.image.signal_context.insert(context))
    }

    fn offer_switch(&mut self) {
        self.scheduler.switch_offered = true;
    }

    fn release(&mut self, id: SyncId) {
        self.use_lock(|memory| memory.release(id));
    }

    fn acquire(&mut self, id: SyncId) {
        self.use_lock(|memory| memory.acquire(id));
    }

    fn forget_releases(&mut self, id: SyncId) {
        self.memory.forget_releases(id);
    }

    fn load_atomic(&mut self, pointer: Pointer, kind: Kind) -> Result<Scalar, Stop> {
        let atomic = Atomic { kind: AtomicKind::Load, ordering: AtomicOrdering::Monotonic };
        self.load_scalar(pointer, kind, Style::Atomic(atomic))
    }

    fn store_ordered(&mut self, pointer: Pointer, value: &Scalar, ordering: AtomicOrdering) -> Result<(), Stop> {
        let atomic = Atomic { kind: AtomicKind::Store, ordering };
        self.synchronise(|machine| machine.store_scalar(pointer, value, Style::Atomic(atomic)))
    }

    fn exchange(&mut self, pointer: Pointer, value: &Scalar, ordering: AtomicOrdering) -> Result<Scalar, Stop> {
        let style = Style::Atomic(Atomic { kind: AtomicKind::Update, ordering });
        self.synchronise(|machine| {
            let old = machine.load_scalar(pointer, Kind::Int(value.width()), style)?;
            machine.store_scalar(pointer, value, style).map(|()| old)
        })
    }

    fn thread_fence(&mut self, ordering: AtomicOrdering) -> Result<(), Stop> {
        self.fence_among_threads(ordering)
    }
}
