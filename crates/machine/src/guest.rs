//! The machine as the host sees it.

use std::fmt;

use llvet_ir::AtomicOrdering;
use llvet_semantics::{Byte, Origin, Rule, Scalar, Stop, Value};

use crate::machine::{Engine, Machine};
use crate::memory::{Access, Mode, ObjectKind, Storage, Style};
use crate::races::AtomicKind;
use crate::report::describe_state;
use crate::trace::Point;
use crate::{Continuation, Family, Guest, HostFunction, Kind, Outcome, Pointer, SyncId, ThreadId};

impl<E: Engine> Machine<'_, E> {
    /// A write by a host function, which its declaration may have promised not to make.
    fn host_write(&mut self, pointer: Pointer, length: u64) -> Result<Access, Stop> {
        let access = Access::bulk(Mode::Write, pointer, length);
        self.check_host_write(access).map(|()| access)
    }
}

impl<E: Engine> Guest for Machine<'_, E> {
    fn pointer_width(&self) -> u32 {
        self.pointer_width
    }

    fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    fn triple(&self) -> &str {
        self.target_triple()
    }

    fn load(&mut self, pointer: Pointer, kind: Kind) -> Result<Scalar, Stop> {
        self.load_scalar(pointer, kind, Style::Bulk)
    }

    fn store(&mut self, pointer: Pointer, value: &Scalar) -> Result<(), Stop> {
        self.host_write(pointer, value.bits.width().div_ceil(8).into())?;
        self.store_scalar(pointer, value, Style::Bulk)
    }

    fn read(&mut self, pointer: Pointer, length: u64) -> Result<Vec<Byte>, Stop> {
        if length == 0 {
            return Ok(Vec::new());
        }
        let location = self.check_access(Access::bulk(Mode::Read, pointer, length))?;
        let mut bytes = vec![Byte::UNWRITTEN; length as usize];
        self.read_checked(pointer, location, &mut bytes);
        Ok(bytes)
    }

    fn peek(&mut self, pointer: Pointer, limit: u64) -> &[u8] {
        self.peek_data(pointer, limit)
    }

    fn inspect(&mut self, pointer: Pointer, length: u64) -> Result<&[u8], Stop> {
        self.inspect_data(pointer, length)
    }

    fn inspect_until(&mut self, pointer: Pointer, end: u8, limit: u64) -> Result<&[u8], Stop> {
        self.inspect_data_until(pointer, end, limit)
    }

    fn write(&mut self, pointer: Pointer, bytes: &[u8]) -> Result<(), Stop> {
        let access = self.host_write(pointer, bytes.len() as u64)?;
        self.write_with(access, |storage, location| storage.write_data(location, bytes))
    }

    fn fill(&mut self, pointer: Pointer, byte: Byte, length: u64) -> Result<(), Stop> {
        let access = self.host_write(pointer, length)?;
        self.write_with(access, |storage, location| storage.fill(location, length, byte))
    }

    fn copy(&mut self, to: Pointer, from: Pointer, length: u64) -> Result<(), Stop> {
        let write = self.host_write(to, length)?;
        self.copy_bytes(write, Access::bulk(Mode::Read, from, length))
    }

    fn copy_disjoint(&mut self, to: Pointer, from: Pointer, length: u64) -> Result<(), Stop> {
        self.check_overlap(to, from, length)?;
        Guest::copy(self, to, from, length)
    }

    fn allocate(&mut self, family: Family, size: u64, align: u64, zeroed: bool) -> Result<Option<Pointer>, Stop> {
        self.allocate_block(family, size, align, zeroed)
    }

    fn block_size(&mut self, family: Family, pointer: Pointer) -> Result<u64, Stop> {
        Ok(self.block_at(family, pointer)?.map_or(0, |slot| self.objects.extent(slot).size))
    }

    fn free(&mut self, family: Family, pointer: Pointer, size: Option<u64>) -> Result<(), Stop> {
        self.free_block(family, pointer, size)
    }

    fn define_variable(&mut self, name: &str, size: u64, align: u64) -> Result<Pointer, Stop> {
        let names = &mut self.image.host_variable_names;
        names.push(name.to_owned());
        let kind = ObjectKind::HostVariable(names.len() as u32 - 1);
        self.place((size, align.max(1).next_power_of_two()), kind, Point::NONE)
    }

    fn make_constant(&mut self, pointer: Pointer) {
        self.make_read_only(pointer);
    }

    fn symbol(&mut self, name: &str) -> Option<Pointer> {
        let global = self.module.find_global(name)?;
        let is_ours = !self.module[global].is_declaration() || self.image.is_thread_local(global);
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
        self.check_host_effect()?;
        self.check_outside_effect()
    }

    fn fatal(&mut self, rule: Rule, why: fmt::Arguments<'_>) -> Stop {
        Machine::fatal(self, rule, why)
    }

    fn abort(&mut self, why: fmt::Arguments<'_>) -> Stop {
        self.end_with(Outcome::Abort, why)
    }

    fn limit(&mut self, why: fmt::Arguments<'_>) -> Stop {
        Machine::limit(self, why)
    }

    fn hint(&mut self, text: String) {
        if !self.findings.hints.contains(&text) {
            self.notify(|monitor, _| monitor.hint(&text));
            self.findings.hints.insert(text);
        }
    }

    fn undef(&mut self, why: fmt::Arguments<'_>) -> Origin {
        let point = self.point();
        self.origins.undef(point, why)
    }

    fn constructors(&mut self) -> Result<Vec<Pointer>, Stop> {
        self.listed_functions("llvm.global_ctors", ".init_array")
    }

    fn destructors(&mut self) -> Result<Vec<Pointer>, Stop> {
        Ok(self.listed_functions("llvm.global_dtors", ".fini_array")?.into_iter().rev().collect())
    }

    fn entry(&mut self) -> Result<(Pointer, Option<Vec<Value>>), Stop> {
        let entry = self.entry_function()?;
        Ok((self.global_pointer(entry)?, self.options.arguments.clone()))
    }

    fn entry_returned(&mut self, value: Value) -> Result<i32, Stop> {
        self.result = Some(value.clone());
        let Value::Scalar(status) = value else { return Ok(0) };
        let entry = self.entry_function()?;
        if let Some(origin) = status.origin() {
            self.evaluating_for = Some(self.origins.node(origin).0);
            let role = format!("the result of {}", self.routine_name(entry.into()));
            if !self.report_deferred(origin, &role)? {
                let mut finding =
                    self.finding(None, format!("{role} {}", describe_state(&status)), self.history(origin));
                finding.remarks.pop_if(|last| last.stack == finding.stack);
                return Err(self.end(Outcome::Indeterminate(finding)));
            }
            self.evaluating_for = None;
        }
        let is_float =
            self.module.function(entry).is_some_and(|entry| self.module.types.float_kind(entry.result).is_some());
        Ok(if is_float { 0 } else { status.bits.low_u64() as i32 })
    }

    fn end_promises(&mut self) {
        self.host_promises.clear();
        if !self.options.strict {
            self.void_promises();
        }
    }

    fn has_landing_pads(&self) -> bool {
        let mut calls = self.thread.frames.iter().filter_map(|frame| self.instruction_at(frame.point()));
        calls.any(|(function, inst)| matches!(function[inst].kind, llvet_ir::InstKind::Invoke { .. }))
    }

    fn jump_target(&mut self) -> u64 {
        self.make_jump_target()
    }

    fn now(&self) -> u64 {
        self.clock()
    }

    fn thread(&self) -> ThreadId {
        self.thread.id
    }

    fn spawn(&mut self, body: Continuation) -> Result<ThreadId, Stop> {
        self.start_thread(body)
    }

    fn wake(&mut self, thread: ThreadId) {
        self.scheduler.wake(thread);
    }

    fn offer_switch(&mut self) {
        self.scheduler.switch_offered = true;
    }

    fn release(&mut self, id: SyncId) {
        self.races.release(self.thread.id, id.0);
    }

    fn acquire(&mut self, id: SyncId) {
        self.races.acquire(self.thread.id, id.0);
        self.update_watch();
    }

    fn load_atomic(&mut self, pointer: Pointer, kind: Kind) -> Result<Scalar, Stop> {
        self.races.before_atomic(self.thread.id, pointer.address, AtomicKind::Load, AtomicOrdering::Monotonic);
        self.load_scalar(pointer, kind, Style::Atomic)
    }

    fn store_atomic(&mut self, pointer: Pointer, value: &Scalar) -> Result<(), Stop> {
        self.store_scalar(pointer, value, Style::Atomic)?;
        self.races.after_atomic(self.thread.id, pointer.address, AtomicKind::Store, AtomicOrdering::Release);
        Ok(())
    }
}
